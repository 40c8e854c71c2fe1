/* The graph around the operator under test. Inputs of the built-in types come from the nodes below;
 * one of any other type comes from an operator that makes it. */
#include "alloc.h"
#include "describe.h"
#include "files.h"
#include "json_tree.h"
#include "plugin/plugin.h"
#include "string_list.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SOURCE_DEPTH = 4 };

/* A sphere that turns and swells, with roots and hair on it; and awkward geometry from files. */
static const char sources[] =
    "{'mane': 1, 'scene': {'frames': [1, 4]}, 'nodes': {"
    "'~ball': {'op': 'primitive', 'params': {'size': 8, 'segments': 8}},"
    "'~mesh': {'op': 'transform', 'inputs': {'geometry': '~ball'}, 'params': {"
    "  'rotate': {'keys': [[1, [0, 0, 0]], [4, [10, 30, 0]]]},"
    "  'scale': {'keys': [[1, [1, 1, 1]], [4, [1, 1.2, 1]]]}}},"
    "'~roots': {'op': 'scatter', 'inputs': {'mesh': '~mesh'}, 'params': {'count': 70}},"
    "'~curves': {'op': 'grow', 'inputs': {'roots': '~roots'},"
    "  'params': {'point_count': 6, 'length_random': 0.5}},"
    "'~no roots': {'op': 'select', 'inputs': {'geometry': '~roots'}, 'params': {'share': 0}},"
    "'~file mesh': {'op': 'read_mesh', 'params': {'path': 'mesh%d.json'}},"
    "'~file curves': {'op': 'read_curves', 'params': {'path': 'curves%d.json'}}}}";

static const struct {
    input_style style;
    const char *mesh, *curves;
} awkward[] = {
    {EMPTY_INPUTS, "{'type': 'mesh', 'offsets': [0], 'vertices': [], 'point': {'P': []}}",
     "{'type': 'curves', 'offsets': [0], 'point': {'P': []}}"},
    {DIRTY_INPUTS,
     "{'type': 'mesh', 'offsets': [0, 3, 6, 9, 12, 17], 'vertices': [0,1,2, 0,1,2, 0,1,3, 0,0,4,"
     " 0,1,5,4,2], 'point': {'P': [[0,0,0],[2,0,0],[0,0,2],[4,0,0],[1,0,0.5],[2,0,2],[9,9,9]]}}",
     "{'type': 'curves', 'offsets': [0, 1, 3, 7, 9], 'point': {'P': [[0,0,0], [1,0,0],[1,0,0],"
     " [0,0,1],[0,1,1],[0,1,1],[0,0,1], [0,0,0],[0,3,0]]}}"},
    {CHANGING_INPUTS,
     "{'frame': 1, 'type': 'mesh', 'offsets': [0, 4], 'vertices': [0,1,2,3],"
     " 'point': {'P': [[0,0,0],[0,0,3],[3,0,3],[3,0,0]]}}\n"
     "{'frame': 2, 'type': 'mesh', 'offsets': [0, 3], 'vertices': [0,1,2],"
     " 'point': {'P': [[0,0,0],[0,0,3],[3,0,3]]}}\n"
     "{'frame': 3, 'type': 'mesh', 'offsets': [0, 3, 6], 'vertices': [0,1,2, 2,3,4],"
     " 'point': {'P': [[0,0,0],[0,0,3],[3,0,3],[3,0,0],[1,1,1]]}}",
     "{'frame': 1, 'type': 'curves', 'offsets': [0, 2, 5],"
     " 'point': {'P': [[0,0,0],[0,1,0], [1,0,0],[1,1,0],[1,2,0]]}}\n"
     "{'frame': 2, 'type': 'curves', 'offsets': [0, 3, 5],"
     " 'point': {'P': [[0,0,0],[0,1,0],[0,2,0], [1,0,0],[1,1,0]]}}\n"
     "{'frame': 3, 'type': 'curves', 'offsets': [0, 2], 'point': {'P': [[0,0,0],[0,1,0]]}}"}};

static bool write_fixture(const char *folder, const char *type, input_style style,
                          const char *json) {
    char *path = string_format("%s/%s%d.json", folder, type, style);
    char *text = double_quoted(string_format("%s\n", json));
    bool written = write_text(path, text);
    free(text);
    free(path);
    return written;
}

bool write_fixtures(const char *folder) {
    bool written = true;
    for (size_t i = 0; i < MANE_COUNT(awkward); i++) {
        written = written && write_fixture(folder, "mesh", awkward[i].style, awkward[i].mesh) &&
                  write_fixture(folder, "curves", awkward[i].style, awkward[i].curves);
    }
    return written;
}

static bool takes(const mane_port *port, const char *type) {
    size_t length = strlen(type);
    for (const char *at = port->type; (at = strstr(at, type)); at += length) {
        if ((at == port->type || at[-1] == '|') && (at[length] == '|' || !at[length])) {
            return true;
        }
    }
    return strcmp(port->type, "*") == 0;
}

static const char *built_in_source(const mane_port *port, input_style style) {
    if (takes(port, "curves")) {
        return style >= EMPTY_INPUTS ? "~file curves" : "~curves";
    }
    if (takes(port, "mesh")) {
        return style >= EMPTY_INPUTS ? "~file mesh" : "~mesh";
    }
    return !takes(port, "roots") ? NULL : style == EMPTY_INPUTS ? "~no roots" : "~roots";
}

/* Whether that flag is --set OPERATOR.PORT=null. */
static bool unwires(const char *override, const mane_operator *op, const mane_port *port) {
    char *spelling = string_format("%s.%s=null", op->name, port->name);
    bool same = strcmp(override, spelling) == 0;
    free(spelling);
    return same && port->flags & MANE_PORT_OPTIONAL;
}

static bool is_unwired(const subject *self, const mane_port *port) {
    const string_list *all = &self->asked->given->overrides;
    bool unwired = self->asked->inputs == REQUIRED_INPUTS;
    for (size_t i = 0; i < all->count; i++) {
        unwired |= unwires(all->items[i], self->op, port);
    }
    return unwired;
}

static bool add_node(const subject *self, cJSON *nodes, const char *name, const mane_operator *op,
                     int depth);

/* The link to a new node that feeds the port, to free; or NULL. */
static char *add_source(const subject *self, cJSON *nodes, const mane_port *port, int depth) {
    const char *built_in = built_in_source(port, self->asked->inputs);
    if (built_in) {
        return alloc_string(built_in);
    }
    const mane_operator *op = NULL;
    for (size_t i = 0; depth < MAX_SOURCE_DEPTH && (op = mane_engine_operator(self->engine, i));
         i++) {
        const mane_port *output = mane_operator_output(op, 0);
        char *name = string_format("~%s %d", op->name, depth);
        if (output && output->type && takes(port, output->type) &&
            (cJSON_HasObjectItem(nodes, name) || add_node(self, nodes, name, op, depth + 1))) {
            return name;
        }
        free(name);
    }
    return NULL;
}

static bool add_node(const subject *self, cJSON *nodes, const char *name, const mane_operator *op,
                     int depth) {
    for (size_t i = 0; depth > 0 && i < op->param_count; i++) {
        if (mane_operator_param(op, i)->flags & MANE_PARAM_REQUIRED) {
            return false;
        }
    }
    cJSON *node = cJSON_CreateObject();
    cJSON_AddStringToObject(node, "op", op->name);
    cJSON_AddNumberToObject(node, "version", op->version);
    cJSON *inputs = cJSON_AddObjectToObject(node, "inputs");
    bool wired = true;
    const mane_port *port = NULL;
    for (size_t i = 0; wired && (port = mane_operator_input(op, i)); i++) {
        bool optional = port->flags & MANE_PORT_OPTIONAL;
        bool left_out = optional && (depth > 0 || is_unwired(self, port));
        char *link = left_out ? NULL : add_source(self, nodes, port, depth);
        wired = link ? cJSON_AddStringToObject(inputs, port->name, link) != NULL : optional;
        free(link);
    }
    if (!wired || !cJSON_AddItemToObject(nodes, name, node)) {
        cJSON_Delete(node);
        return false;
    }
    return true;
}

static bool outputs_curves(const mane_operator *op) {
    const mane_port *output = op->output_count == 1 ? mane_operator_output(op, 0) : NULL;
    const mane_port *input = NULL;
    for (size_t i = 0; output && !output->type && (input = mane_operator_input(op, i)); i++) {
        if (strcmp(input->name, output->passes) == 0) {
            return takes(input, "curves");
        }
    }
    return output && output->type && strcmp(output->type, "curves") == 0;
}

static void add_chain_end(cJSON *nodes, const char *source) {
    cJSON *node = cJSON_AddObjectToObject(nodes, CHAIN_END);
    cJSON_AddStringToObject(node, "op", "gravity");
    cJSON_AddStringToObject(cJSON_AddObjectToObject(node, "inputs"), "hair", source);
    cJSON_AddNumberToObject(cJSON_AddObjectToObject(node, "params"), "force", 0);
}

/* The --set flags that concern this operator's parameters. */
static string_list own_overrides(const subject *self) {
    const string_list *all = &self->asked->given->overrides;
    size_t length = strlen(self->op->name);
    string_list own = {0};
    for (size_t i = 0; i < all->count; i++) {
        bool is_own =
            strncmp(all->items[i], self->op->name, length) == 0 && all->items[i][length] == '.';
        for (size_t p = 0; p < self->op->input_count; p++) {
            is_own &= !unwires(all->items[i], self->op, mane_operator_input(self->op, p));
        }
        if (is_own) {
            append(&own, all->items[i]);
        }
    }
    return own;
}

static void load_document(subject *self, const cJSON *document) {
    char *text = cJSON_PrintUnformatted(document);
    char *path = string_format("%s/graph", self->asked->folder);
    char *out = string_format("%s/out", self->asked->folder);
    string_list overrides = own_overrides(self);
    mane_graph_options wanted = {sizeof wanted, overrides.items, overrides.count,
                                 .output_folder = out};
    self->graph =
        mane_graph_parse(self->engine, text, text ? strlen(text) : 0, path, &wanted, &self->error);
    free(overrides.items);
    free(out);
    free(path);
    cJSON_free(text);
}

bool load_fixture_graph(subject *self) {
    char *text = double_quoted(string_format(sources, self->asked->inputs, self->asked->inputs));
    cJSON *document = parse_plain_json(text, strlen(text), NULL);
    free(text);
    bool wired =
        add_node(self, cJSON_GetObjectItem(document, "nodes"), self->op->name, self->op, 0);
    if (wired && self->asked->chained && outputs_curves(self->op)) {
        add_chain_end(cJSON_GetObjectItem(document, "nodes"), self->op->name);
    }
    if (wired) {
        load_document(self, document);
    }
    cJSON_Delete(document);
    if (!wired) {
        return find_fault(
            self, "no operator makes the type of one of its inputs; add its plugin with --plugins");
    }
    return self->graph || find_fault(self, "%s (give parameters with --set %s.NAME=JSON)",
                                     self->error.message, self->op->name);
}
