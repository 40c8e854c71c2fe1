/* Operators on plain numbers, with which the engine is tested apart from any hair. A "numbers"
 * value has one array, `x`, of doubles. */
#ifndef MANE_TESTS_NUMBERS_H
#define MANE_TESTS_NUMBERS_H

#include "mane/plugin.h"

#include <math.h>

static const mane_port one_input[] = {{.name = "in", .type = "numbers"}};
static const mane_port source_output[] = {{.name = "out", .type = "numbers"}};
static const mane_port passing_output[] = {{.name = "out", .type = "numbers", .passes = "in"}};

/* `count` copies of `number`. */
const mane_value *make_numbers(mane_call *call, double number, size_t count);

static inline double first_number(mane_call *call, const mane_value *value) {
    return *(const double *)mane_get(call, value, MANE_WHOLE, "x")->data;
}

static inline bool output_number(mane_call *call, double number) {
    return mane_output(call, "out", make_numbers(call, number, 1));
}

bool add_operators(mane_registrar *registrar, const mane_operator *added, size_t count);
bool register_time_operators(mane_registrar *registrar);
bool register_file_operators(mane_registrar *registrar);
bool register_fault_operators(mane_registrar *registrar);

#endif
