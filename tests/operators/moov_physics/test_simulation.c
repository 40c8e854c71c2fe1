/* Roots and pins, timing and units, and bad input. */
#include "scenes.h"

#include "math/random.h"

#define ORIGIN ((vec3){0, 0, 0})
#define EVERYTHING                                                                                 \
    "'collide_with_hair': true, 'use_cohesion': true, 'use_group_holder': true, 'use_wetness': "   \
    "true,"                                                                                        \
    "'group_channel': 'group', 'group_break_strain': 0.02, 'cohesion_rebond': true,"               \
    "'cohesion_capture_distance': 0.5, 'collide_segments': true, 'preserve_groom': 0.3,"
#define TURNING "'rotate': {'keys': [[1, [0, 0, 0]], [12, [0, 60, 20]]]}"

START_TEST(held_and_pinned_points_follow_the_input_exactly) {
    groom *hair = one_strand((vec3){3, 0, 0}, (vec3){23, 0, 0}, 21);
    hair->pin[12] = 1;
    mane_graph *graph =
        load_nodes("", "%s",
                   simulation_nodes(hair, _i, "'root_vertex_count': 3, 'pin_channel': 'pin'",
                                    TURNING, NULL, ""));
    const vec3 *input = points_of(evaluate(graph, "hair", 9));
    const vec3 *P = points_at(graph, 9);
    assert_near(furthest_apart(P, input, 3) + vec3_distance(P[12], input[12]), 0, 0);
    ck_assert_float_gt(vec3_distance(P[20], input[20]), 1);
    assert_near(stretch_at(graph, hair, 9), 0, 0.01);
    vec3 root_move = vec3_sub(input[0], points_of(evaluate(graph, "hair", 8))[0]);
    assert_near(vec3_distance(velocities_at(graph, 9)[0], vec3_scale(root_move, 24)), 0, 1e-3);
}
END_TEST

START_TEST(attraction_and_soft_pins_are_springs) {
    groom *hair = one_strand(ORIGIN, (vec3){5, 0, 0}, 4);
    mane_graph *graph =
        simulate(hair, _i, "'root_vertex_count': 0, 'drag': 0.7, 'attract_to_initial_shape': 0.1");
    assert_near(tip_at(graph, 25).y, -GRAVITY / 1e3, 0.005);
    graph = simulate(hair, _i, "'root_vertex_count': 0, 'drag': 0.7, 'pin_channel': 'map'");
    assert_near(tip_at(graph, 5).y, 0, 0);
    for (size_t i = 0; i < 4; i++) {
        hair->pin[i] = 0.5f;
    }
    graph = simulate(hair, _i, "'root_vertex_count': 0, 'drag': 0.7, 'pin_channel': 'pin'");
    assert_near(tip_at(graph, 25).y, -GRAVITY / 1e4, 0.001);
}
END_TEST

START_TEST(the_rest_shape_follows_the_input) {
    groom *hair = tuft(5, 3, 6);
    mane_graph *graph =
        simulate(hair, _i, "'gravity': [0, 0, 0], 'drag': 0.5, 'bending_stiffness': 10");
    set_param(graph, "hair.scale={'keys': [[1, [1, 1, 1]], [9, [2, 0.7, 1]]]}");
    set_param(graph, "hair.rotate={'keys': [[1, [0, 0, 0]], [9, [170, 0, 40]]]}");
    assert_near(furthest_apart(points_at(graph, 120), points_of(evaluate(graph, "hair", 120)),
                               hair->point_count),
                0, 0.02);
}
END_TEST

START_TEST(a_preserved_groom_keeps_its_shape_yet_swings) {
    const char *path =
        _i < SOLVER_COUNT ? asset_path("guides.json") : data_path("groom/sintel_guides.tfx");
    if (!path) {
        return;
    }
    mane_graph *graph =
        simulate(new_groom(), _i % SOLVER_COUNT, "'preserve_groom': 1, 'bending_stiffness': 10");
    set_param(graph, "groom.path='%s'", path);
    set_param(graph, "groom.units='m'");
    const mane_value *rest = evaluate(graph, "sim", 1);
    const vec3 *still = points_at(graph, 49);
    set_param(graph, "hair.rotate={'keys': [[1, [0, 0, 0]], [7, [0, 60, 0]]]}");
    const vec3 *turned = points_of(evaluate(graph, "hair", 9));
    const vec3 *swung = points_at(graph, 9);
    const vec3 *P = points_of(rest);
    const int32_t *offsets = offsets_of(rest);
    size_t strands = element_count_of(rest);
    double kept = 0;
    double swinging_tips = 0;
    for (size_t strand = 0; strand < strands; strand++) {
        int32_t tip = offsets[strand + 1] - 1;
        float length = 0;
        for (int32_t i = offsets[strand]; i < tip; i++) {
            length += vec3_distance(P[i], P[i + 1]);
        }
        kept += vec3_distance(still[tip], P[tip]) < 0.01f * length;
        swinging_tips += vec3_distance(swung[tip], turned[tip]) > 0.02f * length;
    }
    ck_assert_double_ge(kept / (double)strands, 0.95);
    ck_assert_double_ge(swinging_tips / (double)strands, 0.5);
}
END_TEST

START_TEST(preserving_half_the_groom_halves_the_sag) {
    mane_graph *graph = simulate(one_strand(ORIGIN, (vec3){10, 0, 0}, 12), DIRECT,
                                 "'bending_stiffness': 100, 'drag': 0.7");
    double sag = tip_at(graph, 25).y;
    set_param(graph, "sim.preserve_groom=0.5");
    assert_near(tip_at(graph, 25).y / sag, 0.5, 0.005);
}
END_TEST

START_TEST(it_starts_at_the_start_frame_and_after_the_pre_roll) {
    groom *hair = tuft(20, 5, 10);
    const char *shape = "'size': 10";
    mane_graph *plain = simulate_with(hair, _i, EVERYTHING, shape);
    mane_graph *late = simulate_with(hair, _i, EVERYTHING "'start_frame': 5", shape);
    mane_graph *rolled = simulate_with(hair, _i, EVERYTHING "'pre_roll': 3", shape);
    assert_near(furthest_apart(points_at(plain, 1), hair->P, hair->point_count), 0, 0);
    assert_near(furthest_apart(points_at(late, 2), hair->P, hair->point_count), 0, 0);
    ck_assert_str_eq(digest_at(late, "sim", 5), digest_at(plain, "sim", 1));
    ck_assert_str_eq(digest_at(late, "sim", 8), digest_at(plain, "sim", 4));
    ck_assert_str_eq(digest_at(rolled, "sim", 2), digest_at(plain, "sim", 5));
    ck_assert_uint_eq(lines_at(late, "sim.bonds", 2), 0);
}
END_TEST

START_TEST(a_sub_frame_lies_between_its_frames_with_roots_on_the_input) {
    groom *hair = one_strand((vec3){9, 0, 0}, (vec3){19, 0, 0}, 8);
    mane_graph *graph = load_nodes("", "%s", simulation_nodes(hair, DIRECT, "", TURNING, NULL, ""));
    /* The tip swings on an arc, which a straight line would cut short. */
    float move = vec3_distance(tip_at(graph, 3), tip_at(graph, 4));
    assert_near(vec3_distance(tip_at(graph, 3), tip_at(graph, 3.25)), 0.25 * move, 0.02 * move);
    assert_near(vec3_distance(tip_at(graph, 4), tip_at(graph, 3.25)), 0.75 * move, 0.02 * move);
    const vec3 *P = points_at(graph, 3.25);
    for (size_t i = 1; i < hair->point_count; i++) {
        assert_near(vec3_distance(P[i], P[i - 1]), 10.0 / 7, 0.01);
    }
    assert_near(furthest_apart(points_at(graph, 3.25), points_of(evaluate(graph, "hair", 3.25)), 1),
                0, 0);
}
END_TEST

START_TEST(the_velocity_limit_holds) {
    mane_graph *graph = simulate(one_strand(ORIGIN, (vec3){5, 0, 0}, 4), _i,
                                 "'root_vertex_count': 0, 'velocity_limit': 48");
    assert_near(top_speed(graph, 12), 48, 0.1);
    assert_near(tip_at(graph, 11).y - tip_at(graph, 12).y, 2, 0.01);
}
END_TEST

START_TEST(a_teleport_carries_the_hair_along) {
    groom *hair = tuft(12, 5, 10);
    const char *jump = "'translate': {'keys': [[20, [0, 0, 0]], [21, [500, 0, 0]]]},"
                       "'rotate': {'keys': [[20, [0, 0, 0]], [21, [0, 180, 0]]]}";
    const char *params = "'teleport_distance': 50, 'drag': 0.5";
    const vec3 *still = points_at(simulate_with(hair, _i, params, "'size': 10"), 22);
    mane_graph *graph =
        load_nodes("", "%s", simulation_nodes(hair, _i, params, jump, "'size': 10", jump));
    const vec3 *P = points_at(graph, 22);
    for (size_t i = 0; i < hair->point_count; i++) {
        assert_near(vec3_distance(P[i], (vec3){500 - still[i].x, still[i].y, -still[i].z}), 0,
                    0.05);
    }
    set_param(graph, "sim.teleport_distance=0");
    ck_assert_double_gt(top_speed(graph, 22), 100);
}
END_TEST

static const vec3 *sway(int solver, const char *params, const char *scene, float scale, bool z_up,
                        float away) {
    groom *hair = tuft(8, 5, 20);
    for (size_t i = 0; i < hair->point_count; i++) {
        vec3 point = vec3_scale(hair->P[i], scale);
        hair->P[i] = z_up ? (vec3){point.x, -point.z, point.y} : point;
    }
    const char *motion = format("'translate': {'keys': [[1, [%g, 0, 0]], [13, [%g, 0, 0]]]}", away,
                                away + 12 * scale);
    vec3 *P = test_alloc(hair->point_count, sizeof *P);
    const vec3 *found =
        points_at(load_nodes(scene, "%s",
                             simulation_nodes(hair, solver, params, motion,
                                              format("'size': %g", 10 * scale), motion)),
                  25);
    for (size_t i = 0; i < hair->point_count; i++) {
        vec3 point = vec3_scale((vec3){found[i].x - away, found[i].y, found[i].z}, 1 / scale);
        P[i] = z_up ? (vec3){point.x, point.z, -point.y} : point;
    }
    return P;
}

/* Limp hair that tumbles over a mesh is chaotic, so it swings freely here. */
START_TEST(motion_is_the_same_in_any_units_axes_and_place) {
    static const char *const kinds[] = {"'drag': 0.1, 'bending_stiffness': 3",
                                        "'collide_with_meshes': false",
                                        "'collide_with_meshes': false, 'bending_stiffness': 0.1"};
    size_t count = tuft(8, 5, 20)->point_count;
    for (size_t i = 0; i < MANE_COUNT(kinds); i++) {
        const vec3 *P = sway(_i, kinds[i], "", 1, false, 0);
        assert_near(furthest_apart(P, sway(_i, kinds[i], "'units': 'm'", 0.01f, false, 0), count),
                    0, 0.1);
        assert_near(furthest_apart(P, sway(_i, kinds[i], "'up': 'z'", 1, true, 0), count), 0, 0.1);
        assert_near(furthest_apart(P, sway(_i, kinds[i], "", 1, false, 10000), count), 0, 0.1);
    }
}
END_TEST

START_TEST(results_are_the_same_on_any_machine) {
    const char *nodes =
        simulation_nodes(tuft(200, 3, 5), _i, EVERYTHING "'wetness_curve': [[0, 0], [1, 1]]",
                         TURNING, "'size': 6, 'segments': 12", TURNING);
    assert_deterministic("", nodes, "sim", 3);
    assert_deterministic(
        "",
        simulation_nodes(tuft(200, 1, 8), _i,
                         "'prevent_crossing': true, 'collide_with_hair_radius': 0.02",
                         "'rotate': {'keys': [[1, [0, 0, 0]], [3, [0, 60, 150]]]}", NULL, ""),
        "sim", 4);
    assert_deterministic("",
                         simulation_nodes(tuft(40, 3, 8), _i, "'particle_radius': 0.2", TURNING,
                                          "'size': 6", TURNING),
                         "sim", 12.5);
}
END_TEST

START_TEST(a_strand_moves_the_same_whatever_shares_its_lanes) {
    groom *many = tuft(40, 5, 15);
    groom *one = one_strand(many->P[0], many->P[8], 9);
    for (size_t i = 0; i < 9; i++) {
        one->P[i] = many->P[i];
    }
    const char *params = "'collide_segments': true, 'restitution_coefficient': 0.3";
    assert_near(furthest_apart(points_at(simulate_with(many, _i, params, "'size': 10"), 20),
                               points_at(simulate_with(one, _i, params, "'size': 10"), 20), 9),
                0, 0);
}
END_TEST

static groom *dirty_groom(void) {
    groom *hair = tuft(6, 5, 10);
    end_strand(hair);
    add_strand(hair, (vec3){1, 6, 0}, ORIGIN, 1);
    add_strand(hair, (vec3){0, 5, 0}, (vec3){0, 7, 0}, 2);
    add_strand(hair, (vec3){0, 5, 0}, (vec3){0, 25, 0}, 16);
    add_strand(hair, (vec3){0, 5, 0}, (vec3){0, 25, 0}, 16);
    add_strand(hair, (vec3){5, 0, 0}, (vec3){5, 0, 0}, 5);
    static const float stutter[] = {5, 5, 6, 7, 7, 7, 8, 7, 9, 9};
    for (size_t i = 0; i < MANE_COUNT(stutter); i++) {
        add_point(hair, (vec3){0, 0, stutter[i]});
    }
    end_strand(hair);
    return hair;
}

START_TEST(dirty_geometry_is_ordinary) {
    groom *hair = dirty_groom();
    for (int held = 0; held < 4; held++) {
        mane_graph *graph = simulate_with(
            hair, _i, format("%s 'root_vertex_count': %d", held % 2 ? EVERYTHING : "", held),
            "'size': 10");
        assert_near(stretch_at(graph, hair, 13), 0, 0.03);
        ck_assert_double_lt(top_speed(graph, 13), 1000);
    }
    ck_assert_uint_eq(lines_at(simulate_with(new_groom(), _i, EVERYTHING, ""), "sim", 3), 0);
    /* Strands that are tied together round the ball may have to let go of it. */
    ck_assert_str_eq(messages_without("let go"), "");
}
END_TEST

/* The engine refuses a result that is not finite. */
START_TEST(extreme_parameters_give_finite_results) {
    static const struct {
        const char *name, *low, *high;
    } extremes[] = {{"substep_count", "1", "20"},
                    {"iteration_count", "1", "3"},
                    {"gravity", "[0, 0, 0]", "[1e7, -1e7, 0]"},
                    {"mass", "1e-6", "1e6"},
                    {"stretching_stiffness", "0", "1e9"},
                    {"bending_stiffness", "0", "1e9"},
                    {"twisting_stiffness", "0", "1e9"},
                    {"drag", "0", "1"},
                    {"root_vertex_count", "0", "1000"},
                    {"attract_to_initial_shape", "0", "1e6"},
                    {"velocity_limit", "1e-9", "1e30"},
                    {"particle_radius", "0", "1e4"},
                    {"collision_tolerance", "0", "1e4"},
                    {"friction_coefficient", "0", "1000"},
                    {"restitution_coefficient", "0", "1"},
                    {"collide_with_hair_radius", "0", "1e4"},
                    {"hair_friction_coefficient", "0", "1000"},
                    {"cohesion_capture_distance", "0", "1e4"},
                    {"cohesion_stiffness", "0", "1e9"},
                    {"cohesion_max_bonds", "0", "1000"},
                    {"group_stiffness", "0", "1e9"},
                    {"wet_mass_scale", "1e-3", "1e3"},
                    {"wet_bending_stiffness", "0", "1e6"},
                    {"wet_drag", "0", "1"},
                    {"prevent_crossing", "true", "true"}};
    const char *nodes =
        simulation_nodes(dirty_groom(), _i, EVERYTHING, TURNING, "'size': 10, 'segments': 6", "");
    for (int32_t trial = 0; trial < 30; trial++) {
        mane_graph *graph = load_nodes("", "%s", nodes);
        for (uint32_t i = 0; i < MANE_COUNT(extremes); i++) {
            float pick = random_unit(_i, trial, i);
            if (pick < 0.5f) {
                set_param(graph, "sim.%s=%s", extremes[i].name,
                          pick < 0.25f ? extremes[i].low : extremes[i].high);
            }
        }
        ck_assert(isfinite(top_speed(graph, 4)));
    }
}
END_TEST

START_TEST(changing_strands_are_an_error_that_names_the_frame) {
    write_json(
        "growing.json",
        "{'frame': 1, 'type': 'curves', 'offsets': [0, 2], 'point': {'P': [[0,0,0],[1,0,0]]}}\n"
        "{'frame': 2, 'type': 'curves', 'offsets': [0, 2], 'point': {'P': [[0,0,0],[1,0,0]]}}\n"
        "{'frame': 3, 'type': 'curves', 'offsets': [0, 1, 2], 'point': {'P': "
        "[[0,0,0],[1,0,0]]}}\n");
    mane_graph *graph = simulate(new_groom(), DIRECT, "");
    set_param(graph, "groom.path='growing.json'");
    assert_contains(evaluate_error(graph, "sim", 5), "2 strands at frame 3, but began with 1");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, held_and_pinned_points_follow_the_input_exactly, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, attraction_and_soft_pins_are_springs, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, the_rest_shape_follows_the_input, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_preserved_groom_keeps_its_shape_yet_swings, 0, 2 * SOLVER_COUNT);
    tcase_add_test(tests, preserving_half_the_groom_halves_the_sag);
    tcase_add_loop_test(tests, it_starts_at_the_start_frame_and_after_the_pre_roll, 0,
                        SOLVER_COUNT);
    tcase_add_test(tests, a_sub_frame_lies_between_its_frames_with_roots_on_the_input);
    tcase_add_loop_test(tests, the_velocity_limit_holds, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_teleport_carries_the_hair_along, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, motion_is_the_same_in_any_units_axes_and_place, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, results_are_the_same_on_any_machine, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_strand_moves_the_same_whatever_shares_its_lanes, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, dirty_geometry_is_ordinary, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, extreme_parameters_give_finite_results, 0, SOLVER_COUNT);
    tcase_add_test(tests, changing_strands_are_an_error_that_names_the_frame);
}
