#include "match.h"

#include <string.h>

enum { GRAIN = 1024, SQUARINGS = 24 };

/* The eigenvector of the largest eigenvalue, by squaring. The matrix must have no negative one. */
static quat leading_vector(double m[4][4]) {
    for (int round = 0; round < SQUARINGS; round++) {
        double trace = m[0][0] + m[1][1] + m[2][2] + m[3][3];
        double square[4][4] = {{0}};
        for (int i = 0; i < 64; i++) {
            square[i / 16][i / 4 % 4] += (m[i / 16][i % 4] / trace) * (m[i % 4][i / 4 % 4] / trace);
        }
        memcpy(m, square, sizeof square);
    }
    int best = 0;
    for (int i = 1; i < 4; i++) {
        best = m[i][i] > m[best][best] ? i : best;
    }
    return quat_normalize(
        (quat){(float)m[best][1], (float)m[best][2], (float)m[best][3], (float)m[best][0]});
}

static vec3 mean_of(const vec3 *points, size_t count) {
    double sum[3] = {0, 0, 0};
    for (size_t i = 0; i < 3 * count; i++) {
        sum[i % 3] += vec3_axis(points[i / 3], (int)(i % 3)) / (double)count;
    }
    return vec3_from_doubles(sum);
}

/* Horn's closed form. Where the points leave the turn open, it is the least. */
static warp fit_similarity(landmarks pairs) {
    warp fit = {.from = mean_of(pairs.from, pairs.count),
                .to = mean_of(pairs.to, pairs.count),
                .turn = QUAT_IDENTITY,
                .scale = 1};
    double s[3][3] = {{0}};
    double from_spread = 0;
    double to_spread = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        vec3 a = vec3_sub(pairs.from[i], fit.from);
        vec3 b = vec3_sub(pairs.to[i], fit.to);
        from_spread += vec3_dot(a, a);
        to_spread += vec3_dot(b, b);
        for (int k = 0; k < 9; k++) {
            s[k / 3][k % 3] += (double)vec3_axis(a, k / 3) * vec3_axis(b, k % 3);
        }
    }
    double bound = sqrt(from_spread * to_spread);
    if (bound > 0) {
        double m[4][4] = {{s[0][0] + s[1][1] + s[2][2] + 1e-5 * bound, s[1][2] - s[2][1],
                           s[2][0] - s[0][2], s[0][1] - s[1][0]},
                          {0, s[0][0] - s[1][1] - s[2][2], s[0][1] + s[1][0], s[2][0] + s[0][2]},
                          {0, 0, s[1][1] - s[0][0] - s[2][2], s[1][2] + s[2][1]},
                          {0, 0, 0, s[2][2] - s[0][0] - s[1][1]}};
        for (int i = 0; i < 4; i++) {
            m[i][i] += bound;
            for (int k = 0; k < i; k++) {
                m[i][k] = m[k][i];
            }
        }
        fit.turn = leading_vector(m);
        fit.scale = (float)sqrt(to_spread / from_spread);
    }
    return fit;
}

static warp fit_boxes(const mesh_view *from, const mesh_view *to) {
    bounds a = bounds_of_points(from->P, from->point_count);
    bounds b = bounds_of_points(to->P, to->point_count);
    float size = vec3_distance(a.low, a.high);
    return (warp){.from = vec3_lerp(a.low, a.high, 0.5f),
                  .to = vec3_lerp(b.low, b.high, 0.5f),
                  .turn = QUAT_IDENTITY,
                  .scale = size > 0 ? vec3_distance(b.low, b.high) / size : 1};
}

static vec3 similar_point(const warp *by, vec3 point) {
    return vec3_add_scaled(by->to, quat_rotate(by->turn, vec3_sub(point, by->from)), by->scale);
}

vec3 warp_point(const warp *by, vec3 point) {
    vec3 shift = {0, 0, 0};
    double total = 0;
    for (size_t i = 0; i < by->marks.count; i++) {
        double squared = (double)vec3_distance_squared(point, by->marks.from[i]) + TINY_SQUARED;
        double weight = 1 / (squared * sqrt(squared));
        total += weight;
        shift = vec3_lerp(shift, vec3_sub(by->marks.to[i], similar_point(by, by->marks.from[i])),
                          (float)(weight / total));
    }
    return vec3_add(similar_point(by, point), shift);
}

static vec3 uv_at(const skin *surface, anchor at) {
    const int32_t *corner = surface->triangles.corners[at.triangle].at;
    const float weights[] = {1 - at.u - at.v, at.u, at.v};
    vec3 uv = {0, 0, 0};
    for (int k = 0; k < 3; k++) {
        vec2 own = surface->mesh.uv[corner[k]];
        uv = vec3_add_scaled(uv, (vec3){own.x, own.y, 0}, weights[k]);
    }
    return uv;
}

static anchor matching_anchor(const match *pair, anchor at, bvh_hit *hint) {
    return pair->by_uv ? nearest_anchor(&pair->uv_tree, uv_at(pair->from, at), hint)
                       : nearest_anchor(&pair->to->tree,
                                        warp_point(&pair->rough, place_on(pair->from, at)), hint);
}

typedef struct matching {
    const match *pair;
    const vec3 *points;
    anchor *anchors;
} matching;

static void match_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const matching *job = user;
    bvh_hit hints[2] = {{0}, {0}};
    for (size_t i = begin; i < end; i++) {
        job->anchors[i] = matching_anchor(
            job->pair, nearest_anchor(&job->pair->from->tree, job->points[i], &hints[0]),
            &hints[1]);
    }
}

const anchor *match_points(mane_call *call, const match *pair, const vec3 *points, size_t count) {
    matching job = {pair, points, mane_scratch(call, count, sizeof(anchor))};
    return points && job.anchors && mane_parallel_for(call, count, GRAIN, match_range, &job)
               ? job.anchors
               : NULL;
}

/* Every point of the first skin then serves to place it on the second. */
static bool match_uvs(mane_call *call, match *pair) {
    const mesh_view *from = &pair->from->mesh;
    const mesh_view *to = &pair->to->mesh;
    if (!from->uv || !to->uv) {
        return mane_fail(call, "the mode \"uv\" needs UVs on both meshes; use \"shape\"");
    }
    vec3 *flat = mane_scratch(call, to->corner_count, sizeof *flat);
    vec3 *matched = mane_scratch(call, from->point_count, sizeof *matched);
    for (size_t c = 0; flat && c < to->corner_count; c++) {
        flat[c] = (vec3){to->uv[c].x, to->uv[c].y, 0};
    }
    if (!flat || !matched ||
        !bvh_build(call, pair->to->triangles.corners, pair->to->triangles.count, flat,
                   &pair->uv_tree)) {
        return false;
    }
    const anchor *anchors = match_points(call, pair, from->P, from->point_count);
    if (!anchors) {
        return false;
    }
    for (size_t p = 0; p < from->point_count; p++) {
        matched[p] = place_on(pair->to, anchors[p]);
    }
    pair->rough = fit_similarity((landmarks){from->P, matched, from->point_count});
    return true;
}

bool match_skins(mane_call *call, const skin *from, const skin *to, landmarks marks, bool by_uv,
                 match *out) {
    *out = (match){.from = from, .to = to, .by_uv = by_uv};
    if (by_uv) {
        return marks.count == 0
                   ? match_uvs(call, out)
                   : mane_fail(call,
                               "landmarks are for the mode \"shape\"; choose that, or unwire them");
    }
    out->rough = marks.count > 0 ? fit_similarity(marks) : fit_boxes(&from->mesh, &to->mesh);
    out->rough.marks = marks;
    return true;
}
