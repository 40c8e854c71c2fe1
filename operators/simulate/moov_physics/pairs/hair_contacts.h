/* Contact between strands. A few times a frame a tree finds the pairs of segments that may meet;
 * each substep then measures those, and pushes apart the ones that would touch. Normals are taken
 * where the substep began, so a strand is stopped on its own side however fast it comes. */
#ifndef MOOV_HAIR_CONTACTS_H
#define MOOV_HAIR_CONTACTS_H

#include "pair_search.h"
#include "resting.h"

/* The shared points have room for this many beyond the layout's slots: a segment for each node. */
#define IDLE_SLOTS (2 * MAX_NODES)

typedef struct hair_contacts {
    simulation *sim;
    const mane_array *groom; /* the input's points when contact began */
    pair_search search;
    resting_contacts resting;
    contact_run **runs; /* all of one size, which the host recycles best */
    size_t run_count, runs_made, contact_count;
    size_t first_run[MAX_NODES + 1];
    int32_t searched_at, search_due; /* substeps */
    bool new_pairs;
    bool calm; /* whether most of the hair was nearly still in the last substep */
} hair_contacts;

bool load_hair_contacts(simulation *sim, const schedule *plan, const mane_value *before,
                        hair_contacts *out);
bool store_hair_contacts(const hair_contacts *all, mane_value *state);

/* The three parts of a substep, on the shared points. */
bool find_hair_contacts(hair_contacts *all, int32_t substep);
void solve_hair_contacts(const hair_contacts *all, size_t node);
bool finish_hair_contacts(hair_contacts *all, int32_t substep);

#endif
