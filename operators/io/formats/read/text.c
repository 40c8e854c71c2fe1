#include "read/text.h"

#include "unicode.h"

#include <stdio.h>
#include <stdlib.h>

enum { HELD_DIGITS = 19, DECISIVE_DIGITS = 780, HUGE_EXPONENT = 100000 };

char *read_text(source *file) {
    char *text = read_whole(file);
    if (!text) {
        return NULL;
    }
    size_t size = file->size;
    const char *encoding = encoding_of(text, size);
    if (strcmp(encoding, UTF_8) != 0) { /* 8-bit text is not validated: names may be in Latin-1 */
        const char *wide = text;
        if (!(text = mane_scratch(file->call, utf8_capacity(size), 1))) {
            return NULL;
        }
        size = to_utf8(text, wide, size, encoding, DROP_INVALID);
    }
    while (size > 0 && (text[size - 1] == '\0' || text[size - 1] == '\x1a')) {
        text[--size] = '\0'; /* zero padding, or DOS's Ctrl-Z at the end */
    }
    if (strlen(text) != size) {
        fail_source(file, "this is not text: line %zu holds a zero byte; save it as UTF-8",
                    line_number(text, text + strlen(text)));
        return NULL;
    }
    return skip_byte_order_mark(text);
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* The end of `word` when the text starts with it in either case, else NULL. */
static const char *after_word(const char *at, const char *word) {
    for (; *word; at++, word++) {
        if ((*at | 0x20) != *word) {
            return NULL;
        }
    }
    return at;
}

/* Infinity and NaN, as the various C libraries print them. */
static const char *scan_special(const char *at, decimal *number) {
    static const char *const words[] = {"infinity", "inf",    "1.#inf", "nan(ind)",
                                        "nan",      "1.#ind", "1.#qnan"};
    for (size_t i = 0; i < MANE_COUNT(words); i++) {
        const char *end = after_word(at, words[i]);
        if (end) {
            number->special = i < 3 ? INFINITY : NAN;
            number->plain = false;
            return end + strspn(end, "0");
        }
    }
    return NULL;
}

static const char *scan_digits(const char *at, decimal *number, bool after_point) {
    for (; is_digit(*at); at++) {
        bool held = number->digit_count < HELD_DIGITS;
        if (held) {
            number->digits = number->digits * 10 + (uint64_t)(*at - '0');
        }
        if (abs(number->exponent) < HUGE_EXPONENT && number->digit_count < HUGE_EXPONENT) {
            number->exponent += !held - after_point;
            number->digit_count += number->digits != 0;
        }
    }
    return at;
}

static const char *scan_exponent(const char *at, decimal *number) {
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!is_digit(*digit)) {
        return at;
    }
    int power = 0;
    for (; is_digit(*digit); digit++) {
        power = power < HUGE_EXPONENT ? power * 10 + (*digit - '0') : power;
    }
    number->exponent += at[1] == '-' ? -power : power;
    number->plain = false;
    return digit;
}

const char *scan_decimal(const char *at, decimal *number) {
    *number = (decimal){.negative = *at == '-', .plain = true};
    at += *at == '-' || *at == '+';
    number->text = at;
    if (!is_digit(at[*at == '.'])) {
        return scan_special(at, number);
    }
    at = scan_digits(at, number, false);
    if (*at == '.') {
        if (at[1] == '#') {
            return scan_special(number->text, number);
        }
        number->plain = false;
        at = scan_digits(at + 1, number, true);
    }
    return (*at | 0x20) == 'e' ? scan_exponent(at, number) : at;
}

/* Where both digits and power are exact doubles, one operation rounds correctly (Clinger). */
static bool convert_quickly(const decimal *number, double *magnitude) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (number->special != 0 || number->digits == 0) {
        *magnitude = number->special;
        return true;
    }
    if (number->digits >> 53 || abs(number->exponent) > 22) {
        return false;
    }
    double digits = (double)number->digits;
    *magnitude = number->exponent < 0 ? digits / powers[-number->exponent]
                                      : digits * powers[number->exponent];
    return true;
}

/* Rewrites the number without a decimal point, so that strtod does not depend on the locale. */
static const char *without_point(const decimal *number, char text[DECISIVE_DIGITS + 16]) {
    int length = 0;
    for (const char *at = number->text; length < number->digit_count; at++) {
        if (*at != '.' && (length > 0 || *at != '0')) {
            text[length++] = *at;
        }
        if (length == DECISIVE_DIGITS) {
            break;
        }
    }
    int beyond_held = length > HELD_DIGITS ? length - HELD_DIGITS : 0;
    snprintf(text + length, 16, "e%d", number->exponent - beyond_held);
    return text;
}

double decimal_to_double(const decimal *number) {
    double magnitude;
    if (!convert_quickly(number, &magnitude)) {
        char text[DECISIVE_DIGITS + 16];
        magnitude = strtod(without_point(number, text), NULL);
    }
    return number->negative ? -magnitude : magnitude;
}

/* Rounding such a double to a float would round twice. */
static bool lies_halfway_between_floats(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return (bits & 0x1fffffff) == 0x10000000;
}

float decimal_to_float(const decimal *number) {
    double magnitude;
    if (!convert_quickly(number, &magnitude) || lies_halfway_between_floats(magnitude)) {
        char text[DECISIVE_DIGITS + 16];
        magnitude = strtof(without_point(number, text), NULL);
    }
    return (float)(number->negative ? -magnitude : magnitude);
}

bool decimal_to_integer(const decimal *number, int64_t *integer) {
    if (number->plain && number->exponent == 0) {
        *integer = (int64_t)(number->negative ? 0 - number->digits : number->digits);
        return number->digits <= (uint64_t)INT64_MAX + number->negative;
    }
    double real = decimal_to_double(number);
    if (!(fabs(real) < 0x1p53) || real != floor(real)) {
        return false;
    }
    *integer = (int64_t)real;
    return true;
}
