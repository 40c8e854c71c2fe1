/* Helpers shared by the operators that reshape strands. */
#ifndef MANE_STRANDS_STRANDS_H
#define MANE_STRANDS_STRANDS_H

#include "values/geometry.h"

#define HAIR_INPUT(help_text)                                                                      \
    { .name = "hair", .type = MANE_CURVES, .help = (help_text) }
/* Its `P` may be NULL: see "Tiles" in mane/plugin.h. */
#define TILED_HAIR_INPUT(help_text)                                                                \
    { .name = "hair", .type = MANE_CURVES, .help = (help_text), .flags = MANE_PORT_TILED }
#define HAIR_OUTPUT(help_text)                                                                     \
    { .name = "hair", .type = MANE_CURVES, .help = (help_text), .passes = "hair" }

/* A loop over strands takes this many at a time; a multiple of every SIMD width. */
#define STRANDS_PER_TASK 512

static inline const vec3 *strand_points(const curves_view *curves, size_t curve) {
    return curves->P + curves->offsets[curve];
}

/* Returns the origin for a strand without points. */
static inline vec3 strand_root(const curves_view *curves, size_t curve) {
    if (curves->roots) {
        return curves->roots[curve];
    }
    return curve_point_count(curves, curve) ? *strand_points(curves, curve) : (vec3){0, 0, 0};
}

/* The curves must have root frames. */
static inline vec3 root_normal(const curves_view *curves, size_t curve) {
    return quat_rotate(curves->root_frame[curve], (vec3){0, 0, 1});
}

float strand_length(const curves_view *curves, size_t curve);

/* The point count of the strand that has most. */
size_t most_points(const curves_view *curves);

/* Every strand's root, in scratch memory. The curves may be pending. */
const vec3 *gather_roots(mane_call *call, const curves_view *curves);

/* A view that always has root frames. Where the value lacks them they are derived from the points
 * alone, so they still follow a rigid motion of the whole; it is settled for that. */
bool view_framed_curves(mane_call *call, const mane_value *value, curves_view *out);

/* The rotation from one frame to another: exactly the identity when they are equal. */
quat turn_between_frames(quat from, quat to);

/* What a kernel over strands needs: see strands/batch.h. It is the first member of a job. */
typedef struct strand_pass {
    curves_view curves;
    const int32_t *selection; /* the strands to visit, rising, or NULL for all */
    size_t selection_count;
    uint32_t spare_buffers; /* what the kernel wants for itself: buffers with room for a batch, */
    size_t memory_size;     /* and the tile's `memory` */
    bool reflected;         /* see strands/mirror.h */
} strand_pass;

/* The spare buffers that store_shifted() takes over when a kernel is done with them. */
#define SHIFTED_BUFFERS 2

typedef void strand_kernel(mane_call *call, const void *job, const mane_tile *tile);

/* Runs `kernel` now, on all threads. It is handed the job of `job_size` bytes that `pass` begins.
 */
bool run_strand_pass(mane_call *call, const strand_pass *pass, size_t job_size,
                     strand_kernel *kernel);

/* Has `kernel` compute the points of `hair` from those of the pass's curves, when they are wanted.
 */
bool add_strand_pass(mane_call *call, mane_value *hair, const strand_pass *pass, size_t job_size,
                     strand_kernel *kernel);

/* The same, and outputs `hair`. */
bool output_strand_pass(mane_call *call, mane_value *hair, const strand_pass *pass, size_t job_size,
                        strand_kernel *kernel);

/* What binding wants to know of each strand of a pass, in its order. Any of these may be NULL. */
typedef struct strand_outlines {
    strand_pass pass;
    vec3 *roots, *tips;
    float *lengths;
} strand_outlines;

bool outline_strands(mane_call *call, const strand_outlines *job);

/* Moves each strand rigidly: from its own root and the frame `from`, to `roots` and the frame `to`.
 */
typedef struct strand_placing {
    strand_pass pass;
    const vec3 *roots;
    const quat *from, *to; /* the first may be NULL, for the identity */
    bool mirrored;         /* the frames' y axis is negated on the way */
    const vec3 *gaps;      /* from `roots` to the strands, turned as they are; may be NULL */
} strand_placing;

bool move_rigidly(mane_call *call, mane_value *hair, const strand_placing *job);

#endif
