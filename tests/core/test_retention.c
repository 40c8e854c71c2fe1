/* A run of one pass keeps only what a later frame reads, and still computes nothing twice. */
#include "numbers.h"

enum { MEGABYTE = 1 << 20, NUMBERS_IN_A_MEGABYTE = MEGABYTE / sizeof(double), LAST_FRAME = 12 };

typedef struct cache_watch {
    mane_engine *engine;
    size_t most_bytes;
} cache_watch;

static void watch_cache(void *user, size_t done, size_t total) {
    (void)done, (void)total;
    cache_watch *watch = user;
    size_t bytes = mane_engine_cache_bytes(watch->engine);
    watch->most_bytes = bytes > watch->most_bytes ? bytes : watch->most_bytes;
}

/* Node "big" makes a megabyte. Returns the most whole megabytes that the cache held. */
static size_t run_once(const char *value, const char *nodes, mane_graph **graph) {
    cache_watch watch = {use_engine(2, 0, NULL), 0};
    *graph = load_nodes(format("'frames': [1, %d]", LAST_FRAME),
                        "'big': {'op': 'constant', 'params': {'count': %d, 'value': %s}}, %s",
                        NUMBERS_IN_A_MEGABYTE, value, nodes);
    const char *target = "end";
    mane_run_options options = {sizeof options, &target,         1, .on_progress = watch_cache,
                                .user = &watch, .one_pass = true};
    ck_assert_int_eq(mane_graph_run(*graph, &options, NULL), MANE_OK);
    return watch.most_bytes / MEGABYTE;
}

#define MOVING "{'keys': [[-20, 0], [20, 40]]}"
#define SMALL "'small': {'op': 'sum', 'inputs': {'in': 'big'}}, "

static const struct {
    const char *value, *nodes;
    size_t megabytes;
    uint64_t computed;
} chains[] = {
    {MOVING, SMALL "'end': {'op': 'sum', 'inputs': {'in': 'small'}}", 0, LAST_FRAME},
    {MOVING, SMALL "'end': {'op': 'integral', 'inputs': {'in': 'small'}}", 0, LAST_FRAME},
    {MOVING, SMALL "'end': {'op': 'offset', 'inputs': {'in': 'small'}}", 0, LAST_FRAME},
    {"3", SMALL CLOCK "'end': {'op': 'sum', 'inputs': {'in': 't', 'others': 'small'}}", 0, 1},
    {"3", CLOCK "'end': {'op': 'sum', 'inputs': {'in': 't', 'others': 'big'}}", 1, 1},
    /* An animation that comes to a stop. */
    {"{'keys': [[1, 0], [4, 3]]}",
     CLOCK "'end': {'op': 'sum', 'inputs': {'in': 't', 'others': 'big'}}", 1, 4},
    /* One consumer looks a frame back, or ahead. */
    {MOVING,
     SMALL "'then': {'op': 'shift', 'inputs': {'in': 'small'}, 'params': {'by': -1}},"
           "'end': {'op': 'sum', 'inputs': {'in': 'small', 'others': 'then'}}",
     0, LAST_FRAME + 1},
    {MOVING,
     SMALL "'then': {'op': 'shift', 'inputs': {'in': 'small'}, 'params': {'by': 1}},"
           "'end': {'op': 'sum', 'inputs': {'in': 'big', 'others': 'then'}}",
     3, LAST_FRAME + 1},
};

START_TEST(only_what_is_read_again_is_kept) {
    mane_graph *graph = NULL;
    ck_assert_uint_eq(run_once(chains[_i].value, chains[_i].nodes, &graph), chains[_i].megabytes);
    ck_assert_uint_eq(stats_of(graph, "big")->computed, chains[_i].computed);
}

START_TEST(no_built_in_operator_has_the_density_in_all_its_keys) {
    mane_engine *engine = use_engine(1, 0, NULL);
    const mane_operator *op = NULL;
    size_t built_in = 0;
    for (size_t i = 0; (op = mane_engine_operator(engine, i)); i++) {
        if (op->evaluate && strstr(mane_operator_plugin(op), "/lib/mane/")) {
            ck_assert_msg(op->flags & MANE_OPERATOR_DECLARES_DENSITY, "%s", op->name);
            built_in++;
        }
    }
    ck_assert_uint_ge(built_in, 26);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, only_what_is_read_again_is_kept, 0, MANE_COUNT(chains));
    tcase_add_test(tests, no_built_in_operator_has_the_density_in_all_its_keys);
}
