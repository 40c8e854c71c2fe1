/* Where points are shown at the end of a frame: on their proxies, which the solve leaves them a
 * little short of, and with every segment within its limit. The state keeps the solved positions.
 */
#include "touches.h"

/* Between two pins, an error has to be passed to and fro until the strand has taken it up. */
#define PINNED_SWEEPS 16
/* In limits of its segments: how far other strands may stretch a whole strand. */
#define DENTED_LIMIT 1.15f
/* In cm. */
#define LOST_PROXY 1e6f

/* Moves one end of the segment after the point, if it is free, until the segment is within its
 * limit. */
LANE_INLINE void limit_segment(rod_point *point, bool backwards, vint lanes) {
    rod_point *end = backwards ? point : point + 1;
    vvec3 segment = segment_at_end(point);
    vfloat rest = true_length(point);
    vfloat length = vvec3_length(segment);
    vfloat allowed =
        vfloat_min(vfloat_max(length, rest - point->stretch_limit), rest + point->stretch_limit);
    vfloat change = (backwards ? length - allowed : allowed - length) / length;
    lanes &= (end->inverse_mass > 0) & (vfloat_abs(change) < 1e3f);
    end->move = vvec3_select(lanes, vvec3_add_scaled(end->move, segment, change), end->move);
}

static void limit_outwards(rod *rods, vint lanes) {
    for (size_t j = first_free_segment(rods); j + 1 < rods->count; j++) {
        limit_segment(&rods->points[j], false, lanes);
    }
}

static void limit_inwards(rod *rods, vint lanes) {
    for (size_t j = rods->count - 1; j-- > rods->held;) {
        limit_segment(&rods->points[j], true, lanes);
    }
}

static void move_to_proxies(rod *rods) {
    for (size_t k = 0; k < rods->obstacle_count; k++) {
        for (size_t i = rods->held; i < rods->count; i++) {
            vvec3 offset = touches_with(rods, k)[i].offset;
            offset = vvec3_where(vvec3_dot(offset, offset) < LOST_PROXY * LOST_PROXY, offset);
            rods->points[i].move = vvec3_add(rods->points[i].move, offset);
        }
    }
}

/* The strands whose whole length is beyond what its segments' limits add up to. */
static vint overstrained_strands(const rod *rods) {
    vfloat change = {0};
    vfloat limit = {0};
    for (size_t j = first_free_segment(rods); j + 1 < rods->count; j++) {
        const rod_point *point = &rods->points[j];
        change += vvec3_length(segment_at_end(point)) - true_length(point);
        limit += point->stretch_limit;
    }
    return vfloat_abs(change) > limit * DENTED_LIMIT;
}

/* Returns them, and asks for finer substeps. */
static vint report_overstrain(const rod *rods) {
    vint lanes = overstrained_strands(rods);
    if (vint_any(lanes)) {
        *rods->sim->overstrained = true;
    }
    return lanes;
}

void find_shown_points(rod *rods) {
    const hair_contact_settings *contact = &rods->sim->settings.hair_contact;
    vint pinned = {0};
    for (size_t i = 0; i < rods->count; i++) {
        rods->points[i].move = (vvec3){0};
        pinned |= i >= rods->held ? rods->points[i].inverse_mass == 0 : (vint){0};
    }
    /* Any further move could take a strand through another. */
    if (contact->prevent_crossing) {
        report_overstrain(rods);
        return;
    }
    move_to_proxies(rods);
    for (int sweep = 0; sweep < PINNED_SWEEPS && vint_any(pinned); sweep++) {
        limit_outwards(rods, pinned);
        limit_inwards(rods, pinned);
    }
    if (rods->obstacle_count > 0) {
        limit_outwards(rods, vint_all(-1));
    } else if (contact->on) {
        limit_outwards(rods, report_overstrain(rods));
    }
}
