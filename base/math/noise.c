/* Perlin-style gradient noise. Each lattice corner's gradient is hashed from its coordinates, so
 * there is no permutation table and no period short of 2^32 cells. One 64-bit hash has bits for
 * three gradients. */
#include "math/noise.h"

#include "math/quad.h"
#include "math/random.h"

typedef struct lattice_span {
    uint64_t hash[2];
    float offset[2], weight[2];
} lattice_span;

static inline lattice_span span_at(float coordinate, int axis) {
    uint64_t multiplier = NOISE_FACTORS[axis];
    float bounded = clamp_float(coordinate + NOISE_SHIFTS[axis], -2e9f, 2e9f);
    int64_t cell = (int64_t)bounded;
    cell -= bounded < (float)cell;
    float t = bounded - (float)cell;
    float fade = t * t * t * (t * (6 * t - 15) + 10);
    uint64_t hash = (uint64_t)cell * multiplier;
    return (lattice_span){{hash, hash + multiplier}, {t, t - 1}, {1 - fade, fade}};
}

/* One component of each of the three gradients. */
static inline quad gradient_components(quad_ints bits, int axis) {
    quad_ints levels = bits >> (axis * NOISE_GRADIENT_BITS) & NOISE_GRADIENT_MASK;
    return __builtin_convertvector(levels + levels - NOISE_GRADIENT_MASK, quad);
}

vec3 noise_vector_at(int32_t seed, vec3 position) {
    lattice_span x = span_at(position.x, 0);
    lattice_span y = span_at(position.y, 1);
    lattice_span z = span_at(position.z, 2);
    uint64_t start = random_mix((uint64_t)(uint32_t)seed + 1);
    quad values = {0};
#pragma GCC unroll 8
    for (int corner = 0; corner < 8; corner++) {
        int i = corner & 1;
        int j = corner >> 1 & 1;
        int k = corner >> 2;
        uint64_t hash = random_mix(start + x.hash[i] + y.hash[j] + z.hash[k]);
        quad_ints bits = {(int32_t)hash, (int32_t)(hash >> 3 * NOISE_GRADIENT_BITS),
                          (int32_t)(hash >> 6 * NOISE_GRADIENT_BITS), 0};
        values += x.weight[i] * y.weight[j] * z.weight[k] *
                  (gradient_components(bits, 0) * x.offset[i] +
                   gradient_components(bits, 1) * y.offset[j] +
                   gradient_components(bits, 2) * z.offset[k]);
    }
    return quad_to_vec3(quad_clamp(values * (NOISE_GAIN / NOISE_GRADIENT_MASK), -1, 1));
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
