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
    FACE_SETS,
    SURFACE_DISTANCE
};

typedef enum domain_kind { AUTO, POINTS, CURVES, FACES, CORNERS } domain_kind;

static inline const char *domain_name(domain_kind domain) {
    static const char *const DOMAINS[] = {NULL, MANE_POINT, MANE_CURVE, MANE_FACE, MANE_CORNER};
    return DOMAINS[domain];
}

/* AUTO when the value has no such attribute. */
domain_kind domain_holding(const mane_call *call, const mane_value *value, const char *name);

/* The point, the face or the corner at a corner of a face. */
static inline size_t element_at(const mesh_view *mesh, domain_kind domain, size_t face,
                                size_t corner) {
    return domain == POINTS ? (size_t)mesh->vertices[corner] : domain == FACES ? face : corner;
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

/* Writes the sum of the joints' weights, or the union of the face sets or materials, that `names`
 * matches. */
bool paint_named(mane_call *call, const sites *on, float *out);

/* Writes the distance along a mesh, as a fraction of `radius`. */
bool paint_surface_distance(mane_call *call, const sites *on, float *out);

/* Where a source has its numbers: on that domain of a mesh, or else with each root or strand. */
static inline domain_kind source_domain(const sites *on, domain_kind on_mesh) {
    return on->on_mesh ? on_mesh : on->on_curves ? CURVES : POINTS;
}

/* Writes each site's mean of `values`, which are on a source_domain(). */
bool give_to_sites(mane_call *call, const sites *on, domain_kind from, const float *values,
                   size_t components, float *out);

#endif
