/* Turns a groom into textured strips. They are made and baked at rest, and each frame only moves
 * their points with the hair. */
#include "strips.h"
#include "unpose.h"

#include "values/attributes.h"
#include "values/named_sets.h"
#include "values/skeleton.h"

static bool index_skin(mane_call *call, deck *all, triangulation *skin) {
    if (!all->hair.mesh) {
        return true;
    }
    mesh_view mesh = view_mesh(call, all->hair.mesh);
    return triangulate(call, &mesh, skin) &&
           bvh_build(call, skin->points, skin->count, mesh.P, &all->skin);
}

/* Each level has a third of the cards of the one before, and they have fewer segments. */
static bool choose_cards(mane_call *call, deck *all) {
    size_t levels = (size_t)mane_param_int(call, "levels");
    size_t counts[MOST_LEVELS] = {(size_t)mane_param_int(call, "count")};
    int32_t segments[MOST_LEVELS] = {mane_param_int(call, "segments")};
    int32_t columns = mane_param_int(call, "columns");
    for (size_t level = 1; level < levels; level++) {
        counts[level] = (counts[level - 1] + 2) / 3;
        segments[level] = (3 * segments[level - 1] + 3) / 4;
    }
    if (!find_locks(call, all, counts, levels)) {
        return false;
    }
    for (card *one = all->cards; one < all->cards + all->count; one++) {
        one->segments = segments[one->level];
        one->columns = columns;
    }
    return true;
}

static bool bind(mane_call *call) {
    deck all = {0};
    triangulation skin = {0};
    int32_t size = mane_param_int(call, "atlas_size");
    mane_value *binding = mane_create(call, MANE_RECORD);
    mane_value *mesh = mane_create(call, MANE_MESH);
    return view_framed_curves(call, mane_input(call, "hair"), &all.hair) &&
           unpose_hair(call, &all.hair) && index_skin(call, &all, &skin) &&
           choose_cards(call, &all) && fit_cards(call, &all) && lay_out_atlas(call, &all, size) &&
           bake_atlas(call, &all, size, mesh) && add_strips(call, &all, size, mesh) &&
           add_joint_weights(call, &all, &skin, mesh) && bind_rows(call, &all, binding) &&
           mane_share(call, binding, MANE_WHOLE, "hair_offsets",
                      mane_get(call, all.hair.value, MANE_WHOLE, "offsets")) &&
           mane_refer(call, binding, "skin", all.hair.mesh) &&
           mane_refer(call, binding, "cards", mesh) && mane_keep(call, binding);
}

static bool describe_material(mane_call *call, mane_value *mesh) {
    const vec3 white = {1, 1, 1};
    float cutoff = param_float(call, "alpha_cutoff");
    return add_copy(call, mesh, MANE_WHOLE, BASE_COLOR_PREFIX "cards", MANE_F32, 3, &white, 1) &&
           add_copy(call, mesh, MANE_WHOLE, ALPHA_CUTOFF_PREFIX "cards", MANE_F32, 1, &cutoff, 1);
}

/* The cards share their skin's space and skeleton, by which a file can move them. */
static bool share_rig(mane_call *call, const mane_value *skin, mane_value *mesh) {
    return !skin || (share_skeleton(call, mesh, skin) &&
                     mane_share(call, mesh, MANE_WHOLE, "matrix",
                                mane_get(call, skin, MANE_WHOLE, "matrix")));
}

static bool evaluate(mane_call *call) {
    const mane_value *binding = mane_binding(call);
    const mane_array *at_rest = mane_get(call, binding, MANE_WHOLE, "hair_offsets");
    curves_view hair;
    if (!view_framed_curves(call, mane_input(call, "hair"), &hair) ||
        !check_bound_count(call, "hair", "strands", hair.curve_count, at_rest->count - 1)) {
        return false;
    }
    if (!same_array(at_rest, mane_get(call, hair.value, MANE_WHOLE, "offsets"))) {
        return mane_fail(
            call, "a strand has other points than at the rest frame; the count must not change");
    }
    const mane_value *made = mane_referred(call, binding, "cards");
    mane_value *mesh = mane_copy(call, made);
    return mesh && follow_hair(call, binding, &hair, mesh) && describe_material(call, mesh) &&
           share_rig(call, hair.mesh, mesh) &&
           add_bind_offsets(call, made, mane_referred(call, binding, "skin"), hair.mesh, mesh) &&
           mane_output(call, "mesh", mesh);
}

static const mane_port inputs[] = {HAIR_INPUT("The dense groom. Without a `color` it is brown.")};
static const mane_port outputs[] = {
    {.name = "mesh",
     .type = MANE_MESH,
     .help = "The cards of every level, with the material `cards`, the face attributes `card` and "
             "`lod`, and the skin's joints."}};

static const mane_param params[] = {
    {.name = "count",
     .kind = MANE_INT,
     .default_json = "500",
     .min = 1,
     .max = 100000,
     .stages = MANE_STAGE_BIND,
     .help = "The cards of the finest level, if there are as many strands."},
    {.name = "levels",
     .kind = MANE_INT,
     .default_json = "1",
     .min = 1,
     .max = MOST_LEVELS,
     .stages = MANE_STAGE_BIND,
     .help = "Levels of detail. Each has a third of the cards of the one before, with three "
             "quarters of the segments."},
    {.name = "segments",
     .kind = MANE_INT,
     .default_json = "10",
     .min = 1,
     .max = MOST_SEGMENTS,
     .stages = MANE_STAGE_BIND,
     .help = "Quads along a card. About 3 suit fur."},
    {.name = "columns",
     .kind = MANE_INT,
     .default_json = "2",
     .min = 1,
     .max = MOST_COLUMNS,
     .stages = MANE_STAGE_BIND,
     .help = "Quads across a card. With more than one it is arched, and shows from the side too."},
    {.name = "atlas_size",
     .kind = MANE_INT,
     .default_json = "2048",
     .min = 16,
     .max = 8192,
     .unit = "texels",
     .group = "Atlas",
     .stages = MANE_STAGE_BIND,
     .help = "The side of the atlas, which all levels share."},
    {.name = "width_scale",
     .kind = MANE_FLOAT,
     .default_json = "1.5",
     .min = 0,
     .max = 100,
     .flags = MANE_PARAM_ABOVE_MIN,
     .group = "Atlas",
     .stages = MANE_STAGE_BIND,
     .help = "Multiplies the strands' widths, to make up for the thin hair that is cut out."},
    {.name = "shadow",
     .kind = MANE_FLOAT,
     .default_json = "0.6",
     .min = 0,
     .max = 1,
     .group = "Atlas",
     .stages = MANE_STAGE_BIND,
     .help = "Darkens the strands that lie deep in their lock. At 0 the atlas has the hair's own "
             "colours."},
    {.name = "alpha_cutoff",
     .kind = MANE_FLOAT,
     .default_json = "0.35",
     .min = 0,
     .max = 1,
     .group = "Atlas",
     .stages = MANE_STAGE_EVALUATE,
     .help = "A game draws a card only where its alpha reaches this. At 0 it blends the cards "
             "instead."},
};

static const mane_operator cards_operator = {
    MANE_OPERATOR_SIZES,
    .name = "cards",
    .help = "Turns a groom into textured strips for games, with an atlas of colour, alpha, normal "
            "and depth baked from its strands.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &cards_operator);
}

MANE_PLUGIN(register_all);
