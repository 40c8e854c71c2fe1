/* Binds each strand to its nearest guides, with weights. */
#include "guides.h"

#include "spatial/point_search.h"
#include "strands/rest_pose.h"
#include "values/attributes.h"
#include "values/move.h"

/* A strand follows a guide only if the cosine between their root frames' z axes exceeds this, which
 * rules out the far side of an ear. Without a skin that axis is the strand's own direction, so the
 * limit is looser: a guide that is combed flat must still drive upright hair. */
#define LEAST_FACING_ON_SKIN 0.0f
#define LEAST_FACING_LOOSE (-0.5f)

_Static_assert(MAX_GUIDES_PER_STRAND < MOST_BUNDLED_POINTS, "weigh() wants one more");

typedef struct guide_finder {
    const mane_call *call;
    const curves_view *hair, *guides;
    point_search search;
    vec3 *normals; /* of the guides */
    float least_facing;
    bool has_stubs; /* guides without a segment */
    size_t wanted;
    guide_link *links;
} guide_finder;

static bool has_segments(const void *guides, int32_t guide) {
    return curve_point_count(guides, (size_t)guide) > 1;
}

/* Inverse-distance weights, w = 1/d - 1/D, where D is the distance to the nearest guide left out. A
 * weight thus reaches zero just where its guide is replaced by another, so no seam shows between
 * neighbouring strands. */
static void weigh(const neighbour *found, size_t found_count, size_t wanted, guide_link *links) {
    size_t used = found_count < wanted ? found_count : wanted;
    float nearest = sqrtf(found[0].distance_squared);
    float cutoff = found_count > wanted ? nearest / sqrtf(found[wanted].distance_squared) : 0;
    float total = 0;
    for (size_t k = 0; k < wanted; k++) {
        float weight = k < used ? nearest / sqrtf(found[k].distance_squared) - cutoff : 0;
        links[k] = (guide_link){found[k < used ? k : 0].index, weight > 0 ? weight : 0};
        total += links[k].weight;
    }
    /* The total is zero exactly on a guide's root, and where all guides are equally far. */
    for (size_t k = 0; k < wanted; k++) {
        links[k].weight = total > 0 ? links[k].weight / total : (float)(k == 0);
    }
}

static void link_bundle(const guide_finder *finder, size_t first, query_bundle *bundle) {
    const curves_view *hair = finder->hair;
    for (size_t i = 0; i < bundle->count; i++) {
        bundle->queries[i] = (point_query){.at = strand_root(hair, first + i),
                                           .radius = INFINITY,
                                           .group = hair->part ? hair->part[first + i] : 0,
                                           .accept = finder->has_stubs ? has_segments : NULL,
                                           .user = finder->guides};
        bundle->facing[i] = root_normal(hair, first + i);
    }
    search_bundle(finder->call, &finder->search, bundle);
    for (size_t i = 0; i < bundle->count; i++) {
        if (bundle->found_counts[i] == 0) {
            bundle->found[i][bundle->found_counts[i]++] = (neighbour){1, NO_GUIDE};
        }
        weigh(bundle->found[i], bundle->found_counts[i], finder->wanted,
              finder->links + (first + i) * finder->wanted);
    }
}

static void link_strands(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const guide_finder *finder = user;
    query_bundle bundle = {
        .wanted = finder->wanted + 1, .faces = true, .least_facing = finder->least_facing};
    for (size_t first = begin; first < end; first += BUNDLE_SIZE) {
        bundle.count = end - first < BUNDLE_SIZE ? end - first : BUNDLE_SIZE;
        link_bundle(finder, first, &bundle);
    }
}

static bool find_guides(mane_call *call, const curves_view *hair, const curves_view *guides,
                        size_t wanted, guide_link *links) {
    guide_finder finder = {.call = call,
                           .hair = hair,
                           .guides = guides,
                           .normals = mane_scratch(call, guides->curve_count, sizeof(vec3)),
                           .least_facing = hair->mesh && guides->mesh ? LEAST_FACING_ON_SKIN
                                                                      : LEAST_FACING_LOOSE,
                           .wanted = wanted,
                           .links = links};
    const vec3 *roots = gather_roots(call, guides);
    if (!links || !roots || !finder.normals) {
        return false;
    }
    for (size_t guide = 0; guide < guides->curve_count; guide++) {
        finder.normals[guide] = root_normal(guides, guide);
        finder.has_stubs |= !has_segments(guides, (int32_t)guide);
    }
    return build_point_search(call, roots, hair->part ? guides->part : NULL, guides->curve_count,
                              &finder.search) &&
           add_search_normals(call, &finder.search, finder.normals) &&
           mane_parallel_for(call, hair->curve_count, STRANDS_PER_TASK, link_strands, &finder);
}

bool borrow_parts(mane_call *call, const curves_view *from, curves_view *to) {
    guide_link *nearest = mane_scratch(call, to->curve_count, sizeof *nearest);
    int32_t *parts = mane_scratch(call, to->curve_count, sizeof *parts);
    to->part = NULL;
    if (!nearest || !parts || !find_guides(call, to, from, 1, nearest)) {
        return false;
    }
    for (size_t i = 0; i < to->curve_count; i++) {
        parts[i] = nearest[i].guide == NO_GUIDE ? 0 : from->part[nearest[i].guide];
    }
    to->part = parts;
    return true;
}

static void warn_of_unguided(mane_call *call, guide_links links, size_t strand_count) {
    size_t unguided = 0;
    for (size_t strand = 0; strand < strand_count; strand++) {
        unguided += links.all[strand * links.per_strand].guide == NO_GUIDE;
    }
    if (unguided > 0) {
        mane_report(call, MANE_WARNING,
                    "%zu of %zu strands have no guide in their part and on their side of the skin, "
                    "and stay as they are; add guides there",
                    unguided, strand_count);
    }
}

/* The view gets its roots, and keeps its parts, which may not be the value's. */
static bool view_in_pose(mane_call *call, const mane_value *posed, curves_view *curves) {
    const int32_t *part = curves->part;
    bool viewed = posed == curves->value || view_framed_curves(call, posed, curves);
    curves->part = part;
    return viewed && (curves->roots = gather_roots(call, curves));
}

static bool bind_links(mane_call *call, mane_value *binding, curves_view hair, curves_view guides) {
    const mane_value *posed[] = {hair.value, guides.value};
    if (!both_in_rest_pose(call, &posed[0], &posed[1], "guides") ||
        !view_in_pose(call, posed[0], &hair) || !view_in_pose(call, posed[1], &guides)) {
        return false;
    }
    if ((hair.part && !guides.part && !borrow_parts(call, &hair, &guides)) ||
        (guides.part && !hair.part && !borrow_parts(call, &guides, &hair))) {
        return false;
    }
    size_t wanted = (size_t)mane_param_int(call, "guide_count");
    guide_link *links = add_table(call, binding, "links", hair.curve_count, wanted * sizeof *links);
    if (!find_guides(call, &hair, &guides, wanted, links)) {
        return false;
    }
    warn_of_unguided(call, (guide_links){links, wanted}, hair.curve_count);
    return true;
}

bool bind_guides(mane_call *call, mane_value *binding, curves_view hair, curves_view guides) {
    return bind_links(call, binding, hair, guides) &&
           bind_root_patches(call, binding, &hair, &guides) &&
           bind_sample_count(call, binding, &hair, &guides) &&
           mane_refer(call, binding, "guides", guides.value);
}

guide_links bound_links(const mane_call *call, const mane_value *binding) {
    const mane_array *links = mane_get(call, binding, MANE_WHOLE, "links");
    return (guide_links){links->data, mane_element_size(links) / sizeof(guide_link)};
}

/* No rotation leads to a mirror image, so the guides at rest are mirrored when their skin is. */
bool view_bound_guides(mane_call *call, curves_view *out) {
    const mane_value *bound = mane_referred(call, mane_binding(call), "guides");
    const mane_value *skin = mane_referred(call, mane_input(call, "guides"), "mesh");
    const mane_value *bound_skin = mane_referred(call, bound, "mesh");
    if (skin && bound_skin && is_mirrored(call, skin) != is_mirrored(call, bound_skin)) {
        matrix mirror = MATRIX_IDENTITY;
        mirror.m[0][0] = -1;
        bound = convert_geometry(call, bound, &mirror);
    }
    return bound && view_framed_curves(call, bound, out);
}
