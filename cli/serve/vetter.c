#include "serve/vetter.h"

#include "alloc.h"
#include "messages.h"
#include "serve/presets.h"
#include "signals.h"

#include <stdlib.h>
#include <string.h>

static void vet(vetter *self, const job *save) {
    const session *work = &self->work;
    uv_mutex_lock(&self->lock);
    char *refusal = work->engine
                        ? confinement_vet(self->rules, work->engine, work->given.operands.items[0],
                                          text_member(save->request, "text"))
                        : alloc_string("not saved, because the server is stopping");
    uv_mutex_unlock(&self->lock);
    news verdict = {.page = save->page};
    if (refusal) {
        verdict.message = json_packet(new_failure(save->request, refusal));
    } else {
        verdict.kind = NEWS_VETTED;
        verdict.json = cJSON_Duplicate(save->request, true);
    }
    jobs_post(self->jobs, verdict);
    free(refusal);
}

static void make_preset(vetter *self, const job *order) {
    const session *work = &self->work;
    uv_mutex_lock(&self->lock);
    cJSON *message = work->engine ? create_preset(self->rules, work->engine,
                                                  work->given.operands.items[0], order->request)
                                  : new_failure(order->request, "the server is stopping");
    uv_mutex_unlock(&self->lock);
    if (strcmp(text_member(message, "type"), "created") == 0) {
        jobs_post(self->jobs,
                  (news){.kind = NEWS_PRESET, .json = cJSON_Duplicate(order->request, true)});
    }
    jobs_post(self->jobs, (news){.page = order->page, .message = json_packet(message)});
}

static void vet_until_closed(void *user) {
    vetter *self = user;
    use_spare_stack(true);
    for (job *save = NULL; (save = jobs_take_save(self->jobs)); job_free(save)) {
        bool is_graph = strcmp(text_member(save->request, "type"), "save") == 0;
        (is_graph ? vet : make_preset)(self, save);
    }
    use_spare_stack(false);
}

int vetter_start(vetter *self, const options *given, confinement *rules, job_queue *jobs) {
    *self = (vetter){.work.given = *given, .rules = rules, .jobs = jobs};
    self->work.given.threads = 1;
    self->work.given.cache = NULL;
    (void)uv_mutex_init(&self->lock);
    int problem = uv_thread_create(&self->thread, vet_until_closed, self);
    if (problem) {
        uv_mutex_destroy(&self->lock);
    }
    return problem;
}

void vetter_stop(vetter *self) {
    (void)uv_thread_join(&self->thread);
    close_engine(&self->work);
    mane_error_clear(&self->work.error);
    uv_mutex_destroy(&self->lock);
}

bool vetter_load(vetter *self) {
    mane_status status = create_engine(&self->work, NULL, NULL);
    if (self->work.error.message) {
        complain(status, "%s", self->work.error.message);
    }
    return status == MANE_OK;
}
