/* The `expression` operator. One that reads neither the time nor the present pose is computed once,
 * when binding. */
#include "names.h"

#include "strands/rest_pose.h"
#include "values/attributes.h"

enum { GRAIN = 64 * PROGRAM_BLOCK };
enum { AT_REST, ANIMATED };

static const char *const DOMAINS[] = {NULL, MANE_POINT, MANE_CURVE, MANE_FACE, MANE_CORNER};

static bool reads_time(mane_call *call) {
    const char *text = mane_param_text(call, "expr");
    return mentions(text, "frame") || mentions(text, "time");
}

static bool differs_along_strands(mane_call *call, const mane_value *hair) {
    const char *text = mane_param_text(call, "expr");
    const mane_attribute *next = NULL;
    for (size_t i = 0; (next = mane_attribute_at(call, hair, i)); i++) {
        if (!strcmp(next->domain, MANE_POINT) &&
            (mentions(text, next->name) || !strcmp(next->name, mane_param_text(call, "name")))) {
            return true;
        }
    }
    return false;
}

/* NULL after a failure. */
static const char *choose_domain(mane_call *call, const mane_value *geometry) {
    const char *asked = DOMAINS[mane_param_int(call, "domain")];
    bool on_curves = value_is(call, geometry, MANE_CURVES);
    if (!asked) {
        return on_curves && !differs_along_strands(call, geometry) ? MANE_CURVE : MANE_POINT;
    }
    bool exists = !strcmp(asked, MANE_POINT) ||
                  (!strcmp(asked, MANE_CURVE) ? on_curves : value_is(call, geometry, MANE_MESH));
    if (!exists) {
        mane_fail(call, "the type %s has no domain \"%s\"; use \"auto\"",
                  mane_type_of(call, geometry), asked);
    }
    return exists ? asked : NULL;
}

static bool check_finite(mane_call *call, const char *domain, const mane_array *values) {
    const float *numbers = values->data;
    for (size_t i = 0, count = values->count * values->components; i < count; i++) {
        if (!isfinite(numbers[i])) {
            return mane_fail(call,
                             "expr is %s at %s %zu; look for a division by 0, or a root or "
                             "logarithm out of range",
                             isnan(numbers[i]) ? "not a number" : "infinite", domain,
                             i / values->components);
        }
    }
    return true;
}

static bool round_to_integers(mane_call *call, mane_value *record, mane_attribute values) {
    const float *numbers = values.array->data;
    int32_t *whole = mane_add(call, record, values.domain, values.name, MANE_I32,
                              values.array->components, values.array->count);
    for (size_t i = 0; whole && i < values.array->count * values.array->components; i++) {
        whole[i] = (int32_t)floor(clamp_float(numbers[i], -2e9f, 2e9f) + 0.5);
    }
    return whole != NULL;
}

static bool run_text(mane_call *call, const scope *names, mane_value *record) {
    expression_node *nodes = mane_scratch(call, EXPRESSION_MAX_NODES, sizeof *nodes);
    expression_error error;
    size_t node_count = nodes ? expression_parse(mane_param_text(call, "expr"), names->names,
                                                 names->count, nodes, &error)
                              : 0;
    if (node_count == 0) {
        return nodes && mane_fail(call, "expr, line %d, column %d: %s", error.line, error.column,
                                  error.message);
    }
    uint32_t asked = (uint32_t)mane_param_int(call, "components");
    atomic_bool overflowed = false;
    program_run run = {.overflowed = &overflowed,
                       .components = asked ? asked : nodes[node_count - 1].width};
    if (!compile_program(call, nodes, node_count, names->values, &run.code)) {
        return false;
    }
    size_t count = domain_count(call, names->geometry, names->domain);
    run.registers = mane_scratch(call, (size_t)call->thread_count * run.code.count,
                                 PROGRAM_BLOCK * sizeof(float));
    run.result = mane_add(call, record, names->domain, "values", MANE_F32, run.components, count);
    const mane_array *values = mane_get(call, record, names->domain, "values");
    if (!run.registers || !run.result ||
        !mane_parallel_for(call, count, GRAIN, PICK_KERNEL(call, run_program), &run) ||
        (overflowed && !check_finite(call, names->domain, values))) {
        return false;
    }
    mane_mark_checked(call, values, MANE_STAMP_FINITE);
    return true;
}

/* A record whose one attribute is the result. NULL after a failure. */
static const mane_value *compute(mane_call *call, const mane_value *geometry, double frame) {
    const char *domain = geometry ? choose_domain(call, geometry) : NULL;
    mane_value *record = mane_create(call, MANE_RECORD);
    scope names;
    if (!domain || !open_scope(call, geometry, domain, frame, &names) ||
        !run_text(call, &names, record)) {
        return NULL;
    }
    return !mane_param_bool(call, "integer") ||
                   round_to_integers(call, record, *mane_attribute_at(call, record, 0))
               ? record
               : NULL;
}

/* ---- Stages ---------------------------------------------------------------------------------- */

static bool declare(mane_call *call) {
    if (reads_time(call)) {
        mane_need_time(call);
    }
    return mane_param_text(call, "name")[0] ||
           mane_fail(call, "name is empty; give the attribute one");
}

static bool bind(mane_call *call) {
    if (mane_param_int(call, "pose") == ANIMATED) {
        return mane_keep(call, mane_create(call, MANE_RECORD));
    }
    const mane_value *at_rest =
        with_computed_names(call, in_rest_pose(call, mane_input(call, "geometry")));
    return mane_keep(call, reads_time(call) ? at_rest : compute(call, at_rest, 0));
}

static const mane_value *result_now(mane_call *call) {
    double frame = reads_time(call) ? mane_frame(call) : 0;
    if (mane_param_int(call, "pose") == ANIMATED) {
        return compute(call, with_computed_names(call, mane_input(call, "geometry")), frame);
    }
    return reads_time(call) ? compute(call, mane_binding(call), frame) : mane_binding(call);
}

static bool evaluate(mane_call *call) {
    const mane_value *geometry = mane_input(call, "geometry");
    const mane_value *record = result_now(call);
    if (!record) {
        return false;
    }
    const mane_attribute *values = mane_attribute_at(call, record, 0);
    const char *name = mane_param_text(call, "name");
    mane_value *out = mane_copy(call, geometry);
    /* An attribute of the same name on another domain would hide this one. */
    for (size_t i = 1; i < MANE_COUNT(DOMAINS); i++) {
        if (!mane_share(call, out, DOMAINS[i], name,
                        strcmp(DOMAINS[i], values->domain) ? NULL : values->array)) {
            return false;
        }
    }
    return check_bound_count(call, "geometry", "elements",
                             domain_count(call, geometry, values->domain), values->array->count) &&
           mane_output(call, "geometry", out);
}

static const mane_port inputs[] = {{.name = "geometry",
                                    .type = "mesh|roots|curves",
                                    .flags = MANE_PORT_TILED,
                                    .help = "What the expression reads."}};

static const mane_port outputs[] = {
    {.name = "geometry", .passes = "geometry", .help = "The input with the attribute."}};

static const mane_param params[] = {
    {.name = "name",
     .kind = MANE_STRING,
     .flags = MANE_PARAM_REQUIRED,
     .help = "The attribute to write."},
    {.name = "expr",
     .kind = MANE_STRING,
     .flags = MANE_PARAM_REQUIRED,
     .help = "Its value at each element, such as `mix(0.5, 1, rand(id)) * smoothstep(P.y, 0, 4)`."},
    {.name = "domain",
     .kind = MANE_ENUM,
     .default_json = "\"auto\"",
     .choices = "auto|point|curve|face|corner",
     .help = "Where the attribute goes. `auto` is `point`, but `curve` for strands unless it reads "
             "`u` or a point attribute, or replaces one."},
    {.name = "pose",
     .kind = MANE_ENUM,
     .default_json = "\"rest\"",
     .choices = "rest|animated",
     .help = "Whether attributes are read in the rest pose, so that the result sticks to the "
             "geometry, or on each frame."},
    {.name = "components",
     .kind = MANE_INT,
     .default_json = "0",
     .min = 0,
     .max = 3,
     .flags = MANE_PARAM_CONSTANT,
     .help = "How many numbers each element gets: the first of a vector, or a number repeated. 0 "
             "takes the expression's own count."},
    {.name = "integer",
     .kind = MANE_BOOL,
     .default_json = "false",
     .flags = MANE_PARAM_CONSTANT,
     .help = "Rounds to whole numbers, as `part` and `id` must be."},
};

static const mane_operator expression = {
    MANE_OPERATOR_SIZES,
    .name = "expression",
    .help = "Writes an attribute, computed from the others by an expression.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .declare = declare,
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &expression);
}

MANE_PLUGIN(register_all);
