#include "strands/strands.h"

#include "simd/finite.h"

float strand_length(const curves_view *curves, size_t curve) {
    const vec3 *P = strand_points(curves, curve);
    float length = 0;
    for (size_t i = 1; i < curve_point_count(curves, curve); i++) {
        length += vec3_distance(P[i], P[i - 1]);
    }
    return length;
}

size_t most_points(const curves_view *curves) {
    size_t most = 0;
    for (size_t curve = 0; curve < curves->curve_count; curve++) {
        size_t count = curve_point_count(curves, curve);
        most = count > most ? count : most;
    }
    return most;
}

vec3 *gather_roots(mane_call *call, const curves_view *curves) {
    vec3 *roots = mane_scratch(call, curves->curve_count, sizeof *roots);
    for (size_t curve = 0; roots && curve < curves->curve_count; curve++) {
        roots[curve] = strand_root(curves, curve);
    }
    return roots;
}

/* The z axis follows the first segment, and the x axis looks to the next strand's root or, for a
 * strand that is alone, to its tip. */
static quat derive_root_frame(const curves_view *curves, size_t curve) {
    size_t count = curve_point_count(curves, curve);
    if (count < 2) {
        return QUAT_IDENTITY;
    }
    const vec3 *P = strand_points(curves, curve);
    vec3 normal = vec3_normalize_or(vec3_sub(P[1], P[0]), (vec3){0, 0, 1});
    vec3 landmark = curves->curve_count > 1 ? strand_root(curves, (curve + 1) % curves->curve_count)
                                            : P[count - 1];
    return quat_from_normal(normal, vec3_sub(landmark, P[0]));
}

bool view_framed_curves(mane_call *call, const mane_value *value, curves_view *out) {
    *out = view_curves(call, value);
    if (!out->root_frame) {
        quat *frames = mane_scratch(call, out->curve_count, sizeof *frames);
        for (size_t curve = 0; frames && curve < out->curve_count; curve++) {
            frames[curve] = derive_root_frame(out, curve);
        }
        out->root_frame = frames;
    }
    return out->root_frame != NULL;
}

quat turn_between_frames(quat from, quat to) {
    bool equal = from.x == to.x && from.y == to.y && from.z == to.z && from.w == to.w;
    return equal ? QUAT_IDENTITY : quat_normalize(quat_mul(to, quat_conjugate(from)));
}

bool run_strand_pass(mane_call *call, strand_pass *pass, mane_range_fn *kernel, void *job) {
    /* A batch's points and results, its lengths and u, and the spare buffers. */
    size_t floats_per_point = 3 + 3 + 1 + 1 + 4 * (size_t)pass->spare_buffers;
    pass->buffer_points = most_points(&pass->curves) + 2;
    pass->workspace_size =
        pass->buffer_points * floats_per_point * MAX_LANES * sizeof(float) + pass->spare_bytes;
    pass->workspaces = mane_scratch(call, call->thread_count, pass->workspace_size);
    size_t count = pass->selection ? pass->selection_count : pass->curves.curve_count;
    bool done = pass->workspaces && mane_parallel_for(call, count, STRANDS_PER_TASK, kernel, job);
    mane_scratch_free(call, pass->workspaces);
    return done;
}

bool output_strand_pass(mane_call *call, mane_value *hair, strand_pass *pass, mane_range_fn *kernel,
                        void *job) {
    if (!pass->result) {
        pass->result = add_vec3s(call, hair, MANE_POINT, "P", pass->curves.point_count);
    }
    atomic_bool overflowed = false;
    pass->overflowed = &overflowed;
    bool done = pass->result && run_strand_pass(call, pass, kernel, job);
    pass->overflowed = NULL;
    if (!done) {
        return false;
    }
    for (size_t i = 0; pass->reflected && i < pass->curves.point_count; i++) {
        pass->result[i].x = -pass->result[i].x;
    }
    vouch_finite(call, hair, MANE_POINT, "P", overflowed);
    return mane_output(call, "hair", hair);
}
