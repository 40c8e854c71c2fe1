/* The strands of a layer at a frame. */
#include "sculpt.h"

#include "values/attributes.h"

#include <string.h>

static bool pose_planted(mane_call *call, posed_layer *out) {
    const mane_value *roots = mane_referred(call, mane_binding(call), "roots");
    size_t count = out->bound.count - out->bound.input_count;
    atomic_bool overflowed = false;
    vec3 *P = mane_scratch(call, count, sizeof *P);
    frames_job job = {.anchors = array_data(call, roots, MANE_WHOLE, "anchors"),
                      .rest_frames = array_data(call, roots, MANE_CURVE, "root_frame"),
                      .frames = mane_scratch(call, count, sizeof(quat)),
                      .overflowed = &overflowed};
    if (!P || !job.frames || !pose_surface(call, roots, "mesh", &job.pose)) {
        return false;
    }
    PICK_KERNEL(call, pose_frames)(&job, 0, count, P);
    out->roots = P;
    out->frames = job.frames;
    out->rest_frames = job.rest_frames;
    out->flips = job.pose.handedness < 0;
    return true;
}

bool pose_layer(mane_call *call, posed_layer *out) {
    const mane_value *binding = mane_binding(call);
    const mane_value *hair = mane_input(call, "hair");
    *out =
        (posed_layer){view_layer(call, binding),
                      .input_rest_frames = array_data(call, binding, MANE_WHOLE, "input frames")};
    return (!hair || view_framed_curves(call, hair, &out->input)) &&
           check_bound_count(call, "hair", "strands", out->input.curve_count,
                             out->bound.input_count) &&
           pose_planted(call, out);
}

size_t points_of(const posed_layer *self, size_t strand) {
    return strand < self->bound.input_count ? curve_point_count(&self->input, strand)
                                            : self->bound.entries[strand].count / 3;
}

static quat frame_of(const posed_layer *self, size_t strand) {
    size_t inputs = self->bound.input_count;
    return strand < inputs ? self->input.root_frame[strand] : self->frames[strand - inputs];
}

motion motion_of(const posed_layer *self, size_t strand) {
    size_t inputs = self->bound.input_count;
    quat rest =
        strand < inputs ? self->input_rest_frames[strand] : self->rest_frames[strand - inputs];
    return (motion){turn_between_roots(rest, frame_of(self, strand), self->flips),
                    .flips = self->flips};
}

vec3 normal_of(const posed_layer *self, size_t strand) {
    return quat_rotate(frame_of(self, strand), (vec3){0, 0, 1});
}

static void shape_planted(const posed_layer *self, size_t strand, float strength, vec3 *P) {
    const vec3 *shape = (const vec3 *)(self->bound.numbers + self->bound.entries[strand].first);
    motion carried = motion_of(self, strand);
    vec3 normal = normal_of(self, strand);
    vec3 offset = {0, 0, 0};
    P[0] = self->roots[strand - self->bound.input_count];
    for (size_t i = 1; i < points_of(self, strand); i++) {
        if (strength < 1) {
            vec3 segment = move_vector(&carried, vec3_sub(shape[i], shape[i - 1]));
            quat turn = quat_between(normal, vec3_normalize_or(segment, normal));
            offset = vec3_add_scaled(offset,
                                     quat_rotate(quat_nlerp(QUAT_IDENTITY, turn, strength), normal),
                                     vec3_length(segment));
        } else {
            offset = move_vector(&carried, shape[i]);
        }
        P[i] = vec3_add(P[0], offset);
    }
}

static void shape_edited(const posed_layer *self, size_t strand, float strength, vec3 *P) {
    const entry *edit = &self->bound.entries[strand];
    const quat *turns = (const quat *)(self->bound.numbers + edit->first);
    const vec3 *input = strand_points(&self->input, strand);
    size_t segments = points_of(self, strand) - 1;
    motion carried = motion_of(self, strand);
    vec3 offset = {0, 0, 0};
    P[0] = input[0];
    for (size_t i = 0; i < segments; i++) {
        quat turn = turns[(2 * i + 1) * (edit->count / 4) / (2 * segments)];
        vec3 axis = move_vector(&carried, (vec3){turn.x, turn.y, turn.z});
        float stretch = lerp_float(1, quat_dot(turn, turn), strength);
        turn = quat_normalize((quat){axis.x, axis.y, axis.z, carried.flips ? -turn.w : turn.w});
        turn = strength < 1 ? quat_nlerp(QUAT_IDENTITY, turn, strength) : turn;
        offset =
            vec3_add_scaled(offset, quat_rotate(turn, vec3_sub(input[i + 1], input[i])), stretch);
        P[i + 1] = vec3_add(P[0], offset);
    }
}

void shape_strand(const posed_layer *self, size_t strand, float strength, vec3 *P) {
    size_t count = points_of(self, strand);
    if (strand >= self->bound.input_count) {
        shape_planted(self, strand, strength, P);
    } else if (count > 1 && strength > 0 && self->bound.entries[strand].count > 0) {
        shape_edited(self, strand, strength, P);
    } else {
        memcpy(P, strand_points(&self->input, strand), count * sizeof *P);
    }
}
