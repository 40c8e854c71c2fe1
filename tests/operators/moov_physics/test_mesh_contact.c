/* Contact with meshes, against mechanics and brute force. */
#include "scenes.h"

#include "math/portable_math.h"

#define FLOOR "'shape': 'plane', 'size': 2000, 'segments': 8"
#define LOOSE "'root_vertex_count': 0, 'drag': 0,"

static float lowest(const vec3 *P, size_t count) {
    float y = INFINITY;
    for (size_t i = 0; i < count; i++) {
        y = min_float(y, P[i].y);
    }
    return y;
}

START_TEST(points_rest_a_radius_off_the_surface) {
    groom *hair = one_strand((vec3){0, 3, 0}, (vec3){10, 4, 3}, 12);
    mane_graph *graph = simulate_with(hair, _i, LOOSE "'particle_radius': 0.5", FLOOR);
    for (size_t i = 0; i < 12; i++) {
        assert_near(points_at(graph, 37)[i].y, 0.5, 0.005);
    }
    ck_assert_double_lt(top_speed(graph, 37), 0.5);

    const mane_value *contacts = evaluate(graph, "sim.contacts", 37);
    ck_assert_uint_eq(element_count_of(contacts), 12);
    assert_near(floats_of(contacts, "curve", "load")[5], 1, 0.05);
    assert_near(points_of(contacts)[11].y, 0, 0.005);
    set_param(graph, "sim.collide_with_meshes=false");
    ck_assert_float_lt(tip_at(graph, 13).y, -50);
}
END_TEST

START_TEST(hair_drapes_over_a_ball_and_comes_to_rest) {
    groom *hair = tuft(16, 10, 25);
    mane_graph *graph =
        simulate_with(hair, _i, "'particle_radius': 0.4, 'drag': 0.2, 'bending_stiffness': 0.02",
                      "'size': 20, 'segments': 128");
    const mane_value *contacts = evaluate(graph, "sim.contacts", 73);
    ck_assert_uint_gt(element_count_of(contacts), 8);
    for (size_t i = 0; i < element_count_of(contacts); i++) {
        assert_near(vec3_length(points_of(contacts)[2 * i]), 10.4, 0.02);
    }
    assert_near(stretch_at(graph, hair, 73), 0, _i == DIRECT ? 1e-4 : 1e-2);
    /* The iterative solver's limper hair swings for longer. */
    int settled = _i == DIRECT ? 73 : 145;
    assert_near(
        furthest_apart(points_at(graph, settled), points_at(graph, settled + 1), hair->point_count),
        0, 0.01);
}
END_TEST

START_TEST(a_strand_on_a_slope_holds_or_slides_by_coulombs_law) {
    double sine = sin(25 * PI / 180);
    double cosine = cos(25 * PI / 180);
    groom *hair = one_strand((vec3){0, 0.1f, 0}, (vec3){6, 0.1f, 6}, 8);
    mane_graph *graph =
        simulate_with(hair, _i, LOOSE "'particle_radius': 0.1, 'friction_coefficient': 0.5", FLOOR);
    set_param(graph, "sim.gravity=[%g, %g, 0]", GRAVITY * sine, -GRAVITY * cosine);
    assert_near(tip_at(graph, 13).x, 6, 0.02);
    assert_near(tip_at(graph, 61).x, tip_at(graph, 13).x, 0.002);
    static const double slippery[] = {0.43, 0.2, 0};
    for (size_t i = 0; i < MANE_COUNT(slippery); i++) {
        set_param(graph, "sim.friction_coefficient=%g", slippery[i]);
        double acceleration = 2 * (tip_at(graph, 25).x - 6);
        assert_near((sine - acceleration / GRAVITY) / cosine, slippery[i], 0.01);
    }
}
END_TEST

START_TEST(friction_carries_hair_with_a_moving_mesh) {
    groom *hair = one_strand((vec3){0, 0.1f, 0}, (vec3){0, 0.1f, 6}, 8);
    mane_graph *graph =
        simulate_with(hair, _i, LOOSE "'particle_radius': 0.1, 'friction_coefficient': 0.5", FLOOR);
    set_param(graph, "collider.translate={'keys': [[1, [0, 0, 0]], [25, [100, 0, 0]]]}");
    assert_near(tip_at(graph, 25).x, 100 - 100 * 100 / (2 * 0.5 * GRAVITY), 0.3);
}
END_TEST

START_TEST(a_strand_rebounds_by_its_restitution) {
    groom *hair = one_strand((vec3){0, 50, 0}, (vec3){6, 50, 0}, 8);
    mane_graph *graph = simulate_with(hair, _i, LOOSE, FLOOR);
    for (int tenths = 0; tenths <= 8; tenths += 4) {
        set_param(graph, "sim.restitution_coefficient=%g", tenths / 10.0);
        double highest = 0;
        for (int frame = 10; frame < 20; frame++) {
            highest = fmax(highest, tip_at(graph, frame).y);
        }
        assert_near(sqrt(highest / 50), tenths / 10.0, 0.02);
    }
}
END_TEST

START_TEST(a_thin_sheet_at_ten_metres_a_second_lets_nothing_through) {
    groom *hair = tuft(30, 2, 10);
    static const char *const sheets[] = {"'shape': 'plane', 'size': 800, 'segments': 40",
                                         "'shape': 'box', 'size': [800, 0.01, 800], 'segments': 3"};
    for (int kind = 0; kind < 4; kind++) {
        mane_graph *graph = simulate_with(hair, _i, LOOSE, sheets[kind % 2]);
        set_param(graph, "collider.translate={'keys': [[1, [0, -60, 0]], [25, [0, 940, 0]]]}");
        set_param(graph, "collider.rotate=[%d, 0, 0]", kind / 2 * 180);
        for (int frame = 2; frame < 9; frame++) {
            ck_assert_float_gt(lowest(points_at(graph, frame), hair->point_count),
                               -60 + 1000.0f * (float)(frame - 1) / 24);
        }
    }
}
END_TEST

START_TEST(a_fast_sheet_that_misses_the_hair_leaves_it_alone) {
    groom *hair = one_strand((vec3){11, 0, 0}, (vec3){20, 0, 0}, 10);
    mane_graph *graph =
        simulate_with(hair, _i, LOOSE "'gravity': [0, 0, 0]", "'shape': 'plane', 'size': 20");
    set_param(graph, "collider.translate={'keys': [[1, [0, -60, 0]], [25, [0, 940, 0]]]}");
    assert_near(furthest_apart(points_at(graph, 5), hair->P, 10), 0, 1e-3);
}
END_TEST

/* Loose hair and a mesh in OBJ. */
static mane_graph *simulate_on(const groom *hair, int solver, const char *params, const char *obj) {
    write_text("mesh.obj", obj);
    mane_graph *graph = load_nodes(
        "",
        "%s, 'mesh': {'op': 'read_mesh', 'params': {'path': 'mesh.obj'}},"
        "'moved': {'op': 'transform', 'inputs': {'geometry': 'mesh'}},"
        "'caught': {'op': 'moov_physics', 'inputs': {'hair': 'hair', 'base_mesh': 'moved'},"
        "'params': {%s 'root_vertex_count': 0, 'collide_with_base_mesh': true}}",
        simulation_nodes(hair, solver, "", "", NULL, ""), params);
    set_param(graph, "caught.direct_rod_solve=%s", solver == DIRECT ? "true" : "false");
    set_param(graph, "caught.substep_count=%d", solver == DIRECT ? 10 : 50);
    return graph;
}

static const vec3 *caught_at(mane_graph *graph, double frame) {
    return points_of(evaluate(graph, "caught", frame));
}

/* A quad that runs along z, between two places in the xy plane. */
static const char *strip(float x0, float y0, float x1, float y1) {
    return format("v %g %g -50\nv %g %g 50\nv %g %g 50\nv %g %g -50\nf -4 -3 -2 -1\n", x0, y0, x0,
                  y0, x1, y1, x1, y1);
}

START_TEST(hair_stays_in_a_crease_of_an_open_mesh) {
    static const struct {
        float slope, radius;
    } creases[] = {{1, 0}, {0.36f, 0.3f}, {0.176f, 0.3f}};
    for (size_t k = 0; k < MANE_COUNT(creases); k++) {
        float slope = creases[k].slope;
        groom *hair = one_strand((vec3){-20 * slope, 26, -4}, (vec3){-15 * slope, 28, 4}, 10);
        add_strand(hair, (vec3){0.01f, 25, -3}, (vec3){0.01f, 25, 3}, 6);
        mane_graph *graph =
            simulate_on(hair, _i, format("'particle_radius': %g, 'drag': 0,", creases[k].radius),
                        format("%s%s", strip(-30 * slope, 30, 0, 0), strip(0, 0, 30 * slope, 30)));
        for (int frame = 2; frame < 49; frame++) {
            const vec3 *P = caught_at(graph, frame);
            for (size_t i = 0; i < hair->point_count; i++) {
                assert_quietly(P[i].y * slope > fabsf(P[i].x) - 0.15f,
                               "crease %zu: point %zu is through at frame %d", k, i, frame);
            }
        }
    }
}
END_TEST

START_TEST(sheets_of_one_mesh_may_face_any_way) {
    const char *params = "'particle_radius': 0.5, 'friction_coefficient': 0,";
    groom *hair = one_strand((vec3){-10, 5.6f, -2}, (vec3){-10, 5.6f, 2}, 5);
    for (int flipped = 0; flipped < 2; flipped++) {
        const char *wall = flipped ? strip(0, 50, 0, -10) : strip(0, -10, 0, 50);
        mane_graph *graph =
            simulate_on(hair, _i, params, format("%s%s", strip(-40, 20, 10, -5), wall));
        assert_near(vec3_distance(caught_at(graph, 96)[2], (vec3){-0.5f, 0.81f, 0}), 0, 0.2);
    }
    hair = one_strand((vec3){-5, 0.5f, -2}, (vec3){-5, 0.5f, 2}, 5);
    mane_graph *graph =
        simulate_on(hair, _i, params, format("%s%s", strip(-50, 0, 0, 0), strip(200, 0, 0, 0)));
    set_param(graph, "caught.gravity=[100, -981, 0]");
    ck_assert_float_gt(caught_at(graph, 24)[2].x, 10);
    assert_near(caught_at(graph, 24)[2].y, 0.5, 0.01);

    graph = simulate_on(hair, _i, params,
                        format("%s%s", strip(-50, 0, 50, 0), strip(-50, 1.5f, 50, 1.5f)));
    set_param(graph, "moved.translate=%s", swinging((vec3){0, 10, 0}, 2, 12));
    assert_near(caught_at(graph, 24)[2].y, 0.5, 0.01);
}
END_TEST

START_TEST(one_part_of_a_mesh_may_be_mirrored) {
    const char *corners =
        "v 0 0 0\nv 9 0 0\nv 0 0 9\nv 0 -9 0\nv 20 0 0\nv 25 0 0\nv 20 0 5\nv 20 -5 0\n";
    groom *hair = one_strand((vec3){1, -0.2f, 1}, (vec3){2, -0.2f, 2}, 2);
    add_strand(hair, (vec3){21, -0.2f, 1}, (vec3){21.5f, -0.2f, 1.5f}, 2);
    mane_graph *graph = simulate_on(
        hair, _i, "'particle_radius': 0.2,",
        format("%sf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\nf 5 6 7\nf 5 8 6\nf 5 7 8\nf 6 8 7\n",
               corners));
    for (size_t i = 0; i < 4; i++) {
        assert_near(caught_at(graph, 24)[i].y, 0.2, 0.01);
    }
}
END_TEST

START_TEST(an_impact_has_its_friction) {
    groom *hair = one_strand((vec3){0, 20, -2}, (vec3){0, 20, 2}, 5);
    mane_graph *graph = simulate_with(hair, _i, LOOSE "'friction_coefficient': 0.5", FLOOR);
    set_param(
        graph,
        "sim.gravity={'keys': [[1, [4000, -4000, 0]], [3, [0, 0, 0]]], 'interpolation': 'step'}");
    for (int half = 0; half < 2; half++) {
        set_param(graph, "sim.restitution_coefficient=%g", half / 2.0);
        assert_near(velocities_at(graph, 12)[2].x / (4000 / 24.0), 1 - 0.5 * (1 + half / 2.0),
                    0.02);
    }
}
END_TEST

START_TEST(hair_that_starts_inside_eases_out) {
    groom *hair = one_strand((vec3){-4, 7, 0}, (vec3){4, 7, 0}, 9);
    for (int mirror = -1; mirror <= 1; mirror += 2) {
        mane_graph *graph =
            simulate_with(hair, _i, LOOSE "'gravity': [0, 0, 0], 'particle_radius': 0.2",
                          "'shape': 'box', 'size': [60, 20, 60], 'segments': 2");
        set_param(graph, "collider.scale=[%d, 1, 1]", mirror);
        assert_near(tip_at(graph, 3).y, 8.2, 0.3);
        assert_near(tip_at(graph, 25).y, 10.2, 0.1);
        ck_assert_double_lt(top_speed(graph, 25), 0.2);
    }
}
END_TEST

START_TEST(a_buried_root_does_not_tear_its_strand) {
    groom *hair = tuft(8, 8, 10);
    mane_graph *graph =
        simulate_with(hair, _i, "'particle_radius': 0.5, 'drag': 0.3", "'size': 20");
    assert_near(stretch_at(graph, hair, 49), 0, 0.01);
    ck_assert_float_gt(vec3_length(tip_at(graph, 49)), 10.4);
    ck_assert_double_lt(top_speed(graph, 49), 5);
}
END_TEST

START_TEST(collide_segments_keeps_a_coarse_strand_off_a_thin_bar) {
    groom *hair = one_strand((vec3){0, 2, 0}, (vec3){30, 2, 0}, 4);
    static const char *const bars[] = {
        "'shape': 'cylinder', 'size': [0.4, 40, 0.4], 'segments': 12",
        "'shape': 'box', 'size': [0.1, 40, 0.1], 'segments': 1"};
    for (int kind = 0; kind < 2; kind++) {
        mane_graph *graph =
            simulate_with(hair, _i, "'drag': 0.2, 'root_vertex_count': 1", bars[kind]);
        set_param(graph, "collider.rotate=[90, 0, 0]");
        set_param(graph, "collider.translate=[17, 0, 0]");
        ck_assert_float_lt(tip_at(graph, 49).y, -20);
        set_param(graph, "sim.collide_segments=true");
        const vec3 *P = points_at(graph, 49);
        vec3 along = vec3_normalize_or(vec3_sub(P[2], P[1]), (vec3){0});
        float above = vec3_cross(along, vec3_sub(P[1], (vec3){17, 0, 0})).z;
        assert_near(above, kind ? 0.07 : 0.21, 0.03);
    }
}
END_TEST

/* Strands slide off a table that ends at x = 0, from staggered places. Each one's free fall is
 * traced back to where it began, and the furthest of those places is returned. */
static double overshoot_of_an_edge(int solver, double tolerance) {
    groom *hair = new_groom();
    for (int i = 0; i < 40; i++) {
        float x = -8 - 0.1f * (float)i;
        add_strand(hair, (vec3){x, 0.01f, -1}, (vec3){x, 0.01f, 1}, 2);
    }
    mane_graph *graph =
        simulate_with(hair, solver, LOOSE "'particle_radius': 0.01, 'friction_coefficient': 0",
                      "'shape': 'plane', 'size': 100, 'segments': 1, 'center': [-50, 0, 0]");
    set_param(graph, "sim.substep_count=200");
    set_param(graph, "sim.collision_tolerance=%g", tolerance);
    set_param(graph, "sim.gravity={'keys': [[1, [2000, -981, 0]], [3, [0, -981, 0]]], "
                     "'interpolation': 'step'}");
    const vec3 *P = points_at(graph, 8);
    const vec3 *velocity = velocities_at(graph, 8);
    double furthest = 0;
    for (size_t i = 0; i < hair->point_count; i++) {
        double fall_time = sqrt(2 * (0.01 - P[i].y) / GRAVITY);
        furthest = fmax(furthest, P[i].x - velocity[i].x * fall_time);
    }
    return furthest;
}

/* A point treats the surface as a plane until it has moved by the tolerance. */
START_TEST(a_point_overshoots_an_edge_by_up_to_the_collision_tolerance) {
    static const double tolerances[] = {0.1, 0.3, 1, 2};
    double substep_travel = 2000.0 / 24 / 24 / 200;
    for (size_t i = 0; i < MANE_COUNT(tolerances); i++) {
        assert_near(overshoot_of_an_edge(_i, tolerances[i]), tolerances[i], 2 * substep_travel);
    }
}
END_TEST

START_TEST(the_collision_tolerance_is_neither_a_gap_nor_a_depth) {
    groom *hair = one_strand((vec3){0, 3, 0}, (vec3){10, 4, 3}, 12);
    mane_graph *resting = simulate_with(hair, _i, LOOSE "'particle_radius': 0.5", FLOOR);
    set_param(resting, "sim.collision_tolerance=2");
    assert_near(lowest(points_at(resting, 37), 12), 0.5, 0.005);

    hair = tuft(16, 5, 15);
    const vec3 *P =
        points_at(simulate_with(hair, _i, "'collision_tolerance': 1", "'size': 10"), 12);
    for (size_t i = 0; i < hair->point_count; i++) {
        assert_quietly(vec3_length(P[i]) > 4.95f, "point %zu is inside the ball", i);
    }
}
END_TEST

START_TEST(a_missing_base_mesh_is_a_warning) {
    tip_at(simulate(tuft(2, 5, 5), DIRECT, "'collide_with_base_mesh': true"), 2);
    assert_contains(messages(), "carries no mesh");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, points_rest_a_radius_off_the_surface, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, hair_drapes_over_a_ball_and_comes_to_rest, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_strand_on_a_slope_holds_or_slides_by_coulombs_law, 0,
                        SOLVER_COUNT);
    tcase_add_loop_test(tests, friction_carries_hair_with_a_moving_mesh, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_strand_rebounds_by_its_restitution, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_thin_sheet_at_ten_metres_a_second_lets_nothing_through, 0,
                        SOLVER_COUNT);
    tcase_add_loop_test(tests, a_fast_sheet_that_misses_the_hair_leaves_it_alone, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, hair_stays_in_a_crease_of_an_open_mesh, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, sheets_of_one_mesh_may_face_any_way, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, one_part_of_a_mesh_may_be_mirrored, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, an_impact_has_its_friction, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, hair_that_starts_inside_eases_out, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_buried_root_does_not_tear_its_strand, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, collide_segments_keeps_a_coarse_strand_off_a_thin_bar, 0,
                        SOLVER_COUNT);
    tcase_add_loop_test(tests, a_point_overshoots_an_edge_by_up_to_the_collision_tolerance, 0,
                        SOLVER_COUNT);
    tcase_add_loop_test(tests, the_collision_tolerance_is_neither_a_gap_nor_a_depth, 0,
                        SOLVER_COUNT);
    tcase_add_test(tests, a_missing_base_mesh_is_a_warning);
}
