/* A stroke, as docs/brushes.md describes it, and the dabs that it is laid down in. */
#ifndef MANE_BRUSHES_STROKE_H
#define MANE_BRUSHES_STROKE_H

#include "skin.h"

enum { DABS_PER_RADIUS = 4 };

typedef enum falloff { FALLOFF_SMOOTH, FALLOFF_LINEAR, FALLOFF_SHARP, FALLOFF_CONSTANT } falloff;

typedef struct stroke_point {
    vec3 at;
    float pressure;
} stroke_point;

typedef struct stroke {
    int brush; /* among the operator's */
    const stroke_point *points;
    size_t point_count;
    float radius, strength;
    falloff fade;
    vec3 eye;
    bool projected, front_only; /* both need the eye */
    int mirror_axis;            /* or -1 */
    float mirror_at;
    bool inverted;
    bool continued, unfinished;

    /* For strands. */
    bool keeps_length, collides, follows_neighbours;
    float distance, length, spacing;
    const char *within; /* a map, or "" */

    /* For maps. */
    float value[3];
} stroke;

/* A short part of a stroke, or of its mirror image. */
typedef struct dab {
    const stroke *of;
    vec3 from, to, eye;
    float strength; /* with the pressure */
    float share;    /* of a full dab: a slow stroke does no more than a quick one */
    bool is_first, is_mirrored;
    vec3 sight;  /* the unit vector from the eye, */
    float depth; /* and how far `to` lies along it */
} dab;

/* Parses the host's request. `brushes` is "a|b|c". */
bool read_stroke(mane_call *call, const char *brushes, const skin *on, stroke *out);

typedef struct brush_work {
    bool (*apply)(mane_call *call, void *user, const dab *touch);
    /* The skin that the mirror image of a dab is measured from. Default: the closest. */
    anchor (*reference)(void *user, const dab *touch);
    void *user;
} brush_work;

/* Applies each dab in turn, and keeps in `binding` what the stroke's next part needs. */
bool lay_stroke(mane_call *call, const stroke *whole, const skin *on, brush_work work,
                mane_value *binding);

/* In the stroke's mirror. */
vec3 reflect_vector(const stroke *whole, vec3 v);

/* Where a point is from the dab's centre, in radii. */
static inline vec3 seen_by(const dab *touch, vec3 point) {
    vec3 offset = vec3_sub(point, touch->to);
    if (touch->of->projected) {
        float along = vec3_dot(offset, touch->sight);
        float depth = touch->depth + along;
        offset = depth > 0 ? vec3_scale(vec3_add_scaled(offset, touch->sight, -along),
                                        touch->depth / depth)
                           : (vec3){1e6f * touch->of->radius, 0, 0};
    }
    return vec3_scale(offset, 1 / touch->of->radius);
}

/* From 1 at the centre to 0 at one radius, given the square of the distance in radii. */
static inline float fade_at(falloff fade, float squared) {
    if (!(squared < 1)) {
        return 0;
    }
    float left = 1 - sqrtf(squared);
    return fade == FALLOFF_SMOOTH   ? left * left * (3 - 2 * left)
           : fade == FALLOFF_LINEAR ? left
           : fade == FALLOFF_SHARP  ? left * left
                                    : 1;
}

/* How far a dab of that weight goes towards its goal. A weight of 1 always gets there. */
static inline float flow_of(const dab *touch, float weight) {
    float moved = weight * touch->share;
    return weight < 1 ? moved / (1 - weight + moved) : 1;
}

#endif
