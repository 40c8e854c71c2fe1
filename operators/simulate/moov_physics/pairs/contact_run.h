/* Pairs of segments, those of them that touch in a substep, and their impulses, laid out for lanes.
 * An impulse is a mass times a move, given to segment a and taken from segment b. */
#ifndef MOOV_CONTACT_RUN_H
#define MOOV_CONTACT_RUN_H

#include "../simulation.h"

#define RUN_PAIRS 4096
/* A vector that starts at the last item stays within the array. */
#define RUN_ROOM (RUN_PAIRS + MAX_LANES)

typedef float run_floats[RUN_ROOM];
typedef int32_t run_ints[RUN_ROOM];

typedef struct run_pairs {
    size_t count;
    uint16_t colour_end[RUN_PAIRS];
    run_ints slots[2];
    run_floats spacing;             /* the distance that their axes keep */
    run_floats carried[3];          /* the impulse that the rods have already taken as a load */
    run_floats lessons, overlapped; /* as in resting_contact */
} run_pairs;

typedef struct run_contacts {
    size_t count;
    uint16_t colour_end[RUN_PAIRS];
    run_ints slots[2], pair;
    run_floats along[2];
    run_floats normal[3];         /* from b to a */
    run_floats gap;               /* at the start of the substep */
    run_floats room;              /* in calm hair: how much further they may sink into each other */
    run_floats mass, normal_mass; /* that an impulse across the normal moves, and one along it */
    run_floats give[2]; /* each side's inverse mass, and then the share that a mesh bears for it */
    run_floats impulse[3];
    size_t hard_count;
    run_ints
        hard; /* the numbers of the hard hits; until they are listed, a mask for each contact */
} run_contacts;

/* Nearby pairs of one node of the schedule. They are sorted into colours, within which no two
 * share a point, so a colour gives the same result at any number of lanes. */
typedef struct contact_run {
    size_t colour_count;
    /* In a crowd, forcing two strands apart drives them into others, and does more harm than good.
     */
    bool crowded;
    bool calm;         /* whether the hair is nearly still */
    int32_t idle_slot; /* of a segment that is nobody's, for lanes beyond a colour's end */
    run_pairs pairs;
    run_contacts contacts;
} contact_run;

LANE_INLINE vvec3 load_rows(run_floats rows[3], size_t at) {
    return (vvec3){vfloat_load(rows[0] + at), vfloat_load(rows[1] + at), vfloat_load(rows[2] + at)};
}

LANE_INLINE void store_rows(run_floats rows[3], size_t at, vvec3 v) {
    vfloat_store(rows[0] + at, v.x);
    vfloat_store(rows[1] + at, v.y);
    vfloat_store(rows[2] + at, v.z);
}

typedef void contact_kernel(const simulation *sim, contact_run *run);

/* Strands that the groom has nearer than two radii keep only that distance. */
DECLARE_KERNEL(contact_kernel, fit_spacing);
DECLARE_KERNEL(contact_kernel, find_contacts);
/* One sweep of Gauss-Seidel over the shared moves. */
DECLARE_KERNEL(contact_kernel, solve_contacts);

#endif
