/* Writes a bake: the frames of one output in one archive, each with its recipe. */
#include "api/run_files.h"
#include "eval/recipe.h"
#include "store/archive.h"

typedef struct baking {
    run frames;
    const char *output, *path;
    output_ref baked;
    mane_graph stand_in;
    archive_writer file;
} baking;

static mane_status check_written(const baking *self, int problem, mane_error *error) {
    return problem
               ? error_set(error, MANE_FAILED, "cannot write %s: %s", self->path, strerror(problem))
               : MANE_OK;
}

static mane_status add_frame(run *frames, double frame, mane_error *error) {
    baking *self = (baking *)frames;
    const mane_value *value = NULL;
    mane_status status = evaluate_outputs(frames->graph, frame, &self->output, 1, &value, error);
    if (status != MANE_OK) {
        return status;
    }
    archive_add(&self->file, frame, recipe_at(&self->stand_in, self->baked, frame), value);
    mane_value_release(value);
    return check_written(self, self->file.problem, error);
}

/* The file appears only if every frame succeeds. */
static mane_status write_bake(baking *self, mane_error *error) {
    archive_scene scene = archive_scene_of(&self->frames.graph->model->scene);
    graph_open_stand_in(&self->stand_in, self->frames.graph);
    archive_begin(&self->file, self->path, &scene);
    self->frames.take_frame = add_frame;
    mane_status status = self->file.problem ? MANE_OK : run_frames(&self->frames, error);
    int problem = archive_end(&self->file, status == MANE_OK);
    graph_free_work(&self->stand_in);
    return status == MANE_OK ? check_written(self, problem, error) : status;
}

mane_status mane_graph_bake(mane_graph *graph, const char *output, const char *path,
                            const mane_run_options *options, mane_error *error) {
    text why_not = {0};
    baking self = {
        .output = output, .path = path, .baked = find_resolved_output(graph, output, &why_not)};
    if (!self.baked.from) {
        return refuse(graph, why_not, error);
    }
    mane_status status = run_open_frames(&self.frames, graph, self.baked.from, options, error);
    status = status == MANE_OK ? claim_run_files(&self.frames, &path, 1, error) : status;
    if (status == MANE_OK) {
        status = write_bake(&self, error);
    }
    run_close(&self.frames);
    return status;
}
