/* Expresses a moving mesh as glTF can: one mesh in its bind pose, and bones that move it. Bone 0
 * stands for the whole object, and the others are the mesh's joints. All is in metres, y up.
 *
 * rig     whole   bones          bone, each after its parent
 *                 inverse_binds  f32x16, for each bone
 *         point   influences     influence
 *         refers  first          the mesh at the file's first sample
 *                 bind           the same with its points and normals in the bind pose */
#ifndef MANE_FORMATS_GLB_SKINNING_H
#define MANE_FORMATS_GLB_SKINNING_H

#include "arrays.h"

enum { INFLUENCES = 4 };

typedef struct bone {
    int32_t parent;
    int32_t attribute; /* the index of its pose among those of `first` */
} bone;

/* In its parent's space. */
typedef struct bone_key {
    vec3 translation;
    quat rotation;
    vec3 scale;
} bone_key;

/* The heaviest first. They sum to 1. */
typedef struct influence {
    int32_t bones[INFLUENCES];
    float weights[INFLUENCES];
} influence;

typedef struct rig_view {
    const mane_value *first, *bind;
    size_t bone_count;
    const bone *bones;
    const float *inverse_binds;
    const influence *influences;
} rig_view;

/* `mesh` is in the scene's space. */
const mane_value *make_rig(mane_call *call, const mane_value *mesh);

rig_view view_rig(const mane_call *call, const mane_value *rig);

/* For any bone but the first. */
const char *bone_name(const mane_call *call, const rig_view *rig, size_t index);

/* Fills a key for each bone from a sample in the scene's space. `miss` is the farthest, in metres,
 * that the keys leave a point from its place in the sample. */
bool key_bones(mane_call *call, const rig_view *rig, const mane_value *mesh, bone_key *keys,
               float *miss);

#endif
