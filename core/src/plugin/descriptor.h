/* Validates and copies a plugin's descriptors, whichever release's headers it was built with. */
#ifndef MANE_PLUGIN_DESCRIPTOR_H
#define MANE_PLUGIN_DESCRIPTOR_H

#include "plugin/registry.h"

/* Letters, digits and underscores, and not empty. */
bool is_identifier(const char *name);

/* NULL, with the reason, for a malformed descriptor. */
registered_operator *adopt_operator(arena *memory, const mane_operator *given, text *why_not);

/* Fills in a label and a help that are NULL: "root_vertex_count" becomes "Root vertex count". */
void fill_in_words(arena *memory, const char *name, const char **label, const char **help);

#endif
