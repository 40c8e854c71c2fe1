/* Splits vectors into their components, and the language's functions into a few kinds of step. What
 * is the same for all elements is computed here, in doubles. */
#include "program.h"

#include "math/portable_math.h"

/* The most that one component of one node takes, with a margin: a power does. */
enum { MOST_STEPS_EACH = 40, LARGEST_PRODUCT = 64 };

typedef struct triple {
    uint32_t at[3];
} triple;

static uint32_t emit(program *code, step_kind kind, uint32_t a, uint32_t b, uint32_t c) {
    code->steps[code->count] = (step){kind, .operands = {a, b, c}};
    return code->count++;
}

static uint32_t constant(program *code, double number) {
    code->steps[code->count] = (step){STEP_CONSTANT, .constant = (float)number};
    return code->count++;
}

static uint32_t unary(program *code, step_kind kind, uint32_t a) {
    return emit(code, kind, a, a, a);
}

static uint32_t binary(program *code, step_kind kind, uint32_t a, uint32_t b) {
    return emit(code, kind, a, b, b);
}

static uint32_t with_constant(program *code, step_kind kind, uint32_t a, double b) {
    return binary(code, kind, a, constant(code, b));
}

static uint32_t from_constant(program *code, double a, uint32_t b) {
    return binary(code, STEP_SUBTRACT, constant(code, a), b);
}

static uint32_t product(program *code, uint32_t a, uint32_t b) {
    return binary(code, STEP_MULTIPLY, a, b);
}

static uint32_t is_zero(program *code, uint32_t a) {
    return with_constant(code, STEP_EQUAL, a, 0);
}

static uint32_t negated(program *code, uint32_t a) {
    return with_constant(code, STEP_MULTIPLY, a, -1);
}

static uint32_t with_sign_of(program *code, uint32_t size, uint32_t sign) {
    uint32_t below = with_constant(code, STEP_LESS, sign, 0);
    return emit(code, STEP_CHOOSE, below, negated(code, size), size);
}

static uint32_t modulo(program *code, uint32_t a, uint32_t b) {
    uint32_t whole = unary(code, STEP_FLOOR, binary(code, STEP_DIVIDE, a, b));
    return binary(code, STEP_SUBTRACT, a, product(code, whole, b));
}

static uint32_t rounded(program *code, uint32_t x) {
    uint32_t size = unary(code, STEP_ABS, x);
    uint32_t whole = unary(code, STEP_FLOOR, size);
    uint32_t half = constant(code, 0.5);
    uint32_t up = binary(code, STEP_AT_MOST, half, binary(code, STEP_SUBTRACT, size, whole));
    return with_sign_of(code, binary(code, STEP_ADD, whole, up), x);
}

static uint32_t whole_power(program *code, uint32_t base, int exponent) {
    uint32_t one = constant(code, 1);
    uint32_t result = one;
    for (int left = exponent < 0 ? -exponent : exponent; left; left /= 2) {
        result = left % 2 ? product(code, result, base) : result;
        base = left > 1 ? product(code, base, base) : base;
    }
    return exponent < 0 ? binary(code, STEP_DIVIDE, one, result) : result;
}

/* A negative base has only whole powers. */
static uint32_t power(program *code, uint32_t base, uint32_t exponent) {
    float known = code->steps[exponent].constant;
    if (code->steps[exponent].kind == STEP_CONSTANT && known == floorf(known) &&
        fabsf(known) <= LARGEST_PRODUCT) {
        return whole_power(code, base, (int)known);
    }
    uint32_t size =
        unary(code, STEP_EXP,
              product(code, exponent, unary(code, STEP_LOG, unary(code, STEP_ABS, base))));
    uint32_t parity = modulo(code, exponent, constant(code, 2));
    uint32_t odd = with_constant(code, STEP_EQUAL, parity, 1);
    uint32_t undefined = constant(code, NAN);
    uint32_t uneven = emit(code, STEP_CHOOSE, odd, negated(code, size), undefined);
    uint32_t of_negative = emit(code, STEP_CHOOSE, parity, uneven, size);
    uint32_t result =
        emit(code, STEP_CHOOSE, with_constant(code, STEP_LESS, base, 0), of_negative, size);
    return emit(code, STEP_CHOOSE, exponent, result, constant(code, 1));
}

static uint32_t share_between(program *code, const uint32_t *x) {
    uint32_t along = binary(code, STEP_SUBTRACT, x[0], x[1]);
    return binary(code, STEP_DIVIDE, along, binary(code, STEP_SUBTRACT, x[2], x[1]));
}

static uint32_t spread_between(program *code, uint32_t share, uint32_t low, uint32_t high) {
    return binary(code, STEP_ADD, low,
                  product(code, share, binary(code, STEP_SUBTRACT, high, low)));
}

static uint32_t linear_step(program *code, const uint32_t *x) {
    uint32_t share =
        with_constant(code, STEP_MIN, with_constant(code, STEP_MAX, share_between(code, x), 0), 1);
    uint32_t sudden = binary(code, STEP_EQUAL, x[1], x[2]);
    return emit(code, STEP_CHOOSE, sudden, binary(code, STEP_AT_MOST, x[1], x[0]), share);
}

static uint32_t smooth_step(program *code, const uint32_t *x) {
    uint32_t t = linear_step(code, x);
    uint32_t square = product(code, t, t);
    return product(code, square, from_constant(code, 3, binary(code, STEP_ADD, t, t)));
}

static uint32_t other_side(program *code, uint32_t x) {
    uint32_t below = from_constant(code, 1, x);
    return unary(code, STEP_SQRT, product(code, below, with_constant(code, STEP_ADD, x, 1)));
}

/* The operations that are one step, with their operands in this order. */
static const struct {
    step_kind kind;
    uint8_t order[3];
} SINGLE_STEPS[EXPRESSION_OP_COUNT] = {
    [EXPRESSION_CHOOSE] = {STEP_CHOOSE, {0, 1, 2}},
    [EXPRESSION_EQUAL] = {STEP_EQUAL, {0, 1}},
    [EXPRESSION_AT_MOST] = {STEP_AT_MOST, {0, 1}},
    [EXPRESSION_AT_LEAST] = {STEP_AT_MOST, {1, 0}},
    [EXPRESSION_LESS] = {STEP_LESS, {0, 1}},
    [EXPRESSION_GREATER] = {STEP_LESS, {1, 0}},
    [EXPRESSION_ADD] = {STEP_ADD, {0, 1}},
    [EXPRESSION_SUBTRACT] = {STEP_SUBTRACT, {0, 1}},
    [EXPRESSION_MULTIPLY] = {STEP_MULTIPLY, {0, 1}},
    [EXPRESSION_DIVIDE] = {STEP_DIVIDE, {0, 1}},
    [EXPRESSION_ABS] = {STEP_ABS, {0}},
    [EXPRESSION_FLOOR] = {STEP_FLOOR, {0}},
    [EXPRESSION_SQRT] = {STEP_SQRT, {0}},
    [EXPRESSION_EXP] = {STEP_EXP, {0}},
    [EXPRESSION_LOG] = {STEP_LOG, {0}},
    [EXPRESSION_SIN] = {STEP_SIN, {0}},
    [EXPRESSION_COS] = {STEP_COS, {0}},
    [EXPRESSION_ATAN2] = {STEP_ATAN2, {0, 1}},
    [EXPRESSION_MIN] = {STEP_MIN, {0, 1}},
    [EXPRESSION_MAX] = {STEP_MAX, {0, 1}},
};

static uint32_t compile_logic(program *code, expression_op op, const uint32_t *x) {
    if (op == EXPRESSION_UNEQUAL) {
        return is_zero(code, binary(code, STEP_EQUAL, x[0], x[1]));
    }
    uint32_t first = is_zero(code, x[0]);
    return op == EXPRESSION_NOT
               ? first
               : is_zero(code, binary(code, op == EXPRESSION_OR ? STEP_MIN : STEP_MAX, first,
                                      is_zero(code, x[1])));
}

static uint32_t compile_angle(program *code, expression_op op, uint32_t x) {
    switch (op) {
    case EXPRESSION_TAN: {
        uint32_t sine = unary(code, STEP_SIN, x);
        return binary(code, STEP_DIVIDE, sine, unary(code, STEP_COS, x));
    }
    case EXPRESSION_ASIN:
        return binary(code, STEP_ATAN2, x, other_side(code, x));
    case EXPRESSION_ACOS:
        return binary(code, STEP_ATAN2, other_side(code, x), x);
    case EXPRESSION_ATAN:
        return with_constant(code, STEP_ATAN2, x, 1);
    default:
        return with_constant(code, STEP_MULTIPLY, x, op == EXPRESSION_DEG ? 180 / PI : PI / 180);
    }
}

static uint32_t compile_component(program *code, const expression_node *node, const uint32_t *x) {
    if (SINGLE_STEPS[node->op].kind != STEP_CONSTANT) {
        const uint8_t *order = SINGLE_STEPS[node->op].order;
        return emit(code, SINGLE_STEPS[node->op].kind, x[order[0]], x[order[1]], x[order[2]]);
    }
    switch (node->op) {
    case EXPRESSION_NEGATE:
        return negated(code, x[0]);
    case EXPRESSION_NOT:
    case EXPRESSION_OR:
    case EXPRESSION_AND:
    case EXPRESSION_UNEQUAL:
        return compile_logic(code, node->op, x);
    case EXPRESSION_MODULO:
        return modulo(code, x[0], x[1]);
    case EXPRESSION_POW:
        return power(code, x[0], x[1]);
    case EXPRESSION_SIGN: {
        uint32_t has_sign = binary(code, STEP_LESS, constant(code, 0), unary(code, STEP_ABS, x[0]));
        return emit(code, STEP_CHOOSE, has_sign, with_sign_of(code, has_sign, x[0]), x[0]);
    }
    case EXPRESSION_CEIL:
        return negated(code, unary(code, STEP_FLOOR, negated(code, x[0])));
    case EXPRESSION_ROUND:
        return rounded(code, x[0]);
    case EXPRESSION_TRUNC:
        return with_sign_of(code, unary(code, STEP_FLOOR, unary(code, STEP_ABS, x[0])), x[0]);
    case EXPRESSION_CLAMP:
        return binary(code, STEP_MIN, binary(code, STEP_MAX, x[0], x[1]), x[2]);
    case EXPRESSION_MIX: {
        uint32_t first = product(code, x[0], from_constant(code, 1, x[2]));
        return binary(code, STEP_ADD, first, product(code, x[1], x[2]));
    }
    case EXPRESSION_FIT:
        return spread_between(code, share_between(code, x), x[3], x[4]);
    case EXPRESSION_LINEARSTEP:
        return linear_step(code, x);
    case EXPRESSION_SMOOTHSTEP:
        return smooth_step(code, x);
    case EXPRESSION_RAND: {
        uint32_t share = unary(code, STEP_RANDOM, x[2]);
        code->steps[share].detail = EXPRESSION_STREAM + node->index;
        return spread_between(code, share, x[0], x[1]);
    }
    default:
        return compile_angle(code, node->op, x[0]);
    }
}

/* ---- Vectors --------------------------------------------------------------------------------- */

static triple uniform(uint32_t number) {
    return (triple){{number, number, number}};
}

static uint32_t dot(program *code, triple a, triple b) {
    uint32_t sum = product(code, a.at[0], b.at[0]);
    for (int axis = 1; axis < 3; axis++) {
        sum = binary(code, STEP_ADD, sum, product(code, a.at[axis], b.at[axis]));
    }
    return sum;
}

static uint32_t pick_component(program *code, triple vector, uint32_t index) {
    float known = code->steps[index].constant;
    if (code->steps[index].kind == STEP_CONSTANT && known >= 0 && known < 3) {
        return vector.at[(int)known];
    }
    uint32_t whole = unary(code, STEP_FLOOR, index);
    uint32_t picked = constant(code, NAN);
    for (int axis = 0; axis < 3; axis++) {
        picked = emit(code, STEP_CHOOSE, with_constant(code, STEP_EQUAL, whole, axis),
                      vector.at[axis], picked);
    }
    return picked;
}

static triple compile_noise(program *code, expression_op op, triple at) {
    uint32_t first = emit(code, STEP_NOISE, at.at[0], at.at[1], at.at[2]);
    unary(code, STEP_FILLED, first);
    unary(code, STEP_FILLED, first);
    if (op == EXPRESSION_NOISE) {
        return uniform(
            with_constant(code, STEP_ADD, with_constant(code, STEP_MULTIPLY, first, 0.5), 0.5));
    }
    return op == EXPRESSION_SNOISE ? uniform(first) : (triple){{first, first + 1, first + 2}};
}

static triple compile_vectors(program *code, expression_op op, triple a, triple b) {
    triple result = a;
    switch (op) {
    case EXPRESSION_COMPONENT:
        return uniform(pick_component(code, a, b.at[0]));
    case EXPRESSION_DOT:
        return uniform(dot(code, a, b));
    case EXPRESSION_DIST:
    case EXPRESSION_LENGTH:
        for (int axis = 0; op == EXPRESSION_DIST && axis < 3; axis++) {
            a.at[axis] = binary(code, STEP_SUBTRACT, a.at[axis], b.at[axis]);
        }
        return uniform(unary(code, STEP_SQRT, dot(code, a, a)));
    case EXPRESSION_CROSS:
        for (int axis = 0; axis < 3; axis++) {
            uint32_t forward = product(code, a.at[(axis + 1) % 3], b.at[(axis + 2) % 3]);
            result.at[axis] = binary(code, STEP_SUBTRACT, forward,
                                     product(code, a.at[(axis + 2) % 3], b.at[(axis + 1) % 3]));
        }
        return result;
    case EXPRESSION_NORM: {
        uint32_t length = unary(code, STEP_SQRT, dot(code, a, a));
        for (int axis = 0; axis < 3; axis++) {
            result.at[axis] = emit(code, STEP_CHOOSE, length,
                                   binary(code, STEP_DIVIDE, a.at[axis], length), length);
        }
        return result;
    }
    default:
        return compile_noise(code, op, a);
    }
}

/* ---- The tree -------------------------------------------------------------------------------- */

static triple compile_name(program *code, const expression_node *node, named_value value) {
    triple result = {0};
    for (uint32_t axis = 0; axis < node->width; axis++) {
        result.at[axis] = constant(code, 0);
        if (axis < value.array->components) {
            code->steps[result.at[axis]] = (step){STEP_LOAD, .detail = axis, .source = value};
        }
        if (value.scale != 0 && value.scale != 1) {
            result.at[axis] = with_constant(code, STEP_MULTIPLY, result.at[axis], value.scale);
        }
    }
    return result;
}

static triple compile_operation(program *code, const expression_node *node, const triple *done) {
    const expression_operation *operation = &expression_operations[node->op];
    triple in[EXPRESSION_MAX_OPERANDS] = {0};
    for (int i = 0; i < operation->operand_count; i++) {
        in[i] = done[node->operands[i]];
    }
    if (operation->shape == SHAPE_BUILDS) {
        return (triple){{in[0].at[0], in[1].at[0], in[2].at[0]}};
    }
    if (operation->shape == SHAPE_REDUCES || operation->shape == SHAPE_VECTORS) {
        return compile_vectors(code, node->op, in[0], in[1]);
    }
    triple result = {0};
    for (int axis = 0; axis < node->width; axis++) {
        uint32_t x[EXPRESSION_MAX_OPERANDS];
        for (int i = 0; i < EXPRESSION_MAX_OPERANDS; i++) {
            x[i] = in[i].at[axis];
        }
        result.at[axis] = compile_component(code, node, x);
    }
    return result;
}

static void read_number(const void *values, uint32_t index, double value[3]) {
    memcpy(value, ((const named_value *)values)[index].numbers, sizeof(double[3]));
}

/* The tree up to a node is a tree with that result. */
static triple compile_constant(program *code, const expression_node *nodes, size_t index,
                               const named_value *values) {
    double value[3];
    expression_evaluate(nodes, index + 1, read_number, values, value);
    triple result = {0};
    for (int axis = 0; axis < nodes[index].width; axis++) {
        result.at[axis] = constant(code, value[axis]);
    }
    return result;
}

bool compile_program(mane_call *call, const expression_node *nodes, size_t count,
                     const named_value *values, program *out) {
    *out = (program){.steps = mane_scratch(call, (count + 1) * 3 * MOST_STEPS_EACH, sizeof(step))};
    triple done[EXPRESSION_MAX_NODES];
    bool varies[EXPRESSION_MAX_NODES];
    for (size_t i = 0; out->steps && i < count; i++) {
        const expression_node *node = &nodes[i];
        bool is_name = node->op == EXPRESSION_NAME;
        varies[i] = is_name && values[node->index].array;
        for (int k = 0; k < expression_operations[node->op].operand_count; k++) {
            varies[i] |= varies[node->operands[k]];
        }
        done[i] = !varies[i] ? compile_constant(out, nodes, i, values)
                  : is_name  ? compile_name(out, node, values[node->index])
                             : compile_operation(out, node, done);
        done[i] = node->width == 1 ? uniform(done[i].at[0]) : done[i];
        memcpy(out->results, done[i].at, sizeof out->results);
    }
    return out->steps != NULL;
}

void scale_results(program *code, double factor) {
    for (int axis = 0; factor != 1 && axis < 3; axis++) {
        code->results[axis] = with_constant(code, STEP_MULTIPLY, code->results[axis], factor);
    }
}

void guard_result(program *code, number_range range) {
    uint32_t x = code->results[0];
    uint32_t low = range.above_least
                       ? with_constant(code, STEP_AT_MOST, x, range.least)
                       : with_constant(code, STEP_LESS, x, range.least - slack_at(range.least));
    uint32_t high = binary(code, STEP_LESS, constant(code, range.most + slack_at(range.most)), x);
    uint32_t outside = binary(code, STEP_ADD, low, high);
    uint32_t kept = with_constant(code, STEP_MAX, x, range.least);
    kept = with_constant(code, STEP_MIN, kept, range.most);
    /* Clamping would hide an infinity, which this turns into no number. */
    kept = binary(code, STEP_ADD, kept, with_constant(code, STEP_MULTIPLY, x, 0));
    code->results[0] = emit(code, STEP_CHOOSE, outside, constant(code, NAN), kept);
}
