#include "strands/strands.h"

#include "strands/kernels.h"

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

const vec3 *gather_roots(mane_call *call, const curves_view *curves) {
    if (curves->roots) {
        return curves->roots;
    }
    vec3 *roots = mane_scratch(call, curves->curve_count, sizeof *roots);
    if (roots && !curves->P) {
        return outline_strands(call, &(strand_outlines){.pass.curves = *curves, .roots = roots})
                   ? roots
                   : NULL;
    }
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
    if (!mane_get(call, value, MANE_CURVE, "root_frame") && !(value = mane_settle(call, value))) {
        return false;
    }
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

static mane_kernel describe_kernel(const strand_pass *pass, size_t job_size,
                                   strand_kernel *kernel) {
    /* A batch's lengths and u, room for a result, and the spare buffers. */
    size_t floats_per_point = 1 + 1 + 3 + 4 * (size_t)pass->spare_buffers;
    return (mane_kernel){
        sizeof(mane_kernel), kernel, pass, job_size, floats_per_point * sizeof(float),
        pass->memory_size};
}

bool run_strand_pass(mane_call *call, const strand_pass *pass, size_t job_size,
                     strand_kernel *kernel) {
    mane_kernel described = describe_kernel(pass, job_size, kernel);
    return mane_visit_tiles(call, pass->curves.value, pass->selection, pass->selection_count,
                            &described);
}

bool add_strand_pass(mane_call *call, mane_value *hair, const strand_pass *pass, size_t job_size,
                     strand_kernel *kernel) {
    mane_kernel described = describe_kernel(pass, job_size, kernel);
    return mane_add_tiled(call, hair, pass->curves.value, &described);
}

bool output_strand_pass(mane_call *call, mane_value *hair, const strand_pass *pass, size_t job_size,
                        strand_kernel *kernel) {
    return add_strand_pass(call, hair, pass, job_size, kernel) && mane_output(call, "hair", hair);
}

bool outline_strands(mane_call *call, const strand_outlines *job) {
    return run_strand_pass(call, &job->pass, sizeof *job, PICK_KERNEL(call, outline_tile));
}

bool move_rigidly(mane_call *call, mane_value *hair, const strand_placing *job) {
    return add_strand_pass(call, hair, &job->pass, sizeof *job, PICK_KERNEL(call, place_tile));
}
