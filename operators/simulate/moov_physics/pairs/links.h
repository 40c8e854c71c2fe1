/* Springs between points of different strands: cohesion bonds and the group holder's ties. */
#ifndef MOOV_LINKS_H
#define MOOV_LINKS_H

#include "../simulation.h"
#include "schedule.h"

/* As the state keeps it. */
typedef struct link {
    slot_pair slots;
    int32_t is_tie;
    int32_t overloaded; /* frames in a row */
    float length;
    float load;             /* the last frame's mean pull, in weights of a point */
    float script_stiffness; /* above 0 for a tie that a script made, which never breaks */
} link;

typedef struct link_spring {
    slot_pair slots;
    float length, compliance;
    float impulse, total; /* in this substep, and in the frame */
    size_t link;
} link_spring;

typedef struct links {
    const simulation *sim;
    link *all;
    size_t count, capacity;
    bool tied; /* whether the ties have been made */

    /* For each slot. */
    int32_t *unbonded; /* frames since a bond of its broke, counting from 1; or 0 */
    float *u;          /* its share of the strand's length */
    float *stickiness; /* cohesion stiffness times wetness */

    link_spring *springs; /* by node */
    size_t first_spring[MAX_NODES + 1];
} links;

bool load_links(const simulation *sim, const mane_value *before, links *out);
bool store_links(const links *all, mane_value *state);

bool prepare_springs(links *all, const schedule *plan);
void solve_springs(links *all, size_t node, bool first_pass);

/* After a frame's substeps: measures loads and breaks what gives way. */
void break_links(links *all);

/* These two make new links between the shared points as they stand. */
bool capture_bonds(links *all);
bool make_ties(links *all);

bool add_link(links *all, link added);

/* The bits of a group channel's value, which are negative where it is. */
int32_t group_in_slot(const simulation *sim, channel groups, int32_t slot);

#endif
