#include "string_list.h"

#include "alloc.h"

#include <stdlib.h>
#include <string.h>

void append(string_list *list, const char *item) {
    list->items = alloc_resized(list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = item;
}

bool contains(const string_list *list, const char *item) {
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], item) == 0) {
            return true;
        }
    }
    return false;
}

void free_strings(string_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        free((char *)list->items[i]);
    }
    free(list->items);
    *list = (string_list){0};
}
