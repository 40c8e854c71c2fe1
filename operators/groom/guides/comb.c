/* Shapes strands like the nearest guides or lays them along a direction, and parts them.
 *
 * Combing is defined in the rest pose: a direction there is expressed in each strand's root frame,
 * and so follows the skin from then on. */
#include "flow.h"
#include "guides.h"

#include "math/portable_math.h"
#include "strands/mirror.h"
#include "strands/rest_pose.h"
#include "values/attributes.h"

/* ---- Parts ----------------------------------------------------------------------------------- */

static bool part_by_plane(mane_call *call, curves_view *curves) {
    vec3 normal = param_vec3(call, "part_plane");
    vec3 origin = param_vec3(call, "part_origin");
    int32_t *parts = mane_scratch(call, curves->curve_count, sizeof *parts);
    for (size_t i = 0; parts && i < curves->curve_count; i++) {
        parts[i] = vec3_dot(vec3_sub(strand_root(curves, i), origin), normal) >= 0;
    }
    curves->part = parts;
    return parts != NULL;
}

static bool part_by_channel(mane_call *call, curves_view *curves) {
    channel values;
    int32_t *parts = mane_scratch(call, curves->curve_count, sizeof *parts);
    if (!parts || !read_channel(call, curves->value, "part_channel", &values)) {
        return false;
    }
    for (size_t i = 0; i < curves->curve_count; i++) {
        bool has_value = values.per_curve || curve_point_count(curves, i) > 0;
        float value = has_value ? channel_at(values, i, (size_t)curves->offsets[i], 0) : 0;
        parts[i] = (int32_t)clamp_float(floorf(value + 0.5f), -2e9f, 2e9f);
    }
    curves->part = parts;
    return true;
}

static bool has_part_plane(mane_call *call) {
    vec3 normal = param_vec3(call, "part_plane");
    return vec3_dot(normal, normal) > 0;
}

/* `guides` has no value when it is not wired. */
static bool choose_parts(mane_call *call, curves_view *hair, curves_view *guides) {
    const char *name = mane_param_text(call, "part_channel");
    if (name[0] != '\0') {
        bool on_guides = mane_get(call, guides->value, MANE_CURVE, name) ||
                         mane_get(call, guides->value, MANE_POINT, name);
        guides->part = NULL;
        return part_by_channel(call, hair) && (!on_guides || part_by_channel(call, guides));
    }
    if (has_part_plane(call)) {
        return part_by_plane(call, hair) && part_by_plane(call, guides);
    }
    return !guides->part || borrow_parts(call, guides, hair);
}

static bool keep_parts(mane_call *call, mane_value *binding, const curves_view *hair) {
    int32_t *parts = add_ints(call, binding, MANE_CURVE, "part", hair->curve_count);
    for (size_t i = 0; parts && i < hair->curve_count; i++) {
        parts[i] = hair->part ? hair->part[i] : 0;
    }
    curves_view halves = *hair;
    if (!parts || !has_part_plane(call) || !part_by_plane(call, &halves)) {
        return !mane_stopped(call);
    }
    float *sides = add_floats(call, binding, MANE_CURVE, "side", hair->curve_count);
    for (size_t i = 0; sides && i < hair->curve_count; i++) {
        sides[i] = halves.part[i] ? 1 : -1;
    }
    vec3 normal = vec3_normalize_or(param_vec3(call, "part_plane"), (vec3){0, 0, 0});
    return sides && keep_table(call, binding, "part_normal", &normal, 1, sizeof normal);
}

/* ---- Binding --------------------------------------------------------------------------------- */

/* The rotation from the skin under a strand's guides to the skin under the strand. */
static quat surface_turn(const curves_view *hair, const curves_view *guides, guide_links links,
                         size_t strand) {
    vec3 own = root_normal(hair, strand);
    vec3 theirs = {0, 0, 0};
    for (size_t k = 0; k < links.per_strand; k++) {
        guide_link link = links.all[strand * links.per_strand + k];
        if (link.guide != NO_GUIDE) {
            theirs = vec3_add_scaled(theirs, root_normal(guides, (size_t)link.guide), link.weight);
        }
    }
    return quat_between(vec3_normalize_or(theirs, own), own);
}

static bool bind(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    const mane_value *wired = mane_input(call, "guides");
    const mane_value *strands = mane_input(call, "hair");
    curves_view hair;
    curves_view guides = {0};
    if (!both_in_rest_pose(call, &strands, &wired, "guides") ||
        !bind_mirror(call, binding, strands) || !view_framed_curves(call, strands, &hair) ||
        (wired &&
         !((wired = mane_settle(call, wired)) && view_framed_curves(call, wired, &guides))) ||
        ((wired || has_part_plane(call)) && !(hair.roots = gather_roots(call, &hair))) ||
        !choose_parts(call, &hair, &guides) || !keep_parts(call, binding, &hair) ||
        (wired && !bind_guides(call, binding, hair, guides))) {
        return false;
    }
    bool follows = hair.mesh && guides.mesh && mane_param_bool(call, "follow_surface");
    guide_links links = follows ? bound_links(call, binding) : (guide_links){0};
    quat *to_root = mane_add(call, binding, MANE_CURVE, "to_root", MANE_F32, 4, hair.curve_count);
    for (size_t i = 0; to_root && i < hair.curve_count; i++) {
        to_root[i] = quat_conjugate(hair.root_frame[i]);
        if (follows) {
            to_root[i] = quat_mul(to_root[i], surface_turn(&hair, &guides, links, i));
        }
    }
    return to_root && bind_flow(call, binding, &hair) && mane_keep(call, binding);
}

/* ---- Evaluation ------------------------------------------------------------------------------ */

/* The roots stand in for the skin of guides that have none. */
static bool reflect_guides(mane_call *call, strand_pass *guides) {
    vec3 *roots = mane_scratch(call, guides->curves.curve_count, sizeof *roots);
    for (size_t i = 0; roots && i < guides->curves.curve_count; i++) {
        roots[i] = strand_root(&guides->curves, i);
        roots[i].x = -roots[i].x;
    }
    guides->curves.roots = roots;
    return roots && reflect_pass(call, guides);
}

static bool read_guides(mane_call *call, comb_job *job) {
    curves_view bound;
    segments_job shapes = {0};
    if (!view_framed_curves(call, mane_referred(call, mane_binding(call), "guides"), &bound) ||
        !view_framed_curves(call, mane_input(call, "guides"), &shapes.pass.curves) ||
        !check_bound_count(call, "guides", "strands", shapes.pass.curves.curve_count,
                           bound.curve_count)) {
        return false;
    }
    if (is_mirrored(call, bound.mesh) != is_mirrored(call, shapes.pass.curves.mesh) &&
        !reflect_guides(call, &shapes.pass)) {
        return false;
    }
    job->links = bound_links(call, mane_binding(call));
    job->maintain_length = mane_param_bool(call, "maintain_length");
    shapes.skin_turns =
        skin_turns(call, &bound, &shapes.pass.curves, hair_turn(call, &job->pass.curves));
    if (!shapes.skin_turns || !tabulate_guides(call, PICK_KERNEL(call, measure_headings), shapes,
                                               (quat){0}, &job->table)) {
        return false;
    }
    make_room_to_blend(&job->pass, &job->table);
    return true;
}

static float slope_of(double degrees) {
    sine_cosine angle = portable_sincos_turns(degrees / 360);
    return (float)(angle.sin / angle.cos);
}

static bool read_lift(mane_call *call, const curves_view *hair, per_strand *slope) {
    if (!read_per_strand(call, hair->value, "lift", slope)) {
        return false;
    }
    float *each = slope->each ? mane_scratch(call, hair->curve_count, sizeof *each) : NULL;
    for (size_t i = 0; each && i < hair->curve_count; i++) {
        each[i] = slope_of(slope->each[i]);
    }
    *slope = (per_strand){each, slope_of(mane_param_float(call, "lift"))};
    return !mane_stopped(call);
}

static bool read_direction(mane_call *call, comb_job *job) {
    const mane_value *hair = job->pass.curves.value;
    const vec3 *part_normal = array_data(call, mane_binding(call), MANE_WHOLE, "part_normal");
    job->direction = vec3_normalize_or(param_vec3(call, "direction"), (vec3){0, 0, 0});
    if (part_normal) {
        job->part_side = array_data(call, mane_binding(call), MANE_CURVE, "side");
        job->part_normal = *part_normal;
    }
    return read_lift(call, &job->pass.curves, &job->lift) &&
           read_per_strand(call, hair, "bend", &job->bend) &&
           read_per_strand(call, hair, "part_spread", &job->part_spread);
}

static bool evaluate(mane_call *call) {
    const mane_array *parts = mane_get(call, mane_binding(call), MANE_CURVE, "part");
    const mane_value *hair = mane_input(call, "hair");
    mane_value *result = mane_copy(call, hair);
    comb_job job = {.to_root = array_data(call, mane_binding(call), MANE_CURVE, "to_root")};
    if (!view_framed_curves(call, hair, &job.pass.curves) ||
        !check_bound_count(call, "hair", "strands", job.pass.curves.curve_count, parts->count) ||
        !read_mapped_param(call, hair, "amount", &job.amount) ||
        !mane_share(call, result, MANE_CURVE, "part", parts)) {
        return false;
    }
    if (job.amount.value == 0) {
        return mane_output(call, "hair", result);
    }
    if (!undo_mirror(call, &job.pass)) {
        return false;
    }
    strand_kernel *kernel = PICK_KERNEL(call, comb_after_guides);
    if (!mane_input(call, "guides")) {
        kernel = PICK_KERNEL(call, comb_along_direction);
        if (!read_direction(call, &job) || !follow_flow(call, &job)) {
            return false;
        }
    } else if (!read_guides(call, &job)) {
        return false;
    }
    return output_strand_pass(call, result, &job.pass, sizeof job, kernel);
}

static const mane_port inputs[] = {
    TILED_HAIR_INPUT("The strands to comb."),
    {.name = "guides",
     .type = MANE_CURVES,
     .help = "Curves that give their shape and `part` to the nearest strands. Without it, strands "
             "are laid along `direction`.",
     .flags = MANE_PORT_OPTIONAL},
    {.name = "flow",
     .type = MANE_CURVES,
     .help = "A few curves drawn on the skin in the rest pose. Strands are laid the way that the "
             "nearest run, in place of `direction`.",
     .flags = MANE_PORT_OPTIONAL,
     .stages = MANE_STAGE_BIND},
};

static const mane_port outputs[] = {HAIR_OUTPUT("The combed strands, with curve `part`.")};

static const mane_param params[] = {
    {.name = "amount",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .help = "How far strands turn towards the guides or the direction.",
     .min = 0,
     .max = 1,
     .flags = POINT_AMOUNT,
     .stages = MANE_STAGE_EVALUATE},
    MAP_PARAMS("amount", NULL, MANE_STAGE_EVALUATE),
    GUIDE_COUNT_PARAM,
    {.name = "follow_surface",
     .kind = MANE_BOOL,
     .default_json = "true",
     .help = "Tilts the guides' shapes as the skin curves between them and the strand. Hair and "
             "guides must both have a skin.",
     .group = "After guides",
     .stages = MANE_STAGE_BIND},
    {.name = "maintain_length",
     .kind = MANE_BOOL,
     .default_json = "true",
     .help = "Strands keep their own length. Off, they take the guides'.",
     .group = "After guides",
     .stages = MANE_STAGE_EVALUATE},
    {.name = "direction",
     .kind = MANE_VEC3,
     .default_json = "[0, 0, -1]",
     .help = "The direction to lay strands in, in the rest pose; they then follow the skin. Its "
             "component into the skin is ignored.",
     .group = "Along a direction",
     .flags = MANE_PARAM_Y_UP,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "direction_channel",
     .kind = MANE_CHANNEL,
     .help = "A curve attribute of two or three numbers that replaces `direction` wherever it is "
             "not zero.",
     .group = "Along a direction",
     .stages = MANE_STAGE_BIND},
    {.name = "direction_space",
     .kind = MANE_ENUM,
     .default_json = "\"rest\"",
     .choices = "rest|root",
     .help = "The axes of that attribute: those of the rest pose, or of the root frame, whose x "
             "runs along u of the UVs.",
     .group = "Along a direction",
     .stages = MANE_STAGE_BIND},
    {.name = "lift",
     .kind = MANE_FLOAT,
     .default_json = "5",
     .help = "The least angle between the combed direction and the skin.",
     .group = "Along a direction",
     .min = 0,
     .max = 89,
     .unit = "degrees",
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "bend",
     .kind = MANE_FLOAT,
     .default_json = "0.3",
     .help = "The fraction of its length over which a strand bends over.",
     .group = "Along a direction",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "part_channel",
     .kind = MANE_CHANNEL,
     .help = "An attribute whose value at the root, rounded, is the strand's part. It overrides "
             "`part_plane` and the guides' parts.",
     .group = "Parting",
     .stages = MANE_STAGE_BIND},
    {.name = "part_plane",
     .kind = MANE_VEC3,
     .help = "The normal of a plane in the rest pose. Roots on the side it points to get part 1, "
             "the others 0.",
     .group = "Parting",
     .stages = MANE_STAGE_BIND},
    {.name = "part_origin",
     .kind = MANE_VEC3,
     .flags = MANE_PARAM_PLACE,
     .default_json = "[0, 0, 0]",
     .help = "A point on that plane.",
     .group = "Parting",
     .stages = MANE_STAGE_BIND},
    {.name = "part_spread",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "Combs away from that plane: each side adds this multiple of the plane's normal, "
             "pointing its way, to the unit `direction`.",
     .group = "Parting",
     .min = -100,
     .max = 100,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
};

const mane_operator comb_operator = {
    MANE_OPERATOR_SIZES,
    .name = "comb",
    .help = "Shapes strands after the nearest guides, or lays them along a direction. It also "
            "assigns each a `part`, which guides and clumps then keep to.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};
