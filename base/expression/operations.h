/* Every operator and function of the language. The parser, and whatever runs its trees, work from
 * this one table. docs/expressions.md says what each computes. */
#ifndef MANE_EXPRESSION_OPERATIONS_H
#define MANE_EXPRESSION_OPERATIONS_H

/* Where a vector is taken, a number stands for all three components. */
typedef enum expression_shape {
    SHAPE_LEAF,
    SHAPE_EACH,    /* component by component; as wide as its widest operand */
    SHAPE_NUMBERS, /* numbers to a number */
    SHAPE_REDUCES, /* vectors to a number */
    SHAPE_VECTORS, /* vectors to a vector */
    SHAPE_BUILDS   /* numbers to a vector */
} expression_shape;

/* X(constant, spelling, operands, shape) */
#define EXPRESSION_OPERATIONS(X)                                                                   \
    X(NUMBER, "", 0, LEAF)                                                                         \
    X(NAME, "", 0, LEAF)                                                                           \
    X(VECTOR, "[,,]", 3, BUILDS)                                                                   \
    X(COMPONENT, "[]", 2, REDUCES)                                                                 \
    X(CHOOSE, "?:", 3, EACH)                                                                       \
    X(NEGATE, "-", 1, EACH)                                                                        \
    X(NOT, "!", 1, NUMBERS)                                                                        \
    X(OR, "||", 2, NUMBERS)                                                                        \
    X(AND, "&&", 2, NUMBERS)                                                                       \
    X(EQUAL, "==", 2, NUMBERS)                                                                     \
    X(UNEQUAL, "!=", 2, NUMBERS)                                                                   \
    X(AT_MOST, "<=", 2, NUMBERS)                                                                   \
    X(AT_LEAST, ">=", 2, NUMBERS)                                                                  \
    X(LESS, "<", 2, NUMBERS)                                                                       \
    X(GREATER, ">", 2, NUMBERS)                                                                    \
    X(ADD, "+", 2, EACH)                                                                           \
    X(SUBTRACT, "-", 2, EACH)                                                                      \
    X(MULTIPLY, "*", 2, EACH)                                                                      \
    X(DIVIDE, "/", 2, EACH)                                                                        \
    X(MODULO, "%", 2, EACH)                                                                        \
    X(POW, "pow", 2, EACH)                                                                         \
    X(ABS, "abs", 1, EACH)                                                                         \
    X(SIGN, "sign", 1, EACH)                                                                       \
    X(FLOOR, "floor", 1, EACH)                                                                     \
    X(CEIL, "ceil", 1, EACH)                                                                       \
    X(ROUND, "round", 1, EACH)                                                                     \
    X(TRUNC, "trunc", 1, EACH)                                                                     \
    X(SQRT, "sqrt", 1, EACH)                                                                       \
    X(EXP, "exp", 1, EACH)                                                                         \
    X(LOG, "log", 1, EACH)                                                                         \
    X(SIN, "sin", 1, EACH)                                                                         \
    X(COS, "cos", 1, EACH)                                                                         \
    X(TAN, "tan", 1, EACH)                                                                         \
    X(ASIN, "asin", 1, EACH)                                                                       \
    X(ACOS, "acos", 1, EACH)                                                                       \
    X(ATAN, "atan", 1, EACH)                                                                       \
    X(ATAN2, "atan2", 2, EACH)                                                                     \
    X(DEG, "deg", 1, EACH)                                                                         \
    X(RAD, "rad", 1, EACH)                                                                         \
    X(MIN, "min", 2, EACH)                                                                         \
    X(MAX, "max", 2, EACH)                                                                         \
    X(CLAMP, "clamp", 3, EACH)                                                                     \
    X(MIX, "mix", 3, EACH)                                                                         \
    X(FIT, "fit", 5, EACH)                                                                         \
    X(LINEARSTEP, "linearstep", 3, EACH)                                                           \
    X(SMOOTHSTEP, "smoothstep", 3, EACH)                                                           \
    X(RAND, "rand", 3, NUMBERS)                                                                    \
    X(LENGTH, "length", 1, REDUCES)                                                                \
    X(DIST, "dist", 2, REDUCES)                                                                    \
    X(DOT, "dot", 2, REDUCES)                                                                      \
    X(NOISE, "noise", 1, REDUCES)                                                                  \
    X(SNOISE, "snoise", 1, REDUCES)                                                                \
    X(CROSS, "cross", 2, VECTORS)                                                                  \
    X(NORM, "norm", 1, VECTORS)                                                                    \
    X(VNOISE, "vnoise", 1, VECTORS)

#define EXPRESSION_CONSTANT(constant, spelling, operands, shape) EXPRESSION_##constant,
typedef enum expression_op {
    EXPRESSION_OPERATIONS(EXPRESSION_CONSTANT) EXPRESSION_OP_COUNT
} expression_op;

/* From here on they are called by name. */
#define EXPRESSION_FIRST_FUNCTION EXPRESSION_POW

typedef struct expression_operation {
    const char *spelling;
    int operand_count;
    expression_shape shape;
} expression_operation;

extern const expression_operation expression_operations[EXPRESSION_OP_COUNT];

#endif
