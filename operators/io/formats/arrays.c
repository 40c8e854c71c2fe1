#include "arrays.h"

#include <stdio.h>
#include <string.h>

enum { MOST_NAMES_LISTED = 40 };

bool add_even_offsets(mane_call *call, mane_value *value, size_t count, size_t size) {
    int32_t *offsets = add_ints(call, value, MANE_WHOLE, "offsets", count + 1);
    for (size_t i = 0; offsets && i <= count; i++) {
        offsets[i] = (int32_t)(i * size);
    }
    return offsets != NULL;
}

const known_attribute *find_known_attribute(const char *domain, const char *name) {
    static const known_attribute known[] = {
        {MANE_WHOLE, "offsets", MANE_I32, 1},  {MANE_WHOLE, "vertices", MANE_I32, 1},
        {MANE_WHOLE, "matrix", MANE_F32, 1},   {MANE_POINT, "P", MANE_F32, 3},
        {MANE_POINT, "N", MANE_F32, 3},        {MANE_POINT, "width", MANE_F32, 1},
        {MANE_POINT, "velocity", MANE_F32, 3}, {MANE_CORNER, "uv", MANE_F32, 2},
        {MANE_CURVE, "id", MANE_I32, 1},       {MANE_CURVE, "root_frame", MANE_F32, 4},
        {MANE_CURVE, "root_uv", MANE_F32, 2},  {MANE_CURVE, "part", MANE_I32, 1},
    };
    for (size_t i = 0; i < MANE_COUNT(known); i++) {
        if (strcmp(known[i].domain, domain) == 0 && strcmp(known[i].name, name) == 0) {
            return &known[i];
        }
    }
    return NULL;
}

const char *scratch_format(mane_call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = mane_scratch(call, size, 1);
    if (!text) {
        return "";
    }
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

const char *join_names(mane_call *call, const char *const *names, size_t count) {
    const char *listed[MOST_NAMES_LISTED];
    size_t listed_count = 0;
    const char *joined = "";
    for (size_t i = 0; i < count; i++) {
        size_t seen = 0;
        while (seen < listed_count && strcmp(listed[seen], names[i]) != 0) {
            seen++;
        }
        if (seen == MOST_NAMES_LISTED) {
            return scratch_format(call, "%s and more", joined);
        }
        if (seen == listed_count) {
            joined = scratch_format(call, "%s%s%.80s", joined, seen ? ", " : "", names[i]);
            listed[listed_count++] = names[i];
        }
    }
    return joined;
}

const char *next_listed(mane_call *call, const char **rest, const char *separators) {
    const char *item = *rest + strspn(*rest, ", ");
    size_t length = strcspn(item, separators);
    *rest = item + length;
    while (length > 0 && item[length - 1] == ' ') {
        length--;
    }
    return length ? scratch_format(call, "%.*s", (int)length, item) : NULL;
}

numbered number_name(const char *prefix, size_t number) {
    numbered item;
    snprintf(item.name, sizeof item.name, "%s%zu", prefix, number);
    return item;
}

bool has_extension(const char *path, const char *extensions) {
    const char *own = strrchr(path, '.');
    for (const char *at = extensions; own && (at = strchr(at, '.')); at++) {
        size_t i = 0; /* strcasecmp would follow the locale */
        while (own[i] && (own[i] >= 'A' && own[i] <= 'Z' ? own[i] - 'A' + 'a' : own[i]) == at[i]) {
            i++;
        }
        if (!own[i] && (!at[i] || at[i] == ' ')) {
            return true;
        }
    }
    return false;
}
