#include "session.h"

#include <stdio.h>

/* For the inside of a quoted string. Labels also read HTML entities, hence the ampersand. */
static void print_escaped(const char *name) {
    for (const char *c = name; *c; c++) {
        if (*c == '"' || *c == '\\') {
            printf("\\%c", *c);
        } else if (*c == '&' || (unsigned char)*c < ' ') {
            printf("&#%d;", *c == '&' ? '&' : 0x2400 + *c); /* as a Unicode Control Picture */
        } else {
            putchar(*c);
        }
    }
}

static void print_quoted(const char *before, const char *name) {
    printf("%s\"", before);
    print_escaped(name);
    putchar('"');
}

static void print_node(const mane_node_info *node) {
    print_quoted("  ", node->name);
    printf(" [label=\"");
    print_escaped(node->name);
    printf("\\n");
    print_escaped(node->op->name);
    printf("\"%s%s", node->bypass ? ", style=dashed" : "",
           node->op->output_count ? "" : ", peripheries=2");
    if (node->note) {
        print_quoted(", tooltip=", node->note);
    }
    puts("];");
}

static mane_status print_dot(session *self) {
    puts("digraph mane {\n  rankdir=LR;\n  node [shape=box, style=rounded];");
    const mane_node_info *node = NULL;
    for (size_t i = 0; (node = mane_graph_node(self->graph, i)); i++) {
        print_node(node);
    }
    const mane_link_info *link = NULL;
    for (size_t i = 0; (link = mane_graph_link(self->graph, i)); i++) {
        bool several = mane_graph_find_node(self->graph, link->from_node)->op->output_count > 1;
        print_quoted("  ", link->from_node);
        print_quoted(" -> ", link->to_node);
        printf(" [label=\"%s%s%s\"];\n", several ? link->from_port : "", several ? " to " : "",
               link->to_port);
    }
    puts("}");
    return MANE_OK;
}

const command graph_command = {.name = "graph",
                               .operands = "GRAPH",
                               .summary = "Print a graph as Graphviz DOT.",
                               .least_operands = 1,
                               .most_operands = 1,
                               .needs = NEEDS_GRAPH,
                               .run = print_dot};
