/* Writing a value as text is mostly formatting floats, and printf takes ten times too long.
 *
 * Every decimal strictly between the midpoints to a float's two neighbours reads back as that
 * float. A double has 29 bits to spare, so it can scale those midpoints to nine or ten digits with
 * an error far below MARGIN. Digits are then dropped while the interval still holds a whole number.
 * The margin also keeps the text right for readers that round twice, through a double. */
#include "util/number_text.h"

#include "mane/plugin.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MARGIN 1e-5
#define DECADE(d)                                                                                  \
    1e##d##0, 1e##d##1, 1e##d##2, 1e##d##3, 1e##d##4, 1e##d##5, 1e##d##6, 1e##d##7, 1e##d##8,      \
        1e##d##9

static const double powers_of_ten[] = {DECADE(0), DECADE(1), DECADE(2),
                                       DECADE(3), DECADE(4), DECADE(5)};

/* digits * 10^exponent */
typedef struct decimal {
    uint32_t digits;
    int exponent;
} decimal;

static double float_with_bits(uint32_t bits) {
    float number = 0;
    memcpy(&number, &bits, sizeof number);
    return isinf(number) ? 0x1p128 : number;
}

/* Of a positive, finite number. */
static decimal shortest_decimal(uint32_t bits) {
    double number = float_with_bits(bits);
    uint64_t wide_bits = 0;
    memcpy(&wide_bits, &number, sizeof wide_bits);
    int binary_exponent = (int)(wide_bits >> 52) - 1023;
    /* floor(log10(2^binary_exponent)) - 8, kept positive while it is shifted. */
    int exponent = ((binary_exponent * 78913 + (64 << 18)) >> 18) - 64 - 8;
    double scale = exponent <= 0 ? powers_of_ten[-exponent] : 1 / powers_of_ten[exponent];

    /* The candidates are the whole numbers in (below, highest]. */
    uint32_t below = (uint32_t)((number + float_with_bits(bits - 1)) / 2 * scale + MARGIN);
    uint32_t highest = (uint32_t)((number + float_with_bits(bits + 1)) / 2 * scale - MARGIN);
    uint32_t tenths = (uint32_t)(number * scale * 2) % 2 * 5;
    uint32_t digits = (uint32_t)(number * scale);
    while (below / 10 < highest / 10) {
        below /= 10;
        highest /= 10;
        tenths = digits % 10;
        digits /= 10;
        exponent++;
    }
    digits += digits <= below || (tenths >= 5 && digits < highest);
    return (decimal){digits, exponent};
}

static char *put(char *out, const char *chars, int count) {
    for (int i = 0; i < count; i++) {
        *out++ = chars[i];
    }
    return out;
}

static char *put_scientific(char *out, const char *digits, int count, int exponent) {
    *out++ = digits[0];
    if (count > 1) {
        *out++ = '.';
        out = put(out, digits + 1, count - 1);
    }
    out = put(out, "e-", exponent < 0 ? 2 : 1);
    if (abs(exponent) >= 10) {
        *out++ = (char)('0' + abs(exponent) / 10);
    }
    *out++ = (char)('0' + abs(exponent) % 10);
    return out;
}

/* Eight digits as text, the first in the lowest byte. Each step halves every run of digits. */
static uint64_t eight_digits(uint32_t number) {
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t high = (fours * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t twos = high | (fours - 100 * high) << 16;
    high = (twos * 103 >> 10) & 0x000f000f000f000f;
    return (high | (twos - 10 * high) << 8) + 0x3030303030303030;
}

/* The common form. A loop over its length would be a mispredicted branch, so this copies fixed
 * amounts, into the room that every caller leaves, and then steps over what counts. */
static char *put_short_fraction(char *out, uint64_t text, int count, int before_point) {
    static const char zeros[8] = {'0', '.', '0', '0', '0', '0', '0', '0'};
    text >>= 8 * (8 - count);
    if (before_point <= 0) {
        memcpy(out, zeros, sizeof zeros);
        memcpy(out + 2 - before_point, &text, sizeof text);
        return out + 2 - before_point + count;
    }
    memcpy(out, &text, sizeof text);
    out[before_point] = '.';
    text >>= 8 * before_point;
    memcpy(out + before_point + 1, &text, sizeof text);
    return out + count + 1;
}

static char *put_decimal(char *out, decimal number) {
    uint32_t n = number.digits;
    int count = 1 + (n >= 10) + (n >= 100) + (n >= 1000) + (n >= 10000) + (n >= 100000) +
                (n >= 1000000) + (n >= 10000000) + (n >= 100000000) + (n >= 1000000000);
    int before_point = count + number.exponent;
    uint64_t text = eight_digits(n % 100000000);
    if (count <= 8 && number.exponent < 0 && before_point >= -4) {
        return put_short_fraction(out, text, count, before_point);
    }
    char buffer[10] = {(char)('0' + n / 1000000000), (char)('0' + n / 100000000 % 10)};
    memcpy(buffer + 2, &text, sizeof text);
    const char *digits = buffer + sizeof buffer - count;
    if (before_point < -4 || before_point > 9) {
        return put_scientific(out, digits, count, before_point - 1);
    }
    if (before_point <= 0) {
        return put(put(out, "0.0000", 2 - before_point), digits, count);
    }
    if (number.exponent >= 0) {
        return put(put(out, digits, count), "00000000", number.exponent);
    }
    out = put(out, digits, before_point);
    *out++ = '.';
    return put(out, digits + before_point, count - before_point);
}

char *format_float(char *out, float number) {
    if (isnan(number)) {
        return put(out, "nan", 3);
    }
    uint32_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    *out = '-';
    out += bits >> 31;
    if (number == 0 || isinf(number)) {
        return number == 0 ? put(out, "0", 1) : put(out, "inf", 3);
    }
    return put_decimal(out, shortest_decimal(bits & INT32_MAX));
}

char *format_double(char *out, double number) {
    if (!isfinite(number)) {
        return format_float(out, (float)number);
    }
    int length = 0;
    for (int precision = 15; precision <= 17; precision++) {
        length = snprintf(out, MANE_NUMBER_TEXT_SIZE, "%.*g", precision, number);
        if (strtod(out, NULL) == number) {
            break;
        }
    }
    char *comma = strchr(out, ','); /* the decimal point of the host program's locale */
    if (comma) {
        *comma = '.';
    }
    return out + length;
}
