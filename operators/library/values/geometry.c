#include "values/geometry.h"

#include <string.h>

bool value_is(const mane_call *call, const mane_value *value, const char *type) {
    return value && strcmp(mane_type_of(call, value), type) == 0;
}

const void *array_data(const mane_call *call, const mane_value *value, const char *domain,
                       const char *name) {
    const mane_array *array = mane_get(call, value, domain, name);
    return array ? array->data : NULL;
}

size_t array_count(const mane_call *call, const mane_value *value, const char *domain,
                   const char *name) {
    const mane_array *array = mane_get(call, value, domain, name);
    return array ? array->count : 0;
}

double array_number(const mane_array *array, size_t index) {
    switch (array->scalar) {
    case MANE_F32:
        return ((const float *)array->data)[index];
    case MANE_I32:
        return ((const int32_t *)array->data)[index];
    case MANE_F64:
        return ((const double *)array->data)[index];
    case MANE_I64:
        return (double)((const int64_t *)array->data)[index];
    default:
        return ((const uint8_t *)array->data)[index];
    }
}

mesh_view view_mesh(const mane_call *call, const mane_value *value) {
    return (mesh_view){
        .value = value,
        .point_count = array_count(call, value, MANE_POINT, "P"),
        .face_count = array_count(call, value, MANE_WHOLE, "offsets") - 1,
        .corner_count = array_count(call, value, MANE_WHOLE, "vertices"),
        .offsets = array_data(call, value, MANE_WHOLE, "offsets"),
        .vertices = array_data(call, value, MANE_WHOLE, "vertices"),
        .P = array_data(call, value, MANE_POINT, "P"),
        .uv = array_data(call, value, MANE_CORNER, "uv"),
    };
}

curves_view view_curves(const mane_call *call, const mane_value *value) {
    return (curves_view){
        .value = value,
        .curve_count = array_count(call, value, MANE_WHOLE, "offsets") - 1,
        .point_count = array_count(call, value, MANE_POINT, "P"),
        .offsets = array_data(call, value, MANE_WHOLE, "offsets"),
        .P = array_data(call, value, MANE_POINT, "P"),
        .width = array_data(call, value, MANE_POINT, "width"),
        .id = array_data(call, value, MANE_CURVE, "id"),
        .root_frame = array_data(call, value, MANE_CURVE, "root_frame"),
        .root_uv = array_data(call, value, MANE_CURVE, "root_uv"),
        .part = array_data(call, value, MANE_CURVE, "part"),
        .mesh = mane_referred(call, value, "mesh"),
    };
}

static matrix get_matrix(const mane_call *call, const mane_value *value, const char *name) {
    const mane_array *numbers = mane_get(call, value, MANE_WHOLE, name);
    return numbers && numbers->scalar == MANE_F32 && numbers->count * numbers->components == 16
               ? matrix_of_floats(numbers->data)
               : MATRIX_IDENTITY;
}

static bool set_matrix(mane_call *call, mane_value *value, const char *name, const matrix *to) {
    float *numbers = add_floats(call, value, MANE_WHOLE, name, 16);
    for (int i = 0; numbers && i < 16; i++) {
        numbers[i] = (float)to->m[i / 4][i % 4];
    }
    return numbers != NULL;
}

matrix mesh_matrix(const mane_call *call, const mane_value *mesh) {
    return get_matrix(call, mesh, "matrix");
}

bool set_mesh_matrix(mane_call *call, mane_value *mesh, const matrix *own_space) {
    return set_matrix(call, mesh, "matrix", own_space);
}

bool is_mirrored(const mane_call *call, const mane_value *mesh) {
    matrix own_space = mesh_matrix(call, mesh);
    return matrix_determinant(&own_space) < 0;
}

matrix rest_matrix(const mane_call *call, const mane_value *geometry) {
    return get_matrix(call, geometry, REST_MATRIX);
}

bool set_rest_matrix(mane_call *call, mane_value *geometry, const matrix *own_space) {
    return set_matrix(call, geometry, REST_MATRIX, own_space);
}

matrix scene_conversion(const mane_scene *scene, double units_per_cm, mane_axis up) {
    double s = scene->units_per_cm / units_per_cm;
    s = fabs(s - 1) < 1e-12 ? 1 : s;
    if (up == scene->up) {
        return (matrix){{{s, 0, 0, 0}, {0, s, 0, 0}, {0, 0, s, 0}, {0, 0, 0, 1}}};
    }
    double t = up == MANE_AXIS_Y ? s : -s; /* a quarter turn about x */
    return (matrix){{{s, 0, 0, 0}, {0, 0, t, 0}, {0, -t, 0, 0}, {0, 0, 0, 1}}};
}
