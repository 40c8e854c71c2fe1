/* Values that a host builds and provides to `input` nodes. */
#include "harness.h"

#include <math.h>
#include <string.h>

#define SKIN "'skin': {'op': 'input', 'params': {'name': 'body'}}"
#define HAIR                                                                                       \
    SKIN ", 'roots': {'op': 'scatter', 'inputs': {'mesh': 'skin'}, 'params': {'count': 5}},"       \
         "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}},"                                   \
         "'sim': {'op': 'moov_physics', 'inputs': {'hair': 'hair'}}"

static void add(mane_value *value, const char *domain, const char *name, mane_array from) {
    void *data =
        mane_value_add(value, domain, name, from.scalar, from.components, from.count, NULL);
    ck_assert_ptr_nonnull(data);
    memcpy(data, from.data, from.count * mane_element_size(&from));
}

static mane_value *triangle(mane_engine *engine, float x, int32_t last_corner) {
    mane_value *mesh = mane_value_create(engine, "mesh", NULL);
    add(mesh, "", "offsets", (mane_array){(int32_t[]){0, 3}, 2, 1, MANE_I32});
    add(mesh, "", "vertices", (mane_array){(int32_t[]){0, 1, last_corner}, 3, 1, MANE_I32});
    add(mesh, "point", "P", (mane_array){(float[]){x, 0, 0, x, 0, 9, x + 9, 0, 0}, 3, 3, MANE_F32});
    return mesh;
}

static void provide(mane_graph *graph, double frame, mane_value *value) {
    ck_assert_int_eq(mane_graph_provide(graph, "body", frame, value, NULL), MANE_OK);
    mane_value_release(value);
}

START_TEST(frames_are_interpolated_and_held_in_any_order) {
    mane_engine *engine = use_engine(0, 0, NULL);
    mane_graph *graph = load_nodes("", SKIN);
    provide(graph, 5, triangle(engine, 8, 2));
    assert_near(points_of(evaluate(graph, "skin", 2))->x, 8, 0);
    provide(graph, 1, triangle(engine, 0, 2));
    provide(graph, 3, triangle(engine, 2, 2));
    const double expected[][2] = {{-4, 0}, {1, 0}, {2, 1}, {3, 2}, {4.5, 6.5}, {5, 8}, {9, 8}};
    for (size_t i = 0; i < MANE_COUNT(expected); i++) {
        assert_near(points_of(evaluate(graph, "skin", expected[i][0]))->x, expected[i][1], 0);
    }
    ck_assert_ptr_eq(offsets_of(evaluate(graph, "skin", 1)),
                     offsets_of(evaluate(graph, "skin", 5)));
}

START_TEST(the_key_is_the_digest) {
    mane_engine *engine = use_engine(0, 0, NULL);
    mane_graph *graph = load_nodes("'frames': [1, 6]", HAIR);
    for (int frame = 1; frame <= 6; frame++) {
        provide(graph, frame, triangle(engine, (float)frame, 2));
    }
    const char *before = digest_at(graph, "sim", 6);
    uint64_t steps = stats_of(graph, "sim")->computed;
    provide(graph, 5, triangle(engine, 4, 2));
    ck_assert_str_ne(digest_at(graph, "sim", 6), before);
    ck_assert_uint_eq(stats_of(graph, "sim")->computed, steps + 2);
    provide(graph, 5, triangle(engine, 5, 2));
    set_param(graph, "scene.frames=[1, 9]");
    ck_assert_str_eq(digest_at(graph, "sim", 6), before);
    ck_assert_uint_eq(stats_of(graph, "sim")->computed, steps + 2);
}

static void list_use(void *user, const char *name, double frame) {
    const char **list = user;
    *list = format("%s %s@%g", *list, name, frame);
}

static const char *forecast(mane_graph *graph, const char *output, double frame) {
    const char *list = "";
    ck_assert_int_eq(
        mane_graph_forecast_inputs(graph, output, &frame, 1, list_use, (void *)&list, NULL),
        MANE_OK);
    return list;
}

START_TEST(a_forecast_names_the_frames_that_are_read) {
    mane_engine *engine = use_engine(0, 0, NULL);
    mane_graph *graph = load_nodes("'frames': [1, 9]", HAIR);
    ck_assert_str_eq(mane_node_input_name(mane_graph_find_node(graph, "skin")), "body");
    ck_assert_ptr_null(mane_node_input_name(mane_graph_find_node(graph, "sim")));
    ck_assert_str_eq(forecast(graph, "hair", 7.5), " body@1 body@7.5");
    provide(graph, 1, triangle(engine, 0, 2));
    evaluate(graph, "sim", 3);
    ck_assert_str_eq(forecast(graph, "sim", 2.5), " body@1 body@2 body@2.5 body@3");
}

START_TEST(bad_values_are_refused_with_the_cause) {
    mane_engine *engine = use_engine(0, 0, NULL);
    mane_graph *graph = load_nodes("", HAIR);
    ck_assert_int_eq(mane_graph_inspect(graph, NULL), MANE_OK);
    assert_contains(evaluate_error(graph, "hair", 1), "nothing was provided as \"body\"");
    provide(graph, 1, triangle(engine, 0, 2));
    provide(graph, 2, triangle(engine, 0, 3));
    assert_contains(evaluate_error(graph, "hair", 1.25), "names point 3");
    provide(graph, 2, triangle(engine, NAN, 2));
    assert_contains(evaluate_error(graph, "hair", 2), "NaN");
    provide(graph, 2, mane_value_create(engine, "mesh", NULL));
    assert_contains(evaluate_error(graph, "hair", 1.5), "\"offsets\" must hold");
    provide(graph, 2, mane_value_create(engine, "curves", NULL));
    assert_contains(evaluate_error(graph, "hair", 2), "provided as curves");
    mane_graph_withdraw(graph, "body");
    assert_contains(evaluate_error(graph, "hair", 1), "nothing was provided");
    assert_contains(load_error("", "'a': {'op': 'input', 'params': {'name': 'a', 'type': 'x'}}"),
                    "the type x");
    assert_contains(load_error("", "'a': {'op': 'input'}"), "name");
}

START_TEST(bad_calls_are_refused) {
    mane_engine *other = mane_engine_create(NULL, NULL);
    mane_engine *engine = use_engine(0, 0, NULL);
    mane_graph *graph = load_nodes("", SKIN);
    mane_value *own = triangle(engine, 0, 2);
    mane_value *foreign = triangle(other, 0, 2);
    ck_assert_ptr_null(mane_value_create(engine, "no_such", NULL));
    ck_assert_ptr_null(mane_value_add(own, "", "a", MANE_F32, 0, 1, NULL));
    ck_assert_ptr_null(mane_value_add(own, "", "a", MANE_F32, 1, SIZE_MAX, NULL));
    ck_assert_int_eq(mane_value_refer(own, "mesh", own, NULL), MANE_INVALID);
    ck_assert_int_eq(mane_value_refer(own, "mesh", foreign, NULL), MANE_INVALID);
    ck_assert_int_eq(mane_graph_provide(graph, "body", 1, foreign, NULL), MANE_INVALID);
    ck_assert_int_eq(mane_graph_provide(graph, "body", NAN, own, NULL), MANE_INVALID);
    ck_assert_int_eq(mane_graph_provide(graph, "body", 1, own, NULL), MANE_OK);
    ck_assert_ptr_null(mane_value_add(own, "", "a", MANE_F32, 1, 1, NULL));
    mane_value_release(own);
    mane_value_release(foreign);
    mane_engine_destroy(other);
}

START_TEST(a_bake_stands_in_for_the_host) {
    mane_engine *engine = use_engine(0, 0, NULL);
    mane_graph *hosted = load_nodes("'frames': [1, 4]", HAIR);
    for (int frame = 1; frame <= 4; frame++) {
        provide(hosted, frame, triangle(engine, (float)(frame * frame), 2));
    }
    ck_assert_int_eq(mane_graph_bake(hosted, "skin", "skin.bake", NULL, NULL), MANE_OK);
    mane_graph *alone = load_nodes("'frames': [1, 4]", HAIR);
    set_param(alone, "skin.path=skin.bake");
    for (int half = 0; half < 12; half++) {
        ck_assert_str_eq(digest_at(alone, "sim", half / 2.0), digest_at(hosted, "sim", half / 2.0));
    }
    set_param(alone, "scene.units=m");
    assert_contains(evaluate_error(alone, "skin", 1), "other units");
    provide(alone, 1, triangle(engine, 7, 2));
    assert_near(points_of(evaluate(alone, "skin", 3))->x, 7, 0);
}

START_TEST(a_replaced_output_needs_nothing_above_it) {
    mane_engine *engine = use_engine(0, 0, NULL);
    mane_graph_options options = {.struct_size = sizeof options,
                                  .tolerant = true,
                                  .replaced = (const char *[]){"body"},
                                  .replaced_count = 1};
    mane_graph *graph = load_nodes_with(
        &options, "",
        "'ball': {'op': 'primitive', 'params': {'size': 'wrong'}},"
        "'body': {'op': 'transform', 'inputs': {'geometry': 'ball'}},"
        "'moved': {'op': 'transform', 'inputs': {'geometry': 'body'}, 'params': {'scale': 2}}");
    assert_contains(evaluate_error(graph, "moved", 1), "nothing was provided as \"body\"");
    provide(graph, 1, triangle(engine, 8, 2));
    assert_near(points_of(evaluate(graph, "body.geometry", 1))->x, 8, 0);
    assert_near(points_of(evaluate(graph, "moved", 1))->x, 16, 0);
    assert_contains(evaluate_error(graph, "ball", 1), "has a problem");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, frames_are_interpolated_and_held_in_any_order);
    tcase_add_test(tests, the_key_is_the_digest);
    tcase_add_test(tests, a_forecast_names_the_frames_that_are_read);
    tcase_add_test(tests, bad_values_are_refused_with_the_cause);
    tcase_add_test(tests, bad_calls_are_refused);
    tcase_add_test(tests, a_bake_stands_in_for_the_host);
    tcase_add_test(tests, a_replaced_output_needs_nothing_above_it);
}
