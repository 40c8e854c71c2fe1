#include "eval/task.h"

#include "eval/call.h"

#include <stdlib.h>

void plan_init(plan *work) {
    *work = (plan){0};
    (void)uv_mutex_init(&work->lock);
}

void task_drop_result(task *self) {
    mane_value_release(self->result);
    self->result = NULL;
    if (self->open_call) {
        call_release(self->open_call);
        free(self->open_call);
        self->open_call = NULL;
    }
}

void plan_clear(plan *work) {
    for (size_t i = 0; i < work->tasks.count; i++) {
        task_drop_result(work->tasks.items[i]);
    }
    work->path.count = work->tasks.count = work->pending.count = 0;
    work->upset = PLAN_HOLDS;
    work->number++;
    table_clear(&work->by_place);
    table_clear(&work->by_key);
    arena_reset(&work->memory);
    free(work->failure);
    work->failure = NULL;
}

void plan_end_requests(plan *work) {
    plan_clear(work);
    work->requests.count = 0;
}

void plan_free(plan *work) {
    plan_clear(work);
    free(work->path.items);
    free(work->tasks.items);
    free(work->requests.items);
    free(work->pending.items);
    table_free(&work->by_place);
    table_free(&work->by_key);
    arena_free(&work->memory);
    uv_mutex_destroy(&work->lock);
}

const mane_value *task_output(const task *finished, uint32_t port) {
    /* Several outputs travel as one record, which refers to each by name. */
    const mane_operator *op = finished->at->info.op;
    return finished->stage == STAGE_EVALUATE && op->output_count > 1
               ? mane_value_referred(finished->result, op->outputs[port].name)
               : finished->result;
}

void memo_free(node_memo *memo) {
    free(memo->changing_params.items);
    free(memo->state_keys.items);
    arena_free(&memo->memory);
    *memo = (node_memo){.sink = memo->sink};
}
