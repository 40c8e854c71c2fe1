#include "normals.h"

#define CREASE_COSINE 0.35f

/* Of a larger fan only this many triangles are read, so that the cost stays linear. */
enum { LARGEST_FAN = 256 };

typedef struct normals_job {
    mesh_layer *layer;
    vec3 *flat;       /* each triangle's own normal */
    float *angles;    /* at each corner of each triangle */
    size_t *fan_ends; /* the corners at point p are fans[fan_ends[p - 1] .. fan_ends[p]) */
    size_t *fans;
} normals_job;

static void measure_triangles(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const normals_job *job = user;
    const vec3 *P = job->layer->mesh.P;
    for (size_t t = begin; t < end; t++) {
        const int32_t *at = job->layer->triangles.points[t].at;
        vec3 edges[3];
        for (int i = 0; i < 3; i++) {
            edges[i] = vec3_normalize_or(vec3_sub(P[at[(i + 1) % 3]], P[at[i]]), (vec3){0});
        }
        job->flat[t] = vec3_normalize_or(vec3_cross(edges[0], edges[1]), (vec3){0});
        for (int i = 0; i < 3; i++) {
            float cosine = -vec3_dot(edges[i], edges[(i + 2) % 3]);
            job->angles[3 * t + i] = acosf(clamp_float(cosine, -1, 1));
        }
    }
}

static void gather_fans(const normals_job *job) {
    const triangulation *triangles = &job->layer->triangles;
    size_t point_count = job->layer->mesh.point_count;
    memset(job->fan_ends, 0, (point_count + 1) * sizeof *job->fan_ends);
    for (size_t corner = 0; corner < 3 * triangles->count; corner++) {
        job->fan_ends[triangles->points[corner / 3].at[corner % 3] + 1]++;
    }
    for (size_t point = 0; point < point_count; point++) {
        job->fan_ends[point + 1] += job->fan_ends[point];
    }
    for (size_t corner = 0; corner < 3 * triangles->count; corner++) {
        job->fans[job->fan_ends[triangles->points[corner / 3].at[corner % 3]]++] = corner;
    }
}

static vec3 blend_fan(const normals_job *job, int32_t point, vec3 own) {
    size_t begin = point > 0 ? job->fan_ends[point - 1] : 0;
    size_t end = job->fan_ends[point];
    vec3 sum = {0};
    for (size_t i = begin; i < end; i += 1 + (end - begin) / LARGEST_FAN) {
        vec3 other = job->flat[job->fans[i] / 3];
        if (vec3_dot(own, other) > CREASE_COSINE) {
            sum = vec3_add_scaled(sum, other, job->angles[job->fans[i]]);
        }
    }
    return vec3_normalize_or(sum, own);
}

static void blend_corners(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const normals_job *job = user;
    for (size_t t = begin; t < end; t++) {
        for (int i = 0; i < 3; i++) {
            int32_t point = job->layer->triangles.points[t].at[i];
            job->layer->normals[t][i] = blend_fan(job, point, job->flat[t]);
        }
    }
}

bool find_normals(mane_call *call, mesh_layer *layer) {
    size_t count = layer->triangles.count;
    layer->normals = mane_scratch(call, count, sizeof *layer->normals);
    normals_job job = {.layer = layer,
                       .flat = mane_scratch(call, count, sizeof(vec3)),
                       .angles = mane_scratch(call, count, 3 * sizeof(float)),
                       .fan_ends = mane_scratch(call, layer->mesh.point_count + 1, sizeof(size_t)),
                       .fans = mane_scratch(call, count, 3 * sizeof(size_t))};
    if (!layer->normals || !job.flat || !job.angles || !job.fan_ends || !job.fans) {
        return false;
    }
    gather_fans(&job);
    return mane_parallel_for(call, count, 4096, measure_triangles, &job) &&
           mane_parallel_for(call, count, 4096, blend_corners, &job);
}
