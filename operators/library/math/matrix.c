#include "math/matrix.h"

matrix matrix_mul(const matrix *a, const matrix *b) {
    matrix product = {0};
    for (int column = 0; column < 4; column++) {
        for (int row = 0; row < 4; row++) {
            for (int k = 0; k < 4; k++) {
                product.m[column][row] += a->m[k][row] * b->m[column][k];
            }
        }
    }
    return product;
}

static double cofactor(const matrix *a, int column, int row) {
    const double *next = a->m[(column + 1) % 3];
    const double *last = a->m[(column + 2) % 3];
    return next[(row + 1) % 3] * last[(row + 2) % 3] - next[(row + 2) % 3] * last[(row + 1) % 3];
}

double matrix_determinant(const matrix *a) {
    return a->m[0][0] * cofactor(a, 0, 0) + a->m[0][1] * cofactor(a, 0, 1) +
           a->m[0][2] * cofactor(a, 0, 2);
}

bool matrix_invert(const matrix *a, matrix *inverse) {
    double determinant = matrix_determinant(a);
    if (!isnormal(determinant)) {
        return false;
    }
    matrix result = MATRIX_IDENTITY;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            result.m[column][row] = cofactor(a, row, column) / determinant;
            result.m[3][row] -= result.m[column][row] * a->m[3][column];
        }
    }
    *inverse = result;
    return true;
}
