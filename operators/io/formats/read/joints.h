/* The skeleton that `read_mesh.joints` keeps: see values/skeleton.h. */
#ifndef MANE_FORMATS_JOINTS_H
#define MANE_FORMATS_JOINTS_H

#include "read/raw_object.h"
#include "values/skeleton.h"

/* `parent` may be NULL. Of joints that share a name, the first counts. */
bool add_joint(mane_call *call, mane_value *mesh, const char *name, const char *parent,
               const joint_pose *pose);

bool add_raw_joints(mane_call *call, const raw_object *raw, mane_value *mesh);

#endif
