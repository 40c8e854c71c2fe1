#include "grooms/hair.h"
#include "write/write.h"

static const uint16_t *count_segments(mane_call *call, const curves_view *curves,
                                      uint32_t *strand_count) {
    uint16_t *segments = mane_scratch(call, curves->curve_count, sizeof *segments);
    *strand_count = 0;
    for (size_t curve = 0; segments && curve < curves->curve_count; curve++) {
        size_t points = curve_point_count(curves, curve);
        if (points > UINT16_MAX + 1) {
            mane_fail(call,
                      "strand %zu has %zu points, and a .hair file holds at most 65536; "
                      "resample it with `detail`",
                      curve, points);
            return NULL;
        }
        if (points > 0) { /* the format has no strand without a point */
            segments[(*strand_count)++] = (uint16_t)(points - 1);
        }
    }
    return segments;
}

static bool write_hair(target *file, const mane_value *geometry) {
    mane_call *call = file->out.call;
    if (!value_is(call, geometry, MANE_CURVES)) {
        return mane_fail(call, "a .hair file holds curves, not %s; write .abc, .usda or .obj",
                         mane_type_of(call, geometry));
    }
    curves_view curves = view_curves(call, geometry);
    const mane_array *color = mane_get(call, geometry, MANE_POINT, "color");
    bool has_color = color && color->scalar == MANE_F32 && color->components == 3;
    hair_header header = {.signature = {'H', 'A', 'I', 'R'},
                          .point_count = (uint32_t)curves.point_count,
                          .flags = HAIR_SEGMENTS | HAIR_POINTS |
                                   (curves.width ? HAIR_THICKNESS : 0) |
                                   (has_color ? HAIR_COLORS : 0),
                          .thickness = (float)(DEFAULT_WIDTH_CM * call->scene->units_per_cm),
                          .color = {1, 1, 1},
                          .note = HAIR_OWN_NOTE};
    const uint16_t *segments = count_segments(call, &curves, &header.strand_count);
    if (!segments) {
        return false;
    }
    put_bytes(&file->out, &header, sizeof header);
    put_bytes(&file->out, segments, header.strand_count * sizeof *segments);
    put_bytes(&file->out, curves.P, curves.point_count * sizeof(vec3));
    put_bytes(&file->out, curves.width, curves.width ? curves.point_count * sizeof(float) : 0);
    if (has_color) {
        put_bytes(&file->out, color->data, array_bytes(color));
    }
    return true;
}

const writer hair_writer = {
    .extensions = ".hair", .holds_one_frame = true, .write_sample = write_hair};
