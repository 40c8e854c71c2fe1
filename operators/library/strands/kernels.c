#include "strands/kernels.h"

#include "strands/batch.h"

void KERNEL(outline_tile)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const strand_outlines *job = user;
    const vvec3 *P = (const vvec3 *)tile->input;
    size_t used = tile->from->used;
    if (job->roots) {
        store_vec3s(job->roots + tile->position, used, P[0]);
    }
    if (job->tips) {
        store_vec3s(job->tips + tile->position, used, P[tile->from->longest]);
    }
    if (job->lengths) {
        vfloat lengths = open_batch(&job->pass, tile).strand_length;
        memcpy(job->lengths + tile->position, &lengths, used * sizeof(float));
    }
}

void KERNEL(place_tile)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const strand_placing *job = user;
    const mane_tile_rows *rows = tile->from;
    turning turn = turn_between_lanes(job->from ? load_row_quads(rows, job->from, 4)
                                                : vquat_all(QUAT_IDENTITY),
                                      load_row_quads(rows, job->to, 4), job->mirrored);
    vvec3 root = vquat_vector(load_row_quads(rows, job->roots, 3));
    if (job->gaps) {
        root = vvec3_add(root, turned_by(&turn, vquat_vector(load_row_quads(rows, job->gaps, 3))));
    }
    const vvec3 *P = (const vvec3 *)tile->input;
    vvec3 *result = (vvec3 *)tile->output;
    vvec3 pivot = P[0];
    for (size_t i = 0; i < rows->longest; i++) {
        vvec3 v = vvec3_sub(P[i], pivot);
        result[i] = vvec3_add(vvec3_add_scaled(vvec3_scale(turn.x, v.x), turn.y, v.y),
                              vvec3_add_scaled(root, turn.z, v.z));
    }
}
