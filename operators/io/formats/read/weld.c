#include "read/weld.h"

#include "math/random.h"

#include <string.h>

/* The bits of one number, with -0 as 0. */
static uint32_t key_bits(const mane_array *key, size_t point, uint32_t component) {
    uint32_t bits;
    memcpy(&bits, (const char *)key->data + 4 * (point * key->components + component), 4);
    return key->scalar == MANE_F32 && bits == 0x80000000u ? 0 : bits;
}

static uint64_t hash_point(const mane_array *const *keys, size_t key_count, size_t point) {
    uint64_t hash = 0;
    for (size_t k = 0; k < key_count; k++) {
        for (uint32_t c = 0; c < keys[k]->components; c++) {
            hash = random_mix(hash + key_bits(keys[k], point, c) + 1);
        }
    }
    return hash;
}

static bool are_twins(const mane_array *const *keys, size_t key_count, size_t a, size_t b) {
    for (size_t k = 0; k < key_count; k++) {
        for (uint32_t c = 0; c < keys[k]->components; c++) {
            if (key_bits(keys[k], a, c) != key_bits(keys[k], b, c)) {
                return false;
            }
        }
    }
    return true;
}

const int32_t *find_twins(mane_call *call, const mane_array *const *keys, size_t key_count) {
    size_t count = keys[0]->count;
    size_t slot_count = 2;
    while (slot_count < 2 * count) {
        slot_count *= 2;
    }
    int32_t *twins = mane_scratch(call, count, sizeof *twins);
    int32_t *slots = mane_scratch(call, slot_count, sizeof *slots);
    if (!twins || !slots) {
        return NULL;
    }
    memset(slots, -1, slot_count * sizeof *slots);
    for (size_t point = 0; point < count; point++) {
        size_t slot = hash_point(keys, key_count, point) & (slot_count - 1);
        while (slots[slot] >= 0 && !are_twins(keys, key_count, (size_t)slots[slot], point)) {
            slot = (slot + 1) & (slot_count - 1);
        }
        if (slots[slot] < 0) {
            slots[slot] = (int32_t)point;
        }
        twins[point] = slots[slot];
    }
    mane_scratch_free(call, slots);
    return twins;
}

mane_value *weld_twins(mane_call *call, const mane_value *mesh, const int32_t *twins) {
    mesh_view from = view_mesh(call, mesh);
    mane_value *welded = mane_copy(call, mesh);
    int32_t *kept = mane_scratch(call, from.point_count, sizeof *kept);
    int32_t *renumbered = mane_scratch(call, from.point_count, sizeof *renumbered);
    int32_t *vertices = add_ints(call, welded, MANE_WHOLE, "vertices", from.corner_count);
    if (!twins || !kept || !renumbered || !vertices) {
        return NULL;
    }
    size_t kept_count = 0;
    for (size_t point = 0; point < from.point_count; point++) {
        if ((size_t)twins[point] == point) {
            renumbered[point] = (int32_t)kept_count;
            kept[kept_count++] = (int32_t)point;
        }
    }
    for (size_t corner = 0; corner < from.corner_count; corner++) {
        vertices[corner] = renumbered[twins[from.vertices[corner]]];
    }
    return gather_domain(call, welded, mesh, MANE_POINT, kept, kept_count) ? welded : NULL;
}
