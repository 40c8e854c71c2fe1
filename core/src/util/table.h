/* A map from 128-bit keys to pointers. Names are looked up by their hash. */
#ifndef MANE_UTIL_TABLE_H
#define MANE_UTIL_TABLE_H

#include "util/hash.h"

typedef struct table_slot {
    hash128 key;
    void *item; /* NULL in a free slot */
} table_slot;

/* Zeroed to begin with. */
typedef struct table {
    table_slot *slots;
    size_t count, capacity;
} table;

void *table_find(const table *map, hash128 key);

/* Prefetches a key's slot, since a large table is rarely in the CPU cache. */
void table_prefetch(const table *map, hash128 key);

/* Adds a non-NULL item and returns NULL, unless the key has one already: then returns that. */
void *table_add(table *map, hash128 key, void *item);

void table_remove(table *map, hash128 key);
void table_clear(table *map);
void table_free(table *map);

#endif
