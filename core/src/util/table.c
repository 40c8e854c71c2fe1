/* Open addressing with linear probing, at most half full. */
#include "util/table.h"

#include "util/memory.h"

#include <stdlib.h>

/* Mixes, because keys need not be hashes. */
static size_t home_slot(const table *map, hash128 key) {
    uint64_t mixed = (key.low ^ key.high ^ (key.high >> 32)) * 0x9e3779b97f4a7c15u;
    return (size_t)(mixed >> 32) & (map->capacity - 1);
}

static table_slot *probe(const table *map, hash128 key) {
    size_t index = home_slot(map, key);
    while (map->slots[index].item && !hash_equal(map->slots[index].key, key)) {
        index = (index + 1) & (map->capacity - 1);
    }
    return &map->slots[index];
}

static void grow(table *map) {
    table old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->slots = alloc_zeroed(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].item) {
            *probe(map, old.slots[i].key) = old.slots[i];
        }
    }
    free(old.slots);
}

void *table_find(const table *map, hash128 key) {
    return map->count ? probe(map, key)->item : NULL;
}

void *table_add(table *map, hash128 key, void *item) {
    if (2 * map->count >= map->capacity) {
        grow(map);
    }
    table_slot *slot = probe(map, key);
    if (slot->item) {
        return slot->item;
    }
    *slot = (table_slot){key, item};
    map->count++;
    return NULL;
}

void table_prefetch(const table *map, hash128 key) {
    if (map->capacity) {
        __builtin_prefetch(&map->slots[home_slot(map, key)]);
    }
}

void table_remove(table *map, hash128 key) {
    if (!table_find(map, key)) {
        return;
    }
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(probe(map, key) - map->slots);
    /* Backward-shift deletion, which needs no tombstones. */
    for (size_t i = (hole + 1) & mask; map->slots[i].item; i = (i + 1) & mask) {
        if (((i - home_slot(map, map->slots[i].key)) & mask) >= ((i - hole) & mask)) {
            map->slots[hole] = map->slots[i];
            hole = i;
        }
    }
    map->slots[hole].item = NULL;
    map->count--;
}

void table_clear(table *map) {
    /* Free a table that has grown large, or every later clear would be slow. */
    if (map->capacity > 16 * map->count + 64) {
        table_free(map);
    } else if (map->count) {
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
        map->count = 0;
    }
}

void table_free(table *map) {
    free(map->slots);
    *map = (table){0};
}
