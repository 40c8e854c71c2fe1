/* Joints and materials by name, as values/named_sets.h describes them. Each function does nothing
 * unless its parameter, `joints` or `materials`, is on. */
#ifndef MANE_FORMATS_GLTF_NAMED_H
#define MANE_FORMATS_GLTF_NAMED_H

#include "gltf/document.h"

/* Declares the files that hold the base colours' images. */
void gltf_need_images(const gltf *document);

/* `mesh` is the primitive's. */
bool gltf_add_material(gltf *document, const cJSON *primitive, mane_value *mesh);

/* Adds to the part's `shape`. `joints` are those of its skin, and have been checked. */
bool gltf_add_joint_weights(const gltf *document, const gltf_table *joints, mane_value *part);

#endif
