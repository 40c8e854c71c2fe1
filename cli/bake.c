#include "session.h"

static mane_status bake(session *self) {
    const char *const *operands = self->given.operands.items;
    mane_run_options wanted = run_options(self);
    mane_status status = clear_report(self, operands[1], operands[2]);
    return status == MANE_OK
               ? mane_graph_bake(self->graph, operands[1], operands[2], &wanted, &self->error)
               : status;
}

const command bake_command = {.name = "bake",
                              .operands = "GRAPH NODE[.PORT] PATH",
                              .summary = "Write a node's frames for animation_cache to play.",
                              .least_operands = 3,
                              .most_operands = 3,
                              .needs = NEEDS_GRAPH,
                              .flags = TAKES_REPORT,
                              .run = bake};
