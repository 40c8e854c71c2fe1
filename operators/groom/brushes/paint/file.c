/* Between the patches of a file and the skin as it is now. A patch whose triangle has gone is
 * *loose*: it is painted onto the skin that lies where it lay, or else carried along as *dormant*.
 */
#include "paint.h"

#include "values/attributes.h"

typedef struct loose_patches {
    patch *patches;
    size_t count;
    const float *numbers;
    obstacle surface;
    float handedness;
} loose_patches;

static size_t numbers_in(const canvas *self, const patch *of) {
    return texels_at_level(of->level) * self->stride;
}

static bool is_valid(const canvas *self, const patch *saved, const stored *file) {
    float corners[9];
    memcpy(corners, saved->corners, sizeof corners);
    return saved->level >= 1 && saved->level <= FINEST_LEVEL && are_moderate(corners, 9) &&
           saved->first + numbers_in(self, saved) <= file->all.number_count;
}

/* Returns whether the skin has its triangle. Otherwise its corners are brought up to date. */
static bool place_patch(const skin *on, const stored *file, patch *saved) {
    bool has_points = file->same_faces && (size_t)saved->index < on->triangles.count;
    if (has_points &&
        memcmp(&on->triangles.points[saved->index], &saved->points, sizeof(triangle)) == 0) {
        return true;
    }
    for (int k = 0; k < 3; k++) {
        saved->corners[k] = has_points && (size_t)saved->points.at[k] < on->rest.point_count
                                ? on->rest.P[saved->points.at[k]]
                                : matrix_point(&file->since, saved->corners[k]);
    }
    saved->index = -1;
    return false;
}

static bool build_surface(mane_call *call, loose_patches *loose) {
    vec3 *P = mane_scratch(call, 3 * loose->count, sizeof *P);
    triangle *triangles = mane_scratch(call, loose->count, sizeof *triangles);
    for (int32_t i = 0; P && triangles && (size_t)i < 3 * loose->count; i++) {
        P[i] = loose->patches[i / 3].corners[i % 3];
        triangles[i / 3].at[i % 3] = i;
    }
    loose->surface = (obstacle){.P = P, .triangles = triangles};
    return P && triangles && bvh_build(call, triangles, loose->count, P, &loose->surface.tree);
}

static bool face_alike(const canvas *self, const loose_patches *loose, int32_t index, anchor at) {
    return loose->handedness *
               vec3_dot(triangle_normal(&loose->surface, index), smooth_normal(&self->on, at)) >
           0;
}

static bool is_near_loose(const canvas *self, const loose_patches *loose, size_t index) {
    float reach = likeness_distance(&self->on);
    bounds box = NO_BOUNDS;
    for (int k = 0; k < 3; k++) {
        vec3 corner = self->on.rest.P[self->on.triangles.points[index].at[k]];
        vec3 margin = {reach, reach, reach};
        box = bounds_joined(box, (bounds){vec3_sub(corner, margin), vec3_add(corner, margin)});
    }
    return bvh_overlap(&loose->surface.tree, box, NULL, 0) > 0;
}

static bool transfer_tile(mane_call *call, canvas *self, const loose_patches *loose, size_t index) {
    int32_t level = level_for(self, index);
    if (!own_tile(call, self, index, level)) {
        return false;
    }
    float *texel = self->tiles[index].texels;
    for (int32_t j = 0; j <= level; j++) {
        for (int32_t i = 0; i + j <= level; i++, texel += self->stride) {
            anchor at = {(int32_t)index, (float)i / (float)level, (float)j / (float)level};
            anchor was = anchor_beneath(&loose->surface, place_of(&self->on.still, at),
                                        likeness_distance(&self->on));
            if (was.triangle >= 0 && face_alike(self, loose, was.triangle, at)) {
                const patch *from = &loose->patches[was.triangle];
                sample_tile(self,
                            (tile){(float *)loose->numbers + from->first, .level = from->level},
                            was.u, was.v, texel);
            }
        }
    }
    return !mane_stopped(call);
}

/* Copies the patches that have found no skin. */
static bool bind_dormant(mane_call *call, mane_value *binding, const canvas *self,
                         const loose_patches *loose) {
    size_t count = 0;
    size_t total = 0;
    for (int32_t i = 0; (size_t)i < loose->count; i++) {
        anchor at =
            find_again(&self->on, place_of(&loose->surface, (anchor){i, 1.0f / 3, 1.0f / 3}));
        if (at.triangle < 0 || !face_alike(self, loose, i, at)) {
            total += numbers_in(self, &loose->patches[i]);
            loose->patches[count++] = loose->patches[i];
        }
    }
    mane_value *dormant = mane_create(call, MANE_RECORD);
    float *numbers = add_floats(call, dormant, MANE_WHOLE, "numbers", total);
    uint32_t first = 0;
    for (size_t i = 0; numbers && i < count; i++) {
        patch *each = &loose->patches[i];
        memcpy(numbers + first, loose->numbers + each->first,
               numbers_in(self, each) * sizeof(float));
        each->first = first;
        first += (uint32_t)numbers_in(self, each);
    }
    if (count) {
        mane_report(call, MANE_WARNING,
                    "the paint on %zu triangles is left out, since the mesh has no skin where they "
                    "lay; it returns when it does",
                    count);
    }
    return keep_table(call, dormant, "patches", loose->patches, count, sizeof(patch)) &&
           mane_refer(call, binding, "dormant", dormant);
}

bool load_canvas(mane_call *call, mane_value *binding, canvas *self) {
    static const char *const kinds[] = {"amount", "color", "region"};
    stored file;
    if (!read_store(call, PAINT_FORM, &self->on, &file)) {
        return false;
    }
    if (file.all.count && file.setting != self->kind) {
        return file.setting >= MANE_COUNT(kinds)
                   ? refuse_records(call)
                   : mane_fail(call, "kind: %s was painted as \"%s\"; use another node for \"%s\"",
                               mane_param_text(call, "path"), kinds[file.setting],
                               kinds[self->kind]);
    }
    patch *patches = file.all.items;
    for (size_t i = 0; i < file.all.count; i++) {
        if (!is_valid(self, &patches[i], &file)) {
            return refuse_records(call);
        }
    }
    doubt_motion(&self->on, PAINT_FORM, offsetof(patch, corners), &file);
    loose_patches loose = {patches, .numbers = file.all.numbers,
                           .handedness = matrix_determinant(&file.since) < 0 ? -1 : 1};
    for (size_t i = 0; i < file.all.count; i++) {
        if (place_patch(&self->on, &file, &patches[i])) {
            self->tiles[patches[i].index] =
                (tile){file.all.numbers + patches[i].first, .level = patches[i].level};
        } else {
            patches[loose.count++] = patches[i];
        }
    }
    bool done = build_surface(call, &loose);
    for (size_t t = 0; done && loose.count && t < self->on.triangles.count; t++) {
        done = self->tiles[t].level || !is_near_loose(self, &loose, t) ||
               transfer_tile(call, self, &loose, t);
    }
    return done && bind_dormant(call, binding, self, &loose);
}

bool save_canvas(mane_call *call, mane_value *binding, const canvas *self) {
    const mane_value *dormant = mane_referred(call, binding, "dormant");
    const mane_array *asleep = mane_get(call, dormant, MANE_WHOLE, "patches");
    const mane_array *pools[] = {mane_get(call, dormant, MANE_WHOLE, "numbers"),
                                 mane_get(call, binding, MANE_WHOLE, "texels")};
    const texel_grid *grids = array_data(call, binding, MANE_WHOLE, "grids");
    patch *patches = mane_scratch(call, asleep->count + self->on.triangles.count, sizeof *patches);
    records all = {patches, asleep->count, .number_count = pools[0]->count + pools[1]->count};
    if (!patches || !(all.numbers = mane_scratch(call, all.number_count, sizeof(float)))) {
        return false;
    }
    memcpy(patches, asleep->data, asleep->count * sizeof *patches);
    memcpy(mempcpy(all.numbers, pools[0]->data, pools[0]->count * sizeof(float)), pools[1]->data,
           pools[1]->count * sizeof(float));
    for (size_t t = 0; t < self->on.triangles.count; t++) {
        triangle points = self->on.triangles.points[t];
        const vec3 *P = self->on.rest.P;
        patches[all.count] = (patch){(int32_t)t,
                                     points,
                                     {P[points.at[0]], P[points.at[1]], P[points.at[2]]},
                                     grids[t].level,
                                     (uint32_t)(pools[0]->count + grids[t].first * self->stride)};
        all.count += grids[t].level > 0;
    }
    return add_store(call, binding, PAINT_FORM, &self->on, self->kind, all);
}
