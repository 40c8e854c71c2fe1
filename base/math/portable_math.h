/* Elementary functions that give the same bits on every machine, which libm's do not: it picks
 * its code by processor and changes between versions. Good to about 1e-15. Of libm, results may
 * use only what IEEE 754 defines exactly: sqrt, floor, fabs, fmod, frexp, ldexp and the like. */
#ifndef MANE_MATH_PORTABLE_MATH_H
#define MANE_MATH_PORTABLE_MATH_H

#define PI 3.14159265358979323846

typedef struct sine_cosine {
    double sin, cos;
} sine_cosine;

/* The angle is in turns (1 is 360 degrees). Exact at every quarter turn. */
sine_cosine portable_sincos_turns(double turns);

/* In radians. */
double portable_atan2(double y, double x);
double portable_acos(double x);

double portable_exp(double x);
double portable_log(double x);

/* For base >= 0. */
double portable_pow(double base, double exponent);

#endif
