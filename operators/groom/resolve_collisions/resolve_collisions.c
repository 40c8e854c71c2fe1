/* Walks each strand from root to tip, and rotates every point that is too near a mesh about a pivot
 * until it is clear. The previous point is already clear, so no point is ever deeper than a
 * segment's length, and the nearest surface is the one through which the strand entered. */
#include "spatial/obstacle.h"
#include "strands/strands.h"

#include <stdio.h>
#include <string.h>

enum { STIFF, BEND, SOFT };

/* Each attempt treats the surface as a plane, so curves and creases take several. */
#define MAX_ATTEMPTS 12
#define MAX_STIFF_PASSES 8

/* The penetration that is tolerated, as a fraction of the segment's length. */
#define TOLERANCE 1e-4f

/* The clearance from a strand's own skin is min(distance, ROOT_SLOPE * arc length). */
#define ROOT_SLOPE 0.25f

/* A query reaches this many segment lengths further than needed, so that the next points can skip
 * theirs. */
#define STEPS_AHEAD 1.5f

#define RESOLVED_PER_TASK 128
#define NAME_SIZE 32

/* A thread's cache for one obstacle: an empty sphere around its last query. */
typedef struct memory {
    bvh_hit hint;
    vec3 centre;
    float free_radius;
} memory;

/* Prevents false sharing between the threads' caches. */
#define MEMORY_PADDING 2

typedef struct resolve_job {
    curves_view hair;
    const obstacle *obstacles;
    size_t obstacle_count, skin_count; /* the skin, if any, is the first */
    memory *memories;
    int32_t mode;
    float distance;
    vec3 *result;
} resolve_job;

typedef struct walk {
    const resolve_job *job;
    memory *memories;
    vec3 sideways; /* the way out for a strand that meets a surface head on */
    float step;    /* the length of the current segment */
    float along;   /* the arc length at its end */
} walk;

static bool is_near_box(bounds box, vec3 point, float margin) {
    return vec3_distance_squared(vec3_min(vec3_max(point, box.low), box.high), point) <=
           margin * margin;
}

/* Returns false where `point` is known to be clear. The query need only reach back to the cached
 * sphere, which is outside the mesh: if it finds no surface, the point is outside too. */
static bool find_gap(const obstacle *mesh, memory *known, vec3 point, float clearance, float step,
                     surface_gap *gap) {
    float beyond = vec3_distance(point, known->centre) - known->free_radius;
    if (beyond + clearance < 0 || !is_near_box(mesh->box, point, clearance + step)) {
        return false;
    }
    float reach =
        known->free_radius > 0 ? max_float(beyond, clearance) + STEPS_AHEAD * step : INFINITY;
    bool found = measure_gap(mesh, point, reach, &known->hint, gap);
    known->centre = point;
    known->free_radius = found ? gap->distance : reach;
    return found;
}

/* Finds the contact plane that `point` penetrates most deeply. */
static bool find_violation(const walk *w, vec3 point, surface_gap *worst) {
    const resolve_job *job = w->job;
    float most = TOLERANCE * w->step;
    bool found = false;
    for (size_t k = 0; k < job->obstacle_count; k++) {
        float clearance =
            k < job->skin_count ? min_float(job->distance, ROOT_SLOPE * w->along) : job->distance;
        surface_gap gap;
        if (!find_gap(&job->obstacles[k], &w->memories[k], point, clearance, w->step, &gap)) {
            continue;
        }
        if (clearance - gap.distance > most) {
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

/* Returns whether `arm` had to turn. */
static bool swing_clear(const walk *w, vec3 pivot, vec3 *arm) {
    int attempts = 0;
    surface_gap plane;
    for (; attempts < MAX_ATTEMPTS && find_violation(w, vec3_add(pivot, *arm), &plane);
         attempts++) {
        *arm = swing_onto(w, pivot, *arm, &plane);
    }
    return attempts > 0;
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
            wanted = w->job->mode == BEND ? quat_rotate(turn, wanted)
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

static void resolve_range(void *user, size_t begin, size_t end, uint32_t thread) {
    const resolve_job *job = user;
    walk w = {.job = job,
              .memories = job->memories + thread * (job->obstacle_count + MEMORY_PADDING)};
    memset(w.memories, 0, job->obstacle_count * sizeof *w.memories);
    for (size_t strand = begin; strand < end; strand++) {
        const vec3 *P = strand_points(&job->hair, strand);
        size_t count = curve_point_count(&job->hair, strand);
        vec3 *result = job->result + job->hair.offsets[strand];
        memcpy(result, P, count * sizeof *P);
        for (size_t k = 0; k < job->obstacle_count; k++) {
            w.memories[k].free_radius = 0;
        }
        w.sideways = quat_rotate(job->hair.root_frame[strand], (vec3){1, 0, 0});
        (job->mode == STIFF ? resolve_stiff : resolve_by_segment)(&w, P, count, result);
    }
}

/* ---- The operator ---------------------------------------------------------------------------- */

/* The skin and then the wired meshes. */
typedef struct mesh_list {
    const mane_value *skin;
    size_t skin_count, count;
} mesh_list;

static mesh_list list_meshes(mane_call *call) {
    const mane_value *skin = mane_param_bool(call, "collide_with_base_mesh")
                                 ? mane_referred(call, mane_input(call, "hair"), "mesh")
                                 : NULL;
    size_t skin_count = skin != NULL;
    return (mesh_list){skin, skin_count, skin_count + mane_input_count(call, "collision_meshes")};
}

/* Also gives the name under which the binding refers to the mesh's obstacle. */
static const mane_value *mesh_at(mane_call *call, const mesh_list *meshes, size_t index,
                                 char name[NAME_SIZE]) {
    if (index < meshes->skin_count) {
        (void)snprintf(name, NAME_SIZE, "the hair's mesh");
        return meshes->skin;
    }
    (void)snprintf(name, NAME_SIZE, "collision_meshes[%u]", (unsigned)(index - meshes->skin_count));
    return mane_input_link(call, "collision_meshes", index - meshes->skin_count);
}

static bool bind(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    mesh_list meshes = list_meshes(call);
    for (size_t k = 0; k < meshes.count; k++) {
        char name[NAME_SIZE];
        const mane_value *bound = bind_obstacle(call, mesh_at(call, &meshes, k, name));
        if (!bound || !mane_refer(call, binding, name, bound)) {
            return false;
        }
    }
    return mane_keep(call, binding);
}

static const obstacle *pose_obstacles(mane_call *call, const mesh_list *meshes) {
    obstacle *obstacles = mane_scratch(call, meshes->count, sizeof *obstacles);
    for (size_t k = 0; obstacles && k < meshes->count; k++) {
        char name[NAME_SIZE];
        const mane_value *mesh = mesh_at(call, meshes, k, name);
        const mane_value *bound = mane_referred(call, mane_binding(call), name);
        if (!bound) {
            mane_fail(call, "%s is absent at the rest frame; it must last the whole shot", name);
        }
        if (!bound || !pose_obstacle(call, bound, mesh, name, &obstacles[k])) {
            return NULL;
        }
    }
    return obstacles;
}

static bool evaluate(mane_call *call) {
    const mane_value *hair = mane_input(call, "hair");
    mesh_list meshes = list_meshes(call);
    if (meshes.count == 0) {
        return mane_output(call, "hair", hair);
    }
    resolve_job job = {.obstacles = pose_obstacles(call, &meshes),
                       .obstacle_count = meshes.count,
                       .skin_count = meshes.skin_count,
                       .memories = mane_scratch(call, call->thread_count,
                                                (meshes.count + MEMORY_PADDING) * sizeof(memory)),
                       .mode = mane_param_int(call, "mode"),
                       .distance = param_float(call, "distance")};
    if (!job.obstacles || !job.memories || !view_framed_curves(call, hair, &job.hair)) {
        return false;
    }
    mane_value *result = mane_copy(call, hair);
    job.result = add_vec3s(call, result, MANE_POINT, "P", job.hair.point_count);
    return job.result &&
           mane_parallel_for(call, job.hair.curve_count, RESOLVED_PER_TASK, resolve_range, &job) &&
           mane_output(call, "hair", result);
}

static const mane_port inputs[] = {
    HAIR_INPUT("The strands to move."),
    {.name = "collision_meshes",
     .type = MANE_MESH,
     .help = "Meshes to stay out of. An open one keeps strands on the side that it faces.",
     .flags = MANE_PORT_OPTIONAL | MANE_PORT_LIST},
};

static const mane_port outputs[] = {HAIR_OUTPUT("The strands, clear of the meshes.")};

static const mane_param params[] = {
    {.name = "mode",
     .kind = MANE_ENUM,
     .default_json = "\"soft\"",
     .help = "`stiff` rotates a whole strand about its root; `bend` rotates what lies beyond each "
             "contact; `soft` slides over the surface and returns to the strand's original path.",
     .choices = "stiff|bend|soft",
     .stages = MANE_STAGE_EVALUATE},
    {.name = "distance",
     .kind = MANE_FLOAT,
     .default_json = "0.1",
     .help = "The clearance between points and surfaces. From a strand's own skin it is at most a "
             "quarter of the arc length from the root.",
     .min = 0,
     .max = 1000000000.0,
     .unit = "cm",
     .cm_power = 1,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "collide_with_base_mesh",
     .kind = MANE_BOOL,
     .default_json = "true",
     .help = "Also keeps strands out of the mesh that they grow on.",
     .flags = MANE_PARAM_CONSTANT},
};

static const mane_operator resolve_collisions = {
    MANE_OPERATOR_SIZES,
    .name = "resolve_collisions",
    .help = "Moves the points of strands out of meshes without simulating, keeping their length.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &resolve_collisions);
}

MANE_PLUGIN(register_all);
