/* Turns parameters, maps and forces into each point's masses, stiffnesses and loads for a frame.
 * Drag and the pull towards the input are implicit: both only add to a point's mass. */
#include "rod.h"
#include "script_goals.h"

#include "math/portable_math.h"

/* Rotational inertia is a numerical choice, in units of mass times length squared. The direct
 * solver needs next to none, and the iterative one is unstable without it. */
#define DIRECT_INERTIA 0.01f
#define ITERATIVE_INERTIA 1.0f
/* For its mass and stiffness, a segment counts as at least this share of its strand's mean. */
#define LEAST_SPAN_SHARE 0.25f
#define LEAST_SPAN 1e-3f
/* Maps take mass down to this share, and stiffness down to this value. */
#define LEAST_MASS_SHARE 1e-3f
#define LEAST_STIFFNESS 1e-12f
/* In the direct solve, a pinned point is this many times heavier. */
#define PINNED_MASS 1e4f
/* The squared angular frequency of attraction 1, which sags a millimetre under gravity. */
#define ATTRACTION_SPRING 1e4f
/* Per second: a human hair falls through still air at about a metre a second. */
#define AIR_GRIP 10.0f
#define DRAG_PERIODS_PER_SECOND 24

/* Beyond STRAIN_LIMIT, a segment may stretch as far as its material would under so many times the
 * strand's weight. So stretchy hair still stretches. */
#define ELASTIC_WEIGHTS 100.0f

typedef struct place_on_rod {
    const rod *rods;
    size_t point;
    vfloat u;
} place_on_rod;

/* Most points share their drag with the last, and the logarithm is dear. */
typedef struct drag_memo {
    float kept, rate;
} drag_memo;

static vfloat varying_lanes(const mapped_param *param, const place_on_rod *at) {
    const rod *rods = at->rods;
    vfloat values = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        values[lane] = mapped_at(param, (size_t)rods->block->strand[rods->first_lane + lane],
                                 rods->first_point[lane] + at->point, at->u[lane]);
    }
    return values;
}

LANE_INLINE vfloat mapped_lanes(const mapped_param *param, const place_on_rod *at) {
    return param->ramp_varies || channel_is_set(param->channel)
               ? varying_lanes(param, at)
               : vfloat_all(param->value * param->ramp.points[0][1]);
}

static vfloat drag_rate(vfloat kept, drag_memo *memo) {
    vfloat rate = vfloat_all(memo->rate);
    bool known = !vint_any(kept != memo->kept);
    for (size_t lane = 0; !known && lane < LANES; lane++) {
        if (kept[lane] != memo->kept) {
            *memo = (drag_memo){kept[lane],
                                (float)(-DRAG_PERIODS_PER_SECOND * portable_log(kept[lane]))};
        }
        rate[lane] = memo->rate;
    }
    return rate;
}

/* Of the segment after a point; none before the root or after the tip. */
LANE_INLINE vfloat span_after(const rod *rods, size_t point, vfloat least) {
    return point < rods->count - 1
               ? vfloat_max(rods->points[point + 1].arc - rods->points[point].arc, least)
               : (vfloat){0};
}

/* Leaves the true mass in `mass`, gravity in `fall` and the rate of drag in `coast`. */
static void load_properties(rod *rods) {
    const material_settings *material = &rods->sim->settings.material;
    const solver_settings *solver = &rods->sim->settings.solver;
    float squared_step = solver->material_step * solver->material_step;
    vfloat length = rods->points[rods->count - 1].arc;
    vfloat least_span =
        vfloat_max(length * (LEAST_SPAN_SHARE / (float)(rods->count - 1)), vfloat_all(LEAST_SPAN));
    vfloat span_before = {0};
    drag_memo memo = {1, 0};
    for (size_t i = 0; i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        place_on_rod at = {rods, i, vfloat_clamp(point->arc / length, 0, 1)};
        vfloat wet = vfloat_clamp(mapped_lanes(&material->wetness, &at), 0, 1);
        vfloat soaked = 1 + wet * (material->wet_mass - 1);
        vfloat density = soaked * vfloat_max(mapped_lanes(&material->mass, &at),
                                             vfloat_all(LEAST_MASS_SHARE * material->mass.value));
        vfloat stretching = soaked * mapped_lanes(&material->stretching, &at);
        vfloat bending =
            (1 + wet * (material->wet_bending - 1)) * mapped_lanes(&material->bending, &at);
        vfloat kept = (1 - mapped_lanes(&material->drag, &at)) * (1 - wet * material->wet_drag);

        vfloat span = span_after(rods, i, least_span);
        vfloat share = (span_before + span) * 0.5f;
        span_before = span;
        span = vfloat_max(span, least_span);
        point->mass = density * share;
        point->inertia =
            density * span * span * span * (solver->direct ? DIRECT_INERTIA : ITERATIVE_INERTIA);
        point->stretch_stiffness = vfloat_max(stretching, vfloat_all(LEAST_STIFFNESS)) *
                                   (HAIR_STRETCHING * squared_step) / span;
        point->bend_stiffness = vfloat_max(bending, vfloat_all(LEAST_STIFFNESS)) *
                                (i > 0 ? HAIR_BENDING * squared_step : 0) / share;
        if (solver->sweep_stiffness > 0) {
            vfloat swept = density * span * span * span *
                           (solver->sweep_stiffness * solver->step * solver->step);
            point->bend_stiffness *= swept / (swept + point->bend_stiffness);
        }
        point->fall =
            vvec3_scale(vvec3_all(material->gravity), mapped_lanes(&material->gravity_scale, &at));
        point->coast = drag_rate(vfloat_clamp(kept, 1e-6f, 1), &memo);
        point->air_grip = AIR_GRIP / density;
        point->preload = (vfloat){0};
        point->pull = vfloat_max(mapped_lanes(&material->attraction, &at), (vfloat){0});
        point->inverse_mass = vfloat_all(i < rods->held ? 0 : 1);
    }
}

/* A pin is an attraction that grows without bound as the channel nears 1. */
static void load_pins(rod *rods) {
    channel pins = rods->sim->settings.material.pin;
    for (size_t i = rods->held; i < rods->count; i++) {
        vfloat pin = {0};
        for (size_t lane = 0; lane < LANES; lane++) {
            pin[lane] = channel_at(pins, (size_t)rods->block->strand[rods->first_lane + lane],
                                   rods->first_point[lane] + i, 0);
        }
        pin = vfloat_clamp(pin, 0, 1);
        rods->points[i].pull += vfloat_where(pin < 1, pin / (1 - pin));
        rods->points[i].inverse_mass = vfloat_where(pin < 1, vfloat_all(1));
    }
}

/* Carries the weight that would bend the input's shape, as a load that turns with the root. The
 * weight that a segment bears in tension stays, so hanging hair swings as a pendulum does, and
 * the segment is shortened by as much as that stretches it. */
static void support_groom(rod *rods) {
    vquat turn = vquat_mul(rods->head.guide, vquat_conjugate(rods->head.first_guide));
    const solver_settings *solver = &rods->sim->settings.solver;
    place_on_rod root = {.rods = rods};
    vfloat amount =
        vfloat_clamp(mapped_lanes(&rods->sim->settings.material.preserve_groom, &root), 0, 1);
    float numerical_give = solver->direct ? 0 : 1 / (float)solver->iterations;
    vvec3 weight = {0};
    vvec3 support_beyond = {0};
    for (size_t i = rods->count - 1; i >= rods->held; i--) {
        rod_point *point = &rods->points[i];
        vvec3 segment = vvec3_add(vvec3_sub(point->goal, point[-1].goal),
                                  vvec3_sub(point->goal_move, point[-1].goal_move));
        vvec3 axis = vvec3_normalize_or(segment, (vvec3){0});
        weight = vvec3_add_scaled(weight, vquat_rotate(turn, point->fall), point->mass);
        weight = vvec3_where(point->inverse_mass > 0, weight);
        vfloat tension = vfloat_max(vvec3_dot(weight, axis), (vfloat){0});
        vvec3 support = vvec3_sub_scaled(weight, axis, tension);
        vfloat give = 1 / point[-1].stretch_stiffness + numerical_give / point->mass;
        point[-1].preload = vfloat_min(tension * give * (amount * solver->step * solver->step),
                                       point[-1].length / 2);
        point[-1].length -= point[-1].preload;
        point->fall =
            vvec3_sub_scaled(point->fall, vvec3_sub(support, support_beyond), amount / point->mass);
        support_beyond = support;
    }
}

/* Forces are sampled once a frame, where each point is at its start. */
static void add_forces(const rod *rods, rod_point *point) {
    const simulation *sim = rods->sim;
    vfloat to_scene = vfloat_all(sim->settings.to_scene);
    vvec3 place = vvec3_add_scaled(rods->head.origin, point->motion.position, to_scene);
    vvec3 speed = vvec3_scale(point->motion.velocity, to_scene);
    vec3 position[LANES];
    vec3 velocity[LANES];
    vec3 acceleration[LANES];
    vec3 air[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        position[lane] = vvec3_lane(&place, lane);
        velocity[lane] = vvec3_lane(&speed, lane);
        size_t index = rods->first_point[lane] + (size_t)(point - rods->points);
        acceleration[lane] = script_vector(sim->script.acceleration, index);
        air[lane] = script_vector(sim->script.air_velocity, index);
    }
    mane_force_samples samples = {.struct_size = sizeof samples,
                                  .count = LANES,
                                  .seconds = sim->seconds,
                                  .position = (const float(*)[3])position,
                                  .velocity = (const float(*)[3])velocity,
                                  .acceleration = (float(*)[3])acceleration,
                                  .air_velocity = (float(*)[3])air};
    for (size_t i = 0; i < sim->force_count; i++) {
        sim->forces[i].force->sample(sim->call, sim->forces[i].value, &samples);
    }
    for (size_t lane = 0; lane < LANES; lane++) {
        vvec3_set_lane(&point->air, lane, vec3_scale(air[lane], sim->settings.to_cm));
        vvec3_set_lane(&point->fall, lane,
                       vec3_add_scaled(vvec3_lane(&point->fall, lane), acceleration[lane],
                                       sim->settings.to_cm));
    }
    vfloat grip = point->air_grip * sim->settings.solver.step;
    point->air_grip = vfloat_where(vvec3_dot(point->air, point->air) > 0, grip / (1 + grip));
}

static void limit_stretch(rod *rods) {
    float step = rods->sim->settings.solver.step;
    vfloat load = {0};
    for (size_t i = 0; i < rods->count; i++) {
        load += rods->points[i].mass * (ELASTIC_WEIGHTS * STANDARD_GRAVITY * step * step);
    }
    for (size_t j = 0; j + 1 < rods->count; j++) {
        rod_point *point = &rods->points[j];
        vfloat span = span_after(rods, j, vfloat_all(LEAST_SPAN));
        point->stretch_limit = STRAIN_LIMIT * span + load / point->stretch_stiffness;
    }
}

/* The iterative solver's frames are heavy, and would keep a swing or a twist going. Their drag is
 * taken once a frame: a substep's share of it would be lost to rounding. */
static void drag_frames(rod *rods) {
    const solver_settings *solver = &rods->sim->settings.solver;
    float seconds = solver->material_step * (float)solver->substeps;
    for (size_t j = first_free_segment(rods); j + 1 < rods->count; j++) {
        rod_motion *motion = &rods->points[j].motion;
        vquat frame = vquat_normalize(motion->frame);
        vquat spin = vquat_sub(frame, motion->earlier_frame);
        vfloat kept = 1 / (1 + rods->points[j + 1].coast * seconds);
        motion->frame = frame;
        motion->earlier_frame = vquat_sub(frame, vquat_scale(spin, kept));
    }
}

/* Brings the properties into the form that a substep uses. */
static void fit_to_substep(rod *rods) {
    const solver_settings *solver = &rods->sim->settings.solver;
    float step = solver->material_step;
    for (size_t i = 0; i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        vint free = point->inverse_mass > 0;
        vfloat dragged = 1 + point->coast * step;
        vfloat spring =
            vfloat_min(point->pull * (ATTRACTION_SPRING * step * step), vfloat_all(PINNED_MASS));
        if (i > 0 && solver->direct) {
            /* Two pins decide the length between them. */
            vint taut = ~free & (point[-1].inverse_mass == 0);
            point[-1].stretch_stiffness =
                vfloat_select(taut, point->mass, point[-1].stretch_stiffness);
        }
        point->coast = solver->step / dragged;
        point->fall = vvec3_scale(point->fall, point->coast * solver->step);
        point->pull = vfloat_select(free, spring / (dragged + spring), vfloat_all(1));
        point->mass *= vfloat_select(free, dragged + spring, vfloat_all(PINNED_MASS));
        point->inverse_mass = vfloat_where(free, 1 / point->mass);
        if (!solver->direct) {
            point->inverse_inertia = i + 1 < rods->held ? (vfloat){0} : 1 / point->inertia;
            point->stretch_compliance = 1 / point->stretch_stiffness;
            point->bend_compliance = 1 / point->bend_stiffness;
        }
    }
}

void load_material(rod *rods) {
    const material_settings *material = &rods->sim->settings.material;
    rods->pulled = material->attraction.value > 0 || channel_is_set(material->pin);
    rods->blown = rods->sim->force_count > 0 || script_has_forces(&rods->sim->script);
    load_properties(rods);
    limit_stretch(rods);
    if (channel_is_set(material->pin)) {
        load_pins(rods);
    }
    if (material->preserve_groom.value > 0 && rods->held > 0) {
        support_groom(rods);
    }
    for (size_t i = rods->held; rods->blown && i < rods->count; i++) {
        add_forces(rods, &rods->points[i]);
    }
    load_script_goals(rods);
    if (!rods->sim->settings.solver.direct) {
        drag_frames(rods);
    }
    fit_to_substep(rods);
}
