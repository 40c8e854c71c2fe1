/* Grows a straight strand from each root. The binding holds the offsets and widths, so that a frame
 * writes nothing but points. */
#include "grow.h"

#include "simd/finite.h"
#include "strands/bound_amounts.h"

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

static bool add_widths(mane_call *call, mane_value *out, size_t strands, size_t points_each) {
    mapped_param width;
    if (!read_amount(call, mane_input(call, "roots"), "width", &width)) {
        return false;
    }
    size_t count = strands * points_each;
    if (!mane_param_map(call, "width")) {
        bool added = mane_add_repeated(call, out, MANE_POINT, "width",
                                       &(mane_array){&width.value, 1, 1, MANE_F32}, count);
        vouch_finite(call, out, MANE_POINT, "width", !added || !isfinite(width.value));
        return added;
    }
    float *widths = add_floats(call, out, MANE_POINT, "width", count);
    for (size_t strand = 0; widths && strand < strands; strand++) {
        for (size_t i = 0; i < points_each; i++) {
            float u = (float)i / (float)(points_each - 1);
            widths[strand * points_each + i] = max_float(mapped_at(&width, 0, strand, u), 0);
        }
    }
    return widths != NULL;
}

static bool bind(mane_call *call) {
    size_t strands = array_count(call, mane_input(call, "roots"), MANE_POINT, "P");
    size_t points_each = (size_t)mane_param_int(call, "point_count");
    mane_value *binding = mane_create(call, MANE_RECORD);
    return add_offsets(call, binding, strands, points_each) &&
           add_widths(call, binding, strands, points_each) &&
           remember_amount(call, binding, mane_input(call, "roots"), "width", "") &&
           mane_keep(call, binding);
}

/* Reuses the binding's arrays, unless the number of roots or an animated width has changed. */
static bool add_layout(mane_call *call, mane_value *hair, size_t strands, size_t points_each) {
    const mane_array *offsets = mane_get(call, mane_binding(call), MANE_WHOLE, "offsets");
    const mane_array *widths = mane_get(call, mane_binding(call), MANE_POINT, "width");
    bool same_count = offsets->count == strands + 1;
    bool same_width =
        same_count && amount_is_as_bound(call, mane_input(call, "roots"), "width", "");
    return (same_count ? mane_share(call, hair, MANE_WHOLE, "offsets", offsets)
                       : add_offsets(call, hair, strands, points_each)) &&
           (same_width ? mane_share(call, hair, MANE_POINT, "width", widths)
                       : add_widths(call, hair, strands, points_each));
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

static bool evaluate(mane_call *call) {
    const mane_value *roots = mane_input(call, "roots");
    size_t strands = array_count(call, roots, MANE_POINT, "P");
    growing job = {.roots = array_data(call, roots, MANE_POINT, "P"),
                   .frames = array_data(call, roots, MANE_POINT, "root_frame"),
                   .ids = array_data(call, roots, MANE_POINT, "id"),
                   .up = scene_up(call->scene),
                   .seed = mane_param_int(call, "seed")};
    if (!read_strand_amount(call, roots, "length", &job.length) ||
        !read_per_strand(call, roots, "length_random", &job.length_random)) {
        return false;
    }
    mane_kernel kernel = {sizeof kernel, PICK_KERNEL(call, grow_strands), &job,
                          .job_size = sizeof job};
    mane_value *hair = mane_create(call, MANE_CURVES);
    return inherit(call, hair, roots) &&
           add_layout(call, hair, strands, (size_t)mane_param_int(call, "point_count")) &&
           mane_add_tiled(call, hair, NULL, &kernel) && mane_output(call, "hair", hair);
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
     .flags = MANE_PARAM_MAPPED,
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
     .flags = MANE_PARAM_MAPPED,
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
     .help = "The diameter of each strand.",
     .flags = POINT_AMOUNT},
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
