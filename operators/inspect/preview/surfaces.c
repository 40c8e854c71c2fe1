#include "surfaces.h"

#include "cutouts.h"
#include "shading.h"
#include "values/scratch.h"

enum { MOST_ROW_SAMPLES = MOST_STAGGER * TILE_SIZE };

static void project_triangle(const camera *view, const mesh_layer *layer, size_t index,
                             raster_vertex corners[3]) {
    for (int i = 0; i < 3; i++) {
        vec3 place = camera_homogeneous(view, layer->mesh.P[layer->triangles.points[index].at[i]]);
        corners[i] = (raster_vertex){place.x, place.y, place.z, 1};
    }
}

/* As columns and rows of tiles. */
static rectangle tiles_under(const shot *picture, const mesh_layer *layer, size_t index) {
    const tiling *tiles = &picture->tiles;
    raster_target screen = {.left = -tiles->apron,
                            .top = -tiles->apron,
                            .width = tiles->columns * tiles->stride + 2 * tiles->apron,
                            .height = tiles->rows * tiles->stride + 2 * tiles->apron};
    raster_vertex corners[3];
    project_triangle(picture->view, layer, index, corners);
    rectangle seen = triangle_extent(corners, &screen);
    if (seen.x0 >= seen.x1 || seen.y0 >= seen.y1) {
        return (rectangle){0};
    }
    int left = (seen.x0 - 2 * tiles->apron) / tiles->stride;
    int top = (seen.y0 - 2 * tiles->apron) / tiles->stride;
    int right = (seen.x1 - 1) / tiles->stride + 1;
    int bottom = (seen.y1 - 1) / tiles->stride + 1;
    return (rectangle){left, top, right < tiles->columns ? right : tiles->columns,
                       bottom < tiles->rows ? bottom : tiles->rows};
}

static void fill_bins(const shot *picture, const rectangle *under, triangle_batch *batch) {
    int columns = picture->tiles.columns;
    size_t tile_count = (size_t)columns * (size_t)picture->tiles.rows;
    uint32_t *starts = batch->starts =
        scratch_zeroed(picture->call, tile_count + 2, sizeof *starts);
    if (!starts) {
        return;
    }
    for (size_t i = 0; i < batch->count; i++) {
        for (int y = under[i].y0; y < under[i].y1; y++) {
            for (int x = under[i].x0; x < under[i].x1; x++) {
                starts[y * columns + x + 2]++;
            }
        }
    }
    for (size_t i = 2; i < tile_count + 2; i++) {
        starts[i] += starts[i - 1];
    }
    batch->items = mane_scratch(picture->call, starts[tile_count + 1], sizeof *batch->items);
    for (size_t i = 0; batch->items && i < batch->count; i++) {
        for (int y = under[i].y0; y < under[i].y1; y++) {
            for (int x = under[i].x0; x < under[i].x1; x++) {
                batch->items[starts[y * columns + x + 1]++] = (uint16_t)i;
            }
        }
    }
}

static void bin_batches(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const surfaces *meshes = user;
    const shot *picture = meshes->picture;
    rectangle *under = mane_scratch(picture->call, BATCH_SIZE, sizeof *under);
    for (size_t b = begin; under && b < end; b++) {
        triangle_batch *batch = &meshes->batches[b];
        for (size_t i = 0; i < batch->count; i++) {
            under[i] = tiles_under(picture, batch->layer, batch->first + i);
        }
        fill_bins(picture, under, batch);
    }
    mane_scratch_free(picture->call, under);
}

bool bin_surfaces(const shot *picture, surfaces *out) {
    const stage *set = picture->set;
    size_t most = 0;
    for (size_t i = 0; i < set->mesh_layer_count; i++) {
        most += set->meshes[i].triangles.count / BATCH_SIZE + 1;
    }
    if (most >= UINT32_MAX / BATCH_SIZE) {
        return mane_fail(picture->call,
                         "a picture holds at most 4 billion triangles; draw fewer inputs");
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

bool draw_surface_depths(const surfaces *meshes, tile *canvas) {
    raster_triangle_fn *draw = &PICK_KERNEL(meshes->picture->call, raster_triangle);
    bool any = false;
    const camera *view = meshes->picture->view;
    raster_target target = {canvas->left,  canvas->top,     TILE_SIZE,          TILE_SIZE,
                            view->samples, canvas->barrier, canvas->mesh_owners};
    for (size_t b = 0; b < meshes->batch_count; b++) {
        const triangle_batch *batch = &meshes->batches[b];
        const uint32_t *starts = batch->starts + canvas->index;
        any |= starts[1] > starts[0];
        for (uint32_t i = starts[0]; i < starts[1]; i++) {
            raster_vertex corners[3];
            project_triangle(view, batch->layer, batch->first + batch->items[i], corners);
            uint32_t owner = (uint32_t)(b * BATCH_SIZE + batch->items[i]);
            if (!batch->layer->cutoffs || !draw_cutout(batch->layer, batch->first + batch->items[i],
                                                       corners, owner, &target)) {
                draw(corners, owner, &target);
            }
        }
    }
    return any;
}

/* The triangle that was shaded last, which the next pixel most likely shows too. */
typedef struct facet {
    uint32_t owner;
    const mesh_layer *layer;
    size_t index;
    plane edges[3];
    quad points[3], normals[3]; /* the normals are on the camera's side */
} facet;

/* The middle of a pixel and its side, in samples, and where that is on a facet. */
typedef struct pixel_spot {
    float x, y, size;
    vec3 weights;
} pixel_spot;

/* A UV is the corners' mean, weighted by the edge functions, which gives its slopes too. */
static quad texture_color(const texture *from, const facet *seen, const pixel_spot *at) {
    const int32_t *corners = seen->layer->triangles.corners[seen->index].at;
    const vec2 *uvs = seen->layer->mesh.uv;
    vec2 uv = {0, 0};
    double total = 0;
    for (int k = 0; k < 3; k++) {
        uv.x += uvs[corners[k]].x * vec3_axis(at->weights, k);
        uv.y += uvs[corners[k]].y * vec3_axis(at->weights, k);
        total += fmax(seen->edges[k].a * at->x + seen->edges[k].b * at->y + seen->edges[k].c, 0);
    }
    vec2 across = {0, 0};
    vec2 down = {0, 0};
    for (int k = 0; total > 0 && k < 3; k++) {
        vec2 away = {uvs[corners[k]].x - uv.x, uvs[corners[k]].y - uv.y};
        float by_x = (float)(seen->edges[k].a * at->size / total);
        float by_y = (float)(seen->edges[k].b * at->size / total);
        across = (vec2){across.x + by_x * away.x, across.y + by_x * away.y};
        down = (vec2){down.x + by_y * away.x, down.y + by_y * away.y};
    }
    return sample_footprint(from, uv, across, down);
}

static quad material_color(const look *style, const facet *seen, const pixel_spot *at) {
    const mesh_layer *layer = seen->layer;
    int32_t own = layer->own.of_element[layer->triangles.faces[seen->index]];
    if (own == 0) {
        return style->mesh_color;
    }
    quad color = quad_from_vec3(layer->own.all[own].color);
    return quad_clamp(
        layer->textures[own] ? color * texture_color(layer->textures[own], seen, at) : color, 0, 1);
}

static quad painted_color(const mesh_layer *layer, size_t index, vec3 weights) {
    const paint *source = &layer->paint;
    if (source->domain == ON_FACES) {
        return paint_at(source, (size_t)layer->triangles.faces[index]);
    }
    const triangle *at = source->domain == ON_POINTS ? &layer->triangles.points[index]
                                                     : &layer->triangles.corners[index];
    return paint_at(source, (size_t)at->at[0]) * weights.x +
           paint_at(source, (size_t)at->at[1]) * weights.y +
           paint_at(source, (size_t)at->at[2]) * weights.z;
}

/* One row of pixels, with a point to shade for each run of a pixel's samples on one triangle. */
typedef struct pixel_row {
    surface_point points[MOST_ROW_SAMPLES + MAX_LANES];
    quad colors[MOST_ROW_SAMPLES + MAX_LANES];
    struct {
        uint16_t sample, point;
    } uses[MOST_ROW_SAMPLES];
    size_t point_count, use_count;
    facet last;
} pixel_row;

static void load_facet(const surfaces *meshes, uint32_t owner, facet *out) {
    const camera *view = meshes->picture->view;
    const triangle_batch *batch = &meshes->batches[owner / BATCH_SIZE];
    const mesh_layer *layer = out->layer = batch->layer;
    out->owner = owner;
    out->index = batch->first + owner % BATCH_SIZE;
    raster_vertex corners[3];
    project_triangle(view, layer, out->index, corners);
    find_edges(corners, out->edges);
    for (int i = 0; i < 3; i++) {
        out->points[i] = quad_from_vec3(layer->mesh.P[layer->triangles.points[out->index].at[i]]);
    }
    quad front = quad_cross(out->points[1] - out->points[0], out->points[2] - out->points[0]);
    float side = quad_sum(front * (quad_from_vec3(view->position) - out->points[0])) < 0 ? -1 : 1;
    for (int i = 0; i < 3; i++) {
        out->normals[i] = quad_from_vec3(layer->normals[out->index][i]) * side;
    }
}

static quad blend(const quad corners[3], vec3 weights) {
    return quad_lerp(corners[0], corners[1], weights.y) + (corners[2] - corners[0]) * weights.z;
}

static void add_point(const surfaces *meshes, uint32_t owner, float x, float y, pixel_row *row) {
    facet *seen = &row->last;
    if (seen->owner != owner) {
        load_facet(meshes, owner, seen);
    }
    vec3 weights = triangle_weights(seen->edges, x, y);
    const look *style = &meshes->picture->set->look;
    quad color = style->mesh_color;
    if (seen->layer->paint.array) {
        color = painted_color(seen->layer, seen->index, weights);
    } else if (seen->layer->own.count > 1) {
        pixel_spot at = {x, y, (float)meshes->picture->view->samples, weights};
        color = material_color(style, seen, &at);
    }
    row->points[row->point_count++] =
        (surface_point){blend(seen->points, weights), blend(seen->normals, weights), color};
}

static void add_pixel(const surfaces *meshes, const tile *canvas, int left, int top,
                      pixel_row *row) {
    int side = meshes->picture->view->samples;
    uint32_t shaded = UINT32_MAX;
    for (int y = top; y < top + side; y++) {
        for (int x = left; x < left + side; x++) {
            int sample = y * TILE_SIZE + x;
            if (canvas->barrier[sample] == 0 || canvas->color[sample][3] == 0) {
                continue;
            }
            if (canvas->mesh_owners[sample] != shaded) {
                shaded = canvas->mesh_owners[sample];
                add_point(meshes, shaded, (float)(canvas->left + left) + 0.5f * (float)side,
                          (float)(canvas->top + top) + 0.5f * (float)side, row);
            }
            row->uses[row->use_count].sample = (uint16_t)sample;
            row->uses[row->use_count++].point = (uint16_t)(row->point_count - 1);
        }
    }
}

/* A colour's last component is -1, so one multiply-add also takes the transmittance away. */
void shade_surfaces(const surfaces *meshes, tile *canvas) {
    const shot *picture = meshes->picture;
    int side = picture->view->samples;
    pixel_row row;
    row.last = (facet){.owner = UINT32_MAX};
    for (int top = 0; top < TILE_SIZE; top += side) {
        row.point_count = row.use_count = 0;
        for (int left = 0; left < TILE_SIZE; left += side) {
            add_pixel(meshes, canvas, left, top, &row);
        }
        memset(row.points + row.point_count, 0, MAX_LANES * sizeof *row.points);
        PICK_KERNEL(picture->call, shade_points)
        (picture->lights, row.points, row.point_count, row.colors);
        for (size_t i = 0; i < row.use_count; i++) {
            quad *color = &canvas->color[row.uses[i].sample];
            *color += row.colors[row.uses[i].point] * (*color)[3];
        }
    }
}
