/* An edit is planned as its node's `evaluate`, so it gets the binding and the frame's inputs in the
 * usual way. It and all that depends on it count as live: a drag makes many results that nobody
 * will ask for again, and they would push the useful ones out of the caches. */
#include "eval/edits.h"

#include "eval/call.h"
#include "eval/live.h"

bool is_edit(const task *self) {
    return self->stage == STAGE_EVALUATE && self->at == self->graph->edit.asked;
}

bool is_edited_binding(const task *self) {
    const hand_edit *edit = &self->graph->edit;
    return self->stage == STAGE_BIND && edit->binding && hash_equal(self->key, edit->key);
}

void key_edit(task *self) {
    hand_edit *edit = &self->graph->edit;
    if (self->stage == STAGE_BIND && self->at == edit->asked) {
        edit->own_key = self->key;
    }
    if (is_edit(self)) {
        hash_accumulate(&self->key, hash_string(edit->request));
        self->live = true;
    } else if (edit->binding && self->stage == STAGE_BIND &&
               hash_equal(self->key, edit->replaced) &&
               hash_equal(hash_string(self->at->info.name), edit->node_name)) {
        self->key = edit->key;
        self->live = true;
    }
}

static const char *find_request(mane_call *api) {
    const call *self = call_of(api);
    return self->task && is_edit(self->task) ? self->graph->edit.request : NULL;
}

static const void *find_lent(mane_call *api, const char *name, size_t *size) {
    const loan *lent = table_find(&call_of(api)->graph->engine->loans, hash_string(name));
    *size = lent ? lent->size : 0;
    return lent ? lent->bytes : NULL;
}

static const mane_hand *find_hand(mane_call *api) {
    const call *self = call_of(api);
    const mane_live *live = self->task && is_live_step(self->task) ? self->graph->live : NULL;
    return live && live->hand.struct_size ? &live->hand : NULL;
}

const mane_edit_service edit_service = {find_request, find_lent, find_hand};
