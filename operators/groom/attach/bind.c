/* Finds the skin under each strand, and which end of the strand is its root. */
#include "attach.h"

#include "spatial/bvh.h"
#include "strands/strands.h"
#include "surface/channels.h"
#include "values/attributes.h"

#include <string.h>

enum { GRAIN = 1024 };

/* An end is clearly the root when it is nearer to the skin than the other by more than
 * clamp(CLEAR_LEAD * the groom's mean gap, LEAST_LEAD * length, MOST_LEAD * length). */
#define CLEAR_LEAD 8.0f
#define LEAST_LEAD 1e-3f
#define MOST_LEAD 0.25f

typedef struct strand_ends {
    anchor under[2]; /* the first point and the last */
    float distance[2];
    float length;
    bool reversed;
} strand_ends;

typedef struct searching {
    bvh tree;
    curves_view hair;
    bool both_ends;
    strand_ends *ends;
} searching;

static vec3 end_point(const curves_view *hair, size_t strand, bool last) {
    if (curve_point_count(hair, strand) == 0) {
        return (vec3){0, 0, 0};
    }
    return hair->P[last ? hair->offsets[strand + 1] - 1 : hair->offsets[strand]];
}

static void search_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const searching *job = user;
    const curves_view *hair = &job->hair;
    bvh_hit hits[2] = {{0}, {0}};
    for (size_t s = begin; s < end; s++) {
        strand_ends ends = {.length = job->both_ends ? strand_length(hair, s) : 0};
        /* Limit the second search: a last point beyond `reach` is the tip at any distance. */
        float reach = INFINITY;
        for (int side = 0; side <= job->both_ends; side++) {
            bvh_hit *hit = &hits[side];
            ends.distance[side] = reach;
            if (bvh_closest(&job->tree, end_point(hair, s, side), reach, hit)) {
                ends.under[side] = (anchor){hit->triangle, hit->weights[1], hit->weights[2]};
                ends.distance[side] = sqrtf(hit->distance_squared);
            }
            reach = ends.distance[0] * 1.01f + 2 * MOST_LEAD * ends.length;
        }
        job->ends[s] = ends;
    }
}

/* 1 when the last point is clearly the root, -1 when the first is, else 0. */
static int vote_of(const strand_ends *ends, float usual_gap) {
    float lead = ends->distance[0] - ends->distance[1];
    float needed =
        clamp_float(CLEAR_LEAD * usual_gap, LEAST_LEAD * ends->length, MOST_LEAD * ends->length);
    return (lead > needed) - (lead < -needed);
}

/* Hair that lies along the skin often has its tip nearer than its root, so ambiguous strands follow
 * the majority vote of the clear ones. Returns how many are reversed. */
static size_t choose_roots(strand_ends *ends, size_t count) {
    double gaps = 0;
    for (size_t s = 0; s < count; s++) {
        gaps += min_float(ends[s].distance[0], ends[s].distance[1]);
    }
    float usual_gap = (float)(gaps / (double)count);
    int64_t votes = 0;
    for (size_t s = 0; s < count; s++) {
        votes += vote_of(&ends[s], usual_gap);
    }
    size_t reversed = 0;
    for (size_t s = 0; s < count; s++) {
        int vote = vote_of(&ends[s], usual_gap);
        ends[s].reversed = vote == 0 ? votes > 0 && ends[s].length > 0 : vote > 0;
        reversed += ends[s].reversed;
    }
    return reversed;
}

static bool bind_order(mane_call *call, mane_value *binding, const curves_view *hair,
                       strand_ends *ends) {
    size_t reversed = choose_roots(ends, hair->curve_count);
    if (reversed == 0) {
        return true;
    }
    mane_report(call, MANE_NOTE, "reversed %zu of %zu strands, which were stored tip first",
                reversed, hair->curve_count);
    int32_t *order = add_ints(call, binding, MANE_WHOLE, "order", hair->point_count);
    for (size_t s = 0; order && s < hair->curve_count; s++) {
        int32_t begin = hair->offsets[s];
        int32_t end = hair->offsets[s + 1];
        for (int32_t p = begin; p < end; p++) {
            order[p] = ends[s].reversed ? begin + end - 1 - p : p;
        }
    }
    return order != NULL;
}

bool reorder_points(mane_call *call, const mane_value *binding, const mane_attribute *attribute,
                    mane_value *out) {
    const mane_array *order = mane_get(call, binding, MANE_WHOLE, "order");
    return order && strcmp(attribute->domain, MANE_POINT) == 0
               ? gather_attribute(call, out, MANE_POINT, attribute->name, attribute->array,
                                  order->data, order->count)
               : mane_share(call, out, attribute->domain, attribute->name, attribute->array);
}

/* A groom in the wrong place is far off for the mesh's size; one in too small a unit, for its own.
 * Short fur on a coarse proxy is neither. */
static void warn_if_far(mane_call *call, const mesh_view *rest, const curves_view *hair,
                        const vec3 *gaps) {
    float size = extent_of(rest->P, rest->point_count);
    size_t far = 0;
    double total = 0;
    for (size_t s = 0; s < hair->curve_count; s++) {
        float gap = vec3_length(gaps[s]);
        if (curve_point_count(hair, s) > 0 && gap > 0.01f * size &&
            (gap > 0.1f * size || gap > 0.5f * strand_length(hair, s))) {
            far++;
            total += gap;
        }
    }
    if (far > hair->curve_count / 10) {
        mane_report(call, MANE_WARNING,
                    "%zu of %zu roots are far from the mesh, at a mean distance of %.3g %s; the "
                    "hair measures %.3g across and the mesh %.3g; check the units, up axis and "
                    "place of both, and wire the pose that the hair was groomed on to rest_mesh",
                    far, hair->curve_count, total / (double)far, call->scene->units,
                    extent_of(hair->P, hair->point_count), size);
    }
}

static bool bind_anchors(mane_call *call, mane_value *binding, const mesh_view *rest,
                         const triangulation *triangles, const searching *found) {
    size_t count = found->hair.curve_count;
    anchor *anchors = add_table(call, binding, "anchors", count, sizeof *anchors);
    vec3 *gaps = add_vec3s(call, binding, MANE_CURVE, "gap", count);
    vec2 *uvs = mane_add(call, binding, MANE_CURVE, "root_uv", MANE_F32, 2, count);
    quat *frames = mane_add(call, binding, MANE_CURVE, "root_frame", MANE_F32, 4, count);
    vec3 *rest_roots = bind_rest_pose(call, binding, MANE_CURVE, count);
    if (!anchors || !gaps || !uvs || !frames || mane_stopped(call)) {
        return false;
    }
    for (size_t s = 0; s < count; s++) {
        anchors[s] = found->ends[s].under[found->ends[s].reversed];
    }
    if (!sample_surface(call, rest, triangles, anchors, count, frames, uvs)) {
        return false;
    }
    for (size_t s = 0; s < count; s++) {
        vec3 root = end_point(&found->hair, s, found->ends[s].reversed);
        gaps[s] = vec3_sub(root, anchor_position(rest->P, triangles->points, anchors[s]));
        if (rest_roots) {
            rest_roots[s] = root;
        }
    }
    warn_if_far(call, rest, &found->hair, gaps);
    /* Keep the hair's own root UVs when the mesh has no UVs. */
    const mane_array *own_uvs = mane_get(call, found->hair.value, MANE_CURVE, "root_uv");
    return (rest->uv || !own_uvs || mane_share(call, binding, MANE_CURVE, "root_uv", own_uvs)) &&
           bind_surface(call, binding, rest, triangles, anchors, count);
}

bool bind_attach(mane_call *call) {
    mesh_view rest;
    triangulation triangles;
    if (!view_rest_mesh(call, &rest) || !triangulate(call, &rest, &triangles)) {
        return false;
    }
    searching job = {.hair = view_curves(call, mane_input(call, "hair")),
                     .both_ends = mane_param_bool(call, "auto_reverse")};
    size_t count = job.hair.curve_count;
    if (triangles.count == 0 && count > 0) {
        return mane_fail(call, "the mesh has no faces to attach the hair to");
    }
    mane_value *binding = mane_create(call, MANE_RECORD);
    job.ends = mane_scratch(call, count, sizeof *job.ends);
    return job.ends && bvh_build(call, triangles.points, triangles.count, rest.P, &job.tree) &&
           mane_parallel_for(call, count, GRAIN, search_range, &job) &&
           (!job.both_ends || bind_order(call, binding, &job.hair, job.ends)) &&
           bind_anchors(call, binding, &rest, &triangles, &job) &&
           bind_surface_channels(call, binding) &&
           mane_share(call, binding, MANE_CURVE, "own_frame",
                      mane_get(call, job.hair.value, MANE_CURVE, "root_frame")) &&
           bind_derived(call, binding, "hair", reorder_points) && mane_keep(call, binding);
}
