/* Random numbers come from ids, so an id should change only when it must. A part whose ids are new
 * keeps them. One that collides moves up to the next free block, a shift that does not depend on
 * how many strands came before, so a preview density still gives a subset of the full groom.
 *
 * Whether sparse parts collide does depend on the density. With `separate_ids` every part after the
 * first moves up, and an empty one keeps its block. */
#include "merge.h"

#include "math/random.h"

#include <string.h>

#define ID_BLOCK ((int64_t)1 << 22)

/* Open addressing over indices into `ids`. */
typedef struct id_set {
    const int32_t *ids;
    int32_t *slots;
    size_t mask;
} id_set;

/* The slot that holds `id`, or the empty one where it belongs. */
static int32_t *slot_of(const id_set *set, int32_t id) {
    size_t at = random_mix((uint32_t)id) & set->mask;
    while (set->slots[at] >= 0 && set->ids[set->slots[at]] != id) {
        at = (at + 1) & set->mask;
    }
    return &set->slots[at];
}

/* Makes ids[begin, end) unique among themselves and those before. False when that fails. */
static bool admit_part(id_set *set, int32_t *ids, size_t begin, size_t end, bool separate,
                       int64_t *highest) {
    bool collides = separate;
    int64_t lowest = 0;
    for (size_t i = begin; i < end; i++) {
        collides = collides || *slot_of(set, ids[i]) >= 0;
        lowest = ids[i] < lowest ? ids[i] : lowest;
    }
    int64_t shift = collides ? ((*highest - lowest) / ID_BLOCK + 1) * ID_BLOCK : 0;
    *highest = separate && begin == end ? shift : *highest;
    for (size_t i = begin; i < end; i++) {
        int64_t id = ids[i] + shift;
        int32_t *slot = slot_of(set, (int32_t)id);
        if (id > INT32_MAX || *slot >= 0) {
            return false;
        }
        ids[i] = (int32_t)id;
        *slot = (int32_t)i;
        *highest = id > *highest ? id : *highest;
    }
    return true;
}

bool join_ids(mane_call *call, const parts *from, const char *domain, mane_value *out) {
    size_t total = 0;
    for (size_t p = 0; p < from->count; p++) {
        total += domain_count(call, from->values[p], domain);
    }
    size_t capacity = 2;
    while (capacity < 2 * total) {
        capacity *= 2;
    }
    int32_t *ids = add_ints(call, out, domain, "id", total);
    id_set set = {ids, ids ? mane_scratch(call, capacity, sizeof(int32_t)) : NULL, capacity - 1};
    if (!set.slots) {
        return false;
    }
    memset(set.slots, 0xff, capacity * sizeof(int32_t));
    int64_t highest = 0;
    bool unique = true;
    bool separate = mane_param_bool(call, "separate_ids");
    for (size_t p = 0, begin = 0; unique && p < from->count; p++) {
        const int32_t *own = array_data(call, from->values[p], domain, "id");
        size_t count = domain_count(call, from->values[p], domain);
        for (size_t i = 0; i < count; i++) {
            ids[begin + i] = own ? own[i] : (int32_t)i;
        }
        unique = admit_part(&set, ids, begin, begin + count, separate && p > 0, &highest);
        begin += count;
    }
    /* A part repeats an id, or the blocks have run out. */
    for (size_t i = 0; !unique && i < total; i++) {
        ids[i] = (int32_t)i;
    }
    return true;
}
