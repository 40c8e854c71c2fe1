/* The nodes that take their value from the host. */
#ifndef MANE_GRAPH_HOST_INPUTS_H
#define MANE_GRAPH_HOST_INPUTS_H

#include "graph/model.h"
#include "input_service.h"

static inline bool is_host_input(const node *at) {
    return at->registered && !at->info.preset && at->registered->from->is_own &&
           strcmp(at->info.op->name, INPUT_OPERATOR) == 0;
}

/* Its parameter "name" or "type". */
static inline const char *host_input_text(const node *at, const char *param) {
    const char *given = argument_of(at, param)->string;
    return given ? given : "";
}

#endif
