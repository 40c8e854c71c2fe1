#include "alembic/unreal.h"

#include "read/strands.h"
#include "values/move.h"

#include <stdlib.h>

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

/* The importer trims what lies beyond these. */
enum {
    MOST_STRAND_POINTS = 255,
    MOST_GROUP_STRANDS = (1 << 22) - 1,
    MOST_GROUP_POINTS = (1 << 24) - 1
};

static void check_strand_sizes(mane_call *call, const curves_view *groom) {
    for (size_t i = 0; i < groom->curve_count; i++) {
        size_t count = curve_point_count(groom, i);
        if (count < 2 || count > MOST_STRAND_POINTS) {
            mane_report(call, MANE_WARNING,
                        "strand %zu has %zu points, and Unreal takes 2 to %d; resample the hair "
                        "with `detail`",
                        i, count, MOST_STRAND_POINTS);
            return;
        }
    }
}

typedef struct member {
    int32_t group, point_count;
} member;

static int compare_groups(const void *a, const void *b) {
    int32_t groups[] = {((const member *)a)->group, ((const member *)b)->group};
    return (groups[0] > groups[1]) - (groups[0] < groups[1]);
}

static bool check_group_sizes(mane_call *call, const curves_view *groom) {
    if (groom->curve_count <= MOST_GROUP_STRANDS && groom->point_count <= MOST_GROUP_POINTS) {
        return true;
    }
    const int32_t *groups = array_data(call, groom->value, MANE_CURVE, "groom_group_id");
    member *members = mane_scratch(call, groom->curve_count, sizeof *members);
    if (!members) {
        return false;
    }
    for (size_t i = 0; i < groom->curve_count; i++) {
        members[i] = (member){groups[i], (int32_t)curve_point_count(groom, i)};
    }
    qsort(members, groom->curve_count, sizeof *members, compare_groups);
    for (size_t first = 0, end = 0; first < groom->curve_count; first = end) {
        size_t points = 0;
        while (end < groom->curve_count && members[end].group == members[first].group) {
            points += (size_t)members[end++].point_count;
        }
        if (end - first > MOST_GROUP_STRANDS || points > MOST_GROUP_POINTS) {
            mane_report(call, MANE_WARNING,
                        "group %d has %zu strands of %zu points in all, and Unreal takes at most "
                        "%d and %d; split it with `groom_group_id`",
                        members[first].group, end - first, points, MOST_GROUP_STRANDS,
                        MOST_GROUP_POINTS);
        }
    }
    return true;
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
    curves_view view = view_curves(call, groom);
    check_strand_sizes(call, &view);
    return check_group_sizes(call, &view)
               ? convert_geometry(call, groom, call->scene->up == MANE_AXIS_Z ? &z_up : &y_up)
               : NULL;
}
