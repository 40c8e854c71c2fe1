#include "serve/requests.h"

#include "alloc.h"
#include "json_tree.h"

#include <math.h>
#include <string.h>

/* Of a message without a graph's text. Many of these may be waiting. */
enum { LARGEST_QUESTION = 1 << 16 };

typedef struct form {
    bool (*fits)(const cJSON *item);
    const char *description;
} form;

static bool is_text(const cJSON *item) {
    return cJSON_IsString(item);
}

static bool is_flag(const cJSON *item) {
    return cJSON_IsBool(item);
}

static bool is_list(const cJSON *item) {
    return cJSON_IsArray(item);
}

static bool is_number(const cJSON *item) {
    return cJSON_IsNumber(item) && isfinite(item->valuedouble);
}

static bool is_frame(const cJSON *item) {
    return is_number(item) && fabs(item->valuedouble) <= 1e6;
}

static bool is_share(const cJSON *item) {
    return is_number(item) && item->valuedouble > 0 && item->valuedouble <= 1;
}

static bool is_range(const cJSON *item) {
    return cJSON_IsArray(item) && cJSON_GetArraySize(item) == 2 && is_frame(item->child) &&
           is_frame(item->child->next) &&
           item->child->valuedouble <= item->child->next->valuedouble;
}

static bool is_names(const cJSON *item) {
    bool fits = cJSON_IsArray(item) && cJSON_GetArraySize(item) <= MOST_OUTPUTS;
    for (const cJSON *each = fits ? item->child : NULL; each; each = each->next) {
        fits &= is_text(each);
    }
    return fits;
}

static bool is_object(const cJSON *item) {
    return cJSON_IsObject(item);
}

static bool is_place(const cJSON *item) {
    bool fits = cJSON_IsArray(item) && cJSON_GetArraySize(item) == 3;
    for (const cJSON *each = fits ? item->child : NULL; each; each = each->next) {
        fits &= is_number(each) && fabs(each->valuedouble) <= 1e9;
    }
    return fits;
}

static bool is_hand(const cJSON *item) {
    return is_object(item) && is_place(member(item, "from")) && is_place(member(item, "to")) &&
           is_number(member(item, "radius"));
}

static const form object = {is_object, "an object"},
                  hand = {is_hand, "an object with the places `from` and `to`, and a `radius`"};
static const form text = {is_text, "a string"}, flag = {is_flag, "true or false"},
                  number = {is_number, "a number"}, list = {is_list, "an array"},
                  frame = {is_frame, "a frame, within a million of 0"},
                  share = {is_share, "above 0 and at most 1"}, range = {is_range, "[first, last]"},
                  names = {is_names, "an array of up to 256 strings"};

static const struct field {
    const char *type, *name;
    const form *form;
    bool optional;
} fields[] = {{"edit", "revision", &number, false},    {"edit", "text", &text, true},
              {"view", "outputs", &names, false},      {"view", "frame", &frame, false},
              {"view", "density", &share, true},       {"view", "attributes", &names, true},
              {"view", "max_points", &number, true},   {"view", "live", &flag, true},
              {"digest", "output", &text, false},      {"digest", "frame", &frame, false},
              {"run", "nodes", &names, true},          {"run", "frames", &range, true},
              {"save", "text", &text, false},          {"save", "base", &text, false},
              {"cancel", "id", &number, true},         {"edit", "base", &text, true},
              {"edit", "conflicts", &list, true},      {"start_run", "nodes", &names, true},
              {"start_run", "frames", &range, true},   {"stop_run", "id", &number, true},
              {"list", "folder", &text, false},        {"presets", "id", &number, true},
              {"create_preset", "name", &text, false}, {"create_preset", "text", &text, false},

              {"view", "hand", &hand, true},           {"view", "stroke_density", &share, true},
              {"stroke", "node", &text, false},        {"stroke", "frame", &frame, false},
              {"stroke", "path", &text, false},        {"stroke", "stroke", &object, false},
              {"drop_stroke", "id", &number, true}};

/* cJSON would end the string there. */
static bool holds_zero(const char *bytes) {
    for (const char *at = strchr(bytes, '\\'); at && at[1]; at = strchr(at + 2, '\\')) {
        if (strncmp(at + 1, "u0000", strlen("u0000")) == 0) {
            return true;
        }
    }
    return false;
}

char *read_request(const char *bytes, size_t size, cJSON **request) {
    *request = parse_plain_json(bytes, size, NULL);
    const char *type = cJSON_IsObject(*request) ? text_member(*request, "type") : NULL;
    if (!type) {
        return string_format("a message is a JSON object with a \"type\"");
    }
    if (strlen(bytes) != size || holds_zero(bytes)) {
        return string_format("a string cannot hold \\u0000");
    }
    bool known = false;
    for (const struct field *each = fields; each < fields + MANE_COUNT(fields); each++) {
        if (strcmp(each->type, type) != 0) {
            continue;
        }
        known = true;
        if (cJSON_IsNull(member(*request, each->name))) {
            cJSON_DeleteItemFromObjectCaseSensitive(*request, each->name);
        }
        const cJSON *item = member(*request, each->name);
        if (item ? !each->form->fits(item) : !each->optional) {
            return string_format("\"%s\" of `%s` must be %s", each->name, type,
                                 each->form->description);
        }
    }
    if (!known) {
        return string_format("there is no message of the type \"%.60s\"", type);
    }
    bool has_text = strcmp(type, "edit") == 0 || strcmp(type, "save") == 0 ||
                    strcmp(type, "create_preset") == 0;
    return has_text || size <= LARGEST_QUESTION
               ? NULL
               : string_format("`%s` may have at most %d bytes", type, LARGEST_QUESTION);
}
