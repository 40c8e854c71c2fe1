/* The `channel` operator paints an attribute. The pattern is computed once, at the rest frame, so
 * it sticks to the geometry. Each frame only scales it and combines it with the input's attribute,
 * and usually just shares the binding's array. */
#include "channel.h"

#include "strands/maps.h"
#include "strands/rest_pose.h"
#include "strands/strands.h"
#include "values/attributes.h"

#include <string.h>

enum { GRAIN = 65536 };
enum { REPLACE, MULTIPLY, ADD, MINIMUM, MAXIMUM };

static const char *const ELEMENTS[] = {NULL, "points", "strands", "faces", "corners"};

typedef struct finishing {
    const float *pattern; /* NULL for a constant */
    const mane_array *existing;
    size_t sharing; /* how many components of the result each number of the pattern serves */
    float value, low, high;
    int operation;
    bool integer;
    void *out;
} finishing;

/* ---- Where the attribute goes ---------------------------------------------------------------- */

static domain_kind choose_domain(mane_call *call, const sites *on) {
    const char *name = mane_param_text(call, "name");
    domain_kind asked = (domain_kind)mane_param_int(call, "domain");
    int source = mane_param_int(call, "source");
    if (asked == AUTO && mane_param_int(call, "operation") != REPLACE && source != ALONG) {
        asked = domain_holding(call, on->geometry, name);
    }
    if (asked == AUTO && on->on_mesh && (source == MATERIALS || source == FACE_SETS)) {
        asked = FACES;
    }
    bool per_strand = on->on_curves && source != ALONG && strcmp(name, "width") != 0;
    return asked != AUTO ? asked : per_strand ? CURVES : POINTS;
}

static bool check_name(mane_call *call) {
    static const char *const RESERVED[] = {"",   "P",          "id",     "velocity",
                                           "uv", "root_frame", "root_uv"};
    const char *name = mane_param_text(call, "name");
    for (size_t i = 0; i < MANE_COUNT(RESERVED); i++) {
        if (strcmp(name, RESERVED[i]) == 0) {
            return mane_fail(call, "\"%s\" cannot be an attribute's name; choose another", name);
        }
    }
    return true;
}

static bool find_sites(mane_call *call, sites *on) {
    const mane_value *geometry = mane_input(call, "geometry");
    *on = (sites){.geometry = geometry,
                  .on_mesh = value_is(call, geometry, MANE_MESH),
                  .on_curves = value_is(call, geometry, MANE_CURVES)};
    on->domain = choose_domain(call, on);
    if (on->domain != POINTS && !(on->domain == CURVES ? on->on_curves : on->on_mesh)) {
        return mane_fail(call, "the type %s has no domain \"%s\"; use \"auto\"",
                         mane_type_of(call, geometry), domain_name(on->domain));
    }
    on->count = domain_count(call, geometry, domain_name(on->domain));
    return check_name(call);
}

/* ---- Stages ---------------------------------------------------------------------------------- */

static bool declare(mane_call *call) {
    return mane_param_int(call, "source") != TEXTURE || declare_texture(call);
}

static bool paint_texture(mane_call *call, const sites *on, float *out) {
    texture_component component = (texture_component)mane_param_int(call, "component");
    const float *values = sample_texture(call, on->geometry, component);
    return values && give_to_sites(call, on, source_domain(on, CORNERS), values,
                                   component == COLOR ? 3 : 1, out);
}

static bool paint(mane_call *call, int source, const sites *on, float *out) {
    switch (source) {
    case TEXTURE:
        return paint_texture(call, on, out);
    case JOINTS:
    case MATERIALS:
    case FACE_SETS:
        return paint_named(call, on, out);
    case SURFACE_DISTANCE:
        return paint_surface_distance(call, on, out);
    default:
        return paint_pattern(call, on, out);
    }
}

static bool is_identity(mane_ramp ramp) {
    return ramp.count == 2 && ramp.points[0][0] == 0 && ramp.points[0][1] == 0 &&
           ramp.points[1][0] == 1 && ramp.points[1][1] == 1;
}

static bool bind(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    int source = mane_param_int(call, "source");
    sites on;
    if (!find_sites(call, &on)) {
        return false;
    }
    if (source == CONSTANT) {
        return mane_keep(call, binding);
    }
    /* A target is in the shot's pose. */
    bool by_place = source == NOISE || source == GRADIENT ||
                    (source == DISTANCE && !mane_input(call, "target"));
    if (by_place && !(on.geometry = mane_settle(call, in_rest_pose(call, on.geometry)))) {
        return false;
    }
    uint32_t components = source == TEXTURE && mane_param_int(call, "component") == COLOR ? 3 : 1;
    float *pattern = mane_add(call, binding, MANE_WHOLE, "pattern", MANE_F32, components, on.count);
    if (!pattern || !paint(call, source, &on, pattern)) {
        return false;
    }
    mane_ramp remap = mane_param_ramp(call, "remap");
    bool keeps_range = source == TEXTURE && is_identity(remap); /* floats go beyond 0 and 1 */
    for (size_t i = 0; !keeps_range && i < on.count * components; i++) {
        pattern[i] = mane_ramp_at(remap, pattern[i]);
    }
    return mane_keep(call, binding);
}

static float combine(int operation, float existing, float painted) {
    switch (operation) {
    case MULTIPLY:
        return existing * painted;
    case ADD:
        return existing + painted;
    case MINIMUM:
        return min_float(existing, painted);
    default:
        return max_float(existing, painted);
    }
}

static void finish_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const finishing job = *(const finishing *)user;
    for (size_t i = begin; i < end; i++) {
        float value =
            job.value *
            (job.pattern ? lerp_float(job.low, job.high, job.pattern[i / job.sharing]) : 1);
        if (job.existing) {
            value = combine(job.operation, (float)array_number(job.existing, i), value);
        }
        if (job.integer) {
            ((int32_t *)job.out)[i] = (int32_t)floorf(clamp_float(value, -2e9f, 2e9f) + 0.5f);
        } else {
            ((float *)job.out)[i] = value;
        }
    }
}

/* A strand's one colour becomes that of each of its points. */
static const mane_array *existing_on_sites(mane_call *call, const sites *on, const char *name) {
    const mane_array *own = mane_get(call, on->geometry, domain_name(on->domain), name);
    const mane_array *per_strand = mane_get(call, on->geometry, MANE_CURVE, name);
    if (own || !per_strand || per_strand->scalar != MANE_F32 || !on->on_curves) {
        return own;
    }
    mane_value *spread = mane_create(call, MANE_RECORD);
    float *values =
        mane_add(call, spread, MANE_WHOLE, name, MANE_F32, per_strand->components, on->count);
    return values &&
                   give_to_sites(call, on, CURVES, per_strand->data, per_strand->components, values)
               ? mane_get(call, spread, MANE_WHOLE, name)
               : NULL;
}

/* A pattern of one number applies to each component of a colour. */
static bool find_existing(mane_call *call, const sites *on, uint32_t components, finishing *job) {
    const char *name = mane_param_text(call, "name");
    job->existing = existing_on_sites(call, on, name);
    if (!job->existing && domain_holding(call, on->geometry, name) == AUTO) {
        return fail_missing_channel(call, on->geometry, "name");
    }
    if (job->existing && components == 1) {
        job->sharing = job->existing->components;
        return true;
    }
    return (job->existing && job->existing->components == components) ||
           mane_fail(call,
                     "to %s, the input's \"%s\" must be a %s attribute of %u components, as the "
                     "pattern is",
                     mane_param_text(call, "operation"), name, domain_name(on->domain), components);
}

static bool write_channel(mane_call *call, const sites *on, const mane_array *pattern,
                          mane_value *out) {
    const char *name = mane_param_text(call, "name");
    uint32_t components = pattern ? pattern->components : 1;
    finishing job = {.pattern = pattern ? pattern->data : NULL,
                     .sharing = 1,
                     .value = param_float(call, "value"),
                     .low = param_float(call, "low"),
                     .high = param_float(call, "high"),
                     .operation = mane_param_int(call, "operation"),
                     .integer = mane_param_bool(call, "integer") || strcmp(name, "part") == 0};
    if (job.operation != REPLACE && !find_existing(call, on, components, &job)) {
        return false;
    }
    if (pattern && !job.existing && !job.integer && job.value == 1 && job.low == 0 &&
        job.high == 1) {
        return mane_share(call, out, domain_name(on->domain), name, pattern);
    }
    components *= (uint32_t)job.sharing;
    job.out = mane_add(call, out, domain_name(on->domain), name, job.integer ? MANE_I32 : MANE_F32,
                       components, on->count);
    return job.out && mane_parallel_for(call, on->count * components, GRAIN, finish_range, &job);
}

static bool evaluate(mane_call *call) {
    const mane_array *pattern = mane_get(call, mane_binding(call), MANE_WHOLE, "pattern");
    sites on;
    if (!find_sites(call, &on)) {
        return false;
    }
    if (pattern &&
        !check_bound_count(call, "geometry", ELEMENTS[on.domain], on.count, pattern->count)) {
        return false;
    }
    /* An attribute of the same name on another domain would hide this one. */
    mane_value *out = mane_copy(call, on.geometry);
    for (domain_kind d = POINTS; d <= CORNERS; d++) {
        if (!mane_share(call, out, domain_name(d), mane_param_text(call, "name"), NULL)) {
            return false;
        }
    }
    return write_channel(call, &on, pattern, out) && mane_output(call, "geometry", out);
}

/* ---- Description ----------------------------------------------------------------------------- */

static const mane_port INPUTS[] = {
    {.name = "geometry", .type = "mesh|roots|curves", .help = "What to paint."},
    {.name = "target",
     .type = MANE_MESH,
     .flags = MANE_PORT_OPTIONAL,
     .stages = MANE_STAGE_BIND,
     .help = "The surface that `distance` measures from, in place of `center`."},
};

static const mane_port OUTPUTS[] = {
    {.name = "geometry", .passes = "geometry", .help = "The input with the attribute."},
};

static const mane_param PARAMS[] = {
    {.name = "name",
     .kind = MANE_STRING,
     .flags = MANE_PARAM_REQUIRED,
     .help = "The attribute to write."},
    {.name = "source",
     .kind = MANE_ENUM,
     .default_json = "\"constant\"",
     .choices = "constant|random|noise|gradient|distance|texture|along|joints|materials|face_sets|"
                "surface_distance",
     .help = "The pattern, which runs from 0 to 1 and is fixed at the rest frame. `along` runs "
             "from each strand's root to its tip. `joints`, `materials` and `face_sets` need a "
             "mesh that was "
             "read with them."},
    {.name = "domain",
     .kind = MANE_ENUM,
     .default_json = "\"auto\"",
     .choices = "auto|point|curve|face|corner",
     .help = "The elements that get a value. `auto` is `curve` for curves, and `point` for "
             "anything else but the `materials` and `face_sets` of a mesh, which are by `face`."},
    {.name = "value",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .stages = MANE_STAGE_EVALUATE,
     .help = "The value of a `constant`, and a multiplier for any other source. Animate it to fade "
             "a map in or out."},
    {.name = "low",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .stages = MANE_STAGE_EVALUATE,
     .help = "The result where the pattern is 0."},
    {.name = "high",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .stages = MANE_STAGE_EVALUATE,
     .help = "The result where the pattern is 1."},
    {.name = "remap",
     .kind = MANE_RAMP,
     .default_json = "[[0, 0], [1, 1]]",
     .stages = MANE_STAGE_BIND,
     .help = "Reshapes the pattern before `low` and `high` apply."},
    {.name = "operation",
     .kind = MANE_ENUM,
     .default_json = "\"replace\"",
     .choices = "replace|multiply|add|minimum|maximum",
     .help = "How the result combines with the input's attribute of that name. One number applies "
             "to each component of a colour."},
    {.name = "integer",
     .kind = MANE_BOOL,
     .default_json = "false",
     .flags = MANE_PARAM_CONSTANT,
     .stages = MANE_STAGE_EVALUATE,
     .help = "Rounds to integers, which are never interpolated. An attribute named `part` is "
             "always rounded."},
    {.name = "seed",
     .kind = MANE_INT,
     .default_json = "0",
     .group = "Random and noise",
     .stages = MANE_STAGE_BIND,
     .help = "Picks another pattern."},
    {.name = "noise_scale",
     .kind = MANE_FLOAT,
     .default_json = "5",
     .group = "Random and noise",
     .min = 0,
     .max = 1e9,
     .unit = "cm",
     .cm_power = 1,
     .flags = MANE_PARAM_ABOVE_MIN,
     .stages = MANE_STAGE_BIND,
     .help = "The size of the noise's patches."},
    {.name = "octaves",
     .kind = MANE_INT,
     .default_json = "1",
     .group = "Random and noise",
     .min = 1,
     .max = 12,
     .stages = MANE_STAGE_BIND,
     .help = "Layers of fractal noise, each with twice the frequency and half the amplitude of the "
             "last."},
    {.name = "start",
     .kind = MANE_VEC3,
     .flags = MANE_PARAM_PLACE,
     .group = "Gradient",
     .stages = MANE_STAGE_BIND,
     .help = "Where the gradient is 0. Default: the bottom of the geometry."},
    {.name = "end",
     .kind = MANE_VEC3,
     .flags = MANE_PARAM_PLACE,
     .group = "Gradient",
     .stages = MANE_STAGE_BIND,
     .help = "Where the gradient is 1. Default: the top of the geometry."},
    {.name = "center",
     .kind = MANE_VEC3,
     .default_json = "[0, 0, 0]",
     .group = "Distance",
     .unit = "cm",
     .cm_power = 1,
     .stages = MANE_STAGE_BIND,
     .help = "Where the distance is 0."},
    {.name = "radius",
     .kind = MANE_FLOAT,
     .default_json = "10",
     .group = "Distance",
     .min = 0,
     .max = 1e15,
     .unit = "cm",
     .cm_power = 1,
     .flags = MANE_PARAM_ABOVE_MIN,
     .stages = MANE_STAGE_BIND,
     .help = "The distance at which the pattern reaches 1."},
    {.name = "from_channel",
     .kind = MANE_CHANNEL,
     .group = "Distance",
     .stages = MANE_STAGE_BIND,
     .help =
         "An attribute of the mesh. `surface_distance` is 0 where it is 0.5 or more, in place of "
         "`center`."},
    {.name = "names",
     .kind = MANE_STRING,
     .group = "Joints, materials and face sets",
     .stages = MANE_STAGE_BIND,
     .help = "Names with commas between them. `*` and `?` are wildcards."},
    {.name = "path",
     .kind = MANE_PATH,
     .group = "Texture",
     .stages = MANE_STAGE_BIND,
     .help = "A PNG, JPEG, TIFF or EXR file. `<UDIM>` stands for the tile's number; without it the "
             "texture "
             "repeats. Unset: the base colour of the mesh's own materials."},
    {.name = "color_space",
     .kind = MANE_ENUM,
     .default_json = "\"linear\"",
     .group = "Texture",
     .choices = COLOR_SPACE_CHOICES,
     .stages = MANE_STAGE_BIND,
     .help = "How the file's values are encoded. `linear` takes them as they are, and the others "
             "convert colours to linear Rec. 709. `auto` takes integers as sRGB, and floats as "
             "linear or as the ACEScg that an EXR states."},
    {.name = "component",
     .kind = MANE_ENUM,
     .default_json = "\"luminance\"",
     .group = "Texture",
     .choices = "luminance|red|green|blue|alpha|color",
     .stages = MANE_STAGE_BIND,
     .help = "What to read. `color` writes three numbers."},
};

static const mane_operator CHANNEL = {
    MANE_OPERATOR_SIZES,
    .name = "channel",
    .help = "Makes an attribute on a mesh, roots or curves, for other operators to use as a map.",
    MANE_INPUTS(INPUTS),
    MANE_OUTPUTS(OUTPUTS),
    MANE_PARAMS(PARAMS),
    .declare = declare,
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &CHANNEL);
}

MANE_PLUGIN(register_all);
