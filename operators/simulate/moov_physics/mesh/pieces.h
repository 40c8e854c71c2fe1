/* A piece of a mesh is a set of faces that hang together by their points, as each input of a merge
 * does. A shape can be made of some pieces only, and is then that of a mesh without the others. */
#ifndef MOOV_PIECES_H
#define MOOV_PIECES_H

#include "collider.h"

typedef struct mesh_pieces {
    const mane_value *value;
    const int32_t *of_point;
    size_t count;
    const uint8_t *chosen; /* those in the shape that they came from, if any */
} mesh_pieces;

bool find_pieces(mane_call *call, const mesh_view *mesh, mesh_pieces *out);

/* As make_collider_shape(), for the pieces that are `chosen`. It is posed with the whole mesh. */
const mane_value *make_shape_of_pieces(mane_call *call, const mesh_view *mesh,
                                       const mesh_pieces *pieces, const uint8_t *chosen);

/* Of a shape that make_shape_of_pieces() made. */
mesh_pieces pieces_of_shape(const mane_call *call, const mane_value *shape);

#endif
