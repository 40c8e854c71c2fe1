/* The thread that owns the engine and the graph, so that the loop never waits for either. */
#ifndef MANE_SERVE_EVALUATOR_H
#define MANE_SERVE_EVALUATOR_H

#include "serve/confinement.h"
#include "serve/geometry.h"
#include "serve/jobs.h"
#include "serve/revisions.h"
#include "serve/vetter.h"
#include "session.h"

/* What the evaluator remembers of a page. */
typedef struct viewer {
    struct viewer *next;
    page_id page;
    double revision; /* of its latest edit */
    picture shown;
    mane_live *live; /* NULL outside live mode */
    cJSON *seconds;  /* by node: what its latest result took */
    cJSON *cached;   /* the frames, when they were last listed */
    double listed_at;
    cJSON *presets; /* by path: the text that it was last sent */
} viewer;

/* The stroke under way. There is one at a time, and a new one ends it. */
typedef struct open_stroke {
    page_id page;
    char *node;              /* NULL when there is none */
    bool is_tried, can_thin; /* whether the node gives the same at a lower density */
} open_stroke;

typedef struct evaluator {
    session *work;
    confinement *rules;
    job_queue *jobs;
    revisions *store;
    open_stroke stroke;
    atomic_bool is_muted; /* what operators say of a thinned graph would mislead */
    vetter saves;
    char *trusted_text; /* the graph file's, as a text editor left it */
    char *text;         /* of the graph */
    viewer *viewers;
    size_t files_watched;
    cJSON *inputs;          /* by path, whether each file that `text` names was there */
    atomic_bool is_loading; /* `text` is being parsed, on this thread alone */
    uv_thread_t thread;
} evaluator;

/* Starts with the text of the graph's file, and posts NEWS_CATALOG once it is ready. Returns 0 or a
 * libuv error. */
int evaluator_start(evaluator *self, const char *text);
void evaluator_stop(evaluator *self);

/* ---- For the files that answer jobs ---------------------------------------------------------- */

/* runs.c. The server's run gives `serve` the edits that come, between its frames. */
typedef void serve_fn(evaluator *self, const job *work);
void answer_run(evaluator *self, const job *work);
void run_for_server(evaluator *self, const job *work, serve_fn *serve);

/* viewers.c. A page's state is created on first use. */
viewer *viewer_of(evaluator *self, page_id page);
void forget_viewer(evaluator *self, page_id page);

/* Releases the viewer's values and live simulation, which must not outlast the engine. */
void release_values(viewer *holder);

/* A tolerant graph, with the command line's options. */
mane_graph *parse_guarded(evaluator *self, const char *text, mane_guard_fn *guard, void *user);

/* Deletes `message`. */
void answer(evaluator *self, page_id page, cJSON *message);

/* Replies with the session's error. */
void answer_failure(evaluator *self, const job *work);

/* view.c. MANE_CANCELLED is left unanswered. */
mane_status answer_view(evaluator *self, const job *work);

/* strokes.c. MANE_CANCELLED is left unanswered. */
mane_status answer_stroke(evaluator *self, const job *work);
void drop_stroke(evaluator *self);

/* Lowers the scene's density as a `view` asks. If it returns true, end that after the view. */
bool thin_for_stroke(evaluator *self, const cJSON *view);
void end_thinning(evaluator *self);

/* graph_messages.c */
cJSON *describe_catalog(const mane_engine *engine);
cJSON *describe_graph_state(const mane_graph *graph, double revision);

/* Each node's statistics, to free. */
mane_node_stats *copy_stats(const mane_graph *graph);

/* The `nodes` of a `status`: what has become of each since `before`. */
cJSON *describe_work(const session *work, const mane_node_stats *before, cJSON *seconds);

#endif
