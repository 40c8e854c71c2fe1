/* The host functions that read and make values. */
#include "eval/chain.h"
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

static bool check_shape(mane_call *api, const char *name, mane_array shape) {
    if ((unsigned)shape.scalar > MANE_U8 || shape.components == 0 ||
        shape.components > MAX_COMPONENTS) {
        return mane_fail(api, "array \"%s\" has an unknown scalar type, or not 1 to %d components",
                         name, MAX_COMPONENTS);
    }
    return shape.count <= MANE_MAX_ELEMENTS ||
           mane_fail(api, "array \"%s\" would have %zu elements, over the limit of 2^31", name,
                     shape.count);
}

/* Hands a new array, which may be NULL, over to the value. Returns its data. */
static void *give_array(call *self, mane_value *value, const char *domain, const char *name,
                        array *added) {
    if (!added) {
        return NULL;
    }
    void *data = (void *)added->view.data;
    call_replace_array(self, value, domain, name, &added->view);
    array_release(added);
    return data;
}

static void *host_add(mane_call *api, mane_value *value, const char *domain, const char *name,
                      mane_scalar scalar, uint32_t components, size_t count) {
    call *self = call_of(api);
    return call_can_change(self, value) &&
                   check_shape(api, name, (mane_array){NULL, count, components, scalar})
               ? give_array(self, value, domain, name,
                            call_new_array(self, scalar, components, count))
               : NULL;
}

static bool host_add_repeated(mane_call *api, mane_value *value, const char *domain,
                              const char *name, const mane_array *element, size_t count) {
    call *self = call_of(api);
    return element && call_can_change(self, value) &&
           call_require(self, element->data && element->count, "mane_add_repeated",
                        "an array with an element") &&
           check_shape(api, name,
                       (mane_array){NULL, count, element->components, element->scalar}) &&
           give_array(self, value, domain, name, call_new_repeated_array(self, element, count));
}

static bool host_share(mane_call *api, mane_value *value, const char *domain, const char *name,
                       const mane_array *view) {
    call *self = call_of(api);
    if (!call_can_change(self, value) ||
        !call_require(self, !view || view->data, "mane_share", "arrays that are not pending")) {
        return false;
    }
    call_replace_array(self, value, domain, name, view);
    return true;
}

static bool host_refer(mane_call *api, mane_value *value, const char *name,
                       const mane_value *target) {
    if (target && !(target = chain_settle(call_of(api), target))) {
        return false;
    }
    /* Sealing the target first also rules out cycles. */
    if (value && target && !target->sealed) {
        ((mane_value *)target)->sealed = true;
    }
    if (!call_can_change(call_of(api), value)) {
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
    if (!(a = chain_settle(call_of(api), a)) || !(b = chain_settle(call_of(api), b))) {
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
    host->add_repeated = host_add_repeated;
    host->share = host_share;
    host->refer = host_refer;
}
