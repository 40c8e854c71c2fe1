#include "shapes.h"

/* "map" rises from 0 to 1 along x. */
static mane_graph *load_select(const char *input, const char *params) {
    return load_nodes(
        "'frames': [1, 5]",
        "'plane': {'op': 'primitive', 'params': {'shape': 'plane', 'segments': 4}},"
        "'painted': {'op': 'channel', 'inputs': {'geometry': 'plane'}, 'params': {'name': 'map',"
        "  'source': 'gradient', 'start': [-5, 0, 0], 'end': [5, 0, 0]}},"
        "'mesh': {'op': 'transform', 'inputs': {'geometry': 'painted'},"
        "  'params': {" RIGID_BY_FRAME_5 "}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'mesh'}, 'params': {'count': 4000}},"
        "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}, 'params': {'point_count': 2}},"
        "'file': {'op': 'read_curves', 'params': {'path': 'hair.json'}},"
        "'kept': {'op': 'select', 'inputs': {'geometry': '%s'}, 'params': {%s}}",
        input, params);
}

static const mane_value *select_from(const char *input, const char *params) {
    return evaluate(load_select(input, params), "kept", 1);
}

START_TEST(shares_nest_and_invert_gives_the_rest) {
    const mane_value *half = select_from("hair", "'share': 0.5");
    const int32_t *in_half = index_by_id(half, "curve", 4000);
    const int32_t *in_tenth = index_by_id(select_from("roots", "'share': 0.1"), "point", 4000);
    const int32_t *in_rest =
        index_by_id(select_from("hair", "'share': 0.5, 'invert': true"), "curve", 4000);
    const int32_t *in_other =
        index_by_id(select_from("hair", "'share': 0.5, 'seed': 1"), "curve", 4000);
    assert_near((double)element_count_of(half), 2000, 100);
    int in_both = 0;
    for (size_t id = 0; id < 4000; id++) {
        assert_quietly(in_tenth[id] < 0 || in_half[id] >= 0, "%zu is in the tenth alone", id);
        assert_quietly((in_half[id] < 0) != (in_rest[id] < 0), "%zu is in both or neither", id);
        in_both += in_half[id] >= 0 && in_other[id] >= 0;
    }
    assert_near(in_both, 1000, 100);
    ck_assert_uint_eq(element_count_of(select_from("hair", "")), 4000);
    ck_assert_uint_eq(element_count_of(select_from("hair", "'share': 0")), 0);
}
END_TEST

START_TEST(a_range_keeps_exactly_its_strands_in_every_frame) {
    mane_graph *graph = load_select("hair", "'channel': 'map', 'min': 0.2, 'max': 0.7");
    const mane_value *all = evaluate(graph, "hair", 5);
    const mane_value *kept = evaluate(graph, "kept", 5);
    const int32_t *in_kept = index_by_id(kept, "curve", 4000);
    const int32_t *ids = ints_of(all, "curve", "id");
    const float *map = floats_of(all, "curve", "map");
    const vec3 *P = points_of(all);
    const vec3 *kept_P = points_of(kept);
    for (size_t s = 0; s < 4000; s++) {
        int32_t at = in_kept[ids[s]];
        assert_quietly((at >= 0) == (map[s] >= 0.2f && map[s] <= 0.7f), "strand %zu", s);
        assert_quietly(at < 0 || vec3_distance(P[2 * s + 1], kept_P[2 * (size_t)at + 1]) == 0,
                       "tip %zu", s);
    }
    const mane_value *first = evaluate(graph, "kept", 1);
    assert_moved_rigidly(first, kept, "curve", 5e-5f);
    ck_assert_ptr_eq(floats_of(first, "point", "width"), floats_of(kept, "point", "width"));
    ck_assert_ptr_nonnull(mane_value_referred(kept, "mesh"));
}
END_TEST

START_TEST(a_channel_multiplies_the_share) {
    const mane_value *kept = select_from("roots", "'share': 0.8, 'share_channel': 'map'");
    size_t count = point_count_of(kept);
    const float *map = floats_of(kept, "point", "map");
    double mean = 0;
    for (size_t i = 0; i < count; i++) {
        mean += map[i] / (double)count;
    }
    assert_near((double)count, 1600, 100);
    assert_near(mean, 2.0 / 3, 0.02);
}
END_TEST

START_TEST(faces_take_their_points_and_corners_with_them) {
    const mane_value *kept = select_from("mesh", "'channel': 'map', 'min': 0.6");
    ck_assert_uint_eq(element_count_of(kept), 8);
    ck_assert_uint_eq(point_count_of(kept), 15);
    for (size_t c = 0; c < 32; c++) {
        vec3 p = points_of(kept)[ints_of(kept, "", "vertices")[c]];
        ck_assert_float_ge(p.x, 0);
        assert_near(floats_of(kept, "corner", "uv")[2 * c], 0.5 + p.x / 10, 1e-6);
    }
}
END_TEST

START_TEST(uneven_strands_are_judged_at_their_roots) {
    write_json("hair.json", "{'type': 'curves', 'offsets': [0, 3, 3, 4, 6], 'point': {"
                            "'P': [[0,0,0],[0,1,0],[0,2,0], [1,0,0], [2,0,0],[2,1,0]],"
                            "'w': [0.1,9,9, 9, 0.1,0]}}");
    const mane_value *kept = select_from("file", "'channel': 'w', 'max': 0.1");
    ck_assert_mem_eq(offsets_of(kept), ((int32_t[]){0, 3, 3, 5}), 16);
    ck_assert_mem_eq(ints_of(kept, "curve", "id"), ((int32_t[]){0, 1, 3}), 12);
    assert_at(points_of(kept)[4], 2, 1, 0);
}
END_TEST

START_TEST(a_range_needs_its_channel) {
    assert_contains(evaluate_error(load_select("hair", "'min': 1"), "kept", 1), "set channel");
    assert_contains(evaluate_error(load_select("hair", "'channel': 'mop'"), "kept", 1),
                    "no attribute \"mop\"; it has id, map");
}
END_TEST

START_TEST(a_mesh_without_faces_has_face_attributes_too) {
    const char *nodes =
        "'file': {'op': 'read_mesh', 'params': {'path': '%s.json'}},"
        "'sided': {'op': 'channel', 'inputs': {'geometry': 'file'}, 'params': {'name': 'side',"
        "  'domain': 'face'}},"
        "'kept': {'op': 'select', 'inputs': {'geometry': 'sided'}, 'params': {'channel': 'side',"
        "  'min': 1}}";
    const char *mesh = "{'type': 'mesh', 'offsets': [0], 'vertices': [], 'point': {'P': [%s]}}";
    write_json("empty.json", format(mesh, ""));
    write_json("cloud.json", format(mesh, "[0, 0, 0]"));
    const mane_value *kept = evaluate(load_nodes("", nodes, "empty"), "kept", 1);
    ck_assert_uint_eq(point_count_of(kept), 0);
    assert_contains(evaluate_error(load_nodes("", nodes, "cloud"), "kept", 1),
                    "\"side\" is a face attribute");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_mesh_without_faces_has_face_attributes_too);
    tcase_add_test(tests, shares_nest_and_invert_gives_the_rest);
    tcase_add_test(tests, a_range_keeps_exactly_its_strands_in_every_frame);
    tcase_add_test(tests, a_channel_multiplies_the_share);
    tcase_add_test(tests, faces_take_their_points_and_corners_with_them);
    tcase_add_test(tests, uneven_strands_are_judged_at_their_roots);
    tcase_add_test(tests, a_range_needs_its_channel);
}
