/* What the manual promises of contact, on the smallest scenes that show it. tests/sweep/ tries the
 * same promises on many. */
#include "scenes.h"

#define PLANE "'shape': 'plane', 'size': 400, 'segments': 2"
#define BAR "'shape': 'cylinder', 'size': [0.4, 100, 0.4], 'segments': 12"
#define LENGTH_KEPT 0.03

static const size_t POINT_COUNTS[] = {4, 24, 64, 255};

/* It hangs from the origin, a little off the vertical. */
static groom *hanging(size_t point_count) {
    return one_strand((vec3){0, 0, 0}, (vec3){1, -30, 0.5f}, point_count);
}

static void assert_length_kept(mane_graph *graph, const groom *hair, int last_frame) {
    for (int half = 2; half <= 2 * last_frame; half++) {
        assert_near(stretch_at(graph, hair, half / 2.0), 0, LENGTH_KEPT);
    }
}

static bool has_let_go(mane_graph *graph, int frame) {
    return ints_of(evaluate(graph, "sim", frame), "curve", "released")[0] != 0;
}

START_TEST(hair_on_a_floor_rests_at_any_point_count) {
    for (size_t i = 0; i < MANE_COUNT(POINT_COUNTS); i++) {
        groom *hair = one_strand((vec3){0, 6, 0}, (vec3){30, 6, 3}, POINT_COUNTS[i]);
        mane_graph *graph = simulate_with(hair, _i, "'drag': 0.2, 'particle_radius': 0.1", PLANE);
        assert_near(tip_at(graph, 96).y, 0.1, 0.02);
        assert_near(furthest_apart(points_at(graph, 96), points_at(graph, 97), hair->point_count),
                    0, 0.01);
    }
}
END_TEST

START_TEST(a_rising_sheet_lifts_hair_that_has_no_radius) {
    for (size_t i = 0; i < MANE_COUNT(POINT_COUNTS); i++) {
        groom *hair = hanging(POINT_COUNTS[i]);
        mane_graph *graph = simulate_with(hair, _i, "'particle_radius': 0", PLANE);
        set_param(graph, "collider.translate={'keys': [[1, [0, -31, 0]], [5, [0, -15, 0]]]}");
        assert_length_kept(graph, hair, 8);
        for (size_t point = 0; point < hair->point_count; point++) {
            ck_assert_float_ge(points_at(graph, 8)[point].y, -15);
        }
    }
}
END_TEST

START_TEST(a_thin_bar_carries_hair_along) {
    for (size_t i = 0; i < MANE_COUNT(POINT_COUNTS); i++) {
        groom *hair = hanging(POINT_COUNTS[i]);
        mane_graph *graph = simulate_with(hair, _i, "'collide_segments': true, 'drag': 0.2", BAR);
        set_param(graph, "collider.rotate=[90, 0, 0]");
        set_param(graph, "collider.translate={'keys': [[1, [-2, -17, 0]], [7, [4, -17, 0]]]}");
        assert_length_kept(graph, hair, 8);
        ck_assert_float_gt(tip_at(graph, 24).x, 3);
    }
}
END_TEST

START_TEST(a_hooked_loop_lets_go_and_says_so) {
    static const int frames[] = {2, 24};
    for (size_t i = 0; i < MANE_COUNT(frames); i++) {
        groom *hair = new_groom();
        for (int point = -12; point <= 12; point++) {
            float x = 0.75f * (float)point;
            add_point(hair, (vec3){x, x * x / 6 - 13.5f, 0});
        }
        end_strand(hair);
        hair->pin[24] = 1;
        mane_graph *graph = simulate_with(
            hair, _i, "'collide_segments': true, 'pin_channel': 'pin', 'root_vertex_count': 1",
            BAR);
        set_param(graph, "collider.rotate=[90, 0, 0]");
        set_param(graph, "collider.translate={'keys': [[1, [0, -4, 0]], [%d, [0, -30, 0]]]}",
                  frames[i]);
        assert_length_kept(graph, hair, frames[i] + 2);
        bool let_go = false;
        for (int frame = 1; frame <= frames[i]; frame++) {
            let_go |= has_let_go(graph, frame);
        }
        ck_assert(let_go && !has_let_go(graph, frames[i] + 2));
        assert_contains(messages(), "1 of 1 strands have so far let go");
    }
}
END_TEST

START_TEST(a_gale_stretches_no_hair) {
    for (size_t i = 0; i < MANE_COUNT(POINT_COUNTS); i++) {
        groom *hair = hanging(POINT_COUNTS[i]);
        assert_length_kept(simulate(hair, _i, "'gravity': [30000, -981, 0]"), hair, 12);
    }
}
END_TEST

START_TEST(stretchy_hair_still_stretches) {
    groom *hair = hanging(24);
    mane_graph *graph = simulate(hair, _i, "'stretching_stiffness': 3e-6, 'drag': 0.3");
    /* A hanging bar stretches by g L / (2 EA/μ). */
    double theory = GRAVITY * 30 / (2 * 3e10 * 3e-6);
    assert_near(stretch_at(graph, hair, 72), theory, 0.15 * theory);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, hair_on_a_floor_rests_at_any_point_count, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_rising_sheet_lifts_hair_that_has_no_radius, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_thin_bar_carries_hair_along, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_hooked_loop_lets_go_and_says_so, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, a_gale_stretches_no_hair, 0, SOLVER_COUNT);
    tcase_add_loop_test(tests, stretchy_hair_still_stretches, 0, SOLVER_COUNT);
}
