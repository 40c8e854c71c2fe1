/* The mean direction of the hair around each root. The roots are grouped into patches, and a strand
 * blends the means of the nearest few, so the cost does not grow with the radius. */
#include "shaping.h"

#include "spatial/point_search.h"
#include "values/attributes.h"
#include "values/buckets.h"

#include <string.h>

typedef struct patching {
    curves_view hair;
    float radius;
    int32_t *centres; /* strands */
    size_t centre_count;
    point_search search; /* among the roots, and later among the centres */
    patch_links *links;
    int32_t *own;
} patching;

typedef struct asking {
    const patching *job;
    vec3 normal;
    uint8_t *covered;
} asking;

/* The two sides of an ear are no neighbours. Hair without a skin has no sides. */
static bool faces_alike(const asking *from, int32_t strand) {
    return !from->job->hair.mesh ||
           vec3_dot(from->normal, root_normal(&from->job->hair, (size_t)strand)) > 0;
}

static bool centre_faces_alike(const void *user, int32_t patch) {
    const asking *from = user;
    return faces_alike(from, from->job->centres[patch]);
}

static void cover(void *user, neighbour root) {
    const asking *from = user;
    from->covered[root.index] |= faces_alike(from, root.index);
}

static point_query query_around(const patching *job, size_t strand, float radius) {
    return (point_query){.at = job->hair.roots[strand],
                         .radius = radius,
                         .group = job->hair.part ? job->hair.part[strand] : 0};
}

/* Each root that no earlier patch covers becomes the centre of one. */
static bool choose_centres(mane_call *call, patching *job) {
    size_t count = job->hair.curve_count;
    asking from = {job, .covered = mane_scratch(call, count, 1)};
    job->centres = mane_scratch(call, count, sizeof *job->centres);
    if (!from.covered || !job->centres ||
        !build_point_search(call, job->hair.roots, job->hair.part, count, &job->search)) {
        return false;
    }
    memset(from.covered, 0, count);
    for (size_t strand = 0; strand < count; strand++) {
        if (!from.covered[strand]) {
            point_query query = query_around(job, strand, job->radius);
            from.normal = root_normal(&job->hair, strand);
            visit_points(&job->search, &query, cover, &from);
            job->centres[job->centre_count++] = (int32_t)strand;
        }
    }
    free_point_search(call, &job->search);
    return true;
}

static bool search_centres(mane_call *call, patching *job) {
    vec3 *places = mane_scratch(call, job->centre_count, sizeof *places);
    int32_t *parts = mane_scratch(call, job->centre_count, sizeof *parts);
    for (size_t i = 0; places && parts && i < job->centre_count; i++) {
        point_query centre = query_around(job, (size_t)job->centres[i], 0);
        places[i] = centre.at;
        parts[i] = centre.group;
    }
    return places && parts &&
           build_point_search(call, places, parts, job->centre_count, &job->search);
}

/* A weight falls to zero where one patch replaces another, so no seams show. */
static void link_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const patching *job = user;
    for (size_t strand = begin; strand < end; strand++) {
        asking from = {job, root_normal(&job->hair, strand), NULL};
        point_query query = query_around(job, strand, 2 * job->radius);
        query.accept = centre_faces_alike;
        query.user = &from;
        neighbour found[PATCHES_PER_STRAND + 1] = {{0}};
        size_t count = find_nearest_points(&job->search, &query, MANE_COUNT(found), found);
        float edge =
            count > PATCHES_PER_STRAND ? sqrtf(found[count - 1].distance_squared) : query.radius;
        patch_links links = {{0}, {0}};
        float total = 0;
        for (size_t k = 0; k < count && k < PATCHES_PER_STRAND; k++) {
            links.patch[k] = found[k].index;
            links.weight[k] = max_float(edge - sqrtf(found[k].distance_squared), 0);
            total += links.weight[k];
        }
        for (size_t k = 0; k < PATCHES_PER_STRAND; k++) {
            links.weight[k] = total > 0 ? links.weight[k] / total : (float)(k == 0);
        }
        job->links[strand] = links;
        job->own[strand] = links.patch[0];
    }
}

bool bind_patches(mane_call *call, mane_value *binding, const mane_value *at_rest, float radius) {
    patching job = {.radius = radius};
    if (!view_framed_curves(call, at_rest, &job.hair) ||
        !(job.hair.roots = gather_roots(call, &job.hair)) || !choose_centres(call, &job) ||
        !search_centres(call, &job)) {
        return false;
    }
    size_t count = job.hair.curve_count;
    job.links = add_table(call, binding, "links", count, sizeof *job.links);
    job.own = mane_scratch(call, count, sizeof *job.own);
    buckets members;
    return job.links && job.own &&
           mane_parallel_for(call, count, STRANDS_PER_TASK, link_range, &job) &&
           fill_buckets(call, job.own, count, job.centre_count, &members) &&
           keep_table(call, binding, "patch_offsets", members.offsets, job.centre_count + 1,
                      sizeof(int32_t)) &&
           keep_table(call, binding, "patch_members", members.items, count, sizeof(int32_t));
}

typedef struct flowing {
    curves_view hair;
    const int32_t *offsets, *members;
    vec3 *flows;
} flowing;

/* Adds the strand's chords between evenly spaced u, as if the whole were FLOW_SAMPLES long. */
static bool add_chords(const curves_view *hair, size_t strand, vec3 *flow) {
    const vec3 *P = strand_points(hair, strand);
    float per_length = FLOW_SAMPLES / strand_length(hair, strand);
    if (!isfinite(per_length)) {
        return false;
    }
    float at = 0;
    for (size_t i = 1; i < curve_point_count(hair, strand); i++) {
        vec3 heading = vec3_normalize_or(vec3_sub(P[i], P[i - 1]), (vec3){0, 0, 0});
        float end = at + vec3_distance(P[i], P[i - 1]) * per_length;
        for (int k = clamp_to_int(at, 0, FLOW_SAMPLES); k < FLOW_SAMPLES && (float)k < end; k++) {
            flow[k] = vec3_add_scaled(flow[k], heading,
                                      min_float(end, (float)k + 1) - max_float(at, (float)k));
        }
        at = end;
    }
    return true;
}

static void flow_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const flowing *job = user;
    for (size_t patch = begin; patch < end; patch++) {
        vec3 *flow = job->flows + patch * FLOW_SAMPLES;
        memset(flow, 0, FLOW_SAMPLES * sizeof *flow);
        size_t added = 0;
        for (int32_t m = job->offsets[patch]; m < job->offsets[patch + 1]; m++) {
            added += add_chords(&job->hair, (size_t)job->members[m], flow);
        }
        for (size_t k = 0; added > 0 && k < FLOW_SAMPLES; k++) {
            flow[k] = vec3_scale(flow[k], 1 / (float)added);
        }
    }
}

const vec3 *measure_flows(mane_call *call, const curves_view *hair) {
    const mane_array *offsets = mane_get(call, mane_binding(call), MANE_WHOLE, "patch_offsets");
    size_t count = offsets->count - 1;
    flowing job = {*hair, offsets->data,
                   array_data(call, mane_binding(call), MANE_WHOLE, "patch_members"),
                   mane_scratch(call, count, FLOW_SAMPLES * sizeof(vec3))};
    return job.flows && mane_parallel_for(call, count, 8, flow_range, &job) ? job.flows : NULL;
}
