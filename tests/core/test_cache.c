#include "numbers.h"

#include "math/random.h"

enum { MEGABYTE = 1 << 20, NUMBERS_IN_A_MEGABYTE = MEGABYTE / sizeof(double) };

START_TEST(shared_arrays_are_counted_once) {
    mane_engine *engine = use_engine(1, 0, NULL);
    mane_graph *graph = load_nodes("",
                                   "'c': {'op': 'constant', 'params': {'count': %d}},"
                                   "'tagged': {'op': 'tag', 'inputs': {'in': 'c'}, 'params': "
                                   "{'value': {'keys': [[0, 0], [99, 99]]}}}",
                                   NUMBERS_IN_A_MEGABYTE);
    for (int frame = 0; frame < 50; frame++) {
        ck_assert_ptr_eq(whole_array(evaluate(graph, "tagged", frame), "x"),
                         whole_array(evaluate(graph, "c", 0), "x"));
    }
    assert_near((double)mane_engine_cache_bytes(engine) / MEGABYTE, 1.1, 0.1);
}

START_TEST(the_budget_holds_and_the_latest_results_stay) {
    mane_engine *engine = use_engine(1, (size_t)8 * MEGABYTE, NULL);
    mane_graph *graph = load_nodes(
        "",
        "'c': {'op': 'constant', 'params': {'count': %d, 'value': {'keys': [[0, 0], [99, 99]]}}}",
        NUMBERS_IN_A_MEGABYTE);
    for (int frame = 0; frame < 30; frame++) {
        evaluate(graph, "c", frame);
        ck_assert_uint_le(mane_engine_cache_bytes(engine), (size_t)8 * MEGABYTE);
    }
    evaluate(graph, "c", 25);
    ck_assert_uint_eq(stats_of(graph, "c")->computed, 30);
    evaluate(graph, "c", 0);
    ck_assert_uint_eq(stats_of(graph, "c")->computed, 31);
}

START_TEST(a_single_pass_keeps_only_the_frames_at_hand) {
    mane_engine *engine = use_engine(1, 0, NULL);
    mane_graph *graph = load_nodes(
        "'frames': [1, 30]",
        "'c': {'op': 'constant', 'params': {'count': %d, 'value': {'keys': [[0, 0], [20, 20]]}}},"
        "'sim': {'op': 'integral', 'inputs': {'in': 'c'}}",
        NUMBERS_IN_A_MEGABYTE);
    const char *target = "sim";
    mane_run_options options = {sizeof options, &target, 1, .one_pass = true};
    ck_assert_int_eq(mane_graph_run(graph, &options, NULL), MANE_OK);
    ck_assert_uint_le(mane_engine_cache_bytes(engine), (size_t)2 * MEGABYTE);
    ck_assert_uint_eq(stats_of(graph, "c")->computed, 20);
}

START_TEST(checkpoints_are_spread_over_the_shot) {
    mane_engine *engine = use_engine(1, (size_t)24 * MEGABYTE, NULL);
    mane_graph *graph = load_nodes(
        "", CLOCK "'sim': {'op': 'integral', 'inputs': {'in': 't'}, 'params': {'state_size': %d}}",
        NUMBERS_IN_A_MEGABYTE);
    evaluate(graph, "sim", 256);
    ck_assert_uint_le(mane_engine_cache_bytes(engine), (size_t)24 * MEGABYTE);
    for (int frame = 250; frame > 0; frame -= 37) {
        uint64_t before = stats_of(graph, "sim")->computed;
        assert_near(number_at(graph, "sim", frame), (frame * frame - 1) / 2.0, 0);
        ck_assert_uint_le(stats_of(graph, "sim")->computed - before, 16);
    }
}

START_TEST(chained_simulations_catch_up_together_when_starved) {
    use_engine(2, 1, NULL);
    mane_graph *graph = load_nodes(
        "", "'c': {'op': 'constant'}, 'speed': {'op': 'integral', 'inputs': {'in': 'c'}},"
            "'place': {'op': 'integral', 'inputs': {'in': 'speed'}}");
    for (int frame = 2001; frame < 2005; frame++) {
        assert_near(number_at(graph, "place", frame), (frame - 1) * (frame - 1) / 2.0, 0);
    }
    ck_assert_uint_eq(stats_of(graph, "speed")->computed, 2004);
    ck_assert_uint_eq(stats_of(graph, "place")->computed, 2004);
}

/* For the thread sanitizer: workers take pooled buffers, free them and use the disk cache at once.
 * The second engine reads what the first wrote. Branch b integrates b times the frame. */
START_TEST(parallel_branches_share_the_buffer_pool_and_the_disk_cache) {
    enum { BRANCHES = 6, FRAMES = 8 };
    static const size_t budgets[] = {0, 1, (size_t)4 * MEGABYTE};
    const char *nodes = "'total': {'op': 'sum', 'inputs': {'in': 's1', 'others': ['s2', 's3', "
                        "'s4', 's5', 's6']}},";
    for (int b = 1; b <= BRANCHES; b++) {
        nodes = format("%1$s 'c%2$d': {'op': 'constant', 'params': {'count': %3$d, 'value': "
                       "{'keys': [[0, 0], [16, %4$d]]}}},"
                       "'s%2$d': {'op': 'integral', 'inputs': {'in': 'c%2$d'}, 'params': "
                       "{'state_size': %3$d}},",
                       nodes, b, NUMBERS_IN_A_MEGABYTE / 2, 16 * b);
    }
    /* `sum` multiplies each of its `others` by its place in the list. */
    const double weighted_sum = 1 + 1 * 2 + 2 * 3 + 3 * 4 + 4 * 5 + 5 * 6;
    for (int run = 0; run < 2; run++) {
        use_engine_with_disk_cache(BRANCHES, budgets[_i]);
        mane_graph *graph = load_nodes("", "%s", nodes);
        for (int frame = 1; frame <= FRAMES; frame++) {
            assert_near(number_at(graph, "total", frame), weighted_sum * (frame * frame - 1) / 2,
                        0);
        }
        ck_assert_uint_eq(stats_of(graph, "s1")->computed, run ? 0 : FRAMES);
    }
    ck_assert_str_eq(messages(), "");
}

enum { RANDOM_NODES = 12 };

typedef struct dice {
    int32_t seed, thrown;
} dice;

static int roll(dice *with, int sides) {
    return (int)(random_bits(with->seed, with->thrown++, 0) % (uint64_t)sides);
}

static const char *random_value(dice *with) {
    int first = roll(with, 8);
    int start = roll(with, 3);
    int end = roll(with, 3);
    return roll(with, 2) ? format("%d", start)
                         : format("{'keys': [[%d, %d], [%d, %d]]}", first, start, first + 4, end);
}

static const struct {
    const char *op, *param;
} random_kinds[] = {{"constant", "value"}, {"clock", NULL}, {"sum", NULL},
                    {"tag", "value"},      {"shift", "by"}, {"offset", "bias"},
                    {"offset", "gain"},    {"split", NULL}, {"integral", "start_frame"}};

static const char *random_nodes(dice *with, int kinds[RANDOM_NODES]) {
    const char *nodes = "";
    for (int i = 0; i < RANDOM_NODES; i++) {
        kinds[i] = roll(with, i < 2 ? 2 : MANE_COUNT(random_kinds));
        const char *inputs = kinds[i] < 2 ? "" : format("'in': 'n%d'", i - 1 - roll(with, 2));
        const char *others = kinds[i] == 2 ? format(", 'others': 'n%d'", roll(with, i)) : "";
        nodes = format("%s'n%d': {'op': '%s', 'inputs': {%s%s}},", nodes, i,
                       random_kinds[kinds[i]].op, inputs, others);
    }
    return nodes;
}

static const char *random_edit(dice *with, const int kinds[RANDOM_NODES]) {
    int at = roll(with, RANDOM_NODES);
    const char *param = random_kinds[kinds[at]].param;
    if (kinds[at] >= 2 && roll(with, 4) == 0) {
        return format("n%d.bypass=%s", at, roll(with, 2) ? "true" : "false");
    }
    return param ? format("n%d.%s=%s", at, param, random_value(with))
                 : format("scene.rest_frame=%d", roll(with, 3));
}

START_TEST(cached_results_equal_fresh_ones_over_random_graphs_and_edits) {
    enum { EDITS = 12 };
    static const size_t budgets[] = {0, 1, 8000};
    dice with = {.seed = _i};
    int kinds[RANDOM_NODES];
    const char *nodes = random_nodes(&with, kinds);
    use_engine(3, budgets[_i % 3], NULL);
    mane_graph *edited = load_nodes("", "%s", nodes);
    const char *edits[EDITS];
    for (int count = 0; count < EDITS; count++) {
        set_param(edited, "%s", edits[count] = random_edit(&with, kinds));
        use_engine(1, 1, NULL);
        for (int look = 0; look < 6; look++) {
            mane_graph *fresh = load_nodes("", "%s", nodes);
            for (int i = 0; i <= count; i++) {
                set_param(fresh, "%s", edits[i]);
            }
            const char *output = format("n%d", RANDOM_NODES - 1 - roll(&with, 6));
            double frame = roll(&with, 28) / 2.0;
            ck_assert_str_eq(digest_at(edited, output, frame), digest_at(fresh, output, frame));
        }
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, shared_arrays_are_counted_once);
    tcase_add_test(tests, the_budget_holds_and_the_latest_results_stay);
    tcase_add_test(tests, a_single_pass_keeps_only_the_frames_at_hand);
    tcase_add_test(tests, checkpoints_are_spread_over_the_shot);
    tcase_add_test(tests, chained_simulations_catch_up_together_when_starved);
    tcase_add_loop_test(tests, parallel_branches_share_the_buffer_pool_and_the_disk_cache, 0, 3);
    tcase_add_loop_test(tests, cached_results_equal_fresh_ones_over_random_graphs_and_edits, 0, 24);
}
