/* Typed views of the built-in values that mane/geometry.h describes. Inputs have passed their
 * type's validation, so taking a view cannot fail. */
#ifndef MANE_VALUES_GEOMETRY_H
#define MANE_VALUES_GEOMETRY_H

#include "mane/geometry.h"
#include "math/matrix.h"
#include "math/vec.h"

#define DEFAULT_WIDTH_CM 0.01

#define REST_ROOT "rest_root"
#define REST_ROOT_FRAME "rest_root_frame"
#define REST_MATRIX "rest_matrix"

typedef struct mesh_view {
    const mane_value *value;
    size_t point_count, face_count, corner_count;
    const int32_t *offsets;
    const int32_t *vertices;
    const vec3 *P;
    const vec2 *uv; /* per corner, or NULL */
} mesh_view;

typedef struct curves_view {
    const mane_value *value;
    size_t curve_count, point_count;
    const int32_t *offsets;
    const vec3 *P; /* NULL while the value is pending */
    /* Each of these may be NULL. */
    const vec3 *roots; /* for whoever has gathered them */
    const float *width;
    const int32_t *id;
    const quat *root_frame;
    const vec2 *root_uv;
    const int32_t *part;
    const mane_value *mesh;
} curves_view;

mesh_view view_mesh(const mane_call *call, const mane_value *value);
curves_view view_curves(const mane_call *call, const mane_value *value);

static inline int32_t curve_id(const curves_view *curves, size_t curve) {
    return curves->id ? curves->id[curve] : (int32_t)curve;
}

static inline size_t curve_point_count(const curves_view *curves, size_t curve) {
    return (size_t)(curves->offsets[curve + 1] - curves->offsets[curve]);
}

bool value_is(const mane_call *call, const mane_value *value, const char *type);

/* An array's data, or NULL when the value lacks it. */
const void *array_data(const mane_call *call, const mane_value *value, const char *domain,
                       const char *name);

/* An array's count, or 0 when the value lacks it. */
size_t array_count(const mane_call *call, const mane_value *value, const char *domain,
                   const char *name);

/* Any array's scalar as a number; `index` counts scalars, not elements. */
double array_number(const mane_array *array, size_t index);

static inline vec3 *add_vec3s(mane_call *call, mane_value *value, const char *domain,
                              const char *name, size_t count) {
    return mane_add(call, value, domain, name, MANE_F32, 3, count);
}

static inline float *add_floats(mane_call *call, mane_value *value, const char *domain,
                                const char *name, size_t count) {
    return mane_add(call, value, domain, name, MANE_F32, 1, count);
}

static inline int32_t *add_ints(mane_call *call, mane_value *value, const char *domain,
                                const char *name, size_t count) {
    return mane_add(call, value, domain, name, MANE_I32, 1, count);
}

/* The identity for a mesh that has none. */
matrix mesh_matrix(const mane_call *call, const mane_value *mesh);
bool set_mesh_matrix(mane_call *call, mane_value *mesh, const matrix *own_space);

bool is_mirrored(const mane_call *call, const mane_value *mesh);

/* The same for the matrix of the rest pose of roots or curves. */
matrix rest_matrix(const mane_call *call, const mane_value *geometry);
bool set_rest_matrix(mane_call *call, mane_value *geometry, const matrix *own_space);

/* From other units and another up axis to the scene's. */
matrix scene_conversion(const mane_scene *scene, double units_per_cm, mane_axis up);

static inline vec3 scene_up(const mane_scene *scene) {
    return scene->up == MANE_AXIS_Z ? (vec3){0, 0, 1} : (vec3){0, 1, 0};
}

static inline vec3 param_vec3(mane_call *call, const char *name) {
    return vec3_from_doubles(mane_param_vec3(call, name));
}

static inline float param_float(mane_call *call, const char *name) {
    return (float)mane_param_float(call, name);
}

#endif
