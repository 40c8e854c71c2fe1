/* A tiled rasteriser. It builds the shadow maps and bins geometry by tile. Each tile then draws the
 * meshes' depth, the strands and the meshes' colour, and filters its samples into pixels. */
#include "render.h"

#include "color.h"
#include "strands.h"
#include "surfaces.h"

#define FILTER_WIDTH 0.35f /* the standard deviation of the pixel filter, in pixels */
#define SHOULDER 0.6f      /* the knee above which highlights roll off instead of clipping */

enum { MOST_TAPS = 8, ENCODING_STEPS = 4096 };

typedef struct worker {
    strand_work strands;
    tile canvas;
} worker;

typedef struct render_job {
    const shot *picture;
    surfaces meshes;
    segments strands;
    worker **workers; /* made when a thread first needs one */
    int tap_count;
    float taps[MOST_TAPS];
    uint8_t encoded[ENCODING_STEPS + 1]; /* sRGB, indexed by sqrt(linear value) */
    image *result;
} render_job;

static void prepare_film(render_job *job) {
    int samples = job->picture->view->samples;
    job->tap_count = samples + 2 * job->picture->tiles.apron;
    float sum = 0;
    for (int i = 0; i < job->tap_count; i++) {
        float offset =
            ((float)i - 0.5f * (float)(job->tap_count - 1)) / (float)samples / FILTER_WIDTH;
        job->taps[i] = expf(-0.5f * offset * offset);
        sum += job->taps[i];
    }
    for (int i = 0; i < job->tap_count; i++) {
        job->taps[i] /= sum;
    }
    for (int i = 0; i <= ENCODING_STEPS; i++) {
        float root = (float)i / ENCODING_STEPS;
        job->encoded[i] = (uint8_t)lroundf(255 * srgb_from_linear(root * root));
    }
}

static quad filter_pixel(const render_job *job, const quad *first) {
    quad sum = {0};
    for (int y = 0; y < job->tap_count; y++) {
        quad row = {0};
        for (int x = 0; x < job->tap_count; x++) {
            row += first[y * TILE_SIZE + x] * job->taps[x];
        }
        sum += row * job->taps[y];
    }
    return sum;
}

/* Highlight roll-off that keeps the hue. Per channel, it would turn bright copper yellow. */
static quad ease_highlights(quad color) {
    float peak = max_float(color[0], max_float(color[1], color[2]));
    if (peak <= SHOULDER) {
        return color;
    }
    float eased = SHOULDER + (peak - SHOULDER) / (1 + (peak - SHOULDER) / (1 - SHOULDER));
    float lost = 1 - eased / peak;
    return quad_lerp(color * (eased / peak), quad_all(eased), lost * lost);
}

/* A pool of light on the wall behind the subject. */
static quad backdrop_at(const look *style, const image *result, int x, int y) {
    if (style->backdrop == BACKDROP_FLAT) {
        return style->backdrop_color;
    }
    float across = (float)x / (float)result->width - 0.5f;
    float down = (float)y / (float)result->height - 0.42f;
    float falloff = 1 + 2.6f * across * across + 1.8f * down * down;
    return style->backdrop_color * (1.25f / (falloff * falloff));
}

static void develop_pixel(const render_job *job, quad filtered, int x, int y) {
    const look *style = &job->picture->set->look;
    float opacity = clamp_float(1 - filtered[3], 0, 1);
    quad color = opacity > 1e-4f ? ease_highlights(filtered * (style->gain / opacity)) : (quad){0};
    uint8_t *pixel = image_pixel(job->result, x, y);
    if (style->backdrop == BACKDROP_TRANSPARENT) {
        pixel[3] = (uint8_t)lroundf(255 * opacity);
    } else {
        color = quad_lerp(backdrop_at(style, job->result, x, y), color, opacity);
    }
    quad_ints steps = __builtin_convertvector(
        quad_sqrt(quad_clamp(color, 0, 1)) * ENCODING_STEPS + 0.5f, quad_ints);
    for (int channel = 0; channel < 3; channel++) {
        pixel[channel] = job->encoded[steps[channel]];
    }
}

#define NOTHING ((quad){0, 0, 0, 1})

static void develop_tile(const render_job *job, const tile *canvas, bool is_empty) {
    const tiling *tiles = &job->picture->tiles;
    int samples = job->picture->view->samples;
    int left = canvas->index % tiles->columns * tiles->pixels;
    int top = canvas->index / tiles->columns * tiles->pixels;
    for (int y = 0; y < tiles->pixels && top + y < job->result->height; y++) {
        for (int x = 0; x < tiles->pixels && left + x < job->result->width; x++) {
            int first = (y * TILE_SIZE + x) * samples;
            quad filtered = is_empty ? NOTHING : filter_pixel(job, &canvas->color[first]);
 develop_pixel(job, filtered, left + x, top + y);
        }
    }
}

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
        canvas->color[i] = NOTHING;
    }
    if (has_meshes) {
        shade_surfaces(&job->meshes, canvas);
    }
    develop_tile(job, canvas, !has_meshes && !has_strands);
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
                      .workers = mane_scratch(call, call->thread_count, sizeof(worker *)),
                      .result = out};
    if (!out->bytes || !job.workers || !light_stage(call, set, view, &lights) ||
        !bin_surfaces(&picture, &job.meshes) || !PICK_KERNEL(call, bin_segments)(&picture, &job.strands)) {
        return false;
    }
    memset(job.workers, 0, call->thread_count * sizeof(worker *));
    prepare_film(&job);
    size_t tile_count = (size_t)picture.tiles.columns * (size_t)picture.tiles.rows;
    return mane_parallel_for(call, tile_count, 1, draw_tiles, &job);
}
