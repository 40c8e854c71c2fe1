/* A bounding volume hierarchy over triangles. It is two flat arrays without pointers, so a value
 * can keep it. Nearest points depend on the triangles alone, never on the tree's shape or on a
 * hint. Queries may run on any number of threads at once. */
#ifndef MANE_SPATIAL_BVH_H
#define MANE_SPATIAL_BVH_H

#include "math/bounds.h"
#include "values/triangulate.h"

#define BVH_WIDTH 4
/* No tree has more levels of nodes. */
#define BVH_DEEPEST 42
/* Slack for rounding, so that a box is never culled when a triangle in it could tie with the
 * best. */
#define BVH_ROUNDING_ALLOWANCE 1.00001f

/* A child is a later node, or leaf ~child when negative. An absent one has an inverted box. */
typedef struct bvh_node {
    float low[3][BVH_WIDTH], high[3][BVH_WIDTH];
    int32_t child[BVH_WIDTH];
} bvh_node;

/* Triangles in rising order; the last is repeated to fill the leaf. */
typedef struct bvh_leaf {
    float corner[3][3][BVH_WIDTH];
    int32_t triangle[BVH_WIDTH];
} bvh_leaf;

static inline size_t triangles_in(const bvh_leaf *leaf) {
    size_t count = 1;
    while (count < BVH_WIDTH && leaf->triangle[count] != leaf->triangle[count - 1]) {
        count++;
    }
    return count;
}

typedef struct bvh {
    const bvh_node *nodes; /* the root first; none without triangles */
    const bvh_leaf *leaves;
    size_t node_count, leaf_count;
} bvh;

typedef struct bvh_hit {
    int32_t triangle;
    float weights[3]; /* of the triangle's corners */
    vec3 point;
    float distance_squared;
    int32_t leaf; /* see bvh_closest() */
} bvh_hit;

/* Builds the tree in scratch memory. */
bool bvh_build(mane_call *call, const triangle *triangles, size_t count, const vec3 *P, bvh *out);

/* A copy of `tree`, in scratch memory, refitted to the positions P. If `later` is not NULL, the
 * boxes also bound each triangle's linear motion from P to those positions. */
bool bvh_refit(mane_call *call, const bvh *tree, const triangle *triangles, const vec3 *P,
               const vec3 *later, bvh *out);

/* Copies the tree into a value under construction, which can hold one. */
bool bvh_store(mane_call *call, mane_value *value, const bvh *tree);
bvh bvh_view(const mane_call *call, const mane_value *value);

/* Finds the closest point within `radius`, which may be INFINITY. Ties go to the lowest triangle
 * index. Returns false, leaving `hit` unchanged, when there is none. The earlier answer in `hit`
 * seeds the search, which speeds up coherent queries; zero `hit` before the first. */
bool bvh_closest(const bvh *tree, vec3 point, float radius, bvh_hit *hit);

/* The same for a mesh interpolated linearly, by `blend`, between two refits of one tree. */
bool bvh_closest_between(const bvh *from, const bvh *to, float blend, vec3 point, float radius,
                         bvh_hit *hit);

/* A ball clipped by a plane: the points p in it with dot(p - centre, normal) > -depth. */
typedef struct bvh_half_ball {
    vec3 centre, normal;
    float depth;
    float least, largest; /* the radii of interest */
} bvh_half_ball;

/* A radius at which the clipped ball contains no triangle, or 0. It is conservative, seldom the
 * largest such radius, and depends on the tree's shape. `from` and `to` may be one tree. */
float bvh_open_radius(const bvh *from, const bvh *to, float blend, const bvh_half_ball *wanted);

/* Gets one leaf of two refits. */
typedef void bvh_leaf_fn(void *user, const bvh_leaf *from, const bvh_leaf *to);

/* Visits each leaf whose box touches `box` at some time between two blends from one refit to the
 * other. `from` and `to` may be one tree. */
void bvh_visit_leaves(const bvh *from, const bvh *to, const float blends[2], bounds box,
                      bvh_leaf_fn *visit, void *user);

/* Lists the triangles of each leaf whose box touches `box`, as many as fit, and returns how many
 * there are. They include every triangle that touches it, in an order that follows the tree. */
size_t bvh_overlap(const bvh *tree, bounds box, int32_t *triangles, size_t capacity);

#endif
