#include "store/entry.h"

#include "store/archive.h"
#include "util/file.h"

#include <inttypes.h>
#include <stdlib.h>

char *entry_bucket(hash128 key) {
    return string_format("%02x", (unsigned)(key.high >> 56));
}

char *entry_path(const char *folder, hash128 key) {
    char *bucket = entry_bucket(key);
    char *path = string_format("%s/%s/%016" PRIx64 "%016" PRIx64 ENTRY_EXTENSION, folder, bucket,
                               key.high, key.low);
    free(bucket);
    return path;
}

mane_value *read_entry(const char *path, const registry *plugins, value_store *store, text *why_not,
                       int *problem) {
    archive in;
    mane_value *value = NULL;
    if (archive_open(&in, path, why_not)) {
        char *proper = entry_path("", in.records[0].key);
        if (strcmp(path_file_name(proper), path_file_name(path)) == 0) {
            value = archive_read(&in, 0, plugins, store, why_not);
        } else {
            text_add(why_not, "it holds the result of another key");
        }
        free(proper);
    }
    *problem = in.problem;
    archive_close(&in);
    return value;
}
