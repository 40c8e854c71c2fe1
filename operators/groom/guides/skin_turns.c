/* Finds the rotation of the skin under each guide, to separate it from the guide's own motion.
 *
 * Guides that refer to a mesh have root frames that follow it. The frames of other guides, such as
 * an imported simulation, only follow the first segment. For those, the triangle that a root forms
 * with two neighbouring roots stands in for the skin. */
#include "guides.h"

#include "spatial/point_search.h"
#include "values/attributes.h"

#define CANDIDATES 12

/* A triangle is too thin to give a frame when the squared sine of its angle at the root is below
 * this. */
#define LEAST_SINE_SQUARED 0.01f

typedef struct root_patch {
    int32_t first, second; /* NO_GUIDE where the neighbours are collinear */
} root_patch;

static root_patch widest_patch(const point_search *search, const vec3 *roots, size_t guide) {
    neighbour near[CANDIDATES];
    point_query query = {.at = roots[guide], .radius = INFINITY};
    size_t count = find_nearest_points(search, &query, CANDIDATES, near);
    root_patch best = {NO_GUIDE, NO_GUIDE};
    float widest = 0;
    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b < a; b++) {
            vec3 normal = vec3_cross(vec3_sub(roots[near[a].index], query.at),
                                     vec3_sub(roots[near[b].index], query.at));
            float area = vec3_dot(normal, normal);
            if (area > widest &&
                area > LEAST_SINE_SQUARED * near[a].distance_squared * near[b].distance_squared) {
                widest = area;
                best = (root_patch){near[a].index, near[b].index};
            }
        }
    }
    return best;
}

bool bind_root_patches(mane_call *call, mane_value *binding, const curves_view *hair,
                       const curves_view *guides) {
    root_patch *patches = add_table(call, binding, "patches", guides->curve_count, sizeof *patches);
    const vec3 *roots = gather_roots(call, guides);
    point_search search;
    if (!patches || !roots ||
        !build_point_search(call, roots, NULL, guides->curve_count, &search)) {
        return false;
    }
    for (size_t guide = 0; guide < guides->curve_count; guide++) {
        patches[guide] = widest_patch(&search, roots, guide);
    }
    quat first_frame = hair->curve_count ? hair->root_frame[0] : QUAT_IDENTITY;
    return keep_table(call, binding, "first_hair_frame", &first_frame, 1, sizeof first_frame);
}

quat hair_turn(mane_call *call, const curves_view *hair) {
    const quat *at_rest = array_data(call, mane_binding(call), MANE_WHOLE, "first_hair_frame");
    return hair->curve_count ? turn_between_frames(*at_rest, hair->root_frame[0]) : QUAT_IDENTITY;
}

bool same_points(mane_call *call, const curves_view *a, const curves_view *b) {
    return same_array(mane_get(call, a->value, MANE_POINT, "P"),
                      mane_get(call, b->value, MANE_POINT, "P"));
}

static quat patch_frame(const curves_view *guides, size_t guide, root_patch patch) {
    vec3 root = strand_root(guides, guide);
    vec3 first = vec3_sub(strand_root(guides, (size_t)patch.first), root);
    vec3 second = vec3_sub(strand_root(guides, (size_t)patch.second), root);
    return quat_from_normal(vec3_normalize_or(vec3_cross(first, second), (vec3){0, 0, 1}), first);
}

const quat *skin_turns(mane_call *call, const curves_view *from, const curves_view *to,
                       quat fallback) {
    const root_patch *patches = array_data(call, mane_binding(call), MANE_WHOLE, "patches");
    quat *turns = mane_scratch(call, to->curve_count, sizeof *turns);
    if (same_points(call, from, to)) {
        fallback = QUAT_IDENTITY;
    }
    for (size_t guide = 0; turns && guide < to->curve_count; guide++) {
        if (from->mesh && to->mesh) {
            turns[guide] = turn_between_frames(from->root_frame[guide], to->root_frame[guide]);
        } else if (patches[guide].first != NO_GUIDE) {
            turns[guide] = turn_between_frames(patch_frame(from, guide, patches[guide]),
                                               patch_frame(to, guide, patches[guide]));
        } else {
            turns[guide] = fallback;
        }
    }
    return turns;
}
