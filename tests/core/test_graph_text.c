/* What the graph's parser makes of damaged text. The messages are tested through the command. */
#include "numbers.h"

#include "math/random.h"

#include <string.h>

static const char sample[] =
    "{\"mane\": 1, /* a comment */ \"scene\": {\"fps\": 24.0, \"frames\": [1, 4], \"units\": "
    "\"m\"},\n"
    " \"nodes\": {\"t\": {\"op\": \"clock\", \"note\": \"caf\xc3\xa9 \\u00e9\\n\", \"position\": "
    "[1, -2e1]},\n"
    "  \"e\": {\"op\": \"echo\", \"params\": {\"taper\": [[0, 1], [1, 0]], \"source\": "
    "\"${PATH}/####\",\n"
    "    \"pull\": {\"keys\": [[1, [0, 0, 0]], [3, [1, 2, 3]]], \"interpolation\": \"smooth\"}}},\n"
    "  \"p\": {\"op\": \"split\", \"inputs\": {\"in\": \"e\"}, \"bypass\": true, \"version\": 1}, "
    "// more\n"
    "  \"s\": {\"op\": \"sum\", \"inputs\": {\"in\": \"t\", \"others\": [\"p.same\", \"t\",]}},}}";

/* True when it loads. Either way there must be no crash, and a refusal says where. */
static bool loads(mane_engine *engine, const char *bytes, size_t size) {
    mane_error error = {0};
    mane_graph *graph = mane_graph_parse(engine, bytes, size, "g.json", NULL, &error);
    assert_quietly(graph ||
                       (error.status == MANE_INVALID && strncmp(error.message, "g.json:", 7) == 0),
                   "a refusal without its place");
    if (graph) {
        mane_value_release(mane_graph_evaluate(graph, "s", 2, NULL));
    }
    mane_graph_destroy(graph);
    mane_error_clear(&error);
    return graph != NULL;
}

START_TEST(every_truncation_is_refused) {
    mane_engine *engine = use_engine(1, 0, NULL);
    ck_assert(loads(engine, sample, sizeof sample - 1));
    for (size_t size = 0; size < sizeof sample - 1; size++) {
        assert_quietly(!loads(engine, sample, size), "the first %zu bytes load", size);
    }
}

START_TEST(mutations_load_or_are_refused) {
    static const char likely[] = "{}[]\",:.-0123456789eEtsp\\/* \n\0\xff";
    mane_engine *engine = use_engine(1, 0, NULL);
    int loaded = 0;
    for (int trial = 0; trial < 20000; trial++) {
        char text[sizeof sample];
        memcpy(text, sample, sizeof text);
        for (int change = 0; change <= trial % 3; change++) {
            text[random_bits(trial, change, 0) % (sizeof text - 1)] =
                likely[random_bits(trial, change, 1) % (sizeof likely - 1)];
        }
        loaded += loads(engine, text, sizeof text - 1);
    }
    ck_assert(loaded > 100 && loaded < 10000);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_truncation_is_refused);
    tcase_add_test(tests, mutations_load_or_are_refused);
}
