/* The interface for programs that embed the engine. Link with libmane.
 *
 * An engine holds plugins, worker threads and the cache; a graph belongs to one engine. Use an
 * engine and its graphs from one thread at a time, apart from mane_engine_cancel(). Values are
 * immutable, and may be read from any thread and outlive their graph, but not their engine. */
#ifndef MANE_MANE_H
#define MANE_MANE_H

#include "mane/base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MANE_VERSION "0.2.0"

/* The version of the library in use, which may be later than MANE_VERSION. */
MANE_VISIBLE const char *mane_version(void);

/* ---- Errors ---------------------------------------------------------------------------------- */

/* The values are the exit codes of the `mane` command. */
typedef enum mane_status {
    MANE_OK = 0,
    MANE_FAILED = 1,
    MANE_INVALID = 2, /* a bad call or graph */
    MANE_CHECKS_FAILED = 3,
    MANE_CANCELLED = 130
} mane_status;

/* Owned by the caller, who zeroes it before its first use and clears it after its last. A
 * function that fails replaces its contents. Wherever one is taken, NULL is allowed. */
typedef struct mane_error {
    mane_status status;
    const char *message; /* one line for each problem */
} mane_error;

MANE_VISIBLE void mane_error_clear(mane_error *error);

/* ---- Engine ---------------------------------------------------------------------------------- */

typedef struct mane_engine mane_engine;

/* Zero stands for the default in every field but `struct_size`. */
typedef struct mane_engine_options {
    size_t struct_size;
    uint32_t threads; /* default: the processors that this process may use */
    /* For a host that outlasts the rebuilding of plugins. Each that is not Mane's own is loaded
     * from a passing copy in its folder, since writing over a loaded library crashes. */
    bool copy_plugins;
    size_t memory_bytes; /* the cache's budget; default 1 GB, or half of a smaller quota */
    /* Searched after Mane's own folder and MANE_PLUGIN_PATH. Each is a folder or one plugin. */
    const char *const *plugin_paths;
    size_t plugin_path_count;
    /* Gets notes and warnings, from any thread but one at a time. Default: they are dropped. */
    void (*on_message)(void *user, mane_level level, const char *message);
    void *user;
    /* Where results are kept between runs. Processes and machines may share it. Default: none. */
    const char *cache_folder;
    /* Its budget. Default: MANE_DEFAULT_CACHE_FOLDER_BYTES, or more if it was last given more. */
    uint64_t cache_folder_bytes;
} mane_engine_options;

#define MANE_DEFAULT_CACHE_FOLDER_BYTES ((uint64_t)20 << 30)

/* `options` may be NULL. */
MANE_VISIBLE mane_engine *mane_engine_create(const mane_engine_options *options, mane_error *error);

/* Destroy the engine's graphs and release its values first. */
MANE_VISIBLE void mane_engine_destroy(mane_engine *engine);

/* While set, evaluation stops as soon as it can with MANE_CANCELLED. Safe from any thread and
 * from a signal handler. */
MANE_VISIBLE void mane_engine_cancel(mane_engine *engine, bool cancelled);

/* For a handler of fatal signals: names the plugin, node and frame whose code the calling thread is
 * in. False when it is in none. It takes no lock and allocates nothing. */
MANE_VISIBLE bool mane_describe_running(char *description, size_t size);

/* Adverse conditions under which to test operators. Zero turns each off. */
typedef struct mane_ordeal {
    size_t struct_size;
    size_t failing_allocation; /* the nth that operators make from now on fails, counting from 1 */
    size_t largest_allocation; /* any of more bytes fails */
    uint8_t fill;              /* new memory holds this byte */
    uint8_t reserved[7];
    uint64_t chains; /* each result stays pending that may, whatever the cache loses by it */
} mane_ordeal;

MANE_VISIBLE void mane_engine_set_ordeal(mane_engine *engine, const mane_ordeal *ordeal);

/* The bytes that the cache holds. */
MANE_VISIBLE size_t mane_engine_cache_bytes(mane_engine *engine);

/* The folders and files that were searched for plugins, then the operators' code files, such as the
 * modules that a Python operator imports; NULL past the last. */
MANE_VISIBLE const char *mane_engine_plugin_path(const mane_engine *engine, size_t index);

/* Whether a plugin has been added, removed or rewritten there since. A new engine loads it. */
MANE_VISIBLE bool mane_engine_plugins_changed(const mane_engine *engine);

/* Every version of every operator, by name and then version; NULL past the last. Labels and
 * versions are filled in. Step through ports and parameters with the three functions below. */
MANE_VISIBLE const mane_operator *mane_engine_operator(const mane_engine *engine, size_t index);

/* The names of the port types; NULL past the last. */
MANE_VISIBLE const char *mane_engine_type(const mane_engine *engine, size_t index);

/* The type whose ports also take this one, or NULL. */
MANE_VISIBLE const char *mane_engine_base_type(const mane_engine *engine, const char *type);

/* Version 0 asks for the latest. */
MANE_VISIBLE const mane_operator *mane_engine_find_operator(const mane_engine *engine,
                                                            const char *name, uint32_t version,
                                                            mane_error *error);

/* NULL past the last. */
MANE_VISIBLE const mane_port *mane_operator_input(const mane_operator *op, size_t index);
MANE_VISIBLE const mane_port *mane_operator_output(const mane_operator *op, size_t index);
MANE_VISIBLE const mane_param *mane_operator_param(const mane_operator *op, size_t index);

/* The file that it came from. */
MANE_VISIBLE const char *mane_operator_plugin(const mane_operator *op);

/* "bool", "int", "float", "vec3" and so on. */
MANE_VISIBLE const char *mane_kind_name(mane_kind kind);

/* ---- The cache on disk ---------------------------------------------------------------------- */

typedef struct mane_cache_survey {
    size_t struct_size;
    bool verify; /* read each entry, and remove those that are damaged */
    bool prune;  /* remove the least recently used entries, down to `limit` bytes */
    uint64_t limit;
    /* Filled in. The first two describe what is left. */
    uint64_t entries, bytes, damaged, pruned;
    uint64_t budget; /* what the folder was last given, if above the default; else the default */
} mane_cache_survey;

/* Safe while other processes use the folder. An entry that `verify` cannot read stays, and gives
 * MANE_FAILED once the rest is done and the survey filled in. */
MANE_VISIBLE mane_status mane_survey_cache(const char *folder, mane_cache_survey *survey,
                                           mane_error *error);

/* ---- Graphs ---------------------------------------------------------------------------------- */

typedef struct mane_graph mane_graph;

/* What a graph may ask of the machine. */
typedef enum mane_access {
    MANE_ACCESS_READ,    /* a file's path */
    MANE_ACCESS_WRITE,   /* a file's path */
    MANE_ACCESS_RUN,     /* a script's path, or its text if the parameter is no path */
    MANE_ACCESS_VARIABLE /* the name of an environment variable */
} mane_access;

/* Returns NULL to allow it, or else why not, in a text that lasts. Refuse an unknown `access`. It
 * is asked about each parameter when a graph is loaded, with `####` still in the path, and about
 * each file when an operator names it. Paths are as they would be opened: they may be relative, and
 * hold `..` and links. Plugins and scripts are trusted to name what they open.
 * [any thread, concurrently] */
typedef const char *mane_guard_fn(void *user, mane_access access, const char *subject);

typedef struct mane_graph_options {
    size_t struct_size;
    /* Each is "node.param=JSON", "scene.setting=JSON" or "interface.setting=JSON". Text that is no
     * JSON is a string. */
    const char *const *overrides;
    size_t override_count;
    const char *output_folder; /* default: the current folder */
    bool no_scripts;           /* refuse a graph that names code to run */
    /* For editors: load whatever the problems, which mane_graph_problem() then lists. The nodes
     * that they do not reach can be evaluated. */
    bool tolerant;
    mane_guard_fn *guard; /* default: all is allowed */
    void *user;
    /* Outputs, each "node" or "node.port", that are not computed. An `input` node of that same
     * `name` takes the place of each, with `replacement_bake` as its `path`. */
    const char *const *replaced;
    size_t replaced_count;
    const char *replacement_bake; /* relative to the current folder; default: none */
} mane_graph_options;

/* Reads and validates a graph; the error lists every problem. `options` may be NULL. */
MANE_VISIBLE mane_graph *mane_graph_load(mane_engine *engine, const char *path,
                                         const mane_graph_options *options, mane_error *error);

/* The same from memory. `path` names the graph in messages and anchors its input paths. */
MANE_VISIBLE mane_graph *mane_graph_parse(mane_engine *engine, const char *bytes, size_t size,
                                          const char *path, const mane_graph_options *options,
                                          mane_error *error);

MANE_VISIBLE void mane_graph_destroy(mane_graph *graph);

/* Applies one override. When it is refused, the graph stays as it was. Results that the change
 * does not affect stay cached. It invalidates the pointers that the functions below return. */
MANE_VISIBLE mane_status mane_graph_set(mane_graph *graph, const char *override, mane_error *error);

/* The same for the whole text. The options stay, input files are not hashed again, and nodes keep
 * their statistics by name. */
MANE_VISIBLE mane_status mane_graph_replace(mane_graph *graph, const char *bytes, size_t size,
                                            mane_error *error);

/* The same after a preset's file has changed. The two functions above read presets anew as well. */
MANE_VISIBLE mane_status mane_graph_reload_presets(mane_graph *graph, mane_error *error);

/* One inside a preset has the instance's node and line, and its own place in the message. */
typedef struct mane_problem_info {
    const char *node;    /* or NULL, when it concerns the graph as a whole */
    int32_t line;        /* from 1; 0 when it has none */
    const char *message; /* without the file, line and node */
} mane_problem_info;

/* The first 200 problems of a tolerant graph, in the file's order; NULL past the last. */
MANE_VISIBLE const mane_problem_info *mane_graph_problem(const mane_graph *graph, size_t index);

/* Lets each operator look at its parameters and files, evaluating nothing. What concerns a file,
 * such as a stale bake, comes as a warning. */
MANE_VISIBLE mane_status mane_graph_inspect(mane_graph *graph, mane_error *error);

/* A graph hashes each input file once. This makes it look again. */
MANE_VISIBLE void mane_graph_refresh(mane_graph *graph);

/* The same for only those files whose size, time or identity has changed, which is cheap enough to
 * poll. Returns the path of one of them, or NULL. */
MANE_VISIBLE const char *mane_graph_refresh_changed(mane_graph *graph);

/* The input files that the graph has needed so far, its presets and those that are missing too;
 * NULL past the last. The list only grows, and its paths last as long as the graph. */
MANE_VISIBLE const char *mane_graph_input_file(const mane_graph *graph, size_t index);

MANE_VISIBLE const mane_scene *mane_graph_scene(const mane_graph *graph);
MANE_VISIBLE double mane_graph_last_frame(const mane_graph *graph);

/* What evaluation has cost a node since its graph was loaded. */
typedef struct mane_node_stats {
    uint64_t computed; /* results computed; for a simulation, steps */
    uint64_t bound;    /* bindings computed */
    uint64_t cached;   /* results taken from a cache */
    double seconds;
    uint64_t live; /* of those computed, the ones that depend on a live simulation */
} mane_node_stats;

typedef struct mane_node_info {
    size_t index;
    const char *name;
    const char *note;        /* or NULL */
    const mane_operator *op; /* NULL only in a node that is not usable */
    bool bypass;
    const mane_node_stats *stats;
    bool writes_sequence; /* it has output paths, and all have `####` */
    bool usable;          /* neither it nor a node upstream has a problem */
    /* The file of a node that is an instance of a preset, else NULL. Its `op` describes the
     * preset's interface, and has no callbacks: the nodes inside it do the work. */
    const char *preset;
    const struct mane_node_info *instance; /* the one that this node is inside, or NULL */
} mane_node_info;

typedef struct mane_link_info {
    const char *from_node, *from_port;
    const char *to_node, *to_port;
    const char *type;
} mane_link_info;

/* NULL past the last, or for an unknown name. Nodes come in the file's order, and then those inside
 * presets; the links into a node come before those out of it. */
MANE_VISIBLE const mane_node_info *mane_graph_node(const mane_graph *graph, size_t index);
MANE_VISIBLE const mane_node_info *mane_graph_find_node(const mane_graph *graph, const char *name);
MANE_VISIBLE const mane_link_info *mane_graph_link(const mane_graph *graph, size_t index);

/* The type that an output has in this graph. NULL past the last, or when a problem hides it. */
MANE_VISIBLE const char *mane_node_output_type(const mane_node_info *info, size_t index);

/* ---- Evaluation ------------------------------------------------------------------------------ */

/* The value of "node" or "node.port" at any frame, whole or not. The caller releases it. */
MANE_VISIBLE const mane_value *mane_graph_evaluate(mane_graph *graph, const char *output,
                                                   double frame, mane_error *error);

/* After MANE_FAILED, the node that failed; NULL when none is to blame. */
MANE_VISIBLE const mane_node_info *mane_graph_failed_node(const mane_graph *graph);

typedef enum mane_readiness {
    MANE_NOT_CACHED,
    MANE_STATES_CACHED, /* it has to be computed, but its simulations need not step */
    MANE_CACHED
} mane_readiness;

/* What the caches hold of an output at a frame. It evaluates nothing and leaves the caches as they
 * are. A frame of a file sequence that this graph has yet to read counts as not cached. */
MANE_VISIBLE mane_readiness mane_graph_readiness(mane_graph *graph, const char *output,
                                                 double frame);

typedef struct mane_run_options {
    size_t struct_size;
    const char *const *nodes; /* default: every sink that is not bypassed */
    size_t node_count;
    const double *frames; /* default: the scene's. Sinks get them in rising order. */
    size_t frame_count;
    /* Called on the caller's thread, before the first frame and after each. */
    void (*on_progress)(void *user, size_t done, size_t total);
    void *user;
    /* Nothing will be asked for again, so only what later frames need stays in memory. */
    bool one_pass;
    uint8_t reserved[7]; /* zero; padding here would hide a later field from `struct_size` */
} mane_run_options;

/* Evaluates nodes over frames. `options` may be NULL. Before it evaluates anything it refuses, with
 * MANE_INVALID, an output that would replace the graph, a file that it reads, or another output. */
MANE_VISIBLE mane_status mane_graph_run(mane_graph *graph, const mane_run_options *options,
                                        mane_error *error);

/* Makes that check alone. `own_paths` are further outputs, which the caller means to write. */
MANE_VISIBLE mane_status mane_graph_check_outputs(mane_graph *graph,
                                                  const mane_run_options *options,
                                                  const char *const *own_paths,
                                                  size_t own_path_count, mane_error *error);

/* Tells `found` of each simulation that such a run would need, upstream ones first, and of the
 * frames that it would step through. Nothing is evaluated. */
typedef void mane_simulation_fn(void *user, const mane_node_info *node, double first, double last);
MANE_VISIBLE mane_status mane_graph_forecast(mane_graph *graph, const mane_run_options *options,
                                             mane_simulation_fn *found, void *user,
                                             mane_error *error);

/* Writes the frames of one output to a bake, which `animation_cache` plays. Of the options it
 * takes the frames and the progress callback. `path` is checked as a run's outputs are. */
MANE_VISIBLE mane_status mane_graph_bake(mane_graph *graph, const char *output, const char *path,
                                         const mane_run_options *options, mane_error *error);

/* ---- Live simulation ------------------------------------------------------------------------- */

/* The present states of running simulations, by node name. They carry on from one graph, or one
 * edit of it, to the next. Use it with the graphs of its engine, and destroy it before that. */
typedef struct mane_live mane_live;

MANE_VISIBLE mane_live *mane_live_create(mane_engine *engine);
MANE_VISIBLE void mane_live_destroy(mane_live *live);

/* Steps each simulation that the outputs need one frame on, with the inputs and parameters that the
 * graph has at `frame`, and fills `values`, which the caller releases. `frame` may stand still,
 * jump, or pass the scene's last. The first call steps nothing, and takes up the exact states at
 * that frame. A simulation starts from rest when it is new, or its state no longer fits its inputs.
 * What depends on a live state enters no cache. After a failure, `live` is as it was. */
MANE_VISIBLE mane_status mane_live_step(mane_live *live, mane_graph *graph, double frame,
                                        const char *const *outputs, size_t count,
                                        const mane_value **values, mane_error *error);

/* Puts a hand into the later steps, or with NULL lets go. */
MANE_VISIBLE void mane_live_hold(mane_live *live, const mane_hand *hand);

/* ---- Edits by hand --------------------------------------------------------------------------- */

/* Runs a node's `edit` stage on `request`, whose form is the operator's, with the inputs at
 * `frame`. The result takes the place of the node's binding, also in the next edit, and lasts until
 * that has succeeded. A graph has one edited node. The edit is passed over while what the binding
 * depends on is changed, and what depends on it enters no cache. End it before a bake. */
MANE_VISIBLE const mane_value *mane_graph_edit(mane_graph *graph, const char *node, double frame,
                                               const char *request, mane_error *error);

/* Gives the node its own binding back. */
MANE_VISIBLE void mane_graph_end_edit(mane_graph *graph);

/* Multiplies the scene's density by `share`, in (0, 1], until it is called again or the graph is
 * changed. Any other share counts as 1. */
MANE_VISIBLE void mane_graph_thin(mane_graph *graph, double share);

/* Lets operators find these bytes by name, in place of a file that could not be written. They must
 * last until NULL is lent under that name, or the engine is destroyed. */
MANE_VISIBLE void mane_engine_lend(mane_engine *engine, const char *name, const void *bytes,
                                   size_t size);

/* ---- Values ---------------------------------------------------------------------------------- */

MANE_VISIBLE void mane_value_retain(const mane_value *value);
MANE_VISIBLE void mane_value_release(const mane_value *value);
MANE_VISIBLE const char *mane_value_type(const mane_value *value);

/* NULL for an unknown name, or past the last. */
MANE_VISIBLE const mane_array *mane_value_get(const mane_value *value, const char *domain,
                                              const char *name);
MANE_VISIBLE const mane_attribute *mane_value_attribute(const mane_value *value, size_t index);
MANE_VISIBLE const mane_value *mane_value_referred(const mane_value *value, const char *name);
MANE_VISIBLE const char *mane_value_reference_name(const mane_value *value, size_t index);

/* The table that the value's type offers under that name, such as a force's, in that revision or a
 * later one; or NULL. */
MANE_VISIBLE const void *mane_value_interface(const mane_value *value, const char *name,
                                              uint32_t revision);

typedef struct mane_digest {
    char hex[33];
} mane_digest;

/* A 128-bit hash of the type, arrays and referred values, whatever order they were added in. */
MANE_VISIBLE mane_digest mane_value_digest(const mane_value *value);

/* Writes the value as one line of JSON, numbers exactly. False when `write` refused. */
MANE_VISIBLE bool mane_value_dump(const mane_value *value, double frame, mane_write_fn *write,
                                  void *user);

/* ---- The host's own values ------------------------------------------------------------------- */

/* An empty value of a type such as "mesh", which the caller fills and releases. mane/geometry.h
 * has the rules of the built-in types. They are checked when an `input` node hands the value on. */
MANE_VISIBLE mane_value *mane_value_create(mane_engine *engine, const char *type,
                                           mane_error *error);

/* Adds or replaces an array, and returns its uninitialised memory. Fill all of it before the value
 * is provided or referred to: from then on it is immutable. */
MANE_VISIBLE void *mane_value_add(mane_value *value, const char *domain, const char *name,
                                  mane_scalar scalar, uint32_t components, size_t count,
                                  mane_error *error);

MANE_VISIBLE mane_status mane_value_refer(mane_value *value, const char *name,
                                          const mane_value *target, mane_error *error);

/* Sets or replaces what the `input` nodes of that name give at a frame, whole or not, in the
 * scene's units and axes. Between provided frames they interpolate, and beyond them they hold, so
 * one frame is enough for what stands still. Any value of the graph's engine will do, also another
 * graph's result. The graph keeps it, through edits too, and its key is its digest. */
MANE_VISIBLE mane_status mane_graph_provide(mane_graph *graph, const char *name, double frame,
                                            const mane_value *value, mane_error *error);

/* Drops all the frames that were provided under that name. Cached results stay. */
MANE_VISIBLE void mane_graph_withdraw(mane_graph *graph, const char *name);

/* The name that an `input` node asks for; NULL for any other node. */
MANE_VISIBLE const char *mane_node_input_name(const mane_node_info *info);

/* Tells `found` once of each name and frame that an output reads to give these frames, by rising
 * frame: the rest frame, a simulation's steps, and the times around a sub-frame. It evaluates
 * nothing, and ignores what is cached or provided. `found` must not use the graph. */
typedef void mane_input_fn(void *user, const char *name, double frame);
MANE_VISIBLE mane_status mane_graph_forecast_inputs(mane_graph *graph, const char *output,
                                                    const double *frames, size_t frame_count,
                                                    mane_input_fn *found, void *user,
                                                    mane_error *error);

#ifdef __cplusplus
}
#endif

#endif
