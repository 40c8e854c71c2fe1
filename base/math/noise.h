/* Smooth gradient noise that gives the same bits on every machine. Features are about one unit
 * across, values lie within [-1, 1] and average 0. */
#ifndef MANE_MATH_NOISE_H
#define MANE_MATH_NOISE_H

#include "math/vec.h"

#include <stdint.h>

enum { NOISE_GRADIENT_BITS = 7, NOISE_GRADIENT_MASK = (1 << NOISE_GRADIENT_BITS) - 1 };

/* Gives a standard deviation near 0.3; the rare peak beyond 1 is clamped. */
#define NOISE_GAIN 1.35f

/* For each axis. Gradient noise is 0 on the lattice; the shift keeps round coordinates off it. */
static const float NOISE_SHIFTS[3] = {0.371f, 0.613f, 0.229f};
static const uint64_t NOISE_FACTORS[3] = {0x9e3779b97f4a7c15u, 0xc2b2ae3d27d4eb4fu,
                                          0x165667b19e3779f9u};

/* Three independent noises, for the cost of one. */
vec3 noise_vector_at(int32_t seed, vec3 position);

/* Fractal noise (fBm): the weighted mean of `octaves` noises, each with twice the frequency and
 * half the amplitude of the last. */
float fractal_noise_at(int32_t seed, vec3 position, int octaves);

#endif
