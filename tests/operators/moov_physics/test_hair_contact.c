/* Contact between strands. */
#include "scenes.h"

#include "math/portable_math.h"

#ifdef __SANITIZE_ADDRESS__
#define RESTING_SOLVERS 0
#else
#define RESTING_SOLVERS SOLVER_COUNT
#endif

#define LOOSE "'collide_with_hair': true, 'root_vertex_count': 0, 'pin_channel': 'pin',"

/* Pinned rails along x, and a loose strand across them, last. */
static groom *rails(int count, float height) {
    groom *hair = new_groom();
    for (int i = 0; i < count; i++) {
        float z = 4.4f * (float)i / (float)(count - 1) - 2.2f;
        add_pinned_strand(hair, (vec3){-10.3f, 0, z}, (vec3){49.7f, 0, z}, 31);
    }
    add_strand(hair, (vec3){0, height, -4}, (vec3){0, height, 4}, 8);
    return hair;
}

static double mean_x_of_last(mane_graph *graph, const groom *hair, double frame) {
    const vec3 *P = points_at(graph, frame) + hair->point_count - 8;
    double sum = 0;
    for (size_t i = 0; i < 8; i++) {
        sum += P[i].x;
    }
    return sum / 8;
}

/* Statics, for the loose strand at rest on two rails: they share its weight by the lever rule. Each
 * end point has half the mass of an inner one, so the strand weighs 7 inner points. A load is given
 * in weights of the contact's lightest point, which doubles it on an end segment. */
static void assert_lever_rule(mane_graph *graph, const groom *hair, double frame) {
    const vec3 *P = points_at(graph, frame) + hair->point_count - 8;
    double centre_of_mass = 0;
    for (size_t i = 0; i < 7; i++) {
        centre_of_mass += (P[i].z + P[i + 1].z) / 14;
    }
    const mane_value *contacts = evaluate(graph, "sim.contacts", frame);
    ck_assert_uint_eq(element_count_of(contacts), 2);
    for (size_t i = 0; i < 2; i++) {
        bool swapped = points_of(contacts)[0].z > points_of(contacts)[2].z;
        double rail = i != swapped ? 2.2 : -2.2;
        double lightest = rail < P[1].z || rail > P[6].z ? 0.5 : 1;
        assert_near(points_of(contacts)[2 * i].z, rail, 0.005);
        assert_near(floats_of(contacts, "curve", "load")[i] * lightest,
                    7 * (rail + centre_of_mass) / (2 * rail), 0.03);
    }
}

START_TEST(two_rails_share_a_strands_weight_by_the_lever_rule) {
    static const float shifts[] = {0, 0.3f, 0.8f, -1.4f};
    for (size_t i = 0; i < MANE_COUNT(shifts); i++) {
        groom *hair = rails(2, 0.2f);
        for (size_t point = hair->point_count - 8; point < hair->point_count; point++) {
            hair->P[point].z += shifts[i];
        }
        assert_lever_rule(simulate(hair, _i, LOOSE "'bending_stiffness': 100"), hair, 25);
    }
}
END_TEST

START_TEST(a_dropped_strand_is_caught_between_points) {
    groom *hair = rails(2, 40);
    mane_graph *graph =
        simulate(hair, _i, LOOSE "'bending_stiffness': 100, 'collide_with_hair_radius': 0.05");
    assert_lever_rule(graph, hair, 49);
    const mane_value *contacts = evaluate(graph, "sim.contacts", 49);
    assert_near(points_of(contacts)[0].y + points_of(contacts)[1].y, 0.1, 0.005);
    set_param(graph, "sim.collide_with_hair=false");
    ck_assert_float_lt(tip_at(graph, 25).y, -50);
}
END_TEST

/* A strand's winding angle, in turns, about a line along x. Crossing the line changes it by 1. */
static double turns_about(const vec3 *P, size_t count, float z) {
    double angle = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        vec3 a = {0, P[i].y, P[i].z - z};
        vec3 b = {0, P[i + 1].y, P[i + 1].z - z};
        angle += atan2f(vec3_cross(a, b).x, vec3_dot(a, b));
    }
    return angle / (2 * PI);
}

START_TEST(long_strands_that_fall_hard_hang_over_a_rail) {
    for (size_t i = 0; i < 6; i++) {
        size_t count = (size_t)8 << i % 3;
        groom *hair = new_groom();
        add_pinned_strand(hair, (vec3){-60, 0, 0}, (vec3){60, 0, 0}, 60);
        for (int k = 0; k < 15; k++) {
            float x = 8 * (float)(k - 7);
            float y = 4 * (float)(k + 1);
            add_strand(hair, (vec3){x, y, -15.2f}, (vec3){x, y, 14.8f}, count);
        }
        mane_graph *graph =
            simulate(hair, _i, i < 3 ? LOOSE : LOOSE "'collide_with_hair_radius': 0.02");
        for (int frame = 2; frame <= 13; frame++) {
            assert_near(stretch_at(graph, hair, frame), 0, 0.03);
        }
        const vec3 *P = points_at(graph, 13);
        for (size_t strand = 1; strand < hair->strand_count; strand++) {
            assert_quietly(turns_about(P + hair->offsets[strand], count, 0) > 0.25,
                           "case %zu: strand %zu went through", i, strand);
        }
    }
}
END_TEST

START_TEST(one_long_segment_bears_many_strands) {
    groom *hair = new_groom();
    for (int i = 0; i < 6; i++) {
        float z = 0.6f * (float)i - 1.5f;
        add_pinned_strand(hair, (vec3){-32, 0, z}, (vec3){32, 0, z}, 2);
    }
    for (int i = 0; i < 120; i++) {
        add_strand(hair, (vec3){0.5f * (float)i - 30, 1, -3}, (vec3){0.5f * (float)i - 30, 1, 3},
                   4);
    }
    const vec3 *P = points_at(simulate(hair, _i, LOOSE), 12);
    for (size_t strand = 6; strand < hair->strand_count; strand++) {
        assert_near(P[hair->offsets[strand] + 1].y, 0.2, 0.01);
    }
}
END_TEST

START_TEST(friction_is_coulombs_at_any_substep_count) {
    static const struct {
        double degrees, holds, slides;
    } slopes[] = {{25, 0.52, 0.42}, {45, 1.1, 0.9}};
    static const int substeps[] = {10, 50, 100};
    for (size_t i = 0; i < 12; i++) {
        groom *hair = rails(i < 6 ? 2 : 5, 0.2f);
        double angle = slopes[i % 2].degrees * PI / 180;
        mane_graph *graph = simulate(hair, _i, LOOSE "'drag': 0");
        set_param(graph, "sim.substep_count=%d", substeps[i / 2 % 3]);
        set_param(graph, "sim.gravity=[%g, %g, 0]", GRAVITY * sin(angle), -GRAVITY * cos(angle));
        set_param(graph, "sim.hair_friction_coefficient=%g", slopes[i % 2].holds);
        double crept = mean_x_of_last(graph, hair, 25) - mean_x_of_last(graph, hair, 13);
        set_param(graph, "sim.hair_friction_coefficient=%g", slopes[i % 2].slides);
        double theory = GRAVITY * (sin(angle) - slopes[i % 2].slides * cos(angle)) / 2;
        double slid = mean_x_of_last(graph, hair, 25) / theory;
        ck_assert_msg(fabs(crept) < 0.002 && fabs(slid - 1) < 0.03,
                      "case %zu: crept %g cm, slid %g of the way", i, crept, slid);
    }
}
END_TEST

START_TEST(friction_that_is_not_position_based_only_slows) {
    /* It acts for each contact, so the strand keeps two: it stays within a segment of each rail. */
    groom *hair = rails(2, 0.2f);
    mane_graph *graph = simulate(
        hair, _i,
        LOOSE "'gravity': [40, -981, 0], 'drag': 0, 'position_based_hair_friction': false");
    double first = mean_x_of_last(graph, hair, 25) - mean_x_of_last(graph, hair, 13);
    double second = mean_x_of_last(graph, hair, 37) - mean_x_of_last(graph, hair, 25);
    ck_assert_msg(first > 0.2 && first < 5, "it slid %g cm, then %g", first, second);
    assert_near(second / first, 1, 0.02);
}
END_TEST

/* Layers of strands, each across the one below, dropped from a little apart. */
static groom *pile(int layers, int side) {
    groom *hair = new_groom();
    float half = 0.6f * (float)side;
    for (int i = 0; i < layers * side; i++) {
        int layer = i / side;
        float across = 1.2f * (float)(i % side) - half + 0.75f;
        float y = 0.1f + 0.3f * (float)layer;
        add_strand(hair, layer % 2 ? (vec3){-half, y, across} : (vec3){across, y, -half},
                   layer % 2 ? (vec3){half, y, across} : (vec3){across, y, half}, (size_t)side + 2);
    }
    return hair;
}

START_TEST(a_pile_rests_in_layers_without_jitter) {
    static const int shapes[][2] = {{4, 5}, {6, 12}};
    for (size_t i = 0; i < MANE_COUNT(shapes); i++) {
        groom *hair = pile(shapes[i][0], shapes[i][1]);
        mane_graph *graph =
            simulate_with(hair, _i, LOOSE "'particle_radius': 0.1", "'shape': 'plane', 'size': 50");
        const vec3 *P = points_at(graph, 49);
        assert_near(furthest_apart(points_at(graph, 48), P, hair->point_count), 0, 0.002);
        for (size_t strand = 0; strand < hair->strand_count; strand++) {
            size_t layer = strand / (size_t)shapes[i][1];
            assert_near(P[hair->offsets[strand] + 3].y, 0.1 + 0.2 * (double)layer, 0.01);
        }
    }
}
END_TEST

/* The pair search predicts motion from velocity, which is zero at the start of a fall. */
START_TEST(a_thin_strand_is_caught_from_any_small_height) {
    for (int mm = 1; mm <= 6; mm++) {
        mane_graph *graph =
            simulate(rails(5, 0.1f * (float)mm), _i, LOOSE "'collide_with_hair_radius': 0.005");
        const mane_value *hair = evaluate(graph, "sim", 25);
        const vec3 *middle = points_of(hair) + point_count_of(hair) - 5;
        assert_near((middle[0].y + middle[1].y) / 2, 2 * 0.005, 0.001);
    }
}
END_TEST

/* The strand lands on the rails while they are thin. */
START_TEST(strands_that_come_to_overlap_part_gently) {
    groom *hair = rails(5, 1.1f);
    size_t middle = hair->point_count - 4;
    mane_graph *graph = simulate(hair, _i, LOOSE);
    set_param(graph, "sim.collide_with_hair_radius={'keys': [[9, 0.005], [10, 0.5]]}");
    set_param(graph, "sim.gravity={'keys': [[9, [0, -981, 0]], [10, [0, 0, 0]]]}");
    assert_near(points_at(graph, 9)[middle].y, 0.01, 0.002);
    ck_assert_float_gt(points_at(graph, 12)[middle].y, 0.99f);
    for (int frame = 10; frame <= 12; frame++) {
        float rise = points_at(graph, frame)[middle].y - points_at(graph, frame - 1)[middle].y;
        ck_assert_float_lt(rise * 24, 30);
    }
}
END_TEST

START_TEST(strands_keep_the_spacing_of_the_groom_where_that_is_less) {
    static const float heights[] = {0.02f, 0.1f, 0.19f, 0.5f};
    for (size_t i = 0; i < MANE_COUNT(heights); i++) {
        groom *hair = rails(5, heights[i]);
        const vec3 *middle = points_at(simulate(hair, _i, LOOSE), 25) + hair->point_count - 5;
        assert_near((middle[0].y + middle[1].y) / 2, fminf(heights[i], 0.2f), 0.002);
    }
}
END_TEST

START_TEST(a_preserved_groom_of_overlapping_strands_stays_still) {
    groom *hair = tuft(60, 0.5f, 6);
    mane_graph *graph =
        simulate(hair, _i,
                 "'collide_with_hair': true, 'collide_with_hair_radius': 0.3, 'preserve_groom': 1,"
                 "'use_cohesion': true, 'cohesion_capture_distance': 0.5");
    assert_near(furthest_apart(points_at(graph, 12), hair->P, hair->point_count), 0, 0.002);
}
END_TEST

/* Level strands from a disc, which sag onto each other. */
static groom *lock(size_t point_count, float radius) {
    groom *hair = new_groom();
    for (int i = 0; i < 24; i++) {
        sine_cosine turn = portable_sincos_turns(0.381966 * i);
        float out = radius * sqrtf(((float)i + 0.5f) / 24);
        vec3 root = {0, out * (float)turn.cos, out * (float)turn.sin};
        add_strand(hair, root, (vec3){15, 2.5f * root.y, 0.7f * root.z}, point_count);
    }
    return hair;
}

static double move_in_frame(mane_graph *graph, const groom *hair, double frame) {
    return furthest_apart(points_at(graph, frame - 1), points_at(graph, frame), hair->point_count);
}

START_TEST(a_lock_swings_and_then_rests_however_it_is_held_together) {
    static const struct {
        float radius;
        const char *params;
    } cases[] = {{0.3f, ""},
                 {0.8f, "'use_group_holder': true"},
                 {0.8f, "'use_cohesion': true, 'cohesion_capture_distance': 0.6,"
                        "'cohesion_break_distance': 2"}};
    for (size_t i = 0; i < 2 * MANE_COUNT(cases); i++) {
        groom *hair = lock(i % 2 ? 16 : 6, cases[i / 2].radius);
        mane_graph *graph = simulate(
            hair, _i, format("'collide_with_hair': true, 'drag': 0.2, %s", cases[i / 2].params));
        ck_assert_double_gt(move_in_frame(graph, hair, 5), 0.5);
        for (int frame = 196; frame <= 200; frame++) {
            double move = move_in_frame(graph, hair, frame);
            ck_assert_msg(move < 0.01, "case %zu moves by %g cm", i, move);
        }
    }
}
END_TEST

START_TEST(woven_strands_rest) {
    groom *hair = new_groom();
    for (int i = 0; i < 10; i++) {
        int row = i / 2;
        for (int point = 0; point < 16; point++) {
            float along = 0.4f * (float)point;
            float across = 1.2f * (float)row + 0.6f;
            float y = 0.15f * (float)portable_sincos_turns((along - 0.6) / 2.4 + row / 2.0).cos;
            add_point(hair, i % 2 ? (vec3){along, y, across} : (vec3){across, -y, along});
        }
        end_strand(hair);
    }
    mane_graph *graph = simulate(hair, _i, "'collide_with_hair': true, 'drag': 0.2");
    assert_near(move_in_frame(graph, hair, 100), 0, 0.002);
}
END_TEST

START_TEST(a_fast_strand_sweeps_others_along) {
    groom *hair = new_groom();
    add_pinned_strand(hair, (vec3){-20, -30, -1.5f}, (vec3){20, -30, -1.5f}, 2);
    add_pinned_strand(hair, (vec3){-20, -30, 1.5f}, (vec3){20, -30, 1.5f}, 2);
    add_strand(hair, (vec3){0, 0, -3}, (vec3){0, 0, 3}, 4);
    mane_graph *graph = simulate(hair, _i, LOOSE "'gravity': [0, 0, 0], 'bending_stiffness': 1e4");
    set_param(graph, "hair.translate={'keys': [[1, [0, 0, 0]], [25, [0, 500, 0]]]}");
    const vec3 *P = points_at(graph, 4);
    ck_assert_float_gt(P[5].y, P[0].y);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, two_rails_share_a_strands_weight_by_the_lever_rule, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_dropped_strand_is_caught_between_points, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, long_strands_that_fall_hard_hang_over_a_rail, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, one_long_segment_bears_many_strands, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, friction_is_coulombs_at_any_substep_count, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, friction_that_is_not_position_based_only_slows, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_pile_rests_in_layers_without_jitter, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_thin_strand_is_caught_from_any_small_height, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, strands_that_come_to_overlap_part_gently, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, strands_keep_the_spacing_of_the_groom_where_that_is_less, 0,
                        SOLVER_COUNT);
    tcase_add_loop_test(tests, a_preserved_groom_of_overlapping_strands_stays_still, 0,
                        SOLVER_COUNT);
    /* Under the address sanitizer it would take minutes. */
    tcase_add_loop_test(tests, a_lock_swings_and_then_rests_however_it_is_held_together, 0,
                        RESTING_SOLVERS);
    tcase_add_loop_test(tests, woven_strands_rest, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_fast_strand_sweeps_others_along, 0, SOLVER_COUNT);
}
