/* Even spacing by best candidate (Mitchell): each root takes, of several draws, the one farthest
 * from the roots before it. Pushing finished roots apart would even them too, but then a lower
 * density would move them all. Here the first tenth of the roots is itself evenly spaced, and stays
 * where it is whatever follows.
 *
 * Draws are made in parallel, a batch at a time; choosing is sequential, over a hash grid that is
 * rebuilt finer as it fills. */
#include "sampler.h"

#include "common/random.h"

#include <string.h>

enum { GRAIN = 2048, BATCH_DRAWS = 65536, FIRST_CAPACITY = 16 };

/* Room is the squared distance to the nearest root, in units of the area that a root has there.
 * More than this counts as no better, which bounds the search. */
#define AMPLE_ROOM 1.0f

/* So does treating the sparsest parts of a map as if they had this share of its mean. */
#define SPARSEST (1.0f / 64)

typedef struct draw {
    anchor at;
    vec3 position;
    float density; /* relative to the map's mean */
} draw;

typedef struct grid_entry {
    vec3 position;
    int32_t next;
} grid_entry;

typedef struct root_grid {
    grid_entry *entries;
    int32_t *heads;
    size_t count, capacity; /* there are 2 * capacity heads, a power of two */
    float area;             /* that the roots share, at the map's mean density */
    float cells_per_unit;
} root_grid;

typedef struct drawing {
    const sampler *from;
    size_t first_id, attempts;
    anchor *places;
    draw *draws;
} drawing;

static void draw_once(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const drawing *job = user;
    for (size_t id = begin; id < end; id++) {
        job->places[id] = draw_place(job->from, (int32_t)id, 0);
    }
}

static void draw_attempts(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const drawing *job = user;
    const sampler *from = job->from;
    for (size_t i = begin; i < end; i++) {
        anchor at = draw_place(from, (int32_t)(job->first_id + i / job->attempts),
                               (uint32_t)(i % job->attempts));
        float density = density_at(from, at) / (float)from->mean_density;
        job->draws[i] = (draw){at, anchor_position(from->mesh->P, from->triangles->points, at),
                               max_float(density, SPARSEST)};
    }
}

static int32_t cell_of(const root_grid *grid, float coordinate) {
    float scaled = clamp_float(coordinate * grid->cells_per_unit, -1e9f, 1e9f);
    return (int32_t)scaled - (scaled < 0);
}

/* Cells that are neighbours in x stay neighbours in memory. */
static int32_t *head_at(const root_grid *grid, int32_t x, int32_t y, int32_t z) {
    uint64_t row = random_mix((uint64_t)(uint32_t)y << 32 | (uint32_t)z);
    return &grid->heads[(row + (uint32_t)x) & (2 * grid->capacity - 1)];
}

static int32_t *head_of(const root_grid *grid, vec3 p) {
    return head_at(grid, cell_of(grid, p.x), cell_of(grid, p.y), cell_of(grid, p.z));
}

static void link_root(root_grid *grid, size_t index) {
    int32_t *head = head_of(grid, grid->entries[index].position);
    grid->entries[index].next = *head;
    *head = (int32_t)index;
}

static void resize_grid(root_grid *grid, size_t capacity) {
    grid->capacity = capacity;
    grid->cells_per_unit = sqrtf((float)capacity / grid->area) / 2.5f;
    memset(grid->heads, 0xff, 2 * capacity * sizeof *grid->heads);
    for (size_t i = 0; i < grid->count; i++) {
        link_root(grid, i);
    }
}

static void add_root(root_grid *grid, vec3 position) {
    if (grid->count == grid->capacity) {
        resize_grid(grid, 2 * grid->capacity);
    }
    grid->entries[grid->count].position = position;
    link_root(grid, grid->count++);
}

static float nearest_in(const root_grid *grid, int32_t first, vec3 position, float squared) {
    for (int32_t i = first; i >= 0; i = grid->entries[i].next) {
        squared = min_float(squared, vec3_distance_squared(grid->entries[i].position, position));
    }
    return squared;
}

/* Gives up, with some value no greater, once the room is known not to exceed `to_beat`. */
static float room_at(const root_grid *grid, const draw *candidate, float to_beat) {
    vec3 p = candidate->position;
    float area_each = grid->area / ((float)(grid->count + 1) * candidate->density);
    float ample = AMPLE_ROOM * area_each;
    float lost = to_beat * area_each;
    float squared = nearest_in(grid, *head_of(grid, p), p, ample);
    float reach = sqrtf(squared);
    int32_t first_x = cell_of(grid, p.x - reach);
    int32_t last_x = cell_of(grid, p.x + reach);
    for (int32_t z = cell_of(grid, p.z - reach); z <= cell_of(grid, p.z + reach); z++) {
        for (int32_t y = cell_of(grid, p.y - reach); y <= cell_of(grid, p.y + reach); y++) {
            for (int32_t x = first_x; squared > lost && x <= last_x; x++) {
                squared = nearest_in(grid, *head_at(grid, x, y, z), p, squared);
            }
        }
    }
    return squared <= lost ? to_beat : squared < ample ? squared / area_each : AMPLE_ROOM;
}

static const draw *roomiest(const root_grid *grid, const draw *draws, size_t attempts) {
    const draw *best = draws;
    float most = 0;
    for (size_t i = 0; i < attempts && most < AMPLE_ROOM; i++) {
        float room = room_at(grid, &draws[i], most);
        best = room > most ? &draws[i] : best;
        most = max_float(most, room);
    }
    return best;
}

bool place_roots(mane_call *call, const sampler *from, uint32_t attempts, anchor *places,
                 size_t count) {
    drawing job = {.from = from, .attempts = attempts, .places = places};
    if (attempts == 1 || count == 0) {
        return mane_parallel_for(call, count, GRAIN, draw_once, &job);
    }
    root_grid grid = {.entries = mane_scratch(call, count, sizeof(grid_entry)),
                      .heads = mane_scratch(call, 4 * (count + FIRST_CAPACITY), sizeof(int32_t)),
                      .area = (float)(from->weighted_area / from->mean_density)};
    job.draws = mane_scratch(call, BATCH_DRAWS, sizeof *job.draws);
    if (!grid.entries || !grid.heads || !job.draws) {
        return false;
    }
    resize_grid(&grid, FIRST_CAPACITY);
    while (grid.count < count) {
        job.first_id = grid.count;
        size_t batch = BATCH_DRAWS / attempts;
        batch = batch < count - grid.count ? batch : count - grid.count;
        if (!mane_parallel_for(call, batch * attempts, GRAIN, draw_attempts, &job)) {
            return false;
        }
        for (size_t i = 0; i < batch; i++) {
            const draw *best = roomiest(&grid, job.draws + i * attempts, attempts);
            places[grid.count] = best->at;
            add_root(&grid, best->position);
        }
    }
    mane_scratch_free(call, grid.entries);
    mane_scratch_free(call, grid.heads);
    return true;
}
