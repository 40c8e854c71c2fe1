#include "numbers.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

START_TEST(links_lists_and_bypass) {
    mane_graph *graph = load_nodes(
        "", CLOCK "'c': {'op': 'constant', 'params': {'value': 100}},"
                  "'s': {'op': 'split', 'inputs': {'in': 'c'}},"
                  "'many': {'op': 'sum', 'inputs': {'in': 's', 'others': ['t', 's.negated']}},"
                  "'one': {'op': 'sum', 'inputs': {'in': 'many', 'others': 't'}}");
    assert_near(number_at(graph, "one", 3), 100 + 3 - 200 + 3, 0);
    set_param(graph, "many.bypass=true");
    assert_near(number_at(graph, "one", 3), 103, 0);
    ck_assert_ptr_eq(evaluate(graph, "many", 3), evaluate(graph, "c", 3));
}

START_TEST(a_static_branch_is_computed_once) {
    use_engine(2, _i ? 1 : 0, NULL);
    mane_graph *graph =
        load_nodes("'frames': [1, 48]", CLOCK
                   "'c': {'op': 'constant'},"
                   "'still': {'op': 'tag', 'inputs': {'in': 'c'}}, 'unused': {'op': 'echo'},"
                   "'moving': {'op': 'sum', 'inputs': {'in': 'still', 'others': 't'}},"
                   "'bound': {'op': 'offset', 'inputs': {'in': 'moving'}},"
                   "'sim': {'op': 'integral', 'inputs': {'in': 'bound'}},"
                   "'out': {'op': 'log', 'inputs': {'in': 'sim'}, 'params': {'path': 'log'}}");
    run_sinks(graph);
    ck_assert_uint_eq(stats_of(graph, "c")->computed, 1);
    ck_assert_uint_eq(stats_of(graph, "still")->computed, 1);
    ck_assert_uint_eq(stats_of(graph, "unused")->computed, 0);
    ck_assert_uint_eq(stats_of(graph, "bound")->bound, 1);
    ck_assert_uint_eq(stats_of(graph, "sim")->computed, 48);
    ck_assert_uint_eq(stats_of(graph, "out")->computed, 48);
    ck_assert(_i || stats_of(graph, "moving")->computed == 48);
}

START_TEST(binding_sees_the_rest_frame_and_only_its_own_parameters) {
    mane_graph *graph =
        load_nodes("'rest_frame': 10", CLOCK "'o': {'op': 'offset', 'inputs': {'in': 't'},"
                                             "'params': {'bias': {'keys': [[0, 0], [20, 2]]}}}");
    assert_near(number_at(graph, "o", 3), 3 - 11, 0);
    assert_near(number_at(graph, "o", 30), 30 - 11, 0);
    set_param(graph, "o.gain=2");
    assert_near(number_at(graph, "o", 30), 38, 0);
    ck_assert_uint_eq(stats_of(graph, "o")->bound, 1);
    set_param(graph, "o.bias=0");
    assert_near(number_at(graph, "o", 30), 40, 0);
}

START_TEST(a_simulation_gives_any_frame_in_any_order) {
    mane_graph *graph = load_nodes(
        "", CLOCK "'sim': {'op': 'integral', 'inputs': {'in': 't'}, 'params': {'start_frame': 4}}");
    static const double frames[] = {20, 5, 30, 4, 11};
    for (size_t i = 0; i < MANE_COUNT(frames); i++) {
        assert_near(number_at(graph, "sim", frames[i]), (frames[i] * frames[i] - 16) / 2, 0);
    }
    ck_assert_uint_eq(stats_of(graph, "sim")->computed, 27);
    assert_near(number_at(graph, "sim", 2), 2, 0);
    assert_near(number_at(graph, "sim", 4.25), 4.5 * 0.25, 0);
    ck_assert_uint_eq(stats_of(graph, "sim")->computed, 29);
}

START_TEST(an_edit_invalidates_only_from_its_first_changed_frame) {
    mane_graph *graph =
        load_nodes("'frames': [1, 40]", "'c': {'op': 'constant'},"
                                        "'sim': {'op': 'integral', 'inputs': {'in': 'c'}}, "
                                        "'after': {'op': 'tag', 'inputs': {'in': 'sim'}}");
    assert_near(number_at(graph, "after", 40), 39, 0);
    set_param(graph, "after.value=1");
    set_param(graph, "scene.frames=[1, 100]");
    assert_near(number_at(graph, "after", 40), 39, 0);
    ck_assert_uint_eq(stats_of(graph, "sim")->computed, 40);
    set_param(graph, "c.value={'keys': [[30, 1], [31, 3]]}");
    assert_near(number_at(graph, "after", 40), 29 + 2 + 27, 0);
    ck_assert_uint_eq(stats_of(graph, "sim")->computed, 50);
}

START_TEST(inputs_come_at_the_declared_frames) {
    mane_graph *graph = load_nodes(
        "", CLOCK "'s': {'op': 'shift', 'inputs': {'in': 't'}, 'params': {'skip': true}}");
    assert_near(number_at(graph, "s", 5), 0, 0);
    ck_assert_uint_eq(stats_of(graph, "t")->computed, 0);
    set_param(graph, "s.skip=false");
    set_param(graph, "s.by=-0.25");
    assert_near(number_at(graph, "s", 5), 4.75, 0);
    assert_near(number_at(graph, "s", 6), 5.75, 0);
}

START_TEST(keys_hold_the_contents_of_files) {
    write_text("n.0001.txt", "10");
    write_text("n.0002.txt", "20");
    mane_graph *graph =
        load_nodes("", "'r': {'op': 'read_number', 'params': {'path': 'n.####.txt'}}");
    assert_near(number_at(graph, "r", 1) + number_at(graph, "r", 2), 30, 0);
    write_text("n.0001.txt", "11");
    mane_graph_refresh(graph);
    assert_near(number_at(graph, "r", 1) + number_at(graph, "r", 2), 31, 0);
    ck_assert_uint_eq(stats_of(graph, "r")->computed, 3);
    write_text("extra.txt", "100");
    mane_graph_refresh(graph);
    assert_near(number_at(graph, "r", 2), 120, 0);
}

START_TEST(a_second_engine_loads_a_rebuilt_plugin) {
    size_t size = 0;
    char *binary = read_bytes(MANE_TEST_PLUGINS "/flawed/older_descriptor.so", &size);
    ck_assert_int_eq(setenv("MANE_PLUGIN_PATH", "mine.so", 1), 0);
    for (int build = 0; build < 3; build++) {
        write_bytes("next", binary, size);
        ck_assert_int_eq(rename("next", "mine.so"), 0);
        use_engine(1, 0, NULL);
        assert_near(number_at(load_nodes("", "'n': {'op': 'older_descriptor'}"), "n", 1),
                    2.5 + build, 0);
        const char fallback[] = {0, (char)('2' + build), '.', '5', 0};
        ++((char *)memmem(binary, size, fallback, sizeof fallback))[1];
    }
}

START_TEST(independent_nodes_run_at_the_same_time) {
    use_engine(2, 0, NULL);
    mane_graph *graph = load_nodes(
        "",
        "'a': {'op': 'meet', 'params': {'place': 1}}, 'b': {'op': 'meet', 'params': {'place': 2}},"
        "'s': {'op': 'sum', 'inputs': {'in': 'a', 'others': 'b'}}");
    assert_near(number_at(graph, "s", 1), 3, 0);
}

START_TEST(parallel_loops_nest_and_cover_every_item_once) {
    use_engine((uint32_t)_i, 0, NULL);
    mane_graph *graph =
        load_nodes("", CLOCK "'u': {'op': 'tag', 'inputs': {'in': 't'}},"
                             "'a': {'op': 'nested_loops', 'inputs': {'in': 't'}}, 'b': {'op': "
                             "'nested_loops', 'inputs': {'in': 'u'}},"
                             "'s': {'op': 'sum', 'inputs': {'in': 'a', 'others': 'b'}}");
    for (int frame = 0; frame < 10; frame++) {
        assert_near(number_at(graph, "s", frame), 2 * (1003 * 501 + 101 * 45), 0);
    }
}

START_TEST(the_longest_chain_needs_no_recursion) {
    char *nodes = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&nodes, &size);
    for (int i = 99999; i > 0; i--) {
        (void)fprintf(text, "'n%d': {'op': 'sum', 'inputs': {'in': 'n%d', 'others': 'n0'}},", i,
                      i - 1);
    }
    ck_assert_int_eq(fclose(text), 0);
    mane_graph *graph = load_nodes("", "%s 'n0': {'op': 'clock'}", nodes);
    free(nodes);
    assert_near(number_at(graph, "n99999", 2), 200000, 0);
}

static const struct {
    const char *fault, *message;
} faults[] = {{"fail", "test.json:1: node \"m\" (misbehave), frame 3: as asked"},
              {"silent", "without saying why"},
              {"no_output", "did not set its output \"out\""},
              {"wrong_type", "must have the type numbers, not record"},
              {"break_type", "numbers need their x"},
              {"uneven", "\"b\" has 2 elements, but \"a\" has 0"},
              {"change_input", "changes a value that is an input"},
              {"hidden_time", "mane_need_time()"},
              {"hidden_param", "\"bound_only\" outside its `stages`"},
              {"too_many", "over the limit of 2^31"},
              {"too_large", "out of memory"}};

START_TEST(an_operators_fault_is_named_and_not_cached) {
    mane_graph *graph = load_nodes(
        "", CLOCK "'m': {'op': 'misbehave', 'inputs': {'in': 't'}, 'params': {'fault': '%s'}}",
        faults[_i].fault);
    assert_contains(evaluate_error(graph, "m", 3), faults[_i].message);
    assert_contains(evaluate_error(graph, "m", 3), faults[_i].message);
    assert_near(number_at(graph, "t", 3), 3, 0);
}

static const char logged_graph[] =
    CLOCK "'m': {'op': 'misbehave', 'inputs': {'in': 't'}, 'params': {'from': 3}},"
          "'out': {'op': 'log', 'inputs': {'in': 'm'}, 'params': {'path': 'new folder/log.txt'}}";

static void assert_only_the_log(const char *contents) {
    ck_assert_str_eq(read_bytes("new folder/log.txt", NULL), contents);
    DIR *folder = opendir("new folder");
    int entries = 0;
    while (readdir(folder)) {
        entries++;
    }
    (void)closedir(folder);
    ck_assert_int_eq(entries, 3);
}

START_TEST(a_sink_gets_its_frames_in_order_and_is_never_cached) {
    mane_graph *graph = load_nodes("", "%s", logged_graph);
    static const double frames[] = {3, 1.5, 2, 3};
    mane_run_options options = {sizeof options, .frames = frames,
                                .frame_count = MANE_COUNT(frames)};
    for (int run = 0; run < 2; run++) {
        ck_assert_int_eq(mane_graph_run(graph, &options, NULL), MANE_OK);
        assert_only_the_log("1.5:1.5 2:2 3:3 ");
    }
    ck_assert_uint_eq(stats_of(graph, "out")->computed, 6);
    ck_assert_uint_eq(stats_of(graph, "m")->cached, 3);
}

static void cancel_midway(void *engine, size_t done, size_t total) {
    mane_engine_cancel(engine, done == total / 2);
}

START_TEST(a_failed_or_cancelled_run_leaves_the_earlier_file_whole) {
    mane_engine *engine = use_engine(0, 0, NULL);
    mane_graph *graph = load_nodes("'frames': [1, 2]", "%s", logged_graph);
    run_sinks(graph);
    set_param(graph, "scene.frames=[1, 6]");
    mane_run_options options = {sizeof options, .on_progress = cancel_midway, .user = engine};
    ck_assert_int_eq(mane_graph_run(graph, &options, NULL), MANE_CANCELLED);
    mane_engine_cancel(engine, false);
    set_param(graph, "m.fault=fail");
    assert_contains(run_error(graph), "frame 3: as asked");
    assert_only_the_log("1:1 2:2 ");
}

START_TEST(warnings_show_once_and_findings_fail_the_run_at_its_end) {
    mane_graph *graph = load_nodes("'frames': [1, 4]", "%s", logged_graph);
    set_param(graph, "m.fault=warn");
    set_param(graph, "out.limit=3");
    ck_assert_int_eq(mane_graph_run(graph, NULL, NULL), MANE_CHECKS_FAILED);
    ck_assert_str_eq(messages(), "test.json:1: node \"m\" (misbehave), frame 3: take care\n"
                                 "test.json:1: node \"out\" (log), frame 4: 4 is over the limit\n");
    assert_only_the_log("1:1 2:2 3:3 4:4 ");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, links_lists_and_bypass);
    tcase_add_loop_test(tests, a_static_branch_is_computed_once, 0, 2);
    tcase_add_test(tests, binding_sees_the_rest_frame_and_only_its_own_parameters);
    tcase_add_test(tests, a_simulation_gives_any_frame_in_any_order);
    tcase_add_test(tests, an_edit_invalidates_only_from_its_first_changed_frame);
    tcase_add_test(tests, inputs_come_at_the_declared_frames);
    tcase_add_test(tests, keys_hold_the_contents_of_files);
    tcase_add_test(tests, a_second_engine_loads_a_rebuilt_plugin);
    tcase_add_test(tests, independent_nodes_run_at_the_same_time);
    tcase_add_loop_test(tests, parallel_loops_nest_and_cover_every_item_once, 1, 8);
    tcase_add_test(tests, the_longest_chain_needs_no_recursion);
    tcase_add_loop_test(tests, an_operators_fault_is_named_and_not_cached, 0, MANE_COUNT(faults));
    tcase_add_test(tests, a_sink_gets_its_frames_in_order_and_is_never_cached);
    tcase_add_test(tests, a_failed_or_cancelled_run_leaves_the_earlier_file_whole);
    tcase_add_test(tests, warnings_show_once_and_findings_fail_the_run_at_its_end);
}
