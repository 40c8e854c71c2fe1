/* A key stands for all that a task's result may depend on. It holds neither the node's name nor
 * where the graph lies, so equal work has equal keys in any graph and on any machine. */
#include "engine.h"

#include <stdlib.h>

/* Rises when the engine itself would compute another result from the same inputs. */
enum { KEY_FORMAT = 1 };

hash128 graph_file_hash(mane_graph *graph, const char *path) {
    hash128 name = hash_string(path);
    hash128 *known = table_find(&graph->file_hashes, name);
    if (!known) {
        known = alloc_zeroed(1, sizeof *known);
        /* A file that cannot be read is keyed as such. The operator reports it if it matters. */
        if (hash_file(path, known) != 0) {
            *known = (hash128){0};
        }
        table_add(&graph->file_hashes, name, known);
    }
    return *known;
}

void graph_forget_files(mane_graph *graph) {
    for (size_t i = 0; i < graph->file_hashes.capacity; i++) {
        free(graph->file_hashes.slots[i].item);
    }
    table_free(&graph->file_hashes);
}

static bool is_read_path(const mane_param *param) {
    return param->kind == MANE_PATH && !(param->flags & MANE_PARAM_OUTPUT);
}

static void add_param(hasher *key, mane_graph *graph, const node *at, size_t index, double frame) {
    const mane_param *param = &at->info.op->params[index];
    const param_value *value = &at->params[index];
    param_hash(key, param, value, frame);
    if (is_read_path(param) && value->string[0]) {
        char *path = param_path_at(value, frame);
        hasher_add(key, graph_file_hash(graph, path));
        free(path);
    }
    if (value->is_sequence) {
        hasher_add_pair(key, number_bits(frame), 0);
    }
}

static bool changes(const param_value *value) {
    return value->keys || value->is_sequence;
}

static hash128 constant_key(mane_graph *graph, const node *at, stage which) {
    const mane_operator *op = at->info.op;
    const mane_scene *scene = &graph->model->scene;
    hasher key = {0};
    hasher_add_pair(&key, KEY_FORMAT, which);
    hasher_add(&key, at->registered->from->code);
    hasher_add(&key, hash_string(op->name));
    hasher_add_pair(&key, op->version, scene->up);
    hasher_add_pair(&key, number_bits(scene->fps), number_bits(scene->units_per_cm));
    hasher_add_pair(&key, number_bits(scene->first_frame), number_bits(scene->rest_frame));
    hasher_add_pair(&key, number_bits(scene->density), 0);
    for (size_t i = 0; i < op->input_count; i++) {
        if (read_in(op->inputs[i].stages, stage_bit(which))) {
            hasher_add_pair(&key, i, at->inputs[i].count);
        }
    }
    return hasher_result(&key);
}

/* A parameter adds a term to a sum, so that the constant ones are summed once, and a keyed one
 * gives the same key as a plain one of the same value. Keying frame 30 then keeps frames 1 to 29.
 */
static void sum_param(hash128 *sum, mane_graph *graph, const node *at, size_t index, double frame) {
    hasher term = {0};
    hasher_add_pair(&term, index, 0);
    add_param(&term, graph, at, index, frame);
    hash128 hash = hasher_result(&term);
    sum->low += hash.low;
    sum->high += hash.high;
}

void memo_prepare(mane_graph *graph, const node *at) {
    node_memo *memo = memo_of(graph, at);
    const mane_operator *op = at->info.op;
    if (memo->ready) {
        return;
    }
    memo->ready = true;
    for (uint32_t i = 0; i < op->param_count; i++) {
        if (changes(&at->params[i])) {
            list_push(&memo->changing_params, i);
        }
    }
    const bool has_key[STAGE_COUNT] = {op->bind != NULL, op->step != NULL, op->evaluate != NULL};
    for (stage which = 0; which < STAGE_COUNT; which++) {
        if (!has_key[which]) {
            continue;
        }
        memo->constant_keys[which] = constant_key(graph, at, which);
        for (size_t i = 0; i < op->param_count; i++) {
            if (!changes(&at->params[i]) && read_in(op->params[i].stages, stage_bit(which))) {
                sum_param(&memo->constant_keys[which], graph, at, i, 0);
            }
        }
    }
}

void memo_free(node_memo *memo) {
    free(memo->changing_params.items);
    free(memo->state_keys.items);
    arena_free(&memo->memory);
    *memo = (node_memo){0};
}

static void add_params(hasher *key, task *self) {
    const node_memo *memo = memo_of(self->graph, self->at);
    hash128 sum = memo->constant_keys[self->stage];
    for (size_t i = 0; i < memo->changing_params.count; i++) {
        uint32_t index = memo->changing_params.items[i];
        if (read_in(self->at->info.op->params[index].stages, stage_bit(self->stage))) {
            sum_param(&sum, self->graph, self->at, index, self->frame);
            self->varies = true;
        }
    }
    hasher_add(key, sum);
}

static void add_edges(hasher *key, task *self) {
    for (size_t i = 0; i < self->edge_count; i++) {
        const edge *link = &self->edges[i];
        if (link->from) {
            hasher_add(key, link->from->key);
            hasher_add_pair(key, i, link->output);
            self->varies |= link->from->varies;
        }
    }
    for (size_t i = 0; self->declared->inputs && i < self->at->info.op->input_count; i++) {
        hasher_add_pair(key, self->spans[i].first, self->spans[i].samples);
    }
}

static void remember_key(const task *self) {
    node_memo *memo = memo_of(self->graph, self->at);
    if (self->stage == STAGE_STEP && self->steps == memo->state_keys.count) {
        list_push(&memo->state_keys, self->key);
    } else if (!self->varies) {
        memo->key_known[self->stage] = true;
        memo->known_keys[self->stage] = self->key;
    }
}

void task_derive_key(task *self) {
    bool timed = self->declared->needs_time || self->at->info.op->step;
    self->varies = timed || self->declared->for_one_frame;
    hasher key = {0};
    add_params(&key, self);
    add_edges(&key, self);
    hasher_add(&key, self->declared->needs);
    if (timed && self->stage != STAGE_BIND) {
        hasher_add_pair(&key, number_bits(self->frame), number_bits(self->blend));
    }
    self->key = hasher_result(&key);
    self->varies &= self->stage != STAGE_BIND;
    remember_key(self);
}

bool task_recall_key(task *self) {
    const node_memo *memo = memo_of(self->graph, self->at);
    if (self->stage == STAGE_STEP && self->steps < memo->state_keys.count) {
        self->key = memo->state_keys.items[self->steps];
        self->varies = true;
        return true;
    }
    self->key = memo->known_keys[self->stage];
    return memo->key_known[self->stage];
}
