/* Workload W: straight, level strands with the first segment clamped, falling without drag. */
#ifndef MANE_BENCH_WORKLOAD_H
#define MANE_BENCH_WORKLOAD_H

#ifdef __cplusplus
extern "C" {
#endif

#define W_STRANDS 1000
#define W_POINTS 32
#define W_LENGTH 30
#define W_FRAMES 48
#define W_SUBSTEPS 50

typedef struct bullet_ropes bullet_ropes;

bullet_ropes *make_bullet_ropes(void);
void advance_bullet_ropes(bullet_ropes *all);

/* Returns their relative stretch. */
double free_bullet_ropes(bullet_ropes *all);

#ifdef __cplusplus
}
#endif

#endif
