/* Reads the lines that `mane dump` prints.
 *
 * This is a streaming parser, apart from base/json_tree.h, because a line may hold millions of
 * numbers. For 200,000 points, building cJSON's tree alone takes 1.6 times as long as this whole
 * reader, and three times the memory. A tree's doubles would also lose 64-bit integers, and the
 * difference between 1 and 1.0 that gives an attribute its type.
 *
 * Each array is parsed twice: to learn its shape and type, and then straight into its place.
 * Comments and trailing commas are allowed, as in a graph. */
#include "read/objects.h"
#include "read/read.h"
#include "read/text.h"
#include "unicode.h"
#include "values/named_sets.h"

enum { FLOAT_DIGITS = 9 };

typedef struct parser {
    source *file;
    const char *text, *at;
} parser;

static bool fail_here(const parser *json, const char *cause) {
    return fail_source(json->file, "line %zu: %s", line_number(json->text, json->at), cause);
}

static bool fail_expecting(const parser *json, const char *what) {
    int shown = (int)strcspn(json->at, "\r\n");
    const char *found =
        *json->at ? scratch_format(json->file->call, "`%.*s`", shown < 20 ? shown : 20, json->at)
                  : "the end of the file";
    return fail_here(json, scratch_format(json->file->call, "expected %s, found %s", what, found));
}

/* Skips to the next token and returns its first character. */
static char peek(parser *json) {
    for (;;) {
        const char *at = json->at;
        const char *end;
        if (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t') {
            json->at++;
        } else if (at[0] == '/' && at[1] == '/') {
            json->at += strcspn(at, "\r\n");
        } else if (at[0] == '/' && at[1] == '*' && (end = strstr(at + 2, "*/"))) {
            json->at = end + 2;
        } else {
            return *at;
        }
    }
}

static bool accept(parser *json, char token) {
    bool found = peek(json) == token;
    json->at += found;
    return found;
}

static bool accept_word(parser *json, const char *word) {
    bool found = strncmp(json->at, word, strlen(word)) == 0;
    json->at += found ? strlen(word) : 0;
    return found;
}

/* After an item: a comma, or the closing bracket, which is left for the caller's loop. */
static bool end_item(parser *json, char closing) {
    return accept(json, ',') || *json->at == closing ||
           fail_expecting(json, closing == ']' ? "`,` or `]`" : "`,` or `}`");
}

/* Reads the digits of a \u escape as one big-endian UTF-16 code unit. */
static bool scan_hex(parser *json, uint8_t unit[2]) {
    for (int i = 0; i < 4; i++, json->at++) {
        if (hex_digit(*json->at) < 0) {
            return fail_expecting(json, "four hexadecimal digits");
        }
        unit[i / 2] = (uint8_t)(unit[i / 2] << 4 | hex_digit(*json->at));
    }
    return true;
}

static char *unescape(parser *json, char *to) {
    static const char escapes[] = "\"\\/bfnrt";
    const char *escape = *json->at ? strchr(escapes, *json->at) : NULL;
    if (escape) {
        json->at++;
        *to = "\"\\/\b\f\n\r\t"[escape - escapes];
        return to + 1;
    }
    uint8_t units[4] = {0};
    if (!(accept_word(json, "u") ? scan_hex(json, units) : fail_expecting(json, "an escape"))) {
        return NULL;
    }
    bool is_pair = (units[0] & 0xfc) == 0xd8 && accept_word(json, "\\u");
    if (is_pair && !scan_hex(json, units + 2)) {
        return NULL;
    }
    return to + to_utf8(to, (const char *)units, is_pair ? 4 : 2, UTF_16BE, '?');
}

static const char *closing_quote(const char *at) {
    while (*at && *at != '"') {
        at += at[0] == '\\' && at[1] ? 2 : 1;
    }
    return at;
}

static const char *parse_string(parser *json) {
    const char *end = peek(json) == '"' ? closing_quote(json->at + 1) : "";
    if (!*end) {
        fail_expecting(json, "a name in double quotes");
        return NULL;
    }
    char *string = mane_scratch(json->file->call, (size_t)(end - json->at++), 1);
    char *to = string;
    while (to && json->at < end) {
        if (accept_word(json, "\\")) {
            to = unescape(json, to);
        } else {
            *to++ = *json->at++;
        }
    }
    if (!to) {
        return NULL;
    }
    *to = '\0';
    json->at++;
    return string;
}

static const char *parse_key(parser *json) {
    const char *key = parse_string(json);
    return key && (accept(json, ':') || fail_expecting(json, "`:`")) ? key : NULL;
}

/* Passes over one value without judging it. */
static void skip_value(parser *json) {
    size_t depth = 0;
    do {
        char next = peek(json);
        if (next == '"') {
            json->at = closing_quote(json->at + 1);
        } else if (next == '[' || next == '{') {
            depth++;
        } else if ((next == ']' || next == '}') && depth > 0) {
            depth--;
        } else if (next) {
            json->at += strcspn(json->at + 1, depth > 0 ? "\"/[]{}" : ",]} \t\r\n/");
        }
        json->at += *json->at != '\0';
    } while (depth > 0 && *json->at);
}

/* ---- Arrays ---------------------------------------------------------------------------------- */

typedef struct array_walk {
    size_t count, numbers, components;
    bool fractions, beyond_float, beyond_int;
    void *to; /* NULL on the first walk */
    mane_scalar scalar;
} array_walk;

static bool parse_number(parser *json, decimal *number) {
    peek(json);
    const char *end = scan_decimal(json->at, number);
    if (end) {
        json->at = end;
    } else if (accept_word(json, "null")) {
        *number = (decimal){.special = NAN};
    } else if (accept_word(json, "true")) {
        *number = (decimal){.digits = 1, .plain = true};
    } else if (accept_word(json, "false")) {
        *number = (decimal){.plain = true};
    } else {
        return fail_expecting(json, "a number");
    }
    return true;
}

static bool take_number(parser *json, array_walk *walk) {
    decimal number;
    int64_t integer = 0;
    if (!parse_number(json, &number)) {
        return false;
    }
    size_t index = walk->numbers++;
    if (!walk->to) {
        bool whole = number.plain && decimal_to_integer(&number, &integer);
        walk->fractions |= !whole;
        walk->beyond_int |= integer != (int32_t)integer;
        walk->beyond_float |= number.digit_count > FLOAT_DIGITS &&
                              (double)decimal_to_float(&number) != decimal_to_double(&number) &&
                              number.digits % 10 != 0;
    } else if (walk->scalar == MANE_F32) {
        ((float *)walk->to)[index] = decimal_to_float(&number);
    } else if (walk->scalar == MANE_F64) {
        ((double *)walk->to)[index] = decimal_to_double(&number);
    } else if (walk->scalar == MANE_U8) {
        if (!decimal_to_integer(&number, &integer) || integer != (uint8_t)integer) {
            return fail_here(json, "images and joints' names are whole numbers from 0 to 255");
        }
        ((uint8_t *)walk->to)[index] = (uint8_t)integer;
    } else if (!decimal_to_integer(&number, &integer) ||
               (walk->scalar == MANE_I32 && integer != (int32_t)integer)) {
        return fail_here(json, "offsets, vertices, ids and parts are whole numbers below 2^31");
    } else if (walk->scalar == MANE_I32) {
        ((int32_t *)walk->to)[index] = (int32_t)integer;
    } else {
        ((int64_t *)walk->to)[index] = integer;
    }
    return true;
}

static bool walk_element(parser *json, array_walk *walk) {
    if (!accept(json, '[')) {
        return take_number(json, walk);
    }
    do {
        if (!take_number(json, walk) || !end_item(json, ']')) {
            return false;
        }
    } while (!accept(json, ']'));
    return true;
}

static bool walk_array(parser *json, const char *name, array_walk *walk) {
    if (!accept(json, '[')) {
        return fail_expecting(json, "an array of numbers");
    }
    while (!accept(json, ']')) {
        size_t before = walk->numbers;
        if (!walk_element(json, walk) || !end_item(json, ']')) {
            return false;
        }
        walk->components = walk->count++ == 0 ? walk->numbers : walk->components;
        if (walk->numbers - before != walk->components) {
            return fail_here(json, scratch_format(json->file->call,
                                                  "element %zu of `%s` has %zu numbers, and those "
                                                  "before it %zu",
                                                  walk->count - 1, name, walk->numbers - before,
                                                  walk->components));
        }
    }
    return true;
}

static bool holds_bytes(const char *domain, const char *name) {
    return !*domain &&
           (after_prefix(name, IMAGE_PREFIX) || after_prefix(name, NORMAL_IMAGE_PREFIX) ||
            after_prefix(name, DEPTH_IMAGE_PREFIX) || after_prefix(name, JOINT_PARENT_PREFIX));
}

static bool parse_array(parser *json, mane_value *value, const char *domain, const char *name) {
    mane_call *call = json->file->call;
    if (mane_get(call, value, domain, name)) {
        return fail_here(json, scratch_format(call, "`%s` is given twice", name));
    }
    parser again = *json;
    array_walk shape = {.components = 1};
    if (!walk_array(json, name, &shape)) {
        return false;
    }
    const known_attribute *known = find_known_attribute(domain, name);
    size_t components = known ? known->components : shape.components;
    if (known && shape.numbers != shape.count * components && strcmp(name, "matrix") != 0) {
        return fail_here(&again, scratch_format(call, "each element of `%s` must be %s", name,
                                                components == 1   ? "one number"
                                                : components == 2 ? "two numbers"
                                                : components == 3 ? "three numbers"
                                                                  : "four numbers"));
    }
    array_walk fill = {.scalar = known                       ? known->scalar
                                 : holds_bytes(domain, name) ? MANE_U8
                                 : !shape.fractions   ? (shape.beyond_int ? MANE_I64 : MANE_I32)
                                 : shape.beyond_float ? MANE_F64
                                                      : MANE_F32};
    fill.to = mane_add(call, value, domain, name, fill.scalar, (uint32_t)components,
                       known && components == 1 ? shape.numbers : shape.count);
    return fill.to && walk_array(&again, name, &fill);
}

/* ---- Lines ----------------------------------------------------------------------------------- */

static bool parse_domain(parser *json, mane_value *value, const char *domain) {
    while (!accept(json, '}')) {
        const char *name = parse_key(json);
        if (!name || !parse_array(json, value, domain, name) || !end_item(json, '}')) {
            return false;
        }
    }
    return true;
}

static bool parse_type(parser *json) {
    const char *type = parse_string(json);
    const char *wanted = json->file->wants_mesh ? MANE_MESH : MANE_CURVES;
    if (!type || strcmp(type, wanted) == 0) {
        return type != NULL;
    }
    mane_call *call = json->file->call;
    bool readable = strcmp(type, MANE_MESH) == 0 || strcmp(type, MANE_CURVES) == 0;
    return fail_here(
        json, readable ? scratch_format(call, "the type is %s, so use read_%s", type, type)
                       : scratch_format(call, "the type is '%s', and must be '%s'", type, wanted));
}

static bool parse_member(parser *json, mane_value *value, const char *key, double *frame) {
    decimal number;
    if (strcmp(key, "type") == 0) {
        return parse_type(json);
    }
    if (strcmp(key, "frame") == 0) {
        return parse_number(json, &number) && (isfinite(*frame = decimal_to_double(&number)) ||
                                               fail_here(json, "`frame` must be a finite number"));
    }
    if (accept(json, '{')) {
        return parse_domain(json, value, key);
    }
    if (*json->at == '[') {
        return parse_array(json, value, MANE_WHOLE, key);
    }
    skip_value(json); /* a note */
    return true;
}

static mane_value *parse_line(parser *json, double *frame) {
    mane_value *value = create_wanted(json->file);
    if (!value || !(accept(json, '{') || fail_expecting(json, "`{`, as `mane dump` prints"))) {
        return NULL;
    }
    bool typed = false;
    while (!accept(json, '}')) {
        const char *key = parse_key(json);
        if (!key || !parse_member(json, value, key, frame) || !end_item(json, '}')) {
            return NULL;
        }
        typed |= strcmp(key, "type") == 0;
    }
    return (typed || fail_here(json, "`type` is missing")) && check_geometry(json->file, value)
               ? value
               : NULL;
}

/* The arrays of `from` in `to`. Lines are kept as records, which may hold a NaN until it is mended.
 */
static const mane_value *retyped(mane_call *call, const mane_value *from, mane_value *to) {
    const mane_attribute *each;
    for (size_t a = 0; to && (each = mane_attribute_at(call, from, a)); a++) {
        if (!mane_share(call, to, each->domain, each->name, each->array)) {
            return NULL;
        }
    }
    return to;
}

static const mane_value *line_at(const source *file, const mane_value *lines, size_t index) {
    return retyped(file->call, mane_referred(file->call, lines, number_name("", index).name),
                   create_wanted(file));
}

/* A record that refers to each line by its number, and lists their frames. */
static const mane_value *parse_json(source *file) {
    mane_call *call = file->call;
    parser json = {.file = file, .text = read_text(file)};
    mane_value *lines = mane_create(call, MANE_RECORD);
    if (!(json.at = json.text) || (*file->object && !fail_no_object(file))) {
        return NULL;
    }
    list frames = {0};
    double previous = call->scene->first_frame - 1;
    do {
        double frame = previous + 1;
        const mane_value *line = parse_line(&json, &frame);
        if (line && frames.count > 0 && frame <= previous) {
            fail_here(&json, "the frames must rise from line to line");
            return NULL;
        }
        line = line ? retyped(call, line, mane_create(call, MANE_RECORD)) : NULL;
        if (!line || !mane_refer(call, lines, number_name("", frames.count).name, line) ||
            !list_append(call, &frames, &frame, 1, sizeof frame)) {
            return NULL;
        }
        previous = frame;
    } while (peek(&json));
    return add_copy(call, lines, MANE_WHOLE, "frames", MANE_F64, 1, frames.items, frames.count)
               ? lines
               : NULL;
}

/* Passes over a value, and takes its `frame` if it has one. */
static bool skim_line(parser *json, double *frame) {
    if (!accept(json, '{')) {
        return fail_expecting(json, "`{`, as `mane dump` prints");
    }
    while (!accept(json, '}')) {
        const char *key = parse_key(json);
        if (key && strcmp(key, "frame") != 0) {
            skip_value(json);
        } else if (!key || !parse_member(json, NULL, key, frame)) {
            return false;
        }
        if (!end_item(json, '}')) {
            return false;
        }
    }
    return true;
}

static bool survey_json(source *file, bool *animated) {
    parser json = {.file = file, .text = read_text(file)};
    if (!(json.at = json.text)) {
        return false;
    }
    skip_value(&json);
    *animated = peek(&json) != '\0';
    json.at = json.text;
    double frame = file->call->scene->first_frame;
    for (bool is_first = true; *animated && peek(&json); is_first = false) {
        if (!skim_line(&json, &frame)) {
            return false;
        }
        file->keys.first = is_first ? frame : file->keys.first;
        file->keys.last = frame++;
    }
    return true;
}

static bool read_json(source *file, const mane_value *lines, double frame) {
    mane_call *call = file->call;
    const mane_array *array = mane_get(call, lines, MANE_WHOLE, "frames");
    const double *frames = array->data;
    frame = looped_time(file, frame, frames[0], frames[array->count - 1]);
    key_span span = find_span(frames, array->count, frame);
    const mane_value *line = line_at(file, lines, span.index);
    if (span.blend > 0) {
        line = mane_interpolate(call, line, line_at(file, lines, span.index + 1), span.blend);
    }
    return add_object(file, line, NULL);
}

const reader json_reader = {.extensions = ".json",
                            .has_meshes = true,
                            .has_curves = true,
                            .survey = survey_json,
                            .parse = parse_json,
                            .read = read_json};
