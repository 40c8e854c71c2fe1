#include "run_watch.h"
#include "session.h"

static mane_status run_graph(session *self) {
    if (self->given.watch) {
        return run_and_watch(self);
    }
    mane_run_options wanted = run_options(self);
    mane_status status = clear_report(self, NULL, NULL);
    return status == MANE_OK ? mane_graph_run(self->graph, &wanted, &self->error) : status;
}

const command run_command = {.name = "run",
                             .operands = "GRAPH",
                             .summary = "Evaluate the sinks, or the named nodes.",
                             .least_operands = 1,
                             .most_operands = 1,
                             .needs = NEEDS_GRAPH,
                             .flags = TAKES_NODES | TAKES_OUT | TAKES_REPORT | TAKES_WATCH,
                             .run = run_graph};
