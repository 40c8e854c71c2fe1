/* Counts, verifies and prunes a cache folder. It touches no file that Mane did not name. */
#include "store/budget.h"
#include "store/entry.h"
#include "util/file.h"
#include "util/sized.h"
#include "util/temporary.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A temporary file this old was left by a writer that died on another machine. */
enum { ABANDONED_SECONDS = 3600 };

typedef struct stored_entry {
    char *path;
    uint64_t bytes;
    struct timespec used;
} stored_entry;

typedef struct listing {
    LIST(stored_entry) entries;
    bool tidy;
    size_t unreadable;
    char *first_unreadable; /* with the cause */
} listing;

/* Another process may have pruned it meanwhile. */
static void note_unreadable(listing *found, const char *path, int problem) {
    if (problem && problem != ENOENT && found->unreadable++ == 0) {
        found->first_unreadable = string_format("%s: %s", path, strerror(problem));
    }
}

static bool is_hex_then(const char *name, size_t digits, const char *rest) {
    return strspn(name, "0123456789abcdef") == digits && strcmp(name + digits, rest) == 0;
}

static void list_bucket(const char *bucket, listing *found) {
    DIR *folder = opendir(bucket);
    if (!folder) {
        note_unreadable(found, bucket, errno == ENOTDIR ? 0 : errno);
        return;
    }
    for (const struct dirent *item = NULL; (item = readdir(folder));) {
        struct stat status;
        if (!is_hex_then(item->d_name, 32, ENTRY_EXTENSION)) {
            if (found->tidy) {
                remove_if_abandoned(dirfd(folder), item->d_name, ABANDONED_SECONDS);
            }
        } else if (fstatat(dirfd(folder), item->d_name, &status, 0) == 0) {
            list_push(&found->entries, (stored_entry){path_join(bucket, item->d_name),
                                                      (uint64_t)status.st_size, status.st_mtim});
        } else {
            note_unreadable(found, bucket, errno);
        }
    }
    (void)closedir(folder);
}

static bool list_entries(const char *cache, listing *found) {
    DIR *folder = opendir(cache);
    if (!folder) {
        return false;
    }
    for (const struct dirent *item = NULL; (item = readdir(folder));) {
        if (is_hex_then(item->d_name, 2, "")) {
            char *bucket = path_join(cache, item->d_name);
            list_bucket(bucket, found);
            free(bucket);
        }
    }
    (void)closedir(folder);
    return true;
}

static bool is_damaged(const char *path, value_store *store, listing *found) {
    text why_not = {0};
    int problem = 0;
    mane_value *value = read_entry(path, NULL, store, &why_not, &problem);
    mane_value_release(value);
    free(why_not.chars);
    note_unreadable(found, path, problem);
    return !value && !problem;
}

static int latest_first(const void *left, const void *right) {
    struct timespec a = ((const stored_entry *)left)->used;
    struct timespec b = ((const stored_entry *)right)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec < b.tv_sec) - (a.tv_sec > b.tv_sec)
                                : (int)(b.tv_nsec - a.tv_nsec);
}

static void survey_entries(listing *found, mane_cache_survey *survey) {
    value_store store;
    value_store_init(&store);
    survey->entries = survey->bytes = survey->damaged = survey->pruned = 0;
    for (size_t i = 0; i < found->entries.count; i++) {
        const stored_entry *entry = &found->entries.items[i];
        if (survey->prune && (survey->pruned || survey->bytes + entry->bytes > survey->limit) &&
            unlink(entry->path) == 0) {
            survey->pruned++;
        } else if (survey->verify && is_damaged(entry->path, &store, found)) {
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
    listing found = {.tidy = own.prune};
    if (!list_entries(folder, &found)) {
        return error_set(error, MANE_INVALID, "cannot read the cache %s: %s", folder,
                         strerror(errno));
    }
    if (found.entries.count) {
        qsort(found.entries.items, found.entries.count, sizeof(stored_entry), latest_first);
    }
    survey_entries(&found, &own);
    own.budget = recorded_budget(folder);
    own.budget = own.budget ? own.budget : MANE_DEFAULT_CACHE_FOLDER_BYTES;
    copy_sized(survey, own.struct_size, &own, sizeof own);
    mane_status status =
        own.verify && found.unreadable
            ? error_set(error, MANE_FAILED,
                        "cannot read %s; it stays in the cache, unverified (%zu in all)",
                        found.first_unreadable, found.unreadable)
            : MANE_OK;
    free(found.entries.items);
    free(found.first_unreadable);
    return status;
}
