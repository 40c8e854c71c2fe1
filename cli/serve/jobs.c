#include "serve/jobs.h"

#include "alloc.h"

#include <stdlib.h>

enum { MOST_JOBS_OF_PAGE = 256, MOST_SAVES_OF_PAGE = 4 };

void jobs_init(job_queue *self, uv_loop_t *loop, uv_async_cb on_news, void *user) {
    *self = (job_queue){0};
    (void)uv_mutex_init(&self->lock);
    (void)uv_cond_init(&self->has_work);
    (void)uv_async_init(loop, &self->has_news, on_news);
    self->has_news.data = user;
}

void job_free(job *done) {
    cJSON_Delete(done->request);
    free(done);
}

static job *unlink_job(job **place) {
    job *taken = *place;
    *place = taken->next;
    return taken;
}

void jobs_free(job_queue *self) {
    while (self->waiting) {
        job_free(unlink_job(&self->waiting));
    }
    for (news *item = jobs_take_news(self), *next = NULL; item; item = next) {
        next = item->next;
        free(item->message);
        cJSON_Delete(item->json);
        free(item);
    }
    uv_cond_destroy(&self->has_work);
    uv_mutex_destroy(&self->lock);
}

/* This and the static functions below need the lock. */
static void post(job_queue *self, news item) {
    news *added = alloc_resized(NULL, 1, sizeof *added);
    *added = item;
    *(self->first_news ? &self->last_news->next : &self->first_news) = added;
    self->last_news = added;
    (void)uv_async_send(&self->has_news);
}

static bool is_quick(const job *work) {
    return work->kind < JOB_VIEW;
}

static void cancel_current(job_queue *self) {
    if (self->engine && self->current && !is_quick(self->current)) {
        self->current->cancelled = true;
        mane_engine_cancel(self->engine, true);
    }
}

static void withdraw(job_queue *self, job_kind kind, page_id page, bool answered) {
    for (job **place = &self->waiting; *place;) {
        if ((*place)->kind != kind || (*place)->page != page) {
            place = &(*place)->next;
            continue;
        }
        if (answered) {
            post(self,
                 (news){.page = page,
                        .message = json_packet(new_failure((*place)->request, "interrupted"))});
        }
        job_free(unlink_job(place));
    }
    if (self->current && self->current->kind == kind && self->current->page == page) {
        self->current->abandoned = self->current->abandoned || !answered;
        cancel_current(self);
    }
}

static bool is_live_view(const job *work) {
    return work->kind == JOB_VIEW && cJSON_IsTrue(member(work->request, "live"));
}

static bool interrupts(job_kind kind, const job *current) {
    return kind == JOB_EDIT && current && !is_live_view(current) && current->kind != JOB_SERVER_RUN;
}

static bool has_room(const job_queue *self, job_kind kind, page_id page) {
    size_t count = 0;
    for (const job *each = self->waiting; each; each = each->next) {
        count += each->page == page && each->kind == kind;
    }
    return count < (kind == JOB_SAVE ? MOST_SAVES_OF_PAGE : MOST_JOBS_OF_PAGE);
}

/* The place of the first waiting job that is, or is not, of that kind. It holds NULL if none is. */
static job **find(job_queue *self, job_kind kind, bool is_of_kind) {
    job **place = &self->waiting;
    while (*place && ((*place)->kind == kind) != is_of_kind) {
        place = &(*place)->next;
    }
    return place;
}

static bool is_waiting(job_queue *self, job_kind kind) {
    return *find(self, kind, true) != NULL;
}

/* After the quick jobs, or after all. */
static void insert(job_queue *self, job *work, bool early) {
    job **place = &self->waiting;
    while (*place && (!early || is_quick(*place))) {
        place = &(*place)->next;
    }
    work->next = *place;
    *place = work;
    uv_cond_broadcast(&self->has_work);
}

bool jobs_submit(job_queue *self, job_kind kind, page_id page, cJSON *request) {
    uv_mutex_lock(&self->lock);
    if (kind == JOB_TRUST || kind == JOB_EDIT || kind == JOB_LOOK || kind == JOB_VIEW) {
        withdraw(self, kind, page, false);
    }
    bool accepted = has_room(self, kind, page);
    if (accepted) {
        job *work = alloc_resized(NULL, 1, sizeof *work);
        *work = (job){.kind = kind, .page = page, .request = request};
        insert(self, work, is_quick(work));
    }
    if (accepted && interrupts(kind, self->current)) {
        cancel_current(self);
    }
    uv_mutex_unlock(&self->lock);
    return accepted;
}

void jobs_withdraw(job_queue *self, job_kind kind, page_id page, bool answered) {
    uv_mutex_lock(&self->lock);
    withdraw(self, kind, page, answered);
    uv_mutex_unlock(&self->lock);
}

bool jobs_stop_server_run(job_queue *self) {
    uv_mutex_lock(&self->lock);
    bool was_waiting = is_waiting(self, JOB_SERVER_RUN);
    withdraw(self, JOB_SERVER_RUN, ALL_PAGES, false);
    uv_mutex_unlock(&self->lock);
    return was_waiting;
}

void jobs_hurry(job_queue *self) {
    uv_mutex_lock(&self->lock);
    for (const job *each = self->waiting; each; each = each->next) {
        if (each->kind == JOB_EDIT && self->current && self->current->kind != JOB_SERVER_RUN) {
            cancel_current(self);
        }
    }
    uv_mutex_unlock(&self->lock);
}

bool jobs_are_running(job_queue *self) {
    uv_mutex_lock(&self->lock);
    bool running = self->current && !is_quick(self->current);
    uv_mutex_unlock(&self->lock);
    return running;
}

void jobs_close(job_queue *self) {
    uv_mutex_lock(&self->lock);
    self->closing = true;
    cancel_current(self);
    uv_cond_broadcast(&self->has_work);
    uv_mutex_unlock(&self->lock);
}

news *jobs_take_news(job_queue *self) {
    uv_mutex_lock(&self->lock);
    news *all = self->first_news;
    self->first_news = NULL;
    uv_mutex_unlock(&self->lock);
    return all;
}

job *jobs_begin(job_queue *self) {
    uv_mutex_lock(&self->lock);
    self->has_begun = true;
    uv_cond_broadcast(&self->has_work); /* a save may have waited for the last job */
    while (!*find(self, JOB_SAVE, false) && !self->closing) {
        uv_cond_wait(&self->has_work, &self->lock);
    }
    job *work = self->current = self->closing ? NULL : unlink_job(find(self, JOB_SAVE, false));
    if (work) {
        work->cancelled = false;
        mane_engine_cancel(self->engine, false);
    }
    uv_mutex_unlock(&self->lock);
    return work;
}

void jobs_end(job_queue *self, bool again) {
    uv_mutex_lock(&self->lock);
    if (again && !self->current->abandoned) {
        insert(self, self->current, true);
    } else {
        job_free(self->current);
    }
    self->current = NULL;
    uv_mutex_unlock(&self->lock);
}

/* Trust cannot change under a run, and an edit that overtook it would be undone by it. */
job *jobs_take_edit(job_queue *self) {
    uv_mutex_lock(&self->lock);
    job **place = find(self, JOB_EDIT, true);
    job *taken = *place && !is_waiting(self, JOB_TRUST) ? unlink_job(place) : NULL;
    uv_mutex_unlock(&self->lock);
    return taken;
}

/* What the file names decides what may be saved, so a save lets a change of it be trusted first,
 * unless that would mean waiting for an operator. */
static bool can_vet(job_queue *self) {
    const job *current = self->current;
    if (current && !is_quick(current)) {
        return true;
    }
    return self->has_begun && !is_waiting(self, JOB_TRUST) &&
           !(current && current->kind == JOB_TRUST);
}

job *jobs_take_save(job_queue *self) {
    uv_mutex_lock(&self->lock);
    while (!self->closing && !(is_waiting(self, JOB_SAVE) && can_vet(self))) {
        uv_cond_wait(&self->has_work, &self->lock);
    }
    job *taken = self->closing ? NULL : unlink_job(find(self, JOB_SAVE, true));
    uv_mutex_unlock(&self->lock);
    return taken;
}

bool jobs_are_waiting(job_queue *self) {
    uv_mutex_lock(&self->lock);
    bool waiting = self->waiting || self->closing;
    uv_mutex_unlock(&self->lock);
    return waiting;
}

void jobs_set_engine(job_queue *self, mane_engine *engine) {
    uv_mutex_lock(&self->lock);
    self->engine = engine;
    uv_mutex_unlock(&self->lock);
}

void jobs_post(job_queue *self, news item) {
    uv_mutex_lock(&self->lock);
    post(self, item);
    uv_mutex_unlock(&self->lock);
}
