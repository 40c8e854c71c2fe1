/* Allocation for the engine's own bookkeeping, which is small: when that fails the process cannot
 * go on, and says so. Whatever a file or a parameter sizes comes from value/buffers.h instead,
 * and fails with an error. */
#ifndef MANE_UTIL_MEMORY_H
#define MANE_UTIL_MEMORY_H

#include <stddef.h>

void *alloc_zeroed(size_t count, size_t size);
void *alloc_resized(void *old, size_t count, size_t size);
char *alloc_string(const char *string);

/* A growable array, zeroed to begin with. Free its `items`. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

#define list_push(list, ...)                                                                       \
    ((list)->items = list_make_room((list)->items, (list)->count, &(list)->capacity,               \
                                    sizeof(__typeof__(*(list)->items))),                           \
     (list)->items[(list)->count++] = (__VA_ARGS__))

static inline void *list_make_room(void *items, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity) {
        return items;
    }
    *capacity = count < 4 ? 8 : 2 * count;
    return alloc_resized(items, *capacity, size);
}

/* Memory that is freed all at once. Zeroed to begin with. */
typedef struct arena {
    struct arena_block *block;
    size_t used;
} arena;

/* Zeroed. */
void *arena_alloc(arena *memory, size_t count, size_t size);
char *arena_string(arena *memory, const char *string);

/* Frees what was allocated but keeps the latest block, which is the largest, for reuse. */
void arena_reset(arena *memory);
void arena_free(arena *memory);

#define arena_new(memory, type, count) ((type *)arena_alloc(memory, count, sizeof(type)))

#endif
