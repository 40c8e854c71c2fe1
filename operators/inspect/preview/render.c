/* A tiled rasteriser. It builds the shadow maps and bins geometry by tile. Each tile then draws the
 * meshes' depth, the strands and the meshes' colour, and filters its samples into pixels. */
#include "render.h"

#include "film.h"
#include "strands.h"
#include "surfaces.h"

typedef struct worker {
    strand_work strands;
    tile canvas;
} worker;

typedef struct render_job {
    const shot *picture;
    surfaces meshes;
    segments strands;
    worker **workers; /* made when a thread first needs one */
    film roll;
} render_job;

static bool draw_tile(const render_job *job, int index, worker *own) {
    tile *canvas = &own->canvas;
    start_tile(&job->picture->tiles, index, canvas);
    bool has_meshes = draw_surface_depths(&job->meshes, canvas);
    bool has_strands = false;
    if (!PICK_KERNEL(job->picture->call, draw_strands)(&job->strands, &own->strands, canvas,
                                                       &has_strands)) {
        return false;
    }
    for (int i = 0; has_meshes && !has_strands && i < TILE_SAMPLES; i++) {
        canvas->color[i] = NO_COLOR;
    }
    if (has_meshes) {
        shade_surfaces(&job->meshes, canvas);
    }
    PICK_KERNEL(job->picture->call, develop_tile)(&job->roll, canvas, !has_meshes && !has_strands);
    return true;
}

static void draw_tiles(void *user, size_t begin, size_t end, uint32_t thread) {
    const render_job *job = user;
    if (!job->workers[thread]) {
        job->workers[thread] = mane_scratch(job->picture->call, 1, sizeof(worker));
        if (!job->workers[thread]) {
            return;
        }
        job->workers[thread]->strands.queue = (piece_queue){0};
        job->workers[thread]->strands.waiting = NULL;
    }
    while (begin < end && draw_tile(job, (int)begin, job->workers[thread])) {
        begin++;
    }
}

bool render(mane_call *call, const stage *set, const camera *view, image *out) {
    lighting lights;
    shot picture = {call, set, view, &lights, plan_tiles(view)};
    *out = (image){view->width, view->height, set->look.backdrop == BACKDROP_TRANSPARENT ? 4 : 3,
                   NULL};
    out->bytes =
        mane_scratch(call, (size_t)out->width * (size_t)out->height, (size_t)out->channels);
    render_job job = {.picture = &picture,
                      .workers = mane_scratch(call, call->thread_count, sizeof(worker *))};
    if (!out->bytes || !job.workers || !light_stage(call, set, view, &lights) ||
        !bin_surfaces(&picture, &job.meshes) ||
        !PICK_KERNEL(call, bin_segments)(&picture, &job.strands)) {
        return false;
    }
    memset(job.workers, 0, call->thread_count * sizeof(worker *));
    PICK_KERNEL(call, load_film)(&picture, out, &job.roll);
    size_t tile_count = (size_t)picture.tiles.columns * (size_t)picture.tiles.rows;
    return mane_parallel_for(call, tile_count, 1, draw_tiles, &job);
}
