#include "rigid.h"

/* In cm. */
#define TOLERANCE 1e-3f
#define REMEMBERED 3

typedef struct frame {
    quad origin, axes[3];
} frame;

typedef struct motion {
    quad from, to, columns[3];
    int32_t label;
} motion;

static quad unit(quad v) {
    return v / sqrtf(quad_dot3(v, v));
}

static frame frame_of(quad a, quad b, quad c) {
    quad along = unit(b - a);
    quad normal = unit(quad_cross(along, c - a));
    return (frame){a, {along, normal, quad_cross(along, normal)}};
}

static motion motion_of(const flesh *body, size_t leaf) {
    const int32_t *at = body->skin.triangles[body->skin.tree.leaves[leaf].triangle[0]].at;
    const skin_point *points = body->skin.points;
    frame rest = frame_of(points[at[0]].rest, points[at[1]].rest, points[at[2]].rest);
    frame now = frame_of(body->end[at[0]], body->end[at[1]], body->end[at[2]]);
    motion out = {rest.origin, now.origin, .label = (int32_t)leaf};
    for (size_t k = 0; k < 3; k++) {
        out.columns[k] = now.axes[0] * rest.axes[0][k] + now.axes[1] * rest.axes[1][k] +
                         now.axes[2] * rest.axes[2][k];
    }
    return out;
}

static bool follows(const flesh *body, size_t leaf, const motion *rigid) {
    float tolerance = TOLERANCE * body->set.cm;
    const int32_t *held = body->skin.tree.leaves[leaf].triangle;
    for (size_t k = 0; k < (size_t)3 * BVH_WIDTH; k++) {
        int32_t point = body->skin.triangles[held[k / 3]].at[k % 3];
        quad arm = body->skin.points[point].rest - rigid->from;
        quad miss = rigid->to - body->end[point] + rigid->columns[0] * arm[0] +
                    rigid->columns[1] * arm[1] + rigid->columns[2] * arm[2];
        if ((size_t)point >= body->skin.body_points ||
            !(quad_dot3(miss, miss) < tolerance * tolerance)) {
            return false;
        }
    }
    return true;
}

/* Leaves that follow each other are neighbours, so the last few motions are tried first. */
void label_rigid_leaves(const flesh *body, size_t begin, size_t end, int32_t *labels) {
    motion known[REMEMBERED];
    size_t count = 0;
    for (size_t leaf = begin; leaf < end; leaf++) {
        labels[leaf] = NOT_RIGID;
        for (size_t k = 0; k < count && k < REMEMBERED && labels[leaf] == NOT_RIGID; k++) {
            labels[leaf] = follows(body, leaf, &known[k]) ? known[k].label : NOT_RIGID;
        }
        if (labels[leaf] == NOT_RIGID) {
            motion own = motion_of(body, leaf);
            if (follows(body, leaf, &own)) {
                known[count++ % REMEMBERED] = own;
                labels[leaf] = own.label;
            }
        }
    }
}
