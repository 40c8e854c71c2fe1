#include "groom.h"

#define LENGTH 10.0f

/* Rooted in the plane y = 0 and upright at frame 1; later an arc through `angle` towards +x. */
static vec3 arc(vec3 root, double angle, float u) {
    double radius = LENGTH / angle;
    vec3 offset = {(float)(radius * (1 - cos(angle * u))), (float)(radius * sin(angle * u)), 0};
    return vec3_add(root, angle == 0 ? (vec3){0, LENGTH * u, 0} : offset);
}

static vec3 grid_root(int strand, int side, float step) {
    int row = strand / side;
    return (vec3){(float)(strand % side) * step, 0, (float)row * step};
}

static vec3 bending_guide(int strand, float u, int frame) {
    return arc(grid_root(strand, 2, 4), frame - 1, u);
}

static vec3 upright_hair(int strand, float u, int frame) {
    (void)frame;
    return arc(grid_root(strand, 9, 0.5f), 0, u);
}

static mane_graph *adoption(strand_file hair, strand_file guides) {
    hair.name = "hair";
    guides.name = "guides";
    guides.frames = 4;
    return load_nodes(
        "'frames': [1, 4]",
        "%s %s 'a': {'op': 'adopt_guides', 'inputs': {'hair': 'hair', 'guides': 'guides'}}",
        strands_node(hair), strands_node(guides));
}

#define STRANDS(shape_fn, strand_count, point_count)                                               \
    ((strand_file){.shape = (shape_fn), .strands = (strand_count), .points = (point_count)})

START_TEST(hair_bends_as_its_guides_do) {
    int points = _i ? 12 : 33;
    mane_graph *graph = adoption(STRANDS(upright_hair, 81, points), STRANDS(bending_guide, 4, 33));
    const mane_value *hair = evaluate(graph, "hair", 1);
    ck_assert(largest_move(evaluate(graph, "a", 1), hair) == 0);
    const mane_value *bent = evaluate(graph, "a", 4);
    for (int strand = 0; strand < 81; strand += 4) {
        vec3 expected = arc(grid_root(strand, 9, 0.5f), 3, 1);
        assert_near(vec3_distance(tip_of(bent, (size_t)strand), expected), 0, _i ? 0.03 : 0.004);
    }
    assert_same_roots(hair, bent);
    assert_same_segment_lengths(hair, bent, 1e-5);
}
END_TEST

static vec3 uneven_guide(int strand, float u, int frame) {
    return bending_guide(strand, u * u, frame);
}

static vec3 short_hair(int strand, float u, int frame) {
    return upright_hair(strand, u / 2, frame);
}

START_TEST(short_hair_follows_the_first_part_of_an_uneven_guide) {
    mane_graph *graph = adoption(STRANDS(short_hair, 1, 20), STRANDS(uneven_guide, 4, 24));
    assert_near(vec3_distance(tip_of(evaluate(graph, "a", 3), 0), arc((vec3){0, 0, 0}, 2, 0.5f)), 0,
                0.01);
}
END_TEST

static vec3 helix(int strand, float u, int frame) {
    (void)strand;
    (void)frame;
    return (vec3){0.5f * (float)cos(8 * FULL_TURN * u), LENGTH * u,
                  0.5f * (float)sin(8 * FULL_TURN * u)};
}

START_TEST(curls_keep_their_volume) {
    mane_graph *graph = adoption(STRANDS(helix, 1, 129), STRANDS(bending_guide, 4, 17));
    const vec3 *P = strand_of(evaluate(graph, "a", 3), 0);
    for (int i = 0; i <= 128; i++) {
        assert_near(vec3_distance(P[i], arc((vec3){0, 0, 0}, 2, (float)i / 128)), 0.5, 0.04);
    }
}
END_TEST

/* Guides at x = 0 bend away from those at x = 4. */
static vec3 diverging_guide(int strand, float u, int frame) {
    return arc(grid_root(strand, 2, 4), (strand % 2 ? 0.5 : -0.5) * (frame - 1), u);
}

static int right_half(int strand) {
    return strand % 9 > 2;
}

START_TEST(guide_count_sets_how_many_blend) {
    mane_graph *graph = adoption(STRANDS(upright_hair, 9, 9), STRANDS(diverging_guide, 2, 9));
    const mane_value *blended = evaluate(graph, "a", 3);
    assert_at(tip_of(blended, 4), 2, LENGTH, 0, 1e-4);
    assert_near(vec3_distance(tip_of(blended, 0), tip_of(evaluate(graph, "guides", 3), 0)), 0,
                0.01);
    ck_assert(tip_of(blended, 3).x > -1 && tip_of(blended, 3).x < 1.5);
    set_param(graph, "a.guide_count=1");
    assert_near(tip_of(evaluate(graph, "a", 3), 3).x, 1.5 + tip_of(blended, 0).x, 1e-4);
}
END_TEST

/* With parts on the hair, on the guides, or on both. */
START_TEST(nothing_blends_across_parts) {
    strand_file hair = STRANDS(upright_hair, 9, 9);
    strand_file guides = STRANDS(diverging_guide, 2, 9);
    hair.part = _i & 1 ? right_half : NULL;
    guides.part = _i & 2 ? odd_strands : NULL;
    const mane_value *bent = evaluate(adoption(hair, guides), "a", 3);
    double swing = tip_of(bent, 8).x - 4;
    for (int strand = 0; strand < 9; strand++) {
        bool right = hair.part ? right_half(strand) : strand > 4;
        assert_near(tip_of(bent, (size_t)strand).x - 0.5 * strand, right ? swing : -swing, 1e-4);
    }
}
END_TEST

START_TEST(nothing_is_borrowed_from_the_far_side_of_an_ear) {
    mane_graph *graph = load_nodes(
        "'frames': [1, 2]",
        "'ear': {'op': 'primitive', 'params': {'shape': 'box', 'size': [10, 0.1, 10], 'segments': "
        "8}},"
        "'top': {'op': 'primitive', 'params': {'shape': 'plane', 'center': [0, 0.05, 0]}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'ear'}, 'params': {'count': 300}},"
        "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}},"
        "'few': {'op': 'scatter', 'inputs': {'mesh': 'top'}, 'params': {'count': 9}},"
        "'rest': {'op': 'grow', 'inputs': {'roots': 'few'}},"
        "'guides': {'op': 'gravity', 'inputs': {'hair': 'rest'}, 'params': {'direction': [1, 0, "
        "0]}},"
        "'a': {'op': 'adopt_guides', 'inputs': {'hair': 'hair', 'guides': 'guides', 'rest_guides': "
        "'rest'}}");
    const mane_value *hair = evaluate(graph, "hair", 1);
    const mane_value *moved = evaluate(graph, "a", 1);
    for (size_t strand = 0; strand < 300; strand++) {
        double move = vec3_distance(tip_of(hair, strand), tip_of(moved, strand));
        double height = tip_of(hair, strand).y;
        assert_quietly(height > 4.9 ? move > 0.9 : height > -1 || move == 0, "strand %zu moved %g",
                       strand, move);
    }
    assert_contains(messages(), "have no guide in their part and on their side");
}
END_TEST

static vec3 shearing_guide(int strand, float u, int frame) {
    return vec3_add(bending_guide(strand, u, 1), (vec3){5 * u * (float)(frame - 1), 0, 0});
}

START_TEST(hair_stretches_only_on_request) {
    mane_graph *graph = adoption(STRANDS(upright_hair, 9, 6), STRANDS(shearing_guide, 4, 9));
    assert_near(length_of(evaluate(graph, "a", 2), 2), LENGTH, 1e-4);
    set_param(graph, "a.maintain_length=false");
    assert_at(tip_of(evaluate(graph, "a", 2), 2), 6, LENGTH, 0, 1e-4);
}
END_TEST

static vec3 tumble(vec3 point, int frame) {
    float half = 0.9f * (float)(frame - 1);
    quat turn = {0.6f * sinf(half), 0.8f * sinf(half), 0, cosf(half)};
    return vec3_add(quat_rotate(turn, point), (vec3){(float)(frame - 1), 0, 0});
}

static vec3 tumbling_guide(int strand, float u, int frame) {
    return tumble(bending_guide(strand, u, frame), frame);
}

START_TEST(guides_carry_hair_that_has_no_skin) {
    mane_graph *graph = adoption(STRANDS(upright_hair, 81, 33), STRANDS(tumbling_guide, 4, 33));
    for (int frame = 2; frame <= 4; frame++) {
        const mane_value *hair = evaluate(graph, "a", frame);
        vec3 root = grid_root(33, 9, 0.5f);
        assert_near(vec3_distance(*strand_of(hair, 33), tumble(root, frame)), 0, 1e-4);
        assert_near(vec3_distance(tip_of(hair, 33), tumble(arc(root, frame - 1, 1), frame)), 0,
                    0.004);
    }
}
END_TEST

START_TEST(mismatched_guides_are_an_error) {
    mane_graph *graph =
        load_nodes("",
                   "%s %s 'a': {'op': 'adopt_guides', 'inputs': {'hair': 'one', 'guides': 'one', "
                   "'rest_guides': 'two'}}",
                   strands_node((strand_file){"one", upright_hair, 4, 5, .frames = 0}),
                   strands_node((strand_file){"two", upright_hair, _i ? 4 : 3, 7, .frames = 0}));
    assert_contains(evaluate_error(graph, "a", 1), _i ? "guide 0 has 5 points, but 7 in rest_guides"
                                                      : "4 strands and rest_guides 3");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, hair_bends_as_its_guides_do, 0, 2);
    tcase_add_loop_test(tests, nothing_blends_across_parts, 1, 4);
    tcase_add_loop_test(tests, mismatched_guides_are_an_error, 0, 2);
    tcase_add_test(tests, short_hair_follows_the_first_part_of_an_uneven_guide);
    tcase_add_test(tests, curls_keep_their_volume);
    tcase_add_test(tests, guide_count_sets_how_many_blend);
    tcase_add_test(tests, nothing_is_borrowed_from_the_far_side_of_an_ear);
    tcase_add_test(tests, hair_stretches_only_on_request);
    tcase_add_test(tests, guides_carry_hair_that_has_no_skin);
}
