#include "nearest.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_COMPARED = 63 };

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The edit distance from the wrong name to the valid one, ignoring case. An insertion costs half of
 * any other edit, so that an abbreviation finds its name. */
static size_t edit_distance(const char *wrong, size_t wrong_length, const char *name,
                            size_t length) {
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= length; j++) {
        row[j] = j;
    }
    for (size_t i = 0; i < wrong_length; i++) {
        size_t diagonal = row[0];
        row[0] += 2;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (same_letter(wrong[i], name[j - 1]) ? 0 : 2);
            diagonal = row[j];
            row[j] = smaller(replaced, smaller(row[j] + 2, row[j - 1] + 1));
        }
    }
    return row[length];
}

static void offer(nearest_name *search, const char *name, size_t length) {
    size_t distance = edit_distance(search->wrong, strnlen(search->wrong, LONGEST_COMPARED), name,
                                    smaller(length, LONGEST_COMPARED));
    if (!search->best || distance < search->best_distance) {
        search->best = name;
        search->best_length = length;
        search->best_distance = distance;
    }
}

void nearest_offer(nearest_name *search, const char *name) {
    offer(search, name, strlen(name));
}

void nearest_offer_choices(nearest_name *search, const char *choices) {
    for (const char *end = NULL; choices; choices = *end ? end + 1 : NULL) {
        end = strchrnul(choices, '|');
        offer(search, choices, (size_t)(end - choices));
    }
}

const char *nearest_advice(nearest_name *search) {
    if (!search->best) {
        return "";
    }
    (void)snprintf(search->advice, sizeof search->advice, "; did you mean \"%.*s\"?",
                   (int)smaller(search->best_length, 128), search->best);
    return search->advice;
}
