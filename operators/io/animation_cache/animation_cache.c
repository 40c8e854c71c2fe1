/* Plays a bake in place of the nodes that made it. */
#include "between.h"

#include "motion/cuts.h"
#include "motion/knots.h"
#include "values/attributes.h"
#include "values/move.h"

static const mane_port inputs[] = {
    {.name = "hair",
     .type = MANE_CURVES,
     .flags = MANE_PORT_OPTIONAL,
     .help = "What was baked. It is evaluated only to blend, but a bake that no longer matches it "
             "is reported as stale."},
    {.name = "base_mesh",
     .type = MANE_MESH,
     .flags = MANE_PORT_OPTIONAL,
     .help = "The skin that the baked hair grows on. Between baked frames the roots follow it, in "
             "place of an arc fitted to the bake."},
    {.name = "collision_meshes",
     .type = MANE_MESH,
     .flags = MANE_PORT_OPTIONAL | MANE_PORT_LIST,
     .help = "Meshes that the hair stays out of between baked frames."}};

static const mane_port outputs[] = {
    {.name = "hair", .type = MANE_CURVES, .passes = "hair", .help = "The baked strands."}};

static const mane_param params[] = {
    {.name = "path",
     .kind = MANE_PATH,
     .flags = MANE_PARAM_REQUIRED | MANE_PARAM_UNHASHED,
     .help = "A file that `mane bake` wrote."},
    {.name = "time_offset",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .unit = "frames",
     .help = "Plays the bake this much later."},
    {.name = "time_scale",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .help = "Plays the bake this much faster, from the scene's first frame."},
    {.name = "blend",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .max = 1,
     .help = "Blends from the input, at 0, to the bake, at 1."},
    {.name = "collide_with_base_mesh",
     .kind = MANE_BOOL,
     .default_json = "true",
     .help = "Between baked frames, keeps the hair out of the mesh that it grows on. Off is much "
             "faster for dense hair."}};

/* A time in the bake: `blend` of the way from one of its frames to the next. */
typedef struct bake_time {
    double frame;
    size_t index;
    double blend;
    bool held; /* outside the bake's range, where its nearest frame stands still */
} bake_time;

static const mane_bake_service *bakes(mane_call *call) {
    return mane_service(call, MANE_BAKE_SERVICE, MANE_BAKE_REVISION);
}

static bool blends(mane_call *call) {
    return mane_param_float(call, "blend") < 1;
}

static double retimed(const mane_call *call, double frame, double offset, double speed) {
    double first = call->scene->first_frame;
    /* Rounded, so that a sub-frame finds the very sample that was baked for it. */
    return round((first + (frame - offset - first) * speed) * 1e9) / 1e9;
}

static double frame_in_bake(mane_call *call, double frame) {
    return retimed(call, frame, mane_param_float(call, "time_offset"),
                   mane_param_float(call, "time_scale"));
}

static bake_time time_in_bake(mane_call *call, const mane_bake *bake) {
    double frame = frame_in_bake(call, mane_frame(call));
    size_t after = 0;
    while (after < bake->frame_count && bake->frames[after] < frame) {
        after++;
    }
    bool exact = after < bake->frame_count && bake->frames[after] == frame;
    if (exact || after == 0 || after == bake->frame_count) {
        return (bake_time){frame, after - (after == bake->frame_count), 0, !exact};
    }
    const double *around = bake->frames + after - 1;
    return (bake_time){frame, after - 1, (frame - around[0]) / (around[1] - around[0]), false};
}

/* The scene's frame that shows one of the bake's. */
static double frame_in_scene(mane_call *call, double baked) {
    double first = call->scene->first_frame;
    double speed = mane_param_float(call, "time_scale");
    return speed == 0 ? mane_frame(call)
                      : first + mane_param_float(call, "time_offset") + (baked - first) / speed;
}

/* The meshes are evaluated only between baked frames. */
static void declare_meshes(mane_call *call, const mane_bake *bake) {
    if (!mane_input_count(call, "base_mesh") && !mane_input_count(call, "collision_meshes")) {
        return;
    }
    bake_time time = time_in_bake(call, bake);
    double frames[1 + KNOT_COUNT] = {0};
    size_t count = time.blend > 0 ? MANE_COUNT(frames) : 0;
    if (count > 0) {
        list_knot_frames(mane_frame(call), frame_in_scene(call, bake->frames[time.index]),
                         frame_in_scene(call, bake->frames[time.index + 1]), frames);
    }
    mane_need_input(call, "base_mesh", frames, count);
    mane_need_input(call, "collision_meshes", frames, count);
}

/* A shutter looks a little beyond the bake, and a binding may look before the shot. */
static bool freezes_at(mane_call *call, const mane_shot_service *shot, const mane_bake *bake,
                       double frame) {
    double baked = retimed(call, frame, shot->number_at(call, "time_offset", frame),
                           shot->number_at(call, "time_scale", frame));
    return (baked <= bake->frames[0] - 1 && frame >= call->scene->first_frame) ||
           baked >= bake->frames[bake->frame_count - 1] + 1;
}

/* After a cut on the scene's last frame a writer tries the next, and ignores it if it is still. */
static bool is_a_look_past_the_end(mane_call *call, const mane_shot_service *shot, double frame) {
    double last = shot->last_frame(call);
    return frame > last && frame <= last + 1 && shot->asked_frame(call) <= last;
}

/* `mane check` looks at the scene's ends, and keys may leave the bake between them. */
static void warn_if_frozen(mane_call *call, const mane_bake *bake) {
    const mane_shot_service *shot = mane_service(call, MANE_SHOT_SERVICE, MANE_SHOT_REVISION);
    double frame = mane_frame(call);
    bool looks_on = frame == call->scene->first_frame &&
                    (shot->is_keyed(call, "time_offset") || shot->is_keyed(call, "time_scale"));
    bool frozen = !is_a_look_past_the_end(call, shot, frame) && freezes_at(call, shot, bake, frame);
    for (int i = 1; looks_on && !frozen && frame + i <= shot->last_frame(call); i++) {
        frozen = freezes_at(call, shot, bake, frame + i);
    }
    if (frozen) {
        mane_report(
            call, MANE_WARNING,
            "the bake %s starts at its frame %g and ends at its frame %g, and the hair freezes "
            "outside them; the scene has frames %g to %g, so bake those, or set `time_offset`",
            mane_param_text(call, "path"), bake->frames[0], bake->frames[bake->frame_count - 1],
            call->scene->first_frame, shot->last_frame(call));
    }
}

static bool declare(mane_call *call) {
    const char *path = mane_param_text(call, "path");
    const mane_bake *bake = bakes(call)->open(call, path);
    if (!bake) {
        return false;
    }
    mane_need_bytes(call, bake->checksum, sizeof bake->checksum);
    mane_need_time(call);
    double frame = 0;
    if (bakes(call)->is_stale(call, bake, "hair", &frame)) {
        mane_report(
            call, MANE_WARNING,
            "the bake %s is stale: the graph above it no longer gives its frame %g; bake it "
            "again",
            path, frame);
    }
    if (bake->frame_count > 1) {
        warn_if_frozen(call, bake);
    }
    declare_meshes(call, bake);
    if (!blends(call)) {
        mane_need_input(call, "hair", NULL, 0);
    }
    return !blends(call) || mane_input_count(call, "hair") ||
           mane_fail(call, "blend is below 1, so wire the input \"hair\" to blend with");
}

static const mane_value *scale_velocity(mane_call *call, const mane_value *hair, float factor) {
    const mane_array *velocity = mane_get(call, hair, MANE_POINT, "velocity");
    if (!velocity || factor == 1) {
        return hair;
    }
    mane_value *scaled = mane_copy(call, hair);
    vec3 *to = add_vec3s(call, scaled, MANE_POINT, "velocity", velocity->count);
    for (size_t i = 0; to && i < velocity->count; i++) {
        to[i] = vec3_scale(((const vec3 *)velocity->data)[i], factor);
    }
    return to ? scaled : NULL;
}

static const mane_value *fit_to_scene(mane_call *call, const mane_value *hair,
                                      const mane_scene *baked) {
    const mane_scene *scene = call->scene;
    if (baked->units_per_cm == scene->units_per_cm && baked->up == scene->up) {
        return hair;
    }
    matrix conversion = scene_conversion(scene, baked->units_per_cm, baked->up);
    mane_value *fitted = convert_geometry(call, hair, &conversion);
    const mane_value *mesh = mane_referred(call, hair, "mesh");
    bool carried =
        !mesh || mane_refer(call, fitted, "mesh", convert_geometry(call, mesh, &conversion));
    return carried && !mane_stopped(call) ? fitted : NULL;
}

static const mane_value *blend_with_input(mane_call *call, const mane_value *played) {
    curves_view live = view_curves(call, mane_input(call, "hair"));
    curves_view baked = view_curves(call, played);
    if (!points_correspond(call, live.value, played)) {
        mane_fail(call,
                  "cannot blend: the bake's %zu strands of %zu points are not the input's %zu of "
                  "%zu; bake it again",
                  baked.curve_count, baked.point_count, live.curve_count, live.point_count);
        return NULL;
    }
    /* They are two versions of one moment, so no cut lies between them. */
    mane_value *alike = mane_copy(call, live.value);
    return alike && share_cut_count(call, alike, played)
               ? mane_interpolate(call, alike, played, mane_param_float(call, "blend"))
               : NULL;
}

/* One baked frame, in the scene's units, axes and speed. */
static const mane_value *read_frame(mane_call *call, const mane_bake *bake, size_t index,
                                    bool held) {
    const mane_value *hair = bakes(call)->read(call, bake, index);
    if (hair && !value_is(call, hair, MANE_CURVES)) {
        mane_fail(call, "the bake %s holds %s, not curves", mane_param_text(call, "path"),
                  mane_type_of(call, hair));
        return NULL;
    }
    double speed = mane_param_float(call, "time_scale") * call->scene->fps / bake->scene->fps;
    hair = hair ? scale_velocity(call, hair, held ? 0 : (float)speed) : NULL;
    return hair ? fit_to_scene(call, hair, bake->scene) : NULL;
}

static bool evaluate(mane_call *call) {
    const char *path = mane_param_text(call, "path");
    const mane_bake *bake = bakes(call)->open(call, path);
    if (!bake) {
        return false;
    }
    bake_time time = time_in_bake(call, bake);
    const mane_value *hair = read_frame(call, bake, time.index, time.held);
    if (hair && time.blend > 0) {
        const mane_value *next = read_frame(call, bake, time.index + 1, false);
        hair = next ? hair_between(call, hair, next, time.blend) : NULL;
    }
    return mane_output(call, "hair", hair && blends(call) ? blend_with_input(call, hair) : hair);
}

static bool register_operator(mane_registrar *registrar) {
    static const mane_operator animation_cache = {
        MANE_OPERATOR_SIZES,
        .name = "animation_cache",
        .help = "Plays a bake without evaluating the nodes above it.",
        MANE_INPUTS(inputs),
        MANE_OUTPUTS(outputs),
        MANE_PARAMS(params),
        .declare = declare,
        .evaluate = evaluate,
        .flags = MANE_OPERATOR_DECLARES_DENSITY};
    return registrar->add_operator(registrar, &animation_cache);
}

MANE_PLUGIN(register_operator);
