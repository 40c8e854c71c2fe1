/* A span can touch an edge only along their common perpendicular, and only if both faces at the
 * edge lie to one side of it. That side gives the distance between the two lines a sign. A span
 * that has just gone through the near edge of a bar is then told from one that lies beyond the far
 * edge by where it was when the substep began. */
#include "span_contact.h"

#define MAX_TRIANGLES 1024
#define LEAST_RADIUS 0.01f

typedef struct edge_contact {
    vec3 normal, surface_move;
    float along; /* the span */
    float distance;
} edge_contact;

static vec3 end_place(const span_end *end) {
    return vec3_add(end->place, end->move);
}

/* How far in front of the edge the third corner of its triangle lies. */
static float wing_height(const collider *mesh, int32_t edge, float time, vec3 normal) {
    return vec3_dot(normal, vec3_sub(edge_corner(mesh, next_edge(next_edge(edge)), time),
                                     edge_corner(mesh, edge, time)));
}

static bool find_contact(const prober *with, int32_t edge, float time, const span_end *ends,
                         edge_contact *out) {
    const collider *mesh = with->mesh;
    float later = time + with->substep_share;
    vec3 start = edge_corner(mesh, edge, later);
    vec3 run = vec3_sub(edge_corner(mesh, next_edge(edge), later), start);
    vec3 span = vec3_sub(end_place(&ends[1]), end_place(&ends[0]));
    vec3 offset = vec3_sub(end_place(&ends[0]), start);
    vec3 across = vec3_cross(span, run);
    float squared = vec3_dot(across, across);
    float on_span = vec3_dot(vec3_cross(run, offset), across) / squared;
    float on_edge = vec3_dot(vec3_cross(span, offset), across) / squared;
    if (!(squared > 1e-6f * vec3_dot(span, span) * vec3_dot(run, run) && on_span >= 0 &&
          on_span <= 1 && on_edge >= -0.01f && on_edge <= 1.01f)) {
        return false;
    }
    vec3 normal = vec3_scale(across, 1 / sqrtf(squared));
    int32_t twin = mesh->opposite[edge];
    float wing = wing_height(mesh, edge, later, normal);
    float other_wing = twin == NO_EDGE ? wing : wing_height(mesh, twin, later, normal);
    float deeper = fabsf(wing) > fabsf(other_wing) ? wing : other_wing;
    if (wing * other_wing < -1e-3f * deeper * deeper || fabsf(deeper) < 1e-4f) {
        return false;
    }
    float sign = deeper > 0 ? -1 : 1;

    vec3 start_before = edge_corner(mesh, edge, time);
    vec3 run_before = vec3_sub(edge_corner(mesh, next_edge(edge), time), start_before);
    vec3 normal_before =
        vec3_normalize_or(vec3_cross(vec3_sub(ends[1].place, ends[0].place), run_before), normal);
    float distance_before = sign * vec3_dot(normal_before, vec3_sub(ends[0].place, start_before));
    *out = (edge_contact){.normal = vec3_scale(normal, sign),
                          .surface_move = vec3_add_scaled(vec3_sub(start, start_before),
                                                          vec3_sub(run, run_before), on_edge),
                          .along = on_span,
                          .distance = sign * vec3_dot(normal, offset)};
    return vec3_dot(normal, normal_before) > 0 &&
           distance_before > -min_float(with->settings->reach, fabsf(deeper) / 2);
}

static bool resolve(const prober *with, const edge_contact *contact, span_end *ends) {
    float share[2] = {1 - contact->along, contact->along};
    float radius = lerp_float(ends[0].radius, ends[1].radius, contact->along);
    float depth = (radius > 0 ? max_float(radius, LEAST_RADIUS) : radius) - contact->distance;
    float give =
        share[0] * share[0] * ends[0].inverse_mass + share[1] * share[1] * ends[1].inverse_mass;
    if (!(depth > 0 && give > 0)) {
        return false;
    }
    /* Next to a held end, the free one would be levered far. */
    give = max_float(give, 0.04f * max_float(ends[0].inverse_mass, ends[1].inverse_mass));
    vec3 slip =
        vec3_sub(vec3_lerp(ends[0].move, ends[1].move, contact->along), contact->surface_move);
    slip = vec3_add_scaled(slip, contact->normal, -vec3_dot(slip, contact->normal));
    float held = min_float(with->settings->friction * depth / vec3_length(slip), 1);
    vec3 push = vec3_add_scaled(vec3_scale(contact->normal, depth), slip, -held);
    for (int end = 0; end < 2; end++) {
        ends[end].move =
            vec3_add_scaled(ends[end].move, push, share[end] * ends[end].inverse_mass / give);
    }
    return true;
}

bool push_span_out(const prober *with, float time, span_end ends[2]) {
    const collider *mesh = with->mesh;
    bounds box = {ends[0].place, ends[0].place};
    for (int end = 0; end < 2; end++) {
        box.low = vec3_min(box.low, vec3_min(ends[end].place, end_place(&ends[end])));
        box.high = vec3_max(box.high, vec3_max(ends[end].place, end_place(&ends[end])));
    }
    float margin = with->settings->radius + LEAST_RADIUS;
    box = (bounds){vec3_sub(box.low, (vec3){margin, margin, margin}),
                   vec3_add(box.high, (vec3){margin, margin, margin})};
    int32_t triangles[MAX_TRIANGLES];
    size_t count = bvh_overlap(&mesh->tree_swept, box, triangles, MAX_TRIANGLES);
    bool pushed = false;
    for (size_t i = 0; i < 3 * count && i / 3 < MAX_TRIANGLES; i++) {
        int32_t edge = 3 * triangles[i / 3] + (int32_t)(i % 3);
        edge_contact contact;
        if (mesh->opposite[edge] < edge && find_contact(with, edge, time, ends, &contact)) {
            pushed |= resolve(with, &contact, ends);
        }
    }
    return pushed;
}
