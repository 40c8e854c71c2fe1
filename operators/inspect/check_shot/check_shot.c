/* Compares the measurements of measure.h with their limits. Reports a finding for each frame and
 * check that fails, or a summary of each check; a CSV row for each failing strand; and the shot's
 * worst values at the end. */
#include "advice.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { AMOUNT_SIZE = 64, TEXT_SIZE = 256 };

/* The advice here is for a finding of one frame; the newer checks have fitting advice there too. */
static const struct {
    const char *name, *limit, *unit, *advice;
} CHECKS[CHECK_COUNT] = {
    {"stretch", "max_stretch", "%", "raise substep_count, or use direct_rod_solve"},
    {"penetration", "max_penetration", NULL, "raise substep_count or particle_radius"},
    {"acceleration", "max_acceleration", NULL,
     "look for a pop in the animation or a pinched collider"},
    {"not finite", NULL, "numbers", "look at the attributes stored as doubles"},
    {"spans", NULL, "spans through a mesh", NULL},
    {"crossed strands", NULL, "crossings", NULL},
    {"crossing faces", "max_crossing_faces", "pairs", NULL},
};

typedef struct finding {
    float score;
    size_t strand;
    int32_t id;
    double frame;
} finding;

/* The frames that failed one check. */
typedef struct failures {
    size_t frame_count;
    double first_frame, last_frame;
    float score; /* on the worst of them, which the text describes */
    double frame;
    char text[TEXT_SIZE];
    const char *advice;
} failures;

typedef struct shot {
    finding worst[CHECK_COUNT];
    failures failed[CHECK_COUNT];
    size_t frame_count;
    const char *staged;
    FILE *table; /* or NULL */
} shot;

static const char *amount(const mane_call *call, check kind, double score, char text[AMOUNT_SIZE]) {
    const char *unit = CHECKS[kind].unit ? CHECKS[kind].unit : call->scene->units;
    (void)snprintf(text, AMOUNT_SIZE, "%.*g%s%s%s",
                   kind == ACCELERATION || kind > NOT_FINITE ? 6 : 3,
                   kind == STRETCH ? 100 * score : score, kind == STRETCH ? "" : " ", unit,
                   kind == ACCELERATION ? "/s²" : "");
    return text;
}

static bool fail_to_write(mane_call *call) {
    return mane_fail(call, "cannot write %s: %s", mane_param_text(call, "path"), strerror(errno));
}

static bool begin(mane_call *call, void **sink) {
    shot started = {0};
    if (mane_param_is_set(call, "path")) {
        started.staged = mane_stage_file(call, mane_param_text(call, "path"));
        started.table = started.staged ? fopen(started.staged, "we") : NULL;
        if (!started.table) {
            return started.staged && fail_to_write(call);
        }
        (void)fputs("frame,check,strand,id,value\n", started.table);
    }
    *sink = malloc(sizeof started);
    if (!*sink) {
        if (started.table) {
            (void)fclose(started.table);
        }
        return mane_fail(call, "out of memory");
    }
    memcpy(*sink, &started, sizeof started);
    return true;
}

/* Numbers go through the engine's formatter, which ignores the locale. */
static void write_row(mane_call *call, FILE *table, check kind, finding row) {
    const mane_text_service *text = mane_service(call, MANE_TEXT_SERVICE, MANE_TEXT_REVISION);
    char frame[MANE_NUMBER_TEXT_SIZE + 1];
    char score[MANE_NUMBER_TEXT_SIZE + 1];
    *text->format_double(frame, row.frame) = '\0';
    *text->format_float(score, row.score) = '\0';
    if (kind == CROSSING_FACES) {
        (void)fprintf(table, "%s,%s,,,%s\n", frame, CHECKS[kind].name, score);
    } else {
        (void)fprintf(table, "%s,%s,%zu,%d,%s\n", frame, CHECKS[kind].name, row.strand, row.id,
                      score);
    }
}

static void record_failure(mane_call *call, failures *so_far, const curves_view *hair, check kind,
                           float score, const char *text) {
    if (!mane_param_bool(call, "summary")) {
        mane_report(call, MANE_CHECK_FAILED, "%s: %s; %s", CHECKS[kind].name, text,
                    CHECKS[kind].advice ? CHECKS[kind].advice : fitting_advice(call, hair, kind));
        return;
    }
    so_far->last_frame = mane_frame(call);
    so_far->first_frame = so_far->frame_count++ ? so_far->first_frame : so_far->last_frame;
    if (score > so_far->score) {
        so_far->score = score;
        so_far->frame = so_far->last_frame;
        so_far->advice = fitting_advice(call, hair, kind);
        (void)snprintf(so_far->text, sizeof so_far->text, "%s", text);
    }
}

static void judge(mane_call *call, shot *so_far, const curves_view *hair,
                  const strand_scores *scores, check kind) {
    double limit = CHECKS[kind].limit ? mane_param_float(call, CHECKS[kind].limit) : 0;
    finding worst = {.frame = mane_frame(call)};
    size_t failing = 0;
    for (size_t s = 0; s < hair->curve_count; s++) {
        finding next = {scores[s].of[kind], s, curve_id(hair, s), worst.frame};
        worst = next.score > worst.score ? next : worst;
        failing += next.score > limit;
        if (next.score > limit && so_far->table) {
            write_row(call, so_far->table, kind, next);
        }
    }
    if (worst.score > so_far->worst[kind].score) {
        so_far->worst[kind] = worst;
    }
    if (failing > 0) {
        char amounts[2][AMOUNT_SIZE];
        char text[TEXT_SIZE];
        (void)snprintf(
            text, sizeof text,
            "%zu of %zu strands are over %s, and the worst is strand %zu (id %d) with %s", failing,
            hair->curve_count, amount(call, kind, limit, amounts[0]), worst.strand, worst.id,
            amount(call, kind, worst.score, amounts[1]));
        record_failure(call, &so_far->failed[kind], hair, kind, worst.score, text);
    }
}

static bool judge_hair(mane_call *call, shot *so_far) {
    curves_view hair = view_curves(call, mane_input_sample(call, "hair", 0, 0));
    const strand_scores *scores = measure_strands(call, &hair);
    for (check kind = STRETCH; scores && kind < CROSSING_FACES; kind++) {
        judge(call, so_far, &hair, scores, kind);
    }
    return !mane_stopped(call);
}

static bool judge_mesh(mane_call *call, shot *so_far) {
    self_crossings found;
    if (!measure_faces(call, &found)) {
        return false;
    }
    finding now = {(float)found.pairs, .frame = mane_frame(call)};
    if (now.score > so_far->worst[CROSSING_FACES].score) {
        so_far->worst[CROSSING_FACES] = now;
    }
    if (now.score > mane_param_float(call, CHECKS[CROSSING_FACES].limit)) {
        char text[TEXT_SIZE];
        (void)snprintf(text, sizeof text,
                       "%zu pairs of triangles cross, the first near (%.3g, %.3g, %.3g)",
                       found.pairs, found.place.x, found.place.y, found.place.z);
        record_failure(call, &so_far->failed[CROSSING_FACES], NULL, CROSSING_FACES, now.score,
                       text);
        if (so_far->table) {
            write_row(call, so_far->table, CROSSING_FACES, now);
        }
    }
    return true;
}

static bool frame(mane_call *call, void *sink) {
    shot *so_far = sink;
    so_far->frame_count++;
    return (!mane_input_count(call, "hair") || judge_hair(call, so_far)) &&
           (!mane_input_count(call, "mesh") || judge_mesh(call, so_far));
}

static void sum_up(mane_call *call, const shot *whole, check kind) {
    const failures *failed = &whole->failed[kind];
    const finding *worst = &whole->worst[kind];
    char text[AMOUNT_SIZE];
    if (failed->frame_count > 0) {
        mane_report(call, MANE_CHECK_FAILED,
                    "%s: %zu of %zu frames fail, from %g to %g; at frame %g, %s; %s",
                    CHECKS[kind].name, failed->frame_count, whole->frame_count, failed->first_frame,
                    failed->last_frame, failed->frame, failed->text, failed->advice);
    } else if (worst->score > 0 && kind == CROSSING_FACES) {
        mane_report(call, MANE_NOTE, "most crossing faces: %s at frame %g",
                    amount(call, kind, worst->score, text), worst->frame);
    } else if (worst->score > 0) {
        mane_report(call, MANE_NOTE, "worst %s: %s, strand %zu (id %d) at frame %g",
                    CHECKS[kind].name, amount(call, kind, worst->score, text), worst->strand,
                    worst->id, worst->frame);
    }
}

static bool end(mane_call *call, void *sink, bool complete) {
    shot whole = *(shot *)sink;
    free(sink);
    for (check kind = STRETCH; complete && kind < CHECK_COUNT; kind++) {
        sum_up(call, &whole, kind);
    }
    if (!whole.table) {
        return true;
    }
    bool written = !ferror(whole.table);
    written = fclose(whole.table) == 0 && written;
    return !complete || (written ? mane_commit_file(call, whole.staged) : fail_to_write(call));
}

static const mane_port INPUTS[] = {
    {.name = "hair",
     .type = MANE_CURVES,
     .flags = MANE_PORT_OPTIONAL,
     .help = "The strands to check."},
    {.name = "collision_meshes",
     .type = MANE_MESH,
     .flags = MANE_PORT_OPTIONAL | MANE_PORT_LIST,
     .help = "What the hair should stay out of."},
    {.name = "mesh",
     .type = MANE_MESH,
     .flags = MANE_PORT_OPTIONAL,
     .help = "A mesh whose faces should not cross."},
};

static const mane_param PARAMS[] = {
    {.name = "max_stretch",
     .kind = MANE_FLOAT,
     .default_json = "0.1",
     .min = 0,
     .max = 1e30,
     .stages = MANE_STAGE_EVALUATE,
     .help = "The limit on a strand's length / rest length - 1: 0.1 allows 10% of stretch."},
    {.name = "max_penetration",
     .kind = MANE_FLOAT,
     .default_json = "0.5",
     .min = 0,
     .max = 1e30,
     .unit = "cm",
     .cm_power = 1,
     .stages = MANE_STAGE_EVALUATE,
     .help = "How deep a point other than a root may lie in a mesh."},
    {.name = "max_acceleration",
     .kind = MANE_FLOAT,
     .default_json = "20000",
     .min = 0,
     .max = 1e30,
     .unit = "cm/s²",
     .cm_power = 1,
     .stages = MANE_STAGE_EVALUATE,
     .help = "The limit on a point's acceleration, which catches pops."},
    {.name = "check_base_mesh",
     .kind = MANE_BOOL,
     .default_json = "false",
     .flags = MANE_PARAM_CONSTANT,
     .help = "Also measures penetration of the hair's own skin."},
    {.name = "path",
     .kind = MANE_PATH,
     .flags = MANE_PARAM_OUTPUT,
     .stages = MANE_STAGE_EVALUATE,
     .help = "A CSV file that lists every strand past a limit, frame by frame."},
    {.name = "check_spans",
     .kind = MANE_BOOL,
     .default_json = "false",
     .flags = MANE_PARAM_CONSTANT,
     .help =
         "Also finds segments that pass through a mesh between two points that are outside it."},
    {.name = "check_strand_crossings",
     .kind = MANE_BOOL,
     .default_json = "false",
     .flags = MANE_PARAM_CONSTANT,
     .help = "Also finds strands that passed through each other since the frame before. Meant for "
             "guides."},
    {.name = "max_crossing_faces",
     .kind = MANE_INT,
     .default_json = "0",
     .min = 0,
     .max = 1e9,
     .stages = MANE_STAGE_EVALUATE,
     .help = "How many pairs of the triangles of `mesh` may cross, as eyes and teeth do."},
    {.name = "summary",
     .kind = MANE_BOOL,
     .default_json = "false",
     .flags = MANE_PARAM_CONSTANT,
     .help = "Reports each failed check once, with advice that fits the inputs, instead of on "
             "every frame."},
};

static const mane_operator CHECK_SHOT = {
    MANE_OPERATOR_SIZES,
    .name = "check_shot",
    .help = "Reports stretch, penetration, pops, crossings and NaNs by frame and strand. Past a "
            "limit, the run "
            "goes on and ends with exit code 3.",
    MANE_INPUTS(INPUTS),
    MANE_PARAMS(PARAMS),
    .declare = declare_measures,
    .bind = bind_measures,
    .begin = begin,
    .frame = frame,
    .end = end,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &CHECK_SHOT);
}

MANE_PLUGIN(register_all);
