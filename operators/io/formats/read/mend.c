#include "read/mend.h"

enum { REACH = 2, DONOR_COUNT = 2 * REACH + 1 };

typedef struct donor {
    double frame;
    const mane_value *geometry; /* or NULL */
} donor;

size_t first_not_finite(const mane_array *array) {
    size_t count = array && array->scalar == MANE_F32 ? array->count * array->components : 0;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(((const float *)array->data)[i])) {
            return i / array->components;
        }
    }
    return SIZE_MAX;
}

/* `numbers` has each donor's array or NULL: those before by distance, those after, and the rest. */
static float borrow(const donor *donors, const float *const *numbers, size_t index, double frame) {
    int found[2] = {-1, -1};
    for (int d = 2 * REACH; d-- > 0;) {
        if (numbers[d] && isfinite(numbers[d][index])) {
            found[d / REACH] = d;
        }
    }
    if (found[0] >= 0 && found[1] >= 0) {
        double from = donors[found[0]].frame;
        return lerp_float(numbers[found[0]][index], numbers[found[1]][index],
                          (float)((frame - from) / (donors[found[1]].frame - from)));
    }
    int only = found[0] >= 0 ? found[0] : found[1] >= 0 ? found[1] : 2 * REACH;
    return numbers[only] ? numbers[only][index] : NAN;
}

static bool mend_array(const source *file, mane_value *geometry, const char *name,
                       const donor *donors, double frame) {
    mane_call *call = file->call;
    const mane_array *found = mane_get(call, geometry, MANE_POINT, name);
    if (first_not_finite(found) == SIZE_MAX) {
        return true;
    }
    mane_array array = *found;
    const float *numbers[DONOR_COUNT];
    for (size_t d = 0; d < DONOR_COUNT; d++) {
        const mane_array *other = mane_get(call, donors[d].geometry, MANE_POINT, name);
        numbers[d] = other && other->scalar == MANE_F32 && array_bytes(other) == array_bytes(&array)
                         ? other->data
                         : NULL;
    }
    float *to = mane_add(call, geometry, MANE_POINT, name, MANE_F32, array.components, array.count);
    size_t mended = SIZE_MAX;
    for (size_t i = 0; to && i < array.count * array.components; i++) {
        float own = ((const float *)array.data)[i];
        to[i] = isfinite(own) ? own : borrow(donors, numbers, i, frame);
        mended = mended == SIZE_MAX && !isfinite(own) && isfinite(to[i]) ? i : mended;
    }
    if (mended != SIZE_MAX) {
        mane_report(call, MANE_WARNING,
                    "%s: `%s` is a NaN or an infinity at point %zu; such numbers are taken from "
                    "other frames",
                    file->path, name, mended / array.components);
    }
    return to != NULL;
}

mane_value *mend_points(const source *file, mane_value *geometry, double frame,
                        frame_source *other_frame, const void *user) {
    mane_call *call = file->call;
    if (!geometry ||
        (first_not_finite(mane_get(call, geometry, MANE_POINT, "P")) == SIZE_MAX &&
         first_not_finite(mane_get(call, geometry, MANE_POINT, "width")) == SIZE_MAX)) {
        return geometry;
    }
    donor donors[DONOR_COUNT] = {0};
    for (int d = 0; d < DONOR_COUNT && !mane_stopped(call); d++) {
        double at = d < REACH       ? ceil(frame) - 1 - d
                    : d < 2 * REACH ? floor(frame) + 1 + (d - REACH)
                                    : call->scene->rest_frame;
        const mane_value *other = other_frame(user, at);
        donors[d] = (donor){at, other && points_correspond(call, geometry, other) ? other : NULL};
    }
    return !mane_stopped(call) && mend_array(file, geometry, "P", donors, frame) &&
                   mend_array(file, geometry, "width", donors, frame)
               ? geometry
               : NULL;
}
