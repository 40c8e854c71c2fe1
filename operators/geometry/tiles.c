#include "geometry/tiles.h"

#include "strands/tiles.h"

/* An array of more points than this will have left the caches before it is read. */
#define CACHED_POINTS (1 << 20)
#define STAGED_FLOATS 3072

void KERNEL(load_tile)(const mane_tile_rows *rows, const mane_array *points, float *tile) {
    load_rows(rows, 3, points->data, (vfloat *)tile);
}

/* x - x is zero for any finite x, and NaN for the others. */
bool KERNEL(finish_tile)(const mane_tile_rows *rows, float *tile) {
    const vvec3 *points = (const vvec3 *)tile;
    pad_rows(rows, 3, (vfloat *)tile);
    vint faults = {0};
    for (size_t i = 0; i < rows->longest; i++) {
        vvec3 zero = vvec3_sub(points[i], points[i]);
        faults |= (vint)zero.x | (vint)zero.y | (vint)zero.z;
    }
    return !vint_any(faults != 0);
}

/* Writes whole cache lines without reading them first, which halves the traffic. */
static void stream_floats(float *to, const float *from, size_t count) {
#ifdef X86_LANES
    const size_t line = CACHE_LINE / sizeof(float);
    size_t head = -(uintptr_t)to % CACHE_LINE / sizeof(float);
    size_t done = head < count ? head : count;
    memcpy(to, from, done * sizeof *to);
    for (; done + line <= count; done += line) {
        for (size_t k = done; k < done + line; k += LANES) {
            X86_LANES(stream)(to + k, vfloat_load(from + k));
        }
    }
    memcpy(to + done, from + done, (count - done) * sizeof *to);
#else
    memcpy(to, from, count * sizeof *to);
#endif
}

/* The locked instruction that ends a thread's chunk of a loop also publishes streamed writes. */
void KERNEL(store_tile)(const mane_tile_rows *rows, const float *tile, float *points,
                        size_t count) {
    size_t floats = 3 * (end_of_rows(rows) - rows->first[0]);
    if (count <= CACHED_POINTS || floats > STAGED_FLOATS) {
        store_rows(rows, 3, (const vfloat *)tile, points, 0);
        return;
    }
    _Alignas(CACHE_LINE) float staged[STAGED_FLOATS];
    store_rows(rows, 3, (const vfloat *)tile, staged, rows->first[0]);
    stream_floats(points + 3 * (size_t)rows->first[0], staged, floats);
}
