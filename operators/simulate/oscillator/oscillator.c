#include "oscillator.h"

#include "math/portable_math.h"
#include "motion/cuts.h"
#include "strands/strand_amounts.h"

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

/* Across a cut the springs turn with their roots, and feel nothing of the jump. */
static bool carry_springs(mane_call *call, const curves_view *before, const curves_view *hair,
                          swing_job *job) {
    vec3 *lag = mane_scratch(call, hair->point_count, sizeof *lag);
    vec3 *momentum = mane_scratch(call, hair->point_count, sizeof *momentum);
    if (!lag || !momentum) {
        return false;
    }
    bool framed =
        before->root_frame && hair->root_frame && before->curve_count == hair->curve_count;
    for (size_t curve = 0; curve < hair->curve_count; curve++) {
        quat turn = framed ? turn_between_frames(before->root_frame[curve], hair->root_frame[curve])
                           : QUAT_IDENTITY;
        for (int32_t i = hair->offsets[curve]; i < hair->offsets[curve + 1]; i++) {
            lag[i] = quat_rotate(turn, ((const vec3 *)job->lag)[i]);
            momentum[i] = quat_rotate(turn, ((const vec3 *)job->momentum)[i]);
        }
    }
    job->P_before = job->P;
    job->lag = (const float *)lag;
    job->momentum = (const float *)momentum;
    return true;
}

typedef struct swinging {
    swing_job job;
    mane_range_fn *kernel;
    const int32_t *offsets;
    per_strand stiffness, damping, inertia;
    double fps;
} swinging;

static spring_step spring_of(double stiffness, double damping, double fps) {
    return solve_spring(2 * PI * (BASE_FREQUENCY * sqrt(stiffness)) / fps, damping);
}

static void swing_each_strand(void *user, size_t begin, size_t end, uint32_t thread) {
    const swinging *all = user;
    swing_job job = all->job;
    for (size_t strand = begin; strand < end; strand++) {
        job.spring = spring_of(per_strand_at(all->stiffness, strand),
                               per_strand_at(all->damping, strand), all->fps);
        job.inertia = per_strand_at(all->inertia, strand);
        all->kernel(&job, 3 * (size_t)all->offsets[strand], 3 * (size_t)all->offsets[strand + 1],
                    thread);
    }
}

static bool swing(mane_call *call, const curves_view *hair, swing_job job) {
    swinging all = {job, PICK_KERNEL(call, swing_springs), hair->offsets, .fps = call->scene->fps};
    if (!read_per_strand(call, hair->value, "stiffness", &all.stiffness) ||
        !read_per_strand(call, hair->value, "damping", &all.damping) ||
        !read_per_strand(call, hair->value, "inertia", &all.inertia)) {
        return false;
    }
    if (all.stiffness.each || all.damping.each || all.inertia.each) {
        return mane_parallel_for(call, hair->curve_count, STRANDS_PER_TASK, swing_each_strand,
                                 &all);
    }
    job.spring =
        spring_of(mane_param_float(call, "stiffness"), mane_param_float(call, "damping"), all.fps);
    job.inertia = all.inertia.value;
    return mane_parallel_for(call, 3 * hair->point_count, NUMBERS_PER_TASK, all.kernel, &job);
}

static bool step(mane_call *call) {
    curves_view hair = view_curves(call, mane_input(call, "hair"));
    curves_view before = view_curves(call, mane_input_before(call, "hair", 0));
    mane_value *state = mane_create(call, MANE_RECORD);
    swing_job job = {
        .P = &hair.P->x,
        .P_before = &before.P->x,
        .lag = array_data(call, mane_state(call), MANE_POINT, "lag"),
        .momentum = array_data(call, mane_state(call), MANE_POINT, "momentum"),
        .new_lag = mane_add(call, state, MANE_POINT, "lag", MANE_F32, 3, hair.point_count),
        .new_momentum =
            mane_add(call, state, MANE_POINT, "momentum", MANE_F32, 3, hair.point_count)};
    bool cut = false;
    if (!job.new_lag || !job.new_momentum ||
        !check_points(call, hair.point_count, before.point_count) ||
        !watch_for_cut(call, &before, &hair, state, &cut)) {
        return false;
    }
    if (!mane_state(call)) {
        memset(job.new_lag, 0, hair.point_count * sizeof(vec3));
        memset(job.new_momentum, 0, hair.point_count * sizeof(vec3));
        return mane_keep(call, state);
    }
    size_t held = array_count(call, mane_state(call), MANE_POINT, "lag");
    return check_points(call, hair.point_count, held) &&
           (!cut || carry_springs(call, &before, &hair, &job)) && swing(call, &hair, job) &&
           mane_keep(call, state);
}

static bool evaluate(mane_call *call) {
    const mane_value *hair = mane_input(call, "hair");
    const mane_value *state = mane_state(call);
    if (!state) {
        return mane_output(call, "hair", hair);
    }
    curves_view curves = view_curves(call, hair);
    double blend = 0;
    const mane_value *next = mane_next_state(call, &blend);
    if (next && cut_between(call, state, next)) {
        state = has_jumped(call, next, &curves) ? next : state;
        next = NULL;
    }
    const mane_array *lag = mane_get(call, state, MANE_POINT, "lag");
    lag_job job = {.pass = {.curves = curves, .spare_buffers = 1},
                   .lag = lag->data,
                   .next_lag = array_data(call, next, MANE_POINT, "lag"),
                   .blend = (float)blend};
    mane_value *swung = mane_copy(call, hair);
    return check_points(call, curves.point_count, lag->count) &&
           share_cut_count(call, swung, state) &&
           output_strand_pass(call, swung, &job.pass, sizeof job, PICK_KERNEL(call, apply_lag));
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
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_STEP},
    {.name = "damping",
     .kind = MANE_FLOAT,
     .default_json = "0.3",
     .help =
         "The damping ratio. At 0 strands swing for ever; at 1 they return without overshooting.",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_STEP},
    {.name = "inertia",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .help = "Scales the input's acceleration as the strands feel it; 0 returns the input.",
     .min = 0,
     .max = 10,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_STEP},
    {.name = "teleport_distance",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "When a root moves further than this in one frame, the hair is carried along instead "
             "of swung; 0 for never.",
     .min = 0,
     .max = INFINITY,
     .unit = "cm",
     .cm_power = 1,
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
