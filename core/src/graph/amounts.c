/* An amount whose expression reads attributes is computed by a node of its own, "rough/amount",
 * which is wired to an input that its owner gains. So it has keys and a place in the cache as any
 * result has, and no operator has to run expressions itself. */
#include "graph/scope.h"

#include <stdlib.h>

static size_t count_objects(const cJSON *holder) {
    size_t count = 0;
    for (const cJSON *each = holder ? holder->child : NULL; each; each = each->next) {
        count += cJSON_IsObject(each) ? 1 : 0;
    }
    return count;
}

size_t count_amount_nodes(const build *self, const cJSON *overrides) {
    size_t count = count_objects(overrides);
    for (size_t i = 0; i < self->drafts.count; i++) {
        const cJSON *item = self->drafts.items[i].item;
        count += count_objects(json_get(item, "params"));
        count += count_objects(json_get(item, "overrides"));
    }
    return count;
}

static const element_formula *formula_of(const node *owner, size_t index) {
    return owner->params[index].map ? owner->params[index].map->computed : NULL;
}

/* NULL when it is not wired. */
static const node_link *find_mapped_link(const node *owner) {
    const mane_operator *op = owner->info.op;
    for (size_t i = op->input_count; i-- > 0;) {
        if (owner->inputs[i].count && (i == 0 || op->inputs[i].flags & MANE_PORT_MAPPED)) {
            return &owner->inputs[i].links[0];
        }
    }
    return NULL;
}

static void set_arguments(arena *memory, node *at, const mane_param *amount,
                          const element_formula *computed) {
    size_t count = at->info.op->param_count;
    at->params = memcpy(arena_new(memory, param_value, count), at->registered->defaults,
                        count * sizeof(param_value));
    argument_of(at, "expr")->string = computed->text;
    argument_of(at, "expr")->on_elements = computed;
    argument_of(at, "ramped")->numbers[0] = (amount->flags & MANE_PARAM_RAMPED) != 0;
    argument_of(at, "above_min")->numbers[0] = (amount->flags & MANE_PARAM_ABOVE_MIN) != 0;
    argument_of(at, "min")->numbers[0] = param_least(amount);
    argument_of(at, "max")->numbers[0] = param_most(amount);
    argument_of(at, "length_power")->numbers[0] = length_power(amount);
}

static node_input single_link(arena *memory, node_link link) {
    return (node_input){memcpy(arena_new(memory, node_link, 1), &link, sizeof link), 1};
}

static node *add_node(build *self, node *owner, size_t index) {
    model *graph = self->graph;
    const mane_param *amount = &owner->info.op->params[index];
    node *at = &graph->nodes[graph->node_count];
    *at = (node){.registered = self->source->plugins->for_amounts,
                 .file = owner->file,
                 .line = owner->line,
                 .amount = amount->name,
                 .inputs = arena_new(&graph->memory, node_input, 2),
                 .outputs = arena_new(&graph->memory, node_output, 1)};
    at->info = (mane_node_info){.index = graph->node_count++,
                                .op = &at->registered->descriptor,
                                .stats = &at->stats,
                                .usable = true,
                                .instance = &owner->info};
    at->info.name =
        claim_added_name(graph, at, string_format("%s/%s", owner->info.name, at->amount));
    at->inputs[0] = single_link(&graph->memory, *find_mapped_link(owner));
    if (formula_of(owner, index)->reads_channels && owner->inputs[0].count) {
        at->inputs[1] = single_link(&graph->memory, owner->inputs[0].links[0]);
    }
    set_arguments(&graph->memory, at, amount, formula_of(owner, index));
    return at;
}

/* A copy with room for more. */
static void *widened(arena *memory, const void *items, size_t count, size_t added, size_t size) {
    return memcpy(arena_alloc(memory, count + added, size), items, count * size);
}

static void give_amount_inputs(build *self, node *owner, size_t added) {
    arena *memory = &self->graph->memory;
    registered_operator *own = widened(memory, owner->registered, 1, 0, sizeof *own);
    mane_operator *op = &own->descriptor;
    mane_port *ports = widened(memory, op->inputs, op->input_count, added, sizeof *ports);
    node_input *inputs = widened(memory, owner->inputs, op->input_count, added, sizeof *inputs);
    for (size_t i = 0; i < op->param_count; i++) {
        if (formula_of(owner, i)) {
            const mane_param *amount = &op->params[i];
            char *name = string_format(AMOUNT_PORT_FORMAT, amount->name);
            ports[op->input_count] = (mane_port){arena_string(memory, name), amount->label,
                                                 MANE_RECORD, "", .stages = amount->stages};
            node_link link = {.written.from = add_node(self, owner, i), .line = owner->line};
            inputs[op->input_count++] = single_link(memory, link);
            free(name);
        }
    }
    op->inputs = ports;
    owner->inputs = inputs;
    owner->registered = own;
    owner->info.op = op;
}

static void serve(build *self, node *owner) {
    size_t count = 0;
    for (size_t i = 0; i < owner->info.op->param_count; i++) {
        count += formula_of(owner, i) != NULL;
    }
    blame_node(self->found, owner);
    if (count && !find_mapped_link(owner)) {
        problem_at(self->found, owner->line,
                   "has no input whose attributes an expression can read");
    } else if (count && !self->source->plugins->for_amounts) {
        problem_at(self->found, owner->line, "needs Mane's expression plugin, which is not loaded");
    } else if (count) {
        give_amount_inputs(self, owner, count);
    }
}

void add_amount_nodes(build *self) {
    for (node *at = self->graph->nodes; at < self->graph->nodes + self->drafts.count; at++) {
        if (at->info.usable && !at->info.preset && !at->info.bypass) {
            serve(self, at);
        }
    }
}
