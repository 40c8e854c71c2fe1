#include "wall.h"

#include "spatial/bvh_leaves.h"
#include "spatial/nearest_on_triangle.h"

/* In cm: what is no further in front of the plane lies in it. */
#define IN_THE_PLANE 0.002f

typedef struct wall_search {
    vec3 place, normal;
    float time, height;
    float nearest;
    wall found;
} wall_search;

/* A face that starts in the plane stops a sliding point by its own plane, not by its foot. */
static void consider_face(wall_search *self, const vec3 corners[3], float u, float v,
                          float distance) {
    vec3 sides[2] = {vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])};
    vec3 nearest = vec3_add_scaled(vec3_add_scaled(corners[0], sides[0], u), sides[1], v);
    wall met = {vec3_scale(nearest, -1 / distance), distance};
    if (vec3_dot(nearest, self->normal) + self->height < IN_THE_PLANE) {
        vec3 face = vec3_normalize_or(vec3_cross(sides[0], sides[1]), met.normal);
        float side = -vec3_dot(face, nearest);
        met = (wall){vec3_scale(face, side < 0 ? -1 : 1), fabsf(side)};
    }
    if (distance < self->nearest && vec3_dot(met.normal, self->normal) < FLATTEST_CREASE) {
        self->nearest = distance;
        self->found = met;
    }
}

static void search_leaf(void *user, const bvh_leaf *from, const bvh_leaf *to) {
    wall_search *self = user;
    vvec3 corners[3];
    vint rises = {0};
    for (int k = 0; k < 3; k++) {
        corners[k] = vvec3_sub(leaf_corners(from, to, k, self->time), vvec3_all(self->place));
        rises |= vvec3_dot(corners[k], vvec3_all(self->normal)) + self->height > IN_THE_PLANE;
    }
    if (!vint_any(rises)) {
        return;
    }
    triangle_point near = nearest_on_triangle(corners[0], corners[1], corners[2]);
    vfloat distance = vfloat_sqrt(near.distance_squared);
    for (uint32_t slots = vint_bits(rises & (distance < self->nearest) & (distance > ON_SURFACE));
         slots; slots &= slots - 1) {
        size_t slot = (size_t)__builtin_ctz(slots);
        const vec3 face[3] = {vvec3_lane(&corners[0], slot), vvec3_lane(&corners[1], slot),
                              vvec3_lane(&corners[2], slot)};
        consider_face(self, face, near.u[slot], near.v[slot], distance[slot]);
    }
}

wall find_wall(const collider *mesh, vec3 place, float time, vec3 normal, float height,
               float sight) {
    wall_search self = {searched_place(mesh, place, time), normal, time, height, .nearest = sight};
    vec3 margin = {sight, sight, sight};
    bvh_visit_leaves(searched_tree_from(mesh), &mesh->tree_to, (const float[]){time, time},
                     (bounds){vec3_sub(self.place, margin), vec3_add(self.place, margin)},
                     search_leaf, &self);
    return self.found;
}
