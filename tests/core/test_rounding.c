/* The compiler's flags keep each rounding that the source asks for, as the same bytes everywhere
 * depend on that. */
#include "harness.h"

static void round_to_floats(const double *from, double *to) {
    float x = (float)from[0];
    float y = (float)from[1];
    to[0] = x;
    to[1] = y;
}

START_TEST(a_pair_of_doubles_is_rounded_through_floats) {
    volatile double below_a_float = 0x1p-30;
    double from[2] = {1 + below_a_float, 2 + below_a_float};
    double to[2];
    void (*volatile not_inlined)(const double *, double *) = round_to_floats;
    not_inlined(from, to);
    ck_assert(to[0] == 1 && to[1] == 2);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_pair_of_doubles_is_rounded_through_floats);
}
