#include "shapes.h"

static mane_graph *load_moved(const char *input, const char *params) {
    return load_nodes("",
                      "'mesh': {'op': 'primitive'},"
                      "'roots': {'op': 'scatter', 'inputs': {'mesh': 'mesh'}},"
                      "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}},"
                      "'moved': {'op': 'transform', 'inputs': {'geometry': '%s'}, 'params': {%s}}",
                      input, params);
}

START_TEST(each_type_moves_with_its_frames_and_skin) {
    const char *input = (const char *[]){"mesh", "roots", "hair"}[_i];
    const char *domain = (const char *[]){NULL, "point", "curve"}[_i];
    mane_graph *graph = load_moved(input, RIGID);
    const mane_value *rest = evaluate(graph, input, 1);
    const mane_value *moved = evaluate(graph, "moved", 1);
    ck_assert_str_eq(mane_value_type(moved), mane_value_type(rest));
    assert_moved_rigidly(rest, moved, domain, 1e-5f);
    if (domain) {
        assert_moved_rigidly(evaluate(graph, "mesh", 1), mane_value_referred(moved, "mesh"), NULL,
                             1e-5f);
        ck_assert_ptr_eq(ints_of(moved, domain, "id"), ints_of(rest, domain, "id"));
    }
}
END_TEST

START_TEST(scale_comes_first_and_the_pivot_stays) {
    write_json("in.json", "{'type': 'mesh', 'offsets': [0], 'vertices': [], 'point': {"
                          "'P': [[1,1,0], [2,1,0]], 'velocity': [[1,0,0], [0,1,0]],"
                          "'N': [[0.6,0.8,0], [0,0,1]], 'color': [[1,0,0], [0,0.5,0]]}}");
    const mane_value *moved = evaluate(
        load_nodes("", "'in': {'op': 'read_mesh', 'params': {'path': 'in.json'}},"
                       "'lift': {'op': 'transform', 'inputs': {'geometry': 'in'}, 'params': {"
                       "  'scale': [3, 4, 1], 'rotate': [0, 0, 90], 'pivot': [1, 1, 0]}},"
                       "'moved': {'op': 'transform', 'inputs': {'geometry': 'lift'},"
                       "  'params': {'translate': [0, 0, 7]}}"),
        "moved", 1);
    assert_at(points_of(moved)[0], 1, 1, 7);
    assert_at(points_of(moved)[1], 1, 4, 7);
    assert_at(*(const vec3 *)floats_of(moved, "point", "velocity"), 0, 3, 0);
    assert_at(*(const vec3 *)floats_of(moved, "point", "N"), -sqrtf(0.5f), sqrtf(0.5f), 0);
    assert_at(*(const vec3 *)floats_of(moved, "point", "color"), 1, 0, 0);
    const float expected[16] = {0, 3, 0, 0, -4, 0, 0, 0, 0, 0, 1, 0, 5, -2, 7, 1};
    for (int i = 0; i < 16; i++) {
        assert_near(floats_of(moved, "", "matrix")[i], expected[i], 1e-6);
    }
}
END_TEST

START_TEST(a_mirrored_mesh_still_looks_outwards) {
    mane_graph *graph = load_moved("mesh", "'scale': [-1, 1, 1]");
    const mane_value *rest = evaluate(graph, "mesh", 1);
    const mane_value *moved = evaluate(graph, "moved", 1);
    assert_near(volume_of(moved), volume_of(rest), 1e-3);
    /* The first face is a triangle, whose last two corners change places with their UVs. */
    ck_assert_int_eq(ints_of(moved, "", "vertices")[1], ints_of(rest, "", "vertices")[2]);
    ck_assert_mem_eq(floats_of(moved, "corner", "uv") + 2, floats_of(rest, "corner", "uv") + 4, 8);
}
END_TEST

START_TEST(mirrored_and_scaled_hair_keeps_its_frames_and_proportions) {
    const mane_value *hair = evaluate(load_moved("hair", "'scale': [2, -2, 2]"), "moved", 1);
    const vec3 *P = points_of(hair);
    for (size_t s = element_count_of(hair); s-- > 0;) {
        vec3 along = vec3_scale(vec3_sub(P[10 * s + 9], P[10 * s]), 0.1f);
        assert_near(vec3_distance(frame_axis(hair, "curve", s, (vec3){0, 0, 1}), along), 0, 1e-5);
    }
    assert_near(floats_of(hair, "point", "width")[0], 0.02, 1e-8);
}
END_TEST

START_TEST(a_scale_of_zero_flattens) {
    ck_assert_float_eq(size_of(evaluate(load_moved("hair", "'scale': 0"), "moved", 1)), 0);
}
END_TEST

START_TEST(fit_scales_by_the_size_at_rest) {
    mane_graph *graph =
        load_nodes("'frames': [1, 2]",
                   "'box': {'op': 'primitive', 'params': {'shape': 'box', 'segments': 1,"
                   "  'size': {'keys': [[1, [1, 4, 2]], [2, [1, 8, 2]]]}}},"
                   "'ball': {'op': 'primitive', 'params': {'size': 1}},"
                   "'fit': {'op': 'fit', 'inputs': {'geometry': 'box'}, 'params': {'size': 20}},"
                   "'alike': {'op': 'fit', 'inputs': {'geometry': 'ball', 'reference': 'box'}}");
    assert_near(size_of(evaluate(graph, "fit", 1)), 20, 1e-5);
    assert_near(size_of(evaluate(graph, "fit", 2)), 40, 1e-5);
    assert_near(size_of(evaluate(graph, "alike", 2)), 25, 1e-5);
}
END_TEST

START_TEST(what_is_made_from_a_held_mesh_is_made_once) {
    mane_graph *graph = load_nodes(
        "'frames': [1, 5], 'rest_frame': 2",
        "'ball': {'op': 'primitive', 'params': {'size': {'keys': [[1, 1], [5, 5]]}}},"
        "'still': {'op': 'hold', 'inputs': {'geometry': 'ball'}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'still'}, 'params': {'count': 9}}");
    for (int half = 2; half <= 10; half++) {
        ck_assert_str_eq(digest_at(graph, "still", half / 2.0), digest_at(graph, "ball", 2));
        evaluate(graph, "roots", half / 2.0);
    }
    ck_assert_uint_eq(stats_of(graph, "roots")->computed, 1);
    ck_assert_uint_eq(stats_of(graph, "ball")->computed, 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_type_moves_with_its_frames_and_skin, 0, 3);
    tcase_add_test(tests, scale_comes_first_and_the_pivot_stays);
    tcase_add_test(tests, a_mirrored_mesh_still_looks_outwards);
    tcase_add_test(tests, mirrored_and_scaled_hair_keeps_its_frames_and_proportions);
    tcase_add_test(tests, a_scale_of_zero_flattens);
    tcase_add_test(tests, fit_scales_by_the_size_at_rest);
    tcase_add_test(tests, what_is_made_from_a_held_mesh_is_made_once);
}
