/* A strand that is hooked, or struck end on, is drawn like a bow: when it slips or lets go, a slow
 * collider would shoot it off at metres a second. So while contact loads it far beyond its weight,
 * and just after, it cannot gain more speed than what drives it could give. */
#include "touches.h"

/* In weights of the strand. */
#define JAM_LOAD 20.0f
#define SECONDS_AFTER_JAM 0.05f
/* How much faster than its root or the collider a strand may go, as a pulley can make it. */
#define LEVERAGE 2.0f

LANE_INLINE void note_contact(rod *rods, vvec3 force, vvec3 surface_move) {
    float load = JAM_LOAD * STANDARD_GRAVITY * (float)rods->count;
    vint jammed = vvec3_dot(force, force) > load * load;
    if (vint_any(jammed)) {
        rod_head *head = &rods->head;
        vfloat speed = vvec3_length(surface_move) / rods->sim->settings.solver.h;
        head->jam_speed = vfloat_max(vfloat_where(jammed, speed), head->jam_speed);
        head->jam_seconds = vfloat_select(jammed, vfloat_all(SECONDS_AFTER_JAM), head->jam_seconds);
    }
}

void note_jams(rod *rods) {
    for (size_t k = 0; k < rods->obstacle_count; k++) {
        for (size_t i = first_free_segment(rods); i < rods->count; i++) {
            const rod_touch *touch = &touches_with(rods, k)[i];
            if (vint_any(touch->near)) {
                note_contact(rods, vvec3_where(touch->near, touch->spring.force),
                             touch->surface_move);
            }
            if (rods->spans) {
                const rod_span *span = &spans_with(rods, k)[i];
                note_contact(rods, span->spring.force, span->surface_move);
            }
        }
    }
}

/* What scales the root mean square of the points' speeds to what is allowed. */
static vfloat allowed_share(const rod *rods) {
    vfloat now = {0};
    vfloat before = {0};
    for (size_t i = rods->held; i < rods->count; i++) {
        const rod_motion *motion = &rods->points[i].motion;
        now += vvec3_dot(motion->velocity, motion->velocity);
        before += vvec3_dot(motion->earlier_velocity, motion->earlier_velocity);
    }
    float h = rods->sim->settings.solver.h;
    float per_point = 1 / (float)(rods->count - rods->held);
    vfloat driven = rods->head.jam_speed;
    if (rods->held > 0) {
        driven = vfloat_max(vvec3_length(rods->points[rods->held - 1].move) / h, driven);
    }
    float fall = vec3_length(rods->sim->settings.material.gravity) * h;
    vfloat allowed = vfloat_max(vfloat_sqrt(before * per_point) + fall, driven * LEVERAGE);
    return allowed / vfloat_sqrt(now * per_point);
}

void restrain_jams(rod *rods) {
    rod_head *head = &rods->head;
    vint lanes = head->jam_seconds > 0;
    if (!vint_any(lanes)) {
        return;
    }
    vfloat share = allowed_share(rods);
    head->jam_seconds = vfloat_max(head->jam_seconds - rods->sim->settings.solver.h, (vfloat){0});
    head->jam_speed = vfloat_where(head->jam_seconds > 0, head->jam_speed);
    lanes &= share < 1;
    for (size_t i = first_free_segment(rods); vint_any(lanes) && i < rods->count; i++) {
        rod_motion *motion = &rods->points[i].motion;
        vquat spin = vquat_sub(motion->frame, motion->earlier_frame);
        motion->earlier_frame = vquat_select(
            lanes, vquat_sub(motion->frame, vquat_scale(spin, share)), motion->earlier_frame);
        vvec3 velocity = vvec3_scale(motion->velocity, share);
        motion->velocity = vvec3_select(lanes, velocity, motion->velocity);
        motion->earlier_velocity = vvec3_select(lanes, velocity, motion->earlier_velocity);
        motion->trend = vvec3_select(lanes, velocity, motion->trend);
    }
}
