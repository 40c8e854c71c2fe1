#include "space_order.h"

#include <string.h>

#define CELLS 1024
#define DIGIT_BITS 11
#define DIGITS (1 << DIGIT_BITS)

typedef struct keyed {
    uint64_t key;
    size_t index;
} keyed;

/* Moves the cell number's ten bits three places apart. */
static uint32_t spread_bits(float coordinate) {
    uint32_t bits = (uint32_t)clamp_float(coordinate, 0, CELLS - 1);
    bits = (bits | bits << 16) & 0x030000ffu;
    bits = (bits | bits << 8) & 0x0300f00fu;
    bits = (bits | bits << 4) & 0x030c30c3u;
    return (bits | bits << 2) & 0x09249249u;
}

/* The group above a Morton code. Returns the bits in which keys differ. */
static uint64_t make_keys(const placed_item *items, size_t count, keyed *keys) {
    vec3 low = {INFINITY, INFINITY, INFINITY};
    vec3 high = vec3_scale(low, -1);
    for (size_t i = 0; i < count; i++) {
        low = vec3_min(items[i].place, low);
        high = vec3_max(items[i].place, high);
    }
    vec3 size = vec3_sub(high, low);
    float scale = CELLS / max_float(max_float(size.x, size.y), max_float(size.z, 1e-9f));
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++) {
        vec3 cell = vec3_scale(vec3_sub(items[i].place, low), scale);
        uint32_t code = spread_bits(cell.x) | spread_bits(cell.y) << 1 | spread_bits(cell.z) << 2;
        keys[i] = (keyed){(uint64_t)items[i].group << 32 | code, i};
        differing |= keys[i].key ^ keys[0].key;
    }
    return differing;
}

static void sort_by_digit(const keyed *from, size_t count, int shift, keyed *to) {
    uint32_t next[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        next[(from[i].key >> shift) % DIGITS + 1]++;
    }
    for (size_t digit = 1; digit < DIGITS; digit++) {
        next[digit] += next[digit - 1];
    }
    for (size_t i = 0; i < count; i++) {
        to[next[(from[i].key >> shift) % DIGITS]++] = from[i];
    }
}

bool sort_in_space(mane_call *call, placed_item *items, size_t count) {
    keyed *keys = mane_scratch(call, count, sizeof *keys);
    keyed *spare = mane_scratch(call, count, sizeof *spare);
    placed_item *unsorted = mane_scratch(call, count, sizeof *unsorted);
    if (!keys || !spare || !unsorted) {
        return false;
    }
    uint64_t differing = make_keys(items, count, keys);
    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((differing >> shift) % DIGITS != 0) {
            keyed *sorted = spare;
            sort_by_digit(keys, count, shift, sorted);
            spare = keys;
            keys = sorted;
        }
    }
    memcpy(unsorted, items, count * sizeof *items);
    for (size_t i = 0; i < count; i++) {
        items[i] = unsorted[keys[i].index];
    }
    mane_scratch_free(call, keys);
    mane_scratch_free(call, spare);
    mane_scratch_free(call, unsorted);
    return true;
}
