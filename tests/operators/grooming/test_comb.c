#include "groom.h"

enum { STRANDS = 60 };

static mane_graph *patch(const char *guides) {
    return load_nodes(
        "",
        "%s 'skin': {'op': 'primitive', 'params': {'shape': 'plane'}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'skin'}, 'params': {'count': %d}},"
        "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}, 'params': {'point_count': 11}},"
        "'c': {'op': 'comb', 'inputs': {'hair': 'hair' %s}}",
        guides ? guides : "", STRANDS, guides ? ", 'guides': 'guides'" : "");
}

static vec3 heading(const mane_value *hair, size_t strand, size_t segment) {
    const vec3 *P = strand_of(hair, strand);
    return vec3_normalize_or(vec3_sub(P[segment + 1], P[segment]), (vec3){0, 0, 0});
}

static const struct {
    const char *overrides;
    double first, last; /* the segments' degrees above the skin */
} lays[] = {
    {"c.bend=0", 5, 5},
    {"c.bend=0; c.lift=30", 30, 30},
    {"c.bend=0; c.lift=0; c.amount=0.5", 45, 45},
    {"c.bend=0; c.direction=[1, 1, 0]", 45, 45},
    {"c.bend=0; c.direction=[1, -5, 0]", 5, 5},
    {"c.direction=[0, -1, 0]", 90, 90},
    {"c.bend=0; c.amount_curve=[[0.5, 0], [0.6, 1]]", 90, 5},
    {"c.bend=0.2; c.lift=0", 18.435, 0}, /* three quarters of the way: atan(1 / 3) */
};

START_TEST(strands_lie_along_the_direction) {
    mane_graph *graph = patch(NULL);
    set_param(graph, "c.direction=[2, 0, 0]");
    const mane_value *combed = result_with(graph, "c", lays[_i].overrides);
    double first = lays[_i].first * FULL_TURN / 360;
    double last = lays[_i].last * FULL_TURN / 360;
    assert_at(heading(combed, 7, 0), cos(first), sin(first), 0, 2e-3);
    assert_at(heading(combed, 7, 9), cos(last), sin(last), 0, 2e-3);
    assert_same_segment_lengths(combed, evaluate(graph, "hair", 1), 1e-5);
}
END_TEST

START_TEST(a_plane_parts_and_spreads) {
    const mane_value *combed =
        result_with(patch(NULL), "c",
                    "c.part_plane=[3, 0, 0]; c.part_origin=[1, 0, 0]; c.part_spread=1; c.lift=0");
    const int32_t *parts = ints_of(combed, "curve", "part");
    for (size_t strand = 0; strand < STRANDS; strand++) {
        ck_assert_int_eq(parts[strand], strand_of(combed, strand)->x > 1);
        assert_at(heading(combed, strand, 9), parts[strand] ? sqrt(0.5) : -sqrt(0.5), 0, -sqrt(0.5),
                  2e-3);
    }
}
END_TEST

/* Two guides at x = -2 and 2, which rise by 5 and then run 5 outwards. */
static vec3 hook(int strand, float u, int frame) {
    (void)frame;
    return (vec3){(strand ? 1.0f : -1.0f) * (2 + fmaxf(10 * u - 5, 0)), fminf(10 * u, 5), 0};
}

START_TEST(strands_take_the_shape_and_part_of_their_guides) {
    mane_graph *graph =
        patch(strands_node((strand_file){"guides", hook, 2, 21, .part = odd_strands}));
    for (int scale = 1; scale <= 2; scale++) {
        const mane_value *combed =
            result_with(graph, "c", scale == 1 ? "" : "c.maintain_length=false");
        for (size_t strand = 0; strand < STRANDS; strand++) {
            vec3 root = *strand_of(combed, strand);
            ck_assert_int_eq(ints_of(combed, "curve", "part")[strand], root.x > 0);
            assert_at(vec3_sub(tip_of(combed, strand), root), copysign(2.5 * scale, root.x),
                      2.5 * scale, 0, 1e-3);
        }
    }
    assert_near(length_of(result_with(graph, "c", "c.amount=0.5"), 0), 7.5, 1e-4);
}
END_TEST

static vec3 splayed(int strand, float u, int frame) {
    (void)frame;
    return (vec3){(strand ? 1.0f : -1.0f) * (2 + 5 * u), 5 * u, 0};
}

START_TEST(guides_blend_by_inverse_distance_unless_one_is_asked_for) {
    mane_graph *graph = patch(strands_node((strand_file){"guides", splayed, 2, 5, .frames = 0}));
    const mane_value *blended = evaluate(graph, "c", 1);
    const mane_value *nearest = result_with(graph, "c", "c.guide_count=1");
    for (size_t strand = 0; strand < STRANDS; strand++) {
        vec3 root = *strand_of(nearest, strand);
        double left = vec3_distance(root, splayed(0, 0, 1));
        double right = vec3_distance(root, splayed(1, 0, 1));
        vec3 along = heading(blended, strand, 9);
        assert_near(along.x / along.y, (left - right) / (left + right), 1e-4);
        assert_at(heading(nearest, strand, 9), copysign(sqrt(0.5), root.x), sqrt(0.5), 0, 1e-4);
    }
}
END_TEST

static vec3 row(int strand, float u, int frame) {
    (void)frame;
    return (vec3){(float)strand - 2.5f, 10 * u, 0};
}

START_TEST(a_channel_parts_hair_and_guides) {
    mane_graph *graph =
        load_nodes("", "%s %s 'c': {'op': 'comb', 'inputs': {'hair': 'hair', 'guides': 'guides'}}",
                   strands_node((strand_file){"hair", row, 6, 11, .mask = odd_strands}),
                   strands_node((strand_file){"guides", hook, 2, 11, .mask = odd_strands}));
    const mane_value *parted = result_with(graph, "c", "c.part_channel=mask");
    for (size_t strand = 0; strand < 6; strand++) {
        ck_assert_int_eq(ints_of(parted, "curve", "part")[strand], strand % 2);
        assert_at(heading(parted, strand, 9), strand % 2 ? 1 : -1, 0, 0, 1e-4);
    }
    set_param(graph, "c.part_channel=absent");
    assert_contains(evaluate_error(graph, "c", 1), "no attribute \"absent\"");
}
END_TEST

START_TEST(shapes_follow_the_surface) {
    mane_graph *graph = patch(
        "'few': {'op': 'scatter', 'inputs': {'mesh': 'skin'}, 'params': {'count': 12, 'seed': 4}},"
        "'guides': {'op': 'grow', 'inputs': {'roots': 'few'}},");
    const mane_value *hair = result_with(graph, "hair", "skin.shape=sphere");
    assert_near(largest_move(evaluate(graph, "c", 1), hair), 0, 1e-4);
    ck_assert(largest_move(result_with(graph, "c", "c.follow_surface=false"), hair) > 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, strands_lie_along_the_direction, 0, MANE_COUNT(lays));
    tcase_add_test(tests, a_plane_parts_and_spreads);
    tcase_add_test(tests, strands_take_the_shape_and_part_of_their_guides);
    tcase_add_test(tests, a_channel_parts_hair_and_guides);
    tcase_add_test(tests, guides_blend_by_inverse_distance_unless_one_is_asked_for);
    tcase_add_test(tests, shapes_follow_the_surface);
}
