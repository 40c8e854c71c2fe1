/* `mirror` and `transfer`: both put strands or maps in new places on a skin, once, at rest. */
#ifndef MANE_REPLANT_H
#define MANE_REPLANT_H

#include "spatial/bvh.h"
#include "surface/surface.h"

extern const mane_operator mirror_operator, transfer_operator;

typedef struct skin {
    mesh_view mesh;
    triangulation triangles;
    bvh tree;
} skin;

/* In scratch memory. Fails, naming `port`, when the mesh has no faces. */
bool open_skin(mane_call *call, mesh_view mesh, const char *port, skin *out);

/* `hint` is as for bvh_closest(). */
static inline anchor nearest_anchor(const bvh *tree, vec3 point, bvh_hit *hint) {
    (void)bvh_closest(tree, point, INFINITY, hint);
    return (anchor){hint->triangle, hint->weights[1], hint->weights[2]};
}

static inline vec3 place_on(const skin *surface, anchor at) {
    return anchor_position(surface->mesh.P, surface->triangles.points, at);
}

/* ---- Strands --------------------------------------------------------------------------------- */

/* Keeps strands whose roots lie at the binding's "anchors" on the rest pose of the input `mesh`. */
bool bind_strands(mane_call *call, mane_value *binding, const skin *rest, mane_value *strands);

/* Outputs them, each moved rigidly with that skin. */
bool output_strands(mane_call *call);

/* ---- Maps ------------------------------------------------------------------------------------ */

/* Each point of the mesh, and then the middle of each face, in scratch memory. */
const vec3 *points_and_middles(mane_call *call, const mesh_view *mesh);

/* Keeps where on `from` each of those takes its values. One whose anchor has a negative triangle
 * takes them from its own element, so `from` must then be the mesh itself. */
bool bind_maps(mane_call *call, mane_value *binding, const skin *from, const mesh_view *onto,
               const anchor *anchors);

/* Outputs `onto` with the attributes of the input `geometry` that `names` lists. */
bool output_maps(mane_call *call, const mane_value *onto);

#define NAMES_PARAM                                                                                \
    {                                                                                              \
        .name = "names", .kind = MANE_STRING, .stages = MANE_STAGE_EVALUATE,                       \
        .help = "For a mesh: its point and face attributes to copy, with commas between them."     \
    }

#endif
