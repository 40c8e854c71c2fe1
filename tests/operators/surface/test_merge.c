#include "shapes.h"

#define FILES(op)                                                                                  \
    "'a': {'op': '" op "', 'params': {'path': 'a.json'}},"                                         \
    "'b': {'op': '" op "', 'params': {'path': 'b.json'}},"                                         \
    "'both': {'op': 'merge', 'inputs': {'geometry': ['a', 'b']}}"

/* Two grooms on two skins, the second in motion. */
#define GROOMS                                                                                     \
    "'ball': {'op': 'primitive', 'params': {'segments': 8}},"                                      \
    "'moved': {'op': 'transform', 'inputs': {'geometry': 'ball'},"                                 \
    "  'params': {'scale': 2, " RIGID_BY_FRAME_5 "}},"                                             \
    "'roots_a': {'op': 'scatter', 'inputs': {'mesh': 'ball'}, 'params': {'count': 100}},"          \
    "'roots_b': {'op': 'scatter', 'inputs': {'mesh': 'moved'}, 'params': {'count': 50}},"          \
    "'a': {'op': 'grow', 'inputs': {'roots': 'roots_a'}},"                                         \
    "'b': {'op': 'grow', 'inputs': {'roots': 'roots_b'}, 'params': {'point_count': 3}},"           \
    "'both': {'op': 'merge', 'inputs': {'geometry': [%s]}}"

static void assert_unique_ids(const mane_value *value, const char *domain) {
    const int32_t *ids = ints_of(value, domain, "id");
    for (size_t i = count_of(value, domain, "id"); i-- > 0;) {
        for (size_t j = 0; j < i; j++) {
            assert_quietly(ids[i] != ids[j], "the id %d is repeated", ids[i]);
        }
    }
}

START_TEST(meshes_join_with_the_union_of_their_attributes) {
    write_json("a.json",
               "{'type': 'mesh', 'offsets': [0, 3], 'vertices': [0, 1, 2], 'point':"
               " {'P': [[0,0,0],[1,0,0],[0,1,0]], 'mixed': [1, 2, 3]}, 'face': {'f': [0.5]}}");
    write_json("b.json", "{'type': 'mesh', 'offsets': [0, 4], 'vertices': [3, 2, 1, 0], 'point':"
                         " {'P': [[0,0,1],[1,0,1],[1,1,1],[0,1,1]], 'mixed': [0.5, 0, 0, 0]},"
                         " 'corner': {'uv': [[1,2],[1,0],[1,1],[0,1]]}}");
    const mane_value *both = evaluate(load_nodes("", FILES("read_mesh")), "both", 1);
    ck_assert_mem_eq(offsets_of(both), ((int32_t[]){0, 3, 7}), 12);
    ck_assert_mem_eq(ints_of(both, "", "vertices"), ((int32_t[]){0, 1, 2, 6, 5, 4, 3}), 28);
    assert_at(points_of(both)[6], 0, 1, 1);
    ck_assert_mem_eq(floats_of(both, "face", "f"), ((float[]){0.5f, 0}), 8);
    ck_assert_mem_eq(floats_of(both, "corner", "uv") + 4, ((float[]){0, 0, 1, 2}), 16);
    ck_assert_mem_eq(mane_value_get(both, "point", "mixed")->data, ((double[]){1, 2, 3, 0.5}), 32);
}
END_TEST

START_TEST(hair_joins_with_its_skins_and_shares_what_stays) {
    mane_graph *graph = load_nodes("'frames': [1, 5]", GROOMS, "'a', 'b', 'a'");
    const mane_value *first = evaluate(graph, "both", 1);
    const mane_value *last = evaluate(graph, "both", 5);
    const mane_value *b = evaluate(graph, "b", 5);
    ck_assert_int_eq(offsets_of(last)[250], 2150);
    ck_assert_mem_eq(points_of(last) + 1000, points_of(b), 150 * sizeof(vec3));
    ck_assert_mem_eq(floats_of(last, "curve", "root_frame") + 400,
                     floats_of(b, "curve", "root_frame"), 800);
    ck_assert_ptr_eq(floats_of(first, "point", "width"), floats_of(last, "point", "width"));
    ck_assert_ptr_eq(ints_of(first, "curve", "id"), ints_of(last, "curve", "id"));
    assert_unique_ids(last, "curve");
    const mane_value *skins = mane_value_referred(last, "mesh");
    ck_assert_uint_eq(point_count_of(skins), 52);
    ck_assert_mem_eq(points_of(skins) + 26, points_of(evaluate(graph, "moved", 5)),
                     26 * sizeof(vec3));
}
END_TEST

/* The first input has ids that collide with the second's, others, or none. */
START_TEST(separate_ids_do_not_depend_on_collisions) {
    const char *strand = "{'type': 'curves', 'offsets': [0, 1], 'point': {'P': [[0,0,0]]},"
                         " 'curve': {'id': [%d]}}";
    write_json("a.json", _i < 2 ? format(strand, 5 + _i)
                                : "{'type': 'curves', 'offsets': [0], 'point': {'P': []}}");
    write_json("b.json", format(strand, 5));
    mane_graph *graph = load_nodes(
        "", FILES("read_curves") ", 'four': {'op': 'merge', 'params': {'separate_ids': true},"
                                 " 'inputs': {'geometry': ['a', 'b', 'a', 'b']}}");
    const int32_t *ids = ints_of(evaluate(graph, "four", 1), "curve", "id");
    ck_assert_int_eq(ids[_i < 2 ? 1 : 0], (1 << 22) + 5);
    ck_assert_int_eq(ids[_i < 2 ? 3 : 1], (3 << 22) + 5);
}
END_TEST

START_TEST(a_preview_density_keeps_the_merged_ids) {
    const mane_value *full = evaluate(load_nodes("", GROOMS, "'roots_a', 'roots_b'"), "both", 1);
    const mane_value *few =
        evaluate(load_nodes("'density': 0.1", GROOMS, "'roots_a', 'roots_b'"), "both", 1);
    assert_unique_ids(full, "point");
    size_t found = 0;
    for (size_t i = 0; i < 15; i++) {
        for (size_t j = 0; j < 150; j++) {
            found += ints_of(few, "point", "id")[i] == ints_of(full, "point", "id")[j] &&
                     vec3_distance(points_of(few)[i], points_of(full)[j]) == 0;
        }
    }
    ck_assert_uint_eq(found, 15);
}
END_TEST

START_TEST(ids_change_only_when_they_must) {
    static const struct {
        const char *second;
        int32_t ids[4];
    } CASES[] = {{"[6, -2]", {7, 5, 6, -2}},
                 {"[5, -2]", {7, 5, 4194309, 4194302}},
                 {"[3, 3]", {0, 1, 2, 3}},
                 {"[5, 2147483647]", {0, 1, 2, 3}}};
    const char *curves =
        "{'type': 'curves', 'offsets': [0, 1, 1], 'point': {'P': [[0,0,0]]}, 'curve': {'id': %s}}";
    write_json("a.json", format(curves, "[7, 5]"));
    write_json("b.json", format(curves, CASES[_i].second));
    const mane_value *both = evaluate(load_nodes("", FILES("read_curves")), "both", 1);
    ck_assert_mem_eq(ints_of(both, "curve", "id"), CASES[_i].ids, 16);
}
END_TEST

START_TEST(clumps_stay_apart_and_channels_change_domain) {
    write_json("a.json", "{'type': 'curves', 'offsets': [0, 2], 'point': {'P': [[0,0,0],[0,1,0]]},"
                         " 'curve': {'id': [7], 'clump_id': [7], 'wet': [1.0]}}");
    write_json("b.json",
               "{'type': 'curves', 'offsets': [0, 1], 'point': {'P': [[0,0,0]], 'wet': [0.5]}}");
    mane_graph *graph = load_nodes(
        "",
        FILES("read_curves") ", 'all': {'op': 'merge', 'inputs': {'geometry': ['a', 'b', 'a']}}");
    const mane_value *all = evaluate(graph, "all", 1);
    ck_assert_mem_eq(ints_of(all, "curve", "id"), ((int32_t[]){7, 0, 4194311}), 12);
    ck_assert_mem_eq(ints_of(all, "curve", "clump_id"), ((int32_t[]){7, -1, 4194311}), 12);
    ck_assert_mem_eq(floats_of(all, "point", "wet"), ((float[]){1, 1, 0.5f, 1, 1}), 20);
}
END_TEST

START_TEST(an_input_may_change_its_size) {
    mane_graph *graph = load_nodes(
        "'frames': [1, 2]", "'a': {'op': 'primitive', 'params': {'shape': 'plane', 'segments': "
                            "{'keys': [[1, 1], [2, 2]]}}},"
                            "'b': {'op': 'primitive', 'params': {'shape': 'box', 'segments': 1}},"
                            "'both': {'op': 'merge', 'inputs': {'geometry': ['a', 'b']}}");
    for (int frame = 1; frame <= 2; frame++) {
        ck_assert_uint_eq(element_count_of(evaluate(graph, "both", frame)), 6 + frame * frame);
        assert_near(volume_of(evaluate(graph, "both", frame)), 1000, 1e-3);
    }
}
END_TEST

START_TEST(unlike_attributes_are_refused) {
    const char *mesh =
        "{'type': 'mesh', 'offsets': [0], 'vertices': [], 'point': {'P': [[0,0,0]], 'c': [%s]}}";
    write_json("a.json", format(mesh, "1"));
    write_json("b.json", format(mesh, "[1, 2]"));
    assert_contains(evaluate_error(load_nodes("", FILES("read_mesh")), "both", 1),
                    "\"c\" has 1 components in one input and 2 in input 2");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, meshes_join_with_the_union_of_their_attributes);
    tcase_add_test(tests, hair_joins_with_its_skins_and_shares_what_stays);
    tcase_add_loop_test(tests, separate_ids_do_not_depend_on_collisions, 0, 3);
    tcase_add_test(tests, a_preview_density_keeps_the_merged_ids);
    tcase_add_loop_test(tests, ids_change_only_when_they_must, 0, 4);
    tcase_add_test(tests, clumps_stay_apart_and_channels_change_domain);
    tcase_add_test(tests, an_input_may_change_its_size);
    tcase_add_test(tests, unlike_attributes_are_refused);
}
