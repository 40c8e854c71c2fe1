/* The operators that use time, bindings, states and the sink's stages. */
#include "numbers.h"

#include <stdio.h>

static bool declare_time(mane_call *call) {
    mane_need_time(call);
    return true;
}

static bool clock_frame(mane_call *call) {
    return output_number(call, mane_frame(call));
}

static const mane_param shift_params[] = {
    {.name = "by", .kind = MANE_FLOAT, .default_json = "0"},
    {.name = "skip", .kind = MANE_BOOL, .default_json = "false"}};

static bool declare_shift(mane_call *call) {
    double frame = mane_frame(call) + mane_param_float(call, "by");
    mane_need_input(call, "in", &frame, !mane_param_bool(call, "skip"));
    return true;
}

static bool shift(mane_call *call) {
    return mane_param_bool(call, "skip")
               ? output_number(call, 0)
               : mane_output(call, "out", mane_input_sample(call, "in", 0, 0));
}

static const mane_param offset_params[] = {
    {.name = "bias", .kind = MANE_FLOAT, .default_json = "0", .stages = MANE_STAGE_BIND},
    {.name = "gain", .kind = MANE_FLOAT, .default_json = "1", .stages = MANE_STAGE_EVALUATE}};

static bool bind_offset(mane_call *call) {
    double rest = first_number(call, mane_input(call, "in")) + mane_param_float(call, "bias");
    return mane_keep(call, make_numbers(call, rest, 1));
}

static bool offset_from_rest(mane_call *call) {
    double moved =
        first_number(call, mane_input(call, "in")) - first_number(call, mane_binding(call));
    return output_number(call, moved * mane_param_float(call, "gain"));
}

static const mane_param integral_params[] = {
    {.name = "start_frame", .kind = MANE_FLOAT},
    {.name = "state_size", .kind = MANE_INT, .default_json = "1", .min = 1, .max = INFINITY}};

static bool declare_start(mane_call *call) {
    if (mane_param_is_set(call, "start_frame")) {
        mane_need_start(call, mane_param_float(call, "start_frame"));
    }
    return true;
}

/* The trapezoid rule, which is exact for a linear input. */
static bool step_integral(mane_call *call) {
    const mane_value *state = mane_state(call);
    double mean = (first_number(call, mane_input_before(call, "in", 0)) +
                   first_number(call, mane_input(call, "in"))) /
                  2;
    double total = state ? first_number(call, state) + mean : 0;
    return mane_keep(call, make_numbers(call, total, (size_t)mane_param_int(call, "state_size")));
}

static bool show_integral(mane_call *call) {
    const mane_value *state = mane_state(call);
    if (!state) {
        return mane_output(call, "out", mane_input(call, "in"));
    }
    double blend = 0;
    const mane_value *next = mane_next_state(call, &blend);
    return output_number(
        call, first_number(call, next ? mane_interpolate(call, state, next, blend) : state));
}

static const mane_param log_params[] = {
    {.name = "path", .kind = MANE_PATH, .flags = MANE_PARAM_REQUIRED | MANE_PARAM_OUTPUT},
    {.name = "limit", .kind = MANE_FLOAT, .default_json = "1e30"}};

static bool begin_log(mane_call *call, void **staged) {
    *staged = (void *)mane_stage_file(call, mane_param_text(call, "path"));
    return *staged != NULL;
}

static bool log_frame(mane_call *call, void *staged) {
    double number = first_number(call, mane_input(call, "in"));
    if (number > mane_param_float(call, "limit")) {
        mane_report(call, MANE_CHECK_FAILED, "%g is over the limit", number);
    }
    FILE *file = fopen(staged, "a");
    return file && fprintf(file, "%g:%g ", mane_frame(call), number) > 0 && fclose(file) == 0;
}

static bool end_log(mane_call *call, void *staged, bool complete) {
    return !complete || mane_commit_file(call, staged);
}

static const mane_operator operators[] = {
    {MANE_OPERATOR_SIZES, "clock", MANE_OUTPUTS(source_output), .declare = declare_time,
     .evaluate = clock_frame},
    {MANE_OPERATOR_SIZES, "shift", MANE_INPUTS(one_input), MANE_OUTPUTS(passing_output),
     MANE_PARAMS(shift_params), .declare = declare_shift, .evaluate = shift},
    {MANE_OPERATOR_SIZES, "offset", MANE_INPUTS(one_input), MANE_OUTPUTS(passing_output),
     MANE_PARAMS(offset_params), .bind = bind_offset, .evaluate = offset_from_rest},
    {MANE_OPERATOR_SIZES, "integral", MANE_INPUTS(one_input), MANE_OUTPUTS(passing_output),
     MANE_PARAMS(integral_params), .declare = declare_start, .step = step_integral,
     .evaluate = show_integral},
    {MANE_OPERATOR_SIZES, "log", MANE_INPUTS(one_input), MANE_PARAMS(log_params),
     .begin = begin_log, .frame = log_frame, .end = end_log},
};

bool register_time_operators(mane_registrar *registrar) {
    return add_operators(registrar, operators, MANE_COUNT(operators));
}
