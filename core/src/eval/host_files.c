/* The host functions for sinks. A file is written under a hidden name beside its final one and then
 * renamed, so a failure or an interruption leaves the earlier file whole. */
#include "eval/host.h"
#include "util/file.h"
#include "util/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const double *host_run_frames(mane_call *api, size_t *count) {
    call *self = call_of(api);
    bool allowed = call_require(self, is_sink(self->at->info.op), "mane_run_frames", "sinks");
    if (self->phase == IN_DECLARE) {
        self->declaring->for_one_frame = true; /* the next run may have other frames */
    }
    *count = allowed ? self->graph->run_frame_count : 0;
    return self->graph->run_frames;
}

static sink *open_sink(call *self, const char *function) {
    sink *open = self->phase == IN_DECLARE ? NULL : memo_of(self->graph, self->at)->sink;
    call_require(self, open, function, "a sink's `begin`, `frame` and `end`");
    return open;
}

/* A plugin's sink may name files that are in none of its parameters. */
static bool is_free_to_write(call *self, const char *path) {
    char *refusal = claims_refusal(self->graph->run_files, self->at, path);
    bool allowed = !refusal || mane_fail(&self->api, "it %s", refusal);
    free(refusal);
    return allowed;
}

static const char *host_stage_file(mane_call *api, const char *path) {
    sink *open = open_sink(call_of(api), "mane_stage_file");
    if (!open || !call_may(call_of(api), MANE_ACCESS_WRITE, path) ||
        !is_free_to_write(call_of(api), path)) {
        return NULL;
    }
    char *temporary = NULL;
    char *final = path_through_links(path);
    int file = create_temporary_beside(final, &temporary);
    if (file < 0) {
        mane_fail(api, "cannot write %s: %s", path, strerror(errno));
        free(final);
        return NULL;
    }
    (void)close(file);
    list_push(&open->staged, (staged_file){temporary, final});
    return temporary;
}

static bool host_commit_file(mane_call *api, const char *temporary) {
    call *self = call_of(api);
    sink *open = open_sink(self, "mane_commit_file");
    for (size_t i = 0; open && temporary && i < open->staged.count; i++) {
        staged_file file = open->staged.items[i];
        if (strcmp(file.temporary, temporary) != 0) {
            continue;
        }
        if (mane_stopped(api)) {
            return false;
        }
        if (rename(file.temporary, file.final) != 0) {
            return mane_fail(api, "cannot write %s: %s", file.final, strerror(errno));
        }
        open->staged.items[i] = open->staged.items[--open->staged.count];
        call_hold(self, HOLDS_MEMORY, file.temporary);
        free(file.final);
        return true;
    }
    return call_require(self, false, "mane_commit_file", "a name from mane_stage_file()");
}

void touch_staged_files(const sink *open) {
    for (size_t i = 0; i < open->staged.count; i++) {
        (void)utimensat(AT_FDCWD, open->staged.items[i].temporary, NULL, 0);
    }
}

void discard_staged_files(sink *open) {
    for (size_t i = 0; i < open->staged.count; i++) {
        (void)unlink(open->staged.items[i].temporary);
        free(open->staged.items[i].temporary);
        free(open->staged.items[i].final);
    }
    free(open->staged.items);
}

void host_add_files(mane_host *host) {
    host->run_frames = host_run_frames;
    host->stage_file = host_stage_file;
    host->commit_file = host_commit_file;
}
