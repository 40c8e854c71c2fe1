/* What lasts while a collider deforms. */
#include "collider.h"

#include "values/attributes.h"

#include <string.h>

mane_value *make_collider_shape(mane_call *call, const mesh_view *mesh) {
    mesh_parts found;
    if (!find_parts(call, mesh, &found)) {
        return NULL;
    }
    size_t count = found.split.count;
    mane_value *shape = mane_create(call, MANE_RECORD);
    bvh tree;
    bool done = keep_table(call, shape, "opposite", found.opposite, 3 * count, sizeof(int32_t)) &&
                keep_table(call, shape, "triangles", found.split.points, count, sizeof(triangle)) &&
                keep_table(call, shape, "parts", found.parts, count, sizeof(int32_t)) &&
                add_copy(call, shape, MANE_WHOLE, "solid", MANE_U8, 1, found.solid, count) &&
                bvh_build(call, found.split.points, count, mesh->P, &tree) &&
                bvh_store(call, shape, &tree) && mane_refer(call, shape, "mesh", mesh->value);
    return done ? shape : NULL;
}

static bool same_ints(const int32_t *a, const int32_t *b, size_t count) {
    return a == b || memcmp(a, b, count * sizeof *a) == 0;
}

bool same_faces(const mesh_view *a, const mesh_view *b) {
    return a->point_count == b->point_count && a->face_count == b->face_count &&
           same_ints(a->offsets, b->offsets, b->face_count + 1) &&
           same_ints(a->vertices, b->vertices, b->corner_count);
}

bool shape_fits(const mane_call *call, const mane_value *shape, const mesh_view *mesh) {
    mesh_view made_from = view_mesh(call, mane_referred(call, shape, "mesh"));
    return same_faces(&made_from, mesh);
}
