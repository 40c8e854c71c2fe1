#include "glb/skinning.h"

#include "list.h"
#include "read/rotation.h"
#include "values/move.h"
#include "values/named_sets.h"
#include "values/skeleton.h"

enum { MOST_BONES = UINT16_MAX };

static matrix inverse_or_identity(const matrix *a) {
    matrix inverse;
    return matrix_invert(a, &inverse) ? inverse : MATRIX_IDENTITY;
}

static matrix scene_to_file(const mane_scene *scene) {
    matrix to_scene = scene_conversion(scene, 0.01, MANE_AXIS_Y);
    return inverse_or_identity(&to_scene);
}

rig_view view_rig(const mane_call *call, const mane_value *rig) {
    return (rig_view){mane_referred(call, rig, "first"),
                      mane_referred(call, rig, "bind"),
                      array_count(call, rig, MANE_WHOLE, "bones"),
                      array_data(call, rig, MANE_WHOLE, "bones"),
                      array_data(call, rig, MANE_WHOLE, "inverse_binds"),
                      array_data(call, rig, MANE_POINT, "influences")};
}

static const char *joint_name(const mane_call *call, const mane_value *mesh, int32_t attribute) {
    return after_prefix(mane_attribute_at(call, mesh, (size_t)attribute)->name, JOINT_POSE_PREFIX);
}

const char *bone_name(const mane_call *call, const rig_view *rig, size_t index) {
    return joint_name(call, rig->first, rig->bones[index].attribute);
}

/* ---- The hierarchy --------------------------------------------------------------------------- */

static const mane_array *joint_array(mane_call *call, const mane_value *mesh, const char *domain,
                                     const char *prefix, const char *name) {
    return mane_get(call, mesh, domain, scratch_format(call, "%s%s", prefix, name));
}

/* Lists the joints as the mesh has them, with parents that index that list, or are -1. */
static bool list_joints(mane_call *call, const mane_value *mesh, list *joints) {
    const mane_attribute *next;
    joint_pose pose;
    for (int32_t i = 0; (next = mane_attribute_at(call, mesh, (size_t)i)); i++) {
        if (read_joint_pose(next, &pose) &&
            !list_append(call, joints, &(bone){-1, i}, 1, sizeof(bone))) {
            return false;
        }
    }
    bone *all = joints->items;
    for (size_t j = 0; j < joints->count; j++) {
        const mane_array *parent = joint_array(call, mesh, MANE_WHOLE, JOINT_PARENT_PREFIX,
                                               joint_name(call, mesh, all[j].attribute));
        for (size_t k = 0; parent && all[j].parent < 0 && k < joints->count; k++) {
            const char *name = joint_name(call, mesh, all[k].attribute);
            bool same =
                strlen(name) == array_bytes(parent) && !memcmp(name, parent->data, strlen(name));
            all[j].parent = same ? (int32_t)k : -1;
        }
    }
    return joints->count < MOST_BONES ||
           mane_fail(call, "the mesh has %zu joints, and .glb holds %d", joints->count,
                     MOST_BONES - 1);
}

/* Puts parents first. Joints that share a name can make a circle, which is cut. */
static bool order_bones(mane_call *call, const list *joints, mane_value *rig) {
    const bone *all = joints->items;
    bone *bones = add_table(call, rig, "bones", joints->count + 1, sizeof *bones);
    int32_t *places = scratch_zeroed(call, joints->count, sizeof *places);
    int32_t *waiting = mane_scratch(call, joints->count, sizeof *waiting);
    if (!bones || !places || !waiting) {
        return false;
    }
    int32_t count = 0;
    bones[count++] = (bone){-1, -1};
    for (size_t j = 0; j < joints->count; j++) {
        size_t depth = 0;
        for (int32_t at = (int32_t)j; at >= 0 && !places[at]; at = all[at].parent) {
            places[waiting[depth++] = at] = -1;
        }
        while (depth-- > 0) {
            bone next = all[waiting[depth]];
            next.parent = next.parent >= 0 && places[next.parent] > 0 ? places[next.parent] : 0;
            places[waiting[depth]] = count;
            bones[count++] = next;
        }
    }
    return true;
}

static bool has_weights(const mane_call *call, const mane_value *mesh) {
    const mane_attribute *next;
    for (size_t i = 0; (next = mane_attribute_at(call, mesh, i)); i++) {
        if (strcmp(next->domain, MANE_POINT) == 0 && after_prefix(next->name, JOINT_PREFIX)) {
            return true;
        }
    }
    return false;
}

static bool add_bones(mane_call *call, const mane_value *mesh, mane_value *rig) {
    list joints = {0};
    bool weighted = has_weights(call, mesh);
    if (weighted && !list_joints(call, mesh, &joints)) {
        return false;
    }
    if (weighted && joints.count == 0) {
        mane_report(call, MANE_WARNING,
                    "the mesh has joints' weights but no skeleton, so it is written without a "
                    "skin; read the character from FBX, glTF or USD");
    }
    return order_bones(call, &joints, rig);
}

/* ---- Weights --------------------------------------------------------------------------------- */

static void add_influence(influence *to, int32_t index, float weight) {
    for (int k = 0; k < INFLUENCES; k++) {
        if (weight > to->weights[k]) {
            influence before = *to;
            to->bones[k] = index;
            to->weights[k] = weight;
            index = before.bones[k];
            weight = before.weights[k];
        }
    }
}

/* A point without weights follows the object. */
static void normalize_influence(influence *own) {
    double sum = 0;
    for (int k = 0; k < INFLUENCES; k++) {
        sum += own->weights[k];
    }
    for (int k = 0; k < INFLUENCES; k++) {
        own->weights[k] = sum > 0 ? (float)(own->weights[k] / sum) : (float)(k == 0);
    }
}

static bool add_influences(mane_call *call, mane_value *rig) {
    rig_view view = view_rig(call, rig);
    size_t count = array_count(call, view.first, MANE_POINT, "P");
    influence *all = mane_add(call, rig, MANE_POINT, "influences", MANE_I32, 2 * INFLUENCES, count);
    if (!all) {
        return false;
    }
    memset(all, 0, count * sizeof *all);
    for (size_t b = 1; b < view.bone_count; b++) {
        const mane_array *weights =
            joint_array(call, view.first, MANE_POINT, JOINT_PREFIX, bone_name(call, &view, b));
        for (size_t i = 0; weights && i < count; i++) {
            float weight = (float)array_number(weights, i * weights->components);
            if (weight > 1e-6f) {
                add_influence(&all[i], (int32_t)b, weight);
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        normalize_influence(&all[i]);
    }
    return true;
}

/* ---- Poses ----------------------------------------------------------------------------------- */

/* A shear is lost, and a mirror goes to x. */
static bone_key key_of(const matrix *local) {
    vec3 x = vec3_from_doubles(local->m[0]);
    vec3 y = vec3_from_doubles(local->m[1]);
    vec3 z = vec3_from_doubles(local->m[2]);
    float sign = matrix_determinant(local) < 0 ? -1.0f : 1.0f;
    quat turn = quat_from_normal(vec3_normalize_or(z, (vec3){0, 0, 1}), vec3_scale(x, sign));
    return (bone_key){vec3_from_doubles(local->m[3]), quat_normalize(turn),
                      (vec3){sign * vec3_length(x), vec3_length(y), vec3_length(z)}};
}

/* The object's move since the first sample. A skinned one is moved by its joints alone. */
static matrix object_motion(mane_call *call, const rig_view *rig, const mane_value *mesh) {
    if (rig->bone_count > 1 || same_or_both_absent(call, mesh, rig->first, MANE_WHOLE, "matrix")) {
        return MATRIX_IDENTITY;
    }
    matrix to_file = scene_to_file(call->scene);
    matrix first = mesh_matrix(call, rig->first);
    matrix now = mesh_matrix(call, mesh);
    first = matrix_mul(&to_file, &first);
    now = matrix_mul(&to_file, &now);
    matrix back;
    return matrix_invert(&first, &back) ? matrix_mul(&now, &back) : MATRIX_IDENTITY;
}

static bool find_joint_pose(mane_call *call, const rig_view *rig, const mane_value *mesh,
                            size_t index, joint_pose *out) {
    mane_attribute pose = *mane_attribute_at(call, rig->first, (size_t)rig->bones[index].attribute);
    pose.array = mane_get(call, mesh, MANE_WHOLE, pose.name);
    if (!pose.array || !read_joint_pose(&pose, out)) {
        return mane_fail(call, "the mesh has lost its joint \"%s\" since the first frame",
                         bone_name(call, rig, index));
    }
    matrix to_file = scene_to_file(call->scene);
    *out = (joint_pose){matrix_mul(&to_file, &out->now), matrix_mul(&to_file, &out->bind)};
    return true;
}

static bool add_inverse_binds(mane_call *call, mane_value *rig) {
    rig_view view = view_rig(call, rig);
    float *numbers =
        mane_add(call, rig, MANE_WHOLE, "inverse_binds", MANE_F32, 16, view.bone_count);
    for (size_t b = 0; numbers && b < view.bone_count; b++) {
        joint_pose pose = {.bind = MATRIX_IDENTITY};
        if (b > 0 && !find_joint_pose(call, &view, view.first, b, &pose)) {
            return false;
        }
        matrix inverse = inverse_or_identity(&pose.bind);
        for (size_t i = 0; i < 16; i++) {
            numbers[16 * b + i] = i % 4 == 3 ? (float)(i == 15) : (float)inverse.m[i / 4][i % 4];
        }
    }
    return numbers != NULL;
}

/* Returns what each bone does to the bind pose, as a reader of the keys will find it. */
static const matrix *pose_bones(mane_call *call, const rig_view *rig, const mane_value *mesh,
                                bone_key *keys) {
    matrix *worlds = mane_scratch(call, rig->bone_count, sizeof *worlds);
    for (size_t b = 0; worlds && b < rig->bone_count; b++) {
        joint_pose pose = {.now = b ? MATRIX_IDENTITY : object_motion(call, rig, mesh)};
        if (b > 0 && !find_joint_pose(call, rig, mesh, b, &pose)) {
            return NULL;
        }
        matrix parent = b ? worlds[rig->bones[b].parent] : MATRIX_IDENTITY;
        matrix local = inverse_or_identity(&parent);
        local = matrix_mul(&local, &pose.now);
        keys[b] = key_of(&local);
        local = matrix_from_parts(keys[b].translation, keys[b].rotation, keys[b].scale);
        worlds[b] = matrix_mul(&parent, &local);
    }
    for (size_t b = 0; worlds && b < rig->bone_count; b++) {
        matrix inverse = matrix_of_floats(rig->inverse_binds + 16 * b);
        worlds[b] = matrix_mul(&worlds[b], &inverse);
    }
    return worlds;
}

static matrix blend_bones(const matrix *moves, const influence *own) {
    matrix sum = {0};
    for (int k = 0; k < INFLUENCES && own->weights[k] > 0; k++) {
        for (int i = 0; i < 16; i++) {
            sum.m[i / 4][i % 4] += own->weights[k] * moves[own->bones[k]].m[i / 4][i % 4];
        }
    }
    return sum;
}

static const vec3 *point_vectors(const mane_call *call, const mane_value *mesh, const char *name) {
    const mane_array *array = mane_get(call, mesh, MANE_POINT, name);
    return array && array->scalar == MANE_F32 && array->components == 3 ? array->data : NULL;
}

/* By the transpose, as normals go back. */
static vec3 unskin_normal(const matrix *blend, vec3 normal) {
    return (vec3){vec3_dot(vec3_from_doubles(blend->m[0]), normal),
                  vec3_dot(vec3_from_doubles(blend->m[1]), normal),
                  vec3_dot(vec3_from_doubles(blend->m[2]), normal)};
}

/* Undoes the skinning of each point, so that the mesh fits the character's own bind pose. */
static bool add_bind_pose(mane_call *call, mane_value *rig) {
    rig_view view = view_rig(call, rig);
    matrix to_file = scene_to_file(call->scene);
    mane_value *mesh = convert_geometry(call, view.first, &to_file);
    bone_key *keys = mane_scratch(call, view.bone_count, sizeof *keys);
    const matrix *moves = mesh && keys ? pose_bones(call, &view, view.first, keys) : NULL;
    if (!moves) {
        return false;
    }
    mesh_view posed = view_mesh(call, mesh);
    const vec3 *normals = point_vectors(call, mesh, "N");
    const vec3 *offsets = view.bone_count > 1 ? point_vectors(call, mesh, BIND_OFFSET) : NULL;
    vec3 *P = add_vec3s(call, mesh, MANE_POINT, "P", posed.point_count);
    vec3 *N = add_vec3s(call, mesh, MANE_POINT, "N", posed.point_count);
    for (size_t i = 0; P && N && i < posed.point_count; i++) {
        matrix blend = blend_bones(moves, &view.influences[i]);
        matrix back = inverse_or_identity(&blend);
        P[i] = offsets && !vec3_equal(offsets[i], (vec3){0}) ? vec3_add(posed.P[i], offsets[i])
                                                             : matrix_point(&back, posed.P[i]);
        N[i] = normals ? unskin_normal(&blend, normals[i]) : (vec3){0};
    }
    return P && N && mane_refer(call, rig, "bind", mesh);
}

const mane_value *make_rig(mane_call *call, const mane_value *mesh) {
    mane_value *rig = mane_create(call, MANE_RECORD);
    return mane_refer(call, rig, "first", mesh) && add_bones(call, mesh, rig) &&
                   add_influences(call, rig) && add_inverse_binds(call, rig) &&
                   add_bind_pose(call, rig)
               ? rig
               : NULL;
}

bool key_bones(mane_call *call, const rig_view *rig, const mane_value *mesh, bone_key *keys,
               float *miss) {
    const matrix *moves = pose_bones(call, rig, mesh, keys);
    matrix to_file = scene_to_file(call->scene);
    mesh_view now = view_mesh(call, mesh);
    const vec3 *bind = array_data(call, rig->bind, MANE_POINT, "P");
    *miss = 0;
    for (size_t i = 0; moves && i < now.point_count; i++) {
        const influence *own = &rig->influences[i];
        vec3 gap = matrix_point(&to_file, now.P[i]);
        for (int k = 0; k < INFLUENCES && own->weights[k] > 0; k++) {
            gap = vec3_add_scaled(gap, matrix_point(&moves[own->bones[k]], bind[i]),
                                  -own->weights[k]);
        }
        *miss = max_float(vec3_length(gap), *miss);
    }
    return moves != NULL;
}
