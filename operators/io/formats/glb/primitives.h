/* A mesh's faces as glTF's primitives: triangles of one material, with an index for all attributes.
 */
#ifndef MANE_FORMATS_GLB_PRIMITIVES_H
#define MANE_FORMATS_GLB_PRIMITIVES_H

#include "glb/container.h"
#include "glb/skinning.h"
#include "values/triangulate.h"

typedef struct surface {
    mesh_view mesh;
    triangulation triangles;
    const vec3 *normals;
    const mane_array *colors;    /* or NULL */
    const influence *influences; /* NULL without a skin */
    int32_t joint_count;
    int32_t *latest_vertex; /* for each point: -1, but while a primitive is made */
} surface;

bool prepare_surface(mane_call *call, const rig_view *rig, surface *out);

/* Bone 0 comes last among a skin's joints, so that the character's keep their numbers. */
static inline int32_t joint_of_bone(int32_t index, int32_t joint_count) {
    return index > 0 ? index - 1 : joint_count;
}

/* What a material reads. */
typedef struct primitive_needs {
    bool uvs, tangents;
} primitive_needs;

/* Gives `primitive` the attributes and indices of these triangles, of which there is at least one.
 */
bool fill_primitive(glb *file, const surface *from, const int32_t *triangles, size_t count,
                    primitive_needs needs, cJSON *primitive);

#endif
