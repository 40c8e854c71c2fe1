/* Queries of the hierarchy, four boxes or four triangles at a time. */
#include "spatial/bvh.h"

#include "spatial/bvh_leaves.h"
#include "spatial/nearest_on_triangle.h"

/* Three entries wait on each level. */
#define STACK_SIZE (3 * BVH_DEEPEST + 2)
/* Bounds the cost of bvh_open_radius(): after PATIENCE nodes and leaves, each further visit shrinks
 * the radius by a constant factor. */
#define PATIENCE 32
#define GIVING_UP 0.85f

/* `moves` is a compile-time constant at each use, so a static mesh pays nothing for
 * interpolation. */
typedef struct source {
    const bvh *from, *to;
    float blend;
    bool moves;
} source;

typedef struct search {
    vvec3 point;
    float distance_squared, u, v;
    int32_t triangle, leaf, slot;
} search;

typedef struct pending {
    int32_t child;
    float distance_squared;
} pending;

LANE_INLINE vvec3 blended(source mesh, const float (*from)[BVH_WIDTH],
                          const float (*to)[BVH_WIDTH]) {
    return mesh.moves ? vvec3_lerp(load_vectors(from), load_vectors(to), vfloat_all(mesh.blend))
                      : load_vectors(from);
}

LANE_INLINE vvec3 corners_of(source mesh, int32_t leaf, int corner) {
    return blended(mesh, mesh.from->leaves[leaf].corner[corner],
                   mesh.to->leaves[leaf].corner[corner]);
}

LANE_INLINE void search_leaf(source mesh, int32_t index, search *best) {
    const bvh_leaf *leaf = &mesh.from->leaves[index];
    triangle_point near = nearest_on_triangle(vvec3_sub(corners_of(mesh, index, 0), best->point),
                                              vvec3_sub(corners_of(mesh, index, 1), best->point),
                                              vvec3_sub(corners_of(mesh, index, 2), best->point));
    uint32_t slots = vint_bits(near.distance_squared <= best->distance_squared);
    for (; slots; slots &= slots - 1) {
        int slot = __builtin_ctz(slots);
        float squared = near.distance_squared[slot];
        if (squared < best->distance_squared ||
            (squared == best->distance_squared && leaf->triangle[slot] < best->triangle)) {
            *best = (search){best->point,          squared, near.u[slot], near.v[slot],
                             leaf->triangle[slot], index,   slot};
        }
    }
}

LANE_INLINE vfloat squared_to_children(source mesh, int32_t index, vvec3 point) {
    const bvh_node *node = &mesh.from->nodes[index];
    const bvh_node *later = &mesh.to->nodes[index];
    vvec3 below = vvec3_sub(blended(mesh, node->low, later->low), point);
    vvec3 above = vvec3_sub(point, blended(mesh, node->high, later->high));
    vvec3 gap = vvec3_max((vvec3){0}, vvec3_max(below, above));
    return vvec3_dot(gap, gap);
}

/* Pushes the children within reach, the nearest last. Returns the new top of the stack. */
LANE_INLINE pending *push_children(source mesh, int32_t index, const search *best, pending *top) {
    const bvh_node *node = &mesh.from->nodes[index];
    vfloat squared = squared_to_children(mesh, index, best->point);
    uint32_t slots = vint_bits((squared <= best->distance_squared * BVH_ROUNDING_ALLOWANCE) &
                               (squared < INFINITY));
    const pending *first = top;
    for (; slots; slots &= slots - 1) {
        int slot = __builtin_ctz(slots);
        pending *at = top++;
        for (; at > first && at[-1].distance_squared < squared[slot]; at--) {
            at[0] = at[-1];
        }
        *at = (pending){node->child[slot], squared[slot]};
    }
    return top;
}

LANE_INLINE bvh_hit hit_of(source mesh, const search *best) {
    bvh_hit hit = {.triangle = best->triangle,
                   .weights = {max_float(1 - best->u - best->v, 0), best->u, best->v},
                   .distance_squared = best->distance_squared,
                   .leaf = best->leaf};
    for (int corner = 0; corner < 3; corner++) {
        vvec3 corners = corners_of(mesh, best->leaf, corner);
        hit.point = vec3_add_scaled(hit.point, vvec3_lane(&corners, (size_t)best->slot),
                                    hit.weights[corner]);
    }
    return hit;
}

LANE_INLINE bool closest(source mesh, vec3 point, float radius, bvh_hit *hit) {
    if (mesh.from->node_count == 0) {
        return false;
    }
    search best = {
        .point = vvec3_all(point), .distance_squared = radius * radius, .triangle = INT32_MAX};
    pending stack[STACK_SIZE];
    pending *top = stack;
    *top++ = (pending){0, 0};
    int32_t first_leaf = hit->leaf;
    search_leaf(mesh, first_leaf, &best);
    while (top > stack) {
        pending next = *--top;
        if (next.distance_squared > best.distance_squared * BVH_ROUNDING_ALLOWANCE) {
            continue;
        }
        if (next.child >= 0) {
            top = push_children(mesh, next.child, &best, top);
        } else if (~next.child != first_leaf) {
            search_leaf(mesh, ~next.child, &best);
        }
    }
    if (best.triangle == INT32_MAX) {
        return false;
    }
    *hit = hit_of(mesh, &best);
    return true;
}

bool bvh_closest(const bvh *tree, vec3 point, float radius, bvh_hit *hit) {
    return closest((source){tree, tree, 0, false}, point, radius, hit);
}

bool bvh_closest_between(const bvh *from, const bvh *to, float blend, vec3 point, float radius,
                         bvh_hit *hit) {
    return closest((source){from, to, blend, true}, point, radius, hit);
}

LANE_INLINE uint32_t children_in_front(source mesh, int32_t index, vvec3 normal, float offset) {
    const bvh_node *node = &mesh.from->nodes[index];
    const bvh_node *later = &mesh.to->nodes[index];
    vvec3 low = blended(mesh, node->low, later->low);
    vvec3 high = blended(mesh, node->high, later->high);
    return vint_bits(vfloat_max(low.x * normal.x, high.x * normal.x) +
                         vfloat_max(low.y * normal.y, high.y * normal.y) +
                         vfloat_max(low.z * normal.z, high.z * normal.z) >
                     offset);
}

LANE_INLINE bool leaf_is_in_front(source mesh, int32_t leaf, vvec3 normal, float offset) {
    return vint_any(vfloat_max(vfloat_max(vvec3_dot(corners_of(mesh, leaf, 0), normal),
                                          vvec3_dot(corners_of(mesh, leaf, 1), normal)),
                               vvec3_dot(corners_of(mesh, leaf, 2), normal)) > offset);
}

LANE_INLINE float open_radius(source mesh, const bvh_half_ball *wanted) {
    vvec3 centre = vvec3_all(wanted->centre);
    vvec3 normal = vvec3_all(wanted->normal);
    float offset = vec3_dot(wanted->centre, wanted->normal) - wanted->depth;
    float squared = wanted->largest * wanted->largest;
    float least = wanted->least * wanted->least;
    int visits = 0;
    pending stack[STACK_SIZE];
    pending *top = stack;
    *top = (pending){0, 0};
    for (top += mesh.from->node_count > 0; top > stack && squared > least;) {
        pending next = *--top;
        if (next.distance_squared >= squared) {
            continue;
        }
        squared *= ++visits > PATIENCE ? GIVING_UP * GIVING_UP : 1;
        if (next.child < 0) {
            bool blocks = leaf_is_in_front(mesh, ~next.child, normal, offset);
            squared = blocks ? min_float(next.distance_squared, squared) : squared;
            continue;
        }
        vfloat distances = squared_to_children(mesh, next.child, centre);
        uint32_t slots =
            vint_bits(distances < squared) & children_in_front(mesh, next.child, normal, offset);
        for (; slots; slots &= slots - 1) {
            int slot = __builtin_ctz(slots);
            *top++ = (pending){mesh.from->nodes[next.child].child[slot], distances[slot]};
        }
    }
    return squared > least ? sqrtf(squared) : 0;
}

float bvh_open_radius(const bvh *from, const bvh *to, float blend, const bvh_half_ball *wanted) {
    return from == to ? open_radius((source){from, to, 0, false}, wanted)
                      : open_radius((source){from, to, blend, true}, wanted);
}

LANE_INLINE uint32_t children_touching(source mesh, float later_blend, int32_t index, bounds box) {
    const bvh_node *node = &mesh.from->nodes[index];
    const bvh_node *moved = &mesh.to->nodes[index];
    vvec3 low = blended(mesh, node->low, moved->low);
    vvec3 high = blended(mesh, node->high, moved->high);
    if (mesh.moves) {
        mesh.blend = later_blend;
        low = vvec3_min(low, blended(mesh, node->low, moved->low));
        high = vvec3_max(high, blended(mesh, node->high, moved->high));
    }
    return vint_bits((low.x <= box.high.x) & (low.y <= box.high.y) & (low.z <= box.high.z) &
                     (high.x >= box.low.x) & (high.y >= box.low.y) & (high.z >= box.low.z) &
                     (low.x <= high.x));
}

LANE_INLINE void visit_leaves(source mesh, float later_blend, bounds box, bvh_leaf_fn *visit,
                              void *user) {
    int32_t stack[STACK_SIZE];
    stack[0] = 0;
    for (size_t top = mesh.from->node_count > 0; top > 0;) {
        int32_t next = stack[--top];
        if (next < 0) {
            visit(user, &mesh.from->leaves[~next], &mesh.to->leaves[~next]);
            continue;
        }
        for (uint32_t slots = children_touching(mesh, later_blend, next, box); slots;
             slots &= slots - 1) {
            stack[top++] = mesh.from->nodes[next].child[__builtin_ctz(slots)];
        }
    }
}

void bvh_visit_leaves(const bvh *from, const bvh *to, const float blends[2], bounds box,
                      bvh_leaf_fn *visit, void *user) {
    if (from == to) {
        visit_leaves((source){from, to, 0, false}, 0, box, visit, user);
    } else {
        visit_leaves((source){from, to, blends[0], true}, blends[1], box, visit, user);
    }
}

typedef struct listing {
    int32_t *triangles;
    size_t count, capacity;
} listing;

static void list_leaf(void *user, const bvh_leaf *leaf, const bvh_leaf *same) {
    (void)same;
    listing *list = user;
    for (size_t slot = 0; slot < triangles_in(leaf); slot++, list->count++) {
        if (list->count < list->capacity) {
            list->triangles[list->count] = leaf->triangle[slot];
        }
    }
}

size_t bvh_overlap(const bvh *tree, bounds box, int32_t *triangles, size_t capacity) {
    listing list = {triangles, 0, capacity};
    visit_leaves((source){tree, tree, 0, false}, 0, box, list_leaf, &list);
    return list.count;
}
