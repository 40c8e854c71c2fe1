/* Each segment turns steadily from its direction on one frame to that on the next, while its length
 * is blended. Of the rotations that do this it takes the one nearest to that of the segment before
 * it, beginning with the root's. So a strand that turns with the skin stays rigid, one that hangs
 * still does not swing, and neighbouring segments go the same way round.
 *
 * On their own, the segments of a curl or a crumple would line up on the way, and the strand would
 * shoot out. So a few long sections swing in the same manner, and steer their segments. */
#include "motion/swing.h"

#include "motion/arcs.h"
#include "strands/strands.h"

#define PIN_PASSES 24

#define LEAST_SECTION_SIZE 3
#define STEERING_PASSES 6
/* The longest vector that steering adds to a unit direction, which therefore never flips. */
#define MOST_STEERING 0.6f

typedef struct hold_blend {
    const hold_pose *from, *to;
    float blend;
} hold_blend;

static vec3 held_point(const sub_frame *between, const hold_pose *pose, size_t curve,
                       size_t point) {
    return pose
        ->P[between->holds_roots_only ? curve : (size_t)between->from.offsets[curve] + point];
}

static vec3 hold_at(const swing *strand, hold_blend hold, size_t point) {
    return vec3_lerp(held_point(strand->between, hold.from, strand->curve, point),
                     held_point(strand->between, hold.to, strand->curve, point), hold.blend);
}

/* Since the first frame. */
static quat root_turn(const sub_frame *between, const hold_pose *pose, size_t curve) {
    const quat *first = between->knots[0].root_frames;
    return first && pose->root_frames ? turn_between_frames(first[curve], pose->root_frames[curve])
                                      : QUAT_IDENTITY;
}

static bool is_held(const sub_frame *between, size_t curve, size_t point) {
    size_t index = (size_t)between->from.offsets[curve] + point;
    return point < between->held_count || channel_at(between->pins, curve, index, 0) >= 1;
}

static segment_swing plan_segment(vec3 from, vec3 to, quat near) {
    vec3 end = vec3_normalize_or(to, quat_rotate(near, vec3_normalize_or(from, (vec3){0, 0, 1})));
    vec3 start = vec3_normalize_or(from, quat_rotate(quat_conjugate(near), end));
    /* Twice, as the arc between nearly opposite directions is inexact. */
    for (int pass = 0; pass < 2; pass++) {
        near = quat_normalize(quat_mul(quat_between(quat_rotate(near, start), end), near));
    }
    return (segment_swing){.direction = start,
                           .turn = near,
                           .from_length = vec3_length(from),
                           .to_length = vec3_length(to),
                           .chord = vec3_distance(start, end)};
}

/* A half at 34 degrees between the two turns. */
static float likeness(quat a, quat b) {
    float power = quat_dot(a, b);
    for (int i = 0; i < 4; i++) {
        power *= power;
    }
    return min_float(power, 1);
}

static size_t section_end(const swing *strand, size_t first) {
    size_t end = first + strand->section_size;
    return end < strand->count ? end : strand->count;
}

static void plan_sections(swing *strand) {
    strand->first_free = strand->between->held_count > 1 ? strand->between->held_count : 1;
    size_t free_count = strand->count > strand->first_free ? strand->count - strand->first_free : 0;
    strand->section_size = (free_count + MAX_SECTIONS - 1) / MAX_SECTIONS;
    quat root = strand->segments[0].turn;
    quat near = root;
    for (size_t first = strand->first_free;
         strand->section_size >= LEAST_SECTION_SIZE && first < strand->count;
         first += strand->section_size) {
        size_t last = section_end(strand, first) - 1;
        segment_swing *section = &strand->sections[strand->section_count++];
        *section = plan_segment(vec3_sub(strand->from[last], strand->from[first - 1]),
                                vec3_sub(strand->to[last], strand->to[first - 1]), near);
        section->rigidity = likeness(section->turn, root);
        near = section->turn;
    }
}

swing plan_swing(const sub_frame *between, size_t curve, segment_swing *segments) {
    swing strand = {.between = between,
                    .curve = curve,
                    .count = curve_point_count(&between->from, curve),
                    .from = strand_points(&between->from, curve),
                    .to = strand_points(&between->to, curve),
                    .segments = segments};
    segments[0] = (segment_swing){.turn = root_turn(between, &between->knots[LAST_KNOT], curve),
                                  .held = is_held(between, curve, 0)};
    for (size_t i = 1; i < strand.count; i++) {
        segments[i] = plan_segment(vec3_sub(strand.from[i], strand.from[i - 1]),
                                   vec3_sub(strand.to[i], strand.to[i - 1]), segments[i - 1].turn);
        segments[i].rigidity = likeness(segments[i].turn, segments[0].turn);
        segments[i].held = is_held(between, curve, i);
        strand.pinned |= segments[i].held && !segments[i - 1].held;
    }
    plan_sections(&strand);
    return strand;
}

static vec3 at_distance(vec3 from, vec3 towards, float distance) {
    return vec3_add_scaled(from, vec3_normalize_or(vec3_sub(towards, from), (vec3){0}), distance);
}

/* Pulls the free points after the held ones, from either end in turn (FABRIK). */
static void hang_between_pins(const swing *strand, float time, vec3 *points) {
    size_t last = strand->count - 1;
    while (!strand->segments[last].held) {
        last--;
    }
    for (int pass = 0; pass < PIN_PASSES; pass++) {
        for (size_t i = last; i-- > 0;) {
            if (!strand->segments[i].held) {
                points[i] = at_distance(points[i + 1], points[i], length_at(strand, i + 1, time));
            }
        }
        for (size_t i = 1; i < last; i++) {
            if (!strand->segments[i].held) {
                points[i] = at_distance(points[i - 1], points[i], length_at(strand, i, time));
            }
        }
    }
}

void restore_lengths(const swing *strand, float time, vec3 *points) {
    if (strand->pinned) {
        hang_between_pins(strand, time, points);
    }
    /* Summed from an anchor, so that rounding does not pile up far from the origin. */
    vec3 anchor = points[0];
    vec3 offset = {0};
    vec3 before = anchor;
    for (size_t i = 1; i < strand->count; i++) {
        vec3 direction = vec3_normalize_or(vec3_sub(points[i], before), (vec3){0});
        before = points[i];
        if (strand->segments[i].held) {
            anchor = points[i];
            offset = (vec3){0};
        } else {
            offset = vec3_add_scaled(offset, direction, length_at(strand, i, time));
            points[i] = vec3_add(anchor, offset);
        }
    }
}

/* Moves each pin to its place, and shares the move among the free points before it. */
static void meet_pins(const swing *strand, float time, hold_blend hold, vec3 *points) {
    const sub_frame *between = strand->between;
    size_t previous = 0;
    for (size_t pin = between->held_count; pin < strand->count; pin++) {
        if (pin > 0 && !strand->segments[pin].held) {
            continue;
        }
        vec3 give = vec3_lerp(
            vec3_sub(strand->from[pin], held_point(between, between->knots, strand->curve, pin)),
            vec3_sub(strand->to[pin],
                     held_point(between, &between->knots[LAST_KNOT], strand->curve, pin)),
            time);
        vec3 move = vec3_sub(vec3_add(hold_at(strand, hold, pin), give), points[pin]);
        for (size_t i = previous + 1; pin > previous && i < strand->count; i++) {
            float share = min_float((float)(i - previous) / (float)(pin - previous), 1);
            points[i] = vec3_add_scaled(points[i], move, i < between->held_count ? 0 : share);
        }
        previous = pin;
    }
    restore_lengths(strand, time, points);
}

/* What all of a strand's segments share at one time. */
typedef struct moment {
    float time;
    quat stray; /* of the root, from a steady turn */
    vec3 bias;
} moment;

static moment moment_at(const swing *strand, float time, hold_blend hold) {
    const sub_frame *between = strand->between;
    const quat *frames = between->knots[0].root_frames;
    quat root = frame_between(root_turn(between, hold.from, strand->curve),
                              root_turn(between, hold.to, strand->curve), hold.blend);
    quat steady = part_of_turn(strand->segments[0].turn, time);
    return (moment){
        time, strand->segments[0].held ? quat_mul(root, quat_conjugate(steady)) : QUAT_IDENTITY,
        quat_rotate(frames ? quat_mul(root, frames[strand->curve]) : root,
                    vec3_scale(strand->bias, 4 * time * (1 - time)))};
}

static vec3 direction_at(const segment_swing *segment, const moment *now) {
    vec3 direction = quat_rotate(part_of_turn(segment->turn, now->time), segment->direction);
    vec3 strayed = vec3_lerp(direction, quat_rotate(now->stray, direction), segment->rigidity);
    return vec3_normalize_or(vec3_add_scaled(strayed, now->bias, segment->chord), direction);
}

/* Adds one vector to the directions of a section's segments, so that they nearly span it. */
static void steer(const swing *strand, size_t index, const moment *now, vec3 *directions) {
    const segment_swing *section = &strand->sections[index];
    size_t first = strand->first_free + index * strand->section_size;
    size_t end = section_end(strand, first);
    vec3 wanted = vec3_scale(direction_at(section, now),
                             lerp_float(section->from_length, section->to_length, now->time));
    vec3 steering = {0};
    for (int pass = 0; pass < STEERING_PASSES; pass++) {
        vec3 missing = wanted;
        float length = 0;
        for (size_t i = first; i < end; i++) {
            vec3 steered = vec3_normalize_or(vec3_add(directions[i], steering), directions[i]);
            missing = vec3_add_scaled(missing, steered, -length_at(strand, i, now->time));
            length += length_at(strand, i, now->time);
        }
        steering = vec3_add_scaled(steering, missing, length > 0 ? 0.7f / length : 0);
        steering =
            vec3_scale(steering, MOST_STEERING / max_float(vec3_length(steering), MOST_STEERING));
    }
    for (size_t i = first; i < end; i++) {
        directions[i] = vec3_normalize_or(vec3_add(directions[i], steering), directions[i]);
    }
}

/* `out` has each segment's direction before it has its point. */
static void swing_held(const swing *strand, float time, hold_blend hold, vec3 *out) {
    moment now = moment_at(strand, time, hold);
    for (size_t i = 1; i < strand->count; i++) {
        out[i] = direction_at(&strand->segments[i], &now);
        if (i < strand->first_free) {
            out[i] = vec3_normalize_or(
                vec3_sub(hold_at(strand, hold, i), hold_at(strand, hold, i - 1)), out[i]);
        }
    }
    for (size_t section = 0; section < strand->section_count; section++) {
        steer(strand, section, &now, out);
    }
    out[0] = strand->segments[0].held ? hold_at(strand, hold, 0)
                                      : vec3_lerp(strand->from[0], strand->to[0], time);
    vec3 offset = {0};
    for (size_t i = 1; i < strand->count; i++) {
        offset = vec3_add_scaled(offset, out[i], length_at(strand, i, time));
        out[i] = vec3_add(out[0], offset);
    }
    if (strand->pinned) {
        meet_pins(strand, time, hold, out);
    }
}

void swing_to(const swing *strand, float time, vec3 *out) {
    knot_span span = knot_span_at(time);
    const hold_pose *knot = &strand->between->knots[span.index];
    swing_held(strand, time, (hold_blend){knot, knot + 1, span.blend}, out);
}

void swing_to_now(const swing *strand, vec3 *out) {
    const sub_frame *between = strand->between;
    swing_held(strand, between->time, (hold_blend){&between->now, &between->now, 0}, out);
}

bounds reach_of_strand(const sub_frame *between, size_t curve) {
    vec3 root = strand_root(&between->from, curve);
    bounds box = bounds_with_point((bounds){root, root}, strand_root(&between->to, curve));
    for (int knot = 0; curve_point_count(&between->from, curve) && knot < KNOT_COUNT; knot++) {
        box = bounds_with_point(box, held_point(between, &between->knots[knot], curve, 0));
    }
    float reach = between->clearance + max_float(strand_length(&between->from, curve),
                                                 strand_length(&between->to, curve));
    vec3 margin = {reach, reach, reach};
    return (bounds){vec3_sub(box.low, margin), vec3_add(box.high, margin)};
}
