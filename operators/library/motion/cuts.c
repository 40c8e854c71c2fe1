#include "motion/cuts.h"

#include "strands/strands.h"
#include "values/attributes.h"

/* A jump is a move of a root that is this many times the largest in the frames on either side, */
#define JUMP_RATIO 5
/* and longer than this, in cm. Fast motion is thus none, as long as it lasts for two frames. */
#define LEAST_JUMP 10
/* A move of this many cm is a jump whatever follows it. */
#define CERTAIN_JUMP 200

/* The warning alone looks at about this many roots, so that it costs dense hair nothing. */
#define SAMPLED_ROOTS 256

/* The root that moved furthest in a step. */
typedef struct root_move {
    int32_t curve;
    vec3 from, to;
    int32_t suspect; /* a jump, unless the next frame moves on alike */
} root_move;

int32_t cut_count(const mane_call *call, const mane_value *value) {
    const mane_array *count = mane_get(call, value, MANE_WHOLE, "cut_count");
    return count && count->scalar == MANE_I32 && count->count ? *(const int32_t *)count->data : 0;
}

bool share_cut_count(mane_call *call, mane_value *to, const mane_value *from) {
    return !cut_between(call, to, from) ||
           mane_share(call, to, MANE_WHOLE, "cut_count",
                      mane_get(call, from, MANE_WHOLE, "cut_count"));
}

static float length_of(const root_move *move) {
    return vec3_distance(move->from, move->to);
}

static root_move furthest_move(const curves_view *before, const curves_view *now, size_t stride) {
    root_move furthest = {0};
    float most = 0;
    for (size_t curve = 0; curve < now->curve_count && curve < before->curve_count;
         curve += stride) {
        root_move move = {(int32_t)curve, strand_root(before, curve), strand_root(now, curve), 0};
        float squared = vec3_distance_squared(move.from, move.to);
        if (squared > most) {
            most = squared;
            furthest = move;
        }
    }
    return furthest;
}

float largest_move(const mane_call *call, const mane_value *from, const mane_value *to) {
    curves_view a = view_curves(call, from);
    curves_view b = view_curves(call, to);
    if (value_is(call, to, MANE_CURVES)) {
        root_move move = furthest_move(&a, &b, 1 + b.curve_count / SAMPLED_ROOTS);
        return length_of(&move);
    }
    float most = 0;
    for (size_t i = 0; i < b.point_count; i += 1 + b.point_count / SAMPLED_ROOTS) {
        most = max_float(most, vec3_distance(a.P[i], b.P[i]));
    }
    return most;
}

bool stands_out(const mane_call *call, float move, float other) {
    return move > LEAST_JUMP * (float)call->scene->units_per_cm && !(move <= JUMP_RATIO * other);
}

bool is_jump(const mane_call *call, float earlier, float move, float later) {
    int known = !isnan(earlier) + !isnan(later);
    bool is_certain = move > CERTAIN_JUMP * (float)call->scene->units_per_cm;
    return known >= 2 - is_certain && stands_out(call, move, earlier) &&
           stands_out(call, move, later);
}

static void warn_of_jump(mane_call *call, const root_move *jump, double frame) {
    mane_report(call, MANE_WARNING,
                "the roots jump by %.4g %s at frame %g, and the hair is pulled after them; if that "
                "is a cut, set teleport_distance below it",
                length_of(jump), call->scene->units, frame);
}

/* Returns whether only the next frame can tell. */
static bool look_for_jump(mane_call *call, const root_move *earlier, const root_move *move) {
    float cm = (float)call->scene->units_per_cm;
    float length = length_of(move);
    if (earlier->suspect && length_of(earlier) > JUMP_RATIO * length) {
        warn_of_jump(call, earlier, mane_frame(call) - 1);
    }
    bool sudden = stands_out(call, length, length_of(earlier));
    if (sudden && length > CERTAIN_JUMP * cm) {
        warn_of_jump(call, move, mane_frame(call));
        return false;
    }
    return sudden;
}

/* One root that jumps carries all the hair, which keeps bonds and contacts as they were. */
bool watch_for_cut(mane_call *call, const curves_view *before, const curves_view *now,
                   mane_value *state, bool *cut) {
    const mane_value *earlier_state = mane_state(call);
    const root_move *earlier = array_data(call, earlier_state, MANE_WHOLE, "root_move");
    float limit = param_float(call, "teleport_distance");
    bool marked = cut_between(call, before->value, now->value);
    root_move move =
        furthest_move(before, now, limit > 0 || marked ? 1 : 1 + now->curve_count / SAMPLED_ROOTS);
    *cut = marked || (limit > 0 && length_of(&move) > limit);
    move.suspect = earlier && !*cut && look_for_jump(call, earlier, &move);
    uint32_t count = (uint32_t)cut_count(call, earlier_state ? earlier_state : now->value) + *cut;
    return keep_table(call, state, "root_move", &move, 1, sizeof move) &&
           (count == 0 || keep_table(call, state, "cut_count", &count, 1, sizeof count));
}

bool has_jumped(const mane_call *call, const mane_value *next_state, const curves_view *hair) {
    const root_move *jump = array_data(call, next_state, MANE_WHOLE, "root_move");
    if ((size_t)jump->curve >= hair->curve_count) {
        return false;
    }
    vec3 root = strand_root(hair, (size_t)jump->curve);
    return vec3_distance_squared(root, jump->to) < vec3_distance_squared(root, jump->from);
}
