/* Operators that give strands their outline: `cut`, `bend` and `smooth`. */
#ifndef MANE_SHAPING_H
#define MANE_SHAPING_H

#include "simd/lanes.h"
#include "strands/strand_amounts.h"
#include "strands/strands.h"

extern const mane_operator cut_operator, bend_operator, smooth_operator;

enum shaping_stream { STREAM_CUT = 0x5a900, STREAM_LIFT, STREAM_ROTATE, STREAM_TURN_UNDER };

typedef enum cut_mode { CUT_SHARE, CUT_LENGTH, CUT_PLANE, CUT_MESH } cut_mode;

/* The length at which a strand meets a cutter that it never meets. */
#define UNCUT 1e30f

typedef struct cut_job {
    strand_pass pass;
    cut_mode mode;
    const float *rest_length;
    const float *reach; /* how far along each strand the plane or the mesh lies */
    per_strand target;  /* the share or the length */
    per_strand amount, softness;
    per_strand lengthen, min_length;
    int32_t seed;
} cut_job;

/* Fills in `reach` for strands in the rest pose. */
bool find_cutter(mane_call *call, const mane_value *at_rest, float *reach);

typedef struct lean_job {
    strand_pass pass;
    float *x, *y; /* the unit direction in which each strand leaves its root, in its root frame */
} lean_job;

typedef struct bend_job {
    strand_pass pass;
    const float *lean_x, *lean_y;
    mapped_param lift, rotate, turn_under;
    per_strand turn_start, random;
    int32_t seed;
} bend_job;

/* A patch is the strands whose roots lie around one of them. Its flow is their mean direction at
 * evenly spaced u. */
enum { FLOW_SAMPLES = 16, PATCHES_PER_STRAND = 4 };

typedef struct patch_links {
    int32_t patch[PATCHES_PER_STRAND]; /* the first is the strand's own */
    float weight[PATCHES_PER_STRAND];
} patch_links;

typedef struct smooth_job {
    strand_pass pass;
    mapped_param amount, neighbours;
    per_strand distance;
    bool maintain_length;
    const patch_links *links;
    const vec3 *flows; /* FLOW_SAMPLES for each patch, or NULL */
} smooth_job;

/* Adds "links" and the patches' members to the binding. */
bool bind_patches(mane_call *call, mane_value *binding, const mane_value *at_rest, float radius);

/* In scratch memory. The curves must be settled. */
const vec3 *measure_flows(mane_call *call, const curves_view *hair);

DECLARE_KERNEL(strand_kernel, cut_strands);
DECLARE_KERNEL(strand_kernel, measure_leans);
DECLARE_KERNEL(strand_kernel, bend_strands);
DECLARE_KERNEL(strand_kernel, smooth_strands);

#endif
