#include "strands/rest_pose.h"

#include "strands/strands.h"

typedef struct unposing {
    size_t count;
    const vec3 *rest_roots;
    const quat *frames, *rest_frames;
    bool mirrored;
} unposing;

static const char *root_domain(const mane_call *call, const mane_value *geometry) {
    return value_is(call, geometry, MANE_CURVES) ? MANE_CURVE : MANE_POINT;
}

static const void *root_floats(const mane_call *call, const mane_value *geometry, const char *name,
                               uint32_t components) {
    const mane_array *array = mane_get(call, geometry, root_domain(call, geometry), name);
    return array && array->scalar == MANE_F32 && array->components == components ? array->data
                                                                                 : NULL;
}

/* False without a rest pose. Hair that has been through a file has lost its skin, and with it the
 * frames that would lead back there. */
static bool find_rest_pose(mane_call *call, const mane_value *geometry, unposing *job) {
    const mane_value *skin = mane_referred(call, geometry, "mesh");
    matrix at_rest = rest_matrix(call, geometry);
    *job = (unposing){.count = array_count(call, geometry, root_domain(call, geometry), REST_ROOT),
                      .rest_roots = root_floats(call, geometry, REST_ROOT, 3),
                      .frames = root_floats(call, geometry, "root_frame", 4),
                      .rest_frames = root_floats(call, geometry, REST_ROOT_FRAME, 4),
                      .mirrored = (matrix_determinant(&at_rest) < 0) != is_mirrored(call, skin)};
    if (!skin || !job->rest_roots || !job->frames || !job->rest_frames) {
        return false;
    }
    for (size_t i = 0; i < job->count; i++) {
        if (quat_dot(job->rest_frames[i], job->rest_frames[i]) == 0) {
            mane_report(call, MANE_WARNING,
                        "only some of the merged strands are bound to a rest_mesh, so this node's "
                        "result may differ from shot to shot; wire rest_mesh for them all");
            return false;
        }
    }
    return true;
}

static bool unpose_points(mane_call *call, const mane_value *geometry, unposing job,
                          mane_value *out) {
    if (!value_is(call, geometry, MANE_CURVES)) {
        return mane_share(call, out, MANE_POINT, "P",
                          mane_get(call, geometry, MANE_POINT, REST_ROOT));
    }
    strand_placing placing = {{.curves = view_curves(call, geometry)},
                              job.rest_roots,
                              job.frames,
                              job.rest_frames,
                              .mirrored = job.mirrored};
    return move_rigidly(call, out, &placing);
}

static const mane_value *unpose(mane_call *call, const mane_value *geometry, unposing job) {
    const char *domain = root_domain(call, geometry);
    matrix at_rest = rest_matrix(call, geometry);
    mane_value *skin = mane_copy(call, mane_referred(call, geometry, "mesh"));
    mane_value *out = mane_copy(call, geometry);
    bool done = unpose_points(call, geometry, job, out) &&
                mane_share(call, out, domain, "root_frame",
                           mane_get(call, geometry, domain, REST_ROOT_FRAME)) &&
                mane_share(call, out, domain, REST_ROOT, NULL) &&
                set_mesh_matrix(call, skin, &at_rest) && mane_refer(call, out, "mesh", skin);
    return done ? out : NULL;
}

const mane_value *in_rest_pose(mane_call *call, const mane_value *geometry) {
    unposing job;
    return find_rest_pose(call, geometry, &job) ? unpose(call, geometry, job) : geometry;
}

/* Whether the roots are where they are at rest, but for rounding. */
static bool is_at_rest(mane_call *call, const mane_value *hair, const unposing *job) {
    curves_view curves = view_curves(call, hair);
    const vec3 *roots = gather_roots(call, &curves);
    for (size_t strand = 0; roots && strand < job->count; strand++) {
        vec3 root = job->rest_roots[strand];
        if (curve_point_count(&curves, strand) > 0 &&
            vec3_distance(roots[strand], root) > 1e-3f * vec3_length(root)) {
            return false;
        }
    }
    return true;
}

bool both_in_rest_pose(mane_call *call, const mane_value **hair, const mane_value **others,
                       const char *port) {
    if (!*others) {
        return (*hair = in_rest_pose(call, *hair)) != NULL;
    }
    unposing own;
    unposing theirs;
    bool has_own = find_rest_pose(call, *hair, &own);
    bool has_theirs = find_rest_pose(call, *others, &theirs);
    if (has_own && has_theirs) {
        *hair = unpose(call, *hair, own);
        *others = unpose(call, *others, theirs);
    } else if (has_own != has_theirs &&
               !is_at_rest(call, has_own ? *hair : *others, has_own ? &own : &theirs)) {
        mane_report(call, MANE_WARNING,
                    "only one of hair and %s is bound to a rest_mesh, so they are matched in this "
                    "shot's pose and the groom differs from shot to shot; scatter or attach the "
                    "%s with the same rest_mesh",
                    port, has_own ? port : "hair");
    }
    return *hair && *others && !mane_stopped(call);
}
