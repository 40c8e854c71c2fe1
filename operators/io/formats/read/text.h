/* Text files as people save them, and their numbers: exactly, whatever the locale. */
#ifndef MANE_FORMATS_TEXT_H
#define MANE_FORMATS_TEXT_H

#include "read/source.h"

/* The file as UTF-8 that ends at its only zero byte, without a byte order mark. UTF-16 is
 * converted. The caller may change it. */
char *read_text(source *file);

/* -1 for any other character. */
static inline int hex_digit(char c) {
    int letter = (c | 0x20) - 'a';
    return c >= '0' && c <= '9' ? c - '0' : letter >= 0 && letter < 6 ? 10 + letter : -1;
}

/* A number as it was written. Unless it is special, it is about digits x 10^exponent. */
typedef struct decimal {
    const char *text; /* after the sign */
    uint64_t digits;
    int exponent;
    int digit_count; /* significant ones; `digits` holds the first 19 */
    bool negative;
    bool plain;    /* no point and no exponent */
    float special; /* an infinity or a NaN; else 0 */
} decimal;

/* Returns the end of the number at `at`, or NULL when there is none. */
const char *scan_decimal(const char *at, decimal *number);

/* Correctly rounded. */
float decimal_to_float(const decimal *number);
double decimal_to_double(const decimal *number);

/* False unless the number is whole, as 24 and 24.0 are, and fits. */
bool decimal_to_integer(const decimal *number, int64_t *integer);

#endif
