/* Edges are tested in homogeneous coordinates (Olano and Greer 1997), so a triangle that reaches
 * behind the camera needs no clipping. Two triangles compute exactly opposite numbers for the edge
 * they share, and so leave no cracks. */
#include "raster.h"

static inline double plane_at(plane p, double x, double y) {
    return p.a * x + p.b * y + p.c;
}

static plane edge_plane(raster_vertex p, raster_vertex q, double scale) {
    return (plane){((double)p.y * q.w - (double)p.w * q.y) * scale,
                   ((double)p.w * q.x - (double)p.x * q.w) * scale,
                   ((double)p.x * q.y - (double)p.y * q.x) * scale};
}

double find_edges(const raster_vertex corners[3], plane edges[3]) {
    plane first = edge_plane(corners[1], corners[2], 1);
    double volume = first.a * corners[0].x + first.b * corners[0].y + first.c * corners[0].w;
    for (int i = 0; i < 3; i++) {
        edges[i] = edge_plane(corners[(i + 1) % 3], corners[(i + 2) % 3], volume < 0 ? -1 : 1);
    }
    return fabs(volume);
}

rectangle triangle_extent(const raster_vertex corners[3], const raster_target *target) {
    int in_front = (corners[0].w > 0) + (corners[1].w > 0) + (corners[2].w > 0);
    if (in_front < 3) {
        return in_front ? (rectangle){0, 0, target->width, target->height} : (rectangle){0};
    }
    quad low = quad_all(INFINITY);
    quad high = -low;
    for (int i = 0; i < 3; i++) {
        quad place = (quad){corners[i].x, corners[i].y, 0, 0} / corners[i].w -
                     (quad){(float)target->left, (float)target->top, 0, 0};
        low = quad_min(low, place);
        high = quad_max(high, place);
    }
    return (rectangle){
        clamp_to_int(low[0], 0, target->width), clamp_to_int(low[1], 0, target->height),
        clamp_to_int(high[0] + 1, 0, target->width), clamp_to_int(high[1] + 1, 0, target->height)};
}

/* Narrows a row's span to where the edges can be positive, so slivers cost no more than they cover.
 */
static void trim_span(const plane edges[3], int left, int y, int *begin, int *end) {
    for (int i = 0; i < 3; i++) {
        double best = edges[i].b * (edges[i].b > 0 ? y + 1 : y) + edges[i].c;
        if (edges[i].a > 0) {
            *begin = clamp_to_int((float)(-best / edges[i].a - left) - 1, *begin, *end);
        } else if (edges[i].a < 0) {
            *end = clamp_to_int((float)(-best / edges[i].a - left) + 2, *begin, *end);
        }
    }
}

void raster_triangle(const raster_vertex corners[3], uint64_t owner, const raster_target *target) {
    rectangle extent = triangle_extent(corners, target);
    plane edges[3];
    double volume = find_edges(corners, edges);
    if (!(volume > 0)) {
        return;
    }
    int period = target->stagger;
    double step = 1.0 / period;
    double scale = 1 / volume;
    for (int row = extent.y0; row < extent.y1; row++) {
        int top = row + target->top;
        int begin = extent.x0;
        int end = extent.x1;
        if (end - begin > 16) {
            trim_span(edges, target->left, top, &begin, &end);
        }
        double shift = target->left + ((top + period) % period + 0.5) * step;
        int phase = (begin + target->left + period) % period;
        for (int column = begin; column < end; column++) {
            double x = column + shift;
            double y = top + 1 - (phase + 0.5) * step;
            phase = phase + 1 < period ? phase + 1 : 0;
            double a = plane_at(edges[0], x, y);
            double b = plane_at(edges[1], x, y);
            double c = plane_at(edges[2], x, y);
            if (!(a >= 0 && b >= 0 && c >= 0)) {
                continue;
            }
            float nearness = (float)((a * corners[0].nearness + b * corners[1].nearness +
                                      c * corners[2].nearness) *
                                     scale);
            size_t sample = (size_t)row * (size_t)target->width + (size_t)column;
            if (nearness > target->nearness[sample]) {
                target->nearness[sample] = nearness;
                if (target->owners) {
                    target->owners[sample] = owner;
                }
            }
        }
    }
}

vec3 triangle_weights(const plane edges[3], float x, float y) {
    double weights[3];
    for (int i = 0; i < 3; i++) {
        double weight = plane_at(edges[i], x, y);
        weights[i] = weight > 1e-300 ? weight : 1e-300;
    }
    double scale = 1 / (weights[0] + weights[1] + weights[2]);
    return (vec3){(float)(weights[0] * scale), (float)(weights[1] * scale),
                  (float)(weights[2] * scale)};
}
