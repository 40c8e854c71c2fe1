/* Follow-through without a solver: each point lags behind its place in the input on a damped
 * spring.
 *
 * The input moves in a straight line during a frame, so the springs swing freely and are kicked
 * once, where two frames meet. That motion has a closed form, which is stable at any stiffness and
 * frame rate. The state holds each point's `lag`, and its `momentum`: the lag's rate of change plus
 * `inertia` times the input's velocity, a sum that the kick leaves unchanged. */
#ifndef MANE_OSCILLATOR_H
#define MANE_OSCILLATOR_H

#include "simd/lanes.h"
#include "strands/strands.h"

/* One frame of a free spring: what the lag and its rate each become, per unit of lag and of rate.
 * Time counts in frames. */
typedef struct spring_step {
    float lag_by_lag, lag_by_rate, rate_by_lag, rate_by_rate;
} spring_step;

/* The axes are independent, so the arrays count as plain numbers. */
typedef struct swing_job {
    const float *P, *P_before, *lag, *momentum;
    float *new_lag, *new_momentum;
    spring_step spring;
    float inertia;
} swing_job;

typedef struct lag_job {
    strand_pass pass;
    const vec3 *lag, *next_lag; /* the second only between frames */
    float blend;
} lag_job;

DECLARE_KERNEL(mane_range_fn, swing_springs);
DECLARE_KERNEL(mane_range_fn, apply_lag);

#endif
