#include "values/rest_cache.h"

#include "values/attributes.h"

#include <stdio.h>

typedef struct sources_name {
    char text[32];
} sources_name;

static sources_name name_of(size_t input) {
    sources_name name = {"sources"};
    if (input > 0) {
        (void)snprintf(name.text, sizeof name.text, "sources %zu", input);
    }
    return name;
}

const mane_value *arrays_but_points(mane_call *call, const mane_value *value) {
    mane_value *arrays = mane_create(call, MANE_RECORD);
    const mane_attribute *next = NULL;
    for (size_t i = 0; (next = mane_attribute_at(call, value, i)); i++) {
        if (!mane_share(call, arrays, next->domain, next->name, next->array)) {
            return NULL;
        }
    }
    return mane_share(call, arrays, MANE_POINT, "P", NULL) ? arrays : NULL;
}

bool keep_rest_sources(mane_call *call, mane_value *cache, size_t input,
                       const mane_value *sources) {
    return sources && mane_refer(call, cache, name_of(input).text, sources);
}

bool unchanged_since_rest(const mane_call *call, const mane_value *cache, size_t input,
                          const char *domain, const char *name, const mane_array *now) {
    const mane_value *sources = mane_referred(call, cache, name_of(input).text);
    const mane_array *rest = mane_get(call, sources, domain, name);
    return now == rest || same_array(now, rest);
}

const mane_array *rest_result(const mane_call *call, const mane_value *cache, const char *domain,
                              const char *name, const mane_array *now) {
    return unchanged_since_rest(call, cache, 0, domain, name, now)
               ? mane_get(call, cache, domain, name)
               : NULL;
}

bool share_unchanged(mane_call *call, mane_value *value, const mane_value *rest) {
    const mane_attribute *attribute;
    for (size_t a = 0; (attribute = mane_attribute_at(call, rest, a)); a++) {
        const mane_array *now = mane_get(call, value, attribute->domain, attribute->name);
        if (same_array(now, attribute->array) &&
            !mane_share(call, value, attribute->domain, attribute->name, attribute->array)) {
            return false;
        }
    }
    return true;
}
