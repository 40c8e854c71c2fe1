/* `mane run --watch`. */
#ifndef MANE_CLI_RUN_WATCH_H
#define MANE_CLI_RUN_WATCH_H

#include "session.h"

/* Runs again whenever the graph, an input or a plugin changes, until interrupted. */
mane_status run_and_watch(session *work);

#endif
