#include "expression/expression.h"
#include "math/noise.h"
#include "math/portable_math.h"
#include "math/random.h"

#include <string.h>

typedef struct triple {
    double at[3];
} triple;

static double expression_random(double seed, uint32_t stream) {
    if (!isfinite(seed)) {
        return NAN;
    }
    double whole = floor(seed);
    uint32_t id = (uint32_t)(int64_t)fmod(whole, 0x1p32);
    return random_unit((int32_t)((seed - whole) * 0x1p30), (int32_t)id, EXPRESSION_STREAM + stream);
}

/* Small whole powers are products, so that 2^3 is 8 exactly. */
static double power(double base, double exponent) {
    if (exponent != floor(exponent)) {
        return portable_pow(base, exponent);
    }
    if (fabs(exponent) > 64) {
        double size = portable_pow(fabs(base), exponent);
        return base < 0 && fmod(exponent, 2) != 0 ? -size : size;
    }
    double product = 1;
    for (int left = (int)fabs(exponent); left; left /= 2) {
        product *= left % 2 ? base : 1;
        base *= base;
    }
    return exponent < 0 ? 1 / product : product;
}

/* Unlike fmin() and fmax(), these hide no NaN, and are definite about the sign of zero. */
static double smaller(double a, double b) {
    return a < b || isnan(a) ? a : b;
}

static double larger(double a, double b) {
    return a > b || isnan(a) ? a : b;
}

static double linear_step(double x, double from, double to) {
    return from == to ? x >= from : smaller(larger((x - from) / (to - from), 0), 1);
}

static double trigonometry(expression_op op, double x) {
    if (op == EXPRESSION_ASIN || op == EXPRESSION_ACOS) {
        double other = sqrt((1 - x) * (1 + x));
        return op == EXPRESSION_ASIN ? portable_atan2(x, other) : portable_atan2(other, x);
    }
    sine_cosine both = portable_sincos_turns(x / (2 * PI));
    return op == EXPRESSION_SIN ? both.sin : op == EXPRESSION_COS ? both.cos : both.sin / both.cos;
}

static double apply_operator(expression_op op, const double *x) {
    switch (op) {
    case EXPRESSION_CHOOSE:
        return x[0] != 0 ? x[1] : x[2];
    case EXPRESSION_NEGATE:
        return -x[0];
    case EXPRESSION_NOT:
        return x[0] == 0;
    case EXPRESSION_OR:
        return x[0] != 0 || x[1] != 0;
    case EXPRESSION_AND:
        return x[0] != 0 && x[1] != 0;
    case EXPRESSION_EQUAL:
        return x[0] == x[1];
    case EXPRESSION_UNEQUAL:
        return x[0] != x[1];
    case EXPRESSION_AT_MOST:
        return x[0] <= x[1];
    case EXPRESSION_AT_LEAST:
        return x[0] >= x[1];
    case EXPRESSION_LESS:
        return x[0] < x[1];
    case EXPRESSION_GREATER:
        return x[0] > x[1];
    case EXPRESSION_ADD:
        return x[0] + x[1];
    case EXPRESSION_SUBTRACT:
        return x[0] - x[1];
    case EXPRESSION_MULTIPLY:
        return x[0] * x[1];
    case EXPRESSION_DIVIDE:
        return x[0] / x[1];
    default:
        return x[0] - floor(x[0] / x[1]) * x[1];
    }
}

static double apply_function(const expression_node *node, const double *x) {
    switch (node->op) {
    case EXPRESSION_POW:
        return power(x[0], x[1]);
    case EXPRESSION_ABS:
        return fabs(x[0]);
    case EXPRESSION_SIGN:
        return x[0] > 0 ? 1 : x[0] < 0 ? -1 : x[0];
    case EXPRESSION_FLOOR:
        return floor(x[0]);
    case EXPRESSION_CEIL:
        return ceil(x[0]);
    case EXPRESSION_ROUND:
        return round(x[0]);
    case EXPRESSION_TRUNC:
        return trunc(x[0]);
    case EXPRESSION_SQRT:
        return sqrt(x[0]);
    case EXPRESSION_EXP:
        return portable_exp(x[0]);
    case EXPRESSION_LOG:
        return portable_log(x[0]);
    case EXPRESSION_ATAN:
        return portable_atan2(x[0], 1);
    case EXPRESSION_ATAN2:
        return portable_atan2(x[0], x[1]);
    case EXPRESSION_DEG:
        return x[0] / PI * 180;
    case EXPRESSION_RAD:
        return x[0] / 180 * PI;
    case EXPRESSION_MIN:
        return smaller(x[0], x[1]);
    case EXPRESSION_MAX:
        return larger(x[0], x[1]);
    case EXPRESSION_CLAMP:
        return smaller(larger(x[0], x[1]), x[2]);
    case EXPRESSION_MIX:
        return x[0] * (1 - x[2]) + x[1] * x[2];
    case EXPRESSION_FIT:
        return x[3] + (x[0] - x[1]) / (x[2] - x[1]) * (x[4] - x[3]);
    case EXPRESSION_LINEARSTEP:
        return linear_step(x[0], x[1], x[2]);
    case EXPRESSION_SMOOTHSTEP: {
        double t = linear_step(x[0], x[1], x[2]);
        return t * t * (3 - 2 * t);
    }
    case EXPRESSION_RAND:
        return x[0] + (x[1] - x[0]) * expression_random(x[2], node->index);
    default:
        return trigonometry(node->op, x[0]);
    }
}

static triple uniform(double number) {
    return (triple){{number, number, number}};
}

static double dot(const double *a, const double *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static triple noises_at(const double *place) {
    if (!isfinite(place[0] + place[1] + place[2])) {
        return uniform(NAN);
    }
    vec3 noises = noise_vector_at(0, (vec3){(float)place[0], (float)place[1], (float)place[2]});
    return (triple){{noises.x, noises.y, noises.z}};
}

static triple apply_to_vectors(expression_op op, const double *a, const double *b) {
    switch (op) {
    case EXPRESSION_COMPONENT:
        return uniform(b[0] >= 0 && b[0] < 3 ? a[(int)b[0]] : NAN);
    case EXPRESSION_LENGTH:
        return uniform(sqrt(dot(a, a)));
    case EXPRESSION_DIST: {
        const double apart[3] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
        return uniform(sqrt(dot(apart, apart)));
    }
    case EXPRESSION_DOT:
        return uniform(dot(a, b));
    case EXPRESSION_NOISE:
        return uniform(0.5 + 0.5 * noises_at(a).at[0]);
    case EXPRESSION_SNOISE:
        return uniform(noises_at(a).at[0]);
    case EXPRESSION_CROSS:
        return (triple){
            {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}};
    case EXPRESSION_NORM: {
        double length = sqrt(dot(a, a));
        return length == 0 ? uniform(0) : (triple){{a[0] / length, a[1] / length, a[2] / length}};
    }
    default:
        return noises_at(a);
    }
}

static triple compute(const expression_node *node, const triple *values) {
    const expression_operation *operation = &expression_operations[node->op];
    triple in[EXPRESSION_MAX_OPERANDS] = {0};
    for (int i = 0; i < operation->operand_count; i++) {
        in[i] = values[node->operands[i]];
    }
    if (operation->shape == SHAPE_BUILDS) {
        return (triple){{in[0].at[0], in[1].at[0], in[2].at[0]}};
    }
    if (operation->shape == SHAPE_REDUCES || operation->shape == SHAPE_VECTORS) {
        return apply_to_vectors(node->op, in[0].at, in[1].at);
    }
    triple result = {0};
    for (int axis = 0; axis < node->width; axis++) {
        double x[EXPRESSION_MAX_OPERANDS];
        for (int i = 0; i < EXPRESSION_MAX_OPERANDS; i++) {
            x[i] = in[i].at[axis];
        }
        result.at[axis] = node->op < EXPRESSION_FIRST_FUNCTION ? apply_operator(node->op, x)
                                                               : apply_function(node, x);
    }
    return result;
}

void expression_evaluate(const expression_node *nodes, size_t count, expression_reader *read,
                         const void *user, double result[3]) {
    triple values[EXPRESSION_MAX_NODES];
    triple value = {0};
    for (size_t i = 0; i < count; i++) {
        if (nodes[i].op == EXPRESSION_NAME) {
            read(user, nodes[i].index, value.at);
        } else {
            value = nodes[i].op == EXPRESSION_NUMBER ? uniform(nodes[i].number)
                                                     : compute(&nodes[i], values);
        }
        values[i] = value = nodes[i].width == 1 ? uniform(value.at[0]) : value;
    }
    memcpy(result, value.at, sizeof value.at);
}
