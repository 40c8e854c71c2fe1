/* A growable list of strings. */
#ifndef MANE_CLI_STRING_LIST_H
#define MANE_CLI_STRING_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct string_list {
    const char **items;
    size_t count;
} string_list;

void append(string_list *list, const char *item);
bool contains(const string_list *list, const char *item);
void free_strings(string_list *list); /* a list that owns its items */

#endif
