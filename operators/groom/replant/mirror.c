/* Replaces one side of a groom, or of a mesh's maps, with the reflection of the other. */
#include "replant.h"

#include "strands/rest_pose.h"
#include "strands/strands.h"
#include "values/attributes.h"
#include "values/topology.h"

typedef struct plane {
    vec3 origin, normal;
} plane;

static float height_over(plane middle, vec3 point) {
    return vec3_dot(vec3_sub(point, middle.origin), middle.normal);
}

static vec3 reflected(plane middle, vec3 point) {
    return vec3_add_scaled(point, middle.normal, -2 * height_over(middle, point));
}

static bool mirror_maps(mane_call *call, plane middle, mane_value *binding) {
    const mane_value *posed = mane_input(call, "geometry");
    const mane_value *at_rest =
        mane_input(call, "rest_mesh") ? mane_input(call, "rest_mesh") : posed;
    skin rest;
    if (!open_skin(call, view_mesh(call, at_rest), "geometry", &rest)) {
        return false;
    }
    size_t count = rest.mesh.point_count + rest.mesh.face_count;
    const vec3 *places = points_and_middles(call, &rest.mesh);
    anchor *anchors = mane_scratch(call, count, sizeof *anchors);
    bvh_hit hint = {0};
    for (size_t i = 0; places && anchors && i < count; i++) {
        anchors[i] = height_over(middle, places[i]) < 0
                         ? nearest_anchor(&rest.tree, reflected(middle, places[i]), &hint)
                         : (anchor){-1, 0, 0};
    }
    return places && anchors && bind_maps(call, binding, &rest, &rest.mesh, anchors);
}

/* The strands to keep, and after them those to copy. */
typedef struct choice {
    int32_t *strands;
    size_t kept, count;
} choice;

static choice choose_strands(mane_call *call, const curves_view *hair, plane middle) {
    float seam = param_float(call, "seam");
    choice chosen = {mane_scratch(call, 2 * hair->curve_count, sizeof(int32_t)), 0, 0};
    for (int copies = 0; chosen.strands && copies < 2; copies++) {
        chosen.kept = chosen.count;
        for (size_t strand = 0; strand < hair->curve_count; strand++) {
            float height = height_over(middle, strand_root(hair, strand));
            if (curve_point_count(hair, strand) > 0 && (copies ? height > seam : height >= -seam)) {
                chosen.strands[chosen.count++] = (int32_t)strand;
            }
        }
    }
    return chosen;
}

/* A strand's number n becomes 2n, and its copy's 2n + 1, whichever other strands there are. */
static bool renumber(mane_call *call, const curves_view *hair, choice chosen, mane_value *out) {
    const mane_array *clumps = mane_get(call, hair->value, MANE_CURVE, "clump_id");
    int32_t *ids = add_ints(call, out, MANE_CURVE, "id", chosen.count);
    int32_t *clump_ids = clumps && clumps->scalar == MANE_I32 && clumps->components == 1
                             ? add_ints(call, out, MANE_CURVE, "clump_id", chosen.count)
                             : NULL;
    for (size_t i = 0; ids && i < chosen.count; i++) {
        uint32_t is_copy = i >= chosen.kept;
        ids[i] = (int32_t)(2 * (uint32_t)curve_id(hair, (size_t)chosen.strands[i]) + is_copy);
        if (clump_ids) {
            int32_t clump = ((const int32_t *)clumps->data)[chosen.strands[i]];
            clump_ids[i] =
                clump < 0 ? clump : (int32_t)((2 * (uint32_t)clump + is_copy) & INT32_MAX);
        }
    }
    return !mane_stopped(call);
}

static bool mirror_strands(mane_call *call, plane middle, mane_value *binding) {
    const mane_value *source = mane_input(call, "geometry");
    mesh_view mesh;
    skin rest;
    if (!mane_input(call, "mesh")) {
        return mane_fail(call, "mirrored strands need a skin to grow on; wire `mesh`");
    }
    if (!view_rest_mesh(call, &mesh) || !open_skin(call, mesh, "mesh", &rest) ||
        (mane_input(call, "rest_mesh") &&
         !(source = mane_settle(call, in_rest_pose(call, source))))) {
        return false;
    }
    curves_view hair = view_curves(call, source);
    choice chosen = choose_strands(call, &hair, middle);
    mane_value *out = mane_copy(call, source);
    size_t point_count = 0;
    const int32_t *points = chosen.strands ? keep_runs(call, out, hair.offsets, chosen.strands,
                                                       chosen.count, &point_count)
                                           : NULL;
    if (!points || !gather_domain(call, out, source, MANE_POINT, points, point_count) ||
        !gather_domain(call, out, source, MANE_CURVE, chosen.strands, chosen.count) ||
        !renumber(call, &hair, chosen, out)) {
        return false;
    }
    anchor *anchors = add_table(call, binding, "anchors", chosen.count, sizeof *anchors);
    vec3 *P = add_vec3s(call, out, MANE_POINT, "P", point_count);
    const int32_t *offsets = array_data(call, out, MANE_WHOLE, "offsets");
    bvh_hit hint = {0};
    for (size_t i = 0; anchors && P && i < chosen.count; i++) {
        for (int32_t p = offsets[i]; p < offsets[i + 1]; p++) {
            P[p] = i < chosen.kept ? hair.P[points[p]] : reflected(middle, hair.P[points[p]]);
        }
        anchors[i] = nearest_anchor(&rest.tree, P[offsets[i]], &hint);
    }
    return anchors && P && bind_strands(call, binding, &rest, out);
}

static bool bind(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    plane middle = {param_vec3(call, "origin"),
                    vec3_normalize_or(param_vec3(call, "normal"), (vec3){0, 0, 0})};
    if (vec3_dot(middle.normal, middle.normal) == 0) {
        return mane_fail(call, "`normal` is zero; point it to the side to copy");
    }
    bool is_mesh = value_is(call, mane_input(call, "geometry"), MANE_MESH);
    return (is_mesh ? mirror_maps : mirror_strands)(call, middle, binding) &&
           mane_keep(call, binding);
}

static bool evaluate(mane_call *call) {
    const mane_value *geometry = mane_input(call, "geometry");
    return value_is(call, geometry, MANE_MESH) ? output_maps(call, geometry) : output_strands(call);
}

static const mane_port inputs[] = {
    {.name = "geometry",
     .type = "curves|mesh",
     .help = "Strands, which are taken as they are at the rest frame, or a mesh with maps."},
    {.name = "mesh",
     .type = MANE_MESH,
     .flags = MANE_PORT_OPTIONAL,
     .help = "The skin that strands are put on, and follow. Strands need it."},
    {.name = "rest_mesh",
     .type = MANE_MESH,
     .flags = MANE_PORT_OPTIONAL,
     .stages = MANE_STAGE_BIND,
     .help = "The skin in a symmetrical pose. Default: as it is at the rest frame."},
};

static const mane_port outputs[] = {
    {.name = "geometry", .passes = "geometry", .help = "The input with one side replaced."}};

static const mane_param params[] = {
    {.name = "origin",
     .kind = MANE_VEC3,
     .default_json = "[0, 0, 0]",
     .unit = "cm",
     .cm_power = 1,
     .stages = MANE_STAGE_BIND,
     .help = "A point on the plane, in the rest pose."},
    {.name = "normal",
     .kind = MANE_VEC3,
     .default_json = "[1, 0, 0]",
     .stages = MANE_STAGE_BIND,
     .help = "Points to the side that is kept and copied."},
    {.name = "seam",
     .kind = MANE_FLOAT,
     .default_json = "0.01",
     .min = 0,
     .max = 1e9,
     .unit = "cm",
     .cm_power = 1,
     .stages = MANE_STAGE_BIND,
     .help = "A strand whose root is this near the plane is kept, and not copied."},
    NAMES_PARAM,
};

const mane_operator mirror_operator = {
    MANE_OPERATOR_SIZES,
    .name = "mirror",
    .help = "Mirrors strands or a mesh's maps across a plane, onto the real surface.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};
