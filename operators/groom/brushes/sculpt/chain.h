/* A strand as a chain of points. */
#ifndef MANE_BRUSHES_CHAIN_H
#define MANE_BRUSHES_CHAIN_H

#include "spatial/obstacle.h"

/* lengths[i] is that of the segment that ends at point i. Returns their sum. */
float measure_chain(const vec3 *P, size_t count, float *lengths);

/* Walks along a smooth curve through the points, and straight on past the last. */
typedef struct chain_walk {
    const vec3 *P;
    size_t count, segment;
    float passed;
} chain_walk;

/* The point at that arc length, which must not fall from one call to the next. */
vec3 walk_to(chain_walk *walk, float arc);

void resample_evenly(const vec3 *from, size_t from_count, vec3 *to, size_t count);

/* Draws the points before `held` after it, like a rope, wherever a segment has been stretched. */
void draw_after(vec3 *P, const float *lengths, size_t held);

/* Brings the tip as near to `goal` as the lengths allow (FABRIK, Aristidou and Lasenby 2011). */
void reach_for(vec3 *P, size_t count, const float *lengths, vec3 goal);

typedef struct clearance {
    const obstacle *body; /* or NULL */
    float distance;
} clearance;

/* From point `first` on, gives each segment its length, aimed at its end and clear of the body. */
void settle_chain(vec3 *P, size_t count, const float *lengths, size_t first, clearance keep);

#endif
