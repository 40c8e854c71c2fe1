#include "files.h"
#include "alloc.h"
#include "folders.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool write_text(const char *path, const char *text) {
    FILE *file = make_parent_folders(path) ? fopen(path, "w") : NULL;
    if (!file) {
        return false;
    }
    bool written = fputs(text, file) >= 0;
    return fclose(file) == 0 && written;
}

char *folder_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? string_format("%.*s", (int)(slash - path) + (slash == path), path)
                 : string_format(".");
}

file_bytes read_small_file(const char *path) {
    enum { LARGEST = 64 << 20 };
    struct stat status;
    if (stat(path, &status) != 0) {
        return (file_bytes){0};
    }
    if (!S_ISREG(status.st_mode) || status.st_size > LARGEST) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : S_ISREG(status.st_mode) ? EFBIG : EINVAL;
        return (file_bytes){0};
    }
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return (file_bytes){0};
    }
    file_bytes contents = {.bytes = alloc_resized(NULL, (size_t)status.st_size + 1, 1)};
    contents.size = fread(contents.bytes, 1, (size_t)status.st_size, file);
    contents.bytes[contents.size] = '\0';
    (void)fclose(file);
    return contents;
}

bool same_bytes(file_bytes a, file_bytes b) {
    return a.bytes && b.bytes && a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

/* With the permissions of the file that it is to replace. */
static bool write_new_file(const char *path, file_bytes contents, const char *replaced) {
    FILE *file = make_parent_folders(path) ? fopen(path, "wbxe") : NULL;
    if (!file) {
        return false;
    }
    struct stat earlier;
    if (stat(replaced, &earlier) == 0) {
        (void)fchmod(fileno(file), earlier.st_mode & ACCESSPERMS);
    }
    bool written = fwrite(contents.bytes, 1, contents.size, file) == contents.size &&
                   fflush(file) == 0 && fsync(fileno(file)) == 0;
    return fclose(file) == 0 && written;
}

bool is_read_only(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH));
}

bool stage_file(staged_file *self, const char *path, file_bytes contents) {
    char *real = realpath(path, NULL);
    self->target = real ? real : alloc_string(path);
    self->temporary = string_format("%s.%ld.partial", self->target, (long)getpid());
    (void)unlink(self->temporary);
    return write_new_file(self->temporary, contents, self->target) || end_staged_file(self, false);
}

bool end_staged_file(staged_file *self, bool replaces) {
    bool replaced = replaces && rename(self->temporary, self->target) == 0;
    int cause = errno;
    (void)unlink(self->temporary);
    free(self->temporary);
    free(self->target);
    *self = (staged_file){0};
    errno = cause;
    return replaced;
}

bool replace_file(const char *path, file_bytes contents) {
    staged_file staged;
    return stage_file(&staged, path, contents) && end_staged_file(&staged, true);
}

bool create_file(const char *path, file_bytes contents) {
    char *temporary = string_format("%s.%ld.partial", path, (long)getpid());
    (void)unlink(temporary);
    bool created = write_new_file(temporary, contents, path) && link(temporary, path) == 0;
    int cause = errno;
    (void)unlink(temporary);
    free(temporary);
    errno = cause;
    return created;
}
