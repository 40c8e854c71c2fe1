/* Three coordinates and a weight in one narrow vector, for work that goes point by point. */
#ifndef MOOV_QUAD_H
#define MOOV_QUAD_H

#include "common/vec.h"

typedef float quad __attribute__((vector_size(4 * sizeof(float))));

static inline vec3 quad_vector(quad q) {
    return (vec3){q[0], q[1], q[2]};
}

static inline quad quad_without_weight(quad q) {
    return __builtin_shufflevector(q, (quad){0}, 0, 1, 2, 4);
}

/* Ignores the weights. */
static inline float quad_dot(quad a, quad b) {
    quad product = a * b;
    return product[0] + product[1] + product[2];
}

#endif
