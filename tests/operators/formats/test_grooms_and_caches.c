/* The flat binary formats: .tfx, .hair, PC2 and MDD. */
#include "reading.h"

START_TEST(tressfx_gives_points_and_root_uvs) {
    struct {
        float version;
        uint32_t counts[2], offsets[37];
        float points[4][4], uvs[2][2];
    } file = {4,
              {2, 2},
              {160, 224},
              {{1, 2, 3, 0}, {4, 5, 6, 1}, {7, 8, 9, 0}, {7, 9, 9, 1}},
              {{0, 0}, {0.5f, 0.25f}}};
    write_bytes("a.tfx", &file, sizeof file);
    const mane_value *hair = curves_from("a.tfx", "", 1);
    assert_ints(hair, "", "offsets", 0, 2, 4);
    assert_point(hair, 2, 7, 8, 9);
    assert_near(floats_of(hair, "curve", "root_uv")[3], 0.25, 0);
    file.counts[0] = 2000000000;
    write_bytes("b.tfx", &file, sizeof file);
    assert_contains(read_error("curves", "b.tfx", ""), "too short to hold its strands");
    write_text("c.tfx", "version 2.0\nscale 1.0\nattached mesh 0\nnumStrands 0\n");
    assert_contains(read_error("curves", "c.tfx", ""), "not a binary TressFX 4 file");
}
END_TEST

START_TEST(a_hair_header_stands_in_for_absent_arrays) {
    struct {
        char signature[4];
        uint32_t strands, points, flags, segments;
        float thickness, others[26], P[4][3], colors[4][3];
    } file = {{'H', 'A', 'I', 'R'}, 2, 4, 2 | 16, 1, 0.5f, {0}, {[3] = {1, 2, 3}},
              {[3] = {0, 0, 0.25f}}};
    write_bytes("a.hair", &file, sizeof file);
    const mane_value *hair = curves_from("a.hair", "", 1);
    assert_ints(hair, "", "offsets", 0, 2, 4);
    assert_point(hair, 3, 1, 2, 3);
    assert_near(floats_of(hair, "point", "width")[3], 0.5, 0);
    assert_near(floats_of(hair, "point", "color")[11], 0.25, 0);
    file.points = 5;
    write_bytes("b.hair", &file, sizeof file);
    assert_contains(read_error("curves", "b.hair", ""), "need 4 points, but the header says 5");
}
END_TEST

START_TEST(written_hair_reads_back) {
    write_moving_curves("a.json");
    mane_graph *graph = copier("", "curves", "a.json", "a.hair", "");
    run_sinks(graph);
    size_t size;
    read_bytes("a.hair", &size);
    ck_assert_uint_eq(size, 128 + 2 * 2 + 6 * 16);
    const mane_value *hair = curves_from("a.hair", "", 1);
    assert_same_array(hair, evaluate(graph, "file", 1), "", "offsets");
    assert_same_array(hair, evaluate(graph, "file", 1), "point", "P");
    assert_same_array(hair, evaluate(graph, "file", 1), "point", "width");
    write_moving_mesh("b.json");
    assert_contains(run_error(copier("", "mesh", "b.json", "b.hair", "")),
                    "holds curves, not mesh");
}
END_TEST

START_TEST(a_pc2_cache_is_timed_in_frames) {
    struct {
        char signature[12];
        int32_t version, points;
        float start, rate;
        int32_t samples;
        float P[3][3][3];
    } file = {"POINTCACHE2",
              1,
              3,
              40,
              2,
              3,
              {{{0}, {0, 1}, {0, 0, 1}}, {{4}, {0, 1}, {0, 0, 1}}, {{16}}}};
    write_bytes("a.pc2", &file, sizeof file);
    write_text("a.obj", "v 0 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n");
    assert_point(mesh_from("a.obj", "'point_cache': 'a.pc2'", 1), 0, 0, 0, 0);
    assert_point(mesh_from("a.obj", "'point_cache': 'a.pc2'", 43), 0, 10, 0, 0);
    assert_point(mesh_from("a.obj", "'point_cache': 'a.pc2'", 99), 0, 16, 0, 0);
    assert_point(mesh_from("a.obj", "'point_cache': 'a.pc2', 'loop': true", 45), 0, 2, 0, 0);
    assert_point(mesh_from("a.obj", "'point_cache': 'a.pc2', 'time_offset': -39", 3), 0, 4, 0, 0);
    assert_point(mesh_from("a.obj", "'point_cache': 'a.pc2', 'units': 'dm', 'up': 'z'", 42), 2, 0,
                 10, 0);
    assert_point(mesh_from("a.pc2", "", 42), 0, 4, 0, 0);
    assert_contains(messages(), "has frames 40 to 44, and the scene 1 to 1");
    ck_assert_ptr_null(strstr(messages(), "another order"));
    write_text("b.obj", "v 0 0 0\n");
    assert_contains(read_error("mesh", "b.obj", "'point_cache': 'a.pc2'"),
                    "3 points and the mesh 1");
}
END_TEST

START_TEST(an_mdd_cache_is_big_endian_and_timed_in_seconds) {
    static const uint8_t file[40] = {[3] = 2, [7] = 1, [12] = 0x3f, [32] = 0x41}; /* 0.5 s; y = 8 */
    write_bytes("a.mdd", file, sizeof file);
    assert_point(mesh_from("a.mdd", "", 4), 0, 0, 2, 0);
}
END_TEST

START_TEST(written_caches_move_the_mesh_as_it_moved) {
    write_moving_mesh("a.json");
    run_sinks(copier("", "mesh", "a.json", "rest.obj", ""));
    for (int i = 0; i < 2; i++) {
        const char *path = i ? "a.mdd" : "a.pc2";
        mane_graph *graph = copier("'frames': [1, 4]", "mesh", "a.json", path, "");
        run_sinks(graph);
        for (int frame = 1; frame <= 4; frame++) {
            assert_same_array(mesh_from("rest.obj", format("'point_cache': '%s'", path), frame),
                              evaluate(graph, "file", frame), "point", "P");
        }
    }
    write_json("b.json", "{'type': 'curves', 'offsets': [0, 1], 'point': {'P': [[0,0,0]]}}"
                         "{'type': 'curves', 'offsets': [0], 'point': {'P': []}}");
    assert_contains(run_error(copier("'frames': [1, 2]", "curves", "b.json", "b.pc2", "")),
                    "changes from 1 to 0");
}
END_TEST

START_TEST(real_files_open) {
    const char *cache = data_path("cache/max_cache_box.pc2");
    if (!cache) {
        return;
    }
    ck_assert_uint_eq(point_count_of(curves_from(data_path("groom/sintel_hair_16pt.tfx"), "", 1)),
                      182400);
    const mane_value *fur = curves_from(data_path("groom/fur.hair"), "", 1);
    ck_assert_uint_eq(element_count_of(fur), 50000);
    assert_near(vec3_length(points_of(fur)[199996]), 1, 1e-3);

    /* The OBJ is that frame, 10 higher and in another order. */
    const mane_value *box = mesh_from(data_path("cache/max_cache_box_48.obj"), "", 1);
    const vec3 *cached = points_of(mesh_from(data_path("cache/max_cache_box_48.obj"),
                                             format("'point_cache': '%s'", cache), 48));
    const vec3 *stored = points_of(box);
    for (size_t i = 0; i < 770; i++) {
        float nearest = INFINITY;
        for (size_t j = 0; j < 770; j++) {
            nearest =
                fminf(nearest, vec3_distance(vec3_add(cached[i], (vec3){0, 0, 10}), stored[j]));
        }
        assert_quietly(nearest < 0.003f, "point %zu is %g away", i, nearest);
    }
    assert_contains(messages(), "in another order");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, tressfx_gives_points_and_root_uvs);
    tcase_add_test(tests, a_hair_header_stands_in_for_absent_arrays);
    tcase_add_test(tests, written_hair_reads_back);
    tcase_add_test(tests, a_pc2_cache_is_timed_in_frames);
    tcase_add_test(tests, an_mdd_cache_is_big_endian_and_timed_in_seconds);
    tcase_add_test(tests, written_caches_move_the_mesh_as_it_moved);
    tcase_add_test(tests, real_files_open);
}
