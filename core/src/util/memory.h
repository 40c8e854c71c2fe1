/* Arenas, and the small allocations of base/alloc.h. Arrays whose size a file or a parameter sets
 * come from value/buffers.h instead, which reports a lack of memory as an error. */
#ifndef MANE_UTIL_MEMORY_H
#define MANE_UTIL_MEMORY_H

#include "alloc.h"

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
