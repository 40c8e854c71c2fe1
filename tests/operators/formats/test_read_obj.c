#include "reading.h"

#define SQUARE "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"

START_TEST(every_spelling_of_a_file_gives_the_same_mesh) {
    static const char *const spellings[] = {
        SQUARE "f 1 2 3 4\n",
        SQUARE "f -4 -3 -2 -1",
        SQUARE "f 1 2 \\\n 3\\ \r\n4\n",
        SQUARE "vn 0 0 1\nusemtl a\\\nf 1//1 2//1 3//1 4//-1 # a quad\n",
        SQUARE "f 1/1 2/2 3/3 4/4\n", /* the UVs were stripped */
        "f 1 2 3 4\n" SQUARE,
        "\xef\xbb\xbf# Größe \\\r\nmtllib C:\\maps\\a.mtl\r\nv 0 0 0\r\nv 1. 0 0 1\r\n\r\n\tv\t1e0 "
        "+1 .0\r\n"
        "V 0 1 0 \r\ns off\r\nl 1 2\r\nf 1 2 3 4\r\n\x1a",
        "v 0 0 0\rv 1 0 0\rv 1 1 0\rv 0 1 0\rf 1 2 3 4\r",
    };
    for (size_t i = 0; i < MANE_COUNT(spellings); i++) {
        write_text(format("%zu.OBJ", i), spellings[i]);
        ck_assert_str_eq(digest_at(reader_in("", "mesh", format("%zu.OBJ", i), ""), "file", 1),
                         digest_at(reader_in("", "mesh", "0.OBJ", ""), "file", 1));
    }
    const mane_value *mesh = mesh_from("0.OBJ", "", 1);
    assert_ints(mesh, "", "vertices", 0, 1, 2, 3);
    assert_point(mesh, 2, 1, 1, 0);
}
END_TEST

START_TEST(uvs_are_per_corner_and_colours_per_point) {
    write_text("a.obj", "v 0 0 0 1 0 0\nv 1 0 0 0 0.5 0\nv 0 1 0 0 0 1\nvt 0.25 0.75 0\nvt 0.5\n"
                        "f 1/2 2/1/1 3/-1\nf 3 2 1\nf 1 2\n");
    const mane_value *mesh = mesh_from("a.obj", "", 1);
    const float uv[] = {0.5f, 0, 0.25f, 0.75f, 0.5f, 0, 0, 0};
    ck_assert_mem_eq(floats_of(mesh, "corner", "uv"), uv, sizeof uv);
    assert_near(floats_of(mesh, "point", "color")[4], 0.5, 0);
    assert_ints(mesh, "", "offsets", 0, 3, 6);
    assert_contains(messages(), "fewer than three corners");
}
END_TEST

START_TEST(objects_and_groups_are_chosen_by_name) {
    write_text("a.obj", SQUARE
               "v 9 9 9\no left ear\nf 1 2 3\no head\ng skin scalp\nf 5 3 4\ng eye\nf 1 2 4\n");
    assert_ints(mesh_from("a.obj", "'object': 'scalp'", 1), "", "vertices", 2, 0, 1);
    assert_point(mesh_from("a.obj", "'object': 'scalp'", 1), 2, 9, 9, 9);
    ck_assert_uint_eq(element_count_of(mesh_from("a.obj", "", 1)), 3);
    ck_assert_uint_eq(element_count_of(mesh_from("a.obj", "'object': 'left ear'", 1)), 1);
    ck_assert_uint_eq(element_count_of(mesh_from("a.obj", "'object': 'head'", 1)), 2);
    ck_assert_uint_eq(element_count_of(mesh_from("a.obj", "'object': 'l*, eye'", 1)), 2);
    assert_contains(read_error("mesh", "a.obj", "'object': 'nose'"), "one of: left ear, head");
}
END_TEST

START_TEST(polylines_and_chains_of_edges_are_strands) {
    write_text("a.obj", SQUARE "vt 0.5 0.25\nl 4/1 3/1 2/1\nl 1 2\nl 2 3\nl 3 4\nl 1\n");
    const mane_value *hair = curves_from("a.obj", "", 1);
    assert_ints(hair, "", "offsets", 0, 3, 7, 8);
    assert_point(hair, 0, 0, 1, 0);
    assert_point(hair, 5, 1, 1, 0);
    assert_near(floats_of(hair, "curve", "root_uv")[1], 0.25, 0);
}
END_TEST

START_TEST(edges_in_any_order_chain_and_forks_and_loops_end) {
    const char *points = "";
    for (int i = 1; i <= 11; i++) {
        points = format("%sv %d 0 0\n", points, i);
    }
    write_text(
        "a.obj",
        format("%sl 3 4\nl 10 11\nl 6 7\nl 11 9\nl 1 2\nl 5 6\nl 2 3\nl 9 10\nl 2 8\n", points));
    const mane_value *hair = curves_from("a.obj", "", 1);
    assert_ints(hair, "", "offsets", 0, 4, 7, 9, 13);
    static const float expected[] = {1, 2, 3, 4, 5, 6, 7, 2, 8, 10, 11, 9, 10};
    for (size_t i = 0; i < MANE_COUNT(expected); i++) {
        assert_point(hair, i, expected[i], 0, 0);
    }
}
END_TEST

START_TEST(welding_joins_what_coincides_at_rest) {
    write_text("a.obj", SQUARE "v -0 0 0\nv 1 1 0\nf 1 2 3\nf 5 6 4\n");
    ck_assert_uint_eq(point_count_of(mesh_from("a.obj", "", 1)), 6);
    assert_ints(mesh_from("a.obj", "'weld': true", 1), "", "vertices", 0, 1, 2, 0, 2, 3);
    const char *line = "{'type': 'mesh', 'offsets': [0], 'vertices': [], 'point': {'P': ";
    write_json("a.json", format("%s[[0,0,0], [0,0,0], [1,0,0]]}}\n%s[[1,0,0], [1,0,0], [1,0,0]]}}",
                                line, line));
    ck_assert_uint_eq(point_count_of(mesh_from("a.json", "'weld': true", 2)), 2);
}
END_TEST

START_TEST(a_sequence_has_a_file_for_each_frame) {
    for (int frame = 1; frame <= 3; frame++) {
        write_text(format("a.%04d.obj", frame),
                   format("v %d 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n", frame * frame));
    }
    assert_point(mesh_from("a.####.obj", "", 3), 0, 9, 0, 0);
    assert_point(mesh_from("a.####.obj", "", 2.5), 0, 6.5, 0, 0);
    assert_point(mesh_from("a.####.obj", "", 0.75), 0, 1, 0, 0);
    assert_point(mesh_from("a.####.obj", "", 3.25), 0, 9, 0, 0);
    mane_graph *graph = reader_in("", "mesh", "a.####.obj", "'time_offset': 100");
    assert_point(evaluate(graph, "file", 102), 0, 4, 0, 0);
    write_text("a.0002.obj", "v 7 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n");
    mane_graph_refresh(graph);
    assert_point(evaluate(graph, "file", 102), 0, 7, 0, 0);
    assert_contains(evaluate_error(graph, "file", 104), "a.0004.obj");
    for (int x = 5; x <= 6; x++) { /* unpadded, as Blender and Houdini may number them */
        write_text("a.4.obj", format("v %d 0 0\n", x));
        mane_graph_refresh(graph);
        assert_point(evaluate(graph, "file", 104), 0, x, 0, 0);
    }
}
END_TEST

START_TEST(faults_are_named_with_their_line) {
    static const char *const cases[][3] = {
        {"mesh", SQUARE "f 1 2 5\n", "line 5: vertex 5 is used, but the file has only 4"},
        {"mesh", SQUARE "f 0 1 2\n", "OBJ counts from 1"},
        {"mesh", SQUARE "f -5 1 2\n", "counts back past"},
        {"mesh", SQUARE "f 1 2 x\n", "`x` is not an index"},
        {"mesh", SQUARE "vt 0 0\nf 1/1 2/2 3/1\n", "line 6: texture vertex 2"},
        {"mesh", "v 1,5 0 0\n", "`1,5` holds a comma"},
        {"mesh", "\r\n\r\nv 1 2\r\n", "line 3: a vertex needs three"},
        {"mesh", "v 0 -1.#IND00 0\n", "NaN or an infinity at point 0"},
        {"mesh", "<html>\n", "is this an OBJ file?"},
        {"mesh", "Not Found\n", "holds no mesh"},
        {"mesh", SQUARE "l 1 2\n", "use read_curves"},
        {"curves", SQUARE "f 1 2 3\n", "use read_mesh"},
        {"curves", SQUARE "cstype bspline\ncurv 0 1 1 2 3 4\n", "free-form"},
    };
    for (size_t i = 0; i < MANE_COUNT(cases); i++) {
        write_text(format("%zu.obj", i), cases[i][1]);
        assert_contains(read_error(cases[i][0], format("%zu.obj", i), ""), cases[i][2]);
    }
}
END_TEST

START_TEST(real_meshes_have_their_counts) {
    const char *path = data_path("mesh/spot_control_mesh.obj");
    if (path) {
        const mane_value *spot = mesh_from(path, "", 1);
        ck_assert_uint_eq(point_count_of(spot), 188);
        ck_assert_uint_eq(count_of(spot, "corner", "uv"), 4 * 3 + 160 * 4 + 16 * 5);
        ck_assert_uint_eq(element_count_of(mesh_from(data_path("mesh/makehuman_base.obj"), "", 1)),
                          18486);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_spelling_of_a_file_gives_the_same_mesh);
    tcase_add_test(tests, uvs_are_per_corner_and_colours_per_point);
    tcase_add_test(tests, objects_and_groups_are_chosen_by_name);
    tcase_add_test(tests, polylines_and_chains_of_edges_are_strands);
    tcase_add_test(tests, edges_in_any_order_chain_and_forks_and_loops_end);
    tcase_add_test(tests, welding_joins_what_coincides_at_rest);
    tcase_add_test(tests, a_sequence_has_a_file_for_each_frame);
    tcase_add_test(tests, faults_are_named_with_their_line);
    tcase_add_test(tests, real_meshes_have_their_counts);
}
