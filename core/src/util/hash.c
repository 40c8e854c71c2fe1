#include "util/hash.h"

#include "util/file.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

hash128 hash_bytes(const void *bytes, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (hash128){hash.low64, hash.high64};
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
