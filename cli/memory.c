#include "cli.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *must_have(void *memory) {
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

char *double_quoted(char *text) {
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    return text;
}
