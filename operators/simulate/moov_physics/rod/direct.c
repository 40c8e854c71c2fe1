/* The direct solver: one implicit step of a whole rod, in time linear in its length.
 *
 * Points hang on the segments before them, so the unknowns are each segment's turn and stretch.
 * The step minimises a quadratic energy in those, which a Riccati recursion does exactly. From the
 * tip to the root it sums all that lies beyond a point into one articulated body: an energy in the
 * move x of that point and the turn t of the segment before it,
 *
 *     E = ½ xᵀ A x + xᵀ B t + ½ tᵀ C t - aᵀ x - cᵀ t.
 *
 * Each segment is eliminated in favour of the one before, leaving a rule for how it answers that
 * one. From the root to the tip the rules are then applied. Unlike a factorisation of the
 * constraint matrix, the recursion keeps its accuracy in float32 however stiff the rod.
 *
 * Contacts enter as stiff springs on the points' masses, at no further cost, which lets one point
 * carry a whole strand without a kink. */
#include "fetch.h"

#define NEGLIGIBLE_GIVE 0.01f

typedef struct body {
    vsym3 A, C;
    vmat3 B;
    vvec3 a, c;
} body;

/* Linearises about the rod that the predicted frames describe. What needs no recursion is done
 * here, where segments overlap, and not in the sweep, which is short of registers. */
LANE_INLINE void chain_up(const rod *rods) {
    size_t first = first_free_segment(rods);
    vvec3 move = rods->points[first].move;
    bool augmented = rods->sim->settings.solver.augmented_darboux;
    for (size_t j = first; j + 1 < rods->count; j++) {
        const rod_point *point = &rods->points[j];
        vvec3 axis = vquat_z_axis(point->motion.frame);
        vvec3 error = half_joint_error(point[j > 0 ? -1 : 0].motion.frame, point->motion.frame,
                                       point->rest, augmented);
        rods->stages[j].turn = vvec3_add(error, error);
        rods->stages[j].axis = axis;
        rods->stages[j].chain = move;
        move = vvec3_add(move, vvec3_sub(vvec3_scale(axis, point->length + point->motion.stretch),
                                         segment_at_start(point)));
    }
    rods->stages[rods->count - 1].chain = move;
}

LANE_INLINE void add_point(body *beyond, const rod_point *point, const rod_stage *stage,
                           bool springs) {
    beyond->A = vsym3_add_diagonal(beyond->A, point->mass);
    vvec3 alone = springs ? stage->alone : point->move;
    beyond->a = vvec3_add_scaled(beyond->a, vvec3_sub(alone, stage->chain), point->mass);
    if (springs && vint_any(stage->on_point.pressed)) {
        const summed_springs *on = &stage->on_point;
        vvec3 load = vvec3_sub(on->load, vsym3_apply(on->stiffness, stage->chain));
        beyond->A = vsym3_select(on->pressed, vsym3_add(beyond->A, on->stiffness), beyond->A);
        beyond->a = vvec3_select(on->pressed, vvec3_add(beyond->a, load), beyond->a);
    }
}

/* Refers the body to the start of the segment, whose end moves by x + t × arm. */
LANE_INLINE void shift_back(body *beyond, vvec3 arm) {
    vmat3 B = vmat3_add(beyond->B, vmat3_cross_rows(arm, vsym3_full(beyond->A)));
    vmat3 moment = vmat3_add(vmat3_cross_rows(arm, vmat3_transpose(beyond->B)),
                             vmat3_transpose(vmat3_cross_rows(arm, vmat3_transpose(B))));
    beyond->C = vsym3_add(beyond->C, vsym3_of(moment));
    beyond->B = B;
    beyond->c = vvec3_add(beyond->c, vvec3_cross(arm, beyond->a));
}

/* The springs of a span are a body of their own, part of the way along the segment. */
LANE_INLINE void add_span(body *beyond, const rod_stage *stage, vvec3 arm) {
    const summed_springs *on = &stage->on_span;
    vvec3 chain = vvec3_lerp(stage->chain, stage[1].chain, stage->along);
    body span = {.A = on->stiffness, .a = vvec3_sub(on->load, vsym3_apply(on->stiffness, chain))};
    shift_back(&span, vvec3_scale(arm, stage->along));
    beyond->A = vsym3_select(on->pressed, vsym3_add(beyond->A, span.A), beyond->A);
    beyond->B = vmat3_select(on->pressed, vmat3_add(beyond->B, span.B), beyond->B);
    beyond->C = vsym3_select(on->pressed, vsym3_add(beyond->C, span.C), beyond->C);
    beyond->a = vvec3_select(on->pressed, vvec3_add(beyond->a, span.a), beyond->a);
    beyond->c = vvec3_select(on->pressed, vvec3_add(beyond->c, span.c), beyond->c);
}

/* Real hair gives so little under the body that the body need not hear of it. The whole rod's
 * compliance then stays under `NEGLIGIBLE_GIVE` of the body's, and the sweep is a fifth shorter.
 * Other strands dent a rod, which is no small stretch, so `negligible` is 0 under hair contact. */
LANE_INLINE void eliminate_stretch(body *beyond, const rod_point *point, float negligible,
                                   rod_stage *stage) {
    vvec3 by_move = vsym3_apply(beyond->A, stage->axis);
    vvec3 by_turn = vmat3_apply_transposed(beyond->B, stage->axis);
    vfloat mass = vfloat_abs(vvec3_dot(stage->axis, by_move));
    vfloat give = 1 / (point->stretch_stiffness + mass);
    vfloat tension = point->stretch_stiffness * point->motion.stretch;
    stage->stretch = (vvec3_dot(stage->axis, beyond->a) - tension) * give;
    stage->stretch_by_move = vvec3_scale(by_move, give);
    stage->stretch_by_turn = vvec3_scale(by_turn, give);
    vint yields = mass >= negligible * point->stretch_stiffness;
    if (!vint_any(yields)) {
        return;
    }
    by_move = vvec3_where(yields, by_move);
    by_turn = vvec3_where(yields, by_turn);
    beyond->A = vsym3_sub_outer(beyond->A, by_move, stage->stretch_by_move);
    beyond->B = vmat3_sub_outer(beyond->B, by_move, stage->stretch_by_turn);
    beyond->C = vsym3_sub_outer(beyond->C, by_turn, stage->stretch_by_turn);
    beyond->a = vvec3_sub_scaled(beyond->a, by_move, stage->stretch);
    beyond->c = vvec3_sub_scaled(beyond->c, by_turn, stage->stretch);
}

/* A joint's stiffness: `bend` about every axis, and `twist` more about the segment's own. */
typedef struct joint {
    vfloat bend, twist;
    vvec3 axis;
    bool isotropic;
} joint;

LANE_INLINE vvec3 joint_torque(joint spring, vvec3 turn) {
    vvec3 torque = vvec3_scale(turn, spring.bend);
    return spring.isotropic
               ? torque
               : vvec3_add_scaled(torque, spring.axis, spring.twist * vvec3_dot(spring.axis, turn));
}

LANE_INLINE vmat3 joint_torque_of_rows(joint spring, vmat3 m) {
    return (vmat3){joint_torque(spring, m.x), joint_torque(spring, m.y), joint_torque(spring, m.z)};
}

/* With K the joint's stiffness and G = C + K, the new C is taken as C G⁻¹ K. The usual K - K G⁻¹ K
 * is equal, and cancels to noise when the joint is stiff. */
LANE_INLINE void eliminate_turn(body *beyond, joint spring, vvec3 error, vfloat inertia,
                                rod_stage *stage) {
    vsym3 C = vsym3_add_diagonal(beyond->C, inertia);
    vsym3 G = vsym3_add_diagonal(C, spring.bend);
    if (!spring.isotropic) {
        G = vsym3_sub_outer(G, spring.axis, vvec3_scale(spring.axis, -spring.twist));
    }
    vfactors factors = vsym3_factor(G, inertia);
    vvec3 torque = vvec3_sub(beyond->c, joint_torque(spring, error));
    vmat3 by_move = vfactors_solve_rows(factors, beyond->B);
    vmat3 by_turn = vfactors_solve_rows(factors, vsym3_full(C));
    by_turn = spring.isotropic ? vsym3_full(vsym3_of(by_turn)) : by_turn;
    stage->turn = vfactors_solve(factors, torque);
    stage->turn_by_move = by_move;
    stage->turn_by_turn = by_turn;

    vmat3 A = vsym3_full(beyond->A);
    beyond->A = vsym3_of((vmat3){vvec3_sub(A.x, vmat3_apply(beyond->B, by_move.x)),
                                 vvec3_sub(A.y, vmat3_apply(beyond->B, by_move.y)),
                                 vvec3_sub(A.z, vmat3_apply(beyond->B, by_move.z))});
    beyond->a = vvec3_sub(beyond->a, vmat3_apply(by_move, torque));
    beyond->B = joint_torque_of_rows(spring, by_move);
    beyond->C = vsym3_of(joint_torque_of_rows(spring, by_turn));
    beyond->c = joint_torque(spring, vvec3_add(stage->turn, error));
}

/* Returns how far from its chain the first point moves. */
LANE_INLINE vvec3 sweep_to_root(const rod *rods, bool springs, bool isotropic) {
    const settings *set = &rods->sim->settings;
    size_t first = first_free_segment(rods);
    float negligible = set->hair_contact.on ? 0 : NEGLIGIBLE_GIVE / (float)rods->count;
    body beyond = {0};
    for (size_t j = rods->count - 1; j-- > first;) {
        const rod_point *point = &rods->points[j];
        rod_stage *stage = &rods->stages[j];
        vfloat length = point->length + point->motion.stretch;
        fetch_row(rods, j);
        add_point(&beyond, point + 1, stage + 1, springs);
        shift_back(&beyond, vvec3_scale(stage->axis, length));
        eliminate_stretch(&beyond, point, negligible, stage);
        if (springs && rods->spans && vint_any(stage->on_span.pressed)) {
            add_span(&beyond, stage, vvec3_scale(stage->axis, length));
        }

        /* Tension resists turning. Without this geometric stiffness a shaken rod explodes. */
        vfloat tautness = vfloat_abs(point->stretch_stiffness * point->motion.stretch * length);
        joint spring = {point->bend_stiffness, point->bend_stiffness * (set->material.twisting - 1),
                        stage->axis, isotropic};
        eliminate_turn(&beyond, spring, stage->turn, point->inertia + tautness, stage);
    }
    if (rods->held > 0) {
        return (vvec3){0};
    }
    add_point(&beyond, rods->points, rods->stages, springs);
    return vfactors_solve(vsym3_factor(beyond.A, rods->points->mass), beyond.a);
}

/* With `springs`, only the chosen lanes take the result. */
LANE_INLINE void sweep_to_tip(const rod *rods, vvec3 shift, bool springs, vint lanes) {
    size_t first = first_free_segment(rods);
    vvec3 move = vvec3_add(rods->stages[first].chain, shift);
    vvec3 turn = {0};
    set_moves(&rods->points[first], lanes, move, move);
    for (size_t j = first; j + 1 < rods->count; j++) {
        rod_point *point = &rods->points[j];
        rod_stage *stage = &rods->stages[j];
        turn = vvec3_sub(vvec3_sub(vvec3_add(stage->turn, turn),
                                   vmat3_apply_transposed(stage->turn_by_turn, turn)),
                         vmat3_apply_transposed(stage->turn_by_move, shift));
        vfloat stretch = stage->stretch - vvec3_dot(stage->stretch_by_move, shift) -
                         vvec3_dot(stage->stretch_by_turn, turn);
        shift =
            vvec3_add_scaled(vvec3_add_scaled(shift, stage->axis, stretch),
                             vvec3_cross(turn, stage->axis), point->length + point->motion.stretch);
        stretch = vfloat_min(vfloat_max(point->motion.stretch + stretch, -point->stretch_limit),
                             point->stretch_limit);
        vquat frame = turned_by_half(point->motion.frame, vvec3_scale(turn, vfloat_all(0.5f)));
        point->motion.stretch =
            springs ? vfloat_select(lanes, stretch, point->motion.stretch) : stretch;
        point->motion.frame = springs ? vquat_select(lanes, frame, point->motion.frame) : frame;
        vvec3 solved = vvec3_add(stage[1].chain, shift);
        move = move_at_length(point, move, solved, point->length + stretch);
        if (springs) {
            set_moves(point + 1, lanes, solved, move);
        } else {
            point[1].solved = solved;
            point[1].move = move;
        }
    }
}

LANE_INLINE void solve(const rod *rods, bool springs, vint lanes) {
    chain_up(rods);
    vvec3 first_shift = rods->sim->settings.material.twisting == 1
                            ? sweep_to_root(rods, springs, true)
                            : sweep_to_root(rods, springs, false);
    sweep_to_tip(rods, first_shift, springs, lanes);
}

void solve_directly(rod *rods) {
    solve(rods, false, vint_all(-1));
}

void solve_pressed(rod *rods, vint lanes) {
    solve(rods, true, lanes);
}
