/* What rods know of colliders at the two ends of a frame. */
#include "touches.h"

/* Hair can be asked to rise from its root this steeply, and no more: a strand cannot clear a
 * surface that its root is on, or under, at once. */
#define RISE 0.5f

static void load_touch(const rod *rods, const stored_touch *stored, rod_touch *touch) {
    *touch = (rod_touch){.distance = vfloat_all(-INFINITY), .height = vfloat_all(INFINITY)};
    if (stored) {
        load_fields(&touch->spring.force, sizeof(vvec3), stored->force, rods->first_lane);
        load_fields(&touch->offset, sizeof touch->offset, stored->offset, rods->first_lane);
        touch->standoff = vfloat_load(stored->standoff + rods->first_lane);
        touch->floor = vfloat_load(stored->floor + rods->first_lane);
        load_fields(&touch->normal, sizeof touch->normal, stored->normal, rods->first_lane);
        vfloat shelter = vfloat_load(stored->shelter + rods->first_lane);
        touch->near = shelter < 0;
        touch->in_crease = vfloat_load(stored->in_crease + rods->first_lane) != 0;
        touch->trusted = -shelter;
        touch->shelter = vfloat_where(shelter > 0, shelter);
        touch->distance = vfloat_load(stored->distance + rods->first_lane);
        touch->side = vfloat_load(stored->side + rods->first_lane);
    }
}

static vfloat root_distance(const rod *rods, const prober *with, rod_touch *touch) {
    size_t root = rods->held - 1;
    vfloat travel =
        vvec3_length(vvec3_sub(rods->points[root].goal_move, vvec3_all(with->mesh->mean_motion)));
    touch->distance = held_distance(with, place_of(rods, root), touch->distance, travel);
    return touch->distance;
}

/* Returns the lanes whose empty ball still serves, and so need no search. */
LANE_INLINE vint resume_in_the_open(const prober *with, rod_touch *touch) {
    vfloat gap = touch->distance - vfloat_max(touch->radius, (vfloat){0});
    vint open =
        gap > with->settings->reach *
                  vfloat_select(touch->shelter > 0, vfloat_all(SHELTERED_GAP), vfloat_all(2));
    touch->surface_move = vvec3_all(vec3_scale(with->mesh->mean_motion, with->substep_share));
    touch->shrink = vfloat_all(with->mesh->spread * with->substep_share);
    touch->room = vfloat_where(open, gap);
    touch->standoff =
        vfloat_select(open, touch->radius, vfloat_min(touch->standoff, touch->radius));
    touch->floor = vfloat_select(~open & is_loose(touch), touch->floor, floor_for(touch->radius));
    touch->normal = vvec3_where(open & (touch->shelter > 0), touch->normal);
    touch->near &= ~open;
    touch->in_crease &= touch->near;
    touch->side = vfloat_where(~open, touch->side);
    return open;
}

static void load_touches_with(rod *rods, size_t obstacle_index) {
    const stored_touch *stored = rods->obstacles[obstacle_index]->touches_before;
    rod_touch *touches = touches_with(rods, obstacle_index);
    prober with = prober_for(rods, obstacle_index);
    for (size_t i = 0; i < rods->count; i++) {
        load_touch(rods, stored ? &stored[(size_t)rods->block->first_row + i] : NULL, &touches[i]);
        touches[i].near &= rods->points[i].inverse_mass > 0;
        touches[i].offset = vvec3_where(rods->points[i].inverse_mass > 0, touches[i].offset);
    }
    vfloat lowest = vfloat_all(INFINITY);
    if (rods->held > 0) {
        size_t root = rods->held - 1;
        lowest = root_distance(rods, &with, &touches[root]) - RISE * rods->points[root].arc;
    }
    probe_batch batch;
    batch.count = 0;
    for (size_t i = first_free_segment(rods); i < rods->count; i++) {
        rod_touch *touch = &touches[i];
        touch->radius =
            vfloat_min(lowest + RISE * rods->points[i].arc, vfloat_all(with.settings->radius));
        vint free = rods->points[i].inverse_mass > 0;
        uint32_t lanes = vint_bits(free & ~resume_in_the_open(&with, touch));
        vvec3 place = proxy_of(rods, touch, i);
        while (lanes && (lanes = add_probes(&batch, touch, &place, NULL, lanes))) {
            start_probes(&with, 0, &batch);
        }
    }
    start_probes(&with, 0, &batch);
    for (size_t i = first_free_segment(rods); i < rods->count; i++) {
        rod_touch *touch = &touches[i];
        touch->recovery =
            vfloat_where(touch->near, vfloat_max(touch->standoff - touch->distance, (vfloat){0}));
        rods->loose |= is_loose(touch);
    }
}

static void load_spans(const rod *rods, size_t obstacle_index) {
    const stored_touch *stored = rods->obstacles[obstacle_index]->touches_before;
    vfloat radius = vfloat_all(span_radius(&rods->sim->settings.meshes));
    for (size_t i = 0; i < rods->count; i++) {
        rod_span *span = &spans_with(rods, obstacle_index)[i];
        *span = (rod_span){.checked = touches_with(rods, obstacle_index)[i].offset,
                           .standoff = vfloat_all(LEAST_HEIGHT),
                           .height = vfloat_all(INFINITY)};
        if (stored) {
            const stored_touch *row = &stored[(size_t)rods->block->first_row + i];
            load_fields(&span->spring.force, sizeof(vvec3), row->span_force, rods->first_lane);
            span->standoff = vfloat_min(vfloat_load(row->span_standoff + rods->first_lane), radius);
        }
    }
}

void load_touches(rod *rods) {
    for (size_t k = 0; k < rods->obstacle_count; k++) {
        load_touches_with(rods, k);
        if (rods->spans) {
            load_spans(rods, k);
        }
    }
}

static void store_touch(const rod *rods, size_t point, const rod_touch *touch,
                        stored_touch *stored) {
    vint free = rods->points[point].inverse_mass > 0;
    vfloat height = touch->distance + vvec3_dot(touch->normal, touch->drift);
    vfloat clear = room_left(touch) + vfloat_max(touch->radius, (vfloat){0});
    vfloat shelter = touch->room + touch->shelter - vvec3_length(touch->drift) - room_left(touch);
    shelter = vfloat_select(touch->near, -touch->trusted,
                            vfloat_where(touch->shelter > 0, vfloat_max(shelter, (vfloat){0})));
    vfloat distance = vfloat_select(touch->near, height, vfloat_max(clear, (vfloat){0}));
    vfloat unknown = point + 1 == rods->held ? touch->distance : vfloat_all(-INFINITY);
    vint sound = free & (vvec3_dot(touch->spring.force, touch->spring.force) + vfloat_abs(height) <
                         INFINITY);
    vvec3 force = vvec3_where(sound & touch->near, touch->spring.force);
    vvec3 offset = vvec3_where(sound, touch->offset);
    store_fields(&offset, sizeof offset, stored->offset, rods->first_lane);
    vfloat_store(stored->standoff + rods->first_lane, vfloat_where(sound, touch->standoff));
    vfloat_store(stored->in_crease + rods->first_lane,
                 vfloat_where(sound & touch->in_crease, vfloat_all(1)));
    vfloat_store(stored->floor + rods->first_lane, vfloat_where(sound, touch->floor));
    vvec3 normal = vvec3_where(sound, touch->normal);
    store_fields(&force, sizeof force, stored->force, rods->first_lane);
    store_fields(&normal, sizeof normal, stored->normal, rods->first_lane);
    vfloat_store(stored->distance + rods->first_lane, vfloat_select(sound, distance, unknown));
    vfloat_store(stored->shelter + rods->first_lane, vfloat_where(sound, shelter));
    vfloat_store(stored->side + rods->first_lane, vfloat_where(sound, touch->side));
}

static void store_span(const rod *rods, const rod_span *span, stored_touch *stored) {
    vint sound = {0};
    vvec3 force = {0};
    vfloat standoff = {0};
    if (span) {
        sound = vvec3_dot(span->spring.force, span->spring.force) + vfloat_abs(span->standoff) <
                INFINITY;
        force = vvec3_where(sound & span->near, span->spring.force);
        standoff = vfloat_where(sound, span->standoff);
    }
    store_fields(&force, sizeof force, stored->span_force, rods->first_lane);
    vfloat_store(stored->span_standoff + rods->first_lane, standoff);
}

void store_touches(const rod *rods) {
    for (size_t k = 0; k < rods->obstacle_count; k++) {
        stored_touch *stored = &rods->obstacles[k]->touches[rods->block->first_row];
        for (size_t i = 0; i < rods->count; i++) {
            store_touch(rods, i, &touches_with(rods, k)[i], &stored[i]);
            store_span(rods, rods->spans ? &spans_with(rods, k)[i] : NULL, &stored[i]);
        }
    }
}
