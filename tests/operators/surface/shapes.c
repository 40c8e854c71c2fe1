#include "shapes.h"

#include <stdio.h>

static void turn(float *a, float *b, double degrees) {
    double angle = degrees * M_PI / 180;
    double turned = *a * cos(angle) - *b * sin(angle);
    *b = (float)(*a * sin(angle) + *b * cos(angle));
    *a = (float)turned;
}

vec3 rigid_vector(vec3 vector) {
    turn(&vector.y, &vector.z, 25);
    turn(&vector.z, &vector.x, -140);
    turn(&vector.x, &vector.y, 70);
    return vector;
}

vec3 rigid_point(vec3 point) {
    return vec3_add(rigid_vector(point), (vec3){3, -8, 5});
}

vec3 still(vec3 point, float t) {
    (void)t;
    return point;
}

vec3 rolled(vec3 point, float t) {
    if (t == 0) {
        return point;
    }
    double radius = 4 / t;
    double angle = point.x / radius;
    return (vec3){(float)((radius + point.y) * sin(angle)),
                  (float)((radius + point.y) * cos(angle) - radius), point.z};
}

const mane_value *make(const char *op, const char *params) {
    return evaluate(load_nodes("", "'it': {'op': '%s', 'params': {%s}}", op, params), "it", 1);
}

static void write_ints(FILE *file, const mane_value *mesh, const char *name) {
    const int32_t *ints = ints_of(mesh, "", name);
    size_t count = count_of(mesh, "", name);
    (void)fprintf(file, "\"%s\": [", name);
    for (size_t i = 0; i < count; i++) {
        (void)fprintf(file, "%s%d", i ? "," : "", ints[i]);
    }
    (void)fputs("], ", file);
}

void write_animation(const char *path, const mane_value *mesh, deformation *deform,
                     int frame_count) {
    FILE *file = fopen(path, "we");
    ck_assert_ptr_nonnull(file);
    const vec3 *P = points_of(mesh);
    size_t count = point_count_of(mesh);
    for (int frame = 0; frame < frame_count; frame++) {
        (void)fprintf(file, "{\"frame\": %d, \"type\": \"mesh\", ", frame + 1);
        write_ints(file, mesh, "offsets");
        write_ints(file, mesh, "vertices");
        (void)fputs("\"point\": {\"P\": [", file);
        for (size_t i = 0; i < count; i++) {
            vec3 p = deform(P[i], frame > 0 ? (float)frame / (float)(frame_count - 1) : 0);
            (void)fprintf(file, "%s[%.9g,%.9g,%.9g]", i ? "," : "", p.x, p.y, p.z);
        }
        (void)fputs("]}}\n", file);
    }
    ck_assert_int_eq(fclose(file), 0);
}

void write_dirty_mesh(const char *path) {
    write_json(path, "{'type': 'mesh', 'offsets': [0, 6, 9, 12, 15, 18, 21, 24, 27, 30, 33, 35],"
                     " 'vertices': [1,2,3,4,5,0,  6,7,8, 6,7,8, 8,7,6,  9,10,11, 9,10,12, 9,10,13,"
                     "              9,9,10,  14,15,16,  17,17,17,  0,1],"
                     " 'point': {'P': [[0,0,0], [0,0,2], [1,0,2], [1,0,1], [2,0,1], [2,0,0],"
                     "   [4,0,0], [4,0,2], [6,0,0],  [0,3,0], [0,3,2], [1,3,1], [-1,3,1], [0,4,1],"
                     "   [4,3,0], [5,3,0], [6,3,0],  [8,0,0], [9,9,9]]}}");
}

static double dot(vec3 a, vec3 b) {
    return (double)a.x * b.x + (double)a.y * b.y + (double)a.z * b.z;
}

static double squared_to_segment(vec3 point, vec3 a, vec3 b) {
    vec3 edge = vec3_sub(b, a);
    vec3 offset = vec3_sub(point, a);
    double t = dot(edge, edge) > 0 ? fmin(fmax(dot(offset, edge) / dot(edge, edge), 0), 1) : 0;
    return fmax(dot(offset, offset) - 2 * t * dot(offset, edge) + t * t * dot(edge, edge), 0);
}

static double squared_to_triangle(vec3 point, const vec3 corners[3]) {
    vec3 normal = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
    bool above = dot(normal, normal) > 0;
    double nearest = INFINITY;
    for (int i = 0; i < 3; i++) {
        vec3 a = corners[i];
        vec3 b = corners[(i + 1) % 3];
        above = above && dot(vec3_cross(vec3_sub(b, a), vec3_sub(point, a)), normal) >= 0;
        nearest = fmin(nearest, squared_to_segment(point, a, b));
    }
    double height = dot(vec3_sub(point, corners[0]), normal);
    return above ? height * height / dot(normal, normal) : nearest;
}

typedef struct fans {
    const int32_t *offsets, *vertices;
    const vec3 *P;
    size_t face_count, face;
    int32_t corner;
    vec3 corners[3];
} fans;

static fans start_fans(const mane_value *mesh) {
    return (fans){.offsets = mane_value_get(mesh, "", "offsets")->data,
                  .vertices = mane_value_get(mesh, "", "vertices")->data,
                  .P = mane_value_get(mesh, "point", "P")->data,
                  .face_count = mane_value_get(mesh, "", "offsets")->count - 1};
}

static bool next_triangle(fans *walk) {
    while (walk->face < walk->face_count && ++walk->corner + 1 >= walk->offsets[walk->face + 1]) {
        walk->corner = walk->offsets[++walk->face];
    }
    if (walk->face == walk->face_count) {
        return false;
    }
    walk->corners[0] = walk->P[walk->vertices[walk->offsets[walk->face]]];
    walk->corners[1] = walk->P[walk->vertices[walk->corner]];
    walk->corners[2] = walk->P[walk->vertices[walk->corner + 1]];
    return true;
}

double distance_to_mesh(const mane_value *mesh, vec3 point) {
    double nearest = INFINITY;
    for (fans walk = start_fans(mesh); next_triangle(&walk);) {
        nearest = fmin(nearest, squared_to_triangle(point, walk.corners));
    }
    return sqrt(nearest);
}

double volume_of(const mane_value *mesh) {
    double volume = 0;
    for (fans walk = start_fans(mesh); next_triangle(&walk);) {
        volume += dot(walk.corners[0], vec3_cross(walk.corners[1], walk.corners[2])) / 6;
    }
    return volume;
}

bool is_closed(const mane_value *mesh) {
    fans faces = start_fans(mesh);
    size_t points = point_count_of(mesh);
    uint8_t *runs = test_alloc(points * points, 1);
    for (size_t f = 0; f < faces.face_count; f++) {
        for (int32_t c = faces.offsets[f]; c < faces.offsets[f + 1]; c++) {
            int32_t next = c + 1 < faces.offsets[f + 1] ? c + 1 : faces.offsets[f];
            runs[faces.vertices[c] * points + faces.vertices[next]]++;
        }
    }
    bool closed = true;
    for (size_t i = 0; i < points * points; i++) {
        closed = closed && runs[i] <= 1 && runs[i] == runs[i % points * points + i / points];
    }
    return closed;
}

float size_of(const mane_value *value) {
    const vec3 *P = points_of(value);
    vec3 low = P[0];
    vec3 high = P[0];
    for (size_t i = point_count_of(value); i-- > 0;) {
        low = vec3_min(low, P[i]);
        high = vec3_max(high, P[i]);
    }
    return max_float(max_float(high.x - low.x, high.y - low.y), high.z - low.z);
}

vec3 frame_axis(const mane_value *value, const char *domain, size_t index, vec3 axis) {
    const quat *frames = mane_value_get(value, domain, "root_frame")->data;
    return quat_rotate(frames[index], axis);
}

const int32_t *index_by_id(const mane_value *value, const char *domain, size_t limit) {
    int32_t *indices = test_alloc(limit, sizeof *indices);
    const int32_t *ids = ints_of(value, domain, "id");
    for (size_t id = 0; id < limit; id++) {
        indices[id] = -1;
    }
    for (size_t i = count_of(value, domain, "id"); i-- > 0;) {
        assert_quietly((size_t)ids[i] < limit && indices[ids[i]] < 0,
                       "the id %d is out of range or repeated", ids[i]);
        indices[ids[i]] = (int32_t)i;
    }
    return indices;
}

float farthest_apart(const mane_value *a, const mane_value *b) {
    ck_assert_uint_eq(point_count_of(a), point_count_of(b));
    const vec3 *these = points_of(a);
    const vec3 *those = points_of(b);
    float farthest = 0;
    for (size_t i = point_count_of(a); i-- > 0;) {
        farthest = max_float(farthest, vec3_distance(these[i], those[i]));
    }
    return farthest;
}

void assert_moved_rigidly(const mane_value *rest, const mane_value *moved, const char *domain,
                          float tolerance) {
    ck_assert_uint_gt(point_count_of(rest), 0);
    ck_assert_uint_eq(point_count_of(rest), point_count_of(moved));
    const vec3 *before = points_of(rest);
    const vec3 *after = points_of(moved);
    for (size_t i = point_count_of(rest); i-- > 0;) {
        float error = vec3_distance(rigid_point(before[i]), after[i]);
        assert_quietly(error <= tolerance, "point %zu is %g from its place", i, error);
    }
    for (size_t i = domain ? 2 * count_of(rest, domain, "root_frame") : 0; i-- > 0;) {
        vec3 axis = i % 2 ? (vec3){1, 0, 0} : (vec3){0, 0, 1};
        float error = vec3_distance(rigid_vector(frame_axis(rest, domain, i / 2, axis)),
                                    frame_axis(moved, domain, i / 2, axis));
        assert_quietly(error < 1e-3, "root frame %zu is turned by %g", i / 2, error);
    }
}
