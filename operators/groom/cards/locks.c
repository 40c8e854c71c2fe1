/* Bisecting k-means: the lock whose strands differ most is split in two, until there are enough. So
 * the time grows with the logarithm of the count, and a coarser level of detail is an earlier stage
 * of the same run. */
#include "cards.h"

#include "math/quad.h"
#include "strands/sample.h"
#include "values/scratch.h"

#include <stdlib.h>

enum { SAMPLES = 4, QUADS = 4, LOOKED_AT = 96, ROUNDS = 4 };

/* Against the later points, so that the scalp is covered. */
#define ROOT_WEIGHT 1.5f
/* Times the strand's length: tells the two sides of an ear apart. */
#define NORMAL_WEIGHT 0.25f

/* Points along a strand, with its root's normal in their fourth floats. */
typedef struct outline {
    quad at[QUADS];
} outline;

/* A range of `order`. */
typedef struct lock {
    size_t first, count;
    outline mean;
    double spread; /* the sum of squared distances from the mean */
} lock;

typedef struct sorting {
    const curves_view *hair;
    outline *outlines;
    int32_t *order, *spare;
    lock *heap; /* the greatest spread first */
    size_t lock_count;
} sorting;

static void outline_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const sorting *job = user;
    for (size_t i = begin; i < end; i++) {
        size_t strand = (size_t)job->order[i];
        vec3 at[SAMPLES];
        sample_strand(job->hair, strand, SAMPLES, at);
        vec3 normal = vec3_scale(root_normal(job->hair, strand),
                                 NORMAL_WEIGHT * vec3_distance(at[0], at[SAMPLES - 1]));
        at[0] = vec3_scale(at[0], ROOT_WEIGHT);
        for (int k = 0; k < QUADS; k++) {
            job->outlines[strand].at[k] =
                (quad){at[k].x, at[k].y, at[k].z, k < 3 ? vec3_axis(normal, k) : 0};
        }
    }
}

static float separation(const outline *a, const outline *b) {
    quad sum = {0};
    for (int k = 0; k < QUADS; k++) {
        quad gap = a->at[k] - b->at[k];
        sum += gap * gap;
    }
    return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

/* Makes `mean` that of `count` outlines, given the last of them. */
static void add_to_mean(outline *mean, const outline *last, size_t count) {
    for (int k = 0; k < QUADS; k++) {
        mean->at[k] += (last->at[k] - mean->at[k]) * (1 / (float)count);
    }
}

/* Sums are taken from the first strand, so that they keep their precision far from the origin. */
static lock measure_lock(const sorting *job, size_t first, size_t count) {
    lock out = {first, count, job->outlines[job->order[first]], 0};
    outline origin = out.mean;
    outline sum = {0};
    for (size_t i = first; i < first + count; i++) {
        const outline *one = &job->outlines[job->order[i]];
        out.spread += separation(one, &origin);
        for (int k = 0; k < QUADS; k++) {
            sum.at[k] += one->at[k] - origin.at[k];
        }
    }
    for (int k = 0; k < QUADS; k++) {
        out.mean.at[k] += sum.at[k] / (float)count;
    }
    out.spread =
        count < 2 ? -1 : fmax(out.spread - (double)count * separation(&out.mean, &origin), 0);
    return out;
}

static const outline *farthest(const outline *const *among, size_t count, const outline *from) {
    const outline *found = among[0];
    for (size_t i = 1; i < count; i++) {
        found = separation(among[i], from) > separation(found, from) ? among[i] : found;
    }
    return found;
}

/* Two means, from some of the lock's strands. */
static void find_halves(const sorting *job, const lock *whole, outline halves[2]) {
    const outline *some[LOOKED_AT];
    size_t count = whole->count < LOOKED_AT ? whole->count : LOOKED_AT;
    some[0] = &job->outlines[job->order[whole->first]];
    for (size_t i = 1; i < count; i++) {
        some[i] = &job->outlines[job->order[whole->first + i * whole->count / count]];
    }
    halves[0] = *farthest(some, count, &whole->mean);
    for (int k = 0; k < QUADS; k++) {
        halves[1].at[k] = 2 * whole->mean.at[k] - halves[0].at[k];
    }
    for (int round = 0; round < ROUNDS; round++) {
        outline next[2] = {halves[0], halves[1]};
        size_t sizes[2] = {0, 0};
        for (size_t i = 0; i < count; i++) {
            bool side = separation(some[i], &halves[1]) < separation(some[i], &halves[0]);
            add_to_mean(&next[side], some[i], ++sizes[side]);
        }
        memcpy(halves, next, sizeof next);
    }
}

/* Keeps each half's order, and returns the size of the first. */
static size_t part_strands(const sorting *job, const lock *whole) {
    outline halves[2];
    find_halves(job, whole, halves);
    int32_t *order = job->order + whole->first;
    size_t kept = 0;
    size_t moved = 0;
    for (size_t i = 0; i < whole->count; i++) {
        int32_t strand = order[i];
        const outline *one = &job->outlines[strand];
        bool moves = separation(one, &halves[1]) < separation(one, &halves[0]);
        order[kept] = job->spare[moved] = strand;
        kept += !moves;
        moved += moves;
    }
    memcpy(order + kept, job->spare, moved * sizeof *order);
    return kept == 0 || moved == 0 ? whole->count / 2 : kept;
}

static void push_lock(sorting *job, lock added) {
    size_t at = job->lock_count++;
    for (; at > 0 && job->heap[(at - 1) / 2].spread < added.spread; at = (at - 1) / 2) {
        job->heap[at] = job->heap[(at - 1) / 2];
    }
    job->heap[at] = added;
}

static lock pop_lock(sorting *job) {
    lock top = job->heap[0];
    lock last = job->heap[--job->lock_count];
    size_t at = 0;
    for (size_t child = 1; child < job->lock_count; at = child, child = 2 * at + 1) {
        child +=
            child + 1 < job->lock_count && job->heap[child + 1].spread > job->heap[child].spread;
        if (job->heap[child].spread <= last.spread) {
            break;
        }
        job->heap[at] = job->heap[child];
    }
    job->heap[at] = last;
    return top;
}

static card card_of(const sorting *job, const lock *from, size_t level) {
    card out = {.strands = job->order + from->first,
                .strand_count = from->count,
                .leader = job->order[from->first],
                .level = (int32_t)level};
    float nearest = INFINITY;
    for (size_t i = 0; i < from->count; i++) {
        float distance = separation(&job->outlines[out.strands[i]], &from->mean);
        out.leader = distance < nearest ? out.strands[i] : out.leader;
        nearest = min_float(distance, nearest);
    }
    return out;
}

/* By level, and then so that neighbours in the list are neighbours on the skin. */
static int compare_cards(const void *left, const void *right) {
    const card *a = left;
    const card *b = right;
    return a->level != b->level ? a->level - b->level
                                : (a->strands > b->strands) - (a->strands < b->strands);
}

static size_t list_strands(const curves_view *hair, int32_t *order) {
    size_t count = 0;
    for (size_t strand = 0; strand < hair->curve_count; strand++) {
        const vec3 *P = strand_points(hair, strand);
        for (size_t i = 1; i < curve_point_count(hair, strand); i++) {
            if (vec3_distance_squared(P[i], P[0]) > TINY_SQUARED) {
                order[count++] = (int32_t)strand;
                break;
            }
        }
    }
    return count;
}

/* A later split only reorders strands within a lock, so a coarse level's ranges stay true. */
bool find_locks(mane_call *call, deck *out, const size_t *counts, size_t levels) {
    size_t strands = out->hair.curve_count;
    sorting job = {.hair = &out->hair,
                   .outlines = mane_scratch(call, strands, sizeof(outline)),
                   .order = mane_scratch(call, strands, sizeof(int32_t)),
                   .spare = mane_scratch(call, strands, sizeof(int32_t)),
                   .heap = mane_scratch(call, counts[0], sizeof(lock))};
    out->cards = mane_scratch(call, levels * counts[0], sizeof(card));
    size_t usable = mane_stopped(call) ? 0 : list_strands(job.hair, job.order);
    if (usable == 0 || !mane_parallel_for(call, usable, STRANDS_PER_TASK, outline_range, &job)) {
        return !mane_stopped(call);
    }
    push_lock(&job, measure_lock(&job, 0, usable));
    for (size_t level = levels; level-- > 0;) {
        while (job.lock_count < counts[level] && job.heap[0].count > 1 && !mane_stopped(call)) {
            lock whole = pop_lock(&job);
            size_t half = part_strands(&job, &whole);
            push_lock(&job, measure_lock(&job, whole.first, half));
            push_lock(&job, measure_lock(&job, whole.first + half, whole.count - half));
        }
        for (size_t i = 0; i < job.lock_count; i++) {
            out->cards[out->count++] = card_of(&job, &job.heap[i], level);
        }
    }
    qsort(out->cards, out->count, sizeof(card), compare_cards);
    mane_scratch_free(call, job.outlines);
    return !mane_stopped(call);
}
