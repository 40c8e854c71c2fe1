/* `integral` adds the mean of its input at the two ends of each step, so each sum below says which
 * state and which inputs a step saw. */
#include "numbers.h"

#include "lifetime.h"

#include <string.h>

#define SUMMED(source) "'sim': {'op': 'integral', 'inputs': {'in': '" source "'}}"
#define TWO "'c': {'op': 'constant', 'params': {'value': 2}}, "

#define HAIR                                                                                       \
    "'head': {'op': 'primitive', 'params': {'size': 10}},"                                         \
    "'ball': {'op': 'primitive', 'params': {'size': 6, 'center': [6, -6, 0]}},"                    \
    "'roots': {'op': 'scatter', 'inputs': {'mesh': 'head'}, 'params': {'count': 20}},"             \
    "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}, 'params': {'length': 10}},"
#define SIMULATED(more_inputs)                                                                     \
    "'sim': {'op': 'moov_physics', 'params': {'substep_count': 10},"                               \
    "        'inputs': {'hair': 'hair'" more_inputs "}}"

static void destroy_live(void *live) {
    mane_live_destroy(live);
}

static void release_value(void *value) {
    mane_value_release(value);
}

static mane_live *new_live(mane_engine *engine) {
    return at_test_end(destroy_live, mane_live_create(engine));
}

static const mane_value *step(mane_live *live, mane_graph *graph, const char *output,
                              double frame) {
    const mane_value *value = NULL;
    mane_error error = {0};
    mane_status status = mane_live_step(live, graph, frame, &output, 1, &value, &error);
    assert_quietly(status == MANE_OK, "%s", error.message);
    return at_test_end(release_value, (void *)value);
}

static double step_number(mane_live *live, mane_graph *graph, const char *output, double frame) {
    return *(const double *)whole_array(step(live, graph, output, frame), "x");
}

static bool same_points(const mane_value *a, const mane_value *b) {
    return point_count_of(a) == point_count_of(b) &&
           memcmp((const void *)points_of(a), points_of(b), point_count_of(a) * sizeof(vec3)) == 0;
}

START_TEST(left_alone_it_gives_the_exact_frames_also_past_the_last) {
    mane_engine *engine = use_engine(2, 0, NULL);
    mane_graph *graph =
        load_nodes("'frames': [1, 4]", HAIR SIMULATED(", 'collision_meshes': 'ball'"));
    set_param(graph, "ball.center={'keys': [[1, [6, -9, 0]], [9, [6, -2, 0]]]}");
    mane_live *live = new_live(engine);
    for (int frame = 3; frame < 9; frame++) {
        const mane_value *hair = step(live, graph, "sim", frame);
        ck_assert_str_eq(mane_value_digest(hair).hex, digest_at(graph, "sim", frame));
    }
}

START_TEST(an_edit_upstream_arrives_as_a_motion) {
    mane_engine *engine = use_engine(2, 0, NULL);
    mane_graph *graph = load_nodes("", TWO SUMMED("c"));
    mane_live *live = new_live(engine);
    assert_near(step_number(live, graph, "sim", 4), 6, 0);
    assert_near(step_number(live, graph, "sim", 4), 8, 0);
    set_param(graph, "c.value=10");
    assert_near(step_number(live, graph, "sim", 4), 8 + 6, 0);
    assert_near(step_number(live, graph, "sim", -50), 14 + 10, 0);
    mane_graph *another = load_nodes("", CLOCK SUMMED("t"));
    assert_near(step_number(live, another, "sim", 900000), 24 + 900000, 0);
}

START_TEST(nothing_live_enters_the_cache) {
    mane_engine *engine = use_engine(2, 0, NULL);
    mane_graph *graph =
        load_nodes("", TWO SUMMED("c") ", 'after': {'op': 'sum', 'inputs': {'in': 'sim'}}");
    mane_live *live = new_live(engine);
    step(live, graph, "after", 1);
    size_t cached = mane_engine_cache_bytes(engine);
    for (int steps = 1; steps < 5; steps++) {
        assert_near(step_number(live, graph, "after", 9), 2 * steps, 0);
    }
    ck_assert_uint_eq(mane_engine_cache_bytes(engine), cached);
    ck_assert_uint_eq(stats_of(graph, "after")->live, 5);
    ck_assert_uint_eq(stats_of(graph, "c")->computed, 1);
    assert_near(number_at(graph, "after", 9), 16, 0);
    assert_near(step_number(live, graph, "after", 9), 10, 0);
}

START_TEST(nothing_live_reaches_the_disk) {
    const char *plugins = MANE_TEST_PLUGINS "/sound";
    mane_engine_options options = {sizeof options, .plugin_paths = &plugins, .plugin_path_count = 1,
                                   .cache_folder = "cache"};
    mane_engine *engine = mane_engine_create(&options, NULL);
    const char *text = with_double_quotes("{'mane': 1, 'nodes': {" TWO SUMMED("c") "}}");
    mane_graph *graph = mane_graph_parse(engine, text, strlen(text), "test.json", NULL, NULL);
    mane_live *live = mane_live_create(engine);
    mane_cache_survey surveys[2] = {{.struct_size = sizeof *surveys},
                                    {.struct_size = sizeof *surveys}};
    for (int i = 0; i < 6; i++) {
        const mane_value *value = NULL;
        ck_assert_int_eq(
            mane_live_step(live, graph, 3 + i, &(const char *){"sim"}, 1, &value, NULL), MANE_OK);
        mane_value_release(value);
        mane_survey_cache("cache", &surveys[i > 0], NULL);
    }
    ck_assert_uint_ge(surveys[0].entries, 3);
    ck_assert_uint_eq(surveys[1].entries, surveys[0].entries);
    mane_live_destroy(live);
    mane_graph_destroy(graph);
    mane_engine_destroy(engine);
}

START_TEST(bindings_stay_exact) {
    mane_engine *engine = use_engine(2, 0, NULL);
    mane_graph *graph =
        load_nodes("", TWO SUMMED("c") ", 'moved': {'op': 'offset', 'inputs': {'in': 'sim'}}");
    mane_live *live = new_live(engine);
    for (int steps = 0; steps < 4; steps++) {
        assert_near(step_number(live, graph, "moved", 1), 2 * steps, 0);
    }
    ck_assert_uint_eq(stats_of(graph, "moved")->bound, 1);
}

START_TEST(several_outputs_take_one_step_and_equal_simulations_stay_apart) {
    mane_engine *engine = use_engine(2, 0, NULL);
    mane_graph *graph =
        load_nodes("", TWO SUMMED("c") ", 'twin': {'op': 'integral', 'inputs': {'in': 'c'}},"
                                       "'chained': {'op': 'integral', 'inputs': {'in': 'sim'}}");
    mane_live *live = new_live(engine);
    step(live, graph, "sim", 3);
    const char *outputs[] = {"sim", "twin", "chained", "sim.out"};
    const double expected[2][4] = {{6, 0, 0, 6}, {8, 2, 7, 8}};
    for (int round = 0; round < 2; round++) {
        const mane_value *values[4];
        ck_assert_int_eq(mane_live_step(live, graph, 3, outputs, 4, values, NULL), MANE_OK);
        for (int i = 0; i < 4; i++) {
            assert_near(*(const double *)whole_array(values[i], "x"), expected[round][i], 0);
            mane_value_release(values[i]);
        }
    }
}

START_TEST(a_simulation_waits_for_its_start_frame) {
    mane_engine *engine = use_engine(2, 0, NULL);
    mane_graph *graph = load_nodes("", TWO SUMMED("c"));
    set_param(graph, "sim.start_frame=3");
    mane_live *live = new_live(engine);
    const double expected[] = {2, 2, 0, 2, 4};
    for (int i = 0; i < 5; i++) {
        assert_near(step_number(live, graph, "sim", 1 + i), expected[i], 0);
    }
}

START_TEST(a_failure_or_a_cancellation_loses_no_state) {
    mane_engine *engine = use_engine(2, 0, NULL);
    mane_graph *graph =
        load_nodes("", TWO SUMMED("c") ", 'after': {'op': 'sum', 'inputs': {'in': 'sim'}}");
    mane_live *live = new_live(engine);
    step(live, graph, "after", 3);
    const mane_value *value = NULL;
    const char *output = "after";
    mane_engine_set_ordeal(engine, &(mane_ordeal){sizeof(mane_ordeal), .failing_allocation = 2});
    ck_assert_int_eq(mane_live_step(live, graph, 3, &output, 1, &value, NULL), MANE_FAILED);
    mane_engine_cancel(engine, true);
    ck_assert_int_eq(mane_live_step(live, graph, 3, &output, 1, &value, NULL), MANE_CANCELLED);
    mane_engine_cancel(engine, false);
    ck_assert_int_eq(
        mane_live_step(new_live(use_engine(1, 0, NULL)), graph, 3, &output, 1, &value, NULL),
        MANE_INVALID);
    ck_assert_ptr_null(value);
    assert_near(step_number(live, graph, "after", 3), 6, 0);
}

START_TEST(hair_restarts_only_when_its_strands_change) {
    mane_engine *engine = use_engine(2, 0, NULL);
    mane_graph *graph = load_nodes("", HAIR SIMULATED(""));
    mane_live *live = new_live(engine);
    step(live, graph, "sim", 8);
    replace_nodes(graph, "", HAIR SIMULATED(", 'collision_meshes': 'ball'"));
    const char *edits[] = {"sim.bending_stiffness=50", "hair.length=11", "ball.segments=9",
                           "sim.substep_count=7"};
    for (size_t i = 0; i < MANE_COUNT(edits); i++) {
        set_param(graph, "%s", edits[i]);
        ck_assert(!same_points(step(live, graph, "sim", 8), evaluate(graph, "hair", 8)));
    }
    ck_assert_ptr_null(strstr(messages(), "starts afresh"));
    set_param(graph, "roots.count=30");
    ck_assert(same_points(step(live, graph, "sim", 8), evaluate(graph, "hair", 8)));
    assert_contains(messages(), "starts afresh");
    ck_assert(same_points(step(live, graph, "sim", 8), evaluate(graph, "sim", 2)));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, left_alone_it_gives_the_exact_frames_also_past_the_last);
    tcase_add_test(tests, an_edit_upstream_arrives_as_a_motion);
    tcase_add_test(tests, nothing_live_enters_the_cache);
    tcase_add_test(tests, nothing_live_reaches_the_disk);
    tcase_add_test(tests, bindings_stay_exact);
    tcase_add_test(tests, several_outputs_take_one_step_and_equal_simulations_stay_apart);
    tcase_add_test(tests, a_simulation_waits_for_its_start_frame);
    tcase_add_test(tests, a_failure_or_a_cancellation_loses_no_state);
    tcase_add_test(tests, hair_restarts_only_when_its_strands_change);
}
