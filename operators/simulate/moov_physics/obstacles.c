/* Chooses the colliders of a frame. What no strand can reach, a listed mesh or a piece of one, is
 * left out altogether: the frame is then that of a scene without it. */
#include "simulation.h"

#include "mesh/pieces.h"
#include "reach.h"

#include <stdio.h>
#include <string.h>

/* A piece leaves its shape at this many times the hair's reach, so that one which comes and goes
 * does not have the shape made again each time. */
#define LEAVING_SCALE 2.0f

typedef struct mesh_input {
    const mane_value *before, *now;
} mesh_input;

static mesh_input base_mesh_of(const simulation *sim) {
    const mane_value *wired = mane_input(sim->call, "base_mesh");
    return wired ? (mesh_input){mane_input_before(sim->call, "base_mesh", 0), wired}
                 : (mesh_input){sim->hair_before.mesh, sim->hair.mesh};
}

/* A mesh on its way to being an obstacle. */
typedef struct candidate {
    char name[32];
    mesh_view from, to;
    float jump; /* a point that moves further in this frame has jumped */
    const mane_value *shape_before, *shape;
    bool *reached_by;
} candidate;

/* The base mesh is number 0, and the listed meshes follow. */
static candidate view_candidate(const simulation *sim, size_t number, mesh_input input,
                                const mane_value *before) {
    mane_call *call = sim->call;
    float limit = sim->settings.solver.teleport_distance * sim->settings.to_scene;
    candidate mesh = {.to = view_mesh(call, input.now), .jump = sim->teleported ? limit : INFINITY};
    (void)snprintf(mesh.name, sizeof mesh.name, "collider_%zu", number);
    mesh.from = input.before ? view_mesh(call, input.before) : mesh.to;
    mesh.from = same_faces(&mesh.from, &mesh.to) ? mesh.from : mesh.to;
    const mane_value *shape = before ? mane_referred(call, before, mesh.name) : NULL;
    mesh.shape_before = shape && shape_fits(call, shape, &mesh.to) ? shape : NULL;
    return mesh;
}

static bool has_jumped(const candidate *mesh, vec3 from, vec3 to) {
    return mesh->jump < INFINITY && vec3_distance(from, to) > mesh->jump;
}

/* A collider that jumps when the hair does must not sweep through it on the way. */
static bool shape_jumps(const mane_call *call, const candidate *mesh) {
    shape_points used = points_of_shape(call, mesh->shape, &mesh->to);
    for (size_t i = 0; mesh->jump < INFINITY && i < used.count; i++) {
        if (has_jumped(mesh, shape_point(used, &mesh->from, i), shape_point(used, &mesh->to, i))) {
            return true;
        }
    }
    return false;
}

/* The box that the points [begin, end) stay in through the frame. */
static bounds swept_box(const candidate *mesh, size_t begin, size_t end) {
    bounds box = NO_BOUNDS;
    for (size_t i = begin; i < end; i++) {
        vec3 from = mesh->from.P[i];
        vec3 to = mesh->to.P[i];
        box = bounds_with_point(bounds_with_point(box, to), has_jumped(mesh, from, to) ? to : from);
    }
    return box;
}

static const bounds *swept_boxes(mane_call *call, const candidate *mesh,
                                 const mesh_pieces *pieces) {
    bounds *boxes = mane_scratch(call, pieces->count, sizeof *boxes);
    for (size_t i = 0; boxes && i < pieces->count; i++) {
        boxes[i] = NO_BOUNDS;
    }
    for (size_t begin = 0, end = 0; boxes && begin < mesh->to.point_count; begin = end) {
        int32_t piece = pieces->of_point[begin];
        while (end < mesh->to.point_count && pieces->of_point[end] == piece) {
            end++;
        }
        boxes[piece] = bounds_joined(boxes[piece], swept_box(mesh, begin, end));
    }
    return boxes;
}

static bool *flag_blocks(const simulation *sim, bool value) {
    bool *flags = mane_scratch(sim->call, sim->layout.block_count, sizeof *flags);
    return flags ? memset(flags, value, sim->layout.block_count * sizeof *flags) : NULL;
}

/* Gives the mesh the shape of its pieces in reach, and notes the blocks that reach them. */
static bool choose_pieces(const simulation *sim, const hair_reach *hair, candidate *mesh) {
    mane_call *call = sim->call;
    mesh_pieces pieces;
    if (mesh->shape_before) {
        pieces = pieces_of_shape(call, mesh->shape_before);
    } else if (!find_pieces(call, &mesh->to, &pieces)) {
        return false;
    }
    const bounds *boxes = swept_boxes(call, mesh, &pieces);
    uint8_t *chosen = mane_scratch(call, pieces.count, sizeof *chosen);
    mesh->reached_by = flag_blocks(sim, false);
    if (!boxes || !chosen || !mesh->reached_by) {
        return false;
    }
    for (size_t i = 0; i < pieces.count; i++) {
        chosen[i] = reaches(hair, boxes[i], pieces.chosen && pieces.chosen[i] ? LEAVING_SCALE : 1);
        if (chosen[i]) {
            mark_reaching_blocks(hair, boxes[i], mesh->reached_by);
        }
    }
    bool same = pieces.chosen && memcmp(pieces.chosen, chosen, pieces.count) == 0;
    mesh->shape =
        same ? mesh->shape_before : make_shape_of_pieces(call, &mesh->to, &pieces, chosen);
    return mesh->shape != NULL;
}

/* The space that points knew to be empty may hold a piece that has only now come into reach. Those
 * in contact keep their force and their side. */
static const stored_touch *without_empty_space(const simulation *sim, const stored_touch *known) {
    stored_touch *touches = mane_scratch(sim->call, sim->layout.row_count, sizeof *touches);
    for (size_t row = 0; touches && row < sim->layout.row_count; row++) {
        stored_touch *touch = &touches[row];
        *touch = known[row];
        for (size_t lane = 0; lane < BLOCK_WIDTH; lane++) {
            if (touch->shelter[lane] >= 0 && touch->distance[lane] > 0) {
                touch->side[lane] = 0;
            }
            touch->distance[lane] = min_float(touch->distance[lane], 0);
            touch->shelter[lane] = min_float(touch->shelter[lane], 0);
        }
    }
    return touches;
}

static void forget_unreached(const layout *blocks, const obstacle *added) {
    stored_touch unknown = {0};
    for (size_t lane = 0; lane < BLOCK_WIDTH; lane++) {
        unknown.distance[lane] = -INFINITY;
    }
    for (size_t row = 0; row < blocks->row_count; row++) {
        if (!added->reached_by[blocks->block_of_row[row]]) {
            added->touches[row] = unknown;
        }
    }
}

static bool add_obstacle(simulation *sim, const candidate *mesh, const mane_value *before,
                         mane_value *state) {
    mane_call *call = sim->call;
    if (!mane_refer(call, state, mesh->name, mesh->shape)) {
        return false;
    }
    if (!memchr(mesh->reached_by, true, sim->layout.block_count)) {
        return true;
    }
    const stored_touch *known = mesh->shape_before && !sim->teleported
                                    ? array_data(call, before, MANE_WHOLE, mesh->name)
                                    : NULL;
    obstacle *added = &sim->obstacles[sim->obstacle_count++];
    added->reached_by = mesh->reached_by;
    added->touches_before =
        known && mesh->shape != mesh->shape_before ? without_empty_space(sim, known) : known;
    added->touches = mane_add(call, state, MANE_WHOLE, mesh->name, MANE_F32,
                              sizeof(stored_touch) / sizeof(float), sim->layout.row_count);
    if (mane_stopped(call)) {
        return false;
    }
    forget_unreached(&sim->layout, added);
    return pose_collider(call, mesh->shape, shape_jumps(call, mesh) ? &mesh->to : &mesh->from,
                         &mesh->to, sim->space, &added->mesh);
}

static bool add_listed(simulation *sim, size_t count, const mane_value *before, mane_value *state) {
    mane_call *call = sim->call;
    hair_reach hair;
    if (!find_reach(sim, before, &hair)) {
        return false;
    }
    for (size_t link = 0; link < count; link++) {
        mesh_input input = {mane_input_before(call, "collision_meshes", link),
                            mane_input_link(call, "collision_meshes", link)};
        candidate mesh = view_candidate(sim, link + 1, input, before);
        bounds box = swept_box(&mesh, 0, mesh.to.point_count);
        if (reaches(&hair, box, mesh.shape_before ? LEAVING_SCALE : 1) &&
            !(choose_pieces(sim, &hair, &mesh) && add_obstacle(sim, &mesh, before, state))) {
            return false;
        }
    }
    return true;
}

/* The hair grows on it, so all of it counts as in reach. */
static bool add_skin(simulation *sim, const mane_value *before, mane_value *state) {
    mesh_input input = base_mesh_of(sim);
    if (!input.now) {
        mane_report(sim->call, MANE_WARNING,
                    "collide_with_base_mesh is on, but the hair carries no mesh; wire base_mesh, "
                    "or attach the hair to one");
        return true;
    }
    candidate mesh = view_candidate(sim, 0, input, before);
    mesh.shape = mesh.shape_before ? mesh.shape_before : make_collider_shape(sim->call, &mesh.to);
    mesh.reached_by = flag_blocks(sim, true);
    return mesh.shape && mesh.reached_by && add_obstacle(sim, &mesh, before, state);
}

bool add_obstacles(simulation *sim, const mane_value *before, mane_value *state) {
    const mesh_settings *wanted = &sim->settings.meshes;
    size_t listed = wanted->listed_meshes ? mane_input_count(sim->call, "collision_meshes") : 0;
    sim->obstacles = mane_scratch(sim->call, listed + 1, sizeof *sim->obstacles);
    /* The skin comes last, so that it has the last word on hair that is pinched. */
    return sim->obstacles && (listed == 0 || add_listed(sim, listed, before, state)) &&
           (!wanted->base_mesh || add_skin(sim, before, state));
}
