/* Grows a straight strand from each root. The binding holds the offsets and widths, so that a frame
 * writes nothing but points. */
#include "math/random.h"
#include "simd/finite.h"
#include "simd/lanes_transpose.h"
#include "strands/maps.h"

#include <string.h>

enum { GRAIN = 1024, FILL_GRAIN = 65536, STREAM_LENGTH = 0x67726f };

typedef struct growing {
    const vec3 *roots;
    const quat *frames; /* or NULL */
    const int32_t *ids;
    const float *length_map; /* or NULL */
    vec3 up;
    float length, length_random;
    int32_t seed;
    size_t points_each;
    vec3 *P;
    atomic_bool *overflowed;
} growing;

typedef struct filling {
    float value;
    float *out;
} filling;

static void fill_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const filling job = *(const filling *)user;
    for (size_t i = begin; i < end; i++) {
        job.out[i] = job.value;
    }
}

static bool add_offsets(mane_call *call, mane_value *out, size_t strands, size_t points_each) {
    if (strands * points_each > MANE_MAX_ELEMENTS) {
        return mane_fail(call,
                         "%zu strands of %zu points are more than the limit of %d points; lower "
                         "point_count or the density",
                         strands, points_each, MANE_MAX_ELEMENTS);
    }
    int32_t *offsets = add_ints(call, out, MANE_WHOLE, "offsets", strands + 1);
    for (size_t s = 0; offsets && s <= strands; s++) {
        offsets[s] = (int32_t)(s * points_each);
    }
    return offsets != NULL;
}

static bool add_widths(mane_call *call, mane_value *out, size_t count) {
    filling job = {param_float(call, "width"), add_floats(call, out, MANE_POINT, "width", count)};
    return job.out && mane_parallel_for(call, count, FILL_GRAIN, fill_range, &job);
}

static bool bind(mane_call *call) {
    size_t strands = array_count(call, mane_input(call, "roots"), MANE_POINT, "P");
    size_t points_each = (size_t)mane_param_int(call, "point_count");
    mane_value *binding = mane_create(call, MANE_RECORD);
    return add_offsets(call, binding, strands, points_each) &&
           add_widths(call, binding, strands * points_each) && mane_keep(call, binding);
}

/* Reuses the binding's arrays, unless the number of roots or an animated width has changed. */
static bool add_layout(mane_call *call, mane_value *hair, size_t strands, size_t points_each) {
    const mane_array *offsets = mane_get(call, mane_binding(call), MANE_WHOLE, "offsets");
    const mane_array *widths = mane_get(call, mane_binding(call), MANE_POINT, "width");
    bool same_count = offsets->count == strands + 1;
    bool same_width =
        same_count && strands > 0 && *(const float *)widths->data == param_float(call, "width");
    return (same_count ? mane_share(call, hair, MANE_WHOLE, "offsets", offsets)
                       : add_offsets(call, hair, strands, points_each)) &&
           (same_width ? mane_share(call, hair, MANE_POINT, "width", widths)
                       : add_widths(call, hair, strands * points_each));
}

/* The roots' point attributes become the strands' curve attributes. */
static bool inherit(mane_call *call, mane_value *hair, const mane_value *roots) {
    const mane_attribute *attribute = NULL;
    for (size_t i = 0; (attribute = mane_attribute_at(call, roots, i)); i++) {
        bool per_root = strcmp(attribute->domain, MANE_POINT) == 0;
        if (!(per_root && strcmp(attribute->name, "P") == 0) &&
            !mane_share(call, hair, per_root ? MANE_CURVE : attribute->domain, attribute->name,
                        attribute->array)) {
            return false;
        }
    }
    return mane_refer(call, hair, "mesh", mane_referred(call, roots, "mesh"));
}

static float strand_length(const growing *job, size_t strand) {
    float length = job->length;
    if (job->length_map) {
        length *= max_float(job->length_map[strand], 0);
    }
    if (job->length_random > 0) {
        length *= 1 - job->length_random * random_unit(job->seed, job->ids[strand], STREAM_LENGTH);
    }
    return length;
}

/* Returns the tip. */
static inline quad write_strand(vec3 *out, quad root, quad step, size_t count) {
    quad steps = {0};
    for (size_t i = 0; i + 1 < count; i++) {
        quad_store(&out[i], root + step * steps);
        steps += 1;
    }
    quad tip = root + step * steps;
    quad_store_vec3(&out[count - 1], tip);
    return tip;
}

static void grow_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const growing job = *(const growing *)user;
    float share = 1 / (float)(job.points_each - 1);
    quad tips = {0};
    for (size_t first = begin; first < end; first += LANES) {
        quad normals[LANES];
        vectors_to_quads(job.frames ? vquat_z_axis(load_quats(job.frames + first, end - first))
                                    : vvec3_all(job.up),
                         normals);
        for (size_t s = first; s < first + LANES && s < end; s++) {
            tips += write_strand(job.P + s * job.points_each, quad_load_vec3(&job.roots[s]),
                                 normals[s - first] * (strand_length(&job, s) * share),
                                 job.points_each);
        }
    }
    watch_quad(job.overflowed, tips);
}

/* A strand lies between its root and its tip, so only the tips are checked to be finite. */
static bool grow_points(mane_call *call, growing job, mane_value *hair, size_t strands) {
    atomic_bool overflowed = false;
    job.overflowed = &overflowed;
    job.P = add_vec3s(call, hair, MANE_POINT, "P", strands * job.points_each);
    if (!job.P || !mane_parallel_for(call, strands, GRAIN, grow_range, &job)) {
        return false;
    }
    vouch_finite(call, hair, MANE_POINT, "P", overflowed);
    return true;
}

static bool evaluate(mane_call *call) {
    const mane_value *roots = mane_input(call, "roots");
    size_t strands = array_count(call, roots, MANE_POINT, "P");
    channel length_map;
    if (!read_channel(call, roots, "length_channel", &length_map)) {
        return false;
    }
    growing job = {.roots = array_data(call, roots, MANE_POINT, "P"),
                   .frames = array_data(call, roots, MANE_POINT, "root_frame"),
                   .ids = array_data(call, roots, MANE_POINT, "id"),
                   .length_map = length_map.per_point,
                   .up = scene_up(call->scene),
                   .length = param_float(call, "length"),
                   .length_random = param_float(call, "length_random"),
                   .seed = mane_param_int(call, "seed"),
                   .points_each = (size_t)mane_param_int(call, "point_count")};
    mane_value *hair = mane_create(call, MANE_CURVES);
    return inherit(call, hair, roots) && add_layout(call, hair, strands, job.points_each) &&
           grow_points(call, job, hair, strands) && mane_output(call, "hair", hair);
}

static const mane_port INPUTS[] = {
    {.name = "roots", .type = MANE_ROOTS, .help = "Where the strands start."},
};

static const mane_port OUTPUTS[] = {
    {.name = "hair",
     .type = MANE_CURVES,
     .help = "A strand for each root, with the root's attributes and mesh."},
};

static const mane_param PARAMS[] = {
    {.name = "length",
     .kind = MANE_FLOAT,
     .default_json = "5",
     .min = 0,
     .max = 1e9,
     .unit = "cm",
     .cm_power = 1,
     .stages = MANE_STAGE_EVALUATE,
     .help = "The length of each strand."},
    {.name = "length_channel",
     .kind = MANE_CHANNEL,
     .stages = MANE_STAGE_EVALUATE,
     .help = "An attribute of the roots that multiplies `length`."},
    {.name = "length_random",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .min = 0,
     .max = 1,
     .stages = MANE_STAGE_EVALUATE,
     .help = "Scales each strand's length by a random factor between 1 and 1 minus this."},
    {.name = "point_count",
     .kind = MANE_INT,
     .default_json = "10",
     .min = 2,
     .max = 65536,
     .flags = MANE_PARAM_CONSTANT,
     .help = "Points on each strand, evenly spaced."},
    {.name = "width",
     .kind = MANE_FLOAT,
     .default_json = "0.01",
     .min = 0,
     .max = 1e9,
     .unit = "cm",
     .cm_power = 1,
     .help = "The diameter of each strand."},
    {.name = "seed",
     .kind = MANE_INT,
     .default_json = "0",
     .stages = MANE_STAGE_EVALUATE,
     .help = "Picks another set of random lengths."},
};

static const mane_operator GROW = {
    MANE_OPERATOR_SIZES,
    .name = "grow",
    .help = "Grows a straight strand from each root, along the skin's smooth normal.",
    MANE_INPUTS(INPUTS),
    MANE_OUTPUTS(OUTPUTS),
    MANE_PARAMS(PARAMS),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &GROW);
}

MANE_PLUGIN(register_all);
