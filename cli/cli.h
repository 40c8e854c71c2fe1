/* What the subcommands of `mane` share. Data goes to stdout, and all else to stderr. */
#ifndef MANE_CLI_H
#define MANE_CLI_H

#include "mane/mane.h"

#include <cJSON.h>
#include <glob.h>

typedef struct string_list {
    const char **items;
    size_t count;
} string_list;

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

typedef struct options {
    string_list operands, overrides, plugins, nodes, sbatch;
    double *frames;
    size_t frame_count;
    uint32_t threads, chunk, port;
    size_t memory_bytes, cache_bytes;
    const char *out, *report, *cache;
    bool quiet, digest, json, markdown, slurm, dry_run, no_scripts, watch, help;
} options;

typedef struct session {
    options given;
    mane_engine *engine;
    mane_graph *graph; /* for a subcommand that takes one */
    mane_error error;
} session;

typedef struct command {
    const char *name, *operands, *summary;
    size_t least_operands, most_operands;
    enum { NEEDS_ENGINE, NEEDS_GRAPH /* its first operand */, NEEDS_NOTHING } needs;
    unsigned flags; /* TAKES_* */
    mane_status (*run)(session *self);
} command;

extern const command run_command, dump_command, check_command, ops_command, graph_command,
    schema_command, bake_command, cache_command, farm_command, plugin_command, console_command,
    serve_command;

/* memory.c. The command cannot go on without these small allocations, so they do not fail. */
void *must_have(void *memory);
void *resized(void *old, size_t count, size_t size);
MANE_PRINTF(1) char *formatted(const char *format, ...);
char *double_quoted(char *text); /* turns each ' into ", so that JSON is readable in C */
void append(string_list *list, const char *item);
bool contains(const string_list *list, const char *item);
void free_strings(string_list *list); /* a list that owns its items */

/* The options of a run over the given nodes and frames, with progress. */
mane_run_options run_options(session *self);

/* run_watch.c: runs again whenever the graph, an input or a plugin changes, until interrupted. */
mane_status run_and_watch(session *work);

/* options.c */
mane_status parse_options(const command *chosen, int count, char **arguments, options *given);
void free_options(options *given);
void print_flags(unsigned flags);

/* frames.c: "A[:B[:STEP]]". */
mane_status add_frames(options *given, const char *range);

/* The scene's frames, unless some were given. */
mane_status default_frames(session *self);

/* session.c: creates the engine, loads the graph, runs the subcommand and reports its error. */
mane_status run_session(const command *chosen, session *self);

/* Its parts, for the commands that outlive an engine or a run. */
mane_status create_engine(session *self, void (*on_message)(void *, mane_level, const char *),
                          void *user);
mane_graph_options graph_options(const options *given);
mane_status load_graph(session *self);
mane_status finish_run(session *self, mane_status status, double seconds);
void close_engine(session *self);

size_t count_nodes(const mane_graph *graph);
const char *program_folder(void);
void find_plugins_beside_executable(glob_t *found);
mane_status check_plugin_paths(const options *given);

/* signals.c: Ctrl-C cancels the engine that is set, and a crash names the operator. */
void catch_signals(void);
mane_engine *set_interruptible(mane_engine *engine); /* returns the last; NULL once interrupted */

/* Lets this thread's crash be named even when it is the stack's overflowing. End it with false. */
void use_spare_stack(bool wanted);

/* messages.c. Returns `status`. */
MANE_PRINTF(2) mane_status complain(mane_status status, const char *format, ...);
const char *level_name(mane_level level);
void show_message(void *session_pointer, mane_level level, const char *message);
void show_progress(void *session_pointer, size_t done, size_t total);
double seconds_now(void);

/* files.c. These set errno. */
typedef struct file_bytes {
    char *bytes; /* followed by a zero, to free; NULL when there is no such file */
    size_t size;
} file_bytes;

file_bytes read_small_file(const char *path); /* a regular one, of up to 64 MB */
bool same_bytes(file_bytes a, file_bytes b);
bool replace_file(const char *path, file_bytes contents); /* atomically, behind any link */
char *folder_of(const char *path);
bool write_text(const char *path, const char *text);

/* report.c */
mane_status write_report(const session *self, double seconds);

/* describe.c. These return JSON that the caller owns. */
cJSON *describe_operator(const mane_operator *op);
cJSON *describe_operators(const mane_engine *engine);
cJSON *describe_choices(const char *choices);
void print_json(cJSON *owned);
bool has_range(const mane_param *param);
bool can_be_keyed(const mane_param *param);

#endif
