/* The strands under the brushes, as they are at the frame of the stroke. */
#ifndef MANE_BRUSHES_GROOM_H
#define MANE_BRUSHES_GROOM_H

#include "chain.h"
#include "sculpt.h"
#include "stroke.h"

#define SCULPT_BRUSHES                                                                             \
    "plant|draw|comb|grab|lengthen|cut|smooth|puff|pinch|part|delete|select|freeze"

typedef enum sculpt_brush {
    PLANT,
    DRAW,
    COMB,
    GRAB,
    LENGTHEN,
    CUT,
    SMOOTH,
    PUFF,
    PINCH,
    PART,
    DELETE,
    SELECT,
    FREEZE
} sculpt_brush;

typedef struct groom {
    skin on;
    posed_layer posed;
    size_t count;   /* of the strands that there were before this part of the stroke */
    size_t *firsts; /* of each one's points, and then their count */
    vec3 *P;
    bool *is_reshaped;
    loose_entry *entries; /* of those, and then of the newly planted */
    size_t entry_count, capacity;
    uint32_t next_id;
} groom;

static inline vec3 *points_in(const groom *self, size_t strand) {
    return self->P + self->firsts[strand];
}

static inline size_t count_in(const groom *self, size_t strand) {
    return self->firsts[strand + 1] - self->firsts[strand];
}

/* Each applies a stroke, and keeps in `binding` what its next part needs. */
bool plant_strands(mane_call *call, groom *hair, const stroke *whole, mane_value *binding);
bool draw_strand(mane_call *call, groom *hair, const stroke *whole, mane_value *binding);
bool brush_strands(mane_call *call, groom *hair, const stroke *whole, mane_value *binding);

#endif
