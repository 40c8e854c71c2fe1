/* Random points on a mesh, each a pure function of (seed, id, attempt). */
#ifndef MANE_SCATTER_SAMPLER_H
#define MANE_SCATTER_SAMPLER_H

#include "surface/painted.h"

/* `density_channel`, and the channel of `density`. */
enum { PAINTED_FACTORS = 2 };

/* A triangle on which a painted map is finer than the mesh. */
typedef struct fine_density {
    const texel_grid *grids[PAINTED_FACTORS]; /* or NULL; they multiply its `densities` */
    float highest;
} fine_density;

typedef struct sampler {
    const mesh_view *mesh;
    const triangulation *triangles;
    int32_t seed;
    vec3 *densities; /* the density map at each triangle's three corners */
    painted_map painted[PAINTED_FACTORS];
    fine_density *fine;   /* for each triangle, with a painted map; else NULL */
    uint32_t *left_share; /* of each inner node of a binary tree over the triangles, in 2^-31 */
    size_t leaf_count;    /* a power of two; the root is node 1 */
    double weighted_area; /* the integral of the density map */
    double mean_density;  /* of the map under the places drawn */
} sampler;

/* Reads the parameters `seed` and `density_channel`. */
bool make_sampler(mane_call *call, const mesh_view *rest, const triangulation *triangles,
                  sampler *out);

/* Each root has 1 + ceil(ATTEMPTS_AT_FULL_RELAX * sqrt(relax)) candidates ("attempts"). */
enum {
    ATTEMPTS_AT_FULL_RELAX = 16,
    MAX_RELAX = 100,
    MAX_ATTEMPTS = 1 + ATTEMPTS_AT_FULL_RELAX * 10
};

/* Stores the first `attempts` candidates of root `id`. Needs a weighted area above 0. */
void draw_places(const sampler *from, int32_t id, uint32_t attempts, anchor *places);

/* Stores the first candidate of each root in [begin, end) at its id. */
void draw_first_places(const sampler *from, size_t begin, size_t end, anchor *places);

static inline float density_at(const sampler *from, anchor at) {
    float density = vec3_dot(from->densities[at.triangle], (vec3){1 - at.u - at.v, at.u, at.v});
    for (size_t k = 0; from->fine && k < PAINTED_FACTORS; k++) {
        float factor = 1;
        if (from->fine[at.triangle].grids[k]) {
            sample_grid(&from->painted[k], from->fine[at.triangle].grids[k], at.u, at.v, &factor);
        }
        density = clamp_float(density * factor, 0, 1e30f);
    }
    return density;
}

/* Places the roots with ids [0, count) by best-candidate sampling, with `attempts` candidates
 * each. */
bool place_roots(mane_call *call, const sampler *from, uint32_t attempts, anchor *places,
                 size_t count);

#endif
