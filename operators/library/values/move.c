#include "values/move.h"

#include "math/affine.h"
#include "math/portable_math.h"
#include "simd/finite.h"
#include "values/skeleton.h"
#include "values/topology.h"

#include <string.h>

enum { GRAIN = 16384 };

typedef struct motion {
    affine points, vectors, normals;
    float width_scale;
    bool mirrors, keeps_shapes;
    quat turn; /* for a similarity transform */
} motion;

typedef struct moving {
    const motion *by;
    const affine *map;
    const void *in;
    void *out;
    atomic_bool overflowed; /* watched by move_vectors() alone */
} moving;

/* Whether the linear part is a rotation times `scale`. */
static bool is_similarity(const matrix *by, double scale) {
    bool similar = scale > 0;
    for (int i = 0; i < 9; i++) {
        const double *a = by->m[i / 3];
        const double *b = by->m[i % 3];
        double cosine = (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) / (scale * scale);
        similar = similar && fabs(cosine - (i / 3 == i % 3)) < 1e-7;
    }
    return similar;
}

static motion plan_motion(const matrix *by) {
    quad x = quad_from_vec3(vec3_from_doubles(by->m[0]));
    quad y = quad_from_vec3(vec3_from_doubles(by->m[1]));
    quad z = quad_from_vec3(vec3_from_doubles(by->m[2]));
    double determinant = matrix_determinant(by);
    bool mirrors = determinant < 0;
    double scale = portable_pow(fabs(determinant), 1.0 / 3);
    float side = mirrors ? -1.0f : 1.0f;
    /* The cofactor matrix transforms normals as the inverse transpose does, and exists for a scale
     * of 0 too. */
    return (motion){
        .points = {x, y, z, quad_from_vec3(vec3_from_doubles(by->m[3]))},
        .vectors = {.x = x, .y = y, .z = z},
        .normals = {.x = quad_cross(y, z) * side,
                    .y = quad_cross(z, x) * side,
                    .z = quad_cross(x, y) * side},
        .width_scale = (float)scale,
        .mirrors = mirrors,
        .keeps_shapes = !mirrors && is_similarity(by, scale),
        .turn = quat_from_normal(vec3_normalize_or(vec3_from_doubles(by->m[2]), (vec3){0, 0, 1}),
                                 vec3_from_doubles(by->m[0]))};
}

static vec3 mapped(const affine *map, vec3 v) {
    quad out = affine_apply(map, quad_from_vec3(v));
    return (vec3){out[0], out[1], out[2]};
}

static void move_vectors(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    moving *job = user;
    watch_quad(&job->overflowed,
               affine_apply_all(job->map, (quad){0}, (const vec3 *)job->in + begin,
                                (vec3 *)job->out + begin, end - begin));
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

/* The same for a similarity transform, which rotates every frame alike. */
static void turn_frames(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const moving *job = user;
    const quat *in = job->in;
    quat turn = job->by->turn;
    for (size_t i = begin; i < end; i++) {
        ((quat *)job->out)[i] = quat_mul(turn, in[i]);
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
    if (is_named(attribute, "P", 3) || is_named(attribute, REST_ROOT, 3)) {
        job.map = &by->points;
    } else if (is_named(attribute, "velocity", 3) || is_named(attribute, BIND_OFFSET, 3)) {
        job.map = &by->vectors;
    } else if (is_named(attribute, "N", 3) || is_named(attribute, "normal", 3)) {
        job.map = &by->normals;
        body = move_normals;
    } else if (is_named(attribute, "root_frame", 4) || is_named(attribute, REST_ROOT_FRAME, 4)) {
        body = by->keeps_shapes ? turn_frames : move_frames;
    } else if (is_named(attribute, "width", 1) && by->width_scale != 1 &&
               value_is(call, out, MANE_CURVES)) {
        body = scale_widths;
    } else {
        return true;
    }
    job.out = mane_add(call, out, attribute->domain, attribute->name, MANE_F32, array->components,
                       array->count);
    if (!job.out || !mane_parallel_for(call, array->count, GRAIN, body, &job)) {
        return false;
    }
    if (body == move_vectors) {
        vouch_finite(call, out, attribute->domain, attribute->name, job.overflowed);
    }
    return true;
}

static bool move_joint(mane_call *call, const matrix *by, const mane_attribute *attribute,
                       mane_value *out) {
    joint_pose pose;
    return !read_joint_pose(attribute, &pose) ||
           add_joint_pose(call, out, attribute->name,
                          &(joint_pose){matrix_mul(by, &pose.now), matrix_mul(by, &pose.bind)});
}

mane_value *convert_geometry(mane_call *call, const mane_value *geometry, const matrix *by) {
    motion plan = plan_motion(by);
    mane_value *out = mane_copy(call, geometry);
    const mane_attribute *attribute = NULL;
    for (size_t i = 0; out && (attribute = mane_attribute_at(call, geometry, i)); i++) {
        if (!move_attribute(call, &plan, attribute, out) || !move_joint(call, by, attribute, out)) {
            return NULL;
        }
    }
    /* A mirror would leave the faces looking inwards. */
    return plan.mirrors && value_is(call, out, MANE_MESH) ? reverse_runs(call, out, true) : out;
}

static mane_value *move_mesh(mane_call *call, const mane_value *mesh, const matrix *by) {
    mane_value *out = convert_geometry(call, mesh, by);
    matrix before = mesh_matrix(call, mesh);
    matrix after = matrix_mul(by, &before);
    return out && set_mesh_matrix(call, out, &after) ? out : NULL;
}

mane_value *move_geometry(mane_call *call, const mane_value *geometry, const matrix *by) {
    if (value_is(call, geometry, MANE_MESH)) {
        return move_mesh(call, geometry, by);
    }
    mane_value *out = convert_geometry(call, geometry, by);
    const mane_value *skin = mane_referred(call, geometry, "mesh");
    if (!out || !skin) {
        return out;
    }
    if (mane_get(call, geometry, MANE_WHOLE, REST_MATRIX)) {
        matrix before = rest_matrix(call, geometry);
        matrix after = matrix_mul(by, &before);
        if (!set_rest_matrix(call, out, &after)) {
            return NULL;
        }
    }
    skin = move_mesh(call, skin, by);
    return skin && mane_refer(call, out, "mesh", skin) ? out : NULL;
}
