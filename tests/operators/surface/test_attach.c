#include "shapes.h"

#define FROM_FILE                                                                                  \
    "'hair': {'op': 'read_curves', 'params': {'path': 'hair.json'}},"                              \
    "'plane': {'op': 'primitive', 'params': {'shape': 'plane', 'segments': 2}},"                   \
    "'mesh': {'op': 'channel', 'inputs': {'geometry': 'plane'}, 'params': {'name': 'map'}},"       \
    "'attached': {'op': 'attach', 'inputs': {'hair': 'hair', 'mesh': 'mesh'}}"

/* "hair" grows on the still "ball"; "turned" is that ball in motion. */
#define GROOM                                                                                      \
    "'ball': {'op': 'primitive'},"                                                                 \
    "'roots': {'op': 'scatter', 'inputs': {'mesh': 'ball'}, 'params': {'count': 1502}},"           \
    "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}},"                                        \
    "'turned': {'op': 'transform', 'inputs': {'geometry': 'ball'},"                                \
    "  'params': {" RIGID_BY_FRAME_5 "}},"

START_TEST(hair_follows_a_rigid_mesh) {
    /* Still hair, and hair that already moves with the mesh. */
    mane_graph *graph =
        load_nodes("'frames': [1, 5]",
                   GROOM "'moving': {'op': 'transform', 'inputs': {'geometry': 'hair'},"
                         "  'params': {" RIGID_BY_FRAME_5 "}},"
                         "'attached': {'op': 'attach', 'inputs': {'hair': '%s', 'mesh': 'turned'}}",
                   _i ? "moving" : "hair");
    const mane_value *hair = evaluate(graph, "hair", 1);
    const mane_value *last = evaluate(graph, "attached", 5);
    assert_near(farthest_apart(evaluate(graph, "attached", 1), hair), 0, 1e-5);
    assert_moved_rigidly(hair, last, "curve", 5e-5f);
    assert_near(farthest_apart(mane_value_referred(last, "mesh"), evaluate(graph, "turned", 5)), 0,
                0);
}
END_TEST

START_TEST(a_rest_mesh_carries_hair_into_another_pose) {
    mane_graph *graph =
        load_nodes("'frames': [5, 5]",
                   GROOM "'attached': {'op': 'attach',"
                         "  'inputs': {'hair': 'hair', 'mesh': 'turned', 'rest_mesh': 'ball'}}");
    assert_moved_rigidly(evaluate(graph, "hair", 5), evaluate(graph, "attached", 5), "curve",
                         5e-5f);
}
END_TEST

START_TEST(attached_hair_rides_a_deforming_mesh_as_grown_hair_does) {
    write_animation("mesh.json", make("primitive", "'shape': 'plane', 'segments': 6"), rolled, 2);
    const char *nodes =
        "'still': {'op': 'primitive', 'params': {'shape': 'plane', 'segments': 6}},"
        "'mesh': {'op': 'read_mesh', 'params': {'path': 'mesh.json'}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'still'}, 'params': {'count': 2051}},"
        "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}},"
        "'attached': {'op': 'attach', 'inputs': {'hair': 'hair', 'mesh': 'mesh'}},"
        "'riding': {'op': 'scatter', 'inputs': {'mesh': 'mesh'}, 'params': {'count': 2051}},"
        "'grown': {'op': 'grow', 'inputs': {'roots': 'riding'}}";
    mane_graph *graph = load_nodes("'frames': [1, 2]", "%s", nodes);
    assert_near(farthest_apart(evaluate(graph, "attached", 2), evaluate(graph, "grown", 2)), 0,
                1e-4);
    assert_deterministic("'frames': [1, 2]", nodes, "attached", 2);
}
END_TEST

START_TEST(strands_stored_tip_first_are_turned_round) {
    write_json("hair.json", "{'type': 'curves', 'offsets': [0, 2, 5, 6, 6], 'point': {"
                            "'P': [[0,0,0],[0,2,0], [1,3,0],[1,1,0],[2.5,0,-2.5], [3,1,0]],"
                            "'width': [1,2, 3,4,5, 6]}, 'curve': {'own': [0.5, 1, 2, 3]}}");
    mane_graph *graph = load_nodes("", FROM_FILE);
    const mane_value *hair = evaluate(graph, "attached", 1);
    assert_at(points_of(hair)[1], 0, 2, 0);
    assert_at(points_of(hair)[2], 2.5f, 0, -2.5f);
    assert_at(points_of(hair)[5], 3, 1, 0);
    ck_assert_mem_eq(floats_of(hair, "point", "width"), ((float[]){1, 2, 5, 4, 3, 6}), 24);
    assert_near(floats_of(hair, "curve", "root_uv")[2], 0.75, 1e-6);
    assert_near(floats_of(hair, "curve", "root_uv")[3], 0.75, 1e-6);
    assert_at(frame_axis(hair, "curve", 1, (vec3){0, 0, 1}), 0, 1, 0);
    assert_near(floats_of(hair, "curve", "own")[0], 0.5, 0);
    assert_near(floats_of(hair, "curve", "map")[1], 1, 0);
    assert_contains(messages(), "reversed 1 of 4");
    set_param(graph, "attached.auto_reverse=false");
    assert_near(farthest_apart(evaluate(graph, "attached", 1), evaluate(graph, "hair", 1)), 0,
                1e-6);
}
END_TEST

START_TEST(a_strand_lying_on_the_skin_does_as_the_others_do) {
    write_json("hair.json", "{'type': 'curves', 'offsets': [0, 2, 4], 'point': {"
                            "'P': [[0,0.1,0],[0,2,0], [1,0.1,0],[4,0.02,0]]}}");
    assert_at(points_of(evaluate(load_nodes("", FROM_FILE), "attached", 1))[2], 1, 0.1f, 0);
}
END_TEST

START_TEST(a_real_groom_keeps_its_direction_and_a_reversed_one_regains_it) {
    const char *groom = data_path("groom/sintel_hair_16pt.tfx");
    if (!groom) {
        return;
    }
    mane_graph *graph =
        load_nodes("'units': 'm'",
                   "'hair': {'op': 'read_curves', 'params': {'path': '%s'}},"
                   "'head': {'op': 'read_mesh', 'params': {'path': '%s'}},"
                   "'attached': {'op': 'attach', 'inputs': {'hair': 'hair', 'mesh': 'head'}}",
                   groom, data_path("mesh/sintel_head.obj"));
    const mane_value *hair = evaluate(graph, "hair", 1);
    set_param(graph, "hair.reverse=%s", _i ? "true" : "false");
    assert_near(farthest_apart(evaluate(graph, "attached", 1), hair), 0, 1e-6);
}
END_TEST

START_TEST(what_cannot_be_attached_is_refused) {
    write_json(
        "hair.json",
        "{'frame': 1, 'type': 'curves', 'offsets': [0, 1], 'point': {'P': [[0,0,0]]}}\n"
        "{'frame': 2, 'type': 'curves', 'offsets': [0, 2], 'point': {'P': [[0,0,0],[0,1,0]]}}");
    mane_graph *graph = load_nodes(
        "'frames': [1, 2]", FROM_FILE
        ", 'none': {'op': 'select', 'inputs': {'geometry': 'mesh'}, 'params': {'share': 0}},"
        "'loose': {'op': 'attach', 'inputs': {'hair': 'hair', 'mesh': 'none'}}");
    assert_contains(evaluate_error(graph, "attached", 2), "hair has 2 points, but had 1");
    assert_contains(evaluate_error(graph, "loose", 1), "no faces");
}
END_TEST

START_TEST(a_turn_that_a_file_already_has_is_not_applied_again) {
    static const char *const turned[] = {
        "[[0,1,-1],[0,2,-1],[0,2,-5], [1,1,0],[1,2,0],[1,2,-4]]",
        "[[-1,1,0],[-1,2,0],[-5,2,0], [0,1,-1],[0,2,-1],[-4,2,-1]]"};
    const char *line =
        "{'frame': %d, 'type': 'curves', 'offsets': [0, 3, 6], 'point': {'P': %s}}\n";
    write_json("hair.json",
               format("%s%s", format(line, 1, "[[1,1,0],[1,2,0],[5,2,0], [0,1,1],[0,2,1],[4,2,1]]"),
                      format(line, 2, turned[_i])));
    mane_graph *graph =
        load_nodes("'frames': [1, 2]",
                   "'h': {'op': 'read_curves', 'params': {'path': 'hair.json'}},"
                   "'p': {'op': 'primitive', 'params': {'shape': 'plane', 'center': [0, 1, 0]}},"
                   "'m': {'op': 'transform', 'inputs': {'geometry': 'p'}, 'params': {'rotate': "
                   "{'keys': [[1, [0,0,0]], [2, [0,%d,0]]]}}},"
                   "'on': {'op': 'attach', 'inputs': {'hair': 'h', 'mesh': 'm'}}",
                   90 * (_i + 1));
    for (size_t i = 0; i < 6; i++) {
        assert_near(vec3_distance(points_of(evaluate(graph, "on", 2))[i],
                                  points_of(evaluate(graph, "h", 2))[i]),
                    0, 1e-4);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_turn_that_a_file_already_has_is_not_applied_again, 0, 2);
    tcase_add_loop_test(tests, hair_follows_a_rigid_mesh, 0, 2);
    tcase_add_test(tests, a_rest_mesh_carries_hair_into_another_pose);
    tcase_add_test(tests, attached_hair_rides_a_deforming_mesh_as_grown_hair_does);
    tcase_add_test(tests, strands_stored_tip_first_are_turned_round);
    tcase_add_test(tests, a_strand_lying_on_the_skin_does_as_the_others_do);
    tcase_add_loop_test(tests, a_real_groom_keeps_its_direction_and_a_reversed_one_regains_it, 0,
                        2);
    tcase_add_test(tests, what_cannot_be_attached_is_refused);
}
