#include "read/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

source source_at(mane_call *call, const char *path) {
    return (source){.call = call,
                    .path = path,
                    .descriptor = -1,
                    .object = "",
                    .animation = "",
                    .cm_per_unit = 1 / call->scene->units_per_cm,
                    .up = call->scene->up};
}

bool fail_source(const source *file, const char *format, ...) {
    char cause[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return mane_fail(file->call, "%s: %s", file->path, cause);
}

/* Recognises what is often found instead of an asset: a Git LFS pointer, or a gzipped file. */
static bool check_not_a_stand_in(source *file) {
    char head[32] = {0};
    if (!read_into(file, 0, head, file->size < 31 ? file->size : 31, "its first bytes")) {
        return false;
    }
    if (strncmp(head, "version https://git-lfs", 23) == 0) {
        return fail_source(file, "this is a Git LFS pointer, not the file; run `git lfs pull`");
    }
    if (strncmp(head, "\x1f\x8b\x08", 3) == 0) {
        return fail_source(file, "the file is compressed with gzip; unpack it first");
    }
    return true;
}

bool open_source(source *file) {
    if (file->descriptor >= 0) {
        return true;
    }
    struct stat status;
    file->descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0) {
        return fail_source(file, "cannot open the file: %s", strerror(errno));
    }
    if (!S_ISREG(status.st_mode)) {
        return fail_source(file, "this is %s, not a file",
                           S_ISDIR(status.st_mode) ? "a folder" : "a device or pipe");
    }
    file->size = (uint64_t)status.st_size;
    return file->size > 0 ? check_not_a_stand_in(file)
                          : fail_source(file, "the file is empty; export it again");
}

void close_source(source *file) {
    if (file->descriptor >= 0) {
        close(file->descriptor);
        file->descriptor = -1;
    }
}

bool check_extent(source *file, uint64_t offset, uint64_t count, uint64_t size, const char *what) {
    if (!open_source(file)) {
        return false;
    }
    if (offset > file->size || (size > 0 && count > (file->size - offset) / size)) {
        return fail_source(file,
                           "at %" PRIu64 " bytes the file is too short to hold %s; it is cut off "
                           "or damaged, so copy or export it again",
                           file->size, what);
    }
    return true;
}

bool read_into(source *file, uint64_t offset, void *to, size_t size, const char *what) {
    if (!check_extent(file, offset, size, 1, what)) {
        return false;
    }
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(file->descriptor, (char *)to + done, size - done, (off_t)(offset + done));
        if (got > 0) {
            done += (size_t)got;
        } else if (got == 0 || errno != EINTR) {
            return fail_source(file, "cannot read %s: %s", what,
                               got == 0 ? "the file shrank meanwhile" : strerror(errno));
        }
    }
    return true;
}

void *read_items(source *file, uint64_t offset, uint64_t count, uint64_t size, const char *what) {
    if (!check_extent(file, offset, count, size, what)) {
        return NULL;
    }
    char *items = mane_scratch(file->call, count * size + 1, 1);
    if (!items || !read_into(file, offset, items, count * size, what)) {
        return NULL;
    }
    items[count * size] = '\0';
    return items;
}

void *read_whole(source *file) {
    return open_source(file) ? read_items(file, 0, file->size, 1, "its contents") : NULL;
}

key_span find_span(const double *times, size_t count, double time) {
    size_t low = 0;
    for (size_t high = count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(times[middle] <= time ? &low : &high) = middle;
    }
    if (low + 1 == count || !(time > times[low])) {
        return (key_span){low, 0};
    }
    return (key_span){low, (time - times[low]) / (times[low + 1] - times[low])};
}

double looped_time(const source *file, double time, double begin, double end) {
    if (!file->loop || !(end > begin)) {
        return time;
    }
    double past = fmod(time - begin, end - begin);
    return begin + (past < 0 ? past + (end - begin) : past);
}
