#include "oscillator.h"

#include "math/portable_math.h"

/* The natural frequency in Hz at a stiffness of 1. */
#define BASE_FREQUENCY 2.0

#define NUMBERS_PER_TASK 65536

/* The closed-form step of a damped harmonic oscillator, for damping ratios up to 1 (critical). */
static spring_step solve_spring(double angular_frequency, double damping_ratio) {
    double decay_rate = damping_ratio * angular_frequency;
    double swing = angular_frequency * sqrt(1 - damping_ratio * damping_ratio);
    sine_cosine phase = portable_sincos_turns(swing / (2 * PI));
    double decay = portable_exp(-decay_rate);
    double sine = decay * (swing > 1e-9 ? phase.sin / swing : 1);
    double cosine = decay * phase.cos;
    return (spring_step){(float)(cosine + decay_rate * sine), (float)sine,
                         (float)(-angular_frequency * angular_frequency * sine),
                         (float)(cosine - decay_rate * sine)};
}

static bool check_points(mane_call *call, size_t count, size_t before) {
    return count == before ||
           mane_fail(call,
                     "hair has %zu points, but had %zu a frame earlier; the count must not "
                     "change during the shot",
                     count, before);
}

static bool step(mane_call *call) {
    curves_view hair = view_curves(call, mane_input(call, "hair"));
    curves_view before = view_curves(call, mane_input_before(call, "hair", 0));
    mane_value *state = mane_create(call, MANE_RECORD);
    double frequency = BASE_FREQUENCY * sqrt(mane_param_float(call, "stiffness"));
    swing_job job = {
        .P = &hair.P->x,
        .P_before = &before.P->x,
        .lag = array_data(call, mane_state(call), MANE_POINT, "lag"),
        .momentum = array_data(call, mane_state(call), MANE_POINT, "momentum"),
        .new_lag = mane_add(call, state, MANE_POINT, "lag", MANE_F32, 3, hair.point_count),
        .new_momentum =
            mane_add(call, state, MANE_POINT, "momentum", MANE_F32, 3, hair.point_count),
        .spring =
            solve_spring(2 * PI * frequency / call->scene->fps, mane_param_float(call, "damping")),
        .inertia = param_float(call, "inertia")};
    if (!job.new_lag || !job.new_momentum ||
        !check_points(call, hair.point_count, before.point_count)) {
        return false;
    }
    if (!mane_state(call)) {
        memset(job.new_lag, 0, hair.point_count * sizeof(vec3));
        memset(job.new_momentum, 0, hair.point_count * sizeof(vec3));
        return mane_keep(call, state);
    }
    size_t swinging = array_count(call, mane_state(call), MANE_POINT, "lag");
    return check_points(call, hair.point_count, swinging) &&
           mane_parallel_for(call, 3 * hair.point_count, NUMBERS_PER_TASK,
                             PICK_KERNEL(call, swing_springs), &job) &&
           mane_keep(call, state);
}

static bool evaluate(mane_call *call) {
    const mane_value *hair = mane_input(call, "hair");
    const mane_array *lag = mane_get(call, mane_state(call), MANE_POINT, "lag");
    if (!lag) {
        return mane_output(call, "hair", hair);
    }
    double blend = 0;
    const mane_value *next = mane_next_state(call, &blend);
    lag_job job = {.pass = {.curves = view_curves(call, hair), .spare_buffers = 1},
                   .lag = lag->data,
                   .next_lag = array_data(call, next, MANE_POINT, "lag"),
                   .blend = (float)blend};
    return check_points(call, job.pass.curves.point_count, lag->count) &&
           output_strand_pass(call, mane_copy(call, hair), &job.pass, PICK_KERNEL(call, apply_lag),
                              &job);
}

static const mane_port inputs[] = {HAIR_INPUT("The strands in motion.")};
static const mane_port outputs[] = {HAIR_OUTPUT("The swinging strands.")};

static const mane_param params[] = {
    {.name = "stiffness",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .help = "Strands swing at 2 * sqrt(stiffness) Hz. Four times the stiffness quarters the lag.",
     .min = 0,
     .max = 1000000.0,
     .stages = MANE_STAGE_STEP},
    {.name = "damping",
     .kind = MANE_FLOAT,
     .default_json = "0.3",
     .help =
         "The damping ratio. At 0 strands swing for ever; at 1 they return without overshooting.",
     .min = 0,
     .max = 1,
     .stages = MANE_STAGE_STEP},
    {.name = "inertia",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .help = "Scales the input's acceleration as the strands feel it; 0 returns the input.",
     .min = 0,
     .max = 10,
     .stages = MANE_STAGE_STEP},
};

static const mane_operator oscillator_operator = {
    MANE_OPERATOR_SIZES,
    .name = "oscillator",
    .help = "Cheap follow-through: strands lag and swing on springs behind their input, keeping "
            "their length. They meet no obstacle and feel no gravity.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .step = step,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &oscillator_operator);
}

MANE_PLUGIN(register_all);
