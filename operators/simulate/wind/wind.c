/* wind: moving air, as a force. Gusts are a noise field that drifts downwind and slowly changes. */
#include "math/noise.h"
#include "values/geometry.h"

#define WIND_TYPE "wind"
/* The noise also scrolls sideways, by this fraction of its downwind travel, so that gusts
 * evolve. */
#define CHANGE 0.3f

typedef struct wind {
    vec3 velocity;
    float gust_speed, gust_size;
    int32_t seed;
} wind;

static void sample(const mane_call *call, const mane_value *force,
                   const mane_force_samples *samples) {
    const wind *air = array_data(call, force, MANE_WHOLE, "wind");
    vec3 downwind = vec3_normalize_or(air->velocity, (vec3){1, 0, 0});
    vec3 drift = vec3_add_scaled(air->velocity, vec3_perpendicular(downwind),
                                 CHANGE * vec3_length(air->velocity));
    for (size_t i = 0; i < samples->count; i++) {
        vec3 velocity = air->velocity;
        if (air->gust_speed > 0) {
            const float *at = samples->position[i];
            vec3 place =
                vec3_add_scaled((vec3){at[0], at[1], at[2]}, drift, (float)-samples->seconds);
            vec3 gust = noise_vector_at(air->seed, vec3_scale(place, 1 / air->gust_size));
            velocity = vec3_add_scaled(velocity, gust, air->gust_speed);
        }
        samples->air_velocity[i][0] += velocity.x;
        samples->air_velocity[i][1] += velocity.y;
        samples->air_velocity[i][2] += velocity.z;
    }
}

static bool evaluate(mane_call *call) {
    mane_value *force = mane_create(call, WIND_TYPE);
    wind *air =
        mane_add(call, force, MANE_WHOLE, "wind", MANE_I32, sizeof *air / sizeof(int32_t), 1);
    if (!air) {
        return false;
    }
    float speed = param_float(call, "speed");
    vec3 direction = vec3_normalize_or(param_vec3(call, "direction"), (vec3){0});
    *air = (wind){vec3_scale(direction, speed), speed * param_float(call, "turbulence"),
                  param_float(call, "turbulence_scale"), mane_param_int(call, "seed")};
    return mane_output(call, "force", force);
}

static const mane_force force_table = {sample};
static const mane_interface interfaces[] = {
    {MANE_FORCE_INTERFACE, MANE_FORCE_REVISION, &force_table}};

static const mane_type wind_type = {sizeof(mane_type),
                                    WIND_TYPE,
                                    "Moving air.",
                                    .base = MANE_FORCE,
                                    .interfaces = interfaces,
                                    .interface_count = MANE_COUNT(interfaces)};

static const mane_port outputs[] = {
    {"force", .type = WIND_TYPE, .help = "For the `forces` of a simulation."},
};

static const mane_param params[] = {
    {"direction", MANE_VEC3, "[1, 0, 0]", .help = "The direction in which the air moves."},
    {"speed", MANE_FLOAT, "100", "The air's speed. Human hair streams at 45° at about 140 cm/s.",
     .max = 1e9, .unit = "cm/s", .cm_power = 1},
    {"turbulence", MANE_FLOAT, "0", "The strongest gusts, as a fraction of `speed`.", .max = 100},
    {"turbulence_scale", MANE_FLOAT, "20", "The size of a gust.", .min = 1e-6, .max = 1e9,
     .unit = "cm", .cm_power = 1},
    {"seed", MANE_INT, "0", .help = "Picks the pattern of gusts."},
};

static const mane_operator wind_operator = {
    MANE_OPERATOR_SIZES,
    .name = "wind",
    .help = "Moving air, which drags strands sideways and slides along them.",
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_type(registrar, &wind_type) &&
           registrar->add_operator(registrar, &wind_operator);
}

MANE_PLUGIN(register_all);
