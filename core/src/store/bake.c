/* A bake is stale when its graph would now give something else. The key would tell, but it also
 * changes with every rebuild of a plugin, and a bake has to outlive those. So a bake stores
 * recipes: keys derived without the binaries, by a stand-in for the graph that shares only its
 * model. */
#include "store/bake.h"

#include "eval/call.h"
#include "store/archive.h"

#include <stdlib.h>

/* Zero when it cannot be derived, as when a file upstream is missing. */
static hash128 recipe_at(mane_graph *stand_in, output_ref output, double frame) {
    const task *root = plan_walk(stand_in, output.from, STAGE_EVALUATE, frame);
    hasher recipe = {0};
    if (root) {
        hasher_add(&recipe, root->key);
        hasher_add(&recipe, hash_string(output.from->info.op->outputs[output.port].name));
    }
    plan_clear(&stand_in->work);
    return root ? hasher_result(&recipe) : (hash128){0};
}

/* ---- Writing --------------------------------------------------------------------------------- */

struct bake_writer {
    mane_graph *graph;
    mane_graph stand_in;
    const char *output, *path;
    output_ref baked;
    archive_writer file;
};

static mane_status check_written(const bake_writer *out, int problem, mane_error *error) {
    return problem
               ? error_set(error, MANE_FAILED, "cannot write %s: %s", out->path, strerror(problem))
               : MANE_OK;
}

bake_writer *bake_begin(mane_graph *graph, const char *output, output_ref baked, const char *path,
                        mane_error *error) {
    const mane_scene *scene = &graph->model->scene;
    bake_writer *out = alloc_zeroed(1, sizeof *out);
    *out = (bake_writer){.graph = graph, .output = output, .path = path, .baked = baked};
    graph_open_stand_in(&out->stand_in, graph);
    archive_begin(&out->file, path,
                  &(archive_scene){scene->fps, scene->first_frame, scene->rest_frame,
                                   scene->density, scene->units_per_cm, scene->up});
    if (out->file.problem) {
        bake_end(out, MANE_OK, error);
        return NULL;
    }
    return out;
}

mane_status bake_add_frame(bake_writer *out, double frame, mane_error *error) {
    mane_error failure = {0};
    const mane_value *value = mane_graph_evaluate(out->graph, out->output, frame, &failure);
    if (!value) {
        mane_status status = error_set(error, failure.status, "%s", failure.message);
        mane_error_clear(&failure);
        return status;
    }
    archive_add(&out->file, frame, recipe_at(&out->stand_in, out->baked, frame), value);
    mane_value_release(value);
    return check_written(out, out->file.problem, error);
}

mane_status bake_end(bake_writer *out, mane_status status, mane_error *error) {
    int problem = archive_end(&out->file, status == MANE_OK);
    status = status == MANE_OK ? check_written(out, problem, error) : status;
    graph_free_work(&out->stand_in);
    free(out);
    return status;
}

/* ---- The service that reads them ------------------------------------------------------------- */

typedef struct open_bake {
    mane_bake shown;
    mane_scene scene;
    archive file;
    char *path;
} open_bake;

void bake_close(mane_bake *bake) {
    open_bake *self = (open_bake *)bake;
    archive_close(&self->file);
    free((double *)bake->frames);
    free(self->path);
    free(self);
}

static void fail_to_read(mane_call *api, const char *path, text why_not) {
    mane_fail(api, "cannot read the bake %s: %s; make it with `mane bake`", path, why_not.chars);
    free(why_not.chars);
}

static bool show_scene(open_bake *self, text *why_not) {
    const archive_scene *stored = &self->file.scene;
    self->scene = (mane_scene){.struct_size = sizeof(mane_scene),
                               stored->fps,
                               stored->first_frame,
                               stored->rest_frame,
                               stored->density,
                               stored->units_per_cm,
                               units_name(stored->units_per_cm),
                               stored->up == MANE_AXIS_Z ? MANE_AXIS_Z : MANE_AXIS_Y};
    if (!self->scene.units || !(stored->fps > 0)) {
        text_add(why_not, "it describes no scene");
    }
    return !why_not->chars;
}

static const mane_bake *service_open(mane_call *api, const char *path) {
    open_bake *self = call_hold(call_of(api), HOLDS_BAKE, alloc_zeroed(1, sizeof *self));
    self->path = alloc_string(path);
    text why_not = {0};
    if (!archive_open(&self->file, path, &why_not) || !show_scene(self, &why_not)) {
        fail_to_read(api, path, why_not);
        return NULL;
    }
    double *frames = alloc_zeroed(self->file.record_count, sizeof *frames);
    for (size_t i = 0; i < self->file.record_count; i++) {
        frames[i] = self->file.records[i].frame;
    }
    self->shown = (mane_bake){
        .scene = &self->scene, .frames = frames, .frame_count = self->file.record_count};
    memcpy(self->shown.checksum, &self->file.checksum, sizeof self->shown.checksum);
    return &self->shown;
}

static const mane_value *service_read(mane_call *api, const mane_bake *bake, size_t frame_index) {
    call *caller = call_of(api);
    const open_bake *self = (const open_bake *)bake;
    if (!bake ||
        !call_require(caller, frame_index < bake->frame_count, "read", "the bake's frames")) {
        return NULL;
    }
    mane_engine *engine = caller->graph->engine;
    text why_not = {0};
    mane_value *value =
        archive_read(&self->file, frame_index, &engine->plugins, &engine->values, &why_not);
    if (!value) {
        fail_to_read(api, self->path, why_not);
        return NULL;
    }
    return validate_value(caller, call_hold(caller, HOLDS_VALUE, value)) ? value : NULL;
}

static bool find_stale_frame(const mane_graph *graph, output_ref baked, const archive *file,
                             double *frame) {
    mane_graph stand_in;
    graph_open_stand_in(&stand_in, graph);
    bool stale = false;
    for (size_t i = 0; i < file->record_count && !stale; i++) {
        *frame = file->records[i].frame;
        stale = !hash_equal(recipe_at(&stand_in, baked, *frame), file->records[i].key);
    }
    graph_free_work(&stand_in);
    return stale;
}

static bool service_is_stale(mane_call *api, const mane_bake *bake, const char *port,
                             double *frame) {
    call *caller = call_of(api);
    int index = host_find_input(caller, port);
    if (!bake || index < 0 ||
        !call_require(caller, caller->phase == IN_DECLARE, "is_stale", "`declare`") ||
        caller->at->inputs[index].count == 0 || caller->graph->derives_recipes) {
        return false;
    }
    const archive *file = &((const open_bake *)bake)->file;
    node_memo *memo = memo_of(caller->graph, caller->at);
    if (!hash_equal(memo->bake.checksum, file->checksum)) {
        memo->bake.stale = find_stale_frame(
            caller->graph, caller->at->inputs[index].links[0].resolved, file, &memo->bake.frame);
        if (mane_stopped(api)) {
            return false;
        }
        memo->bake.checksum = file->checksum;
    }
    *frame = memo->bake.frame;
    return memo->bake.stale;
}

const mane_bake_service bake_service = {service_open, service_read, service_is_stale};
