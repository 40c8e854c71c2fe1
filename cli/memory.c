#include "cli.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *must_have(void *memory) {
    if (!memory) {
        _Exit((int)complain(MANE_FAILED, "out of memory"));
    }
    return memory;
}

void *resized(void *old, size_t count, size_t size) {
    return must_have(reallocarray(old, count ? count : 1, size));
}

char *formatted(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must_have(length < 0 ? NULL : text);
}

void append(string_list *list, const char *item) {
    list->items = resized(list->items, list->count + 1, sizeof *list->items);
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

char *double_quoted(char *text) {
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    return text;
}
