/* Reads the colour of an EXR's first part, at its finest level. OpenEXR's Core library keeps full
 * floats and any channel, but lacks the lossy DWA and chroma encodings. Those hold halves, and go
 * through its RGBA interface. */
#include "images/late_library.h"

#include "math/half.h"
#include "values/scratch.h"

#include <ImfCRgbaFile.h>
#include <openexr.h>
#include <strings.h>

#define CORE_FUNCTIONS(X)                                                                          \
    X(exr_start_read)                                                                              \
    X(exr_finish)                                                                                  \
    X(exr_get_storage)                                                                             \
    X(exr_get_compression)                                                                         \
    X(exr_get_channels)                                                                            \
    X(exr_get_data_window)                                                                         \
    X(exr_get_display_window)                                                                      \
    X(exr_get_attribute_by_name)                                                                   \
    X(exr_get_tile_sizes)                                                                          \
    X(exr_get_scanlines_per_chunk)                                                                 \
    X(exr_read_tile_chunk_info)                                                                    \
    X(exr_read_scanline_chunk_info)                                                                \
    X(exr_decoding_initialize)                                                                     \
    X(exr_decoding_choose_default_routines)                                                        \
    X(exr_decoding_update)                                                                         \
    X(exr_decoding_run)                                                                            \
    X(exr_decoding_destroy)

#define RGBA_FUNCTIONS(X)                                                                          \
    X(ImfOpenInputFile)                                                                            \
    X(ImfInputSetFrameBuffer)                                                                      \
    X(ImfInputReadPixels)                                                                          \
    X(ImfCloseInputFile)

/* The bytes of one chunk: the largest picture in RGBA floats. */
#define MOST_CHUNK_SIZE ((uint64_t)16 * MOST_SIDE * MOST_SIDE)

enum { ABSENT = -1 };

typedef struct reading {
    struct {
        CORE_FUNCTIONS(LATE_MEMBER)
    } lib;
    const image_file *from;
    exr_context_t context;
    const exr_attr_chlist_t *channels;
    exr_attr_box2i_t data;
    bool tiled, lossy;
    int sources[4];   /* the file's channel for each of the bitmap's, or ABSENT */
    size_t left, top; /* of the chunk being decoded */
    bitmap *out;
} reading;

/* The library's first. Its handler cannot reach user data, since it may hold the context's lock. */
static _Thread_local char complaint[200];

static void on_error(exr_const_context_t context, exr_result_t code, const char *message) {
    (void)context, (void)code;
    if (!complaint[0]) {
        (void)snprintf(complaint, sizeof complaint, "%s", message);
    }
}

static bool refuse(const reading *job, const char *reason) {
    return mane_fail(job->from->call, "%s is not a readable EXR (%s); save the texture again",
                     job->from->name, *reason ? reason : "it is damaged");
}

static bool went_well(const reading *job, exr_result_t result) {
    return result == EXR_ERR_SUCCESS || refuse(job, complaint);
}

/* ---- The header ------------------------------------------------------------------------------ */

/* `layer` is the first `length` letters of a name, with their dot. */
static int find_channel(const reading *job, const char *layer, size_t length, const char *name) {
    for (int i = 0; i < job->channels->num_channels; i++) {
        const char *own = job->channels->entries[i].name.str;
        if (strncmp(own, layer, length) == 0 && strcasecmp(own + length, name) == 0) {
            return i;
        }
    }
    return ABSENT;
}

/* One of R, G and B alone is a grey, as Y is. */
static bool choose_layer(reading *job, const char *layer, size_t length) {
    int count = 0;
    int grey = find_channel(job, layer, length, "Y");
    for (int c = 0; c < 3; c++) {
        job->sources[c] = find_channel(job, layer, length, (char[]){"RGB"[c], '\0'});
        count += job->sources[c] != ABSENT;
        grey = job->sources[c] != ABSENT ? job->sources[c] : grey;
    }
    size_t colors = count > 1 ? 3 : 1;
    job->sources[0] = count > 1 ? job->sources[0] : grey;
    job->sources[colors] = find_channel(job, layer, length, "A");
    job->out->premultiplied = job->sources[colors] != ABSENT;
    job->out->channels = colors + job->out->premultiplied;
    return grey != ABSENT;
}

/* The only channel; else the plain colour; else that of the first layer to have one. */
static bool choose_channels(reading *job) {
    if (job->channels->num_channels == 1) {
        job->sources[0] = job->sources[1] = 0;
        job->out->channels = find_channel(job, "", 0, "A") == 0 ? 2 : 1;
        return true;
    }
    bool found = choose_layer(job, "", 0);
    for (int i = 0; !found && i < job->channels->num_channels && i < 1024; i++) {
        const char *name = job->channels->entries[i].name.str;
        const char *dot = strrchr(name, '.');
        found = dot && choose_layer(job, name, (size_t)(dot + 1 - name));
    }
    return found || refuse(job, "it has several channels, and none is R, G, B or Y");
}

static bool has_primaries(const exr_attr_chromaticities_t *own, const float expected[6]) {
    const float stated[] = {own->red_x,   own->red_y,  own->green_x,
                            own->green_y, own->blue_x, own->blue_y};
    bool same = true;
    for (size_t i = 0; i < MANE_COUNT(stated); i++) {
        same &= fabsf(stated[i] - expected[i]) < 2e-3f;
    }
    return same;
}

static void read_primaries(const reading *job) {
    static const float rec709[] = {0.64f, 0.33f, 0.3f, 0.6f, 0.15f, 0.06f};
    static const float acescg[] = {0.713f, 0.293f, 0.165f, 0.83f, 0.128f, 0.044f};
    const exr_attribute_t *stated = NULL;
    if (job->out->space != SPACE_AUTO ||
        job->lib.exr_get_attribute_by_name(job->context, 0, "chromaticities", &stated) ||
        stated->type != EXR_ATTR_CHROMATICITIES) {
        return;
    }
    if (has_primaries(stated->chromaticities, acescg)) {
        job->out->space = SPACE_ACESCG;
    } else if (!has_primaries(stated->chromaticities, rec709)) {
        mane_report(job->from->call, MANE_WARNING,
                    "%s has the primaries of neither Rec. 709 nor ACEScg, and is read as Rec. 709",
                    job->from->name);
    }
}

static pixel_box box_within(exr_attr_box2i_t box, exr_attr_box2i_t outer) {
    return (pixel_box){(int64_t)box.min.x - outer.min.x, (int64_t)box.min.y - outer.min.y,
                       (size_t)((int64_t)box.max.x - box.min.x + 1),
                       (size_t)((int64_t)box.max.y - box.min.y + 1)};
}

static bool read_header(reading *job) {
    exr_storage_t storage = 0;
    exr_compression_t compression = 0;
    exr_attr_box2i_t display = {0};
    if (!went_well(job, job->lib.exr_get_storage(job->context, 0, &storage) ||
                            job->lib.exr_get_compression(job->context, 0, &compression) ||
                            job->lib.exr_get_channels(job->context, 0, &job->channels) ||
                            job->lib.exr_get_data_window(job->context, 0, &job->data) ||
                            job->lib.exr_get_display_window(job->context, 0, &display))) {
        return false;
    }
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED) {
        return refuse(job, "it is a deep image, and must be flat");
    }
    job->tiled = storage == EXR_STORAGE_TILED;
    job->lossy = compression == EXR_COMPRESSION_DWAA || compression == EXR_COMPRESSION_DWAB;
    for (int i = 0; i < job->channels->num_channels; i++) {
        const exr_attr_chlist_entry_t *channel = &job->channels->entries[i];
        job->lossy |= channel->x_sampling != 1 || channel->y_sampling != 1;
    }
    read_primaries(job);
    bitmap *out = job->out;
    out->width = box_within(display, display).width;
    out->height = box_within(display, display).height;
    out->stored = box_within(job->data, display);
    return check_pixel_count(job->from, out->width, out->height) &&
           check_pixel_count(job->from, out->stored.width, out->stored.height) &&
           choose_channels(job);
}

/* ---- Through the Core library ---------------------------------------------------------------- */

static void store_values(const uint8_t *from, const exr_coding_channel_info_t *channel,
                         const bitmap *out, size_t index) {
    for (size_t x = 0; x < (size_t)channel->width; x++, index += out->channels) {
        union {
            uint16_t half;
            uint32_t integer;
            float number;
        } value;
        if (channel->data_type == EXR_PIXEL_HALF) {
            memcpy(&value, from + 2 * x, 2);
        } else {
            memcpy(&value, from + 4 * x, 4);
        }
        if (out->format == HALVES) {
            ((uint16_t *)out->bytes)[index] = value.half;
        } else {
            ((float *)out->bytes)[index] = channel->data_type == EXR_PIXEL_FLOAT ? value.number
                                           : channel->data_type == EXR_PIXEL_HALF
                                               ? half_to_float(value.half)
                                               : (float)value.integer;
        }
    }
}

/* A chunk's rows hold one channel after another. */
static exr_result_t unpack_chunk(exr_decode_pipeline_t *pipeline) {
    const reading *job = pipeline->decoding_user_data;
    const bitmap *out = job->out;
    const uint8_t *from = pipeline->unpacked_buffer;
    for (size_t y = 0; y < (size_t)pipeline->chunk.height; y++) {
        size_t first = ((job->top + y) * out->stored.width + job->left) * out->channels;
        for (int i = 0; i < pipeline->channel_count; i++) {
            const exr_coding_channel_info_t *channel = &pipeline->channels[i];
            for (size_t c = 0; c < out->channels; c++) {
                if (job->sources[c] == i) {
                    store_values(from, channel, out, first + c);
                }
            }
            from += (size_t)channel->width * (size_t)channel->bytes_per_element;
        }
    }
    return EXR_ERR_SUCCESS;
}

/* The library trusts the sizes of chunks that it need not decompress. */
static bool fits_picture(const reading *job, const exr_chunk_info_t *chunk, size_t width,
                         size_t height) {
    const pixel_box *all = &job->out->stored;
    width = all->width - job->left < width ? all->width - job->left : width;
    height = all->height - job->top < height ? all->height - job->top : height;
    uint64_t size = 0;
    for (int i = 0; i < job->channels->num_channels; i++) {
        size += width * height * (job->channels->entries[i].pixel_type == EXR_PIXEL_HALF ? 2 : 4);
    }
    return ((size_t)chunk->width == width && (size_t)chunk->height == height &&
            chunk->unpacked_size == size && size <= MOST_CHUNK_SIZE && chunk->packed_size > 0 &&
            (chunk->compression != EXR_COMPRESSION_NONE || chunk->packed_size == size)) ||
           refuse(job, "a block of pixels has the wrong size");
}

static bool decode_chunk(reading *job, const exr_chunk_info_t *chunk,
                         exr_decode_pipeline_t *pipeline) {
    if (!went_well(job, pipeline->channels
                            ? job->lib.exr_decoding_update(job->context, 0, chunk, pipeline)
                            : job->lib.exr_decoding_initialize(job->context, 0, chunk, pipeline) ||
                                  job->lib.exr_decoding_choose_default_routines(job->context, 0,
                                                                                pipeline))) {
        return false;
    }
    pipeline->decoding_user_data = job;
    pipeline->unpack_and_convert_fn = unpack_chunk;
    return went_well(job, job->lib.exr_decoding_run(job->context, 0, pipeline));
}

/* Without a pipeline, it only checks that the file holds them all. */
static bool visit_chunks(reading *job, exr_decode_pipeline_t *pipeline) {
    const pixel_box *all = &job->out->stored;
    int32_t width = (int32_t)all->width;
    int32_t height = 0;
    bool ok = went_well(
        job, job->tiled ? job->lib.exr_get_tile_sizes(job->context, 0, 0, 0, &width, &height)
                        : job->lib.exr_get_scanlines_per_chunk(job->context, 0, &height));
    ok = ok && ((width > 0 && height > 0) || refuse(job, "its tiles are empty"));
    for (job->top = 0; ok && job->top < all->height; job->top += (size_t)height) {
        for (job->left = 0; ok && job->left < all->width; job->left += (size_t)width) {
            exr_chunk_info_t chunk;
            ok = went_well(job, job->tiled ? job->lib.exr_read_tile_chunk_info(
                                                 job->context, 0, (int)job->left / width,
                                                 (int)job->top / height, 0, 0, &chunk)
                                           : job->lib.exr_read_scanline_chunk_info(
                                                 job->context, 0, job->data.min.y + (int)job->top,
                                                 &chunk)) &&
                 (!pipeline || (fits_picture(job, &chunk, (size_t)width, (size_t)height) &&
                                decode_chunk(job, &chunk, pipeline)));
        }
        ok = ok && !mane_stopped(job->from->call);
    }
    return ok;
}

static bool read_exactly(reading *job) {
    bitmap *out = job->out;
    out->format = HALVES;
    for (size_t c = 0; c < out->channels; c++) {
        if (job->sources[c] != ABSENT &&
            job->channels->entries[job->sources[c]].pixel_type != EXR_PIXEL_HALF) {
            out->format = FLOATS;
        }
    }
    out->bytes = scratch_zeroed(job->from->call, out->stored.width * out->stored.height,
                                out->channels * value_size(out->format));
    exr_decode_pipeline_t pipeline = EXR_DECODE_PIPELINE_INITIALIZER;
    bool read = out->bytes && visit_chunks(job, &pipeline);
    if (pipeline.context) {
        job->lib.exr_decoding_destroy(job->context, &pipeline);
    }
    return read;
}

/* ---- Through the RGBA interface -------------------------------------------------------------- */

/* It gives 0 for colours that the file lacks, where one channel alone should be a grey. */
static void spread_grey(const bitmap *out, char name) {
    ImfRgba *pixels = (ImfRgba *)out->bytes;
    for (size_t i = 0; i < out->stored.width * out->stored.height; i++) {
        ImfRgba *at = &pixels[i];
        at->r = at->g = at->b = name == 'R'   ? at->r
                                : name == 'G' ? at->g
                                : name == 'B' ? at->b
                                              : at->a;
    }
}

static bool read_lossy(const reading *job) {
    static const char *const names[] = {RGBA_FUNCTIONS(LATE_NAME) NULL};
    struct {
        RGBA_FUNCTIONS(LATE_MEMBER)
    } lib;
    int any = job->sources[job->sources[0] == ABSENT];
    const char *name = job->channels->entries[any].name.str;
    if (strlen(name) != 1 || !strchr("RGBAY", *name)) {
        return refuse(job, "with DWA compression, its channels must be named R, G, B, A or Y");
    }
    bitmap *out = job->out;
    size_t width = out->stored.width;
    out->bytes = mane_scratch(job->from->call, width * out->stored.height, sizeof(ImfRgba));
    if (!out->bytes || !open_late_library(job->from, OPENEXR_LIBRARY, names, &lib)) {
        return false;
    }
    int64_t first = job->data.min.x + job->data.min.y * (int64_t)width;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the pixel (0, 0) may lie outside the memory */
    ImfRgba *origin = (ImfRgba *)((uintptr_t)out->bytes - (uintptr_t)first * sizeof(ImfRgba));
    ImfInputFile *file = lib.ImfOpenInputFile(job->from->path);
    bool read = file && lib.ImfInputSetFrameBuffer(file, origin, 1, width) &&
                lib.ImfInputReadPixels(file, job->data.min.y, job->data.max.y);
    if (file) {
        lib.ImfCloseInputFile(file);
    }
    if (read && out->channels < 3 && *name != 'Y') {
        spread_grey(out, *name);
    }
    out->channels = 4;
    out->format = HALVES;
    return read || refuse(job, "");
}

bool decode_exr(image_file *from, bitmap *out) {
    static const char *const names[] = {CORE_FUNCTIONS(LATE_NAME) NULL};
    reading job = {.from = from, .out = out};
    exr_context_initializer_t options = EXR_DEFAULT_CONTEXT_INITIALIZER;
    options.error_handler_fn = on_error;
    options.flags = EXR_CONTEXT_FLAG_STRICT_HEADER | EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION;
    complaint[0] = '\0';
    if (!open_late_library(from, OPENEXR_CORE_LIBRARY, names, &job.lib) ||
        !went_well(&job, job.lib.exr_start_read(&job.context, from->path, &options))) {
        return false;
    }
    bool read = read_header(&job) && visit_chunks(&job, NULL) &&
                (job.lossy ? read_lossy(&job) : read_exactly(&job));
    job.lib.exr_finish(&job.context);
    return read;
}
