/* Reads the binary strands of AMD's TressFX 4. */
#include "read/objects.h"
#include "read/read.h"

typedef struct tfx_header {
    float version;
    uint32_t strand_count, points_per_strand;
    /* Where each array starts; 0 when it is absent. */
    uint32_t positions, strand_uvs, point_uvs, strand_thickness, point_colors;
} tfx_header;

/* Stores the first `components` of every `stride` floats. */
static bool read_floats(source *file, mane_value *curves, const char *domain, const char *name,
                        uint32_t offset, size_t count, uint32_t stride, uint32_t components) {
    const float *from = read_items(file, offset, count, stride * sizeof(float), "its strands");
    float *to =
        from ? mane_add(file->call, curves, domain, name, MANE_F32, components, count) : NULL;
    for (size_t i = 0; to && i < count; i++) {
        memcpy(to + i * components, from + i * stride, components * sizeof(float));
    }
    return to != NULL;
}

static bool read_widths(source *file, mane_value *curves, const tfx_header *header) {
    const float *thickness = read_items(file, header->strand_thickness, header->strand_count,
                                        sizeof(float), "its thicknesses");
    size_t count = (size_t)header->strand_count * header->points_per_strand;
    float *width = thickness ? add_floats(file->call, curves, MANE_POINT, "width", count) : NULL;
    for (size_t i = 0; width && i < count; i++) {
        width[i] = thickness[i / header->points_per_strand];
    }
    return width != NULL;
}

static bool read_tfx(source *file, const mane_value *parsed, double frame) {
    (void)parsed, (void)frame;
    tfx_header header;
    if (!read_into(file, 0, &header, sizeof header, "a TressFX header")) {
        return false;
    }
    if (!(header.version >= 3 && header.version < 5) || header.positions < sizeof header ||
        (header.points_per_strand == 0 && header.strand_count > 0)) {
        return fail_source(file, "this is not a binary TressFX 4 file; export it again as one");
    }
    if (*file->object) {
        return fail_no_object(file);
    }
    size_t count = (size_t)header.strand_count * header.points_per_strand;
    mane_value *curves = create_wanted(file);
    return read_floats(file, curves, MANE_POINT, "P", header.positions, count, 4, 3) &&
           add_even_offsets(file->call, curves, header.strand_count, header.points_per_strand) &&
           (!header.strand_uvs || read_floats(file, curves, MANE_CURVE, "root_uv",
                                              header.strand_uvs, header.strand_count, 2, 2)) &&
           (!header.strand_thickness || read_widths(file, curves, &header)) &&
           (!header.point_colors ||
            read_floats(file, curves, MANE_POINT, "color", header.point_colors, count, 4, 3)) &&
           add_object(file, curves, NULL);
}

const reader tfx_reader = {.extensions = ".tfx", .has_curves = true, .read = read_tfx};
