#include "glb/primitives.h"

/* A point with one of its UVs. */
typedef struct vertex {
    int32_t point;
    int32_t earlier; /* of the same point, or -1 */
    vec2 uv;
} vertex;

typedef struct indexed {
    vertex *vertices;
    size_t vertex_count;
    uint32_t *indices;
    size_t index_count;
} indexed;

static vec3 area_normal(const vec3 *P, triangle points) {
    vec3 origin = P[points.at[0]];
    return vec3_cross(vec3_sub(P[points.at[1]], origin), vec3_sub(P[points.at[2]], origin));
}

/* Where the mesh has no `N`, it is smooth. */
bool prepare_surface(mane_call *call, const rig_view *rig, surface *out) {
    const mane_array *colors = mane_get(call, rig->bind, MANE_POINT, "color");
    *out = (surface){
        .mesh = view_mesh(call, rig->bind),
        .colors = colors && colors->components >= 3 && is_float(colors->scalar) ? colors : NULL,
        .influences = rig->bone_count > 1 ? rig->influences : NULL,
        .joint_count = (int32_t)rig->bone_count - 1};
    size_t count = out->mesh.point_count;
    vec3 *normals = scratch_zeroed(call, count, sizeof *normals);
    out->normals = normals;
    out->latest_vertex = mane_scratch(call, count, sizeof(int32_t));
    if (!normals || !out->latest_vertex || !triangulate(call, &out->mesh, &out->triangles)) {
        return false;
    }
    for (size_t t = 0; t < out->triangles.count; t++) {
        triangle points = out->triangles.points[t];
        vec3 normal = area_normal(out->mesh.P, points);
        for (int k = 0; k < 3; k++) {
            normals[points.at[k]] = vec3_add(normals[points.at[k]], normal);
        }
    }
    const vec3 *given = array_data(call, rig->bind, MANE_POINT, "N");
    for (size_t i = 0; i < count; i++) {
        normals[i] = vec3_normalize_or(given[i], vec3_normalize_or(normals[i], (vec3){0, 1, 0}));
        out->latest_vertex[i] = -1;
    }
    return true;
}

static int32_t find_vertex(const surface *from, indexed *out, int32_t point, vec2 uv) {
    int32_t at = from->latest_vertex[point];
    while (at >= 0 && (out->vertices[at].uv.x != uv.x || out->vertices[at].uv.y != uv.y)) {
        at = out->vertices[at].earlier;
    }
    if (at < 0) {
        at = (int32_t)out->vertex_count++;
        out->vertices[at] = (vertex){point, from->latest_vertex[point], uv};
        from->latest_vertex[point] = at;
    }
    return at;
}

static bool index_triangles(mane_call *call, const surface *from, const int32_t *triangles,
                            size_t count, indexed *out) {
    *out = (indexed){mane_scratch(call, 3 * count, sizeof(vertex)), 0,
                     mane_scratch(call, 3 * count, sizeof(uint32_t)), 3 * count};
    if (!out->vertices || !out->indices) {
        return false;
    }
    for (size_t i = 0; i < 3 * count; i++) {
        int32_t corner = from->triangles.corners[triangles[i / 3]].at[i % 3];
        vec2 uv = from->mesh.uv ? from->mesh.uv[corner] : (vec2){0, 0};
        out->indices[i] = (uint32_t)find_vertex(from, out, from->mesh.vertices[corner], uv);
    }
    for (size_t v = 0; v < out->vertex_count; v++) {
        from->latest_vertex[out->vertices[v].point] = -1;
    }
    return true;
}

/* `data` is NULL after a failure. */
static void add_attribute(glb *file, cJSON *attributes, const char *name, const void *data,
                          size_t count, int type, int components) {
    if (data) {
        cJSON_AddNumberToObject(
            attributes, name, glb_add_accessor(file, data, count, type, components, GLB_VERTICES));
    }
}

static vec3 *gather_vectors(mane_call *call, const vec3 *by_point, const indexed *to) {
    vec3 *out = mane_scratch(call, to->vertex_count, sizeof *out);
    for (size_t v = 0; out && v < to->vertex_count; v++) {
        out[v] = by_point[to->vertices[v].point];
    }
    return out;
}

static vec2 *flip_uvs(mane_call *call, const indexed *to) {
    vec2 *out = mane_scratch(call, to->vertex_count, sizeof *out);
    for (size_t v = 0; out && v < to->vertex_count; v++) {
        out[v] = (vec2){to->vertices[v].uv.x, 1 - to->vertices[v].uv.y};
    }
    return out;
}

/* Along u, and with the sign that leads along Mane's v, which is up in the image. */
static quat *find_tangents(mane_call *call, const surface *from, const indexed *to) {
    vec3(*ways)[2] = scratch_zeroed(call, to->vertex_count, sizeof *ways);
    quat *out = mane_scratch(call, to->vertex_count, sizeof *out);
    for (size_t i = 0; ways && i < to->index_count; i++) {
        const uint32_t *corners = to->indices + i / 3 * 3;
        vertex a = to->vertices[corners[0]];
        vertex b = to->vertices[corners[1]];
        vertex c = to->vertices[corners[2]];
        vec2 ab = {b.uv.x - a.uv.x, b.uv.y - a.uv.y};
        vec2 ac = {c.uv.x - a.uv.x, c.uv.y - a.uv.y};
        float sign = ab.x * ac.y < ab.y * ac.x ? -1.0f : 1.0f;
        vec3 to_b = vec3_scale(vec3_sub(from->mesh.P[b.point], from->mesh.P[a.point]), sign);
        vec3 to_c = vec3_scale(vec3_sub(from->mesh.P[c.point], from->mesh.P[a.point]), sign);
        vec3 *sum = ways[to->indices[i]];
        sum[0] = vec3_add_scaled(vec3_add_scaled(sum[0], to_b, ac.y), to_c, -ab.y);
        sum[1] = vec3_add_scaled(vec3_add_scaled(sum[1], to_c, ab.x), to_b, -ac.x);
    }
    for (size_t v = 0; ways && out && v < to->vertex_count; v++) {
        vec3 normal = from->normals[to->vertices[v].point];
        vec3 flat = vec3_add_scaled(ways[v][0], normal, -vec3_dot(ways[v][0], normal));
        vec3 tangent = vec3_normalize_or(flat, vec3_perpendicular(normal));
        out[v] = (quat){tangent.x, tangent.y, tangent.z,
                        vec3_dot(vec3_cross(normal, tangent), ways[v][1]) < 0 ? -1.0f : 1.0f};
    }
    return ways ? out : NULL;
}

/* `merge` makes black of the parts that had no colours, so all black counts as none. */
static void add_colors(glb *file, const surface *from, const indexed *to, cJSON *attributes) {
    float *colors = mane_scratch(file->call, 3 * to->vertex_count, sizeof *colors);
    bool any = false;
    for (size_t i = 0; colors && i < 3 * to->vertex_count; i++) {
        size_t at = (size_t)to->vertices[i / 3].point * from->colors->components + i % 3;
        colors[i] = clamp_float((float)array_number(from->colors, at), 0, 1);
        any |= colors[i] > 0;
    }
    if (any) {
        add_attribute(file, attributes, "COLOR_0", colors, to->vertex_count, GLB_F32, 3);
    }
}

static void add_weights(glb *file, const surface *from, const indexed *to, cJSON *attributes) {
    size_t count = INFLUENCES * to->vertex_count;
    uint16_t *joints = mane_scratch(file->call, count, sizeof *joints);
    float *weights = mane_scratch(file->call, count, sizeof *weights);
    for (size_t i = 0; joints && weights && i < count; i++) {
        const influence *own = &from->influences[to->vertices[i / INFLUENCES].point];
        weights[i] = own->weights[i % INFLUENCES];
        joints[i] = weights[i] > 0
                        ? (uint16_t)joint_of_bone(own->bones[i % INFLUENCES], from->joint_count)
                        : 0;
    }
    add_attribute(file, attributes, "JOINTS_0", joints, to->vertex_count, GLB_U16, INFLUENCES);
    add_attribute(file, attributes, "WEIGHTS_0", weights, to->vertex_count, GLB_F32, INFLUENCES);
}

static int add_indices(glb *file, const indexed *to) {
    uint16_t *shorts = to->vertex_count < UINT16_MAX
                           ? mane_scratch(file->call, to->index_count, sizeof *shorts)
                           : NULL;
    for (size_t i = 0; shorts && i < to->index_count; i++) {
        shorts[i] = (uint16_t)to->indices[i];
    }
    return shorts ? glb_add_accessor(file, shorts, to->index_count, GLB_U16, 1, GLB_INDICES)
                  : glb_add_accessor(file, to->indices, to->index_count, GLB_U32, 1, GLB_INDICES);
}

bool fill_primitive(glb *file, const surface *from, const int32_t *triangles, size_t count,
                    primitive_needs needs, cJSON *primitive) {
    mane_call *call = file->call;
    indexed to;
    const vec3 *P = index_triangles(call, from, triangles, count, &to)
                        ? gather_vectors(call, from->mesh.P, &to)
                        : NULL;
    if (!P) {
        return false;
    }
    cJSON *attributes = cJSON_AddObjectToObject(primitive, "attributes");
    cJSON_AddNumberToObject(
        attributes, "POSITION",
        glb_add_bounded(file, (const float *)P, to.vertex_count, 3, GLB_VERTICES));
    add_attribute(file, attributes, "NORMAL", gather_vectors(call, from->normals, &to),
                  to.vertex_count, GLB_F32, 3);
    if (from->mesh.uv || needs.uvs) {
        add_attribute(file, attributes, "TEXCOORD_0", flip_uvs(call, &to), to.vertex_count, GLB_F32,
                      2);
    }
    if (needs.tangents) {
        add_attribute(file, attributes, "TANGENT", find_tangents(call, from, &to), to.vertex_count,
                      GLB_F32, 4);
    }
    if (from->colors) {
        add_colors(file, from, &to, attributes);
    }
    if (from->influences) {
        add_weights(file, from, &to, attributes);
    }
    cJSON_AddNumberToObject(primitive, "indices", add_indices(file, &to));
    mane_scratch_free(call, to.vertices);
    return !mane_stopped(call);
}
