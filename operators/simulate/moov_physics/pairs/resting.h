/* The forces of contacts that last, which the rods take into their own solve.
 *
 * Contacts correct single points after the rods. Alone, that leaves a pile sunk into itself and
 * creeping, since every substep starts over. So a contact's force is also summed up slowly, and
 * acts as a load from then on; at rest it is most of the force, and little is left to correct. */
#ifndef MOOV_RESTING_H
#define MOOV_RESTING_H

#include "contact_run.h"
#include "schedule.h"

/* As the state keeps it. */
typedef struct resting_contact {
    slot_pair slots;
    float along[2];
    vec3 force;
    float push;    /* the whole force along the normal, when it was last learnt */
    float lessons; /* the sum of the shares that it has learnt */
} resting_contact;

typedef struct resting_contacts {
    const simulation *sim;
    resting_contact *all;
    size_t count, capacity;
    struct resting_list *lists; /* for each slot */
    uint32_t *next;
} resting_contacts;

/* These two also put the forces into the shared loads. `before` may be NULL. */
bool load_resting_contacts(const simulation *sim, const mane_value *before, resting_contacts *out);
bool learn_resting_contacts(resting_contacts *resting, contact_run *const *runs, size_t run_count,
                            int32_t substeps_since);

/* Tells newly found pairs what they carry. */
void recall_resting_contacts(const resting_contacts *resting, run_pairs *pairs);

/* Also lists them for the `contacts` output. */
bool store_resting_contacts(const resting_contacts *resting, mane_value *state);

#endif
