#include "expression/operations.h"

#define ENTRY(constant, spelling, operands, shape) {spelling, operands, SHAPE_##shape},
const expression_operation expression_operations[EXPRESSION_OP_COUNT] = {
    EXPRESSION_OPERATIONS(ENTRY)};
