#include "images/decoders.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

image_kind kind_of_image(const void *start, size_t size) {
    static const struct {
        char start[5];
        size_t length;
        image_kind kind;
    } marks[] = {{"\x89PNG", 4, IMAGE_PNG}, {"\xff\xd8", 2, IMAGE_JPEG}, {"II*\0", 4, IMAGE_TIFF},
                 {"MM\0*", 4, IMAGE_TIFF},  {"II+\0", 4, IMAGE_TIFF},    {"MM\0+", 4, IMAGE_TIFF},
                 {"v/1\x01", 4, IMAGE_EXR}};
    for (size_t i = 0; i < MANE_COUNT(marks); i++) {
        if (size >= marks[i].length && memcmp(start, marks[i].start, marks[i].length) == 0) {
            return marks[i].kind;
        }
    }
    return IMAGE_UNKNOWN;
}

static bool refuse_unknown(image_file *from, bitmap *out) {
    (void)out;
    return mane_fail(
        from->call, "%s is not a readable PNG, JPEG, TIFF or EXR; save the texture as one of those",
        from->name);
}

static bool decode(image_file *from, bitmap *out) {
    static bool (*const decoders[])(image_file *, bitmap *) = {
        refuse_unknown, decode_png, decode_jpeg, decode_tiff, decode_exr};
    char start[4];
    ssize_t length = pread(fileno(from->file), start, sizeof start, 0);
    return decoders[kind_of_image(start, length > 0 ? (size_t)length : 0)](from, out);
}

/* What the file has not settled goes by custom: integers are sRGB, and floats linear. */
static bool prepare_colors(mane_call *call, color_space asked, bitmap *picture) {
    bool integers = picture->format <= SHORTS;
    if (picture->space == SPACE_AUTO) {
        picture->space = integers ? SPACE_SRGB : SPACE_LINEAR;
    }
    picture->premultiplied &= asked != SPACE_LINEAR;
    if (picture->space != SPACE_SRGB || !integers || picture->premultiplied) {
        return true;
    }
    size_t count = (size_t)1 << (8 * value_size(picture->format));
    float *linear = mane_scratch(call, count, sizeof *linear);
    for (size_t i = 0; linear && i < count; i++) {
        linear[i] = srgb_to_linear((double)i / (double)(count - 1));
    }
    picture->linear = linear;
    return linear != NULL;
}

static bool decode_and_close(image_file from, color_space space, bitmap *out) {
    if (!from.file) {
        return mane_fail(from.call, "cannot open the texture %s: %s", from.name, strerror(errno));
    }
    *out = (bitmap){.space = space};
    bool read = decode(&from, out);
    (void)fclose(from.file);
    if (out->stored.width == 0) {
        out->stored = (pixel_box){0, 0, out->width, out->height};
    }
    return read && prepare_colors(from.call, space, out);
}

bool read_image(mane_call *call, const char *path, color_space space, bitmap *out) {
    struct stat status;
    size_t size = stat(path, &status) == 0 ? (size_t)status.st_size : 0;
    return decode_and_close((image_file){call, path, path, fopen(path, "rbe"), size}, space, out);
}

/* Through a file in memory, since OpenEXR's C interface opens by path. */
bool decode_image(mane_call *call, const char *name, const mane_array *bytes, bitmap *out) {
    size_t size = bytes->count * mane_element_size(bytes);
    int descriptor = memfd_create("texture", MFD_CLOEXEC);
    FILE *file = descriptor >= 0 && pwrite(descriptor, bytes->data, size, 0) == (ssize_t)size
                     ? fdopen(descriptor, "rb")
                     : NULL;
    if (!file && descriptor >= 0) {
        close(descriptor);
    }
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return decode_and_close((image_file){call, name, path, file, size}, SPACE_AUTO, out);
}
