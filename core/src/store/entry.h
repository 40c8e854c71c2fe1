/* One entry of the disk cache: the archive FOLDER/xx/KEY.mane, where xx are KEY's first digits. */
#ifndef MANE_STORE_ENTRY_H
#define MANE_STORE_ENTRY_H

#include "plugin/registry.h"

#define ENTRY_EXTENSION ".mane"

/* A string to free. */
char *entry_path(const char *folder, hash128 key);

/* See archive_read(). It also checks that the file holds the key that it is named after. */
mane_value *read_entry(const char *path, const registry *plugins, value_store *store,
                       text *why_not);

#endif
