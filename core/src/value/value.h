/* Reference-counted arrays, and the values that share them. */
#ifndef MANE_VALUE_VALUE_H
#define MANE_VALUE_VALUE_H

#include "mane/mane.h"
#include "mane/plugin.h"
#include "util/table.h"
#include "value/buffers.h"

#include <stdatomic.h>

/* Bounds the recursion of everything that follows references. */
enum { MAX_REFERENCE_DEPTH = 64 };

enum { MAX_COMPONENTS = 1 << 16 };

/* What the values of one engine share. */
typedef struct value_store {
    buffer_pool buffers;
    uv_mutex_t names_lock;
    table names; /* interned, so that copying a value copies no strings */
    arena name_memory;
} value_store;

void value_store_init(value_store *store);
void value_store_free(value_store *store);

/* Lies in the MANE_ALIGNMENT bytes before its data. */
typedef struct array {
    mane_array view;
    buffer_pool *pool; /* NULL: see repeated.h */
    size_t bytes;
    atomic_uint holders;
    uint32_t cached_holders; /* see eval/cache.c */
    _Atomic uint64_t checked_stamp;
} array;

static inline array *array_of(const mane_array *view) {
    return (array *)view;
}

/* NULL when there is no memory for it. */
array *array_create(value_store *store, mane_scalar scalar, uint32_t components, size_t count);
/* The same without data, to stand in for an array that is not computed yet. */
array *array_create_blank(value_store *store, mane_scalar scalar, uint32_t components,
                          size_t count);
void array_retain(array *held);
void array_release(array *held);

typedef struct value_type {
    mane_type descriptor;
    const struct value_type *base;
    hash128 code; /* of its plugin */
} value_type;

typedef struct reference {
    const char *name;
    mane_value *target;
} reference;

struct mane_value {
    const value_type *type;
    value_store *store;
    atomic_uint holders;
    uint32_t cached_holders;
    uint32_t depth;    /* of its references */
    bool sealed;       /* it can no longer be changed */
    atomic_bool valid; /* it has passed its type's rules */
    const struct chain_link
        *pending; /* that computes its one array without data: see eval/chain.h */
    LIST(mane_attribute) attributes;
    LIST(reference) references;
};

/* The caller owns a reference to what these return. */
mane_value *value_create(value_store *store, const value_type *type);
mane_value *value_copy(const mane_value *source);

/* The value retains what it is given. NULL removes. */
void value_set_array(mane_value *value, const char *domain, const char *name,
                     const mane_array *view);
void value_set_reference(mane_value *value, const char *name, const mane_value *target);

/* Whether `type`, or a base of it, is among the types of a port. */
bool type_fits(const value_type *type, const char *port_types);

const void *value_interface(const mane_value *value, const char *name, uint32_t revision);
/* What mane_value_digest() prints. */
hash128 value_hash(const mane_value *value);
/* Of its arrays and those of the values it refers to. */
size_t value_bytes(const mane_value *value);

#endif
