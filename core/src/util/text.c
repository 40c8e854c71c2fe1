#include "util/text.h"

#include "util/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *text_extend(text *to, size_t size) {
    if (to->length + size >= to->capacity) {
        to->capacity = 2 * (to->length + size) + 1;
        to->chars = alloc_resized(to->chars, to->capacity, 1);
    }
    to->length += size;
    to->chars[to->length] = '\0';
    return to->chars + to->length - size;
}

void text_add_bytes(text *to, const char *bytes, size_t size) {
    memcpy(text_extend(to, size), bytes, size);
}

void text_add(text *to, const char *string) {
    text_add_bytes(to, string, strlen(string));
}

void text_addv(text *to, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    size_t size = length > 0 ? (size_t)length : 0;
    (void)vsnprintf(text_extend(to, size), size + 1, format, arguments);
}

void text_addf(text *to, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_addv(to, format, arguments);
    va_end(arguments);
}

size_t next_choice(const char **rest) {
    size_t length = strcspn(*rest, "|");
    *rest = (*rest)[length] ? *rest + length + 1 : NULL;
    return length;
}

bool has_choice(const char *choices, const char *name) {
    while (choices) {
        const char *choice = choices;
        size_t length = next_choice(&choices);
        if (strncmp(choice, name, length) == 0 && name[length] == '\0') {
            return true;
        }
    }
    return false;
}

void mane_error_clear(mane_error *error) {
    if (error) {
        free((char *)error->message);
        *error = (mane_error){0};
    }
}

mane_status error_set(mane_error *error, mane_status status, const char *format, ...) {
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        char *message = string_formatv(format, arguments);
        va_end(arguments);
        mane_error_clear(error);
        *error = (mane_error){status, message};
    }
    return status;
}
