/* Counts, verifies and prunes a cache folder. It touches no file that Mane did not name. */
#include "store/entry.h"
#include "util/file.h"
#include "util/sized.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A temporary file this old was left by a writer that died. */
enum { ABANDONED_SECONDS = 3600 };

typedef struct stored_entry {
    char *path;
    uint64_t bytes;
    struct timespec used;
} stored_entry;

typedef LIST(stored_entry) entry_list;

static bool is_hex_then(const char *name, size_t digits, const char *rest) {
    return strspn(name, "0123456789abcdef") == digits && strcmp(name + digits, rest) == 0;
}

static bool is_temporary(const char *name) {
    size_t length = strlen(TEMPORARY_PREFIX);
    return strncmp(name, TEMPORARY_PREFIX, length) == 0 &&
           is_hex_then(name + length, 16, ENTRY_EXTENSION);
}

static void list_bucket(const char *bucket, bool tidy, entry_list *entries) {
    DIR *listing = opendir(bucket);
    for (const struct dirent *item = NULL; listing && (item = readdir(listing));) {
        struct stat status;
        if (fstatat(dirfd(listing), item->d_name, &status, 0) != 0) {
            continue;
        }
        if (is_hex_then(item->d_name, 32, ENTRY_EXTENSION)) {
            list_push(entries, (stored_entry){path_join(bucket, item->d_name),
                                              (uint64_t)status.st_size, status.st_mtim});
        } else if (tidy && is_temporary(item->d_name) &&
                   status.st_mtime < time(NULL) - ABANDONED_SECONDS) {
            (void)unlinkat(dirfd(listing), item->d_name, 0);
        }
    }
    if (listing) {
        (void)closedir(listing);
    }
}

static bool list_entries(const char *folder, bool tidy, entry_list *entries) {
    DIR *listing = opendir(folder);
    if (!listing) {
        return false;
    }
    for (const struct dirent *item = NULL; (item = readdir(listing));) {
        if (is_hex_then(item->d_name, 2, "")) {
            char *bucket = path_join(folder, item->d_name);
            list_bucket(bucket, tidy, entries);
            free(bucket);
        }
    }
    (void)closedir(listing);
    return true;
}

static bool is_damaged(const char *path, value_store *store) {
    text why_not = {0};
    mane_value *value = read_entry(path, NULL, store, &why_not);
    mane_value_release(value);
    free(why_not.chars);
    /* Another process may have pruned it meanwhile. */
    return !value && access(path, R_OK) == 0;
}

static int latest_first(const void *left, const void *right) {
    struct timespec a = ((const stored_entry *)left)->used;
    struct timespec b = ((const stored_entry *)right)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec < b.tv_sec) - (a.tv_sec > b.tv_sec)
                                : (int)(b.tv_nsec - a.tv_nsec);
}

static void survey_entries(const entry_list *entries, mane_cache_survey *survey) {
    value_store store;
    value_store_init(&store);
    survey->entries = survey->bytes = survey->damaged = survey->pruned = 0;
    for (size_t i = 0; i < entries->count; i++) {
        const stored_entry *entry = &entries->items[i];
        if (survey->prune && (survey->pruned || survey->bytes + entry->bytes > survey->limit) &&
            unlink(entry->path) == 0) {
            survey->pruned++;
        } else if (survey->verify && is_damaged(entry->path, &store)) {
            (void)unlink(entry->path);
            survey->damaged++;
        } else {
            survey->entries++;
            survey->bytes += entry->bytes;
        }
        free(entry->path);
    }
    value_store_free(&store);
}

mane_status mane_survey_cache(const char *folder, mane_cache_survey *survey, mane_error *error) {
    mane_cache_survey own;
    copy_sized(&own, sizeof own, survey, survey->struct_size);
    entry_list entries = {0};
    if (!list_entries(folder, own.prune, &entries)) {
        return error_set(error, MANE_INVALID, "cannot read the cache %s: %s", folder,
                         strerror(errno));
    }
    if (entries.count) {
        qsort(entries.items, entries.count, sizeof(stored_entry), latest_first);
    }
    survey_entries(&entries, &own);
    free(entries.items);
    copy_sized(survey, own.struct_size, &own, sizeof own);
    return MANE_OK;
}
