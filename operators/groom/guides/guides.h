/* Operators in which sparse guides steer dense hair: `adopt_guides` and `comb`.
 *
 * Both bind each strand to a few guides. Each frame they sample a rotation or a direction along
 * every guide into a table, and blend those samples for each segment of each strand. Both give the
 * segment a new direction and rebuild the strand from its root, which preserves roots and
 * lengths. */
#ifndef MANE_GUIDES_H
#define MANE_GUIDES_H

#include "simd/lanes.h"
#include "strands/strand_amounts.h"
#include "strands/strands.h"

#define MAX_GUIDES_PER_STRAND 8
#define NO_GUIDE (-1)

extern const mane_operator adopt_guides_operator, comb_operator;

#define GUIDE_COUNT_PARAM                                                                          \
    {                                                                                              \
        .name = "guide_count", .kind = MANE_INT, .default_json = "3",                              \
        .help = "How many of the nearest guides each strand blends.", .min = 1,                    \
        .max = MAX_GUIDES_PER_STRAND, .stages = MANE_STAGE_BIND                                    \
    }

static inline quat quat_add_scaled(quat a, quat b, float s) {
    return (quat){a.x + b.x * s, a.y + b.y * s, a.z + b.z * s, a.w + b.w * s};
}

/* ---- Binding --------------------------------------------------------------------------------- */

/* A strand's weights sum to 1. One that found no guide has NO_GUIDE with all the weight. */
typedef struct guide_link {
    int32_t guide;
    float weight;
} guide_link;

typedef struct guide_links {
    const guide_link *all;
    size_t per_strand;
} guide_links;

/* Gives `to` the part of the nearest strand of `from`. Both have root frames. */
bool borrow_parts(mane_call *call, const curves_view *from, curves_view *to);

/* Adds to `binding` each strand's guides and weights (its "links"), and what the functions below
 * need. If only the hair or only the guides have `part`, the other takes it from the nearest
 * strand. */
bool bind_guides(mane_call *call, mane_value *binding, curves_view hair, curves_view guides);

guide_links bound_links(const mane_call *call, const mane_value *binding);

/* Replaces the links with ones in scratch memory, as the parameter `parting_distance` says. */
bool part_links(mane_call *call, const curves_view *reference, const curves_view *guides,
                size_t strand_count, guide_links *links);

/* The guides as they were bound. */
bool view_bound_guides(mane_call *call, curves_view *out);

/* ---- The skin under the guides --------------------------------------------------------------- */

/* Part of bind_guides(). */
bool bind_root_patches(mane_call *call, mane_value *binding, const curves_view *hair,
                       const curves_view *guides);

/* For each guide, its skin's rotation between two poses, in scratch memory. A guide for which that
 * cannot be determined gets `fallback`. */
const quat *skin_turns(mane_call *call, const curves_view *from, const curves_view *to,
                       quat fallback);

/* The rotation of the hair's first strand since the rest frame. */
quat hair_turn(mane_call *call, const curves_view *hair);

bool same_points(mane_call *call, const curves_view *a, const curves_view *b);

/* ---- The table ------------------------------------------------------------------------------- */

/* Every guide has a row of samples. Sample k lies at u = (k + 0.5) / sample_count, and the last is
 * repeated to the end of the row. Both arrays also have the index NO_GUIDE. */
typedef struct guide_table {
    size_t sample_count, row_size;
    const quat *rows;
    const float *lengths;
    bool has_small_indices; /* a lane can count its samples */
} guide_table;

/* A kernel computes a value for each segment of the pass's guides, which give the table its lengths
 * and say where the segments lie. */
typedef struct segments_job {
    strand_pass pass;
    const quat *skin_turns;
    const vec3 *moved; /* for turns: the same guides in motion */
    bool with_stretch;
    quat *values; /* at the point where a segment ends; set by tabulate_guides() */
} segments_job;

DECLARE_KERNEL(strand_kernel, measure_turns);
DECLARE_KERNEL(strand_kernel, measure_headings);

bool tabulate_guides(mane_call *call, strand_kernel *kernel, segments_job segments,
                     quat without_guide, guide_table *out);

/* Part of bind_guides(). */
bool bind_sample_count(mane_call *call, mane_value *binding, const curves_view *hair,
                       const curves_view *guides);

/* ---- Kernels --------------------------------------------------------------------------------- */

static inline void make_room_to_blend(strand_pass *pass, const guide_table *table) {
    pass->spare_buffers = 2;
    pass->memory_size = MAX_LANES * table->row_size * sizeof(quat);
}

/* The samples are quaternions whose squared norm is the guide's stretch. */
typedef struct follow_job {
    strand_pass pass;
    guide_links links;
    guide_table table;
    bool maintain_length;
} follow_job;

/* The samples are directions, as the guides would lie at rest. */
typedef struct comb_job {
    strand_pass pass;
    guide_links links; /* none when combing along a direction */
    guide_table table;
    const quat *to_root;    /* turns a direction at rest into each strand's root frame */
    const float *part_side; /* -1 or 1 for each strand, or NULL */
    vec3 direction, part_normal;
    per_strand lift; /* its tangent */
    per_strand bend, part_spread;
    mapped_param amount;
    bool maintain_length;
} comb_job;

DECLARE_KERNEL(strand_kernel, follow_guides);
DECLARE_KERNEL(strand_kernel, comb_after_guides);
DECLARE_KERNEL(strand_kernel, comb_along_direction);

#endif
