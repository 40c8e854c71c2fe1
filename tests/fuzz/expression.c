/* Parses an expression, checks what expression.h promises of the tree, and evaluates it. */
#include "expression/expression.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const expression_name names[] = {
    {"frame", 1, NULL}, {"id", 1, NULL}, {"P", 3, NULL}, {"$map", 0, "is a path"}};

static void read_name(const void *user, uint32_t index, double value[3]) {
    (void)user;
    for (int axis = 0; axis < names[index].width; axis++) {
        value[axis] = index + axis * 0.5;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = strndup((const char *)bytes, size);
    expression_node nodes[EXPRESSION_MAX_NODES];
    expression_error error = {0};
    size_t count = expression_parse(text, names, sizeof names / sizeof *names, nodes, &error);
    bool sound =
        count || (error.column >= 1 && (size_t)error.column <= size + 1 && error.message[0]);
    for (size_t i = 0; i < count; i++) {
        for (int k = 0; k < expression_operations[nodes[i].op].operand_count; k++) {
            sound &= nodes[i].operands[k] < i;
        }
    }
    if (!sound) {
        abort();
    }
    double result[3];
    expression_evaluate(nodes, count, read_name, NULL, result);
    /* A graph's loader, which does not know the attributes, must accept all that is valid. */
    static const expression_name any[] = {{EXPRESSION_ANY_NAME, EXPRESSION_ANY_WIDTH, NULL}};
    if (!expression_parse(text, any, 1, nodes, &error) && count) {
        abort();
    }
    free(text);
    return 0;
}
