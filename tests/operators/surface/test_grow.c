#include "shapes.h"

static mane_graph *load_hair(const char *scene, const char *params) {
    return load_nodes(
        scene,
        "'ball': {'op': 'primitive'},"
        "'painted': {'op': 'channel', 'inputs': {'geometry': 'ball'},"
        "  'params': {'name': 'map', 'source': 'gradient', 'low': -1, 'high': 2}},"
        "'mesh': {'op': 'transform', 'inputs': {'geometry': 'painted'},"
        "  'params': {" RIGID_BY_FRAME_5 "}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'mesh'}, 'params': {'count': 400}},"
        "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}, 'params': {%s}}",
        params);
}

static float length_of(const mane_value *hair, size_t strand) {
    const int32_t *offsets = offsets_of(hair);
    return vec3_distance(points_of(hair)[offsets[strand]],
                         points_of(hair)[offsets[strand + 1] - 1]);
}

START_TEST(strands_run_evenly_along_the_normal) {
    mane_graph *graph = load_hair("", "'length': 3, 'point_count': 4, 'width': 0.25");
    const mane_value *roots = evaluate(graph, "roots", 1);
    const mane_value *hair = evaluate(graph, "hair", 1);
    ck_assert_uint_eq(element_count_of(hair), 400);
    for (size_t p = 0; p < 1600; p++) {
        vec3 expected = vec3_add(points_of(roots)[p / 4],
                                 frame_axis(roots, "point", p / 4, (vec3){0, 0, (float)(p % 4)}));
        assert_near(vec3_distance(points_of(hair)[p], expected), 0, p % 4 ? 1e-5 : 0);
        assert_near(floats_of(hair, "point", "width")[p], 0.25, 0);
    }
    ck_assert_ptr_eq(ints_of(hair, "curve", "id"), ints_of(roots, "point", "id"));
    ck_assert_ptr_eq(floats_of(hair, "curve", "map"), floats_of(roots, "point", "map"));
    ck_assert_ptr_eq(mane_value_referred(hair, "mesh"), mane_value_referred(roots, "mesh"));
}
END_TEST

START_TEST(defaults_are_in_centimetres) {
    const mane_value *hair = evaluate(load_hair("'units': 'mm'", ""), "hair", 1);
    ck_assert_uint_eq(point_count_of(hair), 4000);
    assert_near(length_of(hair, 0), 50, 1e-4);
    assert_near(floats_of(hair, "point", "width")[0], 0.1, 1e-7);
}
END_TEST

START_TEST(a_channel_multiplies_the_length) {
    const mane_value *hair = evaluate(load_hair("", "'length_channel': 'map'"), "hair", 1);
    for (size_t s = 0; s < 400; s++) {
        assert_near(length_of(hair, s), 5 * fmaxf(floats_of(hair, "curve", "map")[s], 0), 1e-5);
    }
}
END_TEST

START_TEST(random_lengths_go_by_seed_and_id) {
    const mane_value *full = evaluate(load_hair("", "'length_random': 0.4"), "hair", 1);
    const mane_value *few =
        evaluate(load_hair("'density': 0.1", "'length_random': 0.4"), "hair", 1);
    const mane_value *other = evaluate(load_hair("", "'length_random': 0.4, 'seed': 2"), "hair", 1);
    double mean = 0;
    for (size_t s = 0; s < 400; s++) {
        assert_near(length_of(full, s), 4, 1.00001);
        mean += length_of(full, s) / 400;
    }
    assert_near(mean, 4, 0.1);
    const int32_t *in_full = index_by_id(full, "curve", 400);
    for (size_t s = 0; s < 40; s++) {
        ck_assert_float_eq(length_of(few, s),
                           length_of(full, in_full[ints_of(few, "curve", "id")[s]]));
    }
    ck_assert_float_gt(farthest_apart(full, other), 1);
}
END_TEST

START_TEST(a_frame_moves_rigidly_and_makes_only_points_anew) {
    mane_graph *graph = load_hair("'frames': [1, 5]", "'length_random': 0.5");
    const mane_value *first = evaluate(graph, "hair", 1);
    const mane_value *last = evaluate(graph, "hair", 5);
    assert_moved_rigidly(first, last, "curve", 5e-5f);
    ck_assert_ptr_eq(offsets_of(first), offsets_of(last));
    ck_assert_ptr_eq(floats_of(first, "point", "width"), floats_of(last, "point", "width"));
}
END_TEST

START_TEST(length_and_width_can_be_keyed) {
    const char *keys = "{'keys': [[1, 1], [3, 3]]}";
    const mane_value *hair = evaluate(
        load_hair("'frames': [1, 3]", format("'length': %s, 'width': %s", keys, keys)), "hair", 2);
    assert_near(length_of(hair, 9), 2, 1e-5);
    assert_near(floats_of(hair, "point", "width")[3999], 2, 0);
}
END_TEST

START_TEST(no_roots_grow_no_hair) {
    ck_assert_uint_eq(element_count_of(evaluate(load_hair("'density': 0.001", ""), "hair", 1)), 0);
}
END_TEST

START_TEST(a_length_that_overflows_is_reported) {
    mane_graph *graph = load_hair("", "'length': 1e9, 'length_channel': 'map'");
    set_param(graph, "painted.value=1e35");
    assert_contains(evaluate_error(graph, "hair", 1), "is NaN in strand");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_length_that_overflows_is_reported);
    tcase_add_test(tests, strands_run_evenly_along_the_normal);
    tcase_add_test(tests, defaults_are_in_centimetres);
    tcase_add_test(tests, a_channel_multiplies_the_length);
    tcase_add_test(tests, random_lengths_go_by_seed_and_id);
    tcase_add_test(tests, a_frame_moves_rigidly_and_makes_only_points_anew);
    tcase_add_test(tests, length_and_width_can_be_keyed);
    tcase_add_test(tests, no_roots_grow_no_hair);
}
