#include "read/objects.h"

#include "read/join.h"
#include "read/strands.h"
#include "values/move.h"

typedef struct object {
    const mane_value *geometry;
    matrix world;
} object;

mane_value *create_wanted(const source *file) {
    return mane_create(file->call, file->wants_mesh ? MANE_MESH : MANE_CURVES);
}

/* ---- Checking -------------------------------------------------------------------------------- */

static bool check_offsets(const source *file, const mane_array *array, size_t total) {
    const char *element = file->wants_mesh ? "face" : "strand";
    const char *parts = file->wants_mesh ? "vertices" : "points";
    const int32_t *offsets = array->data;
    if (array->count == 0 || offsets[0] != 0) {
        return fail_source(file, "`offsets` must start with 0");
    }
    for (size_t i = 0; i + 1 < array->count; i++) {
        if (offsets[i + 1] < offsets[i]) {
            return fail_source(file, "`offsets` fall from %d to %d at %s %zu; they must rise",
                               offsets[i], offsets[i + 1], element, i);
        }
    }
    return (size_t)offsets[array->count - 1] == total ||
           fail_source(file, "by their offsets the %ss have %d %s in all, but there are %zu",
                       element, offsets[array->count - 1], parts, total);
}

static bool check_vertices(const source *file, const mesh_view *mesh) {
    for (size_t face = 0; face < mesh->face_count; face++) {
        for (int32_t corner = mesh->offsets[face]; corner < mesh->offsets[face + 1]; corner++) {
            if ((size_t)mesh->vertices[corner] >= mesh->point_count) {
                return fail_source(file, "face %zu uses point %d, but there are %zu points", face,
                                   mesh->vertices[corner], mesh->point_count);
            }
        }
    }
    return true;
}

static bool check_attribute(const source *file, const mane_value *geometry,
                            const mane_attribute *attribute) {
    mane_call *call = file->call;
    const mane_array *array = attribute->array;
    const char *domain = attribute->domain;
    const known_attribute *known = find_known_attribute(domain, attribute->name);
    if (known && (known->scalar != array->scalar || known->components != array->components)) {
        return fail_source(file, "`%s` must have %u %s for each element", known->name,
                           known->components, is_float(known->scalar) ? "float" : "integer");
    }
    size_t expected = array->count;
    if (strcmp(domain, MANE_POINT) == 0) {
        expected = array_count(call, geometry, MANE_POINT, "P");
    } else if (strcmp(domain, MANE_CORNER) == 0) {
        expected = array_count(call, geometry, MANE_WHOLE, "vertices");
    } else if (strcmp(domain, MANE_FACE) == 0 || strcmp(domain, MANE_CURVE) == 0) {
        expected = array_count(call, geometry, MANE_WHOLE, "offsets") - 1;
    } else if (known && strcmp(known->name, "matrix") == 0 && array->count != 16) {
        return fail_source(file, "`matrix` has %zu numbers and needs 16", array->count);
    }
    return array->count == expected ||
           fail_source(file, "%s attribute `%s` has %zu values for %zu %ss", domain,
                       attribute->name, array->count, expected, domain);
}

bool check_geometry(const source *file, const mane_value *geometry) {
    mane_call *call = file->call;
    const mane_array *offsets = mane_get(call, geometry, MANE_WHOLE, "offsets");
    const mane_array *points = mane_get(call, geometry, MANE_POINT, "P");
    const mane_array *parts =
        file->wants_mesh ? mane_get(call, geometry, MANE_WHOLE, "vertices") : points;
    if (!offsets || !points || !parts) {
        return fail_source(file, "%s is missing",
                           !points    ? "point attribute `P`"
                           : !offsets ? "`offsets`"
                                      : "`vertices`");
    }
    if (!check_offsets(file, offsets, parts->count)) {
        return false;
    }
    const mane_attribute *attribute;
    for (size_t a = 0; (attribute = mane_attribute_at(call, geometry, a)); a++) {
        if (!check_attribute(file, geometry, attribute)) {
            return false;
        }
    }
    mesh_view mesh = view_mesh(call, geometry);
    return !file->wants_mesh || check_vertices(file, &mesh);
}

bool add_object(source *file, const mane_value *geometry, const matrix *world) {
    object added = {geometry, world ? *world : MATRIX_IDENTITY};
    return geometry && check_geometry(file, geometry) &&
           list_append(file->call, &file->objects, &added, 1, sizeof added);
}

/* ---- Placing --------------------------------------------------------------------------------- */

matrix conversion_of(const source *file) {
    return scene_conversion(file->call->scene, 1 / file->cm_per_unit, file->up);
}

static bool is_identity(const matrix *a) {
    for (int i = 0; i < 16; i++) {
        if (a->m[i / 4][i % 4] != (i % 5 == 0)) {
            return false;
        }
    }
    return true;
}

/* A mesh's object space is converted too, so a change of units or axes alone leaves `matrix` the
 * identity. */
static bool record_own_space(mane_call *call, mane_value *mesh, const matrix *to_scene,
                             const matrix *conversion) {
    matrix back = MATRIX_IDENTITY;
    matrix_invert(conversion, &back);
    matrix own_space = mesh_matrix(call, mesh);
    own_space = matrix_mul(&own_space, &back);
    own_space = matrix_mul(to_scene, &own_space);
    return set_mesh_matrix(call, mesh, &own_space);
}

static mane_value *place_object(const source *file, const object *from) {
    mane_call *call = file->call;
    matrix conversion = conversion_of(file);
    matrix to_scene = matrix_mul(&conversion, &from->world);
    bool moves = !is_identity(&to_scene);
    mane_value *placed = mane_copy(call, from->geometry);
    if (!placed || !spread_strand_widths(call, placed)) {
        return NULL;
    }
    placed = moves ? convert_geometry(call, placed, &to_scene) : placed;
    bool has_own_space = file->wants_mesh && (!is_identity(&from->world) ||
                                              mane_get(call, placed, MANE_WHOLE, "matrix"));
    if (!placed ||
        (moves && has_own_space && !record_own_space(call, placed, &to_scene, &conversion))) {
        return NULL;
    }
    return file->wants_mesh || add_default_width(call, placed) ? placed : NULL;
}

mane_value *join_objects(source *file) {
    const object *objects = file->objects.items;
    size_t count = file->objects.count;
    if (count == 0) {
        fail_no_object(file);
        return NULL;
    }
    const mane_value **parts = mane_scratch(file->call, count, sizeof(const mane_value *));
    for (size_t i = 0; i < count; i++) {
        if (!parts || !(parts[i] = place_object(file, &objects[i]))) {
            return NULL;
        }
    }
    return join_values(file->call, parts, count);
}
