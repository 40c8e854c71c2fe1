#include "param/json.h"

#include "json_tree.h"
#include "nearest.h"
#include "unicode.h"
#include "util/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LINE_OF_OVERRIDE == 0, "the line of items that are not numbered");

cJSON *json_parse_utf8(const char *string, bool numbered, problems *found) {
    json_error error;
    cJSON *root = parse_commented_json(string, numbered, &error);
    if (!root) {
        problem_at(found, error.line, "%s", error.message);
    }
    return root;
}

cJSON *json_parse(const char *bytes, size_t size, bool numbered, problems *found) {
    char *decoded = alloc_resized(NULL, utf8_capacity(size), 1);
    size_t length = to_utf8(decoded, bytes, size, encoding_of(bytes, size), '\0');
    const char *first_invalid = memchr(decoded, '\0', length);
    cJSON *root = NULL;
    if (first_invalid) {
        problem_at(found, (int)line_number(decoded, first_invalid),
                   "this is not UTF-8 or UTF-16 text; save it as UTF-8");
    } else {
        root = json_parse_utf8(decoded, numbered, found);
    }
    free(decoded);
    return root;
}

char *json_respell_numbers(const char *typed) {
    text json = {0};
    text_add(&json, "");
    bool quoted = false;
    for (const char *at = typed; *at; at++) {
        bool after_digit = at > typed && isdigit((unsigned char)at[-1]);
        bool before_digit = isdigit((unsigned char)at[1]);
        bool starts_value = at == typed || strchr("[,: ", at[-1]);
        if (quoted && at[0] == '\\' && at[1]) {
            text_add_bytes(&json, at++, 2);
        } else if (!quoted && at[0] == '.' && after_digit != before_digit) {
            text_add(&json, after_digit ? ".0" : "0.");
        } else if (quoted || at[0] != '+' || !starts_value || !(before_digit || at[1] == '.')) {
            quoted ^= at[0] == '"';
            text_add_bytes(&json, at, 1);
        }
    }
    return json.chars;
}

bool json_mismatch(problems *found, const cJSON *item, const char *wanted) {
    int line = json_line(item);
    if (cJSON_IsString(item)) {
        return problem_at(found, line, "must be %s, not the string \"%.60s\"", wanted,
                          item->valuestring);
    }
    if (cJSON_IsNumber(item)) {
        return problem_at(found, line, "must be %s, not %.15g", wanted, item->valuedouble);
    }
    if (cJSON_IsArray(item)) {
        return problem_at(found, line, "must be %s, not an array of %d", wanted,
                          cJSON_GetArraySize(item));
    }
    const char *word = cJSON_IsNull(item) ? "null" : cJSON_IsTrue(item) ? "true" : "false";
    return problem_at(found, line, "must be %s, not %s", wanted,
                      cJSON_IsObject(item) ? "an object" : word);
}

void json_check_duplicates(problems *found, const cJSON *object, const char *what) {
    table seen = {0};
    for (cJSON *member = object->child; member; member = member->next) {
        const cJSON *first = table_add(&seen, hash_string(member->string), member);
        if (first) {
            problem_at(found, json_line(member), "%sduplicate %s \"%s\" (first on line %d)",
                       found->subject ? "has a " : "", what, member->string, json_line(first));
        }
    }
    table_free(&seen);
}

void json_check_keys(problems *found, const cJSON *object, const char *allowed) {
    json_check_duplicates(found, object, "key");
    for (const cJSON *member = object->child; member; member = member->next) {
        if (!has_choice(allowed, member->string)) {
            nearest_name search = {.wrong = member->string};
            nearest_offer_choices(&search, allowed);
            problem_at(found, json_line(member), "%sunknown key \"%s\"%s",
                       found->subject ? "has an " : "", member->string, nearest_advice(&search));
        }
    }
}
