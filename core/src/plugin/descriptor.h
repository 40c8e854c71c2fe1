/* Validates and copies a plugin's descriptors, whichever release's headers it was built with. */
#ifndef MANE_PLUGIN_DESCRIPTOR_H
#define MANE_PLUGIN_DESCRIPTOR_H

#include "plugin/registry.h"

/* Letters, digits and underscores, and not empty. */
bool is_identifier(const char *name);

/* NULL, with the reason, for a malformed descriptor. */
registered_operator *adopt_operator(arena *memory, const mane_operator *given, text *why_not);

#endif
