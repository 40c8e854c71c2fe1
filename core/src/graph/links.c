/* The "inputs" of a node, as they are written. */
#include "graph/scope.h"
#include "nearest.h"

#include <stdlib.h>

typedef struct wiring {
    build *work;
    const scope *in;  /* the file that the links are written in */
    const char *side; /* "input", or "output" of an interface */
    const mane_port *port;
    LIST(node_link) links;
} wiring;

/* Which of the file's inputs "$name" is, or -1. */
static int find_interface_input(const scope *file, const char *name) {
    const mane_operator *interface = file->interface;
    return name[0] == '$' ? find_port(interface->inputs, interface->input_count, name + 1) : -1;
}

/* "$name" stands for all that is wired to that input of the instance, which may be nothing. */
static bool pass_links(wiring *self, int index, const cJSON *item) {
    problems *found = self->work->found;
    if (!self->in->instance) {
        return self->in->interface->inputs[index].flags & MANE_PORT_OPTIONAL ||
               problem_at(found, json_line(item),
                          "%s \"%s\": %s has a link only when this file is used as a preset",
                          self->side, self->port->name, item->valuestring);
    }
    const node_input *outer = &self->in->instance->inputs[index];
    if ((self->work->passed_links += outer->count) > MAX_PASSED_LINKS) {
        return problem_at(found, json_line(item),
                          "presets hand on more links than the limit of 1,000,000");
    }
    for (size_t i = 0; i < outer->count; i++) {
        list_push(&self->links,
                  (node_link){.written = outer->links[i].written, .line = json_line(item)});
    }
    return true;
}

static void explain_missing_input(const scope *file, const char *name, text *why_not) {
    nearest_name search = {.wrong = name + 1};
    for (size_t i = 0; i < file->interface->input_count; i++) {
        nearest_offer(&search, file->interface->inputs[i].name);
    }
    why_not->length = 0;
    text_addf(why_not, "the interface has no input \"%s\"%s", name + 1, nearest_advice(&search));
}

static bool read_link(wiring *self, const cJSON *item) {
    problems *found = self->work->found;
    if (!cJSON_IsString(item)) {
        found->subject = self->port->name;
        json_mismatch(found, item, "a link, \"node\" or \"node.port\"");
        found->subject = NULL;
        return false;
    }
    const char *name = item->valuestring;
    int passed = find_interface_input(self->in, name);
    if (passed >= 0) {
        return pass_links(self, passed, item);
    }
    text why_not = {0};
    output_ref source = find_output_in(self->work->graph, self->in->names, name,
                                       problems_overflow(found) ? NULL : &why_not);
    if (!source.from && name[0] == '$' && self->in->interface->input_count) {
        explain_missing_input(self->in, name, &why_not);
    }
    if (source.from) {
        list_push(&self->links, (node_link){.written = source, .line = json_line(item)});
    } else {
        problem_at(found, json_line(item), "%s \"%s\": %s", self->side, self->port->name,
                   why_not.chars ? why_not.chars : "");
    }
    free(why_not.chars);
    return source.from != NULL;
}

/* False when there is no link, and no problem that says why. */
static bool read_port(wiring self, const cJSON *item, node_input *input) {
    bool is_list = item && cJSON_IsArray(item);
    bool takes_list = self.port->flags & MANE_PORT_LIST;
    bool sound = !item || is_list || read_link(&self, item);
    for (const cJSON *link = is_list && takes_list ? item->child : NULL; link; link = link->next) {
        sound &= read_link(&self, link);
    }
    if (item && !takes_list && (is_list || self.links.count > 1)) {
        sound = problem_at(self.work->found, json_line(item),
                           "%s \"%s\" takes one link, not a list", self.side, self.port->name);
    }
    input->links = arena_new(&self.work->graph->memory, node_link, self.links.count);
    for (; input->count < self.links.count; input->count++) {
        input->links[input->count] = self.links.items[input->count];
    }
    free(self.links.items);
    return input->count || !sound;
}

static void read_outputs(build *self, node *at, const scope *inner) {
    const mane_operator *op = at->info.op;
    const cJSON *outputs = json_get(json_get(inner->root, "interface"), "outputs");
    read_in_file(self->found, inner);
    for (size_t i = 0; i < op->output_count; i++) {
        const cJSON *item = json_get(outputs, op->outputs[i].name);
        wiring port = {.work = self, .in = inner, .side = "output", .port = &op->outputs[i]};
        if (!read_port(port, item, &at->inputs[op->input_count + i]) && at->info.usable) {
            problem_at(self->found, json_line(item), "output \"%s\" is an input that has no link",
                       op->outputs[i].name);
        }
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

void read_links(build *self, node *at, const draft *from) {
    const mane_operator *op = at->info.op;
    const cJSON *given = json_get(from->item, "inputs");
    if (!op) {
        return;
    }
    if (cJSON_IsObject(given)) {
        check_input_names(op, given, self->found);
    } else if (given) {
        problem_at(self->found, json_line(given), "\"inputs\" must be an object");
        return;
    }
    for (size_t i = 0; i < op->input_count; i++) {
        const mane_port *port = &op->inputs[i];
        wiring input = {.work = self, .in = from->in, .side = "input", .port = port};
        if (!read_port(input, json_get(given, port->name), &at->inputs[i]) &&
            !(port->flags & MANE_PORT_OPTIONAL)) {
            problem_at(self->found, at->line, "%s needs a link to its input \"%s\" (%s)", op->name,
                       port->name, port->type);
        }
    }
    if (from->inner) {
        read_outputs(self, at, from->inner);
    }
}
