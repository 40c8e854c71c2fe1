/* A growing array in a call's scratch memory. Zero it to begin. */
#ifndef MANE_FORMATS_LIST_H
#define MANE_FORMATS_LIST_H

#include "mane/plugin.h"
#include "values/scratch.h"

#include <string.h>

typedef struct list {
    void *items;
    size_t count, capacity;
} list;

/* Room for `count` more items of `size` bytes. Earlier pointers into the list become invalid. */
static inline void *list_extend(mane_call *call, list *to, size_t count, size_t size) {
    if (!to->items || count > to->capacity - to->count) {
        size_t capacity = 2 * to->count + count + 16;
        void *items = mane_scratch_resize(call, to->items, capacity, size);
        if (!items) {
            return NULL;
        }
        to->items = items;
        to->capacity = capacity;
    }
    to->count += count;
    return (char *)to->items + (to->count - count) * size;
}

static inline bool list_append(mane_call *call, list *to, const void *items, size_t count,
                               size_t size) {
    void *room = list_extend(call, to, count, size);
    if (room && count > 0) {
        memcpy(room, items, count * size);
    }
    return room != NULL;
}

static inline bool list_push_int(mane_call *call, list *to, int32_t number) {
    return list_append(call, to, &number, 1, sizeof number);
}

#endif
