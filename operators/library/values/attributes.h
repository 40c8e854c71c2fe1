/* Carries attributes of any scalar type over to new elements: copied by index, or blended. */
#ifndef MANE_VALUES_ATTRIBUTES_H
#define MANE_VALUES_ATTRIBUTES_H

#include "values/geometry.h"

/* New element i is the weighted sum of the sources [offsets[i], offsets[i + 1]), or without
 * offsets of the sources [i * width, (i + 1) * width). Each element has at least one. */
typedef struct stencils {
    size_t count, width;
    const int32_t *offsets;
    const int32_t *sources;
    const float *weights;
} stencils;

/* Adds to `out` an array like `source` whose element i is element `indices[i]` of it. */
bool gather_attribute(mane_call *call, mane_value *out, const char *domain, const char *name,
                      const mane_array *source, const int32_t *indices, size_t count);

/* The same for every attribute on one domain of `source`. */
bool gather_domain(mane_call *call, mane_value *out, const mane_value *source, const char *domain,
                   const int32_t *indices, size_t count);

/* Adds to `out` an array like `source`, blended. Integers are labels, so they take the value of
 * their heaviest source, the first of equals. */
bool blend_attribute(mane_call *call, mane_value *out, const char *domain, const char *name,
                     const mane_array *source, const stencils *blend);

/* How many elements a value has on a domain. */
size_t domain_count(const mane_call *call, const mane_value *value, const char *domain);

/* Whether two arrays hold the same bytes. False when either is NULL. */
bool same_array(const mane_array *a, const mane_array *b);

/* Whether two values have equal arrays under a name, or neither has one. */
bool same_or_both_absent(const mane_call *call, const mane_value *a, const mane_value *b,
                         const char *domain, const char *name);

/* Whether each point of one geometry is the same point of the other, by counts and ids. A mesh may
 * be triangulated anew in each frame and still keep its points. */
bool points_correspond(const mane_call *call, const mane_value *a, const mane_value *b);

/* Fails the call unless input `port` has as many strands or points (`what`) as were bound. */
bool check_bound_count(mane_call *call, const char *port, const char *what, size_t count,
                       size_t bound);

/* Adds a copy of `data`, which may be NULL when `count` is 0. */
bool add_copy(mane_call *call, mane_value *value, const char *domain, const char *name,
              mane_scalar scalar, uint32_t components, const void *data, size_t count);

/* Adds a copy of `count` elements to the whole of `out`, as a binding keeps its tables. */
static inline bool keep_table(mane_call *call, mane_value *out, const char *name,
                              const void *elements, size_t count, size_t size) {
    return add_copy(call, out, MANE_WHOLE, name, MANE_I32, (uint32_t)(size / 4), elements, count);
}

/* Adds a table of structs that consist of 4-byte numbers, without padding, to the whole of `out`.
 */
static inline void *add_table(mane_call *call, mane_value *out, const char *name, size_t count,
                              size_t size) {
    return mane_add(call, out, MANE_WHOLE, name, MANE_I32, (uint32_t)(size / 4), count);
}

#endif
