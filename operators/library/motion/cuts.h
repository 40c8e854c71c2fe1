/* Cuts: frames on which hair jumps to a new place, and across which nothing may be blended.
 *
 * Hair that has been through a cut has the whole attribute `cut_count`. Two samples with different
 * counts have a cut between them, however far apart they were taken. */
#ifndef MANE_MOTION_CUTS_H
#define MANE_MOTION_CUTS_H

#include "values/geometry.h"

/* Of hair or of a simulation's state; 0 where there is none. */
int32_t cut_count(const mane_call *call, const mane_value *value);

static inline bool cut_between(const mane_call *call, const mane_value *a, const mane_value *b) {
    return cut_count(call, a) != cut_count(call, b);
}

/* Gives `to` the count of `from`. */
bool share_cut_count(mane_call *call, mane_value *to, const mane_value *from);

/* The furthest that a root, or without strands a point, has moved; of a sample of them. The two
 * have the same points. */
float largest_move(const mane_call *call, const mane_value *from, const mane_value *to);

/* Whether a frame's move is long, and far longer than another's, which is NAN if unknown. */
bool stands_out(const mane_call *call, float move, float other);

/* Whether it is a jump, given the moves in the frames on either side. */
bool is_jump(const mane_call *call, float earlier, float move, float later);

/* For the `step` of an operator with the parameter `teleport_distance`. Finds whether the hair,
 * which has the same strands at both ends of the step, is cut in it, and keeps the count in
 * `state`. Warns of a jump that the parameter does not catch. */
bool watch_for_cut(mane_call *call, const curves_view *before, const curves_view *now,
                   mane_value *state, bool *cut);

/* For `evaluate`, between two states with a cut between them: whether the input `hair` has made
 * its jump by now. */
bool has_jumped(const mane_call *call, const mane_value *next_state, const curves_view *hair);

#endif
