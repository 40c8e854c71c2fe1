#include "settings.h"

#include "compute.h"

#include "strands/maps.h"
#include "strands/strands.h"
#include "values/attributes.h"

typedef struct product {
    mapped_param amount;
    const float *computed, *u; /* or NULL */
    const int32_t *offsets;    /* NULL unless it is on curves */
    bool by_point;
    number_range range;
    float scale;
    float *values;
} product;

static void multiply_one(const product *job, size_t element, size_t strand, size_t point) {
    float value = mapped_at(&job->amount, strand, point, job->u ? job->u[point] : 0);
    value *= job->computed ? job->computed[element] : 1;
    job->values[element] = clamp_float(value, job->range.least, job->range.most) * job->scale;
}

/* Over strands, or the points of other geometry. */
static void multiply(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const product *job = user;
    for (size_t i = begin; i < end; i++) {
        size_t first = job->offsets ? (size_t)job->offsets[i] : i;
        size_t last = job->offsets ? (size_t)job->offsets[i + 1] : i + 1;
        if (job->by_point) {
            for (size_t point = first; point < last; point++) {
                multiply_one(job, point, i, point);
            }
        } else if (first < last || !job->amount.channel.per_point) {
            multiply_one(job, i, i, first);
        } else {
            job->values[i] = 0;
        }
    }
}

static bool find_channel_now(mane_call *call, const expression_setting *setting,
                             const mane_value *geometry, const mane_value *now, channel *out) {
    const char *name = setting->maps->channel;
    if (!name[0]) {
        return true;
    }
    bool by_point = mane_get(call, now, MANE_POINT, name) != NULL;
    const char *domain = by_point ? MANE_POINT : MANE_CURVE;
    const mane_array *array = mane_get(call, now, domain, name);
    if (!array) {
        return fail_missing_attribute(call, now, setting->name.spelling, name);
    }
    const float *floats = channel_floats(call, array, name, setting->name.spelling);
    *(by_point ? &out->per_point : &out->per_curve) = floats;
    return floats && check_bound_count(call, "geometry", "elements", array->count,
                                       domain_count(call, geometry, domain));
}

static bool find_u(mane_call *call, const mane_value *hair, product *job) {
    const mane_array *u = mane_get(call, hair, MANE_POINT, "u");
    job->u = u ? channel_floats(call, u, "u", "curve") : NULL;
    return !mane_stopped(call);
}

/* `geometry` has no other settings, whose names may be those of another file. */
static bool add_setting(mane_call *call, const expression_setting *setting, product job,
                        const mane_value *geometry, const mane_value *now, mane_value *out) {
    const expression_maps *maps = setting->maps;
    const expression_context *inner = maps->computed;
    bool on_curves = value_is(call, geometry, MANE_CURVES);
    const mane_value *seen = inner ? with_mapped_settings(call, inner, geometry, now) : geometry;
    if (!seen || !find_channel_now(call, setting, geometry, now, &job.amount.channel) ||
        (on_curves && job.amount.ramp_varies && !find_u(call, geometry, &job))) {
        return false;
    }
    job.offsets = on_curves ? array_data(call, geometry, MANE_WHOLE, "offsets") : NULL;
    job.by_point = !on_curves || (maps->is_ramped &&
                                  (job.amount.ramp_varies || job.amount.channel.per_point ||
                                   (inner && differs_along_strands(call, inner->text, seen, ""))));
    const char *domain = job.by_point ? MANE_POINT : MANE_CURVE;
    if (inner) {
        const mane_value *record =
            compute(call, (computation){*inner, seen, domain, 1, maps->length_power, &job.range});
        job.computed = record ? array_data(call, record, domain, "values") : NULL;
    }
    job.values = mane_add(call, out, domain, setting->name.spelling, MANE_F32, 1,
                          domain_count(call, geometry, domain));
    return !mane_stopped(call) &&
           mane_parallel_for(call,
                             domain_count(call, geometry, on_curves ? MANE_CURVE : MANE_POINT),
                             STRANDS_PER_TASK, multiply, &job);
}

const mane_value *with_mapped_settings(mane_call *call, const expression_context *context,
                                       const mane_value *geometry, const mane_value *now) {
    mane_value *out = mane_copy(call, geometry);
    for (size_t i = 0; out && i < context->setting_count; i++) {
        const expression_setting *setting = &context->settings[i];
        const expression_maps *maps = setting->maps;
        if (!maps || mane_get(call, out, MANE_POINT, setting->name.spelling) ||
            mane_get(call, out, MANE_CURVE, setting->name.spelling)) {
            continue;
        }
        product job = {.amount = {(float)maps->value,
                                  {maps->curve, maps->curve_count},
                                  .ramp_varies = maps->curve_count > 1},
                       .range = {(float)maps->least, (float)maps->most, false},
                       .scale = (float)(1 / to_scene_units(context, maps->length_power))};
        out = add_setting(call, setting, job, geometry, now, out) ? out : NULL;
    }
    return out;
}
