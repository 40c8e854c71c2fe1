/* A mirror changes the sign of the volume that a mesh encloses, and no pose of a body does. A sheet
 * can bulge to either side, so only a mesh that wraps well around its middle is judged. */
#include "surface/inversion.h"

#include "values/attributes.h"

enum { MOST_SAMPLES = 512 };

/* The length of the mean normal: 0 for a closed mesh, 0.5 for a hemisphere and 1 for a plane. */
#define MOST_OPENNESS 0.7f
/* How many standard errors the volume must be from 0. */
#define CONFIDENCE 3

static vec3 middle_of(const vec3 *P, const triangle *samples, size_t count) {
    vec3 first = P[samples[0].at[0]];
    vec3 sum = {0, 0, 0};
    for (size_t i = 0; i < count; i++) {
        sum = vec3_add(sum, vec3_sub(P[samples[i].at[0]], first));
    }
    return vec3_add_scaled(first, sum, 1 / (float)count);
}

/* 1 if the faces point outwards, -1 if inwards, and 0 if the mesh has no clear inside. */
static float facing_of(const vec3 *P, const triangle *samples, size_t count) {
    vec3 middle = count > 0 ? middle_of(P, samples, count) : (vec3){0, 0, 0};
    vec3 normals = {0, 0, 0};
    float area = 0;
    double volume = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        const int32_t *at = samples[i].at;
        vec3 normal = vec3_cross(vec3_sub(P[at[1]], P[at[0]]), vec3_sub(P[at[2]], P[at[0]]));
        double cone = vec3_dot(normal, vec3_sub(P[at[0]], middle));
        normals = vec3_add(normals, normal);
        area += vec3_length(normal);
        volume += cone;
        squares += cone * cone;
    }
    bool is_clear = vec3_length(normals) < MOST_OPENNESS * area &&
                    volume * volume > CONFIDENCE * CONFIDENCE * squares;
    return !is_clear ? 0.0f : volume > 0 ? 1.0f : -1.0f;
}

bool bind_inversion(mane_call *call, mane_value *binding, const vec3 *P,
                    const triangulation *triangles) {
    triangle samples[MOST_SAMPLES];
    size_t count = triangles->count < MOST_SAMPLES ? triangles->count : MOST_SAMPLES;
    for (size_t i = 0; i < count; i++) {
        /* Steps of the golden ratio fall in with no row of a grid. */
        uint64_t fraction = (uint32_t)(i * 2654435769u);
        samples[i] =
            triangles->points[count == triangles->count ? i : fraction * triangles->count >> 32];
    }
    float facing = facing_of(P, samples, count);
    return keep_table(call, binding, "surface_facing", &facing, 1, sizeof facing) &&
           keep_table(call, binding, "surface_samples", samples, facing == 0 ? 0 : count,
                      sizeof *samples);
}

void check_inversion(mane_call *call, const mane_value *binding, const vec3 *P, float handedness,
                     const char *port) {
    const float *at_rest = array_data(call, binding, MANE_WHOLE, "surface_facing");
    float now = facing_of(P, array_data(call, binding, MANE_WHOLE, "surface_samples"),
                          array_count(call, binding, MANE_WHOLE, "surface_samples"));
    if (now * *at_rest * handedness < 0) {
        mane_report(call, MANE_WARNING,
                    "the points of %s are a mirror image of those that it was bound to, so what "
                    "follows it ends up inside; export the mirror as the object's transform, or "
                    "apply it with a negative `scale` on a `transform`",
                    port);
    }
}
