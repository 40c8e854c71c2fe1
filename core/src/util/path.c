#include "util/path.h"

#include "util/memory.h"
#include "util/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* Appends `path` to a resolved folder, for which "" is the root. */
static void resolve_onto(text *folder, const char *path, int *links_left) {
    if (path[0] == '/') {
        folder->chars[folder->length = 0] = '\0';
    }
    for (size_t length = 0; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        size_t parent = folder->length;
        if (length <= 2 && strspn(path, ".") == length) {
            const char *slash = length == 2 ? strrchr(folder->chars, '/') : NULL;
            folder->length = slash ? (size_t)(slash - folder->chars) : parent;
            folder->chars[folder->length] = '\0';
            continue;
        }
        text_addf(folder, "/%.*s", (int)length, path);
        char target[PATH_MAX];
        ssize_t size = *links_left > 0 ? readlink(folder->chars, target, sizeof target - 1) : -1;
        if (size > 0) {
            target[size] = folder->chars[folder->length = parent] = '\0';
            --*links_left;
            resolve_onto(folder, target, links_left);
        }
    }
}

char *path_resolved(const char *path) {
    int links_left = 40; /* as the kernel allows */
    char *current = path[0] == '/' ? NULL : getcwd(NULL, 0);
    text resolved = {0};
    text_add(&resolved, current && current[1] ? current : "");
    resolve_onto(&resolved, path, &links_left);
    free(current);
    return resolved.chars;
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

static char *resolved_folder(const char *folder) {
    char *resolved = path_resolved(folder[0] ? folder : ".");
    char *with_slash = string_format("%s%s", resolved, strcmp(resolved, "/") == 0 ? "" : "/");
    free(resolved);
    return with_slash;
}

char *path_between(const char *from_folder, const char *to_folder) {
    char *from = resolved_folder(from_folder);
    char *to = resolved_folder(to_folder);
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++) {
        shared = from[i] == '/' ? i + 1 : shared;
    }
    text way = {0};
    for (const char *at = from + shared; (at = strchr(at, '/')); at++) {
        text_add(&way, "../");
    }
    text_add(&way, to + shared);
    free(from);
    free(to);
    return way.chars;
}
