/* Small simulations, built strand by strand. */
#ifndef MANE_TESTS_SCENES_H
#define MANE_TESTS_SCENES_H

#include "mane/plugin.h"

#include "harness.h"

#define GRAVITY 981.0
#define BENDING 1.2e5
#define MAX_STRANDS 512
#define MAX_POINTS 8192

/* Written with the point attributes `pin` and `map`, and the curve attribute `group`. */
typedef struct groom {
    size_t strand_count, point_count;
    size_t offsets[MAX_STRANDS + 1];
    vec3 P[MAX_POINTS];
    float pin[MAX_POINTS], map[MAX_POINTS];
    int group[MAX_STRANDS];
} groom;

/* A test over both solvers loops from 0 to SOLVER_COUNT. */
enum { ITERATIVE, DIRECT, SOLVER_COUNT };

groom *new_groom(void);
void add_point(groom *hair, vec3 point);
void end_strand(groom *hair);
void add_strand(groom *hair, vec3 root, vec3 tip, size_t point_count);
void add_pinned_strand(groom *hair, vec3 root, vec3 tip, size_t point_count);
groom *one_strand(vec3 root, vec3 tip, size_t point_count);

/* Strands that leave the top of a ball about the origin, with mixed point counts. */
groom *tuft(size_t strand_count, float radius, float length);

/* The nodes `groom` -> `hair` (a transform) -> `sim`, and `shape` (a primitive) -> `collider` (a
 * transform), which `sim` collides with unless `shape` is NULL. The arguments are members of
 * "params"; the iterative solver gets 50 substeps and the direct one 10. */
const char *simulation_nodes(const groom *hair, int solver, const char *params, const char *motion,
                             const char *shape, const char *shape_motion);
mane_graph *simulate(const groom *hair, int solver, const char *params);
mane_graph *simulate_with(const groom *hair, int solver, const char *params, const char *shape);

/* Keys, one a frame, of a vec3 that swings about zero. */
const char *swinging(vec3 amplitude, double hertz, int frames);

const vec3 *points_at(mane_graph *graph, double frame);
const vec3 *velocities_at(mane_graph *graph, double frame);
vec3 tip_at(mane_graph *graph, double frame);
size_t lines_at(mane_graph *graph, const char *output, double frame);

/* Over all strands, relative to the groom's. */
double stretch_at(mane_graph *graph, const groom *hair, double frame);
double top_speed(mane_graph *graph, double frame);
double furthest_apart(const vec3 *a, const vec3 *b, size_t count);

#endif
