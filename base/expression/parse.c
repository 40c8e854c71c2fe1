/* The grammar, by recursive descent. After an error nothing more is accepted, so every function
 * returns without checks of its own. */
#include "expression/builder.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

typedef struct parser {
    builder tree;
    const char *at; /* the next token */
    int depth;
} parser;

static void move_to(parser *in, const char *at) {
    while (*(at += strspn(at, " \t\r\n")) == '#') {
        at += strcspn(at, "\n");
    }
    in->at = at;
}

static bool accept(parser *in, const char *token) {
    bool found = !in->tree.failed && strncmp(in->at, token, strlen(token)) == 0;
    if (found) {
        move_to(in, in->at + strlen(token));
    }
    return found;
}

static int expected(parser *in, const char *what) {
    if (!*in->at) {
        return build_error(&in->tree, in->at, "expected %s, but the text ends here", what);
    }
    int shown = (int)strnlen(in->at, 16);
    int in_line = (int)strcspn(in->at, "\r\n");
    for (shown = in_line < shown ? in_line : shown; shown && (in->at[shown] & 0xc0) == 0x80;) {
        shown--;
    }
    return build_error(&in->tree, in->at, "expected %s at `%.*s`", what, shown, in->at);
}

static void require(parser *in, const char *token, const char *what) {
    if (!accept(in, token)) {
        expected(in, what);
    }
}

/* Its length is 0 when there is none. */
static word accept_name(parser *in) {
    const char *letters = in->at + (*in->at == '$');
    word name = {in->at, 0};
    if (!in->tree.failed && strspn(letters, LETTERS)) {
        name.length = (int)(letters + strspn(letters, LETTERS DIGITS) - in->at);
        move_to(in, in->at + name.length);
    }
    return name;
}

static int parse_number(parser *in) {
    const char *start = in->at;
    char *end = NULL;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0); /* a host's may have a comma */
    double number = strtod_l(start, &end, plain);
    freelocale(plain);
    if (strspn(start, DIGITS ".eE+-") < (size_t)(end - start) || !isfinite(number)) {
        return expected(in, "a decimal number within range");
    }
    move_to(in, end);
    return build_number(&in->tree, start, number);
}

static int parse_choice(parser *in);

/* Returns how many there are; only those that fit are stored. */
static int parse_list(parser *in, int items[EXPRESSION_MAX_OPERANDS]) {
    int count = 0;
    do {
        int item = parse_choice(in);
        if (count < EXPRESSION_MAX_OPERANDS) {
            items[count] = item;
        }
        count++;
    } while (accept(in, ","));
    return count;
}

static int parse_name_or_call(parser *in, word name) {
    if (!accept(in, "(")) {
        return build_name(&in->tree, name);
    }
    int arguments[EXPRESSION_MAX_OPERANDS] = {0};
    int count = *in->at == ')' ? 0 : parse_list(in, arguments);
    require(in, ")", "`,` or `)`");
    return build_call(&in->tree, name, arguments, count);
}

static int parse_value(parser *in) {
    const char *start = in->at;
    if (accept(in, "(")) {
        int inner = parse_choice(in);
        require(in, ")", "`)`");
        return inner;
    }
    if (accept(in, "[")) {
        int parts[EXPRESSION_MAX_OPERANDS] = {0};
        int count = parse_list(in, parts);
        require(in, "]", "`,` or `]`");
        return count == 3 ? build_operation(&in->tree, start, EXPRESSION_VECTOR, parts)
                          : build_error(&in->tree, start, "a vector has 3 numbers, not %d", count);
    }
    if (strspn(start + (*start == '.'), DIGITS)) {
        return parse_number(in);
    }
    word name = accept_name(in);
    return name.length ? parse_name_or_call(in, name) : expected(in, "a value");
}

static int parse_axis(parser *in) {
    static const char axes[] = "xyzrgb";
    word name = accept_name(in);
    const char *axis = name.length == 1 ? strchr(axes, *name.start) : NULL;
    if (!axis) {
        in->at = name.start;
        return expected(in, "x, y or z");
    }
    return build_number(&in->tree, name.start, (double)((axis - axes) % 3));
}

static int parse_components(parser *in) {
    int operands[2] = {parse_value(in), NO_NODE};
    for (;;) {
        const char *at = in->at;
        if (accept(in, "[")) {
            operands[1] = parse_choice(in);
            require(in, "]", "`]`");
        } else if (accept(in, ".")) {
            operands[1] = parse_axis(in);
        } else {
            return operands[0];
        }
        operands[0] = build_operation(&in->tree, at, EXPRESSION_COMPONENT, operands);
    }
}

static int nested(parser *in, int (*parse)(parser *)) {
    if (in->tree.failed || in->depth == EXPRESSION_MAX_DEPTH) {
        return build_error(&in->tree, in->at, "the nesting is deeper than the limit of %d",
                           EXPRESSION_MAX_DEPTH);
    }
    in->depth++;
    int node = parse(in);
    in->depth--;
    return node;
}

/* A power binds tighter than the sign before it, and to the right. */
static int parse_unary(parser *in) {
    const char *at = in->at;
    if (accept(in, "+")) {
        return nested(in, parse_unary);
    }
    if (accept(in, "-") || accept(in, "!")) {
        int operand = nested(in, parse_unary);
        return build_operation(&in->tree, at, *at == '-' ? EXPRESSION_NEGATE : EXPRESSION_NOT,
                               &operand);
    }
    int operands[2] = {parse_components(in), NO_NODE};
    at = in->at;
    if (!accept(in, "^")) {
        return operands[0];
    }
    operands[1] = nested(in, parse_unary);
    return build_operation(&in->tree, at, EXPRESSION_POW, operands);
}

/* The first operator of each level of precedence, loosest first, and the end of the last. */
static const expression_op levels[] = {
    EXPRESSION_OR,  EXPRESSION_AND,      EXPRESSION_EQUAL,         EXPRESSION_AT_MOST,
    EXPRESSION_ADD, EXPRESSION_MULTIPLY, EXPRESSION_FIRST_FUNCTION};

static int parse_binary(parser *in, int level) {
    if (levels[level] == EXPRESSION_FIRST_FUNCTION) {
        return parse_unary(in);
    }
    int operands[2] = {parse_binary(in, level + 1), NO_NODE};
    for (expression_op op = levels[level]; op < levels[level + 1];) {
        const char *at = in->at;
        if (accept(in, expression_operations[op].spelling)) {
            operands[1] = parse_binary(in, level + 1);
            operands[0] = build_operation(&in->tree, at, op, operands);
            op = levels[level];
        } else {
            op++;
        }
    }
    return operands[0];
}

static int parse_condition(parser *in) {
    int operands[3] = {parse_binary(in, 0), NO_NODE, NO_NODE};
    const char *at = in->at;
    if (!accept(in, "?")) {
        return operands[0];
    }
    operands[1] = parse_choice(in);
    require(in, ":", "`:`");
    operands[2] = parse_choice(in);
    return build_operation(&in->tree, at, EXPRESSION_CHOOSE, operands);
}

static int parse_choice(parser *in) {
    return nested(in, parse_condition);
}

static bool parse_assignment(parser *in) {
    word name = accept_name(in);
    if (!name.length || strncmp(in->at, "==", 2) == 0 || !accept(in, "=")) {
        in->at = name.start;
        return false;
    }
    build_local(&in->tree, name, parse_choice(in));
    require(in, ";", "`;`");
    return true;
}

size_t expression_parse(const char *text, const expression_name *names, size_t name_count,
                        expression_node nodes[EXPRESSION_MAX_NODES], expression_error *error) {
    parser in = {.tree = {.text = text,
                          .names = names,
                          .name_count = name_count,
                          .nodes = nodes,
                          .error = error}};
    if (strnlen(text, EXPRESSION_MAX_BYTES + 1) > EXPRESSION_MAX_BYTES) {
        build_error(&in.tree, text + EXPRESSION_MAX_BYTES,
                    "the text is longer than the limit of %d bytes", EXPRESSION_MAX_BYTES);
        return 0;
    }
    move_to(&in, text);
    while (parse_assignment(&in)) {
    }
    int result = parse_choice(&in);
    accept(&in, ";");
    if (*in.at) {
        expected(&in, "an operator or the end");
    }
    return build_finish(&in.tree, result);
}
