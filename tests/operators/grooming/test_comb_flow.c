/* `comb` along curves on the skin, and along a vector map. */
#include "groom.h"

static vec3 ring(int strand, float u, int frame) {
    (void)frame;
    float radius = 3 + 3 * (float)strand;
    return (vec3){radius * cosf(u * (float)FULL_TURN), 0, radius * sinf(u * (float)FULL_TURN)};
}

static mane_graph *on_floor(const char *inputs, const char *params) {
    return load_nodes(
        "",
        "%s 'floor': {'op': 'primitive', 'params': {'shape': 'plane', 'size': 10}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'floor'}, 'params': {'count': 200}},"
        "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}},"
        "'result': {'op': 'comb', 'inputs': {'hair': 'hair' %s}, 'params': {'lift': 0, 'bend': 0, "
        "%s}}",
        strands_node((strand_file){.name = "rings", ring, 2, 65}), inputs, params);
}

static void assert_laid_along(const mane_value *hair, size_t strand, vec3 way, double tolerance) {
    vec3 chord = vec3_sub(tip_of(hair, strand), *strand_of(hair, strand));
    assert_near(vec3_distance(vec3_normalize_or(chord, chord), vec3_normalize_or(way, way)), 0,
                tolerance);
}

START_TEST(hair_flows_around_rings) {
    const mane_value *hair = evaluate(on_floor(", 'flow': 'rings'", "'amount': 1"), "result", 1);
    for (size_t s = 0; s < 200; s++) {
        vec3 root = *strand_of(hair, s);
        assert_laid_along(hair, s, (vec3){-root.z, 0, root.x}, 0.06);
    }
    evaluate(on_floor(", 'flow': 'rings', 'guides': 'rings'", "'amount': 1"), "result", 1);
    assert_contains(messages(), "only the first that is given");
}
END_TEST

START_TEST(a_vector_map_is_read_in_either_space) {
    mane_graph *graph = on_floor("", "'direction_channel': 'root_uv', 'direction_space': 'root'");
    const mane_value *hair = evaluate(graph, "result", 1);
    const vec2 *uv = (const vec2 *)floats_of(hair, "curve", "root_uv");
    const quat *frames = (const quat *)floats_of(hair, "curve", "root_frame");
    const mane_value *in_rest_space = result_with(graph, "result", "result.direction_space='rest'");
    for (size_t s = 0; s < 200; s++) {
        assert_laid_along(hair, s, quat_rotate(frames[s], (vec3){uv[s].x, uv[s].y, 0}), 2e-3);
        if (uv[s].x > uv[s].y) {
            assert_laid_along(in_rest_space, s, (vec3){uv[s].x, uv[s].y, 0}, 2e-3);
        }
    }
    set_param(graph, "result.direction_channel='id'");
    assert_contains(evaluate_error(graph, "result", 1), "of two or three numbers");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, hair_flows_around_rings);
    tcase_add_test(tests, a_vector_map_is_read_in_either_space);
}
