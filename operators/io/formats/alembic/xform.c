/* A transform is a stack of operations, outermost first, over one array of numbers. Each operation
 * is interpolated separately, so that a rotation stays a rotation between samples. */
#include "alembic/xform.h"

#include "math/portable_math.h"
#include "read/rotation.h"

enum { SCALE, TRANSLATE, ROTATE, MATRIX, ROTATE_X, ROTATE_Y, ROTATE_Z, OPERATION_COUNT };

static matrix rotation_about(const double *axis, double degrees) {
    double length = sqrt(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]);
    matrix turn = MATRIX_IDENTITY;
    if (!(length > 0) || !isfinite(degrees)) {
        return turn;
    }
    sine_cosine angle = portable_sincos_turns(degrees / 360);
    for (int column = 0; column < 3; column++) {
        for (int row = 0; row < 3; row++) {
            double along = axis[column] * axis[row] / (length * length);
            double across = column == row ? angle.cos
                                          : axis[3 - column - row] / length * angle.sin *
                                                (row == (column + 1) % 3 ? 1 : -1);
            turn.m[column][row] = along * (1 - angle.cos) + across;
        }
    }
    return turn;
}

static matrix operation_matrix(int operation, const double *numbers) {
    static const double axes[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    matrix out = MATRIX_IDENTITY;
    if (operation == MATRIX) {
        memcpy(&out, numbers, sizeof out);
    } else if (operation == SCALE || operation == TRANSLATE) {
        for (int axis = 0; axis < 3; axis++) {
            out.m[operation == SCALE ? axis : 3][axis] = numbers[axis];
        }
    } else {
        out = operation == ROTATE ? rotation_about(numbers, numbers[3])
                                  : rotation_about(axes[operation - ROTATE_X], numbers[0]);
    }
    return out;
}

/* The rotation of the first two axes; the remaining scale and shear go to `rest`. */
static quat split_rotation(const matrix *whole, matrix *rest) {
    vec3 x = vec3_normalize_or(vec3_from_doubles(whole->m[0]), (vec3){1, 0, 0});
    vec3 z =
        vec3_normalize_or(vec3_cross(x, vec3_from_doubles(whole->m[1])), vec3_perpendicular(x));
    quat turn = quat_from_axes(x, vec3_cross(z, x), z);
    matrix back = matrix_from_parts((vec3){0, 0, 0}, quat_conjugate(turn), (vec3){1, 1, 1});
    *rest = matrix_mul(&back, whole);
    return turn;
}

static matrix blend_matrices(const matrix *a, const matrix *b, double t) {
    matrix rest;
    matrix rest_b;
    quat turn_a = split_rotation(a, &rest);
    quat turn_b = split_rotation(b, &rest_b);
    for (int i = 0; i < 12; i++) {
        rest.m[i / 4][i % 4] += (rest_b.m[i / 4][i % 4] - rest.m[i / 4][i % 4]) * t;
    }
    matrix turn =
        matrix_from_parts((vec3){0, 0, 0}, quat_slerp(turn_a, turn_b, t), (vec3){1, 1, 1});
    matrix blended = matrix_mul(&turn, &rest);
    for (int axis = 0; axis < 3; axis++) {
        blended.m[3][axis] = a->m[3][axis] + (b->m[3][axis] - a->m[3][axis]) * t;
    }
    return blended;
}

static matrix blend_operation(int operation, const double *a, const double *b, size_t count,
                              double t) {
    if (t > 0 && (operation == MATRIX ||
                  (operation == ROTATE && (a[0] != b[0] || a[1] != b[1] || a[2] != b[2])))) {
        matrix from = operation_matrix(operation, a);
        matrix to = operation_matrix(operation, b);
        return blend_matrices(&from, &to, t);
    }
    double numbers[16] = {0};
    for (size_t i = 0; i < count; i++) {
        bool is_angle = operation >= ROTATE_X || (operation == ROTATE && i == 3);
        double change = is_angle ? remainder(b[i] - a[i], 360) : b[i] - a[i]; /* 179 to -179 is 2 */
        numbers[i] = t > 0 ? a[i] + change * t : a[i];
    }
    return operation_matrix(operation, numbers);
}

bool abc_apply_xform(abc_archive *archive, const list *schema, double seconds, matrix *world) {
    static const size_t sizes[OPERATION_COUNT] = {3, 3, 4, 16, 1, 1, 1};
    const abc_property *values = abc_find(schema, ".vals");
    const abc_property *inherits = abc_find(schema, ".inherits");
    key_span span = abc_span(archive, values, seconds);
    mane_array flag;
    mane_array operations;
    mane_array a;
    mane_array b;
    if (!abc_sample(archive, inherits, abc_span(archive, inherits, seconds).index, &flag) ||
        !abc_sample(archive, abc_find(schema, ".ops"), 0, &operations) ||
        !abc_sample(archive, values, span.index, &a) ||
        !abc_sample(archive, values, span.index + (span.blend > 0), &b)) {
        return false;
    }
    if (flag.count > 0 && array_number(&flag, 0) == 0) {
        *world = MATRIX_IDENTITY;
    }
    size_t used = 0;
    for (size_t i = 0; i < operations.count * operations.components; i++) {
        int operation = operations.scalar == MANE_U8 ? ((const uint8_t *)operations.data)[i] >> 4
                                                     : OPERATION_COUNT;
        if (operation >= OPERATION_COUNT || a.scalar != MANE_F64 || b.count != a.count ||
            used + sizes[operation] > a.count * a.components) {
            return fail_source(archive->file, "a transform's operations do not match its numbers; "
                                              "the archive is damaged");
        }
        matrix step = blend_operation(operation, (const double *)a.data + used,
                                      (const double *)b.data + used, sizes[operation], span.blend);
        *world = matrix_mul(world, &step);
        used += sizes[operation];
    }
    return true;
}
