#ifndef MANE_FORMATS_USD_IDENTIFIER_H
#define MANE_FORMATS_USD_IDENTIFIER_H

#include "mane/plugin.h"

/* Puts _ in place of each character that USD forbids in a name, and warns if the name changes. */
void make_identifier(mane_call *call, char *to, size_t size, const char *name);

#endif
