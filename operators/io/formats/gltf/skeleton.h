/* The names, parents and poses of a skin's joints, for `read_mesh.joints`. */
#ifndef MANE_FORMATS_GLTF_SKELETON_H
#define MANE_FORMATS_GLTF_SKELETON_H

#include "gltf/document.h"

/* `node` is numbered as in the file. */
const char *gltf_joint_name(const gltf *document, int32_t node);

/* Adds the joints' names to a part that has its `joints`. */
bool gltf_keep_joint_names(const gltf *document, const gltf_table *joints, mane_value *part);

/* The rig's nodes in the file's space. */
typedef struct posed_nodes {
    const int32_t *parents;
    const matrix *now; /* NULL for the bind pose */
    const matrix *unanimated;
} posed_nodes;

/* For a part that has such names. */
bool gltf_add_skeleton(mane_call *call, const mane_value *part, const posed_nodes *nodes,
                       mane_value *mesh);

#endif
