#include "shapes.h"

#include <stdio.h>
#include <string.h>

#define FROM_FILE "'hair': {'op': 'read_curves', 'params': {'path': 'hair.json'}},"

typedef struct row {
    double frame, value;
    int strand, id;
} row;

static mane_graph *load_check(const char *sources, const char *meshes, const char *params) {
    return load_nodes("'frames': [1, 5]",
                      "%s 'check': {'op': 'check_shot', 'params': {'path': 'found.csv', %s},"
                      "  'inputs': {'hair': 'hair', 'collision_meshes': [%s]}}",
                      sources, params, meshes);
}

static mane_status run_frames(mane_graph *graph, const double *frames, size_t count) {
    mane_run_options options = {
        .struct_size = sizeof options, .frames = frames, .frame_count = count};
    return mane_graph_run(graph, &options, NULL);
}

/* The rows of one check, ending with one whose frame is 0. */
static const row *rows_of(const char *check) {
    size_t size = 0;
    char *line = read_bytes("found.csv", &size);
    row *rows = test_alloc(size, sizeof *rows);
    for (row *next = rows; (line = strchr(line, '\n')) && *++line;) {
        char name[32] = "";
        row read = {0};
        assert_quietly(sscanf(line, "%lf,%31[^,],%d,%d,%lf", &read.frame, name, &read.strand,
                              &read.id, &read.value) == 5,
                       "a bad row");
        if (strcmp(name, check) == 0) {
            *next++ = read;
        }
    }
    return rows;
}

/* Two strands and an empty one. The second's tip is at these heights in frames 1 to 5. */
static void write_hair(const double heights[5]) {
    const char *text = "";
    for (int f = 0; f < 5; f++) {
        text = format("%s{'frame': %d, 'type': 'curves', 'offsets': [0, 2, 5, 5], 'curve': {'id': "
                      "[70, 71, 72]},"
                      " 'point': {'P': [[0,0,0],[0,1,0], [1,0,0],[1,5,0],[1,%g,0]]}}\n",
                      text, f + 1, heights[f]);
    }
    write_json("hair.json", text);
}

START_TEST(stretch_fails_past_its_limit_by_frame_and_strand) {
    write_hair((double[]){10, 10.5, 11.5, 12, 8});
    mane_graph *graph = load_check(FROM_FILE, "", "'max_stretch': 0.1");
    ck_assert_int_eq(run_frames(graph, NULL, 0), MANE_CHECKS_FAILED);
    assert_contains(messages(), "frame 3: stretch: 1 of 3 strands are over 10%, and the worst is "
                                "strand 1 (id 71) with 15%");
    assert_contains(messages(), "worst stretch: 20%, strand 1 (id 71) at frame 4");
    const row *rows = rows_of("stretch");
    ck_assert(rows[0].frame == 3 && rows[1].frame == 4 && rows[2].frame == 0 && rows[1].id == 71);
    assert_near(rows[1].value, 0.2, 1e-6);
    set_param(graph, "check.max_stretch=0.21");
    ck_assert_int_eq(run_frames(graph, NULL, 0), MANE_OK);
    ck_assert_str_eq(read_bytes("found.csv", NULL), "frame,check,strand,id,value\n");
}
END_TEST

START_TEST(a_pop_is_found_whichever_frames_run) {
    write_hair((double[]){10, 9, 8, 5, 4});
    mane_graph *graph = load_check(FROM_FILE, "", "'max_acceleration': 1000");
    ck_assert_int_eq(run_frames(graph, (double[]){1, 2, 3}, 3), MANE_OK);
    ck_assert_int_eq(run_frames(graph, (double[]){4}, 1), MANE_CHECKS_FAILED);
    const row *rows = rows_of("acceleration");
    ck_assert(rows[0].frame == 4 && rows[0].strand == 1 && rows[1].frame == 0);
    assert_near(rows[0].value, 2 * 24 * 24, 1e-3);
    set_param(graph, "check.max_acceleration=1200");
    ck_assert_int_eq(run_frames(graph, NULL, 0), MANE_OK);
}
END_TEST

/* By the winding number: the solid angle that the mesh's quads fill. */
static bool is_inside(const mane_value *mesh, vec3 point) {
    const vec3 *P = mane_value_get(mesh, "point", "P")->data;
    const mane_array *corners = mane_value_get(mesh, "", "vertices");
    const int32_t *at = corners->data;
    double angle = 0;
    for (size_t half = 0; half < corners->count / 2; half++) {
        const int32_t *quad = at + half / 2 * 4;
        vec3 a = vec3_normalize_or(vec3_sub(P[quad[0]], point), point);
        vec3 b = vec3_normalize_or(vec3_sub(P[quad[1 + half % 2]], point), point);
        vec3 c = vec3_normalize_or(vec3_sub(P[quad[2 + half % 2]], point), point);
        angle += 2 * atan2f(vec3_dot(a, vec3_cross(b, c)),
                            1 + vec3_dot(a, b) + vec3_dot(b, c) + vec3_dot(c, a));
    }
    return angle > 2 * M_PI;
}

START_TEST(penetration_matches_brute_force) {
    mane_graph *graph = load_check(
        "'skin': {'op': 'primitive', 'params': {'size': 4}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'skin'}, 'params': {'count': 300}},"
        "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}, 'params': {'length': 9}},"
        "'far': {'op': 'primitive', 'params': {'center': [50, 0, 0]}},"
        "'ring': {'op': 'primitive', 'params': {'shape': 'torus', 'size': [20, 8, 20], 'segments': "
        "7}},"
        "'moving': {'op': 'transform', 'inputs': {'geometry': 'ring'}, 'params': {" RIGID_BY_FRAME_5
        "}},",
        "'moving', 'far'", "'max_penetration': 0.05");
    ck_assert_int_eq(run_frames(graph, (double[]){3}, 1), MANE_CHECKS_FAILED);
    const vec3 *P = points_of(evaluate(graph, "hair", 3));
    const mane_value *ring = evaluate(graph, "moving", 3);
    const row *next = rows_of("penetration");
    int found = 0;
    for (int s = 0; s < 300; s++) {
        double deepest = 0;
        for (int p = 10 * s + 1; p < 10 * s + 10; p++) {
            deepest = is_inside(ring, P[p]) ? fmax(deepest, distance_to_mesh(ring, P[p])) : deepest;
        }
        if (deepest > 0.05) {
            ck_assert_int_eq(next->strand, s);
            assert_near(next++->value, deepest, 1e-4);
            found++;
        }
    }
    ck_assert_int_gt(found, 30);
    ck_assert_double_eq(next->frame, 0);
}
END_TEST

/* Two faces 8 degrees apart: a blade, or wound the other way, a slit in the flesh. Both tips lie
 * just beyond the edge, squarely over one face and squarely under the other. */
START_TEST(a_sharp_fold_has_the_right_inside) {
    write_json("fold.json", format("{'type': 'mesh', 'offsets': [0, 3, 6], 'vertices': [%s],"
                                   " 'point': {'P': [[0,0,-9],[0,0,9],[10,0.7,0],[10,-0.7,0]]}}",
                                   _i ? "1,0,2, 0,1,3" : "0,1,2, 1,0,3"));
    write_json("hair.json", "{'type': 'curves', 'offsets': [0, 2, 4], 'point': {"
                            "'P': [[-1,1,0],[-0.1,1,0], [-1,-1,0],[-0.1,-1,0]]}}");
    mane_graph *graph =
        load_check(FROM_FILE "'fold': {'op': 'read_mesh', 'params': {'path': 'fold.json'}},",
                   "'fold'", "'max_penetration': 0.5");
    ck_assert_int_eq(run_frames(graph, (double[]){1}, 1), _i ? MANE_CHECKS_FAILED : MANE_OK);
    const row *rows = rows_of("penetration");
    for (int strand = 0; _i && strand < 2; strand++) {
        assert_near(rows[strand].value, hypot(0.1, 1), 1e-5);
    }
}
END_TEST

/* Behind an open sheet, or round a part that is buried in another, a strand gets inside without
 * passing a face. */
START_TEST(a_point_that_is_outside_does_not_vouch_for_its_neighbours) {
    write_json("hair.json", format("{'type': 'curves', 'offsets': [0, 2], 'point': {'P': [%s]}}",
                                   _i ? "[4,0,0],[6,0,0]" : "[13,-4.5,0],[9,-4.5,0]"));
    mane_graph *graph = load_check(
        "'file': {'op': 'read_curves', 'params': {'path': 'hair.json'}},"
        "'hair': {'op': 'detail', 'inputs': {'hair': 'file'}, 'params': {'point_count': 200}},"
        "'sheet': {'op': 'primitive', 'params': {'shape': 'plane', 'size': 20, 'segments': 1}},"
        "'head': {'op': 'primitive', 'params': {'shape': 'box', 'size': 20, 'segments': 1}},"
        "'eye': {'op': 'primitive', 'params': {'shape': 'box', 'size': 2, 'segments': 1}},"
        "'both': {'op': 'merge', 'inputs': {'geometry': ['head', 'eye']}},",
        _i ? "'both'" : "'sheet'", "'max_penetration': 1");
    ck_assert_int_eq(run_frames(graph, (double[]){1}, 1), MANE_CHECKS_FAILED);
    assert_near(rows_of("penetration")->value, 4.5, 0.1);
}
END_TEST

START_TEST(the_base_mesh_is_checked_on_request_and_roots_are_spared) {
    write_json("hair.json", "{'type': 'curves', 'offsets': [0, 2, 4], 'point': {"
                            "'P': [[0,-3,0],[0,9,0], [1,0,0],[1,-2,0]]}}");
    mane_graph *graph =
        load_check("'file': {'op': 'read_curves', 'params': {'path': 'hair.json'}},"
                   "'floor': {'op': 'primitive', 'params': {'shape': 'plane'}},"
                   "'hair': {'op': 'attach', 'inputs': {'hair': 'file', 'mesh': 'floor'}},",
                   "", "'max_penetration': 1");
    ck_assert_int_eq(run_frames(graph, NULL, 0), MANE_OK);
    set_param(graph, "check.check_base_mesh=true");
    ck_assert_int_eq(run_frames(graph, NULL, 0), MANE_CHECKS_FAILED);
    assert_contains(messages(),
                    "1 of 2 strands are over 1 cm, and the worst is strand 1 (id 1) with 2 cm");
    assert_contains(run_error(load_check(FROM_FILE, "", "'check_base_mesh': true")),
                    "carries no mesh");
}
END_TEST

START_TEST(changing_strands_are_reported_as_unchecked) {
    write_json("hair.json",
               "{'frame': 1, 'type': 'curves', 'offsets': [0], 'point': {'P': []}}\n"
               "{'frame': 2, 'type': 'curves', 'offsets': [0, 1], 'point': {'P': [[0,0,0]]}}");
    ck_assert_int_eq(run_frames(load_check(FROM_FILE, "", "'max_stretch': 0"), NULL, 0), MANE_OK);
    assert_contains(messages(), "stretch is not checked");
    assert_contains(messages(), "acceleration is not checked");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, stretch_fails_past_its_limit_by_frame_and_strand);
    tcase_add_test(tests, a_pop_is_found_whichever_frames_run);
    tcase_add_test(tests, penetration_matches_brute_force);
    tcase_add_loop_test(tests, a_sharp_fold_has_the_right_inside, 0, 2);
    tcase_add_loop_test(tests, a_point_that_is_outside_does_not_vouch_for_its_neighbours, 0, 2);
    tcase_add_test(tests, the_base_mesh_is_checked_on_request_and_roots_are_spared);
    tcase_add_test(tests, changing_strands_are_reported_as_unchecked);
}
