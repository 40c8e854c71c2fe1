#include "reading.h"

static size_t size_of(const char *path) {
    size_t size;
    read_bytes(path, &size);
    return size;
}

START_TEST(curves_read_back_with_every_attribute) {
    write_moving_curves("a.json");
    mane_graph *graph =
        copier("'frames': [1, 4]", "curves", "a.json", "a.abc", "'velocities': 'none'");
    run_sinks(graph);
    for (int frame = 1; frame <= 4; frame++) {
        ck_assert_str_eq(digest_at(reader_in("", "curves", "a.abc", ""), "file", frame),
                         digest_at(graph, "file", frame));
    }
    assert_point(curves_from("a.abc", "", 2.25), 0, 5.25, 0, 0);
    assert_point(curves_from("a.abc", "'time_offset': -1", 2), 0, 9, 0, 0);
    assert_point(curves_from("a.abc", "'loop': true", 6), 0, 9, 0, 0);
    assert_point(
        evaluate(reader_in("'fps': 48, 'frames': [3, 9]", "curves", "a.abc", ""), "file", 6), 0, 9,
        0, 0);
}
END_TEST

START_TEST(a_mesh_reads_back_with_its_winding_and_uvs) {
    write_moving_mesh("a.json");
    mane_graph *graph = copier("'frames': [1, 4]", "mesh", "a.json", "a.abc",
                               "'velocities': 'none', 'name': 'a/b'");
    run_sinks(graph);
    ck_assert_str_eq(digest_at(reader_in("", "mesh", "a.abc", "'object': 'a_b'"), "file", 3),
                     digest_at(graph, "file", 3));
    assert_contains(read_error("mesh", "a.abc", "'object': 'b'"), "one of: /a_b/a_bShape");
    assert_contains(read_error("curves", "a.abc", ""), "use read_mesh");
}
END_TEST

START_TEST(animation_none_holds_the_rest_frame) {
    write_moving_mesh("a.json");
    run_sinks(copier("'frames': [1, 4]", "mesh", "a.json", "a.abc", ""));
    assert_point(
        evaluate(reader_in("'rest_frame': 2", "mesh", "a.abc", "'animation': 'none'"), "file", 4),
        0, 4, 0, 0);
    assert_contains(read_error("mesh", "a.abc", "'animation': 'Run'"),
                    "only glTF and FBX have named clips");
}
END_TEST

START_TEST(root_frames_stay_rotations_between_samples) {
    const char *line =
        "{'type': 'curves', 'offsets': [0, 1], 'point': {'P': [[0,0,0]]}, 'curve': {'root_frame': ";
    write_json("a.json", format("%s[[0, 0, 0, 2]]}}%s[[0, 0, -0.7, -0.7]]}}", line, line));
    run_sinks(copier("'frames': [1, 2]", "curves", "a.json", "a.abc", ""));
    quat halfway = *(const quat *)floats_of(curves_from("a.abc", "", 1.5), "curve", "root_frame");
    assert_near(quat_rotate(halfway, (vec3){1, 0, 0}).y, sqrt(0.5), 1e-6);
}
END_TEST

START_TEST(what_stands_still_is_stored_and_read_once) {
    for (int last = 1; last <= 50; last += 49) {
        run_sinks(load_nodes(format("'frames': [1, %d]", last),
                             "'ball': {'op': 'primitive'}, 'out': {'op': 'write', 'inputs': "
                             "{'geometry': 'ball'}, 'params': {'path': '%d.abc'}}",
                             last));
    }
    ck_assert_uint_eq(size_of("50.abc"), size_of("1.abc"));
    mane_graph *graph = reader_in("", "mesh", "50.abc", "");
    evaluate(graph, "file", 1);
    evaluate(graph, "file", 2);
    ck_assert_uint_eq(stats_of(graph, "file")->computed, 1);
}
END_TEST

START_TEST(strands_and_attributes_may_come_and_go) {
    write_json(
        "a.json",
        "{'type': 'curves', 'offsets': [0, 1], 'point': {'P': [[0,0,0]], 'velocity': [[24,0,0]]}}"
        "{'type': 'curves', 'offsets': [0, 1, 2], 'point': {'P': [[5,0,0], [6,0,0]], 'late': [1, "
        "2]}}"
        "{'type': 'curves', 'offsets': [0], 'point': {'P': []}}");
    run_sinks(copier("'frames': [1, 3]", "curves", "a.json", "a.abc", ""));
    ck_assert_ptr_null(mane_value_get(curves_from("a.abc", "", 1), "point", "late"));
    assert_ints(curves_from("a.abc", "", 2), "point", "late", 1, 2);
    ck_assert_uint_eq(element_count_of(curves_from("a.abc", "", 3)), 0);
    assert_point(curves_from("a.abc", "", 1.25), 0, 0.25, 0, 0);
}
END_TEST

START_TEST(the_unreal_preset_has_its_attributes_axes_and_units) {
    write_moving_curves("a.json");
    run_sinks(copier("'units': 'm'", "curves", "a.json", "y.abc", "'preset': 'unreal'"));
    run_sinks(copier("'up': 'z'", "curves", "a.json", "z.abc", "'preset': 'unreal'"));
    const mane_value *groom = curves_from("y.abc", "", 1);
    assert_point(groom, 3, 500, 0, 300);
    assert_point(curves_from("z.abc", "", 1), 3, 5, -3, 0);
    assert_near(floats_of(groom, "point", "width")[0], 50, 1e-5);
    assert_near(floats_of(groom, "curve", "root_uv")[0], 0.25, 0);
    assert_ints(groom, "curve", "id", 7, 3);
    assert_ints(groom, "curve", "groom_guide", 0, 0);
    assert_ints(groom, "curve", "groom_group_id", 0, 0);
    size_t size;
    const char *bytes = read_bytes("y.abc", &size);
    ck_assert(memmem(bytes, size, "groom_id", 8) && memmem(bytes, size, "groom_root_uv", 13));
    assert_contains(run_error(copier("", "curves", "a.json", "a.usda", "'preset': 'unreal'")),
                    ".abc");
}
END_TEST

/* Writes one strand, and then changes the four bytes that give its type, wrap and basis. */
static const mane_value *spline(int periodic, int basis, const char *points, const char *params) {
    int count = 0;
    for (const char *at = points; *at; at++) {
        count += *at == '[';
    }
    use_engine(1, 0, NULL);
    write_json("a.json", format("{'type': 'curves', 'offsets': [0, %d], 'point': {'P': [%s]}}",
                                count, points));
    run_sinks(copier("", "curves", "a.json", "a.abc", ""));
    size_t size;
    char *bytes = read_bytes("a.abc", &size);
    char *form = bytes;
    while (memcmp(form, "\x14\0\0\0\0\0\0\0", 8) != 0 || memcmp(form + 24, "\1\0\0\0", 4) != 0) {
        form++;
    }
    memcpy(form + 24, (uint8_t[]){0, periodic, basis, basis}, 4);
    write_bytes("b.abc", bytes, size);
    return curves_from("b.abc", params, 1);
}

enum { BEZIER = 1, BSPLINE, CATMULL_ROM, HERMITE, POWER };

#define ARCH "[0,0,0], [0,8,0], [8,8,0], [8,0,0]"

START_TEST(cubic_bases_are_evaluated_from_the_root) {
    const mane_value *bezier = spline(0, BEZIER, ARCH, "");
    assert_ints(bezier, "", "offsets", 0, 7);
    assert_point(bezier, 0, 0, 0, 0);
    assert_point(bezier, 3, 4, 6, 0);
    assert_point(bezier, 6, 8, 0, 0);
    assert_near(floats_of(bezier, "point", "width")[2], 0.01, 1e-8);
    assert_point(spline(0, BSPLINE, ARCH, ""), 3, 4, 6, 0); /* clamped, one span is a Bezier */
    assert_point(spline(0, BSPLINE, "[0,0,0], [4,8,0], [8,0,0]", ""), 2, 4, 4, 0);
    assert_point(spline(0, HERMITE, "[0,0,1], [0,24,0], [8,0,1], [0,-24,0]", ""), 3, 4, 6, 1);
    assert_point(spline(0, POWER, "[8,0,0], [0,8,0], [0,0,8], [1,1,1]", ""), 3, 2, 3, 5);
    const mane_value *through = spline(0, CATMULL_ROM, ARCH, "");
    assert_point(through, 0, 0, 0, 0);
    assert_point(through, 2, 0, 8, 0);
    assert_point(through, 3, 4, 9, 0);
    const mane_value *doubled = spline(0, CATMULL_ROM, "[0,0,0], " ARCH ", [8,0,0]", "");
    assert_same_array(doubled, through, "", "offsets");
    assert_point(doubled, 3, 4, 9, 0);
}
END_TEST

START_TEST(closed_and_unfit_splines_and_their_resolution) {
    const mane_value *ring = spline(1, BSPLINE, ARCH, "");
    assert_point(ring, 0, 8.0 / 6, 40.0 / 6, 0);
    assert_point(ring, 8, 8.0 / 6, 40.0 / 6, 0);
    assert_ints(spline(0, BEZIER, ARCH, "'subdivisions': 5"), "", "offsets", 0, 16);
    assert_point(spline(0, BEZIER, ARCH, "'subdivisions': 0"), 1, 0, 8, 0);
    assert_ints(spline(0, BEZIER, ARCH ", [9,9,9]", ""), "", "offsets", 0, 5);
    assert_contains(messages(), "read as polylines");
}
END_TEST

/* The expected points are those that the Alembic library computes. */
START_TEST(a_hierarchy_of_the_reference_library_is_followed) {
    const mane_value *skin = mesh_from(HIERARCHY_ABC, "'object': '/rig/mirror/skin'", 6);
    assert_point(skin, 2, 8.479081, -0.435958, 9.627700);
    assert_ints(skin, "", "vertices", 1, 0, 3, 2, 4, 1, 2);
    assert_near(floats_of(skin, "corner", "uv")[4], 1, 0);
    assert_point(mesh_from(HIERARCHY_ABC, "'object': 'copy/skin'", 10), 2, 19.458080, -5.480456,
                 5.971637);
    assert_point(mesh_from(HIERARCHY_ABC, "'object': '/rig/*/cage'", 5.5), 2, 1, 3.5, 2.5);
    assert_point(mesh_from(HIERARCHY_ABC, "'object': '/rig/*/cage'", 3), 0, 0, 4.0 / 3, 0);
    ck_assert_uint_eq(element_count_of(mesh_from(HIERARCHY_ABC, "", 1)), 8);
    assert_ints(curves_from(HIERARCHY_ABC, "", 5), "", "offsets", 0, 2, 5, 7, 10);
    assert_ints(curves_from(HIERARCHY_ABC, "", 6), "curve", "id", 0, 1);
    assert_near(floats_of(curves_from(HIERARCHY_ABC, "", 6), "point", "width")[4], 0.5 * cbrt(6),
                1e-6);

    /* Between samples a turning matrix keeps its scale. */
    const vec3 *P = points_of(mesh_from(HIERARCHY_ABC, "'object': '/rig/mirror/skin'", 3.5));
    assert_near(vec3_distance(P[0], P[3]), 2, 1e-5);
}
END_TEST

START_TEST(other_files_are_refused_by_name) {
    write_text("hdf5.abc", "\x89HDF\r\n\x1a\n and the rest");
    assert_contains(read_error("mesh", "hdf5.abc", ""), "HDF5");
    write_bytes("open.abc", "Ogawa\0\0\1\0\0\0\0\0\0\0\0", 16);
    assert_contains(read_error("mesh", "open.abc", ""), "never closed");
    write_text("tune.abc", "X:1\nT:A tune in ABC notation\n");
    assert_contains(read_error("mesh", "tune.abc", ""), "not an Alembic archive");
}
END_TEST

START_TEST(archives_of_other_programs_open) {
    const char *path = data_path("abc/sintel_guides.abc");
    if (!path) {
        return;
    }
    const mane_value *guides = curves_from(path, "'object': '/groom/guides'", 1);
    assert_same_array(guides, curves_from(data_path("groom/sintel_guides.tfx"), "", 1), "point",
                      "P");
    ck_assert_int_eq(ints_of(guides, "curve", "id")[227], 1227);
    assert_near(floats_of(guides, "point", "width")[31], 0.002, 1e-7);

    mane_graph *bust = reader_in("", "mesh", data_path("abc/sintel_bust_turn.abc"), "");
    const mane_value *original = mesh_from(data_path("mesh/sintel_bust.obj"), "", 1);
    assert_same_array(evaluate(bust, "file", 1), original, "", "vertices");
    vec3 last = points_of(original)[3045];
    assert_point(evaluate(bust, "file", 1), 3045, last.x, last.y, last.z);
    assert_near(floats_of(evaluate(bust, "file", 13), "", "matrix")[12], 8, 1e-5);

    const mane_value *circle =
        curves_from(data_path("abc/curves.abc"), "'object': 'nurbsCircle'", 1);
    for (size_t i = 0; i < point_count_of(circle); i++) {
        assert_near(vec3_length(points_of(circle)[i]), 1, 2e-3);
    }
    const mane_value *houdini = curves_from(data_path("abc/widthTest.abc"), "", 1);
    ck_assert_uint_eq(element_count_of(houdini), 2);
    assert_near(floats_of(houdini, "point", "width")[0], 0.2, 1e-6);
    ck_assert_uint_eq(element_count_of(mesh_from(data_path("abc/animatedCube.abc"), "", 5.5)), 6);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, curves_read_back_with_every_attribute);
    tcase_add_test(tests, a_mesh_reads_back_with_its_winding_and_uvs);
    tcase_add_test(tests, animation_none_holds_the_rest_frame);
    tcase_add_test(tests, root_frames_stay_rotations_between_samples);
    tcase_add_test(tests, what_stands_still_is_stored_and_read_once);
    tcase_add_test(tests, strands_and_attributes_may_come_and_go);
    tcase_add_test(tests, the_unreal_preset_has_its_attributes_axes_and_units);
    tcase_add_test(tests, cubic_bases_are_evaluated_from_the_root);
    tcase_add_test(tests, closed_and_unfit_splines_and_their_resolution);
    tcase_add_test(tests, a_hierarchy_of_the_reference_library_is_followed);
    tcase_add_test(tests, other_files_are_refused_by_name);
    tcase_add_test(tests, archives_of_other_programs_open);
}
