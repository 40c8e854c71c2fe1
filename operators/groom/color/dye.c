/* Computes the colours, which are linear. */
#include "dye.h"

#include "images/image.h"
#include "images/texture.h"
#include "math/portable_math.h"
#include "math/random.h"
#include "strands/strand_amounts.h"
#include "strands/strands.h"

#include <string.h>

enum { STREAM_STRAND = 0xc0100, STREAM_CLUMP, STREAM_GREY };

static const vec3 GREY_HAIR = {0.62f, 0.6f, 0.57f};

typedef struct dyeing {
    curves_view hair;
    dye_source source;
    vec3 color, tip_color;
    bool has_tip_color, per_point;
    const vec3 *texels;
    const mane_array *earlier; /* the input's colours, or NULL */
    bool earlier_per_point;
    mapped_param melanin, tip_amount, brightness, amount;
    per_strand redness, variation, clump_variation, grey_share;
    const int32_t *clump_id;
    int32_t seed;
    vec3 *out;
} dyeing;

/* How a strand differs from the others. */
typedef struct traits {
    float pigment; /* multiplies the absorption */
    bool grey;
} traits;

static vec3 param_color(mane_call *call, const char *name) {
    const double *srgb = mane_param_vec3(call, name);
    return (vec3){srgb_to_linear(srgb[0]), srgb_to_linear(srgb[1]), srgb_to_linear(srgb[2])};
}

/* The two pigments' absorption is from d'Eon et al. 2011, and the colour that a mass of such fibres
 * has is from Chiang et al. 2016, at a roughness of 0.3. */
static vec3 melanin_color(float melanin, float redness) {
    static const double eumelanin[] = {0.419, 0.697, 1.37};
    static const double pheomelanin[] = {0.187, 0.4, 1.05};
    double quantity = -portable_log(1 - clamp_float(melanin, 0, 0.9999f));
    double color[3];
    for (int c = 0; c < 3; c++) {
        double absorption = quantity * (eumelanin[c] + (pheomelanin[c] - eumelanin[c]) *
                                                           clamp_float(redness, 0, 1));
        color[c] = portable_exp(-5.889 * sqrt(fmax(absorption, 0)));
    }
    return vec3_from_doubles(color);
}

static traits traits_of(const dyeing *job, size_t strand) {
    int32_t id = curve_id(&job->hair, strand);
    float shift =
        per_strand_at(job->variation, strand) * (2 * random_unit(job->seed, id, STREAM_STRAND) - 1);
    if (job->clump_id && job->clump_id[strand] >= 0) {
        shift += per_strand_at(job->clump_variation, strand) *
                 (2 * random_unit(job->seed, job->clump_id[strand], STREAM_CLUMP) - 1);
    }
    return (traits){shift == 0 ? 1 : (float)portable_exp(0.5 * clamp_float(shift, -8, 8)),
                    random_unit(job->seed, id, STREAM_GREY) <
                        per_strand_at(job->grey_share, strand)};
}

/* More pigment is darker and also richer, as it is in real hair. */
static vec3 with_traits(vec3 color, traits own) {
    if (own.grey || own.pigment == 1) {
        return own.grey ? GREY_HAIR : color;
    }
    return (vec3){(float)portable_pow(max_float(color.x, 0), own.pigment),
                  (float)portable_pow(max_float(color.y, 0), own.pigment),
                  (float)portable_pow(max_float(color.z, 0), own.pigment)};
}

static vec3 earlier_color(const dyeing *job, size_t strand, size_t point) {
    return ((const vec3 *)job->earlier->data)[job->earlier_per_point ? point : strand];
}

static vec3 source_color(const dyeing *job, size_t strand, size_t point, float u) {
    switch (job->source) {
    case MELANIN:
        return melanin_color(mapped_at(&job->melanin, strand, point, u),
                             per_strand_at(job->redness, strand));
    case TEXTURE:
        return job->texels[strand];
    case INPUT:
        return earlier_color(job, strand, point);
    default:
        return job->color;
    }
}

static bool varies_along(const mapped_param *param) {
    return param->ramp_varies || param->channel.per_point;
}

static void dye_strand(const dyeing *job, size_t strand) {
    traits own = traits_of(job, strand);
    bool source_varies = job->source == MELANIN ? varies_along(&job->melanin)
                                                : job->source == INPUT && job->earlier_per_point;
    size_t count = job->per_point ? curve_point_count(&job->hair, strand) : 1;
    float length = job->per_point ? strand_length(&job->hair, strand) : 0;
    vec3 tip = job->has_tip_color ? with_traits(job->tip_color, own) : GREY_HAIR;
    vec3 base = {0, 0, 0};
    float along = 0;
    for (size_t i = 0, point = (size_t)job->hair.offsets[strand]; i < count; i++, point++) {
        along += i > 0 ? vec3_distance(job->hair.P[point - 1], job->hair.P[point]) : 0;
        float u = length > 0 ? along / length : 0;
        base =
            i == 0 || source_varies ? with_traits(source_color(job, strand, point, u), own) : base;
        vec3 color =
            job->has_tip_color
                ? vec3_lerp(base, tip,
                            clamp_float(mapped_at(&job->tip_amount, strand, point, u), 0, 1))
                : base;
        color = vec3_scale(color, max_float(mapped_at(&job->brightness, strand, point, u), 0));
        float amount = clamp_float(mapped_at(&job->amount, strand, point, u), 0, 1);
        if (amount < 1) {
            color = vec3_lerp(job->earlier ? earlier_color(job, strand, point) : GREY_HAIR, color,
                              amount);
        }
        job->out[job->per_point ? point : strand] = color;
    }
}

static void dye_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    for (size_t strand = begin; strand < end; strand++) {
        dye_strand(user, strand);
    }
}

static bool read_maps(mane_call *call, const mane_value *hair, dyeing *job) {
    return read_amount(call, hair, "melanin", &job->melanin) &&
           read_amount(call, hair, "tip_amount", &job->tip_amount) &&
           multiply_ramp(call, mane_param_ramp(call, "tip_amount_curve"), &job->tip_amount) &&
           read_amount(call, hair, "brightness", &job->brightness) &&
           read_amount(call, hair, "amount", &job->amount) &&
           read_per_strand(call, hair, "redness", &job->redness) &&
           read_per_strand(call, hair, "variation", &job->variation) &&
           read_per_strand(call, hair, "clump_variation", &job->clump_variation) &&
           read_per_strand(call, hair, "grey_share", &job->grey_share);
}

static bool find_earlier(mane_call *call, const mane_value *hair, dyeing *job) {
    const mane_array *per_point = mane_get(call, hair, MANE_POINT, "color");
    bool is_covered = job->amount.value == 1 && job->amount.ramp.points[0][1] >= 1 &&
                      !varies_along(&job->amount) && !job->amount.channel.per_curve;
    if (is_covered && job->source != INPUT) {
        return true;
    }
    job->earlier = per_point ? per_point : mane_get(call, hair, MANE_CURVE, "color");
    job->earlier_per_point = per_point != NULL;
    if (!job->earlier) {
        return job->source != INPUT ||
               mane_fail(call,
                         "the source \"input\" needs hair that has a `color`; choose another");
    }
    return (job->earlier->scalar == MANE_F32 && job->earlier->components == 3) ||
           mane_fail(call, "the input's `color` must be three floats to be blended with");
}

static void find_clumps(mane_call *call, const mane_value *hair, dyeing *job) {
    const mane_array *ids = mane_get(call, hair, MANE_CURVE, "clump_id");
    job->clump_id = ids && ids->scalar == MANE_I32 && ids->components == 1 ? ids->data : NULL;
    if (!job->clump_id && job->clump_variation.value > 0) {
        mane_report(
            call, MANE_WARNING,
            "the hair has no `clump_id` for `clump_variation`; put this node after `clumping`");
    }
}

bool dye_hair(mane_call *call, mane_value *binding) {
    const mane_value *hair = mane_input(call, "hair");
    dyeing job = {.source = (dye_source)mane_param_int(call, "source"),
                  .color = param_color(call, "color"),
                  .has_tip_color = mane_param_is_set(call, "tip_color"),
                  .tip_color = param_color(call, "tip_color"),
                  .seed = mane_param_int(call, "seed")};
    if (!read_maps(call, hair, &job) || !find_earlier(call, hair, &job) ||
        (job.source == TEXTURE &&
         !(job.texels = (const vec3 *)sample_texture(call, hair, COLOR)))) {
        return false;
    }
    find_clumps(call, hair, &job);
    job.per_point = job.earlier_per_point || varies_along(&job.brightness) ||
                    varies_along(&job.amount) ||
                    (job.has_tip_color && varies_along(&job.tip_amount)) ||
                    (job.source == MELANIN && varies_along(&job.melanin));
    if (job.per_point && !(hair = mane_settle(call, hair))) {
        return false;
    }
    job.hair = view_curves(call, hair);
    job.out = job.per_point ? add_vec3s(call, binding, MANE_POINT, "color", job.hair.point_count)
                            : add_vec3s(call, binding, MANE_CURVE, "color", job.hair.curve_count);
    return job.out &&
           mane_parallel_for(call, job.hair.curve_count, STRANDS_PER_TASK, dye_range, &job);
}
