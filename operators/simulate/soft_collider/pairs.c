/* The contacts between two triangles: each corner against the other's face, and edge against edge.
 */
#include "flesh.h"

#include "spatial/crossing.h"

/* Shares of their distance at rest that a pair keeps: two surfaces that face each other, and
 * neighbours within one, which the animation may squeeze. */
#define FACING_SHARE 0.97f
#define NEIGHBOUR_SHARE 0.2f
#define FACING_COSINE 0.7f
/* The share of its gap within which a pair meets. */
#define MEETING_SHARE 0.2f
/* In cm. What is nearer has no side to keep, as at a face without area. */
#define TOUCHING 2e-4f
/* In cm: what a pair keeps once it has parted, even if it touches at rest. */
#define LEAST_GAP 0.003f

/* A point and a face, or two edges. */
typedef struct pair {
    int32_t at[4];
    size_t first_side; /* how many points it has */
} pair;

/* The nearest points of a pair, as weights of its four that add up to the way between them. */
typedef struct nearest {
    quad apart, weights;
    float distance;
} nearest;

void add_contact(mane_call *call, contact_list *list, const contact *one) {
    if (list->count == list->room) {
        size_t room = 2 * list->room + 64;
        contact *grown = mane_scratch_resize(call, list->all, room, sizeof *grown);
        if (!grown) {
            return;
        }
        *list = (contact_list){grown, list->count, room};
    }
    list->all[list->count++] = *one;
}

static quad weights_of(const pair *two, float u, float v) {
    return two->first_side == 1 ? (quad){1, u + v - 1, -u, -v} : (quad){1 - u, u, v - 1, -v};
}

/* Several times as fast as spatial/crossing.h, and precise enough for what is not about to meet. */
static inline nearest find_nearest(const pair *two, const quad P[4]) {
    bool face = two->first_side == 1;
    quad first = P[0] - P[two->first_side];
    quad a = face ? P[1] - P[2] : P[1] - P[0];
    quad b = P[two->first_side] - P[3];
    quad dots = quad_sums(a * a, b * b, a * first, b * first);
    float ab = quad_dot3(a, b);
    float u = clamp_float((ab * dots[3] - dots[1] * dots[2]) / (dots[0] * dots[1] - ab * ab), 0, 1);
    float v = clamp_float(-(dots[3] + ab * u) / dots[1], 0, 1);
    u = clamp_float(-(dots[2] + ab * v) / dots[0], 0, 1);
    if (face && u + v > 1) {
        v = clamp_float(quad_dot3(a - b, first + a) / quad_dot3(a - b, a - b), 0, 1);
        u = 1 - v;
    }
    quad apart = first + a * u + b * v;
    return (nearest){apart, weights_of(two, u, v), sqrtf(quad_dot3(apart, apart))};
}

static float wanted_gap(const flesh *body, const pair *two) {
    const skin_point *points = body->skin.points;
    const int32_t *at = two->at;
    nearest rest = find_nearest(two, (const quad[]){points[at[0]].rest, points[at[1]].rest,
                                                    points[at[2]].rest, points[at[3]].rest});
    bool with_collider =
        (size_t)at[0] >= body->skin.body_points || (size_t)at[3] >= body->skin.body_points;
    if (with_collider || rest.distance * NEIGHBOUR_SHARE > body->set.thickness) {
        return body->set.thickness;
    }
    quad normals[2] = {{0}, {0}};
    for (size_t k = 0; k < 4; k++) {
        normals[k >= two->first_side] += points[at[k]].normal * fabsf(rest.weights[k]);
    }
    float facing = min_float(fabsf(quad_dot3(normals[0], rest.apart)),
                             fabsf(quad_dot3(normals[1], rest.apart)));
    float gap =
        rest.distance * (facing > FACING_COSINE * rest.distance ? FACING_SHARE : NEIGHBOUR_SHARE);
    return min_float(body->set.thickness, max_float(gap, LEAST_GAP * body->set.cm));
}

/* If the pair comes within `kept` on its way, the contact is moved to where it first does. */
static void test_way(const flesh *body, const pair *two, float kept, contact *one) {
    union {
        moving_edges edges;
        moving_face face;
    } moving;
    for (size_t k = 0; k < 4; k++) {
        moving.face.start[k] = quad_to_vec3(body->start[two->at[k]]);
        moving.face.move[k] = quad_to_vec3(body->end[two->at[k]] - body->start[two->at[k]]);
    }
    edge_gap gap;
    if (two->first_side == 1 ? may_meet_face(&moving.face, kept / 2, &gap)
                             : edges_may_meet(&moving.edges, kept / 2, &gap)) {
        one->meets = true;
        one->normal = quad_from_vec3(gap.normal);
        quad_store(one->weights, weights_of(two, gap.along[0], gap.along[1]));
    }
}

/* The least height above the plane that parts the sides at the end, of the pair at the start. */
static float height_at_start(const flesh *body, const pair *two, quad normal) {
    float least = INFINITY;
    for (size_t a = 0; a < two->first_side; a++) {
        for (size_t b = two->first_side; b < 4; b++) {
            least = min_float(least,
                              quad_dot3(body->start[two->at[a]] - body->start[two->at[b]], normal));
        }
    }
    return least;
}

static bool is_free_to_cross(const flesh *body, const pair *two) {
    uint8_t flags[2] = {0, 0};
    for (size_t k = 0; k < 4; k++) {
        flags[k >= two->first_side] |= body->flags[two->at[k]];
    }
    return (flags[0] & FREE_TO_CROSS) && (flags[1] & FREE_TO_CROSS);
}

static nearest nearest_in(const pair *two, const quad *P) {
    return find_nearest(two,
                        (const quad[]){P[two->at[0]], P[two->at[1]], P[two->at[2]], P[two->at[3]]});
}

static void test_pair(const flesh *body, const pair *two, contact_list *found) {
    nearest end = nearest_in(two, body->end);
    contact one = {.normal = end.apart / max_float(end.distance, 1e-30f)};
    float surely_apart = min_float(end.distance, height_at_start(body, two, one.normal));
    if ((end.distance > contact_reach(body) &&
         surely_apart > MEETING_SHARE * body->set.thickness) ||
        is_free_to_cross(body, two)) {
        return;
    }
    float touching = TOUCHING * body->set.cm;
    one.gap = wanted_gap(body, two);
    quad_store(one.weights, end.weights);
    if (surely_apart < MEETING_SHARE * one.gap) {
        /* A pair that is that near already goes by its present distance. */
        float kept =
            min_float(MEETING_SHARE * one.gap, 0.95f * nearest_in(two, body->start).distance);
        if (kept > touching) {
            one.meets = end.distance < kept;
            test_way(body, two, kept, &one);
        }
    }
    if ((one.meets || end.distance > touching) &&
        (one.meets || end.distance * body->set.thickness < one.gap * contact_reach(body))) {
        one.depth = one.gap - end.distance;
        memcpy(one.at, two->at, sizeof one.at);
        add_contact(body->call, found, &one);
    }
}

/* Of a corner, an edge or a face: its extent along four axes, at the start and at the end. */
typedef struct extent {
    quad low[2], high[2];
} extent;

typedef struct outline {
    const int32_t *at;
    int32_t owned;
    extent corners[3], face;
} outline;

static inline extent joined(const extent *a, const extent *b) {
    return (extent){{quad_min(a->low[0], b->low[0]), quad_min(a->low[1], b->low[1])},
                    {quad_max(a->high[0], b->high[0]), quad_max(a->high[1], b->high[1])}};
}

static inline bool stay_apart(const extent *a, const extent *b, float reach) {
    return quad_any((quad_min(a->low[0] - b->high[0], a->low[1] - b->high[1]) > reach) |
                    (quad_min(b->low[0] - a->high[0], b->low[1] - a->high[1]) > reach));
}

/* The two normals, and two directions between the triangles, part more pairs than the scene's axes
 * do. */
static void choose_axes(const quad *P, const int32_t *a, const int32_t *b, quad rows[3]) {
    quad normal = quad_cross(P[a[1]] - P[a[0]], P[a[2]] - P[a[0]]);
    quad axes[4] = {normal, quad_cross(P[b[1]] - P[b[0]], P[b[2]] - P[b[0]]),
                    quad_cross(normal, P[a[1]] - P[a[0]]),
                    (P[a[0]] - P[b[0]]) + (P[a[1]] - P[b[1]]) + (P[a[2]] - P[b[2]])};
    for (size_t k = 0; k < 3; k++) {
        rows[k] = (quad){axes[0][k], axes[1][k], axes[2][k], axes[3][k]};
    }
    quad scale = 1 / quad_max(quad_sqrt(rows[0] * rows[0] + rows[1] * rows[1] + rows[2] * rows[2]),
                              quad_all(1e-15f));
    for (size_t k = 0; k < 3; k++) {
        rows[k] *= scale;
    }
}

static inline void trace(const flesh *body, int32_t t, const quad rows[3], int32_t origin,
                         outline *out) {
    out->at = body->skin.triangles[t].at;
    out->owned = body->skin.faces[t].owned;
    for (size_t k = 0; k < 3; k++) {
        quad from = body->start[out->at[k]] - body->start[origin];
        quad to = body->end[out->at[k]] - body->end[origin];
        from = rows[0] * from[0] + rows[1] * from[1] + rows[2] * from[2];
        to = rows[0] * to[0] + rows[1] * to[1] + rows[2] * to[2];
        out->corners[k] = (extent){{from, to}, {from, to}};
    }
    out->face = joined(&out->corners[0], &out->corners[1]);
    out->face = joined(&out->face, &out->corners[2]);
}

static void test_corners(const flesh *body, const outline *own, const outline *other,
                         contact_list *found) {
    const int32_t *face = other->at;
    for (unsigned owned = (unsigned)own->owned & 7; owned; owned &= owned - 1) {
        int k = __builtin_ctz(owned);
        int32_t point = own->at[k];
        if (!stay_apart(&own->corners[k], &other->face, contact_reach(body)) && point != face[0] &&
            point != face[1] && point != face[2]) {
            test_pair(body, &(pair){{point, face[0], face[1], face[2]}, 1}, found);
        }
    }
}

static void test_edges(const flesh *body, const outline *a, const outline *b, contact_list *found) {
    for (unsigned first = (unsigned)a->owned >> 3; first; first &= first - 1) {
        int j = __builtin_ctz(first);
        extent edge = joined(&a->corners[j], &a->corners[(j + 1) % 3]);
        for (unsigned second = (unsigned)b->owned >> 3; second; second &= second - 1) {
            int k = __builtin_ctz(second);
            extent other = joined(&b->corners[k], &b->corners[(k + 1) % 3]);
            pair two = {{a->at[j], a->at[(j + 1) % 3], b->at[k], b->at[(k + 1) % 3]}, 2};
            const int32_t *at = two.at;
            if (!stay_apart(&edge, &other, contact_reach(body)) && at[0] != at[2] &&
                at[0] != at[3] && at[1] != at[2] && at[1] != at[3]) {
                test_pair(body, &two, found);
            }
        }
    }
}

/* Whether one solid comes to the other's surface from within, and so is on its way out. */
static bool is_leaving(const flesh *body, int32_t a, int32_t b) {
    quad normals[2];
    quad centres[2];
    for (size_t side = 0; side < 2; side++) {
        const int32_t *at = body->skin.triangles[side ? b : a].at;
        const quad *P = body->start;
        normals[side] = outward_normal(body, P, at);
        centres[side] = P[at[0]] + P[at[1]] + P[at[2]];
    }
    quad apart = centres[1] - centres[0];
    bool behind[] = {quad_dot3(normals[0], apart) < 0, quad_dot3(normals[1], apart) > 0};
    const skin *mesh = &body->skin;
    quad at_rest =
        mesh->points[mesh->triangles[a].at[0]].rest - mesh->points[mesh->triangles[b].at[0]].rest;
    /* The two sides of a thin part meet from behind too. */
    bool strangers =
        quad_dot3(at_rest, at_rest) > body->set.release_distance * body->set.release_distance;
    return mesh->faces[a].part == SOLID_PART && mesh->faces[b].part == SOLID_PART &&
           (behind[0] != behind[1] ? quad_dot3(normals[0], normals[1]) > 0
                                   : behind[0] && strangers);
}

void add_contacts(const flesh *body, int32_t a, int32_t b, contact_list *found) {
    if (body->history.has_released && is_leaving(body, a, b)) {
        return;
    }
    const triangle *triangles = body->skin.triangles;
    quad rows[3];
    choose_axes(body->end, triangles[a].at, triangles[b].at, rows);
    outline two[2];
    trace(body, a, rows, triangles[a].at[0], &two[0]);
    trace(body, b, rows, triangles[a].at[0], &two[1]);
    if (!stay_apart(&two[0].face, &two[1].face, contact_reach(body))) {
        test_corners(body, &two[0], &two[1], found);
        test_corners(body, &two[1], &two[0], found);
        test_edges(body, &two[0], &two[1], found);
    }
}

void add_crossing(const flesh *body, int32_t a, int32_t b, contact_list *found) {
    const int32_t *at[2] = {body->skin.triangles[a].at, body->skin.triangles[b].at};
    vec3 faces[2][3];
    for (size_t k = 0; k < 6; k++) {
        faces[k / 3][k % 3] = quad_to_vec3(body->end[at[k / 3][k % 3]]);
    }
    for (size_t side = 0; side < 2 && faces_cross(faces[0], faces[1]); side++) {
        add_contact(body->call, found,
                    &(contact){.at = {at[side][0], at[side][1], at[side][2], at[1 - side][0]},
                               .meets = true});
    }
}
