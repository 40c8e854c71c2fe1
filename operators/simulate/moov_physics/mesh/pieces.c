#include "pieces.h"

#include "values/welding.h"

#include <string.h>

bool find_pieces(mane_call *call, const mesh_view *mesh, mesh_pieces *out) {
    mane_value *value = mane_create(call, MANE_RECORD);
    int32_t *of_point = add_ints(call, value, MANE_WHOLE, "of_point", mesh->point_count);
    /* Each point starts in a set with those in the same place. */
    int32_t *sets = weld_points(call, mesh);
    if (!of_point || !sets) {
        return false;
    }
    for (size_t face = 0; face < mesh->face_count; face++) {
        for (int32_t corner = mesh->offsets[face] + 1; corner < mesh->offsets[face + 1]; corner++) {
            join_sets(sets, mesh->vertices[corner], mesh->vertices[corner - 1]);
        }
    }
    int32_t count = 0;
    for (int32_t i = 0; (size_t)i < mesh->point_count; i++) {
        of_point[i] = sets[i] == i ? count++ : 0;
    }
    for (int32_t i = 0; (size_t)i < mesh->point_count; i++) {
        of_point[i] = of_point[set_of(sets, i)];
    }
    *out = (mesh_pieces){value, of_point, (size_t)count, NULL};
    return true;
}

/* A smaller mesh, and where its points and triangles are in the whole. */
typedef struct excerpt {
    mesh_view mesh;
    int32_t *new_index; /* of each point of the whole, or -1 */
    int32_t *source_points, *source_triangles;
    size_t triangle_count;
} excerpt;

static bool take_points(mane_call *call, const mesh_view *whole, const int32_t *piece_of_point,
                        const uint8_t *chosen, excerpt *out) {
    vec3 *P = mane_scratch(call, whole->point_count, sizeof *P);
    out->new_index = mane_scratch(call, whole->point_count, sizeof(int32_t));
    out->source_points = mane_scratch(call, whole->point_count, sizeof(int32_t));
    if (!P || !out->new_index || !out->source_points) {
        return false;
    }
    size_t count = 0;
    for (size_t i = 0; i < whole->point_count; i++) {
        out->new_index[i] = -1;
        if (chosen[piece_of_point[i]]) {
            P[count] = whole->P[i];
            out->source_points[count] = (int32_t)i;
            out->new_index[i] = (int32_t)count++;
        }
    }
    out->mesh = (mesh_view){.value = whole->value, .point_count = count, .P = P};
    return true;
}

static bool take_faces(mane_call *call, const mesh_view *whole, excerpt *out) {
    int32_t *offsets = mane_scratch(call, whole->face_count + 1, sizeof *offsets);
    int32_t *vertices = mane_scratch(call, whole->corner_count, sizeof *vertices);
    out->source_triangles = mane_scratch(call, whole->corner_count, sizeof(int32_t));
    if (!offsets || !vertices || !out->source_triangles) {
        return false;
    }
    mesh_view *mesh = &out->mesh;
    offsets[0] = 0;
    for (int32_t face = 0; (size_t)face < whole->face_count; face++) {
        int32_t first = whole->offsets[face];
        if (out->new_index[whole->vertices[first]] < 0) {
            continue;
        }
        for (int32_t corner = first; corner < whole->offsets[face + 1]; corner++) {
            vertices[mesh->corner_count++] = out->new_index[whole->vertices[corner]];
            if (corner >= first + 2) {
                out->source_triangles[out->triangle_count++] = corner - 2 * (face + 1);
            }
        }
        offsets[++mesh->face_count] = (int32_t)mesh->corner_count;
    }
    mesh->offsets = offsets;
    mesh->vertices = vertices;
    return true;
}

static bool add_copy(mane_call *call, mane_value *shape, const char *name, const int32_t *from,
                     size_t count) {
    int32_t *copy = add_ints(call, shape, MANE_WHOLE, name, count);
    return copy && memcpy(copy, from, count * sizeof *copy);
}

static mane_value *make_partial_shape(mane_call *call, const mesh_view *mesh,
                                      const mesh_pieces *pieces, const uint8_t *chosen) {
    excerpt some = {0};
    if (!take_points(call, mesh, pieces->of_point, chosen, &some) ||
        !take_faces(call, mesh, &some)) {
        return NULL;
    }
    mane_value *shape = make_collider_shape(call, &some.mesh);
    bool made =
        shape &&
        add_copy(call, shape, "source_points", some.source_points, some.mesh.point_count) &&
        add_copy(call, shape, "source_triangles", some.source_triangles, some.triangle_count);
    return made ? shape : NULL;
}

const mane_value *make_shape_of_pieces(mane_call *call, const mesh_view *mesh,
                                       const mesh_pieces *pieces, const uint8_t *chosen) {
    mane_value *shape = memchr(chosen, 0, pieces->count)
                            ? make_partial_shape(call, mesh, pieces, chosen)
                            : make_collider_shape(call, mesh);
    uint8_t *kept =
        shape ? mane_add(call, shape, MANE_WHOLE, "chosen", MANE_U8, 1, pieces->count) : NULL;
    if (!kept || !mane_refer(call, shape, "pieces", pieces->value)) {
        return NULL;
    }
    memcpy(kept, chosen, pieces->count);
    return shape;
}

mesh_pieces pieces_of_shape(const mane_call *call, const mane_value *shape) {
    const mane_value *value = mane_referred(call, shape, "pieces");
    return (mesh_pieces){value, array_data(call, value, MANE_WHOLE, "of_point"),
                         array_count(call, shape, MANE_WHOLE, "chosen"),
                         array_data(call, shape, MANE_WHOLE, "chosen")};
}
