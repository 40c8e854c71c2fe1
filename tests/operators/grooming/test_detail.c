#include "groom.h"

static mane_graph *detailed(const char *hair) {
    return load_nodes("'frames': [1, 2]", "%s 'd': {'op': 'detail', 'inputs': {'hair': 'hair'}}",
                      hair);
}

START_TEST(linear_points_are_even_and_attributes_follow) {
    mane_graph *graph = detailed(json_node(
        "hair",
        "{'type': 'curves', 'offsets': [0, 3], 'point': {'P': [[0,0,0], [1,0,0], [1,3,0]],"
        "'width': [1, 2, 8], 'tint': [[0, 0.5], [1, 0.5], [4, 0.5]]}, 'curve': {'id': [7]}}"));
    ck_assert_uint_eq(point_count_of(evaluate(graph, "d", 1)), 10);
    const mane_value *even = result_with(graph, "d", "d.point_count=9; d.interpolation=linear");
    for (size_t i = 0; i < 9; i++) {
        double along = 0.5 * (double)i;
        assert_at(points_of(even)[i], fmin(along, 1), fmax(along - 1, 0), 0, 1e-6);
        assert_near(floats_of(even, "point", "width")[i], fmax(1 + along, 2 * along), 1e-5);
        assert_near(floats_of(even, "point", "tint")[2 * i], along, 1e-5);
    }
    ck_assert_int_eq(ints_of(even, "curve", "id")[0], 7);
}
END_TEST

/* Unevenly spaced on half a circle of radius 5, and twice as large in frame 2. */
static vec3 half_circle(int strand, float u, int frame) {
    double angle = FULL_TURN / 2 * (0.4 * u + 0.6 * u * u) / (strand + 1);
    return vec3_scale((vec3){(float)cos(angle), (float)sin(angle), 0}, 5 * (float)frame);
}

START_TEST(smooth_points_are_even_on_the_circle) {
    mane_graph *graph =
        detailed(strands_node((strand_file){"hair", half_circle, 1, 5, .frames = 0}));
    const mane_value *fine = result_with(graph, "d", "d.point_count=41");
    for (int i = 0; i <= 40; i++) {
        assert_at(points_of(fine)[i], 5 * cos(FULL_TURN * i / 80), 5 * sin(FULL_TURN * i / 80), 0,
                  0.004);
    }
    const mane_value *input = evaluate(graph, "hair", 1);
    assert_same_roots(fine, input);
    ck_assert(vec3_distance(tip_of(fine, 0), tip_of(input, 0)) == 0);
}
END_TEST

START_TEST(counts_follow_distance_or_angle_at_rest) {
    mane_graph *graph =
        detailed(strands_node((strand_file){"hair", half_circle, 2, 200, .frames = 2}));
    set_param(graph, "d.mode=distance");
    set_param(graph, "d.distance=2");
    for (int frame = 1; frame <= 2; frame++) {
        const mane_value *result = evaluate(graph, "d", frame);
        ck_assert_uint_eq(points_in(result, 0), 9); /* 15.7 long */
        ck_assert_uint_eq(points_in(result, 1), 5);
        assert_near(vec3_length(points_of(result)[3]), 5 * frame, 1e-3);
    }
    const mane_value *by_angle = result_with(graph, "d", "d.mode=angle; d.angle=30");
    ck_assert_uint_eq(points_in(by_angle, 0), 8);
    ck_assert_uint_eq(points_in(by_angle, 1), 5);
    set_param(graph, "d.mode=distance");
    set_param(graph, "d.distance=1e-12");
    assert_contains(evaluate_error(graph, "d", 1), "raise `distance`");
}
END_TEST

/* The spline round these corners is a tenth longer than the 8 of their segments. */
START_TEST(no_step_exceeds_the_distance_round_corners) {
    mane_graph *graph = detailed(
        json_node("hair", "{'type': 'curves', 'offsets': [0, 5], 'point': {'P': [[0,0,0], [2,0,0],"
                          "[2,2,0], [0,2,0], [0,0,0.1]]}}"));
    const mane_value *smooth = result_with(graph, "d", "d.mode=distance; d.distance=0.1");
    float longest = 0;
    for (size_t i = 1; i < point_count_of(smooth); i++) {
        longest = max_float(longest, vec3_distance(points_of(smooth)[i], points_of(smooth)[i - 1]));
    }
    assert_near(longest, 0.0995, 0.001);
    ck_assert_uint_eq(point_count_of(result_with(graph, "d", "d.interpolation=linear")), 82);
}
END_TEST

START_TEST(animated_attributes_are_resampled_each_frame) {
    const char *line = "{'frame': %d, 'type': 'curves', 'offsets': [0, 2], 'point': {'P': "
                       "[[0,0,0], [0,1,0]], 'wet': [0, %d.5]}}\n";
    mane_graph *graph =
        detailed(json_node("hair", format("%s%s", format(line, 1, 4), format(line, 2, 13))));
    assert_near(floats_of(evaluate(graph, "d", 1), "point", "wet")[2], 1, 1e-5);
    assert_near(floats_of(evaluate(graph, "d", 2), "point", "wet")[2], 3, 1e-5);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, linear_points_are_even_and_attributes_follow);
    tcase_add_test(tests, smooth_points_are_even_on_the_circle);
    tcase_add_test(tests, counts_follow_distance_or_angle_at_rest);
    tcase_add_test(tests, no_step_exceeds_the_distance_round_corners);
    tcase_add_test(tests, animated_attributes_are_resampled_each_frame);
}
