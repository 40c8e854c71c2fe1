/* Velocities are measured over the frame before, which the sink has just seen, so they cost no
 * evaluation. The frame after is evaluated only when that will not do, and never past the shot's
 * end. Neither rule depends on which of the scene's frames a run covers, so a farm's chunks match
 * one run. */
#include "write/samples.h"

#include "read/source.h"
#include "write/velocities.h"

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

static bool has_frame_before(const mane_call *call, double frame) {
    return frame - 1 >= call->scene->first_frame;
}

static bool has_frame_after(mane_call *call, double frame) {
    const mane_shot_service *shot = mane_service(call, MANE_SHOT_SERVICE, MANE_SHOT_REVISION);
    size_t count;
    const double *run = mane_run_frames(call, &count);
    return frame + 1 <= shot->last_frame(call) || (count > 0 && frame + 1 <= run[count - 1]);
}

/* Whether the run's last frame was the one before. */
static bool has_just_seen(mane_call *call, double frame) {
    size_t count;
    const double *run = mane_run_frames(call, &count);
    size_t place = count > 0 ? find_span(run, count, frame).index : 0;
    return place > 0 && run[place] == frame && run[place - 1] == frame - 1;
}

static bool needs_frame_before(mane_call *call, double frame) {
    return has_frame_before(call, frame) && !has_just_seen(call, frame);
}

/* Sample 0 is the frame. The shutter's samples follow, or else the frame before where it is
 * needed, and then the frame after. */
void need_samples(mane_call *call, const writer *format) {
    double frame = mane_frame(call);
    double frames[1 + MOST_SHUTTER_SAMPLES] = {frame};
    size_t count = shutter_frames(call, frame, frames + 1);
    if (count > 1 || !wants_velocities(call, format)) {
        mane_need_input(call, "geometry", frames, count > 1 ? 1 + count : 1);
        return;
    }
    size_t after = 1 + needs_frame_before(call, frame);
    frames[1] = frame - 1;
    frames[after] = frame + 1;
    mane_need_input(call, "geometry", frames, after + 1);
    mane_defer_input(call, "geometry", after);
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

static const mane_value *make_sample(mane_call *call, const writer *format,
                                     const mane_value *geometry, const neighbour neighbours[2]) {
    if (wants_velocities(call, format)) {
        /* A preset converts the velocities, and so needs them whole. */
        geometry = with_velocities(call, geometry, neighbours, mane_param_int(call, "velocities"),
                                   format->takes_differences &&
                                       mane_param_int(call, "preset") == PRESET_NONE);
    }
    return geometry ? choose_attributes(call, geometry) : NULL;
}

/* A shot of one frame looks past its end, but only for geometry without velocities of its own. */
static bool looks_ahead(mane_call *call, const mane_value *geometry, const mane_value *before) {
    velocity_mode mode = mane_param_int(call, "velocities");
    if (has_frame_after(call, mane_frame(call))) {
        return mode == VELOCITIES_CENTERED || !is_continuous(call, geometry, before);
    }
    return !before && (mode != VELOCITIES_AUTO || !own_velocities(call, geometry));
}

static bool find_neighbours(mane_call *call, const mane_value *geometry, const mane_value *previous,
                            neighbour neighbours[2]) {
    double frame = mane_frame(call);
    bool fetched = needs_frame_before(call, frame);
    const mane_value *before = fetched ? mane_input_sample(call, "geometry", 0, 1)
                               : has_frame_before(call, frame) ? previous
                                                               : NULL;
    neighbours[0] = (neighbour){before, -1};
    if (!looks_ahead(call, geometry, before)) {
        return true;
    }
    neighbours[1] = (neighbour){mane_input_sample(call, "geometry", 0, 1 + fetched), 1};
    return neighbours[1].geometry != NULL;
}

/* A renderer blurs only what keeps its points while the shutter is open, and would streak across a
 * cut. Where either happens, the frame's points stand in, carried along by their velocities. */
static const mane_value *steady_sample(mane_call *call, const mane_value *at_frame,
                                       const mane_value *sample, double frames_later) {
    if (!sample || is_continuous(call, at_frame, sample)) {
        return sample;
    }
    if (!points_correspond(call, at_frame, sample)) {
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
static const mane_value *find_stand_in(mane_call *call, const writer *format, const double *frames,
                                       size_t count) {
    const mane_value *at_frame = mane_input_sample(call, "geometry", 0, 0);
    neighbour nearest[2] = {0};
    bool needed = false;
    for (size_t i = 0; i < count; i++) {
        neighbour each = {mane_input_sample(call, "geometry", 0, 1 + i),
                          frames[i] - mane_frame(call)};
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
    const mane_value *stand_in = find_stand_in(call, format, frames, count);
    const mane_value *steady[MOST_SHUTTER_SAMPLES];
    for (size_t i = 0; i < count; i++) {
        const mane_value *sample = mane_input_sample(call, "geometry", 0, 1 + i);
        if (!stand_in ||
            !(steady[i] = steady_sample(call, stand_in, sample, frames[i] - mane_frame(call)))) {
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

bool make_samples(mane_call *call, const writer *format, const mane_value *previous,
                  const mane_value *samples[MOST_SHUTTER_SAMPLES]) {
    double frames[MOST_SHUTTER_SAMPLES];
    size_t count = shutter_frames(call, mane_frame(call), frames);
    if (count > 1) {
        return make_shutter_samples(call, format, frames, count, samples);
    }
    const mane_value *at_frame = mane_input_sample(call, "geometry", 0, 0);
    neighbour neighbours[2] = {0};
    if (wants_velocities(call, format) && !find_neighbours(call, at_frame, previous, neighbours)) {
        return false;
    }
    samples[0] = make_sample(call, format, at_frame, neighbours);
    return samples[0] != NULL;
}
