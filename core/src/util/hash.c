#include "util/hash.h"

#include <xxhash.h>

hash128 hash_bytes(const void *bytes, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (hash128){hash.low64, hash.high64};
}
