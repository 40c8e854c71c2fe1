/* `gather` and `braid`, on a ball of radius 10 cm. */
#include "groom.h"

#include <string.h>

static const char *on_ball(double cm, const char *op, const char *inputs, const char *params) {
    return format(
        "'ball': {'op': 'primitive', 'params': {'segments': 48, 'size': %g}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'ball'}, 'params': {'count': 300}},"
        "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}, 'params': {'point_count': 200}},"
        "'result': {'op': '%s', 'inputs': {'hair': 'hair' %s}, 'params': {%s}}",
        20 * cm, op, inputs, params);
}

#define STRAIGHT_BACK "'direction': [0, 0, -1], 'length_random': 0"

START_TEST(hair_lies_on_the_scalp_and_passes_through_the_tie) {
    mane_graph *graph = load_nodes(
        "", "%s",
        on_ball(1, "gather", "",
                STRAIGHT_BACK ", 'tie': [0, 0, -12], 'radius': 1, 'spread': 3, 'taper': 0"));
    const mane_value *hair = evaluate(graph, "result", 1);
    const float *tied = floats_of(hair, "point", "tied");
    double widest = 0;
    for (size_t s = 0; s < 300; s++) {
        const vec3 *P = strand_of(hair, s);
        for (size_t i = 0; i < 200; i++) {
            double height = vec3_length(P[i]) - 10;
            double off_axis = hypotf(P[i].x, P[i].y);
            assert_quietly(height > -0.08 && (P[i].z < -3 || height < 0.61),
                           "strand %zu is %g high", s, height);
            assert_quietly(P[i].z > -12 || P[i].z < -12.5 || off_axis < 1.001,
                           "strand %zu misses the tie", s);
            assert_quietly(P[i].z > -12 ? tied[200 * s + i] == 1
                                        : P[i].z > -12.5 || tied[200 * s + i] == 0,
                           "tied");
            widest = P[i].z < -20 ? fmax(widest, off_axis) : widest;
        }
        assert_near(P[199].z, -42, 1e-2);
    }
    assert_near(widest, 2.9, 0.1);
}
END_TEST

START_TEST(a_bun_is_compact_and_tied_throughout) {
    const mane_value *hair = evaluate(
        load_nodes("", "%s", on_ball(1, "gather", "", "'shape': 'bun', 'spread': 1")), "result", 1);
    const float *tied = floats_of(hair, "point", "tied");
    const vec3 *P = points_of(hair);
    float furthest = 0;
    for (size_t i = 0, count = point_count_of(hair); i < count; i++) {
        assert_quietly(tied[i] == 1 && (P[i].z > -11 || hypotf(P[i].x, P[i].y) < 3 + 1.31f),
                       "point %zu", i);
        furthest = min_float(furthest, P[i].z);
    }
    assert_near(furthest, -(11.25 + 3 + 1.3), 0.3);
}
END_TEST

/* The mean of a lock's points in the plane at z. */
static vec3 middle_of_lock(const mane_value *hair, const int32_t *parts, int lock, float z) {
    vec3 sum = {0, 0, 0};
    float count = 0;
    for (size_t s = 0; s < 300; s++) {
        const vec3 *P = strand_of(hair, s);
        for (size_t i = 1; parts[s] == lock && i < 200; i++) {
            if (P[i].z <= z && P[i - 1].z > z) {
                sum = vec3_add(sum,
                               vec3_lerp(P[i - 1], P[i], (z - P[i - 1].z) / (P[i].z - P[i - 1].z)));
                count++;
            }
        }
    }
    return vec3_scale(sum, 1 / count);
}

/* A plait is an alternating weave: each lock passes over and under the others by turns. */
START_TEST(locks_pass_over_and_under_by_turns) {
    int locks = _i;
    const char *params = format(
        STRAIGHT_BACK ", 'locks': %d, 'length': 48, 'radius': 2, 'pitch': 4, 'taper': 0, 'tuft': 0",
        locks);
    const mane_value *hair =
        evaluate(load_nodes("", "%s", on_ball(1, "braid", "", params)), "result", 1);
    const int32_t *parts = ints_of(hair, "curve", "part");
    vec3 before[5] = {{0}};
    int crossings[5] = {0};
    bool was_over[5] = {false};
    for (int step = 0; step <= 160; step++) { /* two repeats */
        vec3 now[5] = {{0}};
        for (int lock = 0; lock < locks; lock++) {
            now[lock] = middle_of_lock(hair, parts, lock, -20 - 0.2f * (float)step);
        }
        for (int pair = 0; step > 0 && pair < locks * locks; pair++) {
            int a = pair / locks;
            int b = pair % locks;
            if ((now[a].x < now[b].x) != (before[a].x < before[b].x)) {
                bool over = now[a].y > now[b].y;
                assert_quietly(crossings[a]++ == 0 || over != was_over[a], "lock %d", a);
                assert_quietly(fabsf(now[a].y - now[b].y) > 2.5f / (float)locks,
                               "locks %d and %d collide", a, b);
                was_over[a] = over;
            }
        }
        memcpy(before, now, sizeof now);
    }
    for (int lock = 0; lock < locks; lock++) {
        assert_near(crossings[lock], 4 * (locks - 1), 0);
    }
}
END_TEST

static vec3 swinging(int strand, float u, int frame) {
    (void)strand;
    return (vec3){4 * (float)(frame - 1) * u * u, -20 * u * u, -11 - 8 * u};
}

START_TEST(the_tail_follows_an_attached_curve) {
    const char *nodes =
        format("%s 'hung': {'op': 'attach', 'inputs': {'hair': 'line', 'mesh': 'ball'}}, %s",
               strands_node((strand_file){.name = "line", swinging, 1, 30, 3}),
               on_ball(1, "gather", ", 'curve': 'hung'", "'length_random': 0, 'taper': 1"));
    mane_graph *graph = load_nodes("'frames': [1, 3]", "%s", nodes);
    const mane_value *first = evaluate(graph, "result", 1);
    const mane_value *last = evaluate(graph, "result", 3);
    vec3 tip = tip_of(evaluate(graph, "hung", 3), 0);
    ck_assert(tip.x > 7);
    for (size_t s = 0; s < 300; s++) {
        assert_at(tip_of(first, s), 0, -20, -19, 1e-2);
        assert_near(vec3_distance(tip_of(last, s), tip), 0, 1e-2);
        ck_assert(vec3_equal(strand_of(first, s)[2], strand_of(last, s)[2]));
    }
    assert_deterministic("'frames': [1, 3]", nodes, "result", 2);
    graph = load_nodes("", "%s", on_ball(1, "braid", ", 'curve': 'hair'", ""));
    evaluate(graph, "result", 1);
    assert_contains(messages(), "follows only the first 1;");
}
END_TEST

static vec3 fanning(int strand, float u, int frame) {
    return (vec3){5 * (float)((strand - 1) * frame) * u, -20 * u * u, -11 - 8 * u};
}

START_TEST(clumps_take_several_curves_in_turn) {
    mane_graph *graph =
        load_nodes("'frames': [1, 2]",
                   "%s 'hung': {'op': 'attach', 'inputs': {'hair': 'line', 'mesh': 'ball'}}, %s",
                   strands_node((strand_file){.name = "line", fanning, 3, 30, 2}),
                   on_ball(1, "gather", ", 'curve': 'hung'", "'length_random': 0, 'taper': 1"));
    const mane_value *hair = evaluate(graph, "result", 2);
    const mane_value *lines = evaluate(graph, "hung", 2);
    const int32_t *clumps = ints_of(hair, "curve", "clump_id");
    for (size_t s = 0; s < 300; s++) {
        assert_near(vec3_distance(tip_of(hair, s), tip_of(lines, (size_t)clumps[s] % 3)), 0, 1e-2);
    }
    ck_assert_str_eq(messages(), "");
}
END_TEST

/* The furthest that two tips of one clump are apart. */
static float widest_clump(const mane_value *hair) {
    const int32_t *clumps = ints_of(hair, "curve", "clump_id");
    float widest = 0;
    for (size_t a = 0; a < 300; a++) {
        for (size_t b = 0; b < a; b++) {
            if (clumps[a] == clumps[b]) {
                widest = max_float(widest, vec3_distance(tip_of(hair, a), tip_of(hair, b)));
            }
        }
    }
    return widest;
}

START_TEST(clumps_close_towards_their_tips) {
    mane_graph *graph =
        load_nodes("", "%s", on_ball(1, "gather", "", STRAIGHT_BACK ", 'clump_count': 6"));
    float loose = widest_clump(result_with(graph, "result", "result.clumping=0"));
    ck_assert(loose > 1);
    assert_near(widest_clump(result_with(graph, "result", "result.clumping=1")), 0, 1e-3);
}
END_TEST

START_TEST(a_deforming_skin_does_not_pull_the_tail_apart) {
    mane_graph *shot = load_nodes(
        "'frames': [1, 2]",
        "%s, 'twisted': {'op': 'expression', 'inputs': {'geometry': 'ball'}, 'params': {'name': "
        "'P',"
        "  'pose': 'animated', 'expr': 'P + (frame - 1) * 0.02 * P.y * [P.z, 0, -P.x]'}},"
        "'riding': {'op': 'attach', 'inputs': {'hair': 'hair', 'mesh': 'twisted'}},"
        "'tied': {'op': '%s', 'inputs': {'hair': 'riding'}, 'params': {" STRAIGHT_BACK "}}",
        on_ball(1, "gather", "", ""), _i ? "braid" : "gather");
    const mane_value *straight = evaluate(shot, "tied", 1);
    const mane_value *bent = evaluate(shot, "tied", 2);
    assert_same_roots(bent, evaluate(shot, "riding", 2));
    ck_assert(largest_move(bent, straight) > 0.5);
    for (size_t s = 1; s < 300; s++) {
        assert_near(vec3_distance(tip_of(bent, s), tip_of(bent, 0)),
                    vec3_distance(tip_of(straight, s), tip_of(straight, 0)), 0.02);
    }
}
END_TEST

START_TEST(a_braid_on_a_curve_is_mirrored_with_its_skin) {
    const char *keyed = "'scale': {'keys': [[1, [1, 1, 1]], [2, [1, -1, 1]]]}, 'rotate': {'keys': "
                        "[[1, [0, 0, 0]], [2, [10, 50, 0]]]}";
    mane_graph *graph = load_nodes(
        "'frames': [1, 2]",
        "%s 'hung': {'op': 'attach', 'inputs': {'hair': 'line', 'mesh': 'ball'}}, %s,"
        "'skin': {'op': 'transform', 'inputs': {'geometry': 'ball'}, 'params': {%s}},"
        "'carried': {'op': 'transform', 'inputs': {'geometry': 'result'}, 'params': {%s}},"
        "'line2': {'op': 'attach', 'inputs': {'hair': 'line', 'mesh': 'skin'}},"
        "'hair2': {'op': 'attach', 'inputs': {'hair': 'hair', 'mesh': 'skin'}},"
        "'braid2': {'op': 'braid', 'inputs': {'hair': 'hair2', 'curve': 'line2'}}",
        strands_node((strand_file){.name = "line", swinging, 1, 30}),
        on_ball(1, "braid", ", 'curve': 'hung'", ""), keyed, keyed);
    assert_near(largest_move(evaluate(graph, "braid2", 2), evaluate(graph, "carried", 2)), 0, 0.02);
}
END_TEST

START_TEST(hair_outside_the_map_stays_loose) {
    mane_graph *graph = load_nodes(
        "",
        "%s,"
        "'half': {'op': 'channel', 'inputs': {'geometry': 'hair'}, 'params': {'name': 'top', "
        "'source': 'gradient', 'integer': true}},"
        "'some': {'op': 'braid', 'inputs': {'hair': 'half'}, 'params': {'amount': "
        "{'value': 1, 'channel': 'top'}}}",
        on_ball(1, "braid", "", ""));
    const mane_value *some = evaluate(graph, "some", 1);
    const mane_value *all = evaluate(graph, "result", 1);
    const mane_value *none = evaluate(graph, "hair", 1);
    for (size_t s = 0; s < 300; s++) {
        int top = ints_of(some, "curve", "top")[s];
        ck_assert(vec3_equal(tip_of(some, s), tip_of(top ? all : none, s)));
        ck_assert(floats_of(some, "point", "tied")[200 * s + 1] == (float)top);
        ck_assert_int_eq(ints_of(some, "curve", "part")[s],
                         top ? ints_of(all, "curve", "part")[s] : 0);
    }
}
END_TEST

START_TEST(a_pinned_ponytail_swings_and_a_pinned_bun_holds) {
    mane_graph *graph = load_nodes(
        "'frames': [1, 8]",
        "%s,"
        "'guides': {'op': 'pick_guides', 'inputs': {'hair': 'result'}, 'params': {'count': 8}},"
        "'sim': {'op': 'moov_physics', 'inputs': {'hair': 'guides'}, 'params': {'pin_channel': "
        "'tied', 'direct_rod_solve': true}}",
        on_ball(1, "gather", "", _i ? "'shape': 'bun'" : STRAIGHT_BACK));
    const mane_value *guides = result_with(graph, "guides", "hair.point_count=40");
    const mane_value *later = evaluate(graph, "sim", 8);
    const vec3 *before = points_of(guides);
    const vec3 *after = points_of(later);
    for (size_t i = 0; i < (size_t)8 * 40; i++) {
        assert_quietly((!_i && before[i].z < -11) || vec3_distance(before[i], after[i]) < 1e-3f,
                       "point %zu", i);
    }
    ck_assert(_i || largest_move(guides, later) > 5);
}
END_TEST

START_TEST(the_defaults_suit_any_units) {
    const char *op = _i ? "braid" : "gather";
    const vec3 *in_cm =
        points_of(evaluate(load_nodes("", "%s", on_ball(1, op, "", "")), "result", 1));
    const vec3 *in_m = points_of(
        evaluate(load_nodes("'units': 'm'", "%s", on_ball(0.01, op, "", "")), "result", 1));
    for (size_t i = 0; i < (size_t)300 * 200; i++) {
        assert_quietly(vec3_distance(in_cm[i], vec3_scale(in_m[i], 100)) < 0.05f, "point %zu", i);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, hair_lies_on_the_scalp_and_passes_through_the_tie);
    tcase_add_test(tests, a_bun_is_compact_and_tied_throughout);
    tcase_add_loop_test(tests, locks_pass_over_and_under_by_turns, 3, 6);
    tcase_add_test(tests, the_tail_follows_an_attached_curve);
    tcase_add_test(tests, clumps_take_several_curves_in_turn);
    tcase_add_test(tests, clumps_close_towards_their_tips);
    tcase_add_loop_test(tests, a_deforming_skin_does_not_pull_the_tail_apart, 0, 2);
    tcase_add_test(tests, a_braid_on_a_curve_is_mirrored_with_its_skin);
    tcase_add_test(tests, hair_outside_the_map_stays_loose);
    tcase_add_loop_test(tests, a_pinned_ponytail_swings_and_a_pinned_bun_holds, 0, 2);
    tcase_add_loop_test(tests, the_defaults_suit_any_units, 0, 2);
}
