/* Where the way to a pose begins, which has to be free of crossings and near enough to walk from.
 */
#include "fitting.h"
#include "flesh.h"

#include "spatial/self_crossings.h"

/* The frames that the walk from the rest pose counts as. */
#define WALK_FRAMES 8.0f
/* The cosine of half the turn, 30 degrees, beyond which a straight way would shrink the body. */
#define SHARP_TURN 0.966f

static vec3 *body_points(const flesh *body, const quad *first, size_t stride) {
    vec3 *P = mane_scratch(body->call, body->skin.body_points, sizeof *P);
    for (size_t i = 0; P && i < body->skin.body_points; i++) {
        P[i] = quad_to_vec3(first[i * stride]);
    }
    return P;
}

/* The triangles of one collision mesh. */
typedef struct collider_run {
    const obstacle *body;
    const quad *pose;
    const triangle *first, *end;
} collider_run;

static bool crosses_when_shifted(const collider_run *run, quad shift) {
    for (const triangle *t = run->first; t < run->end; t++) {
        vec3 corners[3];
        for (size_t k = 0; k < 3; k++) {
            corners[k] = quad_to_vec3(run->pose[t->at[k]] + shift);
        }
        if (crosses_obstacle(run->body, corners)) {
            return true;
        }
    }
    return false;
}

static quad along_axis(int way, float distance) {
    quad shift = {0};
    shift[way / 2] = way % 2 ? -distance : distance;
    return shift;
}

static bool is_clear(const collider_run *run, quad shift, float margin) {
    for (int way = 0; way < 6; way++) {
        if (crosses_when_shifted(run, shift + along_axis(way, margin))) {
            return false;
        }
    }
    return !crosses_when_shifted(run, shift);
}

/* The shortest of a few moves that takes the mesh off the body, as a floor down from the feet. */
static bool find_clear_shift(const flesh *body, const collider_run *run, quad *shift) {
    float margin = body->set.thickness / 4;
    float size = vec3_distance(run->body->box.low, run->body->box.high);
    *shift = quad_all(0);
    if (is_clear(run, *shift, margin)) {
        return true;
    }
    for (int doublings = 1; ldexpf(margin, doublings) < 2 * size; doublings++) {
        for (int way = 0; way < 6; way++) {
            *shift = along_axis(way, ldexpf(margin, doublings));
            if (is_clear(run, *shift, margin)) {
                return true;
            }
        }
    }
    *shift = quad_all(0);
    return false;
}

static bool move_colliders_clear(const flesh *body, const vec3 *P, quad *pose) {
    const skin *mesh = &body->skin;
    const triangle *last = mesh->triangles + mesh->triangle_count;
    obstacle own = {
        .P = P, .triangles = mesh->triangles, .box = bounds_of_points(P, mesh->body_points)};
    collider_run run = {&own, pose, .end = mesh->triangles};
    size_t count = mane_input_count(body->call, "collision_meshes");
    for (size_t m = 0, first = 0; count > 0 && m <= count; first += (size_t)mesh->sizes[m++]) {
        size_t end = first + (size_t)mesh->sizes[m];
        run.first = run.end;
        while (run.end < last && (size_t)run.end->at[0] < end) {
            run.end++;
        }
        quad shift = {0};
        if (m == 0 &&
            !bvh_build(body->call, run.first, (size_t)(run.end - run.first), P, &own.tree)) {
            return false;
        }
        if (m > 0 && !find_clear_shift(body, &run, &shift) && !body->quiet) {
            mane_report(body->call, MANE_WARNING,
                        "collision_meshes[%zu] cannot be moved clear of the rest pose, and may "
                        "cross the body until it is; wire its parts separately",
                        m - 1);
        }
        for (size_t i = first; i < end; i++) {
            pose[i] += shift;
        }
    }
    return true;
}

bool start_at_rest(flesh *body) {
    size_t count = body->skin.body_points;
    quad *pose = mane_scratch(body->call, body->skin.point_count, sizeof *pose);
    vec3 *P = body_points(body, &body->skin.points->rest, sizeof(skin_point) / sizeof(quad));
    const vec3 *goals = body_points(body, body->to, 1);
    fitting fit;
    if (!pose || !P || !goals || !fit_poses(body->call, P, goals, &fit)) {
        return false;
    }
    memcpy(pose, body->to, body->skin.point_count * sizeof *pose);
    for (size_t i = 0; i < count; i++) {
        P[i] = fitted_point(&fit, P[i]);
        pose[i] = quad_from_vec3(P[i]);
    }
    memset(body->offset, 0, body->skin.point_count * sizeof(quad));
    memset(body->flags, 0, body->skin.point_count);
    body->from = pose;
    body->frames = WALK_FRAMES;
    body->history = (flesh_history){.tangled = true, .mirrored = fit.mirrored};
    return move_colliders_clear(body, P, pose);
}

static bool jumps(const vec3 *from, const vec3 *to, size_t count, float limit) {
    bool found = false;
    for (size_t i = 0; limit > 0 && i < count; i++) {
        found |= vec3_distance_squared(from[i], to[i]) > limit * limit;
    }
    return found;
}

bool shorten_way(flesh *body) {
    size_t count = body->skin.body_points;
    const vec3 *from = body_points(body, body->from, 1);
    const vec3 *to = body_points(body, body->to, 1);
    fitting fit;
    if (!from || !to || !fit_poses(body->call, from, to, &fit)) {
        return false;
    }
    if (fit.mirrored || jumps(from, to, count, body->set.teleport_distance)) {
        return start_at_rest(body);
    }
    if (!(fabsf(fit.arc.turn.w) < SHARP_TURN) || !turns_as_a_whole(&fit, from, to, count)) {
        return true;
    }
    quad *pose = mane_scratch(body->call, body->skin.point_count, sizeof *pose);
    for (size_t i = 0; pose && i < body->skin.point_count; i++) {
        pose[i] = quad_from_vec3(fitted_point(&fit, quad_to_vec3(body->from[i])));
        body->offset[i] = quad_from_vec3(fitted_vector(&fit, quad_to_vec3(body->offset[i])));
    }
    body->from = pose;
    return pose != NULL;
}
