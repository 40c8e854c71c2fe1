/* Chains of tiles give what their nodes give one by one, and blame and charge the right node. */
#include "groom.h"

#include "simd/lanes_random.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static const struct {
    const char *op, *inputs, *params;
} steps[] = {
    {"clumping", "", "'clump_radius': 3, 'weight_random': 0.5, 'twist': 0.3"},
    {"clumping", ", 'clumps': 'bent'", "'length_handling': 'conform_if_longer', 'weight': 0.5"},
    {"adopt_guides", ", 'guides': 'bent', 'rest_guides': 'guides'",
     "'collide_with_base_mesh': true"},
    {"comb", ", 'guides': 'bent'", "'amount': 0.5"},
    {"comb", "", "'part_plane': [1, 0, 0], 'part_spread': 1"},
    {"frizz", "", "'amount': 0.3, 'coherence': 0.5"},
    {"curl", "", "'wavelength': 5, 'maintain_length': true"},
    {"gravity", "", "'force': 3"},
    {"gravity", "", "'force': 0"},
    {"width", "", "'taper': 1"},
    {"detail", "", "'mode': 'distance', 'distance': 0.6"},
    {"detail", "", "'mode': 'angle', 'angle': 20"},
    {"detail", "", "'point_count': 7, 'interpolation': 'linear'"},
    {"resolve_collisions", "", "'distance': 0.5, 'mode': 'bend'"},
    {"resolve_collisions", "", "'return_time': 0.1"},
    {"cut", "", "'share': 1.2, 'softness': 2"},
    {"cut", "", "'mode': 'plane', 'min_length': 2, 'lengthen': 0.5"},
    {"bend", "", "'lift': 10, 'rotate': 30, 'turn_under': 60"},
    {"smooth", "", "'amount': 0.7"},
    {"smooth", "", "'radius': 3, 'maintain_length': false"},
    {"color", "", "'tip_color': 1"},
    {"gather", "", "'length': 5"},
    {"braid", "", "'length': 8, 'amount': 0.5"},
    {"attach", ", 'mesh': 'skin'", ""},
};

#define SCENE "'frames': [1, 3]"

/* The skin turns, and is mirrored at frame 3. The hair is the node "0". */
static const char *skin_and_hair(int count, bool with_rest_mesh) {
    return format(
        "'ball': {'op': 'primitive', 'params': {'segments': 8}},"
        "'skin': {'op': 'transform', 'inputs': {'geometry': 'ball'}, 'params': {"
        "  'rotate': {'keys': [[1, [9, 0, 0]], [3, [50, 170, -80]]]},"
        "  'scale': {'keys': [[2, [1, 1, 1]], [3, [-1, 1, 1]]]}}},"
        "'few': {'op': 'scatter', 'inputs': {'mesh': 'skin' %2$s}, 'params': {'count': 40}},"
        "'guides': {'op': 'grow', 'inputs': {'roots': 'few'}},"
        "'bent': {'op': 'gravity', 'inputs': {'hair': 'guides'}, 'params': {'force': 4}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'skin' %2$s}, 'params': {'count': %1$d}},"
        "'0': {'op': 'grow', 'inputs': {'roots': 'roots'}, 'params': {'length_random': 0.7}}",
        count, with_rest_mesh ? ", 'rest_mesh': 'ball'" : "");
}

static mane_graph *load_chained(uint32_t threads, const char *simd, const char *nodes) {
    mane_engine_set_ordeal(use_engine(threads, 0, simd),
                           &(mane_ordeal){sizeof(mane_ordeal), .fill = 0xff, .chains = true});
    return load_nodes(SCENE, "%s", nodes);
}

START_TEST(random_chains_give_the_bytes_of_single_nodes) {
    int length = _i == 0 ? 30 : 2 + _i % 6;
    const char *nodes = skin_and_hair(_i == 1 ? 3 : 600 + _i, _i % 2);
    for (int k = 1; k <= length; k++) {
        size_t pick = random_bits(_i, k, 0) % MANE_COUNT(steps);
        nodes = format("%s, '%d': {'op': '%s', 'inputs': {'hair': '%d' %s}, 'params': {%s}}", nodes,
                       k, steps[pick].op, k - 1, steps[pick].inputs, steps[pick].params);
    }
    const char *end = format("%d", length);
    mane_graph *single = load_nodes(SCENE, "%s", nodes);
    mane_graph *chained = load_chained(1 + _i % 3, _i % 4 ? NULL : "baseline", nodes);
    for (int frame = 1; frame <= 3; frame++) {
        ck_assert_str_eq(digest_at(chained, end, frame), digest_at(single, end, frame));
    }
    ck_assert_str_eq(digest_at(chained, "1", 2), digest_at(single, "1", 2));
}
END_TEST

static const char *three_nodes(int count, const char *middle_params) {
    return format("%s, '1': {'op': 'curl', 'inputs': {'hair': '0'}, 'params': {%s}},"
                  "'2': {'op': 'gravity', 'inputs': {'hair': '1'}}",
                  skin_and_hair(count, false), middle_params);
}

START_TEST(only_the_end_is_cached_and_every_node_is_charged) {
    mane_graph *graph = load_chained(2, NULL, three_nodes(5000, "'wavelength': 9"));
    evaluate(graph, "2", 2);
    ck_assert_int_eq(mane_graph_readiness(graph, "2", 2), MANE_CACHED);
    ck_assert_int_eq(mane_graph_readiness(graph, "1", 2), MANE_NOT_CACHED);
    ck_assert_uint_eq(stats_of(graph, "1")->computed, 1);
    ck_assert(stats_of(graph, "1")->seconds > 0 && stats_of(graph, "2")->seconds > 0);
}
END_TEST

START_TEST(an_overflow_is_blamed_on_its_own_node) {
    const char *nodes = three_nodes(2000, "'radius': 1e9, 'radius_curve': [[0, 0], [1, 1e38]]");
    const char *alone = evaluate_error(load_nodes(SCENE, "%s", nodes), "2", 1);
    assert_contains(alone, "node \"1\" (curl)");
    ck_assert_str_eq(evaluate_error(load_chained(2, NULL, nodes), "2", 1), alone);
}
END_TEST

START_TEST(a_failed_allocation_anywhere_in_a_chain_is_an_error) {
    const char *nodes = three_nodes(40, "'wavelength': 9");
    const char *expected = digest_at(load_nodes(SCENE, "%s", nodes), "2", 2);
    const mane_value *result = NULL;
    for (size_t failing = 1; !result; failing++) {
        mane_engine *engine = use_engine(1, 0, NULL);
        mane_graph *graph = load_nodes(SCENE, "%s", nodes);
        evaluate(graph, "roots", 1);
        evaluate(graph, "roots", 2);
        mane_engine_set_ordeal(engine,
                               &(mane_ordeal){sizeof(mane_ordeal), failing, .chains = true});
        mane_error error = {0};
        result = mane_graph_evaluate(graph, "2", 2, &error);
        assert_contains(result ? "out of memory" : error.message, "out of memory");
        mane_error_clear(&error);
        ck_assert_str_eq(digest_at(graph, "2", 2), expected);
    }
    mane_value_release(result);
}
END_TEST

/* Large enough to be chained while frames go by, to be streamed to memory, and to repeat its
 * widths. */
START_TEST(an_edit_finds_its_input_cached_from_the_second_request) {
    const char *nodes =
        format("%s, '1': {'op': 'gravity', 'inputs': {'hair': '0'}}", skin_and_hair(50001, false));
    mane_graph *graph = load_nodes(SCENE, "%s", nodes);
    set_param(graph, "0.point_count=99");
    set_param(graph, "1.force=0");
    evaluate(graph, "1", 1);
    const mane_value *hair = evaluate(graph, "1", 2);
    ck_assert_int_eq(mane_graph_readiness(graph, "0", 1), MANE_CACHED);
    ck_assert_int_eq(mane_graph_readiness(graph, "0", 2), MANE_NOT_CACHED);
    set_param(graph, "1.force=1");
    evaluate(graph, "1", 2);
    ck_assert_int_eq(mane_graph_readiness(graph, "0", 2), MANE_CACHED);

    const float *widths = floats_of(hair, "point", "width");
    const vec3 *P = points_of(hair);
    const vec3 *roots = points_of(evaluate(graph, "roots", 2));
    for (size_t i = 0; i < point_count_of(hair); i++) {
        vec3 even = vec3_lerp(roots[i / 99], P[i - i % 99 + 98], (float)(i % 99) / 98);
        assert_quietly(widths[i] == 0.01f && vec3_distance(P[i], even) < 1e-4f, "point %zu", i);
    }
}
END_TEST

START_TEST(repeated_widths_need_no_room_for_files) {
    mane_graph *graph = load_nodes(SCENE, "%s", skin_and_hair(600, false));
    set_param(graph, "0.point_count=1000");
    struct rlimit usual;
    ck_assert(signal(SIGXFSZ, SIG_IGN) != SIG_ERR && getrlimit(RLIMIT_FSIZE, &usual) == 0);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 17, usual.rlim_max}), 0);
    const mane_value *hair = evaluate(graph, "0", 1);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &usual), 0);
    ck_assert_float_eq(floats_of(hair, "point", "width")[point_count_of(hair) - 1], 0.01f);
}
END_TEST

/* Puts tests/plugins/tile_user.c between two nodes of a chain. */
static const char *around_tile_user(const char *act) {
    ck_assert_int_eq(setenv("MANE_PLUGIN_PATH", MANE_TEST_PLUGINS "/tiles", 1), 0);
    return format("%s, '1': {'op': 'tile_user', 'inputs': {'hair': '0'}, 'params': {'act': '%s'}},"
                  "'2': {'op': 'gravity', 'inputs': {'hair': '1'}}",
                  skin_and_hair(40, false), act);
}

START_TEST(an_operator_cannot_tell_pending_rows_from_stored_ones) {
    const char *nodes = around_tile_user(_i ? "visit" : "replace_offsets");
    const char *alone = digest_at(load_nodes(SCENE, "%s", nodes), "2", 1);
    ck_assert_str_eq(digest_at(load_chained(1, NULL, nodes), "2", 1), alone);
}
END_TEST

START_TEST(a_faulty_visit_is_refused) {
    const char *nodes = around_tile_user(_i ? "falling_rows" : "unsized_kernel");
    assert_contains(evaluate_error(load_chained(1, NULL, nodes), "2", 1),
                    _i ? "rising rows" : "`struct_size`");
}
END_TEST

/* The two centres are the first and the fourth strand, like the ends of a full tile of four. */
START_TEST(scattered_centres_keep_their_own_frames) {
    const char *nodes =
        format("%s %s, '1': {'op': 'clumping', 'inputs': {'hair': '0', 'clumps': 'centres'},"
               "  'params': {'flatness': 1, 'attraction': 0.2, 'clump_selection': 'always'}}",
               json_node("centres", "{'type': 'curves', 'offsets': [0, 2, 2, 2, 4], 'point': {'P':"
                                    "  [[9, 0, 0], [14, 1, 0], [-9, 0, 0], [-14, 2, 1]]}}"),
               skin_and_hair(40, false));
    assert_deterministic(SCENE, nodes, "1", 1);
}
END_TEST

static vec3 bowed(int strand, float u, int frame) {
    (void)frame;
    return (vec3){(float)strand + sinf(4 * u), 10 * u, u * u};
}

/* The points of the long strand slide along it long after the others in its tile have ended. */
START_TEST(a_long_strand_is_clumped_alike_beside_short_ones) {
    mane_graph *graph =
        load_nodes(SCENE,
                   "%s %s %s 'both': {'op': 'merge', 'inputs': {'geometry': ['long', 'short']}},"
                   "'alone': {'op': 'clumping', 'inputs': {'hair': 'long', 'clumps': 'centre'}},"
                   "'beside': {'op': 'clumping', 'inputs': {'hair': 'both', 'clumps': 'centre'}}",
                   strands_node((strand_file){"long", bowed, .strands = 1, .points = 20000}),
                   strands_node((strand_file){"short", bowed, .strands = 3, .points = 8}),
                   json_node("centre", "{'type': 'curves', 'offsets': [0, 2],"
                                       " 'point': {'P': [[2, 0, 0], [2, 7, 0]]}}"));
    const mane_value *alone = evaluate(graph, "alone", 1);
    ck_assert(largest_move(alone, evaluate(graph, "long", 1)) > 1);
    const vec3 *beside = points_of(evaluate(graph, "beside", 1));
    const vec3 *expected = points_of(alone);
    for (size_t i = 0; i < 20000; i++) {
        assert_quietly(vec3_equal(beside[i], expected[i]), "point %zu", i);
    }
}
END_TEST

START_TEST(random_numbers_in_lanes_are_those_of_single_items) {
    for (int32_t k = 0; k < 2000; k++) {
        vint ids = lane_numbers() * 1000003 + (k - 1000) * 999983;
        vvec3 at = {random_units(k, ids, 1) * 200 - 100, random_units(k, ids, 2) * 6 - 3,
                    vfloat_from_ints(ids) * 4};
        vvec3 noise = noise_vectors(noise_starts(ids), at);
        for (size_t lane = 0; lane < LANES; lane++) {
            assert_quietly(random_units(k, ids, 7)[lane] == random_unit(k, ids[lane], 7) &&
                               vec3_equal(vvec3_lane(&noise, lane),
                                          noise_vector_at(ids[lane], vvec3_lane(&at, lane))),
                           "seed %d, lane %zu", k, lane);
        }
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, random_chains_give_the_bytes_of_single_nodes, 0, 40);
    tcase_add_test(tests, only_the_end_is_cached_and_every_node_is_charged);
    tcase_add_test(tests, an_overflow_is_blamed_on_its_own_node);
    tcase_add_test(tests, a_failed_allocation_anywhere_in_a_chain_is_an_error);
    tcase_add_test(tests, an_edit_finds_its_input_cached_from_the_second_request);
    tcase_add_test(tests, repeated_widths_need_no_room_for_files);
    tcase_add_loop_test(tests, an_operator_cannot_tell_pending_rows_from_stored_ones, 0, 2);
    tcase_add_loop_test(tests, a_faulty_visit_is_refused, 0, 2);
    tcase_add_test(tests, scattered_centres_keep_their_own_frames);
    tcase_add_test(tests, a_long_strand_is_clumped_alike_beside_short_ones);
    tcase_add_test(tests, random_numbers_in_lanes_are_those_of_single_items);
}
