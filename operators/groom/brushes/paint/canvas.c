#include "paint.h"

#include "values/scratch.h"

/* Numbers. */
enum { ROOM_AT_A_TIME = 1 << 16, MOST_NUMBERS = 1 << 27 };

const mane_value *painted_mesh(mane_call *call) {
    const mane_value *geometry = mane_input(call, "geometry");
    const mane_value *mesh =
        value_is(call, geometry, MANE_MESH) ? geometry : mane_referred(call, geometry, "mesh");
    if (!mesh) {
        mane_fail(call, "the input has no skin to paint on; attach it to a mesh first");
    }
    return mesh;
}

bool open_canvas(mane_call *call, const mane_value *binding, canvas *out) {
    paint_kind kind = (paint_kind)mane_param_int(call, "kind");
    *out = (canvas){view_skin(call, binding), kind, kind == COLOR ? 4 : 2,
                    .resolution = param_float(call, "resolution")};
    out->tiles = scratch_zeroed(call, out->on.triangles.count, sizeof *out->tiles);
    const texel_grid *grids = array_data(call, binding, MANE_WHOLE, "grids");
    float *texels = (float *)array_data(call, binding, MANE_WHOLE, "texels");
    for (size_t t = 0; out->tiles && grids && t < out->on.triangles.count; t++) {
        out->tiles[t] =
            (tile){texels + (size_t)grids[t].first * out->stride, .level = grids[t].level};
    }
    return out->tiles != NULL;
}

int32_t level_for(const canvas *self, size_t index) {
    const int32_t *at = self->on.triangles.points[index].at;
    float longest = 0;
    for (int k = 0; k < 3; k++) {
        longest = max_float(
            longest, vec3_distance(self->on.rest.P[at[k]], self->on.rest.P[at[(k + 1) % 3]]));
    }
    return clamp_to_int(ceilf(longest / self->resolution), 1, FINEST_LEVEL);
}

bool check_size(mane_call *call, size_t number_count) {
    return number_count <= MOST_NUMBERS ||
           mane_fail(call, "the map would take more than the limit of 512 MB; raise `resolution`");
}

static float *take_room(mane_call *call, canvas *self, size_t count) {
    if (!check_size(call, self->room_taken += count)) {
        return NULL;
    }
    if (count > self->room_left) {
        self->room_left = count > ROOM_AT_A_TIME ? count : ROOM_AT_A_TIME;
        self->room = mane_scratch(call, self->room_left, sizeof *self->room);
    }
    self->room_left -= count;
    return self->room ? self->room + self->room_left : NULL;
}

void sample_tile(const canvas *self, tile from, float u, float v, float *texel) {
    size_t stride = self->stride;
    if (from.level == 0) {
        memset(texel, 0, stride * sizeof *texel);
        return;
    }
    texel_blend blend = texels_around(from.level, u, v);
    const float *first = from.texels + blend.index[0] * stride;
    for (size_t c = 0; c < stride; c++) {
        texel[c] = first[c] +
                   blend.weight[1] * (from.texels[blend.index[1] * stride + c] - first[c]) +
                   blend.weight[2] * (from.texels[blend.index[2] * stride + c] - first[c]);
    }
    if (self->kind == REGION) {
        for (int k = 0; k < 3; k++) {
            blend.weight[k] *= from.texels[blend.index[k] * stride + 1];
        }
        texel[1] = texel[1] >= 0.5f ? 1 : 0;
        texel[0] = texel[1] * from.texels[leading_texel(blend, from.texels, stride) * stride];
    }
}

bool own_tile(mane_call *call, canvas *self, size_t index, int32_t level) {
    tile earlier = self->tiles[index];
    if (earlier.is_own && earlier.level >= level) {
        return true;
    }
    level = earlier.level > level ? earlier.level : level;
    size_t count = texels_at_level(level) * self->stride;
    float *texel = take_room(call, self, count);
    if (!texel) {
        return false;
    }
    self->tiles[index] = (tile){texel, level, true};
    if (level == earlier.level) {
        memcpy(texel, earlier.texels, count * sizeof *texel);
        return true;
    }
    for (int32_t j = 0; j <= level; j++) {
        for (int32_t i = 0; i + j <= level; i++, texel += self->stride) {
            sample_tile(self, earlier, (float)i / (float)level, (float)j / (float)level, texel);
        }
    }
    return true;
}

static int32_t level_needed(const canvas *self, tile at) {
    size_t count = texels_at_level(at.level) * self->stride;
    for (size_t i = self->stride; i < count; i++) {
        if (at.texels[i] != at.texels[i - self->stride]) {
            return at.level;
        }
    }
    return at.texels[self->stride - 1] > 0;
}

static size_t texels_of(tile at) {
    return at.level ? texels_at_level(at.level) : 0;
}

bool keep_canvas(mane_call *call, mane_value *binding, canvas *self) {
    size_t count = self->on.triangles.count;
    size_t total = 0;
    for (tile *each = self->tiles; each < self->tiles + count; each++) {
        each->level = each->is_own ? level_needed(self, *each) : each->level;
        total += texels_of(*each);
    }
    if (!check_size(call, total * self->stride)) {
        return false;
    }
    texel_grid *grids =
        mane_add(call, binding, MANE_WHOLE, "grids", MANE_I32, sizeof *grids / 4, count);
    float *texels = add_floats(call, binding, MANE_WHOLE, "texels", total * self->stride);
    size_t first = 0;
    for (size_t t = 0; grids && texels && t < count; t++) {
        tile at = self->tiles[t];
        grids[t] = (texel_grid){self->on.triangles.corners[t], at.level, (int32_t)first};
        if (at.level) {
            memcpy(texels + first * self->stride, at.texels,
                   texels_of(at) * self->stride * sizeof *texels);
        }
        first += texels_of(at);
    }
    return grids && texels;
}
