/* Antialiased lines with analytic coverage. A strand is usually far thinner than a sample. Its
 * stroke steps along the major axis and divides each step's exact area among the samples that it
 * passes between, so coverage sums to the true area at any angle, without noise. Wide strands are
 * drawn as capsules. */
#include "stroke.h"

#define WIDEST_THIN_RADIUS 1.0f
#define OPAQUE_ENOUGH 0.04f /* a sample with less transmittance is opaque ("closed") */

/* What lies behind a closed sample is taken to have the colour of what is in front. */
static void close_sample(tile *canvas, int sample) {
    quad color = canvas->color[sample];
    canvas->color[sample] = color * (quad){1, 1, 1, 0} / (1 - color[3]);
    canvas->barrier[sample] = INFINITY;
    int y = sample / TILE_SIZE / BLOCK_SIZE;
    int x = sample % TILE_SIZE / BLOCK_SIZE;
    if (--canvas->open_samples[y][x] == 0) {
        canvas->horizon[y][x] = INFINITY;
    }
}

/* The last component of `color` is -1, so one multiply-add also lowers the transmittance. */
static inline void cover(tile *canvas, int sample, float nearness, quad color, float coverage) {
    if (nearness > canvas->barrier[sample]) {
        quad covered = canvas->color[sample] + color * (coverage * canvas->color[sample][3]);
        canvas->color[sample] = covered;
        if (covered[3] < OPAQUE_ENOUGH) {
            close_sample(canvas, sample);
        }
    }
}

/* A thin stroke as steps along its longer axis, which comes first in `place` and `step`. */
typedef struct walk {
    int begin, end;
    int along_stride, across_stride;
    quad place, step;
    float share, share_step; /* of the way from `from` to `to` */
} walk;

/* Takes the steps whose middles lie on the stroke, so that joined strokes take each step once. */
static inline walk plan_walk(stroke line) {
    quad span = line.to - line.from;
    bool steep = fabsf(span[1]) > fabsf(span[0]);
    quad from = steep ? __builtin_shufflevector(line.from, line.from, 1, 0, 2, 3) : line.from;
    quad to = steep ? __builtin_shufflevector(line.to, line.to, 1, 0, 2, 3) : line.to;
    walk path = {.begin = clamp_to_int(min_float(from[0], to[0]) + 0.5f, 0, TILE_SIZE),
                 .end = clamp_to_int(max_float(from[0], to[0]) + 0.5f, 0, TILE_SIZE),
                 .along_stride = steep ? TILE_SIZE : 1,
                 .across_stride = steep ? 1 : TILE_SIZE,
                 .share_step = 1 / (to[0] - from[0])};
    path.share = ((float)path.begin + 0.5f - from[0]) * path.share_step;
    path.step = (to - from) * path.share_step;
    path.place = quad_lerp(from, to, path.share);
    return path;
}

static inline bool is_wide(stroke line) {
    return max_float(line.from[3], line.to[3]) > WIDEST_THIN_RADIUS;
}

float stroke_visibility(const tile *canvas, stroke line) {
    footprint bounds = stroke_bounds(line);
    bool in_tile = bounds.high[0] >= 0 && bounds.high[1] >= 0 && bounds.low[0] < TILE_SIZE &&
                   bounds.low[1] < TILE_SIZE;
    if (!in_tile || is_hidden(canvas, blocks_under(bounds), bounds.high[2])) {
        return 0;
    }
    if (is_wide(line)) {
        return 1;
    }
    walk path = plan_walk(line);
    float most = 0;
    for (int along = path.begin; along < path.end; along++, path.place += path.step) {
        int across = clamp_to_int(path.place[1], 0, TILE_SIZE - 1);
        int sample = along * path.along_stride + across * path.across_stride;
        if (path.place[2] > canvas->barrier[sample]) {
            most = max_float(most, canvas->color[sample][3]);
        }
    }
    return most;
}

void draw_stroke(tile *canvas, stroke line, quad from_color, quad to_color) {
    if (is_wide(line)) {
        draw_capsule(canvas, line, from_color, to_color);
        return;
    }
    walk path = plan_walk(line);
    float slant = sqrtf(1 + path.step[1] * path.step[1]);
    quad color = quad_lerp(from_color, to_color, path.share);
    quad color_step = (to_color - from_color) * path.share_step;
    color[3] = -1;
    color_step[3] = 0;
    for (int along = path.begin; along < path.end; along++) {
        float half = path.place[3] * slant;
        float middle = path.place[1];
        int row = along * path.along_stride;
        if (half <= 0.5f && middle >= 0.5f && middle < TILE_SIZE - 0.5f) {
            int across = (int)(middle - 0.5f);
            float second = (middle - 0.5f - (float)across) * 2 * half;
            int sample = row + across * path.across_stride;
            cover(canvas, sample, path.place[2], color, 2 * half - second);
            cover(canvas, sample + path.across_stride, path.place[2], color, second);
        } else {
            float spread = max_float(half, 0.5f);
            int end = clamp_to_int(middle + spread + 1, 0, TILE_SIZE);
            for (int across = clamp_to_int(middle - spread, 0, TILE_SIZE); across < end; across++) {
                float overlap = min_float(middle + spread, (float)across + 1) -
                                max_float(middle - spread, (float)across);
                cover(canvas, row + across * path.across_stride, path.place[2], color,
                      overlap * half / spread);
            }
        }
        path.place += path.step;
        color += color_step;
    }
}

void draw_capsule(tile *canvas, stroke line, quad from_color, quad to_color) {
    footprint bounds = stroke_bounds(line);
    quad span = line.to - line.from;
    float per_squared = 1 / max_float(span[0] * span[0] + span[1] * span[1], 1e-12f);
    int left = clamp_to_int(bounds.low[0], 0, TILE_SIZE);
    int right = clamp_to_int(bounds.high[0] + 1, 0, TILE_SIZE);
    int bottom = clamp_to_int(bounds.high[1] + 1, 0, TILE_SIZE);
    for (int y = clamp_to_int(bounds.low[1], 0, TILE_SIZE); y < bottom; y++) {
        for (int x = left; x < right; x++) {
            quad offset = (quad){(float)x + 0.5f, (float)y + 0.5f} - line.from;
            float share =
                clamp_float((offset[0] * span[0] + offset[1] * span[1]) * per_squared, 0, 1);
            quad axis = line.from + span * share;
            offset -= span * share;
            float squared = offset[0] * offset[0] + offset[1] * offset[1];
            if (squared < (axis[3] + 0.5f) * (axis[3] + 0.5f)) {
                /* Darker edges make it look round, and separate it from the strands behind. */
                float outwards = min_float(squared / (axis[3] * axis[3]), 1);
                quad color = quad_lerp(from_color, to_color, share) * (1.15f - 0.45f * outwards);
                color[3] = -1;
                float coverage =
                    min_float(axis[3] + 0.5f - sqrtf(squared), min_float(2 * axis[3], 1));
                cover(canvas, y * TILE_SIZE + x, axis[2], color, coverage);
            }
        }
    }
}
