/* Hands on what the program that embeds Mane has provided, or else a bake of that. */
#include "input_service.h"

#include "mane/geometry.h"

#include <string.h>

static const mane_port outputs[] = {
    {.name = "value", .type = MANE_MESH, .help = "What was provided. It has the type `type`."}};

static const mane_param params[] = {
    {.name = "name",
     .kind = MANE_STRING,
     .flags = MANE_PARAM_REQUIRED,
     .help = "The name that the host provides it under."},
    {.name = "type",
     .kind = MANE_STRING,
     .default_json = "\"mesh\"",
     .help = "Its type, such as `mesh`, `curves` or `roots`."},
    {.name = "path",
     .kind = MANE_PATH,
     .flags = MANE_PARAM_UNHASHED,
     .help = "A bake of this node, played where no host provides it, as in `mane run`."}};

static const input_service *host_inputs(mane_call *call) {
    return mane_service(call, INPUT_SERVICE, 1);
}

static const mane_bake_service *bakes(mane_call *call) {
    return mane_service(call, MANE_BAKE_SERVICE, MANE_BAKE_REVISION);
}

static const mane_bake *open_bake(mane_call *call) {
    const char *path = mane_param_text(call, "path");
    if (!path[0]) {
        mane_fail(call,
                  "nothing was provided as \"%s\"; open the graph in a host that provides it, or "
                  "set `path` to a bake",
                  mane_param_text(call, "name"));
        return NULL;
    }
    const mane_bake *bake = bakes(call)->open(call, path);
    if (bake && (bake->scene->units_per_cm != call->scene->units_per_cm ||
                 bake->scene->up != call->scene->up)) {
        mane_fail(call, "the bake %s has other units or another up axis than the scene", path);
        return NULL;
    }
    return bake;
}

static bool declare(mane_call *call) {
    if (host_inputs(call)->need(call, mane_param_text(call, "name"))) {
        return true;
    }
    const mane_bake *bake = open_bake(call);
    if (!bake) {
        return false;
    }
    mane_need_bytes(call, bake->checksum, sizeof bake->checksum);
    if (bake->frame_count > 1) {
        mane_need_time(call);
    }
    return true;
}

/* One bake may serve several nodes: it then holds a record that refers to each value by name. */
static const mane_value *read_frame(mane_call *call, const mane_bake *bake, size_t index) {
    const mane_value *value = bakes(call)->read(call, bake, index);
    bool is_shared = value && strcmp(mane_type_of(call, value), MANE_RECORD) == 0;
    const mane_value *own =
        is_shared ? mane_referred(call, value, mane_param_text(call, "name")) : NULL;
    return own ? own : value;
}

static const mane_value *play(mane_call *call, const mane_bake *bake) {
    double frame = bake->frame_count > 1 ? mane_frame(call) : bake->frames[0];
    size_t index = 0;
    while (index + 1 < bake->frame_count && bake->frames[index + 1] <= frame) {
        index++;
    }
    const double *around = bake->frames + index;
    const mane_value *value = read_frame(call, bake, index);
    if (!value || frame <= around[0] || index + 1 == bake->frame_count) {
        return value;
    }
    const mane_value *next = read_frame(call, bake, index + 1);
    return next ? mane_interpolate(call, value, next, (frame - around[0]) / (around[1] - around[0]))
                : NULL;
}

static bool evaluate(mane_call *call) {
    const mane_value *value = host_inputs(call)->read(call, mane_param_text(call, "name"));
    if (value || mane_stopped(call)) {
        return mane_output(call, "value", value);
    }
    const mane_bake *bake = open_bake(call);
    value = bake ? play(call, bake) : NULL;
    const char *type = mane_param_text(call, "type");
    if (value && strcmp(mane_type_of(call, value), type) != 0) {
        return mane_fail(call, "the bake %s holds %s, not %s", mane_param_text(call, "path"),
                         mane_type_of(call, value), type);
    }
    return mane_output(call, "value", value);
}

static bool register_operator(mane_registrar *registrar) {
    static const mane_operator input = {
        MANE_OPERATOR_SIZES,
        .name = INPUT_OPERATOR,
        .help = "Gives a value that a host, such as Blender, provides without a file.",
        MANE_OUTPUTS(outputs),
        MANE_PARAMS(params),
        .declare = declare,
        .evaluate = evaluate,
        .flags = MANE_OPERATOR_DECLARES_DENSITY};
    return registrar->add_operator(registrar, &input);
}

MANE_PLUGIN(register_operator);
