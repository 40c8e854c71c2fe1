/* What an editor needs of a graph: to hold problems, be replaced, be guarded, and be asked about.
 */
#include "numbers.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const mane_graph_options tolerant = {sizeof tolerant, .tolerant = true};

static const char *usable_nodes(const mane_graph *graph) {
    const char *names = "";
    const mane_node_info *node = NULL;
    for (size_t i = 0; (node = mane_graph_node(graph, i)); i++) {
        names = node->usable ? format("%s %s", names, node->name) : names;
    }
    return names;
}

START_TEST(a_problem_reaches_downstream_and_no_further) {
    static const char *const faults[] = {"'op': 'no_such'",
                                         "'op': 'sum'",
                                         "'op': 'read_number'",
                                         "'op': 'constant', 'params': {'count': 0}",
                                         "'op': 'constant', 'bypass': true",
                                         "'op': 'sum', 'inputs': {'in': 'gone'}",
                                         "'op': 'sum', 'inputs': {'in': 'last'}",
                                         "'op': 'sum', 'inputs': 3",
                                         "'op': 'transform', 'inputs': {'geometry': 't'}"};
    mane_graph *graph = load_nodes_with(
        &tolerant, "",
        format("'last': {'op': 'sum', 'inputs': {'in': 't', 'others': ['next']}}, " CLOCK
               "\n'bad': {%s},\n'next': {'op': 'sum', 'inputs': {'in': 'bad'}, 'bypass': true},"
               "'good': {'op': 'split', 'inputs': {'in': 't'}},"
               "'log': {'op': 'log', 'inputs': {'in': 'last'}, 'params': {'path': 'log'}}",
               faults[_i]));
    ck_assert_str_eq(usable_nodes(graph), " t good");
    const mane_problem_info *problem = mane_graph_problem(graph, 0);
    ck_assert_str_eq(problem->node, "bad");
    ck_assert_int_eq(problem->line, 2);
    ck_assert_ptr_null(strstr(problem->message, "test.json"));
    assert_near(number_at(graph, "good.negated", 4), -4, 0);
    ck_assert_str_eq(mane_node_output_type(mane_graph_find_node(graph, "good"), 0), "numbers");
    assert_contains(evaluate_error(graph, "last", 1), "node \"bad\" has a problem");
    assert_contains(run_error(graph), "node \"bad\" has a problem");
    ck_assert_int_eq(mane_graph_inspect(graph, NULL), MANE_OK);
}

/* Whatever is cut out of a graph, all that is left usable evaluates. */
START_TEST(any_damaged_text_is_tolerated) {
    const char *whole = CLOCK
        "'s': {'op': 'split', 'inputs': {'in': 't'}},"
        "'i': {'op': 'integral', 'inputs': {'in': 's.same'}, 'params': {'start_frame': 2}},"
        "'b': {'op': 'sum', 'bypass': true, 'inputs': {'in': 'i', 'others': ['t', 's.negated']}},"
        "'e': {'op': 'echo', 'params': {'source': 'x', 'anything': [1], 'taper': [[0, 1]]}},"
        "'o': {'op': 'offset', 'inputs': {'in': 'b'}, 'params': {'gain': {'keys': [[1, 2]]}}}";
    mane_graph *graph = load_nodes_with(&tolerant, "", whole);
    for (size_t at = 0; at < strlen(whole); at++) {
        for (size_t cut = 1; cut < 24 && at + cut <= strlen(whole); cut += 2) {
            replace_nodes(graph, "", format("%.*s%s", (int)at, whole, whole + at + cut));
            const mane_node_info *node = NULL;
            for (size_t i = 0; (node = mane_graph_node(graph, i)); i++) {
                const mane_value *value = mane_graph_evaluate(graph, node->name, 3, NULL);
                assert_quietly(value || !node->usable, "%s fails without %zu+%zu", node->name, at,
                               cut);
                mane_value_release(value);
            }
        }
    }
}

START_TEST(replacing_keeps_results_and_statistics_and_a_refusal_keeps_all) {
    mane_graph *graph = load_nodes("", "'c': {'op': 'constant'}");
    evaluate(graph, "c", 1);
    replace_nodes(graph, "", CLOCK "'c': {'op': 'constant', 'note': 'moved', 'position': [1, 2]}");
    ck_assert_int_eq(mane_graph_replace(graph, "{", 1, NULL), MANE_INVALID);
    set_param(graph, "scene.frames=[1, 5]");
    evaluate(graph, "c", 1);
    ck_assert_uint_eq(stats_of(graph, "c")->computed, 1);
    ck_assert_uint_eq(stats_of(graph, "c")->cached, 1);
    ck_assert_uint_eq(stats_of(graph, "t")->computed, 0);
}

START_TEST(files_are_listed_and_hashed_again_only_when_they_change) {
    const char *nodes = "'r': {'op': 'read_number', 'params': {'path': 'n.txt'}}";
    write_text("n.txt", "4");
    mane_graph *graph = load_nodes("", "%s", nodes);
    assert_near(number_at(graph, "r", 1), 4, 0);
    ck_assert_str_eq(mane_graph_input_file(graph, 0), "n.txt");
    ck_assert_str_eq(mane_graph_input_file(graph, 1), "extra.txt");
    ck_assert_ptr_null(mane_graph_input_file(graph, 2));
    ck_assert_ptr_null(mane_graph_refresh_changed(graph));
    write_text("extra.txt", "30");
    replace_nodes(graph, "", nodes);
    assert_near(number_at(graph, "r", 1), 4, 0);
    ck_assert_str_eq(mane_graph_refresh_changed(graph), "extra.txt");
    assert_near(number_at(graph, "r", 1), 34, 0);
    ck_assert_ptr_null(mane_graph_refresh_changed(graph));
}

static const char *readiness_of(mane_graph *graph, const char *output) {
    char *marks = test_alloc(7, 1);
    for (int i = 0; i < 6; i++) {
        marks[i] = ".s#"[mane_graph_readiness(graph, output, 1 + i)];
    }
    return marks;
}

START_TEST(readiness_tells_results_from_states) {
    mane_graph *graph = load_nodes("", CLOCK "'sim': {'op': 'integral', 'inputs': {'in': 't'}},"
                                             "'o': {'op': 'offset', 'inputs': {'in': 'sim'}}");
    ck_assert_str_eq(readiness_of(graph, "o"), "......");
    ck_assert_uint_eq(stats_of(graph, "t")->computed, 0);
    evaluate(graph, "o", 4);
    ck_assert_str_eq(readiness_of(graph, "o"), "sss#..");
    ck_assert_str_eq(readiness_of(graph, "t"), "####..");
    ck_assert_int_eq(mane_graph_readiness(graph, "o", 4.5), MANE_NOT_CACHED);
    set_param(graph, "o.gain=2");
    ck_assert_str_eq(readiness_of(graph, "o"), "ssss..");
    set_param(graph, "sim.state_size={'keys': [[2, 1], [3, 2]]}");
    ck_assert_str_eq(readiness_of(graph, "o"), "ss....");
    ck_assert_str_eq(readiness_of(graph, "nothing"), "......");
}

START_TEST(readiness_reads_no_sequence_and_spoils_no_key) {
    for (int frame = 1; frame <= 6; frame++) {
        write_text(format("n.%04d", frame), format("%d", frame));
    }
    mane_graph *graph = load_nodes("", "'r': {'op': 'read_number', 'params': {'path': 'n.####'}},"
                                       "'sim': {'op': 'integral', 'inputs': {'in': 'r'}}");
    evaluate(graph, "sim", 2);
    ck_assert_str_eq(readiness_of(graph, "sim"), "s#....");
    ck_assert_ptr_null(mane_graph_input_file(graph, 3));
    assert_near(number_at(graph, "sim", 5), 12, 0);
}

START_TEST(a_failure_names_its_node) {
    mane_graph *graph = load_nodes("", "'r': {'op': 'read_mesh', 'params': {'path': 'gone.obj'}},"
                                       "'t': {'op': 'transform', 'inputs': {'geometry': 'r'}},"
                                       "'p': {'op': 'primitive'}");
    evaluate_error(graph, "t", 1);
    ck_assert_str_eq(mane_graph_failed_node(graph)->name, "r");
    evaluate(graph, "p", 1);
    ck_assert_ptr_null(mane_graph_failed_node(graph));
}

typedef struct ban {
    mane_access access;
    const char *subject, *node, *message;
} ban;

static const char *enforce(void *user, mane_access access, const char *subject) {
    const ban *rule = user;
    return access == rule->access && strcmp(subject, rule->subject) == 0 ? "it is banned" : NULL;
}

static const ban bans[] = {
    {MANE_ACCESS_READ, "n.####", "r", "may not read n.####: it is banned"},
    {MANE_ACCESS_WRITE, "log.####", "log", "may not write log.####"},
    {MANE_ACCESS_RUN, "a.py", "e", "may not run a.py"},
    {MANE_ACCESS_VARIABLE, "STEM", "r", "may not use the environment variable STEM"},
    {MANE_ACCESS_READ, "n.0002", NULL, "frame 2: it may not read n.0002"},
    {MANE_ACCESS_READ, "extra.txt", NULL, "it may not read extra.txt"},
    {MANE_ACCESS_WRITE, "log.0001", NULL, "it may not write log.0001"}};

START_TEST(the_guard_is_asked_at_loading_and_at_each_use) {
    const ban *rule = &bans[_i];
    (void)setenv("STEM", "n", 1);
    mane_graph_options options = {sizeof options, .tolerant = true, .guard = enforce,
                                  .user = (void *)rule};
    mane_graph *graph = load_nodes_with(
        &options, "'frames': [1, 3]",
        "'r': {'op': 'read_number', 'params': {'path': '${STEM}.####'}},"
        "'e': {'op': 'echo', 'params': {'source': 'a.py'}},"
        "'log': {'op': 'log', 'inputs': {'in': 'r'}, 'params': {'path': 'log.####'}}");
    const mane_problem_info *problem = mane_graph_problem(graph, 0);
    ck_assert_pstr_eq(problem ? problem->node : NULL, rule->node);
    assert_contains(problem ? problem->message : run_error(graph), rule->message);
    ck_assert_int_ne(access("log.0001", F_OK), 0);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_problem_reaches_downstream_and_no_further, 0, 9);
    tcase_add_test(tests, any_damaged_text_is_tolerated);
    tcase_add_test(tests, replacing_keeps_results_and_statistics_and_a_refusal_keeps_all);
    tcase_add_test(tests, files_are_listed_and_hashed_again_only_when_they_change);
    tcase_add_test(tests, readiness_tells_results_from_states);
    tcase_add_test(tests, readiness_reads_no_sequence_and_spoils_no_key);
    tcase_add_test(tests, a_failure_names_its_node);
    tcase_add_loop_test(tests, the_guard_is_asked_at_loading_and_at_each_use, 0, MANE_COUNT(bans));
}
