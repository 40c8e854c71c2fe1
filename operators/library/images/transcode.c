#include "images/decoders.h"

#include "images/png_file.h"

enum { ROWS_PER_TASK = 32 };

typedef struct encoding {
    bitmap source;
    size_t channels;
    uint8_t *pixels;
    srgb_table srgb;
} encoding;

static void encode_rows(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const encoding *job = user;
    uint8_t *to = job->pixels + begin * job->source.width * job->channels;
    for (size_t y = begin; y < end; y++) {
        for (size_t x = 0; x < job->source.width; x++) {
            float rgba[4];
            bitmap_pixel(&job->source, x, y, rgba);
            for (size_t c = 0; c < 3; c++) {
                *to++ = encode_srgb(&job->srgb, rgba[c]);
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
    fill_srgb_table(&job.srgb);
    job.channels = job.source.channels % 2 ? 3 : 4;
    job.pixels = mane_scratch(call, job.source.width * job.source.height, job.channels);
    bool written = job.pixels &&
                   mane_parallel_for(call, job.source.height, ROWS_PER_TASK, encode_rows, &job) &&
                   encode_png(call, name, job.pixels, job.source.width, job.source.height,
                              job.channels, bytes);
    mane_scratch_free(call, job.pixels);
    mane_scratch_free(call, job.source.bytes);
    return written;
}
