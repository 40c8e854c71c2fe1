/* Each function reduces its argument to a range where a Taylor series converges quickly. */
#include "math/portable_math.h"

#include <math.h>

/* ln 2 in two parts, the first with trailing zeros so that its multiples are exact. */
#define LN2_HIGH 0x1.62e42feep-1
#define LN2_LOW 0x1.a39ef35793c76p-33

sine_cosine portable_sincos_turns(double turns) {
    if (!isfinite(turns)) {
        return (sine_cosine){NAN, NAN};
    }
    double quarters = 4 * (turns - trunc(turns));
    double quadrant = floor(quarters + 0.5);
    double x = (quarters - quadrant) * (PI / 2);
    double sine = 1;
    double cosine = 1;
#pragma GCC unroll 8
    for (int n = 16; n >= 2; n -= 2) {
        sine = 1 - sine * (x * x * (1.0 / (n * (n + 1))));
        cosine = 1 - cosine * (x * x * (1.0 / (n * (n - 1))));
    }
    sine *= x;
    switch ((int)quadrant & 3) {
    case 0:
        return (sine_cosine){sine, cosine};
    case 1:
        return (sine_cosine){cosine, 0 - sine};
    case 2:
        return (sine_cosine){0 - sine, -cosine};
    default:
        return (sine_cosine){-cosine, sine};
    }
}

/* x + x s / 3 + x s² / 5 + ...: atan x for s = -x², and atanh x for s = x². For |x| < 0.2. */
static double odd_series(double x, double s) {
    double sum = 0;
#pragma GCC unroll 12
    for (int n = 23; n >= 1; n -= 2) {
        sum = 1.0 / n + sum * s;
    }
    return x * sum;
}

/* For 0 <= x <= 1. */
static double small_atan(double x) {
    for (int halving = 0; halving < 2; halving++) {
        x /= 1 + sqrt(1 + x * x);
    }
    return 4 * odd_series(x, -x * x);
}

double portable_atan2(double y, double x) {
    if (x == 0 && y == 0) {
        return 0;
    }
    double angle = fabs(y) <= fabs(x) ? small_atan(fabs(y / x)) : PI / 2 - small_atan(fabs(x / y));
    return copysign(x < 0 ? PI - angle : angle, y);
}

double portable_acos(double x) {
    x = x < -1 ? -1 : x > 1 ? 1 : x;
    return portable_atan2(sqrt((1 - x) * (1 + x)), x);
}

double portable_exp(double x) {
    if (!(fabs(x) < 750)) {
        return x < 0 ? 0 : x * INFINITY;
    }
    double doublings = floor(x / LN2_HIGH + 0.5);
    double rest = (x - doublings * LN2_HIGH) - doublings * LN2_LOW;
    double sum = 1;
#pragma GCC unroll 14
    for (int n = 14; n >= 1; n--) {
        sum = 1 + sum * (rest * (1.0 / n));
    }
    return ldexp(sum, (int)doublings);
}

double portable_log(double x) {
    if (!(x > 0) || isinf(x)) {
        return x == 0 ? -INFINITY : x > 0 ? x : NAN;
    }
    int doublings = 0;
    double mantissa = frexp(x, &doublings);
    if (mantissa < 0.7071) {
        mantissa *= 2;
        doublings--;
    }
    double ratio = (mantissa - 1) / (mantissa + 1);
    return doublings * LN2_HIGH + (2 * odd_series(ratio, ratio * ratio) + doublings * LN2_LOW);
}

double portable_pow(double base, double exponent) {
    if (exponent == 0 || exponent == 1) {
        return exponent == 0 ? 1 : base;
    }
    return portable_exp(exponent * portable_log(base));
}
