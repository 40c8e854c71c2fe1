/* Sweeps strands aside: the tips by `offset`, the roots not at all. */
#include <mane/geometry.h>

static const mane_port inputs[] = {{.name = "hair", .type = MANE_CURVES, .help = "The strands."}};
static const mane_port outputs[] = {
    {.name = "hair", .type = MANE_CURVES, .passes = "hair", .help = "The swept strands."}};
static const mane_param params[] = {{.name = "offset",
                                     .kind = MANE_VEC3,
                                     .default_json = "[1, 0, 0]",
                                     .unit = "cm",
                                     .cm_power = 1,
                                     .help = "How far the tips move."}};

typedef struct sweep {
    const int32_t *offsets;
    const float (*from)[3];
    float (*to)[3];
    const double *offset;
} sweep;

static void sweep_strands(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const sweep *job = user;
    for (size_t strand = begin; strand < end; strand++) {
        int32_t root = job->offsets[strand];
        int32_t tip = job->offsets[strand + 1] - 1;
        for (int32_t point = root; point <= tip; point++) {
            float u = tip > root ? (float)(point - root) / (float)(tip - root) : 0;
            for (int axis = 0; axis < 3; axis++) {
                job->to[point][axis] = job->from[point][axis] + u * u * (float)job->offset[axis];
            }
        }
    }
}

static bool evaluate(mane_call *call) {
    const mane_value *hair = mane_input(call, "hair");
    const mane_array *offsets = mane_get(call, hair, MANE_WHOLE, "offsets");
    const mane_array *points = mane_get(call, hair, MANE_POINT, "P");
    mane_value *swept = mane_copy(call, hair); /* shares every array but the one replaced below */
    sweep job = {offsets->data, points->data,
                 mane_add(call, swept, MANE_POINT, "P", MANE_F32, 3, points->count),
                 mane_param_vec3(call, "offset")};
    return job.to && mane_parallel_for(call, offsets->count - 1, 1024, sweep_strands, &job) &&
           mane_output(call, "hair", swept);
}

static bool register_all(mane_registrar *registrar) {
    static const mane_operator op = {
        MANE_OPERATOR_SIZES, .name = "my_operator", .help = "Sweeps strands aside.",
        MANE_INPUTS(inputs), MANE_OUTPUTS(outputs), MANE_PARAMS(params),
        .evaluate = evaluate};
    return registrar->add_operator(registrar, &op);
}

MANE_PLUGIN(register_all);
