/* The numbers of an array as text. */
#ifndef MANE_BASE_SCALAR_TEXT_H
#define MANE_BASE_SCALAR_TEXT_H

#include "mane/plugin.h"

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

/* `index` counts scalars, not elements. Writes up to MANE_NUMBER_TEXT_SIZE bytes and returns their
 * end. */
static inline char *format_scalar(const mane_text_service *text, char *to, const mane_array *array,
                                  size_t index) {
    switch (array->scalar) {
    case MANE_F32:
        return text->format_float(to, ((const float *)array->data)[index]);
    case MANE_F64:
        return text->format_double(to, ((const double *)array->data)[index]);
    case MANE_I32:
        return format_integer(to, ((const int32_t *)array->data)[index]);
    case MANE_I64:
        return format_integer(to, ((const int64_t *)array->data)[index]);
    default:
        return format_integer(to, ((const uint8_t *)array->data)[index]);
    }
}

#endif
