#include "write/samples.h"

#include "motion/cuts.h"
#include "read/source.h"
#include "values/topology.h"

#include <fnmatch.h>

size_t shutter_frames(mane_call *call, double frame, double frames[MOST_SHUTTER_SAMPLES]) {
    size_t count = (size_t)mane_param_int(call, "shutter_samples");
    double open = mane_param_float(call, "shutter_open");
    double close = mane_param_float(call, "shutter_close");
    for (size_t i = 0; i < count; i++) {
        double share = count == 1 ? 0 : (double)i / (double)(count - 1);
        frames[i] = count == 1 ? frame : frame + (open * (1 - share) + close * share);
    }
    return count;
}

static bool wants_velocities(mane_call *call, const writer *format) {
    return format->holds_velocities && mane_param_int(call, "velocities") != VELOCITIES_NONE;
}

/* Sample 0 is the frame. The shutter's samples follow, or else the frame's neighbours. */
void need_samples(mane_call *call, const writer *format) {
    double frames[1 + MOST_SHUTTER_SAMPLES] = {mane_frame(call)};
    size_t count = shutter_frames(call, frames[0], frames + 1);
    if (count > 1 || !wants_velocities(call, format)) {
        mane_need_input(call, "geometry", frames, count > 1 ? 1 + count : 1);
    } else {
        need_neighbours(call);
    }
}

/* Patterns apply in turn, and one that starts with ^ takes away. */
static bool is_chosen(mane_call *call, const char *patterns, const char *name) {
    bool chosen = false;
    for (const char *pattern; (pattern = next_listed(call, &patterns, ", "));) {
        if (fnmatch(pattern + (*pattern == '^'), name, 0) == 0) {
            chosen = *pattern != '^';
        }
    }
    return chosen;
}

static mane_value *choose_attributes(mane_call *call, const mane_value *geometry) {
    const char *patterns = mane_param_text(call, "attributes");
    bool keeps_velocity = mane_param_int(call, "velocities") != VELOCITIES_NONE;
    mane_value *chosen = mane_copy(call, geometry);
    const mane_attribute *attribute;
    for (size_t a = 0; chosen && (attribute = mane_attribute_at(call, geometry, a)); a++) {
        const char *name = attribute->name;
        bool kept = strcmp(name, "velocity") == 0
                        ? keeps_velocity
                        : !*attribute->domain || strcmp(name, "P") == 0 ||
                              strcmp(name, "width") == 0 || is_chosen(call, patterns, name);
        if (!kept && !mane_share(call, chosen, attribute->domain, name, NULL)) {
            return NULL;
        }
    }
    return chosen;
}

/* A spline reaches only an end that is repeated. USD could pin it instead, but Blender and others
 * pass over that and lose a segment at each end. */
static const mane_value *as_basis(mane_call *call, const mane_value *geometry) {
    int basis = mane_param_int(call, "basis");
    if (!geometry || basis == BASIS_LINEAR) {
        return geometry;
    }
    if (!value_is(call, geometry, MANE_CURVES)) {
        mane_fail(call, "only curves can be splines; set `basis` to linear");
        return NULL;
    }
    return repeat_ends(call, geometry, basis == BASIS_BSPLINE ? 2 : 1);
}

static const mane_value *make_sample(mane_call *call, const writer *format,
                                     const mane_value *geometry, const neighbour neighbours[2]) {
    if (wants_velocities(call, format)) {
        /* A preset converts the velocities and a spline repeats some, so they need them whole. */
        geometry = with_velocities(call, geometry, neighbours, mane_param_int(call, "velocities"),
                                   format->takes_differences &&
                                       mane_param_int(call, "preset") == PRESET_NONE &&
                                       mane_param_int(call, "basis") == BASIS_LINEAR);
    }
    return geometry ? as_basis(call, choose_attributes(call, geometry)) : NULL;
}

/* The move between two samples, scaled to `span` frames; NAN where there is none to measure. */
static float move_at(const mane_call *call, const neighbour *line, size_t count, size_t from,
                     double span) {
    if (from >= count - 1 || !is_continuous(call, line[from].geometry, line[from + 1].geometry)) {
        return NAN;
    }
    return largest_move(call, line[from].geometry, line[from + 1].geometry) *
           (float)(span / (line[from + 1].frames_later - line[from].frames_later));
}

/* Takes the geometry from the samples that a jump parts from the frame. */
static void drop_beyond_jumps(mane_call *call, neighbour *samples, size_t count) {
    neighbour line[1 + MOST_SHUTTER_SAMPLES];
    size_t length = 0;
    for (size_t i = 0; i < count && samples[i].frames_later < 0; i++) {
        line[length++] = samples[i];
    }
    line[length++] = (neighbour){mane_input_sample(call, "geometry", 0, 0), 0};
    for (size_t i = 0; i < count; i++) {
        if (samples[i].frames_later > 0) {
            line[length++] = samples[i];
        }
    }
    for (size_t step = 0; step + 1 < length; step++) {
        double from = line[step].frames_later;
        double to = line[step + 1].frames_later;
        float move = move_at(call, line, length, step, to - from);
        if (!is_jump(call, step > 0 ? move_at(call, line, length, step - 1, to - from) : NAN, move,
                     move_at(call, line, length, step + 1, to - from))) {
            continue;
        }
        report_jump(call, move);
        for (size_t i = 0; i < count; i++) {
            bool beyond =
                from < 0 ? samples[i].frames_later <= from : samples[i].frames_later >= to;
            samples[i].geometry = beyond ? NULL : samples[i].geometry;
        }
    }
}

/* A renderer blurs only what keeps its points while the shutter is open, and would streak across a
 * cut. Where either happens, the frame's points stand in, carried along by their velocities. */
static const mane_value *steady_sample(mane_call *call, const mane_value *at_frame,
                                       const mane_value *sample, double frames_later) {
    if (is_continuous(call, at_frame, sample)) {
        return sample;
    }
    if (sample && !points_correspond(call, at_frame, sample)) {
        mane_report(call, MANE_WARNING,
                    "the geometry gains or loses points while the shutter is open, so the frame's "
                    "own points stand in for those samples");
    }
    curves_view view = view_curves(call, at_frame);
    const vec3 *velocity = own_velocities(call, at_frame);
    if (!velocity) {
        return at_frame;
    }
    mane_value *carried = mane_copy(call, at_frame);
    vec3 *points = add_vec3s(call, carried, MANE_POINT, "P", view.point_count);
    for (size_t i = 0; points && i < view.point_count; i++) {
        points[i] =
            vec3_add_scaled(view.P[i], velocity[i], (float)(frames_later / call->scene->fps));
    }
    return points ? carried : NULL;
}

/* The frame, with velocities if it has to stand in for one of the shutter's samples. */
static const mane_value *find_stand_in(mane_call *call, const writer *format, const neighbour *open,
                                       size_t count) {
    const mane_value *at_frame = mane_input_sample(call, "geometry", 0, 0);
    neighbour nearest[2] = {0};
    bool needed = false;
    for (size_t i = 0; i < count; i++) {
        neighbour each = open[i];
        needed |= !is_continuous(call, at_frame, each.geometry);
        if (each.frames_later < 0 || (each.frames_later > 0 && !nearest[1].geometry)) {
            nearest[each.frames_later > 0] = each;
        }
    }
    return needed && wants_velocities(call, format)
               ? with_velocities(call, at_frame, nearest, mane_param_int(call, "velocities"), false)
               : at_frame;
}

static bool make_shutter_samples(mane_call *call, const writer *format, const double *frames,
                                 size_t count, const mane_value **samples) {
    neighbour open[MOST_SHUTTER_SAMPLES];
    for (size_t i = 0; i < count; i++) {
        open[i] = (neighbour){mane_input_sample(call, "geometry", 0, 1 + i),
                              frames[i] - mane_frame(call)};
        if (!open[i].geometry) {
            return false;
        }
    }
    drop_beyond_jumps(call, open, count);
    const mane_value *stand_in = find_stand_in(call, format, open, count);
    const mane_value *steady[MOST_SHUTTER_SAMPLES];
    for (size_t i = 0; i < count; i++) {
        if (!stand_in ||
            !(steady[i] = steady_sample(call, stand_in, open[i].geometry, open[i].frames_later))) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        neighbour neighbours[2] = {0};
        if (i + 1 < count) {
            neighbours[0] = (neighbour){steady[i + 1], frames[i + 1] - frames[i]};
        }
        if (i > 0) {
            neighbours[1] = (neighbour){steady[i - 1], frames[i - 1] - frames[i]};
        }
        if (!(samples[i] = make_sample(call, format, steady[i], neighbours))) {
            return false;
        }
    }
    return true;
}

bool make_samples(mane_call *call, const writer *format, const history *seen,
                  const mane_value *samples[MOST_SHUTTER_SAMPLES], float *move) {
    double frames[MOST_SHUTTER_SAMPLES];
    size_t count = shutter_frames(call, mane_frame(call), frames);
    if (count > 1) {
        return make_shutter_samples(call, format, frames, count, samples);
    }
    const mane_value *at_frame = mane_input_sample(call, "geometry", 0, 0);
    neighbour neighbours[2] = {0};
    if (wants_velocities(call, format) && !find_neighbours(call, seen, neighbours, move)) {
        return false;
    }
    samples[0] = make_sample(call, format, at_frame, neighbours);
    return samples[0] != NULL;
}
