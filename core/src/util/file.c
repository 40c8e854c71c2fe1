#include "util/file.h"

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

bool should_retry(int problem, int *attempts) {
    enum { MOST_RETRIES = 3, PAUSE_MILLISECONDS = 10 };
    if (problem != ESTALE || *attempts == MOST_RETRIES) {
        return false;
    }
    uv_sleep(PAUSE_MILLISECONDS * (unsigned)(*attempts)++);
    return true;
}

static int try_to_read_file(const char *path, size_t limit, text *to) {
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

int read_file(const char *path, size_t limit, text *to) {
    size_t length = to->length;
    int problem = 0;
    int attempts = 0;
    while (should_retry(problem = try_to_read_file(path, limit, to), &attempts)) {
        to->length = length;
    }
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

static int try_to_hash_file(const char *path, hash128 *hash) {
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

int hash_file(const char *path, hash128 *hash) {
    int problem = 0;
    int attempts = 0;
    do {
        problem = try_to_hash_file(path, hash);
    } while (should_retry(problem, &attempts));
    return problem;
}
