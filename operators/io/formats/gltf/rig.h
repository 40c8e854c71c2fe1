/* What is kept of a glTF file to pose it at any time, without the file.
 *
 * rig     whole   nodes          rig_node, each after its parent
 *                 channels       rig_channel, of the chosen clip
 *                 times f64, values f32
 *                 [bind_pose]    present when no clip is to move the skins
 *         refers  part0 ...      one for each chosen node that has a mesh
 *
 * part    whole   node i32, target_weights f32, joints i32 (nodes), inverse_binds f32x16
 *                 [joint_names u8]  each ends in a zero
 *         refers  shape          a mesh in the node's space
 *                 deformers      for its points: joints0, weights0 ... and target0 ...
 *                 [instances]    for each: TRANSLATION, ROTATION, SCALE, and _NAME of any kind */
#ifndef MANE_FORMATS_GLTF_RIG_H
#define MANE_FORMATS_GLTF_RIG_H

#include "gltf/document.h"

typedef struct rig_node {
    int32_t parent; /* or -1 */
    int32_t has_matrix;
    vec3 translation;
    quat rotation;
    vec3 scale;
    float matrix[16];
} rig_node;

enum { RIG_TRANSLATION, RIG_ROTATION, RIG_SCALE, RIG_WEIGHTS };
enum { RIG_LINEAR, RIG_STEP, RIG_CUBIC };

typedef struct rig_channel {
    int32_t node, property, interpolation;
    int32_t key_count, width; /* a cubic key is three times `width` numbers: in, value, out */
    int32_t first_time, first_value;
} rig_channel;

/* A part's `shape` and `deformers` from one of the file's meshes. Both are NULL in `part` when
 * the mesh has no triangles. */
bool gltf_read_mesh(gltf *document, const cJSON *mesh, mane_value *part);

/* A part's `instances`, if the node has those of EXT_mesh_gpu_instancing. */
bool gltf_keep_instances(gltf *document, const cJSON *node, mane_value *part);

/* Adds the part's posed mesh to the file's objects: once, or for each of its instances. */
bool gltf_add_instances(source *file, const mane_value *part, const mane_value *mesh,
                        const matrix *world);

bool gltf_pose(source *file, const mane_value *rig, double frame);

#endif
