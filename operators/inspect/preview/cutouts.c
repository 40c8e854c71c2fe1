#include "cutouts.h"

#include "math/random.h"
#include "values/attributes.h"
#include "values/named_sets.h"

enum { DITHER_STREAM = 0x63757430 };

static int32_t material_of(const mesh_layer *layer, size_t index) {
    return layer->own.of_element[layer->triangles.faces[index]];
}

static double level_of(const mesh_layer *layer, const mane_array *lod, size_t index) {
    return array_number(lod, (size_t)layer->triangles.faces[index] * lod->components);
}

static void drop_coarser_levels(mesh_layer *layer, const mane_array *lod) {
    triangulation *all = &layer->triangles;
    double finest = INFINITY;
    for (size_t t = 0; t < all->count; t++) {
        if (layer->cutoffs[material_of(layer, t)] >= 0) {
            finest = fmin(finest, level_of(layer, lod, t));
        }
    }
    size_t kept = 0;
    for (size_t t = 0; t < all->count; t++) {
        if (layer->cutoffs[material_of(layer, t)] < 0 || level_of(layer, lod, t) == finest) {
            all->points[kept] = all->points[t];
            all->corners[kept] = all->corners[t];
            all->faces[kept] = all->faces[t];
            memmove(layer->normals[kept++], layer->normals[t], sizeof *layer->normals);
        }
    }
    all->count = kept;
}

static float cutoff_of(mane_call *call, const mane_value *mesh, const char *material_name) {
    const mane_attribute *next;
    for (size_t i = 0; (next = mane_attribute_at(call, mesh, i)); i++) {
        const char *name = *next->domain ? NULL : after_prefix(next->name, ALPHA_CUTOFF_PREFIX);
        if (name && strcmp(name, material_name) == 0 && next->array->count > 0) {
            return (float)array_number(next->array, 0);
        }
    }
    return -1;
}

bool find_cutouts(mane_call *call, mesh_layer *layer) {
    float *cutoffs = mane_scratch(call, layer->own.count, sizeof *cutoffs);
    for (size_t i = 0; cutoffs && i < layer->own.count; i++) {
        cutoffs[i] =
            layer->textures[i] ? cutoff_of(call, layer->mesh.value, layer->own.all[i].name) : -1;
        layer->cutoffs = cutoffs[i] >= 0 ? cutoffs : layer->cutoffs;
    }
    const mane_array *lod = mane_get(call, layer->mesh.value, MANE_FACE, "lod");
    if (layer->cutoffs && lod) {
        drop_coarser_levels(layer, lod);
    }
    return cutoffs != NULL;
}

/* A material that blends is dithered, so that the order of drawing does not matter. */
static bool shows_at(const mesh_layer *layer, size_t index, vec3 weights, int x, int y) {
    vec2 uv = {0, 0};
    for (int k = 0; k < 3; k++) {
        vec2 corner = layer->mesh.uv[layer->triangles.corners[index].at[k]];
        uv.x += corner.x * vec3_axis(weights, k);
        uv.y += corner.y * vec3_axis(weights, k);
    }
    int32_t own = material_of(layer, index);
    float alpha = sample_alpha(layer->textures[own], uv);
    int32_t place = (int32_t)(((uint32_t)y << 16) + (uint32_t)x);
    return layer->cutoffs[own] > 0 ? alpha >= layer->cutoffs[own]
                                   : alpha > random_unit((int32_t)index, place, DITHER_STREAM);
}

bool draw_cutout(const mesh_layer *layer, size_t index, const raster_vertex corners[3],
                 uint32_t owner, const raster_target *target) {
    if (!(layer->cutoffs[material_of(layer, index)] >= 0)) {
        return false;
    }
    plane edges[3];
    double volume = find_edges(corners, edges);
    rectangle extent = triangle_extent(corners, target);
    int period = target->stagger;
    for (int row = extent.y0; volume > 0 && row < extent.y1; row++) {
        for (int column = extent.x0; column < extent.x1; column++) {
            int left = target->left + column;
            int top = target->top + row;
            double x = left + ((top + period) % period + 0.5) / period;
            double y = top + 1 - ((left + period) % period + 0.5) / period;
            double nearness = 0;
            bool inside = true;
            for (int k = 0; k < 3; k++) {
                double value = edges[k].a * x + edges[k].b * y + edges[k].c;
                inside &= value >= 0;
                nearness += value * corners[k].nearness / volume;
            }
            size_t sample = (size_t)row * (size_t)target->width + (size_t)column;
            if (inside && (float)nearness > target->nearness[sample] &&
                shows_at(layer, index, triangle_weights(edges, (float)x, (float)y), left, top)) {
                target->nearness[sample] = (float)nearness;
                if (target->owners) {
                    target->owners[sample] = owner;
                }
            }
        }
    }
    return true;
}
