/* `mane serve`: starts and stops the loop, which talks to the pages, and the evaluator. */
#include "alloc.h"
#include "files.h"
#include "messages.h"
#include "serve/evaluator.h"
#include "serve/server.h"
#include "session.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const transport *load_transport(void) {
    char *path = string_format("%s/../lib/libmane_transport.so", program_folder());
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const transport *found = library ? dlsym(library, "mane_transport") : NULL;
    if (!found) {
        complain(MANE_FAILED, "serving needs libwebsockets, and a Mane built with it: %s",
                 dlerror());
    }
    free(path);
    return found;
}

/* Closing the handle restores the default action, so a second signal ends the process. */
static void on_signal(uv_signal_t *handle, int number) {
    (void)number;
    uv_stop(handle->loop);
}

static void turn_until_stopped(server *self) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    static uv_signal_t handles[MANE_COUNT(numbers)];
    for (size_t i = 0; i < MANE_COUNT(numbers); i++) {
        struct sigaction present;
        (void)uv_signal_init(&self->loop, &handles[i]);
        if (sigaction(numbers[i], NULL, &present) == 0 && present.sa_handler != SIG_IGN) {
            (void)uv_signal_start(&handles[i], on_signal, numbers[i]);
        }
    }
    (void)uv_run(&self->loop, UV_RUN_DEFAULT);
    for (size_t i = 0; i < MANE_COUNT(numbers); i++) {
        uv_close((uv_handle_t *)&handles[i], NULL);
    }
}

static void rescue_draft(server *self, session *work) {
    const document *graph = &self->graph;
    if (!document_has_edits(graph)) {
        return;
    }
    char *path = document_copy_path(graph);
    if (revisions_flush(&self->store, graph->draft) &&
        replace_file(path, (file_bytes){graph->draft, strlen(graph->draft)})) {
        char *note = string_format("the edits that were not saved are in %s", path);
        show_message(work, MANE_NOTE, note);
        free(note);
    } else {
        complain(MANE_FAILED, "cannot keep the unsaved edits in %s: %s", path, strerror(errno));
    }
    free(path);
}

static void open_journal(server *self, session *work, const char *unique) {
    journal_open(&self->journal, &self->graph, unique);
    if (self->journal.remark) {
        show_message(work, MANE_WARNING, self->journal.remark);
    }
    if (self->graph.is_restored) {
        show_message(work, MANE_NOTE, "the page offers the edits that were not saved last time");
    }
}

static void serve_pages(server *self, listener *socket, session *work, confinement *rules) {
    jobs_init(&self->jobs, &self->loop, on_news, self);
    (void)uv_timer_init(&self->loop, &self->patience);
    self->patience.data = self;
    watcher_start(&self->files, &self->loop, look_at_files, self);
    watcher_add(&self->files, rules->graph_file);
    evaluator worker = {.work = work, .rules = rules, .jobs = &self->jobs, .store = &self->store};
    int problem = evaluator_start(&worker, self->graph.disk.text);
    if (problem) {
        self->status = complain(MANE_FAILED, "cannot start a thread: %s", uv_strerror(problem));
    } else {
        turn_until_stopped(self);
        rescue_draft(self, work);
        if (jobs_are_running(&self->jobs)) {
            show_message(work, MANE_NOTE, "waiting for an operator to stop; Ctrl-C again ends it");
        }
        evaluator_stop(&worker);
    }
    watcher_stop(&self->files);
    uv_close((uv_handle_t *)&self->patience, NULL);
    uv_close((uv_handle_t *)&self->jobs.has_news, NULL);
    self->network->shut_down(socket);
    jobs_free(&self->jobs);
    cJSON_Delete(self->catalog);
    cJSON_Delete(self->run);
}

static mane_status listen_and_serve(server *self, session *work, confinement *rules) {
    if (!(self->network = load_transport())) {
        return MANE_FAILED;
    }
    char unique[SECRET_LENGTH + 1];
    if (!make_secret(self->token) || !make_secret(unique) || uv_loop_init(&self->loop) != 0) {
        return complain(MANE_FAILED, "cannot start the server: the system is out of resources");
    }
    (void)signal(SIGPIPE, SIG_IGN);
    transport_host host = page_callbacks(self);
    const char *why_not = NULL;
    listener *socket = self->network->listen(&self->loop, &host, &self->port, &why_not);
    if (socket) {
        self->rules = rules;
        open_journal(self, work, unique);
        revisions_init(&self->store, rules, self->graph.path);
        serve_pages(self, socket, work, rules);
        revisions_close(&self->store);
        journal_close(&self->journal);
    } else {
        self->status =
            complain(MANE_FAILED, "cannot listen on 127.0.0.1:%u: %s", work->given.port, why_not);
    }
    (void)uv_loop_close(&self->loop);
    return self->status;
}

static mane_status serve(session *work) {
    const char *path = work->given.operands.items[0];
    server self = {.port = (int)work->given.port,
                   .overrides = &work->given.overrides,
                   .status = MANE_CANCELLED};
    work->given.watch = true;
    const char *why_not = document_open(&self.graph, path);
    mane_status status = MANE_INVALID;
    if (why_not) {
        complain(status, "%s: cannot read the graph: %s", path, why_not);
    } else {
        confinement rules;
        if (confinement_init(&rules, path, work->given.out, &work->given.browse)) {
            status = listen_and_serve(&self, work, &rules);
        }
        confinement_free(&rules);
    }
    document_close(&self.graph);
    return status;
}

const command serve_command = {.name = "serve",
                               .operands = "GRAPH",
                               .summary = "Edit, view and simulate a graph in the browser.",
                               .least_operands = 1,
                               .most_operands = 1,
                               .needs = NEEDS_NOTHING,
                               .flags = TAKES_SERVE,
                               .run = serve};
