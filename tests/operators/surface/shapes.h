/* Meshes, motions and measurements for the tests of the surface operators. */
#ifndef MANE_TESTS_SHAPES_H
#define MANE_TESTS_SHAPES_H

#include "harness.h"

/* The members of a `transform` node's "params": one rigid motion, at once or keyed over frames 1 to
 * 5. rigid_point() and rigid_vector() are the whole of it, worked out separately. */
#define RIGID "'rotate': [25, -140, 70], 'translate': [3, -8, 5]"
#define RIGID_BY_FRAME_5                                                                           \
    "'rotate': {'keys': [[1, [0, 0, 0]], [5, [25, -140, 70]]]},"                                   \
    "'translate': {'keys': [[1, [0, 0, 0]], [5, [3, -8, 5]]]}"

vec3 rigid_point(vec3 point);
vec3 rigid_vector(vec3 vector);

/* Where a point has gone at time t, which runs from 0 to 1. */
typedef vec3 deformation(vec3 point, float t);

/* Leaves points where they are. */
vec3 still(vec3 point, float t);

/* Rolls the plane y = 0 up about the z direction, into a cylinder of radius 4 at t = 1. */
vec3 rolled(vec3 point, float t);

/* The output of a graph of one node. */
const mane_value *make(const char *op, const char *params);

/* Writes the faces and points of a mesh as an animation over frames 1 to `frame_count`. */
void write_animation(const char *path, const mane_value *mesh, deformation *deform,
                     int frame_count);

/* Concave, doubled, flipped, branching, flat and repeated faces, a lone needle and a lone point. */
void write_dirty_mesh(const char *path);

/* By trying every triangle of a fan of each face, in double precision. */
double distance_to_mesh(const mane_value *mesh, vec3 point);

/* The volume enclosed; negative when the faces look inwards. */
double volume_of(const mane_value *mesh);

/* Whether it is closed and consistently wound: each edge occurs once in each direction. */
bool is_closed(const mane_value *mesh);

/* The longest side of the bounds. */
float size_of(const mane_value *value);

vec3 frame_axis(const mane_value *value, const char *domain, size_t index, vec3 axis);

/* The index of each id from 0 to `limit`, or -1. */
const int32_t *index_by_id(const mane_value *value, const char *domain, size_t limit);

/* The farthest that a point of one value lies from the same point of the other. */
float farthest_apart(const mane_value *a, const mane_value *b);

/* Asserts that `moved` is `rest` after RIGID: points, and root frames on `domain` unless NULL. */
void assert_moved_rigidly(const mane_value *rest, const mane_value *moved, const char *domain,
                          float tolerance);

#define assert_at(actual, x, y, z) assert_near(vec3_distance(actual, (vec3){x, y, z}), 0, 1e-5)

#endif
