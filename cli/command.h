/* A subcommand of `mane`. Each writes its data to stdout, and all else to stderr. */
#ifndef MANE_CLI_COMMAND_H
#define MANE_CLI_COMMAND_H

#include "mane/mane.h"

/* The flags that only some subcommands take. */
enum {
    TAKES_NODES = 1 << 0,
    TAKES_OUT = 1 << 1,
    TAKES_REPORT = 1 << 2,
    TAKES_DIGEST = 1 << 3,
    TAKES_JSON = 1 << 4,
    TAKES_MARKDOWN = 1 << 5,
    TAKES_FARM = 1 << 6,
    TAKES_WATCH = 1 << 7,
    TAKES_SERVE = 1 << 8
};

struct session;

typedef struct command {
    const char *name, *operands, *summary;
    size_t least_operands, most_operands;
    enum { NEEDS_ENGINE, NEEDS_GRAPH /* its first operand */, NEEDS_NOTHING } needs;
    unsigned flags; /* TAKES_* */
    mane_status (*run)(struct session *self);
} command;

extern const command run_command, dump_command, check_command, ops_command, graph_command,
    schema_command, bake_command, cache_command, farm_command, plugin_command, console_command,
    serve_command;

#endif
