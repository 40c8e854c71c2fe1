/* The interface for writing operators. A plugin includes this header and links nothing of Mane.
 *
 * A plugin is a shared object that exports `mane_plugin` (see MANE_PLUGIN), whose function
 * registers operators, types, services and loaders. All that it registers must stay valid until
 * the plugin is unloaded.
 *
 * STAGES. An operator has `evaluate`, or is a sink. The other callbacks are optional.
 *
 *   declare   Says what results depend on besides parameters and inputs: files, time, inputs at
 *             other frames. It sees parameters only. The engine keeps the answer until a parameter
 *             changes, unless the callback asked for the frame. `mane check` runs it too, so it
 *             must run no code that a graph names.
 *   bind      Sees parameters and inputs at the rest frame and keeps one value (mane_keep), which
 *             the later stages get from mane_binding().
 *   step      Makes the operator a simulation. Keeps the state at this frame (mane_keep), given
 *             the state a frame earlier (mane_state) and the inputs at both ends of the step. At
 *             the start frame there is no earlier state: mane_state() is NULL. In live mode the
 *             state may stem from other links and parameters (but for the CONSTANT ones). Fail
 *             when it does not fit them, and the engine starts afresh.
 *   evaluate  Sets every output. A simulation gets this frame's state from mane_state(); between
 *             frames also the following one from mane_next_state(). Before the start frame the
 *             state is NULL, and the operator hands its input on.
 *   edit      Lets a host's user change the binding by hand, as with a brush. It sees what
 *             `evaluate` sees and the host's request (mane_edit_service), and keeps a new binding.
 *             To make that last, it puts a file's contents in it, for the host to write.
 *   begin, frame, end
 *             A sink: it has no outputs and is never cached. `frame` gets the frames in order.
 *             `end` follows every successful `begin`; `complete` is false when the run failed or
 *             was interrupted, and the sink then only frees what it holds.
 *
 * PURITY. The engine caches results under a key derived from the plugin's binary, parameters,
 * scene, inputs and declared needs. A result must depend on nothing else: not on globals, earlier
 * calls, the thread count or the instruction set. Fill every byte of each array you add.
 *
 * OWNERSHIP. All that a host function returns belongs to the call, and lasts until the callback
 * returns. Outputs and kept values are retained by the engine, so nothing needs freeing.
 *
 * ERRORS. A host function that fails records why and returns NULL or false; return false in turn.
 * Functions that take a value accept NULL and then do nothing, so one check can cover several. */
#ifndef MANE_PLUGIN_H
#define MANE_PLUGIN_H

#include "mane/base.h"

#include <stdarg.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rises only when a plugin cannot work without something that older engines lack. */
#define MANE_ABI_VERSION 1

typedef struct mane_host mane_host;

typedef enum mane_simd { MANE_SIMD_BASELINE, MANE_SIMD_AVX2, MANE_SIMD_AVX512 } mane_simd;

/* One invocation of a callback. */
struct mane_call {
    size_t struct_size;
    const mane_host *host;
    const mane_scene *scene;
    void *user_data;       /* the operator's or the type's */
    uint32_t version;      /* of the operator */
    uint32_t thread_count; /* bounds `thread` in mane_range_fn */
    mane_simd simd;        /* the widest instruction set allowed; AVX2 includes FMA */
    uint32_t reserved;
};

/* Pairs of (u, value), sorted by u. Never empty. */
typedef struct mane_ramp {
    const float (*points)[2];
    size_t count;
} mane_ramp;

/* What multiplies an amount, besides the number that mane_param_float() gives. */
typedef struct mane_map {
    size_t struct_size;
    const char *channel;            /* an attribute of the input, or "" */
    mane_ramp curve;                /* from root to tip; flat at 1 when none is given */
    const mane_attribute *computed; /* an expression's floats, on a domain of the input; or NULL */
    float min, max;                 /* the parameter's range, which a channel or curve may leave */
} mane_map;

/* Handles the items [begin, end). No two concurrent calls of one loop share a `thread`. */
typedef void mane_range_fn(void *user, size_t begin, size_t end, uint32_t thread);

typedef struct mane_kernel mane_kernel;

/* The engine's functions. Call them through the wrappers below, which document them. */
struct mane_host {
    size_t struct_size;

    void (*set_failure)(mane_call *, const char *format, va_list);
    void (*report)(mane_call *, mane_level, const char *format, va_list);
    bool (*stopped)(mane_call *);
    void *(*scratch)(mane_call *, void *old, size_t count, size_t size);
    bool (*parallel_for)(mane_call *, size_t count, size_t grain, mane_range_fn *, void *user);
    const void *(*service)(mane_call *, const char *name, uint32_t revision);
    double (*frame)(mane_call *);

    bool (*param_is_set)(mane_call *, const char *name);
    const double *(*param_numbers)(mane_call *, const char *name);
    const char *(*param_text)(mane_call *, const char *name);
    const char *(*param_path_at)(mane_call *, const char *name, double frame);
    bool (*param_is_sequence)(mane_call *, const char *name);
    mane_ramp (*param_ramp)(mane_call *, const char *name);

    void (*need_time)(mane_call *);
    void (*need_file)(mane_call *, const char *path);
    void (*need_input)(mane_call *, const char *port, const double *frames, size_t count);
    void (*need_start)(mane_call *, double frame);
    void (*need_bytes)(mane_call *, const void *bytes, size_t size);

    size_t (*input_count)(mane_call *, const char *port);
    const mane_value *(*input)(mane_call *, const char *port, size_t link, size_t sample);
    const mane_value *(*binding)(mane_call *);
    const mane_value *(*state)(mane_call *);
    const mane_value *(*next_state)(mane_call *, double *blend);
    bool (*output)(mane_call *, const char *port, const mane_value *);
    bool (*keep)(mane_call *, const mane_value *);

    const char *(*type_of)(const mane_value *);
    const mane_array *(*get)(const mane_value *, const char *domain, const char *name);
    const mane_attribute *(*attribute)(const mane_value *, size_t index);
    const mane_value *(*referred)(const mane_value *, const char *name);
    const char *(*reference_name)(const mane_value *, size_t index);
    const void *(*interface_of)(const mane_value *, const char *name, uint32_t revision);
    const mane_value *(*interpolate)(mane_call *, const mane_value *, const mane_value *, double);
    void (*retain)(const mane_value *);
    void (*release)(const mane_value *);
    bool (*was_checked)(const mane_array *, uint64_t stamp);
    void (*mark_checked)(const mane_array *, uint64_t stamp);

    mane_value *(*create)(mane_call *, const char *type, const mane_value *source);
    void *(*add)(mane_call *, mane_value *, const char *domain, const char *name, mane_scalar,
                 uint32_t components, size_t count);
    bool (*share)(mane_call *, mane_value *, const char *domain, const char *name,
                  const mane_array *);
    bool (*refer)(mane_call *, mane_value *, const char *name, const mane_value *target);

    const double *(*run_frames)(mane_call *, size_t *count);
    const char *(*stage_file)(mane_call *, const char *path);
    bool (*commit_file)(mane_call *, const char *staged);

    void (*defer_input)(mane_call *, const char *port, size_t first_sample);
    void (*need_density)(mane_call *);
    void (*need_state)(mane_call *);
    bool (*add_repeated)(mane_call *, mane_value *, const char *domain, const char *name,
                         const mane_array *element, size_t count);

    bool (*add_tiled)(mane_call *, mane_value *, const mane_value *source, const mane_kernel *);
    bool (*visit_tiles)(mane_call *, const mane_value *, const int32_t *rows, size_t row_count,
                        const mane_kernel *);
    const mane_value *(*settle)(mane_call *, const mane_value *);

    const mane_map *(*param_map)(mane_call *, const char *name);
};

/* Whether the engine is recent enough to have that member of mane_host. */
#define MANE_HOST_HAS(call, member) ((call)->host->struct_size > offsetof(mane_host, member))
#define MANE_HOST_NEEDS(call, member)                                                              \
    (MANE_HOST_HAS(call, member) ||                                                                \
     mane_fail(call, "it needs a later Mane, for mane_" #member "()"))

/* ---- Messages, memory and threads. [also inside mane_parallel_for] --------------------------- */

/* Fails the call. Give the cause and what to do; the engine adds file, node and frame. The first
 * failure is the one shown. Returns false. */
MANE_PRINTF(2) static inline bool mane_fail(mane_call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    call->host->set_failure(call, format, arguments);
    va_end(arguments);
    return false;
}

/* Tells the user something without failing. A node's repeated notes and warnings show once. */
MANE_PRINTF(3)
static inline void mane_report(mane_call *call, mane_level level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    call->host->report(call, level, format, arguments);
    va_end(arguments);
}

/* True once the call has failed or the user has cancelled. Long loops poll it. */
static inline bool mane_stopped(mane_call *call) {
    return call->host->stopped(call);
}

/* Recycled, uninitialised memory for `count` items of `size` bytes, aligned and padded like an
 * array. A count of 0 succeeds. */
static inline void *mane_scratch(mane_call *call, size_t count, size_t size) {
    return call->host->scratch(call, NULL, count, size);
}

/* Resizes scratch memory as realloc does. */
static inline void *mane_scratch_resize(mane_call *call, void *old, size_t count, size_t size) {
    return call->host->scratch(call, old, count, size);
}

/* Gives scratch memory back before the call ends, to lower its peak. */
static inline void mane_scratch_free(mane_call *call, void *old) {
    if (old) {
        (void)call->host->scratch(call, old, 0, 0);
    }
}

/* Runs `body` over [0, count) on the engine's workers, in chunks [k * grain, (k + 1) * grain)
 * whatever the thread count. To reduce, store each chunk's result at begin / grain and combine
 * them in order afterwards. Returns false, perhaps with chunks left out, once the call stopped. */
static inline bool mane_parallel_for(mane_call *call, size_t count, size_t grain,
                                     mane_range_fn *body, void *user) {
    return call->host->parallel_for(call, count, grain, body, user);
}

/* The table of a service of the engine or of a plugin, at that revision or a later one; else
 * NULL. Ask for a plugin's in `declare` first, which puts that plugin in the key; `bind`, `step`
 * and `evaluate` fail without that. */
static inline const void *mane_service(mane_call *call, const char *name, uint32_t revision) {
    return call->host->service(call, name, revision);
}

/* ---- Time and parameters. [the callback's own thread] ---------------------------------------- */

/* The frame being computed. In `evaluate` it takes mane_need_time() or a `step`. */
static inline double mane_frame(mane_call *call) {
    return call->host->frame(call);
}

/* False while a parameter without a default has no value. */
static inline bool mane_param_is_set(mane_call *call, const char *name) {
    return call->host->param_is_set(call, name);
}

static inline double mane_param_float(mane_call *call, const char *name) {
    return call->host->param_numbers(call, name)[0];
}

/* An int, or the index of an enum's choice. */
static inline int32_t mane_param_int(mane_call *call, const char *name) {
    return (int32_t)call->host->param_numbers(call, name)[0];
}

static inline bool mane_param_bool(mane_call *call, const char *name) {
    return call->host->param_numbers(call, name)[0] != 0.0;
}

/* Three numbers. */
static inline const double *mane_param_vec3(mane_call *call, const char *name) {
    return call->host->param_numbers(call, name);
}

/* A string, a channel, an enum's choice, JSON, or a path ready to open. Never NULL. */
static inline const char *mane_param_text(mane_call *call, const char *name) {
    return call->host->param_text(call, name);
}

/* A path with `####` standing for another frame than this one. Never NULL. Ask for an input's in
 * `declare` first, which puts that one file in the key. Otherwise the key has to cover every file
 * of the sequence, and the stage is run again once it does. */
static inline const char *mane_param_path_at(mane_call *call, const char *name, double frame) {
    return call->host->param_path_at(call, name, frame);
}

/* Whether a path contains `####`. */
static inline bool mane_param_is_sequence(mane_call *call, const char *name) {
    return call->host->param_is_sequence(call, name);
}

static inline mane_ramp mane_param_ramp(mane_call *call, const char *name) {
    return call->host->param_ramp(call, name);
}

/* For a parameter with MANE_PARAM_MAPPED; NULL while it is a plain number. On geometry,
 * mane_amounts() does the rest. [in the stages that have inputs] */
static inline const mane_map *mane_param_map(mane_call *call, const char *name) {
    return MANE_HOST_HAS(call, param_map) ? call->host->param_map(call, name) : NULL;
}

/* Linear between the ramp's points, held beyond its ends. [any thread] */
static inline float mane_ramp_at(mane_ramp ramp, float u) {
    size_t next = 0;
    while (next < ramp.count && ramp.points[next][0] <= u) {
        next++;
    }
    if (next == 0 || next == ramp.count) {
        return ramp.points[next == 0 ? 0 : next - 1][1];
    }
    const float *a = ramp.points[next - 1];
    const float *b = ramp.points[next];
    return a[1] + (b[1] - a[1]) * ((u - a[0]) / (b[0] - a[0]));
}

/* ---- Needs. [in declare] --------------------------------------------------------------------- */

/* The result differs from frame to frame even where parameters and inputs do not. */
static inline void mane_need_time(mane_call *call) {
    call->host->need_time(call);
}

/* The result depends on `scene->density`: see MANE_OPERATOR_DECLARES_DENSITY. */
static inline void mane_need_density(mane_call *call) {
    /* An older engine has the density in every key. */
    if (MANE_HOST_HAS(call, need_density)) {
        call->host->need_density(call);
    }
}

/* The node is a simulation: see MANE_OPERATOR_DECLARES_STATE. Decide by CONSTANT parameters. */
static inline void mane_need_state(mane_call *call) {
    if (MANE_HOST_HAS(call, need_state)) {
        call->host->need_state(call);
    }
}

/* The result depends on this file's contents, or on its absence. The files that path parameters
 * name are needed without asking. */
static inline void mane_need_file(mane_call *call, const char *path) {
    call->host->need_file(call, path);
}

/* The result depends on these bytes: for instance on the checksum that a large file holds of
 * itself, with MANE_PARAM_UNHASHED. */
static inline void mane_need_bytes(mane_call *call, const void *bytes, size_t size) {
    call->host->need_bytes(call, bytes, size);
}

/* `evaluate` or `frame` gets this input at these frames, in place of the current one: see
 * mane_input_sample(). With a count of 0 the input is not evaluated for them. This holds
 * whatever the input's `stages`. */
static inline void mane_need_input(mane_call *call, const char *port, const double *frames,
                                   size_t count) {
    call->host->need_input(call, port, frames, count);
}

/* For a sink, after mane_need_input(): the samples from this one on are evaluated only if it asks
 * for one. It then gets NULL and returns false, and `frame` is called again with all of them; so it
 * asks before it writes. */
static inline void mane_defer_input(mane_call *call, const char *port, size_t first_sample) {
    call->host->defer_input(call, port, first_sample);
}

/* A simulation starts at this frame instead of the scene's first. Read at the rest frame. */
static inline void mane_need_start(mane_call *call, double frame) {
    call->host->need_start(call, frame);
}

/* ---- Inputs and results. [the callback's own thread] ----------------------------------------- */

/* How many links an input has. [also in declare and begin] */
static inline size_t mane_input_count(mane_call *call, const char *port) {
    return call->host->input_count(call, port);
}

/* NULL for an optional input that is not wired. */
static inline const mane_value *mane_input(mane_call *call, const char *port) {
    return call->host->input(call, port, 0, 0);
}

static inline const mane_value *mane_input_link(mane_call *call, const char *port, size_t link) {
    return call->host->input(call, port, link, 0);
}

/* In `step`: the input where the step begins. At the start frame that is where it ends too. */
static inline const mane_value *mane_input_before(mane_call *call, const char *port, size_t link) {
    return call->host->input(call, port, link, 1);
}

/* The input at `frames[sample]` of mane_need_input(). */
static inline const mane_value *mane_input_sample(mane_call *call, const char *port, size_t link,
                                                  size_t sample) {
    return call->host->input(call, port, link, sample);
}

static inline const mane_value *mane_binding(mane_call *call) {
    return call->host->binding(call);
}

static inline const mane_value *mane_state(mane_call *call) {
    return call->host->state(call);
}

/* Between two frames: the later state, and in `blend` how far towards it this frame lies. On a
 * whole frame: NULL and 0. */
static inline const mane_value *mane_next_state(mane_call *call, double *blend) {
    return call->host->next_state(call, blend);
}

/* Sets an output, in `evaluate`. An input may be handed on as it is. */
static inline bool mane_output(mane_call *call, const char *port, const mane_value *value) {
    return call->host->output(call, port, value);
}

/* Sets the result of `bind`, `step` or `edit`. */
static inline bool mane_keep(mane_call *call, const mane_value *value) {
    return call->host->keep(call, value);
}

/* ---- Reading values. [any thread] ------------------------------------------------------------ */

static inline const char *mane_type_of(const mane_call *call, const mane_value *value) {
    return call->host->type_of(value);
}

/* NULL when the value has no such array. */
static inline const mane_array *mane_get(const mane_call *call, const mane_value *value,
                                         const char *domain, const char *name) {
    return call->host->get(value, domain, name);
}

/* The attributes in turn; NULL past the last. Changing the value invalidates the pointer. */
static inline const mane_attribute *mane_attribute_at(const mane_call *call,
                                                      const mane_value *value, size_t index) {
    return call->host->attribute(value, index);
}

/* The value referred to under that name, or NULL. */
static inline const mane_value *mane_referred(const mane_call *call, const mane_value *value,
                                              const char *name) {
    return call->host->referred(value, name);
}

/* The names of the references in turn; NULL past the last. */
static inline const char *mane_reference_name(const mane_call *call, const mane_value *value,
                                              size_t index) {
    return call->host->reference_name(value, index);
}

/* The table that the value's type, or its base, offers under that name and revision; else NULL. */
static inline const void *mane_interface_of(const mane_call *call, const mane_value *value,
                                            const char *name, uint32_t revision) {
    return call->host->interface_of(value, name, revision);
}

/* Lets a sink hold a value from one frame to the next. It releases all by the time `end` returns.
 */
static inline void mane_retain(const mane_call *call, const mane_value *value) {
    call->host->retain(value);
}

static inline void mane_release(const mane_call *call, const mane_value *value) {
    call->host->release(value);
}

/* For `validate`: arrays are shared by many values, and need one scan only. The non-zero stamp
 * stands for what was checked, such as a hash of the rule and of the bound that indices kept. */
static inline bool mane_was_checked(const mane_call *call, const mane_array *array,
                                    uint64_t stamp) {
    return call->host->was_checked(array, stamp);
}

static inline void mane_mark_checked(const mane_call *call, const mane_array *array,
                                     uint64_t stamp) {
    call->host->mark_checked(array, stamp);
}

/* ---- Making values. [the callback's own thread] ---------------------------------------------- */

/* The type without rules, for bindings and states. */
#define MANE_RECORD "record"

static inline mane_value *mane_create(mane_call *call, const char *type) {
    return call->host->create(call, type, NULL);
}

/* A value that shares every array and reference of `source`; replace those that differ. */
static inline mane_value *mane_copy(mane_call *call, const mane_value *source) {
    return call->host->create(call, NULL, source);
}

/* Adds or replaces an array and returns its uninitialised memory. A count of 0 succeeds. An array
 * that is replaced stays readable until the callback returns. */
static inline void *mane_add(mane_call *call, mane_value *value, const char *domain,
                             const char *name, mane_scalar scalar, uint32_t components,
                             size_t count) {
    return call->host->add(call, value, domain, name, scalar, components, count);
}

/* Adds or replaces an array that holds the first element of `element`, `count` times. Readers see
 * an ordinary array, but however long it is, it takes the memory of a short one. */
static inline bool mane_add_repeated(mane_call *call, mane_value *value, const char *domain,
                                     const char *name, const mane_array *element, size_t count) {
    return MANE_HOST_NEEDS(call, add_repeated) &&
           call->host->add_repeated(call, value, domain, name, element, count);
}

/* Adds or replaces an array with one of another value, without copying. NULL removes it. */
static inline bool mane_share(mane_call *call, mane_value *value, const char *domain,
                              const char *name, const mane_array *array) {
    return call->host->share(call, value, domain, name, array);
}

/* Adds or replaces a reference. NULL removes it. The target can no longer be changed. */
static inline bool mane_refer(mane_call *call, mane_value *value, const char *name,
                              const mane_value *target) {
    return call->host->refer(call, value, name, target);
}

/* The value `blend` of the way from a to b, by their type's rule; without one, the nearer. */
static inline const mane_value *mane_interpolate(mane_call *call, const mane_value *a,
                                                 const mane_value *b, double blend) {
    return call->host->interpolate(call, a, b, blend);
}

/* ---- Tiles. [the callback's own thread] ------------------------------------------------------ */

/* A type may name one array of floats that is cut into rows, such as the points of strands. An
 * operator that treats each row on its own can give the engine a kernel in place of that array. The
 * engine runs the kernels of a chain of such operators on one tile, a few rows, at a time, and only
 * the chain's end reaches memory.
 *
 * Until then the value is pending: the array has its count, but `data` is NULL, and it cannot be
 * shared. All else in the value is as usual, and mane_copy() of it is pending too. Only a port with
 * MANE_PORT_TILED ever gets one; for all other uses the engine settles the value first. Do not
 * mane_retain() one, since it ends with the calls that made it. */

#define MANE_MAX_LANES 16

/* The rows of a tile, one in each lane, rising. Lanes from `used` on repeat the last row. */
typedef struct mane_tile_rows {
    uint32_t lanes; /* 4, 8 or 16, by `simd` */
    uint32_t used;
    uint32_t shortest, longest; /* of `count` */
    uint32_t row[MANE_MAX_LANES];
    uint32_t first[MANE_MAX_LANES], count[MANE_MAX_LANES]; /* the row's elements in the array */
} mane_tile_rows;

/* Component c of element i of a lane's row is at (i * components + c) * lanes + lane. In `input`
 * every row repeats its last element up to index `longest`, inclusive, and an empty one holds
 * zeros. `input` and `output` have room for `longest` + 2 elements of their own rows in every lane.
 * All four buffers are aligned to MANE_ALIGNMENT. */
typedef struct mane_tile {
    size_t struct_size;
    const mane_tile_rows *from, *to; /* of the input and the output; NULL where there is none */
    float *input;                    /* the kernel may overwrite it */
    float *output;                   /* write `count` elements in every lane, used or not */
    void *spare;                     /* uninitialised */
    void *memory;    /* this thread's: zero at its first tile of a pass, and kept for the others */
    size_t position; /* of the first lane among the rows of the pass */
} mane_tile;

struct mane_kernel {
    size_t struct_size;
    /* A row's result depends on that row alone. It may run after the callback has returned, more
     * than once, and for some rows only. Inputs, the binding, parameters, scratch memory and the
     * call's values last as long. Use `call` as inside mane_parallel_for().
     * [any thread, concurrently] */
    void (*run)(mane_call *call, const void *job, const mane_tile *tile);
    const void *job; /* the engine copies it */
    size_t job_size;
    size_t spare_size;  /* bytes for each lane and each of the greater `longest` + 2 elements */
    size_t memory_size; /* bytes for each thread */
};

/* Adds or replaces the tiled array of `value`, which must have valid offsets by now. The kernel
 * gets the same rows of `source`, which may be `value` as it is now, or NULL. To change the rows'
 * counts, give `value` new offsets and take another value as `source`. */
static inline bool mane_add_tiled(mane_call *call, mane_value *value, const mane_value *source,
                                  const mane_kernel *kernel) {
    return MANE_HOST_NEEDS(call, add_tiled) && call->host->add_tiled(call, value, source, kernel);
}

/* Runs a kernel that has no output, now, on these rows of a value, pending or not. They must rise.
 * With `rows` NULL it gets all of them. */
static inline bool mane_visit_tiles(mane_call *call, const mane_value *value, const int32_t *rows,
                                    size_t row_count, const mane_kernel *kernel) {
    return MANE_HOST_NEEDS(call, visit_tiles) &&
           call->host->visit_tiles(call, value, rows, row_count, kernel);
}

/* The value itself, or for a pending one a copy with its array computed. NULL after a failure. */
static inline const mane_value *mane_settle(mane_call *call, const mane_value *value) {
    return MANE_HOST_HAS(call, settle) ? call->host->settle(call, value) : value;
}

#define MANE_TILING_INTERFACE "mane.tiling"
#define MANE_TILING_REVISION 1

/* What a type offers to have an array tiled. Its `validate` is also given pending values, so it
 * must not read an array that has `stamp`, which is not zero. [any thread, concurrently] */
typedef struct mane_tiling {
    const char *domain, *name;
    uint32_t components;
    /* On MANE_WHOLE, i32: row r has the elements [offsets[r], offsets[r + 1]). */
    const char *offsets;
    uint64_t stamp; /* of an array whose tiles all pass `finish` */
    /* Makes a kernel's input, padded as mane_tile says. */
    void (*load)(const mane_tile_rows *rows, const mane_array *array, float *tile);
    /* Pads a kernel's output into an input, and says whether it keeps the type's rules. */
    bool (*finish)(const mane_tile_rows *rows, float *tile);
    /* Writes the `used` rows, and nothing else, to an array of `count` elements. */
    void (*store)(const mane_tile_rows *rows, const float *tile, float *array, size_t count);
} mane_tiling;

/* ---- Sinks. [the callback's own thread] ------------------------------------------------------ */

/* Every frame of this run, in order. [also in a sink's declare] */
static inline const double *mane_run_frames(mane_call *call, size_t *count) {
    return call->host->run_frames(call, count);
}

/* Creates the folders of `path` and an empty temporary file there with the same extension, and
 * returns its name. The name lasts until the file is committed or the sink has ended, when a file
 * never committed is removed. */
static inline const char *mane_stage_file(mane_call *call, const char *path) {
    return call->host->stage_file(call, path);
}

/* Gives a staged file, written and closed, its final name in one atomic step. */
static inline bool mane_commit_file(mane_call *call, const char *staged) {
    return call->host->commit_file(call, staged);
}

/* ---- The engine's services ------------------------------------------------------------------- */

#define MANE_TEXT_SERVICE "mane.text"
#define MANE_TEXT_REVISION 1
#define MANE_NUMBER_TEXT_SIZE 32

/* Exact text, whatever the locale. [any thread] */
typedef struct mane_text_service {
    /* The shortest decimal that reads back as `number`, such as 1, -0.25 or 1e-7. `text` needs
     * MANE_NUMBER_TEXT_SIZE bytes. Returns the end of the text, which is not terminated. */
    char *(*format_float)(char *text, float number);
    char *(*format_double)(char *text, double number);
    /* The line that `mane dump` prints, with its newline. */
    bool (*dump)(const mane_value *value, double frame, mane_write_fn *write, void *user);
} mane_text_service;

#define MANE_BAKE_SERVICE "mane.bake"
#define MANE_BAKE_REVISION 1

/* An open file of `mane bake`. It is closed when the callback returns. */
typedef struct mane_bake {
    const mane_scene *scene; /* that it was baked in */
    const double *frames;    /* rising */
    size_t frame_count;      /* at least 1 */
    uint8_t checksum[16];    /* of all its contents */
} mane_bake;

/* [the callback's own thread] */
typedef struct mane_bake_service {
    const mane_bake *(*open)(mane_call *call, const char *path);
    const mane_value *(*read)(mane_call *call, const mane_bake *bake, size_t frame_index);
    /* Whether the input would now give another result at one of the bake's frames, which goes to
     * `frame`. It compares keys and evaluates nothing. [in declare] */
    bool (*is_stale)(mane_call *call, const mane_bake *bake, const char *port, double *frame);
} mane_bake_service;

#define MANE_SHOT_SERVICE "mane.shot"
#define MANE_SHOT_REVISION 1

/* Facts that no key holds. They are for messages and for sinks: a result must not depend on them.
 * [the callback's own thread] */
typedef struct mane_shot_service {
    double (*last_frame)(mane_call *call); /* of the scene */
    bool (*is_keyed)(mane_call *call, const char *param);
    /* A number parameter at any frame, without `declare` being called again for each. */
    double (*number_at)(mane_call *call, const char *param, double frame);
    /* The frame that the host has asked for, or the first of its run; else NAN. */
    double (*asked_frame)(mane_call *call);
    /* Whether a node upstream has a path with ####, whose files may end with the scene. */
    bool (*reads_numbered_files)(mane_call *call);
} mane_shot_service;

#define MANE_EDIT_SERVICE "mane.edit"
#define MANE_EDIT_REVISION 1

/* What a host's user does by hand. Each gives NULL when there is none. [any thread] */
typedef struct mane_edit_service {
    const char *(*request)(mane_call *call); /* in `edit`: the text of mane_graph_edit() */
    /* See mane_engine_lend(). No key holds the bytes, so the name must be a checksum of them. */
    const void *(*lent)(mane_call *call, const char *name, size_t *size);
    const mane_hand *(*hand)(mane_call *call); /* in a live `step`: see mane_live_hold() */
} mane_edit_service;

/* ---- Registration. [the loading thread, one plugin at a time] -------------------------------- */

/* A table of functions under a name. A later revision only adds to the table's end; this struct
 * itself never grows. */
typedef struct mane_interface {
    const char *name;
    uint32_t revision;
    const void *table;
} mane_interface;

/* A port type. The engine sizes, hashes and stores its values without help. */
typedef struct mane_type {
    size_t struct_size;
    const char *name;
    const char *help;
    const char *base; /* a type whose ports also accept this one and whose rules it keeps */
    void *user_data;
    const mane_interface *interfaces;
    size_t interface_count;
    /* Checks each output of this type, and fails the call with the rule that is broken.
     * [any thread, concurrently] */
    bool (*validate)(mane_call *call, const mane_value *value);
    /* See mane_interpolate(). [any thread, concurrently] */
    const mane_value *(*interpolate)(mane_call *call, const mane_value *a, const mane_value *b,
                                     double blend);
} mane_type;

typedef struct mane_registrar mane_registrar;

/* Turns the files on the plugin path that end in `extension` (".py") into plugins. The file's
 * contents enter the key of each operator that `load` registers. */
typedef struct mane_loader {
    size_t struct_size;
    const char *extension;
    void *user_data;
    bool (*load)(mane_registrar *registrar, const char *path, void *user_data);
} mane_loader;

/* After a function here has returned false, the engine skips the whole plugin with a warning. */
struct mane_registrar {
    size_t struct_size;
    bool (*add_operator)(mane_registrar *, const mane_operator *);
    bool (*add_type)(mane_registrar *, const mane_type *);
    bool (*add_service)(mane_registrar *, const mane_interface *);
    bool (*add_loader)(mane_registrar *, const mane_loader *);
    bool (*refuse)(mane_registrar *, const char *reason); /* says why loading fails; false */
    /* Has `cleanup` called before the plugin is unloaded, or when it is skipped. */
    bool (*on_unload)(mane_registrar *, void (*cleanup)(void *user), void *user);
};

typedef struct mane_plugin_entry {
    uint32_t abi_version;
    uint32_t struct_size;
    bool (*register_all)(mane_registrar *registrar); /* once for each engine */
} mane_plugin_entry;

extern MANE_VISIBLE const mane_plugin_entry mane_plugin;

/* Defines the plugin's one exported symbol. */
#define MANE_PLUGIN(register_all)                                                                  \
    const mane_plugin_entry mane_plugin = {MANE_ABI_VERSION, sizeof(mane_plugin_entry),            \
                                           register_all}

#ifdef __cplusplus
}
#endif

#endif
