/* The expression language of docs/expressions.md: its parser, and an evaluator in doubles. Neither
 * allocates, and both are safe from any thread. */
#ifndef MANE_EXPRESSION_EXPRESSION_H
#define MANE_EXPRESSION_EXPRESSION_H

#include "expression/operations.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    EXPRESSION_MAX_BYTES = 4096,
    EXPRESSION_MAX_NODES = 1024,
    EXPRESSION_MAX_DEPTH = 64,
    EXPRESSION_MAX_OPERANDS = 5,
    EXPRESSION_ANY_WIDTH = 2 /* not known yet: such a tree can be checked, but not computed */
};

/* A name spelt so stands for every other that has no `$`. */
#define EXPRESSION_ANY_NAME "*"

/* A tree is an array of these. Operands come before their users and the result is last, so one pass
 * computes it. Every node contributes to the result. A local variable leaves no trace but that its
 * node has several users, and each name that is read has one node.
 *
 * The condition of CHOOSE and the index of COMPONENT are numbers. RAND has the operands low, high
 * and seed, however it was written. */
typedef struct expression_node {
    uint8_t op;    /* an expression_op */
    uint8_t width; /* 1 or 3 */
    uint16_t operands[EXPRESSION_MAX_OPERANDS];
    uint32_t index; /* NAME: which of the names. RAND: the stream, see EXPRESSION_STREAM */
    double number;  /* NUMBER */
} expression_node;

/* What the caller lets an expression read, spelt as there: "frame", "$size". */
typedef struct expression_name {
    const char *spelling;
    int width;            /* 1 or 3, or 0 if it cannot be read, */
    const char *obstacle; /* and then why: "is a path, not a number" */
} expression_name;

typedef struct expression_error {
    int line, column; /* from 1, in characters */
    char message[256];
    bool is_misspelt; /* an unknown name is within a letter of a known one */
} expression_error;

/* Fills `nodes` and returns how many there are. 0 fills `error`. */
size_t expression_parse(const char *text, const expression_name *names, size_t name_count,
                        expression_node nodes[EXPRESSION_MAX_NODES], expression_error *error);

/* "has an error at column 5: ...", to follow a parameter's name. */
enum { EXPRESSION_ERROR_SIZE = 320 };
const char *expression_describe(const expression_error *error, char text[EXPRESSION_ERROR_SIZE]);

/* Gives the value of a NAME node: as many numbers as it is wide. */
typedef void expression_reader(const void *user, uint32_t index, double value[3]);

/* A number fills all of `result`. The bits are the same on every machine, except those of a NaN. */
void expression_evaluate(const expression_node *nodes, size_t count, expression_reader *read,
                         const void *user, double result[3]);

/* For a whole seed, `rand` gives random_unit(0, seed, EXPRESSION_STREAM + stream). */
#define EXPRESSION_STREAM 0x65780000u

#endif
