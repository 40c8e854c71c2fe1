/* The host functions for sinks. A file is written under a hidden name beside its final one and then
 * renamed, so a failure or an interruption leaves the earlier file whole. */
#include "eval/call.h"
#include "util/file.h"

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

/* Random, since machines that share the folder may share process ids too. */
static char *temporary_name(const char *path) {
    uint64_t unique = uv_hrtime();
    (void)uv_random(NULL, NULL, &unique, sizeof unique, 0, NULL);
    const char *name = path_file_name(path);
    const char *extension = strrchr(name, '.');
    return string_format("%.*s.mane-%016llx%s", (int)(name - path), path,
                         (unsigned long long)unique, extension ? extension : "");
}

/* Returns 0 or an errno value. */
static int create_beside(const char *path, const char *temporary) {
    struct stat existing;
    if (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode)) {
        return S_ISDIR(existing.st_mode) ? EISDIR : EEXIST;
    }
    int problem = make_parent_folders(path);
    if (problem) {
        return problem;
    }
    int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return file < 0 || close(file) != 0 ? errno : 0;
}

static const char *host_stage_file(mane_call *api, const char *path) {
    sink *open = open_sink(call_of(api), "mane_stage_file");
    if (!open) {
        return NULL;
    }
    char *temporary = temporary_name(path);
    int problem = create_beside(path, temporary);
    if (problem) {
        mane_fail(api, "cannot write %s: %s", path,
                  problem == EEXIST ? "it is not a regular file" : strerror(problem));
        free(temporary);
        return NULL;
    }
    list_push(&open->staged, (staged_file){temporary, alloc_string(path)});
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
