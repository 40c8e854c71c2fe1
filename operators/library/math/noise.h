/* Smooth gradient noise that gives the same bits on every machine. Features are about one unit
 * across, values lie within [-1, 1] and average 0. */
#ifndef MANE_MATH_NOISE_H
#define MANE_MATH_NOISE_H

#include "math/vec.h"

#include <stdint.h>

/* Three independent noises, for the cost of one. */
vec3 noise_vector_at(int32_t seed, vec3 position);

/* Fractal noise (fBm): the weighted mean of `octaves` noises, each with twice the frequency and
 * half the amplitude of the last. */
float fractal_noise_at(int32_t seed, vec3 position, int octaves);

#endif
