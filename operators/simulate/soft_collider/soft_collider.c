/* A body that follows its animation, and gives way where that takes it through itself. */
#include "flesh.h"

#include "strands/maps.h"
#include "values/attributes.h"

/* In cm. Much less would be lost to rounding. */
#define LEAST_THICKNESS 0.005f

static bool read_settings(mane_call *call, flesh_settings *out) {
    *out = (flesh_settings){.thickness = param_float(call, "thickness"),
                            .smoothing = param_float(call, "smoothing_distance"),
                            .stiffness = param_float(call, "stiffness"),
                            .release_distance = param_float(call, "release_distance"),
                            .teleport_distance = param_float(call, "teleport_distance"),
                            .cm = (float)call->scene->units_per_cm,
                            .substeps = mane_param_int(call, "substep_count")};
    if (out->thickness < LEAST_THICKNESS * out->cm) {
        return mane_fail(call, "thickness must be at least %g %s", LEAST_THICKNESS * out->cm,
                         call->scene->units);
    }
    mapped_param stiffness = {0};
    channel pins = {0};
    const mane_value *mesh = mane_input(call, "mesh");
    bool done = read_channelled_amount(call, mesh, "stiffness", &stiffness) &&
                read_channel(call, mesh, "pin_channel", &pins);
    out->stiffness_map = stiffness.channel.per_point;
    out->pins = pins.per_point;
    return done;
}

/* The points of the body and then of the collision meshes. */
static bool gather_pose(mane_call *call, quad *pose) {
    const mane_array *sizes = mane_get(call, mane_binding(call), MANE_WHOLE, "sizes");
    for (size_t m = 0; m < sizes->count; m++) {
        const char *port = m ? "collision_meshes" : "mesh";
        mesh_view mesh = view_mesh(call, mane_input_link(call, port, m ? m - 1 : 0));
        if (!check_bound_count(call, port, "points", mesh.point_count,
                               (size_t)((const int32_t *)sizes->data)[m])) {
            return false;
        }
        for (size_t i = 0; i < mesh.point_count; i++) {
            *pose++ = quad_from_vec3(mesh.P[i]);
        }
    }
    return true;
}

static bool resume(const mane_value *state, flesh *body) {
    mane_call *call = body->call;
    size_t count = body->skin.point_count;
    if (!check_bound_count(call, "mesh", "points", count,
                           array_count(call, state, MANE_POINT, "pose"))) {
        return false;
    }
    body->from = array_data(call, state, MANE_POINT, "pose");
    body->history = *(const flesh_history *)array_data(call, state, MANE_WHOLE, "history");
    memcpy(body->offset, array_data(call, state, MANE_POINT, "offset"), count * sizeof(quad));
    memcpy(body->flags, array_data(call, state, MANE_POINT, "flags"), count);
    return shorten_way(body);
}

/* Returns whether an offset was cut short. */
static bool mark_pins(flesh *body) {
    bool changed = false;
    for (size_t i = 0; i < body->skin.point_count; i++) {
        body->flags[i] &= (uint8_t)~PINNED;
    }
    for (size_t i = 0; i < body->skin.point_count; i++) {
        if (i >= body->skin.body_points || (body->set.pins && body->set.pins[i] >= 1)) {
            int32_t welded = body->skin.points[i].welded;
            changed |= !is_zero(body->offset[welded]);
            body->flags[welded] |= PINNED;
            body->offset[welded] = quad_all(0);
        }
    }
    return changed;
}

/* A held pose stays exactly as it is, unless a release is running out or a setting changes. */
static bool is_held(const flesh *body, const mane_value *before, const mane_value *after) {
    bool held = before != NULL;
    for (const char *const *name = (const char *const[]){"settings", "stiffness", "pins", NULL};
         held && *name; name++) {
        held = same_or_both_absent(body->call, before, after, MANE_WHOLE, *name);
    }
    for (size_t i = 0; held && i < body->skin.point_count; i++) {
        held = is_zero(body->from[i] - body->to[i]) && !(body->flags[i] & EASING);
    }
    return held;
}

static bool keep_settings(const flesh *body, mane_value *state) {
    const flesh_settings *set = &body->set;
    const float numbers[] = {set->thickness, set->smoothing, set->stiffness, set->release_distance};
    size_t count = body->skin.body_points;
    return keep_table(body->call, state, "settings", numbers, MANE_COUNT(numbers), sizeof(float)) &&
           (!set->pins || keep_table(body->call, state, "pins", set->pins, count, sizeof(float))) &&
           (!set->stiffness_map ||
            keep_table(body->call, state, "stiffness", set->stiffness_map, count, sizeof(float)));
}

/* The state at the present inputs, `frames` after the state `before`, which is NULL at the start.
 */
static mane_value *advance(mane_call *call, const mane_value *before, float frames) {
    mane_value *state = mane_create(call, MANE_RECORD);
    flesh body = {call, view_skin(call), .frames = frames, .quiet = frames < 1};
    size_t count = body.skin.point_count;
    quad *pose = mane_add(call, state, MANE_POINT, "pose", MANE_F32, 4, count);
    body.to = pose;
    body.offset = mane_add(call, state, MANE_POINT, "offset", MANE_F32, 4, count);
    body.flags = mane_add(call, state, MANE_POINT, "flags", MANE_U8, 1, count);
    body.start = mane_scratch(call, count, sizeof(quad));
    body.end = mane_scratch(call, count, sizeof(quad));
    if (mane_stopped(call) || !read_settings(call, &body.set) || !keep_settings(&body, state) ||
        !gather_pose(call, pose) || !(before ? resume(before, &body) : start_at_rest(&body))) {
        return NULL;
    }
    body.history.tangled |= mark_pins(&body);
    bool done = (is_held(&body, before, state) || advance_flesh(&body)) &&
                keep_table(call, state, "history", &body.history, 1, sizeof body.history);
    return done ? state : NULL;
}

static bool step(mane_call *call) {
    const mane_value *state = advance(call, mane_state(call), 1);
    return state && mane_keep(call, state);
}

static bool add_offsets(mane_call *call, const mane_value *state, mane_value *out) {
    mesh_view mesh = view_mesh(call, mane_input(call, "mesh"));
    const skin_point *points = view_skin(call).points;
    const quad *welded = array_data(call, state, MANE_POINT, "offset");
    vec3 *offset = add_vec3s(call, out, MANE_POINT, "offset", mesh.point_count);
    bool moved = false;
    for (size_t i = 0; offset && i < mesh.point_count; i++) {
        bool dented = !is_zero(welded[points[i].welded]);
        offset[i] = dented ? quad_to_vec3(welded[points[i].welded]) : (vec3){0};
        moved |= dented;
    }
    vec3 *P = moved ? add_vec3s(call, out, MANE_POINT, "P", mesh.point_count) : NULL;
    for (size_t i = 0; P && i < mesh.point_count; i++) {
        P[i] = vec3_equal(offset[i], (vec3){0}) ? mesh.P[i] : vec3_add(mesh.P[i], offset[i]);
    }
    return !mane_stopped(call);
}

/* A blend of two clean frames can cross, so a sub-frame is a step of its own. So is a time before
 * the start, which a shutter may look at. */
static bool evaluate(mane_call *call) {
    double blend = 0;
    const mane_value *state = mane_state(call);
    if (!state || mane_next_state(call, &blend)) {
        state = advance(call, state, min_float((float)blend, 0.999f));
    }
    mane_value *mesh = mane_copy(call, mane_input(call, "mesh"));
    return state && add_offsets(call, state, mesh) && mane_output(call, "mesh", mesh);
}

static const mane_port INPUTS[] = {
    {.name = "mesh", .type = MANE_MESH, .help = "The animated body."},
    {.name = "rest_mesh",
     .type = MANE_MESH,
     .flags = MANE_PORT_OPTIONAL,
     .stages = MANE_STAGE_BIND,
     .help =
         "A pose without intersections, such as the bind pose. Default: `mesh` at the rest frame."},
    {.name = "collision_meshes",
     .type = MANE_MESH,
     .flags = MANE_PORT_OPTIONAL | MANE_PORT_LIST,
     .help = "Meshes that dent the body and do not give way."},
};

static const mane_port OUTPUTS[] = {
    {.name = "mesh",
     .type = MANE_MESH,
     .passes = "mesh",
     .help = "The body without intersections. The point attribute `offset` is its move from the "
             "animation."},
};

#define SOLVED (MANE_STAGE_STEP | MANE_STAGE_EVALUATE)
#define LENGTH(least)                                                                              \
    .kind = MANE_FLOAT, .min = (least), .max = 1e6, .unit = "cm", .cm_power = 1, .stages = SOLVED

static const mane_param PARAMS[] = {
    {.name = "thickness",
     LENGTH(1e-5),
     .default_json = "0.3",
     .help = "The gap that surfaces keep, or their gap in the rest pose if that is less."},
    {.name = "smoothing_distance",
     LENGTH(0),
     .default_json = "2",
     .help = "A dent fades to about a third over this distance, divided by the square root of "
             "`stiffness`."},
    {.name = "stiffness",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .min = 0.01,
     .max = 1e6,
     .flags = MANE_PARAM_MAPPED,
     .stages = SOLVED,
     .help = "How firmly the surface holds to the animation. A stiffer one has narrower dents."},
    {.name = "stiffness_channel",
     .kind = MANE_CHANNEL,
     .stages = SOLVED,
     .help = "A point attribute that makes parts harder or softer. Of two that press, the softer "
             "gives way more."},
    {.name = "pin_channel",
     .kind = MANE_CHANNEL,
     .stages = SOLVED,
     .help =
         "A point attribute. Points at 1 follow the animation exactly, and those near 1 almost."},
    {.name = "rest_channel",
     .kind = MANE_CHANNEL,
     .stages = MANE_STAGE_BIND,
     .help =
         "A point attribute with the rest pose, at any scale, for when `rest_mesh` is not wired."},
    {.name = "release_distance",
     LENGTH(1e-5),
     .default_json = "15",
     .help =
         "A dent that gets deeper than this is let go, and its faces cross until they come clear."},
    {.name = "teleport_distance",
     LENGTH(0),
     .default_json = "0",
     .help = "When a point moves further than this in one frame, that is a cut, and the body "
             "starts afresh from its rest pose; 0 for never."},
    {.name = "substep_count",
     .kind = MANE_INT,
     .default_json = "1",
     .min = 1,
     .max = 1000,
     .stages = SOLVED,
     .help = "The fewest substeps in a frame with contact. More are taken where they are needed."},
};

static const mane_operator SOFT_COLLIDER = {
    MANE_OPERATOR_SIZES,
    .name = "soft_collider",
    .help = "Keeps an animated body out of itself and of other meshes, as flesh gives way at an "
            "armpit.",
    MANE_INPUTS(INPUTS),
    MANE_OUTPUTS(OUTPUTS),
    MANE_PARAMS(PARAMS),
    .bind = bind_skin,
    .step = step,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &SOFT_COLLIDER);
}

MANE_PLUGIN(register_all);
