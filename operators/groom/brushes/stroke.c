/* Cuts a stroke into dabs, and mirrors them. */
#include "stroke.h"

#include "values/attributes.h"

enum { MOST_DABS = 20000 };

/* What a stroke that goes on keeps between its parts. */
typedef struct progress {
    int32_t brush, has_begun;
    stroke_point latest;
} progress;

static dab aimed(dab touch) {
    touch.depth = vec3_distance(touch.to, touch.eye);
    touch.sight = vec3_normalize_or(vec3_sub(touch.to, touch.eye), (vec3){0, 0, 1});
    return touch;
}

vec3 reflect_vector(const stroke *whole, vec3 v) {
    int axis = whole->mirror_axis;
    return (vec3){axis == 0 ? -v.x : v.x, axis == 1 ? -v.y : v.y, axis == 2 ? -v.z : v.z};
}

static vec3 reflect(const stroke *whole, vec3 p) {
    float twice = 2 * whole->mirror_at;
    return (vec3){whole->mirror_axis == 0 ? twice - p.x : p.x,
                  whole->mirror_axis == 1 ? twice - p.y : p.y,
                  whole->mirror_axis == 2 ? twice - p.z : p.z};
}

/* The plane is one of the rest pose, so a stroke on a raised arm reaches the lowered one. */
static dab mirrored(const skin *on, brush_work work, dab touch) {
    motion here = NO_MOTION;
    motion there = NO_MOTION;
    if (on->posed.P != on->still.P) {
        here = skin_motion(on, work.reference ? work.reference(work.user, &touch)
                                              : closest_anchor(&on->posed, touch.to, INFINITY));
        there = skin_motion(on, closest_anchor(&on->still, reflect(touch.of, here.from), INFINITY));
    }
    vec3 *points[] = {&touch.from, &touch.to, &touch.eye};
    for (size_t i = 0; i < MANE_COUNT(points); i++) {
        *points[i] = move_point(&there, reflect(touch.of, move_point_back(&here, *points[i])));
    }
    touch.is_mirrored = true;
    return aimed(touch);
}

static bool lay_dab(mane_call *call, const skin *on, brush_work work, dab touch) {
    dab image = touch.of->mirror_axis < 0 ? touch : mirrored(on, work, touch);
    return work.apply(call, work.user, &touch) &&
           (!image.is_mirrored || work.apply(call, work.user, &image)) && !mane_stopped(call);
}

static float dabs_between(const stroke *whole, stroke_point from, stroke_point to) {
    return DABS_PER_RADIUS * vec3_distance(from.at, to.at) / whole->radius;
}

static bool lay_line(mane_call *call, const stroke *whole, const skin *on, brush_work work,
                     stroke_point from, stroke_point to) {
    float full = dabs_between(whole, from, to);
    int count = (int)ceilf(full);
    for (int i = 0; i < count; i++) {
        float end = (float)(i + 1) / (float)count;
        dab touch = {.of = whole,
                     .from = vec3_lerp(from.at, to.at, (float)i / (float)count),
                     .to = vec3_lerp(from.at, to.at, end),
                     .eye = whole->eye,
                     .strength = whole->strength * lerp_float(from.pressure, to.pressure, end),
                     .share = full / (float)count};
        if (!lay_dab(call, on, work, aimed(touch))) {
            return false;
        }
    }
    return true;
}

static bool check_length(mane_call *call, const stroke *whole, progress done) {
    double count = 0;
    for (size_t i = !done.has_begun; i < whole->point_count; i++) {
        count += dabs_between(whole, i ? whole->points[i - 1] : done.latest, whole->points[i]);
    }
    return count <= MOST_DABS || mane_fail(call, "the stroke is longer than the limit of %d radii",
                                           MOST_DABS / DABS_PER_RADIUS);
}

bool lay_stroke(mane_call *call, const stroke *whole, const skin *on, brush_work work,
                mane_value *binding) {
    const progress *earlier = array_data(call, mane_binding(call), MANE_WHOLE, "progress");
    if (whole->continued && (!earlier || earlier->brush != whole->brush)) {
        return mane_fail(call, "the stroke cannot go on, since the graph has changed under it");
    }
    progress done = whole->continued ? *earlier : (progress){.brush = whole->brush};
    bool laid = check_length(call, whole, done);
    for (size_t i = 0; laid && i < whole->point_count; i++) {
        stroke_point next = whole->points[i];
        dab first = {
            whole,      next.at,         next.at, whole->eye, whole->strength * next.pressure,
            .share = 1, .is_first = true};
        laid = done.has_begun ? lay_line(call, whole, on, work, done.latest, next)
                              : lay_dab(call, on, work, aimed(first));
        done = (progress){whole->brush, true, next};
    }
    return laid &&
           (!whole->unfinished || keep_table(call, binding, "progress", &done, 1, sizeof done));
}
