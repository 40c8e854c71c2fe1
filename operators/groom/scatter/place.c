/* Blue-noise spacing by Mitchell's best-candidate sampling: each root takes, of several random
 * candidates, the one farthest from the earlier roots. The sequence is progressive: the first tenth
 * of the roots is itself evenly spaced, and does not depend on the rest. With relaxation, a lower
 * density would move every root.
 *
 * The roots of a batch choose in parallel, against the roots before the batch. Adding roots can
 * only shorten a candidate's distance, so a choice stands unless an earlier root of the same batch
 * lies nearer to it. Those few choose again, serially. */
#include "root_grid.h"
#include "sampler.h"

enum { GRAIN = 2048, CHOICES_PER_TASK = 32, PREFETCH_DISTANCE = 8 };

/* The grid is rebuilt finer each time the roots double. */
enum { FIRST_CAPACITY = 16, ROOTS_PER_BUCKET = 4 };
#define SPACINGS_PER_CELL 3.0f

/* A batch adds 1/BATCH_SHARE of the roots so far. About 2/BATCH_SHARE of it must choose again. */
enum { BATCH_SHARE = 64, LARGEST_BATCH = 2048 };

/* A candidate's score, its "room", is the squared distance to the nearest root divided by the local
 * area per root. It is capped at this value, which bounds the search radius. */
#define AMPLE_ROOM 1.0f

/* For the same reason, the local density counts as at least this fraction of the map's mean. */
#define SPARSEST (1.0f / 64)

typedef struct candidate {
    vec3 position;
    float area_each;
    float squared, room; /* upper bounds until `measured` */
    bool measured;
} candidate;

typedef struct placing {
    const sampler *from;
    uint32_t attempts;
    float area; /* that the roots share, at the map's mean density */
    anchor *places;
    vec3 *positions;
    size_t count, capacity; /* of the roots that are settled, and of the grid */
    root_grid all, batch;
    float *squared; /* for each root of the batch, to the nearest before the batch */
} placing;

static void draw_once(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const placing *job = user;
    draw_first_places(job->from, begin, end, job->places);
}

static candidate candidate_at(const placing *job, size_t id, anchor at) {
    const sampler *from = job->from;
    float density = max_float(density_at(from, at) / (float)from->mean_density, SPARSEST);
    return (candidate){.position = anchor_position(from->mesh->P, from->triangles->points, at),
                       .area_each = job->area / ((float)(id + 1) * density)};
}

static void set_distance(candidate *place, float squared) {
    place->squared = squared;
    place->room = min_float(squared / place->area_each, AMPLE_ROOM);
}

static size_t first_roomiest(const candidate *candidates, size_t count) {
    size_t best = 0;
    float most = 0;
    for (size_t i = 0; i < count; i++) {
        best = candidates[i].room > most ? i : best;
        most = max_float(candidates[i].room, most);
    }
    return best;
}

/* Returns the squared distance from the chosen candidate to the nearest root. Each candidate's own
 * cell gives an upper bound on its score; only the current best gets a full search. */
static float choose_place(const placing *job, size_t id) {
    anchor draws[MAX_ATTEMPTS];
    candidate candidates[MAX_ATTEMPTS];
    draw_places(job->from, (int32_t)id, job->attempts, draws);
    size_t count = 0;
    do {
        candidates[count] = candidate_at(job, id, draws[count]);
        prefetch_root_cell(&job->all, candidates[count].position);
    } while (++count < job->attempts);
    for (candidate *next = candidates; next < candidates + count; next++) {
        set_distance(next,
                     nearest_in_cell(&job->all, next->position, AMPLE_ROOM * next->area_each));
    }
    for (;;) {
        candidate *best = &candidates[first_roomiest(candidates, count)];
        if (best->measured) {
            job->places[id] = draws[best - candidates];
            job->positions[id] = best->position;
            return best->squared;
        }
        set_distance(best, nearest_root(&job->all, best->position, best->squared));
        best->measured = true;
    }
}

static void choose_places(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const placing *job = user;
    for (size_t i = begin; i < end; i++) {
        job->squared[i] = choose_place(job, job->count + i);
    }
}

static float cell_size(const placing *job) {
    return SPACINGS_PER_CELL * sqrtf(job->area / (float)job->capacity);
}

static void add_root(placing *job, size_t id, size_t end) {
    if (id + PREFETCH_DISTANCE < end) {
        prefetch_root_cell(&job->all, job->positions[id + PREFETCH_DISTANCE]);
    }
    add_to_root_grid(&job->all, job->positions[id]);
}

static void rebuild_grid(placing *job, size_t capacity) {
    job->capacity = capacity;
    reset_root_grid(&job->all, capacity / ROOTS_PER_BUCKET, cell_size(job));
    for (size_t id = 0; id < job->count; id++) {
        add_root(job, id, job->count);
    }
}

static size_t power_of_two_from(size_t least, size_t count) {
    while (least < count) {
        least *= 2;
    }
    return least;
}

/* The batch's own grid has coarse cells, since it holds few roots. */
static void settle_batch(placing *job, size_t size) {
    reset_root_grid(&job->batch, power_of_two_from(1, size), 4 * cell_size(job));
    size_t first = job->count;
    for (size_t id = first; id < first + size; id++) {
        float squared = job->squared[id - first];
        if (nearest_root(&job->batch, job->positions[id], squared) < squared) {
            choose_place(job, id);
        }
        add_to_root_grid(&job->batch, job->positions[id]);
        add_root(job, id, first + size);
    }
    job->count += size;
}

static size_t next_batch_size(const placing *job, size_t count) {
    size_t size = 1 + job->count / BATCH_SHARE;
    size_t left = (count < job->capacity ? count : job->capacity) - job->count;
    size = size < LARGEST_BATCH ? size : LARGEST_BATCH;
    return size < left ? size : left;
}

bool place_roots(mane_call *call, const sampler *from, uint32_t attempts, anchor *places,
                 size_t count) {
    placing job = {.from = from, .attempts = attempts, .places = places};
    if (attempts == 1 || count == 0) {
        return mane_parallel_for(call, count, GRAIN, draw_once, &job);
    }
    job.area = (float)(from->weighted_area / from->mean_density);
    job.positions = mane_scratch(call, count, sizeof *job.positions);
    job.squared = mane_scratch(call, LARGEST_BATCH, sizeof *job.squared);
    size_t largest_table = power_of_two_from(FIRST_CAPACITY, count) / ROOTS_PER_BUCKET;
    if (!job.positions || !job.squared ||
        !allocate_root_grid(call, largest_table, count, &job.all) ||
        !allocate_root_grid(call, LARGEST_BATCH, LARGEST_BATCH, &job.batch)) {
        return false;
    }
    while (job.count < count) {
        if (job.count == job.capacity) {
            rebuild_grid(&job, power_of_two_from(FIRST_CAPACITY, job.count + 1));
        }
        size_t size = next_batch_size(&job, count);
        if (!mane_parallel_for(call, size, CHOICES_PER_TASK, choose_places, &job)) {
            return false;
        }
        settle_batch(&job, size);
    }
    mane_scratch_free(call, job.all.buckets);
    mane_scratch_free(call, job.positions);
    return true;
}
