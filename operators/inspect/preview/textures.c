/* As a graphics card does it: levels of halving size, kept in 8-bit sRGB and averaged in linear
 * light, and several taps along a footprint that is long. */
#include "textures.h"

#include "color.h"
#include "values/attributes.h"

#include <stdlib.h>

enum { MOST_LEVELS = 32, MOST_TAPS = 8, ENCODINGS = 8192, ROWS_PER_TASK = 32 };

typedef struct level {
    uint8_t (*texels)[4]; /* in rows from the top; alpha is linear */
    int64_t width, height;
} level;

struct texture {
    texture *next;
    bool used;
    mane_array file; /* a copy, to know it again */
    level levels[MOST_LEVELS];
    int level_count;
    float linear[256];
    uint8_t encoded[ENCODINGS + 1];
};

typedef struct filling {
    const texture *own;
    const bitmap *source; /* of the first level; the others come from the one before */
    const level *to;
} filling;

static quad texel_at(const texture *from, const level *at, int64_t x, int64_t y) {
    const uint8_t *texel = at->texels[y * at->width + x];
    return (quad){from->linear[texel[0]], from->linear[texel[1]], from->linear[texel[2]],
                  (float)texel[3] * (1.0f / 255)};
}

/* `u` and `v` are in [0, 1], with v = 0 at the top. */
static quad sample_level(const texture *from, const level *at, float u, float v) {
    float x = u * (float)at->width + 0.5f;
    float y = v * (float)at->height + 0.5f;
    int64_t right = (int64_t)x;
    int64_t bottom = (int64_t)y;
    float across = x - (float)right;
    float down = y - (float)bottom;
    int64_t left = right > 0 && right <= at->width ? right - 1 : at->width - 1;
    int64_t top = bottom > 0 && bottom <= at->height ? bottom - 1 : at->height - 1;
    right = right < at->width ? right : 0;
    bottom = bottom < at->height ? bottom : 0;
    return quad_lerp(
        quad_lerp(texel_at(from, at, left, top), texel_at(from, at, right, top), across),
        quad_lerp(texel_at(from, at, left, bottom), texel_at(from, at, right, bottom), across),
        down);
}

static quad source_color(const filling *job, size_t x, size_t y) {
    if (!job->source) {
        return sample_level(job->own, job->to - 1, ((float)x + 0.5f) / (float)job->to->width,
                            ((float)y + 0.5f) / (float)job->to->height);
    }
    float rgba[4];
    bitmap_pixel(job->source, x, y, rgba);
    return (quad){rgba[0], rgba[1], rgba[2], rgba[3]};
}

static void fill_rows(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const filling *job = user;
    size_t width = (size_t)job->to->width;
    for (size_t y = begin; y < end; y++) {
        for (size_t x = 0; x < width; x++) {
            quad color = source_color(job, x, y);
            for (int c = 0; c < 3; c++) {
                job->to->texels[y * width + x][c] =
                    job->own->encoded[clamp_to_int(color[c] * ENCODINGS + 0.5f, 0, ENCODINGS)];
            }
            job->to->texels[y * width + x][3] =
                (uint8_t)clamp_to_int(color[3] * 255 + 0.5f, 0, 255);
        }
    }
}

static void fill_tables(texture *own) {
    for (size_t i = 0; i < MANE_COUNT(own->linear); i++) {
        own->linear[i] = linear_from_srgb((float)i / 255);
    }
    for (size_t i = 0; i <= ENCODINGS; i++) {
        own->encoded[i] = (uint8_t)lrintf(255 * srgb_from_linear((float)i / ENCODINGS));
    }
}

static bool fill_levels(mane_call *call, const bitmap *source, texture *own) {
    fill_tables(own);
    for (size_t width = source->width, height = source->height;;
         width = (width + 1) / 2, height = (height + 1) / 2) {
        level *to = &own->levels[own->level_count++];
        *to = (level){malloc(width * height * sizeof *to->texels), (int64_t)width, (int64_t)height};
        filling job = {own, to == own->levels ? source : NULL, to};
        if (!to->texels) {
            return mane_fail(call, "out of memory");
        }
        if (!mane_parallel_for(call, height, ROWS_PER_TASK, fill_rows, &job)) {
            return false;
        }
        if (width * height == 1) {
            return true;
        }
    }
}

static void free_texture(texture *own) {
    for (int i = 0; i < own->level_count; i++) {
        free(own->levels[i].texels);
    }
    free(own);
}

static texture *make_texture(mane_call *call, const material *from) {
    bitmap source;
    if (!decode_material(call, from, &source)) {
        return NULL;
    }
    size_t size = from->file->count * mane_element_size(from->file);
    texture *own = calloc(1, sizeof *own + size);
    if (!own) {
        mane_fail(call, "out of memory");
        return NULL;
    }
    own->file = *from->file;
    own->file.data = memcpy(own + 1, from->file->data, size);
    bool filled = fill_levels(call, &source, own);
    mane_scratch_free(call, source.bytes);
    if (!filled) {
        free_texture(own);
    }
    return filled ? own : NULL;
}

const texture *find_texture(mane_call *call, texture_store *store, const material *own) {
    texture **link = &store->first;
    while (*link && !same_array(&(*link)->file, own->file)) {
        link = &(*link)->next;
    }
    if (*link || (*link = make_texture(call, own))) {
        (*link)->used = true;
    }
    return *link;
}

void drop_unused_textures(texture_store *store) {
    for (texture **link = &store->first, *each; (each = *link);) {
        if (each->used) {
            each->used = false;
            link = &each->next;
        } else {
            *link = each->next;
            free_texture(each);
        }
    }
}

void free_textures(texture_store *store) {
    while (store->first) {
        drop_unused_textures(store);
    }
}

static float repeated(float coordinate) {
    return isfinite(coordinate) ? coordinate - floorf(coordinate) : 0;
}

static quad sample_levels(const texture *from, vec2 uv, float depth) {
    int finer = (int)depth;
    float u = repeated(uv.x);
    float v = 1 - repeated(uv.y);
    quad color = sample_level(from, &from->levels[finer], u, v);
    return depth > (float)finer
               ? quad_lerp(color, sample_level(from, &from->levels[finer + 1], u, v),
                           depth - (float)finer)
               : color;
}

float sample_alpha(const texture *from, vec2 uv) {
    return sample_levels(from, uv, 0)[3];
}

static float in_texels(const texture *from, vec2 step) {
    float x = step.x * (float)from->levels[0].width;
    float y = step.y * (float)from->levels[0].height;
    float length = sqrtf(x * x + y * y);
    return length > 1 ? min_float(length, 1e9f) : 1;
}

quad sample_footprint(const texture *from, vec2 uv, vec2 across, vec2 down) {
    float wide = in_texels(from, across);
    float high = in_texels(from, down);
    vec2 along = wide > high ? across : down;
    float length = max_float(wide, high);
    int taps = clamp_to_int(length / min_float(wide, high) + 0.75f, 1, MOST_TAPS);
    float depth = clamp_float(log2f(length / (float)taps), 0, (float)(from->level_count - 1));
    quad sum = {0};
    for (int i = 0; i < taps; i++) {
        float shift = ((float)i + 0.5f) / (float)taps - 0.5f;
        sum += sample_levels(from, (vec2){uv.x + shift * along.x, uv.y + shift * along.y}, depth);
    }
    return sum / (float)taps;
}
