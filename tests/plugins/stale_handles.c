/* Preloaded: the first STALE_READS reads of cache entries and bakes fail as they do on NFS once
 * another machine has replaced the file. */
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/types.h>

/* Not from unistd.h, which may define read() inline. */
long syscall(long number, ...);
__attribute__((visibility("default"))) ssize_t read(int file, void *to, size_t size);
ssize_t readlink(const char *path, char *target, size_t size);

static bool is_archive(int file) {
    char link[64];
    char path[PATH_MAX] = "";
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    const char *extension = readlink(link, path, sizeof path - 1) > 0 ? strrchr(path, '.') : NULL;
    return extension && (strcmp(extension, ".mane") == 0 || strcmp(extension, ".bake") == 0);
}

ssize_t read(int file, void *to, size_t size) {
    static atomic_long failed;
    const char *wanted = getenv("STALE_READS");
    if (wanted && is_archive(file) && failed++ < strtol(wanted, NULL, 10)) {
        errno = ESTALE;
        return -1;
    }
    return syscall(SYS_read, file, to, size);
}
