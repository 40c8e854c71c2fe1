/* There is no lock and no shared index to corrupt. An entry appears by rename, so it is whole or
 * absent; two processes that write one key write the same bytes; and an entry that is removed while
 * it is being read stays readable. Nothing is synced, since checksums catch what a power cut
 * leaves. An entry's modification time is that of its last use. */
#include "store/disk_cache.h"

#include "folders.h"
#include "store/archive.h"
#include "store/budget.h"
#include "store/entry.h"
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct disk_cache {
    char *folder;
    uint64_t given_budget; /* or 0 */
    uint64_t budget;       /* known from the first survey on */
    uv_mutex_t lock;
    table bad_keys;
    bool warned, surveyed;
    uint64_t bytes_surveyed, bytes_written; /* at and since the last survey */
};

disk_cache *disk_cache_open(const char *folder, uint64_t budget, mane_error *error) {
    char *inside = path_join(folder, ".");
    bool usable = folder[0] && make_parent_folders(inside) && access(inside, R_OK | X_OK) == 0;
    int problem = usable ? 0 : folder[0] ? errno : ENOENT;
    free(inside);
    if (problem) {
        error_set(error, MANE_INVALID, "cannot use %s as the cache: %s", folder, strerror(problem));
        return NULL;
    }
    disk_cache *disk = alloc_zeroed(1, sizeof *disk);
    disk->folder = alloc_string(folder);
    disk->given_budget = budget;
    (void)uv_mutex_init(&disk->lock);
    return disk;
}

/* A folder that is over the default and remembers no budget was filled by someone who gave one. */
static void choose_budget(disk_cache *disk, uint64_t bytes_found) {
    const uint64_t usual = MANE_DEFAULT_CACHE_FOLDER_BYTES;
    uint64_t recorded = recorded_budget(disk->folder);
    bool was_larger =
        !disk->surveyed ? bytes_found > usual + disk->bytes_written : disk->budget == UINT64_MAX;
    disk->budget = disk->given_budget ? disk->given_budget
                   : recorded         ? recorded
                   : was_larger       ? UINT64_MAX
                                      : usual;
    uint64_t lasting = disk->budget > usual ? disk->budget : usual;
    bool matters = recorded || lasting > usual || bytes_found > usual;
    if (disk->budget != UINT64_MAX && matters && lasting != recorded) {
        record_budget(disk->folder, lasting);
    }
}

/* Prunes a little below the limit, so that the next survey is not needed soon. */
static void survey(disk_cache *disk) {
    /* Pruning to no limit removes only what killed writers have left. */
    mane_cache_survey found = {sizeof found, .prune = true, .limit = UINT64_MAX};
    mane_survey_cache(disk->folder, &found, NULL);
    choose_budget(disk, found.bytes);
    if (found.bytes > disk->budget) {
        found.limit = disk->budget - disk->budget / 8;
        mane_survey_cache(disk->folder, &found, NULL);
    }
    disk->surveyed = true;
    disk->bytes_surveyed = found.bytes;
    disk->bytes_written = 0;
}

void disk_cache_close(disk_cache *disk) {
    if (disk) {
        table_free(&disk->bad_keys);
        uv_mutex_destroy(&disk->lock);
        free(disk->folder);
        free(disk);
    }
}

bool disk_cache_has(disk_cache *disk, hash128 key) {
    if (!disk) {
        return false;
    }
    uv_mutex_lock(&disk->lock);
    bool bad = table_find(&disk->bad_keys, key) != NULL;
    uv_mutex_unlock(&disk->lock);
    char *path = entry_path(disk->folder, key);
    bool present = !bad && access(path, R_OK) == 0;
    free(path);
    return present;
}

static void shun(disk_cache *disk, hash128 key) {
    uv_mutex_lock(&disk->lock);
    table_add(&disk->bad_keys, key, disk);
    uv_mutex_unlock(&disk->lock);
}

mane_value *disk_cache_load(disk_cache *disk, hash128 key, const registry *plugins,
                            value_store *store, text *why_not) {
    char *path = entry_path(disk->folder, key);
    text reason = {0};
    int problem = 0;
    mane_value *value = read_entry(path, plugins, store, &reason, &problem);
    if (value) {
        (void)utimensat(AT_FDCWD, path, NULL, 0);
    } else {
        text_addf(why_not, "cannot use the cache entry %s: %s", path, reason.chars);
        (problem ? shun : disk_cache_discard)(disk, key);
    }
    free(reason.chars);
    free(path);
    return value;
}

void disk_cache_discard(disk_cache *disk, hash128 key) {
    char *path = entry_path(disk->folder, key);
    (void)unlink(path);
    free(path);
    shun(disk, key);
}

/* Other processes write too, so the folder is surveyed now and then however empty it seems. */
static void count_written(disk_cache *disk, uint64_t bytes) {
    disk->bytes_written += bytes;
    if (!disk->surveyed || disk->bytes_written > disk->budget / 8 ||
        disk->bytes_surveyed + disk->bytes_written > disk->budget) {
        survey(disk);
    }
}

static char *describe_unbounded(const disk_cache *disk) {
    return string_format("the cache %s holds %.0f GB, more than the default budget, so this run "
                         "removes nothing from it; give its size once, with --cache-size",
                         disk->folder, (double)disk->bytes_surveyed / (1 << 30));
}

/* Returns 0 or an errno value. */
static int write_entry(const char *folder, hash128 key, const mane_value *value, uint64_t *size) {
    char *bucket = entry_bucket(key);
    make_shared_folder(folder, bucket);
    free(bucket);
    char *path = entry_path(folder, key);
    archive_writer out;
    archive_begin(&out, path, &(archive_scene){0});
    share_as_folder_is(out.file, folder);
    archive_add(&out, 0, key, value);
    int problem = archive_end(&out, true);
    *size = out.size;
    free(path);
    return problem;
}

char *disk_cache_store(disk_cache *disk, hash128 key, const mane_value *value) {
    uint64_t size = 0;
    int problem = 0;
    int attempts = 0;
    do {
        problem = write_entry(disk->folder, key, value, &size);
    } while (should_retry(problem, &attempts));

    char *warning = NULL;
    uv_mutex_lock(&disk->lock);
    if (!problem) {
        bool is_first = !disk->surveyed;
        count_written(disk, size);
        warning = is_first && disk->budget == UINT64_MAX ? describe_unbounded(disk) : NULL;
    } else if (!disk->warned) {
        disk->warned = true;
        warning = string_format(
            "cannot write to the cache %s: %s; going on without keeping those results",
            disk->folder, strerror(problem));
    }
    uv_mutex_unlock(&disk->lock);
    return warning;
}
