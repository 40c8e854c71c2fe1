/* The method of core/src/util/number_text.c in lanes, for numbers of ordinary size. Each becomes
 * sixteen digits with zeros on both sides, from which two copies of a fixed size cut its whole part
 * and its fraction. The other numbers are left to the service. */
#include "float_text.h"

#include "simd/lanes_transpose.h"

#define MARGIN 1e-5
#define SMALLEST 0x1p-16f
#define TOO_LARGE 0x1p23f

enum { DIGITS = 16, RUN = 8 * MAX_LANES, HALF = LANES / 2 };

typedef uint32_t vuint __attribute__((vector_size(LANES * sizeof(uint32_t))));
typedef double half_doubles __attribute__((vector_size(HALF * sizeof(double))));
typedef int32_t half_ints __attribute__((vector_size(HALF * sizeof(int32_t))));

#if LANES == 16
#define LOW_HALF 0, 1, 2, 3, 4, 5, 6, 7
#define HIGH_HALF 8, 9, 10, 11, 12, 13, 14, 15
#elif LANES == 8
#define LOW_HALF 0, 1, 2, 3
#define HIGH_HALF 4, 5, 6, 7
#else
#define LOW_HALF 0, 1
#define HIGH_HALF 2, 3
#endif

/* Where the parts of each number lie in `digits`. */
typedef struct spelling {
    char digits[(RUN + 1) * DIGITS];
    int32_t first[RUN], point[RUN];
    int32_t length[RUN]; /* without the sign; 0 if the number is not spelt */
} spelling;

/* (a + b) * scale * more + offset in doubles, rounded towards zero. */
LANE_INLINE vint scaled_sum(vfloat a, vfloat b, vfloat scale, vfloat more, double offset) {
#define WIDEN(v, ...)                                                                              \
    __builtin_convertvector(__builtin_shufflevector(v, v, __VA_ARGS__), half_doubles)
#define SCALED(...)                                                                                \
    __builtin_convertvector((WIDEN(a, __VA_ARGS__) + WIDEN(b, __VA_ARGS__)) *                      \
                                    (WIDEN(scale, __VA_ARGS__) * WIDEN(more, __VA_ARGS__)) +       \
                                offset,                                                            \
                            half_ints)
    return __builtin_shufflevector(SCALED(LOW_HALF), SCALED(HIGH_HALF), LOW_HALF, HIGH_HALF);
}

/* Of small, whole numbers that are not negative. */
LANE_INLINE vfloat quotient(vfloat number, vfloat reciprocal) {
    return vfloat_from_ints(vint_from_floats((number + 0.5f) * reciprocal));
}

/* The number * 10^decimals that has the most zeros at its end and reads back as the same float. The
 * candidates span less than a thousand, so only their last three digits need a look. */
LANE_INLINE vint shortest_digits(vfloat number, vint decimals, vint *found) {
    vfloat one = vfloat_all(1);
    vfloat scale = vfloat_select((decimals & 1) != 0, 5 * one, 0.5f * one) *
                   vfloat_select((decimals & 2) != 0, 1e2f * one, one) *
                   vfloat_select((decimals & 4) != 0, 1e4f * one, one);
    vfloat more = vfloat_select((decimals & 8) != 0, 1e8f * one, one);
    vint highest = scaled_sum(number, (vfloat)((vint)number + 1), scale, more, -MARGIN);
    vint round = (vint)((vuint)highest / 1000 * 1000);
    vfloat high = vfloat_from_ints(highest - round);
    vfloat below = vfloat_from_ints(
        scaled_sum(number, (vfloat)((vint)number - 1), scale, more, MARGIN) - round);
    vfloat exact = vfloat_from_ints(scaled_sum(number, number, scale, more, 0) - round);
    vint by_hundreds = quotient(high, 0.01f * one) > quotient(below, 0.01f * one);
    vfloat unit = vfloat_select(by_hundreds, 100 * one, 10 * one);
    vfloat per_unit = vfloat_select(by_hundreds, 0.01f * one, 0.1f * one);
    vfloat least = quotient(below, per_unit) + 1;
    vfloat most = quotient(high, per_unit);
    vfloat units = vfloat_min(vfloat_max(quotient(exact + 0.5f * unit, per_unit), least), most);
    *found = (below < 0) | (least <= most);
    return round + vint_from_floats(vfloat_where(below >= 0, units * unit));
}

/* A digit in each byte, the first in the lowest. */
LANE_INLINE vuint four_digits(vuint number) {
    vuint high = number * 5243 >> 19;
    vuint twos = high | (number - 100 * high) << 16;
    high = twos * 103 >> 10 & 0x000f000f;
    return high | (twos - 10 * high) << 8;
}

/* value / 10^decimals */
typedef struct decimals_in_lanes {
    vint value, decimals, found;
} decimals_in_lanes;

LANE_INLINE decimals_in_lanes find_decimals(vfloat numbers) {
    vfloat size = vfloat_abs(numbers);
    vint ordinary = (size >= SMALLEST) & (size < TOO_LARGE);
    vfloat safe = vfloat_select(ordinary, size, vfloat_all(1));
    vint decimals = 8 - ((((vint)safe >> 23) - 127) * 78913 >> 18);
    vint found;
    vint value = shortest_digits(safe, decimals, &found) & ordinary;
    return (decimals_in_lanes){value, decimals, (ordinary & found) | ((vint)size == 0)};
}

LANE_INLINE void spell(const decimals_in_lanes *numbers, size_t at, spelling *out) {
    vint value = numbers->value;
    vuint upper = (vuint)value / 10000;
    vuint top = upper / 10000;
    vuint words[] = {four_digits(top), four_digits(upper - 10000 * top),
                     four_digits((vuint)value - 10000 * upper)};
    vuint zeros = (vuint)vint_all(0x30303030);
    lanes_to_quads((vquat){(vfloat)zeros, (vfloat)(words[0] | zeros), (vfloat)(words[1] | zeros),
                           (vfloat)(words[2] | zeros)},
                   out->digits + at * DIGITS);

    vint in_third = (vint)words[2] > 0;
    vint in_later = (vint)(words[1] | words[2]) > 0;
    vint last = vint_select(in_third, (vint)words[2],
                            vint_select(in_later, (vint)words[1], (vint)words[0]));
    vint end = 5 - 4 * (in_third + in_later) - (last > 0xff) - (last > 0xffff) - (last > 0xffffff);
    vint point = DIGITS - numbers->decimals;
    vint first = DIGITS - 9 + (value >= 1000000000);
    first = vint_select(first < point, first, point - 1);
    vint length = vint_select(end > point, end + 1, point) - first;
    vint start = (lane_numbers() + (int32_t)at) * DIGITS;
    vint_store(out->first + at, start + first);
    vint_store(out->point + at, start + point);
    vint_store(out->length + at, length & numbers->found);
}

/* Two loops, so that the processor can overlap the long chains of several vectors. */
static void spell_run(const float *numbers, size_t count, spelling *out) {
    decimals_in_lanes found[RUN / LANES];
    for (size_t i = 0; i < count; i += LANES) {
        found[i / LANES] = find_decimals(load_floats(numbers + i, count - i));
    }
    for (size_t i = 0; i < count; i += LANES) {
        spell(&found[i / LANES], i, out);
    }
}

static inline char *put_spelt(const spelling *spelt, size_t i, bool negative, char *to) {
    *to = '-';
    to += negative;
    char *point = to + (spelt->point[i] - spelt->first[i]);
    memcpy(to, spelt->digits + spelt->first[i], DIGITS / 2);
    *point = '.';
    memcpy(point + 1, spelt->digits + spelt->point[i], DIGITS);
    return to + spelt->length[i];
}

char *KERNEL(format_floats)(const mane_text_service *text, const tuple_form *form,
                            const float *numbers, size_t count, char *to) {
    const tuple_form own = *form; /* which the text cannot alias */
    size_t left_in_tuple = own.width;
    spelling spelt;
    for (size_t first = 0; first < count; first += RUN) {
        size_t size = count - first < RUN ? count - first : RUN;
        spell_run(numbers + first, size, &spelt);
        for (size_t i = 0; i < size; i++) {
            int32_t bits = 0;
            memcpy(&bits, numbers + first + i, sizeof bits);
            to = spelt.length[i] ? put_spelt(&spelt, i, bits < 0, to)
                                 : text->format_float(to, numbers[first + i]);
            const struct separator *next = --left_in_tuple ? &own.between : &own.after;
            left_in_tuple = left_in_tuple ? left_in_tuple : own.width;
            memcpy(to, next->text, sizeof next->text);
            to += next->length;
        }
    }
    return to;
}
