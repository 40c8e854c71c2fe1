/* The operators that read files, and the formats that they know. */
#ifndef MANE_FORMATS_READ_H
#define MANE_FORMATS_READ_H

#include "read/source.h"

extern const mane_operator read_mesh_operator, read_curves_operator;

extern const reader alembic_reader, fbx_reader, gltf_reader, hair_reader, json_reader, obj_reader,
    point_cache_reader, tfx_reader, tfxmesh_reader, usd_reader;

#endif
