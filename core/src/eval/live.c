/* A live step is an ordinary task that takes its earlier state from a mane_live instead of from a
 * chain of keys. It starts from the inputs that the previous step ended with, so the simulation
 * sees an upstream edit as motion. Bindings, and inputs at other frames, never use live states, so
 * nothing is rebound at each step. */
#include "eval/live.h"

#include "eval/context.h"

#include <stdlib.h>

static void free_node(live_node *held) {
    if (held) {
        for (size_t i = 0; i < held->inputs.count; i++) {
            mane_value_release(held->inputs.items[i].value);
        }
        mane_value_release(held->state);
        free(held->inputs.items);
        free(held);
    }
}

mane_live *mane_live_create(mane_engine *engine) {
    mane_live *live = alloc_zeroed(1, sizeof *live);
    live->engine = engine;
    return live;
}

void mane_live_destroy(mane_live *live) {
    if (live) {
        for (size_t i = 0; i < live->by_name.capacity; i++) {
            free_node(live->by_name.slots[i].item);
        }
        table_free(&live->by_name);
        free(live->stepped.items);
        free(live);
    }
}

bool live_is_new(const mane_live *live) {
    return !live->has_stepped;
}

const live_node *live_find(const mane_live *live, const node *at) {
    return table_find(&live->by_name, hash_string(at->info.name));
}

/* The type, and the name and size of each array. */
static hash128 shape_of(const mane_value *value) {
    hash128 shape = hash_string(mane_value_type(value));
    for (size_t i = 0; i < value->attributes.count; i++) {
        const mane_attribute *attribute = &value->attributes.items[i];
        hasher member = {0};
        hasher_add(&member, hash_string(attribute->name));
        hasher_add_pair(&member, attribute->array->count, mane_element_size(attribute->array));
        hash_accumulate(&shape, hasher_result(&member));
    }
    return shape;
}

/* Hashes the settings that are constant within a shot. Operators do not check their states against
 * these, so live mode does. */
static hash128 fit_of(const task *self) {
    const mane_operator *op = self->at->info.op;
    const mane_scene *scene = &self->graph->model->scene;
    const task *binding = self->edges[EDGE_BINDING].from;
    hasher fit = {0};
    hasher_add(&fit, hash_string(op->name));
    hasher_add_pair(&fit, op->version, scene->up);
    hasher_add_pair(&fit, number_bits(scene->units_per_cm), 0);
    if (binding) {
        hasher_add(&fit, shape_of(binding->result));
    }
    for (size_t i = 0; i < op->param_count; i++) {
        const mane_param *param = &op->params[i];
        if (param->flags & (MANE_PARAM_CONSTANT | MANE_PARAM_SCRIPT) &&
            read_in(param->stages, MANE_STAGE_STEP)) {
            param_hash(&fit, param, &self->at->params[i], self->frame);
        }
    }
    return hasher_result(&fit);
}

bool live_fits(const live_node *held, const task *self) {
    return hash_equal(held->fit, fit_of(self));
}

static hash128 link_identity(const node *at, size_t port, size_t link) {
    output_ref source = at->inputs[port].links[link].resolved;
    hash128 identity = hash_string(source.from->info.name);
    hash_accumulate(&identity, (hash128){port, source.port});
    return identity;
}

const mane_value *live_input_before(const task *self, size_t port, size_t link,
                                    const mane_value *now) {
    hash128 identity = link_identity(self->at, port, link);
    for (size_t i = 0; i < self->carried->inputs.count; i++) {
        const live_input *held = &self->carried->inputs.items[i];
        if (hash_equal(held->link, identity) && hash_equal(shape_of(held->value), shape_of(now))) {
            return held->value;
        }
    }
    return now;
}

void live_note_step(const task *self) {
    live_node *held = alloc_zeroed(1, sizeof *held);
    held->name = hash_string(self->at->info.name);
    held->fit = fit_of(self);
    mane_value_retain(held->state = self->result);
    for (size_t port = 0; port < self->at->info.op->input_count; port++) {
        input_span span = self->spans[port];
        for (size_t link = 0; span.samples && link < self->at->inputs[port].count; link++) {
            const edge *now = &self->edges[span.first + link * span.samples];
            const mane_value *value = task_output(now->from, now->output);
            mane_value_retain(value);
            list_push(&held->inputs, (live_input){link_identity(self->at, port, link), value});
        }
    }
    list_push(&self->graph->live->stepped, held);
}

void live_settle(mane_live *live, bool keep) {
    for (size_t i = 0; i < live->stepped.count; i++) {
        live_node *held = live->stepped.items[i];
        live_node *dropped = keep ? table_find(&live->by_name, held->name) : held;
        if (keep) {
            table_remove(&live->by_name, held->name);
            table_add(&live->by_name, held->name, held);
        }
        free_node(dropped);
    }
    live->stepped.count = 0;
    live->has_stepped |= keep;
}
