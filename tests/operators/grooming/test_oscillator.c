#include "groom.h"

#define SPEED 0.24 /* a second; so slow that the strand's bend is linear */

/* An upright strand, which starts to move sideways at a steady speed. */
static mane_graph *towed(double fps) {
    return load_nodes(
        format("'fps': %g, 'frames': [0, 600]", fps),
        "%s 'moved': {'op': 'transform', 'inputs': {'geometry': 'hair'},"
        "'params': {'translate': {'keys': [[0, [0, 0, 0]], [%g, [%g, 0, 0]]]}}},"
        "'o': {'op': 'oscillator', 'inputs': {'hair': 'moved'}}",
        json_node(
            "hair",
            "{'type': 'curves', 'offsets': [0, 3], 'point': {'P': [[0,0,0], [0,5,0], [0,10,0]]}}"),
        10 * fps, 10 * SPEED);
}

static double lag_at(mane_graph *graph, double frame) {
    return tip_of(evaluate(graph, "o", frame), 0).x - tip_of(evaluate(graph, "moved", frame), 0).x;
}

static const struct {
    double fps, stiffness, damping, inertia;
} springs[] = {{24, 1, 0.3, 1}, {60, 1, 0.3, 1}, {24, 4, 0.3, 1},
               {24, 1, 0, 0.5}, {24, 1, 1, 2},   {24, 1, 0.3, 0}};

/* Compares with small steps of the spring's equation. */
START_TEST(the_tip_is_a_damped_spring) {
    mane_graph *graph = towed(springs[_i].fps);
    set_param(graph, "o.stiffness=%g", springs[_i].stiffness);
    set_param(graph, "o.damping=%g", springs[_i].damping);
    set_param(graph, "o.inertia=%g", springs[_i].inertia);
    double frequency = 2 * FULL_TURN * sqrt(springs[_i].stiffness);
    double lag = 0;
    double rate = -SPEED * springs[_i].inertia;
    double h = 1 / (springs[_i].fps * 4000);
    for (int frame = 0; frame < 30; frame++) {
        assert_near(lag_at(graph, frame), lag, 1e-5);
        for (int step = 0; step < 4000; step++) {
            rate -= h * frequency * (frequency * lag + 2 * springs[_i].damping * rate);
            lag += h * rate;
        }
    }
}
END_TEST

START_TEST(sub_frames_lie_between_frames) {
    mane_graph *graph = towed(24);
    assert_near(lag_at(graph, 1.25), 0.75 * lag_at(graph, 1) + 0.25 * lag_at(graph, 2), 1e-6);
}
END_TEST

START_TEST(a_violent_move_keeps_roots_and_lengths_and_dies_away) {
    mane_graph *graph = towed(24);
    set_param(graph, "moved.translate={'keys': [[0, [0, 0, 0]], [2, [50, -90, 0]]]}");
    const mane_value *input = evaluate(graph, "moved", 2);
    const mane_value *swung = evaluate(graph, "o", 2);
    ck_assert(largest_move(input, swung) > 2);
    assert_same_roots(input, swung);
    assert_same_segment_lengths(input, swung, 1e-4);
    assert_near(lag_at(graph, 200), 0, 1e-4);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_tip_is_a_damped_spring, 0, MANE_COUNT(springs));
    tcase_add_test(tests, sub_frames_lie_between_frames);
    tcase_add_test(tests, a_violent_move_keeps_roots_and_lengths_and_dies_away);
}
