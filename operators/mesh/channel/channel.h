#ifndef MANE_CHANNEL_H
#define MANE_CHANNEL_H

#include "images/texture.h"

/* In the order of the parameters' choices. */
enum {
    CONSTANT,
    RANDOM,
    NOISE,
    GRADIENT,
    DISTANCE,
    TEXTURE,
    ALONG,
    JOINTS,
    MATERIALS,
    SURFACE_DISTANCE
};

typedef enum domain_kind { AUTO, POINTS, CURVES, FACES, CORNERS } domain_kind;

static inline const char *domain_name(domain_kind domain) {
    static const char *const DOMAINS[] = {NULL, MANE_POINT, MANE_CURVE, MANE_FACE, MANE_CORNER};
    return DOMAINS[domain];
}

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

/* Writes the sum of the joints' weights, or of the materials, that `names` matches. */
bool paint_named(mane_call *call, const sites *on, float *out);

/* Writes the distance along a mesh for each of its points, as a fraction of `radius`. */
bool paint_surface_distance(mane_call *call, const sites *on, float *out);

#endif
