/* The parameters of one frame, in the centimetres and seconds that the solver works in. */
#ifndef MOOV_SETTINGS_H
#define MOOV_SETTINGS_H

#include "strands/maps.h"

/* A human hair, per unit of its mass per length: cm⁴/s² and cm²/s². */
#define HAIR_BENDING 1.2e5f
#define HAIR_STRETCHING 3e10f
/* Loads are counted in weights under this gravity, whatever the scene's. */
#define STANDARD_GRAVITY 981.0f
/* The share by which a segment of human hair may be longer or shorter than the input's. */
#define STRAIN_LIMIT 0.025f

typedef struct solver_settings {
    int32_t substeps, iterations;
    bool direct, augmented_darboux;
    float velocity_limit, teleport_distance;
    float h;    /* a substep, in seconds */
    float step; /* the time over which a force acts in a substep: h, or 2h/3 under BDF2 */
    /* The same for stiffness and drag, which differs where they are not time-consistent. */
    float material_step;
    float sweep_stiffness; /* above 0 where the direct solver stands in: see solver_choice.c */
} solver_settings;

/* Keeps the frame's length and the material as they are. */
void set_substeps(solver_settings *solver, bool direct, int32_t substeps);

typedef struct material_settings {
    vec3 gravity;
    mapped_param gravity_scale, mass, stretching, bending, drag, attraction;
    float twisting;
    mapped_param wetness; /* zero while it is not used */
    float wet_mass, wet_bending, wet_drag;
    size_t root_count;
    channel pin;
    mapped_param preserve_groom;
} material_settings;

typedef struct mesh_settings {
    bool base_mesh, listed_meshes, segments;
    float radius;
    float reach; /* how near a point comes before it follows the surface's plane */
    float friction, restitution;
} mesh_settings;

typedef struct hair_contact_settings {
    bool on, coulomb, prevent_crossing;
    float radius, friction;
} hair_contact_settings;

/* Zero stands for never. */
typedef struct break_rule {
    float distance, strain, load;
    int32_t delay;
} break_rule;

typedef struct cohesion_settings {
    bool on, rebond, needs_wetness;
    float capture, pull;
    mapped_param stiffness;
    int32_t max_bonds, rebond_delay;
    channel group; /* empty where any groups bond */
    break_rule breaking;
} cohesion_settings;

typedef struct holder_settings {
    bool on;
    channel group;
    float from, to, stiffness;
    break_rule breaking;
} holder_settings;

typedef struct settings {
    float to_cm, to_scene;
    solver_settings solver;
    material_settings material;
    mesh_settings meshes;
    hair_contact_settings hair_contact;
    cohesion_settings cohesion;
    holder_settings holder;
} settings;

static inline bool channel_is_set(channel map) {
    return map.per_point || map.per_curve;
}

bool read_settings(mane_call *call, const mane_value *hair, settings *out);

#endif
