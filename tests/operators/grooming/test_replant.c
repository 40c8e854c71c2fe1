/* `mirror` and `transfer`, between balls and ellipsoids. */
#include "groom.h"

/* `other` is the ball, moved. */
static const char *groom_and(const char *move, const char *result) {
    return format(
        "'plain': {'op': 'primitive', 'params': {'segments': 48, 'size': 20}},"
        "'ball': {'op': 'channel', 'inputs': {'geometry': 'plain'}, 'params': {'name': 'map', "
        "'source': 'gradient', 'start': [-10, 0, 0], 'end': [10, 0, 0]}},"
        "'other': {'op': 'transform', 'inputs': {'geometry': 'plain'}, 'params': {%s}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'ball'}, 'params': {'count': 301}},"
        "'stems': {'op': 'grow', 'inputs': {'roots': 'roots'}},"
        "'hair': {'op': 'comb', 'inputs': {'hair': 'stems'}, 'params': {'direction': [1, 2, 3], "
        "'lift': 2}},"
        "'moved': {'op': 'transform', 'inputs': {'geometry': 'hair'}, 'params': {%s}},"
        "'marks': {'op': 'scatter', 'inputs': {'mesh': 'plain'}, 'params': {'count': 5}},"
        "'moved_marks': {'op': 'transform', 'inputs': {'geometry': 'marks'}, 'params': {%s}},"
        "'result': {%s}",
        move, move, move, result);
}

#define SIMILAR "'rotate': [40, 170, -20], 'scale': [2, 2, 2], 'translate': [30, 0, 5]"

static const struct {
    const char *move, *inputs, *mode;
} ways[] = {{"'scale': [2, 2, 2], 'translate': [30, 0, 5]", "", "shape"},
            {SIMILAR, ", 'source_landmarks': 'marks', 'landmarks': 'moved_marks'", "shape"},
            {SIMILAR, "", "uv"}};

static const char *transfer_of(const char *geometry, int way) {
    return format("'op': 'transfer', 'inputs': {'geometry': '%s', 'mesh': 'other' %s}, 'params': "
                  "{'mode': '%s', 'names': 'map', 'distance': 0}",
                  geometry, ways[way].inputs, ways[way].mode);
}

START_TEST(a_similar_mesh_gets_a_similar_groom_and_maps) {
    const char *nodes = groom_and(ways[_i].move, transfer_of("hair", _i));
    mane_graph *graph = load_nodes("", "%s", nodes);
    assert_near(largest_move(evaluate(graph, "result", 1), evaluate(graph, "moved", 1)), 0, 0.02);
    assert_deterministic("", nodes, "result", 1);
    graph = load_nodes("", "%s", groom_and(ways[_i].move, transfer_of("ball", _i)));
    const float *map = floats_of(evaluate(graph, "result", 1), "point", "map");
    const mane_value *ball = evaluate(graph, "ball", 1);
    const vec3 *P = points_of(ball);
    for (size_t i = 0, count = point_count_of(ball); i < count; i++) {
        assert_quietly(fabsf(map[i] - (P[i].x + 10) / 20) < 1e-3f, "point %zu", i);
    }
}
END_TEST

START_TEST(roots_land_on_another_shape_and_hair_stays_outside) {
    mane_graph *graph =
        load_nodes("", "%s", groom_and("'scale': [1.5, 0.8, 1]", transfer_of("hair", 2 * _i)));
    const mane_value *hair = evaluate(graph, "result", 1);
    for (size_t s = 0; s < 301; s++) {
        for (size_t i = 0; i < points_in(hair, s); i++) {
            vec3 p = strand_of(hair, s)[i];
            float radius = vec3_length((vec3){p.x / 15, p.y / 8, p.z / 10});
            assert_quietly(radius > 0.994f && (i > 0 || radius < 1.0001f),
                           "point %zu of strand %zu", i, s);
        }
    }
}
END_TEST

/* The crown, the nose, the back of the head and the ears. */
#define FIVE_POINTS(points) "{'type': 'curves', 'offsets': [0, 5], 'point': {'P': " points "}}"

START_TEST(sintels_hair_fits_another_head) {
    if (!data_path("mesh/makehuman_base.obj")) {
        return;
    }
    mane_graph *graph = load_nodes(
        "'units': 'm', 'frames': [1, 1]",
        "%s %s 'head': {'op': 'read_mesh', 'params': {'path': '%s'}},"
        "'body': {'op': 'read_mesh', 'params': {'path': '%s', 'object': 'body'}},"
        "'groom': {'op': 'read_curves', 'params': {'path': '%s'}},"
        "'some': {'op': 'select', 'inputs': {'geometry': 'groom'}, 'params': {'share': 0.1}},"
        "'hair': {'op': 'transfer', 'inputs': {'geometry': 'some', 'mesh': 'body', 'source': "
        "'head', 'source_landmarks': 'old', 'landmarks': 'new'}},"
        "'check': {'op': 'check_shot', 'inputs': {'hair': 'hair'}, 'params': {'check_base_mesh': "
        "true, 'max_penetration': 1e-4}}",
        json_node("old", FIVE_POINTS("[[0,1.655,0.011], [0,1.488,0.117], [0,1.562,-0.101], "
                                     "[0.094,1.548,-0.025], [-0.094,1.548,-0.025]]")),
        json_node("new", FIVE_POINTS("[[0,8.49,0.7], [0,6.91,1.68], [0,7.44,-0.39], "
                                     "[0.88,7.24,0.38], [-0.88,7.24,0.38]]")),
        data_path("mesh/sintel_head.obj"), data_path("mesh/makehuman_base.obj"),
        data_path("groom/sintel_hair_16pt.tfx"));
    run_sinks(graph);
    ck_assert_str_eq(messages(), "");
    const mane_value *hair = evaluate(graph, "hair", 1);
    for (size_t s = 0, count = element_count_of(hair); s < count; s++) {
        assert_quietly(vec3_distance(*strand_of(hair, s), (vec3){0, 7.5f, 0.55f}) < 1.4f,
                       "root %zu is off the scalp", s);
    }
}
END_TEST

#define MIRROR_ON(skin)                                                                            \
    "'op': 'mirror', 'inputs': {'geometry': 'hair', 'mesh': '" skin                                \
    "', 'rest_mesh': 'plain'}, 'params': {'seam': 0}"

START_TEST(mirrored_strands_are_reflections_that_follow_the_skin) {
    const char *move = "'rotate': [40, 170, -20], 'scale': [1, -1, 1]";
    mane_graph *graph = load_nodes(
        "",
        "%s, 'still': {" MIRROR_ON("plain") "}, 'carried': {'op': 'transform', 'inputs': "
                                            "{'geometry': 'still'}, 'params': {%s}}",
        groom_and(move, MIRROR_ON("other")), move);
    const mane_value *hair = evaluate(graph, "still", 1);
    size_t half = element_count_of(hair) / 2;
    const int32_t *ids = ints_of(hair, "curve", "id");
    ck_assert(half > 120 && half < 180);
    for (size_t s = 0; s < half; s++) {
        vec3 tip = tip_of(hair, s);
        ck_assert(strand_of(hair, s)->x > 0 && ids[half + s] == ids[s] + 1);
        assert_at(tip_of(hair, half + s), -tip.x, tip.y, tip.z, 1e-3);
    }
    assert_near(largest_move(evaluate(graph, "result", 1), evaluate(graph, "carried", 1)), 0, 1e-3);
}
END_TEST

START_TEST(mirrored_roots_land_on_an_uneven_skin) {
    mane_graph *graph =
        load_nodes("", "%s",
                   groom_and("'translate': [1, 0, 0]",
                             "'op': 'mirror', 'inputs': {'geometry': 'moved', 'mesh': 'other'}"));
    const mane_value *hair = evaluate(graph, "result", 1);
    for (size_t s = 0; s < element_count_of(hair); s++) {
        assert_near(vec3_distance(*strand_of(hair, s), (vec3){1, 0, 0}), 9.975, 0.026);
    }
}
END_TEST

START_TEST(a_map_is_mirrored) {
    mane_graph *graph = load_nodes(
        "", "%s",
        groom_and("",
                  "'op': 'mirror', 'inputs': {'geometry': 'ball'}, 'params': {'names': 'map'}"));
    const mane_value *ball = evaluate(graph, "result", 1);
    const float *map = floats_of(ball, "point", "map");
    const vec3 *P = points_of(ball);
    for (size_t i = 0, count = point_count_of(ball); i < count; i++) {
        assert_quietly(fabsf(map[i] - (fabsf(P[i].x) + 10) / 20) < 1e-4f, "point %zu", i);
    }
    set_param(graph, "result.names='map, mop'");
    assert_contains(evaluate_error(graph, "result", 1), "\"mop\" is no map");
}
END_TEST

START_TEST(strands_of_few_points_pass_and_missing_skins_are_named) {
    const char *odd = json_node("odd", "{'type': 'curves', 'offsets': [0, 0, 1, 4], 'point': {'P': "
                                       "[[10,0,0], [6,8,0], [6,8,0], [7,9,0]]}}");
    const char *results[] = {
        "'op': 'mirror', 'inputs': {'geometry': 'odd', 'mesh': 'other'}",
        "'op': 'transfer', 'inputs': {'geometry': 'odd', 'mesh': 'other', 'source': 'ball'}",
        "'op': 'mirror', 'inputs': {'geometry': 'odd'}",
        "'op': 'transfer', 'inputs': {'geometry': 'odd', 'mesh': 'other'}"};
    mane_graph *graph = load_nodes("", "%s %s", odd, groom_and("", results[_i]));
    if (_i < 2) {
        ck_assert_uint_eq(point_count_of(evaluate(graph, "result", 1)), _i ? 4 : 8);
    } else {
        assert_contains(evaluate_error(graph, "result", 1),
                        _i == 2 ? "wire `mesh`" : "to `source`");
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_similar_mesh_gets_a_similar_groom_and_maps, 0, MANE_COUNT(ways));
    tcase_add_loop_test(tests, roots_land_on_another_shape_and_hair_stays_outside, 0, 2);
    tcase_add_test(tests, mirrored_strands_are_reflections_that_follow_the_skin);
    tcase_add_test(tests, mirrored_roots_land_on_an_uneven_skin);
    tcase_add_test(tests, a_map_is_mirrored);
    tcase_add_test(tests, sintels_hair_fits_another_head);
    tcase_add_loop_test(tests, strands_of_few_points_pass_and_missing_skins_are_named, 0, 4);
}
