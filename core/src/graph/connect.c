/* Visits the nodes from upstream down: finds cycles, gives each output its type, checks each
 * link's, and routes links past the nodes that are bypassed. */
#include "graph/host_inputs.h"
#include "graph/scope.h"

#include <stdlib.h>

typedef enum visit_state { UNVISITED, ON_PATH, CONNECTED } visit_state;

/* A node on the path of the search, and its next link to follow. */
typedef struct visit {
    node *at;
    size_t input, link;
} visit;

typedef struct search {
    model *graph;
    const registry *plugins;
    problems *found;
    visit_state *states;
    LIST(visit) path;
} search;

/* NULL when a problem upstream has left it unknown. */
static const node_output *output_behind(const node_link *link) {
    const node *from = link->written.from;
    if (!from || !from->info.op || !from->outputs[link->written.port].type) {
        return NULL;
    }
    return &from->outputs[link->written.port];
}

static void connect_link(search *self, const node *to, const mane_port *port, node_link *link) {
    const node_output *output = output_behind(link);
    const node *from = link->written.from;
    if (!output) {
        return;
    }
    mane_link_info info = {from->info.name, from->info.op->outputs[link->written.port].name,
                           to->info.name, port->name, output->type->descriptor.name};
    text why_not = {0};
    link->resolved = resolve_output(link->written, &why_not);
    if (!link->resolved.from) {
        problem_at(self->found, link->line, "input \"%s\": %s", port->name, why_not.chars);
    } else if (!type_fits(output->type, port->type)) {
        problem_at(self->found, link->line,
                   "input \"%s\" takes the type %s, but \"%s.%s\" gives %s", port->name, port->type,
                   info.from_node, info.from_port, info.type);
    }
    if (link->resolved.from && !to->info.preset && !to->amount) {
        link->resolved.from->consumer_count++;
    }
    free(why_not.chars);
    list_push(&self->graph->links, info);
}

/* The link that an output hands on, or NULL. */
static const node_link *passed_link(const node *at, const mane_port *output) {
    const mane_operator *op = at->info.op;
    if (!output->passes) {
        return NULL;
    }
    const node_input *input = &at->inputs[find_port(op->inputs, op->input_count, output->passes)];
    return input->count ? &input->links[0] : NULL;
}

static void connect_output(search *self, node *at, uint32_t index) {
    const mane_port *port = &at->info.op->outputs[index];
    node_output *output = &at->outputs[index];
    const node_link *passed = passed_link(at, port);
    const char *type = is_host_input(at) ? host_input_text(at, "type") : port->type;
    if (passed && (at->info.bypass || !port->type)) {
        const node_output *source = output_behind(passed);
        output->type = source && passed->resolved.from ? source->type : NULL;
    } else if (type && !(output->type = registry_find_type(self->plugins, type))) {
        problem_at(self->found, at->line, "output \"%s\" has the type %s, which no plugin offers",
                   port->name, type);
    }
    if (!at->info.bypass) {
        output->resolved = (output_ref){at, index};
    } else if (passed) {
        output->resolved = passed->resolved;
    }
}

static void inherit_problems(node *at, const node_link *link) {
    const node *from = responsible_for(link->written);
    if (at->info.usable && !from->info.usable) {
        at->info.usable = false;
        at->faulty_upstream = from->faulty_upstream ? from->faulty_upstream : from;
    }
}

/* The input of its name, or else the first that takes its type. */
static const char *choose_passed(const mane_operator *op, const char *output,
                                 const value_type *type) {
    if (find_port(op->inputs, op->input_count, output) >= 0) {
        return output;
    }
    for (size_t i = 0; i < op->input_count; i++) {
        if (type_fits(type, op->inputs[i].type)) {
            return op->inputs[i].name;
        }
    }
    return NULL;
}

/* An instance's output is that of a node inside it, and only now is its type known. */
static void expose_output(search *self, node *at, uint32_t index) {
    const mane_operator *op = at->info.op;
    mane_port *port = (mane_port *)&op->outputs[index];
    node_input *shown = &at->inputs[op->input_count + index];
    const node_output *source = shown->count ? output_behind(shown->links) : NULL;
    if (shown->count) {
        self->found->preset_file = at->info.preset;
        connect_link(self, at, &(mane_port){.name = port->name, .type = "*"}, shown->links);
        blame_node(self->found, at);
        inherit_problems(at, shown->links);
    }
    if (source && shown->links->resolved.from) {
        port->type = source->type->descriptor.name;
        port->passes = choose_passed(op, port->name, source->type);
        if (at->info.bypass) {
            connect_output(self, at, index);
        } else {
            at->outputs[index].type = source->type;
            at->outputs[index].resolved = shown->links->resolved;
        }
    }
}

static void connect_node(search *self, node *at) {
    const mane_operator *op = at->info.op;
    for (size_t i = 0; i < op->input_count; i++) {
        for (size_t link = 0; link < at->inputs[i].count; link++) {
            connect_link(self, at, &op->inputs[i], &at->inputs[i].links[link]);
            inherit_problems(at, &at->inputs[i].links[link]);
        }
    }
    bool can_bypass = op->output_count == 0;
    for (uint32_t i = 0; i < op->output_count; i++) {
        (at->info.preset ? expose_output : connect_output)(self, at, i);
        route_to_replacement(&at->outputs[i]);
        can_bypass |= at->info.preset && !op->outputs[i].type; /* unknown, after a problem */
        can_bypass |= op->outputs[i].passes != NULL;
    }
    if (at->info.bypass && !can_bypass) {
        problem_at(self->found, at->line, "cannot be bypassed: %s has no input to pass on",
                   op->name);
        memset(at->outputs, 0, op->output_count * sizeof *at->outputs);
    }
}

static void report_cycle(search *self, const node_link *link) {
    enum { MOST_NAMED = 12 };
    text names = {0};
    text_add(&names, link->written.from->info.name);
    for (size_t i = self->path.count, named = 0; i-- > 0; named++) {
        const node *at = self->path.items[i].at;
        text_addf(&names, " -> %s", named < MOST_NAMED ? at->info.name : "...");
        if (at == link->written.from || named == MOST_NAMED) {
            break;
        }
    }
    problem_at(self->found, link->line, "its links form a cycle: %s; remove one of them",
               names.chars);
    free(names.chars);
}

/* Moves on to a link that is left to follow, if there is one. */
static bool find_link(visit *top) {
    for (; top->input < count_inputs(top->at); top->input++, top->link = 0) {
        if (top->link < top->at->inputs[top->input].count) {
            return true;
        }
    }
    return false;
}

static void enter(search *self, node *at) {
    if (self->states[at->info.index] == UNVISITED) {
        self->states[at->info.index] = ON_PATH;
        list_push(&self->path, (visit){.at = at});
    }
}

static void advance(search *self) {
    visit *top = &self->path.items[self->path.count - 1];
    blame_node(self->found, top->at);
    if (!find_link(top)) {
        if (top->at->info.op) {
            connect_node(self, top->at);
        }
        self->states[top->at->info.index] = CONNECTED;
        self->path.count--;
        return;
    }
    const node_link *link = &top->at->inputs[top->input].links[top->link++];
    if (self->states[link->written.from->info.index] == ON_PATH) {
        if (top->input >= top->at->info.op->input_count) {
            self->found->preset_file = top->at->info.preset;
        }
        self->found->muted |= top->at->amount != NULL; /* its owner has the same link */
        report_cycle(self, link);
    } else {
        enter(self, link->written.from);
    }
}

void connect_nodes(model *graph, const registry *plugins, problems *found) {
    search self = {.graph = graph,
                   .plugins = plugins,
                   .found = found,
                   .states = alloc_zeroed(graph->node_count, sizeof(visit_state))};
    for (size_t i = 0; i < graph->node_count; i++) {
        enter(&self, &graph->nodes[i]);
        while (self.path.count) {
            advance(&self);
        }
    }
    free(self.states);
    free(self.path.items);
}
