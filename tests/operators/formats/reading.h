/* What the tests of the file formats share. `params` is "" or more members, as in "'up': 'z'". */
#ifndef MANE_TESTS_READING_H
#define MANE_TESTS_READING_H

#include "harness.h"

#include <string.h>

/* Written by the Alembic library, with samples at frames 1, 2, 5, 6, 9 and 10. /rig stacks every
 * kind of turn; /rig/mirror is a mirroring matrix over the polygons `skin`, with indexed UVs, and
 * the curves `fur`, whose topology changes; /rig/mirror/free inherits nothing, and holds the
 * subdivision mesh `cage`. /other/copy is an instance of /rig/mirror. */
#define HIERARCHY_ABC MANE_SOURCE_FOLDER "/tests/operators/formats/hierarchy.abc"

/* A graph whose node `file` is read_mesh or read_curves, as `kind` is "mesh" or "curves". */
mane_graph *reader_in(const char *scene, const char *kind, const char *path, const char *params);

const mane_value *mesh_from(const char *path, const char *params, double frame);
const mane_value *curves_from(const char *path, const char *params, double frame);
const char *read_error(const char *kind, const char *path, const char *params);

/* A graph that writes node `file`, read from `from`, to `to` over the scene's frames. */
mane_graph *copier(const char *scene, const char *kind, const char *from, const char *to,
                   const char *params);

/* Frames 1 to 4 of two strands, and of a quad and a triangle, with attributes of every kind. Their
 * first point is at x = frame^2. */
void write_moving_curves(const char *path);
void write_moving_mesh(const char *path);

/* A glTF file with one buffer: a strip of four points, skinned to two joints, with a sparse morph
 * target and three clips. `edit` replaces the first `find` in its JSON, unless they are NULL. */
void write_rig(const char *path, const char *find, const char *edit);

void assert_same_array(const mane_value *a, const mane_value *b, const char *domain,
                       const char *name);

#define assert_point(value, index, want_x, want_y, want_z)                                         \
    do {                                                                                           \
        vec3 found = points_of(value)[index];                                                      \
        assert_near(found.x, want_x, 1e-4);                                                        \
        assert_near(found.y, want_y, 1e-4);                                                        \
        assert_near(found.z, want_z, 1e-4);                                                        \
    } while (0)

#define assert_ints(value, domain, name, ...)                                                      \
    do {                                                                                           \
        const int32_t wanted[] = {__VA_ARGS__};                                                    \
        ck_assert_uint_eq(count_of(value, domain, name), MANE_COUNT(wanted));                      \
        ck_assert(memcmp(ints_of(value, domain, name), wanted, sizeof wanted) == 0);               \
    } while (0)

#endif
