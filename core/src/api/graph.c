/* Loads a graph, edits it, and describes it to the host. */
#include "eval/context.h"
#include "eval/provided.h"
#include "util/file.h"
#include "util/sized.h"

#include <errno.h>
#include <stdlib.h>

/* Rebuilds the model. Cached results stay valid, since keys do not depend on the model's
 * identity. */
static bool rebuild(mane_graph *graph, mane_error *error) {
    model *built = model_build(&graph->source, error);
    if (!built) {
        return false;
    }
    for (size_t i = 0; graph->model && i < built->node_count; i++) {
        const node *earlier = model_find_node(graph->model, built->nodes[i].info.name, NULL);
        built->nodes[i].stats = earlier ? earlier->stats : (mane_node_stats){0};
    }
    graph_forget_memos(graph);
    free(graph->memos);
    model_free(graph->model);
    graph->model = built;
    graph->whole_density = 0;
    graph->failed_node = NULL;
    graph->memos = alloc_zeroed(built->node_count, sizeof(node_memo));
    return true;
}

static void watch_preset(void *graph, const char *path) {
    input_files_watch(&((mane_graph *)graph)->files, path);
}

static void refuse_size(const char *path, mane_error *error) {
    error_set(error, MANE_INVALID, "%s: the graph is larger than the limit of 64 MB", path);
}

mane_graph *mane_graph_parse(mane_engine *engine, const char *bytes, size_t size, const char *path,
                             const mane_graph_options *options, mane_error *error) {
    path = path ? path : "graph";
    if (size > MAX_GRAPH_BYTES) {
        refuse_size(path, error);
        return NULL;
    }
    mane_graph_options chosen = {0};
    if (options) {
        copy_sized(&chosen, sizeof chosen, options, options->struct_size);
    }
    mane_graph *graph = alloc_zeroed(1, sizeof *graph);
    graph->engine = engine;
    graph->provided = alloc_zeroed(1, sizeof(provided));
    graph->usual_density = 1;
    graph->source = (model_source){
        .plugins = &engine->plugins,
        .no_scripts = chosen.no_scripts,
        .tolerant = chosen.tolerant,
        .guard = {chosen.guard, chosen.user},
        .on_preset = watch_preset,
        .user = graph,
        .path = alloc_string(path),
        .replacement_bake = alloc_string(chosen.replacement_bake ? chosen.replacement_bake : ""),
        .output_folder = alloc_string(chosen.output_folder ? chosen.output_folder : "")};
    text_add_bytes(&graph->source.bytes, bytes, size);
    for (size_t i = 0; i < chosen.override_count; i++) {
        list_push(&graph->source.overrides, alloc_string(chosen.overrides[i]));
    }
    for (size_t i = 0; i < chosen.replaced_count; i++) {
        list_push(&graph->source.replaced, alloc_string(chosen.replaced[i]));
    }
    plan_init(&graph->work);
    if (!rebuild(graph, error)) {
        mane_graph_destroy(graph);
        return NULL;
    }
    return graph;
}

mane_graph *mane_graph_load(mane_engine *engine, const char *path,
                            const mane_graph_options *options, mane_error *error) {
    text bytes = {0};
    mane_graph *graph = NULL;
    int problem = read_file(path, MAX_GRAPH_BYTES, &bytes);
    if (problem == EFBIG) {
        refuse_size(path, error);
    } else if (problem) {
        error_set(error, MANE_INVALID, "%s: cannot read the graph: %s", path, strerror(problem));
    } else {
        graph = mane_graph_parse(engine, bytes.chars, bytes.length, path, options, error);
    }
    free(bytes.chars);
    return graph;
}

void mane_graph_destroy(mane_graph *graph) {
    if (!graph) {
        return;
    }
    graph_free_work(graph);
    provided_free(graph->provided);
    free(graph->provided);
    model_free(graph->model);
    for (size_t i = 0; i < graph->source.overrides.count; i++) {
        free(graph->source.overrides.items[i]);
    }
    free(graph->source.overrides.items);
    for (size_t i = 0; i < graph->source.replaced.count; i++) {
        free(graph->source.replaced.items[i]);
    }
    free(graph->source.replaced.items);
    free((char *)graph->source.replacement_bake);
    free(graph->source.bytes.chars);
    free((char *)graph->source.path);
    free((char *)graph->source.output_folder);
    free(graph);
}

/* Drops the override that the latest one replaces, so that dragging a slider does not pile them
 * up. */
static void drop_superseded_override(model_source *source) {
    char **overrides = source->overrides.items;
    size_t latest = source->overrides.count - 1;
    size_t target_length = strcspn(overrides[latest], "=") + 1;
    for (size_t i = 0; i < latest; i++) {
        if (strncmp(overrides[i], overrides[latest], target_length) == 0) {
            free(overrides[i]);
            memmove(&overrides[i], &overrides[i + 1], (latest - i) * sizeof(char *));
            source->overrides.count--;
            return;
        }
    }
}

mane_status mane_graph_set(mane_graph *graph, const char *override, mane_error *error) {
    list_push(&graph->source.overrides, alloc_string(override));
    if (!rebuild(graph, error)) {
        free(graph->source.overrides.items[--graph->source.overrides.count]);
        return MANE_INVALID;
    }
    drop_superseded_override(&graph->source);
    return MANE_OK;
}

mane_status mane_graph_replace(mane_graph *graph, const char *bytes, size_t size,
                               mane_error *error) {
    if (size > MAX_GRAPH_BYTES) {
        refuse_size(graph->source.path, error);
        return MANE_INVALID;
    }
    text earlier = graph->source.bytes;
    graph->source.bytes = (text){0};
    text_add_bytes(&graph->source.bytes, bytes, size);
    bool built = rebuild(graph, error);
    free(built ? earlier.chars : graph->source.bytes.chars);
    graph->source.bytes = built ? graph->source.bytes : earlier;
    return built ? MANE_OK : MANE_INVALID;
}

mane_status mane_graph_reload_presets(mane_graph *graph, mane_error *error) {
    return graph->model->preset_files.count == 0 || rebuild(graph, error) ? MANE_OK : MANE_INVALID;
}

void mane_graph_refresh(mane_graph *graph) {
    graph_forget_files(graph);
}

const char *mane_graph_refresh_changed(mane_graph *graph) {
    const char *changed = input_files_forget(&graph->files, true);
    if (changed) {
        graph_forget_memos(graph);
        table_free(&graph->messages_shown);
    }
    return changed;
}

const mane_scene *mane_graph_scene(const mane_graph *graph) {
    return &graph->model->scene;
}

double mane_graph_last_frame(const mane_graph *graph) {
    return graph->model->last_frame;
}

const mane_node_info *mane_graph_node(const mane_graph *graph, size_t index) {
    return index < graph->model->node_count ? &graph->model->nodes[index].info : NULL;
}

const mane_node_info *mane_graph_find_node(const mane_graph *graph, const char *name) {
    const node *found = model_find_node(graph->model, name, NULL);
    return found ? &found->info : NULL;
}

const mane_link_info *mane_graph_link(const mane_graph *graph, size_t index) {
    return index < graph->model->links.count ? &graph->model->links.items[index] : NULL;
}

const mane_problem_info *mane_graph_problem(const mane_graph *graph, size_t index) {
    return index < graph->model->tolerated.count ? &graph->model->tolerated.items[index] : NULL;
}

const char *mane_node_output_type(const mane_node_info *info, size_t index) {
    const node *at = (const node *)info;
    const value_type *type =
        info->op && index < info->op->output_count ? at->outputs[index].type : NULL;
    return type ? type->descriptor.name : NULL;
}

const mane_node_info *mane_graph_failed_node(const mane_graph *graph) {
    return graph->failed_node ? &answering_for(graph->failed_node)->info : NULL;
}
