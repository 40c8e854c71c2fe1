/* What holds for every grooming operator. */
#include "groom.h"

#include <string.h>

static const struct {
    const char *op, *inputs, *params;
    bool in_scene_space; /* it has a direction there, or inertia */
} cases[] = {
    {"clumping", "", "'clump_radius': 3, 'weight_random': 0.5, 'fly_away': 0.1", false},
    {"clumping", ", 'clumps': 'guides'",
     "'flatness': 0.8, 'rotation': 0.3, 'rotation_random': 1, 'twist': 0.7, 'weight': 0.8, "
     "'weight_channel': 'width',"
     "'length_handling': 'conform_if_longer', 'obey_weight': true, 'weight_curve': [[0, 20], [1, "
     "100]]",
     false},
    {"adopt_guides", ", 'guides': 'guides'", "", false},
    {"adopt_guides", ", 'guides': 'curled', 'rest_guides': 'guides'", "'maintain_length': false",
     false},
    {"comb", ", 'guides': 'curled'", "'amount': 0.8", false},
    {"frizz", "", "'amount': 0.3, 'coherence': 0.5, 'stray_share': 0.2", false},
    {"curl", "", "'wavelength': 5, 'flatness': 0.5, 'radius_random': 0.5", false},
    {"width", "", "'taper': 1", false},
    {"detail", "", "'mode': 'distance'", false},
    {"resolve_collisions", "", "'distance': 1", false},
    {"comb", ", 'flow': 'guides'", "'amount': 0.5", false},
    {"cut", "", "'share': 0.6, 'softness': 1", false},
    {"cut", "", "'mode': 'length', 'length': 9, 'lengthen': 0.2", false},
    {"bend", "", "'lift': 20, 'rotate': 40, 'turn_under': 90, 'angle_random': 0.5", false},
    {"smooth", "", "'distance': 2, 'maintain_length': false", false},
    {"smooth", "", "'radius': 3", false},
    {"color", "", "'tip_color': 1, 'variation': 0.5", false},
    {"cut", "", "'mode': 'plane', 'origin': [0, -3, 0], 'min_length': 1", true},
    /* In full, these would reach across a character, and swing far faster than its fur. */
    {"gather", "", "'length': 5, 'arch': 2, 'amount': 0.1", true},
    {"braid", "", "'shape': 'bun', 'radius': 1, 'pitch': 9, 'amount': 0.1", true},
    {"comb", "", "'part_plane': [1, 0, 0], 'part_spread': 1", true},
    {"gravity", "", "'force': 4", true},
    {"oscillator", "", "", true},
};

enum { CASES = MANE_COUNT(cases) };

#define MOTION "'rotate': [50, 170, -80], 'translate': [3, -7, 20]"
#define KEYED_MOTION                                                                               \
    "'rotate': {'keys': [[1, [0, 0, 0]], [3, [50, 170, -80]]]},"                                   \
    "'translate': {'keys': [[1, [0, 0, 0]], [3, [3, -7, 20]]]}"

/* The node `result`, on the nodes `hair` and `guides`. */
static const char *tested_node(int index) {
    return format(
        "'curled': {'op': 'curl', 'inputs': {'hair': 'guides'}, 'params': {'wavelength': 9}},"
        "'result': {'op': '%s', 'inputs': {'hair': 'hair' %s}, 'params': {%s}},"
        "'carried': {'op': 'transform', 'inputs': {'geometry': 'result'}, 'params': {" MOTION "}}",
        cases[index].op, cases[index].inputs, cases[index].params);
}

/* Bent strands of unequal point counts. `motion` moves the skin, or the finished strands. */
static const char *groom(const char *motion, bool of_skin) {
    const char *nodes =
        format("'ball': {'op': 'primitive', 'params': {'segments': 16}},"
               "'skin': {'op': 'transform', 'inputs': {'geometry': 'ball'}, 'params': {%s}},",
               of_skin ? motion : "");
    for (int sparse = 0; sparse < 2; sparse++) {
        const char *name = sparse ? "guides" : "hair";
        nodes = format(
            "%1$s '%2$s_roots': {'op': 'scatter', 'inputs': {'mesh': 'skin'}, 'params': {'count': "
            "%3$d, 'seed': %3$d}},"
            "'%2$s_grown': {'op': 'grow', 'inputs': {'roots': '%2$s_roots'}, 'params': "
            "{'length_random': 0.3}},"
            "'%2$s_combed': {'op': 'comb', 'inputs': {'hair': '%2$s_grown'}, 'params': {'lift': "
            "10}},"
            "'%2$s_uneven': {'op': 'detail', 'inputs': {'hair': '%2$s_combed'}, 'params': {'mode': "
            "'distance', 'distance': 0.47}},"
            "'%2$s': {'op': 'transform', 'inputs': {'geometry': '%2$s_uneven'}, 'params': {%4$s}},",
            nodes, name, sparse ? 43 : 1203, of_skin ? "" : motion);
    }
    return nodes;
}

START_TEST(results_move_rigidly_with_the_input) {
    const char *tested = tested_node(_i);
    const mane_value *expected =
        evaluate(load_nodes("", "%s %s", groom("", false), tested), "carried", 1);
    const char *moved[] = {groom(KEYED_MOTION, true), groom(KEYED_MOTION, false),
                           groom(MOTION, false)};
    for (size_t i = 0; i < MANE_COUNT(moved); i++) {
        mane_graph *graph = load_nodes("'frames': [1, 3]", "%s %s", moved[i], tested);
        assert_near(largest_move(evaluate(graph, "result", 3), expected), 0, 5e-4);
    }
}
END_TEST

START_TEST(results_are_the_same_on_every_machine) {
    assert_deterministic("'frames': [1, 3]",
                         format("%s %s", groom(KEYED_MOTION, true), tested_node(_i)), "result", 2);
}
END_TEST

#define DIRTY_STRANDS                                                                              \
    "{'type': 'curves', 'offsets': [0, 0, 1, 4, 9, 9, 11, 14, 14], 'point': {'P': [[1,0,0],"       \
    "[0,0,0], [0,0,0], [0,0,0],  [0,0,1], [0,0,1], [0,1,1], [0,1,1], [1,2,1],  [0,0,1], [0,3,1],"  \
    "[1,0,1], [1,2,1], [1,0,1]], 'label': [1,2,3,4,5,6,7,8,9,10,11,12,13,14]},"                    \
    "'curve': {'mass': [0.5, 1, 1, 1, 1, 1, 1, 1]}}"
#define NO_STRANDS "{'type': 'curves', 'offsets': [0], 'point': {'P': []}}"

/* The engine checks each output for NaN. */
START_TEST(dirty_and_empty_strands_pass) {
    for (int empty = 0; empty < 4; empty++) {
        mane_graph *graph = load_nodes(
            "'frames': [1, 3]",
            "%s %s 'hair': {'op': 'transform', 'inputs': {'geometry': 'a'}, 'params': "
            "{" KEYED_MOTION "}},"
            "'guides': {'op': 'transform', 'inputs': {'geometry': 'b'}, 'params': {" KEYED_MOTION
            "}}, %s",
            json_node("a", empty & 1 ? NO_STRANDS : DIRTY_STRANDS),
            json_node("b", empty & 2 ? NO_STRANDS : DIRTY_STRANDS), tested_node(_i));
        const mane_value *result = evaluate(graph, "result", 2);
        assert_same_roots(evaluate(graph, "hair", 2), result);
        if (!(empty & 1)) {
            ck_assert_uint_eq(count_of(result, "point", "label"), point_count_of(result));
            assert_near(floats_of(result, "curve", "mass")[0], 0.5, 0);
        }
    }
}
END_TEST

START_TEST(changing_counts_are_handled_or_refused) {
    const char *line = "{'frame': %d, 'type': 'curves', 'offsets': [0, 2%s], 'point': {'P': "
                       "[[0,0,0], [0,1,0]%s]}}\n";
    const char *text =
        format("%s%s", format(line, 1, "", ""), format(line, 2, ", 4", ", [1,0,0], [1,1,0]"));
    mane_graph *graph = load_nodes("'frames': [1, 2]", "%s %s %s", json_node("hair", text),
                                   json_node("guides", text), tested_node(_i));
    bool binds_nothing =
        strstr(" detail gravity resolve_collisions ", format(" %s ", cases[_i].op)) ||
        (strcmp(cases[_i].op, "smooth") == 0 && !strstr(cases[_i].params, "radius"));
    if (binds_nothing) {
        ck_assert_uint_eq(element_count_of(evaluate(graph, "result", 2)), 2);
    } else {
        assert_contains(evaluate_error(graph, "result", 2), "the count must not change");
    }
}
END_TEST

static mane_graph *furry_character(const char *mesh_params, const char *tested) {
    return load_nodes("'frames': [1, 28]", "'ball': {'op': 'read_mesh', 'params': {%s}}, %s %s",
                      mesh_params, strstr(groom("", true), "'skin'"), tested);
}

START_TEST(guides_that_only_follow_the_skin_leave_the_hair_alone) {
    const char *mesh = character_params(_i);
    if (!mesh) {
        return;
    }
    mane_graph *graph = furry_character(
        mesh, "'result': {'op': 'adopt_guides', 'inputs': {'hair': 'hair', 'guides': 'guides'}}");
    for (int frame = 2; frame < 28; frame += 5) {
        assert_near(largest_move(evaluate(graph, "result", frame), evaluate(graph, "hair", frame)),
                    0, 1e-3);
    }
}
END_TEST

/* Over a time this short, no point can move much further than the fastest point of the input. Only
 * resolve_collisions may jump, as its manual says: the legs sweep through the fur. */
START_TEST(nothing_pops_on_a_moving_character) {
    const char *mesh = character_params(_i / CASES);
    if (!mesh) {
        return;
    }
    const char *op = cases[_i % CASES].op;
    mane_graph *graph = furry_character(mesh, tested_node(_i % CASES));
    /* The critter stops between hops while an oscillator swings on, at up to its earlier speed. */
    bool swings_on = _i / CASES == CRITTER && strcmp(op, "oscillator") == 0;
    double input_move = 0;
    const mane_value *first = evaluate(graph, "result", 1);
    for (int frame = 1; frame < 28; frame++) {
        const mane_value *now = evaluate(graph, "result", frame);
        const char *labels[] = {"id", "part", "clump_id"};
        for (size_t i = 0; i < (strcmp(op, "clumping") == 0 ? 3 : 2); i++) {
            ck_assert(memcmp(ints_of(now, "curve", labels[i]), ints_of(first, "curve", labels[i]),
                             1203 * sizeof(int32_t)) == 0);
        }
        ck_assert_uint_eq(point_count_of(now), point_count_of(first));
        const mane_value *input = evaluate(graph, "hair", frame);
        assert_same_roots(now, input);
        input_move = fmax(swings_on ? input_move : 0,
                          largest_move(input, evaluate(graph, "hair", frame + 0.01)));
        double move = largest_move(now, evaluate(graph, "result", frame + 0.01));
        ck_assert_msg(move < 3 * input_move || strcmp(op, "resolve_collisions") == 0,
                      "%s moves %g at frame %d, its input %g", op, move, frame, input_move);
    }
}
END_TEST

void add_tests(TCase *tests) {
    for (int i = 0; i < CASES; i++) {
        if (!cases[i].in_scene_space) {
            tcase_add_loop_test(tests, results_move_rigidly_with_the_input, i, i + 1);
        }
    }
    tcase_add_loop_test(tests, results_are_the_same_on_every_machine, 0, CASES);
    tcase_add_loop_test(tests, dirty_and_empty_strands_pass, 0, CASES);
    tcase_add_loop_test(tests, changing_counts_are_handled_or_refused, 0, CASES);
    tcase_add_loop_test(tests, guides_that_only_follow_the_skin_leave_the_hair_alone, CRITTER,
                        FOX + 1);
    tcase_add_loop_test(tests, nothing_pops_on_a_moving_character, 0, (FOX + 1) * CASES);
}
