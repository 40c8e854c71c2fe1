/* gravity, curl, frizz and width, on level strands that run along x. */
#include "groom.h"

enum { STRANDS = 200, POINTS = 81, TIP = POINTS - 1 };
#define LENGTH 20.0f

static vec3 level(int strand, float u, int frame) {
    (void)frame;
    return (vec3){LENGTH * u, 0, 0.01f * (float)strand};
}

static mane_graph *styled(const char *op) {
    return load_nodes(
        "'frames': [1, 3]", "%s 's': {'op': '%s', 'inputs': {'hair': 'hair'}}",
        strands_node((strand_file){"hair", level, STRANDS, POINTS, .mask = odd_strands}), op);
}

static vec3 shift_of(const mane_value *hair, size_t strand, size_t point) {
    return vec3_sub(strand_of(hair, strand)[point], level((int)strand, (float)point / TIP, 1));
}

START_TEST(gravity_sinks_the_tip_by_its_force) {
    mane_graph *graph = styled("gravity");
    const mane_value *drooped = evaluate(graph, "s", 1);
    assert_at(shift_of(drooped, 0, TIP), 0, -1, 0, 0.04);
    assert_near(shift_of(drooped, 0, TIP / 2).y, -0.25, 0.001);
    assert_near(shift_of(result_with(graph, "s", "s.direction=[0, 0, 7]"), 0, TIP).z, 1, 0.01);
    const mane_value *mapped =
        result_with(graph, "s", "s.force_channel=mask; s.force_curve=[[0.5, 0], [1, 0.5]]");
    assert_at(shift_of(mapped, 0, TIP), 0, 0, 0, 0);
    assert_at(shift_of(mapped, 1, TIP / 2), 0, 0, 0, 1e-6);
    assert_near(shift_of(mapped, 1, TIP).z, 0.5, 0.01);
}
END_TEST

START_TEST(strong_gravity_hangs_strands_without_stretching_or_flipping) {
    mane_graph *graph = styled("gravity");
    const mane_value *hanging = result_with(graph, "s", "s.force=1e5");
    assert_at(tip_of(hanging, 0), 0, -LENGTH, 0, 0.05);
    assert_same_segment_lengths(hanging, evaluate(graph, "hair", 1), 1e-5);
    const mane_value *left = result_with(graph, "s", "s.force=40; s.direction=[-1, 0, 0.001]");
    ck_assert(largest_move(left, result_with(graph, "s", "s.direction=[-1, 0, -0.001]")) < 1);
}
END_TEST

/* Anticlockwise about x, from the root to the tip. */
static double winding_of(const mane_value *hair, size_t strand) {
    double turns = 0;
    for (size_t i = 2; i < POINTS; i++) {
        vec3 a = shift_of(hair, strand, i - 1);
        vec3 b = shift_of(hair, strand, i);
        turns += atan2f(vec3_cross(a, b).x, vec3_dot(a, b)) / FULL_TURN;
    }
    return turns * TIP / (TIP - 1);
}

START_TEST(curl_makes_helices) {
    mane_graph *graph = styled("curl");
    const mane_value *curled = result_with(graph, "s", "s.radius=0.7; s.wavelength=4");
    assert_near(winding_of(curled, 3), 5, 1e-3);
    assert_near(vec3_length(shift_of(curled, 3, 10)), 0.7 * 0.75, 1e-4);
    assert_near(vec3_length(shift_of(curled, 3, 33)), 0.7, 1e-4);
    assert_near(shift_of(curled, 3, 33).x, 0, 1e-4);
    assert_near(winding_of(result_with(graph, "s", "s.handedness=left"), 3), -5, 1e-3);
    assert_near(vec3_length(shift_of(result_with(graph, "s", "s.root_ease=0"), 3, 1)), 0.7, 1e-4);
    const mane_value *mapped =
        result_with(graph, "s", "s.radius_channel=mask; s.radius_curve=[[0, 1], [1, 0]]");
    assert_near(vec3_length(shift_of(mapped, 2, 40)), 0, 0);
    assert_near(vec3_length(shift_of(mapped, 3, 40)), 0.35, 1e-4);
    const mane_value *wave = result_with(graph, "s", "s.flatness=1");
    assert_near(vec3_length(vec3_cross(shift_of(wave, 3, 11), shift_of(wave, 3, 14))), 0, 1e-5);
    assert_same_segment_lengths(result_with(graph, "s", "s.maintain_length=true"),
                                evaluate(graph, "hair", 1), 1e-5);
    ck_assert_str_eq(messages(), "");
    result_with(graph, "s", "s.wavelength=0.5");
    assert_contains(messages(), "add points with `detail`");
}
END_TEST

START_TEST(a_curl_that_keeps_its_length_keeps_its_radius) {
    const mane_value *curled =
        result_with(styled("curl"), "s",
                    "s.radius=1; s.wavelength=6.283; s.root_ease=0.1; s.maintain_length=true");
    for (size_t i = 20; i < POINTS; i++) {
        vec3 point = strand_of(curled, 0)[i];
        assert_near(hypotf(point.y, point.z), 1, 0.08);
    }
    assert_near(tip_of(curled, 0).x, LENGTH / sqrt(2), 0.3);
}
END_TEST

START_TEST(curls_vary_at_random) {
    mane_graph *graph = styled("curl");
    const mane_value *varied =
        result_with(graph, "s", "s.radius_random=0.4; s.wavelength_random=1; s.wavelength=4");
    double radius = 0;
    double wavelength = 0;
    vec3 mean = {0, 0, 0};
    for (size_t strand = 0; strand < STRANDS; strand++) {
        radius += vec3_length(shift_of(varied, strand, TIP)) / STRANDS;
        wavelength += LENGTH / winding_of(varied, strand) / STRANDS;
        mean = vec3_add_scaled(mean, shift_of(varied, strand, 20), 1.0f / STRANDS);
    }
    assert_near(radius, 0.4, 0.015);
    assert_near(wavelength, 6, 0.25);
    assert_at(mean, 0, 0, 0, 0.08);
    ck_assert(largest_move(varied, result_with(graph, "s", "s.seed=1")) > 0.5);
    const mane_value *in_step =
        result_with(graph, "s", "s.radius_random=0; s.wavelength_random=0; s.phase_random=0");
    assert_near(vec3_distance(shift_of(in_step, 0, 50), shift_of(in_step, 9, 50)), 0, 1e-5);
}
END_TEST

/* The mean product of the shifts of points this many strands and points apart. */
static double covariance(const mane_value *hair, size_t strands_apart, size_t points_apart) {
    double sum = 0;
    for (size_t strand = 0; strand < 190; strand++) {
        for (size_t i = 20; i < 70; i++) {
            sum += vec3_dot(shift_of(hair, strand, i),
                            shift_of(hair, strand + strands_apart, i + points_apart));
        }
    }
    return sum / (190 * 50);
}

static double correlation(const mane_value *hair, size_t strands_apart, size_t points_apart) {
    return covariance(hair, strands_apart, points_apart) / covariance(hair, 0, 0);
}

/* Level strands lie in one plane of the noise's lattice; these cut across it. */
static vec3 slanted(int strand, float u, int frame) {
    (void)frame;
    return (vec3){LENGTH * u, 0.37f * (float)strand + 7 * u, 0.61f * (float)strand + 3 * u};
}

/* The factor is that of the first release, and grooms depend on it for their look. */
START_TEST(the_rms_shift_is_seven_eighths_of_the_amount_at_any_coherence) {
    mane_graph *graph = load_nodes(
        "", "%s 's': {'op': 'frizz', 'inputs': {'hair': 'hair'}}",
        strands_node((strand_file){"hair", slanted, STRANDS, POINTS, .mask = odd_strands}));
    const vec3 *rest = points_of(evaluate(graph, "hair", 1));
    const char *params = "s.amount=0.3; s.maintain_length=false; s.root_ease=0; s.scale=0.5";
    const vec3 *P = points_of(
        result_with(graph, "s", format("%s; s.seed=%d; s.coherence=%g", params, _i, _i / 2.0)));
    double sum = 0;
    for (size_t i = 0; i < (size_t)STRANDS * POINTS; i++) {
        sum += pow(vec3_distance(P[i], rest[i]), 2);
    }
    assert_near(sqrt(sum / (STRANDS * TIP)) / 0.3, 0.875, 0.02);
}
END_TEST

START_TEST(frizz_has_the_grain_asked_for) {
    mane_graph *graph = styled("frizz");
    assert_same_segment_lengths(evaluate(graph, "s", 1), evaluate(graph, "hair", 1), 1e-5);
    const mane_value *own = result_with(graph, "s", "s.amount=0.3; s.maintain_length=false");
    assert_near(correlation(own, 1, 0), 0, 0.1);
    ck_assert(correlation(own, 0, 1) > 0.85 && correlation(own, 0, 8) < 0.2);
    ck_assert(largest_move(own, result_with(graph, "s", "s.seed=1")) > 0.3);
    ck_assert(correlation(result_with(graph, "s", "s.scale=20"), 0, 8) > 0.85);
    ck_assert(correlation(result_with(graph, "s", "s.scale=2; s.coherence=1"), 1, 0) > 0.99);
    const mane_value *eased = result_with(graph, "s", "s.amount_channel=mask");
    const mane_value *abrupt = result_with(graph, "s", "s.root_ease=0; s.amount_curve=[[0, 2]]");
    assert_near(vec3_length(shift_of(eased, 1, 10)) / vec3_length(shift_of(abrupt, 1, 10)), 0.375,
                1e-3);
    assert_at(shift_of(abrupt, 2, 10), 0, 0, 0, 0);
}
END_TEST

/* The Kolmogorov-Smirnov distance of some samples from the uniform distribution on [0, 1]. */
static double distance_from_uniform(const double *samples, size_t count) {
    double distance = 0;
    for (size_t i = 0; i < count; i++) {
        double rank = 0;
        for (size_t k = 0; k < count; k++) {
            rank += samples[k] <= samples[i];
        }
        distance = fmax(distance, fabs(rank / (double)count - samples[i]));
    }
    return distance;
}

/* Each strand is a stray with the chance `stray_share`, and a stray's tip moves further by a factor
 * that is uniform from 1 to `stray_amount`. Each limit fails by chance once in 10,000 or less. */
START_TEST(a_share_of_strands_strays) {
    enum { SEEDS = 50, TRIALS = SEEDS * STRANDS };
    const double share = 0.25;
    const double amount = 6;
    mane_graph *graph = styled("frizz");
    set_param(graph, "s.maintain_length=false");
    set_param(graph, "s.stray_amount=%g", amount);
    double *excess = test_alloc(TRIALS, sizeof *excess); /* 1 at `stray_amount` */
    size_t strays = 0;
    double most = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        const mane_value *tame =
            result_with(graph, "s", format("s.seed=%d; s.stray_share=0", seed));
        const mane_value *wild = result_with(graph, "s", format("s.stray_share=%g", share));
        for (size_t strand = 0; strand < STRANDS; strand++) {
            double factor =
                vec3_length(shift_of(wild, strand, TIP)) / vec3_length(shift_of(tame, strand, TIP));
            assert_quietly(factor >= 1, "strand %zu moves less, by %g", strand, factor);
            excess[strays] = (factor - 1) / (amount - 1);
            most = fmax(most, excess[strays]);
            strays += factor > 1;
        }
    }
    double count = (double)strays;
    assert_near(count / TRIALS, share, 4 * sqrt(share * (1 - share) / TRIALS));
    ck_assert_double_lt(distance_from_uniform(excess, strays), 2.3 / sqrt(count));
    ck_assert_double_lt(most, 1.001);
    ck_assert_double_gt(most, 1 - 10 / count);
    ck_assert_uint_eq(stats_of(graph, "s")->bound, SEEDS);
}
END_TEST

START_TEST(points_that_overflow_are_reported) {
    mane_graph *graph = styled("frizz");
    set_param(graph, "s.maintain_length=false");
    set_param(graph, "s.amount=1e9");
    set_param(graph, "s.amount_curve=[[0, 1e35]]");
    assert_contains(evaluate_error(graph, "s", 1), "in strand 0");
}
END_TEST

static const float *widths_with(mane_graph *graph, const char *overrides) {
    return floats_of(result_with(graph, "s", overrides), "point", "width");
}

START_TEST(width_tapers) {
    mane_graph *graph = styled("width");
    const float *width = widths_with(graph, "s.width=2; s.taper=0.8; s.taper_start=0.5");
    assert_near(width[40], 2, 1e-5);
    assert_near(width[60], 1.2, 1e-5);
    assert_near(width[TIP], 0.4, 1e-5);
    width = widths_with(graph, "s.taper=0; s.width_curve=[[0, 0], [1, 1]]; s.width_channel=mask");
    assert_near(width[20], 0, 0);
    assert_near(width[POINTS + 20], 0.5, 1e-5);
    width = widths_with(graph, "s.width_random=0.5");
    double mean = 0;
    for (size_t strand = 1; strand < STRANDS; strand += 2) {
        mean += width[strand * POINTS + TIP] * 2.0 / STRANDS;
    }
    assert_near(mean, 1.5, 0.1);
    ck_assert(widths_with(graph, "s.seed=1")[POINTS + TIP] != width[POINTS + TIP]);
}
END_TEST

START_TEST(width_can_be_keyed) {
    mane_graph *graph = styled("width");
    set_param(graph, "s.width={'keys': [[1, 0], [3, 4]]}");
    assert_near(floats_of(evaluate(graph, "s", 2), "point", "width")[5], 2, 1e-6);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, gravity_sinks_the_tip_by_its_force);
    tcase_add_test(tests, strong_gravity_hangs_strands_without_stretching_or_flipping);
    tcase_add_test(tests, curl_makes_helices);
    tcase_add_test(tests, a_curl_that_keeps_its_length_keeps_its_radius);
    tcase_add_test(tests, curls_vary_at_random);
    tcase_add_loop_test(tests, the_rms_shift_is_seven_eighths_of_the_amount_at_any_coherence, 0, 3);
    tcase_add_test(tests, frizz_has_the_grain_asked_for);
    tcase_add_test(tests, a_share_of_strands_strays);
    tcase_add_test(tests, points_that_overflow_are_reported);
    tcase_add_test(tests, width_tapers);
    tcase_add_test(tests, width_can_be_keyed);
}
