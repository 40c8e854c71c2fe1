#include "probe.h"

#include "../mesh/wall.h"
#include "surface.h"

/* In cm. A longer sight makes searches rarer, and each one dearer. */
#define SIGHT 2.0f
/* In cm, and the share of a gap that is given up so that a slightly bumpy mesh shelters too. */
#define WIDEST_SHELTER 100.0f
#define SHELTER_SLACK 0.1f
#define LEAST_SHELTERED_SUBSTEPS 3
#define MAX_STRIDES 32
/* In reaches: how far a plane is trusted in a crease, and how that grows with each search after. */
#define CREASE_SHARE 0.125f
#define TRUST_GROWTH 1.5f
/* The sine of its angle. */
#define NARROWEST_CREASE 0.15f
/* A stride along the surface, in reaches. */
#define SLIDING_STRIDE 3
/* A plane goes stale as the mesh turns and deforms, by about this share of its uneven motion. */
#define PLANE_WEAR 0.03f

/* Where and when points search. */
typedef struct search_site {
    vvec3 place;
    vfloat time;
    vfloat travel; /* at least how far the point has come since its last search */
    vint lanes;
} search_site;

LANE_INLINE vfloat at_least_zero(vfloat value) {
    return vfloat_max(value, (vfloat){0});
}

LANE_INLINE vfloat at_most_zero(vfloat value) {
    return vfloat_min(value, (vfloat){0});
}

LANE_INLINE vfloat sight_of(const prober *with, vfloat travel) {
    return with->settings->radius + max_float(SIGHT, 2 * with->settings->reach) + travel;
}

/* The shortest way to the place from the box around the whole mesh. */
LANE_INLINE vvec3 way_from_box(const collider *mesh, const search_site *at) {
    vvec3 low = vvec3_lerp(vvec3_all(mesh->box_from.low), vvec3_all(mesh->box_to.low), at->time);
    vvec3 high = vvec3_lerp(vvec3_all(mesh->box_from.high), vvec3_all(mesh->box_to.high), at->time);
    return vvec3_sub(at->place, vvec3_min(vvec3_max(at->place, low), high));
}

LANE_INLINE void assume_clear(const prober *with, vint lanes, vfloat distance, rod_touch *probes) {
    const collider *mesh = with->mesh;
    vvec3 surface_move = vvec3_all(vec3_scale(mesh->mean_motion, with->substep_share));
    vfloat shrink = vfloat_all(mesh->spread * with->substep_share);
    probes->distance = vfloat_select(lanes, distance, probes->distance);
    probes->surface_move = vvec3_select(lanes, surface_move, probes->surface_move);
    probes->room = vfloat_select(lanes, distance - probes->radius, probes->room);
    probes->shrink = vfloat_select(lanes, shrink, probes->shrink);
    probes->standoff = vfloat_select(lanes, probes->radius, probes->standoff);
    probes->floor = vfloat_select(lanes, floor_for(probes->radius), probes->floor);
    probes->normal = vvec3_where(~lanes, probes->normal);
    probes->drift = vvec3_where(~lanes, probes->drift);
    probes->side = vfloat_where(~lanes, probes->side);
    probes->shelter = vfloat_where(~lanes, probes->shelter);
    probes->trusted = vfloat_where(~lanes, probes->trusted);
    probes->near &= ~lanes;
    probes->in_crease &= ~lanes;
}

/* Lets a point that is `gap` off the surface go on unwatched, if the mesh curves away. */
LANE_INLINE void seek_shelter(const prober *with, const search_site *at, vfloat gap,
                              rod_touch *probes) {
    float reach = with->settings->reach;
    vfloat room = gap * (1 - SHELTER_SLACK);
    vfloat depth = probes->distance - gap + room;
    vint too_near = (gap < SHELTERED_GAP * reach) |
                    (room < LEAST_SHELTERED_SUBSTEPS * with->mesh->spread * with->substep_share);
    vfloat open = {0};
    for (uint32_t lanes = vint_bits(at->lanes & ~too_near); lanes; lanes &= lanes - 1) {
        size_t lane = (size_t)__builtin_ctz(lanes);
        bvh_half_ball wanted = {vvec3_lane(&at->place, lane), vvec3_lane(&probes->normal, lane),
                                depth[lane], 2 * probes->distance[lane] + 2 * reach,
                                WIDEST_SHELTER};
        open[lane] = open_radius(with->mesh, at->time[lane], wanted);
    }
    probes->near &= ~(open > 0);
    probes->room = vfloat_select(open > 0, room, probes->room);
    probes->shelter = vfloat_where(open > 0, open - depth);
}

/* The height at which the proxy is stopped. */
LANE_INLINE vfloat stop_height(const rod_touch *probes) {
    return vfloat_select(probes->floor > -INFINITY, vfloat_max(probes->standoff, probes->floor),
                         vfloat_all(-INFINITY));
}

LANE_INLINE vfloat side_number(const surface_points *found) {
    return found->side * (vfloat_from_ints(found->part) + 1);
}

/* Whether the point has passed the sheet that it is now nearest to. Faces of one part agree on
 * their front, so it tells; but sheets may lie in layers, or meet the other way round, and the
 * way that the point came has to agree. Without a `drift`, that way is not known. */
LANE_INLINE vint has_slipped_through(const rod_touch *probes, const surface_points *found,
                                     vfloat travel) {
    vint cannot_have = (probes->side == 0) | (found->side == 0) |
                       (found->distance > 2 * travel - at_most_zero(probes->distance));
    vint came_across = vvec3_dot(probes->drift, found->away) > found->distance;
    vint on_same_part =
        (probes->side != side_number(found)) &
        (came_across | (probes->distance < 0) | (vvec3_dot(probes->drift, probes->drift) == 0));
    return ~cannot_have & vint_select(vfloat_abs(probes->side) != vfloat_abs(side_number(found)),
                                      came_across & (probes->distance >= 0), on_same_part);
}

/* Whether the nearest surface has turned, and rises in front of the plane that was followed. */
LANE_INLINE vint turns_inwards(const rod_touch *probes, const surface_points *found, vfloat sign) {
    vfloat cosine = vvec3_dot(probes->normal, found->away);
    vfloat rise =
        probes->distance + vvec3_dot(probes->normal, probes->drift) - found->distance * cosine;
    return (sign * cosine < FLATTEST_CREASE) & (rise > ON_SURFACE);
}

/* The plane may hide a wall: where the surface has just turned inwards, or another part stands on
 * it. Most searches are of neither kind, and are spared the cost. */
LANE_INLINE void look_for_wall(const prober *with, const search_site *at, vint turned,
                               rod_touch *probes) {
    vint likely = with->mesh->has_several_parts ? vint_all(-1) : turned | probes->in_crease;
    vint wanted = at->lanes & probes->near & (probes->floor > -INFINITY) & likely;
    vfloat sight = at_least_zero(probes->radius) + SLIDING_STRIDE * with->settings->reach;
    probes->wall_normal = (vvec3){0};
    for (uint32_t lanes = vint_bits(wanted); lanes; lanes &= lanes - 1) {
        size_t lane = (size_t)__builtin_ctz(lanes);
        wall found =
            find_wall(with->mesh, vvec3_lane(&at->place, lane), at->time[lane],
                      vvec3_lane(&probes->normal, lane), probes->distance[lane], sight[lane]);
        vvec3_set_lane(&probes->wall_normal, lane, found.normal);
        probes->wall_distance[lane] = found.distance;
    }
    probes->in_crease = vvec3_dot(probes->wall_normal, probes->wall_normal) > 0;
}

/* A point that has slipped through a sheet still belongs where it was. Returns the lanes whose
 * surface has turned inwards. */
LANE_INLINE vint take_plane(const surface_points *found, vfloat travel, rod_touch *probes) {
    vint behind =
        vint_select(found->solid, found->side < 0, has_slipped_through(probes, found, travel));
    vfloat sign = vfloat_select(behind, vfloat_all(-1), vfloat_all(1));
    vint turned = probes->near & turns_inwards(probes, found, sign);
    probes->normal = vvec3_scale(found->away, sign);
    probes->distance = found->distance * sign;
    probes->side = vfloat_where(~found->solid, side_number(found) * sign);
    probes->drift = (vvec3){0};
    /* A point that lies deeper than it can have gone was overrun, and is loose. */
    probes->floor = vfloat_select(probes->distance + travel < at_most_zero(probes->floor),
                                  vfloat_all(-INFINITY), probes->floor);
    probes->standoff = vfloat_min(probes->standoff, probes->distance + travel);
    return turned;
}

LANE_INLINE void meet_surface(const prober *with, const search_site *at,
                              const surface_points *found, rod_touch *probes) {
    const collider *mesh = with->mesh;
    vint turned = take_plane(found, at->travel, probes);
    vfloat gap = probes->distance - at_least_zero(probes->radius);
    vfloat reach = vfloat_all(with->settings->reach);
    vfloat trusted =
        vfloat_select(probes->near, vfloat_min(probes->trusted * TRUST_GROWTH, reach), reach);
    probes->near = gap < reach;
    /* A surface that the plane did not foresee makes a crease with it, where neither holds far. */
    vint creased = (probes->floor > -INFINITY) &
                   (probes->distance < stop_height(probes) - CREASE_SHARE * reach / 4);
    probes->trusted = vfloat_select(creased, CREASE_SHARE * reach, trusted);
    probes->room = vfloat_max(gap, probes->trusted);
    seek_shelter(with, at, gap, probes);
    look_for_wall(with, at, turned | creased, probes);
    probes->room = vfloat_select(probes->in_crease, reach, probes->room);
    probes->trusted = vfloat_select(probes->in_crease, reach, probes->trusted);
    probes->shrink = mesh->spread * with->substep_share *
                     vfloat_select(probes->near, vfloat_all(PLANE_WEAR), vfloat_all(1));
    probes->surface_move =
        vvec3_scale(vvec3_select(probes->near, found->motion, vvec3_all(mesh->mean_motion)),
                    vfloat_all(with->substep_share));
}

/* Leaves junk in the other lanes. */
static void search(const prober *with, const search_site *at, rod_touch *probes) {
    /* All of the mesh lies behind a plane that touches its box. */
    vvec3 way = way_from_box(with->mesh, at);
    vfloat from_box = vvec3_length(way);
    vint beyond = from_box > with->settings->radius + SIGHT / 2 + at->travel + with->mesh->spread;
    vfloat sight = sight_of(with, at->travel);
    surface_query query = {at->place, at->time,
                           vfloat_select(probes->distance < 0, vfloat_all(INFINITY), sight),
                           at->lanes & ~beyond};
    surface_points found;
    vint met = nearest_surface(with->mesh, &query, &found);
    if (vint_any(met)) {
        meet_surface(with, &(search_site){at->place, at->time, at->travel, met}, &found, probes);
    }
    assume_clear(with, ~met, vfloat_select(beyond, from_box, sight), probes);
    probes->normal = vvec3_select(beyond, vvec3_scale(way, 1 / from_box), probes->normal);
    probes->shelter = vfloat_select(beyond, vfloat_all(WIDEST_SHELTER), probes->shelter);
}

LANE_INLINE search_site site_of(const probe_batch *batch, float time, float travel) {
    return (search_site){batch->place, vfloat_all(time), vfloat_all(travel),
                         lane_numbers() < (int32_t)batch->count};
}

static void send_home(const probe_batch *batch, uint32_t lanes) {
    for (; lanes; lanes &= lanes - 1) {
        size_t lane = (size_t)__builtin_ctz(lanes);
        copy_probe(batch->homes[lane], batch->home_lanes[lane], &batch->probes, lane);
    }
}

void start_probes(const prober *with, float time, probe_batch *batch) {
    if (batch->count == 0) {
        return;
    }
    rod_touch *probes = &batch->probes;
    vint is_new = probes->distance == -INFINITY;
    probes->standoff = vfloat_select(is_new, probes->radius, probes->standoff);
    probes->floor = vfloat_select(is_new, floor_for(probes->radius), probes->floor);
    search_site at = site_of(batch, time, with->settings->reach);
    search(with, &at, probes);
    probes->standoff = vfloat_min(
        probes->standoff, probes->distance + vfloat_where(~is_new, vfloat_all(LEAST_HEIGHT)));
    probes->floor = vfloat_select(is_new & (probes->distance < at_most_zero(probes->floor)),
                                  vfloat_all(-INFINITY), probes->floor);
    send_home(batch, vint_bits(at.lanes));
    batch->count = 0;
}

vfloat held_distance(const prober *with, vvec3 place, vfloat earlier, vfloat travel) {
    vfloat sight = sight_of(with, travel + with->mesh->spread);
    surface_query query = {place, (vfloat){0},
                           vfloat_select(earlier < 0, vfloat_all(INFINITY), sight), vint_all(-1)};
    surface_points found;
    vint met = nearest_surface(with->mesh, &query, &found);
    vint inside = found.solid & (found.side < 0);
    return vfloat_select(met, vfloat_select(inside, -found.distance, found.distance), sight);
}

LANE_INLINE vfloat plane_height(const rod_touch *probes, vvec3 relative) {
    return probes->distance + vvec3_dot(probes->normal, vvec3_add(probes->drift, relative));
}

/* In a narrow crease, a push along one wall's normal would go through the other. This one does as
 * much, but slides along that wall, unless the two are too near to parallel. */
LANE_INLINE vvec3 along_wall(vvec3 push, vvec3 normal, vvec3 other) {
    vfloat cosine = vvec3_dot(normal, other);
    vfloat squared_sine = 1 - cosine * cosine;
    vvec3 slid =
        vvec3_scale(vvec3_add_scaled(push, other, -vvec3_dot(push, other)), 1 / squared_sine);
    return vvec3_select((cosine >= 0) | (squared_sine < NARROWEST_CREASE * NARROWEST_CREASE), push,
                        slid);
}

/* The push that keeps the point in front of its plane, and its wall, after a further move. */
LANE_INLINE vvec3 plane_push(const rod_touch *probes, vvec3 relative) {
    vfloat stop = stop_height(probes);
    vvec3 push = vvec3_scale(probes->normal, at_least_zero(stop - plane_height(probes, relative)));
    if (!vint_any(probes->in_crease)) {
        return push;
    }
    vvec3 normal = probes->wall_normal;
    vfloat in_wall = probes->floor - probes->wall_distance -
                     vvec3_dot(normal, vvec3_add(vvec3_add(probes->drift, relative), push));
    vvec3 both = vvec3_add_scaled(push, normal, at_least_zero(in_wall));
    vfloat depth =
        vfloat_where(in_wall > 0, stop - plane_height(probes, vvec3_add(relative, both)));
    vvec3 further = vvec3_scale(probes->normal, at_least_zero(depth));
    return vvec3_select(probes->in_crease,
                        vvec3_add(both, along_wall(further, probes->normal, normal)), push);
}

void move_probes(const prober *with, float time, probe_batch *batch) {
    rod_touch *probes = &batch->probes;
    probes->side = (vfloat){0};
    probes->drift = (vvec3){0};
    search_site at = site_of(batch, time, SIGHT);
    search(with, &at, probes);
    probes->standoff = vfloat_min(probes->standoff, probes->distance);
    probes->drift = plane_push(probes, (vvec3){0});
    batch->place = vvec3_add(batch->place, probes->drift);
    send_home(batch, vint_bits(at.lanes));
    batch->count = 0;
}

/* The share of a further move that the next stride may cover, while its ball loses `wear`. */
LANE_INLINE vfloat stride_share(const prober *with, const rod_touch *probes, vvec3 relative,
                                vfloat wear) {
    vfloat slide = vvec3_length(vvec3_add(relative, plane_push(probes, relative)));
    vfloat to_ball = at_least_zero(probes->room + probes->shelter - vvec3_length(probes->drift));
    vfloat to_plane = at_least_zero(probes->room + vvec3_dot(probes->normal, probes->drift));
    vfloat descent = at_least_zero(-vvec3_dot(probes->normal, relative));
    vfloat share = vfloat_select(
        probes->near, SLIDING_STRIDE * with->settings->reach / slide,
        vfloat_min(to_plane / (descent + wear), to_ball / (vvec3_length(relative) + wear)));
    return vfloat_select(is_loose(probes), vfloat_all(INFINITY), share);
}

typedef struct walk {
    const prober *with;
    probe_batch *batch;
    float time, duration; /* the start, and how many substeps it takes: 1 or 0 */
    vint walking;
    vfloat left; /* of the move */
    vvec3 pushed;
} walk;

static void end_walks(walk *all, vint lanes) {
    const probe_batch *batch = all->batch;
    uint32_t ending = vint_bits(all->walking & lanes);
    all->walking &= ~lanes;
    send_home(batch, ending);
    for (; ending; ending &= ending - 1) {
        size_t lane = (size_t)__builtin_ctz(ending);
        vvec3 *offset = &batch->homes[lane]->offset;
        size_t home = batch->home_lanes[lane];
        vvec3_set_lane(offset, home,
                       vec3_add(vvec3_lane(offset, home), vvec3_lane(&all->pushed, lane)));
    }
}

/* Makes a `safe` share of what is left of the `relative` move, or the `least`, and searches. */
LANE_INLINE void take_stride(walk *all, vvec3 relative, vfloat safe, float least) {
    const prober *with = all->with;
    rod_touch *probes = &all->batch->probes;
    vfloat share = all->left * vfloat_clamp(safe, least, 1);
    /* A point that stays in its empty ball has crossed nothing, wherever it comes out. */
    vint watched = probes->near | ~(safe > least);
    probes->side = vfloat_where(watched, probes->side);
    relative = vvec3_scale(relative, share);
    vvec3 push = vvec3_where(watched, plane_push(probes, relative));
    probes->drift = vvec3_add(vvec3_add(probes->drift, relative), push);
    vfloat travel = vfloat_where(watched, vvec3_length(probes->drift));
    vint pressed = probes->near & (plane_height(probes, (vvec3){0}) <
                                   stop_height(probes) + CREASE_SHARE * with->settings->reach);
    vvec3 earlier = vvec3_where(pressed, probes->normal);
    all->left -= share;

    search_site at = {vvec3_add(vvec3_add_scaled(all->batch->place, all->batch->move, share), push),
                      all->time + (1 - all->left) * all->duration * with->substep_share,
                      travel + with->settings->reach, all->walking};
    search(with, &at, probes);
    probes->drift = along_wall(plane_push(probes, (vvec3){0}), probes->normal,
                               vvec3_where(~probes->in_crease, earlier));
    all->batch->place = vvec3_add(at.place, probes->drift);
    all->pushed = vvec3_add(all->pushed, vvec3_add(push, probes->drift));
}

void walk_probes(const prober *with, float time, bool moving, probe_batch *batch) {
    rod_touch *probes = &batch->probes;
    walk all = {with,
                batch,
                time,
                moving ? 1 : 0,
                lane_numbers() < (int32_t)batch->count,
                .left = vfloat_all(1)};
    for (int stride = 0; vint_any(all.walking); stride++) {
        vvec3 relative =
            vvec3_add_scaled(batch->move, probes->surface_move, vfloat_all(-all.duration));
        vvec3 rest = vvec3_scale(relative, all.left);
        vfloat wear = probes->shrink * all.left * all.duration;
        vfloat safe = stride_share(with, probes, rest, wear);
        if (stride > 0) {
            vint arrives = ~probes->near & (safe > 1);
            probes->room = vfloat_select(arrives, probes->room - wear, probes->room);
            probes->drift = vvec3_select(arrives, vvec3_add(probes->drift, rest), probes->drift);
            end_walks(&all, arrives);
        }
        if (vint_any(all.walking)) {
            take_stride(&all, relative, safe,
                        stride == 0 ? 0 : 1.0f / (float)(MAX_STRIDES - stride));
            end_walks(&all, stride + 1 < MAX_STRIDES ? ~(all.left > 0) : vint_all(-1));
        }
    }
    batch->count = 0;
}
