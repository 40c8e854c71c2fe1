#include "expression/builder.h"

#include "math/portable_math.h"
#include "nearest.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_SHOWN = 48 };

int build_error(builder *self, const char *at, const char *format, ...) {
    if (self->failed) {
        return NO_NODE;
    }
    self->failed = true;
    expression_error *error = self->error;
    *error = (expression_error){.line = 1, .column = 1};
    for (const char *c = self->text; c < at; c++) {
        error->line += *c == '\n';
        error->column = *c == '\n' ? 1 : error->column + ((*c & 0xc0) != 0x80);
    }
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return NO_NODE;
}

const char *expression_describe(const expression_error *error, char text[EXPRESSION_ERROR_SIZE]) {
    char line[32] = "";
    if (error->line > 1) {
        (void)snprintf(line, sizeof line, "line %d, ", error->line);
    }
    (void)snprintf(text, EXPRESSION_ERROR_SIZE, "has an error at %scolumn %d: %s", line,
                   error->column, error->message);
    return text;
}

static int add_node(builder *self, const char *at, expression_node node) {
    if (self->failed || self->node_count == EXPRESSION_MAX_NODES) {
        return build_error(self, at, "there are more values and operations than the limit of %d",
                           EXPRESSION_MAX_NODES);
    }
    self->nodes[self->node_count] = node;
    return self->node_count++;
}

int build_number(builder *self, const char *at, double number) {
    return add_node(self, at,
                    (expression_node){.op = EXPRESSION_NUMBER, .width = 1, .number = number});
}

static bool spells(word name, const char *spelling) {
    return strncmp(name.start, spelling, (size_t)name.length) == 0 && !spelling[name.length];
}

static void copy_word(char copy[LONGEST_SHOWN], word name) {
    (void)snprintf(copy, LONGEST_SHOWN, "%.*s", name.length, name.start);
}

static int find_local(const builder *self, word name) {
    for (int i = 0; i < self->local_count; i++) {
        word known = self->locals[i].name;
        if (known.length == name.length && !memcmp(known.start, name.start, (size_t)name.length)) {
            return i;
        }
    }
    return -1;
}

static const expression_name *find_spelt(const builder *self, word name) {
    for (size_t i = 0; i < self->name_count; i++) {
        if (spells(name, self->names[i].spelling)) {
            return &self->names[i];
        }
    }
    return NULL;
}

static const expression_name *find_given(const builder *self, word name) {
    const expression_name *given = find_spelt(self, name);
    bool is_free = !given && *name.start != '$' && !spells(name, "PI");
    return is_free ? find_spelt(self, (word){EXPRESSION_ANY_NAME, 1}) : given;
}

void build_local(builder *self, word name, int node) {
    int place = find_local(self, name);
    if (*name.start == '$' && find_spelt(self, name)) {
        build_error(self, name.start, "%.*s is a setting; give the variable another name",
                    name.length, name.start);
    } else if (place < 0 && self->local_count == MAX_LOCALS) {
        build_error(self, name.start, "there are more variables than the limit of %d", MAX_LOCALS);
    } else {
        place = place < 0 ? self->local_count++ : place;
        self->locals[place].name = name;
        self->locals[place].node = node;
    }
}

static int read_given(builder *self, const char *at, const expression_name *given) {
    if (given->width == 0) {
        return build_error(self, at, "%.64s %s", given->spelling, given->obstacle);
    }
    uint32_t index = (uint32_t)(given - self->names);
    for (int i = 0; i < self->node_count; i++) {
        if (self->nodes[i].op == EXPRESSION_NAME && self->nodes[i].index == index) {
            return i;
        }
    }
    return add_node(
        self, at,
        (expression_node){.op = EXPRESSION_NAME, .width = (uint8_t)given->width, .index = index});
}

static int refuse_name(builder *self, word name) {
    char wrong[LONGEST_SHOWN];
    char locals[MAX_LOCALS][LONGEST_SHOWN];
    copy_word(wrong, name);
    nearest_name search = {.wrong = wrong};
    for (int i = 0; i < self->local_count; i++) {
        copy_word(locals[i], self->locals[i].name);
        nearest_offer(&search, locals[i]);
    }
    for (size_t i = 0; i < self->name_count; i++) {
        if (strcmp(self->names[i].spelling, EXPRESSION_ANY_NAME) != 0) {
            nearest_offer(&search, self->names[i].spelling);
        }
    }
    if (name.length <= 2) {
        nearest_offer(&search, "PI");
    }
    if (!self->failed) {
        build_error(self, name.start, "unknown name \"%s\"%s", wrong, nearest_advice(&search));
        self->error->is_misspelt = name.length > 3 && search.best && search.best_distance <= 2;
    }
    return NO_NODE;
}

int build_name(builder *self, word name) {
    int local = find_local(self, name);
    if (local >= 0) {
        return self->locals[local].node;
    }
    const expression_name *given = find_given(self, name);
    if (given) {
        return read_given(self, name.start, given);
    }
    return spells(name, "PI") ? build_number(self, name.start, PI) : refuse_name(self, name);
}

static bool takes_only_number(expression_op op, int operand) {
    expression_shape shape = expression_operations[op].shape;
    return shape == SHAPE_NUMBERS || shape == SHAPE_BUILDS ||
           (op == EXPRESSION_CHOOSE && operand == 0) ||
           (op == EXPRESSION_COMPONENT && operand == 1);
}

static void check_component(builder *self, const char *at, const int *operands) {
    const expression_node *index = &self->nodes[operands[1]];
    if (self->nodes[operands[0]].width == 1) {
        build_error(self, at, "this is a number, and has no components");
    } else if (index->op == EXPRESSION_NUMBER && index->number >= 3) {
        build_error(self, at, "a vector's components are 0, 1 and 2");
    }
}

int build_operation(builder *self, const char *at, expression_op op, const int *operands) {
    if (self->failed) {
        return NO_NODE;
    }
    const expression_operation *operation = &expression_operations[op];
    bool is_vector = operation->shape == SHAPE_VECTORS || operation->shape == SHAPE_BUILDS;
    expression_node node = {.op = (uint8_t)op, .width = is_vector ? 3 : 1};
    for (int i = 0; i < operation->operand_count; i++) {
        uint8_t width = self->nodes[operands[i]].width;
        if (width == 3 && takes_only_number(op, i)) {
            return build_error(self, at, "`%s` needs a number, not a vector", operation->spelling);
        }
        if (operation->shape == SHAPE_EACH && !takes_only_number(op, i) && width > node.width) {
            node.width = width;
        }
        node.operands[i] = (uint16_t)operands[i];
    }
    if (op == EXPRESSION_COMPONENT) {
        check_component(self, at, operands);
    }
    return add_node(self, at, node);
}

/* Without a seed it draws by `id`, and each such call from a stream of its own. */
static int build_random(builder *self, const char *at, const int *arguments, int count) {
    bool ranged = count >= 2;
    bool seeded = count % 2 == 1;
    const expression_name *id = find_given(self, (word){"id", 2});
    if (count > 3) {
        return build_error(self, at, "rand takes up to 3 arguments, not %d", count);
    }
    if (!seeded && !id) {
        return build_error(self, at, "rand needs a seed here: rand(seed) or rand(low, high, seed)");
    }
    int operands[EXPRESSION_MAX_OPERANDS] = {0};
    operands[0] = ranged ? arguments[0] : build_number(self, at, 0);
    operands[1] = ranged ? arguments[1] : build_number(self, at, 1);
    operands[2] = seeded ? arguments[count - 1] : read_given(self, at, id);
    int node = build_operation(self, at, EXPRESSION_RAND, operands);
    if (node != NO_NODE && !seeded) {
        self->nodes[node].index = ++self->streams;
    }
    return node;
}

int build_call(builder *self, word name, const int *arguments, int count) {
    if (spells(name, "rand")) {
        return build_random(self, name.start, arguments, count);
    }
    for (expression_op op = EXPRESSION_FIRST_FUNCTION; op < EXPRESSION_OP_COUNT; op++) {
        const expression_operation *function = &expression_operations[op];
        if (spells(name, function->spelling)) {
            int wanted = function->operand_count;
            return count == wanted
                       ? build_operation(self, name.start, op, arguments)
                       : build_error(self, name.start, "%s takes %d argument%s, not %d",
                                     function->spelling, wanted, wanted == 1 ? "" : "s", count);
        }
    }
    char wrong[LONGEST_SHOWN];
    copy_word(wrong, name);
    nearest_name search = {.wrong = wrong};
    for (expression_op op = EXPRESSION_FIRST_FUNCTION; op < EXPRESSION_OP_COUNT; op++) {
        nearest_offer(&search, expression_operations[op].spelling);
    }
    return build_error(self, name.start, "unknown function \"%s\"%s", wrong,
                       nearest_advice(&search));
}

size_t build_finish(builder *self, int result) {
    if (self->failed) {
        return 0;
    }
    bool needed[EXPRESSION_MAX_NODES] = {0};
    needed[result] = true;
    for (int i = result; i >= 0; i--) {
        const expression_node *node = &self->nodes[i];
        for (int k = 0; needed[i] && k < expression_operations[node->op].operand_count; k++) {
            needed[node->operands[k]] = true;
        }
    }
    uint16_t moved_to[EXPRESSION_MAX_NODES] = {0};
    uint16_t count = 0;
    for (int i = 0; i <= result; i++) {
        if (needed[i]) {
            expression_node node = self->nodes[i];
            for (int k = 0; k < expression_operations[node.op].operand_count; k++) {
                node.operands[k] = moved_to[node.operands[k]];
            }
            moved_to[i] = count;
            self->nodes[count++] = node;
        }
    }
    return count;
}
