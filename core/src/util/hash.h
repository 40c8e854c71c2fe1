/* 128-bit hashes, for keys and digests. */
#ifndef MANE_UTIL_HASH_H
#define MANE_UTIL_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct hash128 {
    uint64_t low, high;
} hash128;

hash128 hash_bytes(const void *bytes, size_t size);

static inline hash128 hash_string(const char *string) {
    return hash_bytes(string, strlen(string));
}

static inline bool hash_equal(hash128 a, hash128 b) {
    return a.low == b.low && a.high == b.high;
}

/* Adds hashes, which gives an order-independent hash of a set. */
static inline void hash_accumulate(hash128 *sum, hash128 term) {
    sum->low += term.low;
    sum->high += term.high;
}

/* Hashes a sequence of items. Most keys fit its buffer, and so cost one short hash. */
typedef struct hasher {
    size_t count;
    hash128 items[15];
} hasher;

static inline hash128 hasher_result(const hasher *state) {
    return hash_bytes(state->items, state->count * sizeof(hash128));
}

static inline void hasher_add(hasher *state, hash128 item) {
    if (state->count == sizeof state->items / sizeof item) {
        state->items[0] = hasher_result(state);
        state->count = 1;
    }
    state->items[state->count++] = item;
}

static inline void hasher_add_pair(hasher *state, uint64_t first, uint64_t second) {
    hasher_add(state, (hash128){first, second});
}

/* A number's bits, with -0 as 0. */
static inline uint64_t number_bits(double number) {
    uint64_t bits = 0;
    if (number != 0) {
        memcpy(&bits, &number, sizeof bits);
    }
    return bits;
}

#endif
