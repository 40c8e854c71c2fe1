#include "values/skeleton.h"

#include "values/named_sets.h"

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
