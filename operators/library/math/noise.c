/* Perlin-style gradient noise. Each lattice corner's gradient is hashed from its coordinates, so
 * there is no permutation table and no period short of 2^32 cells. One 64-bit hash has bits for
 * three gradients. */
#include "math/noise.h"

#include "math/quad.h"
#include "math/random.h"

enum { GRADIENT_BITS = 7, GRADIENT_MASK = (1 << GRADIENT_BITS) - 1 };

/* Gives a standard deviation near 0.3; the rare peak beyond 1 is clamped. */
#define GAIN 1.35f

typedef struct lattice_span {
    uint64_t hash[2];
    float offset[2], weight[2];
} lattice_span;

static inline lattice_span span_at(float coordinate, uint64_t multiplier) {
    float bounded = clamp_float(coordinate, -2e9f, 2e9f);
    int64_t cell = (int64_t)bounded;
    cell -= bounded < (float)cell;
    float t = bounded - (float)cell;
    float fade = t * t * t * (t * (6 * t - 15) + 10);
    uint64_t hash = (uint64_t)cell * multiplier;
    return (lattice_span){{hash, hash + multiplier}, {t, t - 1}, {1 - fade, fade}};
}

/* One component of each of the three gradients. */
static inline quad gradient_components(quad_ints bits, int axis) {
    quad_ints levels = bits >> (axis * GRADIENT_BITS) & GRADIENT_MASK;
    return __builtin_convertvector(levels + levels - GRADIENT_MASK, quad);
}

vec3 noise_vector_at(int32_t seed, vec3 position) {
    /* Gradient noise is 0 on the lattice; the shift keeps round coordinates off it. */
    lattice_span x = span_at(position.x + 0.371f, 0x9e3779b97f4a7c15u);
    lattice_span y = span_at(position.y + 0.613f, 0xc2b2ae3d27d4eb4fu);
    lattice_span z = span_at(position.z + 0.229f, 0x165667b19e3779f9u);
    uint64_t start = random_mix((uint64_t)(uint32_t)seed + 1);
    quad values = {0};
#pragma GCC unroll 8
    for (int corner = 0; corner < 8; corner++) {
        int i = corner & 1;
        int j = corner >> 1 & 1;
        int k = corner >> 2;
        uint64_t hash = random_mix(start + x.hash[i] + y.hash[j] + z.hash[k]);
        quad_ints bits = {(int32_t)hash, (int32_t)(hash >> 3 * GRADIENT_BITS),
                          (int32_t)(hash >> 6 * GRADIENT_BITS), 0};
        values += x.weight[i] * y.weight[j] * z.weight[k] *
                  (gradient_components(bits, 0) * x.offset[i] +
                   gradient_components(bits, 1) * y.offset[j] +
                   gradient_components(bits, 2) * z.offset[k]);
    }
    return quad_to_vec3(quad_clamp(values * (GAIN / GRADIENT_MASK), -1, 1));
}

static float noise_at(int32_t seed, vec3 position) {
    return noise_vector_at(seed, position).x;
}

float fractal_noise_at(int32_t seed, vec3 position, int octaves) {
    float sum = 0;
    float total = 0;
    float strength = 1;
    for (int octave = 0; octave < octaves; octave++) {
        sum += strength * noise_at(seed ^ (int32_t)((uint32_t)octave * 0x3779b9u), position);
        total += strength;
        strength /= 2;
        position = vec3_scale(position, 2);
    }
    return total > 0 ? sum / total : 0;
}
