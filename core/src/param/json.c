/* cJSON builds the tree, but knows no comments, positions or reasons for failing. So a scanner
 * goes first: it checks the syntax, blanks out what cJSON would refuse, and notes each item's line
 * in document order. The lines then go into `valueint`, which cJSON keeps only for old callers. */
#include "param/json.h"

#include "param/encoding.h"
#include "util/nearest.h"
#include "util/table.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 64, LONGEST_NUMBER = 63 /* what cJSON reads */ };

typedef struct scanner {
    char *at;
    int line;
    LIST(int) lines;
    problems *found;
} scanner;

static bool expected(scanner *in, const char *what) {
    if (!*in->at) {
        return problem_at(in->found, in->line, "expected %s, but the text ends here", what);
    }
    size_t shown = strcspn(in->at, "\n");
    for (shown = shown < 24 ? shown : 24; (in->at[shown] & 0xc0) == 0x80;) {
        shown--;
    }
    return problem_at(in->found, in->line, "expected %s at `%.*s`", what, (int)shown, in->at);
}

static void blank_until(scanner *in, const char *end) {
    for (; in->at < end; in->at++) {
        in->line += *in->at == '\n';
        *in->at = *in->at == '\n' ? '\n' : ' ';
    }
}

static bool skip_space(scanner *in) {
    for (;;) {
        blank_until(in, in->at + strspn(in->at, " \t\n"));
        if (in->at[0] == '/' && in->at[1] == '*') {
            const char *end = strstr(in->at + 2, "*/");
            if (!end) {
                return problem_at(in->found, in->line, "this comment is never closed");
            }
            blank_until(in, end + 2);
        } else if (in->at[0] == '#' || (in->at[0] == '/' && in->at[1] == '/')) {
            blank_until(in, in->at + strcspn(in->at, "\n"));
        } else {
            return true;
        }
    }
}

static bool scan_escape(scanner *in) {
    if (in->at[1] && strchr("\"\\/bfnrt", in->at[1])) {
        in->at += 2;
        return true;
    }
    if (in->at[1] != 'u' || strspn(in->at + 2, "0123456789abcdefABCDEF") < 4) {
        return expected(in, "an escape (write a backslash as \\\\, or use / in paths)");
    }
    if (strncmp(in->at + 2, "0000", 4) == 0) {
        return problem_at(in->found, in->line, "a string cannot hold \\u0000");
    }
    in->at += 6;
    return true;
}

static bool scan_string(scanner *in) {
    for (in->at++; *in->at != '"';) {
        if (*in->at == '\0' || *in->at == '\n') {
            return problem_at(in->found, in->line, "a string is not closed on its line");
        }
        if (*in->at != '\\') {
            in->at++;
        } else if (!scan_escape(in)) {
            return false;
        }
    }
    in->at++;
    return true;
}

static bool scan_digits(scanner *in) {
    size_t count = strspn(in->at, "0123456789");
    in->at += count;
    return count > 0 || expected(in, "a digit");
}

static bool accept_one_of(scanner *in, const char *chars) {
    bool accepted = *in->at && strchr(chars, *in->at);
    in->at += accepted;
    return accepted;
}

static bool scan_number(scanner *in) {
    const char *start = in->at;
    accept_one_of(in, "-");
    if (!scan_digits(in) || (accept_one_of(in, ".") && !scan_digits(in))) {
        return false;
    }
    if (accept_one_of(in, "eE")) {
        accept_one_of(in, "+-");
        if (!scan_digits(in)) {
            return false;
        }
    }
    return in->at - start <= LONGEST_NUMBER ||
           problem_at(in->found, in->line, "a number has more than %d characters", LONGEST_NUMBER);
}

static bool accept_word(scanner *in, const char *word) {
    bool accepted = strncmp(in->at, word, strlen(word)) == 0;
    in->at += accepted ? strlen(word) : 0;
    return accepted;
}

static bool scan_key(scanner *in) {
    if (*in->at != '"') {
        return expected(in, "a key in double quotes");
    }
    return scan_string(in) && skip_space(in) && (accept_one_of(in, ":") || expected(in, "`:`")) &&
           skip_space(in);
}

static bool scan_value(scanner *in, int depth);

static bool scan_members(scanner *in, int depth) {
    if (depth == MAX_NESTING) {
        return problem_at(in->found, in->line, "the nesting is deeper than the limit of %d",
                          MAX_NESTING);
    }
    bool is_object = *in->at++ == '{';
    const char *closing = is_object ? "}" : "]";
    for (char *comma = NULL; skip_space(in); comma = in->at++) {
        if (accept_one_of(in, closing)) {
            if (comma) {
                *comma = ' ';
            }
            return true;
        }
        list_push(&in->lines, in->line);
        if ((is_object && !scan_key(in)) || !scan_value(in, depth + 1) || !skip_space(in)) {
            return false;
        }
        if (*in->at != ',') {
            return accept_one_of(in, closing) ||
                   expected(in, is_object ? "`,` or `}`" : "`,` or `]`");
        }
    }
    return false;
}

static bool scan_value(scanner *in, int depth) {
    if (*in->at == '{' || *in->at == '[') {
        return scan_members(in, depth);
    }
    if (*in->at == '"') {
        return scan_string(in);
    }
    if (*in->at == '-' || (*in->at >= '0' && *in->at <= '9')) {
        return scan_number(in);
    }
    return accept_word(in, "true") || accept_word(in, "false") || accept_word(in, "null") ||
           expected(in, "a JSON value");
}

static bool scan_document(scanner *in) {
    if (!skip_space(in)) {
        return false;
    }
    list_push(&in->lines, in->line);
    return scan_value(in, 0) && skip_space(in) && (!*in->at || expected(in, "the end of the text"));
}

/* Returns the lines that are left. With NULL there are none to give. */
static const int *give_lines(cJSON *item, const int *lines) {
    item->valueint = lines ? *lines++ : LINE_OF_OVERRIDE;
    for (cJSON *child = item->child; child; child = child->next) {
        lines = give_lines(child, lines);
    }
    return lines;
}

static cJSON *build_tree(const text *clean, problems *found) {
    const char *end = NULL;
    cJSON *root = cJSON_ParseWithLengthOpts(clean->chars, clean->length + 1, &end, true);
    if (!root) {
        int line = 1;
        for (const char *c = clean->chars; c < end; c++) {
            line += *c == '\n';
        }
        problem_at(found, line, "a \\u escape stands for half a character");
    }
    return root;
}

cJSON *json_parse(const char *bytes, size_t size, bool numbered, problems *found) {
    text clean = {0};
    cJSON *root = NULL;
    if (decode_text(bytes, size, &clean, found)) {
        scanner in = {.at = clean.chars, .line = 1, .found = found};
        root = scan_document(&in) ? build_tree(&clean, found) : NULL;
        if (root) {
            give_lines(root, numbered ? in.lines.items : NULL);
        }
        free(in.lines.items);
    }
    free(clean.chars);
    return root;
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
