/* The expression language, against the C compiler and its library. */
#include "expression/expression.h"
#include "harness.h"

#include <string.h>

static const expression_name names[] = {{"frame", 1, NULL},
                                        {"$size", 1, NULL},
                                        {"P", 3, NULL},
                                        {"$map", 0, "is a path"},
                                        {"id", 1, NULL}};
static double frame = 7;
static expression_node nodes[EXPRESSION_MAX_NODES];
static size_t node_count;

static void read_name(const void *user, uint32_t index, double value[3]) {
    (void)user;
    const double values[][3] = {{frame}, {4}, {1, 2, 2}, {0}, {41}};
    memcpy(value, values[index], sizeof values[0]);
}

static const double *vector_of(const char *text) {
    static double result[3];
    expression_error error = {0};
    node_count = expression_parse(text, names, MANE_COUNT(names), nodes, &error);
    assert_quietly(node_count, "%s: %s", text, error.message);
    expression_evaluate(nodes, node_count, read_name, NULL, result);
    return result;
}

static double value_of(const char *text) {
    return vector_of(text)[0];
}

static const char *error_of(const char *text) {
    expression_error error = {0};
    ck_assert_uint_eq(expression_parse(text, names, MANE_COUNT(names) - 1, nodes, &error), 0);
    return format("%d:%d: %s", error.line, error.column, error.message);
}

#define assert_as_in_c(...) ck_assert_double_eq(value_of(#__VA_ARGS__), (__VA_ARGS__))

START_TEST(operators_bind_as_in_c) {
    assert_as_in_c(1 + 2 * 3 - 4 / 8.0 / 2);
    assert_as_in_c(10 - 3 - 2 + -frame * +.5e1);
    assert_as_in_c(frame < 3 ? 1 : frame <= 7 ? 2 : 3);
    assert_as_in_c(!frame + (frame >= 8) + (frame > 6) * 2 + (frame != 7) * 4);
    const struct {
        const char *text;
        double value;
    } cases[] = {{"1 || 0 && 0", 1},
                 {"0 == 1 < 0", 1},
                 {"1 + 1 == 2", 1},
                 {"-2^2", -4},
                 {"2^3^2", 512},
                 {"2^-1", 0.5},
                 {"(-2)^3", -8},
                 {"(-1)^65", -1},
                 {"-1 % 3", 2},
                 {"7.5 % 2", 1.5},
                 {"1 ? 2 : 0 / 0", 2},
                 {"P.y + P[0] * P.b", 4},
                 {"a = 2; $b = a * $size; a = a + $b; a;", 10},
                 {"frame = 1; frame", 1},
                 {"# half\n$size / 2 # of it", 2},
                 {"length(P)", 3},
                 {"dist(P, [1, 5, 6])", 5},
                 {"dot(P, 2)", 10},
                 {"clamp(9, 1, 3)", 3},
                 {"mix(2, 6, 0.25)", 3},
                 {"fit(5, 0, 2, 10, 20)", 35},
                 {"linearstep(1, 4, 0)", 0.75},
                 {"smoothstep(1, 0, 4)", 0.15625},
                 {"smoothstep(1, 1, 1)", 1},
                 {"deg(PI)", 180},
                 {"rad(90) / PI", 0.5},
                 {"sign(-3) + min(1, 2) + max(4, 3)", 4}};
    for (size_t i = 0; i < MANE_COUNT(cases); i++) {
        ck_assert_msg(value_of(cases[i].text) == cases[i].value, "%s", cases[i].text);
    }
}

START_TEST(vectors_work_by_component) {
    ck_assert_mem_eq(vector_of("P * 2 + [1, 0, frame]"), ((double[]){3, 4, 11}), 24);
    ck_assert_mem_eq(vector_of("cross(P, [3, 5, 7])"), ((double[]){4, -1, -1}), 24);
    ck_assert_mem_eq(vector_of("norm(P) * 3 + norm(0)"), ((double[]){1, 2, 2}), 24);
    ck_assert_mem_eq(vector_of("frame > 9 ? P : 5"), ((double[]){5, 5, 5}), 24);
    ck_assert(isnan(value_of("P[frame]")) && isnan(value_of("clamp(0 / 0, 0, 1)")));
}

START_TEST(functions_agree_with_the_c_library) {
    const struct {
        const char *name;
        double (*reference)(double);
        double low, high;
    } cases[] = {{"sin", sin, -9, 9},     {"cos", cos, -9, 9},   {"tan", tan, -1.5, 1.5},
                 {"asin", asin, -1, 1},   {"acos", acos, -1, 1}, {"atan", atan, -9, 9},
                 {"exp", exp, -5, 5},     {"log", log, 0.01, 9}, {"sqrt", sqrt, 0, 9},
                 {"floor", floor, -9, 9}, {"ceil", ceil, -9, 9}, {"round", round, -9, 9},
                 {"trunc", trunc, -9, 9}, {"abs", fabs, -9, 9}};
    for (int trial = 0; trial < 50; trial++) {
        for (size_t i = 0; i < MANE_COUNT(cases); i++) {
            frame = cases[i].low + (cases[i].high - cases[i].low) * random_unit(1, trial, 0);
            assert_near(value_of(format("%s(frame)", cases[i].name)), cases[i].reference(frame),
                        1e-12);
        }
        assert_near(value_of("pow(2.5, frame / 4)"), pow(2.5, frame / 4), 1e-12);
        assert_near(value_of("atan2(frame, -2)"), atan2(frame, -2), 1e-12);
    }
}

START_TEST(random_numbers_and_noise_fill_their_ranges) {
    enum { COUNT = 2000 };
    double sums[3] = {0};
    for (int i = 0; i < COUNT; i++) {
        frame = i * 0.37 - 100;
        const double *drawn = vector_of("[rand(frame), rand(2, 4, frame) / 2 - 1, noise(frame)]");
        for (int k = 0; k < 3; k++) {
            assert_quietly(drawn[k] >= 0 && drawn[k] <= 1, "%g", drawn[k]);
            sums[k] += drawn[k] * drawn[k];
        }
    }
    assert_near(sums[0] / COUNT, 1 / 3.0, 0.02);
    assert_near(sums[1] / COUNT, 1 / 3.0, 0.02);
    assert_near(sums[2] / COUNT, 0.25 + 0.15 * 0.15, 0.02);
    ck_assert(value_of("rand(id)") == random_unit(0, 41, EXPRESSION_STREAM));
    ck_assert(value_of("rand() != rand() && snoise(P) == vnoise(P).x && vnoise(P).y != snoise(P)"));
}

START_TEST(a_tree_holds_only_what_the_result_needs) {
    value_of("unused = frame * 3; a = $size + $size; a * a");
    ck_assert_uint_eq(node_count, 3);
    ck_assert(nodes[0].op == EXPRESSION_NAME && nodes[0].index == 1);
    ck_assert(nodes[2].operands[0] == 1 && nodes[2].operands[1] == 1);
}

static const char *repeated(const char *piece, size_t count, const char *end) {
    char *text = test_alloc(count + 1, strlen(piece));
    for (size_t i = 0; i < count; i++) {
        memcpy(text + i * strlen(piece), piece, strlen(piece) + 1);
    }
    return format("%s%s", text, end);
}

START_TEST(errors_give_the_column_and_the_nearest_name) {
    const char *const cases[][2] = {
        {"2 * $sise", "1:5: unknown name \"$sise\"; did you mean \"$size\"?"},
        {"size", "did you mean \"$size\"?"},
        {"tall = 1;\n tal", "2:2: unknown name \"tal\"; did you mean \"tall\"?"},
        {"1 + smothstep(1, 2, 3)",
         "1:5: unknown function \"smothstep\"; did you mean \"smoothstep\""},
        {"clamp(1, 2, 3, 4, 5, 6, 7)", "1:1: clamp takes 3 arguments, not 7"},
        {"", "1:1: expected a value, but the text ends here"},
        {"(1 + 2", "1:7: expected `)`"},
        {"1 2", "1:3: expected an operator or the end at `2`"},
        {"a = 1 a", "1:7: expected `;`"},
        {"0x10", "1:1: expected a decimal number"},
        {"1e999", "1:1: expected a decimal number"},
        {"P < 1", "1:3: `<` needs a number, not a vector"},
        {"P ? 1 : 2", "1:3: `?:` needs a number"},
        {"frame.x", "1:6: this is a number"},
        {"P.w", "1:3: expected x, y or z"},
        {"P[3]", "1:2: a vector's components"},
        {"[1, 2]", "1:1: a vector has 3 numbers, not 2"},
        {"1 + $map", "1:5: $map is a path"},
        {"rand(1, 2)", "rand needs a seed"},
        {repeated("(", 4000, ""), "deeper than the limit of 64"},
        {repeated("-", 4000, "1"), "deeper than the limit of 64"},
        {repeated("1+", 600, "1"), "than the limit of 1024"},
        {repeated(" ", 4096, "1"), "longer than the limit of 4096"}};
    for (size_t i = 0; i < MANE_COUNT(cases); i++) {
        assert_contains(error_of(cases[i][0]), cases[i][1]);
    }
}

static const char *echo(const char *params) {
    return format("'e': {'op': 'echo', 'params': {%s}}", params);
}

START_TEST(a_static_expression_has_the_key_of_its_number) {
    mane_graph *plain =
        load_nodes("", "%s", echo("'length': 6, 'steps': 4, 'size': [1, 2, 2], 'flag': true"));
    mane_graph *computed =
        load_nodes("", "%s",
                   echo("'length': {'expr': 'a = frame; 2 * 3'}, 'steps': {'expr': '3.6'},"
                        "'size': {'expr': 'min([1, 2, 3], 2)'}, 'flag': {'expr': '7'},"
                        "'per_area': {'expr': '1'}"));
    ck_assert_str_eq(digest_at(plain, "e", 1), digest_at(computed, "e", 9));
    ck_assert_uint_eq(stats_of(plain, "e")->computed + stats_of(computed, "e")->computed, 1);
}

START_TEST(one_that_reads_time_has_the_keys_of_a_keyed_parameter) {
    const char *scene = "'frames': [11, 19], 'fps': 4";
    mane_graph *keyed = load_nodes(scene, "%s", echo("'length': {'keys': [[11, 11], [19, 23]]}"));
    mane_graph *computed = load_nodes(scene, "%s", echo("'length': {'expr': 'frame + 2 * time'}"));
    for (int half = 22; half < 38; half++) {
        const char *expected = digest_at(keyed, "e", half / 2.0);
        ck_assert_str_eq(digest_at(computed, "e", half / 2.0), expected);
    }
    ck_assert_uint_eq(stats_of(keyed, "e")->computed, 16);
    ck_assert_uint_eq(stats_of(computed, "e")->computed, 0);
}

START_TEST(a_parameter_refuses_what_it_cannot_hold) {
    const char *const cases[][2] = {
        {"'steps': {'expr': '50 * 3'}", "\"steps\" is out of range: 150 must be at most 100"},
        {"'length': {'expr': '0 / 0'}", "\"length\" is not a number"},
        {"'length': {'expr': '1 / 0'}", "is out of range: inf"},
        {"'length': {'expr': '[1, 2, 3]'}", "gives a vector"},
        {"'length': {'expr': '1 + fram'}",
         "error at column 5: unknown name \"fram\"; did you mean \"frame\""},
        {"'length': {'expr': 2}", "must be an expression in a string"},
        {"'length': {'expr': '2', 'keys': []}", "unknown key \"keys\""},
        {"'per_area': {'expr': 'frame'}", "cannot be animated"},
        {"'label': {'expr': '1'}", "is no number"}};
    for (size_t i = 0; i < MANE_COUNT(cases); i++) {
        assert_contains(load_error("", "%s", echo(cases[i][0])), cases[i][1]);
    }
    mane_graph *graph =
        load_nodes("'frames': [1, 9]", "%s", echo("'length': {'expr': '5 - frame'}"));
    evaluate(graph, "e", 4);
    assert_contains(evaluate_error(graph, "e", 6), "frame 6: \"length\" is out of range: -1");
    mane_error error = {0};
    ck_assert_int_eq(mane_graph_inspect(graph, &error), MANE_INVALID);
    assert_contains(error.message, "must be above 0, at frame 5");
    mane_error_clear(&error);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, operators_bind_as_in_c);
    tcase_add_test(tests, vectors_work_by_component);
    tcase_add_test(tests, functions_agree_with_the_c_library);
    tcase_add_test(tests, random_numbers_and_noise_fill_their_ranges);
    tcase_add_test(tests, a_tree_holds_only_what_the_result_needs);
    tcase_add_test(tests, errors_give_the_column_and_the_nearest_name);
    tcase_add_test(tests, a_static_expression_has_the_key_of_its_number);
    tcase_add_test(tests, one_that_reads_time_has_the_keys_of_a_keyed_parameter);
    tcase_add_test(tests, a_parameter_refuses_what_it_cannot_hold);
}
