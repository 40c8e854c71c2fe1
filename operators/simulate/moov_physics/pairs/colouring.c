#include "colouring.h"

#define DIGITS 512
#define LEFT_OVER 63
/* Points that share a word only keep each other out of a colour. */
#define WORDS 4096

static size_t digit_of(slot_pair pair, size_t place) {
    uint64_t key = (uint64_t)pair.a << 32 | (uint32_t)pair.b;
    key = (key ^ key >> 29) * 0x9e3779b97f4a7c15u;
    return (size_t)((key ^ key >> 32) * 0x9e3779b97f4a7c15u >> 46) / (place ? DIGITS : 1) % DIGITS;
}

static void sort_by_digit(const slot_pair *from, slot_pair *to, size_t count, size_t place) {
    size_t next[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        next[digit_of(from[i], place) + 1]++;
    }
    for (size_t digit = 1; digit < DIGITS; digit++) {
        next[digit] += next[digit - 1];
    }
    for (size_t i = 0; i < count; i++) {
        to[next[digit_of(from[i], place)]++] = from[i];
    }
}

void rank_pairs(slot_pair *pairs, slot_pair *spare, size_t count) {
    sort_by_digit(pairs, spare, count, 0);
    sort_by_digit(spare, pairs, count, 1);
}

static void find_words(slot_pair pair, uint32_t words[4]) {
    words[0] = (uint32_t)pair.a % WORDS;
    words[1] = ((uint32_t)pair.a + 1) % WORDS;
    words[2] = (uint32_t)pair.b % WORDS;
    words[3] = ((uint32_t)pair.b + 1) % WORDS;
}

/* A pair takes the first colour that none of its four points has, which makes few. Returns how
 * many, or more than LEFT_OVER if pairs are left with that for a colour. */
static size_t pack_colours(const slot_pair *pairs, size_t count, uint16_t *colours) {
    uint64_t taken[WORDS] = {0};
    uint64_t used = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t words[4];
        find_words(pairs[i], words);
        uint64_t free = ~(taken[words[0]] | taken[words[1]] | taken[words[2]] | taken[words[3]]);
        uint64_t bit = free & -free;
#pragma GCC unroll 4
        for (size_t k = 0; k < 4; k++) {
            taken[words[k]] |= bit & ~((uint64_t)1 << LEFT_OVER);
        }
        used |= bit;
        colours[i] = (uint16_t)__builtin_ctzll(free);
    }
    return (size_t)__builtin_popcountll(used);
}

/* A pair whose colour is `first` takes the one after the last that any of its four points has,
 * which keeps their order. Returns the number of colours. */
static size_t queue_colours(const slot_pair *pairs, size_t count, uint16_t first,
                            uint16_t *colours) {
    uint16_t queued[WORDS] = {0};
    size_t longest = 0;
    for (size_t i = 0; i < count; i++) {
        if (colours[i] != first) {
            continue;
        }
        uint32_t words[4];
        find_words(pairs[i], words);
        uint16_t turn = 0;
        for (size_t k = 0; k < 4; k++) {
            turn = queued[words[k]] > turn ? queued[words[k]] : turn;
        }
        for (size_t k = 0; k < 4; k++) {
            queued[words[k]] = turn + 1;
        }
        colours[i] += turn;
        longest += turn == longest;
    }
    return first + longest;
}

static size_t choose_colours(const slot_pair *pairs, size_t count, bool ranked, uint16_t *colours) {
    if (ranked) {
        memset(colours, 0, count * sizeof *colours);
        return queue_colours(pairs, count, 0, colours);
    }
    size_t packed = pack_colours(pairs, count, colours);
    return packed > LEFT_OVER ? queue_colours(pairs, count, LEFT_OVER, colours) : packed;
}

void colour_pairs(const slot_pair *pairs, size_t count, contact_run *run) {
    uint16_t colours[RUN_PAIRS];
    run_pairs *sorted = &run->pairs;
    sorted->count = count;
    run->colour_count = choose_colours(pairs, count, run->calm, colours);
    uint16_t *next = sorted->colour_end;
    memset(next, 0, run->colour_count * sizeof *next);
    for (size_t i = 0; i < count; i++) {
        next[colours[i]]++;
    }
    for (size_t colour = 0, first = 0; colour < run->colour_count; colour++) {
        size_t size = next[colour];
        next[colour] = (uint16_t)first;
        first += size;
    }
    for (size_t i = 0; i < count; i++) {
        size_t at = next[colours[i]]++;
        sorted->slots[0][at] = pairs[i].a;
        sorted->slots[1][at] = pairs[i].b;
    }
    for (size_t side = 0; side < 2; side++) {
        memset(sorted->slots[side] + count, 0, MAX_LANES * sizeof(int32_t));
    }
}
