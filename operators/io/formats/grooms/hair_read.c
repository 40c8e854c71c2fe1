#include "grooms/hair.h"
#include "read/objects.h"
#include "read/read.h"

static bool read_offsets(source *file, mane_value *curves, const hair_header *header,
                         uint64_t *position) {
    size_t count = header->strand_count;
    const uint16_t *segments = NULL;
    if (header->flags & HAIR_SEGMENTS) {
        if (!(segments = read_items(file, *position, count, 2, "its segment counts"))) {
            return false;
        }
        *position += 2 * count;
    }
    uint64_t total = segments ? count : count * ((uint64_t)header->segments + 1);
    for (size_t i = 0; segments && i < count; i++) {
        total += segments[i];
    }
    if (total != header->point_count) {
        return fail_source(file, "its %zu strands need %zu points, but the header says %u", count,
                           (size_t)total, header->point_count);
    }
    if (!check_extent(file, *position, total, sizeof(vec3), "its points")) {
        return false;
    }
    int32_t *offsets = add_ints(file->call, curves, MANE_WHOLE, "offsets", count + 1);
    for (size_t i = 0; offsets && i <= count; i++) {
        offsets[i] = i == 0 ? 0
                            : (int32_t)((uint32_t)offsets[i - 1] + 1 +
                                        (segments ? segments[i - 1] : header->segments));
    }
    return offsets != NULL;
}

static bool add_even_floats(mane_call *call, mane_value *curves, const char *name,
                            const float *numbers, uint32_t components) {
    size_t count = array_count(call, curves, MANE_POINT, "P");
    float *to = mane_add(call, curves, MANE_POINT, name, MANE_F32, components, count);
    for (size_t i = 0; to && i < count * components; i++) {
        to[i] = numbers[i % components];
    }
    return to != NULL;
}

/* The header always has a colour, so Mane's own files have one even for hair without. */
static bool read_arrays(source *file, mane_value *curves, const hair_header *header,
                        uint64_t position) {
    bool is_own = strncmp(header->note, HAIR_OWN_NOTE, sizeof header->note) == 0;
    const struct {
        const char *name;
        uint32_t flag, components;
        const float *stand_in;
    } arrays[] = {{"P", HAIR_POINTS, 3, NULL},
                  {"width", HAIR_THICKNESS, 1, header->thickness > 0 ? &header->thickness : NULL},
                  {"transparency", HAIR_TRANSPARENCY, 1,
                   header->transparency > 0 ? &header->transparency : NULL},
                  {"color", HAIR_COLORS, 3, is_own ? NULL : header->color}};
    size_t count = header->point_count;
    for (size_t i = 0; i < MANE_COUNT(arrays); i++) {
        if (header->flags & arrays[i].flag) {
            size_t size = count * arrays[i].components * sizeof(float);
            void *to = mane_add(file->call, curves, MANE_POINT, arrays[i].name, MANE_F32,
                                arrays[i].components, count);
            if (!to || !read_into(file, position, to, size, "its arrays")) {
                return false;
            }
            position += size;
        } else if (arrays[i].stand_in &&
                   !add_even_floats(file->call, curves, arrays[i].name, arrays[i].stand_in,
                                    arrays[i].components)) {
            return false;
        }
    }
    return true;
}

static bool read_hair(source *file, const mane_value *parsed, double frame) {
    (void)parsed, (void)frame;
    hair_header header;
    if (!read_into(file, 0, &header, sizeof header, "a HAIR header")) {
        return false;
    }
    if (memcmp(header.signature, "HAIR", 4) != 0) {
        return fail_source(file, "this is not in Cem Yuksel's format, which starts with HAIR");
    }
    if (!(header.flags & HAIR_POINTS)) {
        return fail_source(file, "the header says that the file holds no points");
    }
    if (*file->object) {
        return fail_no_object(file);
    }
    uint64_t position = sizeof header;
    mane_value *curves = create_wanted(file);
    return read_offsets(file, curves, &header, &position) &&
           read_arrays(file, curves, &header, position) && add_object(file, curves, NULL);
}

const reader hair_reader = {.extensions = ".hair", .has_curves = true, .read = read_hair};
