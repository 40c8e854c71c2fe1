/* `gather` and `braid`. Both draw each strand over the scalp to a tie, and then along a centre
 * line, the "tail". They differ in where a strand lies across the tail. The routes are found at
 * rest. */
#ifndef MANE_GATHER_H
#define MANE_GATHER_H

#include "simd/lanes.h"
#include "spatial/obstacle.h"
#include "strands/strand_amounts.h"
#include "strands/strands.h"

enum gather_stream {
    STREAM_LAYER = 0x6a700,
    STREAM_TAIL_LENGTH,
    STREAM_CLUMP_LAYER,
    STREAM_CLUMP_HEIGHT,
    STREAM_CLUMP_LENGTH,
    STREAM_CLUMP_DRIFT
};

static inline float smooth_step(float x) {
    x = clamp_float(x, 0, 1);
    return x * x * (3 - 2 * x);
}

/* ---- The scalp ------------------------------------------------------------------------------- */

typedef struct scalp {
    obstacle mesh;       /* without triangles when the hair has no skin */
    const vec3 *normals; /* at its points. Paths that followed the facets would split at ridges */
    vec3 up;
    vec3 base; /* the skin under the tie */
    quat axes; /* z is the skin's normal there, and x is level */
} scalp;

bool find_scalp(mane_call *call, const curves_view *at_rest, vec3 tie, scalp *out);

/* The point, moved out to `height` above the skin if it is lower. */
vec3 clear_of_scalp(const scalp *head, vec3 point, float height);

enum { MOST_STEPS = 48 };

typedef struct scalp_path {
    vec3 P[MOST_STEPS + 2];
    vec3 rise[MOST_STEPS + 2]; /* from the skin to P */
    float along[MOST_STEPS + 2];
    size_t count;
} scalp_path;

/* From a root to `height` above the base. */
void walk_scalp(const scalp *head, vec3 root, vec3 normal, float height, scalp_path *out);

/* Takes this share off the path's height, but for its end. Steer it afterwards. */
void lower_path(scalp_path *path, float share);

/* Bends the last `reach` of the path, so that it ends at `end`. */
void steer_path(scalp_path *path, vec3 end, float reach);

/* ---- The tail -------------------------------------------------------------------------------- */

enum { STATIONS = 256 };
enum { HANGING, BUN };

typedef struct station {
    vec3 P;
    quat frame; /* z runs along the tail */
} station;

typedef struct tail {
    station stations[STATIONS]; /* evenly spaced */
    float length;
} tail;

/* A smooth line through two or more points, whose frames are `start` carried along without twist.
 */
void fit_tail(const vec3 *points, size_t count, quat start, tail *out);

/* The tail that the parameters describe. It keeps `thickness` from the skin. */
void shape_tail(mane_call *call, const scalp *head, float thickness, tail *out);

/* `t` runs from 0 to 1. */
static inline vec3 tail_point(const tail *line, float t, vec3 across) {
    float place = t * (STATIONS - 1);
    int index = clamp_to_int(place, 0, STATIONS - 2);
    const station *a = &line->stations[index];
    const station *b = a + 1;
    return vec3_lerp(vec3_add(a->P, quat_rotate(a->frame, across)),
                     vec3_add(b->P, quat_rotate(b->frame, across)), place - (float)index);
}

/* ---- Across the tail ------------------------------------------------------------------------- */

typedef struct section {
    float length; /* of the tail */
    float radius, taper;
    float spread, twist; /* of loose hair */
    int32_t locks;       /* 0 for loose hair */
    float pitch, tuft;
    int32_t clump_count;
    float clumping;
} section;

/* A strand's place in the tie. */
typedef struct seat {
    float turn;  /* from 0 to 1, around the tail */
    float depth; /* from 0 in the middle to 1 outside */
} seat;

/* Clumps are the sectors of the tie, so each is a strip of the scalp too. None spans two locks. */
typedef struct clump {
    int32_t id;
    float side; /* where the strand is in it, from -1 to 1 */
    seat middle;
    float drift; /* the turns by which it wanders around loose hair */
} clump;

clump clump_of(const section *style, seat place, int32_t seed);

int32_t lock_of(const section *style, seat place);

/* In the tail's frame at `t`. */
vec3 across_tail(const section *style, seat place, const clump *own, float t);

/* ---- Routes ---------------------------------------------------------------------------------- */

/* Keeps "place" and "along" for each point. A point whose `along` is negative has its place in its
 * root frame. Any other follows a moving curve, and has its place across that at t = `along`;
 * "tail" says which curve a strand follows. */
bool bind_routes(mane_call *call, section style);

/* A view of the input `curve`, whose first `most` strands, or all if fewer, can be followed. */
bool view_centre_lines(mane_call *call, const mane_value *value, size_t most, curves_view *out);

typedef struct gather_job {
    strand_pass pass;
    const vec3 *places;
    const float *along;
    const tail *moving;     /* or NULL */
    const int32_t *tail_of; /* each strand's among those */
    mapped_param amount;
    /* The root nearest to the tie. Hair passes from its own root's frame to that one on its way,
     * so that a skin which deforms does not pull the tail apart. */
    vec3 tie_root;
    quat tie_frame;
    const quat *turns;  /* each root's frame, in that one */
    const quat *shifts; /* likewise each root; w is 1 / the points that it takes to the tie */
} gather_job;

DECLARE_KERNEL(strand_kernel, gather_strands);

#endif
