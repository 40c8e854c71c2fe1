#include "hand_file.h"

#include "alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static XXH128_canonical_t checksum_of(hand_file file) {
    XXH128_canonical_t checksum;
    XXH128_canonicalFromHash(&checksum, XXH3_128bits(file.bytes, file.size - CHECKSUM_SIZE));
    return checksum;
}

void seal_hand_file(hand_file file) {
    XXH128_canonical_t checksum = checksum_of(file);
    memcpy(file.bytes + file.size - CHECKSUM_SIZE, checksum.digest, CHECKSUM_SIZE);
}

const char *hand_file_fault(hand_file file, const char *magic) {
    uint32_t version = 0;
    if (file.size < MAGIC_SIZE + sizeof version + CHECKSUM_SIZE) {
        return "is damaged: it is cut short";
    }
    if (memcmp(file.bytes, magic, MAGIC_SIZE) != 0) {
        return strcmp(magic, PAINT_MAGIC) == 0 ? "is damaged, or not a file of `paint`"
                                               : "is damaged, or not a file of `sculpt`";
    }
    XXH128_canonical_t checksum = checksum_of(file);
    if (memcmp(file.bytes + file.size - CHECKSUM_SIZE, checksum.digest, CHECKSUM_SIZE) != 0) {
        return "is damaged: its checksum does not match";
    }
    memcpy(&version, file.bytes + MAGIC_SIZE, sizeof version);
    return version == HAND_FILE_VERSION ? NULL : "was written by a later Mane";
}

revision_name revision_of(hand_file file) {
    revision_name name;
    for (size_t i = 0; i < REVISION_LENGTH / 2; i++) {
        (void)snprintf(name.hex + 2 * i, 3, "%02x", file.bytes[file.size - CHECKSUM_SIZE + i]);
    }
    return name;
}

int is_revision_name(const char *text) {
    return strspn(text, "0123456789abcdef") == REVISION_LENGTH && !text[REVISION_LENGTH];
}

static int read_open_file(int file, hand_file *out) {
    struct stat status;
    if (fstat(file, &status) != 0) {
        return errno;
    }
    if (!S_ISREG(status.st_mode) || status.st_size > LARGEST_HAND_FILE) {
        return S_ISDIR(status.st_mode) ? EISDIR : S_ISREG(status.st_mode) ? EFBIG : EINVAL;
    }
    size_t size = (size_t)status.st_size;
    if (!(out->bytes = malloc(size + 1))) {
        return ENOMEM;
    }
    ssize_t got = 0;
    while (out->size < size && (got = read(file, out->bytes + out->size, size - out->size)) > 0) {
        out->size += (size_t)got;
    }
    return got < 0 ? errno : 0;
}

int read_hand_file(const char *path, hand_file *out) {
    *out = (hand_file){0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        return errno;
    }
    int problem = read_open_file(file, out);
    (void)close(file);
    if (problem) {
        free(out->bytes);
        *out = (hand_file){0};
    }
    return problem;
}

char *revision_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash + 1 - path) : 0;
    return string_format("%.*s.%s.revisions", folder_length, path, path + folder_length);
}

/* A save renames the first to the second, so in this order one of them is always found. */
int read_revision(const char *path, const char *revision, const char *magic, hand_file *out,
                  char **found) {
    static const char *const suffixes[] = {"", SAVED_SUFFIX};
    char *folder = revision_folder(path);
    int problem = ENOENT;
    *found = NULL;
    for (size_t i = 0; i < 2 && problem == ENOENT; i++) {
        free(*found);
        *found = string_format("%s/%s%s", folder, revision, suffixes[i]);
        problem = read_hand_file(*found, out);
    }
    free(folder);
    if (!problem &&
        (hand_file_fault(*out, magic) || strcmp(revision_of(*out).hex, revision) != 0)) {
        free(out->bytes);
        *out = (hand_file){0};
        problem = EBADMSG;
    }
    return problem;
}
