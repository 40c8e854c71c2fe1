/* For the suites that use the operators of tests/plugins/numbers.h. */
#ifndef MANE_TESTS_CORE_NUMBERS_H
#define MANE_TESTS_CORE_NUMBERS_H

#include "harness.h"

static inline const void *whole_array(const mane_value *value, const char *name) {
    const mane_array *array = mane_value_get(value, MANE_WHOLE, name);
    assert_quietly(array, "the value has no array %s", name);
    return array->data;
}

static inline double number_at(mane_graph *graph, const char *output, double frame) {
    return *(const double *)whole_array(evaluate(graph, output, frame), "x");
}

#define CLOCK "'t': {'op': 'clock'}, "

#endif
