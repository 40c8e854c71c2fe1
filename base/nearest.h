/* Finds the valid name that is nearest to a wrong one, for error messages. */
#ifndef MANE_BASE_NEAREST_H
#define MANE_BASE_NEAREST_H

#include <stddef.h>

/* Start with {.wrong = name}. */
typedef struct nearest_name {
    const char *wrong;
    const char *best;
    size_t best_length, best_distance;
    char advice[160];
} nearest_name;

void nearest_offer(nearest_name *search, const char *name);

/* Offers each name of "a|b|c". */
void nearest_offer_choices(nearest_name *search, const char *choices);

/* `; did you mean "x"?`, or nothing when no name was offered. Lasts as long as `search`. */
const char *nearest_advice(nearest_name *search);

#endif
