/* The operators that read files and the scene. */
#include "numbers.h"

#include <stdio.h>
#include <stdlib.h>

static const mane_param file_params[] = {
    {.name = "path", .kind = MANE_PATH, .flags = MANE_PARAM_REQUIRED}};

/* 0 when there is no such file. */
static double number_in_file(const char *path) {
    char line[64] = "";
    FILE *file = fopen(path, "r");
    if (file) {
        (void)!fgets(line, sizeof line, file);
        (void)fclose(file);
    }
    return strtod(line, NULL);
}

static bool declare_extra_file(mane_call *call) {
    mane_need_file(call, "extra.txt");
    return true;
}

static bool read_number(mane_call *call) {
    return output_number(call, number_in_file(mane_param_text(call, "path")) +
                                   number_in_file("extra.txt"));
}

static const mane_param next_params[] = {
    {.name = "path", .kind = MANE_PATH, .flags = MANE_PARAM_REQUIRED},
    {.name = "declares", .kind = MANE_BOOL, .default_json = "true"}};

static const char *next_path(mane_call *call) {
    return mane_param_path_at(call, "path", mane_frame(call) + 1);
}

static bool declare_next(mane_call *call) {
    mane_need_time(call);
    return !mane_param_bool(call, "declares") || next_path(call)[0];
}

/* The number in the file of the following frame. */
static bool read_next(mane_call *call) {
    return output_number(call, number_in_file(next_path(call)));
}

static const mane_param density_params[] = {
    {.name = "declares", .kind = MANE_BOOL, .default_json = "false"}};

static bool declare_density(mane_call *call) {
    if (mane_param_bool(call, "declares")) {
        mane_need_density(call);
    }
    return true;
}

static bool show_density(mane_call *call) {
    return output_number(call, call->scene->density);
}

static const mane_operator operators[] = {
    {MANE_OPERATOR_SIZES, "read_number", MANE_OUTPUTS(source_output), MANE_PARAMS(file_params),
     .declare = declare_extra_file, .evaluate = read_number},
    {MANE_OPERATOR_SIZES, "read_next", MANE_OUTPUTS(source_output), MANE_PARAMS(next_params),
     .declare = declare_next, .evaluate = read_next},
    {MANE_OPERATOR_SIZES, "density", MANE_OUTPUTS(source_output), .evaluate = show_density},
    {MANE_OPERATOR_SIZES, "declared_density", MANE_OUTPUTS(source_output),
     MANE_PARAMS(density_params), .declare = declare_density, .evaluate = show_density,
     .flags = MANE_OPERATOR_DECLARES_DENSITY},
};

bool register_file_operators(mane_registrar *registrar) {
    return add_operators(registrar, operators, MANE_COUNT(operators));
}
