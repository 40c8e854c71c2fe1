/* Growable strings, and the errors that are made of them. */
#ifndef MANE_UTIL_TEXT_H
#define MANE_UTIL_TEXT_H

#include "alloc.h"
#include "mane/mane.h"

#include <stdarg.h>

/* Zeroed to begin with. `chars` is terminated once anything was added; free it. */
typedef struct text {
    char *chars;
    size_t length, capacity;
} text;

void text_add_bytes(text *to, const char *bytes, size_t size);
void text_add(text *to, const char *string);
MANE_PRINTF(2) void text_addf(text *to, const char *format, ...);
void text_addv(text *to, const char *format, va_list arguments);

/* Steps through a list such as "a|b|c": gives the next item's length, and moves `*rest` past it
 * or to NULL. */
size_t next_choice(const char **rest);
bool has_choice(const char *choices, const char *name);

/* Returns `status`. */
MANE_PRINTF(3)
mane_status error_set(mane_error *error, mane_status status, const char *format, ...);

#endif
