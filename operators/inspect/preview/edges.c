/* Edges are tested in homogeneous coordinates (Olano and Greer 1997), so a triangle that reaches
 * behind the camera needs no clipping. Two triangles compute exactly opposite numbers for the edge
 * they share, and so leave no cracks. */
#include "edges.h"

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
