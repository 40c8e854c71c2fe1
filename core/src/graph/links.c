/* The "inputs" of a node, as they are written. */
#include "graph/model.h"
#include "util/nearest.h"

#include <stdlib.h>

static void read_link(const model *graph, node_input *input, const char *port, const cJSON *item,
                      problems *found) {
    if (!cJSON_IsString(item)) {
        found->subject = port;
        json_mismatch(found, item, "a link, \"node\" or \"node.port\"");
        found->subject = NULL;
        return;
    }
    text why_not = {0};
    output_ref written =
        model_find_output(graph, item->valuestring, problems_overflow(found) ? NULL : &why_not);
    if (written.from) {
        input->links[input->count++] = (node_link){.written = written, .line = json_line(item)};
    } else {
        problem_at(found, json_line(item), "input \"%s\": %s", port,
                   why_not.chars ? why_not.chars : "");
    }
    free(why_not.chars);
}

static void read_input(model *graph, node *self, size_t index, const cJSON *item, problems *found) {
    const mane_port *port = &self->info.op->inputs[index];
    node_input *input = &self->inputs[index];
    bool is_list = item && cJSON_IsArray(item);
    size_t count = is_list ? (size_t)cJSON_GetArraySize(item) : item != NULL;
    input->links = arena_new(&graph->memory, node_link, count);
    if (is_list && !(port->flags & MANE_PORT_LIST)) {
        problem_at(found, json_line(item), "input \"%s\" takes one link, not a list", port->name);
    } else if (count == 0 && !(port->flags & MANE_PORT_OPTIONAL)) {
        problem_at(found, self->line, "%s needs a link to its input \"%s\" (%s)",
                   self->info.op->name, port->name, port->type);
    } else if (is_list) {
        for (const cJSON *link = item->child; link; link = link->next) {
            read_link(graph, input, port->name, link, found);
        }
    } else if (item) {
        read_link(graph, input, port->name, item, found);
    }
}

static void check_input_names(const mane_operator *op, const cJSON *given, problems *found) {
    json_check_duplicates(found, given, "input");
    for (const cJSON *member = given->child; member; member = member->next) {
        if (find_port(op->inputs, op->input_count, member->string) < 0) {
            nearest_name search = {.wrong = member->string};
            for (size_t i = 0; i < op->input_count; i++) {
                nearest_offer(&search, op->inputs[i].name);
            }
            problem_at(found, json_line(member), "%s has no input \"%s\"%s", op->name,
                       member->string, nearest_advice(&search));
        }
    }
}

void read_links(model *graph, node *self, const cJSON *item, problems *found) {
    const mane_operator *op = self->info.op;
    if (!op) {
        return;
    }
    if (cJSON_IsObject(item)) {
        check_input_names(op, item, found);
    } else if (item) {
        problem_at(found, json_line(item), "\"inputs\" must be an object");
        return;
    }
    for (size_t i = 0; i < op->input_count; i++) {
        read_input(graph, self, i, json_get(item, op->inputs[i].name), found);
    }
}
