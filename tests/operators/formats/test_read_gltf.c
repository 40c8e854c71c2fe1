#include "reading.h"

#include <stdio.h>

static const mane_value *posed(const char *params, double seconds) {
    return mesh_from("rig.gltf", format("'units': 'cm', %s", params), 1 + 24 * seconds);
}

START_TEST(a_skin_follows_its_joints_and_not_its_node) {
    write_rig("rig.gltf", NULL, NULL);
    const mane_value *bent = posed("'animation': 'bend'", 2);
    assert_ints(bent, "", "vertices", 0, 1, 2, 1, 3, 2);
    assert_point(bent, 1, 1, 0, 0);
    assert_point(bent, 2, -1, 1, 0);
    assert_point(bent, 3, 0, 2, 0); /* halfway between (1, 2) and (-1, 2) */
    assert_near(floats_of(bent, "corner", "uv")[2 * 4 + 1], 0.8, 1e-6);
}
END_TEST

START_TEST(rotations_turn_evenly_and_the_short_way) {
    write_rig("rig.gltf", NULL, NULL);
    assert_point(posed("'loop': false", 2.0 / 3), 2, -0.5, 1 + sqrt(0.75), 0);
    assert_point(posed("'loop': false", 2 + 2.0 / 3), 2, -1, 1, 0);
    assert_point(posed("'loop': true", 2 + 2.0 / 3), 2, -0.5, 1 + sqrt(0.75), 0);
    assert_point(posed("'time_offset': 8", 1), 2, -0.5, 1 + sqrt(0.75), 0);
    assert_point(evaluate(reader_in("'frames': [1001, 1100], 'fps': 30", "mesh", "rig.gltf",
                                    "'units': 'cm'"),
                          "file", 1021),
                 2, -0.5, 1 + sqrt(0.75), 0);
}
END_TEST

START_TEST(a_step_holds_until_its_key) {
    write_rig("rig.gltf", "LINEAR", "STEP");
    assert_point(posed("'animation': 'bend'", 1.99), 2, 0, 2, 0);
    assert_point(posed("'animation': 'bend'", 2), 2, -1, 1, 0);
}
END_TEST

/* At t = 1/4: x = 8 (3t^2 - 2t^3), and z = 2 s x 4 (t^3 - 2t^2 + t). */
START_TEST(a_cubic_spline_uses_tangents_scaled_by_time) {
    write_rig("rig.gltf", NULL, NULL);
    assert_point(posed("'animation': 'glide'", 0.5), 0, 1.25, 0, 1.125);
    assert_point(posed("'animation': '1'", 5), 0, 8, 0, 0);
}
END_TEST

START_TEST(a_sparse_morph_target_moves_one_point) {
    write_rig("rig.gltf", NULL, NULL);
    const mane_value *mesh = posed("'animation': 'swell'", 0.5);
    assert_point(mesh, 0, 0, 0, 0);
    assert_point(mesh, 1, 1, 0, 1.5);
}
END_TEST

START_TEST(the_bind_pose_stands_still) {
    write_rig("rig.gltf", "'name': 'knee',", "'name': 'knee', 'rotation': [0, 0, 1, 0],");
    mane_graph *graph = reader_in("", "mesh", "rig.gltf", "'animation': 'none'");
    assert_point(evaluate(graph, "file", 1), 3, 100, 200, 0);
    evaluate(graph, "file", 9);
    ck_assert_uint_eq(stats_of(graph, "file")->computed, 1);
    assert_point(
        evaluate(reader_in("'units': 'm', 'up': 'z'", "mesh", "rig.gltf", "'animation': 'none'"),
                 "file", 1),
        3, 1, 0, 2);
}
END_TEST

START_TEST(a_mirroring_node_keeps_faces_outward_and_sets_the_matrix) {
    write_rig("rig.gltf", "'skin': 0,", "'scale': [-2, 1, 1],");
    const mane_value *mesh = mesh_from("rig.gltf", "'object': 'leg'", 1);
    assert_point(mesh, 1, 4800, 0, 0);
    const int32_t *corners = ints_of(mesh, "", "vertices");
    const vec3 *P = points_of(mesh);
    ck_assert(
        vec3_cross(vec3_sub(P[corners[1]], P[corners[0]]), vec3_sub(P[corners[2]], P[corners[0]]))
            .z > 0);
    assert_near(floats_of(mesh, "", "matrix")[0], -2, 1e-6);
    assert_near(floats_of(mesh, "", "matrix")[12], 5000, 1e-3);
}
END_TEST

START_TEST(a_mirrored_skin_is_wound_by_its_node_or_its_skeleton) {
    write_rig("rig.gltf", "'skin': 0,", "'skin': 0, 'scale': [-1, 1, 1],");
    assert_ints(posed("'animation': 'bend'", 0), "", "vertices", 2, 1, 0, 2, 3, 1);
    write_rig("other.gltf", "'name': 'hip',", "'name': 'hip', 'scale': [-1, 1, 1],");
    assert_ints(mesh_from("other.gltf", "", 1), "", "vertices", 2, 1, 0, 2, 3, 1);
}
END_TEST

/* Blender saves the action of each object, and of its shape keys, as a clip of its own. */
START_TEST(listed_clips_play_together) {
    write_rig("rig.gltf", NULL, NULL);
    const mane_value *mesh = posed("'animation': 'bend , 2'", 2);
    assert_point(mesh, 1, 1, 0, 6);
    assert_point(mesh, 2, -1, 1, 0);
    assert_contains(read_error("mesh", "rig.gltf", "'animation': 'bend,run'"), "named 'run'");
}
END_TEST

START_TEST(welding_joins_only_points_that_move_as_one) {
    write_rig("rig.gltf", "'primitives': [",
              "'primitives': [{'mode': 6, 'attributes': {'POSITION': 0, 'WEIGHTS_0': 1, "
              "'JOINTS_0': 8, '_WET': 1}}, ");
    const mane_value *mesh = posed("'animation': 'bend'", 0);
    assert_ints(mesh, "", "vertices", 1, 2, 0, 2, 3, 0, 0, 4, 2, 4, 3, 2);
    assert_near(floats_of(mesh, "point", "_WET")[8], 3, 0);
    ck_assert_uint_eq(point_count_of(posed("'weld': false", 0)), 8);
}
END_TEST

START_TEST(a_changed_buffer_is_read_again) {
    write_rig("rig.gltf", NULL, NULL);
    mane_graph *graph = reader_in("", "mesh", "rig.gltf", "");
    assert_point(evaluate(graph, "file", 1), 0, 0, 0, 0);
    size_t size;
    char *buffer = read_bytes("rig data.bin", &size);
    memcpy(buffer, &(float){3}, 4);
    write_bytes("rig data.bin", buffer, size);
    mane_graph_refresh(graph);
    assert_point(evaluate(graph, "file", 1), 0, 300, 0, 0);
    remove("rig data.bin");
    mane_graph_refresh(graph);
    assert_contains(evaluate_error(graph, "file", 1), "rig data.bin: cannot open");
}
END_TEST

START_TEST(faults_are_named) {
    static const char *const cases[][3] = {
        {"'2.0'", "'1.0'", "export the file as glTF 2.0"},
        {"'scene': 0,", "'extensionsRequired': ['KHR_draco_mesh_compression'],", "KHR_draco"},
        {"'skins': [", "'skins' [", "line 4: this is not valid JSON"},
        {"'name': 'knee',", "'children': [1],", "its own ancestor"},
        {"'name': 'leg',", "'children': [0],", "two parents"},
        {"'joints': [1, 0]", "'joints': [1]", "follows joint 1, but its skin has 1"},
        {"'POSITION': 0", "'POSITION': 77", "accessors[77]"},
        {"'VEC3', 'count': 4}", "'VEC3', 'count': 2000000000}", "too short to hold"},
        {"'count': 4, 'sparse'", "'count': 2000000000, 'sparse'", "too short to hold"},
        {"0, 'byteLength': 400", "0, 'byteLength': 404", "does not fit"},
        {"'mode': 5", "'mode': 1", "holds no triangles"},
        {"LINEAR", "CUBICSPLINE", "2 times but 2 values"},
    };
    for (size_t i = 0; i < MANE_COUNT(cases); i++) {
        write_rig(format("%zu.gltf", i), cases[i][0], cases[i][1]);
        assert_contains(read_error("mesh", format("%zu.gltf", i), ""), cases[i][2]);
    }
    write_rig("rig.gltf", NULL, NULL);
    assert_contains(read_error("mesh", "rig.gltf", "'animation': 'run'"),
                    "bend, glide, swell, none");
    assert_contains(read_error("mesh", "rig.gltf", "'object': 'arm'"), "one of: /leg");
    assert_contains(read_error("curves", "rig.gltf", ""), "use read_mesh");
}
END_TEST

/* A closed surface without handles has F / 2 + 2 points, by Euler's formula for triangles. */
START_TEST(a_character_welds_to_one_skin) {
    const char *params = character_params(_i);
    if (!params) {
        return;
    }
    const char *nodes = format("'body': {'op': 'read_mesh', 'params': {%s}}", params);
    const mane_value *body = evaluate(load_nodes("", "%s", nodes), "body", 7);
    if (_i != MAN) {
        ck_assert_uint_eq(point_count_of(body), element_count_of(body) / 2 + 2);
    }
    if (_i == FOX) {
        ck_assert_uint_eq(point_count_of(body), 290);
        ck_assert_uint_eq(count_of(body, "corner", "uv"), 1728);
    }
    assert_deterministic("", nodes, "body", 7.5);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_skin_follows_its_joints_and_not_its_node);
    tcase_add_test(tests, rotations_turn_evenly_and_the_short_way);
    tcase_add_test(tests, a_step_holds_until_its_key);
    tcase_add_test(tests, a_cubic_spline_uses_tangents_scaled_by_time);
    tcase_add_test(tests, a_sparse_morph_target_moves_one_point);
    tcase_add_test(tests, the_bind_pose_stands_still);
    tcase_add_test(tests, a_mirroring_node_keeps_faces_outward_and_sets_the_matrix);
    tcase_add_test(tests, a_mirrored_skin_is_wound_by_its_node_or_its_skeleton);
    tcase_add_test(tests, listed_clips_play_together);
    tcase_add_test(tests, welding_joins_only_points_that_move_as_one);
    tcase_add_test(tests, a_changed_buffer_is_read_again);
    tcase_add_test(tests, faults_are_named);
    tcase_add_loop_test(tests, a_character_welds_to_one_skin, 0, CHARACTER_COUNT);
}
