/* The forces of contact. In a solve a contact is a stiff spring on its point, which is slack where
 * the point already is, unless that is above its standoff. So it acts as a damper, and takes energy
 * out even when it should not have been chosen. Friction is viscous, with the coefficient that
 * gives Coulomb's force at the expected slip, so it can only take energy out too. */
#include "touches.h"

/* In masses of the point. A stiffer spring would lose its force to rounding. */
#define CONTACT_SPRING 2000.0f
/* The least for a point that has yet to land, and the most that it may pull, in expected pushes. */
#define LANDING_SPRING 30.0f
#define MOST_PULL 3.0f
/* In cm. */
#define SUNKEN 0.01f
/* In weights of a point: the most that pushes it out of a solid. */
#define EASING_LOAD 60.0f
/* In cm a substep: the slip of a point that friction holds. */
#define LEAST_SLIP 3e-6f
/* A point slides freely once its slip is this share of what friction takes in a substep. */
#define SLIDING_SHARE 0.05f

/* A contact, and what is expected of it in this substep. */
typedef struct meeting {
    vvec3 normal, surface_move;
    vvec3 move, last_move; /* expected, and in the substep before */
    vfloat depth;          /* below the standoff, after `move` */
    vfloat weight;         /* with which it presses when it has only been laid down, or 0 */
    vint near, loose;
} meeting;

static float squared_step(const rod *rods) {
    return rods->sim->settings.solver.step * rods->sim->settings.solver.step;
}

static float easing_push(const rod *rods) {
    return EASING_LOAD * STANDARD_GRAVITY * squared_step(rods);
}

/* While a point sticks, its slip is the force over the stiffness, and dividing the grip by that
 * slip is reweighted least squares. The power of the overload speeds up its breaking away. */
LANE_INLINE vfloat friction_stiffness(const meeting *met, vvec3 last_push, vfloat grip) {
    vfloat slip = vvec3_length(across(met->normal, vvec3_sub(met->move, met->surface_move)));
    vfloat last_slip =
        vvec3_length(across(met->normal, vvec3_sub(met->last_move, met->surface_move)));
    vvec3 rub = across(met->normal, last_push);
    vfloat overload = vfloat_clamp(vvec3_dot(rub, rub) / (grip * grip), 1, 4);
    slip = vfloat_select(slip > SLIDING_SHARE * grip, slip, last_slip * overload * overload);
    return grip / vfloat_max(slip, vfloat_all(LEAST_SLIP));
}

/* A spring whose point starts above the surface can pull. At full stiffness, neighbouring ones
 * would bend a fine strand to fit each facet, and that energy would keep it thrashing. */
LANE_INLINE vfloat stiffness_above(vfloat gap, vfloat expected_push, vfloat least) {
    vfloat limited =
        vfloat_min(vfloat_max(MOST_PULL * expected_push / gap, least), vfloat_all(CONTACT_SPRING));
    return vfloat_select(gap > 0, limited, vfloat_all(CONTACT_SPRING));
}

/* A contact is pressed while its last force, and the one that would stop its approach, push. */
LANE_INLINE void choose_spring(const rod *rods, const meeting *met, vint lanes,
                               rod_spring *spring) {
    vvec3 last_push = vvec3_scale(spring->force, vfloat_all(squared_step(rods)));
    vfloat pressure = vvec3_dot(met->normal, last_push);
    pressure = vfloat_select(pressure == 0, met->weight, pressure);
    vint pressed = met->near & (pressure + met->depth > 0);
    pressure = vfloat_where(pressed & (pressure > 0), pressure);
    vint loose = met->loose | rods->unpinned;
    vfloat softened = vfloat_clamp(easing_push(rods) / vfloat_max(met->depth, vfloat_all(1e-9f)),
                                   1e-3f, CONTACT_SPRING);
    vfloat rise = vvec3_dot(met->normal, vvec3_sub(met->move, met->surface_move)) + met->depth;
    vfloat push = pressure + vfloat_max(met->depth, (vfloat){0});
    /* One that has pushed, and still let its point sink, is no lever. */
    vint too_soft = (pressure > 0) & (met->depth > SUNKEN);
    vfloat least = vfloat_select(too_soft, vfloat_all(CONTACT_SPRING), vfloat_all(LANDING_SPRING));
    vfloat normal = vfloat_select(loose, softened, stiffness_above(-rise, push, least));
    vfloat grip = vfloat_where(~loose, pressure * rods->sim->settings.meshes.friction);
    vfloat friction = vfloat_min(friction_stiffness(met, last_push, grip), normal);
    spring->normal = vfloat_select(lanes, vfloat_where(pressed, normal), spring->normal);
    spring->friction = vfloat_where(pressed, friction);
    spring->pressure = vfloat_select(lanes, pressure, spring->pressure);
    spring->rest = vvec3_add_scaled(met->surface_move, met->normal, rise);
}

LANE_INLINE vsym3 stiffness_of(const rod_spring *spring, vvec3 normal) {
    vvec3 stiffer = vvec3_scale(normal, spring->normal - spring->friction);
    return vsym3_add_diagonal(vsym3_of(vmat3_outer(normal, stiffer)), spring->friction);
}

LANE_INLINE void add_spring(const rod_spring *spring, vvec3 normal, vfloat mass, vint lanes,
                            summed_springs *sum) {
    vint pressed = lanes & (spring->normal > 0);
    vsym3 stiffness = vsym3_scale(stiffness_of(spring, normal), mass);
    vvec3 load = vsym3_apply(stiffness, spring->rest);
    if (vint_any(sum->pressed)) {
        stiffness = vsym3_select(
            pressed, vsym3_select(sum->pressed, vsym3_add(stiffness, sum->stiffness), stiffness),
            sum->stiffness);
        load = vvec3_select(pressed, vvec3_select(sum->pressed, vvec3_add(load, sum->load), load),
                            sum->load);
    }
    *sum = (summed_springs){sum->pressed | pressed, stiffness, load};
}

/* Lifts a spring where it is not near, and returns whether any lane is. */
LANE_INLINE bool is_in_reach(vint near, vint lanes, rod_spring *spring) {
    spring->normal = vfloat_where(near | ~lanes, spring->normal);
    spring->pressure = vfloat_where(near | ~lanes, spring->pressure);
    return vint_any(near & lanes);
}

LANE_INLINE vvec3 last_move_of(const rod *rods, const rod_point *point) {
    const solver_settings *solver = &rods->sim->settings.solver;
    return vvec3_scale(solver->direct ? point->motion.trend : point->motion.earlier_velocity,
                       vfloat_all(solver->h));
}

LANE_INLINE vfloat weight_on(vvec3 normal, const rod_point *point) {
    vvec3 velocity = point->motion.earlier_velocity;
    return vfloat_where(vvec3_dot(velocity, velocity) == 0, -vvec3_dot(normal, point->fall));
}

/* A point keeps its radius from the wall too. It regains it when the wall is its nearest surface.
 */
LANE_INLINE vfloat depth_in_wall(const rod_touch *touch, vvec3 move) {
    return vfloat_min(wall_height_after(touch, touch->surface_move), touch->standoff) -
           wall_height_after(touch, move);
}

/* A search may swap a plane and its wall, so their force is kept as one, and split when needed. */
static void choose_wall_spring(const rod *rods, size_t i, rod_touch *touch, vint lanes) {
    const rod_point *point = &rods->points[i];
    vvec3 normal = touch->wall_normal;
    vvec3 beside = across(touch->normal, normal);
    vfloat push = vvec3_dot(touch->spring.force, beside) / vvec3_dot(beside, beside);
    vint parallel = vvec3_dot(beside, beside) < 0.01f;
    push = vfloat_select(parallel, vfloat_max(vvec3_dot(touch->spring.force, normal), (vfloat){0}),
                         push);
    touch->wall_spring.force = vvec3_scale(normal, push);
    touch->spring.force = vvec3_select(
        lanes, vvec3_sub(touch->spring.force, touch->wall_spring.force), touch->spring.force);
    meeting met = {normal,
                   touch->surface_move,
                   point->solved,
                   last_move_of(rods, point),
                   depth_in_wall(touch, point->solved),
                   .near = lanes};
    choose_spring(rods, &met, lanes, &touch->wall_spring);
    add_spring(&touch->wall_spring, normal, point->mass, lanes, &rods->stages[i].on_point);
}

static void choose_point_springs(rod *rods, rod_touch *touches, vint lanes) {
    for (size_t i = rods->held; i < rods->count; i++) {
        const rod_point *point = &rods->points[i];
        rod_touch *touch = &touches[i];
        if (vint_any(touch->in_crease & lanes)) {
            choose_wall_spring(rods, i, touch, touch->in_crease & lanes);
        }
        if (is_in_reach(touch->near, lanes, &touch->spring)) {
            meeting met = {touch->normal,
                           touch->surface_move,
                           point->solved,
                           last_move_of(rods, point),
                           depth_after(touch, point->solved),
                           rods->sim->settings.solver.direct ? weight_on(touch->normal, point)
                                                             : touch->spring.pressure,
                           touch->near,
                           is_loose(touch)};
            choose_spring(rods, &met, lanes, &touch->spring);
            add_spring(&touch->spring, touch->normal, point->mass, lanes,
                       &rods->stages[i].on_point);
        }
    }
}

/* The springs of a span's colliders all act where the last one does. */
static void choose_span_springs(rod *rods, rod_span *spans, vint lanes) {
    for (size_t j = first_free_segment(rods); j + 1 < rods->count; j++) {
        const rod_point *point = &rods->points[j];
        rod_span *span = &spans[j];
        rod_stage *stage = &rods->stages[j];
        if (is_in_reach(span->near, lanes, &span->spring)) {
            meeting met = {
                span->normal,
                span->surface_move,
                vvec3_lerp(point->solved, point[1].solved, span->along),
                vvec3_lerp(last_move_of(rods, point), last_move_of(rods, point + 1), span->along),
                span->standoff - span_height(span, point->solved, point[1].solved),
                weight_on(span->normal, point + 1),
                .near = span->near};
            choose_spring(rods, &met, lanes, &span->spring);
            add_spring(&span->spring, span->normal, point[1].mass, lanes, &stage->on_span);
            stage->along = vfloat_select(span->spring.normal > 0, span->along, stage->along);
        }
    }
}

void choose_springs(rod *rods, vint lanes) {
    for (size_t i = first_free_segment(rods); i < rods->count; i++) {
        rods->stages[i].on_point.pressed = rods->stages[i].on_span.pressed = (vint){0};
    }
    for (size_t k = 0; k < rods->obstacle_count; k++) {
        choose_point_springs(rods, touches_with(rods, k), lanes);
        if (rods->spans) {
            choose_span_springs(rods, spans_with(rods, k), lanes);
        }
    }
}

/* What a strand's contacts did in a solve. */
typedef struct contact_work {
    vfloat work;
    vint pulled;
} contact_work;

LANE_INLINE void measure_force(const rod *rods, const meeting *met, vfloat mass, vint lanes,
                               rod_spring *spring, contact_work *sum) {
    vint pressed = lanes & (spring->normal > 0);
    vvec3 push = vvec3_where(pressed, vsym3_apply(stiffness_of(spring, met->normal),
                                                  vvec3_sub(spring->rest, met->move)));
    spring->force =
        vvec3_select(lanes, vvec3_scale(push, vfloat_all(1 / squared_step(rods))), spring->force);
    sum->work +=
        vfloat_where(pressed, mass * vvec3_dot(push, vvec3_sub(met->move, met->surface_move)));
    sum->pulled |= vvec3_dot(push, met->normal) < 0;
}

/* Clears the force unless some lane is pressed. */
LANE_INLINE bool is_pressed(rod_spring *spring, vint lanes) {
    spring->force = vvec3_where(~lanes, spring->force);
    return vint_any(lanes & (spring->normal > 0));
}

vint measure_forces(rod *rods, vint lanes) {
    contact_work sum = {0};
    for (size_t k = 0; k < rods->obstacle_count; k++) {
        for (size_t i = rods->held; i < rods->count; i++) {
            rod_touch *touch = &touches_with(rods, k)[i];
            const rod_point *point = &rods->points[i];
            if (is_pressed(&touch->spring, lanes)) {
                meeting met = {touch->normal, touch->surface_move, .move = point->solved};
                measure_force(rods, &met, point->mass, lanes, &touch->spring, &sum);
            }
            vint creased = lanes & touch->in_crease;
            if (vint_any(creased)) {
                meeting met = {touch->wall_normal, touch->surface_move, .move = point->solved};
                measure_force(rods, &met, point->mass, creased, &touch->wall_spring, &sum);
                touch->spring.force =
                    vvec3_select(creased, vvec3_add(touch->spring.force, touch->wall_spring.force),
                                 touch->spring.force);
            }
        }
        for (size_t j = first_free_segment(rods); rods->spans && j + 1 < rods->count; j++) {
            rod_span *span = &spans_with(rods, k)[j];
            const rod_point *point = &rods->points[j];
            if (is_pressed(&span->spring, lanes)) {
                meeting met = {span->normal, span->surface_move,
                               .move = vvec3_lerp(point->solved, point[1].solved, span->along)};
                measure_force(rods, &met, point[1].mass, lanes, &span->spring, &sum);
            }
        }
    }
    return sum.pulled & (sum.work > 0);
}

/* Friction takes from the slip up to the push times the coefficient: Coulomb's law at any step. */
LANE_INLINE void press_point(const rod *rods, rod_point *point, rod_touch *touch) {
    vfloat depth = depth_after(touch, point->move);
    depth = vfloat_select(is_loose(touch), vfloat_min(depth, vfloat_all(easing_push(rods))), depth);
    vint pressed = touch->near & (depth > 0);
    vvec3 slip = across(touch->normal, vvec3_sub(point->move, touch->surface_move));
    vfloat grip = vfloat_where(~is_loose(touch), rods->sim->settings.meshes.friction * depth);
    vfloat held = vfloat_clamp(grip / vvec3_length(slip), 0, 1);
    vvec3 push = vvec3_sub_scaled(vvec3_scale(touch->normal, depth), slip, held);
    point->move = vvec3_select(pressed, vvec3_add(point->move, push), point->move);
    touch->spring.pressure = vfloat_where(pressed, depth);
    touch->spring.rest = vvec3_where(pressed, push);
}

vint press_points(rod *rods) {
    vint unsolved = {0};
    for (size_t k = 0; k < rods->obstacle_count; k++) {
        for (size_t i = rods->held; i < rods->count; i++) {
            rod_touch *touch = &touches_with(rods, k)[i];
            touch->spring.pressure = (vfloat){0};
            if (vint_any(touch->near)) {
                press_point(rods, &rods->points[i], touch);
            }
            if (vint_any(touch->in_crease)) {
                unsolved |= touch->in_crease & (depth_in_wall(touch, rods->points[i].move) > 0);
            }
        }
    }
    return unsolved;
}

void keep_pressing(rod *rods, vint lanes) {
    vfloat scale = vfloat_all(1 / squared_step(rods));
    for (size_t k = 0; k < rods->obstacle_count; k++) {
        for (size_t i = rods->held; i < rods->count; i++) {
            rod_touch *touch = &touches_with(rods, k)[i];
            rod_spring *spring = &touch->spring;
            vvec3 force = vvec3_where(touch->near, vvec3_scale(spring->rest, scale));
            spring->force = vvec3_select(lanes, force, spring->force);
            /* Elsewhere the only collider has left the point where its proxy is. */
            vint pushed = rods->obstacle_count > 1 ? lanes : lanes & touch->near;
            if (vint_any(pushed)) {
                follow_move(rods, k, i, rods->points[i].move, pushed);
            }
        }
    }
}
