/* Walks each strand from root to tip, and rotates every point that is too near a mesh about a pivot
 * until it is clear. The previous point is already clear, so no point is ever deeper than a
 * segment's length, and the nearest surface is the one through which the strand entered. */
#include "collide/kernel.h"

#include "math/portable_math.h"
#include "strands/strands.h"

#include <string.h>

/* Each attempt treats the surface as a plane or two, so curves and creases take several. */
#define MAX_ATTEMPTS 6
#define MAX_STIFF_PASSES 8

/* The penetration that is tolerated, as a fraction of the segment's length. */
#define TOLERANCE 1e-4f

/* The clearance from a strand's own skin is min(distance, ROOT_SLOPE * arc length). */
#define ROOT_SLOPE 0.25f

/* Where planes lead nowhere, so many directions are tried at each of these slopes. */
#define DIRECTION_COUNT 16
static const float SLOPES[] = {0.004f, 0.1f, 1};

typedef struct walk {
    const clearing *job;
    shelters *known; /* for each obstacle */
    vec3 sideways;   /* the way out for a strand that meets a surface head on */
    float step;      /* the length of the current segment */
    float along;     /* the arc length at its end */
} walk;

/* Finds the contact plane that `point` penetrates most deeply. */
static bool find_violation(const walk *w, vec3 point, surface_gap *worst) {
    const clearing *job = w->job;
    float most = TOLERANCE * w->step;
    bool found = false;
    for (size_t k = 0; k < job->obstacles.count; k++) {
        float clearance = k < job->obstacles.skin_count
                              ? min_float(job->distance, ROOT_SLOPE * w->along)
                              : job->distance;
        shelters *known = &w->known[k];
        surface_gap gap;
        if (!is_sheltered(known, quad_from_vec3(point), w->step) &&
            measure_gap(known->mesh, point, INFINITY, &known->hint, &gap) &&
            clearance - gap.distance > most) {
            most = clearance - gap.distance;
            gap.nearest = vec3_add_scaled(gap.nearest, gap.outward, clearance);
            *worst = gap;
            found = true;
        }
    }
    return found;
}

/* Turns `arm` about `pivot` by the least angle that puts its end on the plane. */
static vec3 swing_onto(const walk *w, vec3 pivot, vec3 arm, const surface_gap *plane) {
    float length = vec3_length(arm);
    vec3 up = plane->outward;
    float rise = clamp_float(vec3_dot(vec3_sub(plane->nearest, pivot), up), -length, length);
    vec3 level = vec3_cross(up, vec3_cross(arm, up));
    if (vec3_length(level) < 1e-3f * length) {
        level = vec3_cross(up, vec3_cross(w->sideways, up));
    }
    level = vec3_normalize_or(level, vec3_perpendicular(up));
    vec3 swung =
        vec3_add_scaled(vec3_scale(up, rise), level, sqrtf((length - rise) * (length + rise)));
    float swung_length = vec3_length(swung);
    return swung_length > 0 ? vec3_scale(swung, length / swung_length) : arm;
}

/* Puts the arm's end on both planes of a crease, on the side nearer to where it points, if it can.
 */
static void swing_along_crease(vec3 pivot, const surface_gap planes[2], vec3 *arm) {
    vec3 crease = vec3_cross(planes[0].outward, planes[1].outward);
    float squared_sine = vec3_dot(crease, crease);
    float cosine = vec3_dot(planes[0].outward, planes[1].outward);
    float rises[2];
    for (size_t k = 0; k < 2; k++) {
        rises[k] = vec3_dot(vec3_sub(planes[k].nearest, pivot), planes[k].outward);
    }
    vec3 foot = vec3_add_scaled(vec3_scale(planes[0].outward, rises[0] - cosine * rises[1]),
                                planes[1].outward, rises[1] - cosine * rises[0]);
    foot = vec3_scale(foot, 1 / squared_sine);
    float left = vec3_dot(*arm, *arm) - vec3_dot(foot, foot);
    if (squared_sine > 1e-4f && left >= 0) {
        *arm = vec3_add_scaled(foot, crease,
                               copysignf(sqrtf(left / squared_sine), vec3_dot(crease, *arm)));
    }
}

static vec3 normal_under(const walk *w, vec3 point) {
    surface_gap nearest = {.outward = w->sideways, .distance = INFINITY};
    for (size_t k = 0; k < w->job->obstacles.count; k++) {
        surface_gap gap;
        if (measure_gap(w->known[k].mesh, point, fabsf(nearest.distance), &w->known[k].hint,
                        &gap)) {
            nearest = gap;
        }
    }
    return nearest.outward;
}

/* In a slit, only directions along its walls stay outside. Returns the nearest such one to
 * `wanted`, or else the shallowest. */
static vec3 any_way_out(const walk *w, vec3 pivot, vec3 wanted, vec3 arm, float depth) {
    vec3 up = normal_under(w, pivot);
    vec3 side = vec3_normalize_or(vec3_cross(up, wanted), vec3_perpendicular(up));
    float length = vec3_length(wanted);
    for (int k = 0; k <= DIRECTION_COUNT; k++) {
        int steps = k % 2 ? (k + 1) / 2 : -k / 2;
        sine_cosine turn = portable_sincos_turns((double)steps / DIRECTION_COUNT);
        vec3 level = vec3_add_scaled(vec3_scale(vec3_cross(side, up), (float)turn.cos), side,
                                     (float)turn.sin);
        for (size_t s = 0; s < MANE_COUNT(SLOPES); s++) {
            vec3 way =
                vec3_scale(vec3_normalize_or(vec3_add_scaled(level, up, SLOPES[s]), up), length);
            surface_gap gap;
            if (!find_violation(w, vec3_add(pivot, way), &gap) || gap.distance >= 0) {
                return way;
            }
            arm = -gap.distance < depth ? way : arm;
            depth = min_float(-gap.distance, depth);
        }
    }
    return arm;
}

/* Returns whether `arm` had to turn. */
static bool swing_clear(const walk *w, vec3 pivot, vec3 *arm) {
    vec3 wanted = *arm;
    surface_gap planes[2];
    for (int attempt = 0; find_violation(w, vec3_add(pivot, *arm), &planes[attempt % 2]);
         attempt++) {
        const surface_gap *plane = &planes[attempt % 2];
        const surface_gap *earlier = &planes[1 - attempt % 2];
        if (attempt == MAX_ATTEMPTS) {
            *arm =
                plane->distance < 0 ? any_way_out(w, pivot, wanted, *arm, -plane->distance) : *arm;
            return true;
        }
        *arm = swing_onto(w, pivot, *arm, plane);
        if (attempt > 0 &&
            vec3_dot(vec3_sub(vec3_add(pivot, *arm), earlier->nearest), earlier->outward) < 0 &&
            vec3_dot(plane->outward, earlier->outward) < 0.9f) {
            swing_along_crease(pivot, planes, arm);
        }
    }
    return !vec3_equal(*arm, wanted);
}

static quat add_turn(quat turn, vec3 from, vec3 to) {
    vec3 any = {0, 0, 1};
    return quat_normalize(
        quat_mul(quat_between(vec3_normalize_or(from, any), vec3_normalize_or(to, any)), turn));
}

static void step_to(walk *w, const vec3 *P, size_t i) {
    w->step = vec3_distance(P[i], P[i - 1]);
    w->along = (i > 1 ? w->along : 0) + w->step;
}

/* Clearing a later point may push an earlier one back in, hence the passes. */
static void resolve_stiff(walk *w, const vec3 *P, size_t count, vec3 *result) {
    quat turn = QUAT_IDENTITY;
    bool moved = false;
    for (int pass = 0, swings = 1; swings > 0 && pass < MAX_STIFF_PASSES; pass++) {
        swings = 0;
        for (size_t i = 1; i < count; i++) {
            step_to(w, P, i);
            vec3 wanted = quat_rotate(turn, vec3_sub(P[i], P[0]));
            vec3 arm = wanted;
            if (swing_clear(w, P[0], &arm)) {
                turn = add_turn(turn, wanted, arm);
                moved = true;
                swings++;
            }
        }
    }
    for (size_t i = 1; moved && i < count; i++) {
        result[i] = vec3_add(P[0], quat_rotate(turn, vec3_sub(P[i], P[0])));
    }
}

/* In `soft` mode a segment aims back at the strand's original path, but never backwards along it,
 * which would fold a strand that a contact has pushed forwards. */
static vec3 soft_segment(const walk *w, const vec3 *P, size_t i, vec3 from) {
    vec3 segment = vec3_sub(P[i], P[i - 1]);
    vec3 ahead = vec3_normalize_or(segment, (vec3){0, 0, 0});
    vec3 back = vec3_sub(P[i - 1], from);
    back = vec3_add_scaled(back, ahead, -min_float(vec3_dot(back, ahead), 0));
    return vec3_scale(vec3_normalize_or(vec3_add(segment, back), ahead), w->step);
}

static void resolve_by_segment(walk *w, const vec3 *P, size_t count, vec3 *result) {
    quat turn = QUAT_IDENTITY;
    bool moved = false;
    for (size_t i = 1; i < count; i++) {
        step_to(w, P, i);
        vec3 wanted = vec3_sub(P[i], P[i - 1]);
        if (moved) {
            wanted = w->job->mode == CLEAR_BEND ? quat_rotate(turn, wanted)
                                                : soft_segment(w, P, i, result[i - 1]);
        }
        vec3 arm = wanted;
        if (w->step > 0 && swing_clear(w, result[i - 1], &arm)) {
            turn = add_turn(turn, wanted, arm);
            w->sideways = vec3_normalize_or(arm, w->sideways);
            moved = true;
        }
        if (moved) {
            result[i] = vec3_add(result[i - 1], arm);
        }
    }
}

void clear_strand(const clearing *job, shelters *known, size_t strand, const vec3 *P, size_t count,
                  vec3 *result) {
    walk w = {job, known,
              .sideways = quat_rotate(job->pass.curves.root_frame[strand], (vec3){1, 0, 0})};
    memcpy(result, P, count * sizeof *P);
    (job->mode == CLEAR_STIFF ? resolve_stiff : resolve_by_segment)(&w, P, count, result);
}
