/* The framing depends only on the rest frame and the current frame, never on which frames a run
 * covers, so pictures from different machines cut together. */
#include "camera.h"

#include "math/portable_math.h"

/* In the order of the choices of `framing`. */
typedef enum framing { FRAMING_FOLLOW, FRAMING_FIXED, FRAMING_EACH_FRAME } framing;

#define MARGIN 1.08f
#define FREE_PLAY 0.12f    /* the dead zone of `follow`, as a fraction of the subject's size */
#define HANGING_SHARE 0.8f /* of its length: how far below its root simulated hair may fall */

typedef void point_fn(void *user, vec3 point);

static float radians(float degrees) {
    return degrees * (float)(PI / 180);
}

bool camera_needs_rest(mane_call *call) {
    bool placed =
        mane_param_is_set(call, "camera_position") && mane_param_is_set(call, "camera_target");
    return !placed && mane_param_int(call, "framing") != FRAMING_EACH_FRAME;
}

static void visit_points(const mane_call *call, const mane_value *value, point_fn *visit,
                         void *user) {
    const vec3 *P = array_data(call, value, MANE_POINT, "P");
    size_t count = array_count(call, value, MANE_POINT, "P");
    for (size_t i = 0; i < count; i++) {
        visit(user, P[i]);
    }
}

static void visit_hanging_tips(const mane_call *call, const mane_value *value, point_fn *visit,
                               void *user) {
    curves_view curves = view_curves(call, value);
    for (size_t curve = 0; curve < curves.curve_count; curve++) {
        const vec3 *P = curves.P + curves.offsets[curve];
        float length = 0;
        for (size_t i = 1; i < curve_point_count(&curves, curve); i++) {
            length += vec3_distance(P[i - 1], P[i]);
        }
        if (length > 0) {
            visit(user, vec3_add_scaled(P[0], scene_up(call->scene), -HANGING_SHARE * length));
        }
    }
}

static bool is_framed(mane_call *call, const mane_value *value) {
    return mane_param_bool(call, "frame_meshes") || !value_is(call, value, MANE_MESH);
}

static void visit_subject(mane_call *call, size_t sample, point_fn *visit, void *user) {
    bool with_skin =
        mane_param_bool(call, "show_base_mesh") && mane_param_bool(call, "frame_meshes");
    for (size_t i = 0; i < mane_input_count(call, "geometry"); i++) {
        const mane_value *value = mane_input_sample(call, "geometry", i, sample);
        if (!is_framed(call, value)) {
            continue;
        }
        visit_points(call, value, visit, user);
        const mane_value *skin = mane_referred(call, value, "mesh");
        if (skin && with_skin) {
            visit_points(call, skin, visit, user);
        }
        if (camera_needs_rest(call) && value_is(call, value, MANE_CURVES) &&
            mane_get(call, value, MANE_POINT, "velocity")) {
            visit_hanging_tips(call, value, visit, user);
        }
    }
}

typedef struct mean {
    double sum[3];
    size_t count;
} mean;

static void add_to_mean(void *user, vec3 point) {
    mean *points = user;
    for (int axis = 0; axis < 3; axis++) {
        points->sum[axis] += vec3_axis(point, axis);
    }
    points->count++;
}

/* The mean of the strands' roots; without any, of the other points. */
static vec3 find_anchor(mane_call *call, size_t sample) {
    mean roots = {0};
    mean others = {0};
    for (size_t i = 0; i < mane_input_count(call, "geometry"); i++) {
        const mane_value *value = mane_input_sample(call, "geometry", i, sample);
        if (!value_is(call, value, MANE_CURVES)) {
            visit_points(call, value, add_to_mean, &others);
        } else if (!is_markers(call, value)) {
            curves_view curves = view_curves(call, value);
            for (size_t curve = 0; curve < curves.curve_count; curve++) {
                if (curve_point_count(&curves, curve) > 0) {
                    add_to_mean(&roots, curves.P[curves.offsets[curve]]);
                }
            }
        }
    }
    mean *points = roots.count > 0 ? &roots : &others;
    for (int axis = 0; points->count > 0 && axis < 3; axis++) {
        points->sum[axis] /= (double)points->count;
    }
    return vec3_from_doubles(points->sum);
}

static void add_to_box(void *user, vec3 point) {
    box *bounds = user;
    *bounds = box_with(*bounds, point);
}

typedef struct lathe {
    subject *shape;
    vec3 up;
} lathe;

static void add_to_profile(void *user, vec3 point) {
    const lathe *spin = user;
    subject *shape = spin->shape;
    vec3 offset = vec3_sub(point, shape->center);
    float height = vec3_dot(offset, spin->up);
    float share = 0.5f + 0.5f * height / max_float(shape->half_height, 1e-30f);
    int ring = clamp_to_int(share * (PROFILE_RINGS - 1) + 0.5f, 0, PROFILE_RINGS - 1);
    float radius = vec3_length(vec3_add_scaled(offset, spin->up, -height));
    shape->radii[ring] = max_float(shape->radii[ring], radius);
}

subject measure_subject(mane_call *call, size_t sample) {
    box bounds = EMPTY_BOX;
    visit_subject(call, sample, add_to_box, &bounds);
    subject shape = {.found = !box_is_empty(bounds)};
    if (shape.found) {
        lathe spin = {&shape, scene_up(call->scene)};
        shape.center = vec3_lerp(bounds.low, bounds.high, 0.5f);
        shape.anchor = find_anchor(call, sample);
        shape.half_height = vec3_dot(vec3_sub(bounds.high, shape.center), spin.up);
        for (int ring = 0; ring < PROFILE_RINGS; ring++) {
            shape.radii[ring] = -1;
        }
        visit_subject(call, sample, add_to_profile, &spin);
    }
    return shape;
}

/* The least distance at which the subject's surface of revolution fits. The slopes are those of the
 * frustum's sides. */
static float fitting_distance(const subject *shape, float elevation, vec2 slope) {
    enum { SPOKES = 32 };
    float distance = 0;
    for (int ring = 0; ring < PROFILE_RINGS; ring++) {
        float height = shape->half_height * (2 * (float)ring / (PROFILE_RINGS - 1) - 1);
        for (int spoke = 0; shape->radii[ring] >= 0 && spoke < SPOKES; spoke++) {
            float angle = radians(360 * (float)spoke / SPOKES);
            float across = shape->radii[ring] * sinf(angle);
            float along = shape->radii[ring] * cosf(angle);
            float above = height * cosf(elevation) - along * sinf(elevation);
            float nearer = height * sinf(elevation) + along * cosf(elevation);
            float needed = max_float(fabsf(across) / slope.x, fabsf(above) / slope.y);
            distance = max_float(distance, nearer + MARGIN * needed);
        }
    }
    return distance;
}

/* The camera ignores motion within a dead zone, and follows the subject beyond it. */
static vec3 followed_center(mane_call *call, const subject *rest) {
    if (!rest->found || mane_param_int(call, "framing") != FRAMING_FOLLOW) {
        return rest->center;
    }
    float size = rest->half_height;
    for (int ring = 0; ring < PROFILE_RINGS; ring++) {
        size = max_float(size, rest->radii[ring]);
    }
    vec3 travel = vec3_sub(find_anchor(call, 0), rest->anchor);
    float distance = vec3_length(travel);
    float play = FREE_PLAY * size;
    if (distance <= play) {
        return rest->center;
    }
    /* The lag rises smoothly from `play` to twice that, so the camera starts without a jerk. */
    float lag = play * (2 - play / distance);
    return vec3_add_scaled(rest->center, travel, 1 - lag / distance);
}

/* Azimuth 0 looks at the side that characters face: +Z when Y is up, and -Y when Z is. */
static vec3 level_direction(const mane_scene *scene, float azimuth) {
    return scene->up == MANE_AXIS_Z ? (vec3){sinf(azimuth), -cosf(azimuth), 0}
                                    : (vec3){sinf(azimuth), 0, cosf(azimuth)};
}

static bool aim(mane_call *call, const subject *rest, vec2 slope, camera *view) {
    vec3 up = scene_up(call->scene);
    vec3 target = mane_param_is_set(call, "camera_target") ? param_vec3(call, "camera_target")
                                                           : followed_center(call, rest);
    view->level_back = level_direction(call->scene, radians(param_float(call, "azimuth")));
    if (mane_param_is_set(call, "camera_position")) {
        view->position = param_vec3(call, "camera_position");
        view->focus = vec3_distance(target, view->position);
        if (!(view->focus > 0)) {
            return mane_fail(call, "camera_position is the point that the camera looks at; move "
                                   "it, or set another camera_target");
        }
        view->forward = vec3_scale(vec3_sub(target, view->position), 1 / view->focus);
        vec3 back = vec3_sub(vec3_scale(up, vec3_dot(view->forward, up)), view->forward);
        view->level_back = vec3_normalize_or(back, view->level_back);
    } else {
        float elevation = radians(param_float(call, "elevation"));
        float distance = fitting_distance(rest, elevation, slope);
        view->focus = distance > 0 ? distance : 10 * (float)call->scene->units_per_cm;
        view->forward =
            vec3_add_scaled(vec3_scale(view->level_back, -cosf(elevation)), up, -sinf(elevation));
        view->position = vec3_add_scaled(target, view->forward, -view->focus);
    }
    view->right = vec3_cross(up, view->level_back);
    view->up = vec3_cross(view->right, view->forward);
    return true;
}

bool place_camera(mane_call *call, const subject *rest, const stage *set, camera *out) {
    *out = (camera){.width = mane_param_int(call, "width"),
                    .height = mane_param_int(call, "height"),
                    .samples = mane_param_int(call, "quality") + 1};
    out->center_x = 0.5f * (float)(out->width * out->samples);
    out->center_y = 0.5f * (float)(out->height * out->samples);
    float slope = tanf(radians(param_float(call, "field_of_view")) / 2);
    out->focal = param_float(call, "zoom") * out->center_y / slope;
    if (!aim(call, rest, (vec2){slope * out->center_x / out->center_y, slope}, out)) {
        return false;
    }
    /* A target may give no more than a direction, and shadows take their scale from the focus. */
    box bounds = box_union(set->hair_bounds, set->mesh_bounds);
    if (!box_is_empty(bounds)) {
        float reach = 0;
        for (int corner = 0; corner < 8; corner++) {
            reach = max_float(reach, vec3_distance(box_corner(bounds, corner), out->position));
        }
        vec3 nearest = vec3_max(bounds.low, vec3_min(bounds.high, out->position));
        out->focus = clamp_float(out->focus, vec3_distance(nearest, out->position), 2 * reach);
    }
    return true;
}
