#include "values/buckets.h"

#include <string.h>

bool fill_buckets(mane_call *call, const int32_t *keys, size_t count, size_t key_count,
                  buckets *out) {
    *out = (buckets){mane_scratch(call, key_count + 1, sizeof(int32_t)),
                     mane_scratch(call, count, sizeof(int32_t))};
    if (!out->offsets || !out->items) {
        return false;
    }
    memset(out->offsets, 0, (key_count + 1) * sizeof(int32_t));
    for (size_t i = 0; i < count; i++) {
        if (keys[i] >= 0) {
            out->offsets[keys[i]]++;
        }
    }
    for (size_t key = 0; key < key_count; key++) {
        out->offsets[key + 1] += out->offsets[key];
    }
    for (size_t i = count; i-- > 0;) {
        if (keys[i] >= 0) {
            out->items[--out->offsets[keys[i]]] = (int32_t)i;
        }
    }
    return true;
}
