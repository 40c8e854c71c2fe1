#include "api/run_files.h"

#include "eval/plan.h"
#include "util/file.h"

#include <math.h>
#include <stdlib.h>

#define READ_BY_RUN "the run reads"

typedef LIST(const node *) node_list;

/* The targets and all that is upstream of them. */
static node_list list_nodes(const run *self) {
    node_list found = {0};
    bool *listed = alloc_zeroed(self->graph->model->node_count, sizeof *listed);
    for (size_t i = 0; i < self->targets.count; i++) {
        listed[self->targets.items[i]->info.index] = true;
        list_push(&found, self->targets.items[i]);
    }
    for (size_t i = 0; i < found.count; i++) {
        const node *at = found.items[i];
        for (size_t port = 0; port < at->info.op->input_count; port++) {
            for (size_t link = 0; link < at->inputs[port].count; link++) {
                const node *from = at->inputs[port].links[link].resolved.from;
                if (from && !listed[from->info.index]) {
                    listed[from->info.index] = true;
                    list_push(&found, from);
                }
            }
        }
    }
    free(listed);
    return found;
}

static void claim_written_files(run *self, const node *at, const param_value *value) {
    /* Only sinks are sure to get each frame once. */
    size_t count = value->is_sequence && is_sink(at->info.op) ? self->frames.count : 1;
    for (size_t i = 0; i < count && !self->graph->engine->cancelled; i++) {
        char *path = param_path_at(value, self->frames.items[i]);
        claim_output(&self->files, &self->graph->source, at, path);
        free(path);
    }
}

static void claim_named_files(run *self, const node_list *nodes, bool outputs) {
    for (size_t n = 0; n < nodes->count; n++) {
        const node *at = nodes->items[n];
        for (size_t i = 0; i < at->info.op->param_count; i++) {
            const param_value *value = &at->params[i];
            const mane_param *param = &at->info.op->params[i];
            if (param->kind != MANE_PATH || (param_access(param) == MANE_ACCESS_WRITE) != outputs) {
                continue;
            }
            if (outputs) {
                claim_written_files(self, at, value);
                continue;
            }
            char *path = param_path_at(value, self->graph->model->scene.rest_frame);
            claim_input(&self->files, &self->graph->source, READ_BY_RUN, path);
            free(path);
        }
    }
}

/* False when the run itself will fail at this frame. A deferred sample may never be asked for. */
static bool plan_frame(mane_graph *stand_in, node *target, double frame) {
    request wanted = {
        .at = target, .stage = final_stage(target), .frame = frame, .deferred = DEFERRED_GIVEN};
    bool planned = plan_request(stand_in, &wanted);
    plan_clear(&stand_in->work);
    planned = planned || plan_walk(stand_in, target, wanted.stage, frame);
    plan_clear(&stand_in->work);
    return planned;
}

/* Only planning tells which files of a sequence are read, and those that no parameter names, such
 * as a glTF's buffers. */
static void claim_planned_files(run *self) {
    mane_graph stand_in;
    graph_open_stand_in(&stand_in, self->graph);
    stand_in.only_lists_files = true;
    stand_in.run_frames = self->frames.items;
    stand_in.run_frame_count = self->frames.count;
    for (size_t i = 0; i < self->targets.count; i++) {
        size_t frame = 0;
        while (frame < self->frames.count &&
               plan_frame(&stand_in, self->targets.items[i], self->frames.items[frame])) {
            frame++;
        }
    }
    const char *path = NULL;
    for (size_t i = 0; (path = mane_graph_input_file(&stand_in, i)); i++) {
        claim_input(&self->files, &self->graph->source, READ_BY_RUN, path);
    }
    graph_free_work(&stand_in);
}

/* Whether `path`, which matches the sequence's pattern, is the file of a frame below `limit`. */
static bool is_frame_of(const param_value *sequence, const char *path, double limit) {
    char *pattern = path_join(sequence->folder, sequence->string);
    size_t start = strlen(pattern) - strlen(strstr(sequence->string, "####"));
    free(pattern);
    const char *number = path + strnlen(path, start);
    double sign = *number == '-' ? -1 : 1;
    double frame = 0;
    double place = 1;
    bool found = false;
    /* Digits may also follow the frame's, so each length is tried. */
    for (const char *at = number + (sign < 0); !found && frame < limit; at++) {
        if (*at == '.' && place == 1) {
            place = 0.1;
        } else if (*at >= '0' && *at <= '9') {
            frame = place == 1 ? 10 * frame + (*at - '0') : frame + place * (*at - '0');
            place /= place == 1 ? 1 : 10;
            char *named = param_path_at(sequence, sign * frame);
            found = frame < limit && strcmp(named, path) == 0;
            free(named);
        } else {
            break;
        }
    }
    return found;
}

/* A number longer than the padding and than the shot's own belongs to another name: in2####.obj
 * is no part of in####.obj. */
static double frame_limit(const run *self, const param_value *sequence) {
    double largest = fabs(mane_graph_last_frame(self->graph));
    for (size_t i = 0; i < self->frames.count; i++) {
        largest = fmax(largest, fabs(self->frames.items[i]));
    }
    double digits = (double)strspn(strstr(sequence->string, "####"), "#");
    return pow(10, fmin(fmax(digits, floor(log10(fmax(largest, 1))) + 1), 12));
}

/* Frames that this run does not read are the user's work all the same. */
static void claim_sequence(run *self, const param_value *sequence) {
    double limit = frame_limit(self, sequence);
    glob_t found;
    param_find_sequence(sequence, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (is_frame_of(sequence, found.gl_pathv[i], limit)) {
            claim_input(&self->files, &self->graph->source,
                        "is a frame of a sequence that " READ_BY_RUN, found.gl_pathv[i]);
        }
    }
    globfree(&found);
}

static void claim_sequences(run *self, const node_list *nodes) {
    for (size_t n = 0; n < nodes->count; n++) {
        const node *at = nodes->items[n];
        for (size_t i = 0; i < at->info.op->param_count; i++) {
            if (at->params[i].is_sequence && !at->params[i].is_output) {
                claim_sequence(self, &at->params[i]);
            }
        }
    }
}

static void claim_code(run *self, const node_list *nodes) {
    const registry *plugins = &self->graph->engine->plugins;
    for (size_t i = 0; i < plugins->searched.count; i++) {
        claim_input(&self->files, &self->graph->source, READ_BY_RUN, plugins->searched.items[i]);
    }
    for (size_t i = 0; i < nodes->count; i++) {
        claim_input(&self->files, &self->graph->source, READ_BY_RUN,
                    nodes->items[i]->registered->from->path);
    }
}

mane_status claim_run_files(run *self, const char *const *host_paths, size_t host_path_count,
                            mane_error *error) {
    const model_source *source = &self->graph->source;
    node_list nodes = list_nodes(self);
    claim_named_files(self, &nodes, true);
    for (size_t i = 0; i < host_path_count; i++) {
        claim_output(&self->files, source, NULL, host_paths[i]);
    }
    claim_input(&self->files, source, "is the graph", source->path);
    for (size_t i = 0; i < self->graph->model->preset_files.count; i++) {
        claim_input(&self->files, source, "is a preset", self->graph->model->preset_files.items[i]);
    }
    claim_named_files(self, &nodes, false);
    /* New files destroy nothing, and planning may open every frame's inputs. */
    if (self->files.overwrites && !self->files.conflict) {
        claim_code(self, &nodes);
        claim_planned_files(self);
        claim_sequences(self, &nodes);
    }
    free(nodes.items);
    return self->graph->engine->cancelled ? error_set(error, MANE_CANCELLED, "interrupted")
           : self->files.conflict ? error_set(error, MANE_INVALID, "%s", self->files.conflict)
                                  : MANE_OK;
}
