#include "session.h"

#include <stdio.h>

/* Loading the graph has validated it. */
static mane_status confirm(session *self) {
    mane_run_options wanted = run_options(self);
    if (mane_graph_inspect(self->graph, &self->error) != MANE_OK ||
        mane_graph_check_outputs(self->graph, &wanted, NULL, 0, &self->error) != MANE_OK) {
        return self->error.status;
    }
    size_t count = count_nodes(self->graph);
    if (!self->given.quiet) {
        (void)fprintf(stderr, "mane: %s is valid: %zu node%s\n", self->given.operands.items[0],
                      count, count == 1 ? "" : "s");
    }
    return MANE_OK;
}

const command check_command = {.name = "check",
                               .operands = "GRAPH",
                               .summary = "Validate a graph, evaluating nothing.",
                               .least_operands = 1,
                               .most_operands = 1,
                               .needs = NEEDS_GRAPH,
                               .run = confirm};
