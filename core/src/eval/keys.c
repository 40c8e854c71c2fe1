/* A key hashes all that a task's result may depend on. It leaves out the node's name and the
 * graph's path, so equal work has equal keys in any graph and on any machine. */
#include "eval/keys.h"

#include <stdlib.h>

static bool changes(const param_value *value) {
    return param_is_animated(value) || value->is_sequence;
}

/* A type's callbacks, such as its interpolation, may shape the result too. */
static void add_type_code(hasher *key, const value_type *type) {
    for (; type; type = type->base) {
        hasher_add(key, type->code);
    }
}

static void add_code(hasher *key, const node *at) {
    hasher_add(key, hash_string(MANE_VERSION));
    hasher_add(key, at->registered->from->code);
    for (size_t i = 0; i < at->info.op->output_count; i++) {
        add_type_code(key, at->outputs[i].type);
    }
}

static hash128 constant_key(const mane_graph *graph, const node *at, stage which) {
    const mane_operator *op = at->info.op;
    const mane_scene *scene = &graph->model->scene;
    hasher key = {0};
    if (!graph->recipe_version) {
        add_code(&key, at);
    }
    hasher_add(&key, hash_string(op->name));
    hasher_add_pair(&key, op->version, which);
    hasher_add_pair(&key, number_bits(scene->fps), number_bits(scene->units_per_cm));
    hasher_add_pair(&key, number_bits(scene->first_frame), number_bits(scene->rest_frame));
    hasher_add_pair(&key, number_bits(graph->usual_density), scene->up);
    for (size_t i = 0; i < op->input_count; i++) {
        if (at->inputs[i].count) {
            hasher_add(&key, hash_string(op->inputs[i].name));
            hasher_add_pair(&key, at->inputs[i].count, 0);
        }
    }
    return hasher_result(&key);
}

/* Where the files that go into a key are listed. */
typedef struct file_log {
    arena *memory;
    file_use **uses;
} file_log;

/* A recipe has a file's contents but not its path, so a shot can move without its bakes going
 * stale. */
static void add_path(hasher *term, mane_graph *graph, const node *at, size_t index, double frame,
                     file_log log) {
    const param_value *value = &at->params[index];
    const mane_param *param = &at->info.op->params[index];
    if (!graph->recipe_version) {
        hasher_add(term, hash_string(value->from_graph ? value->from_graph : value->string));
    }
    if (!(param->flags & MANE_PARAM_OUTPUT)) {
        char *path = param_path_at(value, frame);
        file_request wanted = {path, !(param->flags & MANE_PARAM_UNHASHED), value->is_sequence};
        /* The operator fails when it asks for a path that is refused. */
        char *refusal = guard_refusal(graph->source.guard, param_access(param), path);
        hasher_add(term, refusal ? hash_string(refusal)
                                 : use_input_file(graph, wanted, log.memory, log.uses));
        free(refusal);
        free(path);
    }
    hasher_add_pair(term, value->is_sequence ? number_bits(frame) : 0, 0);
}

/* The parameters' hashes are summed, so the constant ones need summing only once. A keyframed one
 * adds the same term as a plain one of that value, so a keyframe at 30 keeps frames 1 to 29 cached.
 * One at its default adds nothing, so recipes stay the same when an operator gains a parameter. */
static void sum_param(hash128 *sum, mane_graph *graph, const node *at, size_t index, double frame,
                      file_log log) {
    const mane_param *param = &at->info.op->params[index];
    const param_value *value = &at->params[index];
    bool names_file = param->kind == MANE_PATH && value->string[0];
    param_value fallback = at->registered->defaults[index];
    param_fit_default(param, &graph->model->scene, &fallback);
    if (!names_file && param_equals(param, value, frame, &fallback)) {
        return;
    }
    hasher term = {0};
    hasher_add(&term, hash_string(param->name));
    if (names_file) {
        add_path(&term, graph, at, index, frame, log);
    } else {
        param_hash(&term, param, value, frame);
    }
    hash_accumulate(sum, hasher_result(&term));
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
    file_log log = {&memo->memory, &memo->files};
    bool whole = at->reads_whole_sequences && !graph->recipe_version;
    hash128 sequences = whole ? use_whole_sequences(graph, at) : (hash128){0};
    const bool has_key[STAGE_COUNT] = {op->bind != NULL, op->step != NULL, op->evaluate != NULL};
    for (stage which = 0; which < STAGE_COUNT; which++) {
        if (!has_key[which]) {
            continue;
        }
        memo->constant_keys[which] = constant_key(graph, at, which);
        for (size_t i = 0; i < op->param_count; i++) {
            if (!changes(&at->params[i]) && read_in(op->params[i].stages, stage_bit(which))) {
                sum_param(&memo->constant_keys[which], graph, at, i, 0, log);
            }
        }
        hash_accumulate(&memo->constant_keys[which], sequences);
    }
}

static bool changes_next(const task *self, size_t index) {
    const mane_param *param = &self->at->info.op->params[index];
    const param_value *value = &self->at->params[index];
    param_value next = *value;
    param_numbers_at(param, value, self->frame + self->graph->frame_step, next.numbers);
    return value->is_sequence || !param_equals(param, value, self->frame, &next);
}

static void add_params(hasher *key, task *self) {
    const node_memo *memo = memo_of(self->graph, self->at);
    hash128 sum = memo->constant_keys[self->stage];
    file_log log = {&self->graph->work.memory, &self->files};
    for (size_t i = 0; i < memo->changing_params.count; i++) {
        uint32_t index = memo->changing_params.items[i];
        if (read_in(self->at->info.op->params[index].stages, stage_bit(self->stage))) {
            sum_param(&sum, self->graph, self->at, index, self->frame, log);
            self->varies = true;
            self->fleeting |= self->graph->one_pass && changes_next(self, index);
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
            self->fleeting |= link->from->fleeting;
            self->live |= link->from->live;
        }
    }
}

/* Hashes which edges belong to which input. An unwired input adds nothing, so recipes stay the same
 * when an operator gains one. Recipes of versions 1 and 2 count every input that the operator had
 * then. */
static void add_spans(hasher *key, const task *self) {
    const mane_operator *op = self->at->info.op;
    size_t counted = 0;
    if (has_early_recipes(self->graph)) {
        counted = strcmp(op->name, "animation_cache") == 0 ? 1 : op->input_count;
    }
    for (size_t i = 0; self->declared->inputs && i < op->input_count; i++) {
        if (i < counted || self->at->inputs[i].count) {
            hasher_add_pair(key, self->spans[i].first, self->spans[i].samples);
        }
    }
}

/* Every key holds the usual density: 1, or in a recipe the bake's. A task that reads the scene's
 * density adds it too, if it differs. So a preview does not change the other tasks' keys, and a
 * recipe at the bake's density is the same in every version. */
static void add_density(hasher *key, const task *self) {
    double density = self->graph->model->scene.density;
    if (density != self->graph->usual_density && reads_density(self->at->info.op, self->declared)) {
        hasher_add_pair(key, hash_string("density").low, number_bits(density));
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
    bool timed = self->declared->needs_time || simulates(self->at->info.op, self->declared);
    self->varies = timed || self->declared->for_one_frame;
    self->fleeting = timed;
    hasher key = {0};
    add_params(&key, self);
    add_edges(&key, self);
    add_spans(&key, self);
    hasher_add(&key, self->declared->needs);
    add_density(&key, self);
    if (timed && self->stage != STAGE_BIND) {
        hasher_add_pair(&key, number_bits(self->frame), number_bits(self->blend));
    }
    if (is_live_step(self)) {
        hasher_add_pair(&key, hash_string("live").low, self->at->info.index);
        self->live = true;
    }
    self->key = hasher_result(&key);
    key_edit(self);
    self->varies &= self->stage != STAGE_BIND;
    self->fleeting &= self->stage != STAGE_BIND;
    if (!self->live && !self->graph->work.failure) {
        remember_key(self);
    }
}

bool task_recall_key(task *self) {
    const node_memo *memo = memo_of(self->graph, self->at);
    if (is_live_step(self)) {
        return false;
    }
    if (self->stage == STAGE_STEP && self->steps < memo->state_keys.count) {
        self->key = memo->state_keys.items[self->steps];
        self->varies = self->fleeting = true;
        return true;
    }
    self->key = memo->known_keys[self->stage];
    return memo->key_known[self->stage];
}
