#include "skin.h"

#include "fitting.h"
#include "spatial/self_crossings.h"
#include "values/attributes.h"
#include "values/buckets.h"
#include "values/parts.h"

/* Bounds on an edge's cotangent weight, which is negative or huge in a sliver. */
#define LEAST_WEIGHT 0.1f
#define MOST_WEIGHT 3.0f

typedef struct builder {
    mane_call *call;
    size_t point_count, triangle_count;
    vec3 *rest;
    skin_point *points;
    triangle *triangles;
    skin_face *faces;
    int32_t *twins; /* for each edge, the third corner of its neighbour, or NO_EDGE */
} builder;

/* Solids are wound to face outwards. */
static void add_triangle(builder *all, const mesh_parts *mesh, int32_t t, bool mirrored,
                         int32_t first_triangle) {
    int32_t first_point = (int32_t)all->point_count;
    triangle corners;
    skin_face face = {mesh->solid[t] ? SOLID_PART : first_triangle + mesh->parts[t], 0};
    for (int32_t k = 0; k < 3; k++) {
        int32_t edge = 3 * t + (mirrored ? (4 - k) % 3 : k);
        int32_t twin = mesh->opposite[edge];
        corners.at[k] = first_point + mesh->welded[mesh->split.points[t].at[mirrored ? 2 - k : k]];
        face.owned |= (twin == NO_EDGE || twin > edge) << (3 + k);
        all->twins[3 * all->triangle_count + (size_t)k] =
            twin == NO_EDGE
                ? NO_EDGE
                : first_point + mesh->welded[mesh->split.points[twin / 3].at[(twin + 2) % 3]];
    }
    const int32_t *at = corners.at;
    if (at[0] != at[1] && at[1] != at[2] && at[2] != at[0]) {
        all->faces[all->triangle_count] = face;
        all->triangles[all->triangle_count++] = corners;
    }
}

static bool add_mesh(builder *all, const mesh_view *mesh, int32_t first_triangle) {
    mesh_parts parts;
    if (!find_parts_by_seams(all->call, mesh, &parts)) {
        return false;
    }
    const double *volumes = measure_solids(all->call, parts.split.points, parts.split.count,
                                           mesh->P, parts.parts, parts.solid);
    for (int32_t t = 0; volumes && (size_t)t < parts.split.count; t++) {
        add_triangle(all, &parts, t, volumes[parts.parts[t]] < 0, first_triangle);
    }
    for (size_t i = 0; volumes && i < mesh->point_count; i++) {
        all->rest[all->point_count + i] = mesh->P[i];
        all->points[all->point_count + i] = (skin_point){
            quad_from_vec3(mesh->P[i]), .welded = (int32_t)all->point_count + parts.welded[i]};
    }
    all->point_count += mesh->point_count;
    return volumes != NULL;
}

static void measure_points(const builder *all) {
    for (size_t t = 0; t < all->triangle_count; t++) {
        const int32_t *at = all->triangles[t].at;
        quad origin = all->points[at[0]].rest;
        quad normal =
            quad_cross(all->points[at[1]].rest - origin, all->points[at[2]].rest - origin);
        for (size_t k = 0; k < 3; k++) {
            skin_point *point = &all->points[at[k]];
            point->normal += normal;
            point->area += sqrtf(quad_sum(normal * normal)) / 6;
            point->on_rim |=
                all->twins[3 * t + k] == NO_EDGE || all->twins[3 * t + (k + 2) % 3] == NO_EDGE;
        }
    }
    for (size_t i = 0; i < all->point_count; i++) {
        quad *normal = &all->points[i].normal;
        *normal = quad_from_vec3(vec3_normalize_or(quad_to_vec3(*normal), (vec3){0}));
    }
}

static float half_cotangent(const vec3 *P, int32_t apex, int32_t a, int32_t b) {
    if (apex == NO_EDGE) {
        return 0;
    }
    vec3 u = vec3_sub(P[a], P[apex]);
    vec3 v = vec3_sub(P[b], P[apex]);
    return vec3_dot(u, v) / (2 * vec3_length(vec3_cross(u, v)));
}

static bool link_points(const builder *all, mane_value *binding) {
    size_t corner_count = 3 * all->triangle_count;
    const int32_t *corners = (const int32_t *)all->triangles;
    skin_link *links = add_table(all->call, binding, "links", corner_count, sizeof *links);
    buckets at_point;
    if (!links || !fill_buckets(all->call, corners, corner_count, all->point_count, &at_point)) {
        return false;
    }
    all->points[all->point_count] = (skin_point){.first_link = (int32_t)corner_count};
    for (size_t i = 0; i < all->point_count; i++) {
        int32_t first = all->points[i].first_link = at_point.offsets[i];
        for (int32_t link = first; link < at_point.offsets[i + 1]; link++) {
            int32_t edge = at_point.items[link];
            int32_t other = corners[next_edge(edge)];
            float weight =
                half_cotangent(all->rest, corners[next_edge(next_edge(edge))], (int32_t)i, other) +
                half_cotangent(all->rest, all->twins[edge], (int32_t)i, other);
            links[link] =
                (skin_link){edge / 3, other, clamp_float(weight, LEAST_WEIGHT, MOST_WEIGHT),
                            vec3_distance(all->rest[i], all->rest[other])};
            all->faces[edge / 3].owned |= (link == first) << edge % 3;
        }
    }
    return true;
}

static double total_edge_length(const mesh_view *mesh, const vec3 *P) {
    double total = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        for (int32_t corner = mesh->offsets[face] + 1; corner < mesh->offsets[face + 1]; corner++) {
            total += vec3_distance(P[mesh->vertices[corner]], P[mesh->vertices[corner - 1]]);
        }
    }
    return total;
}

/* An attribute is not scaled with its mesh, so it is brought to the mesh's size here. */
static const vec3 *read_rest_channel(mane_call *call, const mesh_view *body) {
    const char *name = mane_param_text(call, "rest_channel");
    const mane_array *array = mane_get(call, body->value, MANE_POINT, name);
    if (!array || array->scalar != MANE_F32 || array->components != 3) {
        mane_fail(call, "rest_channel: the mesh has no point attribute \"%s\" of three floats",
                  name);
        return NULL;
    }
    const vec3 *given = array->data;
    double size = total_edge_length(body, given);
    float scale = size > 0 ? (float)(total_edge_length(body, body->P) / size) : 1;
    vec3 *P = mane_scratch(call, array->count, sizeof *P);
    for (size_t i = 0; P && i < array->count; i++) {
        P[i] = vec3_scale(given[i], scale);
    }
    return P;
}

static const vec3 *read_rest_pose(mane_call *call, const mesh_view *body) {
    if (!mane_input(call, "rest_mesh")) {
        return *mane_param_text(call, "rest_channel") ? read_rest_channel(call, body) : body->P;
    }
    mesh_view rest = view_mesh(call, mane_input(call, "rest_mesh"));
    if (rest.point_count != body->point_count) {
        mane_fail(call,
                  "rest_mesh has %zu points but mesh has %zu; they must be two poses of one mesh",
                  rest.point_count, body->point_count);
        return NULL;
    }
    return rest.P;
}

/* Gives the body its rest pose, moved to where it is at the rest frame. */
static bool place_rest_pose(mane_call *call, mesh_view *body) {
    const vec3 *rest = read_rest_pose(call, body);
    if (!rest || rest == body->P) {
        return rest != NULL;
    }
    vec3 *P = mane_scratch(call, body->point_count, sizeof *P);
    fitting fit;
    if (!P || !fit_poses(call, rest, body->P, &fit)) {
        return false;
    }
    for (size_t i = 0; i < body->point_count; i++) {
        P[i] = fitted_point(&fit, rest[i]);
    }
    body->P = P;
    return true;
}

/* For when only the body has been added. */
static bool report_rest_crossings(const builder *all) {
    mane_call *call = all->call;
    obstacle mesh = {
        .P = all->rest, .triangles = all->triangles, .triangle_count = all->triangle_count};
    self_crossings found;
    if (!bvh_build(call, all->triangles, all->triangle_count, all->rest, &mesh.tree) ||
        !find_self_crossings(call, &mesh, &found)) {
        return false;
    }
    if (found.pairs > 0) {
        mane_report(
            call, MANE_WARNING,
            "%zu pairs of triangles cross in the rest pose, the first near (%.3g, %.3g, %.3g), and "
            "stay free to cross%s",
            found.pairs, found.place.x, found.place.y, found.place.z,
            mane_input(call, "rest_mesh") || *mane_param_text(call, "rest_channel")
                ? ""
                : "; to part them, wire the bind pose to rest_mesh");
    }
    return true;
}

bool bind_skin(mane_call *call) {
    size_t count = 1 + mane_input_count(call, "collision_meshes");
    mesh_view *meshes = mane_scratch(call, count, sizeof *meshes);
    mane_value *binding = mane_create(call, MANE_RECORD);
    int32_t *sizes = add_ints(call, binding, MANE_WHOLE, "sizes", count);
    size_t points = 0;
    size_t triangles = 0;
    for (size_t m = 0; meshes && sizes && m < count; m++) {
        meshes[m] = view_mesh(call, m ? mane_input_link(call, "collision_meshes", m - 1)
                                      : mane_input(call, "mesh"));
        sizes[m] = (int32_t)meshes[m].point_count;
        points += meshes[m].point_count;
        triangles += meshes[m].corner_count;
    }
    builder all = {call,
                   .rest = mane_scratch(call, points, sizeof(vec3)),
                   .points = add_table(call, binding, "points", points + 1, sizeof(skin_point)),
                   .triangles = mane_scratch(call, triangles, sizeof(triangle)),
                   .faces = mane_scratch(call, triangles, sizeof(skin_face)),
                   .twins = mane_scratch(call, 3 * triangles, sizeof(int32_t))};
    if (!meshes || mane_stopped(call) || !place_rest_pose(call, meshes)) {
        return false;
    }
    for (size_t m = 0, first = 0; m < count; first += meshes[m++].corner_count) {
        if (!add_mesh(&all, &meshes[m], (int32_t)first) ||
            (m == 0 && !report_rest_crossings(&all))) {
            return false;
        }
    }
    measure_points(&all);
    bvh tree;
    return link_points(&all, binding) &&
           bvh_build(call, all.triangles, all.triangle_count, all.rest, &tree) &&
           bvh_store(call, binding, &tree) &&
           keep_table(call, binding, "triangles", all.triangles, all.triangle_count,
                      sizeof(triangle)) &&
           keep_table(call, binding, "faces", all.faces, all.triangle_count, sizeof(skin_face)) &&
           mane_keep(call, binding);
}

skin view_skin(mane_call *call) {
    const mane_value *binding = mane_binding(call);
    const int32_t *sizes = array_data(call, binding, MANE_WHOLE, "sizes");
    return (skin){.point_count = array_count(call, binding, MANE_WHOLE, "points") - 1,
                  .body_points = (size_t)sizes[0],
                  .sizes = sizes,
                  .triangle_count = array_count(call, binding, MANE_WHOLE, "triangles"),
                  .points = array_data(call, binding, MANE_WHOLE, "points"),
                  .links = array_data(call, binding, MANE_WHOLE, "links"),
                  .triangles = array_data(call, binding, MANE_WHOLE, "triangles"),
                  .faces = array_data(call, binding, MANE_WHOLE, "faces"),
                  .tree = bvh_view(call, binding)};
}
