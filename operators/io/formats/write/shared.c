/* What several writers need. */
#include "write/write.h"

#include "math/quad.h"

#include <stdlib.h>

/* Three quads hold four whole vectors, so each of their floats keeps its axis. */
enum { QUADS = 3, STRIDE = 4 * QUADS, GRAIN = STRIDE << 14 };

const char *object_name(const target *file, const mane_value *geometry) {
    const mane_call *call = file->out.call;
    return *file->name                             ? file->name
           : value_is(call, geometry, MANE_CURVES) ? "hair"
                                                   : mane_type_of(call, geometry);
}

void *lasting_zeroed(mane_call *call, size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) {
        mane_fail(call, "out of memory");
    }
    return memory;
}

char *lasting_text(mane_call *call, const char *text) {
    char *copy = lasting_zeroed(call, strlen(text) + 1, 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

bool add_counts(mane_call *call, mane_value *to, const char *name, const mane_value *geometry) {
    mesh_view view = view_mesh(call, geometry);
    int32_t *counts = add_ints(call, to, MANE_WHOLE, name, view.face_count);
    for (size_t i = 0; counts && i < view.face_count; i++) {
        counts[i] = view.offsets[i + 1] - view.offsets[i];
    }
    return counts != NULL;
}

typedef struct range {
    float low[3], high[3];
} range;

typedef struct ranging {
    const float *numbers;
    range *chunks;
} ranging;

static void widen(range *to, size_t axis, float low, float high) {
    to->low[axis] = min_float(low, to->low[axis]);
    to->high[axis] = max_float(high, to->high[axis]);
}

#define EMPTY_RANGE ((range){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static void range_chunk(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const ranging *job = user;
    quad low[QUADS] = {quad_all(INFINITY), quad_all(INFINITY), quad_all(INFINITY)};
    quad high[QUADS] = {-low[0], -low[0], -low[0]};
    size_t i = begin;
    for (; i + STRIDE <= end; i += STRIDE) {
#pragma GCC unroll 3
        for (size_t k = 0; k < QUADS; k++) {
            quad numbers = quad_load(job->numbers + i + 4 * k);
            low[k] = quad_min(low[k], numbers);
            high[k] = quad_max(high[k], numbers);
        }
    }
    range found = EMPTY_RANGE;
#pragma GCC unroll 12
    for (size_t k = 0; k < STRIDE; k++) {
        widen(&found, k % 3, low[k / 4][k % 4], high[k / 4][k % 4]);
    }
    for (; i < end; i++) {
        widen(&found, i % 3, job->numbers[i], job->numbers[i]);
    }
    job->chunks[begin / GRAIN] = found;
}

/* Of every third number, starting from each of the first three. */
static bool find_range(mane_call *call, const float *numbers, size_t count, range *found) {
    size_t chunk_count = (count + GRAIN - 1) / GRAIN;
    ranging job = {numbers, mane_scratch(call, chunk_count, sizeof(range))};
    if (!job.chunks || !mane_parallel_for(call, count, GRAIN, range_chunk, &job)) {
        return false;
    }
    *found = EMPTY_RANGE;
    for (size_t i = 0; i < 3 * chunk_count; i++) {
        widen(found, i % 3, job.chunks[i / 3].low[i % 3], job.chunks[i / 3].high[i % 3]);
    }
    return true;
}

bool find_bounds(mane_call *call, const mane_value *geometry, vec3 bounds[2]) {
    curves_view view = view_curves(call, geometry);
    bool has_width = view.width && value_is(call, geometry, MANE_CURVES);
    range points;
    range widths;
    if (!find_range(call, &view.P->x, 3 * view.point_count, &points) ||
        !find_range(call, view.width, has_width ? view.point_count : 0, &widths)) {
        return false;
    }
    float radius = fmaxf(fmaxf(widths.high[0], widths.high[1]), fmaxf(widths.high[2], 0)) / 2;
    bounds[0] = (vec3){points.low[0] - radius, points.low[1] - radius, points.low[2] - radius};
    bounds[1] = (vec3){points.high[0] + radius, points.high[1] + radius, points.high[2] + radius};
    if (view.point_count == 0) {
        bounds[0] = bounds[1] = (vec3){0, 0, 0};
    }
    return true;
}
