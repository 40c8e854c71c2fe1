/* A third party's plugin that uses tiles, amounts, edits by hand and the services for them. */
#include <mane/geometry.h>

#include <stdlib.h>
#include <string.h>

static mane_value *record(mane_call *call, double number) {
    mane_value *value = mane_create(call, MANE_RECORD);
    double *to = mane_add(call, value, MANE_WHOLE, "number", MANE_F64, 1, 1);
    return to && memcpy(to, &number, sizeof number) ? value : NULL;
}

static double number_of(const mane_call *call, const mane_value *value) {
    return *(const double *)mane_get(call, value, MANE_WHOLE, "number")->data;
}

/* ---- probe_lift raises each strand by an amount ---------------------------------------------- */

static void lift_tile(mane_call *call, const void *job, const mane_tile *tile) {
    (void)call;
    const float *heights = *(const float *const *)job;
    size_t lanes = tile->to->lanes;
    for (size_t i = 0; i < 3 * lanes * tile->to->longest; i++) {
        bool is_y = i / lanes % 3 == 1;
        tile->output[i] = tile->input[i] + (is_y ? heights[tile->to->row[i % lanes]] : 0);
    }
}

static bool lift(mane_call *call) {
    const mane_value *hair = mane_input(call, "hair");
    const mane_map *map = mane_param_map(call, "height");
    const float *heights = mane_amounts(call, hair, "height", MANE_CURVE);
    mane_kernel kernel = {sizeof kernel, lift_tile, .job = (const void *)&heights,
                          .job_size = sizeof heights};
    mane_array most = {&(float){map ? map->max : 0}, 1, 1, MANE_F32};
    size_t count = mane_get(call, hair, MANE_WHOLE, "offsets")->count - 1;
    mane_value *lifted = mane_copy(call, hair);
    return heights && mane_add_tiled(call, lifted, hair, &kernel) &&
           mane_add_repeated(call, lifted, MANE_CURVE, "most", &most, count) &&
           mane_output(call, "hair", lifted);
}

/* ---- probe_tip gives the height of the second strand's tip, which it finds in two ways ------- */

static void note_tip(mane_call *call, const void *job, const mane_tile *tile) {
    (void)call;
    **(float *const *)job = tile->input[((size_t)tile->from->longest * 3 + 1) * tile->from->lanes];
}

static bool find_tip(mane_call *call) {
    const mane_value *hair = mane_input(call, "hair");
    const mane_tiling *tiling =
        mane_interface_of(call, hair, MANE_TILING_INTERFACE, MANE_TILING_REVISION);
    float visited = 0;
    float *job = &visited;
    mane_kernel kernel = {sizeof kernel, note_tip, .job = (const void *)&job,
                          .job_size = sizeof job};
    if (!mane_visit_tiles(call, hair, (int32_t[]){1}, 1, &kernel) ||
        !(hair = mane_settle(call, hair))) {
        return false;
    }
    const int32_t *offsets = mane_get(call, hair, MANE_WHOLE, tiling->offsets)->data;
    const float *points = mane_get(call, hair, tiling->domain, tiling->name)->data;
    return points[tiling->components * (offsets[2] - 1) + 1] == visited
               ? mane_output(call, "value", record(call, visited))
               : mane_fail(call, "a tile differs from the settled array");
}

/* ---- probe_hand gives its binding, which edits add to, or as a simulation the hand's place ----
 */

static const mane_edit_service *edits(mane_call *call) {
    return mane_service(call, MANE_EDIT_SERVICE, MANE_EDIT_REVISION);
}

static bool declare_hand(mane_call *call) {
    mane_need_density(call);
    if (mane_param_bool(call, "simulate")) {
        mane_need_state(call);
    }
    return true;
}

static bool bind_hand(mane_call *call) {
    const mane_shot_service *shot = mane_service(call, MANE_SHOT_SERVICE, MANE_SHOT_REVISION);
    mane_report(call, MANE_NOTE, "the probe's shot: %g %d %g %g %d", shot->last_frame(call),
                shot->is_keyed(call, "number"), shot->number_at(call, "number", 2),
                shot->asked_frame(call), shot->reads_numbered_files(call));
    return mane_keep(call, record(call, call->scene->density));
}

static bool edit_hand(mane_call *call) {
    size_t size = 0;
    const char *lent = edits(call)->lent(call, "loan", &size);
    double gain = strtod(edits(call)->request(call), NULL) + (lent ? lent[size - 1] : 0);
    return mane_keep(call, record(call, number_of(call, mane_binding(call)) + gain));
}

static bool step_hand(mane_call *call) {
    const mane_hand *hand = edits(call)->hand(call);
    return mane_keep(call, record(call, hand ? (hand->to[2] - hand->from[2]) * hand->radius : 0));
}

static bool show_hand(mane_call *call) {
    return mane_output(call, "value",
                       mane_param_bool(call, "simulate") ? mane_state(call) : mane_binding(call));
}

/* ---- Registration ---------------------------------------------------------------------------- */

static const mane_port tiled[] = {{.name = "hair", .type = MANE_CURVES, .flags = MANE_PORT_TILED}};
static const mane_port same_hair[] = {{.name = "hair", .passes = "hair"}};
static const mane_port one_record[] = {{.name = "value", .type = MANE_RECORD}};
static const mane_param lift_params[] = {{.name = "height",
                                          .kind = MANE_FLOAT,
                                          .default_json = "1",
                                          .max = 50,
                                          .flags = MANE_PARAM_MAPPED | MANE_PARAM_RAMPED}};
static const mane_param hand_params[] = {
    {.name = "simulate", .kind = MANE_BOOL, .default_json = "false", .flags = MANE_PARAM_CONSTANT},
    {.name = "number", .kind = MANE_FLOAT, .default_json = "0"}};

static const mane_operator operators[] = {
    {MANE_OPERATOR_SIZES, .name = "probe_lift", MANE_INPUTS(tiled), MANE_OUTPUTS(same_hair),
     MANE_PARAMS(lift_params), .evaluate = lift},
    {MANE_OPERATOR_SIZES, .name = "probe_tip", MANE_INPUTS(tiled), MANE_OUTPUTS(one_record),
     .evaluate = find_tip},
    {MANE_OPERATOR_SIZES, .name = "probe_hand", MANE_OUTPUTS(one_record), MANE_PARAMS(hand_params),
     .declare = declare_hand, .bind = bind_hand, .step = step_hand, .evaluate = show_hand,
     .edit = edit_hand, .flags = MANE_OPERATOR_DECLARES_DENSITY | MANE_OPERATOR_DECLARES_STATE}};

static bool register_all(mane_registrar *registrar) {
    bool added = true;
    for (size_t i = 0; added && i < MANE_COUNT(operators); i++) {
        added = registrar->add_operator(registrar, &operators[i]);
    }
    return added;
}

MANE_PLUGIN(register_all);
