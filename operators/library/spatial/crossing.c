/* Conservative advancement. The plane between the edges' nearest points parts them for as long as
 * their ends stay on their sides, which takes one division to find; then a new plane is taken. Any
 * plane is a proof, so an error in the nearest points only shortens a stride. */
#include "crossing.h"

#include <stddef.h>

#define MAX_STRIDES 64

/* Gaps are thousands of times shorter than edges, too short for a normal in float32. */
typedef struct offset {
    double x, y, z;
} offset;

/* From each end of the second edge to each of the first. */
typedef struct end_offsets {
    offset of[2][2];
} end_offsets;

static offset difference(vec3 a, vec3 b) {
    return (offset){(double)a.x - b.x, (double)a.y - b.y, (double)a.z - b.z};
}

static offset add_scaled(offset a, offset b, double scale) {
    return (offset){a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
}

static double dot(offset a, offset b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static end_offsets offsets_at(const moving_edges *edges, double time) {
    end_offsets ends;
    for (size_t k = 0; k < 4; k++) {
        ends.of[k / 2][k % 2] =
            add_scaled(difference(edges->start[0][k / 2], edges->start[1][k % 2]),
                       difference(edges->move[0][k / 2], edges->move[1][k % 2]), time);
    }
    return ends;
}

static double share_of(double part, double whole) {
    return part <= 0 ? 0 : part >= whole ? 1 : part / whole;
}

static offset nearest_offset(const end_offsets *ends, double along[2]) {
    offset apart = ends->of[0][0];
    offset a = add_scaled(ends->of[1][0], apart, -1);
    offset b = add_scaled(apart, ends->of[0][1], -1);
    double aa = dot(a, a);
    double bb = dot(b, b);
    double ab = dot(a, b);
    along[0] = share_of(ab * dot(b, apart) - bb * dot(a, apart), aa * bb - ab * ab);
    along[1] = share_of(ab * along[0] + dot(b, apart), bb);
    along[0] = share_of(ab * along[1] - dot(a, apart), aa);
    return add_scaled(add_scaled(apart, a, along[0]), b, -along[1]);
}

edge_gap gap_between_edges(const moving_edges *edges, float time) {
    end_offsets ends = offsets_at(edges, time);
    double along[2];
    offset apart = nearest_offset(&ends, along);
    double distance = sqrt(dot(apart, apart));
    offset normal = add_scaled((offset){0}, apart, distance > 0 ? 1 / distance : 0);
    return (edge_gap){time,
                      (float)distance,
                      {(float)along[0], (float)along[1]},
                      {(float)normal.x, (float)normal.y, (float)normal.z}};
}

/* For how long from `time` the edges surely stay half the clearance apart; 0 within it. */
static double safe_stride(const moving_edges *edges, double time, double clearance) {
    end_offsets ends = offsets_at(edges, time);
    double along[2];
    offset apart = nearest_offset(&ends, along);
    double scaled_clearance = clearance * sqrt(dot(apart, apart));
    double stride = 1;
    for (size_t k = 0; k < 4; k++) {
        double height = dot(apart, ends.of[k / 2][k % 2]);
        double fall = dot(apart, difference(edges->move[1][k % 2], edges->move[0][k / 2]));
        if (!(height > scaled_clearance)) {
            return 0;
        }
        if (fall * stride > height - scaled_clearance / 2) {
            stride = (height - scaled_clearance / 2) / fall;
        }
    }
    return stride;
}

bool edges_may_meet(const moving_edges *edges, float clearance, edge_gap *first) {
    double time = 0;
    double stride = 1;
    for (int i = 0; i < MAX_STRIDES && stride > 0; i++) {
        stride = safe_stride(edges, time, clearance);
        time += stride;
        if (time >= 1) {
            return false;
        }
    }
    *first = gap_between_edges(edges, (float)time);
    return true;
}
