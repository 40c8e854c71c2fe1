/* JSON with comments and trailing commas, whose items know their line. */
#ifndef MANE_PARAM_JSON_H
#define MANE_PARAM_JSON_H

#include "param/problems.h"

#include <cJSON.h>

/* Takes UTF-8 or UTF-16. NULL after a syntax error. With `numbered` false every item has
 * LINE_OF_OVERRIDE. */
cJSON *json_parse(const char *bytes, size_t size, bool numbered, problems *found);

/* The same for a string that needs no decoding, such as a parameter's default. */
cJSON *json_parse_utf8(const char *string, bool numbered, problems *found);

/* The text, to free, with numbers that people type but JSON lacks put right: .5, -.5, 5. and +5. */
char *json_respell_numbers(const char *typed);

static inline int json_line(const cJSON *item) {
    return item->valueint;
}

static inline const cJSON *json_get(const cJSON *object, const char *key) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

/* Says that the item must be `wanted` ("a number") and what it is instead. Returns false. */
bool json_mismatch(problems *found, const cJSON *item, const char *wanted);

/* Reports each key that an object has twice. */
void json_check_duplicates(problems *found, const cJSON *object, const char *what);

/* The same, and each key that is not one of "a|b|c". */
void json_check_keys(problems *found, const cJSON *object, const char *allowed);

#endif
