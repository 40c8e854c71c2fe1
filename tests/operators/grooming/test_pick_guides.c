#include "groom.h"

/* Four tufts of 25. In each, the tips fan out evenly about those of strand 12. */
static vec3 tufts(int strand, float u, int frame) {
    int tuft = strand / 25;
    float off = 0.01f * (float)(strand % 25 - 12);
    return (vec3){10 * (float)tuft + off + off * u, 5 * u * (float)frame,
                  (strand % 25 == 12 ? 0 : 0.01f) * u};
}

static mane_graph *picking(strand_file file, const char *params) {
    return load_nodes(
        "'frames': [1, 2]",
        "%s 'result': {'op': 'pick_guides', 'inputs': {'hair': 'hair'}, 'params': {%s}}",
        strands_node(file), params);
}

START_TEST(each_tuft_gets_its_middle_strand_or_its_mean) {
    mane_graph *graph = picking((strand_file){.name = "hair", tufts, 100, 4, 2},
                                _i ? "'count': 4, 'mode': 'average'" : "'count': 4");
    const mane_value *guides = evaluate(graph, "result", 2);
    ck_assert_uint_eq(element_count_of(guides), 4);
    for (int k = 0; k < 4; k++) {
        ck_assert_int_eq(ints_of(guides, "curve", "id")[k], 25 * k + 12);
        assert_at(tip_of(guides, (size_t)k), 10 * k, 10, _i ? 0.0096 : 0, 1e-4);
    }
    ck_assert_uint_eq(element_count_of(result_with(graph, "result", "result.count=500")), 100);
}
END_TEST

static vec3 two_ways(int strand, float u, int frame) {
    (void)frame;
    return (vec3){0.01f * (float)strand, u, (strand % 2 ? 5.0f : -5.0f) * u};
}

static int first_strand(int strand) {
    return strand == 1;
}

START_TEST(shapes_and_small_parts_get_guides_of_their_own) {
    const mane_value *guides = evaluate(
        picking((strand_file){.name = "hair", two_ways, 100, 3}, "'count': 2"), "result", 1);
    ck_assert(tip_of(guides, 0).z * tip_of(guides, 1).z < 0);
    guides = evaluate(
        picking((strand_file){"hair", two_ways, 900, 3, .part = first_strand}, "'count': 2"),
        "result", 1);
    ck_assert_int_eq(ints_of(guides, "curve", "id")[0], 1);
}
END_TEST

START_TEST(equal_and_empty_strands_pass) {
    const char *text = "{'type': 'curves', 'offsets': [0, 0, 1, 3, 5], 'point': {'P': [[1,0,0], "
                       "[0,0,0], [0,0,0], [0,0,0], [0,0,0]]}}";
    const char *node = "'result': {'op': 'pick_guides', 'inputs': {'hair': 'hair'}, 'params': "
                       "{'mode': 'average'}}";
    ck_assert_uint_eq(element_count_of(evaluate(
                          load_nodes("", "%s %s", json_node("hair", text), node), "result", 1)),
                      2);
    text = "{'type': 'curves', 'offsets': [0], 'point': {'P': []}}";
    ck_assert_uint_eq(element_count_of(evaluate(
                          load_nodes("", "%s %s", json_node("hair", text), node), "result", 1)),
                      0);
    assert_deterministic(
        "", format("%s %s", strands_node((strand_file){.name = "hair", two_ways, 900, 3}), node),
        "result", 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_tuft_gets_its_middle_strand_or_its_mean, 0, 2);
    tcase_add_test(tests, shapes_and_small_parts_get_guides_of_their_own);
    tcase_add_test(tests, equal_and_empty_strands_pass);
}
