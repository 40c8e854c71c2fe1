/* Runs of floats as text, several times as fast as one by one. */
#ifndef MANE_FORMATS_FLOAT_TEXT_H
#define MANE_FORMATS_FLOAT_TEXT_H

#include "simd/lanes.h"

/* Each number is followed by `between`, and the last of each tuple by `after` instead. */
typedef struct tuple_form {
    size_t width;
    struct separator {
        char text[4];
        uint32_t length;
    } between, after;
} tuple_form;

/* Gives each number the text of the service's format_float(). `to` needs MANE_NUMBER_TEXT_SIZE + 2
 * bytes for each. Returns the end. */
typedef char *format_floats_fn(const mane_text_service *text, const tuple_form *form,
                               const float *numbers, size_t count, char *to);
DECLARE_KERNEL(format_floats_fn, format_floats);

#endif
