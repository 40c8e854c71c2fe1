/* The operator of the nodes that the engine adds for amounts: see core/src/graph/amounts.c, which
 * sets these parameters. It reads `geometry` only when binding, so it breaks no chain. `channels`
 * is wired only for settings that have one. */
#include "compute.h"
#include "settings.h"

#include "values/geometry.h"

static const mane_value *compute_amount(mane_call *call, const mane_value *geometry) {
    expression_context context = context_of(call);
    const mane_value *now = context.reads_channels ? mane_input(call, "channels") : NULL;
    geometry = with_mapped_settings(call, &context, geometry, now ? now : geometry);
    if (!geometry) {
        return NULL;
    }
    bool by_strand = value_is(call, geometry, MANE_CURVES) &&
                     !(mane_param_bool(call, "ramped") &&
                       differs_along_strands(call, context.text, geometry, ""));
    number_range range = {param_float(call, "min"), param_float(call, "max"),
                          mane_param_bool(call, "above_min")};
    return compute(call, (computation){context, geometry, by_strand ? MANE_CURVE : MANE_POINT, 1,
                                       mane_param_int(call, "length_power"), &range});
}

static bool bind(mane_call *call) {
    return bind_at_rest(call, compute_amount);
}

static bool evaluate(mane_call *call) {
    return mane_output(call, "values", result_at_rest(call, compute_amount));
}

static const mane_port inputs[] = {{.name = "geometry",
                                    .type = "mesh|roots|curves",
                                    .flags = MANE_PORT_TILED,
                                    .stages = MANE_STAGE_BIND},
                                   {.name = "channels",
                                    .type = "mesh|roots|curves",
                                    .flags = MANE_PORT_OPTIONAL | MANE_PORT_TILED,
                                    .stages = MANE_STAGE_EVALUATE}};

static const mane_port outputs[] = {{.name = "values", .type = MANE_RECORD}};

static const mane_param params[] = {
    {.name = "expr", .kind = MANE_STRING, .default_json = "\"\"", .flags = MANE_PARAM_EXPRESSION},
    {.name = "ramped", .kind = MANE_BOOL, .default_json = "false"},
    {.name = "min", .kind = MANE_FLOAT, .default_json = "0"},
    {.name = "max", .kind = MANE_FLOAT, .default_json = "0"},
    {.name = "above_min", .kind = MANE_BOOL, .default_json = "false"},
    {.name = "length_power", .kind = MANE_INT, .default_json = "0"},
};

const mane_operator amount_operator = {
    MANE_OPERATOR_SIZES,
    .name = AMOUNT_OPERATOR,
    .help = "Computes an amount of another node, for each element of its input.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .declare = declare_expression,
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};
