/* The values that a host builds, and what it may ask of a value's type. */
#include "eval/context.h"

const void *mane_value_interface(const mane_value *value, const char *name, uint32_t revision) {
    return value_interface(value, name, revision);
}

mane_value *mane_value_create(mane_engine *engine, const char *type, mane_error *error) {
    const value_type *found = registry_find_type(&engine->plugins, type);
    if (!found) {
        error_set(error, MANE_INVALID, "no plugin offers the type \"%s\"", type);
        return NULL;
    }
    return value_create(&engine->values, found);
}

static bool can_change(const mane_value *value, mane_error *error) {
    if (value->sealed) {
        error_set(error, MANE_INVALID, "a value cannot change once it is provided or referred to");
    }
    return !value->sealed;
}

void *mane_value_add(mane_value *value, const char *domain, const char *name, mane_scalar scalar,
                     uint32_t components, size_t count, mane_error *error) {
    if (!can_change(value, error)) {
        return NULL;
    }
    if ((unsigned)scalar > MANE_U8 || components == 0 || components > MAX_COMPONENTS ||
        count > MANE_MAX_ELEMENTS) {
        error_set(error, MANE_INVALID,
                  "array \"%s\" needs a known scalar type, 1 to %d components and under 2^31 "
                  "elements",
                  name, MAX_COMPONENTS);
        return NULL;
    }
    array *added = array_create(value->store, scalar, components, count);
    if (!added) {
        error_set(error, MANE_FAILED, "there is no memory for array \"%s\"", name);
        return NULL;
    }
    void *data = (void *)added->view.data;
    value_set_array(value, domain, name, &added->view);
    array_release(added);
    return data;
}

mane_status mane_value_refer(mane_value *value, const char *name, const mane_value *target,
                             mane_error *error) {
    if (!can_change(value, error)) {
        return MANE_INVALID;
    }
    if (!target || target == value || target->store != value->store ||
        target->depth + 1 >= MAX_REFERENCE_DEPTH) {
        return error_set(error, MANE_INVALID,
                         "reference \"%s\" needs another value of the same engine, under %d deep",
                         name, MAX_REFERENCE_DEPTH);
    }
    /* This rules out cycles. */
    ((mane_value *)target)->sealed = true;
    value_set_reference(value, name, target);
    return MANE_OK;
}
