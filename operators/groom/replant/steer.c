#include "steer.h"

#include "math/portable_math.h"
#include "spatial/self_crossings.h"

/* Directions are tried on so many cones around the wanted one, at so many places on each. */
enum { CONES = 24, SIDES = 16, HALVINGS = 4 };

/* Near the root the clearance is at most this fraction of the length so far. */
#define ROOT_SLOPE 0.25f

/* This much of a first segment is too near the skin to tell which side it is on. */
#define ROOT_SHARE 0.01f

typedef struct segment {
    steering *strand;
    vec3 from;
    float length, clearance;
} segment;

static bool is_clear(const segment *next, vec3 heading) {
    steering *strand = next->strand;
    vec3 to = vec3_add_scaled(next->from, heading, next->length);
    vec3 from = vec3_lerp(next->from, to, strand->along > 0 ? 0 : ROOT_SHARE);
    surface_gap gap;
    return !measure_gap(strand->skin, to, INFINITY, &strand->hint, &gap) ||
           (gap.distance >= next->clearance &&
            (gap.distance > next->length || !pierces_obstacle(strand->skin, from, to)));
}

/* Of the clear directions on a cone, the one nearest to `liked`. */
static bool search_cone(const segment *next, quat axes, int cone, vec3 liked, vec3 *found) {
    sine_cosine opening = portable_sincos_turns(0.5 * cone / CONES);
    float best = -INFINITY;
    for (int side = 0; side < SIDES; side++) {
        sine_cosine around = portable_sincos_turns((double)side / SIDES);
        vec3 heading =
            quat_rotate(axes, (vec3){(float)(opening.sin * around.cos),
                                     (float)(opening.sin * around.sin), (float)opening.cos});
        if (vec3_dot(heading, liked) > best && is_clear(next, heading)) {
            best = vec3_dot(heading, liked);
            *found = heading;
        }
    }
    return best > -INFINITY;
}

static vec3 turn_back(const segment *next, vec3 clear, vec3 blocked) {
    for (int i = 0; i < HALVINGS; i++) {
        vec3 middle = vec3_normalize_or(vec3_add(clear, blocked), clear);
        *(is_clear(next, middle) ? &clear : &blocked) = middle;
    }
    return clear;
}

/* Prefers to rise from the skin, and to go on as before. */
static bool find_way(const segment *next, vec3 *heading) {
    steering *strand = next->strand;
    surface_gap gap = {0};
    (void)measure_gap(strand->skin, next->from, INFINITY, &strand->hint, &gap);
    quat axes = quat_from_normal(*heading, gap.outward);
    vec3 found;
    for (int cone = 1; cone <= CONES; cone++) {
        if (search_cone(next, axes, cone, vec3_add(gap.outward, strand->heading), &found)) {
            *heading = turn_back(next, found, *heading);
            return true;
        }
    }
    return false;
}

vec3 steer_clear(steering *strand, vec3 from, vec3 wanted) {
    segment next = {strand, from, vec3_length(wanted), 0};
    vec3 heading = vec3_normalize_or(wanted, strand->heading);
    next.clearance = min_float(strand->distance, ROOT_SLOPE * (strand->along + next.length));
    if (next.length > 0 && !strand->buried && !is_clear(&next, heading) &&
        !find_way(&next, &heading)) {
        next.clearance = 0; /* in a slit */
        strand->buried = !find_way(&next, &heading);
    }
    strand->along += next.length;
    strand->heading = heading;
    return vec3_add_scaled(from, heading, next.length);
}
