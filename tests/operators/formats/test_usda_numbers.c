/* The floats of a .usda file, which are formatted in lanes, against the C library's reader and the
 * text that the engine gives one number at a time. */
#include "reading.h"

#include "math/random.h"

#include <stdio.h>
#include <stdlib.h>

enum { POINTS = 20011, COUNT = 3 * POINTS, POWERS = 3 * 254 };

static const char *const levels[] = {"baseline", "avx2", "avx512"};

/* Each power of two and its neighbours, short decimals, and then random bits: mostly of ordinary
 * size, and some of any. */
static float trial_number(int i) {
    uint32_t bits = (uint32_t)random_bits(0, i, 0);
    if (i < POWERS) {
        bits = ((uint32_t)(i / 3 + 1) << 23) + (uint32_t)i % 3 - 1;
    } else if (i < 10000) {
        return (float)((double)(bits % 2001) * pow(10, i % 15 - 9)) * (i % 2 ? -1.0f : 1.0f);
    } else {
        uint32_t exponent = i % 8 ? 108 + bits % 45 : bits % 254;
        bits = ((uint32_t)random_bits(0, i, 1) & 0x807fffff) | exponent << 23;
    }
    float number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static void write_numbers(const char *path) {
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    (void)fprintf(file, "{\"type\": \"curves\", \"offsets\": [0, %d], \"point\": {\"P\": [",
                  POINTS);
    for (int i = 0; i < POINTS; i++) {
        (void)fprintf(file, "%s[%d, 0, 0]", i ? "," : "", i);
    }
    (void)fprintf(file, "], \"trial\": [");
    for (int i = 0; i < COUNT; i += 3) {
        (void)fprintf(file, "%s[%.9e, %.9e, %.9e]", i ? "," : "", trial_number(i),
                      trial_number(i + 1), trial_number(i + 2));
    }
    (void)fprintf(file, "]}}\n");
    ck_assert_int_eq(fclose(file), 0);
}

START_TEST(floats_read_back_exactly_and_are_as_short_as_in_json) {
    write_numbers("numbers.json");
    use_engine(0, 0, levels[_i]);
    run_sinks(copier("", "curves", "numbers.json", "out.usda", "'velocities': 'none'"));
    run_sinks(copier("", "curves", "numbers.json", "out.json", ""));
    const char *text = strchr(strstr(read_bytes("out.usda", NULL), "trial = "), '(');
    const char *single = strstr(read_bytes("out.json", NULL), "\"trial\"");
    single = strchr(single, '[');
    for (int i = 0; i < COUNT; i++) {
        const char *lead = i == 0 ? "(" : i % 3 ? ", " : "), (";
        assert_quietly(strncmp(text, lead, strlen(lead)) == 0, "number %d follows %.8s", i, text);
        text += strlen(lead);
        single += strspn(single, "[], ");
        char *end = NULL;
        float number = strtof(text, &end);
        size_t length = (size_t)(end - text);
        assert_quietly(number == trial_number(i) && !signbit(number) == !signbit(trial_number(i)),
                       "%a became %.20s", trial_number(i), text);
        size_t json_length = strcspn(single, ",]");
        size_t decimal = memcmp(single + json_length - 2, ".0", 2) == 0 ? 2 : 0;
        assert_quietly(json_length - decimal == length && memcmp(single, text, length) == 0,
                       "%.20s is %.20s in JSON", text, single);
        text += length;
        single += json_length;
    }
    ck_assert(strncmp(text, ")]", 2) == 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, floats_read_back_exactly_and_are_as_short_as_in_json, 0,
                        MANE_COUNT(levels));
}
