/* From a graph's JSON to a parameter's value. */
#include "json_tree.h"
#include "nearest.h"
#include "param/formula.h"
#include "util/number_text.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct parser {
    arena *memory;
    const mane_param *param;
    problems *found;
    const param_scope *scope; /* or NULL */
} parser;

static bool parse_number(const parser *in, const cJSON *item, double *number) {
    bool whole = in->param->kind == MANE_INT;
    if (!cJSON_IsNumber(item) || (whole && item->valuedouble != floor(item->valuedouble))) {
        return json_mismatch(in->found, item, whole ? "a whole number" : "a number");
    }
    *number = item->valuedouble + 0.0;
    if (in->scope && in->param->kind != MANE_RAMP) {
        *number = convert_length(*number, length_power(in->param), in->scope->units_per_cm,
                                 in->scope->scene->units_per_cm);
    }
    char *fault = number_fault(in->param, *number);
    bool sound = !fault || problem_at(in->found, json_line(item), "%s", fault);
    free(fault);
    return sound;
}

/* An override such as .5 is no JSON, and so has become a string. NULL for any other item. */
static cJSON *typed_number(const mane_param *param, const cJSON *item) {
    bool numeric = param->kind == MANE_INT || param->kind == MANE_FLOAT || param->kind == MANE_VEC3;
    if (!numeric || !cJSON_IsString(item) || json_line(item) != LINE_OF_OVERRIDE) {
        return NULL;
    }
    char *spelt = json_respell_numbers(item->valuestring);
    json_error ignored;
    cJSON *number =
        strcmp(spelt, item->valuestring) != 0 ? parse_commented_json(spelt, false, &ignored) : NULL;
    free(spelt);
    if (!cJSON_IsNumber(number)) {
        cJSON_Delete(number);
        return NULL;
    }
    return number;
}

static bool is_array_of(const cJSON *item, int size) {
    return cJSON_IsArray(item) && cJSON_GetArraySize(item) == size;
}

static bool parse_numbers(const parser *in, const cJSON *item, double numbers[3]) {
    if (in->param->kind == MANE_BOOL) {
        numbers[0] = cJSON_IsTrue(item);
        return cJSON_IsBool(item) || json_mismatch(in->found, item, "true or false");
    }
    if (in->param->kind != MANE_VEC3) {
        return parse_number(in, item, &numbers[0]);
    }
    bool uniform = in->param->flags & MANE_PARAM_UNIFORM;
    if (!is_array_of(item, 3) && !(uniform && cJSON_IsNumber(item))) {
        return json_mismatch(in->found, item, uniform ? "a number or [x, y, z]" : "[x, y, z]");
    }
    for (int axis = 0; axis < 3; axis++) {
        if (!parse_number(in, item->child ? cJSON_GetArrayItem(item, axis) : item,
                          &numbers[axis])) {
            return false;
        }
    }
    return true;
}

/* Ignoring case, spaces and underscores. */
static bool names_choice(const char *given, const char *choice, size_t length) {
    const char *end = choice + length;
    for (;; given++, choice++) {
        given += strspn(given, " _");
        choice += strspn(choice, " _");
        if (!*given || choice == end) {
            return !*given && choice == end;
        }
        if (tolower((unsigned char)*given) != tolower((unsigned char)*choice)) {
            return false;
        }
    }
}

static bool parse_choice(const parser *in, const cJSON *item, const char *choices,
                         param_value *value) {
    if (!cJSON_IsString(item)) {
        char *wanted = string_format("one of %s", choices);
        json_mismatch(in->found, item, wanted);
        free(wanted);
        return false;
    }
    const char *rest = choices;
    for (int index = 0; rest; index++) {
        const char *choice = rest;
        size_t length = next_choice(&rest);
        if (names_choice(item->valuestring, choice, length)) {
            value->numbers[0] = index;
            value->string = memcpy(arena_alloc(in->memory, length + 1, 1), choice, length);
            return true;
        }
    }
    nearest_name search = {.wrong = item->valuestring};
    nearest_offer_choices(&search, choices);
    return problem_at(in->found, json_line(item), "must be one of %s, not \"%s\"%s", choices,
                      item->valuestring, nearest_advice(&search));
}

/* An entry [position, value] of a ramp or of keys. */
typedef struct entry {
    double position;
    size_t order;
    const cJSON *value;
} entry;

static int by_position(const void *left, const void *right) {
    const entry *a = left;
    const entry *b = right;
    if (a->position != b->position) {
        return a->position < b->position ? -1 : 1;
    }
    return a->order < b->order ? -1 : 1;
}

/* The entries in order, or NULL. `form` describes the whole array. */
static const entry *sort_entries(const parser *in, const cJSON *item, const char *form,
                                 size_t *count) {
    if (!cJSON_IsArray(item) || !item->child) {
        json_mismatch(in->found, item, form);
        return NULL;
    }
    entry *entries = arena_new(in->memory, entry, (size_t)cJSON_GetArraySize(item));
    *count = 0;
    for (const cJSON *pair = item->child; pair; pair = pair->next, ++*count) {
        if (!is_array_of(pair, 2) || !cJSON_IsNumber(pair->child) ||
            !(fabs(pair->child->valuedouble) <= FLT_MAX)) {
            problem_at(in->found, json_line(pair), "must be %s, but entry %zu is no such pair",
                       form, *count + 1);
            return NULL;
        }
        entries[*count] = (entry){pair->child->valuedouble, *count, pair->child->next};
    }
    qsort(entries, *count, sizeof *entries, by_position);
    return entries;
}

static bool parse_ramp(const parser *in, const cJSON *item, param_value *value) {
    size_t count = 0;
    const entry *entries = sort_entries(in, item, "a ramp [[u, value], ...]", &count);
    if (!entries) {
        return false;
    }
    float(*points)[2] = arena_alloc(in->memory, count, sizeof *points);
    for (size_t i = 0; i < count; i++) {
        double number = 0;
        if (entries[i].position < 0 || entries[i].position > 1) {
            return problem_at(in->found, json_line(entries[i].value),
                              "is out of range: u is %.15g, and must be from 0 to 1",
                              entries[i].position);
        }
        if (!parse_number(in, entries[i].value, &number)) {
            return false;
        }
        points[i][0] = (float)entries[i].position;
        points[i][1] = (float)number;
    }
    value->ramp = (mane_ramp){(const float(*)[2])points, count};
    return true;
}

static bool parse_keys(const parser *in, const cJSON *item, param_value *value) {
    size_t count = 0;
    const entry *entries = sort_entries(in, item, "keyed as [[frame, value], ...]", &count);
    if (!entries) {
        return false;
    }
    keyframe *keys = arena_new(in->memory, keyframe, count);
    for (size_t i = 0; i < count; i++) {
        keys[i].frame = entries[i].position;
        if (i > 0 && keys[i].frame == keys[i - 1].frame) {
            return problem_at(in->found, json_line(entries[i].value), "has two keys at frame %.15g",
                              keys[i].frame);
        }
        if (!parse_numbers(in, entries[i].value, keys[i].numbers)) {
            return false;
        }
    }
    memcpy(value->numbers, keys[0].numbers, sizeof value->numbers);
    value->keys = count > 1 ? keys : NULL;
    value->key_count = count;
    return true;
}

static bool parse_keyed(const parser *in, const cJSON *item, param_value *value) {
    if (in->param->kind > MANE_VEC3 || in->param->flags & MANE_PARAM_CONSTANT) {
        return problem_at(in->found, json_line(item), "cannot be keyed; give a plain %s",
                          mane_kind_name(in->param->kind));
    }
    json_check_keys(in->found, item, "keys|interpolation");
    const cJSON *rule = json_get(item, "interpolation");
    param_value chosen = {0};
    bool rule_known = !rule || parse_choice(in, rule, "linear|smooth|step", &chosen);
    value->between_keys = (interpolation)chosen.numbers[0];
    const cJSON *keys = json_get(item, "keys");
    if (!keys) {
        return problem_at(in->found, json_line(item), "needs \"keys\": [[frame, value], ...]");
    }
    return parse_keys(in, keys, value) && rule_known;
}

static bool expand_variables(const parser *in, const cJSON *item, text *path) {
    const char *rest = item->valuestring;
    for (const char *start = strstr(rest, "${"); start; start = strstr(rest, "${")) {
        size_t length = strcspn(start + 2, "}");
        if (!start[2 + length]) {
            return problem_at(in->found, json_line(item), "has a `${` without its `}`");
        }
        char *name = memcpy(arena_alloc(in->memory, length + 1, 1), start + 2, length);
        const char *setting = getenv(name);
        if (!setting) {
            return problem_at(in->found, json_line(item),
                              "uses the environment variable %s, which is not set", name);
        }
        text_add_bytes(path, rest, (size_t)(start - rest));
        text_add(path, setting);
        rest = start + length + 3;
    }
    text_add(path, rest);
    return true;
}

bool param_check_variables(guard host, const cJSON *item, problems *found) {
    const char *rest = cJSON_IsString(item) ? item->valuestring : "";
    char *refusal = NULL;
    while (!refusal && (rest = strstr(rest, "${"))) {
        rest += 2;
        char *name = string_format("%.*s", (int)strcspn(rest, "}"), rest);
        refusal = guard_refusal(host, MANE_ACCESS_VARIABLE, name);
        rest += strlen(name);
        free(name);
    }
    return report_refusal(found, json_line(item), refusal);
}

static bool parse_string(const parser *in, const cJSON *item, param_value *value) {
    if (!cJSON_IsString(item)) {
        return json_mismatch(in->found, item, "a string");
    }
    if (in->param->kind != MANE_PATH) {
        value->string = arena_string(in->memory, item->valuestring);
        return true;
    }
    text path = {0};
    bool expanded = expand_variables(in, item, &path);
    value->string = arena_string(in->memory, expanded ? path.chars : "");
    value->is_sequence = strstr(value->string, "####") != NULL;
    value->is_output = in->param->flags & MANE_PARAM_OUTPUT;
    free(path.chars);
    bool missing = expanded && !value->string[0] && in->param->flags & MANE_PARAM_REQUIRED;
    return missing ? problem_at(in->found, json_line(item), "is empty; give a file's path")
                   : expanded;
}

/* cJSON would print numbers lossily, so they are replaced with their exact text. */
static bool prepare_to_print(const parser *in, cJSON *item) {
    if (cJSON_IsObject(item)) {
        json_check_duplicates(in->found, item, "key");
    } else if (cJSON_IsNumber(item)) {
        if (!isfinite(item->valuedouble)) {
            return problem_at(in->found, json_line(item), "holds a number that is out of range");
        }
        char digits[MANE_NUMBER_TEXT_SIZE + 1];
        *format_double(digits, item->valuedouble) = '\0';
        item->type = cJSON_Raw;
        item->valuestring = alloc_string(digits);
    }
    bool sound = true;
    for (cJSON *child = item->child; child; child = child->next) {
        sound &= prepare_to_print(in, child);
    }
    return sound;
}

static bool parse_json(const parser *in, const cJSON *item, param_value *value) {
    cJSON *copy = cJSON_Duplicate(item, true);
    char *compact = copy && prepare_to_print(in, copy) ? cJSON_PrintUnformatted(copy) : NULL;
    value->string = arena_string(in->memory, compact ? compact : "");
    cJSON_free(compact);
    cJSON_Delete(copy);
    return value->string[0] != '\0';
}

static param_value unset_value(void) {
    static const float flat[1][2] = {{0, 0}};
    return (param_value){.string = "", .ramp = {flat, 1}};
}

bool param_parse_in(const param_scope *scope, arena *memory, const mane_param *param,
                    const cJSON *item, param_value *value, problems *found) {
    parser in = {memory, param, found, scope};
    *value = unset_value();
    value->is_set = true;
    found->subject = param->name;
    bool parsed = false;
    if (param->kind == MANE_JSON) {
        parsed = parse_json(&in, item, value);
    } else if (scope && json_get(item, "expr")) {
        parsed = formula_parse(memory, param, item, scope, value, found);
    } else if (cJSON_IsObject(item)) {
        parsed = parse_keyed(&in, item, value);
    } else if (param->kind <= MANE_VEC3) {
        cJSON *typed = typed_number(param, item);
        parsed = parse_numbers(&in, typed ? typed : item, value->numbers);
        cJSON_Delete(typed);
    } else if (param->kind == MANE_ENUM) {
        parsed = parse_choice(&in, item, param->choices, value);
    } else if (param->kind == MANE_RAMP) {
        parsed = parse_ramp(&in, item, value);
    } else {
        parsed = parse_string(&in, item, value);
    }
    found->subject = NULL;
    return parsed;
}

bool param_parse(arena *memory, const mane_param *param, const cJSON *item, param_value *value,
                 problems *found) {
    return param_parse_in(NULL, memory, param, item, value, found);
}

bool param_parse_default(arena *memory, const mane_param *param, param_value *value,
                         text *why_not) {
    *value = unset_value();
    if (!param->default_json) {
        return true;
    }
    problems found = {0};
    cJSON *item = json_parse_utf8(param->default_json, false, &found);
    if (item) {
        param_parse(memory, param, item, value, &found);
    }
    cJSON_Delete(item);
    if (found.count == 0) {
        return true;
    }
    text_addf(why_not, "the default of \"%s\" is wrong: ", param->name);
    problems_drain(&found, why_not);
    return false;
}
