/* A kernel: scales each strand about its root. It joins the chains of Mane's own grooming
 * operators, so its points need never reach main memory. */
#include <mane/geometry.h>

static const mane_port inputs[] = {
    {.name = "hair", .type = MANE_CURVES, .flags = MANE_PORT_TILED, .help = "What to scale."}};
static const mane_port outputs[] = {
    {.name = "hair", .type = MANE_CURVES, .passes = "hair", .help = "The same, scaled."}};
static const mane_param params[] = {{.name = "factor",
                                     .kind = MANE_FLOAT,
                                     .default_json = "0.5",
                                     .min = 0,
                                     .max = 100,
                                     .flags = MANE_PARAM_MAPPED,
                                     .help = "Multiplies each strand's size."}};

/* A point is a row of x for all lanes, then one of y and one of z. The first point is the root. */
static void shrink_tile(mane_call *call, const void *job, const mane_tile *tile) {
    (void)call;
    const float *factors = *(const float *const *)job;
    size_t point_size = 3 * (size_t)tile->to->lanes;
    const float *roots = tile->input;
    for (size_t i = 0; i < tile->to->longest; i++) {
        const float *from = tile->input + i * point_size;
        float *to = tile->output + i * point_size;
        for (size_t k = 0; k < point_size; k++) {
            to[k] = roots[k] + (from[k] - roots[k]) * factors[tile->to->row[k % tile->to->lanes]];
        }
    }
}

static bool evaluate(mane_call *call) {
    const mane_value *hair = mane_input(call, "hair");
    const float *factors = mane_amounts(call, hair, "factor", MANE_CURVE);
    mane_kernel kernel = {sizeof kernel, shrink_tile, .job = &factors, .job_size = sizeof factors};
    mane_value *scaled = mane_copy(call, hair);
    return factors && mane_add_tiled(call, scaled, hair, &kernel) &&
           mane_output(call, "hair", scaled);
}

static bool register_all(mane_registrar *registrar) {
    static const mane_operator op = {
        MANE_OPERATOR_SIZES, .name = "shrink",      .help = "Scales strands about their roots.",
        MANE_INPUTS(inputs), MANE_OUTPUTS(outputs), MANE_PARAMS(params),
        .evaluate = evaluate};
    return registrar->add_operator(registrar, &op);
}

MANE_PLUGIN(register_all);
