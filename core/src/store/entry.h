/* One entry of the disk cache: the archive FOLDER/xx/KEY.mane, where xx are KEY's first digits. */
#ifndef MANE_STORE_ENTRY_H
#define MANE_STORE_ENTRY_H

#include "plugin/registry.h"

#define ENTRY_EXTENSION ".mane"

/* Strings to free. */
char *entry_bucket(hash128 key); /* the xx */
char *entry_path(const char *folder, hash128 key);

/* See archive_read(). It also checks that the file holds the key that it is named after.
 * `problem` gets the archive's: 0 after a failure means that the entry is damaged. */
mane_value *read_entry(const char *path, const registry *plugins, value_store *store, text *why_not,
                       int *problem);

#endif
