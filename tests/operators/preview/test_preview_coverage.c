/* What the preview covers, against the geometry's own area and place. */
#include "pictures.h"

#include <stdio.h>

static const char *const qualities[] = {"draft", "good", "high", "best"};

static const char *straight_strand(double angle, double length, double width) {
    double x = 0.5 * length * cos(angle);
    double y = 0.5 * length * sin(angle);
    return format("'offsets': [0, 3], 'point': {'P': [[%g, %g, 0], [0.3, 0.2, 0], [%g, %g, 0]], "
                  "'width': [%g, %g, %g]}",
                  0.3 - x, 0.2 - y, 0.3 + x, 0.2 + y, width, width, width);
}

START_TEST(a_strand_covers_its_area_at_any_angle_and_width) {
    static const double widths[] = {0.1, 0.4, 0.9, 3};
    const char *params = format(SQUARE_ON ", 'shadows': false, 'quality': '%s'", qualities[_i]);
    for (size_t w = 0; w < MANE_COUNT(widths); w++) {
        for (int step = 0; step < 5; step++) {
            const char *strand =
                straight_strand(step * M_PI / 4 + (step % 2) * 0.2, 110, widths[w]);
            silhouette seen = find_silhouette(draw_curves(strand, params));
            assert_near(seen.area / (110 * widths[w]), 1, 0.06);
            assert_near(seen.x, MIDDLE + 0.3, 0.5);
            assert_near(seen.y, MIDDLE - 0.2, 0.5);
        }
    }
}
END_TEST

START_TEST(a_thin_strand_is_even_along_its_length) {
    picture seen = draw_curves(straight_strand(1.45, 120, 0.25), SQUARE_ON);
    for (int y = 10; y < 118; y++) {
        double row = 0;
        for (int x = 0; x < seen.width; x++) {
            row += pixel_at(seen, x, y)[3] / 255.0;
        }
        assert_near(row, 0.25 / sin(1.45), 0.015);
    }
}
END_TEST

/* Points are binned in batches of 16,384, and this strand's first has 16,383 dots before it. */
START_TEST(a_strand_is_whole_across_batches_of_points) {
    enum { DOTS = 16383 };
    char *offsets = test_alloc(DOTS + 1, 8);
    char *points = test_alloc(DOTS + 1, 8);
    for (size_t i = 0, at = 0; i < DOTS; i++) {
        at += (size_t)snprintf(offsets + at, 8, "%zu,", i);
        memcpy(points + 8 * i, "[0,0,0],", 9);
    }
    const char *strand = "[-50, -9, 0], [-20, 30, 0], [25, 30, 0], [50, -40, 0]";
    const char *params = SQUARE_ON ", 'min_width': 0.8, 'shadows': false";
    silhouette alone = find_silhouette(
        draw_curves(format("'offsets': [0, 4], 'point': {'P': [%s]}", strand), params));
    silhouette last =
        find_silhouette(draw_curves(format("'offsets': [%s %d, %d], 'point': {'P': [%s %s]}",
                                           offsets, DOTS, DOTS + 4, points, strand),
                                    params));
    ck_assert_double_gt(alone.area, 0.8 * 160);
    assert_near(last.area, alone.area, 0.05);
    assert_near(last.y, alone.y, 0.01);
}
END_TEST

START_TEST(widths_can_be_scaled_and_held_above_a_minimum) {
    const char *strand = straight_strand(1, 100, 0.1);
    assert_near(find_silhouette(draw_curves(strand, SQUARE_ON ", 'width_scale': 4")).area, 40, 2);
    assert_near(find_silhouette(draw_curves(strand, SQUARE_ON ", 'min_width': 0.8")).area, 80, 4);
    const char *no_width = "'offsets': [0, 2], 'point': {'P': [[0, -50, 0], [9, 50, 0]]}";
    assert_near(find_silhouette(draw_curves(no_width, SQUARE_ON ", 'width_scale': 50")).area, 50,
                3);
}
END_TEST

START_TEST(smoothing_rounds_a_polygon_into_its_circle) {
    const char *points = "[50, 0, 0]";
    for (int i = 1; i <= 12; i++) {
        points = format("%s, [%g, %g, 0]", points, 50 * cos(i * M_PI / 6), 50 * sin(i * M_PI / 6));
    }
    const char *ring = format("'offsets': [0, 13], 'point': {'P': [%s]}", points);
    picture round = draw_curves(ring, SQUARE_ON ", 'min_width': 1.5");
    picture polygon = draw_curves(ring, SQUARE_ON ", 'min_width': 1.5, 'smooth': false");
    /* At 135 degrees the circle is 35.4 out along both axes, and the chord 34.2. */
    ck_assert_int_gt(pixel_at(round, MIDDLE - 36, MIDDLE - 36)[3], 200);
    ck_assert_int_lt(pixel_at(polygon, MIDDLE - 36, MIDDLE - 36)[3], 40);
}
END_TEST

START_TEST(a_mesh_covers_its_area_without_cracks) {
    const char *fan =
        mesh_node("fan", "'offsets': [0, 3, 6, 9, 12], "
                         "'vertices': [0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 1], 'point': {'P': "
                         "[[0, 0, 0], [50, 7, 0], [-7, 50, 0], [-50, -7, 0], [7, -50, 0]]}");
    picture seen =
        draw(preview_graph("", fan, "'fan'", format(SQUARE_ON ", 'quality': '%s'", qualities[_i])));
    assert_near(find_silhouette(seen).area, 2 * (50 * 50 + 7 * 7), 12);
    assert_near(mean_light(seen, MIDDLE, MIDDLE, 22, 3), 1, 0);
}
END_TEST

static double edge_error(const char *quality) {
    const char *wedge =
        mesh_node("wedge", "'offsets': [0, 3], 'vertices': [0, 1, 2], "
                           "'point': {'P': [[-100, -3, 0], [0, -900, 0], [100, 3, 0]]}");
    picture seen =
        draw(preview_graph("", wedge, "'wedge'", format(SQUARE_ON ", 'quality': '%s'", quality)));
    double worst = 0;
    for (int x = 0; x < seen.width; x++) {
        double height = 0;
        for (int y = 0; y < seen.height; y++) {
            height += pixel_at(seen, x, y)[3] / 255.0;
        }
        worst = fmax(worst, fabs(height - (MIDDLE + 0.03 * (x + 0.5 - MIDDLE))));
    }
    return worst;
}

START_TEST(a_nearly_level_edge_gets_smoother_with_quality) {
    ck_assert_double_gt(edge_error("draft"), 0.4);
    ck_assert_double_lt(edge_error("good"), 0.15);
    ck_assert_double_lt(edge_error("best"), 1.0 / 16);
}
END_TEST

START_TEST(a_floor_that_passes_behind_the_camera_reaches_the_horizon) {
    const char *floor = "'floor': {'op': 'primitive', 'params': {'shape': 'plane', 'size': 1e6}}";
    picture seen = draw(preview_graph("", floor, "'floor'",
                                      "'width': 64, 'height': 64, 'backdrop': 'transparent', "
                                      "'camera_position': [0, 5, 0], 'camera_target': [0, 5, -1]"));
    assert_near(find_silhouette(seen).area, 64 * 32, 8);
}
END_TEST

START_TEST(a_mesh_hides_the_part_of_a_strand_behind_it) {
    const char *nodes = format(
        "%s, %s",
        mesh_node("wall",
                  "'offsets': [0, 4], 'vertices': [0, 1, 2, 3], "
                  "'point': {'P': [[-60, -60, 0], [60, -60, 0], [60, 60, 0], [-60, 60, 0]]}"),
        curves_node("hair", "'offsets': [0, 2], 'point': {'P': [[-50, 0, -20], [50, 0, 20]]}"));
    picture seen = draw(preview_graph("", nodes, "'wall', 'hair'",
                                      SQUARE_ON ", 'min_width': 4, 'mesh_color': [0, 0, 1], "
                                                "'hair_color': [1, 0, 0], 'shine': 0"));
    ck_assert_int_lt(pixel_at(seen, MIDDLE - 4, MIDDLE)[0], 40);
    ck_assert_int_gt(pixel_at(seen, MIDDLE + 4, MIDDLE)[0], 150);
}
END_TEST

START_TEST(the_nearer_strand_is_in_front_whatever_the_order) {
    /* The red strand is the nearer at the left crossing, and the green one at the right. */
    const char *red = "[-60, 0, 30], [0, 0, 0], [60, 0, -30]";
    const char *green = "[-60, 30, 0], [0, -30, 0], [60, 30, 0]";
    const char *colors = _i ? "[1, 0, 0], [0, 1, 0]" : "[0, 1, 0], [1, 0, 0]";
    picture seen = draw_curves(
        format("'offsets': [0, 3, 6], 'point': {'P': [%s, %s]}, 'curve': {'color': [%s]}",
               _i ? red : green, _i ? green : red, colors),
        SQUARE_ON ", 'min_width': 5, 'color_by': 'color', 'smooth': false, 'shadows': false");
    ck_assert_int_gt(pixel_at(seen, MIDDLE - 30, MIDDLE)[0],
                     2L * pixel_at(seen, MIDDLE - 30, MIDDLE)[1]);
    ck_assert_int_gt(pixel_at(seen, MIDDLE + 30, MIDDLE)[1],
                     2L * pixel_at(seen, MIDDLE + 30, MIDDLE)[0]);
}
END_TEST

START_TEST(the_carried_mesh_is_drawn_only_on_request) {
    mane_graph *graph = preview_graph("", furry_ball(3), "'hair'", SQUARE_ON);
    ck_assert_double_lt(find_silhouette(draw(graph)).area, 2);
    set_param(graph, "look.show_base_mesh=true");
    assert_near(find_silhouette(draw(graph)).area, M_PI * 25, 3);
}
END_TEST

START_TEST(roots_are_dots_of_the_marker_size) {
    mane_graph *graph =
        preview_graph("", furry_ball(1), "'roots'", SQUARE_ON ", 'marker_size': 10");
    silhouette dot = find_silhouette(draw(graph));
    vec3 root = points_of(evaluate(graph, "roots", 1))[0];
    assert_near(dot.area, M_PI * 25, 1.5);
    assert_near(dot.x, MIDDLE + root.x, 0.1);
    assert_near(dot.y, MIDDLE - root.y, 0.1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_strand_covers_its_area_at_any_angle_and_width, 0, 4);
    tcase_add_test(tests, a_thin_strand_is_even_along_its_length);
    tcase_add_test(tests, a_strand_is_whole_across_batches_of_points);
    tcase_add_test(tests, widths_can_be_scaled_and_held_above_a_minimum);
    tcase_add_test(tests, smoothing_rounds_a_polygon_into_its_circle);
    tcase_add_loop_test(tests, a_mesh_covers_its_area_without_cracks, 0, 4);
    tcase_add_test(tests, a_nearly_level_edge_gets_smoother_with_quality);
    tcase_add_test(tests, a_floor_that_passes_behind_the_camera_reaches_the_horizon);
    tcase_add_test(tests, a_mesh_hides_the_part_of_a_strand_behind_it);
    tcase_add_loop_test(tests, the_nearer_strand_is_in_front_whatever_the_order, 0, 2);
    tcase_add_test(tests, the_carried_mesh_is_drawn_only_on_request);
    tcase_add_test(tests, roots_are_dots_of_the_marker_size);
}
