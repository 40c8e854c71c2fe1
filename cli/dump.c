#include "session.h"

#include <stdio.h>

static bool write_to_stdout(void *user, const void *bytes, size_t size) {
    (void)user;
    return fwrite(bytes, 1, size, stdout) == size;
}

static mane_status dump_frames(session *self) {
    mane_status status = default_frames(self);
    status = status == MANE_OK ? clear_report(self, self->given.operands.items[1], NULL) : status;
    for (size_t i = 0; status == MANE_OK && i < self->given.frame_count && !ferror(stdout); i++) {
        double frame = self->given.frames[i];
        const mane_value *value =
            mane_graph_evaluate(self->graph, self->given.operands.items[1], frame, &self->error);
        if (!value) {
            return self->error.status;
        }
        if (self->given.digest) {
            printf("%.15g %s\n", frame, mane_value_digest(value).hex);
        } else {
            mane_value_dump(value, frame, write_to_stdout, NULL);
        }
        (void)fflush(stdout);
        mane_value_release(value);
    }
    return status;
}

const command dump_command = {.name = "dump",
                              .operands = "GRAPH NODE[.PORT]",
                              .summary = "Print a value as JSON, one line a frame.",
                              .least_operands = 2,
                              .most_operands = 2,
                              .needs = NEEDS_GRAPH,
                              .flags = TAKES_DIGEST | TAKES_REPORT,
                              .run = dump_frames};
