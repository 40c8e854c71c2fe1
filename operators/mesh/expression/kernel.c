#include "program.h"

#include "simd/lanes_math.h"
#include "simd/lanes_random.h"
#include "values/geometry.h"

#define VECTORS (PROGRAM_BLOCK / LANES)

typedef struct block {
    vfloat at[VECTORS];
} block;

/* The last row that starts at or before the element. */
static size_t row_holding(const named_value *source, size_t element) {
    size_t low = 0;
    for (size_t high = source->row_count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *((size_t)source->places[middle] <= element ? &low : &high) = middle;
    }
    return low;
}

static float number_at(const mane_array *array, size_t element, uint32_t component) {
    size_t index = element * array->components + component;
    if (!array->data) {
        return (float)element;
    }
    return array->scalar == MANE_F32   ? ((const float *)array->data)[index]
           : array->scalar == MANE_I32 ? (float)((const int32_t *)array->data)[index]
                                       : (float)array_number(array, index);
}

static void load_by_row(const step *load, size_t first, size_t count, float *out) {
    const named_value *source = &load->source;
    for (size_t i = 0, row = row_holding(source, first); i < count; row++) {
        float value = number_at(source->array, row, load->detail);
        for (size_t end = (size_t)source->places[row + 1] - first; i < end && i < count; i++) {
            out[i] = value;
        }
    }
}

static void load_block(const step *load, size_t first, size_t count, float *out) {
    const mane_array array = *load->source.array;
    const int32_t *places = load->source.places;
    reach how = load->source.reach;
    if (how == OWN_ROW) {
        load_by_row(load, first, count, out);
    } else if (how == SAME_ELEMENT && array.data && array.scalar == MANE_F32) {
        const float *from = (const float *)array.data + first * array.components + load->detail;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) {
            out[i] = from[i * array.components];
        }
    } else {
        for (size_t i = 0, at = first; i < count; i++, at++) {
            bool is_empty = how == FIRST_OF_ROW && places[at] == places[at + 1];
            out[i] = is_empty ? 0
                              : number_at(&array, how == SAME_ELEMENT ? at : (size_t)places[at],
                                          load->detail);
        }
    }
    memset(out + count, 0, (PROGRAM_BLOCK - count) * sizeof *out);
}

/* expression_random() in lanes. */
LANE_INLINE vfloat random_from(vfloat seed, uint32_t stream) {
    vint finite = vfloat_abs(seed) < INFINITY;
    seed = vfloat_where(finite, seed);
    vfloat whole = vfloat_floor(seed);
    vfloat wrapped = whole - 0x1p32f * vfloat_floor(whole * 0x1p-32f + 0.5f);
    vint ids = vint_from_floats(
        vfloat_select(vfloat_abs(wrapped) < 0x1p31f, wrapped, vfloat_all(-0x1p31f)));
    vbits seeds = vbits_from_unsigned(vint_from_floats((seed - whole) * 0x1p30f));
    vbits sequences = vbits_mix(vbits_affine(seeds, (uint64_t)1 << 32, (uint64_t)stream + 1));
    vbits bits =
        vbits_mix(vbits_add(sequences, vbits_affine(vbits_from_unsigned(ids), RANDOM_STEP, 0)));
    return vfloat_select(finite, vfloat_from_ints(vbits_from(bits, 40)) * 0x1p-24f,
                         vfloat_all(NAN));
}

static void fill_noise(const block *x, const block *y, const block *z, block out[3]) {
    vbits starts = noise_starts(vint_all(0));
    for (size_t i = 0; i < VECTORS; i++) {
        vvec3 noise = noise_vectors(starts, (vvec3){x->at[i], y->at[i], z->at[i]});
        vfloat undefined = (x->at[i] + y->at[i] + z->at[i]) * 0;
        out[0].at[i] = noise.x + undefined;
        out[1].at[i] = noise.y + undefined;
        out[2].at[i] = noise.z + undefined;
    }
}

/* Inlined with a constant `kind`, so that each loop has one operation. Minimum and maximum hide no
 * NaN. */
LANE_INLINE vfloat operate(step_kind kind, vfloat a, vfloat b, vfloat c, uint32_t detail) {
    const vfloat one = vfloat_all(1);
    switch (kind) {
    case STEP_ADD:
        return a + b;
    case STEP_SUBTRACT:
        return a - b;
    case STEP_MULTIPLY:
        return a * b;
    case STEP_DIVIDE:
        return a / b;
    case STEP_MIN:
        return vfloat_select(vfloat_is_nan(a), a, vfloat_min(a, b));
    case STEP_MAX:
        return vfloat_select(vfloat_is_nan(a), a, vfloat_max(a, b));
    case STEP_LESS:
        return vfloat_where(a < b, one);
    case STEP_AT_MOST:
        return vfloat_where(a <= b, one);
    case STEP_EQUAL:
        return vfloat_where(a == b, one);
    case STEP_CHOOSE:
        return vfloat_select(a != 0, b, c);
    case STEP_ABS:
        return vfloat_abs(a);
    case STEP_FLOOR:
        return vfloat_floor(a);
    case STEP_SQRT:
        return vfloat_sqrt(a);
    case STEP_EXP:
        return vfloat_exp(a);
    case STEP_LOG:
        return vfloat_log(a);
    case STEP_SIN:
        return vfloat_sine(a, 0);
    case STEP_COS:
        return vfloat_sine(a, 1);
    case STEP_ATAN2:
        return vfloat_atan2(a, b);
    default:
        return random_from(a, detail);
    }
}

LANE_INLINE void fill(step_kind kind, const step *next, const block *registers, block *out) {
    const vfloat *a = registers[next->operands[0]].at;
    const vfloat *b = registers[next->operands[1]].at;
    const vfloat *c = registers[next->operands[2]].at;
    uint32_t detail = next->detail;
#pragma GCC unroll 2
    for (size_t i = 0; i < VECTORS; i++) {
        out->at[i] = operate(kind, a[i], b[i], c[i], detail);
    }
}

#define FILL_CASE(kind)                                                                            \
    case kind:                                                                                     \
        fill(kind, next, registers, out);                                                          \
        break

static void take_step(const step *next, const block *registers, block *out) {
    switch (next->kind) {
        FILL_CASE(STEP_ADD);
        FILL_CASE(STEP_SUBTRACT);
        FILL_CASE(STEP_MULTIPLY);
        FILL_CASE(STEP_DIVIDE);
        FILL_CASE(STEP_MIN);
        FILL_CASE(STEP_MAX);
        FILL_CASE(STEP_LESS);
        FILL_CASE(STEP_AT_MOST);
        FILL_CASE(STEP_EQUAL);
        FILL_CASE(STEP_CHOOSE);
        FILL_CASE(STEP_ABS);
        FILL_CASE(STEP_FLOOR);
        FILL_CASE(STEP_SQRT);
        FILL_CASE(STEP_EXP);
        FILL_CASE(STEP_LOG);
        FILL_CASE(STEP_SIN);
        FILL_CASE(STEP_COS);
        FILL_CASE(STEP_ATAN2);
        FILL_CASE(STEP_RANDOM);
    case STEP_NOISE:
        fill_noise(&registers[next->operands[0]], &registers[next->operands[1]],
                   &registers[next->operands[2]], out);
        break;
    default:
        break;
    }
}

static void store_block(const program_run *run, const block *registers, size_t first,
                        size_t count) {
    size_t stride = run->components;
    for (size_t k = 0; k < stride; k++) {
        const float *from = (const float *)&registers[run->code.results[k]];
        float *to = run->result + first * stride + k;
        vfloat sum = {0};
        for (size_t i = 0; i < VECTORS; i++) {
            sum += registers[run->code.results[k]].at[i];
        }
        watch_lanes(run->overflowed, sum);
        if (stride == 1) {
            memcpy(to, from, count * sizeof *to);
        }
        for (size_t i = 0; stride > 1 && i < count; i++) {
            to[i * stride] = from[i];
        }
    }
}

void KERNEL(run_program)(void *user, size_t begin, size_t end, uint32_t thread) {
    const program_run *run = user;
    const step *steps = run->code.steps;
    block *registers = (block *)run->registers + (size_t)thread * run->code.count;
    for (size_t k = 0; k < run->code.count; k++) {
        for (size_t i = 0; steps[k].kind == STEP_CONSTANT && i < VECTORS; i++) {
            registers[k].at[i] = vfloat_all(steps[k].constant);
        }
    }
    for (size_t first = begin; first < end; first += PROGRAM_BLOCK) {
        size_t count = end - first < PROGRAM_BLOCK ? end - first : PROGRAM_BLOCK;
        for (size_t k = 0; k < run->code.count; k++) {
            if (steps[k].kind == STEP_LOAD) {
                load_block(&steps[k], first, count, (float *)&registers[k]);
            } else {
                take_step(&steps[k], registers, &registers[k]);
            }
        }
        store_block(run, registers, first, count);
    }
}
