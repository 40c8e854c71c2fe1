/* Each parameter's effect, on rings of upright strands around upright centres. */
#include "groom.h"

enum { RING = 16, CLUMPS = 24, STRANDS = RING * CLUMPS, POINTS = 9, MIDDLE = 4, TIP = 8 };
#define SPACING 10.0f
#define LENGTH 8.0f

static vec3 centre_shape(int strand, float u, int frame) {
    (void)frame;
    return (vec3){SPACING * (float)strand, LENGTH * u, 0};
}

static vec3 ring_shape(int strand, float u, int frame) {
    double angle = FULL_TURN * (strand % RING) / RING;
    return vec3_add(centre_shape(strand / RING, u, frame),
                    (vec3){(float)cos(angle), 0, (float)sin(angle)});
}

static mane_graph *rings(strand_shape *centres, int centre_points) {
    return load_nodes(
        "",
        "%s %s 'c': {'op': 'clumping', 'inputs': {'hair': 'hair', 'clumps': 'centres'},"
        "'params': {'maintain_length': false}}",
        strands_node((strand_file){"hair", ring_shape, STRANDS, POINTS, .mask = odd_strands}),
        strands_node((strand_file){"centres", centres, CLUMPS, centre_points, .frames = 0}));
}

static const mane_value *clumped(const char *overrides) {
    return result_with(rings(centre_shape, POINTS), "c", overrides);
}

static vec3 offset_of(const mane_value *hair, size_t strand, size_t point) {
    size_t clump = strand / RING;
    vec3 p = strand_of(hair, strand)[point];
    return (vec3){p.x - SPACING * (float)clump, 0, p.z};
}

static double radius_of(const mane_value *hair, size_t strand, size_t point) {
    return vec3_length(offset_of(hair, strand, point));
}

/* The ellipse that a ring has become, from its second moments. */
typedef struct section {
    double wide, narrow, turns; /* half axes, and the direction of the wide one */
} section;

static section section_of(const mane_value *hair, size_t clump, size_t point) {
    double xx = 0;
    double zz = 0;
    double xz = 0;
    for (size_t k = 0; k < RING; k++) {
        vec3 offset = offset_of(hair, clump * RING + k, point);
        xx += 2.0 * offset.x * offset.x / RING;
        zz += 2.0 * offset.z * offset.z / RING;
        xz += 2.0 * offset.x * offset.z / RING;
    }
    double half_gap = hypot((xx - zz) / 2, xz);
    return (section){sqrt((xx + zz) / 2 + half_gap), sqrt(fmax((xx + zz) / 2 - half_gap, 0)),
                     atan2(-2 * xz, xx - zz) / 2 / FULL_TURN};
}

/* How far a strand has gone round its centre, anticlockwise seen from the tip. */
static double turns_of(const mane_value *hair, size_t strand, size_t point) {
    vec3 root = offset_of(hair, strand, 0);
    vec3 there = offset_of(hair, strand, point);
    return atan2f(vec3_cross(root, there).y, vec3_dot(root, there)) / FULL_TURN;
}

/* The values lie in the range and cover most of it. */
static void assert_spread(const double *values, size_t count, double low, double high) {
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        least = fmin(least, values[i]);
        most = fmax(most, values[i]);
    }
    ck_assert_msg(least > low - 1e-3 && most < high + 1e-3 && most - least > 0.7 * (high - low),
                  "values span %g to %g", least, most);
}

static const struct {
    const char *overrides;
    double middle, tip; /* radii; the roots' is 1 */
} pulls[] = {
    {"", 0.5, 0},
    {"c.weight=0.5", 0.75, 0.5},
    {"c.weight_curve=[[0, 0], [0.5, 0], [1, 0.5]]", 1, 0.5},
    {"c.weight_curve=[[0, 0.25]]", 0.875, 0.75},
    {"c.attraction=0.25", 0.875, 0.75},
    {"c.attraction=-1", 1.5, 2},
    {"c.base_attraction=1", 0, 0},
    {"c.base_attraction=1; c.tip_attraction=0", 0.5, 1},
    {"c.tip_attraction=0.4", 0.8, 0.6},
    {"c.attraction_bias=0.8", 0.2, 0},
    {"c.attraction_bias=0.1", 0.9, 0},
    {"c.rotation=0.3; c.opposing_attraction=-1", 0.5, 0},
};

START_TEST(the_pull_follows_its_parameters) {
    const mane_value *hair = clumped(pulls[_i].overrides);
    for (size_t strand = 0; strand < STRANDS; strand += 37) {
        assert_near(radius_of(hair, strand, 0), 1, 1e-4);
        assert_near(radius_of(hair, strand, MIDDLE), pulls[_i].middle, 1e-4);
        assert_near(radius_of(hair, strand, TIP), pulls[_i].tip, 1e-4);
        assert_near(strand_of(hair, strand)[MIDDLE].y, LENGTH / 2, 1e-4);
    }
}
END_TEST

START_TEST(no_weight_returns_the_input) {
    mane_graph *graph = rings(centre_shape, POINTS);
    const mane_value *input = evaluate(graph, "hair", 1);
    const mane_value *masked = result_with(
        graph, "c", "c.weight_channel=mask; c.maintain_length=true; c.twist=1; c.flatness=0.5");
    for (size_t strand = 0; strand < RING; strand++) {
        double move = vec3_distance(tip_of(masked, strand), tip_of(input, strand));
        ck_assert(strand % 2 ? move > 0.5 : move == 0);
    }
    ck_assert(largest_move(result_with(graph, "c", "c.weight=0"), input) == 0);
}
END_TEST

START_TEST(weight_is_lost_by_strand_or_by_clump) {
    const mane_value *by_strand = clumped("c.weight_random=0.6");
    const mane_value *by_clump = clumped("c.clump_weight_random=0.6");
    double radii[CLUMPS];
    for (size_t strand = 0; strand < RING; strand++) {
        radii[strand] = radius_of(by_strand, strand, TIP);
    }
    assert_spread(radii, RING, 0, 0.6);
    for (size_t clump = 0; clump < CLUMPS; clump++) {
        radii[clump] = radius_of(by_clump, clump * RING, TIP);
        assert_near(radius_of(by_clump, clump * RING + 5, TIP), radii[clump], 1e-4);
    }
    assert_spread(radii, CLUMPS, 0, 0.6);
    ck_assert(largest_move(by_strand, clumped("c.weight_random=0.6; c.seed=1")) > 0.3);
}
END_TEST

START_TEST(flatness_squashes_one_axis) {
    section flat = section_of(clumped("c.flatness=0.75"), 3, MIDDLE);
    assert_near(flat.wide, 0.5, 1e-3);
    assert_near(flat.narrow, 0.125, 1e-3);
    const mane_value *varied = clumped("c.attraction=0; c.flatness=1; c.flatness_random=0.5");
    double narrow[CLUMPS];
    for (size_t clump = 0; clump < CLUMPS; clump++) {
        narrow[clump] = section_of(varied, clump, TIP).narrow;
    }
    assert_spread(narrow, CLUMPS, 0, 0.5);
}
END_TEST

START_TEST(opposing_attraction_acts_across_the_flattening_axis) {
    section opposed = section_of(
        clumped("c.attraction=0.5; c.enable_opposing_attraction=true; c.opposing_attraction=-0.5"),
        3, TIP);
    assert_near(opposed.narrow, 0.5, 1e-3);
    assert_near(opposed.wide, 1.5, 1e-3);
    section flat = section_of(clumped("c.flatness=0.5"), 3, MIDDLE);
    assert_near(remainder(opposed.turns - flat.turns, 0.5), 0, 1e-3);
}
END_TEST

START_TEST(rotation_turns_the_flattening_axis) {
    const mane_value *plain = clumped("c.flatness=0.9");
    const mane_value *turned = clumped("c.flatness=0.9; c.rotation=0.2");
    const mane_value *varied = clumped("c.flatness=0.9; c.rotation=0.2; c.rotation_random=0.5");
    double turns[CLUMPS];
    for (size_t clump = 0; clump < CLUMPS; clump++) {
        double before = section_of(plain, clump, MIDDLE).turns;
        assert_near(remainder(section_of(turned, clump, MIDDLE).turns - before, 0.5), 0.2, 1e-3);
        turns[clump] = remainder(section_of(varied, clump, MIDDLE).turns - before, 0.5);
    }
    assert_spread(turns, CLUMPS, 0.1, 0.2);
    ck_assert(largest_move(clumped("c.twist=1"), clumped("c.twist=1; c.rotation=0.3")) == 0);
}
END_TEST

START_TEST(twist_winds_strands_about_the_centre) {
    const mane_value *twisted = clumped("c.attraction=0; c.twist=0.4");
    assert_near(turns_of(twisted, 3, MIDDLE), 0.2, 1e-4);
    assert_near(turns_of(twisted, 3, TIP), 0.4, 1e-4);
    assert_near(radius_of(twisted, 3, TIP), 1, 1e-4);
    const mane_value *varied = clumped("c.attraction=0; c.twist=0.4; c.twist_random=0.5");
    double turns[CLUMPS];
    for (size_t clump = 0; clump < CLUMPS; clump++) {
        turns[clump] = turns_of(varied, clump * RING, TIP);
        assert_near(turns_of(varied, clump * RING + 7, TIP), turns[clump], 1e-4);
    }
    assert_spread(turns, CLUMPS, 0.2, 0.4);
}
END_TEST

static vec3 leaning_centre(int strand, float u, int frame) {
    return vec3_add(centre_shape(strand, u, frame), (vec3){0, 0, 6 * u * u});
}

START_TEST(maintain_length_keeps_every_segment) {
    mane_graph *graph = rings(leaning_centre, 5);
    const mane_value *input = evaluate(graph, "hair", 1);
    ck_assert(length_of(evaluate(graph, "c", 1), 0) > 1.1 * LENGTH);
    const mane_value *kept =
        result_with(graph, "c", "c.maintain_length=true; c.twist=1; c.flatness=0.5");
    assert_same_segment_lengths(input, kept, 1e-4);
    assert_same_roots(input, kept);
    ck_assert(tip_of(kept, 0).z > 3);
}
END_TEST

/* The first segment is too short to reach the centre, so the next ones must make up for it. */
START_TEST(strands_that_keep_their_length_still_close_at_the_base) {
    const mane_value *hair = clumped("c.maintain_length=true; c.base_attraction=1");
    for (size_t strand = 0; strand < RING; strand++) {
        assert_near(radius_of(hair, strand, MIDDLE), 0, 0.1);
        assert_near(length_of(hair, strand), LENGTH, 1e-4);
    }
}
END_TEST

static vec3 uneven_centre(int strand, float u, int frame) {
    float along = 8 * (strand % 2 ? u * u : 1 - (1 - u) * (1 - u));
    float corner = strand % 2 ? 2 : 6;
    return vec3_add(centre_shape(strand, 0, frame),
                    (vec3){0, fminf(along, corner), fmaxf(along - corner, 0)});
}

START_TEST(strands_reach_the_same_share_of_an_uneven_centre) {
    const mane_value *hair = result_with(rings(uneven_centre, 33), "c", "c.base_attraction=1");
    for (size_t i = 1; i < POINTS; i++) {
        assert_at(strand_of(hair, 2)[i], 0, fmin((double)i, 6), fmax((double)i - 6, 0), 1e-4);
        assert_at(strand_of(hair, RING)[i], SPACING, fmin((double)i, 2), fmax((double)i - 2, 0),
                  1e-4);
    }
}
END_TEST

static vec3 short_or_long_centre(int strand, float u, int frame) {
    return centre_shape(strand, u * (strand % 2 ? 2 : 0.5f), frame);
}

START_TEST(longer_strands_conform) {
    mane_graph *graph = rings(short_or_long_centre, POINTS);
    assert_near(length_of(result_with(graph, "c", "c.maintain_length=true"), 0), LENGTH, 1e-4);
    const mane_value *hair = result_with(graph, "c", "c.length_handling=conform_if_longer");
    assert_near(length_of(hair, 0), LENGTH / 2, 1e-4);
    assert_near(length_of(hair, RING), LENGTH, 1e-4);
    assert_near(length_of(result_with(graph, "c", "c.weight=0"), 0), LENGTH / 2, 1e-4);
    assert_near(length_of(result_with(graph, "c", "c.obey_weight=true"), 0), LENGTH, 1e-4);
    assert_near(length_of(result_with(graph, "c", "c.weight=0.5"), 0), 0.75 * LENGTH, 1e-4);
    assert_near(length_of(result_with(graph, "c", "c.weight=1; c.fly_away=1"), 0), LENGTH, 1e-4);
}
END_TEST

START_TEST(flat_clumps_lie_on_the_skin) {
    mane_graph *graph = load_nodes(
        "",
        "'skin': {'op': 'primitive', 'params': {'shape': 'plane', 'size': 2}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'skin'}, 'params': {'count': 50}},"
        "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}},"
        "'combed': {'op': 'comb', 'inputs': {'hair': 'hair'}, 'params': {'direction': [1, 1, 0]}},"
        "'c': {'op': 'clumping', 'inputs': {'hair': 'combed'}, 'params': {'clump_radius': 9,"
        "'attraction': 0, 'flatness': 1, 'maintain_length': false}}");
    const mane_value *before = evaluate(graph, "combed", 1);
    const mane_value *after = evaluate(graph, "c", 1);
    for (size_t strand = 0; strand < 50; strand++) {
        vec3 apart = vec3_sub(tip_of(after, strand), tip_of(after, 0));
        assert_near(apart.x - apart.y, 0, 1e-3);
        assert_near(tip_of(after, strand).z, tip_of(before, strand).z, 1e-3);
    }
}
END_TEST

START_TEST(a_long_strand_runs_on_along_its_centre) {
    const char *pattern = "{'type': 'curves', 'offsets': [0, 5], 'point': {'P': %s}}";
    write_json("centre.json", format(pattern, "[[0,0,0],[0,1,0],[0,2,0],[0,3,0],[0,5,0]]"));
    write_json("strand.json", format(pattern, "[[1,0,0],[1,2.5,0],[1,5,0],[1,7.5,0],[1,10,0]]"));
    mane_graph *graph =
        load_nodes("", "'c': {'op': 'read_curves', 'params': {'path': 'centre.json'}},"
                       "'f': {'op': 'read_curves', 'params': {'path': 'strand.json'}},"
                       "'o': {'op': 'clumping', 'inputs': {'hair': 'f', 'clumps': 'c'}}");
    vec3 tip = points_of(evaluate(graph, "o", 1))[4];
    assert_near(tip.x, 0, 0.02); /* the segment that spans the bend cuts its corner */
    assert_near(tip.y, 5 + 10 - sqrt(26), 0.01);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_long_strand_runs_on_along_its_centre);
    tcase_add_loop_test(tests, the_pull_follows_its_parameters, 0, MANE_COUNT(pulls));
    tcase_add_test(tests, no_weight_returns_the_input);
    tcase_add_test(tests, weight_is_lost_by_strand_or_by_clump);
    tcase_add_test(tests, flatness_squashes_one_axis);
    tcase_add_test(tests, opposing_attraction_acts_across_the_flattening_axis);
    tcase_add_test(tests, rotation_turns_the_flattening_axis);
    tcase_add_test(tests, twist_winds_strands_about_the_centre);
    tcase_add_test(tests, maintain_length_keeps_every_segment);
    tcase_add_test(tests, strands_reach_the_same_share_of_an_uneven_centre);
    tcase_add_test(tests, strands_that_keep_their_length_still_close_at_the_base);
    tcase_add_test(tests, longer_strands_conform);
    tcase_add_test(tests, flat_clumps_lie_on_the_skin);
}
