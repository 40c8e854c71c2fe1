/* Finds how far along each strand it first meets a plane or a mesh. */
#include "shaping.h"

#include "spatial/bvh.h"

/* In barycentric units. Triangles overlap by this much, so that no strand slips between two. */
#define EDGE_MARGIN 1e-5f

typedef struct cutter {
    curves_view hair;
    vec3 origin, normal;
    const bvh *tree; /* NULL for the plane */
    per_strand lengthen;
    float *reach;
} cutter;

typedef struct probe {
    vec3 from, step;
    float first; /* the share of the step at the nearest hit */
} probe;

static vec3 leaf_corner(const bvh_leaf *leaf, int corner, size_t k) {
    return (vec3){leaf->corner[corner][0][k], leaf->corner[corner][1][k],
                  leaf->corner[corner][2][k]};
}

static void probe_leaf(void *user, const bvh_leaf *leaf, const bvh_leaf *same) {
    (void)same;
    probe *ray = user;
    for (size_t k = 0; k < triangles_in(leaf); k++) {
        vec3 corner = leaf_corner(leaf, 0, k);
        vec3 a = vec3_sub(leaf_corner(leaf, 1, k), corner);
        vec3 b = vec3_sub(leaf_corner(leaf, 2, k), corner);
        vec3 normal = vec3_cross(a, b);
        vec3 offset = vec3_sub(corner, ray->from);
        vec3 swept = vec3_cross(offset, ray->step);
        float approach = vec3_dot(normal, ray->step);
        float t = vec3_dot(normal, offset) / approach;
        float u = vec3_dot(swept, b) / approach;
        float v = -vec3_dot(swept, a) / approach;
        if (t >= 0 && t <= 1 && u >= -EDGE_MARGIN && v >= -EDGE_MARGIN &&
            u + v <= 1 + EDGE_MARGIN) {
            ray->first = min_float(ray->first, t);
        }
    }
}

/* The share of the way at which the cutter is met, or more than 1. */
static float first_hit(const cutter *job, vec3 from, vec3 to) {
    if (!job->tree) {
        float before = vec3_dot(vec3_sub(from, job->origin), job->normal);
        float after = vec3_dot(vec3_sub(to, job->origin), job->normal);
        return before > 0 ? 0 : after > 0 ? before / (before - after) : 2;
    }
    probe ray = {from, vec3_sub(to, from), 2};
    bvh_visit_leaves(job->tree, job->tree, (const float[]){0, 0},
                     (bounds){vec3_min(from, to), vec3_max(from, to)}, probe_leaf, &ray);
    return ray.first;
}

static float reach_of(const cutter *job, size_t strand) {
    const vec3 *P = strand_points(&job->hair, strand);
    size_t count = curve_point_count(&job->hair, strand);
    vec3 heading = {0, 0, 0};
    float length = 0;
    for (size_t i = 1; i < count; i++) {
        float step = vec3_distance(P[i - 1], P[i]);
        float hit = first_hit(job, P[i - 1], P[i]);
        if (hit <= 1) {
            return length + hit * step;
        }
        length += step;
        heading = vec3_normalize_or(vec3_sub(P[i], P[i - 1]), heading);
    }
    float growth = length * per_strand_at(job->lengthen, strand);
    float hit = growth > 0
                    ? first_hit(job, P[count - 1], vec3_add_scaled(P[count - 1], heading, growth))
                    : 2;
    return hit <= 1 ? length + hit * growth : UNCUT;
}

static void reach_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const cutter *job = user;
    for (size_t strand = begin; strand < end; strand++) {
        job->reach[strand] = reach_of(job, strand);
    }
}

static bool build_tree(mane_call *call, bvh *tree) {
    if (!mane_input(call, "mesh")) {
        return mane_fail(call, "the mode \"mesh\" needs a surface to cut along; wire `mesh`");
    }
    mesh_view mesh = view_mesh(call, mane_input(call, "mesh"));
    triangulation triangles;
    return triangulate(call, &mesh, &triangles) &&
           bvh_build(call, triangles.points, triangles.count, mesh.P, tree);
}

bool find_cutter(mane_call *call, const mane_value *at_rest, float *reach) {
    bvh tree;
    cutter job = {.hair = view_curves(call, at_rest),
                  .origin = param_vec3(call, "origin"),
                  .normal = vec3_normalize_or(param_vec3(call, "normal"), (vec3){0, 0, 0}),
                  .tree = mane_param_int(call, "mode") == CUT_MESH ? &tree : NULL,
                  .reach = reach};
    if (!job.tree && vec3_dot(job.normal, job.normal) == 0) {
        return mane_fail(call, "`normal` is zero; point it to the side to remove");
    }
    return read_per_strand(call, at_rest, "lengthen", &job.lengthen) &&
           (!job.tree || build_tree(call, &tree)) &&
           mane_parallel_for(call, job.hair.curve_count, STRANDS_PER_TASK, reach_range, &job);
}
