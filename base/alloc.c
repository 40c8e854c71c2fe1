#include "alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *must_have(void *memory) {
    if (!memory) {
        (void)fputs("mane: error: out of memory\n", stderr);
        _Exit(1);
    }
    return memory;
}

void *alloc_zeroed(size_t count, size_t size) {
    return must_have(calloc(count ? count : 1, size));
}

void *alloc_resized(void *old, size_t count, size_t size) {
    return must_have(reallocarray(old, count ? count : 1, size));
}

char *alloc_string(const char *string) {
    return must_have(strdup(string));
}

char *string_formatv(const char *format, va_list arguments) {
    char *string = NULL;
    return must_have(vasprintf(&string, format, arguments) < 0 ? NULL : string);
}

char *string_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *result = string_formatv(format, arguments);
    va_end(arguments);
    return result;
}
