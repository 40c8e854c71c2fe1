/* The `expression` operator. */
#include "compute.h"
#include "settings.h"

#include "values/attributes.h"

enum { AT_REST, ANIMATED };

static const char *const DOMAINS[] = {NULL, MANE_POINT, MANE_CURVE, MANE_FACE, MANE_CORNER};

/* NULL after a failure. */
static const char *choose_domain(mane_call *call, const mane_value *geometry) {
    const char *asked = DOMAINS[mane_param_int(call, "domain")];
    bool on_curves = value_is(call, geometry, MANE_CURVES);
    if (!asked) {
        const char *name = mane_param_text(call, "name");
        return on_curves &&
                       !differs_along_strands(call, mane_param_text(call, "expr"), geometry, name)
                   ? MANE_CURVE
                   : MANE_POINT;
    }
    bool exists = !strcmp(asked, MANE_POINT) ||
                  (!strcmp(asked, MANE_CURVE) ? on_curves : value_is(call, geometry, MANE_MESH));
    if (!exists) {
        mane_fail(call, "the type %s has no domain \"%s\"; use \"auto\"",
                  mane_type_of(call, geometry), asked);
    }
    return exists ? asked : NULL;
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

static const mane_value *compute_attribute(mane_call *call, const mane_value *geometry) {
    expression_context context = context_of(call);
    geometry = with_mapped_settings(call, &context, geometry, mane_input(call, "geometry"));
    computation job = {context, geometry, geometry ? choose_domain(call, geometry) : NULL,
                       (uint32_t)mane_param_int(call, "components"),
                       .length_power = is_length(mane_param_text(call, "name"))};
    mane_value *record = job.domain ? compute(call, job) : NULL;
    if (!record) {
        return NULL;
    }
    return !mane_param_bool(call, "integer") ||
                   round_to_integers(call, record, *mane_attribute_at(call, record, 0))
               ? record
               : NULL;
}

/* ---- Stages ---------------------------------------------------------------------------------- */

static bool declare(mane_call *call) {
    return mane_param_text(call, "name")[0]
               ? declare_expression(call)
               : mane_fail(call, "name is empty; give the attribute one");
}

static bool bind(mane_call *call) {
    return mane_param_int(call, "pose") == ANIMATED
               ? mane_keep(call, mane_create(call, MANE_RECORD))
               : bind_at_rest(call, compute_attribute);
}

static const mane_value *result_now(mane_call *call) {
    return mane_param_int(call, "pose") == ANIMATED
               ? compute_attribute(call, with_computed_names(call, mane_input(call, "geometry")))
               : result_at_rest(call, compute_attribute);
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
     .flags = MANE_PARAM_REQUIRED | MANE_PARAM_EXPRESSION,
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

const mane_operator expression_operator = {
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
