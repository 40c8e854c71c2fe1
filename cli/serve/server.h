/* The loop's side of `mane serve`: the pages that are open, and the graph's text. */
#ifndef MANE_SERVE_SERVER_H
#define MANE_SERVE_SERVER_H

#include "serve/confinement.h"
#include "serve/jobs.h"
#include "serve/journal.h"
#include "serve/revisions.h"
#include "serve/site.h"
#include "string_list.h"
#include "watch.h"

typedef struct page {
    struct server *server;
    page_id id; /* 0 in a free place */
    connection *link;
    cJSON *held_view; /* deferred until the page's send queue is empty */
} page;

typedef struct server {
    uv_loop_t loop;
    const transport *network;
    char token[SECRET_LENGTH + 1];
    int port;
    const string_list *overrides;
    const confinement *rules;
    document graph;
    journal journal;
    revisions store;
    cJSON *run;     /* the latest `run_state`, or NULL */
    cJSON *catalog; /* NULL until the engine is ready */
    page pages[MOST_PAGES];
    page_id latest_page;
    job_queue jobs;
    watcher files;
    uv_timer_t patience; /* how long an edit waits for a live step */
    mane_status status;
} server;

/* pages.c */
transport_host page_callbacks(server *self);
void greet(server *self, page_id id);
void add_catalog(cJSON *message, const cJSON *catalog);
void add_edition(cJSON *object, const edition *version);

/* The journal names no revision that is not on disk. Sets errno. */
bool update_journal(server *self);

/* These take the message. A page that has gone gets nothing. */
void send_to(server *self, page_id id, packet *message);
void send_to_others(server *self, page_id excepted, packet *message);

/* Takes `state`, which every page is told of, now and when it connects. */
void set_run_state(server *self, cJSON *state);

/* news.c */
void on_news(uv_async_t *handle);
void look_at_files(void *server_pointer);

#endif
