#include "groom.h"

enum { STRANDS = 49, POINTS = 31 };

static const char *const modes[] = {"stiff", "bend", "soft"};

/* A curtain of strands that hang from y = 8 to y = -7, 1.5 apart. */
static vec3 hanging(int strand, float u, int frame) {
    (void)frame;
    int row = strand / 7;
    return (vec3){1.5f * (float)(strand % 7 - 3), 8 - 15 * u, 1.5f * (float)(row - 3)};
}

static mane_graph *curtain(const char *obstacle, int mode) {
    return load_nodes(
        "'frames': [1, 41]",
        "%s 'm': {'op': 'primitive', 'params': {%s}},"
        "'r': {'op': 'resolve_collisions', 'inputs': {'hair': 'hair', 'collision_meshes': 'm'},"
        "'params': {'mode': '%s', 'distance': 0.25}}",
        strands_node((strand_file){"hair", hanging, STRANDS, POINTS, .frames = 0}), obstacle,
        modes[mode]);
}

static double nearest_to_origin(const mane_value *hair, size_t strand, size_t first_point) {
    double nearest = INFINITY;
    for (size_t i = first_point; i < points_in(hair, strand); i++) {
        nearest = fmin(nearest, vec3_length(strand_of(hair, strand)[i]));
    }
    return nearest;
}

START_TEST(strands_come_to_rest_on_a_ball) {
    mane_graph *graph = curtain("'size': 6, 'segments': 96", _i);
    const mane_value *hair = evaluate(graph, "hair", 1);
    const mane_value *clear = evaluate(graph, "r", 1);
    for (size_t strand = 0; strand < STRANDS; strand++) {
        if (nearest_to_origin(hair, strand, 0) < 3.25) {
            assert_near(nearest_to_origin(clear, strand, 0), 3.25, 0.01);
        } else {
            ck_assert_mem_eq(strand_of(hair, strand), strand_of(clear, strand),
                             POINTS * sizeof(vec3));
        }
    }
    assert_same_roots(hair, clear);
    assert_same_segment_lengths(hair, clear, 1e-5);
}
END_TEST

START_TEST(each_mode_has_its_shape) {
    const size_t strand = 25; /* at x = 1.5, z = 0 */
    const mane_value *stiff = evaluate(curtain("'size': 4", 0), "r", 1);
    assert_near(vec3_distance(*strand_of(stiff, strand), tip_of(stiff, strand)), 15, 1e-4);
    const vec3 *bent = strand_of(evaluate(curtain("'size': 4", 1), "r", 1), strand);
    assert_at(bent[10], 1.5, 3, 0, 1e-5);
    assert_near(vec3_distance(bent[18], bent[30]), 6, 1e-4);
    ck_assert(bent[30].x > 4);
    const vec3 *soft = strand_of(evaluate(curtain("'size': 4", 2), "r", 1), strand);
    ck_assert(soft[16].x > 2.1);
    assert_near(soft[30].x, 1.5, 0.01);
}
END_TEST

START_TEST(a_passing_ball_makes_nothing_jump) {
    mane_graph *graph =
        curtain("'size': 4, 'center': {'keys': [[1, [7, 0, 0.1]], [41, [5.4, 0, 0.1]]]}", _i);
    double total = 0;
    for (int frame = 1; frame < 41; frame++) {
        double move = largest_move(evaluate(graph, "r", frame), evaluate(graph, "r", frame + 1));
        ck_assert_msg(move < 1, "a point jumps %g after frame %d", move, frame);
        total += move;
    }
    ck_assert(total > 1);
}
END_TEST

START_TEST(sharp_edges_and_corners_have_the_right_side) {
    const mane_value *clear =
        evaluate(curtain("'shape': 'box', 'size': [5.9, 5, 3.3], 'segments': 1", 2), "r", 1);
    const vec3 *P = points_of(clear);
    for (size_t i = 0; i < (size_t)STRANDS * POINTS; i++) {
        vec3 beyond = {fabsf(P[i].x) - 2.95f, fabsf(P[i].y) - 2.5f, fabsf(P[i].z) - 1.65f};
        assert_quietly(vec3_length(vec3_max(beyond, (vec3){0, 0, 0})) > 0.249,
                       "point %zu is inside", i);
    }
    assert_at(tip_of(clear, 10), 0, -7, -3, 0);
}
END_TEST

START_TEST(hair_rests_on_an_open_sheet_and_hangs_past_its_rim) {
    const mane_value *clear =
        evaluate(curtain("'shape': 'plane', 'size': 8, 'center': [0, -6, 0]", 2), "r", 1);
    assert_near(tip_of(clear, 24).y, -5.75, 1e-3);
    assert_at(tip_of(clear, 21), -4.5, -7, 0, 0);
}
END_TEST

START_TEST(hair_stays_out_of_its_own_skin) {
    mane_graph *graph = load_nodes(
        "", "'skin': {'op': 'primitive', 'params': {'segments': 64}},"
            "'roots': {'op': 'scatter', 'inputs': {'mesh': 'skin'}, 'params': {'count': 100}},"
            "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}, 'params': {'length': 12, "
            "'point_count': 25}},"
            "'g': {'op': 'gravity', 'inputs': {'hair': 'hair'}, 'params': {'force': 500}},"
            "'r': {'op': 'resolve_collisions', 'inputs': {'hair': 'g'}}");
    const mane_value *clear = evaluate(graph, "r", 1);
    const mane_value *sunk = result_with(graph, "r", "r.collide_with_base_mesh=false");
    double deepest = INFINITY;
    for (size_t strand = 0; strand < 100; strand++) {
        ck_assert(nearest_to_origin(clear, strand, 1) > 5.08);
        deepest = fmin(deepest, nearest_to_origin(sunk, strand, 1));
    }
    ck_assert(deepest < 4);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, strands_come_to_rest_on_a_ball, 0, MANE_COUNT(modes));
    tcase_add_loop_test(tests, a_passing_ball_makes_nothing_jump, 0, MANE_COUNT(modes));
    tcase_add_test(tests, each_mode_has_its_shape);
    tcase_add_test(tests, sharp_edges_and_corners_have_the_right_side);
    tcase_add_test(tests, hair_rests_on_an_open_sheet_and_hangs_past_its_rim);
    tcase_add_test(tests, hair_stays_out_of_its_own_skin);
}
