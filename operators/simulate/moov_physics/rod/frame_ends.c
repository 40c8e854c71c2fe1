/* The two ends of a frame: rods come out of the state and take their rest shape from the input,
 * and go back with the results.
 *
 * The input is only points. Frames are carried along it without twist, from one that the state
 * keeps on its first segment and that turns with the root. */
#include "touches.h"

/* A shorter segment, in cm, has no direction of its own. */
#define LEAST_LENGTH 1e-5f
/* A point further than this from its root, in cm, or faster in cm/s, is lost. */
#define LOST 1e9f

_Static_assert(sizeof(rod_head) * BLOCK_WIDTH == sizeof(stored_head) * LANES, "stored whole");
_Static_assert(sizeof(rod_motion) * BLOCK_WIDTH == sizeof(stored_motion) * LANES, "stored whole");

/* A walk along the input at one end of the frame. */
typedef struct pose {
    vvec3 place; /* in scene space */
    vquat frame, joint;
    vfloat length;
} pose;

static size_t strand_in(const rod *rods, size_t lane) {
    return (size_t)rods->block->strand[rods->first_lane + lane];
}

LANE_INLINE vvec3 gather_points(const rod *rods, const vec3 *P, size_t point) {
    size_t at[LANES];
#pragma GCC unroll 16
    for (size_t lane = 0; lane < LANES; lane++) {
        at[lane] = 3 * rods->first_point[lane];
    }
    vfloat axes[4];
    gather_quads(&P[point].x, at, axes);
    return (vvec3){axes[0], axes[1], axes[2]};
}

LANE_INLINE vvec3 in_cm(const rod *rods, vvec3 from, vvec3 to) {
    return vvec3_scale(vvec3_sub(to, from), vfloat_all(rods->sim->settings.to_cm));
}

LANE_INLINE vvec3 in_scene(const rod *rods, vvec3 v) {
    return vvec3_scale(v, vfloat_all(rods->sim->settings.to_scene));
}

/* Goes on to the next point, turning the frame as little as possible. */
LANE_INLINE void walk(const rod *rods, pose *along, vvec3 place) {
    vvec3 segment = in_cm(rods, along->place, place);
    vvec3 local = vquat_unrotate(along->frame, segment);
    along->place = place;
    along->length = vvec3_length(segment);
    vquat joint = {-local.y, local.x, (vfloat){0}, along->length + local.z};
    vint doubles_back = vquat_dot(joint, joint) < 1e-7f * along->length * along->length;
    joint = vquat_select(doubles_back, vquat_all((quat){1, 0, 0, 0}), joint);
    joint = vquat_select(along->length > LEAST_LENGTH, joint, vquat_all(QUAT_IDENTITY));
    along->joint = vquat_normalize(joint);
    along->frame = vquat_normalize(vquat_mul(along->frame, along->joint));
}

static vquat root_frames(const rod *rods, const curves_view *hair) {
    vquat frames = vquat_all(QUAT_IDENTITY);
    for (size_t lane = 0; hair->root_frame && lane < LANES; lane++) {
        vquat_set_lane(&frames, lane, quat_normalize(hair->root_frame[strand_in(rods, lane)]));
    }
    return frames;
}

/* The frame nearest to `near` that lies along the first segment of any length. */
static vquat guide_frame(const rod *rods, const vec3 *P, vquat near) {
    vvec3 root = gather_points(rods, P, 0);
    vvec3 next = root;
    vint missing = vint_all(-1);
    for (size_t i = 1; i < rods->count && vint_any(missing); i++) {
        next = vvec3_select(missing, gather_points(rods, P, i), next);
        missing = vvec3_length(in_cm(rods, root, next)) <= LEAST_LENGTH;
    }
    pose along = {.place = root, .frame = near};
    walk(rods, &along, next);
    return along.frame;
}

/* Puts the chosen lanes at rest on the input. */
static void restart(rod *rods, vint lanes) {
    const vec3 *P = rods->sim->hair.P;
    vvec3 root = gather_points(rods, P, 0);
    pose along = {.place = root, .frame = rods->head.guide};
    rods->head.origin = vvec3_select(lanes, root, rods->head.origin);
    for (size_t i = 0; i < rods->count; i++) {
        rod_motion *motion = &rods->points[i].motion;
        motion->position = vvec3_select(lanes, in_cm(rods, root, along.place), motion->position);
        if (i + 1 < rods->count) {
            walk(rods, &along, gather_points(rods, P, i + 1));
        }
        motion->frame = vquat_select(lanes, along.frame, motion->frame);
        motion->earlier_frame = vquat_select(lanes, along.frame, motion->earlier_frame);
        motion->velocity = vvec3_where(~lanes, motion->velocity);
        motion->earlier_velocity = vvec3_where(~lanes, motion->earlier_velocity);
        motion->trend = vvec3_where(~lanes, motion->trend);
        motion->stretch = vfloat_where(~lanes, motion->stretch);
    }
}

/* Moves the rods as rigid bodies, the way that their roots jumped. */
static void carry_along(rod *rods, vquat guide) {
    vquat turn = vquat_mul(guide, vquat_conjugate(rods->head.guide));
    vvec3 root = in_cm(rods, rods->head.origin, gather_points(rods, rods->sim->hair_before.P, 0));
    for (size_t i = 0; i < rods->count; i++) {
        rod_motion *motion = &rods->points[i].motion;
        *motion = (rod_motion){.frame = vquat_mul(turn, motion->frame),
                               .earlier_frame = vquat_mul(turn, motion->earlier_frame),
                               .position = vquat_rotate(turn, vvec3_sub(motion->position, root)),
                               .velocity = vquat_rotate(turn, motion->velocity),
                               .earlier_velocity = vquat_rotate(turn, motion->earlier_velocity),
                               .trend = vquat_rotate(turn, motion->trend),
                               .stretch = motion->stretch};
    }
    rods->head.origin = gather_points(rods, rods->sim->hair.P, 0);
    rods->head.guide = guide;
}

/* Reads the rest shape at both ends of the frame; substeps go from one to the other. */
static void load_rest_shape(rod *rods, const vec3 *P_before, vquat guide) {
    const simulation *sim = rods->sim;
    vfloat share = vfloat_all(1 / (float)sim->settings.solver.substeps);
    pose from = {.place = gather_points(rods, P_before, 0), .frame = rods->head.guide};
    pose to = {.place = gather_points(rods, sim->hair.P, 0), .frame = guide};
    vfloat arc = {0};
    for (size_t i = 0; i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        point->goal = in_cm(rods, rods->head.origin, from.place);
        point->goal_move = in_cm(rods, from.place, to.place);
        point->move = (vvec3){0};
        point->arc = arc;
        if (i + 1 == rods->count) {
            break;
        }
        walk(rods, &from, gather_points(rods, P_before, i + 1));
        walk(rods, &to, gather_points(rods, sim->hair.P, i + 1));
        arc += to.length;
        point->length = from.length;
        point->length_change = (to.length - from.length) * share;
        point->rest = from.joint;
        point->rest_change = vquat_scale(vquat_sub(to.joint, from.joint), share);
        rods->reshaped |= vint_any((point->length_change != 0) | (point->rest_change.x != 0) |
                                   (point->rest_change.y != 0) | (point->rest_change.z != 0) |
                                   (point->rest_change.w != 0));
        if (i + 1 < rods->held) {
            rods->clamp_from = from.frame;
            rods->clamp_to = to.frame;
            point->motion.frame = to.frame;
            point->length = to.length;
        }
    }
    rods->head.guide = guide;
}

void load_rod(rod *rods) {
    const simulation *sim = rods->sim;
    for (size_t lane = 0; lane < LANES; lane++) {
        rods->first_point[lane] = (size_t)sim->hair.offsets[strand_in(rods, lane)];
    }
    vquat skin = root_frames(rods, &sim->hair);
    vquat guide;
    if (sim->heads_before) {
        load_fields(&rods->head, sizeof rods->head, &sim->heads_before[rods->block_index],
                    rods->first_lane);
        const stored_motion *stored = &sim->motion_before[rods->block->first_row];
        for (size_t i = 0; i < rods->count; i++) {
            load_fields(&rods->points[i].motion, sizeof(rod_motion), &stored[i], rods->first_lane);
        }
        vquat on_skin = vquat_relative(root_frames(rods, &sim->hair_before), rods->head.guide);
        guide = guide_frame(rods, sim->hair.P, vquat_mul(skin, on_skin));
    } else {
        guide = guide_frame(rods, sim->hair.P, skin);
        rods->head = (rod_head){.guide = guide, .first_guide = guide};
        memset(rods->points, 0, rods->count * sizeof *rods->points);
        restart(rods, vint_all(-1));
    }
    if (sim->teleported) {
        carry_along(rods, guide);
    }
    load_rest_shape(rods, sim->teleported ? sim->hair.P : sim->hair_before.P, guide);
    rods->base = in_cm(rods, vvec3_all(sim->space.origin), rods->head.origin);
}

static size_t strands_in(const rod *rods) {
    size_t count = (size_t)rods->block->strand_count;
    count = count > rods->first_lane ? count - rods->first_lane : 0;
    return count < LANES ? count : LANES;
}

/* Settings far beyond what the substeps can follow must not fill the shot with NaN. */
static void restart_lost_strands(rod *rods) {
    vfloat size = {0};
    for (size_t i = 0; i < rods->count; i++) {
        const rod_motion *motion = &rods->points[i].motion;
        size += vvec3_dot(motion->position, motion->position) +
                vvec3_dot(motion->velocity, motion->velocity);
    }
    vint lost = ~(size < LOST * LOST);
    if (vint_any(lost)) {
        restart(rods, lost);
        uint32_t real = (1u << strands_in(rods)) - 1;
        atomic_fetch_add(rods->sim->restarted, __builtin_popcount(vint_bits(lost) & real));
    }
}

/* Held points keep their own motion up to date, for the day that they are let go. */
static void update_held_points(rod *rods) {
    vfloat fps = vfloat_all((float)rods->sim->call->scene->fps);
    for (size_t i = 0; i < rods->held; i++) {
        rod_motion *motion = &rods->points[i].motion;
        motion->velocity = vvec3_scale(rods->points[i].goal_move, fps);
        motion->earlier_velocity = motion->velocity;
        motion->trend = motion->velocity;
        if (i + 1 < rods->held) {
            motion->earlier_frame = motion->frame;
        }
    }
}

/* A whole quad overlaps the next point, which is written later. The tip has none to overlap. */
LANE_INLINE void store_points(const rod *rods, size_t i, size_t strands, vvec3 place,
                              vvec3 velocity, vfloat strain) {
    hair_result result = rods->sim->result;
    if (strands == LANES && i + 1 < rods->count) {
        slot_offsets offsets;
        EACH_LANE
        for (size_t lane = 0; lane < LANES; lane++) {
            offsets.at[lane] = 3 * rods->first_point[lane];
            result.strain[rods->first_point[lane] + i] = strain[lane];
        }
        scatter_quads(&result.P[i].x, offsets.at, (vfloat[]){place.x, place.y, place.z, strain});
        scatter_quads(&result.velocity[i].x, offsets.at,
                      (vfloat[]){velocity.x, velocity.y, velocity.z, strain});
        return;
    }
    for (size_t lane = 0; lane < strands; lane++) {
        size_t index = rods->first_point[lane] + i;
        result.P[index] = vvec3_lane(&place, lane);
        result.velocity[index] = vvec3_lane(&velocity, lane);
        result.strain[index] = strain[lane];
    }
}

static void store_results(const rod *rods) {
    const simulation *sim = rods->sim;
    size_t strands = strands_in(rods);
    for (size_t i = 0; i < rods->count; i++) {
        const rod_point *point = &rods->points[i];
        vvec3 place = vvec3_add(rods->head.origin,
                                in_scene(rods, vvec3_add(point->motion.position, point->move)));
        vvec3 velocity = in_scene(rods, point->motion.velocity);
        vfloat strain = {0};
        if (i > 0) {
            vfloat rest = point[-1].length + point[-1].preload;
            vvec3 segment = segment_at_end(point - 1);
            strain = vfloat_where(rest > LEAST_LENGTH, (vvec3_length(segment) - rest) / rest);
        }
        if (vint_any(point->inverse_mass == 0)) {
            const vec3 *goals = sim->script.goals ? sim->script.goals : sim->hair.P;
            place = vvec3_select(point->inverse_mass == 0, gather_points(rods, goals, i), place);
        }
        store_points(rods, i, strands, place, velocity, strain);
    }
    for (size_t lane = 0; lane < strands; lane++) {
        sim->result.released[strand_in(rods, lane)] = (rods->let_go[lane] | rods->loose[lane]) != 0;
    }
}

void store_rod(rod *rods) {
    const simulation *sim = rods->sim;
    update_held_points(rods);
    restart_lost_strands(rods);
    find_shown_points(rods);
    store_results(rods);

    vvec3 origin = vvec3_add(rods->head.origin, in_scene(rods, rods->points->motion.position));
    vvec3 shift = in_cm(rods, rods->head.origin, origin);
    rods->head.origin = origin;
    store_fields(&rods->head, sizeof rods->head, &sim->heads[rods->block_index], rods->first_lane);
    stored_motion *stored = &sim->motion[rods->block->first_row];
    for (size_t i = 0; i < rods->count; i++) {
        rod_motion *motion = &rods->points[i].motion;
        motion->position = vvec3_sub(motion->position, shift);
        motion->trend = sim->settings.solver.direct ? motion->trend : motion->velocity;
        store_fields(motion, sizeof *motion, &stored[i], rods->first_lane);
    }
}
