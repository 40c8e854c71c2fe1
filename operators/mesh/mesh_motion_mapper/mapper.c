/* A wrap deformer: carries a guide mesh's motion to an unrelated mesh. Each frame computes a
 * transform (a "joint") at each point of the guide. Each driven vertex then blends three of them,
 * rotates its offset and restores the offset's length. */
#include "mapper.h"

#include "simd/finite.h"
#include "surface/numbering.h"
#include "values/attributes.h"

#include <string.h>

enum { GRAIN = 4096 };

static const vec3 *normals_of(const mane_call *call, const mane_value *mesh, const char *domain,
                              size_t count) {
    const mane_array *array = mane_get(call, mesh, domain, "N");
    bool usable =
        array && array->scalar == MANE_F32 && array->components == 3 && array->count == count;
    return usable ? array->data : NULL;
}

static bool turn_normals(mane_call *call, mapping job, const mane_value *target, const char *domain,
                         mane_value *out) {
    size_t count = array_count(call, out, domain, "N");
    const vec3 *own = normals_of(call, out, domain, count);
    const vec3 *targets = normals_of(call, target, domain, count);
    job.at_rest =
        normals_of(call, mane_referred(call, mane_binding(call), "driven"), domain, count);
    if (!own || !job.at_rest) {
        return true;
    }
    job.points =
        strcmp(domain, MANE_CORNER) == 0 ? array_data(call, out, MANE_WHOLE, "vertices") : NULL;
    job.unbound = targets ? targets : own;
    job.out = add_vec3s(call, out, domain, "N", count);
    return job.out && mane_parallel_for(call, count, GRAIN, PICK_KERNEL(call, map_normals), &job);
}

static bool check_counts(mane_call *call, size_t rest, size_t driven, size_t target) {
    if (!check_bound_count(call, "driven", "points", driven, rest)) {
        return false;
    }
    return target == driven ||
           mane_fail(call,
                     "driven has %zu vertices but target has %zu; they must be two poses of one "
                     "mesh",
                     driven, target);
}

static bool evaluate(mane_call *call) {
    const mane_value *binding = mane_binding(call);
    const mane_value *driven = mane_input(call, "driven");
    const mane_value *target = mane_input(call, "target") ? mane_input(call, "target") : driven;
    const mane_array *bound = mane_get(call, binding, MANE_POINT, "bound");
    if (!check_counts(call, bound->count, array_count(call, driven, MANE_POINT, "P"),
                      array_count(call, target, MANE_POINT, "P"))) {
        return false;
    }
    if (target != driven && !check_numbering(call, driven, "target")) {
        return false;
    }
    mane_value *mesh = mane_copy(call, driven);
    atomic_bool overflowed = false;
    mapping job = {.anchors = array_data(call, binding, MANE_WHOLE, "anchors"),
                   .weights = bound->data,
                   .at_rest = array_data(call, binding, MANE_WHOLE, "offsets"),
                   .unbound = array_data(call, target, MANE_POINT, "P"),
                   .out = add_vec3s(call, mesh, MANE_POINT, "P", bound->count),
                   .overflowed = &overflowed};
    if (!job.out || !pose_surface(call, binding, "guide", &job.pose) ||
        !mane_parallel_for(call, bound->count, GRAIN, PICK_KERNEL(call, map_points), &job)) {
        return false;
    }
    vouch_finite(call, mesh, MANE_POINT, "P", overflowed);
    return turn_normals(call, job, target, MANE_POINT, mesh) &&
           turn_normals(call, job, target, MANE_CORNER, mesh) &&
           mane_share(call, mesh, MANE_POINT, "velocity", NULL) &&
           mane_share(call, mesh, MANE_POINT, "bound", bound) && mane_output(call, "mesh", mesh);
}

static const mane_port INPUTS[] = {
    {.name = "guide", .type = MANE_MESH, .help = "The mesh that moves, such as a simulation's."},
    {.name = "driven",
     .type = MANE_MESH,
     .help = "The mesh to move, lying on the guide at the rest frame. It needs no faces."},
    {.name = "target",
     .type = MANE_MESH,
     .flags = MANE_PORT_OPTIONAL,
     .stages = MANE_STAGE_EVALUATE,
     .help = "Where the vertices that do not bind go. Default: `driven`."},
    {.name = "rest_guide",
     .type = MANE_MESH,
     .flags = MANE_PORT_OPTIONAL,
     .stages = MANE_STAGE_BIND,
     .help = "The pose of the guide that `driven` lies on, such as the bind pose. Default: `guide` "
             "at the rest frame."},
};

static const mane_port OUTPUTS[] = {
    {.name = "mesh",
     .type = MANE_MESH,
     .passes = "driven",
     .help = "The driven mesh, moved. The point attribute `bound` is the guide's weight."},
};

static const mane_param PARAMS[] = {
    {.name = "binding_radius",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .min = 0,
     .max = 1e15,
     .unit = "cm",
     .cm_power = 1,
     .stages = MANE_STAGE_BIND,
     .help = "A vertex this near a triangle of the guide binds to the nearest one."},
    {.name = "binding_space",
     .kind = MANE_ENUM,
     .default_json = "\"guide\"",
     .choices = "guide|scene",
     .stages = MANE_STAGE_BIND,
     .help = "Where distances are measured. In `guide` the guide's rest matrix is undone first, so "
             "a guide scaled by 100 reaches 100 times as far."},
    {.name = "falloff",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .min = 0,
     .max = 1,
     .stages = MANE_STAGE_BIND,
     .help = "The outer fraction of the radius over which the guide's motion blends into the "
             "target's."},
};

static const mane_operator MAPPER = {
    MANE_OPERATOR_SIZES,
    .name = "mesh_motion_mapper",
    .help = "A wrap deformer: carries the motion of a guide mesh to an unrelated mesh that lies "
            "near it.",
    MANE_INPUTS(INPUTS),
    MANE_OUTPUTS(OUTPUTS),
    MANE_PARAMS(PARAMS),
    .bind = bind_mapper,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &MAPPER);
}

MANE_PLUGIN(register_all);
