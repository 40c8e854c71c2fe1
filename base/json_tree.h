/* Parses JSON into a cJSON tree, which the caller deletes. Safe from any thread. */
#ifndef MANE_BASE_JSON_TREE_H
#define MANE_BASE_JSON_TREE_H

#include <cJSON.h>
#include <stdbool.h>

/* For what programs write. `text[length]` is a zero. After NULL, `*end` is where the error is;
 * `end` may be NULL. */
cJSON *parse_plain_json(const char *text, size_t length, const char **end);

typedef struct json_error {
    int line;
    char message[128];
} json_error;

/* For what people write: UTF-8 with any line ending, comments and trailing commas. With `numbered`,
 * each item's `valueint` is its line; without, it is 0. NULL fills in `error`. */
cJSON *parse_commented_json(const char *text, bool numbered, json_error *error);

#endif
