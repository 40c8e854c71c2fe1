/* The rigid motion, with or without a mirror, that best takes one pose to another. */
#ifndef SOFT_FITTING_H
#define SOFT_FITTING_H

#include "motion/arcs.h"

#include "values/geometry.h"

typedef struct fitting {
    body_arc arc;
    bool mirrored; /* in x, before the rest */
} fitting;

/* Both are poses of the input `mesh`. */
bool fit_poses(mane_call *call, const vec3 *from, const vec3 *to, fitting *out);

/* Whether the turn explains most of the motion, and not just that of one part. */
bool turns_as_a_whole(const fitting *fit, const vec3 *from, const vec3 *to, size_t count);

static inline vec3 fitted_vector(const fitting *fit, vec3 v) {
    return quat_rotate(fit->arc.turn, (vec3){fit->mirrored ? -v.x : v.x, v.y, v.z});
}

static inline vec3 fitted_point(const fitting *fit, vec3 point) {
    point.x = fit->mirrored ? -point.x : point.x;
    return vec3_add(vec3_add(fit->arc.pivot, fit->arc.shift),
                    quat_rotate(fit->arc.turn, vec3_sub(point, fit->arc.pivot)));
}

#endif
