/* The host functions that read and make values. */
#include "eval/host.h"

static mane_value *host_create(mane_call *api, const char *type_name, const mane_value *source) {
    call *self = call_of(api);
    mane_engine *engine = self->graph->engine;
    if (!type_name) {
        return source ? call_hold(self, HOLDS_VALUE, value_copy(source)) : NULL;
    }
    const value_type *type = registry_find_type(&engine->plugins, type_name);
    if (!type) {
        mane_fail(api, "it makes a value of the type %s, which no plugin offers", type_name);
        return NULL;
    }
    return call_hold(self, HOLDS_VALUE, value_create(&engine->values, type));
}

static bool can_change(mane_call *api, const mane_value *value) {
    return value && (!value->sealed ||
                     mane_fail(api, "operator fault: it changes a value that is an input or is "
                                    "referred to; change a mane_copy() of it"));
}

/* The operator may still read the replaced array, so the call keeps a reference to it. */
static void replace_array(call *self, mane_value *value, const char *domain, const char *name,
                          const mane_array *view) {
    const mane_array *replaced = mane_value_get(value, domain, name);
    if (replaced) {
        array_retain(call_hold(self, HOLDS_ARRAY, array_of(replaced)));
    }
    value_set_array(value, domain, name, view);
}

static void *host_add(mane_call *api, mane_value *value, const char *domain, const char *name,
                      mane_scalar scalar, uint32_t components, size_t count) {
    if (!can_change(api, value)) {
        return NULL;
    }
    if ((unsigned)scalar > MANE_U8 || components == 0 || components > MAX_COMPONENTS) {
        mane_fail(api, "array \"%s\" has an unknown scalar type, or not 1 to %d components", name,
                  MAX_COMPONENTS);
        return NULL;
    }
    if (count > MANE_MAX_ELEMENTS) {
        mane_fail(api, "array \"%s\" would have %zu elements, over the limit of 2^31", name, count);
        return NULL;
    }
    array *added = call_new_array(call_of(api), scalar, components, count);
    if (!added) {
        return NULL;
    }
    void *data = (void *)added->view.data;
    replace_array(call_of(api), value, domain, name, &added->view);
    array_release(added);
    return data;
}

static bool host_share(mane_call *api, mane_value *value, const char *domain, const char *name,
                       const mane_array *view) {
    if (!can_change(api, value)) {
        return false;
    }
    replace_array(call_of(api), value, domain, name, view);
    return true;
}

static bool host_refer(mane_call *api, mane_value *value, const char *name,
                       const mane_value *target) {
    /* Sealing the target first also rules out cycles. */
    if (value && target && !target->sealed) {
        ((mane_value *)target)->sealed = true;
    }
    if (!can_change(api, value)) {
        return false;
    }
    if (target && target->depth + 1 >= MAX_REFERENCE_DEPTH) {
        return mane_fail(api, "values refer to each other more than %d deep", MAX_REFERENCE_DEPTH);
    }
    value_set_reference(value, name, target);
    return true;
}

static const mane_value *host_interpolate(mane_call *api, const mane_value *a, const mane_value *b,
                                          double blend) {
    if (!a || !b) {
        return NULL;
    }
    const value_type *type = a->type == b->type ? a->type : NULL;
    while (type && !type->descriptor.interpolate) {
        type = type->base;
    }
    if (!type || a == b || blend == 0 || blend == 1) {
        return blend < 0.5 ? a : b;
    }
    void *operator_data = api->user_data;
    api->user_data = type->descriptor.user_data;
    const mane_value *between = type->descriptor.interpolate(api, a, b, blend);
    api->user_data = operator_data;
    return between;
}

static bool host_was_checked(const mane_array *view, uint64_t stamp) {
    return stamp &&
           atomic_load_explicit(&array_of(view)->checked_stamp, memory_order_relaxed) == stamp;
}

static void host_mark_checked(const mane_array *view, uint64_t stamp) {
    atomic_store_explicit(&array_of(view)->checked_stamp, stamp, memory_order_relaxed);
}

void host_add_values(mane_host *host) {
    host->type_of = mane_value_type;
    host->get = mane_value_get;
    host->attribute = mane_value_attribute;
    host->referred = mane_value_referred;
    host->reference_name = mane_value_reference_name;
    host->interface_of = value_interface;
    host->interpolate = host_interpolate;
    host->retain = mane_value_retain;
    host->release = mane_value_release;
    host->was_checked = host_was_checked;
    host->mark_checked = host_mark_checked;
    host->create = host_create;
    host->add = host_add;
    host->share = host_share;
    host->refer = host_refer;
}
