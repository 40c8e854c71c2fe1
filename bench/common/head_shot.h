/* The strands that the benchmarks simulate, as files in the temporary folder. */
#ifndef MANE_BENCH_HEAD_SHOT_H
#define MANE_BENCH_HEAD_SHOT_H

#include "bench.h"
#include "workload.h"

#define HEAD_FRAMES 24
#define GOLDEN_ANGLE 2.39996323

#define DIRECT "'direct_rod_solve': true, 'substep_count': 10,"
#define COUPLED "'collide_with_hair': true, 'use_cohesion': true,"

/* Workload W, as hair.obj. */
void write_ropes(void);

/* hair.obj and heads.obj. */
void write_heads(int count);

/* The swaying heads, as bench_text(). `params` are those of the node "sim", `nodes` are further
 * nodes, and `colliders` lists what the hair collides with. */
const char *head_shot_text(const char *params, const char *nodes, const char *colliders);

#endif
