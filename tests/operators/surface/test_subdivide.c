#include "shapes.h"

#define CUBE "{'op': 'primitive', 'params': {'shape': 'box', 'size': 2, 'segments': 1}}"
#define FROM_FILE "{'op': 'read_mesh', 'params': {'path': 'mesh.json'}}"

static const char *subdivided(const char *source, const char *params) {
    return format("'coarse': %s,"
                  "'moved': {'op': 'transform', 'inputs': {'geometry': 'coarse'},"
                  "  'params': {" RIGID_BY_FRAME_5 "}},"
                  "'fine': {'op': 'subdivide', 'inputs': {'geometry': 'moved'}, 'params': {%s}}",
                  source, params);
}

static mane_graph *load_subdivided(const char *source, const char *params) {
    return load_nodes("'frames': [1, 5]", "%s", subdivided(source, params));
}

static const mane_value *subdivide(const char *source, const char *params) {
    return evaluate(load_subdivided(source, params), "fine", 1);
}

START_TEST(a_cube_has_the_textbook_points) {
    const mane_value *fine = subdivide(CUBE, "");
    ck_assert_uint_eq(point_count_of(fine), 26);
    ck_assert(is_closed(fine));
    ck_assert_double_gt(volume_of(fine), 0);
    for (size_t i = 0; i < 26; i++) {
        assert_near(vec3_length(points_of(fine)[i]),
                    i < 8    ? sqrt(3) * 5 / 9
                    : i < 20 ? sqrt(2) * 0.75
                             : 1,
                    1e-6);
    }
    /* A corner's limit is (9 v + 4 edge neighbours + face neighbours) / 24. */
    assert_near(fabsf(points_of(subdivide(CUBE, "'levels': 6"))[0].x), 0.5, 1e-5);
}
END_TEST

START_TEST(without_smoothing_or_levels_the_shape_stays) {
    const mane_value *split = subdivide(CUBE, "'levels': 2, 'smooth': false");
    ck_assert_uint_eq(element_count_of(split), 96);
    assert_near(volume_of(split), 8, 1e-5);
    ck_assert_uint_eq(element_count_of(subdivide(CUBE, "'levels': 0")), 6);
}
END_TEST

START_TEST(a_border_is_a_spline_between_fixed_corners) {
    write_json("mesh.json",
               "{'type': 'mesh', 'offsets': [0, 4, 8], 'vertices': [0,1,4,3, 1,2,5,4],"
               " 'point': {'P': [[0,0,0],[1,0,8],[2,0,0], [0,1,0],[1,1,0],[2,1,0]],"
               "           'height': [0.5, 8.5, 0.5, 0.5, 0.5, 0.5], 'part': [3,3,3,7,7,7]},"
               " 'face': {'side': [10, 20]}}");
    const mane_value *fine = subdivide(FROM_FILE, "");
    assert_at(points_of(fine)[0], 0, 0, 0);
    assert_at(points_of(fine)[1], 1, 0, 6);
    fine = subdivide(FROM_FILE, "'levels': 2");
    for (size_t i = 0; i < point_count_of(fine); i++) {
        vec3 p = points_of(fine)[i];
        int32_t part = ints_of(fine, "point", "part")[i];
        assert_near(floats_of(fine, "point", "height")[i], p.z + 0.5, 1e-6);
        ck_assert((part == 3 && p.y < 0.8) || (part == 7 && p.y > 0.2));
    }
    for (size_t f = 0; f < 32; f++) {
        ck_assert_int_eq(ints_of(fine, "face", "side")[f], f < 16 ? 10 : 20);
    }
}
END_TEST

START_TEST(uvs_do_not_slide_over_the_surface) {
    write_json("mesh.json",
               "{'type': 'mesh', 'offsets': [0, 4, 8, 12, 16], 'vertices': [0,1,4,3, 1,2,5,4, "
               "3,4,7,6, 4,5,8,7],"
               " 'point': {'P': [[0,0,0],[2,0,0],[4,0,0], [0,2,0],[3,3,0],[4,2,0], "
               "[0,4,0],[2,4,0],[4,4,0]]},"
               " 'corner': {'uv': [[0,0],[2,0],[3,3],[0,2], [2,0],[4,0],[4,2],[3,3],"
               "                   [0,2],[3,3],[2,4],[0,4], [3,3],[4,2],[4,4],[2,4]]}}");
    const mane_value *fine = subdivide(FROM_FILE, "'levels': 2");
    for (size_t c = 0; c < 256; c++) {
        const float *uv = floats_of(fine, "corner", "uv") + 2 * c;
        assert_at(points_of(fine)[ints_of(fine, "", "vertices")[c]], uv[0], uv[1], 0);
    }
}
END_TEST

START_TEST(uv_islands_keep_their_outlines) {
    const mane_value *fine = subdivide(CUBE, "'levels': 2");
    const vec2 *uv = (const vec2 *)floats_of(fine, "corner", "uv");
    for (size_t c = 0; c < 384; c += 4) {
        assert_near(fabsf((uv[c + 2].x - uv[c].x) * (uv[c + 2].y - uv[c].y)), 1.0 / 96, 1e-6);
    }
}
END_TEST

START_TEST(spot_matches_the_published_subdivision) {
    const char *control = data_path("mesh/spot_control_mesh.obj");
    if (!control) {
        return;
    }
    const mane_value *fine =
        subdivide(format("{'op': 'read_mesh', 'params': {'path': '%s'}}", control), "'levels': 2");
    const mane_value *published =
        make("read_mesh", format("'path': '%s'", data_path("mesh/spot_quadrangulated.obj")));
    ck_assert_uint_eq(point_count_of(fine), 2930);
    ck_assert_uint_eq(element_count_of(fine), 2928);
    const vec3 *ours = points_of(fine);
    const vec3 *theirs = points_of(published);
    for (size_t i = 0; i < 2930; i++) {
        float nearest = INFINITY;
        for (size_t j = 0; j < 2930; j++) {
            nearest = min_float(nearest, vec3_distance_squared(ours[i], theirs[j]));
        }
        assert_near(sqrtf(nearest), 0, 2e-5);
    }
}
END_TEST

START_TEST(dirty_and_empty_meshes_subdivide_and_move_rigidly) {
    write_dirty_mesh("mesh.json");
    mane_graph *graph = load_subdivided(FROM_FILE, "'levels': 2");
    ck_assert_uint_eq(element_count_of(evaluate(graph, "fine", 1)), 132);
    assert_moved_rigidly(evaluate(graph, "fine", 1), evaluate(graph, "fine", 5), NULL, 1e-5f);
    write_json("mesh.json", "{'type': 'mesh', 'offsets': [0], 'vertices': [], 'point': {'P': []}}");
    ck_assert_uint_eq(point_count_of(subdivide(FROM_FILE, "")), 0);
}
END_TEST

START_TEST(a_frame_shares_all_but_the_points) {
    mane_graph *graph = load_subdivided(CUBE, "");
    ck_assert_ptr_eq(floats_of(evaluate(graph, "fine", 2), "corner", "uv"),
                     floats_of(evaluate(graph, "fine", 3), "corner", "uv"));
    ck_assert_uint_eq(stats_of(graph, "fine")->bound, 1);
    assert_deterministic("'frames': [1, 5]", subdivided(CUBE, "'levels': 6"), "fine", 3);
}
END_TEST

START_TEST(too_many_levels_or_changing_faces_are_refused) {
    assert_contains(
        evaluate_error(
            load_subdivided("{'op': 'primitive', 'params': {'segments': 200}}", "'levels': 8"),
            "fine", 1),
        "lower levels");
    write_json("mesh.json", "{'frame': 1, 'type': 'mesh', 'offsets': [0, 3], 'vertices': [0,1,2], "
                            "'point': {'P': [[0,0,0],[1,0,0],[0,1,0]]}}\n"
                            "{'frame': 2, 'type': 'mesh', 'offsets': [0], 'vertices': [], 'point': "
                            "{'P': [[0,0,0],[1,0,0],[0,1,0]]}}");
    assert_contains(evaluate_error(load_subdivided(FROM_FILE, ""), "fine", 2), "other faces");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_cube_has_the_textbook_points);
    tcase_add_test(tests, without_smoothing_or_levels_the_shape_stays);
    tcase_add_test(tests, a_border_is_a_spline_between_fixed_corners);
    tcase_add_test(tests, uvs_do_not_slide_over_the_surface);
    tcase_add_test(tests, uv_islands_keep_their_outlines);
    tcase_add_test(tests, spot_matches_the_published_subdivision);
    tcase_add_test(tests, dirty_and_empty_meshes_subdivide_and_move_rigidly);
    tcase_add_test(tests, a_frame_shares_all_but_the_points);
    tcase_add_test(tests, too_many_levels_or_changing_faces_are_refused);
}
