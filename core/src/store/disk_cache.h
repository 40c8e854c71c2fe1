/* Results on disk, a file for each key. Safe from any thread, and beside other processes. */
#ifndef MANE_STORE_DISK_CACHE_H
#define MANE_STORE_DISK_CACHE_H

#include "plugin/registry.h"

typedef struct disk_cache disk_cache;

/* A `budget` of 0 stands for the folder's own. */
disk_cache *disk_cache_open(const char *folder, uint64_t budget, mane_error *error);

/* These two accept NULL. */
void disk_cache_close(disk_cache *disk);
bool disk_cache_has(disk_cache *disk, hash128 key);

/* The value is the caller's, and has not been validated. This process does not try a failed entry
 * again, and removes it if it is damaged. */
mane_value *disk_cache_load(disk_cache *disk, hash128 key, const registry *plugins,
                            value_store *store, text *why_not);

/* Removes a bad entry. Should that fail, this process at least never uses it again. */
void disk_cache_discard(disk_cache *disk, hash128 key);

/* A cache that cannot be written is no reason to fail a render. The first such failure returns a
 * warning, to free; so does finding more in it than the default budget. */
char *disk_cache_store(disk_cache *disk, hash128 key, const mane_value *value);

#endif
