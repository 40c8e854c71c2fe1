/* What the benchmarks share: clocks, graphs, Blender as a peer, and the table of ratios. Whatever
 * fails here ends the program with a message. */
#ifndef MANE_BENCH_H
#define MANE_BENCH_H

#include "mane/mane.h"

/* Seconds. `cpu` covers all threads of the process. */
typedef struct timing {
    double wall, cpu;
} timing;

MANE_PRINTF(1) _Noreturn void bench_fail(const char *format, ...);

bool bench_has_argument(int argc, char **argv, const char *word);

/* Finds the glTF sample as the tests do, or says that it is skipped. `path` holds PATH_MAX. */
bool bench_find_fox(char *path);

timing bench_now(void);
timing bench_since(timing start);

/* Of wall and CPU time separately. Reorders the samples. */
timing bench_median(timing *samples, size_t count);

/* The most memory that this process has held. */
double bench_peak_megabytes(void);

/* Between buffers that are in none of the processor's caches. */
double bench_memcpy_seconds(size_t size);

typedef struct program_run {
    int status; /* -1 after a signal */
    double seconds;
    double megabytes; /* at its peak, but never less than this process has held */
} program_run;

/* Runs a command, which ends with NULL. What it prints goes to the file `output`, if given. */
program_run bench_program(const char *const *command, const char *output);

/* Runs `work` in a process of its own, which has its own peak memory, and copies back the `size`
 * bytes at `data`. No engine may exist meanwhile, since its threads would be left behind. */
void bench_apart(void (*work)(void *data), void *data, size_t size);

/* The path of `name` in a temporary folder, which is removed when the program ends. The text lasts
 * until the next call. */
const char *bench_temporary(const char *name);

/* An engine with the default memory budget. */
mane_engine *bench_engine(uint32_t threads);

/* Formats a graph as printf does, and turns ' into ". The text lasts until the next call. */
MANE_PRINTF(1) const char *bench_text(const char *format, ...);

/* Loads a graph that is formatted likewise. Its paths are relative to the temporary folder. */
MANE_PRINTF(2) mane_graph *bench_graph(mane_engine *engine, const char *format, ...);

/* The caller releases the value. */
const mane_value *bench_evaluate(mane_graph *graph, const char *output, double frame);

/* The mean time of one frame, over `count` frames from `first`. */
timing bench_frames(mane_graph *graph, const char *output, int first, int count);

/* The same in one pass, as `mane run` goes through a shot: frames left behind are not kept. */
timing bench_pass(mane_graph *graph, const char *output, int first, int count);

/* The same, calling `watch` before the first frame and after each. */
timing bench_watch_pass(mane_graph *graph, const char *output, int first, int count,
                        void (*watch)(void *user, size_t done, size_t total), void *user);

/* A row of the table: both times and the ratio. A peer's time of 0 stands for one not measured. */
void bench_compare(const char *work, timing ours, const char *peer_name, timing peer);

/* ---- Blender --------------------------------------------------------------------------------- */

typedef struct blender_result blender_result;

/* Runs a script, such as "mapper/surface_deform.py" below bench/, in the Python with `bpy` that
 * $MANE_BPY_PYTHON names. It can import blender_common, and ends by calling its report().
 * `arguments` ends with NULL, or is NULL. Returns NULL, saying so, when there is no Blender. */
blender_result *blender_run(const char *script, uint32_t threads, const char *const *arguments);

/* A member of the report that summary() made, or a plain number. Zero when `result` is NULL. */
timing blender_timing(const blender_result *result, const char *name);
double blender_number(const blender_result *result, const char *name);

void blender_free(blender_result *result);

#endif
