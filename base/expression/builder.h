/* The tree that the parser is building, with its names and its widths. A function that returns a
 * node's index returns NO_NODE after an error. */
#ifndef MANE_EXPRESSION_BUILDER_H
#define MANE_EXPRESSION_BUILDER_H

#include "expression/expression.h"

enum { NO_NODE = -1, MAX_LOCALS = 128 };

/* A piece of the text. */
typedef struct word {
    const char *start;
    int length;
} word;

typedef struct builder {
    const char *text;
    const expression_name *names;
    size_t name_count;
    expression_node *nodes;
    int node_count;
    struct {
        word name;
        int node;
    } locals[MAX_LOCALS];
    int local_count;
    uint32_t streams;
    expression_error *error;
    bool failed;
} builder;

/* Only the first error counts. Returns NO_NODE. */
__attribute__((format(printf, 3, 4))) int build_error(builder *self, const char *at,
                                                      const char *format, ...);

int build_number(builder *self, const char *at, double number);
int build_name(builder *self, word name);
int build_operation(builder *self, const char *at, expression_op op, const int *operands);
int build_call(builder *self, word name, const int *arguments, int count);
void build_local(builder *self, word name, int node);

/* Drops the nodes that `result` does not need, and returns how many are left. */
size_t build_finish(builder *self, int result);

#endif
