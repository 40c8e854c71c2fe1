#include "legend.h"

#include "color.h"

#include <stdio.h>

/* Lengths are in units of a glyph's grid, which is 4 wide and 8 high. */
enum { ADVANCE = 6, BAR_WIDTH = 130, BAR_HEIGHT = 6, PADDING = 5, TEXT_HEIGHT = 12 };

/* A glyph is one line through points, each a digit for x and a digit for y. */
static const char *glyph_path(char character) {
    static const char *const digits[] = {
        "103041473818070110",         "022028",   "01103041430848",
        "01103041433424344547381807", "38300646", "400003334447381807",
        "4130100107183847443303",     "004018",   "14030110304143341405071838474534",
        "0718384741301001041545"};
    if (character >= '0' && character <= '9') {
        return digits[character - '0'];
    }
    switch (character) {
    case '-':
        return "0444";
    case '+':
        return "0444242226";
    case 'e':
        return "054544331304071848";
    default: /* the locale's decimal point */
        return "2827";
    }
}

static void blend_pixel(const image *picture, int x, int y, quad srgb, float opacity) {
    uint8_t *pixel = image_pixel(picture, x, y);
    srgb[3] = 1;
    for (int channel = 0; channel < picture->channels; channel++) {
        pixel[channel] = (uint8_t)lroundf(lerp_float(pixel[channel], 255 * srgb[channel], opacity));
    }
}

static float distance_to_path(const char *path, vec3 point) {
    float least = INFINITY;
    for (; path[2] != '\0'; path += 2) {
        vec3 from = {(float)(path[0] - '0'), (float)(path[1] - '0'), 0};
        vec3 span = vec3_sub((vec3){(float)(path[2] - '0'), (float)(path[3] - '0'), 0}, from);
        float share =
            clamp_float(vec3_dot(vec3_sub(point, from), span) / vec3_dot(span, span), 0, 1);
        least = min_float(least, vec3_distance(point, vec3_add_scaled(from, span, share)));
    }
    return least;
}

/* How much of the pixel at `point` is covered by text that starts at the origin. */
static float ink_at(const char *text, vec3 point, float unit) {
    float cell = floorf((point.x + 1) / ADVANCE);
    if (cell < 0 || cell >= (float)strlen(text)) {
        return 0;
    }
    point.x -= cell * ADVANCE;
    float distance = distance_to_path(glyph_path(text[(size_t)cell]), point);
    return clamp_float((0.5f - distance) * unit + 0.5f, 0, 1);
}

void draw_legend(const image *picture, paint_range range) {
    char low[32];
    char high[32];
    (void)snprintf(low, sizeof low, "%.3g", range.low);
    (void)snprintf(high, sizeof high, "%.3g", range.high);
    float high_start = BAR_WIDTH + 2 - (float)(ADVANCE * strlen(high));
    float unit = max_float((float)picture->height / 480, 1);
    int margin = (int)(PADDING * unit);
    int right = margin + (int)((BAR_WIDTH + 2 * PADDING) * unit);
    int top = picture->height - margin - (int)((TEXT_HEIGHT + BAR_HEIGHT + 2 * PADDING) * unit);
    if (right > picture->width || top < picture->height / 2) {
        return;
    }
    for (int y = top; y < picture->height - margin; y++) {
        for (int x = margin; x < right; x++) {
            vec3 point = {((float)(x - margin) + 0.5f) / unit - PADDING,
                          ((float)(y - top) + 0.5f) / unit - PADDING, 0};
            blend_pixel(picture, x, y, quad_all(0.08f), 0.8f);
            float ink = ink_at(low, point, unit) +
                        ink_at(high, vec3_sub(point, (vec3){high_start, 0, 0}), unit);
            blend_pixel(picture, x, y, quad_all(0.95f), min_float(ink, 1));
            if (point.x >= 0 && point.x < BAR_WIDTH && point.y >= TEXT_HEIGHT &&
                point.y < TEXT_HEIGHT + BAR_HEIGHT) {
                quad color = ramp_color(point.x / BAR_WIDTH);
                quad srgb = {srgb_from_linear(color[0]), srgb_from_linear(color[1]),
                             srgb_from_linear(color[2]), 0};
                blend_pixel(picture, x, y, srgb, 1);
            }
        }
    }
}
