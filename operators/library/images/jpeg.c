#include "images/decoders.h"

#include <jpeglib.h>
#include <setjmp.h>

/* A block of 64 pixels takes a bit or more. */
enum { MOST_PIXELS_PER_BYTE = 1024 };

typedef struct decoder {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    const image_file *from;
} decoder;

static bool refuse(const image_file *from, const char *reason) {
    return mane_fail(from->call, "%s is not a readable JPEG (%s); save the texture again",
                     from->name, reason);
}

static void on_error(j_common_ptr jpeg) {
    decoder *job = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    refuse(job->from, message);
    longjmp(job->escape, 1);
}

/* The library only warns of damage, and fills what is missing with grey. */
static void on_message(j_common_ptr jpeg, int level) {
    if (level < 0) {
        on_error(jpeg);
    }
}

static bool read_pixels(decoder *job, bitmap *out) {
    j_decompress_ptr jpeg = &job->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg_stdio_src(jpeg, job->from->file);
    jpeg_read_header(jpeg, TRUE);
    if ((size_t)jpeg->image_width * jpeg->image_height / MOST_PIXELS_PER_BYTE > job->from->size) {
        return refuse(job->from, "it is too short for the size it states");
    }
    jpeg->out_color_space = JCS_RGB;
    jpeg->dct_method = JDCT_ISLOW; /* the same bits with every instruction set */
    jpeg_start_decompress(jpeg);
    out->width = jpeg->output_width;
    out->height = jpeg->output_height;
    out->channels = 3;
    out->format = BYTES;
    out->bytes = mane_scratch(job->from->call, out->height, 3 * out->width);
    while (out->bytes && jpeg->output_scanline < out->height) {
        JSAMPROW row = out->bytes + 3 * out->width * jpeg->output_scanline;
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    return out->bytes != NULL;
}

static bool read_guarded(decoder *job, bitmap *out) {
    if (setjmp(job->escape)) {
        return false;
    }
    return read_pixels(job, out);
}

bool decode_jpeg(image_file *from, bitmap *out) {
    decoder job = {.from = from};
    job.jpeg.err = jpeg_std_error(&job.errors);
    job.jpeg.client_data = &job;
    job.errors.error_exit = on_error;
    job.errors.emit_message = on_message;
    bool read = read_guarded(&job, out);
    jpeg_destroy_decompress(&job.jpeg);
    return read;
}
