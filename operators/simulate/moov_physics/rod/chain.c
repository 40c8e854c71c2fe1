/* Keeps the iterative solver's strands to their length.
 *
 * One XPBD sweep carries tension only from a point to the next, so a strand stretches by the square
 * of its point count. Past its limit, the excess is taken out of all segments at once: the least
 * change to the moves, by mass, that gives each segment its length. That is a block-tridiagonal
 * system, solved from the tip to the root and back as in direct.c, but for points alone. Bending
 * is left to XPBD. */
#include "rod.h"

/* A shorter segment, in cm, cannot turn: it holds its ends together, this many times their mass. */
#define WELD_LENGTH 1e-3f
#define WELD_STIFFNESS 1e3f

/* All that lies beyond a point, as the energy ½ xᵀ A x - aᵀ x of a change x to its move. */
typedef struct tail {
    vsym3 A;
    vvec3 a;
} tail;

/* Linearises about the moves that XPBD left. A segment within its limit keeps its length. */
static void aim_segments(rod *rods, vint lanes) {
    for (size_t i = rods->held; i < rods->count; i++) {
        rods->points[i].move = vvec3_select(lanes, rods->stages[i].alone, rods->points[i].move);
    }
    for (size_t j = first_free_segment(rods); j + 1 < rods->count; j++) {
        const rod_point *point = &rods->points[j];
        rod_stage *stage = &rods->stages[j];
        vvec3 segment = segment_at_end(point);
        vfloat length = vvec3_length(segment);
        stage->axis = vvec3_select(length > 1e-6f, vvec3_scale(segment, 1 / length),
                                   vquat_z_axis(point->motion.frame));
        stage->length = vfloat_min(vfloat_max(length, true_length(point) - point->stretch_limit),
                                   true_length(point) + point->stretch_limit);
        stage->stretch = stage->length - length;
    }
}

LANE_INLINE void add_point(tail *beyond, const rod_point *point, const summed_springs *on) {
    beyond->A = vsym3_add_diagonal(beyond->A, point->mass);
    if (vint_any(on->pressed)) {
        vvec3 load = vvec3_sub(on->load, vsym3_apply(on->stiffness, point->move));
        beyond->A = vsym3_select(on->pressed, vsym3_add(beyond->A, on->stiffness), beyond->A);
        beyond->a = vvec3_select(on->pressed, vvec3_add(beyond->a, load), beyond->a);
    }
}

/* Refers the tail to the start of a segment, which may turn, and changes its length as aimed. */
LANE_INLINE void eliminate_segment(tail *beyond, const rod_point *point, rod_stage *stage) {
    /* Tension resists turning. Without this geometric stiffness a taut strand zigzags. */
    vfloat tautness = vfloat_select(point->length > WELD_LENGTH,
                                    vfloat_abs(point->motion.stretch) / point->length,
                                    point[1].mass * WELD_STIFFNESS);
    vfactors factors = vsym3_factor(vsym3_add_diagonal(beyond->A, tautness), point[1].mass);
    vmat3 by_move = vfactors_solve_rows(factors, vsym3_full(beyond->A));
    vvec3 by_tension = vfactors_solve(factors, stage->axis);
    vfloat mass = 1 / vvec3_dot(stage->axis, by_tension);
    vvec3 passed_on = vvec3_sub_scaled(stage->axis, by_tension, tautness);

    stage->turn = vfactors_solve(factors, beyond->a);
    stage->turn_by_move = by_move;
    stage->stretch_by_turn = by_tension;
    stage->stretch_by_move = vvec3_scale(passed_on, mass);
    stage->stretch = (vvec3_dot(stage->axis, stage->turn) - stage->stretch) * mass;
    beyond->A = vsym3_add(vsym3_scale(vsym3_of(by_move), tautness),
                          vsym3_of(vmat3_outer(passed_on, stage->stretch_by_move)));
    beyond->a = vvec3_add_scaled(vvec3_scale(stage->turn, tautness), passed_on, stage->stretch);
}

/* Returns the change to the first point's move. */
static vvec3 sweep_to_root(const rod *rods) {
    tail beyond = {0};
    for (size_t j = rods->count - 1; j-- > first_free_segment(rods);) {
        add_point(&beyond, &rods->points[j + 1], &rods->stages[j + 1].on_point);
        eliminate_segment(&beyond, &rods->points[j], &rods->stages[j]);
    }
    if (rods->held > 0) {
        return (vvec3){0};
    }
    add_point(&beyond, rods->points, &rods->stages->on_point);
    return vfactors_solve(vsym3_factor(beyond.A, rods->points->mass), beyond.a);
}

static void sweep_to_tip(const rod *rods, vvec3 change, vint lanes) {
    size_t first = first_free_segment(rods);
    vvec3 move = vvec3_add(rods->points[first].move, change);
    set_moves(&rods->points[first], lanes, move, move);
    for (size_t j = first; j + 1 < rods->count; j++) {
        rod_point *point = &rods->points[j];
        const rod_stage *stage = &rods->stages[j];
        vfloat tension = stage->stretch - vvec3_dot(stage->stretch_by_move, change);
        vvec3 step = vvec3_sub(stage->turn, vmat3_apply_transposed(stage->turn_by_move, change));
        change = vvec3_add(change, vvec3_sub_scaled(step, stage->stretch_by_turn, tension));
        point->motion.stretch = vfloat_select(lanes, tension, point->motion.stretch);
        vint pinned = point[1].inverse_mass == 0;
        vvec3 solved = vvec3_add(point[1].move, change);
        move =
            vvec3_select(pinned, point[1].move, move_at_length(point, move, solved, stage->length));
        set_moves(point + 1, lanes & ~pinned, solved, move);
    }
}

void solve_chain(rod *rods, vint lanes) {
    aim_segments(rods, lanes);
    sweep_to_tip(rods, sweep_to_root(rods), lanes);
}
