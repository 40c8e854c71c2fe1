/* The iterative solver: XPBD on each joint and segment in turn, from the root to the tip
 * (Kugelstadt and Schömer 2016), relying on small steps rather than on passes to converge. */
#include "rod.h"

/* Scales a vector by `along` in the direction of the axis and by `across` in the other two. */
LANE_INLINE vvec3 scale_about(vvec3 v, vvec3 axis, vfloat along, vfloat across) {
    return vvec3_add_scaled(vvec3_scale(v, across), axis, vvec3_dot(axis, v) * (along - across));
}

/* `applied` is NULL when there is one pass only. */
LANE_INLINE void relax_joint(const settings *set, rod_point *point, rod_impulses *applied) {
    rod_point *before = point - 1;
    vvec3 error = half_joint_error(before->motion.frame, point->motion.frame, point->rest,
                                   set->solver.augmented_darboux);
    vfloat give = before->inverse_inertia + point->inverse_inertia;
    vfloat bend = point->bend_compliance;
    vvec3 impulse;
    if (set->material.twisting == 1) {
        error = applied ? vvec3_sub_scaled(error, applied->bend, bend) : error;
        impulse = vvec3_scale(error, 1 / (give + bend));
    } else {
        vvec3 axis = vquat_z_axis(point->motion.frame);
        vfloat twist = bend / set->material.twisting;
        vvec3 earlier = applied ? applied->bend : (vvec3){0};
        impulse =
            vvec3_sub(scale_about(error, axis, 1 / (give + twist), 1 / (give + bend)),
                      scale_about(earlier, axis, twist / (give + twist), bend / (give + bend)));
    }
    if (applied) {
        applied->bend = vvec3_add(applied->bend, impulse);
    }
    before->motion.frame =
        turned_by_half(before->motion.frame, vvec3_scale(impulse, before->inverse_inertia));
    point->motion.frame =
        turned_by_half(point->motion.frame, vvec3_scale(impulse, -point->inverse_inertia));
}

/* Along the segment only its points can give way; across it the frame turns too. One effective
 * mass for both directions would double the stretch. */
LANE_INLINE void relax_segment(rod_point *point, rod_impulses *applied) {
    rod_point *next = point + 1;
    vvec3 axis = vquat_z_axis(point->motion.frame);
    vvec3 segment = vvec3_add(vvec3_sub(next->motion.position, point->motion.position),
                              vvec3_sub(next->move, point->move));
    vvec3 error = vvec3_sub_scaled(segment, axis, point->length);
    if (applied) {
        error = vvec3_sub_scaled(error, axis,
                                 vvec3_dot(axis, applied->stretch) * point->stretch_compliance);
    }
    vfloat give = point->inverse_mass + next->inverse_mass;
    vfloat lever = point->length * point->inverse_inertia;
    vvec3 impulse = scale_about(error, axis, 1 / (give + point->stretch_compliance),
                                1 / (give + lever * point->length + 1e-20f));
    if (applied) {
        applied->stretch = vvec3_add(applied->stretch, impulse);
    }
    point->move = vvec3_add_scaled(point->move, impulse, point->inverse_mass);
    next->move = vvec3_sub_scaled(next->move, impulse, next->inverse_mass);
    point->motion.frame =
        turned_by_half(point->motion.frame, vvec3_scale(vvec3_cross(axis, impulse), lever * 0.5f));
}

/* Frames are left a little off unit length, which the next prediction puts right. */
LANE_INLINE void relax_rod(const rod *rods, rod_impulses *applied) {
    for (size_t j = first_free_segment(rods); j + 1 < rods->count; j++) {
        rod_point *point = &rods->points[j];
        if (applied) {
            point->motion.frame = vquat_normalize(point->motion.frame);
        }
        relax_segment(point, applied ? &applied[j] : NULL);
        if (j > 0) {
            relax_joint(&rods->sim->settings, point, applied ? &applied[j] : NULL);
        }
    }
}

void solve_iteratively(rod *rods) {
    int32_t iterations = rods->sim->settings.solver.iterations;
    if (iterations == 1) {
        relax_rod(rods, NULL);
        return;
    }
    memset(rods->impulses, 0, rods->count * sizeof *rods->impulses);
    for (int32_t pass = 0; pass < iterations; pass++) {
        relax_rod(rods, rods->impulses);
    }
}
