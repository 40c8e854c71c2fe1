/* Keeps the spans between proxies from passing through edges. A span that would is pushed back,
 * with both its ends' proxies, and the rod then meets the nearest edge as a spring. */
#include "touches.h"

/* A push may take a span, or its neighbour, through another edge. So a proxy is first pushed as the
 * end of a lever, then to the front of the edge, and at last stays where it was on the collider. */
#define LEVER_PUSHES 2
#define MOST_PUSHES 6

typedef struct span_check {
    rod *rods;
    prober with;
    rod_touch *touches;
    rod_span *spans;
    bool moving;
} span_check;

static span_path path_of(const span_check *job, size_t j, size_t lane) {
    span_path path = {.time = {time_of(job->rods, job->moving), time_of(job->rods, false)}};
    for (size_t end = 0; end < 2; end++) {
        vec3 place = place_in_lane(job->rods, j + end, lane);
        path.from[end] = vec3_add(place, vvec3_lane(&job->spans[j + end].checked, lane));
        path.to[end] = vec3_add(place, vvec3_lane(&job->touches[j + end].offset, lane));
    }
    return path;
}

/* `pushes` counts those that each end has had; one beyond MOST_PUSHES is fixed. */
static void push_back(const edge_contact *edge, float duration, int32_t pushes[2],
                      span_path *path) {
    float shares[2] = {1 - edge->along, edge->along};
    float depths[2];
    for (int end = 0; end < 2; end++) {
        shares[end] = pushes[end] > MOST_PUSHES ? 0 : shares[end];
        depths[end] = LEAST_HEIGHT - vec3_dot(edge->normal, vec3_sub(path->to[end], edge->place));
    }
    float depth = max_float(lerp_float(depths[0], depths[1], edge->along), LEAST_HEIGHT);
    /* Next to a fixed end, the free one would be levered far. */
    float give = max_float(shares[0] * shares[0] + shares[1] * shares[1], 0.04f);
    for (int end = 0; end < 2; end++) {
        if (pushes[end] < MOST_PUSHES) {
            float push =
                pushes[end] < LEVER_PUSHES ? depth * shares[end] / give : max_float(depths[end], 0);
            path->to[end] = vec3_add_scaled(path->to[end], edge->normal, push);
        } else if (pushes[end] == MOST_PUSHES) {
            path->to[end] = vec3_add_scaled(path->from[end], edge->motion, duration);
        }
        pushes[end] += pushes[end] <= MOST_PUSHES;
    }
}

/* It may have walked round the wrong side of the edge, so it does not walk back. */
static void place_proxy(span_check *job, size_t i, size_t lane, vec3 place) {
    rod_touch *touch = &job->touches[i];
    probe_batch batch;
    batch.count = 0;
    vvec3 places = vvec3_all(place);
    add_probes(&batch, touch, &places, NULL, 1u << lane);
    move_probes(&job->with, time_of(job->rods, false), &batch);
    place = vvec3_lane(&batch.place, 0);
    vvec3_set_lane(&touch->offset, lane, vec3_sub(place, place_in_lane(job->rods, i, lane)));
}

static void note_nearest(const span_check *job, size_t j, size_t lane, const span_survey *found) {
    rod_span *span = &job->spans[j];
    const edge_contact *edge = &found->nearest;
    vec3 start = vec3_lerp(place_in_lane(job->rods, j, lane), place_in_lane(job->rods, j + 1, lane),
                           edge->along);
    span->room[lane] = found->clearance - LEAST_HEIGHT;
    span->near[lane] = -(int32_t)edge->found;
    span->along[lane] = edge->along;
    span->level[lane] = vec3_dot(edge->normal, vec3_sub(edge->place, start));
    vvec3_set_lane(&span->normal, lane, edge->normal);
    vvec3_set_lane(&span->surface_move, lane, vec3_scale(edge->motion, job->with.substep_share));
}

/* Returns whether it moved the proxies. A span that cannot be brought back has let go. */
static bool check_span(span_check *job, size_t j, size_t lane) {
    const mesh_settings *set = job->with.settings;
    rod_span *span = &job->spans[j];
    float sight = span_radius(set) + set->reach;
    const int32_t earlier[2] = {span[0].pushes[lane], span[1].pushes[lane]};
    int32_t pushes[2] = {earlier[0], earlier[1]};
    span_path path = path_of(job, j, lane);
    span_survey found = survey_span(job->with.mesh, path, sight);
    while (found.crossed.found && (pushes[0] <= MOST_PUSHES || pushes[1] <= MOST_PUSHES)) {
        push_back(&found.crossed, path.time[1] - path.time[0], pushes, &path);
        found = survey_span(job->with.mesh, path, sight);
    }
    note_nearest(job, j, lane, &found);
    job->rods->torn[lane] |= -(int32_t)found.crossed.found;
    for (size_t end = 0; end < 2; end++) {
        span[end].pushes[lane] = pushes[end];
        if (pushes[end] != earlier[end]) {
            place_proxy(job, j + end, lane, path.to[end]);
        }
    }
    return pushes[0] != earlier[0] || pushes[1] != earlier[1];
}

/* How far from a point's proxy there is nothing. */
LANE_INLINE vfloat clearance_of(const rod_touch *touch) {
    return vfloat_where(~touch->near, room_left(touch) + vfloat_min(touch->radius, (vfloat){0}));
}

/* The lanes whose span may have come to an edge. The others' room is brought up to date. */
static vint exposed_lanes(const span_check *job, size_t j, vint lanes) {
    const collider *mesh = job->with.mesh;
    const rod_point *point = &job->rods->points[j];
    const rod_touch *touch = &job->touches[j];
    rod_span *span = &job->spans[j];
    float share = job->moving ? job->with.substep_share : 0;
    vvec3 carried = vvec3_all(vec3_scale(mesh->mean_motion, share));
    vfloat travel = {0};
    for (size_t end = 0; end < 2; end++) {
        vvec3 move = vvec3_sub(vvec3_sub(touch[end].offset, span[end].checked), carried);
        travel = vfloat_max(vvec3_length(move) + mesh->spread * share, travel);
    }
    vvec3 run = vvec3_add(segment_at_start(point), vvec3_sub(touch[1].offset, touch->offset));
    vfloat first = vfloat_where(point->inverse_mass > 0, clearance_of(touch));
    vfloat second = vfloat_where(point[1].inverse_mass > 0, clearance_of(touch + 1));
    vint in_the_open = (first + second - vvec3_length(run)) / 2 > travel;
    vint unchecked = in_the_open | is_loose(touch) | is_loose(touch + 1) |
                     (point->inverse_mass + point[1].inverse_mass == 0);
    span->near &= ~(lanes & unchecked);
    span->room = vfloat_select(lanes, vfloat_where(~unchecked, span->room - travel), span->room);
    if (job->moving) {
        span->level += vvec3_dot(span->normal, span->surface_move);
    }
    /* An edge is known before the span is within its radius. */
    vfloat spare = vfloat_where(~span->near, vfloat_all(span_radius(job->with.settings)));
    return lanes & ~unchecked & (span->room < spare);
}

void check_spans(rod *rods, size_t obstacle_index, bool moving, vint lanes) {
    span_check job = {rods, prober_for(rods, obstacle_index), touches_with(rods, obstacle_index),
                      spans_with(rods, obstacle_index), moving};
    size_t first = first_free_segment(rods);
    if (rods->held > 0) {
        job.touches[first].offset = rods->points[first].move;
    }
    for (size_t i = first; i < rods->count; i++) {
        job.spans[i].pushes = (rods->points[i].inverse_mass == 0) & (MOST_PUSHES + 1);
    }
    uint32_t any = 0;
    for (size_t j = first; j + 1 < rods->count; j++) {
        any |= job.spans[j].pending = vint_bits(exposed_lanes(&job, j, lanes));
    }
    while (any) {
        any = 0;
        for (size_t j = first; j + 1 < rods->count; j++) {
            rod_span *span = &job.spans[j];
            for (; span->pending; span->pending &= span->pending - 1) {
                size_t lane = (size_t)__builtin_ctz(span->pending);
                uint32_t pushed = (uint32_t)check_span(&job, j, lane) << lane;
                span[1].pending |= pushed;
                span[j > first ? -1 : 1].pending |= pushed;
                any |= pushed;
            }
        }
    }
    for (size_t i = first; i < rods->count; i++) {
        job.spans[i].checked = vvec3_select(lanes, job.touches[i].offset, job.spans[i].checked);
    }
}
