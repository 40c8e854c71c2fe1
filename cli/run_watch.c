/* The engine lives on from one run to the next, so a change costs only what it
 * affects. A run that fails is reported, and the watch goes on. */
#include "run_watch.h"

#include "alloc.h"
#include "files.h"
#include "messages.h"
#include "session.h"
#include "signals.h"
#include "watch.h"

#include <stdlib.h>
#include <string.h>

typedef struct watched_run {
    session *work;
    mane_graph *refused;   /* while no text has loaded, the latest: its presets are to be watched */
    file_bytes graph_file; /* as it was last loaded */
    const char *changed;   /* what calls for another run, or NULL */
    bool plugins_changed;
} watched_run;

static mane_graph *watched_graph(const watched_run *self) {
    return self->work->graph ? self->work->graph : self->refused;
}

static void look(void *user) {
    watched_run *self = user;
    session *work = self->work;
    const char *path = work->given.operands.items[0];
    file_bytes now = read_small_file(path);
    const char *input =
        watched_graph(self) ? mane_graph_refresh_changed(watched_graph(self)) : NULL;
    self->plugins_changed = mane_engine_plugins_changed(work->engine);
    if (self->plugins_changed) {
        self->changed = "a plugin";
    } else if (now.bytes && !same_bytes(now, self->graph_file)) {
        self->changed = path;
    } else if (input) {
        self->changed = input;
    }
    free(now.bytes);
}

static mane_status load(watched_run *self) {
    session *work = self->work;
    free(self->graph_file.bytes);
    file_bytes file = self->graph_file = read_small_file(work->given.operands.items[0]);
    if (work->graph && file.bytes) {
        return mane_graph_replace(work->graph, file.bytes, file.size, &work->error);
    }
    mane_graph_options lenient = graph_options(&work->given);
    lenient.tolerant = true;
    if (load_graph(work) != MANE_OK) {
        self->refused =
            mane_graph_load(work->engine, work->given.operands.items[0], &lenient, NULL);
    }
    return work->error.status;
}

static mane_status run_once(watched_run *self) {
    session *work = self->work;
    double began = seconds_now();
    mane_status status = load(self);
    status = status == MANE_OK ? clear_report(work, NULL, NULL) : status;
    if (status == MANE_OK) {
        mane_run_options wanted = run_options(work);
        wanted.one_pass = false;
        set_interruptible(work->engine);
        status = mane_graph_run(work->graph, &wanted, &work->error);
        status = set_interruptible(NULL) ? status : MANE_CANCELLED;
    }
    return finish_run(work, status, seconds_now() - began);
}

static void await_change(watched_run *self) {
    const session *work = self->work;
    uv_loop_t loop;
    watcher files;
    (void)uv_loop_init(&loop);
    watcher_start(&files, &loop, look, self);
    watcher_add(&files, work->given.operands.items[0]);
    const char *path = NULL;
    for (size_t i = 0; (path = mane_engine_plugin_path(work->engine, i)); i++) {
        watcher_add(&files, path);
    }
    for (size_t i = 0;
         watched_graph(self) && (path = mane_graph_input_file(watched_graph(self), i)); i++) {
        watcher_add(&files, path);
    }
    show_message(self->work, MANE_NOTE, "watching for changes; Ctrl-C ends it");
    self->changed = NULL;
    for (look(self); !self->changed;) {
        (void)uv_run(&loop, UV_RUN_ONCE);
    }
    char *note = string_format("%s has changed", self->changed);
    show_message(self->work, MANE_NOTE, note);
    free(note);
    watcher_stop(&files);
    (void)uv_run(&loop, UV_RUN_DEFAULT);
    (void)uv_loop_close(&loop);
}

mane_status run_and_watch(session *work) {
    watched_run self = {.work = work};
    mane_status status = set_interruptible(NULL) ? MANE_OK : MANE_CANCELLED;
    while (status == MANE_OK) {
        if (run_once(&self) == MANE_CANCELLED) {
            status = MANE_CANCELLED;
            break;
        }
        await_change(&self);
        mane_graph_destroy(self.refused);
        self.refused = NULL;
        if (self.plugins_changed) {
            close_engine(work);
            status = create_engine(work, show_message, work);
        }
    }
    mane_graph_destroy(self.refused);
    free(self.graph_file.bytes);
    return status;
}
