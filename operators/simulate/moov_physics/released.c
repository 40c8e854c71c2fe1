#include "released.h"

enum { HOLDING, BURIED_FROM_THE_START, HAS_LET_GO };

static uint8_t history_after(const uint8_t *earlier, bool released) {
    if (!earlier || *earlier == BURIED_FROM_THE_START) {
        return released ? BURIED_FROM_THE_START : HOLDING;
    }
    return released ? HAS_LET_GO : *earlier;
}

bool count_released(const simulation *sim, const mane_value *before, mane_value *state) {
    mane_call *call = sim->call;
    size_t strands = sim->hair.curve_count;
    const uint8_t *earlier = before ? array_data(call, before, MANE_CURVE, "history") : NULL;
    uint8_t *history = mane_add(call, state, MANE_CURVE, "history", MANE_U8, 1, strands);
    size_t known = 0;
    size_t count = 0;
    for (size_t curve = 0; history && curve < strands; curve++) {
        history[curve] =
            history_after(earlier ? &earlier[curve] : NULL, sim->result.released[curve]);
        sim->result.released[curve] &= history[curve] == HAS_LET_GO;
        known += earlier && earlier[curve] == HAS_LET_GO;
        count += history[curve] == HAS_LET_GO;
    }
    /* Again only when the count reaches the next power of two, or fur would report every frame. */
    if (count > known && (count ^ known) > known) {
        mane_report(call, known ? MANE_NOTE : MANE_WARNING,
                    "%zu of %zu strands have so far let go of a collider that pinched or hooked "
                    "them; the attribute `released` marks them",
                    count, strands);
    }
    return history != NULL;
}
