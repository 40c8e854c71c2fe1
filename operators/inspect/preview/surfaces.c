#include "surfaces.h"

static void project_triangle(const camera *view, const mesh_layer *layer, size_t index,
                             raster_vertex corners[3]) {
    for (int i = 0; i < 3; i++) {
        vec3 place = camera_homogeneous(view, layer->mesh.P[layer->triangles.points[index].at[i]]);
        corners[i] = (raster_vertex){place.x, place.y, place.z, 1};
    }
}

static footprint triangle_footprint(const shot *picture, const mesh_layer *layer, size_t index) {
    const tiling *tiles = &picture->tiles;
    raster_target screen = {.left = -tiles->apron,
                            .top = -tiles->apron,
                            .width = tiles->columns * tiles->stride + 2 * tiles->apron,
                            .height = tiles->rows * tiles->stride + 2 * tiles->apron};
    raster_vertex corners[3];
    project_triangle(picture->view, layer, index, corners);
    rectangle seen = triangle_extent(corners, &screen);
    if (seen.x0 >= seen.x1 || seen.y0 >= seen.y1) {
        return NO_FOOTPRINT;
    }
    return (footprint){{(float)(seen.x0 + screen.left), (float)(seen.y0 + screen.top)},
                       {(float)(seen.x1 + screen.left), (float)(seen.y1 + screen.top)}};
}

static void bin_batches(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const surfaces *meshes = user;
    const shot *picture = meshes->picture;
    footprint *bounds = mane_scratch(picture->call, BATCH_SIZE, sizeof *bounds);
    for (size_t b = begin; bounds && b < end; b++) {
        triangle_batch *batch = &meshes->batches[b];
        for (size_t i = 0; i < batch->count; i++) {
            bounds[i] = triangle_footprint(picture, batch->layer, batch->first + i);
        }
        fill_bins(picture, bounds, batch->count, &batch->bins);
    }
    mane_scratch_free(picture->call, bounds);
}

bool bin_surfaces(const shot *picture, surfaces *out) {
    const stage *set = picture->set;
    size_t most = 0;
    for (size_t i = 0; i < set->mesh_layer_count; i++) {
        most += set->meshes[i].triangles.count / BATCH_SIZE + 1;
    }
    *out = (surfaces){picture, mane_scratch(picture->call, most, sizeof(triangle_batch)), 0};
    for (size_t i = 0; out->batches && i < set->mesh_layer_count; i++) {
        size_t count = set->meshes[i].triangles.count;
        for (size_t first = 0; first < count; first += BATCH_SIZE) {
            out->batches[out->batch_count++] =
                (triangle_batch){.layer = &set->meshes[i],
                                 .first = first,
                                 .count = count - first < BATCH_SIZE ? count - first : BATCH_SIZE};
        }
    }
    return out->batches && mane_parallel_for(picture->call, out->batch_count, 1, bin_batches, out);
}

void draw_surface_depths(const surfaces *meshes, tile *canvas) {
    const camera *view = meshes->picture->view;
    raster_target target = {canvas->left,  canvas->top,     TILE_SIZE,          TILE_SIZE,
                            view->samples, canvas->barrier, canvas->mesh_owners};
    for (size_t b = 0; b < meshes->batch_count; b++) {
        const triangle_batch *batch = &meshes->batches[b];
        const uint32_t *starts = batch->bins.starts + canvas->index;
        for (uint32_t i = starts[0]; i < starts[1]; i++) {
            raster_vertex corners[3];
            project_triangle(view, batch->layer, batch->first + batch->bins.items[i].item, corners);
            raster_triangle(corners, b * BATCH_SIZE + batch->bins.items[i].item, &target);
        }
    }
}

static quad surface_color(const look *style, const mesh_layer *layer, size_t index, vec3 weights) {
    const paint *source = &layer->paint;
    if (!source->array) {
        return style->mesh_color;
    }
    if (source->domain == ON_FACES) {
        return paint_at(source, (size_t)layer->triangles.faces[index]);
    }
    const triangle *at = source->domain == ON_POINTS ? &layer->triangles.points[index]
                                                     : &layer->triangles.corners[index];
    return paint_at(source, (size_t)at->at[0]) * weights.x +
           paint_at(source, (size_t)at->at[1]) * weights.y +
           paint_at(source, (size_t)at->at[2]) * weights.z;
}

static vec3 blend(vec3 a, vec3 b, vec3 c, vec3 weights) {
    return vec3_add_scaled(vec3_lerp(a, b, weights.y), vec3_sub(c, a), weights.z);
}

static quad shade_triangle(const surfaces *meshes, uint64_t owner, float x, float y) {
    const shot *picture = meshes->picture;
    const triangle_batch *batch = &meshes->batches[owner / BATCH_SIZE];
    const mesh_layer *layer = batch->layer;
    size_t index = batch->first + owner % BATCH_SIZE;
    raster_vertex corners[3];
    project_triangle(picture->view, layer, index, corners);
    vec3 weights = triangle_weights(corners, x, y);
    const int32_t *at = layer->triangles.points[index].at;
    vec3 a = layer->mesh.P[at[0]];
    vec3 b = layer->mesh.P[at[1]];
    vec3 c = layer->mesh.P[at[2]];
    const vec3 *normals = layer->normals[index];
    vec3 normal =
        vec3_normalize_or(blend(normals[0], normals[1], normals[2], weights), picture->view->up);
    vec3 front = vec3_cross(vec3_sub(b, a), vec3_sub(c, a));
    if (vec3_dot(front, vec3_sub(picture->view->position, a)) < 0) {
        normal = vec3_scale(normal, -1);
    }
    return shade_surface(picture->lights, blend(a, b, c, weights), normal,
                         surface_color(&picture->set->look, layer, index, weights));
}

/* Shades once for each run of the square's samples that lie on one triangle. */
static void shade_square(const surfaces *meshes, tile *canvas, int left, int top, int side) {
    uint64_t shaded = UINT64_MAX;
    quad color = {0};
    for (int y = top; y < top + side; y++) {
        for (int x = left; x < left + side; x++) {
            int sample = y * TILE_SIZE + x;
            float showing = canvas->color[sample][3];
            if (showing == 0 || canvas->barrier[sample] == 0) {
                continue;
            }
            if (canvas->mesh_owners[sample] != shaded) {
                shaded = canvas->mesh_owners[sample];
                color = shade_triangle(meshes, shaded,
                                       (float)(canvas->left + left) + 0.5f * (float)side,
                                       (float)(canvas->top + top) + 0.5f * (float)side);
                color[3] = -1;
            }
            canvas->color[sample] += color * showing;
        }
    }
}

void shade_surfaces(const surfaces *meshes, tile *canvas) {
    int side = meshes->picture->view->samples;
    for (int top = 0; top < TILE_SIZE; top += side) {
        for (int left = 0; left < TILE_SIZE; left += side) {
            shade_square(meshes, canvas, left, top, side);
        }
    }
}
