/* The `preview` sink: a shaded picture of hair and meshes for each frame. */
#include "legend.h"
#include "render.h"

#include <stdlib.h>
#include <strings.h>

enum { CURRENT_SAMPLE, REST_SAMPLE };

static const mane_port inputs[] = {
    {.name = "geometry",
     .type = MANE_CURVES "|" MANE_MESH "|" MANE_ROOTS,
     .help = "What to draw. Two-point curves with a curve `load`, such as a solver's bonds and "
             "contacts, show through the hair.",
     .flags = MANE_PORT_LIST},
};

static const mane_param params[] = {
    {.name = "path",
     .kind = MANE_PATH,
     .default_json = "\"preview.####.png\"",
     .help = "The PNG file; `####` stands for the frame. Without it, only the run's last frame is "
             "drawn.",
     .group = "Picture",
     .flags = MANE_PARAM_OUTPUT},
    {.name = "width",
     .kind = MANE_INT,
     .default_json = "960",
     .help = "The picture's width.",
     .group = "Picture",
     .min = 1,
     .max = 8192,
     .unit = "pixels"},
    {.name = "height",
     .kind = MANE_INT,
     .default_json = "720",
     .help = "The picture's height.",
     .group = "Picture",
     .min = 1,
     .max = 8192,
     .unit = "pixels"},
    {.name = "quality",
     .kind = MANE_ENUM,
     .default_json = "\"good\"",
     .help = "Takes 1, 4, 9 or 16 samples per pixel.",
     .group = "Picture",
     .choices = "draft|good|high|best"},
    {.name = "azimuth",
     .kind = MANE_FLOAT,
     .default_json = "30",
     .help = "Orbits the camera about the up axis. At 0 it is on the +Z side, or -Y when Z is up; "
             "at 90 on the +X side.",
     .group = "Camera",
     .unit = "degrees"},
    {.name = "elevation",
     .kind = MANE_FLOAT,
     .default_json = "10",
     .help = "Orbits the camera above its target.",
     .group = "Camera",
     .min = -90,
     .max = 90,
     .unit = "degrees"},
    {.name = "field_of_view",
     .kind = MANE_FLOAT,
     .default_json = "25",
     .help = "The angle from the top of the picture to its bottom, before `zoom`.",
     .group = "Camera",
     .min = 1,
     .max = 150,
     .unit = "degrees"},
    {.name = "zoom",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .help = "Magnifies the picture without moving the camera.",
     .group = "Camera",
     .min = 0.01,
     .max = 1000},
    {.name = "camera_position",
     .kind = MANE_VEC3,
     .flags = MANE_PARAM_PLACE,
     .help = "Where the camera is. Unset, it orbits at the distance that fits the subject.",
     .group = "Camera"},
    {.name = "camera_target",
     .kind = MANE_VEC3,
     .flags = MANE_PARAM_PLACE,
     .help = "What the camera looks at. Unset, the middle of the subject.",
     .group = "Camera"},
    {.name = "framing",
     .kind = MANE_ENUM,
     .default_json = "\"follow\"",
     .help = "`fixed` frames the subject at the rest frame and stays there; `follow` also tracks "
             "it when it travels; `each_frame` fits every frame anew.",
     .group = "Camera",
     .choices = "follow|fixed|each_frame"},
    {.name = "frame_meshes",
     .kind = MANE_BOOL,
     .default_json = "true",
     .help = "Whether meshes are part of the subject. Turn it off to frame hair on a large body or "
             "floor.",
     .group = "Camera"},
    {.name = "own_color",
     .kind = MANE_BOOL,
     .default_json = "false",
     .help = "Shows the `color` of hair that has one. A mesh shows its materials and their "
             "textures if it was read with them, or else its `color`. Cards are cut out."},
    {.name = "hair_color",
     .kind = MANE_VEC3,
     .default_json = "[0.45, 0.27, 0.15]",
     .help = "The hair's colour, in sRGB.",
     .group = "Hair",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_UNIFORM},
    {.name = "tip_color",
     .kind = MANE_VEC3,
     .help = "The colour that strands fade to at their tips. Unset, `hair_color`.",
     .group = "Hair",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_UNIFORM},
    {.name = "color_variation",
     .kind = MANE_FLOAT,
     .default_json = "0.6",
     .help = "How much strands differ in pigment.",
     .group = "Hair",
     .min = 0,
     .max = 1},
    {.name = "roughness",
     .kind = MANE_FLOAT,
     .default_json = "0.3",
     .help = "Widens the highlights: low for wet or silky hair, high for fur.",
     .group = "Hair",
     .min = 0,
     .max = 1},
    {.name = "shine",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .help = "The strength of the highlights.",
     .group = "Hair",
     .min = 0,
     .max = 10},
    {.name = "width_scale",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .help = "Multiplies the strands' widths, so that a thinned groom can look full.",
     .group = "Hair",
     .min = 0,
     .max = 10000,
     .flags = MANE_PARAM_ABOVE_MIN},
    {.name = "min_width",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "Draws no strand thinner than this. About 1 makes single guides easy to see.",
     .group = "Hair",
     .min = 0,
     .max = 100,
     .unit = "pixels"},
    {.name = "smooth",
     .kind = MANE_BOOL,
     .default_json = "true",
     .help = "Draws a smooth curve through each strand's points instead of straight segments.",
     .group = "Hair"},
    {.name = "show_base_mesh",
     .kind = MANE_BOOL,
     .default_json = "false",
     .help = "Also draws the skin of curves and roots.",
     .group = "Studio"},
    {.name = "mesh_color",
     .kind = MANE_VEC3,
     .default_json = "[0.66, 0.63, 0.6]",
     .help = "The colour of meshes, in sRGB.",
     .group = "Studio",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_UNIFORM},
    {.name = "backdrop",
     .kind = MANE_ENUM,
     .default_json = "\"studio\"",
     .help = "A softly lit wall, one flat colour, or an alpha channel.",
     .group = "Studio",
     .choices = "studio|flat|transparent"},
    {.name = "backdrop_color",
     .kind = MANE_VEC3,
     .default_json = "[0.36, 0.38, 0.42]",
     .help = "The backdrop's colour, in sRGB.",
     .group = "Studio",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_UNIFORM},
    {.name = "light_angle",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "Turns the lights about the subject. They move with the camera.",
     .group = "Studio",
     .unit = "degrees"},
    {.name = "exposure",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "Brightens the lights; each stop doubles them.",
     .group = "Studio",
     .min = -10,
     .max = 10,
     .unit = "stops"},
    {.name = "shadows",
     .kind = MANE_BOOL,
     .default_json = "true",
     .help = "Whether hair and meshes cast shadows.",
     .group = "Studio"},
    {.name = "color_by",
     .kind = MANE_CHANNEL,
     .help = "An attribute to show as colour, on every input that has it.",
     .group = "Inspection"},
    {.name = "color_mode",
     .kind = MANE_ENUM,
     .default_json = "\"auto\"",
     .help = "`ids` gives each value its own colour, `ramp` shows a number or a vector's length, "
             "`direction` a vector's direction, and `rgb` takes linear colours as they are. `auto` "
             "chooses by the attribute's type and name.",
     .group = "Inspection",
     .choices = "auto|ids|ramp|direction|rgb"},
    {.name = "color_min",
     .kind = MANE_FLOAT,
     .help = "The value at the blue end of the ramp. Unset, the frame's lowest.",
     .group = "Inspection"},
    {.name = "color_max",
     .kind = MANE_FLOAT,
     .help = "The value at the red end of the ramp. Unset, the frame's highest.",
     .group = "Inspection"},
    {.name = "legend",
     .kind = MANE_BOOL,
     .default_json = "true",
     .help = "Shows the ramp and its range in a corner, when one is in use.",
     .group = "Inspection"},
    {.name = "marker_size",
     .kind = MANE_FLOAT,
     .default_json = "4",
     .help = "The size of the dots for roots and for the ends of bonds and contacts.",
     .group = "Inspection",
     .min = 0.5,
     .max = 100,
     .unit = "pixels"},
};

/* A single file would be overwritten by each later frame. */
static bool is_drawn(mane_call *call) {
    size_t count = 0;
    const double *frames = mane_run_frames(call, &count);
    return mane_param_is_sequence(call, "path") || count == 0 ||
           mane_frame(call) == frames[count - 1];
}

static bool declare(mane_call *call) {
    double frames[] = {
        [CURRENT_SAMPLE] = mane_frame(call), [REST_SAMPLE] = call->scene->rest_frame};
    mane_need_input(call, "geometry", frames, camera_needs_rest(call) ? 2 : 1);
    return true;
}

/* What the frames of a run share. */
typedef struct shoot {
    subject rest; /* measured once */
    texture_store textures;
} shoot;

static bool begin(mane_call *call, void **sink) {
    const char *path = mane_param_text(call, "path");
    const char *extension = strrchr(path, '.');
    if (!extension || strcasecmp(extension, ".png") != 0) {
        return mane_fail(call, "path: previews are PNG files, so end \"%s\" in .png", path);
    }
    *sink = calloc(1, sizeof(shoot));
    return *sink || mane_fail(call, "out of memory");
}

static subject framed_subject(mane_call *call, subject *rest) {
    if (!camera_needs_rest(call)) {
        return measure_subject(call, CURRENT_SAMPLE);
    }
    if (!rest->found) {
        *rest = measure_subject(call, REST_SAMPLE);
    }
    return rest->found ? *rest : measure_subject(call, CURRENT_SAMPLE);
}

static bool frame(mane_call *call, void *sink) {
    if (!is_drawn(call)) {
        return true;
    }
    shoot *kept = sink;
    drop_unused_textures(&kept->textures);
    subject framed = framed_subject(call, &kept->rest);
    stage set;
    camera view;
    image picture;
    if (!set_stage(call, &kept->textures, &set) || !place_camera(call, &framed, &set, &view) ||
        !render(call, &set, &view, &picture)) {
        return false;
    }
    if (mane_param_bool(call, "legend") && set.legend.low <= set.legend.high) {
        draw_legend(&picture, set.legend);
    }
    return write_png(call, &picture, mane_param_text(call, "path"));
}

static bool end(mane_call *call, void *sink, bool complete) {
    (void)call;
    (void)complete;
    if (sink) {
        free_textures(&((shoot *)sink)->textures);
    }
    free(sink);
    return true;
}

static const mane_operator preview = {
    MANE_OPERATOR_SIZES,
    .name = "preview",
    .help = "Draws hair, meshes and roots into a shaded, shadowed, anti-aliased PNG picture.",
    MANE_INPUTS(inputs),
    MANE_PARAMS(params),
    .declare = declare,
    .begin = begin,
    .frame = frame,
    .end = end,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &preview);
}

MANE_PLUGIN(register_all);
