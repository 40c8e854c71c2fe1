/* Runs the sinks: for a page that waits for the answer, or for the server, whoever looks on. */
#include "alloc.h"
#include "messages.h"
#include "serve/evaluator.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct running {
    evaluator *self;
    const job *work;
    serve_fn *serve;
    double told_at;
    uv_mutex_t lock;
    void *outputs; /* a tsearch() tree of `output` */
} running;

/* A path that the run may write. Sinks replace files, so a written one has another inode. */
typedef struct output {
    ino_t earlier;
    char path[];
} output;

static ino_t inode_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

static int by_path(const void *a, const void *b) {
    return strcmp(((const output *)a)->path, ((const output *)b)->path);
}

static const char *note_output(void *user, mane_access access, const char *subject) {
    running *run = user;
    const char *refusal = confinement_guard(run->self->rules, access, subject);
    if (!refusal && access == MANE_ACCESS_WRITE) {
        output *named = alloc_zeroed(1, sizeof *named + strlen(subject) + 1);
        named->earlier = inode_of(subject);
        memcpy(named->path, subject, strlen(subject) + 1);
        uv_mutex_lock(&run->lock);
        if (*(output **)must_have(tsearch(named, &run->outputs, by_path)) != named) {
            free(named);
        }
        uv_mutex_unlock(&run->lock);
    }
    return refusal;
}

static void list_if_written(const void *node, VISIT visit, void *files) {
    const output *named = *(output *const *)node;
    if ((visit == postorder || visit == leaf) && inode_of(named->path) != named->earlier) {
        cJSON_AddItemToArray(files, cJSON_CreateString(named->path));
    }
}

static void tell(const running *run, cJSON *message) {
    if (run->work->kind == JOB_SERVER_RUN) {
        jobs_post(run->self->jobs, (news){.kind = NEWS_RUN, .json = message});
    } else {
        answer(run->self, run->work->page, message);
    }
}

static void between_frames(void *user, size_t done, size_t total) {
    running *run = user;
    for (job *next = NULL; run->serve && (next = jobs_take_edit(run->self->jobs)); job_free(next)) {
        run->serve(run->self, next);
    }
    if (done == total || seconds_now() - run->told_at > 0.05) {
        run->told_at = seconds_now();
        cJSON *message = run->work->kind == JOB_SERVER_RUN
                             ? new_run_state("running")
                             : new_message("progress", run->work->request);
        cJSON_AddNumberToObject(message, "done", (double)done);
        cJSON_AddNumberToObject(message, "total", (double)total);
        tell(run, message);
    }
}

static mane_status run_graph(running *run, mane_graph *graph) {
    session *work = run->self->work;
    string_list nodes = strings_of(member(run->work->request, "nodes"));
    mane_run_options wanted = {.struct_size = sizeof wanted,
                               .nodes = nodes.items,
                               .node_count = nodes.count,
                               .frames = work->given.frames,
                               .frame_count = work->given.frame_count,
                               .on_progress = between_frames,
                               .user = run};
    const cJSON *range = member(run->work->request, "frames");
    double *frames = NULL;
    if (range) {
        double first = range->child->valuedouble;
        wanted.frame_count = (size_t)(range->child->next->valuedouble - first) + 1;
        wanted.frames = frames = alloc_resized(NULL, wanted.frame_count, sizeof *frames);
        for (size_t i = 0; i < wanted.frame_count; i++) {
            frames[i] = first + (double)i;
        }
    }
    mane_status status = mane_graph_run(graph, &wanted, &work->error);
    free(frames);
    free(nodes.items);
    return status;
}

void answer_run(evaluator *self, const job *work) {
    running run = {.self = self, .work = work};
    if (run_graph(&run, self->work->graph) == MANE_OK) {
        answer(self, work->page, new_message("ran", work->request));
    } else {
        answer_failure(self, work);
    }
}

/* It has a graph of its own, so that edits can be answered between its frames. */
void run_for_server(evaluator *self, const job *work, serve_fn *serve) {
    running run = {.self = self, .work = work, .serve = serve};
    (void)uv_mutex_init(&run.lock);
    mane_graph *graph = parse_guarded(self, text_member(work->request, "text"), note_output, &run);
    mane_status status = run_graph(&run, graph);
    mane_graph_destroy(graph);
    cJSON *message = new_run_state(status == MANE_OK          ? "complete"
                                   : status == MANE_CANCELLED ? "cancelled"
                                                              : "failed");
    if (status != MANE_OK) {
        cJSON_AddStringToObject(message, "message", self->work->error.message);
    }
    twalk_r(run.outputs, list_if_written, cJSON_AddArrayToObject(message, "files"));
    tell(&run, message);
    tdestroy(run.outputs, free);
    uv_mutex_destroy(&run.lock);
}
