/* Horn's method: the quaternion is the leading eigenvector of a 4 x 4 matrix of the covariances.
 * Squaring that matrix over and over leaves the projection onto it. */
#include "read/rotation_fit.h"

#define DIRECTION_SHARE 1e-3

enum { SQUARINGS = 20, W = 3 };

void fit_add(rotation_fit *fit, vec3 from, vec3 to, vec3 from_direction, vec3 to_direction) {
    double from_step[3];
    double to_step[3];
    fit->count++;
    for (int i = 0; i < 3; i++) {
        from_step[i] = vec3_axis(from, i) - fit->mean_from[i];
        to_step[i] = vec3_axis(to, i) - fit->mean_to[i];
        fit->mean_from[i] += from_step[i] / fit->count;
        fit->mean_to[i] += to_step[i] / fit->count;
    }
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            fit->points[i][j] += from_step[i] * to_step[j] * (1 - 1 / fit->count);
            fit->directions[i][j] +=
                (double)vec3_axis(from_direction, i) * vec3_axis(to_direction, j);
        }
    }
}

/* Adds `sums` scaled to the norm `share`, if they have any. */
static void add_normalized(double total[3][3], const double sums[3][3], double share) {
    double squared = 0;
    for (int i = 0; i < 9; i++) {
        squared += sums[i / 3][i % 3] * sums[i / 3][i % 3];
    }
    for (int i = 0; squared > 0 && i < 9; i++) {
        total[i / 3][i % 3] += sums[i / 3][i % 3] * (share / sqrt(squared));
    }
}

/* Keeps the trace at 1. */
static void square(double m[4][4]) {
    double product[4][4] = {{0}};
    for (int i = 0; i < 16; i++) {
        for (int k = 0; k < 4; k++) {
            product[i / 4][i % 4] += m[i / 4][k] * m[k][i % 4];
        }
    }
    double trace = product[0][0] + product[1][1] + product[2][2] + product[3][3];
    for (int i = 0; i < 16; i++) {
        m[i / 4][i % 4] = product[i / 4][i % 4] / trace;
    }
}

quat fitted_rotation(const rotation_fit *fit) {
    const double shift = 2; /* makes every eigenvalue positive */
    double s[3][3] = {{0}};
    add_normalized(s, fit->points, 1);
    add_normalized(s, fit->directions, DIRECTION_SHARE);
    double trace = s[0][0] + s[1][1] + s[2][2];
    double m[4][4];
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            m[i][j] = s[i][j] + s[j][i] + (i == j ? shift - trace : 0);
        }
        m[i][W] = m[W][i] = s[(i + 1) % 3][(i + 2) % 3] - s[(i + 2) % 3][(i + 1) % 3];
    }
    m[W][W] = shift + trace;
    for (int i = 0; i < SQUARINGS; i++) {
        square(m);
    }
    /* Column w is the projection of the identity rotation, which vanishes near 180 degrees. */
    int column = W;
    for (int i = 0; i < 3 && m[W][W] < 0.01; i++) {
        column = m[i][i] > m[column][column] ? i : column;
    }
    const double *q = m[column];
    return quat_normalize((quat){(float)q[0], (float)q[1], (float)q[2], (float)q[W]});
}
