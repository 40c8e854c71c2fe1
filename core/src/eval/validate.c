#include "eval/validate.h"

/* The one rule of every type. Domain names are interned, so they compare as pointers. */
static bool check_domain_counts(call *self, const mane_value *value) {
    const mane_attribute *attributes = value->attributes.items;
    for (size_t i = 1; i < value->attributes.count; i++) {
        const mane_attribute *first = attributes;
        while (first->domain != attributes[i].domain) {
            first++;
        }
        if (first->domain[0] != '\0' && first->array->count != attributes[i].array->count) {
            return mane_fail(&self->api,
                             "its %s is inconsistent: %s attribute \"%s\" has %zu elements, but "
                             "\"%s\" has %zu",
                             mane_value_type(value), first->domain, attributes[i].name,
                             attributes[i].array->count, first->name, first->array->count);
        }
    }
    return true;
}

/* The base's rules come first, since a type's own may rely on them. */
static bool check_type_rules(call *self, const value_type *type, const mane_value *value) {
    if (type->base && !check_type_rules(self, type->base, value)) {
        return false;
    }
    if (!type->descriptor.validate) {
        return true;
    }
    void *operator_data = self->api.user_data;
    self->api.user_data = type->descriptor.user_data;
    self->validating = true;
    bool valid = type->descriptor.validate(&self->api, value);
    self->validating = false;
    self->api.user_data = operator_data;
    return valid ||
           mane_fail(&self->api, "its %s breaks the rules of that type", mane_value_type(value));
}

bool validate_value(call *self, const mane_value *value) {
    if (value->valid) {
        return true;
    }
    for (size_t i = 0; i < value->references.count; i++) {
        if (!validate_value(self, value->references.items[i].target)) {
            return false;
        }
    }
    bool is_record = value->type == self->graph->engine->plugins.types.items[0];
    if (!is_record &&
        !(check_domain_counts(self, value) && check_type_rules(self, value->type, value))) {
        return false;
    }
    ((mane_value *)value)->valid = true;
    return true;
}
