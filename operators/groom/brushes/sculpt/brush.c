/* Finds the strands under each dab, and marks or reshapes them. */
#include "reshape.h"

#include "values/attributes.h"
#include "values/scratch.h"

enum { GRAIN = 64 };

#define SHORTEST_CM 0.02f
#define STEEP 0.8f /* a sine */

typedef struct brushing {
    groom *hair;
    const dab *touch;
    sculpt_brush brush;
    bool has_selection;
    float *weights[2];  /* of every point, under a dab and under its mirror image */
    int32_t *strongest; /* for each strand, its point of the greatest weight, or -1 */
    vec3 *goals;        /* of each strand, for `grab` */
    vec3 flow[FLOW_STEPS], left;
    float shortest;
    size_t longest;
    vec3 *befores; /* `longest` for each thread */
    float *lengths;
} brushing;

/* ---- Weights --------------------------------------------------------------------------------- */

static bool is_open(const brushing *job, size_t strand) {
    uint32_t flags = job->hair->entries[strand].saved.flags;
    bool is_marking = job->brush == SELECT || job->brush == FREEZE;
    return !(flags & DELETED) && count_in(job->hair, strand) > 1 &&
           (is_marking || (!(flags & FROZEN) && (!job->has_selection || flags & SELECTED)));
}

static int32_t strongest_of(const float *weights, size_t count) {
    int32_t strongest = -1;
    float most = 0;
    for (size_t i = 0; i < count; i++) {
        strongest = weights[i] > 0 && weights[i] >= most ? (int32_t)i : strongest;
        most = max_float(weights[i], most);
    }
    return strongest;
}

/* A point is as near as the segment that ends at it, so a small brush misses no strand. */
static void weigh_points(const dab *touch, const vec3 *P, size_t count, float *weights) {
    vec3 from = seen_by(touch, P[0]);
    weights[0] = 0;
    for (size_t i = 1; i < count; i++) {
        vec3 to = seen_by(touch, P[i]);
        vec3 nearest = vec3_lerp(from, to, nearest_along(from, to));
        weights[i] = fade_at(touch->of->fade, vec3_dot(nearest, nearest));
        from = to;
    }
}

static void weigh_strand(const brushing *job, size_t strand, float *weights) {
    const dab *touch = job->touch;
    const vec3 *P = points_in(job->hair, strand);
    size_t count = count_in(job->hair, strand);
    memset(weights, 0, count * sizeof *weights);
    if (!is_open(job, strand)) {
        return;
    }
    if (job->brush == PART) {
        vec3 root = seen_by(touch, P[0]);
        weights[0] = fade_at(touch->of->fade, vec3_dot(root, root));
    } else {
        weigh_points(touch, P, count, weights);
    }
    int32_t strongest = touch->of->front_only ? strongest_of(weights, count) : -1;
    if (strongest >= 0 && is_hidden(&job->hair->on.posed, P[strongest], touch->eye)) {
        memset(weights, 0, count * sizeof *weights);
    }
    for (size_t i = 1; job->brush == GRAB && i < count; i++) {
        weights[i] = max_float(weights[i], weights[i - 1]); /* the rest of the strand comes along */
    }
}

static float *weights_of(const brushing *job, size_t strand) {
    return job->weights[job->touch->is_mirrored] + job->hair->firsts[strand];
}

/* `grab` keeps the weights of its first dab. */
static void weigh_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const brushing *job = user;
    for (size_t s = begin; s < end; s++) {
        if (job->brush != GRAB || job->touch->is_first) {
            weigh_strand(job, s, weights_of(job, s));
        }
        job->strongest[s] = strongest_of(weights_of(job, s), count_in(job->hair, s));
    }
}

static void find_flow(brushing *job) {
    const vec3 none = {0, 0, 0};
    memset(job->flow, 0, sizeof job->flow);
    for (size_t s = 0; s < job->hair->count; s++) {
        const vec3 *P = points_in(job->hair, s);
        size_t count = job->strongest[s] < 0 ? 0 : count_in(job->hair, s);
        for (size_t i = 1; i < count; i++) {
            vec3 *flow = &job->flow[(i - 1) * FLOW_STEPS / (count - 1)];
            *flow = vec3_add_scaled(*flow, vec3_normalize_or(vec3_sub(P[i], P[i - 1]), none),
                                    weights_of(job, s)[i]);
        }
    }
    for (size_t step = 0; step < FLOW_STEPS; step++) {
        job->flow[step] = vec3_normalize_or(job->flow[step], none);
    }
}

/* Level, unless the skin is steep, so that hair which is thrown over still hangs. */
static vec3 left_of(const skin *on, const dab *touch, vec3 up) {
    const vec3 none = {0, 0, 0};
    anchor at = closest_anchor(&on->posed, touch->to, INFINITY);
    motion carried = skin_motion(on, at);
    vec3 normal = at.triangle < 0 ? none : move_vector(&carried, smooth_normal(on, at));
    vec3 left = vec3_normalize_or(vec3_cross(normal, vec3_sub(touch->to, touch->from)), none);
    up = move_vector(&carried, up);
    float slope = vec3_dot(left, up);
    return fabsf(slope) < STEEP ? vec3_normalize_or(vec3_add_scaled(left, up, -slope), none) : left;
}

/* ---- Dabs ------------------------------------------------------------------------------------ */

static void mark(const brushing *job, size_t strand, bool inverted) {
    uint32_t *flags = &job->hair->entries[strand].saved.flags;
    uint32_t flag = job->brush == DELETE ? DELETED : job->brush == SELECT ? SELECTED : FROZEN;
    *flags = inverted && flag != DELETED ? *flags & ~flag : *flags | flag;
}

static void brush_range(void *user, size_t begin, size_t end, uint32_t thread) {
    const brushing *job = user;
    const stroke *whole = job->touch->of;
    groom *hair = job->hair;
    for (size_t s = begin; s < end; s++) {
        if (job->strongest[s] < 0) {
            continue;
        }
        if (job->brush >= DELETE) {
            mark(job, s, whole->inverted);
            continue;
        }
        brushed strand = {job->touch,
                          points_in(hair, s),
                          count_in(hair, s),
                          normal_of(&hair->posed, s),
                          &hair->entries[s].saved,
                          weights_of(job, s),
                          (size_t)job->strongest[s],
                          job->flow,
                          job->left,
                          job->goals + s,
                          job->shortest,
                          {whole->collides ? &hair->on.posed : NULL, whole->distance},
                          job->befores + thread * job->longest,
                          job->lengths + thread * job->longest};
        hair->is_reshaped[s] |= reshape_strand(&strand);
    }
}

static bool brush_dab(mane_call *call, void *user, const dab *touch) {
    brushing *job = user;
    job->touch = touch;
    if (!mane_parallel_for(call, job->hair->count, STRANDS_PER_TASK, weigh_range, job)) {
        return false;
    }
    if (job->brush == SMOOTH) {
        find_flow(job);
    } else if (job->brush == PART) {
        job->left = left_of(&job->hair->on, touch, scene_up(call->scene));
    }
    return (touch->strength == 0 && job->brush != GRAB) ||
           mane_parallel_for(call, job->hair->count, GRAIN, brush_range, job);
}

/* Long hair may lie nearer to a shoulder than to the head that it moves with. */
static anchor nearest_root(void *user, const dab *touch) {
    const groom *hair = ((const brushing *)user)->hair;
    anchor nearest = {-1, 0, 0};
    float least = INFINITY;
    for (size_t s = 0; s < hair->count; s++) {
        for (size_t i = 0; i < count_in(hair, s); i++) {
            float squared = vec3_distance_squared(points_in(hair, s)[i], touch->to);
            nearest = squared < least ? hair->entries[s].saved.root.at : nearest;
            least = min_float(squared, least);
        }
    }
    return nearest;
}

/* A stroke without points marks every strand. It deletes only those that are selected. */
static void mark_all(const brushing *job, const stroke *whole) {
    if (whole->point_count || whole->continued || whole->unfinished || job->brush < DELETE ||
        (job->brush == DELETE && !job->has_selection)) {
        return;
    }
    for (size_t s = 0; s < job->hair->count; s++) {
        if (is_open(job, s)) {
            mark(job, s, whole->inverted);
        }
    }
}

bool brush_strands(mane_call *call, groom *hair, const stroke *whole, mane_value *binding) {
    size_t total = hair->firsts[hair->count];
    brushing job = {hair, .brush = (sculpt_brush)whole->brush,
                    .shortest = SHORTEST_CM * (float)call->scene->units_per_cm};
    for (size_t s = 0; s < hair->count; s++) {
        job.has_selection |= (hair->entries[s].saved.flags & (SELECTED | DELETED)) == SELECTED;
        job.longest = count_in(hair, s) > job.longest ? count_in(hair, s) : job.longest;
    }
    job.weights[0] = scratch_zeroed(call, 2 * total, sizeof(float));
    job.strongest = mane_scratch(call, hair->count, sizeof *job.strongest);
    job.befores = mane_scratch(call, call->thread_count * job.longest, sizeof *job.befores);
    job.lengths = mane_scratch(call, call->thread_count * job.longest, sizeof *job.lengths);
    job.goals = scratch_zeroed(call, hair->count, sizeof *job.goals);
    if (!job.goals || !job.weights[0] || !job.strongest || !job.befores || !job.lengths) {
        return false;
    }
    job.weights[1] = job.weights[0] + total;
    const mane_array *grip = mane_get(call, mane_binding(call), MANE_WHOLE, "grip");
    if (whole->continued && grip && grip->count == 2 * total) {
        memcpy(job.weights[0], grip->data, 2 * total * sizeof(float));
        memcpy(job.goals, array_data(call, mane_binding(call), MANE_WHOLE, "goals"),
               hair->count * sizeof *job.goals);
    }
    mark_all(&job, whole);
    return lay_stroke(call, whole, &hair->on, (brush_work){brush_dab, nearest_root, &job},
                      binding) &&
           (job.brush != GRAB || !whole->unfinished ||
            (keep_table(call, binding, "grip", job.weights[0], 2 * total, sizeof(float)) &&
             keep_table(call, binding, "goals", job.goals, hair->count, sizeof(vec3))));
}
