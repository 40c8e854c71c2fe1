/* The binding refers to "channels", a rest cache of the channels sampled at the anchors. It keeps
 * them and their sources on the point domain, whichever domain the mesh has them on. */
#include "surface/channels.h"

#include "surface/painted.h"
#include "values/attributes.h"
#include "values/named_sets.h"
#include "values/rest_cache.h"

#include <string.h>

static bool is_channel(const mane_attribute *attribute) {
    static const char *const OWN[] = {"P",  "N",  "normal",     "velocity",
                                      "uv", "id", "root_frame", "root_uv"};
    for (size_t i = 0; i < MANE_COUNT(OWN); i++) {
        if (strcmp(attribute->name, OWN[i]) == 0) {
            return false;
        }
    }
    if (after_prefix(attribute->name, JOINT_PREFIX) ||
        after_prefix(attribute->name, FACE_SET_PREFIX)) {
        return false; /* a character has hundreds, too many to keep for every strand */
    }
    return strcmp(attribute->domain, MANE_POINT) == 0 ||
           strcmp(attribute->domain, MANE_CORNER) == 0 || strcmp(attribute->domain, MANE_FACE) == 0;
}

/* Replaces the values that came from the mesh's points with those of a painted map. */
static bool refine_channel(mane_call *call, const mane_value *binding, const painted_map *map,
                           mane_value *out, const char *domain, const char *name) {
    const anchor *anchors = array_data(call, binding, MANE_WHOLE, "anchors");
    triangulation triangles = bound_triangles(call, binding);
    const mane_array *coarse = mane_get(call, out, domain, name);
    mane_scalar scalar = map->labels ? MANE_I32 : MANE_F32;
    void *values = mane_add(call, out, domain, name, scalar, map->components, coarse->count);
    for (size_t i = 0; values && i < coarse->count; i++) {
        const texel_grid *grid = grid_of(map, &triangles, (size_t)anchors[i].triangle);
        float value[3] = {0};
        for (size_t c = 0; !grid && c < map->components; c++) {
            value[c] = (float)array_number(coarse, i * map->components + c);
        }
        if (grid) {
            sample_grid(map, grid, anchors[i].u, anchors[i].v, value);
        }
        put_map_value(map, value, values, i);
    }
    return values != NULL;
}

static bool sample_channel(mane_call *call, const mane_value *binding, const mane_value *mesh,
                           const mane_attribute *channel, mane_value *out, const char *domain) {
    const anchor *anchors = array_data(call, binding, MANE_WHOLE, "anchors");
    size_t count = array_count(call, binding, MANE_WHOLE, "anchors");
    triangulation triangles = bound_triangles(call, binding);
    bool per_face = strcmp(channel->domain, MANE_FACE) == 0;
    const triangle *elements =
        strcmp(channel->domain, MANE_POINT) == 0 ? triangles.points : triangles.corners;
    triangle *sources = mane_scratch(call, count, sizeof *sources);
    vec3 *weights = mane_scratch(call, count, sizeof *weights);
    if (!sources || !weights) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        anchor at = anchors[i];
        int32_t face = triangles.faces[at.triangle];
        sources[i] = per_face ? (triangle){{face, face, face}} : elements[at.triangle];
        weights[i] = (vec3){1 - at.u - at.v, at.u, at.v};
        for (int k = 0; k < 3; k++) {
            if ((size_t)sources[i].at[k] >= channel->array->count) {
                return mane_fail(call,
                                 "the %s attribute \"%s\" does not fit the faces of the mesh at "
                                 "rest; the mesh must keep its topology",
                                 channel->domain, channel->name);
            }
        }
    }
    stencils blend = {
        .count = count, .width = 3, .sources = (int32_t *)sources, .weights = (float *)weights};
    bool sampled = blend_attribute(call, out, domain, channel->name, channel->array, &blend);
    mane_scratch_free(call, sources);
    mane_scratch_free(call, weights);
    painted_map map = find_painted_map(call, mesh, channel->name);
    return sampled && (!map.grids || strcmp(channel->domain, MANE_POINT) != 0 ||
                       refine_channel(call, binding, &map, out, domain, channel->name));
}

bool bind_surface_channels(mane_call *call, mane_value *binding) {
    mane_value *channels = mane_create(call, MANE_RECORD);
    mane_value *sources = mane_create(call, MANE_RECORD);
    const mane_value *meshes[] = {mane_input(call, "mesh"), mane_input(call, "rest_mesh")};
    for (size_t m = 0; m < 2 && meshes[m]; m++) {
        const mane_attribute *next = NULL;
        for (size_t i = 0; (next = mane_attribute_at(call, meshes[m], i)); i++) {
            if (is_channel(next) && !mane_get(call, channels, MANE_POINT, next->name) &&
                !(sample_channel(call, binding, meshes[m], next, channels, MANE_POINT) &&
                  mane_share(call, sources, MANE_POINT, next->name, next->array))) {
                return false;
            }
        }
    }
    return keep_rest_sources(call, channels, 0, sources) &&
           mane_refer(call, binding, "channels", channels);
}

bool add_surface_channels(mane_call *call, const mane_value *binding, mane_value *out,
                          const char *domain) {
    const mane_value *mesh = mane_input(call, "mesh");
    const mane_value *channels = mane_referred(call, binding, "channels");
    const mane_attribute *next = NULL;
    for (size_t i = 0; (next = mane_attribute_at(call, mesh, i)); i++) {
        if (is_channel(next) && !mane_get(call, out, domain, next->name) &&
            !rest_result(call, channels, MANE_POINT, next->name, next->array) &&
            !sample_channel(call, binding, mesh, next, out, domain)) {
            return false;
        }
    }
    for (size_t i = 0; (next = mane_attribute_at(call, channels, i)); i++) {
        if (!mane_get(call, out, domain, next->name) &&
            !mane_share(call, out, domain, next->name, next->array)) {
            return false;
        }
    }
    return true;
}
