/* Cells are as wide as the reach, and their numbers wrap round a table of buckets. Each neighbour
 * of a cell is then a fixed number of buckets away, so a pass in the buckets' order reads memory in
 * order too. */
#include "company.h"

#include "schedule.h"
#include "simd/lanes_transpose.h"

/* In buckets. Any large odd numbers serve. */
#define Y_STEP 0x9e3779b1u
#define Z_STEP 0x6c8e9cf5u
#define BUCKETS_PER_POINT 2
/* Points in three buckets. */
#define CROWD 32
#define POINTS_AT_ONCE 512
#define ROUNDING_ALLOWANCE 1.001f
#define LEAST_CELL 1e-6f
#define FURTHEST_CELL 1e9

typedef struct grid_point {
    vec3 place;
    int32_t strand;
} grid_point;

typedef struct grid {
    double cells_per_cm;
    float reach_squared;
    uint32_t last_bucket;
    uint32_t *first; /* each bucket's first point */
    /* The points, bucket by bucket. The last is repeated to fill a vector. */
    grid_point *points;
    uint32_t *indices;
    bool *alone;
} grid;

static inline uint32_t cell_of(const grid *cells, float coordinate) {
    double cell = coordinate * cells->cells_per_cm + FURTHEST_CELL;
    return (uint32_t)(cell < 0 ? 0 : cell < 2 * FURTHEST_CELL ? cell : 2 * FURTHEST_CELL);
}

static inline uint32_t bucket_of(const grid *cells, vec3 place) {
    return (cell_of(cells, place.x) + cell_of(cells, place.y) * Y_STEP +
            cell_of(cells, place.z) * Z_STEP) &
           cells->last_bucket;
}

static void fill_grid(const grid *cells, const strand_points *points, uint32_t *buckets) {
    size_t bucket_count = (size_t)cells->last_bucket + 1;
    uint32_t *first = cells->first;
    memset(first, 0, (bucket_count + 1) * sizeof *first);
    for (size_t i = 0; i < points->count; i++) {
        buckets[i] = bucket_of(cells, points->places[i]);
    }
    for (size_t i = 0; i < points->count; i++) {
        first[buckets[i]]++;
    }
    uint32_t sum = 0;
    for (size_t bucket = 0; bucket <= bucket_count; bucket++) {
        sum += first[bucket];
        first[bucket] = sum;
    }
    for (size_t i = 0; i < points->count; i++) {
        uint32_t at = --first[buckets[i]];
        cells->points[at] = (grid_point){points->places[i], points->strands[i]};
        cells->indices[at] = (uint32_t)i;
    }
    for (size_t at = points->count; at < points->count + LANES; at++) {
        cells->points[at] = cells->points[at - 1];
    }
}

/* Looks at three buckets. A vector may go on into later ones, whose points are as real as any. */
LANE_INLINE bool may_have_company(const grid *cells, const grid_point *point, uint32_t bucket) {
    if (bucket + 2 > cells->last_bucket) {
        return true;
    }
    size_t at = cells->first[bucket];
    size_t end = cells->first[bucket + 3];
    if (end - at > CROWD) {
        return true;
    }
    vint strangers = {0};
    do {
        vquat others = quads_to_lanes(cells->points + at);
        vvec3 apart = vvec3_sub(vquat_vector(others), vvec3_all(point->place));
        strangers |=
            (vvec3_dot(apart, apart) <= cells->reach_squared) & ((vint)others.w != point->strand);
        at += LANES;
    } while (at < end);
    return vint_any(strangers);
}

/* One row of neighbours at a time, since a processor follows only a few ways through memory. */
static void look_around(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const grid cells = *(const grid *)user;
    const grid_point *points = cells.points + begin;
    uint32_t buckets[POINTS_AT_ONCE];
    bool accompanied[POINTS_AT_ONCE] = {0};
    for (size_t i = 0; i < end - begin; i++) {
        buckets[i] = bucket_of(&cells, points[i].place);
    }
    for (uint32_t row = 0; row < 9; row++) {
        uint32_t step = (row % 3 - 1) * Y_STEP + (row / 3 - 1) * Z_STEP - 1;
        for (size_t i = 0; i < end - begin; i++) {
            accompanied[i] |=
                may_have_company(&cells, &points[i], (buckets[i] + step) & cells.last_bucket);
        }
    }
    for (size_t i = 0; i < end - begin; i++) {
        cells.alone[cells.indices[begin + i]] = !accompanied[i];
    }
}

bool find_lone_points(mane_call *call, const strand_points *points, float reach, bool *alone) {
    if (points->count == 0) {
        return true;
    }
    size_t room = roomy(points->count + LANES);
    float wide = max_float(reach * ROUNDING_ALLOWANCE, LEAST_CELL);
    grid cells = {.cells_per_cm = 1 / (double)wide,
                  .reach_squared = wide * wide,
                  .last_bucket = (uint32_t)(BUCKETS_PER_POINT * room - 1),
                  .first = mane_scratch(call, BUCKETS_PER_POINT * room + 1, sizeof(uint32_t)),
                  .points = mane_scratch(call, room, sizeof(grid_point)),
                  .indices = mane_scratch(call, room, sizeof(uint32_t))};
    uint32_t *buckets = mane_scratch(call, room, sizeof *buckets);
    if (mane_stopped(call)) {
        return false;
    }
    cells.alone = alone;
    fill_grid(&cells, points, buckets);
    bool done = mane_parallel_for(call, points->count, POINTS_AT_ONCE, look_around, &cells);
    void *buffers[] = {cells.first, cells.points, cells.indices, buckets};
    for (size_t i = 0; i < MANE_COUNT(buffers); i++) {
        mane_scratch_free(call, buffers[i]);
    }
    return done;
}
