/* A mesh's points under its blend shapes and its skin. */
#include "parts.h"

enum { GRAIN = 4096 };

const ufbx_skin_deformer *skin_of(const ufbx_mesh *mesh) {
    for (size_t i = 0; i < mesh->skin_deformers.count; i++) {
        const ufbx_skin_deformer *skin = mesh->skin_deformers.data[i];
        if (skin->weights.count > 0 && skin->vertices.count >= mesh->num_vertices) {
            return skin;
        }
    }
    return NULL;
}

/* The topmost joint that has weights. */
static const ufbx_skin_cluster *root_of(const ufbx_skin_deformer *skin) {
    const ufbx_skin_cluster *root = skin->clusters.data[skin->weights.data[0].cluster_index];
    for (size_t i = 0; i < skin->clusters.count; i++) {
        const ufbx_skin_cluster *joint = skin->clusters.data[i];
        if (joint->num_weights > 0 && joint->bone_node->node_depth < root->bone_node->node_depth) {
            root = joint;
        }
    }
    return root;
}

/* `placed` after a move from `from` to `to`. As it is, where `from` has no volume. */
static ufbx_matrix carried(const ufbx_matrix *placed, const ufbx_matrix *from,
                           const ufbx_matrix *to) {
    if (from == to || ufbx_matrix_determinant(from) == 0) {
        return *placed;
    }
    ufbx_matrix move = ufbx_matrix_invert(from);
    move = ufbx_matrix_mul(to, &move);
    return ufbx_matrix_mul(&move, placed);
}

static const ufbx_skin_cluster *cluster_of(const ufbx_node *joint) {
    ufbx_connection_list links = joint->element.connections_src;
    for (size_t i = 0; i < links.count; i++) {
        const ufbx_skin_cluster *cluster = ufbx_as_skin_cluster(links.data[i].dst);
        if (cluster && ufbx_matrix_determinant(&cluster->bind_to_world) != 0) {
            return cluster;
        }
    }
    return NULL;
}

const ufbx_node *joint_from(const ufbx_node *node) {
    while (node && !node->bone && !cluster_of(node)) {
        node = node->parent;
    }
    return node;
}

/* Files are saved in any pose, so eyes and props go back with the joint that they hang from. */
static ufbx_matrix unposed(const ufbx_node *node, ufbx_matrix placed) {
    for (const ufbx_node *above = node; above; above = above->parent) {
        const ufbx_skin_cluster *joint = cluster_of(above);
        if (joint) {
            return carried(&placed, &above->node_to_world, &joint->bind_to_world);
        }
    }
    return placed;
}

static ufbx_matrix bind_matrix(const ufbx_node *node, const ufbx_skin_deformer *skin) {
    if (!skin) {
        return unposed(node, node->geometry_to_world);
    }
    const ufbx_skin_cluster *root = root_of(skin);
    return ufbx_matrix_determinant(&root->bind_to_world) != 0
               ? ufbx_matrix_mul(&root->bind_to_world, &root->geometry_to_bone)
               : root->geometry_to_world;
}

static const ufbx_vec3 *blend_shapes(mane_call *call, const ufbx_mesh *mesh) {
    list points = {0};
    if (!list_append(call, &points, mesh->vertices.data, mesh->num_vertices, sizeof(ufbx_vec3))) {
        return NULL;
    }
    for (size_t i = 0; i < mesh->blend_deformers.count; i++) {
        ufbx_add_blend_vertex_offsets(mesh->blend_deformers.data[i], points.items,
                                      mesh->num_vertices, 1);
    }
    return points.items;
}

typedef struct skinning {
    const ufbx_vec3 *from;
    vec3 *to;
    const ufbx_skin_deformer *skin; /* or NULL */
    const ufbx_matrix *unweighted;
    const ufbx_matrix *flattening; /* or NULL */
} skinning;

static void skin_points(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const skinning *job = user;
    for (size_t i = begin; i < end; i++) {
        ufbx_vec3 point = job->from[i];
        if (job->skin) {
            ufbx_matrix blended = ufbx_get_skin_vertex_matrix(job->skin, i, job->unweighted);
            point = ufbx_transform_position(&blended, point);
        }
        if (job->flattening) {
            point = ufbx_transform_position(job->flattening, point);
        }
        job->to[i] = (vec3){(float)point.x, (float)point.y, (float)point.z};
    }
}

bool pose_mesh(const fbx_request *request, const ufbx_node *node, raw_object *raw,
               ufbx_matrix *world) {
    mane_call *call = request->call;
    const ufbx_mesh *mesh = node->mesh;
    const ufbx_skin_deformer *skin = skin_of(mesh);
    bool blends = mesh->blend_deformers.count > 0 && !request->bind_pose;
    /* A skin puts the points of a mesh's first instance into the world. */
    const ufbx_node *first = skin && mesh->instances.count > 0 ? mesh->instances.data[0] : node;
    skinning job = {.from = blends ? blend_shapes(call, mesh) : mesh->vertices.data,
                    .to = mane_scratch(call, mesh->num_vertices, sizeof(vec3)),
                    .skin = request->bind_pose ? NULL : skin,
                    .unweighted = &first->geometry_to_world};
    *world = request->bind_pose ? bind_matrix(node, skin)
             : skin             ? ufbx_identity_matrix
                                : node->geometry_to_world;
    *world = carried(world, &first->geometry_to_world, &node->geometry_to_world);
    /* Joints are given in the points' space, and a prop that is scaled to nothing has none. */
    const ufbx_matrix placing = *world;
    if (request->wants_skeleton && ufbx_matrix_determinant(&placing) == 0) {
        job.flattening = &placing;
        *world = ufbx_identity_matrix;
    }
    raw->points = (mane_array){job.to, mesh->num_vertices, 3, MANE_F32};
    raw->clockwise = job.skin && ufbx_matrix_determinant(&root_of(skin)->geometry_to_world) < 0;
    return job.from && job.to &&
           mane_parallel_for(call, mesh->num_vertices, GRAIN, skin_points, &job);
}

/* ---- The skeleton ---------------------------------------------------------------------------- */

typedef struct skeleton {
    const ufbx_scene *saved;
    ufbx_matrix to_points;
    bool bind_pose;
    raw_joint *joints;
    size_t count;
    bool *listed; /* for each node */
} skeleton;

static void store_matrix(const skeleton *out, const ufbx_matrix *in_world, double to[16]) {
    ufbx_matrix own = ufbx_matrix_mul(&out->to_points, in_world);
    for (int i = 0; i < 16; i++) {
        to[i] = i % 4 < 3 ? own.v[i / 4 * 3 + i % 4] : i == 15;
    }
}

static void list_joint(skeleton *out, const ufbx_node *bone, const ufbx_matrix *bind) {
    const ufbx_node *above = joint_from(bone->parent);
    raw_joint *joint = &out->joints[out->count++];
    *joint = (raw_joint){.name = bone->name.data, .parent = above ? above->name.data : NULL};
    store_matrix(out, bind, joint->bind);
    store_matrix(out, out->bind_pose ? bind : &bone->node_to_world, joint->now);
    out->listed[bone->typed_id] = true;
}

/* A game's clips need the joints without weights too, such as the root. */
static void list_joints_from(skeleton *out, const ufbx_node *node) {
    for (; (node = joint_from(node)) && !out->listed[node->typed_id]; node = node->parent) {
        const ufbx_node *saved = out->saved->nodes.data[node->typed_id];
        ufbx_matrix bind = unposed(saved, saved->node_to_world);
        list_joint(out, node, &bind);
    }
}

static void list_skin(skeleton *out, const ufbx_node *node, const ufbx_skin_deformer *skin) {
    ufbx_matrix placing = bind_matrix(node, skin);
    for (size_t i = 0; i < skin->clusters.count; i++) {
        ufbx_matrix bind = ufbx_matrix_invert(&skin->clusters.data[i]->geometry_to_bone);
        bind = ufbx_matrix_mul(&placing, &bind);
        list_joint(out, skin->clusters.data[i]->bone_node, &bind);
    }
    for (size_t i = 0; i < skin->clusters.count; i++) {
        list_joints_from(out, skin->clusters.data[i]->bone_node->parent);
    }
}

bool pose_joints(const fbx_request *request, const ufbx_node *node, const ufbx_scene *saved,
                 const ufbx_matrix *world, raw_object *raw) {
    const ufbx_skin_deformer *skin = skin_of(node->mesh);
    if (!skin && !joint_from(node)) {
        return true;
    }
    size_t most = saved->nodes.count + (skin ? skin->clusters.count : 0);
    skeleton out = {.saved = saved,
                    .to_points = ufbx_matrix_invert(world),
                    .bind_pose = request->bind_pose,
                    .joints = mane_scratch(request->call, most, sizeof(raw_joint)),
                    .listed = scratch_zeroed(request->call, saved->nodes.count, sizeof(bool))};
    if (!out.joints || !out.listed) {
        return false;
    }
    if (skin) {
        list_skin(&out, node, skin);
    } else {
        list_joints_from(&out, node);
    }
    raw->joints = out.joints;
    raw->joint_count = out.count;
    return true;
}
