/* Small jobs on a value's arrays that readers and writers share. */
#ifndef MANE_FORMATS_ARRAYS_H
#define MANE_FORMATS_ARRAYS_H

#include "values/attributes.h"

/* The offsets of `count` strands of `size` points each. */
bool add_even_offsets(mane_call *call, mane_value *value, size_t count, size_t size);

static inline size_t array_bytes(const mane_array *array) {
    return array->count * mane_element_size(array);
}

static inline bool is_float(mane_scalar scalar) {
    return scalar == MANE_F32 || scalar == MANE_F64;
}

static inline bool is_finite_point(vec3 p) {
    return isfinite(p.x) && isfinite(p.y) && isfinite(p.z);
}

/* An attribute to which mane/geometry.h gives a meaning, and so a type. */
typedef struct known_attribute {
    const char *domain, *name;
    mane_scalar scalar;
    uint32_t components;
} known_attribute;

/* NULL for any other attribute. */
const known_attribute *find_known_attribute(const char *domain, const char *name);

/* printf into scratch memory. Gives "" after failing the call. */
MANE_PRINTF(2) const char *scratch_format(mane_call *call, const char *format, ...);

/* The names joined by commas, for a message. Repeats are dropped and a long list is cut short. */
const char *join_names(mane_call *call, const char *const *names, size_t count);

/* The next item of a list that a user typed, or NULL after the last. Spaces around it are dropped.
 */
const char *next_listed(mane_call *call, const char **rest, const char *separators);

/* The name under which a record keeps the item of this number. */
typedef struct numbered {
    char name[32];
} numbered;

numbered number_name(const char *prefix, size_t number);

/* Whether `path` ends, in either case, in one of `extensions`, such as ".glb .gltf". */
bool has_extension(const char *path, const char *extensions);

#endif
