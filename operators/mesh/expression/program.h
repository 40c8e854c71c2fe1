/* An expression as a list of steps on single floats. Each step fills a register of its own, for a
 * block of elements at a time, so the cost of interpreting it is shared by the block. */
#ifndef MANE_EXPRESSION_PROGRAM_H
#define MANE_EXPRESSION_PROGRAM_H

#include "expression/expression.h"
#include "simd/finite.h"

enum { PROGRAM_BLOCK = 128 };

typedef enum step_kind {
    STEP_CONSTANT,
    STEP_LOAD,
    STEP_ADD,
    STEP_SUBTRACT,
    STEP_MULTIPLY,
    STEP_DIVIDE,
    STEP_MIN,
    STEP_MAX,
    STEP_LESS,
    STEP_AT_MOST,
    STEP_EQUAL,
    STEP_CHOOSE,
    STEP_ABS,
    STEP_FLOOR,
    STEP_SQRT,
    STEP_EXP,
    STEP_LOG,
    STEP_SIN,
    STEP_COS,
    STEP_ATAN2,
    STEP_RANDOM,
    STEP_NOISE, /* also fills the registers of the two steps after it, */
    STEP_FILLED /* which are these */
} step_kind;

/* How an element finds its place in an array of another domain. */
typedef enum reach { SAME_ELEMENT, OWN_ROW, FIRST_OF_ROW, LISTED } reach;

/* What a name stands for. */
typedef struct named_value {
    double numbers[3];       /* if it is the same for all elements */
    const mane_array *array; /* otherwise; without data, each element's index */
    double scale;            /* of the array's numbers; 0 stands for 1 */
    reach reach;
    const int32_t *places; /* offsets of the rows, or the list */
    size_t row_count;
} named_value;

typedef struct step {
    step_kind kind;
    uint32_t operands[3]; /* earlier steps */
    float constant;
    uint32_t detail; /* LOAD: the component. RANDOM: the stream */
    named_value source;
} step;

typedef struct program {
    step *steps;
    uint32_t count;
    uint32_t results[3];
} program;

/* In scratch memory. `values` has one for each name that the tree was parsed with. */
bool compile_program(mane_call *call, const expression_node *nodes, size_t count,
                     const named_value *values, program *out);

void scale_results(program *code, double factor);

typedef struct number_range {
    float least, most;
    bool above_least;
} number_range;

/* How far rounding may take a result past an end of its range. */
static inline float slack_at(float end) {
    return 1e-5f * fmaxf(fabsf(end), 1);
}

/* Makes a result that is outside the range no number. */
void guard_result(program *code, number_range range);

typedef struct program_run {
    program code;
    float *registers; /* PROGRAM_BLOCK for each step, for each thread */
    uint32_t components;
    float *result;
    atomic_bool *overflowed; /* see finite.h */
} program_run;

DECLARE_KERNEL(mane_range_fn, run_program);

#endif
