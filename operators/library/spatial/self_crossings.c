#include "spatial/self_crossings.h"

#include "spatial/crossing.h"

#define TRIANGLES_PER_TASK 512

/* A triangle against those with a higher number. With `is_line`, only its first edge. */
typedef struct seeker {
    const obstacle *mesh;
    vec3 corners[3];
    int32_t number;
    bool is_line;
    size_t found;
} seeker;

typedef struct crossing_job {
    const obstacle *mesh;
    self_crossings *found; /* by each task */
} crossing_job;

static void load_corners(const obstacle *mesh, int32_t number, vec3 corners[3]) {
    for (size_t k = 0; k < 3; k++) {
        corners[k] = mesh->P[mesh->triangles[number].at[k]];
    }
}

static void search_leaf(void *user, const bvh_leaf *leaf, const bvh_leaf *same) {
    (void)same;
    seeker *self = user;
    for (size_t slot = 0; slot < triangles_in(leaf); slot++) {
        vec3 other[3];
        if (leaf->triangle[slot] > self->number) {
            load_corners(self->mesh, leaf->triangle[slot], other);
            self->found += self->is_line ? edge_pierces(self->corners[0], self->corners[1], other)
                                         : faces_cross(self->corners, other);
        }
    }
}

static size_t seek(seeker *self) {
    const bvh *tree = &self->mesh->tree;
    bvh_visit_leaves(tree, tree, (const float[]){0, 0}, bounds_of_points(self->corners, 3),
                     search_leaf, self);
    return self->found;
}

static void search_triangles(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const crossing_job *job = user;
    self_crossings found = {0};
    for (size_t t = begin; t < end; t++) {
        seeker self = {job->mesh, .number = (int32_t)t};
        load_corners(job->mesh, self.number, self.corners);
        found.place = found.pairs ? found.place : self.corners[0];
        found.pairs += seek(&self);
    }
    job->found[begin / TRIANGLES_PER_TASK] = found;
}

bool find_self_crossings(mane_call *call, const obstacle *mesh, self_crossings *out) {
    size_t tasks = (mesh->triangle_count + TRIANGLES_PER_TASK - 1) / TRIANGLES_PER_TASK;
    crossing_job job = {mesh, mane_scratch(call, tasks, sizeof *job.found)};
    *out = (self_crossings){0};
    if (!job.found || !mane_parallel_for(call, mesh->triangle_count, TRIANGLES_PER_TASK,
                                         search_triangles, &job)) {
        return false;
    }
    for (size_t task = 0; task < tasks; task++) {
        out->place = out->pairs ? out->place : job.found[task].place;
        out->pairs += job.found[task].pairs;
    }
    return true;
}

bool pierces_obstacle(const obstacle *mesh, vec3 from, vec3 to) {
    return seek(&(seeker){mesh, {from, to, to}, -1, .is_line = true}) > 0;
}

bool crosses_obstacle(const obstacle *mesh, const vec3 corners[3]) {
    return seek(&(seeker){mesh, {corners[0], corners[1], corners[2]}, .number = -1}) > 0;
}
