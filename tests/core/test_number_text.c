/* The engine's float text against the C library's reader and writer. */
#include "harness.h"

#include "math/random.h"

/* The functions are private to the library. */
#include "util/number_text.c"

static const char *text_of(float number) {
    static char text[MANE_NUMBER_TEXT_SIZE];
    *format_float(text, number) = '\0';
    return text;
}

static int significant_digits(const char *text) {
    int count = 0;
    int zeros = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        count += *text != '.';
        zeros = *text == '0' ? zeros + 1 : *text == '.' ? zeros : 0;
    }
    return count - zeros;
}

START_TEST(plain_numbers_look_plain) {
    static const char *const texts[] = {"0",    "-0",           "1",     "-0.25",     "0.1",
                                        "100",  "0.00001",      "1e-7",  "123456.79", "16777216",
                                        "1e10", "3.4028235e38", "1e-45", "inf",       "nan"};
    for (size_t i = 0; i < MANE_COUNT(texts); i++) {
        ck_assert_str_eq(text_of(strtof(texts[i], NULL)), texts[i]);
    }
}

START_TEST(floats_read_back_exactly_and_are_short) {
    enum { TRIALS = 300000 };
    int longer = 0;
    for (int i = 0; i < TRIALS; i++) {
        /* Begin with each power of two and its neighbours, where the spacing changes. */
        uint32_t bits = i < 765 ? ((uint32_t)i / 3 << 23) + (uint32_t)i % 3 - 1
                                : (uint32_t)random_bits(0, i, 0);
        float number = 0;
        memcpy(&number, &bits, sizeof number);
        if (!isfinite(number)) {
            continue;
        }
        const char *text = text_of(number);
        assert_quietly(strtof(text, NULL) == number && (float)strtod(text, NULL) == number,
                       "%a became %s", number, text);
        char shorter[320];
        int digits = significant_digits(text);
        (void)snprintf(shorter, sizeof shorter, "%.*g", digits - 1, number);
        longer += digits > 1 && strtof(shorter, NULL) == number;
    }
    /* Only a decimal that lies on a midpoint between two floats is passed over. */
    ck_assert_int_lt(longer, TRIALS / 100);
}

START_TEST(doubles_read_back_exactly) {
    for (int i = 0; i < 10000; i++) {
        double number = ldexp((double)(random_bits(1, i, 0) >> 11), i % 600 - 300);
        char text[MANE_NUMBER_TEXT_SIZE + 1];
        *format_double(text, number) = '\0';
        assert_quietly(strtod(text, NULL) == number, "%a became %s", number, text);
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, plain_numbers_look_plain);
    tcase_add_test(tests, floats_read_back_exactly_and_are_short);
    tcase_add_test(tests, doubles_read_back_exactly);
}
