/* Follow-through without a solver: each point lags behind its input position on a damped spring.
 *
 * The input moves linearly within a frame, so its acceleration is an impulse at each frame boundary
 * and the springs oscillate freely in between. That has a closed form, which is stable at any
 * stiffness and frame rate. The state holds each point's `lag` and its `momentum`, which is
 * d(lag)/dt + inertia * (the input's velocity). The impulse leaves that sum unchanged. */
#ifndef MANE_OSCILLATOR_H
#define MANE_OSCILLATOR_H

#include "simd/lanes.h"
#include "strands/strands.h"

/* The 2x2 matrix that advances (lag, rate) of a free spring by one frame. Time is in frames. */
typedef struct spring_step {
    float lag_by_lag, lag_by_rate, rate_by_lag, rate_by_rate;
} spring_step;

/* The axes are independent, so the vectors are treated as flat arrays of floats. */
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
DECLARE_KERNEL(strand_kernel, apply_lag);

#endif
