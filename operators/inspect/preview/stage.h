/* What one picture shows: the inputs, sorted by the way they are drawn, and how they look. */
#ifndef MANE_PREVIEW_STAGE_H
#define MANE_PREVIEW_STAGE_H

#include "box.h"
#include "paint.h"
#include "simd/lanes.h"
#include "textures.h"
#include "values/triangulate.h"

typedef enum layer_kind {
    LAYER_HAIR,
    LAYER_ROOTS,  /* dots: strands of one point */
    LAYER_MARKERS /* bonds and contacts: unlit, and seen through the hair */
} layer_kind;

typedef struct strand_layer {
    layer_kind kind;
    curves_view curves;
    const int32_t *clump_id; /* of each strand, or NULL */
    paint paint;
    bool dyed; /* `paint` is the hair's own colour, and not data to inspect */
} strand_layer;

typedef struct mesh_layer {
    mesh_view mesh;
    triangulation triangles;
    vec3 (*normals)[3]; /* at each triangle's corners */
    paint paint;
    materials own;            /* none unless they are shown */
    const texture **textures; /* of each of those, or NULL */
    const float *cutoffs;     /* of each of those, negative if it is opaque; NULL if all are */
} mesh_layer;

/* In the order of the choices of `backdrop`. */
typedef enum backdrop { BACKDROP_STUDIO, BACKDROP_FLAT, BACKDROP_TRANSPARENT } backdrop;

typedef struct look {
    quad root_color, tip_color, mesh_color, backdrop_color;
    float color_variation, roughness, shine;
    float width_scale, default_width;
    float min_width, marker_size; /* in pixels */
    float light_angle, gain;
    backdrop backdrop;
    bool shadows, smooth;
} look;

typedef struct stage {
    strand_layer *strands;
    mesh_layer *meshes;
    size_t strand_layer_count, mesh_layer_count;
    box hair_bounds, mesh_bounds;
    paint_range legend; /* of the ramp in use; empty without one */
    look look;
} stage;

/* Reads the parameters, and the input at the current frame. */
bool set_stage(mane_call *call, texture_store *textures, stage *out);

/* Curves of two points each with a curve `load`, as a solver's bonds and contacts are. */
bool is_markers(const mane_call *call, const mane_value *geometry);

/* As drawn, from the `width` attribute. */
LANE_INLINE vfloat strand_widths(const look *style, vfloat widths) {
    return vfloat_clamp(widths * style->width_scale, 0, 1e30f);
}

#endif
