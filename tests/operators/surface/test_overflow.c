/* Some operators check for NaN and infinity as they write, so that the engine can skip its own
 * check. None of them may miss one. */
#include "harness.h"

/* In frame 2 each coordinate is finite, but the distances between them are not. */
#define TRIANGLE(frame, x)                                                                         \
    "{'frame': " frame ", 'type': 'mesh', 'offsets': [0, 3], 'vertices': [0, 1, 2],"               \
    " 'point': {'P': [[-" x ",0,0], [" x ",0,0], [0,0,1]]}}\n"
#define STRAND(frame, x)                                                                           \
    "{'frame': " frame ", 'type': 'curves', 'offsets': [0, 3],"                                    \
    " 'point': {'P': [[-" x ",0,0], [" x ",1,0], [0,2,0]]}}\n"

static const char *const nodes[] = {
    "'transform', 'inputs': {'geometry': 'mesh'}, 'params': {'scale': 2}",
    "'scatter', 'inputs': {'mesh': 'mesh'}, 'params': {'count': 21}",
    "'attach', 'inputs': {'hair': 'hair', 'mesh': 'mesh'}",
    "'mesh_motion_mapper', 'inputs': {'guide': 'mesh', 'driven': 'ball'}",
    "'detail', 'inputs': {'hair': 'hair'}, 'params': {'interpolation': 'linear'}",
    "'adopt_guides', 'inputs': {'hair': 'hair', 'guides': 'curled', 'rest_guides': 'grown'}",
};

START_TEST(an_overflow_is_reported) {
    write_json("mesh.json", TRIANGLE("1", "1") TRIANGLE("2", "3e38"));
    write_json("hair.json", STRAND("1", "1") STRAND("2", "3e38"));
    mane_graph *graph =
        load_nodes("'frames': [1, 2]",
                   "'mesh': {'op': 'read_mesh', 'params': {'path': 'mesh.json'}},"
                   "'hair': {'op': 'read_curves', 'params': {'path': 'hair.json'}},"
                   "'ball': {'op': 'primitive', 'params': {'size': 1}},"
                   "'roots': {'op': 'scatter', 'inputs': {'mesh': 'ball'}, 'params': {'count': 9}},"
                   "'grown': {'op': 'grow', 'inputs': {'roots': 'roots'}},"
                   "'curled': {'op': 'curl', 'inputs': {'hair': 'grown'}},"
                   "'tested': {'op': %s}",
                   nodes[_i]);
    evaluate(graph, "tested", 1);
    const char *error = evaluate_error(graph, "tested", 2);
    assert_contains(error, "node \"tested\"");
    assert_contains(error, "\"P\" is ");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_overflow_is_reported, 0, MANE_COUNT(nodes));
}
