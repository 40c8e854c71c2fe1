/* Builds and refits a 4-wide BVH. A range of triangles is split twice to make a node's four
 * children, each time by the binned surface area heuristic (SAH). One SIMD operation then tests a
 * node's four boxes, or a leaf's four triangles. */
#include "spatial/bvh.h"

#include <float.h>
#include <string.h>

#define BIN_COUNT 12
/* Below this depth ranges are halved, which bounds the depth whatever the triangles. */
#define HEURISTIC_DEPTH 14

typedef struct item {
    bounds box;
    int32_t triangle;
} item;

typedef struct range {
    item *items;
    size_t count;
} range;

typedef struct bin {
    bounds box;
    size_t count;
} bin;

typedef struct builder {
    bvh_node *nodes;
    bvh_leaf *leaves;
    size_t node_count, leaf_count;
} builder;

static inline vec3 centre_of(const item *entry) {
    return vec3_lerp(entry->box.low, entry->box.high, 0.5f);
}

/* The SAH cost: the box's area times the number of leaves needed. */
static float cost_of(bin side) {
    vec3 size = vec3_sub(side.box.high, side.box.low);
    size_t leaves = (side.count + BVH_WIDTH - 1) / BVH_WIDTH;
    return (size.x * size.y + size.y * size.z + size.z * size.x) * (float)leaves;
}

static inline int bin_of(const item *entry, int axis, float low, float scale) {
    return (int)clamp_float((vec3_axis(centre_of(entry), axis) - low) * scale, 0, BIN_COUNT - 1);
}

/* The first bin on the far side of the cheapest plane, or 0 when no plane has items on both. */
static int cheapest_plane(const bin *bins, size_t count) {
    float far_cost[BIN_COUNT];
    bin side = {NO_BOUNDS, 0};
    for (int i = BIN_COUNT - 1; i > 0; i--) {
        side = (bin){bounds_joined(side.box, bins[i].box), side.count + bins[i].count};
        far_cost[i] = cost_of(side);
    }
    int best = 0;
    float best_cost = INFINITY;
    side = (bin){NO_BOUNDS, 0};
    for (int i = 1; i < BIN_COUNT; i++) {
        side = (bin){bounds_joined(side.box, bins[i - 1].box), side.count + bins[i - 1].count};
        float cost = cost_of(side) + far_cost[i];
        if (side.count > 0 && side.count < count && cost < best_cost) {
            best = i;
            best_cost = cost;
        }
    }
    return best;
}

/* Reorders the range, and returns how many items make its first part. */
static size_t split(range all, int depth) {
    bounds centres = NO_BOUNDS;
    for (size_t i = 0; i < all.count; i++) {
        centres = bounds_with_point(centres, centre_of(&all.items[i]));
    }
    vec3 size = vec3_sub(centres.high, centres.low);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    float low = vec3_axis(centres.low, axis);
    float scale = BIN_COUNT / max_float(vec3_axis(size, axis), FLT_MIN * BIN_COUNT);

    bin bins[BIN_COUNT];
    for (int i = 0; i < BIN_COUNT; i++) {
        bins[i] = (bin){NO_BOUNDS, 0};
    }
    for (size_t i = 0; i < all.count; i++) {
        bin *into = &bins[bin_of(&all.items[i], axis, low, scale)];
        *into = (bin){bounds_joined(into->box, all.items[i].box), into->count + 1};
    }
    int plane = depth < HEURISTIC_DEPTH ? cheapest_plane(bins, all.count) : 0;
    size_t first = 0;
    for (size_t i = 0; i < all.count; i++) {
        item entry = all.items[i];
        if (bin_of(&entry, axis, low, scale) < plane) {
            all.items[i] = all.items[first];
            all.items[first++] = entry;
        }
    }
    return plane ? first : all.count / 2;
}

static int32_t add_leaf(builder *tree, range all) {
    int32_t *sorted = tree->leaves[tree->leaf_count].triangle;
    for (size_t i = 0; i < BVH_WIDTH; i++) {
        int32_t next = i < all.count ? all.items[i].triangle : sorted[i - 1];
        size_t at = i;
        for (; at > 0 && sorted[at - 1] > next; at--) {
            sorted[at] = sorted[at - 1];
        }
        sorted[at] = next;
    }
    return ~(int32_t)tree->leaf_count++;
}

static int32_t add_node(builder *tree, range all, int depth) {
    range parts[BVH_WIDTH] = {all};
    size_t part_count = 1;
    while (part_count < BVH_WIDTH) {
        range *largest = parts;
        for (size_t i = 1; i < part_count; i++) {
            largest = parts[i].count > largest->count ? &parts[i] : largest;
        }
        if (largest->count <= BVH_WIDTH) {
            break;
        }
        size_t first = split(*largest, depth);
        parts[part_count++] = (range){largest->items + first, largest->count - first};
        largest->count = first;
    }
    size_t node = tree->node_count++;
    for (size_t i = 0; i < BVH_WIDTH; i++) {
        tree->nodes[node].child[i] = i >= part_count ? 0
                                     : parts[i].count <= BVH_WIDTH
                                         ? add_leaf(tree, parts[i])
                                         : add_node(tree, parts[i], depth + 1);
    }
    return (int32_t)node;
}

/* The box is padded to cover rounding errors in the distance to a triangle, and in interpolating
 * between two poses. */
static bounds fit_leaf(bvh_leaf *leaf, const triangle *triangles, const vec3 *P,
                       const vec3 *later) {
    bounds box = NO_BOUNDS;
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        for (int corner = 0; corner < 3; corner++) {
            int32_t point = triangles[leaf->triangle[slot]].at[corner];
            leaf->corner[corner][0][slot] = P[point].x;
            leaf->corner[corner][1][slot] = P[point].y;
            leaf->corner[corner][2][slot] = P[point].z;
            box = bounds_with_point(box, P[point]);
            box = later ? bounds_with_point(box, later[point]) : box;
        }
    }
    vec3 size = vec3_sub(box.high, box.low);
    vec3 far = vec3_max(box.high, vec3_scale(box.low, -1));
    float pad = (8 * (size.x + size.y + size.z) + 2 * (far.x + far.y + far.z)) * FLT_EPSILON;
    return (bounds){vec3_sub(box.low, (vec3){pad, pad, pad}),
                    vec3_add(box.high, (vec3){pad, pad, pad})};
}

static bounds bounds_of_node(const bvh_node *node) {
    bounds box = NO_BOUNDS;
    for (int i = 0; i < BVH_WIDTH; i++) {
        box = bounds_joined(box, (bounds){{node->low[0][i], node->low[1][i], node->low[2][i]},
                                          {node->high[0][i], node->high[1][i], node->high[2][i]}});
    }
    return box;
}

/* Children come after their parents, so one pass backwards fits every box. */
static bvh fit(builder tree, const triangle *triangles, const vec3 *P, const vec3 *later) {
    for (size_t index = tree.node_count; index-- > 0;) {
        bvh_node *node = &tree.nodes[index];
        for (int i = 0; i < BVH_WIDTH; i++) {
            int32_t child = node->child[i];
            bounds box = child < 0   ? fit_leaf(&tree.leaves[~child], triangles, P, later)
                         : child > 0 ? bounds_of_node(&tree.nodes[child])
                                     : NO_BOUNDS;
            for (int axis = 0; axis < 3; axis++) {
                node->low[axis][i] = vec3_axis(box.low, axis);
                node->high[axis][i] = vec3_axis(box.high, axis);
            }
        }
    }
    return (bvh){tree.nodes, tree.leaves, tree.node_count, tree.leaf_count};
}

bool bvh_build(mane_call *call, const triangle *triangles, size_t count, const vec3 *P, bvh *out) {
    /* A node has four children, or holds five triangles or more in leaves of its own. */
    builder tree = {.nodes = mane_scratch(call, count / 3 + 1, sizeof(bvh_node)),
                    .leaves = mane_scratch(call, count, sizeof(bvh_leaf))};
    item *items = mane_scratch(call, count, sizeof *items);
    if (!tree.nodes || !tree.leaves || !items) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        items[i] = (item){NO_BOUNDS, (int32_t)i};
        for (int corner = 0; corner < 3; corner++) {
            items[i].box = bounds_with_point(items[i].box, P[triangles[i].at[corner]]);
        }
    }
    if (count > 0) {
        add_node(&tree, (range){items, count}, 0);
    }
    mane_scratch_free(call, items);
    *out = fit(tree, triangles, P, NULL);
    return true;
}

static bool copy_into(builder copy, const bvh *tree) {
    if (!copy.nodes || !copy.leaves) {
        return false;
    }
    memcpy(copy.nodes, tree->nodes, tree->node_count * sizeof *tree->nodes);
    memcpy(copy.leaves, tree->leaves, tree->leaf_count * sizeof *tree->leaves);
    return true;
}

bool bvh_refit(mane_call *call, const bvh *tree, const triangle *triangles, const vec3 *P,
               const vec3 *later, bvh *out) {
    builder copy = {mane_scratch(call, tree->node_count, sizeof(bvh_node)),
                    mane_scratch(call, tree->leaf_count, sizeof(bvh_leaf)), tree->node_count,
                    tree->leaf_count};
    if (!copy_into(copy, tree)) {
        return false;
    }
    *out = fit(copy, triangles, P, later);
    return true;
}

bool bvh_store(mane_call *call, mane_value *value, const bvh *tree) {
    builder copy = {.nodes = mane_add(call, value, MANE_WHOLE, "bvh_nodes", MANE_I32,
                                      sizeof(bvh_node) / sizeof(int32_t), tree->node_count),
                    .leaves = mane_add(call, value, MANE_WHOLE, "bvh_leaves", MANE_I32,
                                       sizeof(bvh_leaf) / sizeof(int32_t), tree->leaf_count)};
    return copy_into(copy, tree);
}

bvh bvh_view(const mane_call *call, const mane_value *value) {
    return (bvh){array_data(call, value, MANE_WHOLE, "bvh_nodes"),
                 array_data(call, value, MANE_WHOLE, "bvh_leaves"),
                 array_count(call, value, MANE_WHOLE, "bvh_nodes"),
                 array_count(call, value, MANE_WHOLE, "bvh_leaves")};
}
