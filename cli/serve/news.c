/* Handles the evaluator's news, and changes on disk, on the loop's thread. */
#include "alloc.h"
#include "serve/publish.h"
#include "serve/server.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void tell_of_disk(server *self, page_id excepted) {
    cJSON *message = new_message("disk", NULL);
    add_edition(message, &self->graph.disk);
    send_to_others(self, excepted, json_packet(message));
}

static void look_at_graph(server *self) {
    const char *why_not = NULL;
    if (document_reread(&self->graph, &why_not)) {
        cJSON *texts = cJSON_CreateObject();
        cJSON_AddStringToObject(texts, "text", self->graph.disk.text);
        cJSON_AddStringToObject(texts, "shown", document_text(&self->graph));
        jobs_submit(&self->jobs, JOB_TRUST, ALL_PAGES, texts);
        (void)update_journal(self);
        tell_of_disk(self, ALL_PAGES);
    } else if (why_not) {
        char *warning = string_format("%s: %s", self->graph.path, why_not);
        send_to(self, ALL_PAGES, json_packet(new_notice(MANE_WARNING, warning)));
        free(warning);
    }
}

void look_at_files(void *server_pointer) {
    server *self = server_pointer;
    look_at_graph(self);
    jobs_submit(&self->jobs, JOB_LOOK, ALL_PAGES, NULL);
}

/* Takes `fault`, which may be NULL. */
static void warn_of(server *self, char *fault) {
    if (fault) {
        send_to(self, ALL_PAGES, json_packet(new_notice(MANE_WARNING, fault)));
        free(fault);
    }
}

/* Returns why it is not saved, to free; or NULL. */
static char *write_files(server *self, const char *text) {
    publication data;
    char *reason = begin_publication(&data, &self->store, basename(self->graph.path), text);
    if (!reason && !document_save(&self->graph, text)) {
        reason = string_format("cannot write %s: %s", self->graph.path, strerror(errno));
    }
    warn_of(self, end_publication(&data, !reason));
    return reason;
}

/* A preset's file is saved as soon as it is made, so the strokes of its nodes are too. */
static void publish_preset(server *self, const cJSON *request) {
    publication data;
    char *reason = begin_publication(&data, &self->store, text_member(request, "name"),
                                     text_member(request, "text"));
    warn_of(self, end_publication(&data, !reason));
    warn_of(self, reason);
}

static cJSON *save(server *self, page_id saver, const cJSON *request) {
    look_at_graph(self);
    if (self->graph.is_unusable ||
        strcmp(text_member(request, "base"), self->graph.disk.stamp) != 0) {
        return new_failure(request, "not saved, because the file has changed on disk");
    }
    char *reason = write_files(self, text_member(request, "text"));
    if (reason) {
        cJSON *failure = new_failure(request, reason);
        free(reason);
        return failure;
    }
    (void)update_journal(self);
    tell_of_disk(self, saver);
    cJSON *message = new_message("saved", request);
    cJSON_AddStringToObject(message, "stamp", self->graph.disk.stamp);
    return message;
}

static void take_catalog(server *self, cJSON *catalog) {
    bool is_first = !self->catalog;
    cJSON_Delete(self->catalog);
    self->catalog = catalog;
    if (is_first) {
        printf("http://127.0.0.1:%d/?token=%s\n", self->port, self->token);
        (void)fflush(stdout);
        greet(self, ALL_PAGES);
        return;
    }
    cJSON *message = new_message("reload", NULL);
    cJSON_AddStringToObject(message, "reason", "a plugin has changed");
    add_catalog(message, catalog);
    send_to(self, ALL_PAGES, json_packet(message));
}

static void take(server *self, news *item) {
    switch (item->kind) {
    case NEWS_PACKET:
        send_to(self, item->page, item->message);
        break;
    case NEWS_CATALOG:
        take_catalog(self, item->json);
        item->json = NULL;
        break;
    case NEWS_PATHS:
        for (const cJSON *path = item->json->child; path; path = path->next) {
            watcher_add(&self->files, path->valuestring);
        }
        break;
    case NEWS_VETTED:
        send_to(self, item->page, json_packet(save(self, item->page, item->json)));
        break;
    case NEWS_PRESET:
        publish_preset(self, item->json);
        break;
    case NEWS_RUN:
        set_run_state(self, item->json);
        item->json = NULL;
        break;
    case NEWS_ENDED:
        self->status = MANE_INVALID;
        uv_stop(&self->loop);
        break;
    }
}

void on_news(uv_async_t *handle) {
    server *self = handle->data;
    for (news *item = jobs_take_news(&self->jobs), *next = NULL; item; item = next) {
        next = item->next;
        take(self, item);
        cJSON_Delete(item->json);
        free(item);
    }
}
