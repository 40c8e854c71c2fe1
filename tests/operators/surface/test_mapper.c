#include "shapes.h"

#include "math/random.h"

#include <stdio.h>

#define FILE_NODE(name) "'" name "': {'op': 'read_mesh', 'params': {'path': '" name ".json'}},"

static const char *mapper(const char *sources, const char *params) {
    return format("%s 'mapped': {'op': 'mesh_motion_mapper',"
                  "  'inputs': {'guide': 'guide', 'driven': 'driven'}, 'params': {%s}}",
                  sources, params);
}

static mane_graph *load_mapper(const char *sources, const char *params) {
    return load_nodes("'frames': [1, 5]", "%s", mapper(sources, params));
}

/* Writes "driven.json": points without faces, at random in a cube of that size. Their normals
 * equal their positions. */
static void write_cloud(int count, vec3 center, float size) {
    const char *points = "";
    for (int i = 0; i < count; i++) {
        vec3 p = {random_signed(1, i, 0), random_signed(1, i, 1), random_signed(1, i, 2)};
        p = vec3_add_scaled(center, p, size / 2);
        points = format("%s%s[%.4f,%.4f,%.4f]", points, i ? "," : "", p.x, p.y, p.z);
    }
    write_json(
        "driven.json",
        format(
            "{'type': 'mesh', 'offsets': [0], 'vertices': [], 'point': {'P': [%1$s], 'N': [%1$s]}}",
            points));
}

static size_t bound_count(const mane_value *mapped) {
    const float *bound = floats_of(mapped, "point", "bound");
    size_t count = 0;
    for (size_t i = point_count_of(mapped); i-- > 0;) {
        count += bound[i] > 0;
    }
    return count;
}

/* The most that an edge's length has changed, in the mesh's units. */
static float worst_edge_change(const mane_value *rest, const mane_value *moved) {
    const int32_t *offsets = offsets_of(rest);
    const int32_t *at = ints_of(rest, "", "vertices");
    const vec3 *before = points_of(rest);
    const vec3 *after = points_of(moved);
    float worst = 0;
    for (size_t f = element_count_of(rest); f-- > 0;) {
        for (int32_t c = offsets[f]; c + 1 < offsets[f + 1]; c++) {
            worst = max_float(worst, fabsf(vec3_distance(after[at[c]], after[at[c + 1]]) -
                                           vec3_distance(before[at[c]], before[at[c + 1]])));
        }
    }
    return worst;
}

START_TEST(rest_returns_the_driven_mesh_and_rigid_motion_is_followed) {
    write_dirty_mesh("dirty.json");
    write_cloud(501, (vec3){3, 1, 1}, 12);
    const char *rest =
        _i ? "{'op': 'read_mesh', 'params': {'path': 'dirty.json'}}"
           : "{'op': 'primitive', 'params': {'shape': 'torus', 'size': [12, 3, 12]}}";
    mane_graph *graph = load_mapper(
        format(FILE_NODE("driven") "'rest': %s, 'guide': {'op': 'transform',"
                                   "  'inputs': {'geometry': 'rest'}, 'params': {" RIGID_BY_FRAME_5
                                   "}},",
               rest),
        "'binding_radius': 100");
    const mane_value *driven = evaluate(graph, "driven", 1);
    float tolerance = 1e-5f * size_of(driven);
    assert_near(farthest_apart(evaluate(graph, "mapped", 1), driven), 0, tolerance);
    assert_moved_rigidly(driven, evaluate(graph, "mapped", 5), NULL, tolerance);
    assert_contains(messages(), "bound 501 of 501 vertices");
}
END_TEST

static vec3 doubled(vec3 point, float t) {
    return vec3_scale(point, 1 + t);
}

START_TEST(bindings_match_a_brute_force_search) {
    const mane_value *guide =
        make("primitive", "'shape': 'torus', 'size': [10, 4, 7], 'segments': 13");
    write_animation("guide.json", guide, doubled, 2);
    write_cloud(1003, (vec3){0, 0, 0}, 9);
    mane_graph *graph = load_mapper(FILE_NODE("guide") FILE_NODE("driven"),
                                    "'binding_radius': 1.5, 'falloff': 0.4");
    const vec3 *rest = points_of(evaluate(graph, "driven", 1));
    const mane_value *mapped = evaluate(graph, "mapped", 2);
    for (size_t i = 0; i < 1003; i++) {
        double distance = distance_to_mesh(guide, rest[i]);
        double t = fmin(fmax((1.5 - distance) / 0.6, 0), 1);
        float weight = floats_of(mapped, "point", "bound")[i];
        vec3 shift = vec3_sub(points_of(mapped)[i], rest[i]);
        assert_near(weight, t * t * (3 - 2 * t), 1e-4);
        if (weight > 0.1) {
            /* Scaling the guide by 2 moves a vertex by the position of its bound point. */
            vec3 place = vec3_scale(shift, 1 / weight);
            assert_near(distance_to_mesh(guide, place), 0, 1e-3);
            assert_near(vec3_distance(place, rest[i]), distance, 1e-4);
        } else if (weight == 0) {
            assert_near(vec3_length(shift), 0, 0);
        }
    }
    ck_assert_uint_gt(bound_count(mapped), 200);
    ck_assert_uint_lt(bound_count(mapped), 800);
}
END_TEST

START_TEST(a_concave_face_binds_only_where_it_is) {
    write_dirty_mesh("guide.json");
    write_json("driven.json", "{'type': 'mesh', 'offsets': [0], 'vertices': [], 'point': {'P': ["
                              "[1.3,0,1.3], [0.5,0.1,1.5], [1.5,0.1,0.5], [4.5,0.1,0.5], [0,3.1,1],"
                              "[5,3.1,0], [8,0.1,0], [9,9,9]]}}");
    mane_graph *graph =
        load_mapper(FILE_NODE("guide") FILE_NODE("driven"), "'binding_radius': 0.2");
    const float expected[] = {0, 1, 1, 1, 1, 1, 1, 0};
    ck_assert_mem_eq(floats_of(evaluate(graph, "mapped", 1), "point", "bound"), expected,
                     sizeof expected);
}
END_TEST

START_TEST(a_bent_coarse_guide_leaves_no_cracks) {
    write_animation("guide.json", make("primitive", "'shape': 'plane', 'segments': 3"), rolled, 2);
    const char *sources =
        FILE_NODE("guide") "'driven': {'op': 'primitive', 'params': {"
                           "'shape': 'plane', 'segments': 200, 'center': [0, 0.9, 0]}},";
    mane_graph *graph = load_mapper(sources, "");
    const mane_value *driven = evaluate(graph, "driven", 1);
    const mane_value *mapped = evaluate(graph, "mapped", 2);
    /* Edges are 0.05 long. Offsets that turned with each face would open gaps of 0.73. */
    ck_assert_float_lt(worst_edge_change(driven, mapped), 0.015);
    const mane_value *bent = evaluate(graph, "guide", 2);
    /* At the guide's own vertices, the offset is whole. */
    assert_near(vec3_distance(points_of(mapped)[0], points_of(bent)[0]), 0.9, 1e-5);
    assert_deterministic("'frames': [1, 2]", mapper(sources, ""), "mapped", 2);
}
END_TEST

START_TEST(an_offset_keeps_its_length_and_turns_with_the_surface) {
    write_animation("guide.json", make("primitive", "'shape': 'plane', 'segments': 64"), rolled, 2);
    write_cloud(200, (vec3){0, 0, 0}, 8);
    mane_graph *graph = load_mapper(FILE_NODE("guide") FILE_NODE("driven"), "'binding_radius': 5");
    const vec3 *rest = points_of(evaluate(graph, "driven", 1));
    const vec3 *moved = points_of(evaluate(graph, "mapped", 2));
    for (size_t i = 0; i < 200; i++) {
        assert_near(vec3_distance(moved[i], rolled(rest[i], 1)), 0, 1e-3);
    }
}
END_TEST

static size_t bound_with(const char *scale, const char *params) {
    const char *sources = format(
        "'plane': {'op': 'primitive', 'params': {'shape': 'plane', 'size': 1, 'segments': 1}},"
        "'guide': {'op': 'transform', 'inputs': {'geometry': 'plane'}, 'params': {'scale': "
        "%s}}," FILE_NODE("driven"),
        scale);
    return bound_count(evaluate(load_mapper(sources, params), "mapped", 1));
}

START_TEST(the_radius_is_measured_in_the_guides_own_space) {
    write_json("driven.json", "{'type': 'mesh', 'offsets': [0], 'vertices': [], 'point': {'P': ["
                              "[0,0.5,0], [0,5,0], [0,50,0], [0,500,0], [55,0,0]]}}");
    ck_assert_uint_eq(bound_with("1", ""), 1);
    ck_assert_uint_eq(bound_with("100", ""), 4);
    ck_assert_uint_eq(bound_with("100", "'binding_radius': 0.01"), 1);
    ck_assert_uint_eq(bound_with("100", "'binding_space': 'scene'"), 1);
    ck_assert_uint_eq(bound_with("[100, 1, 100]", ""), 2);
    ck_assert_uint_eq(bound_with("[1, -1000, 1]", ""), 4);
    ck_assert_uint_eq(bound_with("1", "'binding_radius': 0"), 0);
    assert_contains(messages(), "bound 0 of 5 vertices: raise binding_radius");
}
END_TEST

/* One corner passes through the far edge of its triangle, and lies on it at t = 1/2. */
static vec3 one_collapses(vec3 point, float t) {
    return point.x > 4 && point.z > 4 ? (vec3){5 - 10 * t, 0, 5} : point;
}

static vec3 all_collapse(vec3 point, float t) {
    return vec3_scale(point, 1 - 2 * t);
}

START_TEST(collapsing_triangles_give_finite_results) {
    write_animation("guide.json", make("primitive", "'shape': 'plane', 'segments': 2"),
                    _i ? all_collapse : one_collapses, 5);
    write_cloud(300, (vec3){2, 0, 2}, 6);
    mane_graph *graph = load_mapper(FILE_NODE("guide") FILE_NODE("driven"), "'binding_radius': 3");
    for (int frame = 1; frame <= 5; frame++) {
        const mane_value *guide = evaluate(graph, "guide", frame);
        const vec3 *P = points_of(evaluate(graph, "mapped", frame));
        for (size_t i = 0; i < 300; i++) {
            assert_quietly(distance_to_mesh(guide, P[i]) <= 3.001, "vertex %zu left the guide", i);
        }
    }
}
END_TEST

START_TEST(normals_turn_and_other_attributes_pass) {
    write_json("driven.json", "{'type': 'mesh', 'offsets': [0, 3], 'vertices': [2, 1, 0],"
                              " 'point': {'P': [[0,0.5,0], [1,0.5,0], [0,9,0]], 'own': [0.5, 1, 2],"
                              "           'N': [[0,1,0], [0,0.5,0], [0,1,0]]},"
                              " 'corner': {'N': [[1,0,0], [0.5,0,0], [1,0,0]]}}");
    const mane_value *mapped = evaluate(
        load_mapper(
            FILE_NODE("driven") "'plane': {'op': 'primitive', 'params': {'shape': 'plane'}},"
                                "'guide': {'op': 'transform', 'inputs': {'geometry': 'plane'},"
                                "  'params': {" RIGID_BY_FRAME_5 "}},",
            ""),
        "mapped", 5);
    const vec3 *at_points = (const vec3 *)floats_of(mapped, "point", "N");
    const vec3 *at_corners = (const vec3 *)floats_of(mapped, "corner", "N");
    assert_near(vec3_distance(at_points[0], rigid_vector((vec3){0, 1, 0})), 0, 1e-5);
    assert_near(vec3_distance(at_corners[2], rigid_vector((vec3){1, 0, 0})), 0, 1e-5);
    assert_at(at_points[2], 0, 1, 0);
    assert_at(at_corners[0], 1, 0, 0);
    assert_near(floats_of(mapped, "point", "own")[0], 0.5, 0);
}
END_TEST

START_TEST(bound_and_unbound_vertices_share_the_lanes) {
    write_cloud(333, (vec3){0, 0, 0}, 4);
    const char *nodes =
        mapper(FILE_NODE("driven") "'plane': {'op': 'primitive', 'params': {'shape': 'plane'}},"
                                   "'guide': {'op': 'transform', 'inputs': {'geometry': 'plane'},"
                                   "  'params': {" RIGID_BY_FRAME_5 "}},",
               "'falloff': 0.5");
    mane_graph *graph = load_nodes("'frames': [1, 5]", "%s", nodes);
    const vec3 *rest = points_of(evaluate(graph, "driven", 1));
    const mane_value *mapped = evaluate(graph, "mapped", 5);
    const vec3 *normals = (const vec3 *)floats_of(mapped, "point", "N");
    const float *weights = floats_of(mapped, "point", "bound");
    for (size_t i = 0; i < 333; i++) {
        vec3 point = vec3_lerp(rest[i], rigid_point(rest[i]), weights[i]);
        vec3 turned = vec3_normalize_or(rigid_vector(rest[i]), rest[i]);
        vec3 normal = vec3_normalize_or(vec3_lerp(rest[i], turned, weights[i]), turned);
        assert_near(vec3_distance(points_of(mapped)[i], point), 0, 2e-5);
        assert_near(vec3_distance(normals[i], weights[i] > 0 ? normal : rest[i]), 0, 2e-5);
    }
    assert_near((double)bound_count(mapped), 333 / 2.0, 30);
    assert_deterministic("'frames': [1, 5]", nodes, "mapped", 5);
}
END_TEST

START_TEST(mismatched_counts_give_both_numbers) {
    mane_graph *graph = load_nodes(
        "'frames': [1, 2]",
        "'ball': {'op': 'primitive'}, 'flat': {'op': 'transform', 'inputs': {'geometry': 'ball'},"
        "  'params': {'scale': [1, 0, 1]}},"
        "'grid': {'op': 'primitive', 'params': {'shape': 'plane', 'segments': {'keys': [[1, 2], "
        "[2, 3]]}}},"
        "'a': {'op': 'mesh_motion_mapper', 'inputs': {'guide': 'ball', 'driven': 'ball', 'target': "
        "'grid'}},"
        "'b': {'op': 'mesh_motion_mapper', 'inputs': {'guide': 'grid', 'driven': 'ball'}},"
        "'c': {'op': 'mesh_motion_mapper', 'inputs': {'guide': 'ball', 'driven': 'grid'}},"
        "'d': {'op': 'mesh_motion_mapper', 'inputs': {'guide': 'flat', 'driven': 'ball'}}");
    assert_contains(evaluate_error(graph, "a", 1), "driven has 482 vertices but target has 9");
    assert_contains(evaluate_error(graph, "b", 2), "guide has 16 points, but had 9");
    assert_contains(evaluate_error(graph, "c", 2), "driven has 16 points, but had 9");
    assert_contains(evaluate_error(graph, "d", 1), "binding_space");
}
END_TEST

START_TEST(an_empty_guide_or_driven_mesh_is_ordinary) {
    write_json(_i ? "guide.json" : "driven.json",
               "{'type': 'mesh', 'offsets': [0], 'vertices': [], 'point': {'P': []}}");
    write_dirty_mesh(_i ? "driven.json" : "guide.json");
    mane_graph *graph = load_mapper(FILE_NODE("guide") FILE_NODE("driven"), "");
    assert_near(farthest_apart(evaluate(graph, "mapped", 1), evaluate(graph, "driven", 1)), 0, 0);
}
END_TEST

/* Where a character's extremities begin in its bind pose: its head along `axis`, and its hands,
 * if any, along x. Beyond `far_head`, no point is within the binding radius of the rest. */
typedef struct anatomy {
    int character;
    vec3 axis;
    float neck, far_head, wrist;
    float faded_tear; /* the most that a falloff leaves of a 3 cm tear; longer edges keep more */
} anatomy;

static const anatomy anatomies[] = {{CRITTER, {0, 0, 1}, 4, 14, INFINITY, 1.5f},
                                    {MAN, {0, 1, 0}, 118, 130, 42, 1}};

static bool is_extremity(const anatomy *body, vec3 bind_pose) {
    return vec3_dot(bind_pose, body->axis) > body->neck || fabsf(bind_pose.x) > body->wrist;
}

/* As a simulation might leave it: the body without its extremities, `drift` to one side. */
static void write_guide(mane_graph *graph, const anatomy *parts, const char *node, int frame,
                        float drift) {
    const mane_value *body = evaluate(graph, node, frame);
    const vec3 *P = points_of(body);
    const vec3 *bind_pose = points_of(evaluate(graph, "pose", 1));
    const int32_t *at = ints_of(body, "", "vertices");
    FILE *file = fopen(format("guide.%04d.obj", frame), "we");
    ck_assert_ptr_nonnull(file);
    for (size_t i = 0, count = point_count_of(body); i < count; i++) {
        (void)fprintf(file, "v %.9g %.9g %.9g\n", P[i].x + drift, P[i].y, P[i].z);
    }
    for (size_t f = element_count_of(body); f-- > 0; at += 3) {
        if (!is_extremity(parts, bind_pose[at[0]])) {
            (void)fprintf(file, "f %d %d %d\n", at[0] + 1, at[1] + 1, at[2] + 1);
        }
    }
    ck_assert_int_eq(fclose(file), 0);
}

/* The largest change from the target in an edge's vector, over edges that are not fully bound. */
static float worst_tear(const mane_value *target, const mane_value *mapped) {
    const int32_t *at = ints_of(target, "", "vertices");
    const float *bound = floats_of(mapped, "point", "bound");
    const vec3 *whole = points_of(target);
    const vec3 *P = points_of(mapped);
    float worst = 0;
    for (size_t c = count_of(target, "", "vertices"); c-- > 0;) {
        int32_t a = at[c];
        int32_t b = at[c ^ 1];
        if (bound[a] < 1 || bound[b] < 1) {
            worst =
                max_float(worst, vec3_distance(vec3_sub(P[a], P[b]), vec3_sub(whole[a], whole[b])));
        }
    }
    return worst;
}

START_TEST(a_body_without_head_and_hands_drives_a_whole_one) {
    const anatomy *parts = &anatomies[_i];
    const char *mesh = character_params(parts->character);
    if (!mesh) {
        return;
    }
    mane_graph *graph = load_nodes(
        "'frames': [1, 6]",
        "'walk': {'op': 'read_mesh', 'params': {%s}},"
        "'pose': {'op': 'read_mesh', 'params': {%s, 'animation': 'none'}},"
        "'guide': {'op': 'read_mesh', 'params': {'path': 'guide.####.obj'}},"
        "'fine': {'op': 'subdivide', 'inputs': {'geometry': 'walk'}, 'params': {'levels': 2}},"
        "'fine_pose': {'op': 'subdivide', 'inputs': {'geometry': 'pose'}, 'params': {'levels': 2}},"
        "'mapped': {'op': 'mesh_motion_mapper', 'params': {'binding_radius': 6},"
        "  'inputs': {'guide': 'guide', 'driven': 'fine_pose', 'target': 'fine'}}",
        mesh, mesh);
    /* Bound in the bind pose, since the man's arms cross his chest as he walks. */
    write_guide(graph, parts, "pose", 1, 0);
    write_guide(graph, parts, "walk", 6, 3);
    mane_graph_refresh(graph);
    const mane_value *target = evaluate(graph, "fine", 6);
    const mane_value *mapped = evaluate(graph, "mapped", 6);
    const vec3 *bind_pose = points_of(evaluate(graph, "fine_pose", 1));
    const vec3 *whole = points_of(target);
    const vec3 *P = points_of(mapped);
    const float *bound = floats_of(mapped, "point", "bound");
    float height = size_of(target);
    size_t unbound = 0;
    for (size_t i = point_count_of(target); i-- > 0;) {
        float error = vec3_distance(P[i], vec3_add(whole[i], (vec3){3 * bound[i], 0, 0}));
        /* Near the seam, head and hands turn with the neck and wrists and so leave the target. */
        float allowed = bound[i] == 0 ? 0 : is_extremity(parts, bind_pose[i]) ? 6 : 0.01f * height;
        assert_quietly(error <= allowed, "vertex %zu is %g cm from its place", i, error);
        assert_quietly(bound[i] == 1 || is_extremity(parts, bind_pose[i]), "vertex %zu is free", i);
        assert_quietly(bound[i] == 0 || vec3_dot(bind_pose[i], parts->axis) < parts->far_head,
                       "vertex %zu of the head is bound", i);
        unbound += bound[i] == 0 && (isinf(parts->wrist) || fabsf(bind_pose[i].x) > parts->wrist);
    }
    ck_assert_uint_gt(unbound, 100);
    ck_assert_float_gt(worst_tear(target, mapped), 2.5);
    set_param(graph, "mapped.falloff=0.9");
    ck_assert_float_lt(worst_tear(target, evaluate(graph, "mapped", 6)), parts->faded_tear);
}
END_TEST

START_TEST(a_guide_that_has_moved_by_the_rest_frame_binds_in_its_rest_pose) {
    write_cloud(200, (vec3){3, 1, 1}, 12);
    mane_graph *graph = load_nodes(
        "'frames': [5, 6]",
        FILE_NODE(
            "driven") "'rest': {'op': 'primitive'},"
                      "'other': {'op': 'primitive', 'params': {'segments': 5}},"
                      "'guide': {'op': 'transform', 'inputs': {'geometry': 'rest'}, 'params': "
                      "{" RIGID_BY_FRAME_5 "}},"
                      "'mapped': {'op': 'mesh_motion_mapper', 'params': {'binding_radius': 100},"
                      "  'inputs': {'guide': 'guide', 'driven': 'driven', 'rest_guide': '%s'}}",
        _i ? "other" : "rest");
    if (_i) {
        assert_contains(evaluate_error(graph, "mapped", 5), "but rest_guide has");
    } else {
        assert_moved_rigidly(evaluate(graph, "driven", 5), evaluate(graph, "mapped", 5), NULL,
                             1e-3f);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_guide_that_has_moved_by_the_rest_frame_binds_in_its_rest_pose, 0,
                        2);
    tcase_add_loop_test(tests, rest_returns_the_driven_mesh_and_rigid_motion_is_followed, 0, 2);
    tcase_add_test(tests, bindings_match_a_brute_force_search);
    tcase_add_test(tests, a_concave_face_binds_only_where_it_is);
    tcase_add_test(tests, a_bent_coarse_guide_leaves_no_cracks);
    tcase_add_test(tests, an_offset_keeps_its_length_and_turns_with_the_surface);
    tcase_add_test(tests, the_radius_is_measured_in_the_guides_own_space);
    tcase_add_loop_test(tests, collapsing_triangles_give_finite_results, 0, 2);
    tcase_add_test(tests, normals_turn_and_other_attributes_pass);
    tcase_add_loop_test(tests, a_body_without_head_and_hands_drives_a_whole_one, 0,
                        MANE_COUNT(anatomies));
    tcase_add_test(tests, bound_and_unbound_vertices_share_the_lanes);
    tcase_add_test(tests, mismatched_counts_give_both_numbers);
    tcase_add_loop_test(tests, an_empty_guide_or_driven_mesh_is_ordinary, 0, 2);
}
