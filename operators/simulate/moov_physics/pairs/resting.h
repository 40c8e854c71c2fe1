/* The forces of contacts that last, which the rods take into their own solve.
 *
 * In lively hair, contacts correct single points after the rods. Alone, that leaves a pile sunk
 * into itself, since every substep starts over. So a contact's force is also summed up slowly, and
 * acts as a load from then on.
 *
 * A correction dents a rod, and the rod's answer can feed a vibration for ever. So in calm hair it
 * changes velocities and the load, and no position: an incremental projection. That makes each
 * contact a damped spring between the two strands, which cannot gain energy, and which leaves alone
 * whatever they do together. */
#ifndef MOOV_RESTING_H
#define MOOV_RESTING_H

#include "contact_run.h"
#include "schedule.h"

/* As the state keeps it. */
typedef struct resting_contact {
    slot_pair slots;
    float along[2];
    vec3 force;
    float push;       /* the whole force along the normal, when it was last learnt */
    float lessons;    /* the sum of the shares that it has learnt */
    float overlapped; /* the seconds for which it has tried to rise out of an overlap */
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
