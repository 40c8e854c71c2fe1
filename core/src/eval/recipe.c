#include "eval/recipe.h"

#include "eval/plan.h"

hash128 recipe_at(mane_graph *stand_in, output_ref output, double frame) {
    const task *root = plan_walk(stand_in, output.from, STAGE_EVALUATE, frame);
    hasher recipe = {0};
    if (root) {
        hasher_add(&recipe, root->key);
        hasher_add(&recipe, hash_string(output.from->info.op->outputs[output.port].name));
    }
    plan_clear(&stand_in->work);
    return root ? hasher_result(&recipe) : (hash128){0};
}

/* How many of the bake's frames, from the first, match the graph's recipe in that version. */
static size_t count_fresh(const mane_graph *graph, output_ref baked, const archive *file,
                          uint32_t version) {
    mane_graph stand_in;
    graph_open_stand_in(&stand_in, graph);
    stand_in.recipe_version = version;
    stand_in.usual_density = file->scene.density;
    size_t fresh = 0;
    for (; fresh < file->record_count; fresh++) {
        const archive_record *record = &file->records[fresh];
        if (!hash_equal(recipe_at(&stand_in, baked, record->frame), record->key)) {
            break;
        }
    }
    graph_free_work(&stand_in);
    return fresh;
}

/* A bake does not store its recipes' version, so each is tried and the best match counts. */
bool find_stale_frame(const mane_graph *graph, output_ref baked, const archive *file,
                      double *frame) {
    size_t most = 0;
    for (uint32_t version = RECIPE_VERSION; version > 0 && most < file->record_count; version--) {
        size_t fresh = count_fresh(graph, baked, file, version);
        most = fresh > most ? fresh : most;
    }
    bool stale = most < file->record_count;
    *frame = stale ? file->records[most].frame : 0;
    return stale;
}
