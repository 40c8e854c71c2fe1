/* The `write` sink itself. What it writes as USD is checked by OpenUSD, in the end-to-end tests. */
#include "reading.h"

#include <dirent.h>
#include <signal.h>
#include <sys/resource.h>

#define SHOT "'frames': [1, 4]"

static float speed_at(const char *path, double frame) {
    return floats_of(curves_from(path, "", frame), "point", "velocity")[0];
}

static void assert_same_bytes(const char *a, const char *b) {
    size_t sizes[2];
    const char *bytes[] = {read_bytes(a, sizes), read_bytes(b, sizes + 1)};
    ck_assert_msg(sizes[0] == sizes[1] && memcmp(bytes[0], bytes[1], sizes[0]) == 0,
                  "%s differs from %s", a, b);
}

static int files_in(const char *folder) {
    int count = -2;
    DIR *listing = opendir(folder);
    ck_assert_ptr_nonnull(listing);
    while (readdir(listing)) {
        count++;
    }
    closedir(listing);
    return count;
}

/* Enough hair for its text to take several batches of chunks. */
static mane_graph *furry_ball(const char *path) {
    return load_nodes(
        "'frames': [1, 2]",
        "'ball': {'op': 'primitive'}, 'turn': {'op': 'transform', 'inputs': {'geometry': 'ball'},"
        "  'params': {'rotate': {'keys': [[1, [0, 0, 0]], [2, [0, 9, 0]]]}}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'turn'}, 'params': {'count': 5000}},"
        "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}},"
        "'out': {'op': 'write', 'inputs': {'geometry': 'hair'}, 'params': {'path': '%s'}}",
        path);
}

START_TEST(obj_is_plain_text) {
    write_moving_mesh("mesh.json");
    write_moving_curves("hair.json");
    run_sinks(copier("", "mesh", "mesh.json", "mesh.obj", "'name': 'a b\\nf 1'"));
    run_sinks(copier("", "curves", "hair.json", "hair.obj", ""));
    assert_contains(read_bytes("mesh.obj", NULL), "o a_b_f_1\nv 1 0 0\nv 20 0 0\n");
    assert_contains(read_bytes("mesh.obj", NULL),
                    "vt 0.5 0.125\nf 1/1 2/2 3/3 4/4\nf 2/5 5/6 3/7\n");
    assert_contains(read_bytes("hair.obj", NULL), "v 8 0 6\nl 1 2\nl 3 4 5 6\n");
}
END_TEST

START_TEST(a_large_obj_reads_back_exactly) {
    mane_graph *graph = furry_ball("hair.####.obj");
    run_sinks(graph);
    const mane_value *read = curves_from("hair.####.obj", "", 2);
    assert_same_array(read, evaluate(graph, "hair", 2), "point", "P");
    assert_same_array(read, evaluate(graph, "hair", 2), "", "offsets");
}
END_TEST

START_TEST(the_bytes_do_not_depend_on_threads_or_memory) {
    for (int i = 0; i < 2; i++) {
        const char *extension = i ? "usda" : "abc";
        use_engine(1, 0, NULL);
        run_sinks(furry_ball(format("one.%s", extension)));
        use_engine(7, 1, NULL);
        run_sinks(furry_ball(format("seven.%s", extension)));
        assert_same_bytes(format("one.%s", extension), format("seven.%s", extension));
    }
}
END_TEST

START_TEST(a_frame_written_alone_has_the_bytes_it_has_in_a_shot) {
    write_moving_curves("a.json");
    run_sinks(copier(SHOT, "curves", "a.json", "shot.####.usda", ""));
    mane_run_options options = {sizeof options, .frames = (double[]){1, 3}, .frame_count = 2};
    ck_assert_int_eq(
        mane_graph_run(copier(SHOT, "curves", "a.json", "part.####.usda", ""), &options, NULL),
        MANE_OK);
    assert_same_bytes("shot.0001.usda", "part.0001.usda");
    assert_same_bytes("shot.0003.usda", "part.0003.usda");
}
END_TEST

START_TEST(velocities_are_per_second_and_cost_no_extra_frame) {
    write_moving_curves("a.json");
    mane_graph *graph = copier(SHOT, "curves", "a.json", "a.abc", "");
    run_sinks(graph);
    ck_assert_uint_eq(stats_of(graph, "file")->computed, 4);
    assert_near(speed_at("a.abc", 1), 24 * (4 - 1), 0);
    assert_near(speed_at("a.abc", 4), 24 * (16 - 9), 0);

    write_json(
        "own.json",
        "{'type': 'curves', 'offsets': [0, 1], 'point': {'P': [[0,0,0]], 'velocity': [[5,0,0]]}}");
    run_sinks(copier("", "curves", "own.json", "auto.abc", ""));
    run_sinks(copier("", "curves", "own.json", "measured.abc", "'velocities': 'measured'"));
    run_sinks(copier("", "curves", "own.json", "none.abc", "'velocities': 'none'"));
    assert_near(speed_at("auto.abc", 1), 5, 0);
    assert_near(speed_at("measured.abc", 1), 0, 0);
    ck_assert_ptr_null(mane_value_get(curves_from("none.abc", "", 1), "point", "velocity"));
}
END_TEST

/* They are worked out and written in pieces, of which this hair takes several. */
START_TEST(every_velocity_of_dense_hair_is_its_points_motion) {
    mane_graph *graph = furry_ball("hair.abc");
    set_param(graph, "roots.count=12000");
    set_param(graph, "hair.point_count=13");
    run_sinks(graph);
    const float *before = floats_of(evaluate(graph, "hair", 1), "point", "P");
    const float *after = floats_of(evaluate(graph, "hair", 2), "point", "P");
    for (int frame = 1; frame <= 2; frame++) {
        const mane_value *read = curves_from("hair.abc", "", frame);
        const float *velocity = floats_of(read, "point", "velocity");
        ck_assert_uint_eq(count_of(read, "point", "velocity"), 156000);
        for (int i = 0; i < 3 * 156000; i++) {
            assert_quietly(velocity[i] == (after[i] - before[i]) * 24, "number %d is wrong", i);
        }
    }
}
END_TEST

/* One strand, longer than a piece, whose tip moves in the second frame and then stays. */
START_TEST(a_sample_is_stored_again_only_if_it_differs_anywhere) {
    enum { POINTS = 70000 };
    char *zeros = test_alloc(POINTS, 8);
    for (size_t i = 0; i + 1 < POINTS; i++) {
        memcpy(zeros + 8 * i, "[0,0,0],", 9);
    }
    const char *line = "{'type': 'curves', 'offsets': [0, 70000], 'point': {'P': [%s[%d,0,0]]}}\n";
    write_json("a.json", format("%s%s%s", format(line, zeros, 1), format(line, zeros, 2),
                                format(line, zeros, 2)));
    run_sinks(copier("'frames': [1, 3]", "curves", "a.json", "a.abc", "'velocities': 'none'"));
    assert_point(curves_from("a.abc", "", 1), POINTS - 1, 1, 0, 0);
    assert_point(curves_from("a.abc", "", 2), POINTS - 1, 2, 0, 0);
    assert_point(curves_from("a.abc", "", 3), POINTS - 1, 2, 0, 0);
    size_t size = 0;
    read_bytes("a.abc", &size);
    ck_assert_uint_lt(size, sizeof(vec3) * 3 * POINTS);
}
END_TEST

START_TEST(points_with_other_ids_lend_no_velocity) {
    const char *line = "{'type': 'mesh', 'offsets': [0], 'vertices': [], 'point': ";
    write_json("a.json",
               format("%s{'P': [[0,0,0]], 'id': [1]}} %s{'P': [[9,0,0]], 'id': [2]}}", line, line));
    run_sinks(copier("", "mesh", "a.json", "a.abc", ""));
    assert_near(floats_of(mesh_from("a.abc", "", 1), "point", "velocity")[0], 0, 0);
}
END_TEST

START_TEST(no_velocity_is_measured_across_a_cut) {
    const char *line = "{'type': 'curves', 'offsets': [0, 1], 'point': {'P': [[%d,0,0]]},"
                       " 'cut_count': [%d], 'frame': %d}";
    write_json("a.json", format("%s%s%s%s", format(line, 0, 0, 1), format(line, 1, 0, 2),
                                format(line, 100, 1, 3), format(line, 102, 1, 4)));
    run_sinks(copier(SHOT, "curves", "a.json", "a.abc", ""));
    assert_near(speed_at("a.abc", 2), 24, 0);
    assert_near(speed_at("a.abc", 3), 48, 0);
    assert_near(speed_at("a.abc", 4), 48, 0);

    run_sinks(copier("'frames': [2, 4]", "curves", "a.json", "ahead.abc", ""));
    assert_near(speed_at("ahead.abc", 2), 0, 0);

    run_sinks(copier(SHOT, "curves", "a.json", "shutter.abc", "'shutter_samples': 2"));
    assert_near(speed_at("shutter.abc", 2.75), 48, 0);
    assert_near(speed_at("shutter.abc", 3.25), 48, 0);
    assert_point(curves_from("shutter.abc", "", 2.75), 0, 99.5, 0, 0);
}
END_TEST

static const char *frames_in(const char *path) {
    const char *frames = "";
    for (const char *at = read_bytes(path, NULL); (at = strstr(at, "\"frame\":")); at++) {
        frames = format("%s%.*s", frames, (int)strcspn(at + 8, ","), at + 8);
    }
    return frames;
}

START_TEST(a_shutter_spreads_samples_around_each_frame) {
    write_moving_curves("a.json");
    run_sinks(copier("'frames': [2, 3]", "curves", "a.json", "b.json", "'shutter_samples': 3"));
    ck_assert_str_eq(frames_in("b.json"), " 1.75 2 2.25 2.75 3 3.25");
    run_sinks(copier("'frames': [2, 3]", "curves", "a.json", "c.json",
                     "'shutter_samples': 3, 'shutter_open': 0, 'shutter_close': 1"));
    ck_assert_str_eq(frames_in("c.json"), " 2 2.5 3 3.5 4");
    run_sinks(copier(SHOT, "curves", "a.json", "a.abc", "'shutter_samples': 2"));
    assert_point(curves_from("a.abc", "", 2.75), 0, 7.75, 0, 0);
    assert_point(curves_from("a.abc", "", 3), 0, (7.75 + 10.75) / 2, 0, 0);
    assert_near(speed_at("a.abc", 3.25), 48 * (10.75 - 7.75), 1e-4);
    assert_contains(run_error(copier("", "curves", "a.json", "a.obj", "'shutter_samples': 2")),
                    "holds one sample");
    assert_contains(run_error(copier("", "curves", "a.json", "a.abc",
                                     "'shutter_samples': 2, 'shutter_close': -0.5")),
                    "must be later");
}
END_TEST

START_TEST(point_counts_hold_while_the_shutter_is_open) {
    write_json(
        "a.json",
        "{'type': 'curves', 'offsets': [0, 1], 'point': {'P': [[0,0,0]], 'velocity': [[24,0,0]]}}"
        "{'type': 'curves', 'offsets': [0, 2], 'point': {'P': [[5,0,0], [6,0,0]]}}");
    run_sinks(
        copier("", "curves", "a.json", "a.abc", "'shutter_samples': 2, 'shutter_close': 0.75"));
    const mane_value *late = curves_from("a.abc", "", 1.75);
    ck_assert_uint_eq(point_count_of(late), 1);
    assert_point(late, 0, 0.75, 0, 0);
    assert_contains(messages(), "while the shutter is open");
}
END_TEST

START_TEST(attributes_are_chosen_by_pattern) {
    write_moving_curves("a.json");
    run_sinks(copier("", "curves", "a.json", "b.json", "'attributes': '* ^root_*, ^wet'"));
    run_sinks(copier("", "curves", "a.json", "c.json", "'attributes': 'wet'"));
    const char *most = read_bytes("b.json", NULL);
    const char *one = read_bytes("c.json", NULL);
    ck_assert(strstr(most, "part") && !strstr(most, "root_") && !strstr(most, "wet"));
    ck_assert(strstr(one, "wet") && strstr(one, "width") && !strstr(one, "part"));
}
END_TEST

START_TEST(a_format_of_one_frame_refuses_motion) {
    write_moving_curves("a.json");
    assert_contains(run_error(copier(SHOT, "curves", "a.json", "out/a.obj", "")),
                    "put #### in `path`");
    ck_assert_int_eq(files_in("out"), 0);
    run_sinks(copier("'frames': [4, 9]", "curves", "a.json", "out/still.obj", ""));
    assert_point(curves_from("out/still.obj", "", 1), 0, 16, 0, 0);
    assert_contains(run_error(copier("", "curves", "a.json", "a.fbx", "")), "one of .abc .hair");
}
END_TEST

START_TEST(a_full_disk_leaves_the_earlier_file_whole) {
    static const char *const paths[] = {"out/a.usda", "out/a.abc", "out/a.json", "out/a.pc2"};
    write_moving_curves("a.json");
    signal(SIGXFSZ, SIG_IGN);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = 1 << 19;
    setrlimit(RLIMIT_FSIZE, &limit);
    for (int i = 0; i < (int)MANE_COUNT(paths); i++) {
        run_sinks(copier(SHOT, "curves", "a.json", paths[i], ""));
        size_t size;
        const char *earlier = read_bytes(paths[i], &size);
        write_bytes("earlier", earlier, size);
        assert_contains(run_error(furry_ball(paths[i])), "free some space");
        assert_same_bytes(paths[i], "earlier");
        ck_assert_int_eq(files_in("out"), i + 1);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, obj_is_plain_text);
    tcase_add_test(tests, a_large_obj_reads_back_exactly);
    tcase_add_test(tests, the_bytes_do_not_depend_on_threads_or_memory);
    tcase_add_test(tests, a_frame_written_alone_has_the_bytes_it_has_in_a_shot);
    tcase_add_test(tests, velocities_are_per_second_and_cost_no_extra_frame);
    tcase_add_test(tests, every_velocity_of_dense_hair_is_its_points_motion);
    tcase_add_test(tests, a_sample_is_stored_again_only_if_it_differs_anywhere);
    tcase_add_test(tests, points_with_other_ids_lend_no_velocity);
    tcase_add_test(tests, no_velocity_is_measured_across_a_cut);
    tcase_add_test(tests, a_shutter_spreads_samples_around_each_frame);
    tcase_add_test(tests, point_counts_hold_while_the_shutter_is_open);
    tcase_add_test(tests, attributes_are_chosen_by_pattern);
    tcase_add_test(tests, a_format_of_one_frame_refuses_motion);
    tcase_add_test(tests, a_full_disk_leaves_the_earlier_file_whole);
}
