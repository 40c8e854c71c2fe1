/* The host functions that hand a stage its inputs and take its results. */
#include "eval/chain.h"
#include "eval/host.h"
#include "eval/live.h"

static size_t host_input_count(mane_call *api, const char *port) {
    int index = call_find_input(call_of(api), port);
    return index < 0 ? 0 : call_of(api)->at->inputs[index].count;
}

static const mane_value *value_on(const task *self, size_t edge_index) {
    const edge *link = &self->edges[edge_index];
    return link->from ? task_output(link->from, link->output) : NULL;
}

static const mane_value *host_input(mane_call *api, const char *port, size_t link, size_t sample) {
    call *self = call_of(api);
    int index = call_find_input(self, port);
    if (index < 0 ||
        !call_require(self, self->task, "mane_input", "the stages that have a frame") ||
        link >= self->at->inputs[index].count) {
        return NULL;
    }
    input_span span = self->task->spans[index];
    if (sample >= span.samples) {
        const input_need *needs = self->task->declared->inputs;
        if (needs && needs[index].deferred && sample < needs[index].count) {
            self->task->deferred = DEFERRED_ASKED;
        }
        mane_fail(api,
                  "operator fault: it reads input \"%s\" in a stage, or at a time, that it "
                  "did not declare",
                  port);
        return NULL;
    }
    const mane_value *value = value_on(self->task, span.first + link * span.samples + sample);
    return sample == 1 && self->task->carried
               ? live_input_before(self->task, (size_t)index, link, value)
               : value;
}

static const mane_value *own_value(mane_call *api, size_t edge_index) {
    return call_of(api)->task ? value_on(call_of(api)->task, edge_index) : NULL;
}

static const mane_value *host_binding(mane_call *api) {
    return own_value(api, EDGE_BINDING);
}

static const mane_value *host_state(mane_call *api) {
    const task *running = call_of(api)->task;
    return running && running->carried ? running->carried->state : own_value(api, EDGE_STATE);
}

static const mane_value *host_next_state(mane_call *api, double *blend) {
    if (blend) {
        *blend = call_of(api)->task ? call_of(api)->task->blend : 0;
    }
    return own_value(api, EDGE_NEXT_STATE);
}

static bool is_in_stage(const call *self, stage which) {
    return self->task && self->task->stage == which;
}

static bool host_output(mane_call *api, const char *port, const mane_value *value) {
    call *self = call_of(api);
    const mane_operator *op = self->at->info.op;
    bool evaluates = is_in_stage(self, STAGE_EVALUATE) && !is_edit(self->task);
    if (!value || !call_require(self, evaluates, "mane_output", "`evaluate`")) {
        return false;
    }
    int index = find_port(op->outputs, op->output_count, port);
    if (index < 0) {
        return mane_fail(api, "operator fault: it has no output \"%s\"", port);
    }
    if (op->output_count == 1) {
        self->result = value;
        return true;
    }
    if (!(value = chain_settle(self, value))) {
        return false;
    }
    if (!self->result) {
        self->result = mane_create(api, MANE_RECORD);
    }
    if (self->result) {
        value_set_reference((mane_value *)self->result, port, value);
    }
    return self->result != NULL;
}

static bool host_keep(mane_call *api, const mane_value *value) {
    call *self = call_of(api);
    bool keeps = self->task && (is_in_stage(self, STAGE_BIND) || is_in_stage(self, STAGE_STEP) ||
                                is_edit(self->task));
    if (!value || !call_require(self, keeps, "mane_keep", "`bind`, `step` and `edit`")) {
        return false;
    }
    self->result = value;
    return true;
}

void host_add_ports(mane_host *host) {
    host->input_count = host_input_count;
    host->input = host_input;
    host->binding = host_binding;
    host->state = host_state;
    host->next_state = host_next_state;
    host->output = host_output;
    host->keep = host_keep;
}
