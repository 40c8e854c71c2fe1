/* Counter-based random numbers: each is a hash of (seed, id, stream), so none depends on the order
 * of evaluation, the thread or the frame. */
#ifndef MANE_MATH_RANDOM_H
#define MANE_MATH_RANDOM_H

#include <stdint.h>

/* SplitMix64's constants. */
#define RANDOM_FIRST_FACTOR 0xbf58476d1ce4e5b9u
#define RANDOM_SECOND_FACTOR 0x94d049bb133111ebu
#define RANDOM_STEP 0x9e3779b97f4a7c15u

/* A bijection in which every input bit affects every output bit. */
static inline uint64_t random_mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * RANDOM_FIRST_FACTOR;
    bits = (bits ^ (bits >> 27)) * RANDOM_SECOND_FACTOR;
    return bits ^ (bits >> 31);
}

static inline uint64_t random_sequence(int32_t seed, uint32_t stream) {
    return random_mix(((uint64_t)(uint32_t)seed << 32 | stream) + 1);
}

/* `stream` tells apart the numbers drawn for one id. Give each use its own, across operators too,
 * or two nodes with the same seed will pick the same strands. */
static inline uint64_t random_bits(int32_t seed, int32_t id, uint32_t stream) {
    return random_mix(random_sequence(seed, stream) + RANDOM_STEP * (uint32_t)id);
}

/* In [0, 1). */
static inline float random_unit(int32_t seed, int32_t id, uint32_t stream) {
    return (float)(random_bits(seed, id, stream) >> 40) * 0x1p-24f;
}

#endif
