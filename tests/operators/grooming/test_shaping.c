/* `cut`, `bend` and `smooth`, against shapes whose results are known. */
#include "groom.h"

static vec3 upright(int strand, float u, int frame) {
    (void)frame;
    return (vec3){(float)strand * 0.01f - 2, (float)(4 + strand % 7) * u, 0.3f};
}

static mane_graph *on_upright(const char *op, const char *inputs) {
    return load_nodes("",
                      "%s 'ball': {'op': 'primitive', 'params': {'segments': 96, 'size': 12}},"
                      "'result': {'op': '%s', 'inputs': {'hair': 'hair' %s}}",
                      strands_node((strand_file){"hair", upright, 400, 9, .mask = odd_strands}), op,
                      inputs);
}

static double full_length(size_t strand) {
    return (double)(4 + strand % 7);
}

static void assert_lengths(const mane_value *hair, double share, double most, double growth) {
    for (size_t s = 0; s < element_count_of(hair); s++) {
        double expected = fmin(share * full_length(s) * (1 + growth), most);
        for (size_t i = 0; i < 9; i++) {
            assert_quietly(fabs(strand_of(hair, s)[i].y - expected * (double)i / 8) < 1e-4,
                           "point %zu of strand %zu", i, s);
        }
    }
}

START_TEST(cut_reaches_a_share_a_length_or_a_plane) {
    mane_graph *graph = on_upright("cut", "");
    assert_lengths(result_with(graph, "result", "result.share=0.3"), 0.3, INFINITY, 0);
    assert_lengths(result_with(graph, "result", "result.share=1.5"), 1.5, INFINITY, 0);
    assert_lengths(result_with(graph, "result", "result.mode='length'; result.length=6.5"), 1, 6.5,
                   0);
    assert_lengths(result_with(graph, "result", "result.lengthen=0.25"), 1, 6.5, 0.25);
    assert_lengths(result_with(graph, "result",
                               "result.mode='plane'; result.lengthen=0; result.origin=[0,5.5,0]; "
                               "result.normal=[0,3,0]"),
                   1, 5.5, 0);
    assert_lengths(result_with(graph, "result", "result.lengthen=1"), 9, 5.5, 0);
    assert_lengths(result_with(graph, "result", "result.normal=[0,-1,0]; result.min_length=1"), 1,
                   1, 0);
    set_param(graph, "result.normal=[0,0,0]");
    assert_contains(evaluate_error(graph, "result", 1), "`normal` is zero");
    set_param(graph, "result.mode='mesh'");
    assert_contains(evaluate_error(graph, "result", 1), "wire `mesh`");
}
END_TEST

START_TEST(cut_ends_strands_on_a_mesh) {
    mane_graph *graph = on_upright("cut", ", 'mesh': 'ball'");
    const mane_value *hair = result_with(graph, "result", "result.mode='mesh'");
    double radius = vec3_length(points_of(evaluate(graph, "ball", 1))[0]);
    for (size_t s = 0; s < 400; s++) {
        double uncut = vec3_length(upright((int)s, 1, 1));
        assert_quietly(fabs(vec3_length(tip_of(hair, s)) - fmin(uncut, radius)) < 0.01,
                       "strand %zu", s);
    }
    ck_assert(radius > 4 && radius < 10);
}
END_TEST

START_TEST(softness_is_even_and_a_map_spares_strands) {
    const mane_value *hair =
        result_with(on_upright("cut", ""), "result",
                    "result.mode='length'; result.length=3; result.softness=2; "
                    "result.amount={'value': 1, 'channel': 'mask'}");
    double mean = 0;
    for (size_t s = 0; s < 400; s++) {
        double length = length_of(hair, s);
        assert_quietly(s % 2 ? length > 0.999 && length < 3.001 : length == full_length(s),
                       "strand %zu", s);
        mean += s % 2 ? length / 200 : 0;
    }
    assert_near(mean, 2, 0.12);
}
END_TEST

/* Straight strands that lean 30 degrees from the floor, towards +x. */
static mane_graph *leaning(const char *params) {
    return load_nodes(
        "",
        "'floor': {'op': 'primitive', 'params': {'shape': 'plane'}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'floor'}, 'params': {'count': 20}},"
        "'stems': {'op': 'grow', 'inputs': {'roots': 'roots'}, 'params': {'point_count': 21}},"
        "'hair': {'op': 'comb', 'inputs': {'hair': 'stems'}, 'params': {'direction': [1, 0, 0], "
        "'lift': 30, 'bend': 0}},"
        "'result': {'op': 'bend', 'inputs': {'hair': 'hair'}, 'params': {%s}}",
        params);
}

static void assert_heading(const mane_value *hair, size_t segment, double elevation,
                           double azimuth) {
    double up = elevation * FULL_TURN / 360;
    double around = azimuth * FULL_TURN / 360;
    for (size_t s = 0; s < element_count_of(hair); s++) {
        const vec3 *P = strand_of(hair, s) + segment;
        assert_at(vec3_normalize_or(vec3_sub(P[0], P[-1]), P[0]), cos(up) * cos(around), sin(up),
                  -cos(up) * sin(around), 1e-3);
    }
}

START_TEST(bend_turns_by_its_angles) {
    assert_heading(evaluate(leaning(""), "result", 1), 20, 30, 0);
    assert_heading(evaluate(leaning("'lift': 25, 'rotate': 70"), "result", 1), 7, 55, 70);
    mane_graph *graph = leaning("'turn_under': 100, 'turn_start': 0.5");
    const mane_value *turned = evaluate(graph, "result", 1);
    assert_heading(turned, 10, 30, 0);
    assert_heading(turned, 15, -20, 0);
    assert_heading(turned, 20, -70, 0);
    assert_same_segment_lengths(turned, evaluate(graph, "hair", 1), 1e-4);
}
END_TEST

static vec3 wave(int strand, float u, int frame) {
    (void)frame;
    return (vec3){(float)strand + 0.05f * sinf(u * 10 * (float)FULL_TURN), 60 * u, 0};
}

/* A mean with weights exp(-x / d) leaves 1 / (1 + (k d)^2) of a wave of k radians a unit. */
START_TEST(smooth_damps_a_wave_alike_at_any_point_count) {
    int points = _i ? 721 : 241;
    mane_graph *graph = load_nodes("", "%s 'result': {'op': 'smooth', 'inputs': {'hair': 'hair'}}",
                                   strands_node((strand_file){.name = "hair", wave, 2, points}));
    const mane_value *hair = evaluate(graph, "result", 1);
    const vec3 *P = strand_of(hair, 0) + points / 2;
    double k = FULL_TURN / 6;
    assert_near((P[points / 40].x - P[-points / 40].x) / 0.1, 1 / (1 + k * k), 0.01);
    assert_same_segment_lengths(hair, evaluate(graph, "hair", 1), 1e-4);
}
END_TEST

static vec3 crossed(int strand, float u, int frame) {
    (void)frame;
    return (vec3){(strand % 2 ? 3.0f : -3.0f) * u, 4 * u, 0.01f * (float)strand};
}

START_TEST(smooth_aligns_neighbours_within_a_part) {
    strand_file file = {"hair", crossed, 200, 5, .part = _i ? odd_strands : NULL};
    mane_graph *graph = load_nodes("",
                                   "%s 'result': {'op': 'smooth', 'inputs': {'hair': 'hair'}, "
                                   "'params': {'radius': 0.7, 'neighbours': 1}}",
                                   strands_node(file));
    const mane_value *hair = evaluate(graph, "result", 1);
    for (int s = 0; s < 200; s++) {
        vec3 tip = _i ? crossed(s, 1, 1) : (vec3){0, 5, 0.01f * (float)s};
        assert_quietly(vec3_distance(tip_of(hair, (size_t)s), tip) < 0.15f, "strand %d", s);
    }
}
END_TEST

static const struct {
    const char *op, *params;
} on_skin[] = {{"cut", "'mode': 'plane', 'min_length': 1"},
               {"bend", "'lift': 20, 'rotate': 50, 'turn_under': 70"},
               {"smooth", "'radius': 4"},
               {"gather", "'twist': 1"},
               {"braid", "'shape': 'bun'"}};

/* With `rest_mesh`, a shot whose skin is turned and mirrored from its first frame gets the same
 * groom. */
START_TEST(a_mirrored_shot_gets_the_same_groom) {
    const char *move = "'rotate': [20, 70, 0], 'translate': [5, 0, 9], 'scale': [-1, 1, 1]";
    const mane_value *results[2];
    for (int of_skin = 0; of_skin < 2; of_skin++) {
        mane_graph *graph = load_nodes(
            "",
            "'ball': {'op': 'primitive', 'params': {'segments': 16}},"
            "'skin': {'op': 'transform', 'inputs': {'geometry': 'ball'}, 'params': {%s}},"
            "'roots': {'op': 'scatter', 'inputs': {'mesh': 'skin', 'rest_mesh': 'ball'}, 'params': "
            "{'count': 200}},"
            "'stems': {'op': 'grow', 'inputs': {'roots': 'roots'}},"
            "'hair': {'op': 'comb', 'inputs': {'hair': 'stems'}},"
            "'groom': {'op': '%s', 'inputs': {'hair': 'hair'}, 'params': {%s}},"
            "'result': {'op': 'transform', 'inputs': {'geometry': 'groom'}, 'params': {%s}}",
            of_skin ? move : "", on_skin[_i].op, on_skin[_i].params, of_skin ? "" : move);
        results[of_skin] = evaluate(graph, "result", 1);
    }
    assert_near(largest_move(results[0], results[1]), 0, 0.01);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, cut_reaches_a_share_a_length_or_a_plane);
    tcase_add_test(tests, cut_ends_strands_on_a_mesh);
    tcase_add_test(tests, softness_is_even_and_a_map_spares_strands);
    tcase_add_test(tests, bend_turns_by_its_angles);
    tcase_add_loop_test(tests, smooth_damps_a_wave_alike_at_any_point_count, 0, 2);
    tcase_add_loop_test(tests, smooth_aligns_neighbours_within_a_part, 0, 2);
    tcase_add_loop_test(tests, a_mirrored_shot_gets_the_same_groom, 0, MANE_COUNT(on_skin));
}
