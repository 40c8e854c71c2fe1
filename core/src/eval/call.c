#include "eval/call.h"

#include "store/archive.h"
#include "value/repeated.h"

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
                       self->at->file, self->at->line, self->at->info.name, self->at->info.op->name,
                       self->frame, self->at->registered->from->path);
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

void call_release(call *self) {
    for (size_t i = 0; i < self->held.count; i++) {
        holding item = self->held.items[i];
        if (item.kind == HOLDS_VALUE) {
            ((mane_value *)item.what)->sealed = true;
            mane_value_release(item.what);
        } else if (item.kind == HOLDS_ARRAY) {
            array_release(item.what);
        } else if (item.kind == HOLDS_ARCHIVE) {
            archive_close(item.what);
            free(item.what);
        } else {
            free(item.what);
        }
    }
    free(self->held.items);
    free(self->failure);
    uv_mutex_destroy(&self->lock);
}

char *call_describe(const call *self, const char *message) {
    text whole = {0};
    const node *at = answering_for(self->at);
    text_addf(&whole, "%s:%d: node \"%s\" (%s)", at->file, at->line, at->info.name,
              at->info.op->name);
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

static array *fail_without_memory(call *self, double bytes) {
    mane_fail(&self->api,
              "out of memory: cannot allocate %.0f MB more on a machine with %zu MB; lower "
              "the counts, the scene's density or the cache's budget",
              bytes / (1 << 20), self->graph->engine->values.buffers.machine_bytes >> 20);
    return NULL;
}

array *call_new_array(call *self, mane_scalar scalar, uint32_t components, size_t count) {
    mane_engine *engine = self->graph->engine;
    double bytes = (double)count * components * (double)mane_scalar_size(scalar);
    array *created = ordeal_refuses(engine, bytes)
                         ? NULL
                         : array_create(&engine->values, scalar, components, count);
    if (created && engine->ordeal.fill) {
        memset((void *)created->view.data, engine->ordeal.fill, (size_t)bytes);
    }
    return created ? created : fail_without_memory(self, bytes);
}

array *call_new_repeated_array(call *self, const mane_array *element, size_t count) {
    if (is_worth_repeating(element, count)) {
        double bytes = (double)count * (double)mane_element_size(element);
        if (ordeal_refuses(self->graph->engine, bytes)) {
            return fail_without_memory(self, bytes);
        }
        /* Limits on files and mappings can refuse this while there is memory to spare. */
        array *mapped = repeated_array_create(element, count);
        if (mapped) {
            return mapped;
        }
    }
    array *plain = call_new_array(self, element->scalar, element->components, count);
    if (plain) {
        fill_with_element((void *)plain->view.data, element, count);
    }
    return plain;
}

bool call_can_change(call *self, const mane_value *value) {
    return value &&
           (!value->sealed ||
            mane_fail(&self->api, "operator fault: it changes a value that is an input or is "
                                  "referred to; change a mane_copy() of it"));
}

void call_replace_array(call *self, mane_value *value, const char *domain, const char *name,
                        const mane_array *view) {
    const mane_array *replaced = mane_value_get(value, domain, name);
    if (replaced) {
        array_retain(call_hold(self, HOLDS_ARRAY, array_of(replaced)));
    }
    value_set_array(value, domain, name, view);
}

int call_find_input(call *self, const char *port) {
    int index = find_port(self->at->info.op->inputs, self->at->info.op->input_count, port);
    if (index < 0) {
        mane_fail(&self->api, "operator fault: it has no input \"%s\"", port);
    }
    return index;
}
