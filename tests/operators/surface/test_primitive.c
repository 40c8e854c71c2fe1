#include "shapes.h"

static const struct {
    const char *name;
    double unit_volume;
} SOLIDS[] = {{"sphere", M_PI / 6},
              {"box", 1},
              {"cylinder", M_PI / 4},
              {"torus", 2 * M_PI * 0.375 * M_PI * 0.125 * 0.5}};

START_TEST(solids_are_closed_and_have_their_volume) {
    const char *shape = SOLIDS[_i].name;
    const char *up = _i % 2 ? "'up': 'z'" : "";
    mane_graph *graph = load_nodes(
        up, "'it': {'op': 'primitive', 'params': {'shape': '%s', 'size': [2, 3, 4]}}", shape);
    set_param(graph, "it.segments=%d", _i == 1 ? 3 : 128);
    assert_near(volume_of(evaluate(graph, "it", 1)) / (24 * SOLIDS[_i].unit_volume), 1, 0.003);
    for (int segments = 1; segments < 10; segments++) {
        set_param(graph, "it.segments=%d", segments);
        ck_assert(is_closed(evaluate(graph, "it", 1)));
    }
}
END_TEST

START_TEST(size_is_the_full_extent_about_the_center) {
    const mane_value *mesh =
        make("primitive",
             format("'shape': '%s', 'size': [2, 4, 6], 'center': [1, 1, 1]", SOLIDS[_i].name));
    const vec3 *P = points_of(mesh);
    vec3 low = P[0];
    vec3 high = P[0];
    for (size_t i = point_count_of(mesh); i-- > 0;) {
        low = vec3_min(low, P[i]);
        high = vec3_max(high, P[i]);
    }
    assert_at(low, 0, -1, -2);
    assert_at(high, 2, 3, 4);
}
END_TEST

START_TEST(uvs_tile_the_unit_square_without_flips) {
    const mane_value *mesh = make("primitive", format("'shape': '%s'", SOLIDS[_i].name));
    const vec2 *uv = (const vec2 *)floats_of(mesh, "corner", "uv");
    const int32_t *offsets = offsets_of(mesh);
    double total = 0;
    for (size_t f = element_count_of(mesh); f-- > 0;) {
        double area = 0;
        for (int32_t c = offsets[f]; c < offsets[f + 1]; c++) {
            vec2 next = uv[c + 1 < offsets[f + 1] ? c + 1 : offsets[f]];
            area += ((double)uv[c].x * next.y - (double)uv[c].y * next.x) / 2;
            assert_quietly(next.x >= 0 && next.x <= 1 && next.y >= 0 && next.y <= 1, "outside");
        }
        assert_quietly(area > 0, "face %zu is flipped in UV space", f);
        total += area;
    }
    /* The triangles at two poles leave half of their rows of 16 empty. */
    assert_near(total, _i % 2 ? 1 : 15.0 / 16, 1e-5);
}
END_TEST

START_TEST(a_plane_faces_up) {
    const mane_value *mesh = evaluate(
        load_nodes(_i ? "'up': 'z', 'units': 'm'" : "",
                   "'it': {'op': 'primitive', 'params': {'shape': 'plane', 'segments': 1}}"),
        "it", 1);
    ck_assert_uint_eq(point_count_of(mesh), 4);
    const vec3 *P = points_of(mesh);
    const int32_t *at = ints_of(mesh, "", "vertices");
    vec3 area = vec3_cross(vec3_sub(P[at[1]], P[at[0]]), vec3_sub(P[at[3]], P[at[0]]));
    assert_at(area, 0, _i ? 0 : 100, _i ? 0.01f : 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, solids_are_closed_and_have_their_volume, 0, MANE_COUNT(SOLIDS));
    tcase_add_loop_test(tests, size_is_the_full_extent_about_the_center, 0, MANE_COUNT(SOLIDS));
    tcase_add_loop_test(tests, uvs_tile_the_unit_square_without_flips, 0, MANE_COUNT(SOLIDS));
    tcase_add_loop_test(tests, a_plane_faces_up, 0, 2);
}
