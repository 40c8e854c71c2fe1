/* Point caches: every point's position at each of a row of times, and nothing else.
 *
 * PC2 is this header and then the samples, little-endian, timed in the scene's frames. MDD is
 * big-endian: the counts of samples and of points, each sample's time in seconds from the start,
 * and then the samples. */
#ifndef MANE_FORMATS_POINT_CACHE_H
#define MANE_FORMATS_POINT_CACHE_H

#include "read/source.h"

#define PC2_SIGNATURE "POINTCACHE2"

typedef struct pc2_header {
    char signature[12];
    uint32_t version, point_count;
    float first_frame, frames_per_sample;
    uint32_t sample_count;
} pc2_header;

static inline void swap_words(void *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, (char *)words + 4 * i, 4);
        word = __builtin_bswap32(word);
        memcpy((char *)words + 4 * i, &word, 4);
    }
}

/* The mesh with the cache's points, which `conversion` and then the mesh's matrix take to the
 * scene's space. */
mane_value *apply_point_cache(source *file, const mane_value *mesh, const matrix *conversion,
                              double frame);

/* Warns when the cache's points seem to be in another order than the mesh's. */
void check_point_order(mane_call *call, const char *path, const mane_value *mesh,
                       const mane_value *cached);

#endif
