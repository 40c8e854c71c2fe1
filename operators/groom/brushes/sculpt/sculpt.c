#include "sculpt.h"

static const mane_port inputs[] = {
    {.name = "mesh", .type = MANE_MESH, .help = "The skin that strands grow on and stay out of."},
    {.name = "hair",
     .type = MANE_CURVES,
     .flags = MANE_PORT_OPTIONAL,
     .help = "Strands to edit, such as another `sculpt`'s."},
    {.name = "rest_mesh",
     .type = MANE_MESH,
     .flags = MANE_PORT_OPTIONAL,
     .help = "The pose of the skin that the strokes are kept in, so that every shot gets the same "
             "groom. Default: `mesh` at the rest frame."},
};

static const mane_port outputs[] = {
    HAIR_OUTPUT("The edited strands, then the planted ones. Curve `selected`, `frozen` and `part` "
                "are there once a brush has set them."),
};

static const mane_param params[] = {
    {.name = "strength",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .min = 0,
     .max = 1,
     .stages = MANE_STAGE_EVALUATE,
     .help = "How much of the shaping shows; planted strands stand upright without it. At 0, "
             "`hair` is handed on as it is."},
    {.name = "strength_channel",
     .kind = MANE_CHANNEL,
     .stages = MANE_STAGE_EVALUATE,
     .help = "An attribute whose value at the root multiplies `strength`."},
    {.name = "spread",
     .kind = MANE_BOOL,
     .default_json = "true",
     .stages = MANE_STAGE_BIND,
     .help = "Strands that are new since the strokes, as after a change of density, seed or mesh, "
             "are shaped like the one that grew nearest."},
    {.name = "point_count",
     .kind = MANE_INT,
     .default_json = "16",
     .min = 2,
     .max = 1024,
     .flags = MANE_PARAM_CONSTANT,
     .group = "Planted strands",
     .help = "Points on each."},
    {.name = "width",
     .kind = MANE_FLOAT,
     .default_json = "0.01",
     .min = 0,
     .max = 1e9,
     .unit = "cm",
     .cm_power = 1,
     .stages = MANE_STAGE_EVALUATE,
     .group = "Planted strands",
     .help = "Their diameter. Among strands of `hair`, they have the nearest one's."},
    STORE_PARAMS(".sculpt"),
};

const mane_operator sculpt_operator = {
    MANE_OPERATOR_SIZES,
    .name = "sculpt",
    .help = "Holds strands that are planted, combed and cut by hand, with the viewer's brushes.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .declare = declare_store,
    .bind = bind_sculpt,
    .evaluate = evaluate_sculpt,
    .edit = edit_sculpt,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};
