#include "eval/call.h"

#include <stdio.h>
#include <stdlib.h>

static _Thread_local const call *running_call;

const call *call_enter(const call *self) {
    const call *outer = running_call;
    running_call = self;
    return outer;
}

bool mane_describe_running(char *description, size_t size) {
    const call *self = running_call;
    if (self) {
        (void)snprintf(description, size, "%s:%d: node \"%s\" (%s), frame %.10g: plugin %s",
                       self->graph->source.path, self->at->line, self->at->info.name,
                       self->at->info.op->name, self->frame, self->at->registered->from->path);
    } else if (plugin_being_loaded()) {
        (void)snprintf(description, size, "while loading, plugin %s", plugin_being_loaded());
    }
    return self || plugin_being_loaded();
}

void *call_hold(call *self, int kind, void *what) {
    uv_mutex_lock(&self->lock);
    list_push(&self->held, (holding){kind, what});
    uv_mutex_unlock(&self->lock);
    return what;
}

char *call_describe(const call *self, const char *message) {
    text whole = {0};
    text_addf(&whole, "%s:%d: node \"%s\" (%s)", self->graph->source.path, self->at->line,
              self->at->info.name, self->at->info.op->name);
    if (self->phase != IN_SINK_ENDS) {
        bool binding = self->task && self->task->stage == STAGE_BIND;
        text_addf(&whole, ", %sframe %.10g", binding ? "rest " : "", self->frame);
    }
    text_addf(&whole, ": %s", message);
    return whole.chars;
}

bool call_require(call *self, bool allowed, const char *function, const char *where) {
    return allowed || mane_fail(&self->api, "operator fault: %s() is for %s", function, where);
}

bool call_may(call *self, mane_access access, const char *path) {
    char *refusal = guard_refusal(self->graph->source.guard, access, path);
    bool allowed = !refusal || mane_fail(&self->api, "it %s", refusal);
    free(refusal);
    return allowed;
}

static bool ordeal_refuses(mane_engine *engine, double bytes) {
    const mane_ordeal *ordeal = &engine->ordeal;
    return (ordeal->failing_allocation && ++engine->allocations == ordeal->failing_allocation) ||
           (ordeal->largest_allocation && bytes > (double)ordeal->largest_allocation);
}

array *call_new_array(call *self, mane_scalar scalar, uint32_t components, size_t count) {
    mane_engine *engine = self->graph->engine;
    double bytes = (double)count * components * (double)mane_scalar_size(scalar);
    array *created = ordeal_refuses(engine, bytes)
                         ? NULL
                         : array_create(&engine->values, scalar, components, count);
    if (!created) {
        mane_fail(&self->api,
                  "out of memory: cannot allocate %.0f MB more on a machine with %zu MB; lower "
                  "the counts, the scene's density or the cache's budget",
                  bytes / (1 << 20), engine->values.buffers.machine_bytes >> 20);
    } else if (engine->ordeal.fill) {
        memset((void *)created->view.data, engine->ordeal.fill, (size_t)bytes);
    }
    return created;
}

int call_find_input(call *self, const char *port) {
    int index = find_port(self->at->info.op->inputs, self->at->info.op->input_count, port);
    if (index < 0) {
        mane_fail(&self->api, "operator fault: it has no input \"%s\"", port);
    }
    return index;
}
