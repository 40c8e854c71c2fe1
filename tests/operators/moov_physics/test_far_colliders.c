/* Colliders out of the hair's reach change nothing, and are met when they come into it. */
#include "scenes.h"

#include <string.h>

#define LAST 24
#define SWAY "'translate': {'keys': [[1, [0, 0, 0]], [8, [6, 0, 0]], [16, [-6, 2, 0]]]}"
#define BALL "'size': 20, 'segments': 16"
#define SHEET "'shape': 'plane', 'size': 60, 'segments': 2"

enum { LISTED, MERGED, WAY_COUNT };

/* Loops over both solvers, and both ways to give several colliders. */
#define SOLVER (_i % SOLVER_COUNT)
#define WAY (_i / SOLVER_COUNT)
#define CASE_COUNT (SOLVER_COUNT * WAY_COUNT)

static const char *moving(const char *name, const char *shape, const char *motion) {
    return format("'%s_shape': {'op': 'primitive', 'params': {%s}},"
                  "'%s': {'op': 'transform', 'inputs': {'geometry': '%s_shape'}, 'params': {%s}},",
                  name, shape, name, name, motion);
}

/* Gives the `sim` of simulation_nodes(), without a shape, the colliders that `names` lists. */
static const char *colliding(const char *nodes, int way, const char *meshes, const char *names) {
    const char *after = strstr(nodes, "'hair': 'hair'");
    return format("%s 'all': {'op': 'merge', 'inputs': {'geometry': [%s]}},"
                  "%.*s 'collision_meshes': [%s], %s",
                  meshes, names, (int)(after - nodes), nodes, way == MERGED ? "'all'" : names,
                  after);
}

static mane_graph *load_colliding(const char *nodes, int way, const char *meshes,
                                  const char *names) {
    return load_nodes("", "%s", colliding(nodes, way, meshes, names));
}

static const char *arriving(vec3 from, vec3 to, int frame) {
    return format("'translate': {'keys': [[%d, [%g, %g, %g]], [%d, [%g, %g, %g]]]}", frame - 1,
                  from.x, from.y, from.z, frame, to.x, to.y, to.z);
}

/* A head, a ball that visits it, and two that stay away: one is fast, and one jumps. */
static const char *crowd(void) {
    return format(
        "%s%s%s%s", moving("head", BALL, SWAY),
        moving("visitor", BALL,
               "'translate': {'keys': [[3, [300, 0, 0]], [9, [22, 0, 0]], [12, [22, 0, 0]],"
               "[15, [300, 0, 0]]]}"),
        moving("fast", SHEET,
               "'translate': {'keys': [[1, [0, 200, 0]], [24, [0, 900, 0]]]},"
               "'rotate': {'keys': [[1, [0, 0, 0]], [24, [0, 900, 0]]]}"),
        moving("jumper", BALL, arriving((vec3){-400, 0, 0}, (vec3){-400, 0, 900}, 18)));
}

START_TEST(far_colliders_change_no_byte) {
    static const char *const settings[] = {"", "'collide_segments': true,",
                                           "'collide_with_hair': true, 'pre_roll': 2,",
                                           "'teleport_distance': 1,"};
    for (size_t i = 0; i < MANE_COUNT(settings); i++) {
        const char *nodes =
            simulation_nodes(tuft(20, 10, 20), SOLVER,
                             format("%s 'particle_radius': 0.3", settings[i]), SWAY, NULL, "");
        mane_graph *few = load_colliding(nodes, WAY, crowd(), "'head', 'visitor'");
        mane_graph *all =
            load_colliding(nodes, WAY, crowd(), "'fast', 'head', 'jumper', 'visitor'");
        mane_graph *head = load_colliding(nodes, WAY, crowd(), "'head'");
        ck_assert_str_eq(digest_at(all, "sim", 3), digest_at(head, "sim", 3));
        ck_assert_str_ne(digest_at(all, "sim", 12), digest_at(head, "sim", 12));
        ck_assert_str_eq(digest_at(all, "sim", LAST), digest_at(few, "sim", LAST));
        ck_assert_str_eq(digest_at(all, "sim.contacts", 12), digest_at(few, "sim.contacts", 12));
    }
}
END_TEST

START_TEST(hair_with_no_collider_in_reach_is_hair_without_any) {
    const char *nodes = simulation_nodes(tuft(20, 10, 20), SOLVER, "", SWAY, NULL, "");
    const char *around = format("%s%s", moving("left", BALL, "'translate': [-200, 0, 0]"),
                                moving("right", BALL, "'translate': [200, 0, 0]"));
    ck_assert_str_eq(digest_at(load_colliding(nodes, WAY, around, "'left', 'right'"), "sim", LAST),
                     digest_at(load_nodes("", "%s", nodes), "sim", LAST));
}
END_TEST

START_TEST(coming_and_going_is_the_same_everywhere) {
    const char *nodes = simulation_nodes(tuft(40, 10, 20), SOLVER, "", SWAY, NULL, "");
    assert_deterministic("", colliding(nodes, WAY, crowd(), "'fast', 'head', 'visitor'"), "sim",
                         18);
}
END_TEST

static void assert_above(mane_graph *graph, const groom *hair, int frame, float height) {
    const vec3 *P = points_at(graph, frame);
    for (size_t i = 0; i < hair->point_count; i++) {
        assert_quietly(P[i].y > height - 0.05f, "point %zu is at %g, frame %d", i, P[i].y, frame);
    }
}

/* Beside a wall, the points know a wide space to be empty, which the sheet then enters. */
START_TEST(a_sheet_that_comes_into_reach_is_met) {
    groom *hair = one_strand((vec3){0}, (vec3){0, -20, 0}, 8);
    const char *meshes = format(
        "%s%s", moving("wall", SHEET, "'rotate': [0, 0, 90], 'translate': [22, 0, 0]"),
        moving("sheet", SHEET, "'translate': {'keys': [[3, [-12, -60, 0]], [43, [-12, -12, 0]]]}"));
    const char *nodes = simulation_nodes(hair, SOLVER, "'particle_radius': 0.2", "", NULL, "");
    assert_above(load_colliding(nodes, WAY, meshes, "'wall', 'sheet'"), hair, 48, -12);
}
END_TEST

/* The shape is made again while the hair lies on either face of the sheet. */
START_TEST(hair_keeps_its_side_of_a_sheet_as_pieces_come_and_go) {
    groom *hair = one_strand((vec3){0, 0.01f, 0}, (vec3){20, 0.01f, 0}, 12);
    const char *meshes = format("%s%s", crowd(), moving("floor", SHEET, ""));
    const char *nodes = simulation_nodes(hair, SOLVER, "'root_vertex_count': 1", "", NULL, "");
    mane_graph *graph = load_colliding(nodes, MERGED, meshes, "'visitor', 'floor'");
    set_param(graph, "visitor_shape.center=[0, 0, 20]");
    for (int turn = 0; turn <= 180; turn += 180) {
        set_param(graph, "floor.rotate=[%d, 0, 0]", turn);
        assert_above(graph, hair, LAST, 0);
    }
}
END_TEST

START_TEST(roots_that_travel_far_in_a_frame_meet_what_is_on_the_way) {
    groom *hair = one_strand((vec3){0}, (vec3){0, -10, 0}, 6);
    const char *nodes =
        simulation_nodes(hair, SOLVER, "", arriving((vec3){0}, (vec3){200, 0, 0}, 2), NULL, "");
    const char *meshes =
        format("%s%s", crowd(), moving("post", BALL, "'translate': [100, -10.1, 0]"));
    ck_assert_str_ne(digest_at(load_colliding(nodes, WAY, meshes, "'fast', 'post'"), "sim", 2),
                     digest_at(load_colliding(nodes, WAY, meshes, "'fast'"), "sim", 2));
}
END_TEST

/* Each would get past the floor within the frame in which it first came near. */
START_TEST(free_and_stretchy_strands_meet_a_floor_beyond_their_length) {
    static const char *const loose[] = {
        "'root_vertex_count': 0", "'stretching_stiffness': 1e-9",
        "'mass': 1e6, 'stretching_stiffness': 1e-3",
        "'stretching_stiffness_curve': [[0, 1e-9], [0.9, 1e-9], [1, 1]]",
        "'stretching_stiffness_channel': 'map'"};
    groom *hair = one_strand((vec3){0}, (vec3){0, -2, 0}, 5);
    for (size_t i = 0; i < hair->point_count; i++) {
        hair->map[i] = i == 0 ? 1 : 1e-9f;
    }
    const char *meshes =
        format("%s%s", crowd(), moving("floor", SHEET, "'translate': [0, -15, 0]"));
    for (size_t i = 0; i < MANE_COUNT(loose); i++) {
        const char *params =
            format("%s, 'gravity': [0, -50000, 0], 'particle_radius': 0.2", loose[i]);
        const char *nodes = simulation_nodes(hair, SOLVER, params, "", NULL, "");
        ck_assert_float_lt(tip_at(load_colliding(nodes, WAY, meshes, "'jumper'"), 2).y, -16);
        assert_above(load_colliding(nodes, WAY, meshes, "'jumper', 'floor'"), hair, 2, -15);
    }
}
END_TEST

/* The input grows tenfold in a frame, and takes the pinned tip along. */
START_TEST(a_strand_that_its_pin_draws_out_meets_what_was_beyond_it) {
    groom *hair = new_groom();
    add_strand(hair, (vec3){0}, (vec3){4, 0, 0}, 21);
    for (size_t i = 0; i < hair->point_count; i++) {
        hair->pin[i] = i + 1 == hair->point_count ? 1 : 0;
    }
    const char *nodes =
        simulation_nodes(hair, SOLVER, "'pin_channel': 'pin', 'gravity': [0, 0, 0]",
                         "'scale': {'keys': [[1, [1, 1, 1]], [2, [10, 10, 10]]]}", NULL, "");
    const char *meshes =
        format("%s%s", crowd(), moving("post", BALL, "'translate': [25, -9.8, 0]"));
    ck_assert_str_ne(digest_at(load_colliding(nodes, WAY, meshes, "'fast', 'post'"), "sim", 2),
                     digest_at(load_colliding(nodes, WAY, meshes, "'fast'"), "sim", 2));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, far_colliders_change_no_byte, 0, CASE_COUNT);
    tcase_add_loop_test(tests, hair_with_no_collider_in_reach_is_hair_without_any, 0, CASE_COUNT);
    tcase_add_loop_test(tests, coming_and_going_is_the_same_everywhere, 0, CASE_COUNT);
    tcase_add_loop_test(tests, a_sheet_that_comes_into_reach_is_met, 0, CASE_COUNT);
    tcase_add_loop_test(tests, hair_keeps_its_side_of_a_sheet_as_pieces_come_and_go, 0,
                        SOLVER_COUNT);
    tcase_add_loop_test(tests, roots_that_travel_far_in_a_frame_meet_what_is_on_the_way, 0,
                        CASE_COUNT);
    tcase_add_loop_test(tests, free_and_stretchy_strands_meet_a_floor_beyond_their_length, 0,
                        CASE_COUNT);
    tcase_add_loop_test(tests, a_strand_that_its_pin_draws_out_meets_what_was_beyond_it, 0,
                        CASE_COUNT);
}
