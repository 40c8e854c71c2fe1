/* Parses files, and keeps those used last: a shot parses its character once, not for each frame. */
#include "parts.h"

#include <errno.h>
#include <pthread.h>
#include <sys/stat.h>
#include <time.h>

enum { MOST_FILES = 64, MOST_DEPTH = 1000 };

/* Of all the kept files but the latest. */
#define MOST_KEPT_BYTES ((size_t)1 << 30)

typedef struct kept_file {
    struct stat status;
    ufbx_scene *scene;
} kept_file;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kept_file kept[MOST_FILES + 1]; /* the latest first */
static size_t kept_count;

static const char *cause_of(const ufbx_error *error) {
    switch (error->type) {
    case UFBX_ERROR_UNRECOGNIZED_FILE_FORMAT:
        return "this is no FBX file";
    case UFBX_ERROR_TRUNCATED_FILE:
        return "the file is cut off";
    case UFBX_ERROR_BAD_INDEX:
        return "the file is damaged: a face uses a point or a value that it does not hold";
    case UFBX_ERROR_MEMORY_LIMIT:
        return "the file is damaged: it declares far more than its size can hold";
    case UFBX_ERROR_NODE_DEPTH_LIMIT:
        return "its objects are nested over 1000 deep";
    case UFBX_ERROR_UNSUPPORTED_VERSION:
        return "this version of FBX is not known";
    case UFBX_ERROR_OUT_OF_MEMORY:
        return "there is not enough memory for the file";
    default:
        return "the file is cut off or damaged, or is no FBX file";
    }
}

bool fail_ufbx(const fbx_request *request, const ufbx_error *error) {
    return !mane_stopped(request->call) &&
           mane_fail(request->call, "%s: %s; copy or export it again", request->path,
                     cause_of(error));
}

static ufbx_progress_result poll_call(void *call, const ufbx_progress *progress) {
    (void)progress;
    return mane_stopped(call) ? UFBX_PROGRESS_CANCEL : UFBX_PROGRESS_CONTINUE;
}

static ufbx_scene *parse(const fbx_request *request) {
    size_t size = 0;
    void *contents = request->contents(request->user, &size);
    if (!contents) {
        return NULL;
    }
    ufbx_allocator_opts memory = {.memory_limit = ((size_t)256 << 20) + 200 * size};
    ufbx_load_opts options = {.temp_allocator = memory,
                              .result_allocator = memory,
                              .skip_mesh_parts = true,
                              .clean_skin_weights = true,
                              .use_blender_pbr_material = true,
                              .index_error_handling = UFBX_INDEX_ERROR_HANDLING_ABORT_LOADING,
                              .node_depth_limit = MOST_DEPTH,
                              .progress_cb = {poll_call, request->call},
                              .file_format = UFBX_FILE_FORMAT_FBX};
    ufbx_error error;
    ufbx_scene *scene = ufbx_load_memory(contents, size, &options, &error);
    if (!scene) {
        fail_ufbx(request, &error);
    }
    return scene;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_unchanged(const struct stat *a, const struct stat *b) {
    return a->st_size == b->st_size && a->st_ctim.tv_sec == b->st_ctim.tv_sec &&
           a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

/* A file's clock is coarse, so one that has just changed could change again unnoticed. */
static bool has_settled(const struct stat *status) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return fabs(difftime(now.tv_sec, status->st_ctim.tv_sec) +
                1e-9 * (double)(now.tv_nsec - status->st_ctim.tv_nsec)) > 0.05;
}

/* Takes the file out of those kept. NULL if it is not there as it is now. */
static ufbx_scene *take_kept(const struct stat *status) {
    for (size_t i = 0; i < kept_count; i++) {
        kept_file found = kept[i];
        if (is_same_file(&found.status, status)) {
            memmove(kept + i, kept + i + 1, (--kept_count - i) * sizeof *kept);
            if (is_unchanged(&found.status, status)) {
                return found.scene;
            }
            ufbx_free_scene(found.scene);
            break;
        }
    }
    return NULL;
}

static void keep(kept_file file) {
    memmove(kept + 1, kept, kept_count++ * sizeof *kept);
    kept[0] = file;
    size_t fitting = 1;
    for (size_t bytes = 0; fitting < kept_count && fitting < MOST_FILES; fitting++) {
        if ((bytes += kept[fitting].scene->metadata.result_memory_used) > MOST_KEPT_BYTES) {
            break;
        }
    }
    while (kept_count > fitting) {
        ufbx_free_scene(kept[--kept_count].scene);
    }
}

ufbx_scene *open_scene(const fbx_request *request) {
    kept_file file;
    if (fstat(request->descriptor, &file.status) != 0) {
        mane_fail(request->call, "%s: cannot read the file: %s", request->path, strerror(errno));
        return NULL;
    }
    if (!has_settled(&file.status)) {
        return parse(request);
    }
    pthread_mutex_lock(&lock);
    if ((file.scene = take_kept(&file.status)) || (file.scene = parse(request))) {
        keep(file);
        ufbx_retain_scene(file.scene);
    }
    pthread_mutex_unlock(&lock);
    return file.scene;
}
