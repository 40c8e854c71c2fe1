/* The skeleton that a mesh carries beside its joints' weights: see values/named_sets.h. */
#ifndef MANE_VALUES_SKELETON_H
#define MANE_VALUES_SKELETON_H

#include "values/geometry.h"

/* Point f32x3: the way to the point's place in the bind pose, on a mesh that follows a skin and
 * not the joints themselves. Zero, as `merge` fills it in, leaves that place to be worked out. */
#define BIND_OFFSET "bind_offset"

/* Both lead from the joint's own space to the scene's. */
typedef struct joint_pose {
    matrix now, bind;
} joint_pose;

/* False unless the attribute is a joint's pose. */
bool read_joint_pose(const mane_attribute *attribute, joint_pose *out);

/* `name` is that of the attribute. */
bool add_joint_pose(mane_call *call, mane_value *mesh, const char *name, const joint_pose *pose);

bool share_skeleton(mane_call *call, mane_value *to, const mane_value *from);

/* A copy whose `P` has the skinning undone; the mesh itself if it has no skeleton or no weights.
 * NULL after a failure. */
const mane_value *in_bind_pose(mane_call *call, const mane_value *mesh);

#endif
