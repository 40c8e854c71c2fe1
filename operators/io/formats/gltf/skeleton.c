#include "gltf/skeleton.h"

#include "read/joints.h"

const char *gltf_joint_name(const gltf *document, int32_t node) {
    const char *name = gltf_text(document->nodes.items[node], "name", NULL);
    return name ? name : scratch_format(document->call, "node%d", node);
}

bool gltf_keep_joint_names(const gltf *document, const gltf_table *joints, mane_value *part) {
    mane_call *call = document->call;
    list names = {0};
    for (size_t j = 0; j < joints->count; j++) {
        const char *name = gltf_joint_name(document, joints->items[j]->valueint);
        if (!list_append(call, &names, name, strlen(name) + 1, 1)) {
            return false;
        }
    }
    return add_copy(call, part, MANE_WHOLE, "joint_names", MANE_U8, 1, names.items, names.count);
}

/* The name of each node that is one of the part's joints, and else NULL. */
static const char **name_nodes(mane_call *call, const mane_value *part) {
    const mane_array *joints = mane_get(call, part, MANE_WHOLE, "joints");
    const int32_t *nodes = joints->data;
    int32_t last = 0;
    for (size_t j = 0; j < joints->count; j++) {
        last = nodes[j] > last ? nodes[j] : last;
    }
    const char **names = scratch_zeroed(call, (size_t)last + 1, sizeof *names);
    const char *name = array_data(call, part, MANE_WHOLE, "joint_names");
    for (size_t j = 0; names && j < joints->count; j++, name += strlen(name) + 1) {
        names[nodes[j]] = name;
    }
    return names;
}

static const char *parent_name(const char *const *names, const int32_t *parents, int32_t node) {
    int32_t above = parents[node];
    while (above >= 0 && !names[above]) {
        above = parents[above];
    }
    return above < 0 ? NULL : names[above];
}

static matrix inverse_bind(const float *inverses, size_t joint) {
    return inverses ? matrix_of_floats(inverses + 16 * joint) : MATRIX_IDENTITY;
}

/* The bind pose is placed by the topmost joint, as the mesh's own is. */
bool gltf_add_skeleton(mane_call *call, const mane_value *part, const posed_nodes *nodes,
                       mane_value *mesh) {
    size_t count = array_count(call, part, MANE_WHOLE, "joints");
    const int32_t *joints = array_data(call, part, MANE_WHOLE, "joints");
    const float *inverses = array_data(call, part, MANE_WHOLE, "inverse_binds");
    size_t root = 0;
    for (size_t j = 0; j < count; j++) {
        root = joints[j] < joints[root] ? j : root;
    }
    matrix placing = inverse_bind(inverses, root);
    placing = matrix_mul(&nodes->unanimated[joints[root]], &placing);
    const char **names = name_nodes(call, part);
    for (size_t j = 0; names && j < count; j++) {
        matrix inverse = inverse_bind(inverses, j);
        joint_pose pose = {.bind = nodes->unanimated[joints[j]]};
        if (matrix_invert(&inverse, &pose.now)) {
            pose.bind = matrix_mul(&placing, &pose.now);
        }
        pose.now = nodes->now ? nodes->now[joints[j]] : pose.bind;
        if (!add_joint(call, mesh, names[joints[j]], parent_name(names, nodes->parents, joints[j]),
                       &pose)) {
            return false;
        }
    }
    return names != NULL;
}
