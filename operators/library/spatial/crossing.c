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

/* From the second side's points to the first's, two edges span a parallelogram, and a point and a
 * triangle span a triangle, whose last corner is given twice. */
typedef struct moving_corners {
    offset start[4], move[4];
    bool is_triangle;
} moving_corners;

static offset difference(vec3 a, vec3 b) {
    return (offset){(double)a.x - b.x, (double)a.y - b.y, (double)a.z - b.z};
}

static offset add_scaled(offset a, offset b, double scale) {
    return (offset){a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
}

static double dot(offset a, offset b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static moving_corners corners_of_edges(const moving_edges *edges) {
    moving_corners corners = {.is_triangle = false};
    for (size_t k = 0; k < 4; k++) {
        corners.start[k] = difference(edges->start[0][k % 2], edges->start[1][k / 2]);
        corners.move[k] = difference(edges->move[0][k % 2], edges->move[1][k / 2]);
    }
    return corners;
}

static moving_corners corners_of_face(const moving_face *face) {
    moving_corners corners = {.is_triangle = true};
    for (size_t k = 0; k < 4; k++) {
        corners.start[k] = difference(face->start[0], face->start[k < 3 ? k + 1 : 3]);
        corners.move[k] = difference(face->move[0], face->move[k < 3 ? k + 1 : 3]);
    }
    return corners;
}

static double share_of(double part, double whole) {
    return part <= 0 ? 0 : part >= whole ? 1 : part / whole;
}

/* The point of a parallelogram or triangle that is nearest to the origin. `along` gives it as
 * shares of the sides from the first corner to the next two. */
static offset nearest_offset(const offset at[4], bool is_triangle, double along[2]) {
    offset a = add_scaled(at[1], at[0], -1);
    offset b = add_scaled(at[2], at[0], -1);
    double aa = dot(a, a);
    double bb = dot(b, b);
    double ab = dot(a, b);
    double to_a = -dot(a, at[0]);
    double to_b = -dot(b, at[0]);
    along[0] = share_of(bb * to_a - ab * to_b, aa * bb - ab * ab);
    along[1] = share_of(to_b - ab * along[0], bb);
    along[0] = share_of(to_a - ab * along[1], aa);
    if (is_triangle && along[0] + along[1] > 1) {
        offset side = add_scaled(at[2], at[1], -1);
        along[1] = share_of(-dot(side, at[1]), dot(side, side));
        along[0] = 1 - along[1];
    }
    return add_scaled(add_scaled(at[0], a, along[0]), b, along[1]);
}

static void corners_at(const moving_corners *corners, double time, offset at[4]) {
    for (size_t k = 0; k < 4; k++) {
        at[k] = add_scaled(corners->start[k], corners->move[k], time);
    }
}

static edge_gap gap_at(const moving_corners *corners, float time) {
    offset at[4];
    corners_at(corners, time, at);
    double along[2];
    offset apart = nearest_offset(at, corners->is_triangle, along);
    double distance = sqrt(dot(apart, apart));
    offset normal = add_scaled((offset){0}, apart, distance > 0 ? 1 / distance : 0);
    return (edge_gap){time,
                      (float)distance,
                      {(float)along[0], (float)along[1]},
                      {(float)normal.x, (float)normal.y, (float)normal.z}};
}

/* For how long from `time` the sides surely stay half the clearance apart; 0 within it. */
static double safe_stride(const moving_corners *corners, double time, double clearance) {
    offset at[4];
    corners_at(corners, time, at);
    double along[2];
    offset apart = nearest_offset(at, corners->is_triangle, along);
    double scaled_clearance = clearance * sqrt(dot(apart, apart));
    double stride = 1;
    for (size_t k = 0; k < 4; k++) {
        double height = dot(apart, at[k]);
        double fall = -dot(apart, corners->move[k]);
        if (!(height > scaled_clearance)) {
            return 0;
        }
        if (fall * stride > height - scaled_clearance / 2) {
            stride = (height - scaled_clearance / 2) / fall;
        }
    }
    return stride;
}

static bool may_meet(const moving_corners *corners, float clearance, edge_gap *first) {
    double time = 0;
    double stride = 1;
    for (int i = 0; i < MAX_STRIDES && stride > 0; i++) {
        stride = safe_stride(corners, time, clearance);
        time += stride;
        if (time >= 1) {
            return false;
        }
    }
    *first = gap_at(corners, (float)time);
    return true;
}

edge_gap gap_between_edges(const moving_edges *edges, float time) {
    moving_corners corners = corners_of_edges(edges);
    return gap_at(&corners, time);
}

bool edges_may_meet(const moving_edges *edges, float clearance, edge_gap *first) {
    moving_corners corners = corners_of_edges(edges);
    return may_meet(&corners, clearance, first);
}

bool may_meet_face(const moving_face *face, float clearance, edge_gap *first) {
    moving_corners corners = corners_of_face(face);
    return may_meet(&corners, clearance, first);
}

static double volume(vec3 a, vec3 b, vec3 c, vec3 d) {
    offset u = difference(b, a);
    offset v = difference(c, a);
    return dot((offset){u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x},
               difference(d, a));
}

bool edge_pierces(vec3 from, vec3 to, const vec3 face[3]) {
    for (size_t k = 0; k < 3; k++) {
        if (vec3_equal(from, face[k]) || vec3_equal(to, face[k])) {
            return false;
        }
    }
    if (!(volume(face[0], face[1], face[2], from) * volume(face[0], face[1], face[2], to) < 0)) {
        return false;
    }
    double sides[3];
    for (size_t k = 0; k < 3; k++) {
        sides[k] = volume(from, to, face[k], face[(k + 1) % 3]);
    }
    return sides[0] * sides[1] >= 0 && sides[1] * sides[2] >= 0 && sides[2] * sides[0] >= 0;
}

bool faces_cross(const vec3 a[3], const vec3 b[3]) {
    for (size_t k = 0; k < 3; k++) {
        if (edge_pierces(a[k], a[(k + 1) % 3], b) || edge_pierces(b[k], b[(k + 1) % 3], a)) {
            return true;
        }
    }
    return false;
}
