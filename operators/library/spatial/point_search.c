/* A balanced k-d tree without pointers. Node 1 is the root and node n has the children 2n and
 * 2n + 1; the k-th node of a level owns the k-th equal range of the entries, so a level is built
 * by splitting each range at its median, all at once.
 *
 * Nodes keep tight boxes rather than splitting planes, because roots lie on surfaces and leave
 * most of a cell empty. They also keep a bit for each group below them (modulo 64), so that a
 * search for one group passes over the others without visiting their points. */
#include "spatial/point_search.h"

#include "math/bounds.h"
#include "math/quad.h"
#include "spatial/point_tree.h"

#define LEAF_SIZE 12
#define PIVOT_SAMPLES 11
#define ENTRIES_PER_TASK 8192
/* A search among nearby points ends within this many leaves, and patches would only slow it. */
#define NEARBY_LEAVES 8

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* A disc around a node's points. Seen from afar, the boxes of a slanting surface all have a corner
 * nearer than its nearest point, and would all be searched. */
typedef struct search_patch {
    bounds normals;
    double centre[3], axis[3], half_thickness, radius;
} search_patch;

/* Moves the entries below `limit` to the front, and returns where they end. It swaps every entry,
 * because a branch here would be unpredictable. */
static inline size_t partition(search_entry *entries, size_t first, size_t end, int axis,
                               float limit, bool inclusive) {
    for (size_t i = first; i < end; i++) {
        search_entry entry = entries[i];
        float along = (&entries[i].at.x)[axis];
        entries[i] = entries[first];
        entries[first] = entry;
        first += inclusive ? !(along > limit) : along < limit;
    }
    return first;
}

/* Picks from a small sample the entry whose rank matches `nth`. Sampling at scattered indices keeps
 * sorted and periodic input from taking quadratic time. */
static float choose_pivot(const search_entry *entries, size_t count, size_t nth, int axis,
                          uint64_t *draw) {
    float samples[PIVOT_SAMPLES];
    size_t taken = count > 64 ? PIVOT_SAMPLES : 3;
    for (size_t i = 0; i < taken; i++) {
        *draw = *draw * 6364136223846793005u + 1;
        float sample = (&entries[(*draw >> 32) * count >> 32].at.x)[axis];
        for (size_t k = 0; k < i; k++) {
            float lower = min_float(samples[k], sample);
            sample = max_float(samples[k], sample);
            samples[k] = lower;
        }
        samples[i] = sample;
    }
    return samples[nth * taken / count];
}

/* Quickselect: afterwards no entry before `nth` lies further along the axis, and none after it
 * less far. */
static void select_nth(search_entry *entries, size_t count, size_t nth, int axis) {
    size_t first = 0;
    size_t end = count;
    for (uint64_t draw = 1; first < nth && nth < end;) {
        float pivot = choose_pivot(entries + first, end - first, nth - first, axis, &draw);
        size_t split = partition(entries, first, end, axis, pivot, false);
        if (split == first) {
            first = partition(entries, first, end, axis, pivot, true);
        } else if (split <= nth) {
            first = split;
        } else {
            end = split;
        }
    }
}

static search_node enclose(const point_search *search, size_t first, size_t end) {
    quad low = quad_all(INFINITY);
    quad high = -low;
    uint64_t group_bits = search->groups ? 0 : UINT64_MAX;
    for (size_t i = first; i < end; i++) {
        low = quad_min(quad_load_vec3(&search->entries[i].at), low);
        high = quad_max(quad_load_vec3(&search->entries[i].at), high);
    }
    for (size_t i = first; search->groups && i < end; i++) {
        group_bits |= group_bit(search->groups[search->entries[i].index]);
    }
    return (search_node){quad_to_vec3(low), quad_to_vec3(high), group_bits};
}

typedef struct level_job {
    const point_search *search;
    uint32_t level;
} level_job;

static void build_level(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const level_job *job = user;
    const point_search *search = job->search;
    for (size_t share = begin; share < end; share++) {
        size_t first = share_start(search, job->level, share);
        size_t last = share_start(search, job->level, share + 1);
        search_node node = enclose(search, first, last);
        search->nodes[((size_t)1 << job->level) + share] = node;
        if (job->level < search->leaf_level) {
            vec3 size = vec3_sub(node.high, node.low);
            int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
            size_t middle = share_start(search, job->level + 1, 2 * share + 1);
            select_nth(search->entries + first, last - first, middle - first, axis);
        }
    }
}

bool build_point_search(mane_call *call, const vec3 *points, const int32_t *groups, size_t count,
                        point_search *out) {
    *out = (point_search){.count = count, .groups = groups};
    while (count >> out->leaf_level > LEAF_SIZE) {
        out->leaf_level++;
    }
    out->nodes = mane_scratch(call, (size_t)2 << out->leaf_level, sizeof *out->nodes);
    out->entries = mane_scratch(call, count, sizeof *out->entries);
    if (!out->nodes || !out->entries) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        out->entries[i] = (search_entry){points[i], (int32_t)i};
    }
    for (level_job job = {out, 0}; job.level <= out->leaf_level; job.level++) {
        size_t grain = 1 + ENTRIES_PER_TASK / (1 + (count >> job.level));
        if (!mane_parallel_for(call, (size_t)1 << job.level, grain, build_level, &job)) {
            return false;
        }
    }
    return true;
}

/* How far a point lies from the disc's centre, along its axis and across it. */
static inline void place_on_patch(const search_patch *patch, vec3 at, double *along,
                                  double *across) {
    double x = at.x - patch->centre[0];
    double y = at.y - patch->centre[1];
    double z = at.z - patch->centre[2];
    double height = x * patch->axis[0] + y * patch->axis[1] + z * patch->axis[2];
    double squared = x * x + y * y + z * z - height * height;
    *along = fabs(height);
    *across = squared > 0 ? sqrt(squared) : 0;
}

static search_patch fit_patch(const point_search *search, size_t first, size_t end) {
    search_patch patch = {.normals = NO_BOUNDS};
    for (size_t i = first; i < end; i++) {
        vec3 normal = search->normals[search->entries[i].index];
        patch.normals = bounds_with_point(patch.normals, normal);
        for (int k = 0; k < 3; k++) {
            patch.centre[k] += vec3_axis(search->entries[i].at, k) / (double)(end - first);
            patch.axis[k] += vec3_axis(normal, k);
        }
    }
    double *axis = patch.axis;
    double length = sqrt(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]);
    for (int k = 0; length > 0 && k < 3; k++) {
        axis[k] /= length;
    }
    for (size_t i = first; i < end; i++) {
        double along = 0;
        double across = 0;
        place_on_patch(&patch, search->entries[i].at, &along, &across);
        patch.half_thickness = fmax(patch.half_thickness, along);
        patch.radius = fmax(patch.radius, across);
    }
    return patch;
}

bool add_search_normals(mane_call *call, point_search *search, const vec3 *normals) {
    search->normals = normals;
    search->patches = mane_scratch(call, (size_t)2 << search->leaf_level, sizeof(search_patch));
    for (uint32_t level = 0; search->patches && level <= search->leaf_level; level++) {
        for (size_t share = 0; share < (size_t)1 << level; share++) {
            search->patches[((size_t)1 << level) + share] = fit_patch(
                search, share_start(search, level, share), share_start(search, level, share + 1));
        }
    }
    return search->patches != NULL;
}

void free_point_search(mane_call *call, point_search *search) {
    if (search->patches) {
        mane_scratch_free(call, search->patches);
    }
    mane_scratch_free(call, search->nodes);
    mane_scratch_free(call, search->entries);
    *search = (point_search){0};
}

typedef struct pending_node {
    uint32_t node;
    float distance_squared;
} pending_node;

/* The leaves within reach, nearer branches first. */
typedef struct leaf_walk {
    const point_search *search;
    const point_query *query;
    quad at;
    float reach_squared; /* may shrink during the walk */
    const vec3 *facing;  /* or NULL */
    float least_facing;
    size_t pending_count;
    pending_node pending[MAX_LEVELS];
} leaf_walk;

/* A lower bound on the squared distance, with room for the rounding of a point's own. NAN, which is
 * within no reach, when even the best corner of the normals' box faces away. */
static float measure_patch(const leaf_walk *walk, const search_patch *patch, float to_box) {
    vec3 facing = *walk->facing;
    const bounds *box = &patch->normals;
    vec3 best = {facing.x > 0 ? box->high.x : box->low.x, facing.y > 0 ? box->high.y : box->low.y,
                 facing.z > 0 ? box->high.z : box->low.z};
    if (!(vec3_dot(best, facing) > walk->least_facing)) {
        return NAN;
    }
    if (to_box <= patch->radius * patch->radius) {
        return to_box; /* which is tight enough from nearby */
    }
    double along = 0;
    double across = 0;
    place_on_patch(patch, walk->query->at, &along, &across);
    along = along > patch->half_thickness ? along - patch->half_thickness : 0;
    across = across > patch->radius ? across - patch->radius : 0;
    return max_float((float)((along * along + across * across) * (1 - 5e-7)), to_box);
}

/* Rounding is monotonic, so no point of the node measures nearer than its box. */
static inline float measure_box(const leaf_walk *walk, uint32_t index) {
    const search_node *node = &walk->search->nodes[index];
    quad gap =
        quad_min(quad_max(walk->at, quad_load(&node->low)), quad_load_vec3(&node->high)) - walk->at;
    gap *= gap;
    return gap[0] + gap[1] + gap[2];
}

static inline pending_node measure(const leaf_walk *walk, uint32_t index, bool with_patches) {
    float to_box = measure_box(walk, index);
    return (pending_node){index, with_patches && to_box <= walk->reach_squared
                                     ? measure_patch(walk, &walk->search->patches[index], to_box)
                                     : to_box};
}

static void start_walk(leaf_walk *walk, const point_search *search, const point_query *query) {
    walk->search = search;
    walk->query = query;
    walk->at = quad_from_vec3(query->at);
    walk->reach_squared = query->radius * query->radius;
    walk->facing = NULL;
    walk->pending_count = 1;
    walk->pending[0] = (pending_node){1, 0};
}

ALWAYS_INLINE bool next_leaf(leaf_walk *walk, bool with_patches, const search_entry **first,
                             const search_entry **end) {
    const point_search *search = walk->search;
    uint32_t first_leaf = (uint32_t)1 << search->leaf_level;
    uint64_t wanted_bit = group_bit(walk->query->group);
    while (walk->pending_count > 0) {
        pending_node next = walk->pending[--walk->pending_count];
        while (next.distance_squared <= walk->reach_squared &&
               (search->nodes[next.node].group_bits & wanted_bit)) {
            if (next.node >= first_leaf) {
                size_t share = next.node - first_leaf;
                *first = search->entries + share_start(search, search->leaf_level, share);
                *end = search->entries + share_start(search, search->leaf_level, share + 1);
                return true;
            }
            pending_node children[2] = {measure(walk, 2 * next.node, with_patches),
                                        measure(walk, 2 * next.node + 1, with_patches)};
            bool second_is_nearer = children[1].distance_squared < children[0].distance_squared ||
                                    (with_patches && isnan(children[0].distance_squared));
            walk->pending[walk->pending_count] = children[!second_is_nearer];
            walk->pending_count +=
                children[!second_is_nearer].distance_squared <= walk->reach_squared;
            next = children[second_is_nearer];
        }
    }
    return false;
}

static inline bool admits(const leaf_walk *walk, neighbour point) {
    const point_query *query = walk->query;
    const int32_t *groups = walk->search->groups;
    return point.distance_squared <= walk->reach_squared &&
           (!groups || groups[point.index] == query->group) &&
           (!walk->facing ||
            vec3_dot(walk->search->normals[point.index], *walk->facing) > walk->least_facing) &&
           (!query->accept || query->accept(query->user, point.index));
}

static bool is_nearer(neighbour a, neighbour b) {
    return a.distance_squared < b.distance_squared ||
           (a.distance_squared == b.distance_squared && a.index < b.index);
}

/* Adds to the `count` points found so far, from at most `leaves` more leaves. */
ALWAYS_INLINE size_t collect_nearest(leaf_walk *walk, bool with_patches, size_t leaves,
                                     size_t wanted, neighbour *found, size_t count) {
    const search_entry *entry;
    const search_entry *end;
    for (; wanted > 0 && leaves > 0 && next_leaf(walk, with_patches, &entry, &end); leaves--) {
        for (; entry < end; entry++) {
            neighbour point = {vec3_distance_squared(entry->at, walk->query->at), entry->index};
            if (!admits(walk, point) || (count == wanted && !is_nearer(point, found[count - 1]))) {
                continue;
            }
            size_t slot = count < wanted ? count++ : count - 1;
            for (; slot > 0 && is_nearer(point, found[slot - 1]); slot--) {
                found[slot] = found[slot - 1];
            }
            found[slot] = point;
            if (count == wanted) {
                walk->reach_squared = found[count - 1].distance_squared;
            }
        }
    }
    return count;
}

size_t find_nearest_points(const point_search *search, const point_query *query, size_t wanted,
                           neighbour *found) {
    leaf_walk walk;
    start_walk(&walk, search, query);
    return collect_nearest(&walk, false, SIZE_MAX, wanted, found, 0);
}

size_t find_facing_points(const point_search *search, const point_query *query, vec3 facing,
                          float least, size_t wanted, neighbour *found) {
    leaf_walk walk;
    start_walk(&walk, search, query);
    walk.facing = &facing;
    walk.least_facing = least;
    size_t leaves = measure_box(&walk, 1) > 0 ? 0 : NEARBY_LEAVES;
    size_t count = collect_nearest(&walk, false, leaves, wanted, found, 0);
    return collect_nearest(&walk, true, SIZE_MAX, wanted, found, count);
}

void search_bundle(const mane_call *call, const point_search *search, query_bundle *bundle) {
    size_t lanes = (size_t)4 << call->simd;
    for (size_t first = 0; first < bundle->count; first += lanes) {
        if (PICK_KERNEL(call, search_packet)(search, bundle, first)) {
            continue;
        }
        for (size_t i = first; i < first + lanes && i < bundle->count; i++) {
            const point_query *query = &bundle->queries[i];
            bundle->found_counts[i] =
                bundle->faces
                    ? find_facing_points(search, query, bundle->facing[i], bundle->least_facing,
                                         bundle->wanted, bundle->found[i])
                    : find_nearest_points(search, query, bundle->wanted, bundle->found[i]);
        }
    }
}

void visit_points(const point_search *search, const point_query *query,
                  void (*visit)(void *user, neighbour point), void *user) {
    leaf_walk walk;
    start_walk(&walk, search, query);
    for (const search_entry *entry, *end; next_leaf(&walk, false, &entry, &end);) {
        for (; entry < end; entry++) {
            neighbour point = {vec3_distance_squared(entry->at, query->at), entry->index};
            if (admits(&walk, point)) {
                visit(user, point);
            }
        }
    }
}
