#include "paint.h"

#include "math/random.h"

#include <strings.h>

/* The colour of a NaN or an infinity. It is on no ramp. */
static const quad not_a_number = {1, 0, 1, 0};

static bool names_a_color(const char *name) {
    static const char *const names[] = {"color", "colour", "Cd", "displayColor", "groom_color"};
    for (size_t i = 0; i < MANE_COUNT(names); i++) {
        if (strcasecmp(name, names[i]) == 0) {
            return true;
        }
    }
    return false;
}

static paint_mode natural_mode(const mane_array *array, const char *name) {
    if (array->components >= 3 && names_a_color(name)) {
        return PAINT_RGB;
    }
    bool whole_numbers = array->scalar != MANE_F32 && array->scalar != MANE_F64;
    if (array->components == 1 && whole_numbers) {
        return PAINT_IDS;
    }
    return array->components == 2 ? PAINT_RGB : PAINT_RAMP;
}

paint find_paint(const mane_call *call, const mane_value *geometry, const char *name,
                 paint_mode mode) {
    static const char *const domains[] = {MANE_POINT, MANE_CURVE, MANE_FACE, MANE_CORNER};
    bool mesh = value_is(call, geometry, MANE_MESH);
    bool has_domain[] = {true, value_is(call, geometry, MANE_CURVES), mesh, mesh};
    for (size_t i = 0; i < MANE_COUNT(domains); i++) {
        const mane_array *array = has_domain[i] ? mane_get(call, geometry, domains[i], name) : NULL;
        if (array) {
            return (paint){.array = array,
                           .domain = (paint_domain)i,
                           .mode = mode == PAINT_AUTO ? natural_mode(array, name) : mode};
        }
    }
    return (paint){0};
}

/* A scalar's value, or a vector's length. */
static double magnitude_at(const mane_array *array, size_t element) {
    if (array->components == 1) {
        return array_number(array, element);
    }
    double squared = 0;
    for (size_t i = 0; i < array->components; i++) {
        double part = array_number(array, element * array->components + i);
        squared += part * part;
    }
    return sqrt(squared);
}

static quad vector_at(const mane_array *array, size_t element) {
    quad vector = {0};
    for (size_t i = 0; i < array->components && i < 3; i++) {
        vector[i] = (float)array_number(array, element * array->components + i);
    }
    return vector;
}

void widen_range(const paint *source, paint_range *range) {
    for (size_t i = 0; source->mode == PAINT_RAMP && i < source->array->count; i++) {
        double value = magnitude_at(source->array, i);
        if (isfinite(value)) {
            range->low = value < range->low ? value : range->low;
            range->high = value > range->high ? value : range->high;
        }
    }
}

quad ramp_color(float share) {
    static const quad stops[] = {{0.16f, 0.24f, 0.80f, 0},
                                 {0.10f, 0.70f, 0.90f, 0},
                                 {0.35f, 0.88f, 0.35f, 0},
                                 {1.00f, 0.85f, 0.15f, 0},
                                 {0.95f, 0.18f, 0.12f, 0}};
    float along = clamp_float(share, 0, 1) * 4;
    int stop = clamp_to_int(along, 0, 3);
    quad perceived = quad_lerp(stops[stop], stops[stop + 1], along - (float)stop);
    return perceived * perceived;
}

/* Hues step by the golden ratio, so that near ids differ most. Negative ids mean none: grey. */
static quad id_color(double id) {
    if (id < 0) {
        return (quad){0.3f, 0.3f, 0.3f, 0};
    }
    int32_t wrapped = (int32_t)fmod(id, INT32_MAX);
    float hue = (float)fmod(fmod(id, INT32_MAX) * 0.6180339887498949, 1) * 6;
    quad pure = {fabsf(hue - 3) - 1, 2 - fabsf(hue - 2), 2 - fabsf(hue - 4), 0};
    float paleness = 0.15f + 0.25f * random_unit(0, wrapped, 0x70726d30);
    float brightness = 0.7f + 0.3f * random_unit(0, wrapped, 0x70726d31);
    quad perceived = quad_lerp(quad_clamp(pure, 0, 1), (quad){1, 1, 1, 0}, paleness);
    return perceived * perceived * brightness;
}

quad paint_at(const paint *source, size_t element) {
    double magnitude = magnitude_at(source->array, element);
    if (!isfinite(magnitude)) {
        return not_a_number;
    }
    if (source->mode == PAINT_IDS) {
        return id_color(magnitude);
    }
    if (source->mode == PAINT_RAMP) {
        double span = source->range.high - source->range.low;
        return ramp_color(span != 0 ? (float)((magnitude - source->range.low) / span) : 0);
    }
    quad vector = vector_at(source->array, element);
    if (source->mode == PAINT_DIRECTION) {
        quad unit = vector / max_float(sqrtf(quad_sum(vector * vector)), 1e-30f);
        quad perceived = quad_clamp(0.5f + 0.5f * unit, 0, 1);
        return perceived * perceived;
    }
    vector = source->array->components == 1 ? quad_all(vector[0]) : vector;
    return quad_clamp(source->array->scalar == MANE_U8 ? vector / 255 : vector, 0, 1);
}
