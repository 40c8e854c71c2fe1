#include "numbers.h"

#include "math/random.h"

#include <stdlib.h>

static const void *echoed(const char *scene, const char *params, const char *name, double frame) {
    mane_graph *graph = load_nodes(scene, "'e': {'op': 'echo', 'params': {%s}}", params);
    return whole_array(evaluate(graph, "e", frame), name);
}

static double echoed_number(const char *params, const char *name, double frame) {
    return *(const double *)echoed("", params, name, frame);
}

START_TEST(defaults_follow_the_scenes_units_and_up_axis) {
    const char *scene = "'units': 'm', 'up': 'z'";
    assert_near(*(const double *)echoed(scene, "", "length", 1), 0.05, 1e-15);
    assert_near(*(const double *)echoed(scene, "", "per_area", 1), 1e4, 1e-9);
    const double *pull = echoed(scene, "", "pull", 1);
    ck_assert(pull[0] == 0 && pull[1] == 0);
    assert_near(pull[2], -9.81, 1e-12);
    assert_near(*(const double *)echoed("'units': 'in'", "", "length", 1), 5 / 2.54, 1e-15);
    assert_near(*(const double *)echoed(scene, "'length': 5", "length", 1), 5, 0);
}

START_TEST(values_are_read_as_people_write_them) {
    assert_near(echoed_number("'steps': 24.0", "steps", 1), 24, 0);
    assert_near(echoed_number("'rule': 'SameGroup'", "rule", 1), 1, 0);
    assert_near(echoed_number("'rule': 'same group'", "rule", 1), 1, 0);
    assert_near(((const double *)echoed("", "'size': 4", "size", 1))[2], 4, 0);
    assert_near(echoed_number("'taper': [[1, 0], [0, 8]]", "taper", 1), 6, 0);
    assert_near(echoed_number("'taper': [[0.5, 3]]", "taper", 1), 3, 0);
}

START_TEST(json_keeps_its_numbers_exactly) {
    ck_assert_str_eq(
        echoed("", "'anything': {'keys': [0.30000000000000004, 2.0, 'a',],}", "anything", 1),
        "{\"keys\":[0.30000000000000004,2,\"a\"]}");
}

START_TEST(keys_interpolate_and_hold) {
    const char *keys = "'keys': [[20, 5], [10, 1]]";
    const char *linear = format("'length': {%s}", keys);
    assert_near(echoed_number(linear, "length", 12.5), 2, 0);
    assert_near(echoed_number(linear, "length", -3), 1, 0);
    assert_near(echoed_number(linear, "length", 99), 5, 0);
    const char *step = format("'length': {%s, 'interpolation': 'step'}", keys);
    assert_near(echoed_number(step, "length", 19.9), 1, 0);
    assert_near(echoed_number(step, "length", 20), 5, 0);
    const char *smooth = format("'length': {%s, 'interpolation': 'smooth'}", keys);
    assert_near(echoed_number(smooth, "length", 12.5), 1 + 4 * (3 / 16.0 - 2 / 64.0), 1e-12);
    assert_near(echoed_number(format("'steps': {%s}", keys), "steps", 14), 3, 0);
    assert_near(echoed_number("'flag': {'keys': [[1, false], [5, true]]}", "flag", 4.9), 0, 0);
    assert_near(((const double *)echoed("", "'pull': {'keys': [[1, [0,0,0]], [3, [2,4,6]]]}",
                                        "pull", 2))[2],
                3, 0);
}

START_TEST(smooth_keys_have_no_kink_and_never_overshoot) {
    enum { KEYS = 6 };
    double frames[KEYS];
    double values[KEYS];
    const char *keys = "";
    for (int k = 0; k < KEYS; k++) {
        frames[k] = k * 4 + floor(3.0 * random_unit(_i, k, 0));
        values[k] = floor(10.0 * random_unit(_i, k, 1)) + 3 * k;
        keys = format("%s[%g, %g],", keys, frames[k], values[k]);
    }
    mane_graph *graph = load_nodes(
        "",
        "'c': {'op': 'constant', 'params': {'value': {'keys': [%s], 'interpolation': 'smooth'}}}",
        keys);
    for (int k = 0; k + 1 < KEYS; k++) {
        const double h = 1e-6;
        assert_near(number_at(graph, "c", frames[k]), values[k], 0);
        assert_near((values[k] - number_at(graph, "c", frames[k] - h)) / h,
                    (number_at(graph, "c", frames[k] + h) - values[k]) / h, 1e-3);
        double previous = values[k];
        for (int i = 1; i < 16; i++) {
            double value = number_at(graph, "c", frames[k] + (frames[k + 1] - frames[k]) * i / 16);
            bool advances = (value - previous) * (values[k + 1] - value) > 0;
            assert_quietly(advances || values[k] == values[k + 1], "key %d overshoots", k);
            previous = value;
        }
    }
}

START_TEST(paths_expand_frames_and_variables) {
    ck_assert_int_eq(setenv("MANE_TEST_SHOT", "sq 10", 1), 0);
    const char *params = "'source': '${MANE_TEST_SHOT}/take#2.####.obj'";
    ck_assert_str_eq(echoed("", params, "source", 7), "sq 10/take#2.0007.obj");
    ck_assert_str_eq(echoed("", params, "source", 12345.25), "sq 10/take#2.12345.25.obj");
    ck_assert_str_eq(echoed("", params, "source", -3), "sq 10/take#2.-0003.obj");
}

START_TEST(a_saved_graph_keeps_its_versions_defaults) {
    mane_graph *graph =
        load_nodes("", "'saved': {'op': 'versioned'}, 'old': {'op': 'versioned', 'version': 1},"
                       "'new': {'op': 'versioned', 'version': 2}");
    assert_near(number_at(graph, "saved", 1), 10.1, 0);
    assert_near(number_at(graph, "old", 1), 10.1, 0);
    assert_near(number_at(graph, "new", 1), 20.2, 0);
}

START_TEST(a_refused_edit_changes_nothing) {
    mane_graph *graph = load_nodes("", "'a.b': {'op': 'constant'}");
    set_param(graph, "a.b.value=4");
    mane_error error = {0};
    ck_assert_int_eq(mane_graph_set(graph, "a.b.value=four", &error), MANE_INVALID);
    assert_contains(error.message, "(--set): node \"a.b\": \"value\" must be a number");
    mane_error_clear(&error);
    set_param(graph, "scene.fps=30");
    assert_near(mane_graph_scene(graph)->fps, 30, 0);
    assert_near(number_at(graph, "a.b.out", 1), 4, 0);
    set_param(graph, "a.b.value=null");
    assert_near(number_at(graph, "a.b", 1), 1, 0);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, defaults_follow_the_scenes_units_and_up_axis);
    tcase_add_test(tests, values_are_read_as_people_write_them);
    tcase_add_test(tests, json_keeps_its_numbers_exactly);
    tcase_add_test(tests, keys_interpolate_and_hold);
    tcase_add_loop_test(tests, smooth_keys_have_no_kink_and_never_overshoot, 0, 8);
    tcase_add_test(tests, paths_expand_frames_and_variables);
    tcase_add_test(tests, a_saved_graph_keeps_its_versions_defaults);
    tcase_add_test(tests, a_refused_edit_changes_nothing);
}
