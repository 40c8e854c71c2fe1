/* Affine transforms, in double precision so that long chains of them stay accurate. */
#ifndef MANE_MATH_MATRIX_H
#define MANE_MATH_MATRIX_H

#include "math/vec.h"

/* m[column][row], acting on column vectors: m[3] is the translation. */
typedef struct matrix {
    double m[4][4];
} matrix;

#define MATRIX_IDENTITY ((matrix){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}})

/* Applies b, then a. */
matrix matrix_mul(const matrix *a, const matrix *b);

/* The determinant of the linear part: negative for a mirror. */
double matrix_determinant(const matrix *a);

/* Returns false when the matrix is singular. */
bool matrix_invert(const matrix *a, matrix *inverse);

static inline vec3 matrix_point(const matrix *a, vec3 v) {
    const double(*m)[4] = a->m;
    return (vec3){(float)(m[0][0] * v.x + m[1][0] * v.y + m[2][0] * v.z + m[3][0]),
                  (float)(m[0][1] * v.x + m[1][1] * v.y + m[2][1] * v.z + m[3][1]),
                  (float)(m[0][2] * v.x + m[1][2] * v.y + m[2][2] * v.z + m[3][2])};
}

static inline matrix matrix_of_floats(const float *numbers) {
    matrix out;
    for (int i = 0; i < 16; i++) {
        out.m[i / 4][i % 4] = numbers[i];
    }
    return out;
}

#endif
