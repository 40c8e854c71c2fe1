#include "graph/model.h"

#include "nearest.h"

#include <stdlib.h>

void blame_node(problems *found, node *at) {
    found->node = at ? at->info.name : NULL;
    found->usable = at ? &at->info.usable : NULL;
    found->preset_file = at && at->info.instance ? at->file : NULL;
    found->muted = at && at->muted;
    while (at && at->info.instance) {
        at = (node *)at->info.instance;
    }
    found->owner = at ? at->info.name : NULL;
    found->owner_line = at ? at->line : 0;
}

bool is_in_bypassed_preset(const node *at) {
    const mane_node_info *outer = at->info.instance;
    while (outer && !outer->bypass) {
        outer = outer->instance;
    }
    return outer != NULL;
}

const node **list_upstream(const model *graph, const node *from, size_t *count) {
    const node **found = alloc_zeroed(graph->node_count, sizeof(const node *));
    bool *is_found = alloc_zeroed(graph->node_count, sizeof *is_found);
    found[0] = from;
    *count = 1;
    for (size_t next = 0; next < *count; next++) {
        const node *at = found[next];
        for (size_t port = 0; port < at->info.op->input_count; port++) {
            for (size_t i = 0; i < at->inputs[port].count; i++) {
                const node *source = at->inputs[port].links[i].resolved.from;
                if (source && !is_found[source->info.index]) {
                    is_found[source->info.index] = true;
                    found[(*count)++] = source;
                }
            }
        }
    }
    free(is_found);
    return found;
}

void model_free(model *graph) {
    if (graph) {
        free(graph->links.items);
        free(graph->tolerated.items);
        free(graph->preset_files.items);
        table_free(&graph->names.nodes);
        arena_free(&graph->memory);
        free(graph);
    }
}

node *find_node_in(const model *graph, const name_space *names, const char *name, text *why_not) {
    node *found = table_find(&names->nodes, hash_string(name));
    if (!found && why_not) {
        nearest_name search = {.wrong = name};
        size_t skipped = strlen(names->prefix);
        for (size_t i = 0; i < graph->node_count; i++) {
            if (strncmp(graph->nodes[i].info.name, names->prefix, skipped) == 0) {
                nearest_offer(&search, graph->nodes[i].info.name + skipped);
            }
        }
        text_addf(why_not, "there is no node \"%s\"%s", name, nearest_advice(&search));
    }
    return found;
}

node *model_find_node(const model *graph, const char *name, text *why_not) {
    return find_node_in(graph, &graph->names, name, why_not);
}

/* `port` is NULL for the first output. Any port is accepted on a node with an unknown operator. */
static output_ref find_output_of(node *from, const char *port, text *why_not) {
    const mane_operator *op = from->info.op;
    int index = op && port ? find_port(op->outputs, op->output_count, port) : 0;
    if (!op || (index >= 0 && op->output_count)) {
        return (output_ref){from, (uint32_t)index};
    }
    if (why_not && !op->output_count) {
        text_addf(why_not, "node \"%s\" (%s) is a sink, and has no outputs", from->info.name,
                  op->name);
    } else if (why_not) {
        nearest_name search = {.wrong = port};
        for (size_t i = 0; i < op->output_count; i++) {
            nearest_offer(&search, op->outputs[i].name);
        }
        text_addf(why_not, "node \"%s\" (%s) has no output \"%s\"%s", from->info.name, op->name,
                  port, nearest_advice(&search));
    }
    return (output_ref){0};
}

output_ref find_output_in(const model *graph, const name_space *names, const char *name,
                          text *why_not) {
    /* A node's name may hold dots, so the whole is tried first. */
    const char *dot = strrchr(name, '.');
    node *from = find_node_in(graph, names, name, dot ? NULL : why_not);
    const char *port = NULL;
    if (!from && dot) {
        char *node_name = string_format("%.*s", (int)(dot - name), name);
        from = find_node_in(graph, names, node_name, why_not);
        port = dot + 1;
        free(node_name);
    }
    return from ? find_output_of(from, port, why_not) : (output_ref){0};
}

output_ref model_find_output(const model *graph, const char *name, text *why_not) {
    return find_output_in(graph, &graph->names, name, why_not);
}

const node *responsible_for(output_ref written) {
    const node_output *output = written.from->info.op ? &written.from->outputs[written.port] : NULL;
    return output && output->replacement && output->type ? output->replacement : written.from;
}

const char *claim_added_name(model *graph, node *at, char *wanted) {
    while (table_add(&graph->names.nodes, hash_string(wanted), at)) {
        char *longer = string_format("%s~%zu", wanted, at->info.index);
        free(wanted);
        wanted = longer;
    }
    const char *kept = arena_string(&graph->memory, wanted);
    free(wanted);
    return kept;
}

param_value *argument_of(const node *at, const char *name) {
    return &at->params[find_param(at->info.op->params, at->info.op->param_count, name)];
}

bool check_usable(const node *at, text *why_not) {
    if (!at->info.usable) {
        const node *faulty = at->faulty_upstream ? at->faulty_upstream : at;
        text_addf(why_not, "node \"%s\" has a problem; mend that first", faulty->info.name);
    }
    return at->info.usable;
}

output_ref resolve_output(output_ref written, text *why_not) {
    const node *from = written.from;
    output_ref resolved = from->outputs[written.port].resolved;
    if (!resolved.from) {
        text_addf(why_not, "node \"%s\" is bypassed, and has no input to pass on as \"%s\"",
                  from->info.name, from->info.op->outputs[written.port].name);
    }
    return resolved;
}
