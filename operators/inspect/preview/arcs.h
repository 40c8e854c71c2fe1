/* Strands' segments as curves on the screen, one in each lane. For kernels. */
#ifndef MANE_PREVIEW_ARCS_H
#define MANE_PREVIEW_ARCS_H

#include "simd/lanes_compress.h"
#include "simd/lanes_transpose.h"
#include "veil.h"

#define NEAREST_DEPTH 1e-3f /* of the distance to the focus */
#define MARKER_LIFT 1.004f  /* in nearness, so that a dot on a surface is not half sunk in it */

/* Lists are filled in groups of MAX_LANES items, so that their order is the same at any width. */
enum { GROUP_VECTORS = MAX_LANES / LANES };

/* In samples. A point behind the camera has nearness 0. */
typedef struct places {
    vfloat x, y, nearness, radius;
} places;

/* Cubics. Nearness and radius are linear along them. */
typedef struct arcs {
    places from, to;
    vfloat bend_x[2], bend_y[2]; /* by how much the tangents differ from the chord, at either end */
} arcs;

typedef struct extents {
    vfloat left, top, right, bottom;
} extents;

/* `width` is the attribute, before `width_scale`. What is not hair gets the markers' size. */
LANE_INLINE places project_points(const shot *picture, vvec3 points, vfloat width, vint is_hair) {
    const camera *view = picture->view;
    const look *style = &picture->set->look;
    vvec3 offset = vvec3_sub(points, vvec3_all(view->position));
    vfloat depth = vvec3_dot(offset, vvec3_all(view->forward));
    vfloat nearness = vfloat_where(depth > NEAREST_DEPTH * view->focus, 1 / depth);
    vfloat scale = view->focal * nearness;
    vfloat seen = vfloat_max(strand_widths(style, width) * scale,
                             vfloat_all(style->min_width * (float)view->samples));
    vfloat marker = vfloat_all(style->marker_size * (float)view->samples);
    return (places){view->center_x + scale * vvec3_dot(offset, vvec3_all(view->right)),
                    view->center_y - scale * vvec3_dot(offset, vvec3_all(view->up)),
                    vfloat_select(is_hair, nearness, nearness * MARKER_LIFT),
                    0.5f * vfloat_select(is_hair, seen, marker)};
}

/* Gives one end the tangent from `before` to `after`. Beside a much longer segment it is
 * shortened, or the curve would loop. */
LANE_INLINE void bend_end(arcs *curves, int end, places before, places after, vint bent) {
    vfloat chord_x = curves->to.x - curves->from.x;
    vfloat chord_y = curves->to.y - curves->from.y;
    vfloat x = 0.5f * (after.x - before.x);
    vfloat y = 0.5f * (after.y - before.y);
    vfloat longest = 2.25f * (chord_x * chord_x + chord_y * chord_y);
    vfloat scale = vfloat_sqrt(vfloat_min(longest / (x * x + y * y), vfloat_all(1)));
    curves->bend_x[end] = vfloat_where(bent, x * scale - chord_x);
    curves->bend_y[end] = vfloat_where(bent, y * scale - chord_y);
}

/* The segments between the middle two of four points. The masks say where the strand goes on. */
LANE_INLINE arcs arcs_through(const shot *picture, const places points[4], vint before,
                              vint after) {
    arcs curves = {.from = points[1], .to = points[2]};
    if (picture->set->look.smooth) {
        bend_end(&curves, 0, points[0], points[2], before & (points[0].nearness > 0));
        bend_end(&curves, 1, points[1], points[3], after & (points[3].nearness > 0));
    }
    return curves;
}

LANE_INLINE places arcs_at(const arcs *curves, vfloat t) {
    vfloat late = t * t * (1 - t);
    vfloat early = t * (1 - t) * (1 - t);
    return (places){vfloat_lerp(curves->from.x, curves->to.x, t) +
                        (curves->bend_x[0] * early - curves->bend_x[1] * late),
                    vfloat_lerp(curves->from.y, curves->to.y, t) +
                        (curves->bend_y[0] * early - curves->bend_y[1] * late),
                    vfloat_lerp(curves->from.nearness, curves->to.nearness, t),
                    vfloat_lerp(curves->from.radius, curves->to.radius, t)};
}

/* Of the samples that straight strokes may touch. */
LANE_INLINE extents stroke_extents(places from, places to) {
    vfloat reach = 1.5f * vfloat_max(from.radius, to.radius) + 0.5f;
    return (extents){vfloat_min(from.x, to.x) - reach, vfloat_min(from.y, to.y) - reach,
                     vfloat_max(from.x, to.x) + reach, vfloat_max(from.y, to.y) + reach};
}

/* The column or row of a tile's block, or of the closest one. */
LANE_INLINE vint block_at(vfloat sample) {
    return vint_from_floats(vfloat_clamp(sample * (1.0f / BLOCK_SIZE), 0, TILE_BLOCKS - 1));
}

#endif
