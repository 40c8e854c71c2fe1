#include "param/keyframes.h"

#include <math.h>

static double chord_slope(const keyframe *from, int axis) {
    return (from[1].numbers[axis] - from[0].numbers[axis]) / (from[1].frame - from[0].frame);
}

/* A weighted harmonic mean of the chords on either side, which stays below three times the
 * smaller and so never overshoots. Flat at the end keys and at a turning point. */
static double key_slope(const param_value *value, size_t index, int axis) {
    if (index == 0 || index + 1 == value->key_count) {
        return 0;
    }
    const keyframe *key = &value->keys[index];
    double before = chord_slope(key - 1, axis);
    double after = chord_slope(key, axis);
    if (!(before * after > 0)) {
        return 0;
    }
    double span_before = key->frame - key[-1].frame;
    double span_after = key[1].frame - key->frame;
    return 3 * (span_before + span_after) /
           ((2 * span_after + span_before) / before + (span_after + 2 * span_before) / after);
}

static double between(const param_value *value, size_t index, int axis, double frame) {
    const keyframe *from = &value->keys[index];
    double span = from[1].frame - from->frame;
    double t = (frame - from->frame) / span;
    double start = from->numbers[axis];
    double end = from[1].numbers[axis];
    double result = start + (end - start) * t;
    if (value->between_keys == INTERPOLATE_SMOOTH) {
        double slopes =
            (1 - t) * key_slope(value, index, axis) - t * key_slope(value, index + 1, axis);
        result = start + (end - start) * t * t * (3 - 2 * t) + span * t * (1 - t) * slopes;
    }
    /* Rounding must not carry it out of the range that the keys were checked against. */
    return fmin(fmax(result, fmin(start, end)), fmax(start, end));
}

/* The last key at or before the frame, or the first. */
static size_t find_key(const param_value *value, double frame) {
    size_t low = 0;
    for (size_t high = value->key_count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(value->keys[middle].frame <= frame ? &low : &high) = middle;
    }
    return low;
}

void keyframes_numbers_at(const mane_param *param, const param_value *value, double frame,
                          double numbers[3]) {
    if (!value->keys) {
        memcpy(numbers, value->numbers, sizeof value->numbers);
        return;
    }
    size_t index = find_key(value, frame);
    bool held = frame <= value->keys[index].frame || index + 1 == value->key_count ||
                value->between_keys == INTERPOLATE_STEP || param->kind == MANE_BOOL;
    for (int axis = 0; axis < 3; axis++) {
        double number =
            held ? value->keys[index].numbers[axis] : between(value, index, axis, frame);
        /* Adding zero turns -0 into 0, as keys do. */
        numbers[axis] = (param->kind == MANE_INT ? round(number) : number) + 0.0;
    }
}
