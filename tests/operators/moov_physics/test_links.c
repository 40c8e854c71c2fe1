/* Cohesion and the group holder, rule by rule. */
#include "scenes.h"

#include "math/random.h"

#define COHESION "'use_cohesion': true, 'root_vertex_count': 0, 'pin_channel': 'pin', 'drag': 0.5,"
#define HOLDER "'use_group_holder': true, 'drag': 0.5,"
#define WEIGHTLESS "'gravity': [0, 0, 0],"
#define HEAVY_AT(first, last)                                                                      \
    "'gravity': {'keys': [[1, [0, -981, 0]], [" #first ", [0, -4905, 0]], [" #last                 \
    ", [0, -981, 0]]], 'interpolation': 'step'},"

/* A pinned strand, and a loose one `gap` below it. Each bond bears one point. */
static groom *hanging_pair(float gap) {
    groom *hair = new_groom();
    add_pinned_strand(hair, (vec3){0, 0, 0}, (vec3){2, 0, 0}, 2);
    add_strand(hair, (vec3){0, -gap, 0}, (vec3){2, -gap, 0}, 2);
    return hair;
}

static size_t bonds_at(mane_graph *graph, double frame) {
    return lines_at(graph, "sim.bonds", frame);
}

START_TEST(points_bond_within_the_capture_distance) {
    ck_assert_uint_eq(bonds_at(simulate(hanging_pair(0.21f), _i, COHESION WEIGHTLESS), 3), 0);
    mane_graph *graph = simulate(hanging_pair(0.19f), _i, COHESION);
    ck_assert_uint_eq(bonds_at(graph, 1), 2);
    assert_near(floats_of(evaluate(graph, "sim.bonds", 25), "curve", "load")[0], 1, 0.1);
    mane_graph *undamped = simulate(hanging_pair(0.19f), _i, COHESION);
    set_param(undamped, "sim.drag=0");
    assert_near(floats_of(evaluate(undamped, "sim.bonds", 25), "curve", "load")[0], 1, 1e-4);
    assert_near(tip_at(graph, 25).y, -0.095 - GRAVITY / 1e5, 0.002);
    set_param(graph, "sim.cohesion_stiffness=0.1");
    assert_near(tip_at(graph, 25).y, -0.095 - GRAVITY / 1e4, 0.01);
    set_param(graph, "sim.cohesion_capture_distance=0.1");
    ck_assert_uint_eq(bonds_at(graph, 3), 0);
}
END_TEST

START_TEST(pull_closes_its_share_of_the_gap) {
    mane_graph *graph = simulate(hanging_pair(0.16f), _i, COHESION WEIGHTLESS);
    for (int quarters = 0; quarters <= 4; quarters++) {
        set_param(graph, "sim.cohesion_pull=%g", quarters / 4.0);
        assert_near(fabsf(tip_at(graph, 25).y), 0.04 * (4 - quarters), 0.001);
    }
}
END_TEST

START_TEST(a_bond_breaks_beyond_the_break_distance) {
    mane_graph *graph =
        simulate(hanging_pair(0.1f), _i,
                 COHESION "'cohesion_stiffness': 0.02, 'cohesion_break_distance': 2");
    ck_assert_uint_eq(bonds_at(graph, 25), 2);
    set_param(graph, "sim.cohesion_break_distance=0.5");
    ck_assert_uint_eq(bonds_at(graph, 25), 0);
    ck_assert_uint_eq(bonds_at(graph, 1), 2);
    ck_assert_str_eq(messages(), "");
    set_param(graph, "sim.cohesion_break_distance=0.2");
    bonds_at(graph, 1);
    assert_contains(messages(), "not above cohesion_capture_distance");
}
END_TEST

START_TEST(a_bond_breaks_after_pulling_too_hard_for_the_delay) {
    mane_graph *graph =
        simulate(hanging_pair(0.1f), _i,
                 COHESION HEAVY_AT(10, 13) "'cohesion_pull': 0, 'cohesion_break_force': 3");
    for (int delay = 1; delay <= 3; delay++) {
        set_param(graph, "sim.cohesion_break_delay=%d", delay);
        ck_assert_uint_eq(bonds_at(graph, 8 + delay), 2);
        ck_assert_uint_eq(bonds_at(graph, 9 + delay), 0);
    }
    set_param(graph, "sim.cohesion_break_delay=4");
    ck_assert_uint_eq(bonds_at(graph, 20), 2);
    set_param(graph, "sim.cohesion_break_delay=1");
    set_param(graph, "sim.cohesion_break_force=6");
    ck_assert_uint_eq(bonds_at(graph, 20), 2);
}
END_TEST

START_TEST(freed_points_bond_again_only_after_the_rebond_delay) {
    mane_graph *graph =
        simulate(hanging_pair(0.1f), _i,
                 COHESION WEIGHTLESS "'cohesion_pull': 0,"
                                     "'cohesion_break_distance': {'keys': [[1, 1], [5, 0.05], [6, "
                                     "1]], 'interpolation': 'step'}");
    ck_assert_uint_eq(bonds_at(graph, 4), 2);
    ck_assert_uint_eq(bonds_at(graph, 20), 0);
    set_param(graph, "sim.cohesion_rebond=true");
    set_param(graph, "sim.cohesion_rebond_delay=3");
    ck_assert_uint_eq(bonds_at(graph, 7), 0);
    ck_assert_uint_eq(bonds_at(graph, 8), 2);
}
END_TEST

/* Six strands whose points at one height are all within capture of each other. */
static groom *bundle(void) {
    groom *hair = new_groom();
    for (int i = 0; i < 6; i++) {
        float x = 0.03f * (float)i;
        hair->group[i] = i % 2;
        add_strand(hair, (vec3){x, 0, 0}, (vec3){x, -3, 0}, 4);
    }
    return hair;
}

START_TEST(a_point_has_no_more_bonds_than_the_limit) {
    groom *hair = bundle();
    mane_graph *graph = simulate(hair, DIRECT, COHESION WEIGHTLESS);
    for (int limit = 0; limit <= 5; limit++) {
        set_param(graph, "sim.cohesion_max_bonds=%d", limit);
        const mane_value *bonds = evaluate(graph, "sim.bonds", 1);
        int most = 0;
        for (size_t point = 0; point < hair->point_count; point++) {
            int ends = 0;
            for (size_t end = 0; end < point_count_of(bonds); end++) {
                ends += vec3_distance(points_of(bonds)[end], hair->P[point]) == 0;
            }
            most = ends > most ? ends : most;
        }
        ck_assert_int_eq(most, limit);
    }
    ck_assert_uint_eq(bonds_at(graph, 1), (size_t)4 * 15);
}
END_TEST

/* Strands of two points, scattered through a cube. */
static groom *cloud(vec3 centre, float size) {
    groom *hair = new_groom();
    for (int32_t i = 0; i < 2 * MAX_STRANDS; i++) {
        vec3 place = {random_signed(3, i, 0), random_signed(3, i, 1), random_signed(3, i, 2)};
        add_point(hair, vec3_add_scaled(centre, place, size / 2));
        if (i % 2 == 1) {
            end_strand(hair);
        }
    }
    return hair;
}

static size_t pairs_within(const groom *hair, float distance) {
    size_t count = 0;
    for (size_t a = 0; a < hair->point_count; a++) {
        for (size_t b = 0; b < a - a % 2; b++) {
            count += vec3_distance(hair->P[a], hair->P[b]) <= distance;
        }
    }
    return count;
}

START_TEST(every_pair_in_reach_bonds_while_there_is_room) {
    const groom *hair = cloud((vec3){-3, 40, 0}, 8);
    mane_graph *graph = simulate(hair, DIRECT, COHESION WEIGHTLESS "'cohesion_max_bonds': 16");
    const float distances[] = {0.15f, 0.3f, 0.45f, 0.6f};
    for (size_t i = 0; i < MANE_COUNT(distances); i++) {
        set_param(graph, "sim.cohesion_capture_distance=%g", distances[i]);
        ck_assert_uint_gt(pairs_within(hair, distances[i]), 5);
        ck_assert_uint_eq(bonds_at(graph, 1), pairs_within(hair, distances[i]));
    }
}
END_TEST

START_TEST(bonds_keep_within_groups_and_never_join_a_strand_to_itself) {
    mane_graph *graph = simulate(
        bundle(), DIRECT, COHESION "'cohesion_max_bonds': 9, 'cohesion_group_channel': 'group'");
    ck_assert_uint_eq(bonds_at(graph, 1), (size_t)4 * 15);
    set_param(graph, "sim.cohesion_group_rule='SameGroup'");
    ck_assert_uint_eq(bonds_at(graph, 1), (size_t)4 * 6);
    ck_assert_uint_eq(
        bonds_at(simulate(one_strand((vec3){0}, (vec3){1, 0, 0}, 30), DIRECT, COHESION), 3), 0);
}
END_TEST

START_TEST(only_wet_hair_coheres_and_it_lets_go_as_it_dries) {
    groom *hair = hanging_pair(0.1f);
    mane_graph *graph =
        simulate(hair, _i, COHESION "'use_wetness': true, 'wetness': {'keys': [[10, 1], [20, 0]]}");
    ck_assert_uint_eq(bonds_at(graph, 15), 2);
    ck_assert_float_lt(tip_at(graph, 18).y, tip_at(graph, 10).y - 0.02f);
    ck_assert_uint_eq(bonds_at(graph, 20), 0);
    hair->map[2] = 0;
    ck_assert_uint_eq(
        bonds_at(simulate(hair, _i, COHESION "'use_wetness': true, 'wetness_channel': 'map'"), 1),
        1);
    ck_assert_uint_eq(
        bonds_at(simulate(hair, _i, COHESION "'cohesion_stiffness_channel': 'map'"), 1), 1);
    ck_assert_uint_eq(
        bonds_at(simulate(hair, _i, COHESION "'cohesion_stiffness_curve': [[0, 0]]"), 1), 0);
}
END_TEST

/* Strands from a ring, gathered at their middles, which fall apart unless they are held. */
static groom *gathered(void) {
    groom *hair = new_groom();
    for (int i = 0; i < 4; i++) {
        vec3 root = {i % 2 ? 5 : -5, 0, i / 2 ? 5 : -5};
        hair->group[i] = i / 2;
        for (int point = 0; point <= 10; point++) {
            float out = point < 4 ? 1 - 0.225f * (float)point : 0.1f;
            add_point(hair, (vec3){root.x * out, -2.0f * (float)point, root.z * out});
        }
        end_strand(hair);
    }
    return hair;
}

static float middles_apart(mane_graph *graph, int other, double frame) {
    const vec3 *P = points_at(graph, frame);
    return vec3_distance(P[5], P[11 * other + 5]);
}

START_TEST(the_holder_ties_each_group_over_its_range) {
    mane_graph *graph = simulate(gathered(), _i, HOLDER);
    assert_near(middles_apart(graph, 2, 49), 1, 0.15);
    set_param(graph, "sim.group_channel='group'");
    assert_near(middles_apart(graph, 1, 49), 1, 0.1);
    ck_assert_float_gt(middles_apart(graph, 2, 49), 4);
    set_param(graph, "sim.group_stiffness=0.005");
    ck_assert_float_gt(middles_apart(graph, 1, 49), 1.5f);

    set_param(graph, "sim.group_position_min=0.8");
    set_param(graph, "sim.group_position_max=1");
    const mane_value *ties = evaluate(graph, "sim.bonds", 1);
    ck_assert_uint_eq(element_count_of(ties), 6);
    for (size_t i = 0; i < 12; i++) {
        ck_assert_float_le(points_of(ties)[i].y, -16);
    }
}
END_TEST

START_TEST(a_tie_snaps_by_force_or_strain_after_its_delay) {
    static const char *const limits[] = {"'group_break_force': 3", "'group_break_strain': 0.03"};
    for (size_t i = 0; i < MANE_COUNT(limits); i++) {
        mane_graph *graph = simulate(
            hanging_pair(1), _i,
            format(HOLDER HEAVY_AT(10, 13) "'root_vertex_count': 0, 'pin_channel': 'pin',"
                                           "'group_position_min': 0, 'group_position_max': 1, "
                                           "'group_break_delay': 2, %s",
                   limits[i]));
        ck_assert_uint_eq(bonds_at(graph, 10), 2);
        ck_assert_uint_eq(bonds_at(graph, 11), 0);
        ck_assert_uint_eq(bonds_at(graph, 20), 0);
        ck_assert_uint_eq(bonds_at(graph, 1), 2);
        set_param(graph, "sim.group_break_delay=4");
        ck_assert_uint_eq(bonds_at(graph, 20), 2);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, points_bond_within_the_capture_distance, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, pull_closes_its_share_of_the_gap, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_bond_breaks_beyond_the_break_distance, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_bond_breaks_after_pulling_too_hard_for_the_delay, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, freed_points_bond_again_only_after_the_rebond_delay, 0,
                        SOLVER_COUNT);
    tcase_add_test(tests, a_point_has_no_more_bonds_than_the_limit);
    tcase_add_test(tests, every_pair_in_reach_bonds_while_there_is_room);
    tcase_add_test(tests, bonds_keep_within_groups_and_never_join_a_strand_to_itself);
    tcase_add_loop_test(tests, only_wet_hair_coheres_and_it_lets_go_as_it_dries, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, the_holder_ties_each_group_over_its_range, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_tie_snaps_by_force_or_strain_after_its_delay, 0, SOLVER_COUNT);
}
