#include "reach.h"

#include "simulation.h"
#include "strands/strands.h"

/* Room for what a strand may stretch within a frame, as a factor. */
#define STRETCH_ALLOWED 1.25f
/* Stretching stiffness over mass. A blow at 70 m/s strains such a strand by about an eighth. */
#define STRETCHY_BELOW 0.1f
/* In cm, beyond the distance at which a point follows a surface. */
#define MARGIN 1.0f
#define BLOCKS_PER_CHUNK 32

typedef struct range {
    float least, most;
} range;

typedef struct reach_job {
    const simulation *sim;
    curves_view simulated;  /* where the frame starts */
    range stretching, mass; /* before their channels */
    bool unbounded;
    reach *blocks;
} reach_job;

static range with_value(range so_far, float value) {
    return (range){min_float(so_far.least, value), max_float(so_far.most, value)};
}

static range range_along(const mapped_param *param) {
    range found = {INFINITY, -INFINITY};
    for (size_t i = 0; i < param->ramp.count; i++) {
        found = with_value(found, param->value * param->ramp.points[i][1]);
    }
    return found;
}

static range range_in(const curves_view *hair, size_t curve, channel map) {
    size_t root = (size_t)hair->offsets[curve];
    float first = channel_at(map, curve, root, 1);
    range found = {first, first};
    for (size_t i = 1; map.per_point && i < curve_point_count(hair, curve); i++) {
        found = with_value(found, map.per_point[root + i]);
    }
    return found;
}

/* Sets its softest point against its heaviest. */
static bool is_stretchy(const reach_job *job, size_t curve) {
    const material_settings *material = &job->sim->settings.material;
    float stretching = range_in(&job->sim->hair, curve, material->stretching.channel).least;
    float mass = range_in(&job->sim->hair, curve, material->mass.channel).most;
    return !(job->stretching.least * max_float(stretching, 0) >
             STRETCHY_BELOW * job->mass.most * max_float(mass, 0));
}

static reach joined_reach(reach a, reach b) {
    return (reach){bounds_joined(a.roots, b.roots), max_float(a.radius, b.radius)};
}

static reach reach_of_strand(const reach_job *job, size_t curve) {
    const simulation *sim = job->sim;
    int32_t root = sim->hair.offsets[curve];
    vec3 path[] = {sim->hair.P[root], (sim->teleported ? &sim->hair : &job->simulated)->P[root]};
    reach found = {bounds_of_points(path, 2), INFINITY};
    if (!job->unbounded && !is_stretchy(job, curve)) {
        const mesh_settings *meshes = &sim->settings.meshes;
        float length =
            max_float(strand_length(&sim->hair, curve), strand_length(&job->simulated, curve));
        found.radius = STRETCH_ALLOWED * length +
                       (meshes->radius + meshes->reach + MARGIN) * sim->settings.to_scene;
    }
    return found;
}

static void reach_of_blocks(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const reach_job *job = user;
    for (size_t i = begin; i < end; i++) {
        const strand_block *block = &job->sim->layout.blocks[i];
        reach found = {NO_BOUNDS, 0};
        for (int32_t lane = 0; lane < block->strand_count; lane++) {
            found = joined_reach(found, reach_of_strand(job, (size_t)block->strand[lane]));
        }
        job->blocks[i] = found;
    }
}

bool find_reach(const simulation *sim, const mane_value *before, hair_reach *out) {
    mane_call *call = sim->call;
    const material_settings *material = &sim->settings.material;
    size_t count = sim->layout.block_count;
    reach_job job = {.sim = sim,
                     .simulated = sim->hair,
                     .stretching = range_along(&material->stretching),
                     .mass = range_along(&material->mass),
                     .unbounded = material->root_count == 0 || mane_param_text(call, "script")[0],
                     .blocks = mane_scratch(call, count, sizeof(reach))};
    if (before) {
        job.simulated.P = array_data(call, before, MANE_POINT, "P");
    }
    if (!job.blocks || !mane_parallel_for(call, count, BLOCKS_PER_CHUNK, reach_of_blocks, &job)) {
        return false;
    }
    *out = (hair_reach){{NO_BOUNDS, 0}, job.blocks, count};
    for (size_t i = 0; i < count; i++) {
        out->all = joined_reach(out->all, job.blocks[i]);
    }
    return true;
}

static bool is_within(reach from, bounds box, float scale) {
    vec3 gap = vec3_max(vec3_sub(box.low, from.roots.high), vec3_sub(from.roots.low, box.high));
    return vec3_length(vec3_max(gap, (vec3){0})) <= scale * from.radius;
}

bool reaches(const hair_reach *hair, bounds box, float scale) {
    size_t count = is_within(hair->all, box, scale) ? hair->block_count : 0;
    for (size_t i = 0; i < count; i++) {
        if (is_within(hair->blocks[i], box, scale)) {
            return true;
        }
    }
    return false;
}

void mark_reaching_blocks(const hair_reach *hair, bounds box, bool *flags) {
    for (size_t i = 0; i < hair->block_count; i++) {
        flags[i] = flags[i] || is_within(hair->blocks[i], box, 1);
    }
}
