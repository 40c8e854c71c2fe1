/* Operators that load and run, each with one fault for the validator to find. */
#include "mane/geometry.h"

#include <signal.h>
#include <unistd.h>

static const mane_port ports[] = {{.name = "hair", .type = MANE_CURVES}};
static const mane_port tiled_ports[] = {
    {.name = "hair", .type = MANE_CURVES, .flags = MANE_PORT_TILED}};
static const mane_param params[] = {
    {.name = "parts", .kind = MANE_INT, .default_json = "2", .max = 9},
    {.name = "share",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .max = 1,
     .flags = MANE_PARAM_MAPPED}};

/* Outputs the input with one more number. */
static bool output_with(mane_call *call, int32_t number) {
    mane_value *hair = mane_copy(call, mane_input(call, "hair"));
    int32_t *extra = mane_add(call, hair, MANE_WHOLE, "extra", MANE_I32, 1, 1);
    if (extra) {
        *extra = number;
    }
    return extra && mane_output(call, "hair", hair);
}

static const mane_array *input_points(mane_call *call) {
    return mane_get(call, mane_input(call, "hair"), MANE_POINT, "P");
}

static bool crash_if(mane_call *call, bool condition) {
    return (!condition || raise(SIGSEGV) != 0) && output_with(call, 0);
}

static bool sound(mane_call *call) {
    return output_with(call, 0);
}

static bool nondeterministic(mane_call *call) {
    return output_with(call, getpid());
}

static bool uninitialised(mane_call *call) {
    mane_value *hair = mane_copy(call, mane_input(call, "hair"));
    return mane_add(call, hair, MANE_WHOLE, "extra", MANE_U8, 1, 9) &&
           mane_output(call, "hair", hair);
}

static bool counts_threads(mane_call *call) {
    return output_with(call, (int32_t)call->thread_count);
}

static bool writes_input(mane_call *call) {
    if (input_points(call)->count) {
        *(float *)input_points(call)->data = 7;
    }
    return output_with(call, 0);
}

static bool hides_state(mane_call *call) {
    static int32_t calls;
    return output_with(call, calls++);
}

static bool step_with_hidden_state(mane_call *call) {
    static int32_t steps;
    steps = mane_state(call) ? steps + 1 : 0;
    mane_value *state = mane_create(call, MANE_RECORD);
    int32_t *count = mane_add(call, state, MANE_WHOLE, "count", MANE_I32, 1, 1);
    if (count) {
        *count = steps;
    }
    return count && mane_keep(call, state);
}

static bool show_state(mane_call *call) {
    const mane_array *count = mane_get(call, mane_state(call), MANE_WHOLE, "count");
    return output_with(call, count ? *(const int32_t *)count->data : 0);
}

static bool crashes(mane_call *call) {
    return crash_if(call, true);
}

static bool exits(mane_call *call) {
    (void)call;
    _exit(0);
}

static bool crashes_when_empty(mane_call *call) {
    return crash_if(call, input_points(call)->count == 0);
}

static bool crashes_at_zero(mane_call *call) {
    return crash_if(call, mane_param_int(call, "parts") == 0);
}

static bool keep_input(mane_call *call) {
    return mane_keep(call, mane_input(call, "hair"));
}

static bool trusts_requests(mane_call *call) {
    const mane_edit_service *edits = mane_service(call, MANE_EDIT_SERVICE, MANE_EDIT_REVISION);
    if (!edits->request(call)[0]) {
        (void)raise(SIGSEGV);
    }
    return keep_input(call);
}

static bool trusts_maps(mane_call *call) {
    return crash_if(call, mane_param_map(call, "share") != NULL);
}

static bool trusts_memory(mane_call *call) {
    return crash_if(call, !mane_scratch(call, 1, 1));
}

static bool reads_pending(mane_call *call) {
    return crash_if(call, !input_points(call)->data);
}

static void copy_first_lane(mane_call *call, const void *job, const mane_tile *tile) {
    (void)call, (void)job;
    size_t lanes = tile->to->lanes;
    for (size_t i = 0; i < 3 * lanes * tile->to->longest; i++) {
        tile->output[i] = tile->input[i - i % lanes] + (float)tile->to->used;
    }
}

static bool mixes_lanes(mane_call *call) {
    const mane_value *input = mane_input(call, ports[0].name);
    mane_value *result = mane_copy(call, input);
    return mane_add_tiled(call, result, input,
                          &(mane_kernel){sizeof(mane_kernel), .run = copy_first_lane}) &&
           mane_output(call, ports[0].name, result);
}

static bool register_all(mane_registrar *registrar) {
    static const mane_operator faults[] = {
        {.name = "sound", .evaluate = sound},
        {.name = "nondeterministic", .evaluate = nondeterministic},
        {.name = "uninitialised", .evaluate = uninitialised},
        {.name = "counts_threads", .evaluate = counts_threads},
        {.name = "writes_input", .evaluate = writes_input},
        {.name = "hides_state", .evaluate = hides_state},
        {.name = "hides_step_state", .step = step_with_hidden_state, .evaluate = show_state},
        {.name = "crashes", .evaluate = crashes},
        {.name = "exits", .evaluate = exits},
        {.name = "crashes_when_empty", .evaluate = crashes_when_empty},
        {.name = "crashes_at_zero", .evaluate = crashes_at_zero},
        {.name = "trusts_requests", .bind = keep_input, .evaluate = sound, .edit = trusts_requests},
        {.name = "trusts_maps", .evaluate = trusts_maps},
        {.name = "trusts_memory", .evaluate = trusts_memory},
        {.name = "reads_pending", .inputs = tiled_ports, .evaluate = reads_pending},
        {.name = "mixes_lanes", .inputs = tiled_ports, .evaluate = mixes_lanes}};
    for (size_t i = 0; i < MANE_COUNT(faults); i++) {
        mane_operator op = {MANE_OPERATOR_SIZES,
                            faults[i].name,
                            MANE_INPUTS(ports),
                            MANE_OUTPUTS(ports),
                            MANE_PARAMS(params),
                            .step = faults[i].step,
                            .evaluate = faults[i].evaluate,
                            .bind = faults[i].bind,
                            .edit = faults[i].edit};
        if (faults[i].inputs) {
            op.inputs = op.outputs = faults[i].inputs;
        }
        if (!registrar->add_operator(registrar, &op)) {
            return false;
        }
    }
    return true;
}

MANE_PLUGIN(register_all);
