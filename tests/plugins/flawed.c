/* Built once for each FLAW. It offers an operator of that name, and before it a sound one. */
#include "mane/plugin.h"

#include <string.h>

#ifndef ABI_AHEAD
#define ABI_AHEAD 0
#endif

static bool has_flaw(const char *name) {
    return strcmp(FLAW, name) == 0;
}

static bool evaluate(mane_call *call) {
    mane_value *value = mane_create(call, MANE_RECORD);
    double *x = mane_add(call, value, MANE_WHOLE, "x", MANE_F64, 1, 1);
    if (x) {
        *x = mane_param_float(call, "second");
    }
    return x && mane_output(call, "out", value);
}

/* A parameter's descriptor as a release with fewer fields would have laid it out. */
typedef struct short_param {
    const char *name;
    mane_kind kind;
    const char *default_json;
} short_param;

static bool never_called(mane_call *call, void *sink) {
    (void)sink;
    return mane_fail(call, "a field beyond struct_size was read");
}

static bool register_all(mane_registrar *registrar) {
    static const mane_port outputs[] = {{.name = "out", .type = MANE_RECORD}};
    static const short_param params[] = {{"first", MANE_INT, "1"}, {"second", MANE_FLOAT, "2.5"}};
    static const short_param wrong_params[] = {{"first", MANE_INT, "\"one\""},
                                               {"second", MANE_FLOAT, "2"}};
    mane_operator op = {.struct_size = offsetof(mane_operator, begin),
                        .port_size = sizeof(mane_port),
                        .param_size = sizeof(short_param),
                        .name = "beside_" FLAW,
                        MANE_OUTPUTS(outputs),
                        .params = (const mane_param *)params,
                        .param_count = MANE_COUNT(params),
                        .evaluate = evaluate,
                        .frame = never_called};
    if (!registrar->add_operator(registrar, &op)) {
        return false;
    }
    op.name = has_flaw("duplicate") ? "primitive" : FLAW;
    op.outputs = has_flaw("malformed") ? NULL : outputs;
    op.params = (const mane_param *)(has_flaw("bad_default") ? wrong_params : params);
    return registrar->add_operator(registrar, &op);
}

const mane_plugin_entry mane_plugin = {MANE_ABI_VERSION + ABI_AHEAD, sizeof(mane_plugin_entry),
                                       register_all};
