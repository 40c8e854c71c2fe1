#include "shapes.h"

#define PLANE "'mesh': {'op': 'primitive', 'params': {'shape': 'plane', 'segments': 3}}"
#define BALL "'mesh': {'op': 'primitive'}"
#define FILE_MESH "'mesh': {'op': 'read_mesh', 'params': {'path': 'mesh.json'}}"

/* A plane whose channel "map" rises from 0 to 2 along x. */
#define PAINTED_PLANE                                                                              \
    "'plane': {'op': 'primitive', 'params': {'shape': 'plane', 'segments': 1}},"                   \
    "'mesh': {'op': 'channel', 'inputs': {'geometry': 'plane'}, 'params': {'name': 'map',"         \
    "  'source': 'gradient', 'start': [-5, 0, 0], 'end': [5, 0, 0], 'high': 2}}"

static const char *scatter_on(const char *mesh, const char *params) {
    return format("%s, 'roots': {'op': 'scatter', 'inputs': {'mesh': 'mesh'}, 'params': {%s}}",
                  mesh, params);
}

static const mane_value *scatter(const char *scene, const char *mesh, const char *params) {
    return evaluate(load_nodes(scene, "%s", scatter_on(mesh, params)), "roots", 1);
}

/* The share of the roots with x below `limit`. */
static double share_before(const mane_value *roots, float limit) {
    const vec3 *P = points_of(roots);
    size_t count = 0;
    for (size_t i = point_count_of(roots); i-- > 0;) {
        count += P[i].x < limit;
    }
    return (double)count / (double)point_count_of(roots);
}

static float least_spacing(const mane_value *roots) {
    const vec3 *P = points_of(roots);
    float least = INFINITY;
    for (size_t i = point_count_of(roots); i-- > 0;) {
        for (size_t j = 0; j < i; j++) {
            least = min_float(least, vec3_distance_squared(P[i], P[j]));
        }
    }
    return sqrtf(least);
}

START_TEST(the_count_follows_area_density_and_units) {
    ck_assert_uint_eq(point_count_of(scatter("", PLANE, "")), 100);
    ck_assert_uint_eq(point_count_of(scatter("'units': 'm'", PLANE, "")), 100);
    ck_assert_uint_eq(point_count_of(scatter("", PLANE, "'density': 2.5")), 250);
    ck_assert_uint_eq(point_count_of(scatter("", PLANE, "'density': 9, 'count': 77")), 77);
    ck_assert_uint_eq(point_count_of(scatter("", PLANE, "'count': 0")), 0);
    ck_assert_uint_eq(point_count_of(scatter("'density': 0.1", PLANE, "'count': 500")), 50);
    ck_assert_uint_eq(point_count_of(scatter("'density': 0.1", PLANE, "'lock_density': true")),
                      100);
    assert_contains(
        evaluate_error(load_nodes("", "%s", scatter_on(PLANE, "'density': 1e9")), "roots", 1),
        "lower the density");
}
END_TEST

START_TEST(roots_are_uniform_over_uneven_faces) {
    /* Equal slices of a sphere have equal areas, though its faces do not. */
    const mane_value *roots =
        scatter("", BALL, _i ? "'count': 20000, 'relax': 1" : "'count': 20000");
    for (int x = -4; x <= 4; x++) {
        assert_near(share_before(roots, (float)x), (x + 5) / 10.0, _i ? 0.005 : 0.012);
    }
}
END_TEST

START_TEST(a_channel_multiplies_the_density_within_faces) {
    const mane_value *roots = scatter(
        "", PAINTED_PLANE, format("'density': 200, 'density_channel': 'map', 'relax': %d", _i));
    ck_assert_uint_eq(point_count_of(roots), 20000);
    for (int x = -4; x <= 4; x++) {
        assert_near(share_before(roots, (float)x), (x + 5) * (x + 5) / 100.0, 0.012);
    }
}
END_TEST

START_TEST(face_channels_mask_and_all_channels_reach_the_roots) {
    write_json("mesh.json", "{'type': 'mesh', 'offsets': [0, 3, 6], 'vertices': [0,1,2, 3,4,5],"
                            " 'point': {'P': [[0,0,0],[4,0,0],[0,4,0], [9,0,0],[13,0,0],[9,4,0]],"
                            "           'x': [0.5, 4.5, 0.5, 0, 0, 0], 'part': [1, 2, 2, 0, 0, 0]},"
                            " 'corner': {'uv': [[0,0],[1,0],[0,1], [0,0],[0,0],[0,0]]},"
                            " 'face': {'mask': [2.5, -1]}}");
    const mane_value *roots = scatter("", FILE_MESH, "'density': 10, 'density_channel': 'mask'");
    ck_assert_uint_eq(point_count_of(roots), 200);
    for (size_t i = 0; i < 200; i++) {
        vec3 p = points_of(roots)[i];
        assert_near(floats_of(roots, "point", "x")[i], p.x + 0.5, 1e-5);
        assert_near(floats_of(roots, "point", "mask")[i], 2.5, 0);
        assert_near(floats_of(roots, "point", "root_uv")[2 * i + 1], p.y / 4, 1e-6);
        ck_assert_int_eq(ints_of(roots, "point", "part")[i],
                         4 - p.x - p.y > fmaxf(p.x, p.y) ? 1 : 2);
    }
    assert_contains(
        evaluate_error(load_nodes("", "%s", scatter_on(FILE_MESH, "'density_channel': 'musk'")),
                       "roots", 1),
        "mask");
}
END_TEST

START_TEST(an_animated_channel_reaches_the_roots_and_a_still_one_is_shared) {
    mane_graph *graph = load_nodes(
        "'frames': [1, 3]", "%s",
        scatter_on(
            "'ball': {'op': 'primitive'},"
            "'dry': {'op': 'channel', 'inputs': {'geometry': 'ball'}, 'params': {'name': 'a'}},"
            "'mesh': {'op': 'channel', 'inputs': {'geometry': 'dry'},"
            "  'params': {'name': 'wet', 'value': {'keys': [[1, 0], [3, 1]]}}}",
            ""));
    const mane_value *first = evaluate(graph, "roots", 1);
    const mane_value *later = evaluate(graph, "roots", 2);
    ck_assert_float_eq(floats_of(later, "point", "wet")[7], 0.5f);
    ck_assert_ptr_eq(floats_of(first, "point", "a"), floats_of(later, "point", "a"));
    ck_assert_ptr_eq(floats_of(first, "point", "root_uv"), floats_of(later, "point", "root_uv"));
    ck_assert_uint_eq(stats_of(graph, "roots")->bound, 1);
}
END_TEST

START_TEST(a_lower_density_is_a_subset) {
    const char *params = format("'density': 30, 'density_channel': 'map', 'relax': %d", _i);
    const mane_value *full = scatter("", PAINTED_PLANE, params);
    const mane_value *preview = scatter("'density': 0.1", PAINTED_PLANE, params);
    const int32_t *in_full = index_by_id(full, "point", 3000);
    ck_assert_uint_eq(point_count_of(preview), 300);
    for (size_t i = 0; i < 300; i++) {
        int32_t twin = in_full[ints_of(preview, "point", "id")[i]];
        ck_assert_mem_eq(&points_of(preview)[i], &points_of(full)[twin], sizeof(vec3));
    }
}
END_TEST

START_TEST(relax_keeps_roots_apart_at_every_density) {
    for (int count = 200; count <= 2000; count *= 10) {
        float spacing = sqrtf(100 * (float)M_PI / (float)count);
        const char *params = "'count': %d, 'relax': %g";
        ck_assert_float_lt(least_spacing(scatter("", BALL, format(params, count, 0.0))),
                           0.1 * spacing);
        ck_assert_float_gt(least_spacing(scatter("", BALL, format(params, count, 1.0))),
                           0.3 * spacing);
        ck_assert_float_gt(least_spacing(scatter("", BALL, format(params, count, 50.0))),
                           0.55 * spacing);
    }
}
END_TEST

START_TEST(the_seed_moves_the_roots) {
    ck_assert_float_gt(farthest_apart(scatter("", PLANE, ""), scatter("", PLANE, "'seed': 1")), 1);
}
END_TEST

START_TEST(frames_follow_the_smooth_normal_and_the_uvs) {
    const mane_value *roots = scatter("", BALL, "'count': 500");
    for (size_t i = 0; i < 500; i++) {
        vec3 outwards = vec3_scale(points_of(roots)[i], 0.2f);
        vec3 east = {outwards.z, 0, -outwards.x};
        /* A face's own normal would be off by up to 0.14. */
        assert_near(vec3_distance(frame_axis(roots, "point", i, (vec3){0, 0, 1}), outwards), 0,
                    0.02);
        ck_assert_float_ge(vec3_dot(frame_axis(roots, "point", i, (vec3){1, 0, 0}), east),
                           0.98 * vec3_length(east));
    }
}
END_TEST

START_TEST(roots_move_rigidly_with_the_mesh) {
    write_dirty_mesh("dirty.json");
    const char *source = _i & 1 ? "{'op': 'read_mesh', 'params': {'path': 'dirty.json'}}"
                                : "{'op': 'primitive', 'params': {'shape': 'torus'}}";
    const char *params = _i & 4 ? "'count': 300, 'relax': 1" : "'count': 3000";
    const char *mesh = format(
        "'rest': %s, 'mesh': {'op': 'transform', 'inputs': {'geometry': 'rest'}, 'params': {%s}}",
        source, _i & 2 ? RIGID : RIGID_BY_FRAME_5);
    assert_moved_rigidly(
        scatter("", format("'mesh': %s", source), params),
        evaluate(load_nodes("'frames': [1, 5]", "%s", scatter_on(mesh, params)), "roots", 5),
        "point", 2e-5f);
}
END_TEST

START_TEST(roots_stay_on_a_bending_surface_and_stand_up_from_it) {
    write_animation("mesh.json", make("primitive", "'shape': 'plane'"), rolled, 2);
    mane_graph *graph = load_nodes("'frames': [1, 2]", "%s", scatter_on(FILE_MESH, "'count': 301"));
    const mane_value *rest = evaluate(graph, "roots", 1);
    const mane_value *bent = evaluate(graph, "roots", 2);
    for (size_t i = 0; i < 301; i++) {
        vec3 p = points_of(rest)[i];
        vec3 normal = vec3_sub(rolled((vec3){p.x, 1, p.z}, 1), rolled(p, 1));
        assert_near(vec3_distance(points_of(bent)[i], rolled(p, 1)), 0, 0.004);
        assert_near(vec3_distance(frame_axis(bent, "point", i, (vec3){0, 0, 1}), normal), 0,
                    fabsf(p.x) < 4.6f && fabsf(p.z) < 4.6f ? 1e-3 : 0.04);
    }
}
END_TEST

START_TEST(a_rest_mesh_gives_every_pose_the_same_roots) {
    mane_graph *graph = load_nodes(
        "", BALL ", 'roots': {'op': 'scatter', 'inputs': {'mesh': 'mesh'}},"
                 "'posed': {'op': 'transform', 'inputs': {'geometry': 'mesh'},"
                 "  'params': {'scale': [-3, 3, 3]}},"
                 "'riding': {'op': 'scatter', 'inputs': {'mesh': 'posed', 'rest_mesh': 'mesh'}},"
                 "'box': {'op': 'primitive', 'params': {'shape': 'box', 'segments': 1}},"
                 "'wrong': {'op': 'scatter', 'inputs': {'mesh': 'box', 'rest_mesh': 'mesh'}}");
    const mane_value *rest = evaluate(graph, "roots", 1);
    const mane_value *riding = evaluate(graph, "riding", 1);
    ck_assert_uint_eq(point_count_of(riding), point_count_of(rest));
    for (size_t i = point_count_of(rest); i-- > 0;) {
        vec3 p = points_of(rest)[i];
        vec3 n = frame_axis(rest, "point", i, (vec3){0, 0, 1});
        assert_at(points_of(riding)[i], -3 * p.x, 3 * p.y, 3 * p.z);
        assert_at(frame_axis(riding, "point", i, (vec3){0, 0, 1}), -n.x, n.y, n.z);
    }
    assert_contains(evaluate_error(graph, "wrong", 1), "rest_mesh has 482 points but mesh has 8");
}
END_TEST

START_TEST(a_mesh_without_area_has_no_roots_and_a_changing_one_is_refused) {
    write_json("mesh.json", "{'type': 'mesh', 'offsets': [0], 'vertices': [], 'point': {'P': []}}");
    ck_assert_uint_eq(point_count_of(scatter("", FILE_MESH, "'count': 5, 'relax': 1")), 0);
    assert_contains(messages(), "no area");
    mane_graph *graph =
        load_nodes("'frames': [1, 2]", "%s",
                   scatter_on("'mesh': {'op': 'primitive', 'params': {'shape': 'plane',"
                              "  'segments': {'keys': [[1, 2], [2, 1]]}}}",
                              ""));
    assert_contains(evaluate_error(graph, "roots", 2), "4 points, but had 9");
}
END_TEST

static double turn_between(mane_graph *graph, size_t root, double from, double to) {
    const quat *a = mane_value_get(evaluate(graph, "roots", from), "point", "root_frame")->data;
    const quat *b = mane_value_get(evaluate(graph, "roots", to), "point", "root_frame")->data;
    return 2 * acos(fmin(fabsf(quat_dot(a[root], b[root])), 1)) * 180 / M_PI;
}

/* Bisects in time towards the largest turn. A continuous turn shrinks to nothing; a pop stays. */
static void assert_no_pop(mane_graph *graph, size_t root, double from, double span) {
    for (int halving = 0; halving < 10; halving++) {
        span /= 2;
        double middle = from + span;
        if (turn_between(graph, root, middle, middle + span) >
            turn_between(graph, root, from, middle)) {
            from = middle;
        }
    }
    double degrees = turn_between(graph, root, from, from + span);
    assert_quietly(degrees < 2, "root %zu pops by %g degrees at frame %g", root, degrees, from);
}

START_TEST(nothing_pops_on_a_moving_character) {
    const char *params = character_params(_i);
    if (!params) {
        return;
    }
    const char *mesh = format("'mesh': {'op': 'read_mesh', 'params': {%s}}", params);
    mane_graph *graph = load_nodes("'frames': [1, 28]", "%s", scatter_on(mesh, "'count': 2000"));
    const mane_value *before = evaluate(graph, "roots", 1);
    for (size_t step = 1; step <= 432; step++) {
        double frame = 1 + (double)step / 16;
        const mane_value *now = evaluate(graph, "roots", frame);
        ck_assert_ptr_eq(ints_of(now, "point", "id"), ints_of(before, "point", "id"));
        const quat *a = (const quat *)floats_of(before, "point", "root_frame");
        const quat *b = (const quat *)floats_of(now, "point", "root_frame");
        for (size_t i = 0; i < 2000; i++) {
            if (fabsf(quat_dot(a[i], b[i])) < cos(5 * M_PI / 180)) {
                assert_no_pop(graph, i, frame - 1.0 / 16, 1.0 / 16);
            }
        }
        assert_near(distance_to_mesh(mane_value_referred(now, "mesh"), points_of(now)[step * 4]), 0,
                    0.01);
        before = now;
    }
}
END_TEST

START_TEST(scattering_is_deterministic) {
    write_animation("mesh.json", make("primitive", "'segments': 48"), rolled, 2);
    assert_deterministic("'frames': [1, 2]", scatter_on(FILE_MESH, "'count': 9001, 'relax': 0.1"),
                         "roots", 2);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_count_follows_area_density_and_units);
    tcase_add_loop_test(tests, roots_are_uniform_over_uneven_faces, 0, 2);
    tcase_add_loop_test(tests, a_channel_multiplies_the_density_within_faces, 0, 2);
    tcase_add_test(tests, face_channels_mask_and_all_channels_reach_the_roots);
    tcase_add_test(tests, an_animated_channel_reaches_the_roots_and_a_still_one_is_shared);
    tcase_add_loop_test(tests, a_lower_density_is_a_subset, 0, 2);
    tcase_add_test(tests, relax_keeps_roots_apart_at_every_density);
    tcase_add_test(tests, the_seed_moves_the_roots);
    tcase_add_test(tests, frames_follow_the_smooth_normal_and_the_uvs);
    tcase_add_loop_test(tests, roots_move_rigidly_with_the_mesh, 0, 8);
    tcase_add_test(tests, roots_stay_on_a_bending_surface_and_stand_up_from_it);
    tcase_add_test(tests, a_rest_mesh_gives_every_pose_the_same_roots);
    tcase_add_test(tests, a_mesh_without_area_has_no_roots_and_a_changing_one_is_refused);
    tcase_add_loop_test(tests, nothing_pops_on_a_moving_character, CRITTER, FOX + 1);
    tcase_add_test(tests, scattering_is_deterministic);
}
