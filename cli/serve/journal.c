#include "serve/journal.h"

#include "alloc.h"
#include "json_tree.h"
#include "serve/packets.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { UNIQUE_LENGTH = 8 };

/* -1 when it cannot be opened, or a running server has it. */
static int lock_file(const char *path) {
    int file = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (file >= 0 && flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        (void)close(file);
        return -1;
    }
    return file;
}

static void hold(journal *self, int lock) {
    if (self->lock >= 0) {
        (void)close(self->lock);
    }
    self->lock = lock;
}

/* 0 for a file that is not there. */
static double changed_at(const char *path) {
    struct stat status;
    return stat(path, &status) == 0
               ? (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec
               : 0;
}

static void lock_newest(journal *self, const char *folder, const char *prefix) {
    DIR *listing = opendir(folder);
    for (const struct dirent *each = NULL; listing && (each = readdir(listing));) {
        if (strlen(each->d_name) != strlen(prefix) + UNIQUE_LENGTH ||
            strncmp(each->d_name, prefix, strlen(prefix)) != 0) {
            continue;
        }
        char *path = string_format("%s/%s", folder, each->d_name);
        int lock = !self->path || changed_at(path) > changed_at(self->path) ? lock_file(path) : -1;
        if (lock >= 0) {
            hold(self, lock);
            free(self->path);
            self->path = alloc_string(path);
        }
        free(path);
    }
    if (listing) {
        (void)closedir(listing);
    }
}

/* Moves edits that cannot be restored to a name that nothing writes over. */
static void set_aside(journal *self, const char *path, const document *graph, const char *why) {
    char *aside = NULL;
    for (int number = 1; !aside || access(aside, F_OK) == 0; number++) {
        free(aside);
        aside = string_format("%s.unsaved.%d", graph->path, number);
    }
    free(self->remark);
    self->remark = string_format("unsaved edits were not restored, since %s; they are in %s", why,
                                 rename(path, aside) == 0 ? aside : path);
    free(aside);
}

static void restore(journal *self, document *graph) {
    file_bytes file = read_small_file(self->path);
    cJSON *entry = file.bytes ? parse_plain_json(file.bytes, file.size, NULL) : NULL;
    if (text_member(entry, "text") && text_member(entry, "base")) {
        document_edit(graph, entry);
    } else {
        set_aside(self, self->path, graph, "their journal is damaged");
    }
    cJSON_Delete(entry);
    free(file.bytes);
}

/* GRAPH.unsaved has no base. It can stand for a draft only while the graph is no newer. */
static void take_plain_copy(journal *self, document *graph) {
    char *path = document_copy_path(graph);
    file_bytes file = read_small_file(path);
    if (file.bytes && !graph->draft && changed_at(path) >= changed_at(graph->path)) {
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddStringToObject(entry, "text", file.bytes);
        document_edit(graph, entry);
        cJSON_Delete(entry);
    }
    if (file.bytes && strcmp(file.bytes, document_text(graph)) != 0) {
        set_aside(self, path, graph, "the graph has changed after them");
    } else if (file.bytes && journal_update(self, graph)) {
        (void)unlink(path);
    }
    free(file.bytes);
    free(path);
}

void journal_open(journal *self, document *graph, const char *unique) {
    *self = (journal){.lock = -1};
    char *folder = folder_of(graph->path);
    char *prefix = string_format(".%s.draft-", basename(graph->path));
    lock_newest(self, folder, prefix);
    if (self->path) {
        restore(self, graph);
    } else {
        self->path = string_format("%s/%s%.*s", folder, prefix, UNIQUE_LENGTH, unique);
    }
    take_plain_copy(self, graph);
    graph->is_restored = document_has_edits(graph);
    free(prefix);
    free(folder);
}

bool journal_update(journal *self, const document *graph) {
    char *text = NULL;
    if (document_has_edits(graph)) {
        cJSON *entry = cJSON_CreateObject();
        document_describe_draft(graph, entry);
        text = must_have(cJSON_PrintUnformatted(entry));
        cJSON_Delete(entry);
    }
    bool is_current = text ? self->written && strcmp(text, self->written) == 0 : self->lock < 0;
    if (is_current || !(text ? replace_file(self->path, (file_bytes){text, strlen(text)})
                             : unlink(self->path) == 0 || errno == ENOENT)) {
        cJSON_free(text);
        return is_current;
    }
    hold(self, text ? lock_file(self->path) : -1);
    cJSON_free(self->written);
    self->written = text;
    return true;
}

void journal_close(journal *self) {
    hold(self, -1);
    cJSON_free(self->written);
    free(self->remark);
    free(self->path);
}
