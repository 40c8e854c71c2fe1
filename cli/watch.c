/* Editors save by renaming, so folders are watched instead of files. inotify misses writes from
 * other machines and folders that do not exist yet; slow polling covers those. */
#include "watch.h"

#include "alloc.h"
#include "files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { TICK_MILLISECONDS = 1000, SETTLING_MILLISECONDS = 80 };

typedef struct watched_folder {
    uv_fs_event_t events;
    char *path;
    struct watched_folder *next;
} watched_folder;

static void on_tick(uv_timer_t *timer) {
    watcher *self = timer->data;
    self->hastened = false;
    self->look(self->user);
}

static void on_change(uv_fs_event_t *events, const char *name, int kinds, int status) {
    (void)name, (void)kinds, (void)status;
    watcher *self = events->data;
    if (!self->hastened) {
        self->hastened = true;
        (void)uv_timer_start(&self->timer, on_tick, SETTLING_MILLISECONDS, TICK_MILLISECONDS);
    }
}

void watcher_start(watcher *self, uv_loop_t *loop, void (*look)(void *user), void *user) {
    *self = (watcher){.look = look, .user = user};
    (void)uv_timer_init(loop, &self->timer);
    self->timer.data = self;
    (void)uv_timer_start(&self->timer, on_tick, TICK_MILLISECONDS, TICK_MILLISECONDS);
}

void watcher_add(watcher *self, const char *path) {
    struct stat status;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    char *wanted = is_folder ? alloc_string(path) : folder_of(path);
    for (const watched_folder *each = self->folders; each; each = each->next) {
        if (strcmp(each->path, wanted) == 0) {
            free(wanted);
            return;
        }
    }
    watched_folder *added = alloc_resized(NULL, 1, sizeof *added);
    *added = (watched_folder){.path = wanted, .next = self->folders};
    self->folders = added;
    (void)uv_fs_event_init(self->timer.loop, &added->events);
    added->events.data = self;
    (void)uv_fs_event_start(&added->events, on_change, wanted, 0);
}

static void free_folder(uv_handle_t *events) {
    free(((watched_folder *)events)->path);
    free(events);
}

void watcher_stop(watcher *self) {
    uv_close((uv_handle_t *)&self->timer, NULL);
    for (watched_folder *each = self->folders; each; each = each->next) {
        uv_close((uv_handle_t *)&each->events, free_folder);
    }
}
