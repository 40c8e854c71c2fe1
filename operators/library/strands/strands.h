/* Helpers shared by the operators that reshape strands. */
#ifndef MANE_STRANDS_STRANDS_H
#define MANE_STRANDS_STRANDS_H

#include "values/geometry.h"

#include <stdatomic.h>

#define HAIR_INPUT(help_text)                                                                      \
    { .name = "hair", .type = MANE_CURVES, .help = (help_text) }
#define HAIR_OUTPUT(help_text)                                                                     \
    { .name = "hair", .type = MANE_CURVES, .help = (help_text), .passes = "hair" }

/* A loop over strands takes this many at a time; a multiple of every SIMD width. */
#define STRANDS_PER_TASK 512

static inline const vec3 *strand_points(const curves_view *curves, size_t curve) {
    return curves->P + curves->offsets[curve];
}

/* Returns the origin for a strand without points. */
static inline vec3 strand_root(const curves_view *curves, size_t curve) {
    return curve_point_count(curves, curve) ? *strand_points(curves, curve) : (vec3){0, 0, 0};
}

/* The curves must have root frames. */
static inline vec3 root_normal(const curves_view *curves, size_t curve) {
    return quat_rotate(curves->root_frame[curve], (vec3){0, 0, 1});
}

float strand_length(const curves_view *curves, size_t curve);

/* The point count of the strand that has most. */
size_t most_points(const curves_view *curves);

/* Every strand's root, in scratch memory. */
vec3 *gather_roots(mane_call *call, const curves_view *curves);

/* A view that always has root frames. Where the value lacks them they are derived from the points
 * alone, so they still follow a rigid motion of the whole. */
bool view_framed_curves(mane_call *call, const mane_value *value, curves_view *out);

/* The rotation from one frame to another: exactly the identity when they are equal. */
quat turn_between_frames(quat from, quat to);

/* One pass over strands that a SIMD kernel makes: see strands/batch.h. */
typedef struct strand_pass {
    curves_view curves;
    const int32_t *selection; /* the strands to visit, rising, or NULL for all */
    size_t selection_count;
    vec3 *result;           /* laid out like the points, and may be the same array */
    uint32_t spare_buffers; /* what the kernel wants for itself: buffers with room for a batch, */
    size_t spare_bytes;     /* and a multiple of MANE_ALIGNMENT besides */
    bool reflected;         /* so the result has to be: see strands/mirror.h */
    /* Set while the pass runs. */
    size_t buffer_points, workspace_size;
    char *workspaces;
    atomic_bool *overflowed; /* see finite.h */
} strand_pass;

/* The spare buffers that store_shifted() takes over when a kernel is done with them. */
#define SHIFTED_BUFFERS 2

/* Runs `kernel` on all threads. It is handed `job`, which contains `pass`. */
bool run_strand_pass(mane_call *call, strand_pass *pass, mane_range_fn *kernel, void *job);

/* Runs a pass whose kernel stores as in strands/results.h, and outputs `hair`, a copy of the pass's
 * curves, with the moved points. They are added to it here unless `pass->result` is set already. */
bool output_strand_pass(mane_call *call, mane_value *hair, strand_pass *pass, mane_range_fn *kernel,
                        void *job);

#endif
