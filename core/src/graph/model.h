/* A graph as the engine evaluates it: nodes with parsed parameters and resolved links. It is built
 * from JSON in one go and never edited; an edit builds a new one. */
#ifndef MANE_GRAPH_MODEL_H
#define MANE_GRAPH_MODEL_H

#include "plugin/registry.h"

enum {
    MAX_GRAPH_BYTES = 64 << 20,
    MAX_NODES = 100000,
    MAX_PASSED_LINKS = 1000000,
    MAX_PRESET_DEPTH = 16
};

typedef struct node node;

typedef struct output_ref {
    node *from; /* NULL: there is none */
    uint32_t port;
} output_ref;

typedef struct node_link {
    output_ref written;  /* as the graph has it */
    output_ref resolved; /* past the nodes that are bypassed */
    int line;
} node_link;

typedef struct node_input {
    node_link *links;
    size_t count;
} node_input;

typedef struct node_output {
    const value_type *type; /* NULL after a problem upstream */
    output_ref resolved;
    node *replacement; /* the `input` node that the host has put in its place, or NULL */
} node_output;

struct node {
    mane_node_info info; /* `op` is NULL in a node whose operator is unknown */
    const registered_operator *registered;
    const char *file;
    int line;
    param_value *params;
    node_input *inputs; /* an instance has one more for each output: the link to what it shows */
    node_output *outputs;
    const char *amount;          /* the parameter of its `instance` that it computes, or NULL */
    const node *faulty_upstream; /* why it is not usable, unless it has a problem of its own */
    bool muted;                  /* it is inside an instance that has a problem of its own */
    size_t consumer_count;       /* of links that take one of its outputs */
    mane_node_stats stats;
    bool reads_whole_sequences; /* it was seen to name a file of another frame, undeclared */
};

/* The nodes that a file can name: its own, and those inside its instances. */
typedef struct name_space {
    table nodes;
    const char *prefix; /* that their names have in the graph: "", or "coat/" */
} name_space;

typedef struct model {
    arena memory;
    mane_scene scene;
    mane_scene full_scene; /* the same at a density of 1 */
    double last_frame;
    double asked_frame; /* for messages: the last that the host evaluated outside a run, or NAN */
    node *nodes;
    size_t node_count;
    name_space names;
    LIST(const char *) preset_files;
    LIST(mane_link_info) links;
    LIST(mane_problem_info) tolerated;
} model;

/* What a model is built from. */
typedef struct model_source {
    const registry *plugins;
    const char *path;
    const char *output_folder;
    bool no_scripts, tolerant;
    guard guard;
    void (*on_preset)(void *user, const char *path); /* before a file of the user's is read */
    void *user;
    text bytes;
    LIST(char *) overrides;
    LIST(char *) replaced;
    const char *replacement_bake;
} model_source;

/* NULL, with every problem in `error`, unless the source is tolerant. */
model *model_build(const model_source *source, mane_error *error);
void model_free(model *graph);

/* Unless `why_not` is NULL it gets the reason for a failure. */
node *model_find_node(const model *graph, const char *name, text *why_not);

/* "node" or "node.port". */
output_ref model_find_output(const model *graph, const char *name, text *why_not);

/* The same two, for a name as a preset has it. */
node *find_node_in(const model *graph, const name_space *names, const char *name, text *why_not);
output_ref find_output_in(const model *graph, const name_space *names, const char *name,
                          text *why_not);

/* The node that answers for this one: itself, unless it computes an amount. */
static inline const node *answering_for(const node *at) {
    return at->amount ? (const node *)at->info.instance : at;
}

/* The input that gets the computed values of an amount. */
#define AMOUNT_PORT_FORMAT "(%s)"

bool is_in_bypassed_preset(const node *at);

/* A node and all those upstream of it, to free. */
const node **list_upstream(const model *graph, const node *from, size_t *count);

/* The node whose problems spoil this output: its own, unless the host has replaced it. */
const node *responsible_for(output_ref written);

/* Whether it can be evaluated. If not, `why_not` names the node that has the problem. */
bool check_usable(const node *at, text *why_not);

/* For a node that the engine adds. It gets a number if `wanted`, which is freed, is taken. */
const char *claim_added_name(model *graph, node *at, char *wanted);

/* The value of a parameter that the node is known to have. */
param_value *argument_of(const node *at, const char *name);

/* The output that stands for `written`, which differs for a bypassed node. */
output_ref resolve_output(output_ref written, text *why_not);

/* NULL when a scene cannot have such units. */
const char *units_name(double units_per_cm);

/* How many make a cm, or 0 when the word is no unit of a scene. */
double units_by_name(const char *word, size_t length);

/* The problems that follow are those of this node, or with NULL of none. */
void blame_node(problems *found, node *at);

#endif
