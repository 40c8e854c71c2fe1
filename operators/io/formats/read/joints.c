#include "read/joints.h"

#include "arrays.h"
#include "values/named_sets.h"

#include <string.h>

bool add_joint(mane_call *call, mane_value *mesh, const char *name, const char *parent,
               const joint_pose *pose) {
    const char *pose_name = scratch_format(call, JOINT_POSE_PREFIX "%s", name);
    if (mane_get(call, mesh, MANE_WHOLE, pose_name)) {
        return true;
    }
    return add_joint_pose(call, mesh, pose_name, pose) &&
           (!parent ||
            add_copy(call, mesh, MANE_WHOLE, scratch_format(call, JOINT_PARENT_PREFIX "%s", name),
                     MANE_U8, 1, parent, strlen(parent)));
}

bool add_raw_joints(mane_call *call, const raw_object *raw, mane_value *mesh) {
    for (size_t i = 0; i < raw->joint_count; i++) {
        const raw_joint *joint = &raw->joints[i];
        joint_pose pose;
        memcpy(&pose.now, joint->now, sizeof pose.now);
        memcpy(&pose.bind, joint->bind, sizeof pose.bind);
        if (!add_joint(call, mesh, joint->name, joint->parent, &pose)) {
            return false;
        }
    }
    return true;
}
