#include "util/memory.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

typedef struct arena_block {
    struct arena_block *earlier;
    size_t size;
    alignas(max_align_t) char bytes[];
} arena_block;

enum { FIRST_BLOCK_SIZE = 4096, LARGEST_BLOCK_SIZE = 64 << 20 };

void *arena_alloc(arena *memory, size_t count, size_t size) {
    size_t bytes = (count * size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!memory->block || bytes > memory->block->size - memory->used) {
        size_t grown = memory->block ? 2 * memory->block->size : FIRST_BLOCK_SIZE;
        grown = grown < LARGEST_BLOCK_SIZE ? grown : LARGEST_BLOCK_SIZE;
        grown = grown > bytes ? grown : bytes;
        arena_block *block = alloc_resized(NULL, 1, sizeof *block + grown);
        *block = (arena_block){.earlier = memory->block, .size = grown};
        *memory = (arena){.block = block};
    }
    char *start = memory->block->bytes + memory->used;
    memory->used += bytes;
    return memset(start, 0, bytes);
}

char *arena_string(arena *memory, const char *string) {
    size_t size = strlen(string) + 1;
    return memcpy(arena_alloc(memory, size, 1), string, size);
}

void arena_reset(arena *memory) {
    while (memory->block && memory->block->earlier) {
        arena_block *earlier = memory->block->earlier;
        memory->block->earlier = earlier->earlier;
        free(earlier);
    }
    memory->used = 0;
}

void arena_free(arena *memory) {
    arena_reset(memory);
    free(memory->block);
    memory->block = NULL;
}
