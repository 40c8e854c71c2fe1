#include "cli.h"

static bool is_rising(const options *given) {
    for (size_t i = 1; i < given->frame_count; i++) {
        if (given->frames[i] <= given->frames[i - 1]) {
            return false;
        }
    }
    return true;
}

mane_run_options run_options(session *self) {
    return (mane_run_options){.struct_size = sizeof(mane_run_options),
                              .nodes = self->given.nodes.items,
                              .node_count = self->given.nodes.count,
                              .frames = self->given.frames,
                              .frame_count = self->given.frame_count,
                              .on_progress = show_progress,
                              .user = self,
                              .one_pass = is_rising(&self->given)};
}

static mane_status run_graph(session *self) {
    if (self->given.watch) {
        return run_and_watch(self);
    }
    mane_run_options wanted = run_options(self);
    return mane_graph_run(self->graph, &wanted, &self->error);
}

const command run_command = {.name = "run",
                             .operands = "GRAPH",
                             .summary = "Evaluate the sinks, or the named nodes.",
                             .least_operands = 1,
                             .most_operands = 1,
                             .needs = NEEDS_GRAPH,
                             .flags = TAKES_NODES | TAKES_OUT | TAKES_REPORT | TAKES_WATCH,
                             .run = run_graph};
