#include "serve/revisions.h"

#include "files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* More than the steps that a page can undo. */
enum { MOST_UNSAVED = 256 };
enum { SECONDS_KEPT = 7 * 24 * 3600 };

void revisions_init(revisions *self, const confinement *rules, const char *graph_path) {
    *self = (revisions){rules, graph_path, .began = time(NULL)};
    (void)uv_mutex_init(&self->lock);
}

const char *magic_of(const char *path) {
    const char *extension = strrchr(path, '.');
    return !extension                          ? NULL
           : strcmp(extension, ".sculpt") == 0 ? SCULPT_MAGIC
           : strcmp(extension, ".paint") == 0  ? PAINT_MAGIC
                                               : NULL;
}

char *revisions_locate(const revisions *self, const char *path, const char **why_not) {
    char *folder = folder_of(self->graph_path);
    char *whole = string_format("%s/%s", folder, path);
    char *store = revision_folder(whole);
    bool is_plain = path[0] != '/' && !strchr(path, '$') && !strstr(path, "####");
    *why_not = !is_plain || !magic_of(path)
                   ? "it must be a relative path without $ or ####, ending in .sculpt or .paint"
                   : confinement_refuse_data(self->rules, whole, store);
    free(store);
    free(folder);
    if (*why_not) {
        free(whole);
    }
    return *why_not ? NULL : whole;
}

/* ---- Clearing away --------------------------------------------------------------------------- */

typedef struct draft_file {
    revision_name name;
    struct timespec made;
} draft_file;

static int newest_first(const void *a, const void *b) {
    struct timespec first = ((const draft_file *)a)->made;
    struct timespec second = ((const draft_file *)b)->made;
    return first.tv_sec != second.tv_sec
               ? (first.tv_sec < second.tv_sec) - (first.tv_sec > second.tv_sec)
               : (first.tv_nsec < second.tv_nsec) - (first.tv_nsec > second.tv_nsec);
}

/* The text of the graph, and of every journal and unsaved copy beside it: any graph there may name
 * a revision. */
static string_list read_drafts(const revisions *self) {
    string_list texts = {0};
    char *folder = folder_of(self->graph_path);
    DIR *listing = opendir(folder);
    for (const struct dirent *each = NULL; listing && (each = readdir(listing));) {
        const char *name = each->d_name;
        if (strstr(name, ".draft-") || strstr(name, ".unsaved") ||
            strcmp(name, basename(self->graph_path)) == 0) {
            char *path = string_format("%s/%s", folder, name);
            char *text = read_small_file(path).bytes;
            append(&texts, text ? text : alloc_string(""));
            free(path);
        }
    }
    if (listing) {
        (void)closedir(listing);
    }
    free(folder);
    return texts;
}

static bool is_named(const string_list *texts, const char *revision) {
    bool found = false;
    for (size_t i = 0; i < texts->count && !found; i++) {
        found = strstr(texts->items[i], revision) != NULL;
    }
    return found;
}

/* Removes the unsaved revisions that are old, too many, or made from `since` on. */
static void clear_away(const revisions *self, const char *path, time_t since) {
    char *folder = revision_folder(path);
    DIR *listing = opendir(folder);
    free(folder);
    if (!listing) {
        return;
    }
    LIST(draft_file) drafts = {0};
    struct stat status;
    for (const struct dirent *each = NULL; (each = readdir(listing));) {
        if (is_revision_name(each->d_name) &&
            fstatat(dirfd(listing), each->d_name, &status, 0) == 0) {
            list_push(&drafts, (draft_file){.made = status.st_mtim});
            memcpy(drafts.items[drafts.count - 1].name.hex, each->d_name, REVISION_LENGTH);
        }
    }
    if (drafts.items) {
        qsort(drafts.items, drafts.count, sizeof *drafts.items, newest_first);
    }
    string_list texts = read_drafts(self);
    for (size_t i = 0; i < drafts.count; i++) {
        time_t made = drafts.items[i].made.tv_sec;
        if ((i >= MOST_UNSAVED || made < self->began - SECONDS_KEPT || (since && made >= since)) &&
            !is_named(&texts, drafts.items[i].name.hex)) {
            (void)unlinkat(dirfd(listing), drafts.items[i].name.hex, 0);
        }
    }
    free_strings(&texts);
    free(drafts.items);
    (void)closedir(listing);
}

static void free_held(held_revision held) {
    free(held.path);
    free(held.file.bytes);
}

void revisions_close(revisions *self) {
    for (size_t i = 0; i < self->paths.count; i++) {
        clear_away(self, self->paths.items[i], self->began - 1);
        char *folder = revision_folder(self->paths.items[i]);
        (void)rmdir(folder);
        free(folder);
    }
    for (size_t i = 0; i < self->held.count; i++) {
        free_held(self->held.items[i]);
    }
    free(self->held.items);
    free_strings(&self->paths);
    uv_mutex_destroy(&self->lock);
}

/* ---- Writing --------------------------------------------------------------------------------- */

static char *revision_path(const char *path, hand_file file, const char *suffix) {
    char *folder = revision_folder(path);
    char *whole = string_format("%s/%s%s", folder, revision_of(file).hex, suffix);
    free(folder);
    return whole;
}

static bool write_revision(const char *path, hand_file file, const char *suffix) {
    char *whole = revision_path(path, file, suffix);
    bool written = replace_file(whole, (file_bytes){(char *)file.bytes, file.size});
    free(whole);
    return written;
}

bool keep_as_saved(const char *path, hand_file file) {
    char *found = NULL;
    hand_file stored;
    char *saved = revision_path(path, file, SAVED_SUFFIX);
    bool kept = read_revision(path, revision_of(file).hex, magic_of(path), &stored, &found) == 0
                    ? rename(found, saved) == 0
                    : write_revision(path, file, SAVED_SUFFIX);
    free(stored.bytes);
    free(saved);
    free(found);
    return kept;
}

static void lend(mane_engine *engine, hand_file file) {
    mane_engine_lend(engine, revision_of(file).hex, file.bytes, file.size);
}

void revisions_lend(revisions *self, mane_engine *engine) {
    uv_mutex_lock(&self->lock);
    for (size_t i = 0; i < self->held.count; i++) {
        lend(engine, self->held.items[i].file);
    }
    uv_mutex_unlock(&self->lock);
}

/* The lock is held. */
static void release_held(revisions *self, mane_engine *engine) {
    size_t kept = 0;
    for (size_t i = 0; i < self->held.count; i++) {
        held_revision each = self->held.items[i];
        if (each.is_written || self->held.count - i > MOST_UNSAVED) {
            mane_engine_lend(engine, revision_of(each.file).hex, NULL, 0);
            free_held(each);
        } else {
            self->held.items[kept++] = each;
        }
    }
    self->held.count = kept;
}

int revisions_add(revisions *self, mane_engine *engine, const char *path, hand_file file) {
    if (!contains(&self->paths, path)) {
        append(&self->paths, alloc_string(path));
    }
    clear_away(self, path, 0);
    int problem = write_revision(path, file, "") ? 0 : errno;
    uv_mutex_lock(&self->lock);
    if (problem) {
        hand_file copy = {memcpy(alloc_resized(NULL, file.size, 1), file.bytes, file.size),
                          file.size};
        list_push(&self->held, (held_revision){alloc_string(path), .file = copy});
    }
    release_held(self, engine);
    uv_mutex_unlock(&self->lock);
    revisions_lend(self, engine);
    return problem;
}

bool revisions_flush(revisions *self, const char *text) {
    int problem = 0;
    uv_mutex_lock(&self->lock);
    for (size_t i = 0; i < self->held.count; i++) {
        held_revision *each = &self->held.items[i];
        if (!each->is_written && strstr(text, revision_of(each->file).hex)) {
            each->is_written = write_revision(each->path, each->file, "");
            problem = each->is_written ? problem : errno;
        }
    }
    uv_mutex_unlock(&self->lock);
    errno = problem;
    return problem == 0;
}
