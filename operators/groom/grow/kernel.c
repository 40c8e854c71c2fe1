#include "grow.h"

#include "strands/batch.h"

enum { STREAM_LENGTH = 0x67726f };

LANE_INLINE vfloat strand_lengths(const growing *job, const mane_tile_rows *rows) {
    vfloat length = vfloat_all(job->length.value);
    if (job->length.channel.per_curve) {
        length *= vfloat_max(load_row_floats(rows, job->length.channel.per_curve), vfloat_all(0));
    }
    if (!is_all(job->length_random, 0)) {
        length *= 1 - amount_lanes(rows, job->length_random) *
                          random_units(job->seed, load_row_ints(rows, job->ids), STREAM_LENGTH);
    }
    return length;
}

void KERNEL(grow_strands)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const growing *job = user;
    const mane_tile_rows *rows = tile->to;
    vvec3 root = vquat_vector(load_row_quads(rows, job->roots, 3));
    vvec3 normal =
        job->frames ? vquat_z_axis(load_row_quads(rows, job->frames, 4)) : vvec3_all(job->up);
    vvec3 step = vvec3_scale(normal, strand_lengths(job, rows) * (1 / (float)(rows->longest - 1)));
    vvec3 *P = (vvec3 *)tile->output;
    vfloat steps = {0};
    for (size_t i = 0, count = rows->longest; i < count; i++, steps += 1) {
        P[i] = vvec3_add_scaled(root, step, steps);
    }
}
