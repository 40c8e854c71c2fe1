#include "numbers.h"

#include <string.h>

const mane_value *make_numbers(mane_call *call, double number, size_t count) {
    mane_value *value = mane_create(call, "numbers");
    double *x = mane_add(call, value, MANE_WHOLE, "x", MANE_F64, 1, count);
    for (size_t i = 0; x && i < count; i++) {
        x[i] = number;
    }
    return x ? value : NULL;
}

static bool validate_numbers(mane_call *call, const mane_value *value) {
    return mane_get(call, value, MANE_WHOLE, "x") || mane_fail(call, "numbers need their x");
}

static const mane_value *interpolate_numbers(mane_call *call, const mane_value *a,
                                             const mane_value *b, double blend) {
    return make_numbers(call, first_number(call, a) * (1 - blend) + first_number(call, b) * blend,
                        1);
}

static const mane_param constant_params[] = {
    {.name = "value", .kind = MANE_FLOAT, .default_json = "1"},
    {.name = "count", .kind = MANE_INT, .default_json = "1", .min = 1, .max = INFINITY}};

static bool constant(mane_call *call) {
    size_t count = (size_t)mane_param_int(call, "count");
    return mane_output(call, "out", make_numbers(call, mane_param_float(call, "value"), count));
}

static const mane_port sum_inputs[] = {
    {.name = "in", .type = "numbers"},
    {.name = "others", .type = "numbers", .flags = MANE_PORT_LIST | MANE_PORT_OPTIONAL}};

/* Weighted by place, so that the order of the links shows. */
static bool sum(mane_call *call) {
    double total = first_number(call, mane_input(call, "in"));
    for (size_t i = 0; i < mane_input_count(call, "others"); i++) {
        total += (double)(i + 1) * first_number(call, mane_input_link(call, "others", i));
    }
    return output_number(call, total);
}

static const mane_port split_outputs[] = {{.name = "same", .passes = "in"},
                                          {.name = "negated", .type = "numbers"}};

static bool split(mane_call *call) {
    const mane_value *in = mane_input(call, "in");
    return mane_output(call, "same", in) &&
           mane_output(call, "negated", make_numbers(call, -first_number(call, in), 1));
}

static const mane_param tag_params[] = {{.name = "value", .kind = MANE_INT, .default_json = "0"}};

/* Adds one small array and shares the rest. */
static bool tag(mane_call *call) {
    mane_value *copy = mane_copy(call, mane_input(call, "in"));
    int32_t *label = mane_add(call, copy, "tags", "a \"b\"", MANE_I32, 1, 1);
    if (label) {
        *label = mane_param_int(call, "value");
    }
    return label && mane_output(call, "out", copy);
}

static const mane_param echo_params[] = {
    {.name = "flag", .kind = MANE_BOOL, .default_json = "false"},
    {.name = "steps", .kind = MANE_INT, .default_json = "3", .min = 1, .max = 100},
    {.name = "length",
     .kind = MANE_FLOAT,
     .default_json = "5",
     .cm_power = 1,
     .max = INFINITY,
     .flags = MANE_PARAM_ABOVE_MIN},
    {.name = "per_area",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .cm_power = -2,
     .flags = MANE_PARAM_CONSTANT},
    {.name = "pull",
     .kind = MANE_VEC3,
     .default_json = "[0, -981, 0]",
     .cm_power = 1,
     .flags = MANE_PARAM_Y_UP},
    {.name = "size", .kind = MANE_VEC3, .default_json = "1", .flags = MANE_PARAM_UNIFORM},
    {.name = "rule", .kind = MANE_ENUM, .default_json = "\"any\"", .choices = "any|same_group"},
    {.name = "taper", .kind = MANE_RAMP, .default_json = "[[0, 1], [1, 1],] // flat"},
    {.name = "label", .kind = MANE_STRING},
    {.name = "anything", .kind = MANE_JSON},
    {.name = "source", .kind = MANE_PATH, .flags = MANE_PARAM_SCRIPT}};

/* Outputs what it reads of each parameter, as an array of that name. */
static bool echo(mane_call *call) {
    mane_value *value = mane_copy(call, make_numbers(call, 0, 1));
    for (const mane_param *param = echo_params; param < echo_params + MANE_COUNT(echo_params);
         param++) {
        const void *bytes = NULL;
        size_t count = param->kind == MANE_VEC3 ? 3 : 1;
        bool is_text =
            param->kind == MANE_STRING || param->kind == MANE_PATH || param->kind == MANE_JSON;
        double sampled = 0;
        if (is_text) {
            bytes = mane_param_text(call, param->name);
            count = strlen(bytes) + 1;
        } else if (param->kind == MANE_RAMP) {
            sampled = mane_ramp_at(mane_param_ramp(call, param->name), 0.25f);
            bytes = &sampled;
        } else {
            bytes = mane_param_vec3(call, param->name);
        }
        void *copy =
            mane_add(call, value, MANE_WHOLE, param->name, is_text ? MANE_U8 : MANE_F64, 1, count);
        if (!copy) {
            return false;
        }
        memcpy(copy, bytes, count * (is_text ? 1 : sizeof(double)));
    }
    return mane_output(call, "out", value);
}

static const mane_param old_params[] = {
    {.name = "value", .kind = MANE_FLOAT, .default_json = "10"}};
static const mane_param new_params[] = {
    {.name = "value", .kind = MANE_FLOAT, .default_json = "20"}};

static bool versioned(mane_call *call) {
    return output_number(call, mane_param_float(call, "value") + call->version / 10.0);
}

static const mane_operator operators[] = {
    {MANE_OPERATOR_SIZES, "constant", MANE_OUTPUTS(source_output), MANE_PARAMS(constant_params),
     .evaluate = constant},
    {MANE_OPERATOR_SIZES, "sum", MANE_INPUTS(sum_inputs), MANE_OUTPUTS(passing_output),
     .evaluate = sum},
    {MANE_OPERATOR_SIZES, "split", MANE_INPUTS(one_input), MANE_OUTPUTS(split_outputs),
     .evaluate = split},
    {MANE_OPERATOR_SIZES, "tag", MANE_INPUTS(one_input), MANE_OUTPUTS(passing_output),
     MANE_PARAMS(tag_params), .evaluate = tag},
    {MANE_OPERATOR_SIZES, "echo", MANE_OUTPUTS(source_output), MANE_PARAMS(echo_params),
     .evaluate = echo},
    {MANE_OPERATOR_SIZES, "versioned", 2, MANE_OUTPUTS(source_output), MANE_PARAMS(new_params),
     .evaluate = versioned},
    {MANE_OPERATOR_SIZES, "versioned", 1, MANE_OUTPUTS(source_output), MANE_PARAMS(old_params),
     .evaluate = versioned},
};

bool add_operators(mane_registrar *registrar, const mane_operator *added, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!registrar->add_operator(registrar, &added[i])) {
            return false;
        }
    }
    return true;
}

static bool register_all(mane_registrar *registrar) {
    static const mane_type numbers = {sizeof(mane_type), "numbers", .validate = validate_numbers,
                                      .interpolate = interpolate_numbers};
    return registrar->add_type(registrar, &numbers) &&
           add_operators(registrar, operators, MANE_COUNT(operators)) &&
           register_time_operators(registrar) && register_file_operators(registrar) &&
           register_fault_operators(registrar);
}

MANE_PLUGIN(register_all);
