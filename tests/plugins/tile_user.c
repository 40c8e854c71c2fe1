/* An operator that uses pending hair in the ways that no built-in one does. */
#include "mane/geometry.h"

#include <string.h>

enum { VISIT, FALLING_ROWS, UNSIZED_KERNEL, REPLACE_OFFSETS };

static const mane_port ports[] = {{.name = "hair", .type = MANE_CURVES, .flags = MANE_PORT_TILED}};
static const mane_param params[] = {
    {.name = "act",
     .kind = MANE_ENUM,
     .default_json = "\"visit\"",
     .choices = "visit|falling_rows|unsized_kernel|replace_offsets"}};

static void note_tips(mane_call *call, const void *job, const mane_tile *tile) {
    (void)call;
    const mane_tile_rows *rows = tile->from;
    memcpy(*(float *const *)job + tile->position,
           tile->input + (size_t)rows->longest * 3 * rows->lanes, rows->used * sizeof(float));
}

/* The two rows are as far apart as the first and last of a full tile. */
static bool visit_two_rows(mane_call *call, mane_value *hair, int32_t act) {
    int32_t far = (4 << call->simd) - 1;
    int32_t rows[] = {act == FALLING_ROWS ? far + 1 : 0, far};
    float *tips = mane_add(call, hair, MANE_WHOLE, "tips", MANE_F32, 1, 2);
    mane_kernel kernel = {act == UNSIZED_KERNEL ? 0 : sizeof kernel, note_tips, (const void *)&tips,
                          .job_size = sizeof tips};
    return tips && mane_visit_tiles(call, hair, rows, 2, &kernel);
}

/* The first strand gives its last point to the second. */
static bool replace_offsets(mane_call *call, mane_value *hair) {
    const mane_array *old = mane_get(call, hair, MANE_WHOLE, "offsets");
    int32_t *offsets = mane_add(call, hair, MANE_WHOLE, "offsets", MANE_I32, 1, old->count);
    if (offsets) {
        memcpy(offsets, old->data, old->count * sizeof *offsets);
        offsets[1]--;
    }
    return offsets != NULL;
}

static bool evaluate(mane_call *call) {
    mane_value *hair = mane_copy(call, mane_input(call, "hair"));
    int32_t act = mane_param_int(call, "act");
    return (act == REPLACE_OFFSETS ? replace_offsets(call, hair)
                                   : visit_two_rows(call, hair, act)) &&
           mane_output(call, "hair", hair);
}

static bool register_all(mane_registrar *registrar) {
    static const mane_operator op = {MANE_OPERATOR_SIZES, .name = "tile_user",
                                     MANE_INPUTS(ports),  MANE_OUTPUTS(ports),
                                     MANE_PARAMS(params), .evaluate = evaluate};
    return registrar->add_operator(registrar, &op);
}

MANE_PLUGIN(register_all);
