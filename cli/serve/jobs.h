/* The two queues between the loop's thread and the evaluator's: jobs one way, news the other. They
 * also settle what a new job replaces, overtakes and cancels. */
#ifndef MANE_SERVE_JOBS_H
#define MANE_SERVE_JOBS_H

#include "serve/packets.h"

#include <stdatomic.h>

/* Those before JOB_VIEW are quick, and go ahead of the others. */
typedef enum job_kind {
    JOB_TRUST, /* the file has a new `text`; `shown` is the text to go on with */
    JOB_EDIT,
    JOB_SAVE,  /* goes to the vetter's thread */
    JOB_LOOK,  /* for changes to inputs and plugins */
    JOB_LEAVE, /* a page has gone */
    JOB_VIEW,
    JOB_STROKE,
    JOB_DIGEST,
    JOB_RUN,
    JOB_SERVER_RUN /* of its own `text`; it belongs to no page */
} job_kind;

/* Pages are numbered from 1, and no number is used twice. */
typedef uint64_t page_id;
enum { ALL_PAGES = 0 };

typedef struct job {
    struct job *next;
    job_kind kind;
    page_id page;
    cJSON *request; /* or NULL */
    atomic_bool cancelled;
    atomic_bool abandoned; /* it gets no answer */
} job;

typedef enum news_kind {
    NEWS_PACKET,  /* to send */
    NEWS_CATALOG, /* `json` has the `operators` and `types` of a new engine */
    NEWS_PATHS,   /* `json` lists more to watch */
    NEWS_VETTED,  /* `json` is a request to save, which may go ahead */
    NEWS_PRESET,  /* `json` is a request that has made a preset */
    NEWS_RUN,     /* `json` is a `run_state` */
    NEWS_ENDED    /* there is no engine to go on with */
} news_kind;

typedef struct news {
    struct news *next;
    news_kind kind;
    page_id page;
    packet *message;
    cJSON *json;
} news;

typedef struct job_queue {
    uv_mutex_t lock;
    uv_cond_t has_work;
    job *waiting, *current;
    mane_engine *engine; /* that a cancellation goes to */
    bool has_begun;      /* the evaluator has trusted the file, and asked for a job */
    bool closing;
    news *first_news, *last_news;
    uv_async_t has_news;
} job_queue;

/* ---- The loop's thread ----------------------------------------------------------------------- */

void jobs_init(job_queue *self, uv_loop_t *loop, uv_async_cb on_news, void *user);
void jobs_free(job_queue *self);

/* Takes `request`. False when the page has too many waiting; it is then still the caller's. */
bool jobs_submit(job_queue *self, job_kind kind, page_id page, cJSON *request);

/* Drops a page's jobs of one kind, or with `answered` has them fail as interrupted. */
void jobs_withdraw(job_queue *self, job_kind kind, page_id page, bool answered);

/* Returns whether it had yet to begin, in which case no news of it will come. */
bool jobs_stop_server_run(job_queue *self);

/* Cancels a live step that blocks an edit. Submitting an edit does not do this itself, or a stream
 * of edits would starve the simulation. */
void jobs_hurry(job_queue *self);

bool jobs_are_running(job_queue *self);
void jobs_close(job_queue *self);

/* All so far, in order. Free each, and what it holds. */
news *jobs_take_news(job_queue *self);

/* ---- The evaluator's thread ------------------------------------------------------------------ */

/* Waits for a job. NULL once the queue is closed. */
job *jobs_begin(job_queue *self);

/* With `again`, a job that was preempted by another is queued to run next. */
void jobs_end(job_queue *self, bool again);

/* Takes a queued edit, to answer between a run's frames, or returns NULL. */
job *jobs_take_edit(job_queue *self);
void job_free(job *done);

bool jobs_are_waiting(job_queue *self);
void jobs_set_engine(job_queue *self, mane_engine *engine);

/* ---- The vetter's thread --------------------------------------------------------------------- */

/* Waits for a save, to free. NULL once the queue is closed. */
job *jobs_take_save(job_queue *self);

/* [any thread] */
void jobs_post(job_queue *self, news item);

#endif
