/* Dense hair on a deforming sphere, for the benchmarks of grooming. The nodes are:
 *
 *   skin                       the sphere, of radius 1
 *   stiff, guides              1,000 guides, straight and drooping
 *   roots, hair                the dense hair, straight
 *   moving, clumped            the same following the guides, and then clumped to them */
#ifndef MANE_BENCH_HAIR_SHOT_H
#define MANE_BENCH_HAIR_SHOT_H

#include "bench.h"

typedef struct hair_shot {
    mane_engine *engine;
    mane_graph *graph;
} hair_shot;

/* Writes the sphere's frames to the temporary folder. Call it first. */
void write_hair_shot(int frames);

/* The graph, as bench_text(). `more_nodes` are further members of "nodes", or NULL. */
const char *hair_shot_text(int hairs, int points, const char *more_nodes);

hair_shot open_hair_shot(uint32_t threads, int hairs, int points, const char *more_nodes);
void close_hair_shot(hair_shot open);

#endif
