/* A texture is sampled at "taps": the UVs of a mesh's corners, or of the roots. Each site takes the
 * mean of its taps. UDIM tiles are loaded one at a time, and only if a tap falls on them. */
#include "channel.h"

#include "image.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define UDIM_TOKEN "<UDIM>"

enum { GRAIN = 8192, FIRST_TILE = 1001, TILE_COLUMNS = 10, TILE_COUNT = 200 };

/* A corner's tap moves this far towards its face's middle, so that a corner on the border of a tile
 * reads the tile that the face is on. */
#define INSET 1e-3f

typedef struct taps {
    const vec2 *uvs;
    size_t count, components;
    float *values;
} taps;

typedef struct sampling {
    const taps *at;
    image texture;
    int component;
    int tile; /* -1: the texture repeats */
} sampling;

static bool tile_path(mane_call *call, int tile, char path[PATH_MAX]) {
    const char *pattern = mane_param_text(call, "path");
    const char *token = strstr(pattern, UDIM_TOKEN);
    return snprintf(path, PATH_MAX, "%.*s%d%s", (int)(token - pattern), pattern, FIRST_TILE + tile,
                    token + strlen(UDIM_TOKEN)) < PATH_MAX ||
           mane_fail(call, "the texture's path is longer than %d bytes", PATH_MAX);
}

static bool is_tiled(mane_call *call) {
    return strstr(mane_param_text(call, "path"), UDIM_TOKEN) != NULL;
}

/* Missing tiles are declared too, since one that appears later changes the result. */
bool declare_texture(mane_call *call) {
    for (int tile = 0; is_tiled(call) && tile < TILE_COUNT; tile++) {
        char path[PATH_MAX];
        if (!tile_path(call, tile, path)) {
            return false;
        }
        mane_need_file(call, path);
    }
    return true;
}

/* TILE_COUNT for a place on no tile. */
static int tile_of(vec2 uv) {
    bool inside = uv.x >= 0 && uv.x < TILE_COLUMNS && uv.y >= 0 && uv.y * TILE_COLUMNS < TILE_COUNT;
    return inside ? (int)uv.x + TILE_COLUMNS * (int)uv.y : TILE_COUNT;
}

static void sample_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const sampling *job = user;
    for (size_t i = begin; i < end; i++) {
        vec2 uv = job->at->uvs[i];
        if (job->tile >= 0 && tile_of(uv) != job->tile) {
            continue;
        }
        float rgba[4];
        sample_image(&job->texture, (vec2){uv.x - floorf(uv.x), uv.y - floorf(uv.y)}, rgba);
        float *out = job->at->values + i * job->at->components;
        if (job->component == COLOR) {
            memcpy(out, rgba, 3 * sizeof *out);
        } else if (job->component == LUMINANCE) {
            /* Rec. 709 luminance, arranged so that a grey keeps its exact value. */
            *out = rgba[1] + 0.2126f * (rgba[0] - rgba[1]) + 0.0722f * (rgba[2] - rgba[1]);
        } else {
            *out = rgba[job->component - RED];
        }
    }
}

static bool sample_file(mane_call *call, const char *path, int tile, const taps *at) {
    sampling job = {.at = at, .component = mane_param_int(call, "component"), .tile = tile};
    bool sampled = read_image(call, path, &job.texture) &&
                   mane_parallel_for(call, at->count, GRAIN, sample_range, &job);
    mane_scratch_free(call, job.texture.bytes);
    return sampled;
}

static bool sample_tiles(mane_call *call, const taps *at) {
    bool used[TILE_COUNT + 1] = {false};
    for (size_t i = 0; i < at->count; i++) {
        used[tile_of(at->uvs[i])] = true;
    }
    memset(at->values, 0, at->count * at->components * sizeof(float));
    bool any_exists = false;
    for (int tile = 0; tile < TILE_COUNT; tile++) {
        char path[PATH_MAX];
        bool exists = tile_path(call, tile, path) && access(path, F_OK) == 0;
        any_exists |= exists;
        if (used[tile] && !exists) {
            mane_report(call, MANE_WARNING, "the tile %s is missing, and reads as 0", path);
        } else if (used[tile] && !sample_file(call, path, tile, at)) {
            return false;
        }
    }
    if (used[TILE_COUNT]) {
        mane_report(call, MANE_WARNING, "some UVs lie outside the tiles %d to %d, and read as 0",
                    FIRST_TILE, FIRST_TILE + TILE_COUNT - 1);
    }
    return any_exists ||
           mane_fail(call, "no tile of %s exists; check the path", mane_param_text(call, "path"));
}

static const vec2 *corner_taps(mane_call *call, const mesh_view *mesh) {
    vec2 *uvs = mane_scratch(call, mesh->corner_count, sizeof *uvs);
    for (size_t f = 0; uvs && f < mesh->face_count; f++) {
        float share = 1 / (float)(mesh->offsets[f + 1] - mesh->offsets[f]);
        vec2 middle = {0, 0};
        for (int32_t c = mesh->offsets[f]; c < mesh->offsets[f + 1]; c++) {
            middle = (vec2){middle.x + mesh->uv[c].x * share, middle.y + mesh->uv[c].y * share};
        }
        for (int32_t c = mesh->offsets[f]; c < mesh->offsets[f + 1]; c++) {
            uvs[c] = (vec2){lerp_float(mesh->uv[c].x, middle.x, INSET),
                            lerp_float(mesh->uv[c].y, middle.y, INSET)};
        }
    }
    return uvs;
}

/* A running mean, so that equal taps give exactly their value. */
static bool average_corners(mane_call *call, const sites *on, const taps *at, float *out) {
    mesh_view mesh = view_mesh(call, on->geometry);
    int32_t *seen = mane_scratch(call, on->count, sizeof *seen);
    if (!seen) {
        return false;
    }
    memset(seen, 0, on->count * sizeof *seen);
    memset(out, 0, on->count * at->components * sizeof *out);
    for (size_t f = 0; f < mesh.face_count; f++) {
        for (size_t c = (size_t)mesh.offsets[f]; c < (size_t)mesh.offsets[f + 1]; c++) {
            size_t site = on->domain == POINTS  ? (size_t)mesh.vertices[c]
                          : on->domain == FACES ? f
                                                : c;
            float share = 1 / (float)++seen[site];
            for (size_t k = 0; k < at->components; k++) {
                float *mean = &out[site * at->components + k];
                *mean = lerp_float(*mean, at->values[c * at->components + k], share);
            }
        }
    }
    return true;
}

static void spread_roots(const mane_call *call, const sites *on, const taps *at, float *out) {
    const int32_t *offsets = array_data(call, on->geometry, MANE_WHOLE, "offsets");
    for (size_t root = 0; root < at->count; root++) {
        int32_t copies =
            on->on_curves && on->domain == POINTS ? offsets[root + 1] - offsets[root] : 1;
        for (int32_t k = 0; k < copies; k++, out += at->components) {
            memcpy(out, at->values + root * at->components, at->components * sizeof *out);
        }
    }
}

static bool has_uvs(const mane_call *call, const sites *on, const mane_array *uvs) {
    const mane_value *skin = mane_referred(call, on->geometry, "mesh");
    bool all_zero = uvs && skin && !mane_get(call, skin, MANE_CORNER, "uv");
    for (size_t i = 0; all_zero && i < 2 * uvs->count; i++) {
        all_zero = ((const float *)uvs->data)[i] == 0;
    }
    return uvs && !all_zero;
}

bool paint_texture(mane_call *call, const sites *on, float *out) {
    const char *path = mane_param_text(call, "path");
    const mane_array *uvs =
        on->on_mesh
            ? mane_get(call, on->geometry, MANE_CORNER, "uv")
            : mane_get(call, on->geometry, on->on_curves ? MANE_CURVE : MANE_POINT, "root_uv");
    if (path[0] == '\0') {
        return mane_fail(call, "the source \"texture\" needs a path");
    }
    if (!has_uvs(call, on, uvs)) {
        return on->count == 0 ||
               mane_fail(call, "a texture needs UVs, and the input has none; export the mesh with "
                               "UVs, and attach imported curves to it");
    }
    mesh_view mesh = view_mesh(call, on->geometry);
    taps at = {.uvs = on->on_mesh ? corner_taps(call, &mesh) : uvs->data,
               .count = uvs->count,
               .components = mane_param_int(call, "component") == COLOR ? 3 : 1};
    at.values = mane_scratch(call, at.count, at.components * sizeof(float));
    if (!at.uvs || !at.values ||
        !(is_tiled(call) ? sample_tiles(call, &at) : sample_file(call, path, -1, &at))) {
        return false;
    }
    if (on->on_mesh) {
        return average_corners(call, on, &at, out);
    }
    spread_roots(call, on, &at, out);
    return true;
}
