/* paint: a layer of texels over the triangles of a mesh, laid over the attribute that it has.
 *
 * A texel is its value times its cover, and then the cover, from 0 to 1. A region's number is not
 * multiplied. The binding has a grid for each triangle, of level 0 where nothing is painted. */
#ifndef MANE_BRUSHES_PAINT_H
#define MANE_BRUSHES_PAINT_H

#include "skin_map.h"
#include "store.h"

/* In the order of the choices of `kind`. */
typedef enum paint_kind { AMOUNT, COLOR, REGION } paint_kind;

/* A painted triangle in the file. */
typedef struct patch {
    int32_t index; /* -1 while it has no skin */
    triangle points;
    vec3 corners[3];
    int32_t level;
    uint32_t first;
} patch;

#define PAINT_FORM ((store_form){PAINT_MAGIC, sizeof(patch)})

typedef struct tile {
    float *texels;
    int32_t level;
    bool is_own; /* its texels may be changed */
} tile;

/* The layer while it is read or changed. */
typedef struct canvas {
    skin on;
    paint_kind kind;
    size_t stride; /* numbers in a texel */
    float resolution;
    tile *tiles; /* one for each triangle */
    float *room;
    size_t room_left, room_taken;
} canvas;

extern const mane_operator paint_operator;

/* ---- canvas.c -------------------------------------------------------------------------------- */

/* The mesh of the input, or the skin of its roots or strands. */
const mane_value *painted_mesh(mane_call *call);

/* With the binding's skin, and its layer if it has one yet. */
bool open_canvas(mane_call *call, const mane_value *binding, canvas *out);

/* The level at which texels are no further apart than the resolution. */
int32_t level_for(const canvas *self, size_t index);

/* Fails the call when a map of so many numbers is past the limit. */
bool check_size(mane_call *call, size_t number_count);

/* Makes a tile changeable, at that level or its own if that is finer. */
bool own_tile(mane_call *call, canvas *self, size_t index, int32_t level);

void sample_tile(const canvas *self, tile from, float u, float v, float *texel);

/* Tiles that have become even shrink on the way. */
bool keep_canvas(mane_call *call, mane_value *binding, canvas *self);

/* ---- file.c ---------------------------------------------------------------------------------- */

bool load_canvas(mane_call *call, mane_value *binding, canvas *self);
bool save_canvas(mane_call *call, mane_value *binding, const canvas *self);

/* ---- output.c and brush.c -------------------------------------------------------------------- */

/* Has the binding refer to "flat", the layer over the input's attribute, for as long as that stays.
 */
bool bind_flat(mane_call *call, mane_value *binding, const canvas *self);
bool bind_paint(mane_call *call);
bool evaluate_paint(mane_call *call);
bool edit_paint(mane_call *call);

#endif
