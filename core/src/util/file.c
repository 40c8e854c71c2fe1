#include "util/file.h"

#include "folders.h"
#include "util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

int open_regular_file(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return -1;
    }
    if (!S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return -1;
    }
    return open(path, O_RDONLY | O_CLOEXEC);
}

ssize_t read_fully(int file, void *bytes, size_t size) {
    size_t done = 0;
    while (done < size) {
        ssize_t got = read(file, (char *)bytes + done, size - done);
        if (got == 0) {
            break;
        }
        if (got < 0 && errno != EINTR) {
            return -1;
        }
        done += got > 0 ? (size_t)got : 0;
    }
    return (ssize_t)done;
}

int read_file(const char *path, size_t limit, text *to) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return errno;
    }
    char chunk[1 << 16];
    ssize_t size = 0;
    text_add(to, "");
    while (to->length <= limit && (size = read_fully(file, chunk, sizeof chunk)) > 0) {
        text_add_bytes(to, chunk, (size_t)size);
    }
    int problem = size < 0 ? errno : to->length > limit ? EFBIG : 0;
    (void)close(file);
    return problem;
}

hash128 file_status(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return (hash128){0};
    }
    hasher fields = {0};
    hasher_add_pair(&fields, status.st_ino, (uint64_t)status.st_size);
    hasher_add_pair(&fields, (uint64_t)status.st_ctim.tv_sec, (uint64_t)status.st_ctim.tv_nsec);
    return hasher_result(&fields);
}

int write_fully(int file, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t put = write(file, (const char *)bytes + done, size - done);
        if (put < 0 && errno != EINTR) {
            return errno;
        }
        done += put > 0 ? (size_t)put : 0;
    }
    return 0;
}

int create_temporary_beside(const char *path, char **temporary) {
    struct stat existing;
    bool is_special = stat(path, &existing) == 0 && !S_ISREG(existing.st_mode);
    int problem = !is_special                 ? (make_parent_folders(path) ? 0 : errno)
                  : S_ISDIR(existing.st_mode) ? EISDIR
                                              : ENOTSUP;
    /* Random, since machines that share the folder may share process ids too. */
    uint64_t unique = uv_hrtime();
    (void)uv_random(NULL, NULL, &unique, sizeof unique, 0, NULL);
    const char *name = path_file_name(path);
    const char *extension = strrchr(name, '.');
    *temporary = string_format("%.*s" TEMPORARY_PREFIX "%016llx%s", (int)(name - path), path,
                               (unsigned long long)unique, extension ? extension : "");
    int file = problem ? -1 : open(*temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0) {
        problem = problem ? problem : errno;
        free(*temporary);
        *temporary = NULL;
        errno = problem;
    }
    return file;
}

const char *path_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_has_extension(const char *path, const char *extension) {
    size_t length = strlen(path);
    size_t tail = strlen(extension);
    return length > tail && strcmp(path + length - tail, extension) == 0;
}

char *path_through_links(const char *path) {
    struct stat status;
    char *target =
        lstat(path, &status) == 0 && S_ISLNK(status.st_mode) ? realpath(path, NULL) : NULL;
    return target ? target : alloc_string(path);
}

char *path_folder(const char *path) {
    return string_format("%.*s", (int)(path_file_name(path) - path), path);
}

char *path_join(const char *folder, const char *path) {
    size_t length = strlen(folder);
    if (path[0] == '/' || length == 0) {
        return alloc_string(path);
    }
    return string_format("%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", path);
}

int hash_file(const char *path, hash128 *hash) {
    enum { CHUNK = 256 << 10 };
    int file = open_regular_file(path);
    if (file < 0) {
        return errno;
    }
    char *chunk = alloc_resized(NULL, CHUNK, 1);
    hasher chunks = {0};
    ssize_t size = 0;
    while ((size = read_fully(file, chunk, CHUNK)) > 0) {
        hasher_add(&chunks, hash_bytes(chunk, (size_t)size));
    }
    int problem = size < 0 ? errno : 0;
    free(chunk);
    (void)close(file);
    *hash = hasher_result(&chunks);
    return problem;
}
