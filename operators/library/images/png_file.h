/* Makes 8-bit PNG files in memory. */
#ifndef MANE_IMAGES_PNG_FILE_H
#define MANE_IMAGES_PNG_FILE_H

#include "values/geometry.h"

enum { SRGB_STEPS = 16384 };

typedef struct srgb_table {
    uint8_t codes[SRGB_STEPS + 1]; /* for even steps of linear light */
} srgb_table;

void fill_srgb_table(srgb_table *table);

static inline uint8_t encode_srgb(const srgb_table *table, float linear) {
    return table->codes[clamp_to_int(linear * SRGB_STEPS + 0.5f, 0, SRGB_STEPS)];
}

/* Grey, RGB or RGBA rows from the top, to a file in scratch memory. `name` is for messages.
 * [any thread] */
bool encode_png(mane_call *call, const char *name, const uint8_t *pixels, size_t width,
                size_t height, size_t channels, mane_array *file);

#endif
