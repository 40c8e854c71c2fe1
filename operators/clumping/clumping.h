/* Draws each fibre towards the centre fibre of its clump.
 *
 * Binding settles who belongs where, and keeps a few numbers for each strand and none for a point.
 * Each frame then copies the centres into a compact table of knots, and streams the fibres past it
 * once. */
#ifndef MANE_CLUMPING_H
#define MANE_CLUMPING_H

#include "common/lanes.h"
#include "common/maps.h"
#include "common/strands.h"

#define NO_CLUMP (-1)

/* The binding's domain with one element for each clump. */
#define CLUMP_DOMAIN "clump"

enum clumping_stream {
    STREAM_RANK = 0xc1000,
    STREAM_WEIGHT,
    STREAM_CLUMP_WEIGHT,
    STREAM_FLATNESS,
    STREAM_ROTATION,
    STREAM_TWIST
};

/* Keeps, for each fibre, `clump` (an index) and `clump_id`; for each clump, `centre` (a strand of
 * the centres' input) and `lean`; and for the whole, `source_count`, the strands of that input. */
bool bind_clumps(mane_call *call);

typedef struct clump {
    int32_t first_knot, span_count; /* at least one span, also for a centre of one point */
    float weight, flatness, twist;
    float length;
    vec2 axis; /* the flattening axis, in the centre's root frame */
} clump;

/* Four floats, which a kernel loads at once. Only a position has its u. */
typedef struct knot {
    vec3 value;
    float u;
} knot;

typedef struct clump_table {
    clump *clumps; /* clumps[NO_CLUMP] exists, and has no weight */
    knot *positions;
    knot *tangents, *axes; /* NULL unless the cross-section is shaped */
} clump_table;

typedef struct centres_job {
    strand_pass pass;
    clump_table table;
} centres_job;

typedef struct fibres_job {
    strand_pass pass;
    clump_table table;
    const int32_t *clump_of;
    mapped_param weight;
    float weight_random;
    int32_t seed;
    float attraction, opposing_attraction, base_attraction, tip_attraction, attraction_bias;
    bool conform, obey_weight, maintain_length;
} fibres_job;

DECLARE_KERNEL(mane_range_fn, tabulate_centres);
DECLARE_KERNEL(mane_range_fn, clump_fibres);

#endif
