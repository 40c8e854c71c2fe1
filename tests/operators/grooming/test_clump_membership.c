#include "groom.h"

#include <string.h>

enum { STRANDS = 2000 };

/* `c` chooses its centres; `given` takes them from sparse hair whose density is locked. */
static mane_graph *lawn(void) {
    return load_nodes(
        "",
        "'skin': {'op': 'primitive', 'params': {'shape': 'plane', 'size': 10}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'skin'}, 'params': {'count': %d}},"
        "'grown': {'op': 'grow', 'inputs': {'roots': 'roots'}, 'params': {'length': 2, "
        "'length_random': 0.8}},"
        "'hair': {'op': 'comb', 'inputs': {'hair': 'grown'}, 'params': {'amount': 0}},"
        "'few': {'op': 'scatter', 'inputs': {'mesh': 'skin'}, 'params': {'count': 20, "
        "'lock_density': true, 'seed': 5}},"
        "'sparse': {'op': 'grow', 'inputs': {'roots': 'few'}, 'params': {'length': 2, "
        "'point_count': 4}},"
        "'centres': {'op': 'comb', 'inputs': {'hair': 'sparse'}, 'params': {'amount': 0}},"
        "'given': {'op': 'clumping', 'inputs': {'hair': 'hair', 'clumps': 'centres'}},"
        "'c': {'op': 'clumping', 'inputs': {'hair': 'hair'}},"
        "'medium': {'op': 'clumping', 'inputs': {'hair': 'c'}, 'params': {'within_clumps': true, "
        "'seed': 1}},"
        "'fine': {'op': 'clumping', 'inputs': {'hair': 'medium'}, 'params': {'within_clumps': "
        "true, 'seed': 2}}",
        STRANDS);
}

static const int32_t *clump_ids(const mane_value *hair) {
    return ints_of(hair, "curve", "clump_id");
}

/* Scattered ids count from 0, but not in the strands' order. */
static const size_t *strands_by_id(const mane_value *hair) {
    size_t count = element_count_of(hair);
    const int32_t *ids = ints_of(hair, "curve", "id");
    size_t *strands = test_alloc(STRANDS, sizeof *strands);
    for (size_t strand = 0; strand < count; strand++) {
        strands[ids[strand]] = strand;
    }
    return strands;
}

static size_t count_loose(const mane_value *hair) {
    const int32_t *clumps = clump_ids(hair);
    size_t loose = 0;
    for (size_t strand = 0; strand < STRANDS; strand++) {
        loose += clumps[strand] == -1;
    }
    return loose;
}

static size_t count_centres(const mane_value *hair) {
    const int32_t *clumps = clump_ids(hair);
    const int32_t *ids = ints_of(hair, "curve", "id");
    size_t centres = 0;
    for (size_t strand = 0; strand < STRANDS; strand++) {
        centres += clumps[strand] == ids[strand];
    }
    return centres;
}

static const char *const selections[] = {"by_fibre_length", "always", "within_radius"};

START_TEST(strands_join_the_nearest_centre_in_reach) {
    mane_graph *graph = lawn();
    set_param(graph, "given.clump_selection=%s", selections[_i]);
    const mane_value *hair = evaluate(graph, "hair", 1);
    const mane_value *centres = evaluate(graph, "centres", 1);
    const int32_t *centre_ids = ints_of(centres, "curve", "id");
    const mane_value *result = evaluate(graph, "given", 1);
    const int32_t *clumps = clump_ids(result);
    for (size_t strand = 0; strand < STRANDS; strand++) {
        double reach = _i == 0 ? length_of(hair, strand) : _i == 1 ? INFINITY : 1;
        int32_t expected = -1;
        for (size_t centre = 0; centre < 20; centre++) {
            double distance = vec3_distance(*strand_of(hair, strand), *strand_of(centres, centre));
            if (distance < reach) {
                reach = distance;
                expected = centre_ids[centre];
            }
        }
        assert_quietly(clumps[strand] == expected, "strand %zu joined %d", strand, clumps[strand]);
        assert_quietly(expected != -1 ||
                           vec3_distance(tip_of(hair, strand), tip_of(result, strand)) == 0,
                       "a strand without a clump moved");
    }
    ck_assert((count_loose(result) > 0) == (_i != 1));
}
END_TEST

START_TEST(chosen_centres_are_a_radius_apart) {
    mane_graph *graph = lawn();
    double radius = 0.5 * (_i + 1);
    const mane_value *hair =
        result_with(graph, "c", format("c.clump_selection=always; c.clump_radius=%g", radius));
    const int32_t *clumps = clump_ids(hair);
    const size_t *by_id = strands_by_id(hair);
    for (size_t strand = 0; strand < STRANDS; strand++) {
        size_t centre = by_id[clumps[strand]];
        assert_quietly(clumps[centre] == clumps[strand], "a centre is in another clump");
        assert_quietly(vec3_distance(*strand_of(hair, strand), *strand_of(hair, centre)) <= radius,
                       "strand %zu is far from its centre", strand);
        for (size_t other = 0; centre == strand && other < strand; other++) {
            assert_quietly(by_id[clumps[other]] != other ||
                               vec3_distance(*strand_of(hair, strand), *strand_of(hair, other)) >
                                   radius,
                           "two centres are too close");
        }
    }
    ck_assert(memcmp(clumps, clump_ids(result_with(graph, "c", "c.seed=1")),
                     STRANDS * sizeof *clumps) != 0);
}
END_TEST

START_TEST(a_share_flies_away) {
    mane_graph *graph = lawn();
    const mane_value *all = result_with(graph, "c", "c.clump_selection=always");
    const mane_value *most = result_with(graph, "c", "c.fly_away=0.3");
    ck_assert_uint_eq(count_loose(all), 0);
    assert_near((double)count_loose(most) / STRANDS, 0.3, 0.03);
    assert_near((double)count_centres(most) / (double)count_centres(all), 1, 0.1);
    ck_assert_uint_eq(count_loose(result_with(graph, "c", "c.fly_away=1")), STRANDS);
}
END_TEST

static size_t count_crossings(const mane_value *hair, const mane_value *centres) {
    const int32_t *clumps = clump_ids(hair);
    const size_t *by_id = strands_by_id(centres);
    size_t crossings = 0;
    for (size_t strand = 0; strand < STRANDS; strand++) {
        crossings += clumps[strand] != -1 && (strand_of(hair, strand)->x < 0) !=
                                                 (strand_of(centres, by_id[clumps[strand]])->x < 0);
    }
    return crossings;
}

START_TEST(parts_never_mix) {
    const char *node = _i ? "given" : "c";
    mane_graph *graph = lawn();
    const mane_value *parted =
        result_with(graph, node, "hair.part_plane=[1, 0, 0]; centres.part_plane=[1, 0, 0]");
    const mane_value *centres = evaluate(graph, _i ? "centres" : "hair", 1);
    ck_assert_uint_eq(count_crossings(parted, centres), 0);
    ck_assert_uint_gt(
        count_crossings(result_with(graph, node, format("%s.obey_parting=false", node)), centres),
        0);
}
END_TEST

START_TEST(a_part_without_centres_is_warned_of) {
    mane_graph *graph = lawn();
    result_with(graph, "given",
                "hair.part_plane=[1, 0, 0]; centres.part_plane=[1, 0, 0]; given.fly_away=0.3");
    ck_assert_ptr_null(strstr(messages(), "unclumped"));
    const mane_value *hair =
        result_with(graph, "given",
                    "centres.part_plane=[0, 0, 0]; given.fly_away=0; given.clump_selection=always");
    size_t beyond_plane = 0;
    for (size_t strand = 0; strand < STRANDS; strand++) {
        beyond_plane += strand_of(hair, strand)->x >= 0;
    }
    ck_assert_uint_eq(count_loose(hair), beyond_plane);
    assert_contains(messages(), format("%zu of %d strands stay unclumped, because their part (such "
                                       "as 1) has no centre",
                                       beyond_plane, STRANDS));
}
END_TEST

static double mean_gap_to_centre(const mane_value *hair, const mane_value *level) {
    const int32_t *clumps = clump_ids(level);
    const size_t *by_id = strands_by_id(hair);
    double sum = 0;
    for (size_t strand = 0; strand < STRANDS; strand++) {
        sum += vec3_distance(tip_of(hair, strand), tip_of(hair, by_id[clumps[strand]]));
    }
    return sum / STRANDS;
}

START_TEST(three_levels_stack) {
    mane_graph *graph = lawn();
    const mane_value *input = result_with(
        graph, "hair",
        "grown.length=8; grown.length_random=0; c.clump_radius=3; c.weight=0.5;"
        "medium.clump_radius=1.2; medium.weight=0.5; fine.clump_radius=0.5; fine.weight=0.5");
    assert_same_segment_lengths(input, evaluate(graph, "fine", 1), 1e-5);
    result_with(
        graph, "fine",
        "c.maintain_length=false; medium.maintain_length=false; fine.maintain_length=false");
    const mane_value *levels[] = {evaluate(graph, "c", 1), evaluate(graph, "medium", 1),
                                  evaluate(graph, "fine", 1)};
    const size_t *by_id = strands_by_id(input);
    for (int level = 0; level < 3; level++) {
        /* Each level halves its own clumps, and later ones do not undo it. */
        const mane_value *before = level ? levels[level - 1] : input;
        double gap = mean_gap_to_centre(before, levels[level]);
        assert_near(mean_gap_to_centre(levels[level], levels[level]) / gap, 0.5, 1e-4);
        ck_assert(mean_gap_to_centre(levels[2], levels[level]) / gap < 0.55);
    }
    for (int level = 1; level < 3; level++) {
        ck_assert_uint_gt(count_centres(levels[level]), 3 * count_centres(levels[level - 1]));
        const int32_t *outer = clump_ids(levels[level - 1]);
        const int32_t *inner = clump_ids(levels[level]);
        for (size_t strand = 0; strand < STRANDS; strand++) {
            assert_quietly(outer[by_id[inner[strand]]] == outer[strand], "a clump straddles two");
        }
    }
}
END_TEST

START_TEST(locked_centres_stay_put_at_any_density) {
    mane_graph *graph = lawn();
    const mane_value *full =
        result_with(graph, "given", "given.twist=0.5; given.weight_random=0.5; given.fly_away=0.1");
    const mane_value *thin = result_with(graph, "given", "scene.density=0.1");
    ck_assert_uint_eq(element_count_of(thin), STRANDS / 10);
    const int32_t *ids = ints_of(thin, "curve", "id");
    const size_t *by_id = strands_by_id(full);
    for (size_t strand = 0; strand < STRANDS / 10; strand++) {
        size_t twin = by_id[ids[strand]];
        ck_assert_int_eq(clump_ids(thin)[strand], clump_ids(full)[twin]);
        ck_assert_mem_eq(strand_of(thin, strand), strand_of(full, twin), 10 * sizeof(vec3));
    }
}
END_TEST

START_TEST(editing_an_amount_does_not_rebind) {
    mane_graph *graph = lawn();
    evaluate(graph, "c", 1);
    result_with(graph, "c",
                "c.weight=0.5; c.twist=1; c.flatness=1; c.length_handling=conform_if_longer");
    ck_assert_uint_eq(stats_of(graph, "c")->bound, 1);
    ck_assert_uint_eq(stats_of(graph, "c")->computed, 2);
}
END_TEST

START_TEST(nesting_needs_an_earlier_level) {
    mane_graph *graph = lawn();
    set_param(graph, "c.within_clumps=true");
    assert_contains(evaluate_error(graph, "c", 1), "hair has no `clump_id`");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, strands_join_the_nearest_centre_in_reach, 0, MANE_COUNT(selections));
    tcase_add_loop_test(tests, chosen_centres_are_a_radius_apart, 0, 3);
    tcase_add_loop_test(tests, parts_never_mix, 0, 2);
    tcase_add_test(tests, a_share_flies_away);
    tcase_add_test(tests, a_part_without_centres_is_warned_of);
    tcase_add_test(tests, three_levels_stack);
    tcase_add_test(tests, locked_centres_stay_put_at_any_density);
    tcase_add_test(tests, editing_an_amount_does_not_rebind);
    tcase_add_test(tests, nesting_needs_an_earlier_level);
}
