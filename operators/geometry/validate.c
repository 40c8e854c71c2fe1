/* Validates every operator's output against mane/geometry.h, so that operators can trust their
 * inputs. A checked array is stamped, and so scanned only once however many values share it. */
#include "geometry/types.h"

#include <string.h>

typedef struct array_rule {
    const char *domain, *name;
    mane_scalar scalar;
    uint32_t components;
    bool required;
} array_rule;

/* Stamps besides MANE_STAMP_FINITE. Their low 32 bits hold the bound that was checked against. */
#define STAMP_RISING ((uint64_t)2 << 32)
#define STAMP_BELOW ((uint64_t)3 << 32)

enum { SCAN_GRAIN = 1 << 16 };

static bool check_arrays(mane_call *call, const mane_value *value, const array_rule *rules,
                         size_t count) {
    for (const array_rule *rule = rules; rule < rules + count; rule++) {
        const mane_array *array = mane_get(call, value, rule->domain, rule->name);
        if (array ? array->scalar != rule->scalar || array->components != rule->components
                  : rule->required) {
            return mane_fail(
                call, "in a value of type %s, %s%s\"%s\" must hold %u %s%s for each element",
                mane_type_of(call, value), rule->domain, rule->domain[0] ? " " : "", rule->name,
                rule->components, rule->scalar == MANE_F32 ? "float" : "integer",
                rule->components > 1 ? "s" : "");
        }
    }
    return true;
}

static bool check_domain(mane_call *call, const mane_value *value, const char *domain,
                         size_t count) {
    const mane_attribute *attribute = NULL;
    for (size_t i = 0; (attribute = mane_attribute_at(call, value, i)); i++) {
        if (attribute->array->count != count && strcmp(attribute->domain, domain) == 0) {
            return mane_fail(call, "%s attribute \"%s\" has %zu elements, but there are %zu %ss",
                             domain, attribute->name, attribute->array->count, count, domain);
        }
    }
    return true;
}

static bool check_offsets(mane_call *call, const mane_value *value, size_t total, const char *of) {
    const mane_array *array = mane_get(call, value, MANE_WHOLE, "offsets");
    const int32_t *offsets = array->data;
    if (array->count == 0 || offsets[0] != 0 || (size_t)offsets[array->count - 1] != total) {
        return mane_fail(call, "\"offsets\" must run from 0 to the number of %s, %zu", of, total);
    }
    if (!mane_was_checked(call, array, STAMP_RISING)) {
        for (size_t i = 1; i < array->count; i++) {
            if (offsets[i] < offsets[i - 1]) {
                return mane_fail(call, "\"offsets\" falls from %d to %d at index %zu",
                                 offsets[i - 1], offsets[i], i);
            }
        }
        mane_mark_checked(call, array, STAMP_RISING);
    }
    return true;
}

static bool check_vertices(mane_call *call, const mane_value *mesh, size_t point_count) {
    const mane_array *array = mane_get(call, mesh, MANE_WHOLE, "vertices");
    const int32_t *vertices = array->data;
    if (!mane_was_checked(call, array, STAMP_BELOW | point_count)) {
        for (size_t i = 0; i < array->count; i++) {
            if ((uint32_t)vertices[i] >= point_count) {
                return mane_fail(call, "corner %zu names point %d, but the mesh has %zu points", i,
                                 vertices[i], point_count);
            }
        }
        mane_mark_checked(call, array, STAMP_BELOW | point_count);
    }
    return true;
}

typedef struct finite_scan {
    const float *numbers;
    _Atomic bool found;
} finite_scan;

/* A NaN or an infinity has an exponent of all ones; adding one to it carries into the sign bit. */
static void scan_chunk(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    typedef uint32_t words __attribute__((vector_size(16)));
    finite_scan *scan = user;
    words carries = {0};
    size_t i = begin;
#pragma GCC unroll 4
    for (; i + 4 <= end; i += 4) {
        words bits;
        memcpy(&bits, scan->numbers + i, sizeof bits);
        carries |= (bits & 0x7f800000u) + 0x00800000u;
    }
    bool found = (carries[0] | carries[1] | carries[2] | carries[3]) >> 31;
    for (; i < end; i++) {
        found |= !isfinite(scan->numbers[i]);
    }
    if (found) {
        scan->found = true;
    }
}

static bool report_not_finite(mane_call *call, const mane_value *value,
                              const mane_attribute *attribute) {
    const float *numbers = attribute->array->data;
    size_t scalar = 0;
    while (isfinite(numbers[scalar])) {
        scalar++;
    }
    const char *what = isnan(numbers[scalar]) ? "NaN" : "infinite";
    size_t element = scalar / attribute->array->components;
    bool per_point = strcmp(attribute->domain, MANE_POINT) == 0;
    if (!value_is(call, value, MANE_CURVES) ||
        (!per_point && strcmp(attribute->domain, MANE_CURVE) != 0)) {
        return mane_fail(call, "\"%s\" is %s at %s %zu", attribute->name, what,
                         attribute->domain[0] ? attribute->domain : "index", element);
    }
    curves_view curves = view_curves(call, value);
    size_t strand = per_point ? 0 : element;
    while (per_point && (size_t)curves.offsets[strand + 1] <= element) {
        strand++;
    }
    return mane_fail(call, "\"%s\" is %s in strand %zu (id %d), at its point %zu", attribute->name,
                     what, strand, curve_id(&curves, strand),
                     per_point ? element - (size_t)curves.offsets[strand] : 0);
}

static bool check_finite(mane_call *call, const mane_value *value) {
    const mane_attribute *attribute = NULL;
    for (size_t i = 0; (attribute = mane_attribute_at(call, value, i)); i++) {
        const mane_array *array = attribute->array;
        if (array->scalar != MANE_F32 || mane_was_checked(call, array, MANE_STAMP_FINITE)) {
            continue;
        }
        finite_scan scan = {.numbers = array->data};
        if (!mane_parallel_for(call, array->count * array->components, SCAN_GRAIN, scan_chunk,
                               &scan)) {
            return false;
        }
        if (scan.found) {
            return report_not_finite(call, value, attribute);
        }
        mane_mark_checked(call, array, MANE_STAMP_FINITE);
    }
    return true;
}

static bool check_carried_mesh(mane_call *call, const mane_value *value) {
    const mane_value *mesh = mane_referred(call, value, "mesh");
    return !mesh || value_is(call, mesh, MANE_MESH) ||
           mane_fail(call, "the reference \"mesh\" must be a mesh, not %s",
                     mane_type_of(call, mesh));
}

bool validate_mesh(mane_call *call, const mane_value *mesh) {
    static const array_rule rules[] = {{MANE_WHOLE, "offsets", MANE_I32, 1, true},
                                       {MANE_WHOLE, "vertices", MANE_I32, 1, true},
                                       {MANE_WHOLE, "matrix", MANE_F32, 1, false},
                                       {MANE_POINT, "P", MANE_F32, 3, true},
                                       {MANE_CORNER, "uv", MANE_F32, 2, false}};
    if (!check_arrays(call, mesh, rules, MANE_COUNT(rules))) {
        return false;
    }
    const mane_array *own_space = mane_get(call, mesh, MANE_WHOLE, "matrix");
    if (own_space && own_space->count != 16) {
        return mane_fail(call, "a mesh's \"matrix\" has 16 numbers, not %zu", own_space->count);
    }
    mesh_view view = view_mesh(call, mesh);
    return check_offsets(call, mesh, view.corner_count, "vertices") &&
           check_vertices(call, mesh, view.point_count) &&
           check_domain(call, mesh, MANE_FACE, view.face_count) &&
           check_domain(call, mesh, MANE_CORNER, view.corner_count) && check_finite(call, mesh);
}

bool validate_roots(mane_call *call, const mane_value *roots) {
    static const array_rule rules[] = {{MANE_POINT, "P", MANE_F32, 3, true},
                                       {MANE_POINT, "id", MANE_I32, 1, true},
                                       {MANE_POINT, "root_frame", MANE_F32, 4, false},
                                       {MANE_POINT, "root_uv", MANE_F32, 2, false}};
    return check_arrays(call, roots, rules, MANE_COUNT(rules)) && check_carried_mesh(call, roots) &&
           check_finite(call, roots);
}

bool validate_curves(mane_call *call, const mane_value *curves) {
    static const array_rule rules[] = {
        {MANE_WHOLE, "offsets", MANE_I32, 1, true},  {MANE_POINT, "P", MANE_F32, 3, true},
        {MANE_POINT, "width", MANE_F32, 1, false},   {MANE_POINT, "velocity", MANE_F32, 3, false},
        {MANE_CURVE, "id", MANE_I32, 1, false},      {MANE_CURVE, "root_frame", MANE_F32, 4, false},
        {MANE_CURVE, "root_uv", MANE_F32, 2, false}, {MANE_CURVE, "part", MANE_I32, 1, false}};
    if (!check_arrays(call, curves, rules, MANE_COUNT(rules))) {
        return false;
    }
    curves_view view = view_curves(call, curves);
    return check_offsets(call, curves, view.point_count, "points") &&
           check_domain(call, curves, MANE_CURVE, view.curve_count) &&
           check_carried_mesh(call, curves) && check_finite(call, curves);
}
