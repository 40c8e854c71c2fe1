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

bool find_stale_frame(const mane_graph *graph, output_ref baked, const archive *file,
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
