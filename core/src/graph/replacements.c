/* A host may replace any output by a value of its own: see mane_graph_options. Each such output
 * gets an `input` node, which connect.c then routes the links to. */
#include "graph/host_inputs.h"
#include "graph/scope.h"

#include <stdlib.h>

static node *add_input_node(build *self, const registered_operator *input, const char *name,
                            const node *replaced) {
    model *graph = self->graph;
    node *at = &graph->nodes[graph->node_count];
    size_t param_count = input->descriptor.param_count;
    *at = (node){.registered = input,
                 .file = replaced->file,
                 .line = replaced->line,
                 .params = memcpy(arena_new(&graph->memory, param_value, param_count),
                                  input->defaults, param_count * sizeof(param_value)),
                 .outputs = arena_new(&graph->memory, node_output, 1)};
    at->info = (mane_node_info){.index = graph->node_count++,
                                .op = &input->descriptor,
                                .stats = &at->stats,
                                .usable = true};
    at->info.name = claim_added_name(graph, at, string_format("(%s)", name));
    *argument_of(at, "name") = (param_value){.is_set = true, .string = name};
    const char *bake = self->source->replacement_bake;
    if (bake[0]) {
        *argument_of(at, "path") =
            (param_value){.is_set = true, .string = bake, .folder = "", .from_graph = bake};
    }
    return at;
}

static void replace_output(build *self, const char *name, text *why_not) {
    const registry *plugins = self->source->plugins;
    const registered_operator *input = registry_find_operator(plugins, INPUT_OPERATOR, 1, why_not);
    output_ref output = input ? model_find_output(self->graph, name, why_not) : (output_ref){0};
    if (!output.from || !output.from->info.op) {
        return;
    }
    node **replacement = &output.from->outputs[output.port].replacement;
    if (*replacement) {
        text_add(why_not, "it is named twice");
        return;
    }
    *replacement = add_input_node(self, registry_prefer_own(plugins, input), name, output.from);
}

void add_replacements(build *self) {
    blame_node(self->found, NULL);
    for (size_t i = 0; i < self->source->replaced.count; i++) {
        const char *name = self->source->replaced.items[i];
        text why_not = {0};
        replace_output(self, name, &why_not);
        if (why_not.chars) {
            problem_at(self->found, 0, "cannot replace \"%s\": %s", name, why_not.chars);
        }
        free(why_not.chars);
    }
}

void route_to_replacement(node_output *output) {
    if (output->replacement && output->type) {
        argument_of(output->replacement, "type")->string = output->type->descriptor.name;
        output->resolved = (output_ref){output->replacement, 0};
    }
}
