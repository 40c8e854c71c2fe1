/* What the Check suites share: graphs written inline, run through the public API.
 *
 * Every test runs in a process and an empty folder of its own, which is the current folder. All
 * that these functions return is freed when the test ends, and each fails the test on an error it
 * does not expect. In graph text, overrides and files written with write_json(), ' stands for ". */
#ifndef MANE_TESTS_HARNESS_H
#define MANE_TESTS_HARNESS_H

#include "mane/mane.h"
#include "math/random.h"
#include "math/vec.h"

#include <check.h>

/* Each test file defines this, and adds its tests with tcase_add_test(). */
void add_tests(TCase *tests);

/* printf into a string. */
MANE_PRINTF(1) const char *format(const char *pattern, ...);

/* In [-1, 1). */
static inline float random_signed(int32_t seed, int32_t id, uint32_t stream) {
    return 2 * random_unit(seed, id, stream) - 1;
}

/* Zeroed memory. */
void *test_alloc(size_t count, size_t size);

/* Graphs loaded from now on get a fresh engine with these settings; 0 is the default, and `simd`
 * is a value of MANE_SIMD or NULL. Without this call they share one default engine. */
mane_engine *use_engine(uint32_t threads, size_t memory_bytes, const char *simd);

/* The same, with a disk cache that the test's engines share. */
mane_engine *use_engine_with_disk_cache(uint32_t threads, size_t memory_bytes);

/* Loads a whole graph, "{'mane': 1, 'nodes': {...}}", formatted as by printf. */
MANE_PRINTF(1) mane_graph *load_graph(const char *pattern, ...);

/* Loads a graph from the members of "scene" and of "nodes", the latter formatted as by printf:
 * load_nodes("'frames': [1, 9]", "'ball': {'op': 'primitive', 'params': {'size': %g}}", 2.0). */
MANE_PRINTF(2) mane_graph *load_nodes(const char *scene, const char *pattern, ...);

/* The same with options, and with a way to give it other nodes. */
mane_graph *load_nodes_with(const mane_graph_options *options, const char *scene,
                            const char *nodes);
void replace_nodes(mane_graph *graph, const char *scene, const char *nodes);

/* The message with which such a graph is refused. */
MANE_PRINTF(2) const char *load_error(const char *scene, const char *pattern, ...);

/* Applies "node.param=JSON", formatted as by printf. */
MANE_PRINTF(2) void set_param(mane_graph *graph, const char *pattern, ...);

const mane_value *evaluate(mane_graph *graph, const char *output, double frame);
const char *evaluate_error(mane_graph *graph, const char *output, double frame);
const char *digest_at(mane_graph *graph, const char *output, double frame);

/* Runs the sinks over the scene's frames. */
void run_sinks(mane_graph *graph);
const char *run_error(mane_graph *graph);

const mane_node_stats *stats_of(const mane_graph *graph, const char *node);

/* The notes and warnings so far, a line each. */
const char *messages(void);

/* Those of them that do not contain `part`. */
const char *messages_without(const char *part);

/* Asserts that `output` has one digest at `frame` for 1, 2 and 7 threads, every instruction set
 * and a memory budget of one byte. */
void assert_deterministic(const char *scene, const char *nodes, const char *output, double frame);

/* These assert that the array exists with that kind of scalar. */
size_t count_of(const mane_value *value, const char *domain, const char *name);
const float *floats_of(const mane_value *value, const char *domain, const char *name);
const int32_t *ints_of(const mane_value *value, const char *domain, const char *name);
const vec3 *points_of(const mane_value *value);
const int32_t *offsets_of(const mane_value *value);
size_t point_count_of(const mane_value *value);
size_t element_count_of(const mane_value *value); /* strands or faces */

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);
void write_json(const char *path, const char *text);

/* Zero-terminated. `size` may be NULL. */
char *read_bytes(const char *path, size_t *size);

/* The full path of a file of the test data, such as "gltf/Fox.glb". When there is no test data it
 * says that the test is skipped and returns NULL. */
const char *data_path(const char *name);

/* The full path of a file in graphs/assets. */
const char *asset_path(const char *name);

/* A test on animated characters loops from 0 to CHARACTER_COUNT. The critter is the project's own,
 * and the others are test data. */
enum { CRITTER, FOX, MAN, CHARACTER_COUNT };

/* The members of read_mesh's "params" for a character, or NULL as from data_path(). */
const char *character_params(int character);

#define assert_contains(text, part) assert_contains_at(text, part, __FILE__, __LINE__)
void assert_contains_at(const char *text, const char *part, const char *file, int line);

/* Check writes to a pipe on every passing assertion; these are silent, for use in long loops. */
#define assert_quietly(condition, ...)                                                             \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            ck_abort_msg(__VA_ARGS__);                                                             \
        }                                                                                          \
    } while (0)

#define assert_near(actual, expected, tolerance)                                                   \
    assert_near_at(actual, expected, tolerance, #actual, __FILE__, __LINE__)
void assert_near_at(double actual, double expected, double tolerance, const char *what,
                    const char *file, int line);

#endif
