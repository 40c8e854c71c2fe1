#include "value/value.h"

#include "util/text.h"
#include "value/repeated.h"

#include <assert.h>
#include <stdlib.h>

static_assert(sizeof(array) <= MANE_ALIGNMENT, "an array's header must fit before its data");

void value_store_init(value_store *store) {
    *store = (value_store){0};
    buffer_pool_init(&store->buffers);
    (void)uv_mutex_init(&store->names_lock);
}

void value_store_free(value_store *store) {
    buffer_pool_free(&store->buffers);
    uv_mutex_destroy(&store->names_lock);
    table_free(&store->names);
    arena_free(&store->name_memory);
}

static const char *intern(value_store *store, const char *name) {
    hash128 key = hash_string(name);
    uv_mutex_lock(&store->names_lock);
    char *interned = table_find(&store->names, key);
    if (!interned) {
        interned = arena_string(&store->name_memory, name);
        table_add(&store->names, key, interned);
    }
    uv_mutex_unlock(&store->names_lock);
    return interned;
}

array *array_create(value_store *store, mane_scalar scalar, uint32_t components, size_t count) {
    size_t size = 0;
    if (__builtin_mul_overflow(count, components * mane_scalar_size(scalar), &size) ||
        size > SIZE_MAX / 2) {
        return NULL;
    }
    buffer memory = buffer_take(&store->buffers, MANE_ALIGNMENT + size + MANE_ALIGNMENT);
    array *created = memory.bytes;
    if (created) {
        *created = (array){.view = {(char *)created + MANE_ALIGNMENT, count, components, scalar},
                           .pool = &store->buffers,
                           .bytes = memory.size,
                           .holders = 1};
    }
    return created;
}

array *array_create_blank(value_store *store, mane_scalar scalar, uint32_t components,
                          size_t count) {
    array *created = array_create(store, scalar, components, 0);
    if (created) {
        created->view = (mane_array){NULL, count, components, scalar};
    }
    return created;
}

void array_retain(array *held) {
    atomic_fetch_add_explicit(&held->holders, 1, memory_order_relaxed);
}

void array_release(array *held) {
    if (atomic_fetch_sub_explicit(&held->holders, 1, memory_order_acq_rel) != 1) {
        return;
    }
    if (held->pool) {
        buffer_give_back(held->pool, (buffer){held, held->bytes});
    } else {
        repeated_array_free(held);
    }
}

mane_value *value_create(value_store *store, const value_type *type) {
    mane_value *value = alloc_resized(NULL, 1, sizeof *value);
    *value = (mane_value){.type = type, .store = store, .holders = 1};
    return value;
}

mane_value *value_copy(const mane_value *source) {
    mane_value *copy = value_create(source->store, source->type);
    copy->depth = source->depth;
    copy->pending = source->pending;
    for (size_t i = 0; i < source->attributes.count; i++) {
        list_push(&copy->attributes, source->attributes.items[i]);
        array_retain(array_of(source->attributes.items[i].array));
    }
    for (size_t i = 0; i < source->references.count; i++) {
        list_push(&copy->references, source->references.items[i]);
        mane_value_retain(source->references.items[i].target);
    }
    return copy;
}

void mane_value_retain(const mane_value *value) {
    if (value) {
        atomic_fetch_add_explicit(&((mane_value *)value)->holders, 1, memory_order_relaxed);
    }
}

void mane_value_release(const mane_value *value) {
    mane_value *held = (mane_value *)value;
    if (!held || atomic_fetch_sub_explicit(&held->holders, 1, memory_order_acq_rel) != 1) {
        return;
    }
    for (size_t i = 0; i < held->attributes.count; i++) {
        array_release(array_of(held->attributes.items[i].array));
    }
    for (size_t i = 0; i < held->references.count; i++) {
        mane_value_release(held->references.items[i].target);
    }
    free(held->attributes.items);
    free(held->references.items);
    free(held);
}

static bool same_name(const char *a, const char *b) {
    return a[0] == b[0] && strcmp(a, b) == 0;
}

static mane_attribute *find_attribute(const mane_value *value, const char *domain,
                                      const char *name) {
    for (size_t i = 0; value && i < value->attributes.count; i++) {
        mane_attribute *attribute = &value->attributes.items[i];
        if (same_name(attribute->name, name) && same_name(attribute->domain, domain)) {
            return attribute;
        }
    }
    return NULL;
}

static reference *find_reference(const mane_value *value, const char *name) {
    for (size_t i = 0; value && i < value->references.count; i++) {
        if (same_name(value->references.items[i].name, name)) {
            return &value->references.items[i];
        }
    }
    return NULL;
}

void value_set_array(mane_value *value, const char *domain, const char *name,
                     const mane_array *view) {
    mane_attribute *slot = find_attribute(value, domain, name);
    if (view) {
        array_retain(array_of(view));
    }
    if (slot) {
        value->pending = slot->array->data ? value->pending : NULL;
        array_release(array_of(slot->array));
        slot->array = view;
    }
    if (slot && !view) {
        mane_attribute *last = &value->attributes.items[--value->attributes.count];
        memmove(slot, slot + 1, (size_t)(last - slot) * sizeof *slot);
    } else if (!slot && view) {
        mane_attribute added = {intern(value->store, domain), intern(value->store, name), view};
        list_push(&value->attributes, added);
    }
}

void value_set_reference(mane_value *value, const char *name, const mane_value *target) {
    reference *slot = find_reference(value, name);
    mane_value_retain(target);
    if (slot) {
        mane_value_release(slot->target);
        slot->target = (mane_value *)target;
    }
    if (slot && !target) {
        reference *last = &value->references.items[--value->references.count];
        memmove(slot, slot + 1, (size_t)(last - slot) * sizeof *slot);
    } else if (!slot && target) {
        list_push(&value->references,
                  (reference){intern(value->store, name), (mane_value *)target});
    }
    value->depth = 0;
    for (size_t i = 0; i < value->references.count; i++) {
        uint32_t depth = value->references.items[i].target->depth + 1;
        value->depth = depth > value->depth ? depth : value->depth;
    }
}

size_t value_bytes(const mane_value *value) {
    size_t bytes = 0;
    for (size_t i = 0; i < value->attributes.count; i++) {
        const mane_array *view = value->attributes.items[i].array;
        bytes += view->count * mane_element_size(view);
    }
    for (size_t i = 0; i < value->references.count; i++) {
        bytes += value_bytes(value->references.items[i].target);
    }
    return bytes;
}

bool type_fits(const value_type *type, const char *port_types) {
    for (; type; type = type->base) {
        if (strcmp(port_types, "*") == 0 || has_choice(port_types, type->descriptor.name)) {
            return true;
        }
    }
    return false;
}

const void *value_interface(const mane_value *value, const char *name, uint32_t revision) {
    for (const value_type *type = value ? value->type : NULL; type; type = type->base) {
        for (size_t i = 0; i < type->descriptor.interface_count; i++) {
            const mane_interface *offered = &type->descriptor.interfaces[i];
            if (offered->revision >= revision && same_name(offered->name, name)) {
                return offered->table;
            }
        }
    }
    return NULL;
}

const char *mane_value_type(const mane_value *value) {
    return value ? value->type->descriptor.name : "";
}

const mane_array *mane_value_get(const mane_value *value, const char *domain, const char *name) {
    const mane_attribute *attribute = find_attribute(value, domain, name);
    return attribute ? attribute->array : NULL;
}

const mane_attribute *mane_value_attribute(const mane_value *value, size_t index) {
    return value && index < value->attributes.count ? &value->attributes.items[index] : NULL;
}

const mane_value *mane_value_referred(const mane_value *value, const char *name) {
    const reference *found = find_reference(value, name);
    return found ? found->target : NULL;
}

const char *mane_value_reference_name(const mane_value *value, size_t index) {
    return value && index < value->references.count ? value->references.items[index].name : NULL;
}
