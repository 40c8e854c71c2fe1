/* Applies a stroke to a layer. It works on the strands as the user sees them, and then takes those
 * that it has changed back to the rest pose. */
#include "groom.h"

#include "values/scratch.h"

static void pose_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const groom *self = user;
    const layer *bound = &self->posed.bound;
    for (size_t s = begin; s < end; s++) {
        shape_strand(&self->posed, s, 1, points_in(self, s));
        self->entries[s] =
            (loose_entry){bound->entries[s], bound->numbers + bound->entries[s].first};
    }
}

static bool open_groom(mane_call *call, groom *self) {
    if (!pose_skin(call, &self->on, mane_input(call, "mesh")) || !pose_layer(call, &self->posed)) {
        return false;
    }
    self->count = self->entry_count = self->capacity = self->posed.bound.count;
    self->next_id = self->posed.bound.next_id;
    self->firsts = scratch_zeroed(call, self->count + 1, sizeof *self->firsts);
    self->is_reshaped = scratch_zeroed(call, self->count, sizeof *self->is_reshaped);
    self->entries = mane_scratch(call, self->count, sizeof *self->entries);
    if (!self->firsts || !self->is_reshaped || !self->entries) {
        return false;
    }
    for (size_t s = 0; s < self->count; s++) {
        self->firsts[s + 1] = self->firsts[s] + points_of(&self->posed, s);
    }
    self->P = mane_scratch(call, self->firsts[self->count], sizeof *self->P);
    return self->P && mane_parallel_for(call, self->count, STRANDS_PER_TASK, pose_range, self);
}

static quat turn_and_stretch(vec3 from, vec3 to) {
    float length = vec3_length(from);
    if (!(length * length > TINY_SQUARED)) {
        return QUAT_IDENTITY;
    }
    from = vec3_scale(from, 1 / length);
    quat turn = quat_between(from, vec3_normalize_or(to, from));
    float root = sqrtf(vec3_length(to) / length);
    return (quat){turn.x * root, turn.y * root, turn.z * root, turn.w * root};
}

/* `numbers` has room for four a point. */
static void take_to_rest(const groom *self, size_t strand, float *numbers) {
    const vec3 *P = points_in(self, strand);
    size_t count = count_in(self, strand);
    motion carried = motion_of(&self->posed, strand);
    bool is_planted = self->entries[strand].saved.flags & PLANTED;
    const vec3 *input = is_planted ? NULL : strand_points(&self->posed.input, strand);
    for (size_t i = 0; is_planted && i < count; i++) {
        ((vec3 *)numbers)[i] = move_vector_back(&carried, vec3_sub(P[i], P[0]));
    }
    for (size_t i = 1; input && i < count; i++) {
        ((quat *)numbers)[i - 1] =
            turn_and_stretch(move_vector_back(&carried, vec3_sub(input[i], input[i - 1])),
                             move_vector_back(&carried, vec3_sub(P[i], P[i - 1])));
    }
    self->entries[strand].numbers = numbers;
    self->entries[strand].saved.count = (uint32_t)(is_planted ? 3 * count : 4 * (count - 1));
}

static bool share_record(mane_call *call, mane_value *binding, const char *name) {
    return mane_refer(call, binding, name, mane_referred(call, mane_binding(call), name));
}

static bool close_groom(mane_call *call, groom *self, mane_value *binding) {
    float *numbers = mane_scratch(call, self->firsts[self->count], 4 * sizeof *numbers);
    size_t count = 0;
    for (size_t s = 0; numbers && s < self->entry_count; s++) {
        if (s < self->count && self->is_reshaped[s]) {
            take_to_rest(self, s, numbers + 4 * self->firsts[s]);
        }
        if ((self->entries[s].saved.flags & (PLANTED | DELETED)) != (PLANTED | DELETED)) {
            self->entries[count++] = self->entries[s];
        }
    }
    bool same_roots = count == self->count && self->entry_count == self->count;
    records all;
    return numbers && pack_entries(call, self->entries, count, &all) &&
           keep_layer(call, binding, all, self->posed.bound.input_count, self->next_id) &&
           share_record(call, binding, "skin") && share_record(call, binding, "dormant") &&
           mane_share(call, binding, MANE_WHOLE, "input frames",
                      mane_get(call, mane_binding(call), MANE_WHOLE, "input frames")) &&
           (same_roots ? share_record(call, binding, "roots")
                       : bind_planted(call, binding, &self->on));
}

bool edit_sculpt(mane_call *call) {
    groom hair = {.on = view_skin(call, mane_binding(call))};
    mane_value *binding = mane_create(call, MANE_RECORD);
    stroke whole;
    if (!read_stroke(call, SCULPT_BRUSHES, &hair.on, &whole) || !open_groom(call, &hair)) {
        return false;
    }
    bool applied = whole.brush == PLANT  ? plant_strands(call, &hair, &whole, binding)
                   : whole.brush == DRAW ? draw_strand(call, &hair, &whole, binding)
                                         : brush_strands(call, &hair, &whole, binding);
    return applied && close_groom(call, &hair, binding) &&
           (whole.unfinished || save_layer(call, binding, &hair.on)) && mane_keep(call, binding);
}
