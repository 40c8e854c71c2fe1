#include "motion/arcs.h"

#include <string.h>

/* A body is taken to swing about a fixed axis, as a head does about the neck, if that lies within
 * this many radii of it. Otherwise it travels, and turns about its centre. */
#define FURTHEST_PIVOT 3

#define SQUARINGS 24

static vec3 centre_of(const vec3 *points, size_t count) {
    double sum[3] = {0};
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            sum[axis] += vec3_axis(points[i], axis) / (double)count;
        }
    }
    return vec3_from_doubles(sum);
}

static double norm_of(double m[4][4]) {
    double sum = 0;
    for (int i = 0; i < 16; i++) {
        sum += m[i / 4][i % 4] * m[i / 4][i % 4];
    }
    return sqrt(sum);
}

static void square_normalised(double m[4][4]) {
    double norm = norm_of(m);
    double square[4][4] = {{0}};
    for (int i = 0; i < 64; i++) {
        square[i / 16][i / 4 % 4] += (m[i / 16][i % 4] / norm) * (m[i % 4][i / 4 % 4] / norm);
    }
    memcpy(m, square, sizeof square);
}

/* The rotation is the leading eigenvector of a matrix made from the covariance (Horn 1987). A high
 * power of that matrix, shifted to be positive, has only multiples of it as rows. */
static quat best_turn(double c[3][3]) {
    double m[4][4] = {
        {c[0][0] + c[1][1] + c[2][2], c[1][2] - c[2][1], c[2][0] - c[0][2], c[0][1] - c[1][0]},
        {c[1][2] - c[2][1], c[0][0] - c[1][1] - c[2][2], c[0][1] + c[1][0], c[2][0] + c[0][2]},
        {c[2][0] - c[0][2], c[0][1] + c[1][0], c[1][1] - c[0][0] - c[2][2], c[1][2] + c[2][1]},
        {c[0][1] - c[1][0], c[2][0] + c[0][2], c[1][2] + c[2][1], c[2][2] - c[0][0] - c[1][1]}};
    double shift = norm_of(m);
    if (!(shift > 0 && isfinite(shift))) {
        return QUAT_IDENTITY;
    }
    for (int i = 0; i < 4; i++) {
        m[i][i] += shift;
    }
    for (int i = 0; i < SQUARINGS; i++) {
        square_normalised(m);
    }
    int best = 0;
    for (int i = 1; i < 4; i++) {
        best = m[i][i] > m[best][best] ? i : best;
    }
    const double *row = m[best];
    return quat_normalize((quat){(float)row[1], (float)row[2], (float)row[3], (float)row[0]});
}

/* From the centre to the nearest point of the screw axis; not finite without a turn. */
static vec3 offset_of_axis(quat turn, vec3 move) {
    vec3 axis = {turn.x, turn.y, turn.z};
    float squared = vec3_dot(axis, axis);
    vec3 across = vec3_add_scaled(move, axis, -vec3_dot(move, axis) / squared);
    return vec3_scale(vec3_add_scaled(across, vec3_cross(axis, move), turn.w / squared), 0.5f);
}

body_arc fit_arc(const vec3 *from, const vec3 *to, size_t count) {
    vec3 start = centre_of(from, count);
    vec3 end = centre_of(to, count);
    double covariance[3][3] = {{0}};
    float radius = 0;
    for (size_t i = 0; i < count; i++) {
        vec3 a = vec3_sub(from[i], start);
        vec3 b = vec3_sub(to[i], end);
        radius = max_float(radius, vec3_length(a));
        for (int k = 0; k < 9; k++) {
            covariance[k / 3][k % 3] += (double)vec3_axis(a, k / 3) * vec3_axis(b, k % 3);
        }
    }
    body_arc arc = {start, vec3_sub(end, start), best_turn(covariance)};
    vec3 offset = offset_of_axis(arc.turn, arc.shift);
    if (vec3_length(offset) <= FURTHEST_PIVOT * radius) {
        arc.pivot = vec3_add(start, offset);
        arc.shift = vec3_add(arc.shift, vec3_sub(quat_rotate(arc.turn, offset), offset));
    }
    return arc;
}

void follow_arc(const body_arc *arc, const vec3 *from, const vec3 *to, size_t count, float time,
                vec3 *out) {
    quat turn = part_of_turn(arc->turn, time);
    vec3 pivot = vec3_add_scaled(arc->pivot, arc->shift, time);
    vec3 last_pivot = vec3_add(arc->pivot, arc->shift);
    for (size_t i = 0; i < count; i++) {
        vec3 first = vec3_sub(from[i], arc->pivot);
        vec3 last = quat_rotate(quat_conjugate(arc->turn), vec3_sub(to[i], last_pivot));
        out[i] = vec3_add(pivot, quat_rotate(turn, vec3_lerp(first, last, time)));
    }
}
