#ifndef MANE_BASE_INTEGER_TEXT_H
#define MANE_BASE_INTEGER_TEXT_H

#include <stdint.h>
#include <string.h>

/* Several times as fast as printf. Writes up to 20 bytes and returns their end. */
static inline char *format_integer(char *to, int64_t number) {
    char digits[20];
    char *first = digits + sizeof digits;
    uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    do {
        *--first = (char)('0' + rest % 10);
    } while ((rest /= 10) > 0);
    *to = '-';
    return mempcpy(to + (number < 0), first, (size_t)(digits + sizeof digits - first));
}

#endif
