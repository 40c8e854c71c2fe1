/* The evaluator's state for each page, and its replies to them. */
#include "alloc.h"
#include "serve/evaluator.h"

#include <stdlib.h>
#include <string.h>

viewer *viewer_of(evaluator *self, page_id page) {
    viewer *found = self->viewers;
    while (found && found->page != page) {
        found = found->next;
    }
    if (!found) {
        found = alloc_resized(NULL, 1, sizeof *found);
        *found = (viewer){.next = self->viewers, .page = page, .seconds = cJSON_CreateObject()};
        found->presets = cJSON_CreateObject();
        self->viewers = found;
    }
    return found;
}

void release_values(viewer *holder) {
    picture_clear(&holder->shown);
    mane_live_destroy(holder->live);
    holder->live = NULL;
}

void forget_viewer(evaluator *self, page_id page) {
    viewer *gone = viewer_of(self, page);
    viewer **place = &self->viewers;
    while (*place != gone) {
        place = &(*place)->next;
    }
    *place = gone->next;
    release_values(gone);
    cJSON_Delete(gone->seconds);
    cJSON_Delete(gone->cached);
    cJSON_Delete(gone->presets);
    free(gone);
}

mane_graph *parse_guarded(evaluator *self, const char *text, mane_guard_fn *guard, void *user) {
    mane_graph_options wanted = graph_options(&self->work->given);
    wanted.output_folder = self->rules->output_folder;
    wanted.tolerant = true;
    wanted.guard = guard;
    wanted.user = user;
    return mane_graph_parse(self->work->engine, text, strlen(text),
                            self->work->given.operands.items[0], &wanted, NULL);
}

void answer(evaluator *self, page_id page, cJSON *message) {
    jobs_post(self->jobs, (news){.page = page, .message = json_packet(message)});
}

void answer_failure(evaluator *self, const job *work) {
    const mane_error *error = &self->work->error;
    const mane_node_info *node = mane_graph_failed_node(self->work->graph);
    cJSON *message = new_failure(work->request, error->message);
    if (node && error->status == MANE_FAILED) {
        cJSON_AddStringToObject(message, "node", outermost(node)->name);
    }
    answer(self, work->page, message);
}
