#include "skin.h"

#include "math/random.h"
#include "strands/strands.h"
#include "values/attributes.h"

#include <string.h>

/* Of the diagonal of the mesh's box. */
#define LIKENESS 0.025f

typedef struct skin_header {
    uint32_t topology[2];
    bounds box;
} skin_header;

quat turn_between_roots(quat from, quat to, bool flips) {
    return flips ? quat_mul(to, (quat){from.x, -from.y, from.z, from.w})
                 : turn_between_frames(from, to);
}

static uint64_t hash_ints(uint64_t hash, const int32_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        hash = random_mix(hash + RANDOM_STEP + (uint32_t)numbers[i]);
    }
    return hash;
}

static bool bind_normals(mane_call *call, mane_value *bound, const mesh_view *mesh,
                         const triangulation *split) {
    vec3 *normals = add_vec3s(call, bound, MANE_WHOLE, "normals", mesh->point_count);
    if (!normals) {
        return false;
    }
    memset(normals, 0, mesh->point_count * sizeof *normals);
    for (size_t t = 0; t < split->count; t++) {
        const int32_t *at = split->points[t].at;
        vec3 across = vec3_cross(vec3_sub(mesh->P[at[1]], mesh->P[at[0]]),
                                 vec3_sub(mesh->P[at[2]], mesh->P[at[0]]));
        for (int k = 0; k < 3; k++) {
            normals[at[k]] = vec3_add(normals[at[k]], across);
        }
    }
    for (size_t p = 0; p < mesh->point_count; p++) {
        normals[p] = vec3_normalize_or(normals[p], (vec3){0, 0, 0});
    }
    return true;
}

bool bind_skin(mane_call *call, mane_value *binding, const mane_value *rest) {
    mesh_view mesh = view_mesh(call, rest);
    uint64_t hash = hash_ints(hash_ints(mesh.point_count, mesh.offsets, mesh.face_count + 1),
                              mesh.vertices, mesh.corner_count);
    skin_header header = {{(uint32_t)hash, (uint32_t)(hash >> 32)},
                          bounds_of_points(mesh.P, mesh.point_count)};
    mane_value *bound = mane_create(call, MANE_RECORD);
    triangulation split;
    bvh tree;
    return triangulate(call, &mesh, &split) &&
           bvh_build(call, split.points, split.count, mesh.P, &tree) &&
           bvh_store(call, bound, &tree) && bind_normals(call, bound, &mesh, &split) &&
           keep_table(call, bound, "header", &header, 1, sizeof header) &&
           keep_table(call, bound, "points", split.points, split.count, sizeof(triangle)) &&
           keep_table(call, bound, "corners", split.corners, split.count, sizeof(triangle)) &&
           keep_table(call, bound, "faces", split.faces, split.count, sizeof(int32_t)) &&
           mane_refer(call, bound, "mesh", rest) && mane_refer(call, binding, "skin", bound);
}

skin view_skin(const mane_call *call, const mane_value *binding) {
    const mane_value *bound = mane_referred(call, binding, "skin");
    const skin_header *header = array_data(call, bound, MANE_WHOLE, "header");
    skin self = {.rest = view_mesh(call, mane_referred(call, bound, "mesh")),
                 .triangles = {array_count(call, bound, MANE_WHOLE, "faces"),
                               (triangle *)array_data(call, bound, MANE_WHOLE, "points"),
                               (triangle *)array_data(call, bound, MANE_WHOLE, "corners"),
                               (int32_t *)array_data(call, bound, MANE_WHOLE, "faces")},
                 .normals = array_data(call, bound, MANE_WHOLE, "normals"),
                 .topology = (uint64_t)header->topology[1] << 32 | header->topology[0]};
    self.posed = self.still = (obstacle){self.rest.P, self.triangles.points, bvh_view(call, bound),
                                         header->box, self.triangles.count};
    return self;
}

bool pose_skin(mane_call *call, skin *self, const mane_value *mesh) {
    mesh_view now = view_mesh(call, mesh);
    if (same_or_both_absent(call, mesh, self->rest.value, MANE_POINT, "P")) {
        return true;
    }
    self->posed.P = now.P;
    self->posed.box = bounds_of_points(now.P, now.point_count);
    return check_bound_count(call, "mesh", "points", now.point_count, self->rest.point_count) &&
           bvh_refit(call, &self->still.tree, self->triangles.points, now.P, NULL,
                     &self->posed.tree);
}

anchor closest_anchor(const obstacle *mesh, vec3 point, float reach) {
    bvh_hit hit = {0};
    return bvh_closest(&mesh->tree, point, reach, &hit)
               ? (anchor){hit.triangle, hit.weights[1], hit.weights[2]}
               : (anchor){-1, 0, 0};
}

quat triangle_frame(const obstacle *mesh, int32_t index) {
    const int32_t *at = mesh->triangles[index].at;
    vec3 first = vec3_sub(mesh->P[at[1]], mesh->P[at[0]]);
    vec3 across = vec3_cross(first, vec3_sub(mesh->P[at[2]], mesh->P[at[0]]));
    return quat_from_normal(vec3_normalize_or(across, (vec3){0, 0, 1}), first);
}

vec3 smooth_normal(const skin *self, anchor at) {
    return vec3_normalize_or(anchor_position(self->normals, self->triangles.points, at),
                             triangle_normal(&self->still, at.triangle));
}

motion skin_motion(const skin *self, anchor at) {
    if (self->posed.P == self->still.P || at.triangle < 0) {
        return NO_MOTION;
    }
    return (motion){turn_between_frames(triangle_frame(&self->still, at.triangle),
                                        triangle_frame(&self->posed, at.triangle)),
                    place_of(&self->still, at), .to = place_of(&self->posed, at)};
}

float likeness_distance(const skin *self) {
    return LIKENESS * vec3_distance(self->still.box.low, self->still.box.high);
}

anchor anchor_beneath(const obstacle *mesh, vec3 point, float reach) {
    anchor at = closest_anchor(mesh, point, reach);
    if (at.triangle < 0) {
        return at;
    }
    vec3 gap = vec3_sub(point, place_of(mesh, at));
    float height = fabsf(vec3_dot(gap, triangle_normal(mesh, at.triangle)));
    return vec3_length(gap) <= 2 * height + 0.1f * reach ? at : (anchor){-1, 0, 0};
}

/* ---- Lines of sight -------------------------------------------------------------------------- */

typedef struct sight {
    vec3 from, way;
} sight;

static bool meets_box(sight line, const bvh_node *node, int child) {
    float enters = 0;
    float leaves = 1;
    for (int axis = 0; axis < 3; axis++) {
        float low = node->low[axis][child] - vec3_axis(line.from, axis);
        float high = node->high[axis][child] - vec3_axis(line.from, axis);
        float way = vec3_axis(line.way, axis);
        if (low > high || (way == 0 && (low > 0 || high < 0))) {
            return false;
        }
        if (way != 0) {
            enters = max_float(enters, (way > 0 ? low : high) / way);
            leaves = min_float(leaves, (way > 0 ? high : low) / way);
        }
    }
    return enters <= leaves * BVH_ROUNDING_ALLOWANCE;
}

/* Möller and Trumbore's test, with a margin so that no line slips between two triangles. */
static bool meets_triangle(sight line, const obstacle *mesh, int32_t index) {
    const float margin = 1e-4f;
    const int32_t *at = mesh->triangles[index].at;
    vec3 first = vec3_sub(mesh->P[at[1]], mesh->P[at[0]]);
    vec3 second = vec3_sub(mesh->P[at[2]], mesh->P[at[0]]);
    vec3 start = vec3_sub(line.from, mesh->P[at[0]]);
    vec3 p = vec3_cross(line.way, second);
    vec3 q = vec3_cross(start, first);
    float determinant = vec3_dot(first, p);
    if (determinant == 0) {
        return false;
    }
    float u = vec3_dot(start, p) / determinant;
    float v = vec3_dot(line.way, q) / determinant;
    float along = vec3_dot(second, q) / determinant;
    return u >= -margin && v >= -margin && u + v <= 1 + margin && along > margin && along < 1;
}

bool is_hidden(const obstacle *mesh, vec3 point, vec3 eye) {
    sight line = {point, vec3_sub(eye, point)};
    int32_t stack[3 * BVH_DEEPEST + 2] = {0};
    for (size_t top = mesh->tree.node_count > 0; top > 0;) {
        int32_t next = stack[--top];
        for (int k = 0; k < BVH_WIDTH; k++) {
            if (next < 0 && meets_triangle(line, mesh, mesh->tree.leaves[~next].triangle[k])) {
                return true;
            }
            if (next >= 0 && meets_box(line, &mesh->tree.nodes[next], k)) {
                stack[top++] = mesh->tree.nodes[next].child[k];
            }
        }
    }
    return false;
}
