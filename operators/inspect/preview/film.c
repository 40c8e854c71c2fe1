#include "film.h"

#include "color.h"
#include "simd/lanes_transpose.h"

#define FILTER_WIDTH 0.35f /* the standard deviation of the pixel filter, in pixels */
#define SHOULDER 0.6f      /* the knee above which highlights roll off instead of clipping */

void KERNEL(load_film)(const shot *picture, image *result, film *out) {
    int samples = picture->view->samples;
    *out = (film){picture, result, .tap_count = samples + 2 * picture->tiles.apron};
    float sum = 0;
    for (int i = 0; i < out->tap_count; i++) {
        float offset =
            ((float)i - 0.5f * (float)(out->tap_count - 1)) / (float)samples / FILTER_WIDTH;
        out->taps[i] = expf(-0.5f * offset * offset);
        sum += out->taps[i];
    }
    for (int i = 0; i < out->tap_count; i++) {
        out->taps[i] /= sum;
    }
    for (int i = 0; i <= ENCODING_STEPS; i++) {
        float root = (float)i / ENCODING_STEPS;
        out->encoded[i] = (uint8_t)lroundf(255 * srgb_from_linear(root * root));
    }
}

/* Filters downwards and then across. */
static void filter_row(const film *roll, const quad *first, int count, quad *pixels) {
    quad columns[TILE_SIZE];
    for (size_t x = 0; x < TILE_SIZE; x += QUADS_PER_VECTOR) {
        vfloat sum = {0};
        for (int y = 0; y < roll->tap_count; y++) {
            sum += vfloat_load((const float *)(first + (size_t)y * TILE_SIZE + x)) * roll->taps[y];
        }
        vfloat_store((float *)(columns + x), sum);
    }
    for (int x = 0; x < count; x++) {
        quad sum = {0};
        for (int tap = 0; tap < roll->tap_count; tap++) {
            sum += columns[x * roll->picture->view->samples + tap] * roll->taps[tap];
        }
        pixels[x] = sum;
    }
}

/* Highlight roll-off that keeps the hue. Per channel, it would turn bright copper yellow. */
LANE_INLINE vvec3 ease_highlights(vvec3 color) {
    vfloat peak = vfloat_max(color.x, vfloat_max(color.y, color.z));
    vfloat eased = SHOULDER + (peak - SHOULDER) / (1 + (peak - SHOULDER) / (1 - SHOULDER));
    vfloat kept = eased / peak;
    vvec3 paler =
        vvec3_lerp(vvec3_scale(color, kept), (vvec3){eased, eased, eased}, (1 - kept) * (1 - kept));
    return vvec3_select(peak <= SHOULDER, color, paler);
}

/* A pool of light on the wall behind the subject. */
LANE_INLINE vvec3 backdrop_at(const look *style, const image *result, int x, int y) {
    vvec3 color = vvec3_all(quad_to_vec3(style->backdrop_color));
    if (style->backdrop == BACKDROP_FLAT) {
        return color;
    }
    vfloat across = vfloat_from_ints(lane_numbers() + x) / (float)result->width - 0.5f;
    float down = (float)y / (float)result->height - 0.42f;
    vfloat falloff = 1 + 2.6f * across * across + 1.8f * down * down;
    return vvec3_scale(color, 1.25f / (falloff * falloff));
}

LANE_INLINE vint encoding_steps(vfloat linear) {
    return vint_from_floats(vfloat_sqrt(vfloat_clamp(linear, 0, 1)) * (float)ENCODING_STEPS + 0.5f);
}

LANE_INLINE void develop_pixels(const film *roll, vquat filtered, int x, int y, int count) {
    const look *style = &roll->picture->set->look;
    vfloat opacity = vfloat_clamp(1 - filtered.w, 0, 1);
    vint seen = opacity > 1e-4f;
    vvec3 color = {0};
    if (vint_any(seen)) {
        color = vvec3_scale(vquat_vector(filtered), style->gain / opacity);
        color = vvec3_where(seen, ease_highlights(color));
    }
    bool has_alpha = style->backdrop == BACKDROP_TRANSPARENT;
    if (!has_alpha) {
        color = vvec3_lerp(backdrop_at(style, roll->result, x, y), color, opacity);
    }
    int32_t steps[4][LANES];
    vint_store(steps[0], encoding_steps(color.x));
    vint_store(steps[1], encoding_steps(color.y));
    vint_store(steps[2], encoding_steps(color.z));
    vint_store(steps[3], vint_from_floats(255 * opacity + 0.5f));
    uint8_t *pixel = image_pixel(roll->result, x, y);
    for (int lane = 0; lane < count; lane++, pixel += 3 + has_alpha) {
        pixel[0] = roll->encoded[steps[0][lane]];
        pixel[1] = roll->encoded[steps[1][lane]];
        pixel[2] = roll->encoded[steps[2][lane]];
        if (has_alpha) {
            pixel[3] = (uint8_t)steps[3][lane];
        }
    }
}

void KERNEL(develop_tile)(const film *roll, const tile *canvas, bool is_empty) {
    const tiling *tiles = &roll->picture->tiles;
    int left = canvas->index % tiles->columns * tiles->pixels;
    int top = canvas->index / tiles->columns * tiles->pixels;
    int width = roll->result->width - left;
    width = width < tiles->pixels ? width : tiles->pixels;
    quad pixels[TILE_SIZE];
    for (int x = 0; x < TILE_SIZE; x++) {
        pixels[x] = NO_COLOR;
    }
    for (int y = 0; y < tiles->pixels && top + y < roll->result->height; y++) {
        if (!is_empty) {
            int first = y * roll->picture->view->samples * TILE_SIZE;
            filter_row(roll, &canvas->color[first], width, pixels);
        }
        for (int x = 0; x < width; x += LANES) {
            develop_pixels(roll, quads_to_lanes(pixels + x), left + x, top + y,
                           width - x < LANES ? width - x : LANES);
        }
    }
}
