/* Scatters roots on a mesh. A seed defines a fixed sequence of roots, and the density decides how
 * long a prefix of it is used, so a preview is a subset of the full groom. Roots are sorted by
 * triangle, so that neighbours on the skin are neighbours in memory for every operator
 * downstream. */
#include "sampler.h"

#include "simd/finite.h"
#include "surface/channels.h"
#include "values/attributes.h"
#include "values/buckets.h"

enum { GRAIN = 4096 };

typedef struct riding {
    frames_job frames;
    pose_frames_fn *pose_frames;
    vec3 *P;
} riding;

/* Undeclared, the scene's density reads as 1. */
static bool declare(mane_call *call) {
    if (!mane_param_bool(call, "lock_density")) {
        mane_need_density(call);
    }
    return true;
}

static bool count_roots(mane_call *call, const sampler *from, size_t *count) {
    double wanted = mane_param_is_set(call, "count")
                        ? mane_param_int(call, "count")
                        : mane_param_float(call, "density") * from->weighted_area;
    wanted *= call->scene->density;
    if (wanted > MANE_MAX_ELEMENTS) {
        return mane_fail(call,
                         "%.3g roots are more than the limit of %d; lower the density, which is "
                         "per square %s",
                         wanted, MANE_MAX_ELEMENTS, call->scene->units);
    }
    *count = from->weighted_area > 0 ? (size_t)(wanted + 0.5) : 0;
    if (wanted > 0 && from->weighted_area == 0) {
        mane_report(call, MANE_WARNING, "no roots: the mesh has no area with a density above 0");
    }
    return true;
}

/* Ids rise within each triangle. */
static bool sort_by_triangle(mane_call *call, const anchor *places, size_t count,
                             size_t triangle_count, anchor *anchors, int32_t *ids) {
    for (size_t id = 0; id < count; id++) {
        ids[id] = places[id].triangle;
    }
    buckets sorted;
    if (!fill_buckets(call, ids, count, triangle_count, &sorted)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        ids[i] = sorted.items[i];
        anchors[i] = places[ids[i]];
    }
    return true;
}

static bool bind_rest_roots(mane_call *call, mane_value *binding, const mesh_view *rest,
                            const triangulation *triangles, const anchor *anchors, size_t count) {
    vec3 *roots = bind_rest_pose(call, binding, MANE_POINT, count);
    for (size_t i = 0; roots && i < count; i++) {
        roots[i] = anchor_position(rest->P, triangles->points, anchors[i]);
    }
    return !mane_stopped(call);
}

static bool bind(mane_call *call) {
    mesh_view rest;
    triangulation triangles;
    sampler from;
    size_t count = 0;
    if (!view_rest_mesh(call, &rest) || !triangulate(call, &rest, &triangles) ||
        !make_sampler(call, &rest, &triangles, &from) || !count_roots(call, &from, &count)) {
        return false;
    }
    uint32_t attempts =
        1 + (uint32_t)ceil(ATTEMPTS_AT_FULL_RELAX * sqrt(mane_param_float(call, "relax")));
    mane_value *binding = mane_create(call, MANE_RECORD);
    anchor *places = mane_scratch(call, count, sizeof *places);
    anchor *anchors = add_table(call, binding, "anchors", count, sizeof *anchors);
    int32_t *ids = add_ints(call, binding, MANE_POINT, "id", count);
    quat *frames = mane_add(call, binding, MANE_POINT, "root_frame", MANE_F32, 4, count);
    vec2 *uvs = mane_add(call, binding, MANE_POINT, "root_uv", MANE_F32, 2, count);
    return places && anchors && ids && frames && uvs &&
           place_roots(call, &from, attempts, places, count) &&
           sort_by_triangle(call, places, count, triangles.count, anchors, ids) &&
           sample_surface(call, &rest, &triangles, anchors, count, frames, uvs) &&
           bind_rest_roots(call, binding, &rest, &triangles, anchors, count) &&
           bind_surface(call, binding, &rest, &triangles, anchors, count) &&
           bind_surface_channels(call, binding) && mane_keep(call, binding);
}

static void ride_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const riding *job = user;
    job->pose_frames(&job->frames, begin, end, job->P + begin);
}

static bool ride(mane_call *call, size_t count, mane_value *roots) {
    const mane_value *binding = mane_binding(call);
    atomic_bool overflowed = false;
    riding job = {.frames = {.anchors = array_data(call, binding, MANE_WHOLE, "anchors"),
                             .rest_frames = array_data(call, binding, MANE_POINT, "root_frame"),
                             .overflowed = &overflowed},
                  .pose_frames = PICK_KERNEL(call, pose_frames),
                  .P = add_vec3s(call, roots, MANE_POINT, "P", count)};
    job.frames.frames = mane_add(call, roots, MANE_POINT, "root_frame", MANE_F32, 4, count);
    if (!job.P || !job.frames.frames || !pose_surface(call, binding, "mesh", &job.frames.pose) ||
        !mane_parallel_for(call, count, GRAIN, ride_range, &job)) {
        return false;
    }
    vouch_finite(call, roots, MANE_POINT, "P", overflowed);
    vouch_finite(call, roots, MANE_POINT, "root_frame", overflowed);
    return true;
}

static bool evaluate(mane_call *call) {
    const mane_value *binding = mane_binding(call);
    const mane_array *ids = mane_get(call, binding, MANE_POINT, "id");
    mane_value *roots = mane_create(call, MANE_ROOTS);
    return ride(call, ids->count, roots) && mane_share(call, roots, MANE_POINT, "id", ids) &&
           mane_share(call, roots, MANE_POINT, "root_uv",
                      mane_get(call, binding, MANE_POINT, "root_uv")) &&
           add_rest_pose(call, binding, roots, MANE_POINT) &&
           add_surface_channels(call, binding, roots, MANE_POINT) &&
           mane_refer(call, roots, "mesh", mane_input(call, "mesh")) &&
           mane_output(call, "roots", roots);
}

static const mane_port INPUTS[] = {
    {.name = "mesh", .type = MANE_MESH, .help = "The skin that the roots follow."},
    {.name = "rest_mesh",
     .type = MANE_MESH,
     .flags = MANE_PORT_OPTIONAL | MANE_PORT_MAPPED,
     .stages = MANE_STAGE_BIND,
     .help = "The pose of the skin to scatter on, so that every shot gets the same groom. Default: "
             "`mesh` at the rest frame."},
};

static const mane_port OUTPUTS[] = {
    {.name = "roots",
     .type = MANE_ROOTS,
     .help = "Roots with `id`, `root_frame`, `root_uv` and the mesh's attributes."},
};

static const mane_param PARAMS[] = {
    {.name = "density",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .min = 0,
     .max = 1e15,
     .unit = "per cm²",
     .cm_power = -2,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_BIND,
     .help = "Roots per unit of rest area. A lower density gives a subset with the same ids."},
    {.name = "density_channel",
     .kind = MANE_CHANNEL,
     .stages = MANE_STAGE_BIND,
     .help = "A point, corner or face attribute of the mesh that multiplies `density`. With "
             "`count`, it sets the relative density."},
    {.name = "count",
     .kind = MANE_INT,
     .min = 0,
     .max = MANE_MAX_ELEMENTS,
     .stages = MANE_STAGE_BIND,
     .help = "The number of roots. When set, it replaces `density`."},
    {.name = "relax",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .min = 0,
     .max = MAX_RELAX,
     .stages = MANE_STAGE_BIND,
     .help = "Evens the spacing by best-candidate sampling, with 1 + 16 * sqrt(relax) candidates "
             "per root. 0 is random and 1 is even; more adds little."},
    {.name = "lock_density",
     .kind = MANE_BOOL,
     .default_json = "false",
     .stages = MANE_STAGE_BIND,
     .help = "Ignores the scene's `density`, as guides and clump centres should."},
    {.name = "seed",
     .kind = MANE_INT,
     .default_json = "0",
     .stages = MANE_STAGE_BIND,
     .help = "Picks another set of positions."},
};

static const mane_operator SCATTER = {
    MANE_OPERATOR_SIZES,
    .name = "scatter",
    .help = "Scatters roots over a mesh by rest area, and keeps them fixed to it as it moves.",
    MANE_INPUTS(INPUTS),
    MANE_OUTPUTS(OUTPUTS),
    MANE_PARAMS(PARAMS),
    .declare = declare,
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &SCATTER);
}

MANE_PLUGIN(register_all);
