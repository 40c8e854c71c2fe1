/* Colours hair. The colours are computed once, at the rest frame, and every frame shares them. */
#include "dye.h"

#include "images/texture.h"
#include "strands/strand_amounts.h"
#include "strands/strands.h"
#include "values/attributes.h"

static bool declare(mane_call *call) {
    return mane_param_int(call, "source") != TEXTURE || declare_texture(call);
}

static bool bind(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    return dye_hair(call, binding) && mane_keep(call, binding);
}

static bool evaluate(mane_call *call) {
    curves_view hair = view_curves(call, mane_input(call, "hair"));
    const mane_array *per_point = mane_get(call, mane_binding(call), MANE_POINT, "color");
    const mane_array *per_curve = mane_get(call, mane_binding(call), MANE_CURVE, "color");
    mane_value *out = mane_copy(call, hair.value);
    return (per_point
                ? check_bound_count(call, "hair", "points", hair.point_count, per_point->count)
                : check_bound_count(call, "hair", "strands", hair.curve_count, per_curve->count)) &&
           mane_share(call, out, MANE_POINT, "color", per_point) &&
           mane_share(call, out, MANE_CURVE, "color", per_curve) && mane_output(call, "hair", out);
}

static const mane_port inputs[] = {TILED_HAIR_INPUT("The strands.")};
static const mane_port outputs[] = {HAIR_OUTPUT(
    "The strands with a linear `color`: by point if it varies along them, else by curve.")};

#define SHARE(default_share)                                                                       \
    .kind = MANE_FLOAT, .default_json = (default_share), .min = 0, .max = 1,                       \
    .stages = MANE_STAGE_BIND
#define SRGB                                                                                       \
    .kind = MANE_VEC3, .min = 0, .max = 1, .flags = MANE_PARAM_UNIFORM, .stages = MANE_STAGE_BIND

static const mane_param params[] = {
    {.name = "source",
     .kind = MANE_ENUM,
     .default_json = "\"color\"",
     .choices = "color|melanin|texture|input",
     .stages = MANE_STAGE_BIND,
     .help = "What the colour starts from. `texture` is sampled at each root, and `input` is the "
             "`color` that the hair has."},
    {.name = "color", SRGB, .default_json = "[0.45, 0.27, 0.15]", .help = "The colour, in sRGB."},
    {.name = "amount",
     SHARE("1"),
     .help = "How far the result covers the input's `color`, or without one grey hair.",
     .flags = POINT_AMOUNT},
    {.name = "brightness",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .min = 0,
     .max = 100,
     .flags = POINT_AMOUNT,
     .stages = MANE_STAGE_BIND,
     .help = "Multiplies the linear colour."},
    {.name = "tip_color", SRGB, .group = "Tips", .help = "A second colour, in sRGB."},
    {.name = "tip_amount",
     SHARE("1"),
     .group = "Tips",
     .help = "How far `tip_color` replaces the first.",
     .flags = POINT_AMOUNT},
    {.name = "tip_amount_curve",
     .kind = MANE_RAMP,
     .default_json = "[[0, 0], [1, 1]]",
     .group = "Tips",
     .stages = MANE_STAGE_BIND,
     .help = "Multiplies `tip_amount` from root to tip."},
    {.name = "melanin",
     SHARE("0.3"),
     .group = "Melanin",
     .help = "The pigment: 0 is white, 0.05 blond, 0.3 brown and 0.8 black.",
     .flags = POINT_AMOUNT},
    {.name = "redness",
     SHARE("0.4"),
     .group = "Melanin",
     .help = "The fraction of the pigment that is red.",
     .flags = MANE_PARAM_MAPPED},
    {.name = "path",
     .kind = MANE_PATH,
     .group = "Texture",
     .stages = MANE_STAGE_BIND,
     .help = "A PNG, JPEG, TIFF or EXR file, with `<UDIM>` for a tile's number. Unset: the base "
             "colour of the skin's own materials."},
    {.name = "color_space",
     .kind = MANE_ENUM,
     .default_json = "\"auto\"",
     .choices = COLOR_SPACE_CHOICES,
     .group = "Texture",
     .stages = MANE_STAGE_BIND,
     .help = "How the file's values are encoded. `auto` takes integers as sRGB, and floats as "
             "linear or as the ACEScg that an EXR states."},
    {.name = "variation",
     SHARE("0"),
     .group = "Variation",
     .help = "How much strands differ in pigment.",
     .flags = MANE_PARAM_MAPPED},
    {.name = "clump_variation",
     SHARE("0"),
     .group = "Variation",
     .help = "How much clumps differ in pigment, by `clump_id`.",
     .flags = MANE_PARAM_MAPPED},
    {.name = "grey_share",
     SHARE("0"),
     .group = "Variation",
     .help = "The fraction of strands that have turned grey.",
     .flags = MANE_PARAM_MAPPED},
    {.name = "seed",
     .kind = MANE_INT,
     .default_json = "0",
     .group = "Variation",
     .stages = MANE_STAGE_BIND,
     .help = "Picks other random values."},
};

static const mane_operator color_operator = {
    MANE_OPERATOR_SIZES,
    .name = "color",
    .help = "Colours hair by a ramp, by melanin or from a texture, with variation by strand and "
            "clump. `preview` shows it with `own_color`.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .declare = declare,
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &color_operator);
}

MANE_PLUGIN(register_all);
