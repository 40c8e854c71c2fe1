/* The hash of a value's contents. */
#include "value/value.h"

#include <inttypes.h>
#include <stdio.h>

hash128 value_hash(const mane_value *value) {
    hash128 members = {0};
    for (size_t i = 0; i < value->attributes.count; i++) {
        const mane_attribute *attribute = &value->attributes.items[i];
        const mane_array *view = attribute->array;
        hasher member = {0};
        hasher_add(&member, hash_string(attribute->domain));
        hasher_add(&member, hash_string(attribute->name));
        hasher_add_pair(&member, view->scalar, view->components);
        hasher_add(&member, hash_bytes(view->data, view->count * mane_element_size(view)));
        hash_accumulate(&members, hasher_result(&member));
    }
    for (size_t i = 0; i < value->references.count; i++) {
        hasher member = {0};
        hasher_add(&member, hash_string(value->references.items[i].name));
        hasher_add(&member, value_hash(value->references.items[i].target));
        hash_accumulate(&members, hasher_result(&member));
    }
    hasher whole = {0};
    hasher_add(&whole, hash_string(mane_value_type(value)));
    hasher_add(&whole, members);
    return hasher_result(&whole);
}

mane_digest mane_value_digest(const mane_value *value) {
    hash128 hash = value_hash(value);
    mane_digest digest;
    (void)snprintf(digest.hex, sizeof digest.hex, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
    return digest;
}
