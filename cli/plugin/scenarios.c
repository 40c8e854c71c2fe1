/* What the child processes do with the operator under test. */
#include "alloc.h"
#include "describe.h"
#include "folders.h"
#include "plugin/plugin.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An extreme parameter value may legitimately take hours, so it runs this long and must then
 * respond to cancellation. */
enum { EXTREME_MILLISECONDS = 150 };

void list_operators(subject *self) {
    outcome *result = self->result;
    const mane_operator *op = NULL;
    for (size_t i = 0;
         (op = mane_engine_operator(self->engine, i)) && result->operator_count < MOST_OPERATORS;
         i++) {
        if (strcmp(mane_operator_plugin(op), self->asked->plugin) == 0) {
            operator_name *listed = &result->operators[result->operator_count++];
            *listed = (operator_name){.version = op->version,
                                      .is_sink = op->output_count == 0,
                                      .has_edit = op->edit != NULL};
            (void)snprintf(listed->name, sizeof listed->name, "%s", op->name);
        }
    }
}

/* Folds a byte into a digest. It need only tell equal from unequal. */
static void fold(mane_digest *digest, size_t position, int byte) {
    char *digit = &digest->hex[position % (sizeof digest->hex - 1)];
    *digit = (char)(*digit * 31 + byte);
}

static mane_digest written_files;

static int fold_file(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)walk;
    FILE *file = kind == FTW_F ? fopen(path, "rb") : NULL;
    mane_digest own = {0};
    int byte = 0;
    for (size_t i = 0; file && (byte = getc(file)) != EOF; i++) {
        fold(&own, i, byte);
    }
    for (size_t i = 0; i < sizeof own.hex; i++) {
        written_files.hex[i] = (char)(written_files.hex[i] + own.hex[i]);
    }
    return file ? fclose(file) : 0;
}

static bool run_sink(subject *self, double last_frame, mane_digest *digest) {
    static const double frames[TRIAL_FRAMES] = {1, 2, 3, 4};
    mane_run_options wanted = {sizeof wanted, .frames = frames, .frame_count = (size_t)last_frame};
    mane_status status = mane_graph_run(self->graph, &wanted, &self->error);
    char *out = string_format("%s/out", self->asked->folder);
    written_files = (mane_digest){0};
    (void)nftw(out, fold_file, 16, FTW_PHYS);
    *digest = written_files;
    remove_tree(out);
    free(out);
    return status == MANE_OK || status == MANE_CHECKS_FAILED;
}

/* The digest of every output at a frame; of a sink, that of its files for the frames up to it. */
static bool produce(subject *self, double frame, mane_digest *digest) {
    *digest = (mane_digest){0};
    mane_error_clear(&self->error);
    if (self->op->output_count == 0) {
        return run_sink(self, frame, digest);
    }
    const mane_port *port = NULL;
    for (size_t i = 0; (port = mane_operator_output(self->op, i)); i++) {
        char *output = mane_graph_find_node(self->graph, CHAIN_END)
                           ? alloc_string(CHAIN_END)
                           : string_format("%s.%s", self->op->name, port->name);
        const mane_value *value = mane_graph_evaluate(self->graph, output, frame, &self->error);
        free(output);
        if (!value) {
            return false;
        }
        mane_digest own = mane_value_digest(value);
        for (size_t c = 0; own.hex[c]; c++) {
            fold(digest, c, own.hex[c]);
        }
        mane_value_release(value);
    }
    return true;
}

void digest_frames(subject *self) {
    const char *all = self->op->output_count ? "1234" : "4";
    for (const char *frame = self->asked->frames ? self->asked->frames : all; *frame; frame++) {
        if (!produce(self, *frame - '0', &self->result->digests[*frame - '1'])) {
            find_fault(self, "%s", self->error.message);
            return;
        }
    }
}

/* The operator may fail, provided that it gives a message and obeys the plugin API's rules. */
static void check_failure(subject *self) {
    const char *message = self->error.message;
    if (strstr(message, "operator fault") || strstr(message, "without saying why")) {
        find_fault(self, "%s", message);
    }
}

static bool survive(subject *self, double frame) {
    mane_digest unused;
    bool succeeded = produce(self, frame, &unused);
    if (!succeeded) {
        check_failure(self);
    }
    return succeeded;
}

void survive_inputs(subject *self) {
    static const double frames[] = {1, 2, 3, 2.5, 0};
    for (size_t i = 0; i < (self->op->output_count ? MANE_COUNT(frames) : 3); i++) {
        now_doing(self, "at frame %g", frames[i]);
        survive(self, frames[i]);
    }
}

typedef struct held_input {
    const char *port;
    const mane_value *value;
    mane_digest digest;
} held_input;

/* Evaluates every input at every frame, so that the operator gets these very values. */
static size_t hold_inputs(subject *self, held_input **held) {
    size_t count = 0;
    const mane_link_info *link = NULL;
    for (size_t i = 0; (link = mane_graph_link(self->graph, i)); i++) {
        for (int frame = 1; frame <= TRIAL_FRAMES && strcmp(link->to_node, self->op->name) == 0;
             frame++) {
            const mane_value *value =
                mane_graph_evaluate(self->graph, link->from_node, frame, NULL);
            if (value) {
                *held = alloc_resized(*held, count + 1, sizeof **held);
                (*held)[count++] = (held_input){link->to_port, value, mane_value_digest(value)};
            }
        }
    }
    return count;
}

static void release_inputs(subject *self, held_input *held, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(mane_value_digest(held[i].value).hex, held[i].digest.hex) != 0) {
            find_fault(self, "it wrote to its input \"%s\"", held[i].port);
        }
        mane_value_release(held[i].value);
    }
    free(held);
}

void watch_inputs(subject *self) {
    held_input *held = NULL;
    size_t count = hold_inputs(self, &held);
    digest_frames(self);
    release_inputs(self, held, count);
}

/* Frees `value`. The graph is reloaded afterwards, so that each extreme is tested alone. */
static void try_value(subject *self, const mane_param *param, char *value) {
    char *override = string_format("%s.%s=%s", self->op->name, param->name, value);
    now_doing(self, "with %s", override);
    if (self->graph && mane_graph_set(self->graph, override, NULL) == MANE_OK) {
        limit_time(self, EXTREME_MILLISECONDS);
        survive(self, 2);
        limit_time(self, 0);
        mane_graph_destroy(self->graph);
        self->graph = NULL;
        load_fixture_graph(self);
    }
    free(override);
    free(value);
}

static void try_number(subject *self, const mane_param *param, double number) {
    try_value(self, param,
              param->kind == MANE_VEC3
                  ? string_format("[%.17g, %.17g, %.17g]", number, number, number)
              : param->kind == MANE_RAMP ? string_format("[[0, 0], [1, %.17g]]", number)
                                         : string_format("%.17g", number));
}

static void try_numbers(subject *self, const mane_param *param) {
    double limit = param->kind == MANE_INT ? INT32_MAX : 1e30;
    bool above_min = param->flags & MANE_PARAM_ABOVE_MIN;
    double low = has_range(param) || above_min ? fmax(param->min, -limit) : -limit;
    try_number(self, param, above_min ? low + fmax(fabs(low) * 1e-6, 1e-30) : low);
    try_number(self, param, has_range(param) ? fmin(param->max, limit) : limit);
    if (low < 0) {
        try_number(self, param, 0);
    }
}

/* Ids run from 0 to far above 1, so this map takes an amount out of its range. */
static void try_map(subject *self, const mane_param *param) {
    double value = has_range(param) ? fmin(fmax(param->min, 1), param->max) : 1;
    try_value(self, param, string_format("{\"value\": %.17g, \"channel\": \"id\"}", value));
}

/* A request's form is the operator's own, so all of these may be refused. */
void try_edits(subject *self) {
    static const char *const requests[] = {"", "[", "null", "{}", "1e999"};
    for (size_t i = 0; self->op->edit && i < MANE_COUNT(requests); i++) {
        now_doing(self, "with the request \"%s\"", requests[i]);
        mane_error_clear(&self->error);
        if (mane_graph_edit(self->graph, self->op->name, 2, requests[i], &self->error)) {
            survive(self, 2);
        } else {
            check_failure(self);
        }
    }
    mane_graph_end_edit(self->graph);
    now_doing(self, "after edits");
    digest_frames(self);
}

void try_extremes(subject *self) {
    const mane_param *param = NULL;
    for (size_t i = 0; (param = mane_operator_param(self->op, i)); i++) {
        if (param->flags & MANE_PARAM_MAPPED) {
            try_map(self, param);
        }
        if (param->kind == MANE_BOOL || param->kind == MANE_ENUM) {
            cJSON *choices =
                describe_choices(param->kind == MANE_BOOL ? "false|true" : param->choices);
            for (const cJSON *choice = choices->child; choice; choice = choice->next) {
                try_value(
                    self, param,
                    string_format(param->kind == MANE_BOOL ? "%s" : "\"%s\"", choice->valuestring));
            }
            cJSON_Delete(choices);
        } else if (param->kind <= MANE_VEC3 || param->kind == MANE_RAMP) {
            try_numbers(self, param);
        } else {
            try_value(self, param, string_format("\"\""));
            try_value(self, param, string_format("\"absent\""));
            try_value(self, param, string_format("\"id\""));
        }
    }
}

static uint64_t work_done(const subject *self) {
    const mane_node_stats *stats = mane_graph_find_node(self->graph, self->op->name)->stats;
    return self->op->output_count ? stats->bound + stats->computed : stats->bound;
}

/* Fails the first allocation, then the second, and so on until a frame needs no more. A stage that
 * gets through is cached, and the count then starts again with the next. */
void fail_allocations(subject *self) {
    held_input *held = NULL;
    size_t count = hold_inputs(self, &held);
    mane_ordeal ordeal = {.struct_size = sizeof ordeal};
    for (int frame = 1; frame <= (self->op->output_count ? 2 : 1); frame++) {
        bool succeeded = false;
        for (ordeal.failing_allocation = 1; !succeeded && !self->result->fault[0];) {
            now_doing(self, "when allocation %zu fails at frame %d", ordeal.failing_allocation,
                      frame);
            mane_engine_set_ordeal(self->engine, &ordeal);
            uint64_t before = work_done(self);
            succeeded = survive(self, frame);
            if (!succeeded && !strstr(self->error.message, "out of memory")) {
                find_fault(self, "%s", self->error.message);
            }
            ordeal.failing_allocation =
                work_done(self) == before ? ordeal.failing_allocation + 1 : 1;
        }
    }
    mane_engine_set_ordeal(self->engine, &(mane_ordeal){.struct_size = sizeof ordeal});
    now_doing(self, "after failed allocations");
    digest_frames(self);
    release_inputs(self, held, count);
}
