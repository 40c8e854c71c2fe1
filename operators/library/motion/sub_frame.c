#include "motion/sub_frame.h"

#include "motion/detour.h"
#include "strands/strands.h"

#define PLACED_PER_TASK 16

/* Each of the arrays has a part for each thread. */
typedef struct placing {
    const sub_frame *between;
    vec3 *P;
    float cm;
    size_t most_points, most_meshes;
    segment_swing *segments;
    const moving_mesh **meshes;
    contact *contacts;
    vec3 *room;
} placing;

const int32_t *released_strands(const mane_call *call, const mane_value *hair) {
    const mane_array *array = mane_get(call, hair, MANE_CURVE, "released");
    return array && array->scalar == MANE_I32 && array->components == 1 ? array->data : NULL;
}

bounds reach_of_strands(const sub_frame *between) {
    bounds box = NO_BOUNDS;
    for (size_t curve = 0; curve < between->from.curve_count; curve++) {
        box = bounds_joined(box, reach_of_strand(between, curve));
    }
    return box;
}

/* It is on its way through a collider, so any way round would end in a jump. */
static bool has_let_go(const sub_frame *between, size_t curve) {
    return (between->released[0] && between->released[0][curve]) ||
           (between->released[1] && between->released[1][curve]);
}

static void place_strand(const placing *job, size_t curve, size_t thread) {
    const sub_frame *between = job->between;
    vec3 *points = job->P + between->from.offsets[curve];
    swing strand = plan_swing(between, curve, job->segments + thread * job->most_points);
    strand_contacts contacts = {.strand = &strand,
                                .meshes = job->meshes + thread * job->most_meshes,
                                .all = job->contacts + thread * job->most_meshes * job->most_points,
                                .cm = job->cm};
    bounds reach = job->most_meshes ? reach_of_strand(between, curve) : (bounds){0};
    for (size_t m = 0; m < between->collider_count && !has_let_go(between, curve); m++) {
        if (may_touch(&between->colliders[m], reach)) {
            contacts.meshes[contacts.mesh_count++] = &between->colliders[m];
        }
    }
    if (contacts.mesh_count > 0) {
        swing_round_colliders(&strand, &contacts,
                              job->room + thread * DETOUR_BUFFERS * job->most_points, points);
    } else {
        swing_to_now(&strand, points);
    }
}

static void place_strands(void *user, size_t begin, size_t end, uint32_t thread) {
    const placing *job = user;
    for (size_t curve = begin; curve < end; curve++) {
        if (curve_point_count(&job->between->from, curve) > 0) {
            place_strand(job, curve, thread);
        }
    }
}

bool place_sub_frame(mane_call *call, const sub_frame *between, vec3 *P) {
    placing job = {.between = between,
                   .P = P,
                   .cm = (float)call->scene->units_per_cm,
                   .most_points = most_points(&between->from)};
    for (size_t m = 0; m < between->collider_count; m++) {
        job.most_meshes += may_touch(&between->colliders[m], between->colliders[m].swept);
    }
    size_t points = call->thread_count * job.most_points;
    job.segments = mane_scratch(call, points, sizeof *job.segments);
    job.meshes = mane_scratch(call, call->thread_count * job.most_meshes, sizeof(moving_mesh *));
    job.contacts = mane_scratch(call, points * job.most_meshes, sizeof *job.contacts);
    job.room = mane_scratch(call, points * DETOUR_BUFFERS, sizeof *job.room);
    return P && !mane_stopped(call) &&
           mane_parallel_for(call, between->from.curve_count, PLACED_PER_TASK, place_strands, &job);
}
