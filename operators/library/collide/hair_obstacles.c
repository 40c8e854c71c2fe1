#include "collide/hair_obstacles.h"

#include <stdio.h>

#define NAME_SIZE 32

/* The skin and then the wired meshes. */
typedef struct mesh_list {
    const mane_value *skin;
    size_t skin_count, count;
} mesh_list;

static mesh_list list_meshes(mane_call *call) {
    const mane_value *skin = mane_param_bool(call, "collide_with_base_mesh")
                                 ? mane_referred(call, mane_input(call, "hair"), "mesh")
                                 : NULL;
    size_t skin_count = skin != NULL;
    return (mesh_list){skin, skin_count, skin_count + mane_input_count(call, "collision_meshes")};
}

/* Also gives the name under which the binding refers to the mesh's obstacle. */
static const mane_value *mesh_at(mane_call *call, const mesh_list *meshes, size_t index,
                                 char name[NAME_SIZE]) {
    if (index < meshes->skin_count) {
        (void)snprintf(name, NAME_SIZE, "the hair's mesh");
        return meshes->skin;
    }
    (void)snprintf(name, NAME_SIZE, "collision_meshes[%u]", (unsigned)(index - meshes->skin_count));
    return mane_input_link(call, "collision_meshes", index - meshes->skin_count);
}

bool bind_hair_obstacles(mane_call *call, mane_value *binding) {
    mesh_list meshes = list_meshes(call);
    for (size_t k = 0; k < meshes.count; k++) {
        char name[NAME_SIZE];
        const mane_value *bound = bind_obstacle(call, mesh_at(call, &meshes, k, name));
        if (!bound || !mane_refer(call, binding, name, bound)) {
            return false;
        }
    }
    return true;
}

bool pose_hair_obstacles(mane_call *call, hair_obstacles *out) {
    mesh_list meshes = list_meshes(call);
    obstacle *obstacles = mane_scratch(call, meshes.count, sizeof *obstacles);
    *out = (hair_obstacles){obstacles, meshes.count, meshes.skin_count};
    for (size_t k = 0; obstacles && k < meshes.count; k++) {
        char name[NAME_SIZE];
        const mane_value *mesh = mesh_at(call, &meshes, k, name);
        const mane_value *bound = mane_referred(call, mane_binding(call), name);
        if (!bound) {
            return mane_fail(call, "%s is absent at the rest frame; it must last the whole shot",
                             name);
        }
        if (!pose_obstacle(call, bound, mesh, name, &obstacles[k])) {
            return false;
        }
    }
    return obstacles != NULL;
}
