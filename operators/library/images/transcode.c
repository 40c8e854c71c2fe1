#include "images/decoders.h"

#include <png.h>

enum { STEPS = 16384, ROWS_PER_TASK = 32 };

typedef struct encoding {
    bitmap source;
    size_t channels;
    uint8_t *pixels;
    uint8_t srgb[STEPS + 1]; /* for even steps of linear light */
} encoding;

static void fill_table(encoding *job) {
    size_t step = 0;
    for (int code = 0; code <= UINT8_MAX; code++) {
        float end = srgb_to_linear((code + 0.5) / UINT8_MAX) * STEPS;
        for (; step <= STEPS && (float)step < end; step++) {
            job->srgb[step] = (uint8_t)code;
        }
    }
}

static void encode_rows(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const encoding *job = user;
    uint8_t *to = job->pixels + begin * job->source.width * job->channels;
    for (size_t y = begin; y < end; y++) {
        for (size_t x = 0; x < job->source.width; x++) {
            float rgba[4];
            bitmap_pixel(&job->source, x, y, rgba);
            for (size_t c = 0; c < 3; c++) {
                *to++ = job->srgb[clamp_to_int(rgba[c] * STEPS + 0.5f, 0, STEPS)];
            }
            if (job->channels == 4) {
                *to++ = (uint8_t)clamp_to_int(rgba[3] * UINT8_MAX + 0.5f, 0, UINT8_MAX);
            }
        }
    }
}

bool transcode_to_png(mane_call *call, const char *name, mane_array *bytes) {
    encoding job;
    if (!decode_image(call, name, bytes, &job.source)) {
        return false;
    }
    fill_table(&job);
    job.channels = job.source.channels % 2 ? 3 : 4;
    job.pixels = mane_scratch(call, job.source.width * job.source.height, job.channels);
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)job.source.width,
                     .height = (png_uint_32)job.source.height,
                     .format = job.channels == 4 ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB,
                     .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = 2 * job.source.height * (job.source.width * job.channels + 1) + 4096;
    void *file = mane_scratch(call, size, 1);
    bool written = job.pixels && file &&
                   mane_parallel_for(call, job.source.height, ROWS_PER_TASK, encode_rows, &job) &&
                   (png_image_write_to_memory(&png, file, &size, 0, job.pixels, 0, NULL) ||
                    mane_fail(call, "%s cannot be kept as a PNG: %s", name, png.message));
    mane_scratch_free(call, job.pixels);
    mane_scratch_free(call, job.source.bytes);
    *bytes = (mane_array){file, size, 1, MANE_U8};
    return written;
}
