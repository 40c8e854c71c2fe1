/* A third party's plugin that calls every function of the host, the registrar and the services.
 * Its arithmetic is exact, so its results are compared as they are. */
#include <mane/geometry.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TALLY "probe_tally"
#define PUSH "probe_push"
#define DOUBLER "probe.doubler"

/* ---- A type with one number, a service, and a force ------------------------------------------ */

typedef struct doubler {
    double (*apply)(double number);
} doubler;

static double twice(double number) {
    return 2 * number;
}

static const doubler doubler_table = {twice};
static const mane_interface doubler_interface = {DOUBLER, 1, &doubler_table};

static bool add_numbers(mane_call *call, mane_value *value, const char *name, const double *numbers,
                        size_t count) {
    double *to = mane_add(call, value, MANE_WHOLE, name, MANE_F64, 1, count);
    return to && memcpy(to, numbers, count * sizeof *numbers);
}

static bool add_text(mane_call *call, mane_value *value, const char *name, const char *text) {
    size_t size = strlen(text) + 1;
    char *to = mane_add(call, value, MANE_WHOLE, name, MANE_U8, 1, size);
    return to && memcpy(to, text, size);
}

static mane_value *tally(mane_call *call, double number) {
    mane_value *value = mane_create(call, TALLY);
    return add_numbers(call, value, "number", &number, 1) ? value : NULL;
}

static double number_of(const mane_call *call, const mane_value *value) {
    return *(const double *)mane_get(call, value, MANE_WHOLE, "number")->data;
}

static bool validate_tally(mane_call *call, const mane_value *value) {
    const mane_array *number = mane_get(call, value, MANE_WHOLE, "number");
    if (!mane_was_checked(call, number, 7) && number_of(call, value) < 0) {
        return mane_fail(call, "a tally cannot be %g", number_of(call, value));
    }
    mane_mark_checked(call, number, 7);
    return mane_was_checked(call, number, 7) || mane_fail(call, "the stamp was lost");
}

static const mane_value *interpolate_tally(mane_call *call, const mane_value *a,
                                           const mane_value *b, double blend) {
    return tally(call, number_of(call, a) * (1 - blend) + number_of(call, b) * blend);
}

static void sample_push(const mane_call *call, const mane_value *force,
                        const mane_force_samples *samples) {
    for (size_t i = 0; i < samples->count; i++) {
        samples->acceleration[i][0] += (float)(number_of(call, force) * samples->seconds);
        samples->air_velocity[i][2] += 20 * samples->position[i][1] - samples->velocity[i][0];
    }
}

static bool push(mane_call *call) {
    mane_value *force = mane_create(call, PUSH);
    return add_numbers(call, force, "number", &(double){4000}, 1) &&
           mane_output(call, "force", force);
}

/* ---- Operators that read the density, each in one stage -------------------------------------- */

static bool strands(mane_call *call) {
    size_t count = (size_t)(4 * call->scene->density);
    mane_value *hair = mane_create(call, MANE_CURVES);
    int32_t *offsets = mane_add(call, hair, MANE_WHOLE, "offsets", MANE_I32, 1, count + 1);
    float *points = mane_add(call, hair, MANE_POINT, "P", MANE_F32, 3, 2 * count);
    if (!offsets || !points) {
        return false;
    }
    for (size_t i = 0; i <= count; i++) {
        offsets[i] = (int32_t)(2 * i);
    }
    for (size_t i = 0; i < 6 * count; i++) {
        points[i] = (float)i;
    }
    return mane_output(call, "hair", hair);
}

static bool keep_density(mane_call *call) {
    return mane_keep(call, tally(call, call->scene->density));
}

static bool show_binding(mane_call *call) {
    return mane_output(call, "tally", mane_binding(call));
}

static bool show_state(mane_call *call) {
    return mane_output(call, "tally", mane_state(call));
}

/* ---- Parameters, files, memory and threads --------------------------------------------------- */

static const mane_param echo_params[] = {
    {.name = "flag", .kind = MANE_BOOL, .default_json = "true"},
    {.name = "count", .kind = MANE_INT, .default_json = "100", .min = 1, .max = 1000},
    {.name = "length", .kind = MANE_FLOAT, .default_json = "2", .unit = "cm", .cm_power = 1},
    {.name = "up", .kind = MANE_VEC3, .default_json = "[0, 1, 0]", .flags = MANE_PARAM_Y_UP},
    {.name = "size", .kind = MANE_VEC3, .default_json = "1", .flags = MANE_PARAM_UNIFORM},
    {.name = "word", .kind = MANE_STRING, .default_json = "\"mane\""},
    {.name = "choice", .kind = MANE_ENUM, .default_json = "\"two\"", .choices = "one|two"},
    {.name = "ramp", .kind = MANE_RAMP, .default_json = "[[0, 0], [1, 8]]"},
    {.name = "channel", .kind = MANE_CHANNEL, .default_json = "\"id\""},
    {.name = "extra", .kind = MANE_JSON, .default_json = "{\"a\": [1, 2]}"},
    {.name = "unset", .kind = MANE_FLOAT},
    {.name = "path", .kind = MANE_PATH, .flags = MANE_PARAM_REQUIRED}};

static const char *next_file(mane_call *call) {
    return mane_param_path_at(call, "path", mane_frame(call) + 1);
}

static bool declare_echo(mane_call *call) {
    mane_need_time(call);
    mane_need_bytes(call, "probe", 5);
    mane_need_file(call, next_file(call));
    return mane_service(call, DOUBLER, 1) != NULL;
}

static double number_in_file(const char *path) {
    char line[32] = "";
    FILE *file = fopen(path, "r");
    if (file) {
        (void)!fgets(line, sizeof line, file);
        (void)fclose(file);
    }
    return strtod(line, NULL);
}

static void fill_squares(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    for (size_t i = begin; i < end; i++) {
        ((double *)user)[i] = (double)(i * i);
    }
}

static double sum_of_squares(mane_call *call, size_t count) {
    double *squares =
        mane_scratch_resize(call, mane_scratch(call, 1, sizeof *squares), count, sizeof *squares);
    double sum = 0;
    if (squares && mane_parallel_for(call, count, 8, fill_squares, squares)) {
        for (size_t i = 0; i < count; i++) {
            sum += squares[i];
        }
    }
    mane_scratch_free(call, squares);
    return sum;
}

static bool echo_texts(mane_call *call, mane_value *value) {
    const mane_text_service *text = mane_service(call, MANE_TEXT_SERVICE, MANE_TEXT_REVISION);
    char decimals[2 * MANE_NUMBER_TEXT_SIZE + 1] = "";
    *text->format_double(text->format_float(decimals, 0.1F), -1e-7) = 0;
    static const char *const names[] = {"word", "choice", "channel", "extra"};
    for (size_t i = 0; i < MANE_COUNT(names); i++) {
        add_text(call, value, names[i], mane_param_text(call, names[i]));
    }
    return add_text(call, value, "decimals", decimals) &&
           add_text(call, value, "units", call->scene->units);
}

static bool echo(mane_call *call) {
    const doubler *service = mane_service(call, DOUBLER, 1);
    const mane_scene *scene = call->scene;
    const double settings[] = {scene->fps, scene->first_frame, scene->rest_frame,
                               scene->units_per_cm, scene->up};
    const double numbers[] = {mane_param_bool(call, "flag"),
                              mane_param_int(call, "choice"),
                              service->apply(mane_param_float(call, "length")),
                              mane_param_vec3(call, "up")[2],
                              mane_param_vec3(call, "size")[1],
                              mane_ramp_at(mane_param_ramp(call, "ramp"), 0.25F),
                              mane_param_is_set(call, "unset"),
                              mane_param_is_sequence(call, "path"),
                              sum_of_squares(call, (size_t)mane_param_int(call, "count")),
                              mane_service(call, DOUBLER, 2) == NULL,
                              call->version,
                              call->thread_count > 0};
    mane_value *value = tally(call, number_in_file(next_file(call)));
    return !mane_stopped(call) && add_numbers(call, value, "scene", settings, 5) &&
           add_numbers(call, value, "numbers", numbers, MANE_COUNT(numbers)) &&
           echo_texts(call, value) && mane_output(call, "tally", value);
}

static const mane_param constant_params[] = {
    {.name = "number", .kind = MANE_FLOAT, .default_json = "1"}};

static bool constant(mane_call *call) {
    double number = mane_param_float(call, "number") * *(const double *)call->user_data;
    if (number == 0) {
        mane_report(call, MANE_WARNING, "the probe's number is %g", number);
    }
    return mane_output(call, "tally", tally(call, number));
}

/* ---- A simulation ---------------------------------------------------------------------------- */

static bool declare_sum(mane_call *call) {
    mane_need_start(call, call->scene->first_frame + 1);
    return true;
}

static bool bind_sum(mane_call *call) {
    return mane_keep(call, mane_input(call, "tally"));
}

static bool step_sum(mane_call *call) {
    const mane_value *earlier = mane_state(call) ? mane_state(call) : mane_binding(call);
    double gain = 100 * number_of(call, mane_input(call, "tally")) +
                  number_of(call, mane_input_before(call, "tally", 0));
    return mane_keep(call, tally(call, number_of(call, earlier) + gain));
}

static bool evaluate_sum(mane_call *call) {
    double blend = 0;
    const mane_value *next = mane_next_state(call, &blend);
    const mane_value *now = mane_state(call) ? mane_state(call) : mane_input(call, "tally");
    return mane_output(call, "tally", next ? mane_interpolate(call, now, next, blend) : now);
}

/* ---- Lists, other frames, and values in general ---------------------------------------------- */

static bool declare_two_frames(mane_call *call) {
    mane_need_input(call, "tally", (double[]){mane_frame(call), mane_frame(call) + 1}, 2);
    return true;
}

static bool gather(mane_call *call) {
    const mane_value *later = mane_input_sample(call, "tally", 0, 1);
    const mane_value *last = mane_input_link(call, "others", mane_input_count(call, "others") - 1);
    const doubler *offered = mane_interface_of(call, later, DOUBLER, 1);
    mane_value *value = mane_copy(call, later);
    const mane_attribute *each = NULL;
    for (size_t i = 0; (each = mane_attribute_at(call, last, i)); i++) {
        mane_share(call, value, each->name, "shared", each->array);
    }
    if (!mane_refer(call, value, "last", last)) {
        return false;
    }
    const char *name = mane_reference_name(call, value, 0);
    return add_text(call, value, name, mane_type_of(call, mane_referred(call, value, name))) &&
           add_numbers(call, value, "number", &(double){offered->apply(number_of(call, later))},
                       1) &&
           mane_output(call, "tally", value);
}

/* ---- A sink ---------------------------------------------------------------------------------- */

typedef struct journal {
    const char *staged;
    FILE *file;
    const mane_value *held;
} journal;

static const mane_param log_params[] = {
    {.name = "path", .kind = MANE_PATH, .flags = MANE_PARAM_REQUIRED | MANE_PARAM_OUTPUT}};

static bool declare_log(mane_call *call) {
    declare_two_frames(call);
    mane_defer_input(call, "tally", 1);
    return true;
}

static bool write_bytes(void *file, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size;
}

static bool begin_log(mane_call *call, void **sink) {
    const char *staged = mane_stage_file(call, mane_param_text(call, "path"));
    FILE *file = staged ? fopen(staged, "w") : NULL;
    journal *log = *sink = file ? malloc(sizeof *log) : NULL;
    if (!log) {
        return mane_fail(call, "cannot begin the log");
    }
    *log = (journal){staged, file, NULL};
    size_t count = 0;
    const double *frames = mane_run_frames(call, &count);
    return fprintf(file, "%zu frames from %g\n", count, frames[0]) > 0;
}

static bool log_frame(mane_call *call, void *sink) {
    journal *log = sink;
    const mane_value *later = mane_input_sample(call, "tally", 0, 1);
    if (!later) {
        return false;
    }
    if (log->held) {
        (void)fprintf(log->file, "held %g\n", number_of(call, log->held));
        mane_release(call, log->held);
    }
    log->held = later;
    mane_retain(call, later);
    const mane_text_service *text = mane_service(call, MANE_TEXT_SERVICE, MANE_TEXT_REVISION);
    return text->dump(mane_input(call, "tally"), mane_frame(call), write_bytes, log->file);
}

static bool end_log(mane_call *call, void *sink, bool complete) {
    journal log = *(journal *)sink;
    free(sink);
    if (log.held) {
        mane_release(call, log.held);
    }
    return fclose(log.file) == 0 && (!complete || mane_commit_file(call, log.staged));
}

/* ---- The bake service ------------------------------------------------------------------------ */

static const mane_param play_params[] = {
    {.name = "path", .kind = MANE_PATH, .flags = MANE_PARAM_REQUIRED | MANE_PARAM_UNHASHED}};

static bool declare_play(mane_call *call) {
    const mane_bake_service *bakes = mane_service(call, MANE_BAKE_SERVICE, MANE_BAKE_REVISION);
    const mane_bake *bake = bakes->open(call, mane_param_text(call, "path"));
    if (!bake) {
        return false;
    }
    double frame = 0;
    if (bakes->is_stale(call, bake, "tally", &frame)) {
        mane_report(call, MANE_WARNING, "the probe's bake is stale at frame %g", frame);
    }
    mane_need_bytes(call, bake->checksum, sizeof bake->checksum);
    mane_need_input(call, "tally", NULL, 0);
    return true;
}

static bool play(mane_call *call) {
    const mane_bake_service *bakes = mane_service(call, MANE_BAKE_SERVICE, MANE_BAKE_REVISION);
    const mane_bake *bake = bakes->open(call, mane_param_text(call, "path"));
    return bake && mane_output(call, "tally", bakes->read(call, bake, bake->frame_count - 1)) &&
           ((bake->scene->fps == call->scene->fps && bake->frames[0] == call->scene->first_frame) ||
            mane_fail(call, "the bake is of another scene"));
}

/* ---- Registration ---------------------------------------------------------------------------- */

static const mane_port one_tally[] = {{.name = "tally", .type = TALLY}};
static const mane_port same_tally[] = {{.name = "tally", .passes = "tally"}};
static const mane_port hair_port[] = {{.name = "hair", .type = MANE_CURVES}};
static const mane_port force_port[] = {{.name = "force", .type = PUSH}};
static const mane_port gather_inputs[] = {{.name = "tally", .type = TALLY},
                                          {.name = "others", .type = "*", .flags = MANE_PORT_LIST}};
static double factors[] = {1, 10, 100};

#define SOURCE(title) MANE_OPERATOR_SIZES, .name = (title), MANE_OUTPUTS(one_tally)
#define FILTER(title) MANE_OPERATOR_SIZES, .name = (title), MANE_OUTPUTS(same_tally)
#define CONSTANT(title, factor)                                                                    \
    SOURCE(title), MANE_PARAMS(constant_params), .user_data = &(factor), .evaluate = constant

static const mane_operator operators[] = {
    {MANE_OPERATOR_SIZES, .name = "probe_strands", MANE_OUTPUTS(hair_port), .evaluate = strands},
    {MANE_OPERATOR_SIZES, .name = "probe_push", MANE_OUTPUTS(force_port), .evaluate = push},
    {SOURCE("probe_bound_density"), .bind = keep_density, .evaluate = show_binding},
    {SOURCE("probe_stepped_density"), .step = keep_density, .evaluate = show_state},
    {SOURCE("probe_echo"), MANE_PARAMS(echo_params), .declare = declare_echo, .evaluate = echo},
    {CONSTANT("probe_constant", factors[0])},
    {CONSTANT("probe_constant", factors[1]), .version = 2},
    {FILTER("probe_sum"), MANE_INPUTS(one_tally), .declare = declare_sum, .bind = bind_sum,
     .step = step_sum, .evaluate = evaluate_sum},
    {FILTER("probe_gather"), MANE_INPUTS(gather_inputs), .declare = declare_two_frames,
     .evaluate = gather},
    {FILTER("probe_play"), MANE_INPUTS(one_tally), MANE_PARAMS(play_params),
     .declare = declare_play, .evaluate = play},
    {MANE_OPERATOR_SIZES, .name = "probe_log", MANE_INPUTS(one_tally), MANE_PARAMS(log_params),
     .declare = declare_log, .begin = begin_log, .frame = log_frame, .end = end_log}};

/* A file that ends in .probe and holds the number 1 is a plugin. */
static bool load(mane_registrar *registrar, const char *path, void *user_data) {
    static const mane_operator loaded = {CONSTANT("probe_loaded", factors[2])};
    return number_in_file(path) == *(const double *)user_data
               ? registrar->add_operator(registrar, &loaded)
               : registrar->refuse(registrar, "the probe refuses it");
}

static void say_farewell(void *words) {
    if (getenv("PROBE_FAREWELL")) {
        puts(words);
    }
}

static bool register_all(mane_registrar *registrar) {
    static const mane_force force = {sample_push};
    static const mane_interface force_interface = {MANE_FORCE_INTERFACE, MANE_FORCE_REVISION,
                                                   &force};
    static const mane_type types[] = {
        {sizeof(mane_type), .name = TALLY, .interfaces = &doubler_interface, .interface_count = 1,
         .validate = validate_tally, .interpolate = interpolate_tally},
        {sizeof(mane_type), .name = PUSH, .base = MANE_FORCE, .interfaces = &force_interface,
         .interface_count = 1}};
    static const mane_loader loader = {sizeof loader, ".probe", factors, load};
    bool added = registrar->add_type(registrar, &types[0]) &&
                 registrar->add_type(registrar, &types[1]) &&
                 registrar->add_service(registrar, &doubler_interface) &&
                 registrar->add_loader(registrar, &loader) &&
                 registrar->on_unload(registrar, say_farewell, "the probe is unloaded");
    for (size_t i = 0; added && i < MANE_COUNT(operators); i++) {
        added = registrar->add_operator(registrar, &operators[i]);
    }
    return added;
}

MANE_PLUGIN(register_all);
