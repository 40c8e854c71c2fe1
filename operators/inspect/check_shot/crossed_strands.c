/* Each segment is a triangle without area in the tree. The frame is searched in slices, in which
 * points move by about a segment's length, so that fast hair does not make every box overlap. */
#include "measure.h"

#include "spatial/crossing.h"

#define MOST_SLICES 32
#define STRANDS_PER_CHUNK 16
/* In cm. Segments that begin this near, as at a shared root, have no side to change. */
#define TOUCHING 1e-4f

typedef struct crossing_job {
    const curves_view *hair;
    const vec3 *before;
    triangle *segments;
    bvh from, to;
    int slices;
    float touching;
    strand_scores *scores;
} crossing_job;

typedef struct seeker {
    const crossing_job *job;
    size_t strand;
    float times[2];
    moving_edges edges;
} seeker;

static void load_edge(seeker *self, size_t side, int32_t first_point) {
    for (int32_t end = 0; end < 2; end++) {
        vec3 from = self->job->before[first_point + end];
        vec3 to = self->job->hair->P[first_point + end];
        self->edges.start[side][end] = vec3_lerp(from, to, self->times[0]);
        self->edges.move[side][end] =
            vec3_scale(vec3_sub(to, from), self->times[1] - self->times[0]);
    }
}

static void search_leaf(void *user, const bvh_leaf *leaf, const bvh_leaf *moved) {
    (void)moved;
    seeker *self = user;
    const crossing_job *job = self->job;
    const int32_t *own = &job->hair->offsets[self->strand];
    for (size_t slot = 0; slot < triangles_in(leaf); slot++) {
        int32_t point = job->segments[leaf->triangle[slot]].at[0];
        edge_gap gap;
        load_edge(self, 1, point);
        if ((point < own[0] || point >= own[1]) &&
            edges_may_meet(&self->edges, job->touching, &gap) && gap.time > 0) {
            job->scores[self->strand].of[CROSSED_STRANDS]++;
        }
    }
}

static void search_strands(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const crossing_job *job = user;
    for (size_t k = begin * (size_t)job->slices; k < end * (size_t)job->slices; k++) {
        float slice = (float)(k % (size_t)job->slices);
        seeker self = {job, k / (size_t)job->slices,
                       .times = {slice / (float)job->slices, (slice + 1) / (float)job->slices}};
        for (int32_t p = job->hair->offsets[self.strand];
             p + 1 < job->hair->offsets[self.strand + 1]; p++) {
            load_edge(&self, 0, p);
            const vec3 *start = self.edges.start[0];
            const vec3 corners[] = {start[0], start[1], vec3_add(start[0], self.edges.move[0][0]),
                                    vec3_add(start[1], self.edges.move[0][1])};
            bvh_visit_leaves(&job->from, &job->to, self.times, bounds_of_points(corners, 4),
                             search_leaf, &self);
        }
    }
}

bool count_crossed_strands(mane_call *call, const curves_view *hair, const vec3 *before,
                           strand_scores *scores) {
    crossing_job job = {hair, before, mane_scratch(call, hair->point_count, sizeof(triangle)),
                        .touching = TOUCHING * (float)call->scene->units_per_cm, .scores = scores};
    size_t count = 0;
    double length = 0;
    double travel = 0;
    for (size_t s = 0; job.segments && s < hair->curve_count; s++) {
        for (int32_t p = hair->offsets[s]; p + 1 < hair->offsets[s + 1]; p++) {
            job.segments[count++] = (triangle){{p, p + 1, p + 1}};
            length += vec3_distance(hair->P[p], hair->P[p + 1]);
            travel += vec3_distance(hair->P[p], before[p]);
        }
    }
    job.slices = clamp_to_int((float)(travel / length), 1, MOST_SLICES);
    return job.segments && bvh_build(call, job.segments, count, before, &job.from) &&
           bvh_refit(call, &job.from, job.segments, hair->P, NULL, &job.to) &&
           mane_parallel_for(call, hair->curve_count, STRANDS_PER_CHUNK, search_strands, &job);
}
