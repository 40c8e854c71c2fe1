/* Makes curves of a layer: the input's strands that were not deleted, and then the planted. */
#include "sculpt.h"

#include "strands/strand_amounts.h"
#include "surface/channels.h"
#include "values/attributes.h"

typedef struct shaping {
    posed_layer posed;
    int32_t *order; /* the entry of each strand of the output */
    size_t count, kept_count;
    mapped_param strength;
    const int32_t *offsets;
    vec3 *P;
} shaping;

static bool share_bound(mane_call *call, mane_value *out, const char *domain, const char *name) {
    const mane_value *roots = mane_referred(call, mane_binding(call), "roots");
    return mane_share(call, out, domain, name, mane_get(call, roots, domain, name));
}

/* With all but their points. */
static mane_value *planted_curves(mane_call *call, const posed_layer *posed) {
    const mane_value *roots = mane_referred(call, mane_binding(call), "roots");
    const int32_t *offsets = array_data(call, roots, MANE_WHOLE, "offsets");
    size_t count = posed->bound.count - posed->bound.input_count;
    float width = param_float(call, "width");
    mane_value *out = mane_create(call, MANE_CURVES);
    bool done = share_bound(call, out, MANE_WHOLE, "offsets") &&
                share_bound(call, out, MANE_CURVE, "id") &&
                share_bound(call, out, MANE_CURVE, "root_uv") &&
                add_copy(call, out, MANE_CURVE, "root_frame", MANE_F32, 4, posed->frames, count) &&
                mane_add_repeated(call, out, MANE_POINT, "width",
                                  &(mane_array){&width, 1, 1, MANE_F32}, (size_t)offsets[count]) &&
                add_rest_pose(call, roots, out, MANE_CURVE) &&
                add_surface_channels(call, roots, out, MANE_CURVE) &&
                mane_refer(call, out, "mesh", mane_input(call, "mesh"));
    return done ? out : NULL;
}

/* Puts the planted strands' own values in place of those that they took from the input. */
static bool overlay(mane_call *call, mane_value *out, const mane_attribute *own, size_t first) {
    const mane_array *taken = mane_get(call, out, MANE_CURVE, own->name);
    if (strcmp(own->domain, MANE_CURVE) != 0 || !taken || taken->scalar != own->array->scalar ||
        taken->components != own->array->components) {
        return true;
    }
    size_t size = mane_element_size(taken);
    char *joined =
        mane_add(call, out, MANE_CURVE, own->name, taken->scalar, taken->components, taken->count);
    if (joined) {
        memcpy(mempcpy(joined, taken->data, first * size), own->array->data,
               own->array->count * size);
    }
    return joined != NULL;
}

static bool gather_input(mane_call *call, const shaping *job, mane_value *out) {
    const curves_view *input = &job->posed.input;
    const int32_t *donors =
        array_data(call, mane_referred(call, mane_binding(call), "roots"), MANE_WHOLE, "donors");
    size_t total = 0;
    for (size_t s = 0; s < job->count; s++) {
        total += points_of(&job->posed, (size_t)job->order[s]);
    }
    int32_t *offsets = add_ints(call, out, MANE_WHOLE, "offsets", job->count + 1);
    int32_t *curves = mane_scratch(call, job->count, sizeof *curves);
    int32_t *points = mane_scratch(call, total, sizeof *points);
    if (!offsets || !curves || !points) {
        return false;
    }
    offsets[0] = 0;
    for (size_t s = 0; s < job->count; s++) {
        curves[s] = s < job->kept_count ? job->order[s] : donors[s - job->kept_count];
        size_t count = points_of(&job->posed, (size_t)job->order[s]);
        size_t given = curve_point_count(input, (size_t)curves[s]);
        for (size_t i = 0; i < count; i++) {
            size_t along =
                count > 1 && given ? (i * (given - 1) + (count - 1) / 2) / (count - 1) : 0;
            points[(size_t)offsets[s] + i] = given ? input->offsets[curves[s]] + (int32_t)along : 0;
        }
        offsets[s + 1] = offsets[s] + (int32_t)count;
    }
    return gather_domain(call, out, input->value, MANE_CURVE, curves, job->count) &&
           gather_domain(call, out, input->value, MANE_POINT, points, total);
}

static mane_value *joined_curves(mane_call *call, const shaping *job) {
    const curves_view *input = &job->posed.input;
    if (input->point_count == 0) {
        return planted_curves(call, &job->posed);
    }
    mane_value *out = mane_copy(call, input->value);
    if (job->count == job->kept_count && job->count == input->curve_count) {
        return out;
    }
    const mane_value *planted = planted_curves(call, &job->posed);
    bool done = planted && gather_input(call, job, out);
    int32_t *ids = done ? add_ints(call, out, MANE_CURVE, "id", job->count) : NULL;
    for (size_t s = 0; ids && s < job->count; s++) {
        ids[s] = job->posed.bound.entries[job->order[s]].id;
    }
    const mane_attribute *own = NULL;
    for (size_t i = 0; done && (own = mane_attribute_at(call, planted, i)); i++) {
        done = overlay(call, out, own, job->kept_count);
    }
    return done && ids ? out : NULL;
}

static bool add_flag(mane_call *call, const shaping *job, mane_value *out, const char *name,
                     uint32_t flag) {
    const entry *entries = job->posed.bound.entries;
    uint32_t any = 0;
    for (size_t s = 0; s < job->count; s++) {
        any |= entries[job->order[s]].flags & flag;
    }
    float *values = any ? add_floats(call, out, MANE_CURVE, name, job->count) : NULL;
    for (size_t s = 0; values && s < job->count; s++) {
        values[s] = entries[job->order[s]].flags & flag ? 1 : 0;
    }
    return values || mane_share(call, out, MANE_CURVE, name, NULL);
}

static bool add_parts(mane_call *call, const shaping *job, mane_value *out) {
    const entry *entries = job->posed.bound.entries;
    const mane_array *given = mane_get(call, out, MANE_CURVE, "part");
    bool any = false;
    for (size_t s = 0; s < job->count; s++) {
        any |= entries[job->order[s]].part != 0;
    }
    int32_t *parts = any ? add_ints(call, out, MANE_CURVE, "part", job->count) : NULL;
    for (size_t s = 0; parts && s < job->count; s++) {
        int32_t own = entries[job->order[s]].part;
        parts[s] = own || !given ? own : (int32_t)array_number(given, s);
    }
    return parts || !any;
}

static void shape_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const shaping *job = user;
    for (size_t s = begin; s < end; s++) {
        shape_strand(&job->posed, (size_t)job->order[s],
                     clamp_float(strand_amount_at(&job->strength, s), 0, 1),
                     job->P + job->offsets[s]);
    }
}

static bool list_strands(mane_call *call, shaping *job) {
    const layer *bound = &job->posed.bound;
    job->order = mane_scratch(call, bound->count, sizeof *job->order);
    for (size_t s = 0; job->order && s < bound->count; s++) {
        bool is_input = s < bound->input_count;
        if (!is_input || (job->posed.input.point_count && !(bound->entries[s].flags & DELETED))) {
            job->order[job->count++] = (int32_t)s;
            job->kept_count += is_input;
        }
    }
    return job->order != NULL;
}

bool evaluate_sculpt(mane_call *call) {
    if (mane_input(call, "hair") && mane_param_float(call, "strength") == 0) {
        return mane_output(call, "hair", mane_input(call, "hair"));
    }
    shaping job = {0};
    mane_value *out = NULL;
    if (!pose_layer(call, &job.posed) || !list_strands(call, &job) ||
        !(out = joined_curves(call, &job))) {
        return false;
    }
    job.offsets = array_data(call, out, MANE_WHOLE, "offsets");
    job.P = add_vec3s(call, out, MANE_POINT, "P", (size_t)job.offsets[job.count]);
    return job.P && add_flag(call, &job, out, "selected", SELECTED) &&
           add_flag(call, &job, out, "frozen", FROZEN) && add_parts(call, &job, out) &&
           mane_share(call, out, MANE_POINT, "velocity", NULL) &&
           read_strand_amount(call, out, "strength", &job.strength) &&
           mane_parallel_for(call, job.count, STRANDS_PER_TASK, shape_range, &job) &&
           mane_output(call, "hair", out);
}
