/* Contact between strands. A few times a frame a tree finds the pairs of segments that may meet;
 * each substep then measures those, and pushes apart the ones that would touch. Normals are taken
 * where the substep began, so a strand is stopped on its own side however fast it comes. */
#ifndef MOOV_HAIR_CONTACTS_H
#define MOOV_HAIR_CONTACTS_H

#include "contact_kernels.h"

/* Pairs of one node of the schedule, measured together. Their contacts start at `first` too. */
typedef struct pair_run {
    size_t first, count, touching;
} pair_run;

typedef struct hair_contacts {
    const contact_kernels *kernels;
    const schedule *plan;
    contact_search search;
    int32_t *segments;
    struct found_pairs *found; /* for each chunk of leaves */
    size_t capacity;
    slot_pair *pairs;
    hair_contact *contacts;
    pair_run *runs;
    size_t first_run[MAX_NODES + 1];
} hair_contacts;

bool make_hair_contacts(const simulation *sim, const schedule *plan, hair_contacts *out);

/* Finds the contacts of the substep that the shared points hold. */
bool find_hair_contacts(hair_contacts *all, int32_t substep);

void solve_hair_contacts(const hair_contacts *all, size_t node);

/* Adds the last substep's contacts to the state, for the `contacts` output. */
bool store_hair_contacts(const hair_contacts *all, mane_value *state);

#endif
