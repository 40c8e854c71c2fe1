/* `transform` moves geometry by its parameters, and `fit` scales it to a size. */
#include "math/bounds.h"
#include "math/portable_math.h"
#include "values/move.h"

static bool output_moved(mane_call *call, const matrix *by) {
    const mane_value *moved = move_geometry(call, mane_input(call, "geometry"), by);
    return moved && mane_output(call, "geometry", moved);
}

static matrix axis_rotation(int axis, double degrees) {
    sine_cosine angle = portable_sincos_turns(degrees / 360);
    int a = (axis + 1) % 3;
    int b = (axis + 2) % 3;
    matrix rotation = MATRIX_IDENTITY;
    rotation.m[a][a] = rotation.m[b][b] = angle.cos;
    rotation.m[a][b] = angle.sin;
    rotation.m[b][a] = -angle.sin;
    return rotation;
}

static bool evaluate_transform(mane_call *call) {
    const double *translate = mane_param_vec3(call, "translate");
    const double *rotate = mane_param_vec3(call, "rotate");
    const double *scale = mane_param_vec3(call, "scale");
    const double *pivot = mane_param_vec3(call, "pivot");
    matrix by = MATRIX_IDENTITY;
    for (int axis = 0; axis < 3; axis++) {
        by.m[axis][axis] = scale[axis];
        by.m[3][axis] = -pivot[axis] * scale[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        if (rotate[axis] != 0) {
            matrix rotation = axis_rotation(axis, rotate[axis]);
            by = matrix_mul(&rotation, &by);
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        by.m[3][axis] += pivot[axis] + translate[axis];
    }
    return output_moved(call, &by);
}

static bool bind_fit(mane_call *call) {
    const mane_value *reference = mane_input(call, "reference");
    const mane_array *points =
        mane_get(call, reference ? reference : mane_input(call, "geometry"), MANE_POINT, "P");
    bounds box = bounds_of_points(points->data, points->count);
    vec3 size = vec3_sub(box.high, box.low);
    mane_value *binding = mane_create(call, MANE_RECORD);
    float *longest = add_floats(call, binding, MANE_WHOLE, "longest", 1);
    if (!longest) {
        return false;
    }
    *longest = max_float(max_float(size.x, size.y), size.z);
    return mane_keep(call, binding);
}

static bool evaluate_fit(mane_call *call) {
    const float *longest = array_data(call, mane_binding(call), MANE_WHOLE, "longest");
    matrix by = MATRIX_IDENTITY;
    for (int axis = 0; *longest > 0 && axis < 3; axis++) {
        by.m[axis][axis] = mane_param_float(call, "size") / *longest;
    }
    return output_moved(call, &by);
}

static const mane_port INPUTS[] = {
    {.name = "geometry", .type = "mesh|roots|curves", .help = "What to move."},
};

static const mane_port OUTPUTS[] = {
    {.name = "geometry",
     .passes = "geometry",
     .help = "The input with its points, normals, velocities, root frames, widths and skin "
             "transformed."},
};

static const mane_param PARAMS[] = {
    {.name = "translate",
     .kind = MANE_VEC3,
     .default_json = "[0, 0, 0]",
     .unit = "cm",
     .cm_power = 1,
     .help = "The translation, applied last."},
    {.name = "rotate",
     .kind = MANE_VEC3,
     .default_json = "[0, 0, 0]",
     .unit = "degrees",
     .help = "Euler angles: about X, then Y, then Z."},
    {.name = "scale",
     .kind = MANE_VEC3,
     .default_json = "[1, 1, 1]",
     .flags = MANE_PARAM_UNIFORM,
     .help = "The scale, applied first. A negative one mirrors, and faces still look outwards."},
    {.name = "pivot",
     .kind = MANE_VEC3,
     .default_json = "[0, 0, 0]",
     .unit = "cm",
     .cm_power = 1,
     .help = "The centre of scaling and rotation."},
};

static const mane_operator TRANSFORM = {
    MANE_OPERATOR_SIZES,
    .name = "transform",
    .help = "Scales, rotates and translates a mesh, roots or curves.",
    MANE_INPUTS(INPUTS),
    MANE_OUTPUTS(OUTPUTS),
    MANE_PARAMS(PARAMS),
    .evaluate = evaluate_transform,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static const mane_port FIT_INPUTS[] = {
    {.name = "geometry", .type = "mesh|roots|curves", .help = "What to scale."},
    {.name = "reference",
     .type = "mesh|roots|curves",
     .flags = MANE_PORT_OPTIONAL,
     .stages = MANE_STAGE_BIND,
     .help =
         "What to measure, so that a groom is scaled as its character is. Default: `geometry`."},
};

static const mane_param FIT_PARAMS[] = {
    {.name = "size",
     .kind = MANE_FLOAT,
     .default_json = "100",
     .min = 0,
     .max = 1e9,
     .unit = "cm",
     .cm_power = 1,
     .flags = MANE_PARAM_ABOVE_MIN,
     .stages = MANE_STAGE_EVALUATE,
     .help = "The longest side of the bounds at the rest frame."},
};

static const mane_operator FIT = {
    MANE_OPERATOR_SIZES,
    .name = "fit",
    .help = "Scales geometry about the origin to a given size, whatever units it was made in.",
    MANE_INPUTS(FIT_INPUTS),
    MANE_OUTPUTS(OUTPUTS),
    MANE_PARAMS(FIT_PARAMS),
    .bind = bind_fit,
    .evaluate = evaluate_fit,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &TRANSFORM) &&
           registrar->add_operator(registrar, &FIT);
}

MANE_PLUGIN(register_all);
