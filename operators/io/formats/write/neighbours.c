/* Velocities are measured over the frame before, which the sink has just seen, so they cost no
 * evaluation. Other frames are evaluated only when that will not do. No rule depends on which of
 * the scene's frames a run covers, so a farm's chunks match one run. */
#include "write/neighbours.h"

#include "motion/cuts.h"
#include "read/source.h"

/* The input's samples, each with its place in `frames`, or 0 if it is not declared. */
typedef struct window {
    double frames[5];
    size_t count;
    size_t before, after, second_before, second_after;
} window;

static const mane_shot_service *shot_of(mane_call *call) {
    return mane_service(call, MANE_SHOT_SERVICE, MANE_SHOT_REVISION);
}

static bool is_in_shot(mane_call *call, double frame) {
    size_t count;
    const double *run = mane_run_frames(call, &count);
    return frame <= shot_of(call)->last_frame(call) || (count > 0 && frame <= run[count - 1]);
}

/* Whether the run's last frame was the one before. */
static bool has_just_seen(mane_call *call, double frame) {
    size_t count;
    const double *run = mane_run_frames(call, &count);
    size_t place = count > 0 ? find_span(run, count, frame).index : 0;
    return place > 0 && run[place] == frame && run[place - 1] == frame - 1;
}

static size_t add_frame(window *to, bool wanted, double later) {
    to->frames[to->count] = to->frames[0] + later;
    return wanted ? to->count++ : 0;
}

static window window_of(mane_call *call) {
    double frame = mane_frame(call);
    double elapsed = frame - call->scene->first_frame;
    bool seen = has_just_seen(call, frame);
    window all = {.frames = {frame}, .count = 1};
    all.before = add_frame(&all, elapsed >= 1 && !seen, -1);
    all.after = add_frame(&all, true, 1);
    all.second_before = add_frame(&all, elapsed >= 2 && !seen, -2);
    all.second_after = add_frame(&all,
                                 elapsed < 1 && frame + 2 <= shot_of(call)->last_frame(call) &&
                                     !shot_of(call)->reads_numbered_files(call),
                                 2);
    return all;
}

void need_neighbours(mane_call *call) {
    (void)shot_of(call); /* a service is asked for here, or not at all */
    window all = window_of(call);
    mane_need_input(call, "geometry", all.frames, all.count);
    /* A shot's first frame always needs the next. */
    mane_defer_input(call, "geometry", all.second_after ? all.second_after : all.after);
}

/* NULL without a place, and also when asking for a deferred sample has stopped the call. */
static const mane_value *sample_at(mane_call *call, size_t place) {
    return place && !mane_stopped(call) ? mane_input_sample(call, "geometry", 0, place) : NULL;
}

static float move_between(const mane_call *call, const mane_value *a, const mane_value *b) {
    return a && is_continuous(call, a, b) ? largest_move(call, a, b) : NAN;
}

/* The history alone shows most moves to be no jump, and then nothing more is evaluated. */
static bool has_just_jumped(mane_call *call, const window *all, const history *seen,
                            const mane_value *before, float move) {
    float earlier = all->before ? NAN : seen->move;
    if (!stands_out(call, move, earlier)) {
        return false;
    }
    if (all->second_before) {
        earlier = move_between(call, sample_at(call, all->second_before), before);
    } else if (mane_frame(call) - 2 < call->scene->first_frame) {
        earlier = NAN;
    }
    const mane_value *after =
        is_in_shot(call, mane_frame(call) + 1) ? sample_at(call, all->after) : NULL;
    const mane_value *now = mane_input_sample(call, "geometry", 0, 0);
    return is_jump(call, earlier, move, move_between(call, now, after));
}

/* Past the shot's end a file may hold still, which says nothing of the motion, or be missing. */
static const mane_value *look_past_the_end(mane_call *call, const window *all,
                                           const mane_value *now) {
    if (shot_of(call)->reads_numbered_files(call)) {
        return NULL;
    }
    const mane_value *after = sample_at(call, all->after);
    return after && !same_or_both_absent(call, now, after, MANE_POINT, "P") ? after : NULL;
}

static const mane_value *find_after(mane_call *call, const window *all, const mane_value *now,
                                    const mane_value *before) {
    velocity_mode mode = mane_param_int(call, "velocities");
    bool has_before = is_continuous(call, now, before);
    if (is_in_shot(call, mane_frame(call) + 1)) {
        return mode == VELOCITIES_CENTERED || !has_before ? sample_at(call, all->after) : NULL;
    }
    if (mane_frame(call) - 1 < call->scene->first_frame) { /* a shot of one frame */
        bool states_its_own = mode == VELOCITIES_AUTO && own_velocities(call, now);
        return states_its_own ? NULL : sample_at(call, all->after);
    }
    return has_before ? NULL : look_past_the_end(call, all, now);
}

/* Where the frame before can serve instead, a suspicion is enough. */
static bool will_jump(mane_call *call, const window *all, float move, const mane_value *now,
                      const mane_value *after) {
    float next = move_between(call, now, after);
    if (!isnan(move)) {
        return stands_out(call, next, move);
    }
    bool may_be_one = is_jump(call, NAN, next, 0);
    return may_be_one &&
           is_jump(call, NAN, next, move_between(call, after, sample_at(call, all->second_after)));
}

void report_jump(mane_call *call, float move) {
    mane_report(call, MANE_NOTE,
                "the geometry jumps by %.4g %s at frame %g; motion blur takes that for a cut", move,
                call->scene->units, mane_frame(call));
}

bool find_neighbours(mane_call *call, const history *seen, neighbour neighbours[2], float *move) {
    window all = window_of(call);
    const mane_value *now = mane_input_sample(call, "geometry", 0, 0);
    bool has_before = mane_frame(call) - 1 >= call->scene->first_frame;
    const mane_value *before = all.before   ? sample_at(call, all.before)
                               : has_before ? seen->geometry
                                            : NULL;
    *move = move_between(call, before, now);
    if (has_just_jumped(call, &all, seen, before, *move) && !mane_stopped(call)) {
        report_jump(call, *move);
        before = NULL;
    }
    const mane_value *after = find_after(call, &all, now, before);
    neighbours[0] = (neighbour){before, -1};
    neighbours[1] = (neighbour){will_jump(call, &all, *move, now, after) ? NULL : after, 1};
    return !mane_stopped(call);
}
