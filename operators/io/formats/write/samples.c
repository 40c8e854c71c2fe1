/* Velocities are measured over the frame before, which the sink has just seen, so they cost no
 * evaluation and nothing is simulated past the shot's end. The scene's first frame looks ahead
 * instead, unless the geometry has its own. Neither rule depends on which frames a run covers, so
 * a farm's chunks match one run. */
#include "write/samples.h"

#include "motion/cuts.h"

#include <fnmatch.h>

enum { VELOCITIES_AUTO, VELOCITIES_MEASURED, VELOCITIES_NONE };
enum { GRAIN = 1 << 16 };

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

static double neighbour_of(const mane_call *call, double frame) {
    return frame - 1 >= call->scene->first_frame ? frame - 1 : frame + 1;
}

static bool neighbour_is_previous(mane_call *call, double frame) {
    size_t count;
    const double *run = mane_run_frames(call, &count);
    for (size_t i = 1; i < count && run[i] <= frame; i++) {
        if (run[i] == frame) {
            return run[i - 1] == neighbour_of(call, frame);
        }
    }
    return false;
}

/* Sample 0 is the frame. The shutter's samples follow, or the neighbour where it is needed. */
void need_samples(mane_call *call, const writer *format) {
    double frames[1 + MOST_SHUTTER_SAMPLES] = {mane_frame(call)};
    size_t count = shutter_frames(call, frames[0], frames + 1);
    if (count == 1) {
        frames[1] = neighbour_of(call, frames[0]);
        count = wants_velocities(call, format) && !neighbour_is_previous(call, frames[0]);
    }
    bool looks_ahead = count == 1 && frames[1] > frames[0];
    mane_need_input(call, "geometry", frames, 1 + count);
    if (looks_ahead) {
        mane_defer_input(call, "geometry", 1);
    }
}

typedef struct differencing {
    const vec3 *from, *to;
    vec3 *velocity;
    float rate;
} differencing;

static void difference_points(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const differencing job = *(const differencing *)user;
    for (size_t i = begin; i < end; i++) {
        job.velocity[i] = vec3_scale(vec3_sub(job.to[i], job.from[i]), job.rate);
    }
}

/* `other` is the geometry `frames_later`. Points without a counterpart there, or with a cut between
 * the two, are at rest. */
static bool measure_velocities(mane_call *call, mane_value *sample, const mane_value *other,
                               double frames_later) {
    const mane_array *points = mane_get(call, sample, MANE_POINT, "P");
    bool continuous = points_correspond(call, sample, other) && !cut_between(call, sample, other);
    const vec3 *there = continuous ? array_data(call, other, MANE_POINT, "P") : points->data;
    differencing job = {.from = frames_later > 0 ? points->data : there,
                        .to = frames_later > 0 ? there : points->data,
                        .velocity = add_vec3s(call, sample, MANE_POINT, "velocity", points->count),
                        .rate = (float)(call->scene->fps / fabs(frames_later))};
    return job.velocity && mane_parallel_for(call, points->count, GRAIN, difference_points, &job);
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

static bool needs_measuring(mane_call *call, const writer *format, const mane_value *geometry) {
    const mane_array *own = mane_get(call, geometry, MANE_POINT, "velocity");
    bool keeps_own = own && own->scalar == MANE_F32 && own->components == 3 &&
                     mane_param_int(call, "velocities") == VELOCITIES_AUTO;
    return wants_velocities(call, format) && !keeps_own;
}

static const mane_value *make_sample(mane_call *call, const writer *format,
                                     const mane_value *geometry, const mane_value *other,
                                     double frames_later) {
    if (needs_measuring(call, format, geometry)) {
        mane_value *moving = mane_copy(call, geometry);
        if (!moving || !other || !measure_velocities(call, moving, other, frames_later)) {
            return NULL;
        }
        geometry = moving;
    }
    return choose_attributes(call, geometry);
}

/* A renderer blurs only what keeps its points while the shutter is open. Where a sample has other
 * points than the frame, the frame's stand in, carried along by any velocities they have. */
static const mane_value *steady_sample(mane_call *call, const mane_value *at_frame,
                                       const mane_value *sample, double frames_later) {
    if (!sample || points_correspond(call, at_frame, sample)) {
        return sample;
    }
    mane_report(call, MANE_WARNING,
                "the geometry gains or loses points while the shutter is open, so the frame's own "
                "points stand in for those samples");
    curves_view view = view_curves(call, at_frame);
    const mane_array *velocity = mane_get(call, at_frame, MANE_POINT, "velocity");
    if (!velocity || velocity->scalar != MANE_F32 || velocity->components != 3) {
        return at_frame;
    }
    mane_value *carried = mane_copy(call, at_frame);
    vec3 *points = add_vec3s(call, carried, MANE_POINT, "P", view.point_count);
    for (size_t i = 0; points && i < view.point_count; i++) {
        points[i] = vec3_add_scaled(view.P[i], ((const vec3 *)velocity->data)[i],
                                    (float)(frames_later / call->scene->fps));
    }
    return points ? carried : NULL;
}

bool make_samples(mane_call *call, const writer *format, const mane_value *previous,
                  const mane_value *samples[MOST_SHUTTER_SAMPLES]) {
    double frame = mane_frame(call);
    double frames[MOST_SHUTTER_SAMPLES];
    size_t count = shutter_frames(call, frame, frames);
    const mane_value *at_frame = mane_input_sample(call, "geometry", 0, 0);
    if (count == 1) {
        const mane_value *neighbour =
            needs_measuring(call, format, at_frame) && !neighbour_is_previous(call, frame)
                ? mane_input_sample(call, "geometry", 0, 1)
                : previous;
        samples[0] =
            make_sample(call, format, at_frame, neighbour, neighbour_of(call, frame) - frame);
        return samples[0] != NULL;
    }
    const mane_value *steady[MOST_SHUTTER_SAMPLES];
    for (size_t i = 0; i < count; i++) {
        const mane_value *sample = mane_input_sample(call, "geometry", 0, 1 + i);
        if (!(steady[i] = steady_sample(call, at_frame, sample, frames[i] - frame))) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        size_t other = i + 1 < count ? i + 1 : i - 1;
        samples[i] = make_sample(call, format, steady[i], steady[other], frames[other] - frames[i]);
        if (!samples[i]) {
            return false;
        }
    }
    return true;
}
