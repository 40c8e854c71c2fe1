#ifndef MANE_CHANNEL_H
#define MANE_CHANNEL_H

#include "values/geometry.h"

/* In the order of the parameters' choices. */
enum { CONSTANT, RANDOM, NOISE, GRADIENT, DISTANCE, TEXTURE, ALONG };
enum { LUMINANCE, RED, GREEN, BLUE, ALPHA, COLOR };

typedef enum domain_kind { AUTO, POINTS, CURVES, FACES, CORNERS } domain_kind;

/* The "sites": the points, strands, faces or corners that get a value. */
typedef struct sites {
    const mane_value *geometry;
    domain_kind domain;
    size_t count;
    bool on_mesh, on_curves;
} sites;

/* Writes the pattern of a procedural source: one number in [0, 1] for each site. */
bool paint_pattern(mane_call *call, const sites *on, float *out);

/* Writes one number for each site, or three for a colour. */
bool paint_texture(mane_call *call, const sites *on, float *out);

/* Declares the tiles of a UDIM texture. */
bool declare_texture(mane_call *call);

#endif
