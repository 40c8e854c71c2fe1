#include "read/strands.h"

#include "read/rotation_fit.h"
#include "values/topology.h"

#include <stdlib.h>

#define Z_AXIS ((vec3){0, 0, 1})

bool spread_strand_widths(mane_call *call, mane_value *geometry) {
    const mane_array *found = mane_get(call, geometry, MANE_CURVE, "width");
    if (!found || found->components != 1 || mane_get(call, geometry, MANE_POINT, "width")) {
        return true;
    }
    mane_array per_strand = *found;
    curves_view view = view_curves(call, geometry);
    float *width = add_floats(call, geometry, MANE_POINT, "width", view.point_count);
    for (size_t curve = 0; width && curve < view.curve_count; curve++) {
        for (int32_t i = view.offsets[curve]; i < view.offsets[curve + 1]; i++) {
            width[i] = (float)array_number(&per_strand, curve);
        }
    }
    return width != NULL;
}

bool add_default_width(mane_call *call, mane_value *curves) {
    if (mane_get(call, curves, MANE_POINT, "width")) {
        return true;
    }
    size_t count = array_count(call, curves, MANE_POINT, "P");
    float *width = add_floats(call, curves, MANE_POINT, "width", count);
    for (size_t i = 0; width && i < count; i++) {
        width[i] = (float)(DEFAULT_WIDTH_CM * call->scene->units_per_cm);
    }
    return width != NULL;
}

static int compare_ids(const void *a, const void *b) {
    return (*(const int32_t *)a > *(const int32_t *)b) -
           (*(const int32_t *)a < *(const int32_t *)b);
}

bool drop_repeated_ids(mane_call *call, mane_value *curves) {
    curves_view view = view_curves(call, curves);
    list sorted = {0};
    if (!view.id || !list_append(call, &sorted, view.id, view.curve_count, sizeof *view.id)) {
        return !view.id;
    }
    int32_t *ids = sorted.items;
    qsort(ids, sorted.count, sizeof *ids, compare_ids);
    for (size_t i = 1; i < sorted.count; i++) {
        if (ids[i] == ids[i - 1]) {
            mane_report(call, MANE_WARNING,
                        "several strands have the id %d, so all are numbered afresh; to keep the "
                        "file's ids, read one `object` at a time",
                        ids[i]);
            return mane_share(call, curves, MANE_CURVE, "id", NULL);
        }
    }
    return true;
}

/* Along the first segment that has a length. */
static vec3 root_direction(const curves_view *curves, size_t curve, vec3 fallback) {
    int32_t root = curves->offsets[curve];
    for (int32_t i = root + 1; i < curves->offsets[curve + 1]; i++) {
        vec3 along = vec3_sub(curves->P[i], curves->P[root]);
        float squared = vec3_dot(along, along);
        if (squared > TINY_SQUARED && isfinite(squared)) {
            return vec3_normalize_or(along, fallback);
        }
    }
    return fallback;
}

static quat turn_of_roots(const mane_call *call, const mane_value *rest, const curves_view *now) {
    const vec3 none = {0, 0, 0};
    curves_view before = view_curves(call, rest);
    rotation_fit fit = {0};
    for (size_t i = 0; i < now->curve_count; i++) {
        if (curve_point_count(now, i) && curve_point_count(&before, i) &&
            is_finite_point(now->P[now->offsets[i]])) {
            fit_add(&fit, before.P[before.offsets[i]], now->P[now->offsets[i]],
                    root_direction(&before, i, none), root_direction(now, i, none));
        }
    }
    return fitted_rotation(&fit);
}

/* Without a skin, the strand's direction serves as the normal. Each rest frame gets the best-fit
 * rotation of all the roots, and then the smallest rotation onto that direction, so it never
 * flips. */
bool add_root_frames(mane_call *call, mane_value *curves, const mane_value *rest) {
    curves_view view = view_curves(call, curves);
    const mane_array *before = mane_get(call, rest, MANE_CURVE, "root_frame");
    bool follows_rest = before && before->count == view.curve_count;
    quat turn = follows_rest ? turn_of_roots(call, rest, &view) : QUAT_IDENTITY;
    quat *frames = mane_add(call, curves, MANE_CURVE, "root_frame", MANE_F32, 4, view.curve_count);
    for (size_t i = 0; frames && i < view.curve_count; i++) {
        vec3 normal = root_direction(&view, i, scene_up(call->scene));
        if (follows_rest) {
            quat at_rest = quat_mul(turn, ((const quat *)before->data)[i]);
            frames[i] = quat_normalize(
                quat_mul(quat_between(quat_rotate(at_rest, Z_AXIS), normal), at_rest));
        } else {
            frames[i] = quat_from_normal(normal, vec3_perpendicular(normal));
        }
    }
    return frames != NULL;
}

/* Normalises quaternions that were written with few digits or interpolated linearly. Others are
 * left bit for bit. */
static bool normalize_root_frames(mane_call *call, mane_value *curves) {
    curves_view view = view_curves(call, curves);
    quat *frames = mane_add(call, curves, MANE_CURVE, "root_frame", MANE_F32, 4, view.curve_count);
    for (size_t i = 0; frames && i < view.curve_count; i++) {
        quat frame = view.root_frame[i];
        frames[i] = fabsf(quat_dot(frame, frame) - 1) < 1e-5f ? frame : quat_normalize(frame);
    }
    return frames != NULL;
}

static bool is_sound(const curves_view *curves, size_t curve) {
    bool sound = true;
    for (int32_t i = curves->offsets[curve]; i < curves->offsets[curve + 1]; i++) {
        sound &= is_finite_point(curves->P[i]) && isfinite(curves->width[i]);
    }
    return sound;
}

static mane_value *keep_sound_strands(const source *file, const curves_view *from,
                                      size_t first_bad) {
    mane_call *call = file->call;
    list strands = {0};
    for (size_t curve = 0; curve < from->curve_count; curve++) {
        if (is_sound(from, curve) && !list_push_int(call, &strands, (int32_t)curve)) {
            return NULL;
        }
    }
    mane_report(call, MANE_WARNING,
                "%s: strand %zu (id %d) holds a NaN or an infinity and is left out (%zu of %zu "
                "strands in all)",
                file->path, first_bad, from->id[first_bad], from->curve_count - strands.count,
                from->curve_count);
    mane_value *kept = mane_copy(call, from->value);
    size_t count = 0;
    const int32_t *points =
        keep_runs(call, kept, from->offsets, strands.items, strands.count, &count);
    bool ok = points &&
              gather_domain(call, kept, from->value, MANE_CURVE, strands.items, strands.count) &&
              gather_domain(call, kept, from->value, MANE_POINT, points, count);
    return ok ? kept : NULL;
}

bool add_default_labels(mane_call *call, mane_value *curves) {
    curves_view view = view_curves(call, curves);
    if (!view.id) {
        int32_t *ids = add_ints(call, curves, MANE_CURVE, "id", view.curve_count);
        for (size_t i = 0; ids && i < view.curve_count; i++) {
            ids[i] = (int32_t)i;
        }
    }
    if (!view.root_uv) {
        vec2 *uv = mane_add(call, curves, MANE_CURVE, "root_uv", MANE_F32, 2, view.curve_count);
        for (size_t i = 0; uv && i < view.curve_count; i++) {
            uv[i] = (vec2){0, 0};
        }
    }
    return !mane_stopped(call);
}

mane_value *complete_strands(const source *file, mane_value *curves, const mane_value *rest) {
    mane_call *call = file->call;
    if (!add_default_labels(call, curves) ||
        !(mane_get(call, curves, MANE_CURVE, "root_frame") ? normalize_root_frames(call, curves)
                                                           : add_root_frames(call, curves, rest))) {
        return NULL;
    }
    curves_view view = view_curves(call, curves);
    for (size_t curve = 0; curve < view.curve_count; curve++) {
        if (!is_sound(&view, curve)) {
            return keep_sound_strands(file, &view, curve);
        }
    }
    return curves;
}
