/* The engine and the graph that a subcommand works on. */
#ifndef MANE_CLI_SESSION_H
#define MANE_CLI_SESSION_H

#include "options.h"

#include <glob.h>

typedef struct session {
    options given;
    mane_engine *engine;
    mane_graph *graph; /* for a subcommand that takes one */
    mane_error error;
    bool may_report; /* see clear_report() */
} session;

/* Creates the engine, loads the graph, runs the subcommand and reports its error. */
mane_status run_session(const command *chosen, session *self);

/* Its parts, for the commands that outlive an engine or a run. */
mane_status create_engine(session *self, void (*on_message)(void *, mane_level, const char *),
                          void *user);
mane_graph_options graph_options(const options *given);
mane_status load_graph(session *self);
mane_status finish_run(session *self, mane_status status, double seconds);
void close_engine(session *self);

size_t count_nodes(const mane_graph *graph);

/* The node of the graph's own file that is this one, or holds it. */
const mane_node_info *outermost(const mane_node_info *node);
const char *program_folder(void);
void find_plugins_beside_executable(glob_t *found);
mane_status check_plugin_paths(const options *given);

/* Fills in the scene's frames, unless --frames gave some. */
mane_status default_frames(session *self);

/* The options of a run over the given nodes and frames, with progress. */
mane_run_options run_options(session *self);

/* Allows this run's --report, unless it would replace a file of the run. `output` is the one node
 * that the subcommand evaluates, and `written` a file that it writes; either may be NULL. */
mane_status clear_report(session *self, const char *output, const char *written);

/* The engine's message callback, which honours --quiet. */
void show_message(void *session_pointer, mane_level level, const char *message);

#endif
