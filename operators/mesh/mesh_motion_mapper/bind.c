/* Finds each driven vertex's closest point on the guide mesh. The search runs in `binding_space`.
 * Its result, a triangle and barycentric weights, is valid in any space; offsets are stored in
 * scene space. */
#include "mapper.h"

#include "spatial/bvh.h"
#include "values/attributes.h"

enum { GRAIN = 2048 };

typedef struct searching {
    bvh tree;
    matrix to_binding_space;
    const vec3 *driven;
    float radius, falloff;
    anchor *anchors;
    float *weights;
} searching;

static bool read_binding_space(mane_call *call, const mane_value *guide, matrix *out) {
    matrix own_space = mane_param_int(call, "binding_space") == SPACE_GUIDE
                           ? mesh_matrix(call, guide)
                           : MATRIX_IDENTITY;
    return matrix_invert(&own_space, out) ||
           mane_fail(call, "the guide is scaled flat at the rest frame, so it has no space of its "
                           "own; set binding_space to \"scene\" or choose another rest frame");
}

static bool build_tree(mane_call *call, const mesh_view *guide, const triangulation *triangles,
                       searching *job) {
    vec3 *P = mane_scratch(call, guide->point_count, sizeof *P);
    for (size_t i = 0; P && i < guide->point_count; i++) {
        P[i] = matrix_point(&job->to_binding_space, guide->P[i]);
    }
    return P && bvh_build(call, triangles->points, triangles->count, P, &job->tree);
}

static float weight_at(const searching *job, float distance) {
    float band = job->falloff * job->radius;
    float t = band > 0 ? clamp_float((job->radius - distance) / band, 0, 1) : 1;
    return t * t * (3 - 2 * t);
}

static void search_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const searching *job = user;
    bvh_hit hit = {0};
    for (size_t i = begin; i < end; i++) {
        vec3 point = matrix_point(&job->to_binding_space, job->driven[i]);
        bool found = bvh_closest(&job->tree, point, job->radius, &hit);
        job->anchors[i] =
            found ? (anchor){hit.triangle, hit.weights[1], hit.weights[2]} : (anchor){-1, 0, 0};
        job->weights[i] = found ? weight_at(job, sqrtf(hit.distance_squared)) : 0;
    }
}

static void report_bound(mane_call *call, size_t bound, size_t count) {
    if (bound == 0 && count > 0) {
        mane_report(call, MANE_WARNING,
                    "bound 0 of %zu vertices: raise binding_radius, or check that guide and "
                    "driven lie together at the rest frame",
                    count);
    } else {
        mane_report(call, MANE_NOTE, "bound %zu of %zu vertices", bound, count);
    }
}

static bool add_offsets(mane_call *call, mane_value *binding, const vec3 *guide,
                        const mesh_view *driven, anchor *anchors) {
    vec3 *offsets = add_vec3s(call, binding, MANE_WHOLE, "offsets", driven->point_count);
    if (!offsets) {
        return false;
    }
    const triangle *triangles = bound_triangles(call, binding).points;
    size_t bound = 0;
    for (size_t i = 0; i < driven->point_count; i++) {
        bool found = anchors[i].triangle >= 0;
        offsets[i] = found ? vec3_sub(driven->P[i], anchor_position(guide, triangles, anchors[i]))
                           : (vec3){0, 0, 0};
        anchors[i] = found ? anchors[i] : (anchor){0, 0, 0};
        bound += found;
    }
    report_bound(call, bound, driven->point_count);
    return true;
}

static bool check_rest_guide(mane_call *call, const mane_value *rest) {
    size_t count = array_count(call, mane_input(call, "guide"), MANE_POINT, "P");
    size_t rest_count = array_count(call, rest, MANE_POINT, "P");
    return count == rest_count ||
           mane_fail(call,
                     "guide has %zu vertices but rest_guide has %zu; they must be two poses "
                     "of one mesh",
                     count, rest_count);
}

bool bind_mapper(mane_call *call) {
    const mane_value *rest = mane_input(call, "rest_guide");
    if (rest && !check_rest_guide(call, rest)) {
        return false;
    }
    mesh_view guide = view_mesh(call, rest ? rest : mane_input(call, "guide"));
    mesh_view driven = view_mesh(call, mane_input(call, "driven"));
    mane_value *binding = mane_create(call, MANE_RECORD);
    searching job = {.driven = driven.P,
                     .radius = param_float(call, "binding_radius"),
                     .falloff = param_float(call, "falloff"),
                     .anchors =
                         add_table(call, binding, "anchors", driven.point_count, sizeof(anchor)),
                     .weights = add_floats(call, binding, MANE_POINT, "bound", driven.point_count)};
    triangulation triangles;
    return job.anchors && job.weights &&
           read_binding_space(call, guide.value, &job.to_binding_space) &&
           triangulate(call, &guide, &triangles) && build_tree(call, &guide, &triangles, &job) &&
           mane_parallel_for(call, driven.point_count, GRAIN, search_range, &job) &&
           bind_surface(call, binding, &guide, &triangles, job.anchors, driven.point_count) &&
           add_offsets(call, binding, guide.P, &driven, job.anchors) &&
           mane_refer(call, binding, "driven", driven.value) && mane_keep(call, binding);
}
