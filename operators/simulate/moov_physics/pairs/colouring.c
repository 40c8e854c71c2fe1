/* Greedy: a pair takes the first colour that none of its four points has. Points note their colours
 * in the bits of a word, so 63 are handed out at a time, and the pairs left over go round again. */
#include "colouring.h"

#define LEFT_OVER 63
/* Points that share a word only keep each other out of a colour. */
#define WORDS 4096

static void choose_colours(const slot_pair *pairs, size_t count, uint8_t *colours,
                           uint16_t sizes[LEFT_OVER + 1]) {
    uint64_t taken[WORDS] = {0};
    const uint64_t real = ((uint64_t)1 << LEFT_OVER) - 1;
    for (size_t i = 0; i < count; i++) {
        uint32_t a = (uint32_t)pairs[i].a;
        uint32_t b = (uint32_t)pairs[i].b;
        uint64_t *words[] = {&taken[a % WORDS], &taken[(a + 1) % WORDS], &taken[b % WORDS],
                             &taken[(b + 1) % WORDS]};
        uint64_t free = ~(*words[0] | *words[1] | *words[2] | *words[3]);
        uint64_t bit = free & -free & real;
        *words[0] |= bit;
        *words[1] |= bit;
        *words[2] |= bit;
        *words[3] |= bit;
        colours[i] = (uint8_t)__builtin_ctzll(free);
        sizes[colours[i]]++;
    }
}

/* Returns how many pairs are left over, now at the front. */
static size_t colour_round(slot_pair *pairs, size_t count, contact_run *run) {
    uint8_t colours[RUN_PAIRS];
    uint16_t next[LEFT_OVER + 1] = {0};
    choose_colours(pairs, count, colours, next);
    run_pairs *sorted = &run->pairs;
    for (size_t colour = 0; colour < LEFT_OVER && next[colour] > 0; colour++) {
        size_t size = next[colour];
        next[colour] = (uint16_t)sorted->count;
        sorted->count += size;
        sorted->colour_end[run->colour_count++] = (uint16_t)sorted->count;
    }
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        if (colours[i] == LEFT_OVER) {
            pairs[left++] = pairs[i];
        } else {
            size_t at = next[colours[i]]++;
            sorted->slots[0][at] = pairs[i].a;
            sorted->slots[1][at] = pairs[i].b;
        }
    }
    return left;
}

void colour_pairs(slot_pair *pairs, size_t count, contact_run *run) {
    run->colour_count = 0;
    run->pairs.count = 0;
    while (count > 0) {
        count = colour_round(pairs, count, run);
    }
    for (size_t side = 0; side < 2; side++) {
        memset(run->pairs.slots[side] + run->pairs.count, 0, MAX_LANES * sizeof(int32_t));
    }
}
