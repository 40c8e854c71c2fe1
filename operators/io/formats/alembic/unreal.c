#include "alembic/unreal.h"

#include "read/strands.h"
#include "values/move.h"

/* One integer for each strand, from a curve attribute or from a point attribute at the root. */
static bool add_label(mane_call *call, mane_value *groom, const char *name) {
    curves_view view = view_curves(call, groom);
    const mane_array *per_curve = mane_get(call, groom, MANE_CURVE, name);
    const mane_array *array = per_curve ? per_curve : mane_get(call, groom, MANE_POINT, name);
    int32_t *labels = add_ints(call, groom, MANE_CURVE, name, view.curve_count);
    for (size_t i = 0; labels && i < view.curve_count; i++) {
        size_t at = per_curve ? i : (size_t)view.offsets[i];
        double number =
            array && at < array->count ? array_number(array, at * array->components) : 0;
        labels[i] = fabs(number) < INT32_MAX ? (int32_t)round(number) : 0;
    }
    return labels && mane_share(call, groom, MANE_POINT, name, NULL);
}

const mane_value *as_unreal_groom(mane_call *call, const mane_value *curves) {
    if (!value_is(call, curves, MANE_CURVES)) {
        mane_fail(call, "the `unreal` preset writes curves, not %s; set `preset` to none",
                  mane_type_of(call, curves));
        return NULL;
    }
    double s = 1 / call->scene->units_per_cm;
    matrix y_up = {{{s, 0, 0, 0}, {0, 0, s, 0}, {0, s, 0, 0}, {0, 0, 0, 1}}};
    matrix z_up = {{{s, 0, 0, 0}, {0, -s, 0, 0}, {0, 0, s, 0}, {0, 0, 0, 1}}};
    mane_value *groom = mane_copy(call, curves);
    /* A frame has no meaning in a left-handed space. */
    if (!groom || !mane_share(call, groom, MANE_CURVE, "root_frame", NULL) ||
        !add_default_width(call, groom) || !add_default_labels(call, groom) ||
        !add_label(call, groom, "groom_guide") || !add_label(call, groom, "groom_group_id")) {
        return NULL;
    }
    return convert_geometry(call, groom, call->scene->up == MANE_AXIS_Z ? &z_up : &y_up);
}
