/* An island is a set of triangles that are connected in UV space and lie the same way up in it. The
 * largest keeps its tangents. Spreading from there, each other island's are all turned by the angle
 * that best matches its settled neighbours. What still differs across a seam is blended away within
 * the triangles that touch it, as is what differs across a cut within an island. */
#include "surface/seams.h"

#include "values/buckets.h"

#include <string.h>

/* An island whose seams agree less than this on a turn, as around a disc, is left as it is. */
#define LEAST_AGREEMENT 0.3f

/* The cosine of the least step, 10 degrees, that makes a seam of a cut within an island. */
#define STRAIGHT 0.985f

enum { UNSEEN, QUEUED, SETTLED };

typedef struct atlas {
    const mesh_view *mesh;
    const triangulation *triangles;
    vec3 *tangents;
    int8_t *sides;    /* which way up a triangle lies in UV space; 0 without an area there */
    int32_t *across;  /* for edge k of triangle t, at 3 * t + k: the same edge in another, or -1 */
    int32_t *islands; /* of each triangle, named by one of them */
} atlas;

static int32_t edge_end(const triangle *of, int32_t edge, int end) {
    return of[edge / 3].at[(edge % 3 + end) % 3];
}

static void measure_triangle(const atlas *map, size_t t) {
    const int32_t *point = map->triangles->points[t].at;
    vec3 edge_u = vec3_sub(map->mesh->P[point[1]], map->mesh->P[point[0]]);
    vec3 edge_v = vec3_sub(map->mesh->P[point[2]], map->mesh->P[point[0]]);
    map->tangents[t] = edge_u;
    map->sides[t] = 0;
    const vec2 *uv = map->mesh->uv;
    if (!uv) {
        return;
    }
    const int32_t *corner = map->triangles->corners[t].at;
    vec2 a = {uv[corner[1]].x - uv[corner[0]].x, uv[corner[1]].y - uv[corner[0]].y};
    vec2 b = {uv[corner[2]].x - uv[corner[0]].x, uv[corner[2]].y - uv[corner[0]].y};
    float area = a.x * b.y - a.y * b.x;
    if (fabsf(area) > 1e-12f) {
        map->tangents[t] = vec3_add_scaled(vec3_scale(edge_u, b.y / area), edge_v, -a.y / area);
        map->sides[t] = (int8_t)(area > 0 ? 1 : -1);
    }
}

/* ---- Islands --------------------------------------------------------------------------------- */

/* Pairs each edge with one that runs the other way. `waiting` holds -1 for each point. */
static void pair_edges_at(const atlas *map, int32_t point, const buckets *edges, int32_t *waiting) {
    const triangle *points = map->triangles->points;
    for (int32_t k = edges->offsets[point]; k < edges->offsets[point + 1]; k++) {
        int32_t edge = edges->items[k];
        int32_t start = edge_end(points, edge, 0);
        int32_t *other = &waiting[start == point ? edge_end(points, edge, 1) : start];
        if (*other >= 0 && edge_end(points, *other, 1) == start &&
            edge_end(points, *other, 0) == edge_end(points, edge, 1)) {
            map->across[edge] = *other;
            map->across[*other] = edge;
            edge = -1;
        }
        *other = edge;
    }
}

static bool pair_edges(mane_call *call, const atlas *map) {
    size_t count = 3 * map->triangles->count;
    for (int32_t edge = 0; (size_t)edge < count; edge++) {
        int32_t a = edge_end(map->triangles->points, edge, 0);
        int32_t b = edge_end(map->triangles->points, edge, 1);
        map->across[edge] = !map->sides[edge / 3] ? -1 : a < b ? a : b;
    }
    buckets by_lower_point;
    int32_t *waiting = mane_scratch(call, map->mesh->point_count, sizeof *waiting);
    if (!waiting ||
        !fill_buckets(call, map->across, count, map->mesh->point_count, &by_lower_point)) {
        return false;
    }
    memset(map->across, 0xff, count * sizeof *map->across);
    memset(waiting, 0xff, map->mesh->point_count * sizeof *waiting);
    for (int32_t point = 0; (size_t)point < map->mesh->point_count; point++) {
        pair_edges_at(map, point, &by_lower_point, waiting);
    }
    return true;
}

static bool joins_in_uv(const atlas *map, int32_t edge, int32_t other) {
    bool joined = map->sides[edge / 3] == map->sides[other / 3];
    for (int end = 0; end < 2; end++) {
        vec2 own = map->mesh->uv[edge_end(map->triangles->corners, edge, end)];
        vec2 theirs = map->mesh->uv[edge_end(map->triangles->corners, other, 1 - end)];
        joined &= fabsf(own.x - theirs.x) + fabsf(own.y - theirs.y) < 1e-6f;
    }
    return joined;
}

/* `stack` has room for each triangle. */
static void flood_islands(const atlas *map, int32_t *stack) {
    memset(map->islands, 0xff, map->triangles->count * sizeof *map->islands);
    for (int32_t seed = 0; (size_t)seed < map->triangles->count; seed++) {
        size_t height = 0;
        if (map->islands[seed] < 0) {
            stack[height++] = map->islands[seed] = seed;
        }
        while (height > 0) {
            int32_t first = 3 * stack[--height];
            for (int32_t edge = first; edge < first + 3; edge++) {
                int32_t other = map->across[edge];
                if (other >= 0 && map->islands[other / 3] < 0 && joins_in_uv(map, edge, other)) {
                    map->islands[other / 3] = seed;
                    stack[height++] = other / 3;
                }
            }
        }
    }
}

/* The island beyond an edge, or -1 if the edge is no seam. */
static int32_t island_beyond(const atlas *map, int32_t edge) {
    int32_t beyond = map->across[edge] < 0 ? -1 : map->islands[map->across[edge] / 3];
    return beyond == map->islands[edge / 3] ? -1 : beyond;
}

/* ---- Turning --------------------------------------------------------------------------------- */

static vec3 unit(vec3 v) {
    return vec3_normalize_or(v, (vec3){0, 0, 0});
}

static vec3 edge_vector(const atlas *map, int32_t edge) {
    return vec3_sub(map->mesh->P[edge_end(map->triangles->points, edge, 1)],
                    map->mesh->P[edge_end(map->triangles->points, edge, 0)]);
}

/* The tangent after a quarter turn in its triangle. */
static vec3 bitangent(const atlas *map, int32_t t) {
    const vec3 *P = map->mesh->P;
    const int32_t *at = map->triangles->points[t].at;
    vec3 normal = unit(vec3_cross(vec3_sub(P[at[1]], P[at[0]]), vec3_sub(P[at[2]], P[at[0]])));
    return vec3_cross(normal, map->tangents[t]);
}

/* The cosine and sine from a triangle's tangent to a unit direction in it. */
static vec2 angle_to(const atlas *map, int32_t t, vec3 direction) {
    return (vec2){vec3_dot(unit(map->tangents[t]), direction),
                  vec3_dot(unit(bitangent(map, t)), direction)};
}

typedef struct spreading {
    buckets members;
    uint8_t *states;
    int32_t *queue;
    size_t queued;
} spreading;

/* Returns the turn's cosine and sine, and queues the neighbours that are new. */
static vec2 survey_seams(const atlas *map, spreading *job, int32_t island) {
    vec2 sum = {0, 0};
    float total = 0;
    const int32_t *range = job->members.offsets + island;
    for (int32_t k = 3 * range[0]; k < 3 * range[1]; k++) {
        int32_t edge = 3 * job->members.items[k / 3] + k % 3;
        int32_t beyond = island_beyond(map, edge);
        if (beyond >= 0 && job->states[beyond] == UNSEEN) {
            job->states[beyond] = QUEUED;
            job->queue[job->queued++] = beyond;
        } else if (beyond >= 0 && job->states[beyond] == SETTLED) {
            vec3 along = edge_vector(map, edge);
            vec2 own = angle_to(map, edge / 3, unit(along));
            vec2 theirs = angle_to(map, map->across[edge] / 3, unit(along));
            float length = vec3_length(along);
            sum.x += length * (own.x * theirs.x + own.y * theirs.y);
            sum.y += length * (own.y * theirs.x - own.x * theirs.y);
            total += length;
        }
    }
    float size = sqrtf(sum.x * sum.x + sum.y * sum.y);
    return size > LEAST_AGREEMENT * total ? (vec2){sum.x / size, sum.y / size} : (vec2){1, 0};
}

static void spread_from(const atlas *map, spreading *job, int32_t start) {
    job->queue[0] = start;
    job->queued = 1;
    for (size_t next = 0; next < job->queued; next++) {
        int32_t island = job->queue[next];
        vec2 turn = survey_seams(map, job, island);
        job->states[island] = SETTLED;
        const int32_t *range = job->members.offsets + island;
        for (int32_t k = range[0]; next > 0 && k < range[1]; k++) {
            int32_t t = job->members.items[k];
            map->tangents[t] =
                vec3_add_scaled(vec3_scale(map->tangents[t], turn.x), bitangent(map, t), turn.y);
        }
    }
}

static bool turn_islands(mane_call *call, const atlas *map, int32_t *spare) {
    size_t count = map->triangles->count;
    spreading job = {.states = mane_scratch(call, count, 1), .queue = spare};
    if (!job.states || !fill_buckets(call, map->islands, count, count, &job.members)) {
        return false;
    }
    memset(job.states, UNSEEN, count);
    for (size_t island = 0; island < count; island++) {
        int32_t size = job.members.offsets[island + 1] - job.members.offsets[island];
        spare[island] = size > 0 ? (int32_t)count - size : -1;
    }
    buckets largest_first;
    if (!fill_buckets(call, spare, count, count, &largest_first)) {
        return false;
    }
    for (int32_t k = 0; k < largest_first.offsets[count]; k++) {
        if (job.states[largest_first.items[k]] == UNSEEN) {
            spread_from(map, &job, largest_first.items[k]);
        }
    }
    return true;
}

/* Whether the two sides lie apart at both ends. A texture repeats, so whole tiles do not count. */
static bool is_cut_open(const atlas *map, int32_t edge, int32_t other) {
    bool open = true;
    for (int end = 0; end < 2; end++) {
        vec2 own = map->mesh->uv[edge_end(map->triangles->corners, edge, end)];
        vec2 theirs = map->mesh->uv[edge_end(map->triangles->corners, other, 1 - end)];
        vec2 gap = {own.x - theirs.x, own.y - theirs.y};
        open &= fabsf(gap.x - roundf(gap.x)) + fabsf(gap.y - roundf(gap.y)) > 1e-5f;
    }
    return open;
}

static bool is_seam(const atlas *map, int32_t edge) {
    int32_t other = map->across[edge];
    if (island_beyond(map, edge) >= 0) {
        return true;
    }
    if (other < 0 || joins_in_uv(map, edge, other) || !is_cut_open(map, edge, other)) {
        return false;
    }
    vec3 along = unit(edge_vector(map, edge));
    vec2 own = angle_to(map, edge / 3, along);
    vec2 theirs = angle_to(map, other / 3, along);
    return own.x * theirs.x + own.y * theirs.y < STRAIGHT;
}

static const vec3 *average_on_seams(mane_call *call, const atlas *map) {
    vec3 *sums = mane_scratch(call, map->mesh->point_count, sizeof *sums);
    if (!sums) {
        return NULL;
    }
    memset(sums, 0, map->mesh->point_count * sizeof *sums);
    for (int32_t edge = 0; (size_t)edge < 3 * map->triangles->count; edge++) {
        for (int end = 0; end < 2 && is_seam(map, edge); end++) {
            vec3 *sum = &sums[edge_end(map->triangles->points, edge, end)];
            *sum = vec3_add(*sum, unit(map->tangents[edge / 3]));
        }
    }
    /* Tangents that cancel give no direction but that of rounding. */
    for (size_t point = 0; point < map->mesh->point_count; point++) {
        sums[point] = vec3_length(sums[point]) > 0.1f ? unit(sums[point]) : (vec3){0, 0, 0};
    }
    return sums;
}

static bool hide_seams(mane_call *call, atlas map, tangent_field *out) {
    size_t count = map.triangles->count;
    map.across = mane_scratch(call, count, 3 * sizeof *map.across);
    map.islands = mane_scratch(call, count, sizeof *map.islands);
    int32_t *spare = mane_scratch(call, count, sizeof *spare);
    if (!map.across || !map.islands || !spare || !pair_edges(call, &map)) {
        return false;
    }
    flood_islands(&map, spare);
    for (int32_t edge = 0; (size_t)edge < 3 * count; edge++) {
        if (is_seam(&map, edge)) {
            return turn_islands(call, &map, spare) &&
                   (out->of_points = average_on_seams(call, &map));
        }
    }
    return true;
}

bool find_tangents(mane_call *call, const mesh_view *mesh, const triangulation *triangles,
                   tangent_field *out) {
    atlas map = {mesh, triangles, .tangents = mane_scratch(call, triangles->count, sizeof(vec3)),
                 .sides = mane_scratch(call, triangles->count, 1)};
    if (!map.tangents || !map.sides) {
        return false;
    }
    for (size_t t = 0; t < triangles->count; t++) {
        measure_triangle(&map, t);
    }
    *out = (tangent_field){.of_triangles = map.tangents};
    return !mesh->uv || hide_seams(call, map, out);
}

vec3 tangent_at(const tangent_field *field, const triangulation *triangles, anchor at) {
    vec3 own = field->of_triangles[at.triangle];
    if (!field->of_points) {
        return own;
    }
    const float weights[] = {1 - at.u - at.v, at.u, at.v};
    vec3 blend = {0, 0, 0};
    for (int i = 0; i < 3; i++) {
        vec3 shared = field->of_points[triangles->points[at.triangle].at[i]];
        blend =
            vec3_add_scaled(blend, vec3_dot(shared, shared) > 0 ? shared : unit(own), weights[i]);
    }
    return blend;
}
