/* Reads a TIFF's first image, a strip or a tile at a time. libtiff decompresses, and leaves what
 * the samples mean to its caller. */
#include "images/late_library.h"

#include <string.h>
#include <tiffio.h>

#define FUNCTIONS(X)                                                                               \
    X(TIFFOpenOptionsAlloc)                                                                        \
    X(TIFFOpenOptionsFree)                                                                         \
    X(TIFFOpenOptionsSetErrorHandlerExtR)                                                          \
    X(TIFFOpenOptionsSetWarningHandlerExtR)                                                        \
    X(TIFFOpenOptionsSetMaxSingleMemAlloc)                                                         \
    X(TIFFOpenExt)                                                                                 \
    X(TIFFClose)                                                                                   \
    X(TIFFGetFieldDefaulted)                                                                       \
    X(TIFFSetField)                                                                                \
    X(TIFFIsTiled)                                                                                 \
    X(TIFFComputeStrip)                                                                            \
    X(TIFFComputeTile)                                                                             \
    X(TIFFReadEncodedStrip)                                                                        \
    X(TIFFReadEncodedTile)

/* The bytes of one strip or tile: the largest picture in RGBA floats. */
#define MOST_BLOCK_SIZE ((size_t)16 * MOST_SIDE * MOST_SIDE)

typedef struct reading {
    struct {
        FUNCTIONS(LATE_MEMBER)
    } lib;
    const image_file *from;
    TIFF *tiff;
    char complaint[200]; /* the library's first */
    bool decoding;

    uint32_t width, height, block_width, block_height;
    uint16_t bits, samples, sample_format, photometric, orientation;
    bool tiled, planar;
    size_t used_samples;
    uint16_t *palette[3];
    int palette_scale;
    bitmap *out;
} reading;

/* A strip or a tile, of all samples or of one plane. */
typedef struct block {
    uint32_t left, top;
    uint16_t plane;
    uint8_t *bytes;
    size_t samples, row_size;
} block;

static int on_error(TIFF *tiff, void *user, const char *module, const char *format, va_list rest) {
    (void)tiff, (void)module;
    reading *job = user;
    if (!job->complaint[0]) {
        (void)vsnprintf(job->complaint, sizeof job->complaint, format, rest);
    }
    return 1;
}

/* Some codecs only warn of damage. Warnings before that are of odd tags and old styles. */
static int on_warning(TIFF *tiff, void *user, const char *module, const char *format,
                      va_list rest) {
    bool harmless = !((reading *)user)->decoding || (module && strstr(module, "PreDecode"));
    return harmless || on_error(tiff, user, module, format, rest);
}

static bool refuse(const reading *job, const char *reason) {
    return mane_fail(job->from->call, "%s is not a readable TIFF (%s); save the texture again",
                     job->from->name, *reason ? reason : "it is damaged");
}

static uint16_t short_field(const reading *job, uint32_t tag, uint16_t when_absent) {
    job->lib.TIFFGetFieldDefaulted(job->tiff, tag, &when_absent);
    return when_absent;
}

static uint32_t long_field(const reading *job, uint32_t tag) {
    uint32_t value = 0;
    job->lib.TIFFGetFieldDefaulted(job->tiff, tag, &value);
    return value;
}

static void read_layout(reading *job) {
    job->width = long_field(job, TIFFTAG_IMAGEWIDTH);
    job->height = long_field(job, TIFFTAG_IMAGELENGTH);
    job->bits = short_field(job, TIFFTAG_BITSPERSAMPLE, 1);
    job->samples = short_field(job, TIFFTAG_SAMPLESPERPIXEL, 1);
    job->sample_format = short_field(job, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    job->photometric = short_field(job, TIFFTAG_PHOTOMETRIC,
                                   job->samples > 2 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    job->orientation = short_field(job, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    job->planar = short_field(job, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    job->tiled = job->lib.TIFFIsTiled(job->tiff);
    job->block_width = job->tiled ? long_field(job, TIFFTAG_TILEWIDTH) : job->width;
    job->block_height = long_field(job, job->tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
    if (!job->tiled && job->block_height > job->height) {
        job->block_height = job->height;
    }
    if (job->photometric == PHOTOMETRIC_YCBCR && !job->planar &&
        short_field(job, TIFFTAG_COMPRESSION, 0) == COMPRESSION_JPEG) {
        job->lib.TIFFSetField(job->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
        job->photometric = PHOTOMETRIC_RGB;
    }
}

/* Some programs write 8-bit colours where 16 are due. */
static bool read_palette(reading *job) {
    if (job->sample_format != SAMPLEFORMAT_UINT || job->bits > 16 ||
        !job->lib.TIFFGetFieldDefaulted(job->tiff, TIFFTAG_COLORMAP, &job->palette[0],
                                        &job->palette[1], &job->palette[2])) {
        return refuse(job, "its palette is missing");
    }
    int all_bits = 0;
    for (size_t i = 0; i < (size_t)3 << job->bits; i++) {
        all_bits |= job->palette[i % 3][i / 3];
    }
    job->palette_scale = all_bits > UINT8_MAX ? 1 : 257;
    job->out->channels += 2;
    job->out->format = SHORTS;
    return true;
}

/* The first extra sample is alpha, and any others are left out. */
static bool choose_format(reading *job) {
    bool is_float = job->sample_format == SAMPLEFORMAT_IEEEFP;
    if (is_float ? job->bits != 16 && job->bits != 32 && job->bits != 64
                 : job->sample_format != SAMPLEFORMAT_UINT || job->bits == 0 ||
                       (job->bits > 16 && job->bits != 32)) {
        return refuse(job, "its values are neither unsigned integers of up to 16 or of 32 bits, "
                           "nor floats of 16, 32 or 64");
    }
    size_t colors = job->photometric == PHOTOMETRIC_RGB ? 3 : 1;
    if (job->photometric > PHOTOMETRIC_PALETTE || job->samples < colors ||
        (job->photometric == PHOTOMETRIC_MINISWHITE && is_float)) {
        return refuse(job, job->photometric == PHOTOMETRIC_SEPARATED
                               ? "it is CMYK, and must be RGB, grey or a palette"
                               : "it must be RGB, grey or a palette");
    }
    uint16_t extra_count = 0;
    uint16_t *extras = NULL;
    job->lib.TIFFGetFieldDefaulted(job->tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    bitmap *out = job->out;
    out->channels = job->used_samples = colors + (job->samples > colors);
    out->premultiplied = extra_count > 0 && extras[0] == EXTRASAMPLE_ASSOCALPHA;
    out->format = job->bits > 16 ? FLOATS : is_float ? HALVES : job->bits == 8 ? BYTES : SHORTS;
    return job->photometric != PHOTOMETRIC_PALETTE || read_palette(job);
}

/* Odd sizes are packed from the high bit down. */
static uint32_t integer_at(const uint8_t *row, size_t index, size_t bits) {
    uint32_t value = 0;
    if (bits % 8 == 0) {
        memcpy(&value, row + index * (bits / 8), bits / 8);
        return value;
    }
    for (size_t bit = index * bits; bit < (index + 1) * bits; bit++) {
        value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    }
    return value;
}

static void store_integer(const reading *job, uint32_t value, size_t sample, void *pixel) {
    uint16_t *shorts = pixel;
    if (job->palette[0] && sample == 0) {
        for (int c = 0; c < 3; c++) {
            shorts[c] = (uint16_t)(job->palette[c][value] * job->palette_scale);
        }
        return;
    }
    uint32_t most = UINT32_MAX >> (32 - job->bits);
    value = job->photometric == PHOTOMETRIC_MINISWHITE && sample == 0 ? most - value : value;
    if (job->out->format == BYTES) {
        ((uint8_t *)pixel)[sample] = (uint8_t)value;
    } else if (job->out->format == FLOATS) {
        ((float *)pixel)[sample] = (float)((double)value / most);
    } else {
        shorts[job->palette[0] ? 3 : sample] = (uint16_t)((value * UINT16_MAX + most / 2) / most);
    }
}

/* `sample` says which of the pixel's the row's value at `index` is. */
static void store_sample(const reading *job, const void *row, size_t index, size_t sample,
                         void *pixel) {
    if (job->sample_format == SAMPLEFORMAT_UINT) {
        store_integer(job, integer_at(row, index, job->bits), sample, pixel);
    } else if (job->bits == 16) {
        ((uint16_t *)pixel)[sample] = ((const uint16_t *)row)[index];
    } else {
        ((float *)pixel)[sample] =
            job->bits == 32 ? ((const float *)row)[index] : (float)((const double *)row)[index];
    }
}

/* Orientations 1 to 4 mirror the picture, and 5 to 8 are the same with rows as columns. */
static uint8_t *upright_pixel(const reading *job, size_t x, size_t y) {
    const bitmap *out = job->out;
    int mirror = (job->orientation - 1) & 3;
    size_t column = job->orientation > ORIENTATION_BOTLEFT ? y : x;
    size_t row = job->orientation > ORIENTATION_BOTLEFT ? x : y;
    column = mirror == 1 || mirror == 2 ? out->width - 1 - column : column;
    row = mirror >= 2 ? out->height - 1 - row : row;
    return out->bytes + (row * out->width + column) * out->channels * value_size(out->format);
}

static void store_row(const reading *job, const block *part, size_t y) {
    const uint8_t *row = part->bytes + y * part->row_size;
    size_t width =
        job->width - part->left < job->block_width ? job->width - part->left : job->block_width;
    bool as_stored = job->orientation == ORIENTATION_TOPLEFT &&
                     part->samples == job->out->channels &&
                     job->bits == 8 * value_size(job->out->format) &&
                     (job->bits < 32 || job->sample_format == SAMPLEFORMAT_IEEEFP) &&
                     job->photometric != PHOTOMETRIC_MINISWHITE && !job->palette[0];
    if (as_stored) {
        memcpy(upright_pixel(job, part->left, part->top + y), row,
               width * part->samples * job->bits / 8);
        return;
    }
    for (size_t x = 0; x < width; x++) {
        uint8_t *pixel = upright_pixel(job, part->left + x, part->top + y);
        for (size_t s = 0; s < part->samples && part->plane + s < job->used_samples; s++) {
            store_sample(job, row, x * part->samples + s, part->plane + s, pixel);
        }
    }
}

static bool read_block(reading *job, const block *part) {
    size_t rows =
        job->height - part->top < job->block_height ? job->height - part->top : job->block_height;
    tmsize_t size = (tmsize_t)((job->tiled ? job->block_height : rows) * part->row_size);
    tmsize_t got =
        job->tiled ? job->lib.TIFFReadEncodedTile(
                         job->tiff,
                         job->lib.TIFFComputeTile(job->tiff, part->left, part->top, 0, part->plane),
                         part->bytes, size)
                   : job->lib.TIFFReadEncodedStrip(
                         job->tiff, job->lib.TIFFComputeStrip(job->tiff, part->top, part->plane),
                         part->bytes, size);
    if (got != size || job->complaint[0]) {
        return refuse(job, job->complaint);
    }
    for (size_t y = 0; y < rows; y++) {
        store_row(job, part, y);
    }
    return !mane_stopped(job->from->call);
}

static bool read_blocks(reading *job) {
    block part = {.samples = job->planar ? 1 : job->samples};
    part.row_size = (job->block_width * part.samples * job->bits + 7) / 8;
    if (part.row_size == 0 || job->block_height == 0 ||
        job->block_height > MOST_BLOCK_SIZE / part.row_size) {
        return refuse(job, "its strips or tiles have an impossible size");
    }
    part.bytes = mane_scratch(job->from->call, job->block_height, part.row_size);
    job->complaint[0] = '\0';
    job->decoding = true;
    bool ok = part.bytes != NULL;
    for (part.plane = 0; ok && part.plane < (job->planar ? job->used_samples : 1); part.plane++) {
        for (size_t top = 0; ok && top < job->height; top += job->block_height) {
            for (size_t left = 0; ok && left < job->width; left += job->block_width) {
                part.left = (uint32_t)left;
                part.top = (uint32_t)top;
                ok = read_block(job, &part);
            }
        }
    }
    mane_scratch_free(job->from->call, part.bytes);
    return ok;
}

static bool read_pixels(reading *job) {
    read_layout(job);
    if (!check_pixel_count(job->from, job->width, job->height) || !choose_format(job)) {
        return false;
    }
    bitmap *out = job->out;
    bool turned = job->orientation > ORIENTATION_BOTLEFT;
    out->width = turned ? job->height : job->width;
    out->height = turned ? job->width : job->height;
    out->bytes = mane_scratch(job->from->call, out->width * out->height,
                              out->channels * value_size(out->format));
    return out->bytes && read_blocks(job);
}

bool decode_tiff(image_file *from, bitmap *out) {
    static const char *const names[] = {FUNCTIONS(LATE_NAME) NULL};
    reading job = {.from = from, .out = out};
    if (!open_late_library(from, TIFF_LIBRARY, names, &job.lib)) {
        return false;
    }
    TIFFOpenOptions *options = job.lib.TIFFOpenOptionsAlloc();
    if (!options) {
        return mane_fail(from->call, "out of memory reading the texture %s", from->name);
    }
    job.lib.TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, &job);
    job.lib.TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, &job);
    job.lib.TIFFOpenOptionsSetMaxSingleMemAlloc(options, (tmsize_t)MOST_BLOCK_SIZE);
    /* Not mapped: a paint program may shorten the file while it is being read. */
    job.tiff = job.lib.TIFFOpenExt(from->path, "rm", options);
    job.lib.TIFFOpenOptionsFree(options);
    if (!job.tiff) {
        return refuse(&job, job.complaint);
    }
    bool read = read_pixels(&job);
    job.lib.TIFFClose(job.tiff);
    return read;
}
