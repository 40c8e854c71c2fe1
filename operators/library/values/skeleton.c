#include "values/skeleton.h"

#include "values/named_sets.h"
#include "values/scratch.h"

#include <stdio.h>

bool read_joint_pose(const mane_attribute *attribute, joint_pose *out) {
    const mane_array *array = attribute->array;
    if (*attribute->domain || array->scalar != MANE_F32 || array->components != 16 ||
        array->count != 2 || !after_prefix(attribute->name, JOINT_POSE_PREFIX)) {
        return false;
    }
    const float *numbers = array->data;
    *out = (joint_pose){matrix_of_floats(numbers), matrix_of_floats(numbers + 16)};
    return true;
}

bool add_joint_pose(mane_call *call, mane_value *mesh, const char *name, const joint_pose *pose) {
    float *numbers = mane_add(call, mesh, MANE_WHOLE, name, MANE_F32, 16, 2);
    for (int i = 0; numbers && i < 16; i++) {
        numbers[i] = (float)pose->now.m[i / 4][i % 4];
        numbers[16 + i] = (float)pose->bind.m[i / 4][i % 4];
    }
    return numbers != NULL;
}

bool share_skeleton(mane_call *call, mane_value *to, const mane_value *from) {
    const mane_attribute *next;
    for (size_t i = 0; (next = mane_attribute_at(call, from, i)); i++) {
        bool is_joint = !*next->domain && (after_prefix(next->name, JOINT_POSE_PREFIX) ||
                                           after_prefix(next->name, JOINT_PARENT_PREFIX));
        if (is_joint && !mane_share(call, to, MANE_WHOLE, next->name, next->array)) {
            return false;
        }
    }
    return true;
}

/* Adds one joint's share to each point's blend of the joints' moves since the bind pose. */
static void blend_joint(const joint_pose *pose, const mane_array *weights, matrix *blends) {
    matrix move;
    if (!matrix_invert(&pose->bind, &move)) {
        return;
    }
    move = matrix_mul(&pose->now, &move);
    for (size_t i = 0; i < weights->count; i++) {
        double weight = array_number(weights, i * weights->components);
        for (int k = 0; weight > 0 && k < 16; k++) {
            blends[i].m[k / 4][k % 4] += weight * move.m[k / 4][k % 4];
        }
    }
}

static const mane_array *weights_of(mane_call *call, const mane_value *mesh,
                                    const mane_attribute *pose) {
    size_t size = sizeof JOINT_PREFIX + strlen(pose->name);
    char *name = mane_scratch(call, size, 1);
    return name && snprintf(name, size, JOINT_PREFIX "%s",
                            after_prefix(pose->name, JOINT_POSE_PREFIX)) > 0
               ? mane_get(call, mesh, MANE_POINT, name)
               : NULL;
}

/* The last element of a blend is the sum of its weights. */
static vec3 unskin_point(matrix blend, vec3 point) {
    double total = blend.m[3][3];
    for (int k = 0; total > 0 && k < 16; k++) {
        blend.m[k / 4][k % 4] /= total;
    }
    matrix back;
    return matrix_invert(&blend, &back) ? matrix_point(&back, point) : point;
}

const mane_value *in_bind_pose(mane_call *call, const mane_value *mesh) {
    mesh_view posed = view_mesh(call, mesh);
    matrix *blends = NULL;
    const mane_attribute *next;
    for (size_t i = 0; (next = mane_attribute_at(call, mesh, i)); i++) {
        joint_pose pose;
        const mane_array *weights =
            read_joint_pose(next, &pose) ? weights_of(call, mesh, next) : NULL;
        if (weights && !blends &&
            !(blends = scratch_zeroed(call, posed.point_count, sizeof *blends))) {
            return NULL;
        }
        if (weights) {
            blend_joint(&pose, weights, blends);
        }
    }
    if (!blends) {
        return mesh;
    }
    mane_value *out = mane_copy(call, mesh);
    vec3 *P = add_vec3s(call, out, MANE_POINT, "P", posed.point_count);
    for (size_t i = 0; P && i < posed.point_count; i++) {
        P[i] = unskin_point(blends[i], posed.P[i]);
    }
    mane_scratch_free(call, blends);
    return P ? out : NULL;
}
