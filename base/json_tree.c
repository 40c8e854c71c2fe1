/* cJSON builds every tree, but supports no comments, line numbers or error messages. For text that
 * needs them a scanner goes first: it checks the syntax, blanks out what cJSON would refuse, and
 * records each item's line in document order. The lines then go into `valueint`, which cJSON has
 * deprecated. Plain JSON skips the scanner, which would add 45% to the parsing of a large glTF
 * file. */
#include "json_tree.h"

#include "alloc.h"
#include "unicode.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 64, LONGEST_NUMBER = 63 /* what cJSON reads */ };

typedef struct scanner {
    char *at;
    int line;
    LIST(int) lines;
    json_error *error;
} scanner;

__attribute__((format(printf, 2, 3))) static bool fail(scanner *in, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(in->error->message, sizeof in->error->message, format, arguments);
    va_end(arguments);
    in->error->line = in->line;
    return false;
}

static bool expected(scanner *in, const char *what) {
    if (!*in->at) {
        return fail(in, "expected %s, but the text ends here", what);
    }
    size_t shown = strcspn(in->at, "\n");
    for (shown = shown < 24 ? shown : 24; (in->at[shown] & 0xc0) == 0x80;) {
        shown--;
    }
    return fail(in, "expected %s at `%.*s`", what, (int)shown, in->at);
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
                return fail(in, "this comment is never closed");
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
        return fail(in, "a string cannot hold \\u0000");
    }
    in->at += 6;
    return true;
}

static bool scan_string(scanner *in) {
    for (in->at++; *in->at != '"';) {
        if (*in->at == '\0' || *in->at == '\n') {
            return fail(in, "a string is not closed on its line");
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
           fail(in, "a number has more than %d characters", LONGEST_NUMBER);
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
        return fail(in, "the nesting is deeper than the limit of %d", MAX_NESTING);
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

/* Numbers the items in document order, and returns the lines that are left. NULL gives them 0. */
static const int *give_lines(cJSON *item, const int *lines) {
    item->valueint = lines ? *lines++ : 0;
    for (cJSON *child = item->child; child; child = child->next) {
        lines = give_lines(child, lines);
    }
    return lines;
}

cJSON *parse_plain_json(const char *text, size_t length, const char **end) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* each parse writes a global */
    pthread_mutex_lock(&lock);
    cJSON *root = cJSON_ParseWithLengthOpts(text, length + 1, end, true);
    pthread_mutex_unlock(&lock);
    return root;
}

/* After the scanner, an unpaired surrogate is all that cJSON can refuse. */
static cJSON *build_tree(scanner *in, const char *clean) {
    const char *end = NULL;
    cJSON *root = parse_plain_json(clean, (size_t)(in->at - clean), &end);
    if (!root) {
        for (in->line = 1; clean < end; clean++) {
            in->line += *clean == '\n';
        }
        fail(in, "a \\u escape stands for half a character");
    }
    return root;
}

/* A copy to free, whose lines end in LF. */
static char *with_line_feeds(const char *text) {
    char *copy = alloc_resized(NULL, strlen(text) + 1, 1);
    char *end = copy;
    for (const char *cr = NULL; (cr = strchr(text, '\r')); text = cr + 1 + (cr[1] == '\n')) {
        end = mempcpy(end, text, (size_t)(cr - text));
        *end++ = '\n';
    }
    memcpy(end, text, strlen(text) + 1);
    return copy;
}

cJSON *parse_commented_json(const char *text, bool numbered, json_error *error) {
    char *clean = with_line_feeds(skip_byte_order_mark(text));
    scanner in = {.at = clean, .line = 1, .error = error};
    cJSON *root = scan_document(&in) ? build_tree(&in, clean) : NULL;
    if (root) {
        give_lines(root, numbered ? in.lines.items : NULL);
    }
    free(in.lines.items);
    free(clean);
    return root;
}
