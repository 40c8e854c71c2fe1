/* Every basis comes down to stencils: each new point is a weighted sum of a few control points, and
 * the same sums carry every attribute over.
 *
 * Open B-splines and Catmull-Rom splines may get a point beyond each end: see raw_ends. Files that
 * repeat their end points to the same effect would gain spans of no length, and those are dropped.
 */
#include "read/splines.h"

enum { MOST_ORDER = 16 };

typedef struct evaluation {
    const source *file;
    const raw_object *raw;
    curves_view controls;
    list offsets;                  /* of the new strands */
    list starts, sources, weights; /* the stencils over control points */
    list along;                    /* float: each new point's share of its strand's spans */
    size_t next_knot;
} evaluation;

typedef struct strand {
    int32_t first, count;
    bool closed;
} strand;

static bool add_term(evaluation *job, int32_t point, double weight) {
    float rounded = (float)weight;
    return rounded == 0 ||
           (list_push_int(job->file->call, &job->sources, point) &&
            list_append(job->file->call, &job->weights, &rounded, 1, sizeof rounded));
}

/* `index` may lie one beyond either end. */
static bool add_control(evaluation *job, strand s, int32_t index, double weight) {
    if (s.closed || (index >= 0 && index < s.count)) {
        return add_term(job, s.first + (index + s.count) % s.count, weight);
    }
    int32_t end = s.first + (index < 0 ? 0 : s.count - 1);
    if (job->raw->ends == RAW_REPEATED_ENDS) {
        return add_term(job, end, weight);
    }
    return add_term(job, end, 2 * weight) && add_term(job, end + (index < 0 ? 1 : -1), -weight);
}

static bool end_point(evaluation *job, strand s, double along) {
    float share = (float)along;
    bool empty =
        (size_t)((const int32_t *)job->starts.items)[job->starts.count - 1] == job->sources.count;
    return (!empty || add_term(job, s.first, 1)) &&
           list_push_int(job->file->call, &job->starts, (int32_t)job->sources.count) &&
           list_append(job->file->call, &job->along, &share, 1, sizeof share);
}

static bool add_polyline(evaluation *job, strand s) {
    int32_t last = s.count - 1 + (s.closed && s.count > 0);
    for (int32_t i = 0; i <= last; i++) {
        if (!add_control(job, s, i, 1) || !end_point(job, s, last ? (double)i / last : 0)) {
            return false;
        }
    }
    return true;
}

static int32_t steps_per_span(const evaluation *job, strand s, int32_t spans) {
    int64_t segments = (int64_t)job->file->subdivisions * (s.count - !s.closed);
    return (int32_t)((segments + spans - 1) / spans);
}

/* ---- Cubic bases ----------------------------------------------------------------------------- */

typedef struct cubic_basis {
    int32_t step; /* from one span's control points to the next's */
    double divisor;
    double terms[4][4]; /* for each control point: the factors of 1, t, t^2 and t^3 */
} cubic_basis;

static const cubic_basis cubic_bases[] = {
    [RAW_BEZIER] = {3, 1, {{1, -3, 3, -1}, {0, 3, -6, 3}, {0, 0, 3, -3}, {0, 0, 0, 1}}},
    [RAW_BSPLINE] = {1, 6, {{1, -3, 3, -1}, {4, 0, -6, 3}, {1, 3, 3, -3}, {0, 0, 0, 1}}},
    [RAW_CATMULL_ROM] = {1, 2, {{0, -1, 2, -1}, {2, 0, -5, 3}, {0, 1, 4, -3}, {0, 0, -1, 1}}},
    [RAW_HERMITE] = {2, 1, {{1, 0, -3, 2}, {0, 1, -2, 1}, {0, 0, 3, -2}, {0, 0, -1, 1}}},
    [RAW_POWER] = {4, 1, {{0, 0, 0, 1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {1, 0, 0, 0}}},
};

static bool coincide(const evaluation *job, strand s, int32_t a, int32_t b) {
    const vec3 *P = job->controls.P + s.first;
    return a >= 0 && b >= 0 && a < s.count && b < s.count && vec3_distance_squared(P[a], P[b]) == 0;
}

static bool is_pinned(const raw_object *raw) {
    return (raw->basis == RAW_BSPLINE || raw->basis == RAW_CATMULL_ROM) && !raw->periodic &&
           raw->ends != RAW_PHANTOM_ENDS;
}

static bool is_repeated_end(const evaluation *job, strand s, int32_t span, int32_t spans) {
    int32_t inner = span == 0 ? 2 : span - 1;
    return is_pinned(job->raw) && spans > 2 && (span == 0 || span == spans - 1) &&
           coincide(job, s, span, span + 1) &&
           (job->raw->basis == RAW_CATMULL_ROM || coincide(job, s, span, inner));
}

static bool add_cubic_point(evaluation *job, strand s, int32_t span, int32_t spans, double t) {
    const cubic_basis *basis = &cubic_bases[job->raw->basis];
    bool pinned = is_pinned(job->raw);
    bool ok = true;
    if (pinned && (span + t == 0 || span + t == spans)) { /* exactly, without rounding */
        ok = add_control(job, s, span + (int32_t)t, 1);
    } else {
        for (int32_t i = 0; ok && i < 4; i++) {
            const double *k = basis->terms[i];
            ok = add_control(job, s, span * basis->step + i - pinned,
                             (k[0] + t * (k[1] + t * (k[2] + t * k[3]))) / basis->divisor);
        }
    }
    return ok && end_point(job, s, (span + t) / spans);
}

static bool add_cubic(evaluation *job, strand s) {
    int32_t step = cubic_bases[job->raw->basis].step;
    int32_t spread = s.closed ? s.count : is_pinned(job->raw) ? s.count - 1 : s.count - 4 + step;
    if (spread < step || spread % step != 0) {
        mane_report(job->file->call, MANE_NOTE,
                    "%s: strands of %s whose point count does not suit their basis are read as "
                    "polylines",
                    job->file->path, job->raw->path);
        return add_polyline(job, s);
    }
    int32_t spans = spread / step;
    int32_t steps = steps_per_span(job, s, spans);
    for (int32_t span = 0; span < spans; span++) {
        bool dropped = is_repeated_end(job, s, span, spans);
        for (int32_t i = 0; i < steps && !dropped; i++) {
            bool is_root = i == 0 && span == 1 && is_repeated_end(job, s, 0, spans);
            if (!add_cubic_point(job, s, is_root ? 0 : span, spans, (double)i / steps)) {
                return false;
            }
        }
    }
    return add_cubic_point(job, s, spans - 1, spans, 1);
}

/* ---- NURBS ----------------------------------------------------------------------------------- */

typedef struct knot_vector {
    const mane_array *stored; /* NULL: evenly spaced, and clamped unless the strand is closed */
    size_t first;
    int32_t order, count; /* the latter of control points */
    bool clamped;
} knot_vector;

static double knot_at(const knot_vector *knots, int32_t i) {
    if (knots->stored) {
        return array_number(knots->stored, knots->first + (size_t)i);
    }
    return knots->clamped ? fmin(fmax(i, knots->order - 1), knots->count) : i;
}

static bool knots_rise(const knot_vector *knots) {
    for (int32_t i = 1; i < knots->count + knots->order; i++) {
        if (!(knot_at(knots, i) >= knot_at(knots, i - 1)) ||
            !isfinite(knot_at(knots, i) - knot_at(knots, 0))) {
            return false;
        }
    }
    return knot_at(knots, knots->count) > knot_at(knots, knots->order - 1);
}

/* The Cox-de Boor recursion, for a `u` between knots `span` and `span` + 1. */
static bool add_nurbs_point(evaluation *job, strand s, const knot_vector *knots, int32_t span,
                            double u) {
    double basis[MOST_ORDER] = {1};
    for (int32_t degree = 1; degree < knots->order; degree++) {
        double carried = 0;
        for (int32_t i = 0; i < degree; i++) {
            double low = knot_at(knots, span + 1 + i - degree);
            double share = (u - low) / (knot_at(knots, span + 1 + i) - low);
            double here = basis[i];
            basis[i] = carried + here * (1 - share);
            carried = here * share;
        }
        basis[degree] = carried;
    }
    const mane_array *weights = &job->raw->weights;
    int32_t first = span + 1 - knots->order;
    double total = 0;
    for (int32_t i = 0; i < knots->order; i++) {
        if (weights->count == job->controls.point_count) {
            basis[i] *= array_number(weights, (size_t)s.first + (size_t)((first + i) % s.count));
        }
        total += basis[i];
    }
    for (int32_t i = 0; i < knots->order; i++) {
        if (!add_control(job, s, first + i, basis[i] / total)) {
            return false;
        }
    }
    double start = knot_at(knots, knots->order - 1);
    return end_point(job, s, (u - start) / (knot_at(knots, knots->count) - start));
}

static int32_t order_of(const raw_object *raw, size_t curve) {
    double order = curve < raw->orders.count ? array_number(&raw->orders, curve) : 4;
    return order >= 2 && order <= MOST_ORDER ? (int32_t)order : 2;
}

static knot_vector find_knots(evaluation *job, strand *s, size_t curve) {
    const raw_object *raw = job->raw;
    knot_vector knots = {&raw->knots, job->next_knot, order_of(raw, curve), s->count, false};
    job->next_knot += (size_t)s->count + (size_t)knots.order;
    if (job->next_knot <= raw->knots.count && s->count >= knots.order && knots_rise(&knots)) {
        s->closed = false; /* the knots and the points already say so */
        return knots;
    }
    knots.stored = NULL;
    knots.order = knots.order < s->count ? knots.order : s->count;
    bool overlaps = s->closed && s->count > knots.order;
    for (int32_t i = 0; overlaps && i < knots.order - 1; i++) {
        overlaps = coincide(job, *s, i, s->count - knots.order + 1 + i);
    }
    knots.clamped = !s->closed;
    knots.count += s->closed && !overlaps ? knots.order - 1 : 0;
    return knots;
}

static bool add_nurbs(evaluation *job, strand s, size_t curve) {
    knot_vector knots = find_knots(job, &s, curve);
    if (knots.order <= 2) {
        return add_polyline(job, s);
    }
    int32_t spans = 0;
    int32_t last = 0;
    for (int32_t span = knots.order - 1; span < knots.count; span++) {
        if (knot_at(&knots, span + 1) > knot_at(&knots, span)) {
            spans++;
            last = span;
        }
    }
    int32_t steps = spans > 0 ? steps_per_span(job, s, spans) : 0;
    for (int32_t span = knots.order - 1; span <= last; span++) {
        double low = knot_at(&knots, span);
        double high = knot_at(&knots, span + 1);
        for (int32_t i = 0; high > low && i < steps; i++) {
            if (!add_nurbs_point(job, s, &knots, span, low + (high - low) * i / steps)) {
                return false;
            }
        }
    }
    return add_nurbs_point(job, s, &knots, last, knot_at(&knots, last + 1));
}

/* ---- Attributes ------------------------------------------------------------------------------ */

bool has_span_for_each_point(const raw_object *raw) {
    return is_pinned(raw) ||
           (raw->periodic && (raw->basis == RAW_BSPLINE || raw->basis == RAW_CATMULL_ROM));
}

/* How many values a strand has that lie at the ends of its spans. Some files count a pinned strand
 * as if its ends were phantoms, so that is what this does. */
static int32_t span_end_count(const raw_object *raw, size_t curve) {
    int32_t count = ((const int32_t *)raw->counts.data)[curve];
    raw_basis basis = raw->basis == RAW_NURBS ? RAW_BSPLINE : raw->basis;
    int32_t step = basis == RAW_LINEAR ? 1 : cubic_bases[basis].step;
    if (raw->periodic || basis == RAW_LINEAR) {
        return (count + step - 1) / step;
    }
    int32_t order = order_of(raw, curve);
    return count < order ? (count < 2 ? count : 2) : (count - order) / step + 2;
}

size_t count_span_ends(const raw_object *raw) {
    size_t total = 0;
    for (size_t curve = 0; curve < raw->counts.count; curve++) {
        total += (size_t)span_end_count(raw, curve);
    }
    return total;
}

static bool spread_span_ends(const evaluation *job, mane_value *out,
                             const mane_attribute *attribute) {
    mane_call *call = job->file->call;
    bool on_each_point = attribute->array->count == job->controls.point_count;
    size_t total = on_each_point ? attribute->array->count : count_span_ends(job->raw);
    if (total != attribute->array->count) {
        mane_report(call, MANE_WARNING,
                    "%s: `%s` of %s has %zu values for %zu span ends, and is "
                    "left out",
                    job->file->path, attribute->name, job->raw->path, attribute->array->count,
                    total);
        return true;
    }
    int32_t *sources = mane_scratch(call, job->along.count, 2 * sizeof *sources);
    float *weights = mane_scratch(call, job->along.count, 2 * sizeof *weights);
    const int32_t *offsets = job->offsets.items;
    int32_t first = 0;
    for (size_t curve = 0; sources && weights && curve < job->controls.curve_count; curve++) {
        int32_t count = on_each_point ? (int32_t)curve_point_count(&job->controls, curve)
                                      : span_end_count(job->raw, curve);
        int32_t spans = count - !job->raw->periodic;
        for (size_t i = (size_t)offsets[curve]; i < (size_t)offsets[curve + 1]; i++) {
            float place = clamp_float(((const float *)job->along.items)[i], 0, 1) * (float)spans;
            sources[2 * i] = first + (int32_t)place % count;
            sources[2 * i + 1] = first + ((int32_t)place + 1) % count;
            weights[2 * i + 1] = place - floorf(place);
            weights[2 * i] = 1 - weights[2 * i + 1];
        }
        first += count;
    }
    stencils linear = {job->along.count, 2, NULL, sources, weights};
    return sources && weights &&
           blend_attribute(call, out, MANE_POINT, attribute->name, attribute->array, &linear);
}

/* A spline may overshoot its control values, but a width cannot fall below zero. */
static bool clamp_widths(mane_call *call, mane_value *curves) {
    curves_view view = view_curves(call, curves);
    float *width =
        view.width ? add_floats(call, curves, MANE_POINT, "width", view.point_count) : NULL;
    for (size_t i = 0; width && i < view.point_count; i++) {
        width[i] = view.width[i] < 0 ? 0 : view.width[i];
    }
    return width || !view.width;
}

/* Blending takes the weights to add up to one, which those of tangents and powers do not. */
static bool sum_points(const evaluation *job, const stencils *terms, mane_value *out) {
    vec3 *P = add_vec3s(job->file->call, out, MANE_POINT, "P", terms->count);
    for (size_t i = 0; P && i < terms->count; i++) {
        P[i] = (vec3){0, 0, 0};
        for (int32_t k = terms->offsets[i]; k < terms->offsets[i + 1]; k++) {
            P[i] = vec3_add_scaled(P[i], job->controls.P[terms->sources[k]], terms->weights[k]);
        }
    }
    return P != NULL;
}

static const mane_value *carry_attributes(const evaluation *job, const mane_value *span_ends) {
    mane_call *call = job->file->call;
    stencils blend = {job->along.count, 0, job->starts.items, job->sources.items,
                      job->weights.items};
    mane_value *out = mane_create(call, MANE_CURVES);
    bool ok = add_copy(call, out, MANE_WHOLE, "offsets", MANE_I32, 1, job->offsets.items,
                       job->offsets.count);
    const mane_attribute *each;
    for (size_t a = 0; ok && (each = mane_attribute_at(call, job->controls.value, a)); a++) {
        if (strcmp(each->domain, MANE_POINT) == 0) {
            ok = blend_attribute(call, out, MANE_POINT, each->name, each->array, &blend);
        } else if (*each->domain) {
            ok = mane_share(call, out, each->domain, each->name, each->array);
        }
    }
    for (size_t a = 0; ok && (each = mane_attribute_at(call, span_ends, a)); a++) {
        ok = spread_span_ends(job, out, each);
    }
    if (job->raw->basis == RAW_HERMITE || job->raw->basis == RAW_POWER) {
        ok = ok && sum_points(job, &blend, out);
    }
    return ok && clamp_widths(call, out) ? out : NULL;
}

const mane_value *evaluate_splines(const source *file, const raw_object *raw,
                                   const mane_value *curves, const mane_value *span_ends) {
    mane_call *call = file->call;
    evaluation job = {.file = file, .raw = raw, .controls = view_curves(call, curves)};
    bool ok = list_extend(call, &job.along, 0, sizeof(float)) &&
              list_push_int(call, &job.offsets, 0) && list_push_int(call, &job.starts, 0);
    for (size_t curve = 0; ok && curve < job.controls.curve_count; curve++) {
        strand s = {job.controls.offsets[curve], (int32_t)curve_point_count(&job.controls, curve),
                    raw->periodic};
        if (raw->basis == RAW_LINEAR || file->subdivisions == 0) {
            ok = add_polyline(&job, s);
        } else {
            ok = raw->basis == RAW_NURBS ? add_nurbs(&job, s, curve) : add_cubic(&job, s);
        }
        ok = ok && list_push_int(call, &job.offsets, (int32_t)job.along.count);
    }
    return ok ? carry_attributes(&job, span_ends) : NULL;
}
