/* Text files as people save them. */
#ifndef MANE_PARAM_ENCODING_H
#define MANE_PARAM_ENCODING_H

#include "param/problems.h"

/* Sets `to` to UTF-8 or UTF-16 text, with or without a byte order mark, as plain UTF-8 whose
 * lines end in LF. */
bool decode_text(const char *bytes, size_t size, text *to, problems *found);

#endif
