/* A texture is sampled at "taps": the UVs of a mesh's corners, or of the roots. UDIM tiles are
 * loaded one at a time, and only if a tap falls on them. */
#include "images/texture.h"

#include "images/materials.h"
#include "values/attributes.h"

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
    texture_component component;
    float *values;
} taps;

typedef struct sampling {
    const taps *at;
    bitmap texture;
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

static void store_tap(const taps *at, size_t i, const float rgba[4]) {
    float *out = at->values + i * at->components;
    if (at->component == COLOR) {
        memcpy(out, rgba, 3 * sizeof *out);
    } else if (at->component == LUMINANCE) {
        /* Rec. 709 luminance, arranged so that a grey keeps its exact value. */
        *out = rgba[1] + 0.2126f * (rgba[0] - rgba[1]) + 0.0722f * (rgba[2] - rgba[1]);
    } else {
        *out = rgba[at->component - RED];
    }
}

static void sample_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const sampling *job = user;
    for (size_t i = begin; i < end; i++) {
        if (job->tile < 0 || tile_of(job->at->uvs[i]) == job->tile) {
            float rgba[4];
            sample_repeating(&job->texture, job->at->uvs[i], rgba);
            store_tap(job->at, i, rgba);
        }
    }
}

static bool check_finite(mane_call *call, const char *name, const taps *at) {
    for (size_t i = 0; i < at->count * at->components; i++) {
        if (!isfinite(at->values[i])) {
            vec2 uv = at->uvs ? at->uvs[i / at->components] : (vec2){0, 0};
            return mane_fail(call,
                             "%s has a NaN or an infinity at the UV (%.4g, %.4g); paint over it",
                             name, uv.x, uv.y);
        }
    }
    return true;
}

static bool sample_file(mane_call *call, const char *path, int tile, const taps *at) {
    sampling job = {.at = at, .tile = tile};
    bool sampled =
        read_image(call, path, (color_space)mane_param_int(call, "color_space"), &job.texture) &&
        mane_parallel_for(call, at->count, GRAIN, sample_range, &job) &&
        check_finite(call, path, at);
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

/* Roots on a mesh without UVs have zeros. */
static bool has_uvs(const mane_call *call, const mane_value *geometry, const mane_array *uvs) {
    const mane_value *skin = mane_referred(call, geometry, "mesh");
    bool all_zero = uvs && skin && !mane_get(call, skin, MANE_CORNER, "uv");
    for (size_t i = 0; all_zero && i < 2 * uvs->count; i++) {
        all_zero = ((const float *)uvs->data)[i] == 0;
    }
    return uvs && !all_zero;
}

static bool fail_no_uvs(mane_call *call) {
    return mane_fail(call, "a texture needs UVs, and the input has none; export the mesh with "
                           "UVs, and attach imported curves to it");
}

/* `at->uvs` is NULL where the geometry has none, which materials without an image allow. */
static bool sample_materials(mane_call *call, const mane_value *geometry, const char *domain,
                             const taps *at) {
    bool on_mesh = value_is(call, geometry, MANE_MESH);
    materials own;
    if (!load_materials(call, on_mesh ? geometry : mane_referred(call, geometry, "mesh"), geometry,
                        on_mesh ? MANE_FACE : domain, &own) ||
        !decode_materials(call, &own)) {
        return false;
    }
    if (own.count == 1) {
        return mane_fail(call, "the source \"texture\" needs a path, or a mesh that was read with "
                               "`materials` and has their colours");
    }
    const int32_t *offsets = array_data(call, geometry, MANE_WHOLE, "offsets");
    for (size_t i = 0, face = 0; i < at->count; i++) {
        while (on_mesh && (size_t)offsets[face + 1] <= i) {
            face++;
        }
        size_t element = on_mesh ? face : i;
        if (!at->uvs && own.all[own.of_element[element]].texture.bytes) {
            return fail_no_uvs(call);
        }
        float rgba[4];
        sample_material(&own, element, at->uvs ? at->uvs[i] : (vec2){0, 0}, rgba);
        store_tap(at, i, rgba);
    }
    return check_finite(call, "a material's texture", at);
}

const float *sample_texture(mane_call *call, const mane_value *geometry,
                            texture_component component) {
    const char *path = mane_param_text(call, "path");
    bool on_mesh = value_is(call, geometry, MANE_MESH);
    const char *domain = on_mesh                                 ? MANE_CORNER
                         : value_is(call, geometry, MANE_CURVES) ? MANE_CURVE
                                                                 : MANE_POINT;
    const mane_array *uvs = mane_get(call, geometry, domain, on_mesh ? "uv" : "root_uv");
    taps at = {.count = domain_count(call, geometry, domain),
               .components = component == COLOR ? 3 : 1,
               .component = component};
    at.values = mane_scratch(call, at.count, at.components * sizeof(float));
    if (has_uvs(call, geometry, uvs)) {
        mesh_view mesh = view_mesh(call, geometry);
        at.uvs = on_mesh ? corner_taps(call, &mesh) : uvs->data;
    }
    if (!at.values || mane_stopped(call)) {
        return NULL;
    }
    bool sampled = path[0] == '\0'  ? sample_materials(call, geometry, domain, &at)
                   : !at.uvs        ? at.count == 0 || fail_no_uvs(call)
                   : is_tiled(call) ? sample_tiles(call, &at)
                                    : sample_file(call, path, -1, &at);
    return sampled ? at.values : NULL;
}
