#include "paint.h"

static const mane_port inputs[] = {
    {.name = "geometry",
     .type = "mesh|roots|curves",
     .help = "The mesh to paint, or roots or strands whose skin is painted."},
};

static const mane_port outputs[] = {
    {.name = "geometry",
     .passes = "geometry",
     .help = "With the attribute. Roots that are scattered on the mesh get the value just where "
             "they lie, however coarse it is."},
};

static const mane_param params[] = {
    {.name = "name",
     .kind = MANE_STRING,
     .default_json = "\"mask\"",
     .help = "The attribute. One that is there already is painted over."},
    {.name = "kind",
     .kind = MANE_ENUM,
     .default_json = "\"amount\"",
     .choices = "amount|color|region",
     .flags = MANE_PARAM_CONSTANT,
     .help = "A number, a linear colour, or a whole number that is never blended, such as a part."},
    {.name = "base",
     .kind = MANE_VEC3,
     .default_json = "0",
     .flags = MANE_PARAM_UNIFORM,
     .help = "The value under the paint, where the input lacks the attribute. Only a colour has "
             "three numbers."},
    {.name = "strength",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .min = 0,
     .max = 1,
     .help = "How much the paint covers what is under it. A region shows from 0.5 up."},
    {.name = "resolution",
     .kind = MANE_FLOAT,
     .default_json = "0.2",
     .min = 0,
     .max = 1e9,
     .unit = "cm",
     .cm_power = 1,
     .flags = MANE_PARAM_ABOVE_MIN | MANE_PARAM_CONSTANT,
     .help = "The finest detail of the strokes from now on."},
    STORE_PARAMS(".paint"),
};

const mane_operator paint_operator = {
    MANE_OPERATOR_SIZES,
    .name = "paint",
    .help = "Holds a map that is painted by hand, with the viewer's brushes. It has its own "
            "resolution, and needs no UVs.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .declare = declare_store,
    .bind = bind_paint,
    .evaluate = evaluate_paint,
    .edit = edit_paint,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};
