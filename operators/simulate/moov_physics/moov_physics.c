/* moov_physics: simulates hair as Cosserat rods. This file declares the operator; simulation.c
 * takes a step, and docs/simulation.md describes the method. */
#include "outputs.h"
#include "simulation.h"
#include "sub_frames.h"

#define SOLVER "Solver"
#define MATERIAL "Material"
#define HOLDING "Holding"
#define MESHES "Meshes"
#define HAIR_CONTACT "Hair contact"
#define COHESION "Cohesion"
#define HOLDER "Group holder"
#define WET "Wet hair"
#define SCRIPTING "Scripting"

static const mane_port inputs[] = {
    {"hair", .type = MANE_CURVES,
     .help = "The groom. Roots and rest shape follow it on every frame."},
    {"base_mesh", .type = MANE_MESH,
     .help = "The skin, in place of the mesh that the hair carries.", .flags = MANE_PORT_OPTIONAL,
     .stages = MANE_STAGE_STEP},
    {"collision_meshes", .type = MANE_MESH,
     .help = "Meshes that the hair stays out of. They may move and deform, and be open.",
     .flags = MANE_PORT_OPTIONAL | MANE_PORT_LIST, .stages = MANE_STAGE_STEP},
    {"forces", .type = MANE_FORCE, .help = "Fields that act on the hair, such as wind.",
     .flags = MANE_PORT_OPTIONAL | MANE_PORT_LIST, .stages = MANE_STAGE_STEP},
    {"script_inputs", .type = "*", .help = "Values for the script to read, such as a mesh.",
     .flags = MANE_PORT_OPTIONAL | MANE_PORT_LIST, .stages = MANE_STAGE_STEP},
};

static const mane_port outputs[] = {
    {"hair", .type = MANE_CURVES,
     .help = "The simulated hair, with point `velocity` per second and `strain`, the relative "
             "stretch of the segment before each point. Curve `released` is 1 while a strand has "
             "let go of a collider.",
     .passes = "hair"},
    {"bonds", .type = MANE_CURVES,
     .help = "A line for each cohesion bond and tie, with its pull as curve `load`, in weights of "
             "a point."},
    {"contacts", .type = MANE_CURVES,
     .help = "A line for each contact with a mesh or between strands, with its push as curve "
             "`load`, in weights of a point."},
};

static const mane_param params[] = {
    {"substep_count", MANE_INT, "50",
     "Steps in each frame. More give stiffer, less stretchy hair and better contact; the direct "
     "solve needs about 10.",
     .group = SOLVER, .min = 1, .max = 10000},
    {"iteration_count", MANE_INT, "1",
     "Passes over the constraints in each substep. Raise `substep_count` first.", .group = SOLVER,
     .min = 1, .max = 1000},
    {"direct_rod_solve", MANE_BOOL, "false",
     "Solves all of a strand's stretching and bending at once. It reaches the true stiffness, and "
     "at 10 substeps costs less than 50 iterative ones.",
     .group = SOLVER, .flags = MANE_PARAM_CONSTANT},
    {"time_consistent_stiffness", MANE_BOOL, "true",
     "Keeps the material the same at every frame rate and substep count. Off, each substep acts as "
     "one of 50 at 24 frames a second.",
     .group = SOLVER},
    {"augmented_darboux_vector", MANE_BOOL, "true",
     "Measures bending so that a tight curl has one shape to return to. Off, violent motion can "
     "leave a joint flipped.",
     .group = SOLVER},
    {"velocity_limit", MANE_FLOAT, "0", "The greatest speed of a free point; 0 for none.",
     .group = SOLVER, .max = INFINITY, .unit = "cm/s", .cm_power = 1},
    {"start_frame", MANE_FLOAT, NULL,
     "The frame at which the simulation starts; unset, the scene's first. Earlier frames show the "
     "input.",
     .group = SOLVER, .flags = MANE_PARAM_CONSTANT, .unit = "frames"},
    {"pre_roll", MANE_INT, "0",
     "Frames for which the hair settles, with everything else still, before the start frame is "
     "shown.",
     .group = SOLVER, .max = 10000, .flags = MANE_PARAM_CONSTANT, .unit = "frames"},
    {"teleport_distance", MANE_FLOAT, "0",
     "When a root moves further than this in one frame, the hair is carried along instead of "
     "pulled; 0 for never.",
     .group = SOLVER, .max = INFINITY, .unit = "cm", .cm_power = 1},

    {"gravity", MANE_VEC3, "[0, -981, 0]", "The acceleration of every point.", .group = MATERIAL,
     .unit = "cm/s²", .cm_power = 1, .flags = MANE_PARAM_Y_UP},
    MAP_PARAMS("gravity", MATERIAL, 0),
    {"mass", MANE_FLOAT, "1",
     "Mass per length, relative to a human hair. Heavier hair sags more and feels wind less.",
     .group = MATERIAL, .min = 1e-6, .max = 1e6, .flags = POINT_AMOUNT},
    MAP_PARAMS("mass", MATERIAL, 0),
    {"stretching_stiffness", MANE_FLOAT, "1", "Resistance to stretching, relative to a human hair.",
     .group = MATERIAL, .max = 1e9, .flags = POINT_AMOUNT},
    MAP_PARAMS("stretching_stiffness", MATERIAL, 0),
    {"bending_stiffness", MANE_FLOAT, "1", "Resistance to bending, relative to a human hair.",
     .group = MATERIAL, .max = 1e9, .flags = POINT_AMOUNT},
    MAP_PARAMS("bending_stiffness", MATERIAL, 0),
    {"drag", MANE_FLOAT, "0.05", "The fraction of velocity lost in 1/24 s.", .group = MATERIAL,
     .max = 1, .flags = POINT_AMOUNT},
    MAP_PARAMS("drag", MATERIAL, 0),
    {"twisting_stiffness", MANE_FLOAT, "1",
     "Resistance to twisting, relative to the strand's resistance to bending.", .group = MATERIAL,
     .max = 1e9},

    {"root_vertex_count", MANE_INT, "2",
     "How many points at the root follow the input: 2 clamp the strand, 1 lets it pivot, 0 frees "
     "it.",
     .group = HOLDING, .max = 1e6},
    {"pin_channel", MANE_CHANNEL, NULL,
     "A point or curve attribute. Points at 1 follow the input, and those between 0 and 1 are "
     "drawn towards it.",
     .group = HOLDING},
    {"attract_to_initial_shape", MANE_FLOAT, "0",
     "A spring from each point to its place in the input. At 1, gravity stretches it by a "
     "millimetre.",
     .group = HOLDING, .max = 1e6, .flags = POINT_AMOUNT},
    MAP_PARAMS("attract_to_initial_shape", HOLDING, 0),
    {"preserve_groom", MANE_FLOAT, "0",
     "At 1 the input is the shape that balances gravity: the groom does not sag, yet swings.",
     .group = HOLDING, .max = 1, .flags = MANE_PARAM_MAPPED},

    {"collide_with_base_mesh", MANE_BOOL, "false",
     "Keeps points out of the mesh that the hair grows on.", .group = MESHES},
    {"collide_with_meshes", MANE_BOOL, "true", "Keeps points out of `collision_meshes`.",
     .group = MESHES},
    {"particle_radius", MANE_FLOAT, "0", "How far from a surface points rest.", .group = MESHES,
     .max = INFINITY, .unit = "cm", .cm_power = 1},
    {"collision_tolerance", MANE_FLOAT, "0.1",
     "The further margin within which a point follows a surface. Larger is faster; smaller follows "
     "fine detail more closely.",
     .group = MESHES, .max = INFINITY, .unit = "cm", .cm_power = 1},
    {"friction_coefficient", MANE_FLOAT, "0.2",
     "Hair rests on a mesh while this exceeds the tangent of the slope.", .group = MESHES,
     .max = 1000},
    {"restitution_coefficient", MANE_FLOAT, "0",
     "The fraction of its speed with which a point rebounds from a mesh.", .group = MESHES,
     .max = 1},
    {"collide_segments", MANE_BOOL, "false",
     "Also keeps the spans between points out, for colliders thinner than a segment is long.",
     .group = MESHES},

    {"collide_with_hair", MANE_BOOL, "false", "Keeps strands from passing through each other.",
     .group = HAIR_CONTACT},
    {"collide_with_hair_radius", MANE_FLOAT, "0.1",
     "Strands stay two of these apart, or as far as in the groom where that is less.",
     .group = HAIR_CONTACT, .max = INFINITY, .unit = "cm", .cm_power = 1},
    {"hair_friction_coefficient", MANE_FLOAT, "0.3",
     "Hair rests on other hair while this exceeds the tangent of the slope.", .group = HAIR_CONTACT,
     .max = 1000},
    {"position_based_hair_friction", MANE_BOOL, "true",
     "Lets friction hold strands still. Off, it only slows their sliding.", .group = HAIR_CONTACT},
    {"prevent_crossing", MANE_BOOL, "false",
     "Tests every substep, so that no strand passes through another, however fast. Turns hair "
     "contact on.",
     .group = HAIR_CONTACT},

    {"use_cohesion", MANE_BOOL, "false",
     "Bonds points of different strands that come close, as water or gel does.", .group = COHESION},
    {"cohesion_capture_distance", MANE_FLOAT, "0.2", "Points nearer than this bond.",
     .group = COHESION, .max = INFINITY, .unit = "cm", .cm_power = 1},
    {"cohesion_pull", MANE_FLOAT, "0.5",
     "The fraction of its length at capture that a bond closes.", .group = COHESION, .max = 1},
    {"cohesion_stiffness", MANE_FLOAT, "1",
     "At 1, a point's weight stretches a bond by 0.1 mm. Points at 0 do not bond.",
     .group = COHESION, .max = 1e9, .flags = POINT_AMOUNT},
    MAP_PARAMS("cohesion_stiffness", COHESION, 0),
    {"cohesion_max_bonds", MANE_INT, "2", "The most bonds that one point has.", .group = COHESION,
     .max = 1000},
    {"cohesion_break_distance", MANE_FLOAT, "0.6",
     "A bond longer than this breaks. Keep it above the capture distance.", .group = COHESION,
     .max = INFINITY, .unit = "cm", .cm_power = 1},
    {"cohesion_break_force", MANE_FLOAT, "0",
     "A bond that pulls harder than this for the delay breaks; 0 for never.", .group = COHESION,
     .max = INFINITY, .unit = "point weights"},
    {"cohesion_break_delay", MANE_INT, "1",
     "For how long in a row a bond must pull above its break force.", .group = COHESION, .max = 1e6,
     .unit = "frames"},
    {"cohesion_rebond", MANE_BOOL, "false",
     "Lets points bond again after a bond of theirs has broken.", .group = COHESION},
    {"cohesion_rebond_delay", MANE_INT, "5", "How long after a break they may.", .group = COHESION,
     .max = 1e6, .unit = "frames"},
    {"cohesion_group_channel", MANE_CHANNEL, NULL,
     "A point or curve attribute that numbers groups, such as `clump_id`.", .group = COHESION},
    {"cohesion_group_rule", MANE_ENUM, "\"any\"",
     "Whether any points bond, or only those of the same group.", .group = COHESION,
     .choices = "any|same_group"},

    {"use_group_holder", MANE_BOOL, "false",
     "Ties each group's strands together as they lie, like a hair tie.", .group = HOLDER},
    {"group_channel", MANE_CHANNEL, NULL,
     "A point or curve attribute that numbers groups; strands below 0 stay loose. Unset, all "
     "strands are one group.",
     .group = HOLDER},
    {"group_position_min", MANE_FLOAT, "0.4", "Where along the strands the tie begins.",
     .group = HOLDER, .max = 1},
    {"group_position_max", MANE_FLOAT, "0.6", "Where along the strands the tie ends.",
     .group = HOLDER, .max = 1},
    {"group_stiffness", MANE_FLOAT, "1", "At 1, a point's weight stretches a tie by 0.1 mm.",
     .group = HOLDER, .max = 1e9},
    {"group_break_force", MANE_FLOAT, "0",
     "A tie that pulls harder than this for the delay snaps; 0 for never.", .group = HOLDER,
     .max = INFINITY, .unit = "point weights"},
    {"group_break_strain", MANE_FLOAT, "0",
     "A tie stretched by more than this fraction of its length for the delay snaps; 0 for never.",
     .group = HOLDER, .max = INFINITY},
    {"group_break_delay", MANE_INT, "1", "For how long in a row a tie must be overloaded.",
     .group = HOLDER, .max = 1e6, .unit = "frames"},

    {"use_wetness", MANE_BOOL, "false",
     "Makes hair heavier and limper where it is wet. Only wet hair then coheres.", .group = WET},
    {"wetness", MANE_FLOAT, "1", "From 0 for dry to 1 for soaked.", .group = WET, .max = 1,
     .flags = POINT_AMOUNT},
    MAP_PARAMS("wetness", WET, 0),
    {"wet_mass_scale", MANE_FLOAT, "2",
     "Multiplies the mass and stretching stiffness of soaked hair.", .group = WET, .min = 0.001,
     .max = 1000},
    {"wet_bending_stiffness", MANE_FLOAT, "0.5", "Multiplies the bending stiffness of soaked hair.",
     .group = WET, .max = 1e6},
    {"wet_drag", MANE_FLOAT, "0.1",
     "The fraction of velocity that soaked hair loses in 1/24 s, besides `drag`.", .group = WET,
     .max = 1},

    {"script", MANE_PATH, NULL,
     "A Python file that adds forces and springs, pins points and changes the material, at set-up "
     "and around each frame.",
     .group = SCRIPTING, .flags = MANE_PARAM_SCRIPT},
    {"script_params", MANE_JSON, NULL, "An object with values for the script's own parameters.",
     .group = SCRIPTING},
};

static bool declare(mane_call *call) {
    if (mane_param_is_set(call, "start_frame")) {
        mane_need_start(call, mane_param_float(call, "start_frame"));
    }
    declare_sub_frame(call);
    return declare_script(call);
}

static const mane_operator moov_physics = {
    MANE_OPERATOR_SIZES,
    .name = "moov_physics",
    .help = "Simulates hair: strands that bend, twist and swing, collide with meshes and each "
            "other, stick together, and can be tied or wet.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .declare = declare,
    .step = step_simulation,
    .evaluate = output_simulation,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &moov_physics);
}

MANE_PLUGIN(register_all);
