/* The engine cannot tell which parameters of an operator that is not installed are paths or
 * scripts. So a page may save such a parameter with text in it only as the graph's file had it. */
#ifndef MANE_SERVE_UNCHECKED_H
#define MANE_SERVE_UNCHECKED_H

#include "mane/mane.h"
#include "string_list.h"

/* Adds each parameter of the graph's text that holds text to `trusted`, which owns its items. */
void trust_settings(string_list *trusted, const char *text);

/* Why the text, which `graph` was parsed from, cannot be saved, to free; or NULL. */
char *refuse_unchecked(const string_list *trusted, const mane_graph *graph, const char *text);

#endif
