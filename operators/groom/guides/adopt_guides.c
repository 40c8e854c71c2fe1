/* Guide interpolation: dense hair follows the motion of sparse guides.
 *
 * For each segment of a guide, this finds the rotation from its reference direction (where the skin
 * alone would have carried it) to its current one. Strands blend those rotations, not the guides'
 * displacements. Displacements would shear a curl flat, and shorten the strands between guides that
 * swing apart. */
#include "guides.h"

#include "collide/clear_strands.h"
#include "motion/cuts.h"
#include "values/attributes.h"

static const char *reference_port(mane_call *call) {
    return mane_input_count(call, "rest_guides") ? "rest_guides" : "guides";
}

static bool bind(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    curves_view hair;
    curves_view reference;
    if (!view_framed_curves(call, mane_input(call, "hair"), &hair) ||
        !view_framed_curves(call, mane_input(call, reference_port(call)), &reference)) {
        return false;
    }
    if (!hair.mesh) {
        hair.roots = gather_roots(call, &hair);
        if (!hair.roots ||
            !keep_table(call, binding, "roots", hair.roots, hair.curve_count, sizeof(vec3))) {
            return false;
        }
    }
    return bind_guides(call, binding, hair, reference) && bind_hair_obstacles(call, binding) &&
           mane_keep(call, binding);
}

typedef struct guide_motion {
    curves_view reference, guides;
    const quat *skin_turns;
} guide_motion;

static bool check_same_layout(mane_call *call, const guide_motion *motion) {
    const char *other = mane_input_count(call, "rest_guides") ? "rest_guides" : "the rest frame";
    if (motion->guides.curve_count != motion->reference.curve_count) {
        return mane_fail(call, "guides has %zu strands and %s %zu; they must be the same curves",
                         motion->guides.curve_count, other, motion->reference.curve_count);
    }
    for (size_t guide = 0; guide < motion->guides.curve_count; guide++) {
        size_t now = curve_point_count(&motion->guides, guide);
        size_t at_rest = curve_point_count(&motion->reference, guide);
        if (now != at_rest) {
            return mane_fail(call,
                             "guide %zu has %zu points, but %zu in %s; they must be the same "
                             "curves",
                             guide, now, at_rest, other);
        }
    }
    return true;
}

static bool read_motion(mane_call *call, const curves_view *hair, guide_motion *out) {
    const mane_value *wired = mane_input(call, "rest_guides");
    curves_view bound;
    if (!view_bound_guides(call, &bound) ||
        !view_framed_curves(call, mane_input(call, "guides"), &out->guides) ||
        !view_framed_curves(call, wired ? wired : bound.value, &out->reference) ||
        !check_bound_count(call, "rest_guides", "strands", out->reference.curve_count,
                           bound.curve_count) ||
        !check_same_layout(call, out)) {
        return false;
    }
    /* An animated reference already includes the skin's motion. */
    quat fallback =
        same_points(call, &bound, &out->reference) ? hair_turn(call, hair) : QUAT_IDENTITY;
    out->skin_turns = skin_turns(call, &out->reference, &out->guides, fallback);
    return out->skin_turns != NULL;
}

/* ---- Hair without a skin --------------------------------------------------------------------- */

/* Static hair without a skin has to be moved by the guides' roots. */
static bool must_carry(mane_call *call, curves_view *hair, const guide_motion *motion) {
    const vec3 *rest_roots = array_data(call, mane_binding(call), MANE_WHOLE, "roots");
    bool still =
        rest_roots && hair_turn(call, hair).w == 1 && (hair->roots = gather_roots(call, hair));
    for (size_t strand = 0; still && strand < hair->curve_count; strand++) {
        still = vec3_equal(rest_roots[strand], hair->roots[strand]);
    }
    for (size_t guide = 0; still && guide < motion->guides.curve_count; guide++) {
        if (!vec3_equal(strand_root(&motion->guides, guide),
                        strand_root(&motion->reference, guide))) {
            return true;
        }
    }
    return false;
}

typedef struct carry_job {
    const follow_job *follow;
    const guide_motion *motion;
    vec3 *roots;
    quat *turns, *frames;
} carry_job;

static void carry_strands(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const carry_job *job = user;
    const curves_view *hair = &job->follow->pass.curves;
    guide_links links = job->follow->links;
    for (size_t strand = begin; strand < end; strand++) {
        vec3 root = strand_root(hair, strand);
        vec3 carried_root = root;
        quat turn = {0};
        for (size_t k = 0; k < links.per_strand; k++) {
            guide_link link = links.all[strand * links.per_strand + k];
            if (link.guide != NO_GUIDE) {
                size_t guide = (size_t)link.guide;
                quat skin = job->motion->skin_turns[guide];
                vec3 offset = vec3_sub(root, strand_root(&job->motion->reference, guide));
                vec3 place =
                    vec3_add(strand_root(&job->motion->guides, guide), quat_rotate(skin, offset));
                carried_root = vec3_add_scaled(carried_root, vec3_sub(place, root), link.weight);
                turn = quat_add_scaled(turn, skin, copysignf(link.weight, quat_dot(turn, skin)));
            }
        }
        job->roots[strand] = carried_root;
        job->turns[strand] = quat_normalize(turn);
        job->frames[strand] = quat_mul(job->turns[strand], hair->root_frame[strand]);
    }
}

/* Moves each strand rigidly with its guides' roots. */
static bool carry(mane_call *call, const guide_motion *motion, const follow_job *follow,
                  mane_value *result) {
    size_t count = follow->pass.curves.curve_count;
    carry_job job = {follow, motion, mane_scratch(call, count, sizeof(vec3)),
                     mane_scratch(call, count, sizeof(quat)),
                     mane_add(call, result, MANE_CURVE, "root_frame", MANE_F32, 4, count)};
    return job.roots && job.turns && job.frames &&
           mane_parallel_for(call, count, STRANDS_PER_TASK, carry_strands, &job) &&
           move_rigidly(
               call, result,
               &(strand_placing){{.curves = follow->pass.curves}, job.roots, .to = job.turns});
}

/* ---- The operator ---------------------------------------------------------------------------- */

static bool follow(mane_call *call, const guide_motion *motion, follow_job *job,
                   mane_value *result) {
    segments_job turns = {.pass.curves = motion->reference,
                          .skin_turns = motion->skin_turns,
                          .moved = motion->guides.P,
                          .with_stretch = !job->maintain_length};
    if (!tabulate_guides(call, PICK_KERNEL(call, measure_turns), turns, QUAT_IDENTITY,
                         &job->table) ||
        !part_links(call, &motion->reference, &motion->guides, job->pass.curves.curve_count,
                    &job->links)) {
        return false;
    }
    make_room_to_blend(&job->pass, &job->table);
    if (must_carry(call, &job->pass.curves, motion) && !carry(call, motion, job, result)) {
        return false;
    }
    job->pass.curves.value = result;
    return add_strand_pass(call, result, &job->pass, sizeof *job, PICK_KERNEL(call, follow_guides));
}

static bool evaluate(mane_call *call) {
    follow_job job = {.links = bound_links(call, mane_binding(call)),
                      .maintain_length = mane_param_bool(call, "maintain_length")};
    clearing clear = {.mode = CLEAR_SOFT, .distance = param_float(call, "distance")};
    const curves_view *hair = &job.pass.curves;
    guide_motion motion;
    if (!view_framed_curves(call, mane_input(call, "hair"), &job.pass.curves) ||
        !check_bound_count(call, "hair", "strands", hair->curve_count,
                           array_count(call, mane_binding(call), MANE_WHOLE, "links")) ||
        !read_motion(call, hair, &motion) || !pose_hair_obstacles(call, &clear.obstacles)) {
        return false;
    }
    mane_value *result = mane_copy(call, hair->value);
    clear.pass.curves = *hair;
    return (!cut_count(call, motion.guides.value) ||
            share_cut_count(call, result, motion.guides.value)) &&
           (same_points(call, &motion.guides, &motion.reference) ||
            follow(call, &motion, &job, result)) &&
           clear_strands(call, result, clear) && mane_output(call, "hair", result);
}

static const mane_port inputs[] = {
    TILED_HAIR_INPUT("The dense hair, groomed like the guides at rest."),
    {.name = "guides", .type = MANE_CURVES, .help = "The guides in motion."},
    {.name = "rest_guides",
     .type = MANE_CURVES,
     .help = "The reference that the guides' motion is measured from, such as a simulation's "
             "input. Default: the guides at the rest frame.",
     .flags = MANE_PORT_OPTIONAL},
    {.name = "collision_meshes",
     .type = MANE_MESH,
     .help = "Meshes that the hair stays out of.",
     .flags = MANE_PORT_OPTIONAL | MANE_PORT_LIST},
};

static const mane_port outputs[] = {HAIR_OUTPUT("The hair in motion.")};

static const mane_param params[] = {
    GUIDE_COUNT_PARAM,
    {.name = "maintain_length",
     .kind = MANE_BOOL,
     .default_json = "true",
     .help = "Keeps the length of each segment. Off, hair stretches as its guides do.",
     .stages = MANE_STAGE_EVALUATE},
    {.name = "collide_with_base_mesh",
     .kind = MANE_BOOL,
     .default_json = "false",
     .help = "Also keeps the hair out of the mesh that it grows on.",
     .flags = MANE_PARAM_CONSTANT},
    DISTANCE_PARAM,
    {.name = "parting_distance",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "A strand lets go of a guide that has moved this much further from its nearest one, "
             "as on the other side of a shoulder; 0 for never.",
     .min = 0,
     .max = 1000000000.0,
     .unit = "cm",
     .cm_power = 1,
     .stages = MANE_STAGE_EVALUATE},
};

const mane_operator adopt_guides_operator = {
    MANE_OPERATOR_SIZES,
    .name = "adopt_guides",
    .help = "Makes dense hair follow the motion of sparse guides. Curls keep their volume, and no "
            "strand follows a guide in another part or on the far side of an ear.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};
