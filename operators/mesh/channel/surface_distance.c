/* Distance along a mesh. A front spreads from the start, nearest point first. It crosses triangles
 * as well as following edges, so its contours are round whatever the topology. */
#include "channel.h"

#include "spatial/bvh.h"
#include "strands/maps.h"
#include "values/buckets.h"
#include "values/welding.h"

typedef struct arrival {
    float distance;
    int32_t point;
} arrival;

typedef struct front {
    mane_call *call;
    const vec3 *P;
    const triangle *triangles; /* of welded points */
    buckets corners;           /* by point */
    float *distances;
    float radius;
    bool from_one_place;
    arrival *heap;
    size_t count, room;
} front;

/* Gains below this fraction are rounding, and are not spread. */
#define LEAST_GAIN 1e-5f

static bool offer(front *job, int32_t point, float distance) {
    if (!(distance < job->distances[point] * (1 - LEAST_GAIN))) {
        return true;
    }
    job->distances[point] = distance;
    if (job->count == job->room &&
        !(job->heap = mane_scratch_resize(job->call, job->heap, job->room = 2 * job->room + 64,
                                          sizeof(arrival)))) {
        return false;
    }
    size_t at = job->count++;
    for (; at > 0 && job->heap[(at - 1) / 2].distance > distance; at = (at - 1) / 2) {
        job->heap[at] = job->heap[(at - 1) / 2];
    }
    job->heap[at] = (arrival){distance, point};
    return true;
}

static arrival take_nearest(front *job) {
    arrival nearest = job->heap[0];
    arrival last = job->heap[--job->count];
    size_t at = 0;
    for (size_t child = 1; child < job->count; at = child, child = 2 * child + 1) {
        child +=
            child + 1 < job->count && job->heap[child + 1].distance < job->heap[child].distance;
        if (job->heap[child].distance >= last.distance) {
            break;
        }
        job->heap[at] = job->heap[child];
    }
    job->heap[at] = last;
    return nearest;
}

/* The distance at c by way of a, or across the edge from a to b. In the triangle's plane a is the
 * origin and b lies on the x axis. The front is a circle about one place, or else a line. */
static float distance_across(const front *job, int32_t a, int32_t b, int32_t c) {
    vec3 edge = vec3_sub(job->P[b], job->P[a]);
    vec3 side = vec3_sub(job->P[c], job->P[a]);
    double at_a = job->distances[a];
    double at_b = job->distances[b];
    double by_edge = at_a + vec3_length(side);
    double width = vec3_length(edge);
    if (!(fabs(at_a - at_b) < width) || at_b > at_a) {
        return (float)by_edge;
    }
    double x = vec3_dot(side, edge) / width;
    double y = vec3_length(vec3_cross(side, edge)) / width;
    double entry;
    double across;
    if (job->from_one_place) {
        double source_x = (at_a * at_a - at_b * at_b + width * width) / (2 * width);
        double depth = sqrt(fmax(at_a * at_a - source_x * source_x, 0));
        entry = source_x + (x - source_x) * depth / (depth + y);
        across = sqrt((x - source_x) * (x - source_x) + (y + depth) * (y + depth));
    } else {
        double slope = (at_b - at_a) / width;
        double rise = sqrt(1 - slope * slope);
        entry = x - y * slope / rise;
        across = at_a + slope * x + rise * y;
    }
    return (float)(entry >= 0 && entry <= width ? fmin(across, by_edge) : by_edge);
}

static bool spread(front *job) {
    while (job->count > 0) {
        arrival next = take_nearest(job);
        if (next.distance > job->distances[next.point] || next.distance > job->radius) {
            continue;
        }
        for (int32_t k = job->corners.offsets[next.point]; k < job->corners.offsets[next.point + 1];
             k++) {
            int32_t corner = job->corners.items[k];
            int32_t b = job->triangles[corner / 3].at[(corner + 1) % 3];
            int32_t c = job->triangles[corner / 3].at[(corner + 2) % 3];
            if (!offer(job, c, distance_across(job, next.point, b, c)) ||
                !offer(job, b, distance_across(job, next.point, c, b))) {
                return false;
            }
        }
    }
    return true;
}

static bool start_at_center(front *job, size_t triangle_count) {
    bvh tree;
    bvh_hit hit = {0};
    if (!bvh_build(job->call, job->triangles, triangle_count, job->P, &tree)) {
        return false;
    }
    bool found = bvh_closest(&tree, param_vec3(job->call, "center"), INFINITY, &hit);
    for (int k = 0; found && k < 3; k++) {
        int32_t point = job->triangles[hit.triangle].at[k];
        if (!offer(job, point, vec3_distance(job->P[point], hit.point))) {
            return false;
        }
    }
    return true;
}

/* A marked face starts from all its points. */
static bool start_at_channel(front *job, const mesh_view *mesh, const int32_t *welded) {
    const char *name = mane_param_text(job->call, "from_channel");
    domain_kind domain = domain_holding(job->call, mesh->value, name);
    if (domain == AUTO) {
        return fail_missing_channel(job->call, mesh->value, "from_channel");
    }
    const float *marks =
        channel_floats(job->call, mane_get(job->call, mesh->value, domain_name(domain), name), name,
                       "from_channel");
    for (size_t f = 0; marks && f < mesh->face_count; f++) {
        for (size_t c = (size_t)mesh->offsets[f]; c < (size_t)mesh->offsets[f + 1]; c++) {
            if (marks[element_at(mesh, domain, f, c)] >= 0.5f &&
                !offer(job, welded[mesh->vertices[c]], 0)) {
                return false;
            }
        }
    }
    if (marks && job->count == 0) {
        mane_report(job->call, MANE_WARNING,
                    "from_channel: \"%s\" is below 0.5 everywhere, so all is far from it", name);
    }
    return marks != NULL;
}

bool paint_surface_distance(mane_call *call, const sites *on, float *out) {
    if (!on->on_mesh) {
        return mane_fail(call, "the source \"surface_distance\" needs a mesh; paint the skin, and "
                               "roots inherit it from there");
    }
    mesh_view mesh = view_mesh(call, on->geometry);
    const int32_t *welded = weld_points(call, &mesh);
    triangulation split;
    front job = {.call = call,
                 .P = mesh.P,
                 .distances = mane_scratch(call, mesh.point_count, sizeof(float)),
                 .radius = param_float(call, "radius"),
                 .from_one_place = mane_param_text(call, "from_channel")[0] == '\0'};
    if (!welded || !job.distances || !triangulate(call, &mesh, &split)) {
        return false;
    }
    int32_t *points = (int32_t *)split.points;
    for (size_t i = 0; i < 3 * split.count; i++) {
        points[i] = welded[points[i]];
    }
    for (size_t i = 0; i < mesh.point_count; i++) {
        job.distances[i] = INFINITY;
    }
    job.triangles = split.points;
    if (!fill_buckets(call, points, 3 * split.count, mesh.point_count, &job.corners) ||
        !(job.from_one_place ? start_at_center(&job, split.count)
                             : start_at_channel(&job, &mesh, welded)) ||
        !spread(&job)) {
        return false;
    }
    float *shares = mane_scratch(call, mesh.point_count, sizeof *shares);
    for (size_t i = 0; shares && i < mesh.point_count; i++) {
        shares[i] = min_float(job.distances[welded[i]] / job.radius, 1);
    }
    return shares && give_to_sites(call, on, POINTS, shares, 1, out);
}
