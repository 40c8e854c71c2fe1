/* Pulls each strand towards the centre strand of its clump.
 *
 * Binding assigns strands to clumps, and stores a few numbers per strand and none per point. Each
 * frame then copies the centres into a compact table of linear spans, and makes one pass over the
 * strands. */
#ifndef MANE_CLUMPING_H
#define MANE_CLUMPING_H

#include "simd/lanes.h"
#include "strands/strand_amounts.h"
#include "strands/strands.h"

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

/* Keeps, for each strand, `clump` (an index) and `clump_id`; for each clump, `centre` (a strand of
 * the centres' input) and `lean`; and for the whole, `source_count`, the strands of that input. */
bool bind_clumps(mane_call *call);

typedef struct clump {
    /* A kernel loads these at once. The first three are factors of the strands' own. */
    float weight, flatness, twist, length;
    size_t first_span;
    vec2 axis; /* the flattening axis, in the centre's root frame */
} clump;

/* Along one segment of a centre, a value is origin + u * slope. A centre's last span never ends,
 * and one of a single point has a span too. */
typedef struct span {
    vec3 origin;
    float end;
    vec3 slope;
    float width; /* in u */
} span;

typedef struct clump_table {
    clump *clumps; /* clumps[NO_CLUMP] exists, and has no weight */
    span *positions;
    span *tangents, *axes; /* NULL unless the cross-section is shaped */
} clump_table;

static inline size_t spans_between(size_t point_count) {
    return point_count > 1 ? point_count - 1 : 1;
}

typedef struct centres_job {
    strand_pass pass;
    clump_table table;
} centres_job;

/* The spare buffers: what a strand's centre has at each of its points. */
enum { POSITIONS, TANGENTS, AXES, STRAND_BUFFERS };
_Static_assert(STRAND_BUFFERS >= SHIFTED_BUFFERS, "the strands are stored as shifts");

typedef struct strands_job {
    strand_pass pass;
    clump_table table;
    const int32_t *clump_of;
    mapped_param weight;
    per_strand weight_random, flatness, twist;
    int32_t seed;
    per_strand attraction, opposing_attraction, base_attraction, tip_attraction;
    per_strand bias;
    bool conform, obey_weight, maintain_length;
} strands_job;

DECLARE_KERNEL(strand_kernel, tabulate_centres);
DECLARE_KERNEL(strand_kernel, clump_strands);

#endif
