/* The operators that read files, and the formats that they know. */
#ifndef MANE_FORMATS_READ_H
#define MANE_FORMATS_READ_H

#include "read/source.h"

extern const mane_operator read_mesh_operator, read_curves_operator;

extern const reader gltf_reader, glb_reader, json_reader, obj_reader, tfx_reader, hair_reader;

#endif
