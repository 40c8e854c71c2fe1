/* Ear clipping about the face's mean normal. A convex face becomes a fan from its first corner. */
#include "values/triangulate.h"

/* The corners not yet clipped, as a ring. */
typedef struct polygon {
    const mesh_view *mesh;
    int32_t *next, *previous; /* by corner */
    vec3 normal;
} polygon;

/* Past this many corners the search for ears, cubic at worst, gives way to a plain fan. */
enum { MAX_CLIPPED_CORNERS = 1024 };

static vec3 corner_position(const polygon *face, int32_t corner) {
    return face->mesh->P[face->mesh->vertices[corner]];
}

/* Positive when a, b, c turn the way the face does. */
static float turn(const polygon *face, vec3 a, vec3 b, vec3 c) {
    return vec3_dot(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)), face->normal);
}

static bool is_ear(const polygon *face, int32_t corner) {
    int32_t before = face->previous[corner];
    int32_t after = face->next[corner];
    vec3 a = corner_position(face, before);
    vec3 b = corner_position(face, corner);
    vec3 c = corner_position(face, after);
    if (!(turn(face, a, b, c) > 0)) {
        return false;
    }
    for (int32_t other = face->next[after]; other != before; other = face->next[other]) {
        vec3 p = corner_position(face, other);
        if (turn(face, a, b, p) > 0 && turn(face, b, c, p) > 0 && turn(face, c, a, p) >= 0) {
            return false;
        }
    }
    return true;
}

/* `start` itself when there is none, as in a face without area or one that crosses itself. */
static int32_t find_ear(const polygon *face, int32_t start) {
    int32_t corner = start;
    do {
        if (is_ear(face, corner)) {
            return corner;
        }
        corner = face->next[corner];
    } while (corner != start);
    return start;
}

static void start_polygon(polygon *face, int32_t begin, int32_t end) {
    vec3 origin = corner_position(face, begin);
    vec3 area = {0, 0, 0};
    for (int32_t corner = begin; corner < end; corner++) {
        face->next[corner] = corner + 1 < end ? corner + 1 : begin;
        face->previous[corner] = corner > begin ? corner - 1 : end - 1;
        vec3 from = vec3_sub(corner_position(face, corner), origin);
        vec3 to = vec3_sub(corner_position(face, face->next[corner]), origin);
        area = vec3_add(area, vec3_cross(from, to));
    }
    face->normal = vec3_normalize_or(area, area);
}

static void clip_face(polygon *face, size_t index, triangulation *out) {
    int32_t begin = face->mesh->offsets[index];
    int32_t size = face->mesh->offsets[index + 1] - begin;
    if (size < 3) {
        return;
    }
    start_polygon(face, begin, begin + size);
    int32_t corner = begin + 1;
    for (int32_t left = size; left >= 3; left--) {
        if (left > 3 && size <= MAX_CLIPPED_CORNERS) {
            corner = find_ear(face, corner);
        }
        triangle ear = {{face->previous[corner], corner, face->next[corner]}};
        for (int i = 0; i < 3; i++) {
            out->points[out->count].at[i] = face->mesh->vertices[ear.at[i]];
        }
        out->corners[out->count] = ear;
        out->faces[out->count++] = (int32_t)index;
        face->next[ear.at[0]] = ear.at[2];
        face->previous[ear.at[2]] = ear.at[0];
        corner = ear.at[2];
    }
}

bool triangulate(mane_call *call, const mesh_view *mesh, triangulation *out) {
    size_t count = 0;
    for (size_t f = 0; f < mesh->face_count; f++) {
        int32_t size = mesh->offsets[f + 1] - mesh->offsets[f];
        count += size > 2 ? (size_t)size - 2 : 0;
    }
    *out = (triangulation){.points = mane_scratch(call, count, sizeof(triangle)),
                           .corners = mane_scratch(call, count, sizeof(triangle)),
                           .faces = mane_scratch(call, count, sizeof(int32_t))};
    int32_t *links = mane_scratch(call, 2 * mesh->corner_count, sizeof *links);
    if (!out->points || !out->corners || !out->faces || !links) {
        return false;
    }
    polygon face = {.mesh = mesh, .next = links, .previous = links + mesh->corner_count};
    for (size_t f = 0; f < mesh->face_count; f++) {
        clip_face(&face, f, out);
    }
    mane_scratch_free(call, links);
    return true;
}
