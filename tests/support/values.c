/* Reading values, and assertions. */
#include "harness.h"

#include <string.h>

static const mane_array *array_in(const mane_value *value, const char *domain, const char *name) {
    const mane_array *array = mane_value_get(value, domain, name);
    assert_quietly(array, "the value has no %s attribute %s", domain, name);
    return array;
}

static const void *scalars_of(const mane_value *value, const char *domain, const char *name,
                              mane_scalar scalar) {
    const mane_array *array = array_in(value, domain, name);
    assert_quietly(array->scalar == scalar, "attribute %s has another scalar type", name);
    return array->data;
}

size_t count_of(const mane_value *value, const char *domain, const char *name) {
    return array_in(value, domain, name)->count;
}

const float *floats_of(const mane_value *value, const char *domain, const char *name) {
    return scalars_of(value, domain, name, MANE_F32);
}

const int32_t *ints_of(const mane_value *value, const char *domain, const char *name) {
    return scalars_of(value, domain, name, MANE_I32);
}

const vec3 *points_of(const mane_value *value) {
    return scalars_of(value, "point", "P", MANE_F32);
}

const int32_t *offsets_of(const mane_value *value) {
    return ints_of(value, MANE_WHOLE, "offsets");
}

size_t point_count_of(const mane_value *value) {
    return count_of(value, "point", "P");
}

size_t element_count_of(const mane_value *value) {
    return count_of(value, MANE_WHOLE, "offsets") - 1;
}

void assert_contains_at(const char *text, const char *part, const char *file, int line) {
    assert_quietly(text && strstr(text, part), "%s:%d: `%s` is not in `%.2000s`", file, line, part,
                   text ? text : "(null)");
}

void assert_near_at(double actual, double expected, double tolerance, const char *what,
                    const char *file, int line) {
    assert_quietly(fabs(actual - expected) <= tolerance, "%s:%d: %s is %.9g, not %.9g within %.3g",
                   file, line, what, actual, expected, tolerance);
}
