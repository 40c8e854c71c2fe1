/* Where the preview's camera stands, and how it behaves over a shot. */
#include "pictures.h"

#include <unistd.h>

#define SMALL "'width': 120, 'height': 90, 'backdrop': 'transparent', 'shadows': false"

static const char *ball(const char *name, double size, const char *center) {
    return format(
        "'%s': {'op': 'primitive', 'params': {'shape': 'sphere', 'size': %g, 'center': %s}}", name,
        size, center);
}

START_TEST(any_subject_is_framed_whole_and_large) {
    static const char *const sizes[] = {"[1, 1, 1]", "[900, 40, 40]", "[0.01, 0.2, 0.01]",
                                        "[3, 1, 50]"};
    const char *node = format("'box': {'op': 'primitive', 'params': {'shape': 'box', 'size': %s, "
                              "'center': [40, -7, 3]}}",
                              sizes[_i]);
    mane_graph *graph = preview_graph("", node, "'box'", SMALL);
    double largest = 0;
    for (int azimuth = 0; azimuth < 180; azimuth += 45) {
        set_param(graph, "look.azimuth=%d", azimuth);
        silhouette seen = find_silhouette(draw(graph));
        ck_assert(seen.left > 0 && seen.top > 0 && seen.right < 119 && seen.bottom < 89);
        largest =
            fmax(largest, fmax((seen.right - seen.left) / 120.0, (seen.bottom - seen.top) / 90.0));
    }
    ck_assert_double_gt(largest, 0.75);
}
END_TEST

START_TEST(field_of_view_and_zoom_follow_the_pinhole_law) {
    mane_graph *graph =
        preview_graph("", ball("ball", 10, "[0, 0, 0]"), "'ball'",
                      SMALL ", 'camera_position': [60, 0, 80], 'field_of_view': 20");
    double radius = 45 * tan(asin(0.05)) / tan(10 * M_PI / 180);
    assert_near(find_silhouette(draw(graph)).area / (M_PI * radius * radius), 1, 0.025);
    set_param(graph, "look.zoom=2");
    assert_near(find_silhouette(draw(graph)).area / (M_PI * radius * radius), 4, 0.1);
}
END_TEST

/* Where a ball at `center` appears to a camera that orbits the origin. */
static silhouette seen_from(const char *scene, const char *center, int azimuth, int elevation) {
    const char *params =
        format(SMALL ", 'camera_target': [0, 0, 0], 'zoom': 0.2, 'azimuth': %d, 'elevation': %d",
               azimuth, elevation);
    return find_silhouette(draw(preview_graph(scene, ball("ball", 2, center), "'ball'", params)));
}

START_TEST(the_orbit_turns_about_the_up_axis) {
    ck_assert_double_gt(seen_from("", "[2, 0, 0]", 0, 0).x, 70);
    ck_assert_double_lt(seen_from("", "[0, 2, 0]", 0, 0).y, 35);
    ck_assert_double_lt(seen_from("", "[0, 0, 2]", 90, 0).x, 50);
    ck_assert_double_gt(seen_from("", "[0, 0, 2]", 0, 90).y, 55);
    ck_assert_double_gt(seen_from("'up': 'z'", "[2, 0, 0]", 0, 0).x, 70);
    ck_assert_double_lt(seen_from("'up': 'z'", "[0, 0, 2]", 0, 0).y, 35);
    ck_assert_double_lt(seen_from("'up': 'z'", "[0, -2, 0]", 90, 0).x, 50);
}
END_TEST

/* The last frame of a ball of size 10 that has travelled and grown since the first. */
static silhouette after_moving(const char *framing, double distance, double scale) {
    const char *nodes =
        format("%s, 'move': {'op': 'transform', 'inputs': {'geometry': 'ball'}, 'params': {"
               "'translate': {'keys': [[1, [0, 0, 0]], [3, [%g, 0, 0]]]},"
               "'scale': {'keys': [[1, [1, 1, 1]], [3, [%g, %g, %g]]]}}}",
               ball("ball", 10, "[0, 0, 0]"), distance, scale, scale, scale);
    const char *params = format(SMALL ", 'azimuth': 0, 'framing': '%s'", framing);
    return find_silhouette(draw(preview_graph("'frames': [1, 3]", nodes, "'move'", params)));
}

START_TEST(the_camera_holds_still_until_the_subject_travels) {
    silhouette rest = after_moving("follow", 0, 1);
    assert_near(after_moving("follow", 0, 0.5).area / rest.area, 0.25, 0.02);
    assert_near(after_moving("follow", 0.5, 1).x, after_moving("fixed", 0.5, 1).x, 1e-9);
    ck_assert_double_gt(after_moving("follow", 0.5, 1).x, rest.x + 3);
    assert_near(after_moving("follow", 500, 1).area / rest.area, 1, 0.02);
    assert_near(after_moving("fixed", 500, 1).area, 0, 0);
    assert_near(after_moving("each_frame", 500, 0.5).area / rest.area, 1, 0.01);
}
END_TEST

START_TEST(a_frame_is_the_same_whichever_frames_are_run) {
    const char *nodes =
        format("%s, 'move': {'op': 'transform', 'inputs': {'geometry': 'hair'}, 'params': "
               "{'translate': {'keys': [[1, [0, 0, 0]], [3, [9, 2, 0]]]}}}",
               furry_ball(200));
    mane_graph *graph = preview_graph("'frames': [1, 3]", nodes, "'move'", SMALL);
    set_param(graph, "look.path=shot/look.####.png");
    run_sinks(graph);
    picture in_sequence = read_picture("shot/look.0002.png");
    ck_assert_uint_gt(differing_pixels(in_sequence, read_picture("shot/look.0003.png")), 100);
    ck_assert_int_eq(unlink("shot/look.0002.png"), 0);
    mane_run_options alone = {
        .struct_size = sizeof alone, .frames = (double[]){2}, .frame_count = 1};
    ck_assert_int_eq(mane_graph_run(graph, &alone, NULL), MANE_OK);
    ck_assert_uint_eq(differing_pixels(in_sequence, read_picture("shot/look.0002.png")), 0);
}
END_TEST

START_TEST(simulated_hair_has_room_to_fall) {
    const char *level = "'offsets': [0, 2], 'point': {'P': [[0, 0, 0], [20, 0, 0]]%s}";
    const char *params = SMALL ", 'min_width': 1, 'azimuth': 0, 'elevation': 0";
    assert_near(find_silhouette(draw_curves(format(level, ""), params)).y, 45, 1);
    const char *moving = format(level, ", 'velocity': [[0, 0, 0], [0, 0, 0]]");
    ck_assert_double_lt(find_silhouette(draw_curves(moving, params)).y, 20);
}
END_TEST

START_TEST(meshes_can_be_left_out_of_the_framing) {
    const char *nodes = format("%s, %s", furry_ball(300), ball("far", 10, "[0, 200, 0]"));
    mane_graph *graph = preview_graph("", nodes, "'hair', 'far'", SMALL);
    ck_assert_int_gt(find_silhouette(draw(graph)).bottom - find_silhouette(draw(graph)).top, 70);
    set_param(graph, "look.frame_meshes=false");
    picture alone = draw(preview_graph("", nodes, "'hair'", SMALL));
    ck_assert_uint_eq(differing_pixels(draw(graph), alone), 0);
}
END_TEST

START_TEST(a_camera_at_its_target_is_refused) {
    mane_graph *graph = preview_graph("", ball("ball", 1, "[0, 0, 0]"), "'ball'",
                                      "'camera_position': [1, 2, 3], 'camera_target': [1, 2, 3]");
    assert_contains(run_error(graph), "camera_position");
    ck_assert_int_ne(access("look.png", F_OK), 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, any_subject_is_framed_whole_and_large, 0, 4);
    tcase_add_test(tests, field_of_view_and_zoom_follow_the_pinhole_law);
    tcase_add_test(tests, the_orbit_turns_about_the_up_axis);
    tcase_add_test(tests, the_camera_holds_still_until_the_subject_travels);
    tcase_add_test(tests, a_frame_is_the_same_whichever_frames_are_run);
    tcase_add_test(tests, simulated_hair_has_room_to_fall);
    tcase_add_test(tests, meshes_can_be_left_out_of_the_framing);
    tcase_add_test(tests, a_camera_at_its_target_is_refused);
}
