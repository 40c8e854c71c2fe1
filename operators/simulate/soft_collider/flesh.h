/* The body on its way from one pose of the animation to the next.
 *
 * Each point is at the animation plus an offset. A substep goes from `start`, where no faces cross,
 * to `end`. Pairs that come too near on the way become contacts (search.c, pairs.c), and the
 * offsets relax to the least that these allow (relax.c). A substep is accepted only once a search
 * finds no pair that meets (advance.c). What cannot be resolved is let through (tangles.c). */
#ifndef SOFT_FLESH_H
#define SOFT_FLESH_H

#include "skin.h"

enum {
    PINNED = 1,
    EASING = 2,  /* it has been released, and its offset is running out */
    PASSING = 4, /* it is near a release, or near the crossing that came of one */
    EXEMPT = 8,  /* it is next to any other crossing */
    ACTIVE = 16, /* it is listed in `active` */
    FREE_TO_CROSS = EASING | PASSING | EXEMPT,
    FIXED = PINNED | EASING,
};

/* Wants the weighted sum of its points to be at least `gap` along the normal. */
typedef struct contact {
    quad normal;
    int32_t at[4];
    float weights[4];
    float gap, depth; /* the second is what the search found lacking */
    float force, mass;
    bool meets;
} contact;

typedef struct contact_list {
    contact *all;
    size_t count, room;
} contact_list;

typedef struct flesh_settings {
    float thickness, smoothing, stiffness, release_distance, teleport_distance, cm;
    int32_t substeps;
    const float *stiffness_map, *pins; /* each may be NULL */
} flesh_settings;

typedef struct flesh_history {
    int32_t tangled;      /* faces may be crossing */
    int32_t has_released; /* so a part may be inside another */
    int32_t mirrored;     /* the body, against its rest pose */
} flesh_history;

typedef struct flesh {
    mane_call *call;
    skin skin;
    flesh_settings set;
    const quad *from, *to; /* the animation */
    float times[2];        /* of the substep, from 0 to 1 */
    float frames;          /* that the whole way takes */
    quad *start, *end, *offset;
    uint8_t *flags;
    contact_list contacts;
    struct volumes *volumes;
    struct springs *springs;
    flesh_history history;
    bool quiet; /* between frames, which report nothing */
} flesh;

static inline float quad_dot3(quad a, quad b) {
    return quad_sum(a * b);
}

static inline bool is_zero(quad v) {
    return quad_dot3(v, v) == 0;
}

/* Twice the triangle's area long. */
static inline quad outward_normal(const flesh *body, const quad *P, const int32_t *at) {
    quad normal = quad_cross(P[at[1]] - P[at[0]], P[at[2]] - P[at[0]]);
    return body->history.mirrored && (size_t)at[0] < body->skin.body_points ? -normal : normal;
}

/* Exact at both ends. */
static inline quad animated(const flesh *body, size_t point) {
    float time = body->times[1];
    return time == 1 ? body->to[point] : quad_lerp(body->from[point], body->to[point], time);
}

/* start.c. The first sets `from` to the rest pose. The second turns `from` as the body turns, if
 * that is far; at a cut or a mirror it starts at rest. */
bool start_at_rest(flesh *body);
bool shorten_way(flesh *body);

/* advance.c: takes the offsets from `from` to `to`. */
bool advance_flesh(flesh *body);

/* search.c. A search replaces the contacts. The first must cover the whole way, and looks at all
 * of the mesh; later ones look only where it found something, or where there are offsets. */
bool make_volumes(flesh *body);
bool find_contacts(flesh *body);

/* Lists the triangles that cross at `end`, as contacts with their corners in `at`. */
bool find_crossings(flesh *body);

/* pairs.c: each adds what it finds between two triangles. */
typedef void triangle_test(const flesh *body, int32_t a, int32_t b, contact_list *found);
triangle_test add_contacts, add_crossing;
void add_contact(mane_call *call, contact_list *list, const contact *one);

/* How far apart a pair may be and still be a contact. */
static inline float contact_reach(const flesh *body) {
    return 1.25f * body->set.thickness;
}

/* relax.c. The second changes the offsets, and returns by how much at most. */
bool make_springs(flesh *body);
float relax_offsets(flesh *body);

/* tangles.c */
bool mark_tangles(flesh *body);
int32_t deepest_point(const flesh *body, float limit); /* of those beyond it; or -1 */
bool release_far_points(flesh *body);
void ease_released_points(flesh *body);

#endif
