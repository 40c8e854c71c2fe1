#include "probe.h"

/* In cm. A longer sight makes searches rarer, and each one dearer. */
#define SIGHT 2.0f
/* In cm, and the share of a gap that is given up so that a slightly bumpy mesh shelters too. */
#define WIDEST_SHELTER 100.0f
#define SHELTER_SLACK 0.1f
#define LEAST_SHELTERED_SUBSTEPS 3
#define MAX_STRIDES 8
#define CREASE_SHARE 0.125f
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
                     .standoff = point->radius};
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

/* `travel` bounds how far the point has come since the last search: one that shows up no further
 * than that behind a sheet has slipped through, and still belongs where it was. */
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
    bool remembers =
        point->side != 0 && found.distance <= 2 * travel - min_float(point->distance, 0);
    float home = found.solid ? 1 : remembers ? point->side : (float)found.side;
    float sign = (float)found.side * home < 0 ? -1 : 1;
    point->normal = vec3_scale(found.away, sign);
    point->distance = found.distance * sign;
    point->side = found.side != 0 && !found.solid ? home : 0;
    point->drift = (vec3){0};
    /* What lies deeper than the point can have gone is left gently. */
    point->standoff = min_float(point->standoff, point->distance + travel);

    float gap = point->distance - max_float(point->radius, 0);
    point->near = gap < with->settings->reach;
    /* A surface that the plane did not foresee makes a crease with it, where neither holds far. */
    bool creased = point->distance < point->standoff - CREASE_SHARE * with->settings->reach / 2;
    point->room = max_float(gap, with->settings->reach * (creased ? CREASE_SHARE : 1));
    point->shelter = 0;
    seek_shelter(with, place, time, gap, point);
    point->shrink = mesh->spread * with->substep_share * (point->near ? PLANE_WEAR : 1);
    point->surface_move =
        vec3_scale(point->near ? found.motion : mesh->mean_motion, with->substep_share);
}

void start_probe(prober *with, vec3 place, probe *point) {
    point->standoff = point->radius;
    search(with, place, 0, with->settings->reach, point);
    point->standoff = min_float(point->standoff, point->distance);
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

/* The push that keeps the point in front of its plane after a further relative move. */
static vec3 plane_push(const probe *point, vec3 relative) {
    float height = point->distance + vec3_dot(point->normal, vec3_add(point->drift, relative));
    return vec3_scale(point->normal, max_float(point->standoff - height, 0));
}

/* The share of what is left of the substep that the next stride may cover. */
static float stride_share(const prober *with, const probe *point, vec3 relative, float left) {
    if (point->near) {
        float slide = vec3_length(vec3_add(relative, plane_push(point, relative)));
        return SLIDING_STRIDE * with->settings->reach / slide;
    }
    float wear = point->shrink * left;
    float to_ball = max_float(point->room + point->shelter - vec3_length(point->drift), 0);
    float to_plane = max_float(point->room + vec3_dot(point->normal, point->drift), 0);
    float descent = max_float(-vec3_dot(point->normal, relative), 0);
    return min_float(to_plane / (descent + wear), to_ball / (vec3_length(relative) + wear));
}

vec3 walk_probe(prober *with, vec3 place, vec3 move, float time, probe *point) {
    vec3 pushed = {0};
    float left = 1;
    for (int stride = 0; stride < MAX_STRIDES && left > 0; stride++) {
        vec3 relative = vec3_sub(move, point->surface_move);
        float safe = stride_share(with, point, vec3_scale(relative, left), left);
        if (stride > 0 && !point->near && safe > 1) {
            point->room -= point->shrink * left;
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
        float travel =
            in_the_open ? 0 : vec3_length(vec3_add(vec3_add(point->drift, relative), push));
        place = vec3_add(vec3_add_scaled(place, move, share), push);
        left -= share;

        search(with, place, time + (1 - left) * with->substep_share, travel + with->settings->reach,
               point);
        point->drift = plane_push(point, (vec3){0});
        place = vec3_add(place, point->drift);
        pushed = vec3_add(pushed, vec3_add(push, point->drift));
    }
    /* The substep's move is added again when it ends. */
    point->drift = vec3_sub(point->drift, vec3_sub(vec3_add(move, pushed), point->surface_move));
    return pushed;
}
