/* Calls `look` whenever watched files may have changed. */
#ifndef MANE_CLI_WATCH_H
#define MANE_CLI_WATCH_H

#include "mane/mane.h"

#include <uv.h>

typedef struct watcher {
    uv_timer_t timer;
    bool hastened;
    struct watched_folder *folders;
    void (*look)(void *user);
    void *user;
} watcher;

void watcher_start(watcher *self, uv_loop_t *loop, void (*look)(void *user), void *user);

/* Watches a folder, or the one that a file is in. */
void watcher_add(watcher *self, const char *path);

/* Run the loop once more before freeing `self`. */
void watcher_stop(watcher *self);

#endif
