/* The SIMD half of hair contact: which pairs of segments touch in a substep, and their impulses.
 * An impulse is a mass times a move, given to segment a and taken from segment b. */
#ifndef MOOV_CONTACT_KERNELS_H
#define MOOV_CONTACT_KERNELS_H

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
    run_floats carried[3]; /* the impulse that the rods have already taken as a load */
} run_pairs;

typedef struct run_contacts {
    size_t count;
    uint16_t colour_end[RUN_PAIRS];
    run_ints slots[2], pair;
    run_floats along[2];
    run_floats normal[3];         /* from b to a */
    run_floats gap;               /* at the start of the substep */
    run_floats mass, normal_mass; /* that an impulse across the normal moves, and one along it */
    run_floats give[2]; /* each side's inverse mass, and then the share that a mesh bears for it */
    run_floats impulse[3];
} run_contacts;

/* Nearby pairs of one node of the schedule. They are sorted into colours, within which no two
 * share a point, so a colour gives the same result at any number of lanes. */
typedef struct contact_run {
    size_t colour_count;
    bool calm;         /* whether its hair is nearly still */
    int32_t idle_slot; /* of a segment that is nobody's, for lanes beyond a colour's end */
    run_pairs pairs;
    run_contacts contacts;
} contact_run;

typedef struct contact_kernels {
    void (*find_contacts)(const simulation *sim, contact_run *run);
    /* One sweep of Gauss-Seidel over the shared moves. */
    void (*solve_contacts)(const simulation *sim, contact_run *run);
} contact_kernels;

DECLARE_KERNEL(const contact_kernels, contact_kernels);

#endif
