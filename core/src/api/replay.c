/* Serves `write` when it stores a graph for a renderer. */
#include "api/replay.h"

#include "api/evaluate.h"
#include "eval/call.h"
#include "eval/plan.h"
#include "graph/host_inputs.h"
#include "store/archive.h"
#include "util/file.h"

#include <stdlib.h>

static bool starts_in_current_folder(const mane_param *param, const param_value *value) {
    return param->kind == MANE_PATH && !value->is_output && value->string[0] &&
           value->string[0] != '/' && value->folder && !value->folder[0];
}

/* An override's input path may start in the current folder, which a renderer does not share. So a
 * further override spells each such path from the graph's folder. */
static replay_graph describe_graph(mane_call *api) {
    call *self = call_of(api);
    const model_source *source = &self->graph->source;
    LIST(const char *) overrides = {0};
    for (size_t i = 0; i < source->overrides.count; i++) {
        list_push(&overrides, source->overrides.items[i]);
    }
    char *home = call_hold(self, HOLDS_MEMORY, path_folder(source->path));
    const char *way = call_hold(self, HOLDS_MEMORY, path_between(home, ""));
    for (size_t n = 0; way[0] && n < self->graph->model->node_count; n++) {
        const node *at = &self->graph->model->nodes[n];
        for (size_t i = 0; at->registered && i < at->info.op->param_count; i++) {
            const mane_param *param = &at->info.op->params[i];
            if (starts_in_current_folder(param, &at->params[i])) {
                char *override = string_format("%s.%s=%s%s", at->info.name, param->name, way,
                                               at->params[i].string);
                list_push(&overrides, call_hold(self, HOLDS_MEMORY, override));
            }
        }
    }
    return (replay_graph){source->bytes.chars, source->bytes.length,
                          call_hold(self, HOLDS_MEMORY, (void *)overrides.items), overrides.count};
}

static const char *find_origin(mane_call *api, const char *folder) {
    const char *graph = call_of(api)->graph->source.path;
    char *home = path_folder(graph);
    char *way = path_between(folder, home);
    char *origin = path_join(way, path_file_name(graph));
    free(way);
    free(home);
    return call_hold(call_of(api), HOLDS_MEMORY, origin);
}

static replay_link describe_link(mane_call *api, const char *port, size_t index) {
    call *self = call_of(api);
    output_ref source = self->at->inputs[call_find_input(self, port)].links[index].resolved;
    const node *from = source.from;
    char *name = string_format("%s.%s", from->info.name, from->info.op->outputs[source.port].name);
    return (replay_link){call_hold(self, HOLDS_MEMORY, name),
                         from->outputs[source.port].type->descriptor.name};
}

static bool is_replacement(const mane_graph *graph, const node *at) {
    return at->info.index >= graph->model->node_count - graph->source.replaced.count;
}

/* The one furthest downstream, since baking that spares those above it too. A simulation's first
 * frame is no work, and bindings often need it. */
static const node *find_unbaked(const mane_graph *planned) {
    for (size_t i = planned->work.tasks.count; i-- > 0;) {
        const task *each = planned->work.tasks.items[i];
        if ((each->stage == STAGE_STEP && each->steps > 0) ||
            (is_host_input(each->at) && !is_replacement(planned, each->at))) {
            return each->at;
        }
    }
    return NULL;
}

static bool check_plan(mane_call *api, mane_graph *replay, const char *output, double frame) {
    text why_not = {0};
    node *wanted = find_resolved_output(replay, output, &why_not).from;
    mane_graph stand_in;
    graph_open_stand_in(&stand_in, replay);
    stand_in.only_lists_files = stand_in.lists_inputs = true;
    const node *unbaked = NULL;
    if (!wanted || !plan_walk(&stand_in, wanted, STAGE_EVALUATE, frame)) {
        mane_fail(api, "%s", wanted ? stand_in.work.failure : why_not.chars);
    } else if ((unbaked = find_unbaked(&stand_in))) {
        mane_fail(api,
                  "the hair needs \"%s\", %s, which a renderer cannot repeat; wire that node to "
                  "`baked`, or to `character` if it is the skin",
                  unbaked->info.name, is_host_input(unbaked) ? "a host's value" : "a simulation");
    }
    plan_clear(&stand_in.work);
    graph_free_work(&stand_in);
    free(why_not.chars);
    return !mane_stopped(api);
}

/* It loads the graph as the renderer will. */
static bool check_replay(mane_call *api, const char *output, double frame, const char *const *baked,
                         size_t baked_count) {
    const mane_graph *graph = call_of(api)->graph;
    if (graph->source.replaced.count > 0) {
        return mane_fail(api, "a renderer cannot repeat the outputs that this host has replaced");
    }
    replay_graph stored = describe_graph(api);
    mane_graph_options options = {.struct_size = sizeof options,
                                  .overrides = stored.overrides,
                                  .override_count = stored.override_count,
                                  .no_scripts = graph->source.no_scripts,
                                  .tolerant = true,
                                  .guard = graph->source.guard.ask,
                                  .user = graph->source.guard.user,
                                  .replaced = baked,
                                  .replaced_count = baked_count};
    mane_error error = {0};
    mane_graph *replay = mane_graph_parse(graph->engine, stored.text, stored.text_size,
                                          graph->source.path, &options, &error);
    bool sound =
        replay ? check_plan(api, replay, output, frame) : mane_fail(api, "%s", error.message);
    mane_error_clear(&error);
    mane_graph_destroy(replay);
    return sound;
}

static bool check_written(mane_call *api, int problem) {
    return !problem || mane_fail(api, "cannot write its bake: %s", strerror(problem));
}

static void *open_bake(mane_call *api, const char *path) {
    archive_writer *file = alloc_zeroed(1, sizeof *file);
    archive_scene scene = archive_scene_of(&call_of(api)->graph->model->scene);
    archive_begin(file, path, &scene);
    return file;
}

/* It has no recipes: nothing above a replaced output is there to compare. */
static bool add_frame(mane_call *api, void *bake, double frame, const mane_value *value) {
    archive_add(bake, frame, (hash128){0}, value);
    return check_written(api, ((archive_writer *)bake)->problem);
}

static bool close_bake(mane_call *api, void *bake, bool complete) {
    int problem = archive_end(bake, complete);
    free(bake);
    return !complete || check_written(api, problem);
}

const replay_service replaying_service = {describe_graph, find_origin, describe_link, check_replay,
                                          open_bake,      add_frame,   close_bake};
