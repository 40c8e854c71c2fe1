#include "probe.h"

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

static float sight_of(const prober *with, float travel) {
    return with->settings->radius + max_float(SIGHT, 2 * with->settings->reach) + travel;
}

static void assume_clear(const prober *with, float distance, probe *point) {
    const collider *mesh = with->mesh;
    *point = (probe){.distance = distance,
                     .surface_move = vec3_scale(mesh->mean_motion, with->substep_share),
                     .room = distance - point->radius,
                     .shrink = mesh->spread * with->substep_share,
                     .radius = point->radius,
                     .standoff = point->radius,
                     .floor = min_float(point->radius, LEAST_HEIGHT)};
}

/* All of the mesh lies behind a plane that touches its box. */
static bool shelter_beyond_box(const prober *with, vec3 place, float time, float travel,
                               probe *point) {
    vec3 way = way_from_box(with->mesh, place, time);
    float distance = vec3_length(way);
    if (!(distance > with->settings->radius + SIGHT / 2 + travel + with->mesh->spread)) {
        return false;
    }
    assume_clear(with, distance, point);
    point->normal = vec3_scale(way, 1 / distance);
    point->shelter = WIDEST_SHELTER;
    return true;
}

/* Lets a point that is `gap` off the surface go on unwatched, if the mesh curves away. */
static void seek_shelter(const prober *with, vec3 place, float time, float gap, probe *point) {
    float reach = with->settings->reach;
    float room = gap * (1 - SHELTER_SLACK);
    if (gap < SHELTERED_GAP * reach ||
        room < LEAST_SHELTERED_SUBSTEPS * with->mesh->spread * with->substep_share) {
        return;
    }
    float depth = point->distance - gap + room;
    float open = open_radius(with->mesh, time,
                             (bvh_half_ball){place, point->normal, depth,
                                             2 * point->distance + 2 * reach, WIDEST_SHELTER});
    if (open > 0) {
        point->near = false;
        point->room = room;
        point->shelter = open - depth;
    }
}

/* The height at which the proxy is stopped. */
static float stop_height(const probe *point) {
    return point->floor > -INFINITY ? max_float(point->standoff, point->floor) : -INFINITY;
}

static float side_number(const surface_point *found) {
    return (float)found->side * ((float)found->part + 1);
}

/* Whether the point has passed the sheet that it is now nearest to. Faces of one part agree on
 * their front, so it tells; but sheets may lie in layers, or meet the other way round, and the
 * way that the point came has to agree. Without a `drift`, that way is not known. */
static bool has_slipped_through(const probe *point, const surface_point *found, float travel) {
    if (point->side == 0 || found->side == 0 ||
        found->distance > 2 * travel - min_float(point->distance, 0)) {
        return false;
    }
    bool came_across = vec3_dot(point->drift, found->away) > found->distance;
    if (fabsf(point->side) != fabsf(side_number(found))) {
        return came_across && point->distance >= 0;
    }
    return point->side != side_number(found) &&
           (came_across || point->distance < 0 || vec3_dot(point->drift, point->drift) == 0);
}

/* Whether the nearest surface has turned, and rises in front of the plane that was followed. */
static bool turns_inwards(const probe *point, const surface_point *found, float sign) {
    float cosine = vec3_dot(point->normal, found->away);
    float rise = point->distance + vec3_dot(point->normal, point->drift) - found->distance * cosine;
    return sign * cosine < FLATTEST_CREASE && rise > ON_SURFACE;
}

/* The plane may hide a wall: where the surface has just turned inwards, or another part stands on
 * it. Most searches are of neither kind, and are spared the cost. */
static void look_for_wall(const prober *with, vec3 place, float time, bool turned, probe *point) {
    bool wanted = point->near && point->floor > -INFINITY &&
                  (turned || point->in_crease || with->mesh->has_several_parts);
    float sight = max_float(point->radius, 0) + SLIDING_STRIDE * with->settings->reach;
    point->wall = wanted ? find_wall(with->mesh, place, time, point->normal, point->distance, sight)
                         : (wall){0};
    point->in_crease = vec3_dot(point->wall.normal, point->wall.normal) > 0;
}

/* `travel` bounds how far the point has come since the last search. One that has slipped through a
 * sheet still belongs where it was. */
static void search(prober *with, vec3 place, float time, float travel, probe *point) {
    const collider *mesh = with->mesh;
    if (shelter_beyond_box(with, place, time, travel, point)) {
        return;
    }
    float sight = point->distance < 0 ? INFINITY : sight_of(with, travel);
    surface_point found;
    if (!nearest_surface(mesh, place, time, sight, &with->hint, &found)) {
        assume_clear(with, sight_of(with, travel), point);
        return;
    }
    bool behind = found.solid ? found.side < 0 : has_slipped_through(point, &found, travel);
    float sign = behind ? -1 : 1;
    bool turned = point->near && turns_inwards(point, &found, sign);
    point->normal = vec3_scale(found.away, sign);
    point->distance = found.distance * sign;
    point->side = found.solid ? 0 : side_number(&found) * sign;
    point->drift = (vec3){0};
    /* A point that lies deeper than it can have gone was overrun, and is loose. */
    if (point->distance + travel < min_float(point->floor, 0)) {
        point->floor = -INFINITY;
    }
    point->standoff = min_float(point->standoff, point->distance + travel);

    float gap = point->distance - max_float(point->radius, 0);
    float reach = with->settings->reach;
    float trusted = point->near ? min_float(point->trusted * TRUST_GROWTH, reach) : reach;
    point->near = gap < reach;
    /* A surface that the plane did not foresee makes a crease with it, where neither holds far. */
    bool creased =
        point->floor > -INFINITY && point->distance < stop_height(point) - CREASE_SHARE * reach / 4;
    point->trusted = creased ? CREASE_SHARE * reach : trusted;
    point->room = max_float(gap, point->trusted);
    point->shelter = 0;
    seek_shelter(with, place, time, gap, point);
    look_for_wall(with, place, time, turned || creased, point);
    if (point->in_crease) {
        point->room = point->trusted = reach;
    }
    point->shrink = mesh->spread * with->substep_share * (point->near ? PLANE_WEAR : 1);
    point->surface_move =
        vec3_scale(point->near ? found.motion : mesh->mean_motion, with->substep_share);
}

void start_probe(prober *with, vec3 place, float time, probe *point) {
    bool is_new = point->distance == -INFINITY;
    if (is_new) {
        point->standoff = point->radius;
        point->floor = min_float(point->radius, LEAST_HEIGHT);
    }
    search(with, place, time, with->settings->reach, point);
    point->standoff = min_float(point->standoff, point->distance + (is_new ? 0 : LEAST_HEIGHT));
    if (is_new && point->distance < min_float(point->floor, 0)) {
        point->floor = -INFINITY;
    }
}

float held_distance(prober *with, vec3 place, float earlier, float travel) {
    float sight = sight_of(with, travel + with->mesh->spread);
    surface_point found;
    if (!nearest_surface(with->mesh, place, 0, earlier < 0 ? INFINITY : sight, &with->hint,
                         &found)) {
        return sight;
    }
    return found.solid && found.side < 0 ? -found.distance : found.distance;
}

static float plane_height(const probe *point, vec3 relative) {
    return point->distance + vec3_dot(point->normal, vec3_add(point->drift, relative));
}

/* In a narrow crease, a push along one wall's normal would go through the other. This one does as
 * much, but slides along that wall, unless the two are too near to parallel. */
static vec3 along_wall(vec3 push, vec3 normal, vec3 other) {
    float cosine = vec3_dot(normal, other);
    float squared_sine = 1 - cosine * cosine;
    if (cosine >= 0 || squared_sine < NARROWEST_CREASE * NARROWEST_CREASE) {
        return push;
    }
    return vec3_scale(vec3_add_scaled(push, other, -vec3_dot(push, other)), 1 / squared_sine);
}

/* The push that keeps the point in front of its plane, and its wall, after a further move. */
static vec3 plane_push(const probe *point, vec3 relative) {
    float stop = stop_height(point);
    float depth = stop - plane_height(point, relative);
    vec3 push = vec3_scale(point->normal, max_float(depth, 0));
    if (!point->in_crease) {
        return push;
    }
    vec3 normal = point->wall.normal;
    float in_wall = point->floor - point->wall.distance -
                    vec3_dot(normal, vec3_add(vec3_add(point->drift, relative), push));
    push = vec3_add_scaled(push, normal, max_float(in_wall, 0));
    depth = in_wall > 0 ? stop - plane_height(point, vec3_add(relative, push)) : 0;
    return vec3_add(
        push, along_wall(vec3_scale(point->normal, max_float(depth, 0)), point->normal, normal));
}

vec3 move_probe(prober *with, vec3 place, float time, probe *point) {
    point->side = 0;
    point->drift = (vec3){0};
    search(with, place, time, SIGHT, point);
    point->standoff = min_float(point->standoff, point->distance);
    point->drift = plane_push(point, (vec3){0});
    return vec3_add(place, point->drift);
}

/* The share of a further move that the next stride may cover, while its ball loses `wear`. */
static float stride_share(const prober *with, const probe *point, vec3 relative, float wear) {
    if (point->floor == -INFINITY) {
        return INFINITY;
    }
    if (point->near) {
        float slide = vec3_length(vec3_add(relative, plane_push(point, relative)));
        return SLIDING_STRIDE * with->settings->reach / slide;
    }
    float to_ball = max_float(point->room + point->shelter - vec3_length(point->drift), 0);
    float to_plane = max_float(point->room + vec3_dot(point->normal, point->drift), 0);
    float descent = max_float(-vec3_dot(point->normal, relative), 0);
    return min_float(to_plane / (descent + wear), to_ball / (vec3_length(relative) + wear));
}

vec3 walk_probe(prober *with, probe_walk walk, probe *point) {
    float duration = walk.moving ? 1 : 0;
    vec3 place = walk.place;
    vec3 pushed = {0};
    float left = 1;
    for (int stride = 0; stride < MAX_STRIDES && left > 0; stride++) {
        vec3 relative = vec3_add_scaled(walk.move, point->surface_move, -duration);
        float wear = point->shrink * left * duration;
        float safe = stride_share(with, point, vec3_scale(relative, left), wear);
        if (stride > 0 && !point->near && safe > 1) {
            point->room -= wear;
            point->drift = vec3_add_scaled(point->drift, relative, left);
            break;
        }
        float least = stride == 0 ? 0 : 1.0f / (float)(MAX_STRIDES - stride);
        float share = left * clamp_float(safe, least, 1);
        /* A point that stays in its empty ball has crossed nothing, wherever it comes out. */
        bool in_the_open = !point->near && safe > least;
        point->side = in_the_open ? 0 : point->side;
        relative = vec3_scale(relative, share);
        vec3 push = in_the_open ? (vec3){0} : plane_push(point, relative);
        point->drift = vec3_add(vec3_add(point->drift, relative), push);
        float travel = in_the_open ? 0 : vec3_length(point->drift);
        bool pressed = point->near && plane_height(point, (vec3){0}) <
                                          stop_height(point) + CREASE_SHARE * with->settings->reach;
        vec3 earlier = pressed ? point->normal : (vec3){0};
        place = vec3_add(vec3_add_scaled(place, walk.move, share), push);
        left -= share;

        float time = walk.time + (1 - left) * duration * with->substep_share;
        search(with, place, time, travel + with->settings->reach, point);
        point->drift = along_wall(plane_push(point, (vec3){0}), point->normal,
                                  point->in_crease ? (vec3){0} : earlier);
        place = vec3_add(place, point->drift);
        pushed = vec3_add(pushed, vec3_add(push, point->drift));
    }
    return pushed;
}
