/* Carries strands or maps to another mesh. A point of a strand moves with the rough match of the
 * two meshes, which keeps the silhouette, and near the skin also by what that match leaves undone.
 */
#include "match.h"
#include "steer.h"

#include "strands/rest_pose.h"
#include "strands/strands.h"
#include "values/attributes.h"

#include <string.h>

/* The length over which the skins' difference is averaged along a strand, in falloffs. */
#define BLUR 0.3f

/* The most that a segment is stretched or shrunk, beyond the scale of the whole. */
#define MOST_STRETCH 1.15f

/* A strand that has left its path aims to meet it again this many segments on. */
#define RETURN_SEGMENTS 3

typedef struct carrying {
    const match *pair;
    curves_view hair;
    const anchor *roots;
    const vec3 *residues; /* at the source's points */
    obstacle target;
    float falloff, distance;
    vec3 *P;
} carrying;

static vec3 residue_near(const carrying *job, vec3 point, bvh_hit *hint) {
    const skin *from = job->pair->from;
    anchor under = nearest_anchor(&from->tree, point, hint);
    float height = job->pair->rough.scale * sqrtf(hint->distance_squared) / job->falloff;
    return vec3_scale(anchor_position(job->residues, from->triangles.points, under),
                      1 / (1 + height * height));
}

/* The nearest skin can jump, as from a cheek to a shoulder. The root keeps its value. */
static void blur(const carrying *job, const vec3 *from, size_t count, vec3 *values) {
    float reach = BLUR * job->falloff / job->pair->rough.scale;
    for (size_t i = count - 1; i > 1; i--) {
        float kept = reach / (reach + vec3_distance(from[i - 1], from[i]));
        values[i - 1] = vec3_lerp(values[i - 1], values[i], kept);
    }
    for (size_t i = 1; i < count; i++) {
        float kept = reach / (reach + vec3_distance(from[i - 1], from[i]));
        values[i] = vec3_lerp(values[i], values[i - 1], kept);
    }
}

/* Replaces the wanted path P with one that keeps out of the skin, and about keeps its length. */
static void follow_path(const carrying *job, const vec3 *from, size_t count, bvh_hit *hint,
                        vec3 *P) {
    steering strand = {.skin = &job->target, .distance = job->distance, .hint = *hint};
    vec3 before = P[0];
    for (size_t i = 1; i < count; i++) {
        vec3 wanted = vec3_sub(P[i], before);
        float length = job->pair->rough.scale * vec3_distance(from[i - 1], from[i]);
        length = clamp_float(vec3_length(wanted), length / MOST_STRETCH, length * MOST_STRETCH);
        vec3 ahead = vec3_normalize_or(wanted, strand.heading);
        vec3 back = vec3_sub(before, P[i - 1]);
        back = vec3_add_scaled(back, ahead, -vec3_dot(back, ahead));
        vec3 aim = vec3_add_scaled(back, ahead, RETURN_SEGMENTS * length + vec3_length(back));
        before = P[i];
        P[i] = steer_clear(&strand, P[i - 1], vec3_scale(vec3_normalize_or(aim, ahead), length));
    }
    *hint = strand.hint;
}

static void carry_strand(const carrying *job, size_t strand, bvh_hit hints[2]) {
    const vec3 *from = strand_points(&job->hair, strand);
    size_t count = curve_point_count(&job->hair, strand);
    vec3 *P = job->P + job->hair.offsets[strand];
    vec3 root = place_on(job->pair->to, job->roots[strand]);
    P[0] = vec3_sub(root, warp_point(&job->pair->rough, from[0]));
    for (size_t i = 1; i < count; i++) {
        P[i] = residue_near(job, from[i], &hints[0]);
    }
    blur(job, from, count, P);
    P[0] = root;
    for (size_t i = 1; i < count; i++) {
        P[i] = vec3_add(P[i], warp_point(&job->pair->rough, from[i]));
    }
    follow_path(job, from, count, &hints[1], P);
}

static void carry_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const carrying *job = user;
    bvh_hit hints[2] = {{0}, {0}};
    for (size_t strand = begin; strand < end; strand++) {
        if (curve_point_count(&job->hair, strand) > 0) {
            carry_strand(job, strand, hints);
        }
    }
}

static const vec3 *find_residues(mane_call *call, const match *pair) {
    const mesh_view *from = &pair->from->mesh;
    const anchor *anchors = match_points(call, pair, from->P, from->point_count);
    vec3 *residues = anchors ? mane_scratch(call, from->point_count, sizeof *residues) : NULL;
    for (size_t p = 0; residues && p < from->point_count; p++) {
        residues[p] =
            vec3_sub(place_on(pair->to, anchors[p]), warp_point(&pair->rough, from->P[p]));
    }
    return residues;
}

static bool carry_strands(mane_call *call, const match *pair, mane_value *binding) {
    const mane_value *hair = mane_input(call, "geometry");
    if (mane_input(call, "source") && !(hair = mane_settle(call, in_rest_pose(call, hair)))) {
        return false;
    }
    mane_value *out = mane_copy(call, hair);
    const mane_value *bound = bind_obstacle(call, pair->to->mesh.value);
    carrying job = {.pair = pair,
                    .hair = view_curves(call, hair),
                    .residues = find_residues(call, pair),
                    .falloff = max_float(param_float(call, "falloff"), 1e-20f),
                    .distance = param_float(call, "distance")};
    size_t count = job.hair.curve_count;
    job.roots = match_points(call, pair, gather_roots(call, &job.hair), count);
    job.P = add_vec3s(call, out, MANE_POINT, "P", job.hair.point_count);
    return bound && job.residues && job.roots && job.P &&
           pose_obstacle(call, bound, pair->to->mesh.value, "mesh", &job.target) &&
           mane_parallel_for(call, count, 64, carry_range, &job) &&
           keep_table(call, binding, "anchors", job.roots, count, sizeof(anchor)) &&
           bind_strands(call, binding, pair->to, out);
}

static bool read_landmarks(mane_call *call, landmarks *out) {
    const mane_value *from = mane_input(call, "source_landmarks");
    const mane_value *to = mane_input(call, "landmarks");
    size_t count = array_count(call, to, MANE_POINT, "P");
    *out =
        (landmarks){array_data(call, from, MANE_POINT, "P"), array_data(call, to, MANE_POINT, "P"),
                    array_count(call, from, MANE_POINT, "P")};
    return out->count == count || mane_fail(call,
                                            "source_landmarks has %zu points but landmarks has "
                                            "%zu; they must be pairs, in one order",
                                            out->count, count);
}

static bool open_skins(mane_call *call, bool of_mesh, skin *from, skin *to) {
    const mane_value *geometry = mane_input(call, "geometry");
    const mane_value *source = mane_input(call, "source");
    source = source ? source : of_mesh ? geometry : mane_referred(call, geometry, "mesh");
    if (!source) {
        mane_fail(call,
                  "the strands have no skin; wire the mesh that they were groomed on to `source`");
        return false;
    }
    mesh_view target;
    return view_rest_mesh(call, &target) && open_skin(call, target, "mesh", to) &&
           open_skin(call, view_mesh(call, source), "source", from);
}

static bool bind(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    bool of_mesh = value_is(call, mane_input(call, "geometry"), MANE_MESH);
    bool by_uv = strcmp(mane_param_text(call, "mode"), "uv") == 0;
    skin from;
    skin to;
    landmarks marks;
    match pair;
    if (!open_skins(call, of_mesh, &from, &to) || !read_landmarks(call, &marks)) {
        return false;
    }
    if (!of_mesh) {
        return match_skins(call, &from, &to, marks, by_uv, &pair) &&
               carry_strands(call, &pair, binding) && mane_keep(call, binding);
    }
    /* Maps are fetched, so the match runs the other way. */
    if (!match_skins(call, &to, &from, (landmarks){marks.to, marks.from, marks.count}, by_uv,
                     &pair)) {
        return false;
    }
    const anchor *anchors = match_points(call, &pair, points_and_middles(call, &to.mesh),
                                         to.mesh.point_count + to.mesh.face_count);
    return anchors && bind_maps(call, binding, &from, &to.mesh, anchors) &&
           mane_keep(call, binding);
}

static bool evaluate(mane_call *call) {
    return mane_referred(call, mane_binding(call), "strands")
               ? output_strands(call)
               : output_maps(call, mane_input(call, "mesh"));
}

#define AT_REST .flags = MANE_PORT_OPTIONAL, .stages = MANE_STAGE_BIND

static const mane_port inputs[] = {
    {.name = "geometry",
     .type = "curves|mesh",
     .help = "Strands, which are taken as they are at the rest frame, or a mesh with maps."},
    {.name = "mesh", .type = MANE_MESH, .help = "The new skin."},
    {.name = "rest_mesh",
     .type = MANE_MESH,
     AT_REST,
     .help = "The new skin's rest pose. Default: `mesh` at the rest frame."},
    {.name = "source",
     .type = MANE_MESH,
     AT_REST,
     .help = "The old skin's rest pose. Default: the strands' skin, or the mesh with the maps, at "
             "the rest frame."},
    {.name = "source_landmarks",
     .type = "roots|curves|mesh",
     AT_REST,
     .help = "Points on the old skin, such as the nose, ears and crown."},
    {.name = "landmarks",
     .type = "roots|curves|mesh",
     AT_REST,
     .help = "The same places on the new skin, in the same order."},
};

static const mane_port outputs[] = {
    {.name = "geometry",
     .passes = "geometry",
     .help = "The strands on the new skin, or that skin with the maps."}};

static const mane_param params[] = {
    {.name = "mode",
     .kind = MANE_ENUM,
     .default_json = "\"shape\"",
     .choices = "shape|uv",
     .stages = MANE_STAGE_BIND,
     .help = "`shape` lines the meshes up by their landmarks, or else their bounds, and takes the "
             "nearest place. `uv` takes the place with the same UV."},
    {.name = "falloff",
     .kind = MANE_FLOAT,
     .default_json = "5",
     .min = 0,
     .max = 1e9,
     .unit = "cm",
     .cm_power = 1,
     .flags = MANE_PARAM_ABOVE_MIN,
     .stages = MANE_STAGE_BIND,
     .help = "The height at which hair follows half of the difference between the skins. Higher "
             "hair keeps its own outline."},
    {.name = "distance",
     .kind = MANE_FLOAT,
     .default_json = "0.05",
     .min = 0,
     .max = 1e9,
     .unit = "cm",
     .cm_power = 1,
     .stages = MANE_STAGE_BIND,
     .help = "How far points are kept outside the new skin at rest. No span passes through it."},
    NAMES_PARAM,
};

const mane_operator transfer_operator = {
    MANE_OPERATOR_SIZES,
    .name = "transfer",
    .help = "Carries a groom, its guides or a mesh's maps to another mesh, by shape or by UV.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};
