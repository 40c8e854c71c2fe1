/* The material of a strand, against beam theory and mechanics. */
#include "scenes.h"

#include "math/portable_math.h"

#define ORIGIN ((vec3){0, 0, 0})

/* The first segment is clamped, so the beam starts at its middle. */
static double beam_sag(double length, size_t points, double stiffness) {
    double beam = length * (1 - 0.5 / (double)(points - 1));
    return GRAVITY * pow(beam, 4) / (8 * BENDING * stiffness);
}

static double settled_sag(int solver, const char *params) {
    groom *hair = one_strand(ORIGIN, (vec3){10, 0, 0}, 24);
    return -tip_at(simulate(hair, solver, format("'drag': 0.7, %s", params)), 49).y;
}

START_TEST(a_cantilever_sags_as_beam_theory_says) {
    static const size_t counts[] = {16, 64, 255};
    static const int rates[] = {24, 30, 60};
    static const double stiffnesses[] = {50, 8000};
    for (size_t i = 0; i < 18; i++) {
        size_t count = counts[i % 3];
        int fps = rates[i / 3 % 3];
        double stiffness = stiffnesses[i / 9];
        float length = i < 9 ? 10 : 30;
        const char *params = format("'drag': 0.7, 'bending_stiffness': %g", stiffness);
        mane_graph *graph =
            load_nodes(format("'fps': %d", fps), "%s",
                       simulation_nodes(one_strand(ORIGIN, (vec3){length, 0, 0}, count), DIRECT,
                                        params, "", NULL, ""));
        assert_near(-tip_at(graph, 1 + 0.75 * fps).y / beam_sag(length, count, stiffness), 1, 0.01);
    }
}
END_TEST

START_TEST(the_iterative_solver_nears_beam_theory_with_more_work) {
    groom *hair = one_strand(ORIGIN, (vec3){30, 0, 0}, 8);
    mane_graph *graph = simulate(hair, ITERATIVE, "'drag': 0.7, 'bending_stiffness': 2000");
    double theory = beam_sag(30, 8, 2000);
    double coarse = -tip_at(graph, 25).y / theory;
    set_param(graph, "sim.iteration_count=20");
    double more_passes = -tip_at(graph, 25).y / theory;
    set_param(graph, "sim.iteration_count=1");
    /* With more, rounding shakes the tip by 2%. */
    set_param(graph, "sim.substep_count=1000");
    ck_assert_double_lt(more_passes - 1, (coarse - 1) / 4);
    assert_near(-tip_at(graph, 25).y / theory, 1, 0.03);
}
END_TEST

START_TEST(falling_hair_keeps_its_length) {
    groom *hair = one_strand(ORIGIN, (vec3){30, 0, 0}, 32);
    mane_graph *graph = simulate(hair, _i, "'drag': 0");
    assert_near(stretch_at(graph, hair, 49), 0, _i == DIRECT ? 1e-4 : 1e-2);
    ck_assert_float_lt(tip_at(graph, 8).y, -20);
}
END_TEST

START_TEST(a_shaken_strand_stays_sound) {
    groom *hair = one_strand(ORIGIN, (vec3){30, 0, 0}, 32);
    add_strand(hair, ORIGIN, (vec3){0, -20, 20}, 100);
    mane_graph *graph = simulate(hair, _i, "'drag': 0");
    set_param(graph, "hair.translate=%s", swinging((vec3){10, 0, 0}, 3, 240));
    for (int frame = 2; frame <= 241; frame++) {
        assert_near(stretch_at(graph, hair, frame), 0, _i == DIRECT ? 1e-3 : 0.03);
        assert_quietly(top_speed(graph, frame) < 5000, "%g cm/s at frame %d",
                       top_speed(graph, frame), frame);
    }
    ck_assert_str_eq(_i == DIRECT ? messages() : messages_without("direct_rod_solve"), "");
}
END_TEST

START_TEST(a_stiff_rod_on_a_pivot_swings_like_a_pendulum) {
    vec3 tip = {20 * sinf(0.1f), -20 * cosf(0.1f), 0};
    mane_graph *graph = simulate(one_strand(ORIGIN, tip, 16), _i,
                                 "'drag': 0, 'root_vertex_count': 1, 'bending_stiffness': 1e4");
    double period = 2 * PI * sqrt(2 * 20 / (3 * GRAVITY));
    assert_near(tip_at(graph, 1 + 24 * 1.25 * period).x, 0, _i == DIRECT ? 0.1 : 0.2);
    assert_near(tip_at(graph, 1 + 24 * 2 * period).x, tip.x, _i == DIRECT ? 0.04 : 0.2);
}
END_TEST

START_TEST(a_hanging_strand_stretches_by_its_weight) {
    groom *hair = one_strand(ORIGIN, (vec3){0, -30, 0}, 11);
    mane_graph *graph = simulate(hair, _i, "'stretching_stiffness': 1e-5, 'mass': 2, 'drag': 0.8");
    const float *strain = floats_of(evaluate(graph, "sim", 49), "point", "strain");
    for (int i = 2; i < 11; i++) {
        assert_near(strain[i] / (GRAVITY * 2 * (31.5 - 3 * i) / 3e5), 1, 0.04);
    }
    ck_assert_float_eq(strain[0], 0);
}
END_TEST

START_TEST(a_free_strand_falls_and_loses_its_drag) {
    groom *hair = one_strand(ORIGIN, (vec3){5, 3, 0}, 6);
    mane_graph *graph = simulate(hair, _i, "'root_vertex_count': 0, 'drag': 0");
    assert_near(points_at(graph, 25)[0].y, -GRAVITY / 2, 2.5);
    assert_near(velocities_at(graph, 25)[3].y, -GRAVITY, 2.5);
    set_param(graph,
              "sim.gravity={'keys': [[2, [900, 0, 0]], [3, [0, 0, 0]]], 'interpolation': 'step'}");
    set_param(graph, "sim.drag=0.2");
    assert_near(velocities_at(graph, 7)[3].x / velocities_at(graph, 6)[3].x, 0.8, 0.002);
}
END_TEST

START_TEST(maps_multiply_the_material) {
    double plain = settled_sag(DIRECT, "'bending_stiffness': 200");
    static const char *const doubling[] = {
        "'bending_stiffness': 200, 'mass': 2", "'bending_stiffness': 200, 'mass_curve': [[0, 2]]",
        "'bending_stiffness': 200, 'gravity_curve': [[0, 2], [1, 2.0001]]",
        "'bending_stiffness': 200, 'bending_stiffness_curve': [[0, 0.5], [1, 0.5001]]"};
    for (size_t i = 0; i < MANE_COUNT(doubling); i++) {
        assert_near(settled_sag(DIRECT, doubling[i]) / plain, 2, 0.01);
    }
    /* A load that grows evenly from nothing sags 11/15 as much as an even one. */
    assert_near(settled_sag(DIRECT, "'bending_stiffness': 200, 'gravity_curve': [[0, 0], [1, 1]]") /
                    plain,
                11.0 / 15, 0.01);
}
END_TEST

START_TEST(a_channel_changes_only_the_strands_that_it_marks) {
    static const char *const names[] = {"gravity",           "mass", "stretching_stiffness",
                                        "bending_stiffness", "drag", "attract_to_initial_shape"};
    groom *hair = one_strand(ORIGIN, (vec3){10, 0, 0}, 8);
    add_strand(hair, ORIGIN, (vec3){10, 0, 0}, 8);
    for (size_t i = 8; i < 16; i++) {
        hair->map[i] = 0.25f;
    }
    const char *params = "'stretching_stiffness': 1e-5, 'attract_to_initial_shape': 0.01";
    const vec3 *plain = points_at(simulate(hair, _i, params), 8);
    for (size_t i = 0; i < MANE_COUNT(names); i++) {
        const vec3 *P =
            points_at(simulate(hair, _i, format("%s, '%s_channel': 'map'", params, names[i])), 8);
        assert_near(furthest_apart(P, plain, 8), 0, 0);
        ck_assert_msg(furthest_apart(P + 8, plain + 8, 8) > 1e-3, "%s has no effect", names[i]);
        const char *ramped = format("%s, '%s_curve': [[0, 0.25], [1, 0.25]]", params, names[i]);
        assert_near(furthest_apart(points_at(simulate(hair, _i, ramped), 8), P + 8, 8), 0, 1e-4);
    }
}
END_TEST

/* The arm of an L loads the stem in torsion, by the arm's weight times half its length. */
START_TEST(twisting_stiffness_resists_torsion) {
    groom *hair = new_groom();
    for (int i = 0; i <= 8; i++) {
        add_point(hair,
                  i <= 4 ? (vec3){2.5f * (float)i, 0, 0} : (vec3){10, 0, 2.5f * (float)(i - 4)});
    }
    end_strand(hair);
    mane_graph *graph = simulate(hair, _i, "'drag': 0.7, 'bending_stiffness': 1000");
    set_param(graph, "sim.substep_count=%d", _i == DIRECT ? 10 : 500);
    double stiff = tip_at(graph, 25).y;
    set_param(graph, "sim.twisting_stiffness=0.1");
    double extra_turn = GRAVITY * 10 * 5 * 7.5 / (BENDING * 1000) * (10 - 1);
    assert_near((stiff - tip_at(graph, 25).y) / (extra_turn * 10), 1, 0.05);
}
END_TEST

START_TEST(stiffness_follows_the_substep_only_when_asked) {
    const char *loose = "'bending_stiffness': 20000, 'time_consistent_stiffness': false";
    assert_near(settled_sag(DIRECT, loose) / beam_sag(10, 24, 20000), 25, 0.25);
    groom *hair = one_strand(ORIGIN, (vec3){10, 0, 0}, 8);
    assert_near(
        vec3_distance(tip_at(simulate(hair, ITERATIVE, "'time_consistent_stiffness': false"), 9),
                      tip_at(simulate(hair, ITERATIVE, ""), 9)),
        0, 1e-3);
}
END_TEST

static groom *tight_curl(void) {
    groom *hair = new_groom();
    for (int i = 0; i < 24; i++) {
        sine_cosine turn = portable_sincos_turns(i / 3.5);
        add_point(hair, (vec3){0.5f * (float)turn.cos, -0.2f * (float)i, 0.5f * (float)turn.sin});
    }
    end_strand(hair);
    return hair;
}

START_TEST(tight_curls_return_after_a_violent_shake) {
    groom *hair = tight_curl();
    mane_graph *graph = simulate(hair, _i, "'gravity': [0, 0, 0], 'drag': 0.2");
    set_param(graph, "hair.translate=%s", swinging((vec3){25, 40, 10}, 6, 24));
    ck_assert_double_gt(vec3_distance(tip_at(graph, 25), hair->P[23]), 1);
    assert_near(furthest_apart(points_at(graph, 200), hair->P, 24), 0, 0.02);
    set_param(graph, "sim.augmented_darboux_vector=false");
    set_param(graph, "hair.translate=%s", swinging((vec3){0.3f, 0, 0}, 6, 8));
    assert_near(furthest_apart(points_at(graph, 200), hair->P, 24), 0, 0.02);
}
END_TEST

/* A hairpin is pushed shut and beyond, and let go. It must spring back, not settle in its mirror
 * image. */
START_TEST(only_the_augmented_measure_undoes_a_flipped_joint) {
    groom *hair = new_groom();
    add_point(hair, ORIGIN);
    add_point(hair, (vec3){5, 0, 0});
    add_point(hair, (vec3){1, 3, 0});
    end_strand(hair);
    mane_graph *graph = simulate(hair, _i, "'drag': 0.5");
    set_param(graph, "sim.gravity={'keys': [[6, [-2000, -3000, 0]], [18, [0, 0, 0]]]}");
    ck_assert_float_lt(tip_at(graph, 7).y, -1);
    assert_near(vec3_distance(tip_at(graph, 97), hair->P[2]), 0, 0.01);
    set_param(graph, "sim.augmented_darboux_vector=false");
    set_param(graph, "sim.drag={'keys': [[18, 0.5], [19, 0.3]]}");
    assert_near(vec3_distance(tip_at(graph, 97), (vec3){1, -3, 0}), 0, 0.01);
}
END_TEST

START_TEST(wet_hair_is_heavier_and_limper_but_no_longer) {
    const char *wet = "'bending_stiffness': 400, 'use_wetness': true";
    double dry = settled_sag(DIRECT, "'bending_stiffness': 400");
    assert_near(settled_sag(DIRECT, wet) / dry, 2 / 0.5, 0.02);
    assert_near(settled_sag(DIRECT, format("%s, 'wetness': 0.5", wet)) / dry, 1.5 / 0.75, 0.01);
    assert_near(
        settled_sag(DIRECT, format("%s, 'wet_mass_scale': 3, 'wet_bending_stiffness': 2", wet)) /
            dry,
        1.5, 0.01);

    groom *hair = one_strand(ORIGIN, (vec3){0, -30, 0}, 11);
    mane_graph *graph = simulate(hair, _i, "'stretching_stiffness': 1e-5, 'drag': 0.8");
    double dry_stretch = stretch_at(graph, hair, 49);
    set_param(graph, "sim.use_wetness=true");
    assert_near(stretch_at(graph, hair, 49) / dry_stretch, 1, 0.001);
}
END_TEST

START_TEST(wet_drag_is_lost_besides_drag) {
    mane_graph *graph =
        simulate(one_strand(ORIGIN, (vec3){5, 0, 0}, 4), _i,
                 "'root_vertex_count': 0, 'use_wetness': true, 'wet_drag': 0.3, 'drag': 0.2");
    assert_near(velocities_at(graph, 49)[0].y, GRAVITY / (24 * log(0.8 * 0.7)), 0.1);
}
END_TEST

START_TEST(no_wetness_gives_the_bytes_of_dry_hair) {
    mane_graph *graph = simulate(tuft(20, 5, 10), _i, "");
    const char *dry = digest_at(graph, "sim", 6);
    set_param(graph, "sim.use_wetness=true");
    ck_assert_str_ne(digest_at(graph, "sim", 6), dry);
    set_param(graph, "sim.wetness=0");
    ck_assert_str_eq(digest_at(graph, "sim", 6), dry);
}
END_TEST

static mane_graph *in_wind(const groom *hair, int solver, const char *params, const char *wind) {
    return load_nodes(
        "",
        "%s, 'wind': {'op': 'wind', 'params': {%s}}, 'blown': {'op': 'moov_physics',"
        "'inputs': {'hair': 'hair', 'forces': 'wind'}, 'params': {%s, 'direct_rod_solve': %s}}",
        simulation_nodes(hair, solver, "", "", NULL, ""), wind, params,
        solver == DIRECT ? "true" : "false");
}

START_TEST(wind_drags_across_a_strand_and_not_along_it) {
    groom *hair = one_strand(ORIGIN, (vec3){0, 0, 5}, 4);
    const char *adrift = "'root_vertex_count': 0, 'drag': 0, 'gravity': [0, 0, 0]";
    mane_graph *graph = in_wind(hair, _i, adrift, "'direction': [3, 0, 4], 'speed': 50");
    const float *velocity = floats_of(evaluate(graph, "blown", 25), "point", "velocity");
    assert_near(velocity[0], 30, 0.1);
    assert_near(velocity[2], 0, 0.1);

    /* A hanging rod leans until gravity and the wind across it balance. */
    graph = in_wind(one_strand(ORIGIN, (vec3){0, -10, 0}, 6), _i,
                    "'root_vertex_count': 1, 'mass': 2", "'speed': 150");
    vec3 tip = points_of(evaluate(graph, "blown", 97))[5];
    assert_near(tip.x / -tip.y, 10 * 150 / (2 * GRAVITY), 0.01);
}
END_TEST

START_TEST(gusts_vary_with_place_time_seed_and_scale) {
    groom *hair = one_strand(ORIGIN, (vec3){0, -10, 0}, 6);
    add_strand(hair, (vec3){0, 0, 50}, (vec3){0, -10, 50}, 6);
    mane_graph *graph = in_wind(hair, DIRECT, "'drag': 0.3", "'turbulence': 1");
    const vec3 *P = points_of(evaluate(graph, "blown", 60));
    ck_assert_float_gt(fabsf(P[5].x - P[11].x) + fabsf(P[5].z - P[11].z + 50), 0.05);
    ck_assert_double_gt(furthest_apart(P, points_of(evaluate(graph, "blown", 65)), 12), 0.2);
    set_param(graph, "wind.seed=1");
    ck_assert_double_gt(furthest_apart(P, points_of(evaluate(graph, "blown", 60)), 12), 0.05);
    set_param(graph, "wind.turbulence_scale=1e6");
    P = points_of(evaluate(graph, "blown", 60));
    assert_near(P[5].x, P[11].x, 0.01);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_cantilever_sags_as_beam_theory_says);
    tcase_add_test(tests, the_iterative_solver_nears_beam_theory_with_more_work);
    tcase_add_loop_test(tests, falling_hair_keeps_its_length, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_shaken_strand_stays_sound, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_stiff_rod_on_a_pivot_swings_like_a_pendulum, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_hanging_strand_stretches_by_its_weight, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_free_strand_falls_and_loses_its_drag, 0, SOLVER_COUNT);
    tcase_add_test(tests, maps_multiply_the_material);
    tcase_add_loop_test(tests, a_channel_changes_only_the_strands_that_it_marks, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, twisting_stiffness_resists_torsion, 0, SOLVER_COUNT);
    tcase_add_test(tests, stiffness_follows_the_substep_only_when_asked);
    tcase_add_loop_test(tests, tight_curls_return_after_a_violent_shake, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, only_the_augmented_measure_undoes_a_flipped_joint, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, wet_hair_is_heavier_and_limper_but_no_longer, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, wet_drag_is_lost_besides_drag, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, no_wetness_gives_the_bytes_of_dry_hair, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, wind_drags_across_a_strand_and_not_along_it, 0, SOLVER_COUNT);
    tcase_add_test(tests, gusts_vary_with_place_time_seed_and_scale);
}
