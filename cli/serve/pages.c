/* Handles the pages' connections and requests. Those that need the engine go to the evaluator. */
#include "alloc.h"
#include "serve/listing.h"
#include "serve/presets.h"
#include "serve/requests.h"
#include "serve/server.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { PATIENCE_MILLISECONDS = 200 };

void send_to_others(server *self, page_id excepted, packet *message) {
    for (page *each = self->pages; each < self->pages + MOST_PAGES; each++) {
        if (each->id && each->id != excepted && self->catalog) {
            packet *copy = new_packet(message->size, message->binary);
            memcpy(copy->bytes, message->bytes, message->size);
            self->network->send(each->link, copy);
        }
    }
    free(message);
}

void send_to(server *self, page_id id, packet *message) {
    if (id == ALL_PAGES) {
        send_to_others(self, ALL_PAGES, message);
        return;
    }
    for (page *each = self->pages; each < self->pages + MOST_PAGES; each++) {
        if (each->id == id) {
            self->network->send(each->link, message);
            return;
        }
    }
    free(message);
}

void add_catalog(cJSON *message, const cJSON *catalog) {
    for (cJSON *part = catalog->child; part; part = part->next) {
        cJSON_AddItemReferenceToObject(message, part->string, part);
    }
}

void add_edition(cJSON *object, const edition *version) {
    cJSON_AddStringToObject(object, "text", version->text);
    cJSON_AddStringToObject(object, "stamp", version->stamp);
}

static void add_strings(cJSON *object, const char *key, const string_list *strings) {
    cJSON *array = cJSON_AddArrayToObject(object, key);
    for (size_t i = 0; i < strings->count; i++) {
        cJSON_AddItemToArray(array, cJSON_CreateString(strings->items[i]));
    }
}

static packet *greeting(const server *self) {
    const document *graph = &self->graph;
    cJSON *message = new_message("hello", NULL);
    cJSON_AddNumberToObject(message, "protocol", PROTOCOL_VERSION);
    cJSON_AddStringToObject(message, "file", basename(graph->path));
    add_catalog(message, self->catalog);
    add_edition(cJSON_AddObjectToObject(message, "disk"), &graph->disk);
    add_edition(cJSON_AddObjectToObject(message, "base"), &graph->base);
    cJSON_AddItemToObject(message, "draft",
                          graph->draft ? cJSON_CreateString(graph->draft) : cJSON_CreateNull());
    cJSON_AddItemToObject(message, "conflicts", cJSON_Duplicate(graph->conflicts, true));
    cJSON_AddBoolToObject(message, "restored", graph->is_restored);
    cJSON_AddItemToObject(message, "run", cJSON_Duplicate(self->run, true));
    add_strings(message, "overrides", self->overrides);
    add_strings(message, "folders", &self->rules->readable);
    cJSON_AddNumberToObject(cJSON_AddObjectToObject(message, "limits"), "message_bytes",
                            LARGEST_MESSAGE);
    return json_packet(message);
}

void greet(server *self, page_id id) {
    send_to(self, id, greeting(self));
    if (self->journal.remark) {
        send_to(self, id, json_packet(new_notice(MANE_WARNING, self->journal.remark)));
    }
    for (size_t i = 0; i < self->overrides->count; i++) {
        char *warning = string_format("--set %s overrides what the page shows and saves",
                                      self->overrides->items[i]);
        send_to(self, id, json_packet(new_notice(MANE_WARNING, warning)));
        free(warning);
    }
}

static void *on_opened(void *user, connection *link) {
    server *self = user;
    for (page *each = self->pages; each < self->pages + MOST_PAGES; each++) {
        if (!each->id) {
            *each = (page){.server = self, .id = ++self->latest_page, .link = link};
            if (self->catalog) {
                greet(self, each->id);
            }
            return each;
        }
    }
    return NULL;
}

/* Edits and saves that have arrived still count. */
static void on_closed(void *peer) {
    page *gone = peer;
    job_queue *jobs = &gone->server->jobs;
    for (job_kind kind = JOB_VIEW; kind <= JOB_RUN; kind++) {
        jobs_withdraw(jobs, kind, gone->id, false);
    }
    jobs_submit(jobs, JOB_LEAVE, gone->id, NULL);
    cJSON_Delete(gone->held_view);
    *gone = (page){0};
}

static void refuse(page *asker, cJSON *request, const char *reason) {
    const cJSON *named = cJSON_IsObject(request) ? request : NULL;
    send_to(asker->server, asker->id, json_packet(new_failure(named, reason)));
    cJSON_Delete(request);
}

static void submit(page *asker, job_kind kind, cJSON *request) {
    if (!jobs_submit(&asker->server->jobs, kind, asker->id, request)) {
        refuse(asker, request, "too many requests are waiting");
    }
}

static void on_drained(void *peer) {
    page *asker = peer;
    if (asker->held_view) {
        submit(asker, JOB_VIEW, asker->held_view);
        asker->held_view = NULL;
    }
}

static void take_view(page *asker, cJSON *request) {
    jobs_withdraw(&asker->server->jobs, JOB_VIEW, asker->id, false);
    cJSON_Delete(asker->held_view);
    asker->held_view = request;
    if (asker->server->network->is_drained(asker->link)) {
        on_drained(asker);
    }
}

static void on_patience_ended(uv_timer_t *timer) {
    jobs_hurry(&((server *)timer->data)->jobs);
}

bool update_journal(server *self) {
    return revisions_flush(&self->store, document_text(&self->graph)) &&
           journal_update(&self->journal, &self->graph);
}

/* Only a page that names its base knows of `kept`. */
static void keep_draft(page *editor, const cJSON *request) {
    server *self = editor->server;
    cJSON *message = new_message("kept", NULL);
    cJSON_AddNumberToObject(message, "revision", member(request, "revision")->valuedouble);
    if (!update_journal(self)) {
        cJSON_AddStringToObject(message, "error", strerror(errno));
    }
    if (member(request, "base")) {
        send_to(self, editor->id, json_packet(message));
    } else {
        cJSON_Delete(message);
    }
}

static void take_edit(page *editor, cJSON *request) {
    server *self = editor->server;
    if (!member(request, "text")) {
        cJSON_AddStringToObject(request, "text", document_text(&self->graph));
    } else if (document_edit(&self->graph, request)) {
        cJSON *message = new_message("draft", NULL);
        document_describe_draft(&self->graph, message);
        send_to_others(self, editor->id, json_packet(message));
    }
    keep_draft(editor, request);
    submit(editor, JOB_EDIT, request);
    (void)uv_timer_start(&self->patience, on_patience_ended, PATIENCE_MILLISECONDS, 0);
}

void set_run_state(server *self, cJSON *state) {
    cJSON_Delete(self->run);
    self->run = state;
    send_to(self, ALL_PAGES, json_packet(cJSON_Duplicate(state, true)));
}

static bool is_running(const server *self) {
    return self->run && strcmp(text_member(self->run, "state"), "running") == 0;
}

static void start_run(page *asker, cJSON *request) {
    server *self = asker->server;
    if (is_running(self)) {
        refuse(asker, request, "a run is under way");
        return;
    }
    cJSON *order = cJSON_CreateObject();
    cJSON_AddStringToObject(order, "text", document_text(&self->graph));
    cJSON_AddItemToObject(order, "nodes", cJSON_Duplicate(member(request, "nodes"), true));
    cJSON_AddItemToObject(order, "frames", cJSON_Duplicate(member(request, "frames"), true));
    cJSON_Delete(request);
    set_run_state(self, new_run_state("running"));
    jobs_submit(&self->jobs, JOB_SERVER_RUN, ALL_PAGES, order);
}

static void stop_run(server *self) {
    if (!is_running(self)) {
        set_run_state(self, new_run_state("none"));
    } else if (jobs_stop_server_run(&self->jobs)) {
        set_run_state(self, new_run_state("cancelled"));
    }
}

/* Those that the loop answers at once. */
static void take_plain_request(page *asker, const char *type, cJSON *request) {
    server *self = asker->server;
    if (strcmp(type, "list") == 0) {
        send_to(self, asker->id, json_packet(list_folder(self->rules, request)));
    } else if (strcmp(type, "presets") == 0) {
        send_to(self, asker->id, json_packet(list_presets(self->rules, request)));
    } else if (strcmp(type, "stop_run") == 0) {
        stop_run(self);
    } else {
        jobs_withdraw(&self->jobs, JOB_RUN, asker->id, true);
    }
    cJSON_Delete(request);
}

static void on_received(void *peer, const char *text, size_t size) {
    page *asker = peer;
    cJSON *request = NULL;
    char *wrong = read_request(text, size, &request);
    const char *type = wrong ? NULL : text_member(request, "type");
    if (wrong) {
        refuse(asker, request, wrong);
    } else if (strcmp(type, "edit") == 0) {
        take_edit(asker, request);
    } else if (strcmp(type, "view") == 0) {
        take_view(asker, request);
    } else if (strcmp(type, "save") == 0 || strcmp(type, "create_preset") == 0) {
        submit(asker, JOB_SAVE, request);
    } else if (strcmp(type, "stroke") == 0 || strcmp(type, "drop_stroke") == 0) {
        submit(asker, JOB_STROKE, request);
    } else if (strcmp(type, "digest") == 0) {
        submit(asker, JOB_DIGEST, request);
    } else if (strcmp(type, "run") == 0) {
        submit(asker, JOB_RUN, request);
    } else if (strcmp(type, "start_run") == 0) {
        start_run(asker, request);
    } else {
        take_plain_request(asker, type, request);
    }
    free(wrong);
}

static void respond(void *user, const http_request *request, http_response *response) {
    site_respond(((server *)user)->token, request, response);
}

static bool admit(void *user, const http_request *request) {
    return site_admits_socket(((server *)user)->token, request);
}

transport_host page_callbacks(server *self) {
    return (transport_host){.user = self,
                            .largest_message = LARGEST_MESSAGE,
                            .largest_backlog = 2 * (size_t)LARGEST_MESSAGE,
                            .respond = respond,
                            .admit = admit,
                            .opened = on_opened,
                            .received = on_received,
                            .drained = on_drained,
                            .closed = on_closed};
}
