/* Every node that is at least the radius from the meshes is the centre of an empty ball. The hull
 * is the surface of their union, which a power distance transform finds, one axis at a time. */
#include "hull.h"

#include <string.h>

#define CELLS_PER_RADIUS 6
#define MOST_NODES 4e6f
/* In cells: how much larger than the radius a ball may be, and how far its power is carried. */
#define SLACK 1.5f
#define WINDOW (2 * CELLS_PER_RADIUS)
/* A cap is raised by this much more than its tip needs, since it is blurred in turn. */
#define CAP_EXCESS 1.25f

typedef struct hull_job {
    const hair_obstacles *meshes;
    hull *grid;
    float radius; /* in cells, as are all values until the end */
    const float *from;
    float *to;
    int axis;
} hull_job;

static size_t stride_of(const hull *grid, int axis) {
    return axis == 0 ? 1 : stride_of(grid, axis - 1) * (size_t)grid->size[axis - 1];
}

static int32_t place_on(const hull *grid, size_t node, int axis) {
    return (int32_t)(node / stride_of(grid, axis) % (size_t)grid->size[axis]);
}

/* A node inside a mesh, however deep, is no centre. */
static void measure_rows(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const hull_job *job = user;
    const hull *grid = job->grid;
    for (size_t node = begin; node < end; node++) {
        job->to[node] = job->radius + SLACK;
    }
    for (size_t k = 0; k < job->meshes->count; k++) {
        bvh_hit hint = {0};
        for (size_t node = begin; node < end; node++) {
            vec3 place = {(float)place_on(grid, node, 0), (float)place_on(grid, node, 1),
                          (float)place_on(grid, node, 2)};
            surface_gap gap;
            if (measure_gap(&job->meshes->all[k], vec3_add_scaled(grid->origin, place, grid->cell),
                            INFINITY, &hint, &gap)) {
                job->to[node] = min_float(job->to[node], gap.distance / grid->cell);
            }
        }
    }
    /* Balls shrink to nothing below the radius, so that none appears at once as a mesh moves. */
    for (size_t node = begin; node < end; node++) {
        float size = max_float(job->to[node] - 2 * max_float(job->radius - job->to[node], 0), 0);
        job->to[node] = size > 0 ? -size * size : WINDOW * WINDOW;
    }
}

static void spread_power(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const hull_job *job = user;
    ptrdiff_t stride = (ptrdiff_t)stride_of(job->grid, job->axis);
    for (size_t node = begin; node < end; node++) {
        int32_t place = place_on(job->grid, node, job->axis);
        int32_t last = job->grid->size[job->axis] - 1 - place;
        float least = INFINITY;
        for (int32_t step = place < WINDOW ? -place : -WINDOW; step <= last && step <= WINDOW;
             step++) {
            least =
                min_float(least, job->from[(ptrdiff_t)node + step * stride] + (float)(step * step));
        }
        job->to[node] = least;
    }
}

static void blur(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const hull_job *job = user;
    size_t stride = stride_of(job->grid, job->axis);
    for (size_t node = begin; node < end; node++) {
        int32_t place = place_on(job->grid, node, job->axis);
        float before = job->from[place > 0 ? node - stride : node];
        float after = job->from[place + 1 < job->grid->size[job->axis] ? node + stride : node];
        job->to[node] = (before + after) / 4 + job->from[node] / 2;
    }
}

static bool along_each_axis(mane_call *call, hull_job *job, mane_range_fn *pass) {
    for (job->axis = 0; job->axis < 3; job->axis++) {
        float *spare = (float *)job->from;
        job->from = job->to;
        job->to = spare;
        if (!mane_parallel_for(call, stride_of(job->grid, 3), 4096, pass, job)) {
            return false;
        }
    }
    return true;
}

/* Leaves at the nodes round a point the power of a cap that covers it. */
static void seed_cap(const hull_job *job, vec3 point) {
    const hull *grid = job->grid;
    vec3 slope;
    float height = hull_height(grid, point, &slope);
    vec3 at = vec3_scale(vec3_sub(point, grid->origin), 1 / grid->cell);
    for (int k = 0; k < 8 && height > 0 && height < INFINITY; k++) {
        const int place[] = {(int)at.x + k % 2, (int)at.y + k / 2 % 2, (int)at.z + k / 4};
        float *node = &job->to[(size_t)place[0] + (size_t)place[1] * stride_of(grid, 1) +
                               (size_t)place[2] * stride_of(grid, 2)];
        float squared =
            vec3_distance_squared(at, (vec3){(float)place[0], (float)place[1], (float)place[2]});
        *node = min_float(*node, squared - 2 * job->radius * CAP_EXCESS * height / grid->cell);
    }
}

/* The grid rounds off what is sharp, such as an ear's rim. Each point that stands out of the hull
 * gets a cap with the curvature of the ball. */
static bool cover_tips(mane_call *call, hull_job *job) {
    size_t count = stride_of(job->grid, 3);
    memset(job->to, 0, count * sizeof(float));
    for (size_t k = 0; k < job->meshes->count; k++) {
        const obstacle *mesh = &job->meshes->all[k];
        for (size_t corner = 0; corner < 3 * mesh->triangle_count; corner++) {
            seed_cap(job, mesh->P[mesh->triangles[corner / 3].at[corner % 3]]);
        }
    }
    if (!along_each_axis(call, job, spread_power) || !along_each_axis(call, job, blur)) {
        return false;
    }
    for (size_t node = 0; node < count; node++) {
        job->grid->heights[node] += job->to[node] * job->grid->cell / (2 * job->radius);
    }
    return true;
}

/* The nodes lie on a lattice that is fixed in the scene. */
static bool lay_out_grid(mane_call *call, bounds box, float radius, hull *out) {
    out->cell = radius / CELLS_PER_RADIUS;
    float first[3] = {0};
    float nodes = 1;
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = floorf(vec3_axis(box.low, axis) / out->cell);
        float size = ceilf(vec3_axis(box.high, axis) / out->cell) - first[axis] + 1;
        out->size[axis] = clamp_to_int(size, 1, (int)MOST_NODES);
        nodes *= size;
    }
    out->origin = vec3_scale((vec3){first[0], first[1], first[2]}, out->cell);
    return nodes <= MOST_NODES ||
           mane_fail(call,
                     "drape_radius is too small for hair of this extent: its grid would have %.3g "
                     "nodes, and the limit is %.3g; raise it",
                     nodes, MOST_NODES);
}

static bounds widened(bounds box, float margin) {
    vec3 by = {margin, margin, margin};
    return (bounds){vec3_sub(box.low, by), vec3_add(box.high, by)};
}

bool make_hull(mane_call *call, const hair_obstacles *meshes, bounds box, float radius, hull *out) {
    bounds around = NO_BOUNDS;
    for (size_t k = 0; k < meshes->count; k++) {
        around = bounds_joined(around, widened(meshes->all[k].box, 1.5f * radius));
    }
    box = widened(box, 1.5f * radius);
    *out = (hull){0};
    if (!bounds_overlap(box, around)) {
        return true;
    }
    if (!lay_out_grid(call,
                      (bounds){vec3_max(box.low, around.low), vec3_min(box.high, around.high)},
                      radius, out)) {
        return false;
    }
    size_t count = stride_of(out, 3);
    hull_job job = {meshes,
                    out,
                    CELLS_PER_RADIUS,
                    mane_scratch(call, count, sizeof(float)),
                    mane_scratch(call, count, sizeof(float)),
                    0};
    if (mane_stopped(call) || !mane_parallel_for(call, count, 1024, measure_rows, &job) ||
        !along_each_axis(call, &job, spread_power)) {
        return false;
    }
    float largest = job.radius + SLACK;
    for (size_t node = 0; node < count; node++) {
        job.to[node] =
            (largest - sqrtf(max_float(job.to[node] + largest * largest, 0))) * out->cell;
    }
    if (!along_each_axis(call, &job, blur)) {
        return false;
    }
    out->heights = job.to;
    job.to = mane_scratch(call, count, sizeof(float));
    return job.to && cover_tips(call, &job);
}

/* A quadratic B-spline, whose slope is continuous. */
float hull_height(const hull *surface, vec3 point, vec3 *slope) {
    float weights[3][3];
    float slopes[3][3];
    size_t first = 0;
    for (int axis = 0; axis < 3; axis++) {
        float at =
            (vec3_axis(point, axis) - vec3_axis(surface->origin, axis)) / surface->cell - 0.5f;
        if (!surface->heights || !(at >= 0 && at < (float)surface->size[axis] - 2)) {
            return INFINITY;
        }
        float t = at - floorf(at);
        first += (size_t)at * stride_of(surface, axis);
        memcpy(weights[axis], (float[]){(1 - t) * (1 - t) / 2, 0.5f + t * (1 - t), t * t / 2},
               sizeof weights[axis]);
        memcpy(slopes[axis], (float[]){t - 1, 1 - 2 * t, t}, sizeof slopes[axis]);
    }
    float height = 0;
    vec3 sum = {0};
    for (size_t k = 0; k < 9; k++) {
        size_t y = k % 3;
        size_t z = k / 3;
        const float *row = surface->heights + first +
                           (y + z * (size_t)surface->size[1]) * (size_t)surface->size[0];
        float value = row[0] * weights[0][0] + row[1] * weights[0][1] + row[2] * weights[0][2];
        float rise = row[0] * slopes[0][0] + row[1] * slopes[0][1] + row[2] * slopes[0][2];
        height += value * weights[1][y] * weights[2][z];
        sum = vec3_add(sum, (vec3){rise * weights[1][y] * weights[2][z],
                                   value * slopes[1][y] * weights[2][z],
                                   value * weights[1][y] * slopes[2][z]});
    }
    *slope = vec3_scale(sum, 1 / surface->cell);
    return height;
}
