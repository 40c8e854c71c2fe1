/* A value as one line of JSON. Floats always have a point or an exponent and integers never do,
 * so that a reader can tell an attribute's type. */
#include "scalar_text.h"
#include "util/number_text.h"
#include "value/value.h"

#include <stdio.h>

typedef struct line_writer {
    mane_write_fn *write;
    void *user;
    bool failed;
    size_t used;
    char chars[1 << 15];
} line_writer;

static void flush(line_writer *out) {
    out->failed = out->failed || !out->write(out->user, out->chars, out->used);
    out->used = 0;
}

/* Room for a number and a little punctuation. */
static char *make_room(line_writer *out) {
    if (out->used + MANE_NUMBER_TEXT_SIZE + 8 > sizeof out->chars) {
        flush(out);
    }
    return out->chars + out->used;
}

/* For punctuation and keywords only. */
static void put(line_writer *out, const char *chars) {
    char *end = make_room(out);
    while (*chars) {
        *end++ = *chars++;
    }
    out->used = (size_t)(end - out->chars);
}

static void put_string(line_writer *out, const char *string) {
    put(out, "\"");
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        const char *form = *c < ' ' ? "\\u%04x" : *c == '"' || *c == '\\' ? "\\%c" : "%c";
        char *start = make_room(out);
        out->used += (size_t)snprintf(start, MANE_NUMBER_TEXT_SIZE, form, *c);
    }
    put(out, "\"");
}

/* Makes the text of a float a JSON float. JSON has no NaN or infinity: they become null. */
static char *as_json_float(char *start, char *end) {
    if (end[-1] > '9') {
        return mempcpy(start, "null", 4);
    }
    for (const char *c = start; c < end; c++) {
        if (*c == '.' || *c == 'e') {
            return end;
        }
    }
    return mempcpy(end, ".0", 2);
}

static char *format_json_number(char *out, const mane_array *view, size_t index) {
    static const mane_text_service floats = {.format_float = format_float,
                                             .format_double = format_double};
    char *end = format_scalar(&floats, out, view, index);
    return view->scalar == MANE_F32 || view->scalar == MANE_F64 ? as_json_float(out, end) : end;
}

static void put_attribute(line_writer *out, const mane_attribute *attribute) {
    const mane_array *view = attribute->array;
    bool nested = view->components > 1;
    put_string(out, attribute->name);
    put(out, nested && view->count ? ": [[" : ": [");
    for (size_t i = 0; i < view->count && !out->failed; i++) {
        for (size_t c = 0; c < view->components; c++) {
            put(out, c ? "," : !i ? "" : nested ? "],[" : ",");
            char *end = format_json_number(make_room(out), view, i * view->components + c);
            out->used = (size_t)(end - out->chars);
        }
    }
    put(out, nested && view->count ? "]]" : "]");
}

/* Domain names are interned, so they compare as pointers. */
static bool is_first_of_domain(const mane_value *value, size_t index) {
    for (size_t i = 0; i < index; i++) {
        if (value->attributes.items[i].domain == value->attributes.items[index].domain) {
            return false;
        }
    }
    return true;
}

static void put_domain(line_writer *out, const mane_value *value, size_t first) {
    const char *domain = value->attributes.items[first].domain;
    put(out, ", ");
    put_string(out, domain);
    for (size_t i = first; i < value->attributes.count; i++) {
        if (value->attributes.items[i].domain == domain) {
            put(out, i == first ? ": {" : ", ");
            put_attribute(out, &value->attributes.items[i]);
        }
    }
    put(out, "}");
}

bool mane_value_dump(const mane_value *value, double frame, mane_write_fn *write, void *user) {
    line_writer out = {.write = write, .user = user};
    put(&out, "{\"frame\": ");
    out.used = (size_t)(format_double(make_room(&out), frame) - out.chars);
    put(&out, ", \"type\": ");
    put_string(&out, mane_value_type(value));
    for (size_t i = 0; i < value->attributes.count; i++) {
        if (value->attributes.items[i].domain[0] == '\0') {
            put(&out, ", ");
            put_attribute(&out, &value->attributes.items[i]);
        }
    }
    for (size_t i = 0; i < value->attributes.count; i++) {
        if (value->attributes.items[i].domain[0] != '\0' && is_first_of_domain(value, i)) {
            put_domain(&out, value, i);
        }
    }
    put(&out, "}\n");
    flush(&out);
    return !out.failed;
}
