/* What evaluation works on: the engine's shared resources, and each graph's state. */
#ifndef MANE_EVAL_CONTEXT_H
#define MANE_EVAL_CONTEXT_H

#include "eval/cache.h"
#include "eval/claims.h"
#include "eval/edits.h"
#include "eval/input_files.h"
#include "eval/task.h"
#include "graph/model.h"
#include "store/disk_cache.h"

struct mane_engine {
    registry plugins;
    value_store values;
    cache results;
    disk_cache *disk; /* or NULL */
    table loans;      /* by name */
    workers pool;
    mane_simd simd;
    atomic_bool cancelled;
    mane_ordeal ordeal;
    atomic_size_t allocations; /* since the ordeal was set */
    uv_mutex_t message_lock;
    void (*on_message)(void *user, mane_level level, const char *message);
    void *user;
};

/* Version 1 lacks the files that `declare` names through mane_param_path_at(), and tells an
 * operator that has no `declare` from one that declares nothing. Versions 1 and 2 count the
 * inputs that are not wired, and lack those that moov_physics reads between frames. */
enum { RECIPE_VERSION = 3 };

struct mane_graph {
    mane_engine *engine;
    model_source source;
    model *model;
    node_memo *memos; /* one for each node */
    input_files files;
    struct provided *provided; /* a stand-in shares its graph's */
    table messages_shown;
    plan work; /* kept between frames for its memory */
    hand_edit edit;
    double whole_density; /* the model's own, once it has been thinned; else 0 */

    /* Not 0 in a stand-in, which derives recipes of this version in place of keys: see recipe.h. */
    uint32_t recipe_version;
    bool only_lists_files; /* a stand-in that hashes none of them */
    bool lists_inputs;     /* a stand-in that needs no provided values: see api/inputs.c */
    double usual_density;  /* a density that differs from this enters keys: see keys.c */

    /* Set while keys are derived only to be looked up. See api/readiness.c. */
    bool peeks;
    bool inspects; /* see api/inspect.c */

    /* Of the request under way, or the latest. */
    const node *failed_node;
    mane_live *live;
    double requested_frame;
    bool has_requested, moves_on; /* the frame is another than that of the request before */

    /* Of the run under way. */
    const double *run_frames;
    size_t run_frame_count;
    const claims *run_files;
    bool one_pass;
    double frame_step; /* from the frame being computed to the run's next */
    bool overlaps;     /* a frame is written while the next is computed */
    atomic_bool checks_failed;
};

static inline node_memo *memo_of(const mane_graph *graph, const node *at) {
    return &graph->memos[at->info.index];
}

/* Starts a stand-in that shares the model of `graph`. End it with graph_free_work(). */
void graph_open_stand_in(mane_graph *stand_in, const mane_graph *graph);

/* Frees the state that evaluation has added to a graph. */
void graph_free_work(mane_graph *graph);

/* Drops the declarations and keys that the nodes remember. */
void graph_forget_memos(mane_graph *graph);

/* The same, and has each input file hashed again at its next use. */
void graph_forget_files(mane_graph *graph);

/* Passes a message to the host, unless the graph has already shown it. `identity` is what makes
 * two messages the same; NULL: always show it. */
void graph_tell(mane_graph *graph, mane_level level, const char *message, const hash128 *identity);

static inline bool has_early_recipes(const mane_graph *graph) {
    return graph->recipe_version == 1 || graph->recipe_version == 2;
}

#endif
