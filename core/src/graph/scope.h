/* What model_build() works with, and its steps. Presets are written out: each instance adds the
 * nodes of its file to the one array of the model, and links pass through its ports. */
#ifndef MANE_GRAPH_SCOPE_H
#define MANE_GRAPH_SCOPE_H

#include "graph/model.h"
#include "param/formula.h"

typedef struct scope scope;

/* A parameter's JSON, with the file that gives its units, paths and $names their meaning. */
typedef struct written {
    const cJSON *item; /* NULL: nothing is given */
    const scope *in;
} written;

/* The graph, or one use of a preset. */
struct scope {
    const scope *parent; /* NULL for the graph */
    node *instance;
    const cJSON *root;
    const char *path;
    const char *folder_from_graph; /* as the graph would spell it */
    hash128 identity;
    bool is_shipped;
    name_space *names;
    const mane_operator *interface;
    param_scope params;
    written *origins;      /* of each setting */
    double *default_units; /* of each setting: how many of its unit make a cm */
};

/* What an instance's "overrides", or --set, gives to a node inside a preset. */
typedef struct amendment {
    const char *key;
    written value;
    const struct amendment *next; /* one that it wins over */
} amendment;

/* A node before it is read. */
typedef struct draft {
    const cJSON *item;
    scope *in;
    scope *inner;        /* of an instance, */
    const char *failure; /* or why it has none */
    const amendment *amendments;
} draft;

typedef struct build {
    model *graph;
    const model_source *source;
    problems *found;
    LIST(draft) drafts;        /* as the model's nodes: an instance comes before those inside it */
    LIST(cJSON *) documents;   /* to delete */
    LIST(name_space *) spaces; /* whose tables are to be freed */
    size_t passed_links;       /* that the inputs of instances have handed on */
} build;

/* The problems that follow are on lines of this file. */
static inline void read_in_file(problems *found, const scope *file) {
    found->preset_file = file->parent ? file->path : NULL;
}

/* With those that an instance has for its outputs. */
static inline size_t count_inputs(const node *at) {
    const mane_operator *op = at->info.op;
    return op ? op->input_count + (at->info.preset ? op->output_count : 0) : 0;
}

/* What --set gives to that which is no node of the graph's own file. */
typedef struct deferred_overrides {
    cJSON *inner;    /* by "coat/stems.length" */
    cJSON *settings; /* by name */
} deferred_overrides;

/* override.c */
void apply_override(cJSON *root, const char *override, deferred_overrides later, problems *found);
void amend_nodes(build *self, const cJSON *overrides, const scope *from, const name_space *names);

/* expand.c: lists the nodes of the graph, and of every preset that it uses. */
void draft_nodes(build *self, scope *top);

/* interface.c: a file's "interface", described as an operator. */
const registered_operator *read_interface(build *self, scope *file, const char *name);

/* scene.c */
void read_scene(model *graph, const cJSON *item, problems *found);
void check_document(const cJSON *root, problems *found);
void read_preset_scene(scope *preset, problems *found);

/* arguments.c */
written find_amended(const draft *from, const cJSON *holder, const char *key);
written follow_setting(const mane_param *param, written value);
void read_params(build *self, node *at, const draft *from);
param_value *read_settings(build *self, scope *file, const draft *from, const cJSON *given);

/* amounts.c: the nodes that compute amounts. The count is an upper bound. */
size_t count_amount_nodes(const build *self, const cJSON *overrides);
void add_amount_nodes(build *self);

/* replacements.c: the `input` nodes for outputs that the host replaces. The second follows an
 * output's connecting. */
void add_replacements(build *self);
void route_to_replacement(node_output *output);

/* node.c, links.c, connect.c */
void read_node(build *self, node *at, const draft *from);
void read_links(build *self, node *at, const draft *from);
void connect_nodes(model *graph, const registry *plugins, problems *found);

#define SCENE_KEYS "fps|frames|units|up|density|rest_frame"

#endif
