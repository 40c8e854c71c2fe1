/* Groups indices by a small integer key: a counting sort. */
#ifndef MANE_VALUES_BUCKETS_H
#define MANE_VALUES_BUCKETS_H

#include "mane/plugin.h"

/* In scratch memory. Key k has items[offsets[k]] up to items[offsets[k + 1]]. */
typedef struct buckets {
    int32_t *offsets, *items;
} buckets;

/* Lists each index of `keys` under its key, in rising order. Negative keys are left out. */
bool fill_buckets(mane_call *call, const int32_t *keys, size_t count, size_t key_count,
                  buckets *out);

#endif
