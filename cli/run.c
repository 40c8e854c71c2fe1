#include "cli.h"

static mane_status run_graph(session *self) {
    mane_run_options wanted = {.struct_size = sizeof wanted,
                               .nodes = self->given.nodes.items,
                               .node_count = self->given.nodes.count,
                               .frames = self->given.frames,
                               .frame_count = self->given.frame_count,
                               .on_progress = show_progress,
                               .user = self};
    return mane_graph_run(self->graph, &wanted, &self->error);
}

const command run_command = {.name = "run",
                             .operands = "GRAPH",
                             .summary = "Evaluate the sinks, or the named nodes.",
                             .least_operands = 1,
                             .most_operands = 1,
                             .takes_graph = true,
                             .flags = TAKES_NODES | TAKES_OUT | TAKES_REPORT,
                             .run = run_graph};
