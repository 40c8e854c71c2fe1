/* Binding chooses the point counts and resamples all attributes but the positions. Frames reuse
 * those that have not changed since, which is usually all. */
#include "resample.h"

#include "math/portable_math.h"
#include "strands/strands.h"
#include "values/attributes.h"
#include "values/rest_cache.h"

#include <string.h>

enum { BY_COUNT, BY_DISTANCE, BY_ANGLE };
enum { SMOOTH, LINEAR };

/* Keeps a length that is a whole number of steps from gaining a point by rounding. */
#define STEP_TOLERANCE 1e-3

/* ---- Counts ---------------------------------------------------------------------------------- */

static double degrees_turned(const curves_view *hair, size_t strand) {
    const vec3 *P = strand_points(hair, strand);
    vec3 heading = {0, 0, 0};
    double radians = 0;
    for (size_t i = 1; i < curve_point_count(hair, strand); i++) {
        vec3 next = vec3_normalize_or(vec3_sub(P[i], P[i - 1]), heading);
        if (vec3_dot(heading, heading) > 0) {
            radians +=
                portable_atan2(vec3_length(vec3_cross(heading, next)), vec3_dot(heading, next));
        }
        heading = next;
    }
    return radians * (180 / PI);
}

static bool is_smooth(mane_call *call) {
    return mane_param_int(call, "interpolation") == SMOOTH;
}

/* In scratch memory. A spline is longer than its segments, most of all round corners. */
static const float *measure_lengths(mane_call *call, const curves_view *hair) {
    measure_job job = {.pass = {.curves = *hair, .spare_buffers = RESAMPLE_BUFFERS},
                       .smooth = is_smooth(call),
                       .lengths = mane_scratch(call, hair->curve_count, sizeof *job.lengths)};
    return job.lengths &&
                   run_strand_pass(call, &job.pass, sizeof job, PICK_KERNEL(call, measure_strands))
               ? job.lengths
               : NULL;
}

static bool add_offsets(mane_call *call, const curves_view *hair, mane_value *out) {
    int32_t mode = mane_param_int(call, "mode");
    double step = mane_param_float(call, mode == BY_ANGLE ? "angle" : "distance");
    double fixed_count = mane_param_int(call, "point_count");
    int32_t *offsets = add_ints(call, out, MANE_WHOLE, "offsets", hair->curve_count + 1);
    const float *lengths = mode == BY_DISTANCE ? measure_lengths(call, hair) : NULL;
    const mane_value *whole = mode == BY_ANGLE ? mane_settle(call, hair->value) : hair->value;
    if (!offsets || !whole || (mode == BY_DISTANCE && !lengths)) {
        return false;
    }
    curves_view settled = view_curves(call, whole);
    double total = 0;
    offsets[0] = 0;
    for (size_t strand = 0; strand < hair->curve_count; strand++) {
        double count = fixed_count;
        if (mode == BY_DISTANCE) {
            count = fmax(ceil(lengths[strand] / step - STEP_TOLERANCE), 1) + 1;
        } else if (mode == BY_ANGLE) {
            count = fmax(ceil(degrees_turned(&settled, strand) / step - STEP_TOLERANCE), 0) + 2;
        }
        total += curve_point_count(hair, strand) ? count : 0;
        if (total > MANE_MAX_ELEMENTS) {
            return mane_fail(call, "the result would have more than %d points; %s",
                             MANE_MAX_ELEMENTS,
                             mode == BY_COUNT      ? "lower `point_count`"
                             : mode == BY_DISTANCE ? "raise `distance`"
                                                   : "raise `angle`");
        }
        offsets[strand + 1] = (int32_t)total;
    }
    return true;
}

/* ---- Resampling ------------------------------------------------------------------------------ */

static bool is_carried(const mane_attribute *attribute) {
    return strcmp(attribute->domain, MANE_POINT) == 0 && strcmp(attribute->name, "P") != 0;
}

static resample_job start_job(mane_call *call, const curves_view *hair) {
    return (resample_job){.pass = {.curves = *hair, .spare_buffers = RESAMPLE_BUFFERS},
                          .smooth = is_smooth(call)};
}

static bool is_constant(const mane_array *array) {
    size_t size = mane_element_size(array);
    return array->count > 0 &&
           memcmp(array->data, (const char *)array->data + size, (array->count - 1) * size) == 0;
}

/* Finds the job's sources when the first attribute needs them. */
static bool resample_attribute(mane_call *call, resample_job *job, const mane_attribute *attribute,
                               mane_value *out) {
    size_t count = (size_t)job->offsets[job->pass.curves.curve_count];
    if (is_constant(attribute->array)) {
        return mane_add_repeated(call, out, MANE_POINT, attribute->name, attribute->array, count);
    }
    if (!job->sources.points) {
        job->sources = (sources){mane_scratch(call, count, 2 * sizeof(int32_t)),
                                 mane_scratch(call, count, 2 * sizeof(float))};
        if (mane_stopped(call) ||
            !run_strand_pass(call, &job->pass, sizeof *job, PICK_KERNEL(call, find_sources))) {
            return false;
        }
    }
    stencils blend = {count, 2, NULL, job->sources.points, job->sources.weights};
    return blend_attribute(call, out, MANE_POINT, attribute->name, attribute->array, &blend);
}

/* Adds all point attributes but `P` to `out`, which has its offsets. `binding` may be NULL. */
static bool resample_attributes(mane_call *call, const curves_view *hair, const mane_value *binding,
                                mane_value *out) {
    resample_job job = start_job(call, hair);
    job.offsets = array_data(call, out, MANE_WHOLE, "offsets");
    bool done = true;
    const mane_attribute *attribute = NULL;
    for (size_t i = 0; done && (attribute = mane_attribute_at(call, hair->value, i)); i++) {
        if (is_carried(attribute)) {
            const mane_array *ready =
                rest_result(call, binding, MANE_POINT, attribute->name, attribute->array);
            done = ready ? mane_share(call, out, MANE_POINT, attribute->name, ready)
                         : resample_attribute(call, &job, attribute, out);
        }
    }
    mane_scratch_free(call, job.sources.points);
    mane_scratch_free(call, job.sources.weights);
    return done;
}

/* ---- The operator ---------------------------------------------------------------------------- */

static bool bind(mane_call *call) {
    curves_view hair = view_curves(call, mane_input(call, "hair"));
    mane_value *binding = mane_create(call, MANE_RECORD);
    mane_value *rest = mane_create(call, MANE_RECORD);
    bool done =
        add_offsets(call, &hair, binding) && resample_attributes(call, &hair, NULL, binding);
    const mane_attribute *attribute = NULL;
    for (size_t i = 0; done && (attribute = mane_attribute_at(call, hair.value, i)); i++) {
        done = !is_carried(attribute) ||
               mane_share(call, rest, MANE_POINT, attribute->name, attribute->array);
    }
    return done &&
           mane_share(call, rest, MANE_WHOLE, "offsets",
                      mane_get(call, hair.value, MANE_WHOLE, "offsets")) &&
           keep_rest_sources(call, binding, 0, rest) && mane_keep(call, binding);
}

static bool evaluate(mane_call *call) {
    curves_view hair = view_curves(call, mane_input(call, "hair"));
    const mane_value *binding = mane_binding(call);
    mane_value *result = mane_copy(call, hair.value);
    const mane_array *offsets = rest_result(call, binding, MANE_WHOLE, "offsets",
                                            mane_get(call, hair.value, MANE_WHOLE, "offsets"));
    resample_job job = start_job(call, &hair);
    /* Strands read from a file may change topology, and then the binding does not apply. */
    return (offsets ? mane_share(call, result, MANE_WHOLE, "offsets", offsets)
                    : add_offsets(call, &hair, result)) &&
           resample_attributes(call, &hair, offsets ? binding : NULL, result) &&
           output_strand_pass(call, result, &job.pass, sizeof job,
                              PICK_KERNEL(call, resample_strands));
}

static const mane_port inputs[] = {TILED_HAIR_INPUT("The strands to resample.")};
static const mane_port outputs[] = {HAIR_OUTPUT("The strands with new points.")};

static const mane_param params[] = {
    {.name = "mode",
     .kind = MANE_ENUM,
     .default_json = "\"count\"",
     .help = "What sets a strand's number of points: `point_count`, `distance` or `angle`.",
     .choices = "count|distance|angle"},
    {.name = "point_count",
     .kind = MANE_INT,
     .default_json = "10",
     .help = "The points of every strand.",
     .min = 2,
     .max = 1000000},
    {.name = "distance",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .help = "The longest step at the rest frame, measured along the new strand.",
     .min = 0,
     .max = INFINITY,
     .unit = "cm",
     .cm_power = 1,
     .flags = MANE_PARAM_ABOVE_MIN},
    {.name = "angle",
     .kind = MANE_FLOAT,
     .default_json = "10",
     .help = "A strand gets one point between its ends for each such angle that it turns through.",
     .min = 0,
     .max = 180,
     .unit = "degrees",
     .flags = MANE_PARAM_ABOVE_MIN},
    {.name = "interpolation",
     .kind = MANE_ENUM,
     .default_json = "\"smooth\"",
     .help = "Whether new points lie on a spline through the old ones, or on the segments between "
             "them.",
     .choices = "smooth|linear"},
};

static const mane_operator detail_operator = {
    MANE_OPERATOR_SIZES,
    .name = "detail",
    .help = "Resamples strands at even steps of length, keeping both ends and interpolating point "
            "attributes. Point counts are chosen at the rest frame.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &detail_operator);
}

MANE_PLUGIN(register_all);
