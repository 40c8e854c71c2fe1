/* With several threads a frame is written while the next is computed, which must not show. */
#include "harness.h"

#include <unistd.h>

#define WRITTEN                                                                                    \
    "'p': {'op': 'read_mesh', 'params': {'path': 'in.####.obj'}},"                                 \
    "'out': {'op': 'write', 'inputs': {'geometry': 'p'}, 'params': {'path': 'out.####.obj'}}"

static void write_inputs(int count) {
    for (int frame = 1; frame <= count; frame++) {
        write_text(format("in.%04d.obj", frame),
                   format("v 0 0 %d\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", frame));
    }
}

static bool is_written(size_t frame) {
    return access(format("out.%04zu.obj", frame), F_OK) == 0;
}

static void check_progress(void *user, size_t done, size_t total) {
    size_t *calls = user;
    ck_assert_uint_eq(done, (*calls)++);
    ck_assert_uint_eq(total, 4);
    ck_assert(done == 0 || is_written(done));
}

START_TEST(progress_counts_the_frames_that_are_on_disk) {
    use_engine(1 + (uint32_t)_i, 1, NULL);
    write_inputs(4);
    mane_graph *graph = load_nodes("'frames': [1, 4]", WRITTEN);
    size_t calls = 0;
    mane_run_options options = {sizeof options, .on_progress = check_progress, .user = &calls};
    ck_assert_int_eq(mane_graph_run(graph, &options, NULL), MANE_OK);
    ck_assert_uint_eq(calls, 5);
    ck_assert_uint_eq(stats_of(graph, "out")->computed, 4);
    ck_assert_uint_eq(stats_of(graph, "p")->computed, 4);
}

START_TEST(the_frames_before_a_failure_are_written) {
    use_engine(1 + (uint32_t)_i, 0, NULL);
    write_inputs(2);
    assert_contains(run_error(load_nodes("'frames': [1, 4]", WRITTEN)), "frame 3");
    ck_assert(is_written(1) && is_written(2) && !is_written(3));
}

START_TEST(the_earlier_of_two_failures_is_told) {
    use_engine(1 + (uint32_t)_i, 0, NULL);
    write_inputs(2);
    ck_assert_int_eq(symlink(".", "out.0002.obj"), 0);
    mane_graph *graph = load_nodes("'frames': [1, 4]", WRITTEN);
    assert_contains(run_error(graph), "frame 2: cannot write");
    ck_assert_str_eq(mane_graph_failed_node(graph)->name, "out");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, progress_counts_the_frames_that_are_on_disk, 0, 3);
    tcase_add_loop_test(tests, the_frames_before_a_failure_are_written, 0, 3);
    tcase_add_loop_test(tests, the_earlier_of_two_failures_is_told, 0, 3);
}
