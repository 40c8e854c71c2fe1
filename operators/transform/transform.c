/* Moves a mesh, roots or curves, with all that depends on where they lie. */
#include "common/attributes.h"
#include "common/packed.h"
#include "common/portable_math.h"

#include <string.h>

enum { GRAIN = 16384 };

typedef struct motion {
    matrix exact;
    affine points, vectors, normals;
    float width_scale;
    bool mirrors;
} motion;

typedef struct moving {
    const motion *by;
    const affine *map;
    const void *in;
    void *out;
} moving;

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

/* The geometric mean of the three scales. */
static float mean_scale(const double *scale) {
    double x = fabs(scale[0]);
    bool uniform = x == fabs(scale[1]) && x == fabs(scale[2]);
    return (float)(uniform ? x : portable_pow(fabs(scale[0] * scale[1] * scale[2]), 1.0 / 3));
}

static motion read_motion(mane_call *call) {
    const double *scale = mane_param_vec3(call, "scale");
    const double *pivot = mane_param_vec3(call, "pivot");
    matrix exact = MATRIX_IDENTITY;
    for (int axis = 0; axis < 3; axis++) {
        exact.m[axis][axis] = scale[axis];
        exact.m[3][axis] = -pivot[axis] * scale[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        matrix rotation = axis_rotation(axis, mane_param_vec3(call, "rotate")[axis]);
        exact = matrix_mul(&rotation, &exact);
    }
    for (int axis = 0; axis < 3; axis++) {
        exact.m[3][axis] += pivot[axis] + mane_param_vec3(call, "translate")[axis];
    }
    packed x = packed_vec3(vec3_from_doubles(exact.m[0]));
    packed y = packed_vec3(vec3_from_doubles(exact.m[1]));
    packed z = packed_vec3(vec3_from_doubles(exact.m[2]));
    bool mirrors = matrix_determinant(&exact) < 0;
    float side = mirrors ? -1.0f : 1.0f;
    /* Cofactors turn normals as the inverse transpose does, and exist for a scale of 0 too. */
    return (motion){.exact = exact,
                    .points = {x, y, z, packed_vec3(vec3_from_doubles(exact.m[3]))},
                    .vectors = {.x = x, .y = y, .z = z},
                    .normals = {.x = packed_cross(y, z) * side,
                                .y = packed_cross(z, x) * side,
                                .z = packed_cross(x, y) * side},
                    .width_scale = mean_scale(scale),
                    .mirrors = mirrors};
}

static vec3 mapped(const affine *map, vec3 v) {
    packed out = affine_apply(map, packed_vec3(v));
    return (vec3){out[0], out[1], out[2]};
}

static void move_vectors(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const moving *job = user;
    const affine map = *job->map;
    const vec3 *in = job->in;
    vec3 *out = job->out;
    for (size_t i = begin; i < end; i++) {
        packed_store_vec3(&out[i], affine_apply(&map, packed_load(&in[i])));
    }
}

static void move_normals(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const moving *job = user;
    const vec3 *in = job->in;
    for (size_t i = begin; i < end; i++) {
        ((vec3 *)job->out)[i] = vec3_normalize_or(mapped(job->map, in[i]), in[i]);
    }
}

static void move_frames(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const moving *job = user;
    const quat *in = job->in;
    for (size_t i = begin; i < end; i++) {
        vec3 normal = quat_rotate(in[i], (vec3){0, 0, 1});
        vec3 tangent = quat_rotate(in[i], (vec3){1, 0, 0});
        ((quat *)job->out)[i] =
            quat_from_normal(vec3_normalize_or(mapped(&job->by->normals, normal), normal),
                             mapped(&job->by->vectors, tangent));
    }
}

static void scale_widths(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const moving *job = user;
    float scale = job->by->width_scale;
    for (size_t i = begin; i < end; i++) {
        ((float *)job->out)[i] = ((const float *)job->in)[i] * scale;
    }
}

static bool is_named(const mane_attribute *attribute, const char *name, uint32_t components) {
    return attribute->array->scalar == MANE_F32 && attribute->array->components == components &&
           strcmp(attribute->name, name) == 0;
}

static bool move_attribute(mane_call *call, const motion *by, const mane_attribute *attribute,
                           mane_value *out) {
    const mane_array *array = attribute->array;
    moving job = {.by = by, .in = array->data};
    mane_range_fn *body = move_vectors;
    if (is_named(attribute, "P", 3)) {
        job.map = &by->points;
    } else if (is_named(attribute, "velocity", 3)) {
        job.map = &by->vectors;
    } else if (is_named(attribute, "N", 3) || is_named(attribute, "normal", 3)) {
        job.map = &by->normals;
        body = move_normals;
    } else if (is_named(attribute, "root_frame", 4)) {
        body = move_frames;
    } else if (is_named(attribute, "width", 1) && by->width_scale != 1 &&
               value_is(call, out, MANE_CURVES)) {
        body = scale_widths;
    } else {
        return true;
    }
    job.out = mane_add(call, out, attribute->domain, attribute->name, MANE_F32, array->components,
                       array->count);
    return job.out && mane_parallel_for(call, array->count, GRAIN, body, &job);
}

/* A mirror would leave the faces looking inwards. Each keeps its first corner. */
static const mane_value *reverse_faces(mane_call *call, const mane_value *value) {
    mesh_view mesh = view_mesh(call, value);
    int32_t *order = mane_scratch(call, mesh.corner_count, sizeof *order);
    for (size_t f = 0; order && f < mesh.face_count; f++) {
        int32_t begin = mesh.offsets[f];
        int32_t end = mesh.offsets[f + 1];
        for (int32_t corner = begin; corner < end; corner++) {
            order[corner] = corner == begin ? begin : begin + end - corner;
        }
    }
    mane_value *out = mane_copy(call, value);
    bool reversed =
        order && out &&
        gather_attribute(call, out, MANE_WHOLE, "vertices",
                         mane_get(call, value, MANE_WHOLE, "vertices"), order, mesh.corner_count) &&
        gather_domain(call, out, value, MANE_CORNER, order, mesh.corner_count);
    return reversed ? out : NULL;
}

static mane_value *move_attributes(mane_call *call, const motion *by, const mane_value *value) {
    mane_value *out = mane_copy(call, value);
    const mane_attribute *attribute = NULL;
    for (size_t i = 0; out && (attribute = mane_attribute_at(call, value, i)); i++) {
        if (!move_attribute(call, by, attribute, out)) {
            return NULL;
        }
    }
    return out;
}

static const mane_value *move_mesh(mane_call *call, const motion *by, const mane_value *mesh) {
    mane_value *out = move_attributes(call, by, mesh);
    matrix before = mesh_matrix(call, mesh);
    matrix after = matrix_mul(&by->exact, &before);
    if (!out || !set_mesh_matrix(call, out, &after)) {
        return NULL;
    }
    return by->mirrors ? reverse_faces(call, out) : out;
}

static const mane_value *move_hair(mane_call *call, const motion *by, const mane_value *hair) {
    mane_value *out = move_attributes(call, by, hair);
    const mane_value *skin = mane_referred(call, hair, "mesh");
    if (!out || !skin) {
        return out;
    }
    skin = move_mesh(call, by, skin);
    return skin && mane_refer(call, out, "mesh", skin) ? out : NULL;
}

static bool evaluate(mane_call *call) {
    const mane_value *geometry = mane_input(call, "geometry");
    motion by = read_motion(call);
    const mane_value *out = mane_get(call, geometry, MANE_WHOLE, "vertices")
                                ? move_mesh(call, &by, geometry)
                                : move_hair(call, &by, geometry);
    return out && mane_output(call, "geometry", out);
}

static const mane_port INPUTS[] = {
    {.name = "geometry", .type = "mesh|roots|curves", .help = "What to move."},
};

static const mane_port OUTPUTS[] = {
    {.name = "geometry",
     .passes = "geometry",
     .help = "The input with its points, normals, velocities, root frames, widths and carried "
             "mesh moved."},
};

static const mane_param PARAMS[] = {
    {.name = "translate",
     .kind = MANE_VEC3,
     .default_json = "[0, 0, 0]",
     .unit = "cm",
     .cm_power = 1,
     .help = "The move, made last."},
    {.name = "rotate",
     .kind = MANE_VEC3,
     .default_json = "[0, 0, 0]",
     .unit = "degrees",
     .help = "The turns about X, then Y, then Z."},
    {.name = "scale",
     .kind = MANE_VEC3,
     .default_json = "[1, 1, 1]",
     .flags = MANE_PARAM_UNIFORM,
     .help = "The scale, made first. A negative one mirrors, and faces still look outwards."},
    {.name = "pivot",
     .kind = MANE_VEC3,
     .default_json = "[0, 0, 0]",
     .unit = "cm",
     .cm_power = 1,
     .help = "The point that scaling and turning leave in place."},
};

static const mane_operator TRANSFORM = {
    MANE_OPERATOR_SIZES,
    .name = "transform",
    .help = "Scales, turns and moves a mesh, roots or curves.",
    MANE_INPUTS(INPUTS),
    MANE_OUTPUTS(OUTPUTS),
    MANE_PARAMS(PARAMS),
    .evaluate = evaluate,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &TRANSFORM);
}

MANE_PLUGIN(register_all);
