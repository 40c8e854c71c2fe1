#include "settings.h"

/* The substep at which stiffness that is not time-consistent has its stated value. */
#define REFERENCE_SUBSTEP (1.0f / (24 * 50))
/* Points stay half a hair's width off a surface, so that rounding never decides their side. */
#define LEAST_RADIUS 0.005f
#define LEAST_REACH 0.02f

static const float FLAT_RAMP[1][2] = {{0, 1}};
static const mapped_param UNUSED = {.ramp = {FLAT_RAMP, 1}};

static float param_cm(mane_call *call, const char *name) {
    return (float)(mane_param_float(call, name) / call->scene->units_per_cm);
}

static float step_share(bool direct) {
    return direct ? 2.0f / 3 : 1;
}

void set_substeps(solver_settings *solver, bool direct, int32_t substeps) {
    if (direct == solver->direct && substeps == solver->substeps) {
        return;
    }
    float material_scale = solver->material_step / solver->step;
    solver->h = solver->h * (float)solver->substeps / (float)substeps;
    solver->direct = direct;
    solver->substeps = substeps;
    solver->step = step_share(direct) * solver->h;
    solver->material_step = material_scale * solver->step;
}

static solver_settings read_solver(mane_call *call) {
    solver_settings out = {.substeps = mane_param_int(call, "substep_count"),
                           .iterations = mane_param_int(call, "iteration_count"),
                           .direct = mane_param_bool(call, "direct_rod_solve"),
                           .augmented_darboux = mane_param_bool(call, "augmented_darboux_vector"),
                           .velocity_limit = param_cm(call, "velocity_limit"),
                           .teleport_distance = param_cm(call, "teleport_distance")};
    float share = step_share(out.direct);
    out.h = (float)(1 / (call->scene->fps * out.substeps));
    out.step = share * out.h;
    out.material_step =
        mane_param_bool(call, "time_consistent_stiffness") ? out.step : share * REFERENCE_SUBSTEP;
    return out;
}

static bool read_material(mane_call *call, const mane_value *hair, float to_cm,
                          material_settings *out) {
    *out =
        (material_settings){.gravity = vec3_scale(param_vec3(call, "gravity"), to_cm),
                            .twisting = max_float(param_float(call, "twisting_stiffness"), 1e-9f),
                            .wetness = UNUSED,
                            .wet_mass = param_float(call, "wet_mass_scale"),
                            .wet_bending = param_float(call, "wet_bending_stiffness"),
                            .wet_drag = param_float(call, "wet_drag"),
                            .root_count = (size_t)mane_param_int(call, "root_vertex_count")};
    bool read = read_mapped_param(call, hair, "gravity", &out->gravity_scale) &&
                read_mapped_param(call, hair, "mass", &out->mass) &&
                read_mapped_param(call, hair, "stretching_stiffness", &out->stretching) &&
                read_mapped_param(call, hair, "bending_stiffness", &out->bending) &&
                read_mapped_param(call, hair, "drag", &out->drag) &&
                read_mapped_param(call, hair, "attract_to_initial_shape", &out->attraction) &&
                read_amount(call, hair, "preserve_groom", &out->preserve_groom) &&
                read_channel(call, hair, "pin_channel", &out->pin) &&
                (!mane_param_bool(call, "use_wetness") ||
                 read_mapped_param(call, hair, "wetness", &out->wetness));
    out->gravity_scale.value = 1;
    return read;
}

static mesh_settings read_meshes(mane_call *call) {
    float radius = max_float(param_cm(call, "particle_radius"), LEAST_RADIUS);
    return (mesh_settings){.base_mesh = mane_param_bool(call, "collide_with_base_mesh"),
                           .listed_meshes = mane_param_bool(call, "collide_with_meshes"),
                           .segments = mane_param_bool(call, "collide_segments"),
                           .radius = radius,
                           .reach = max_float(param_cm(call, "collision_tolerance"), LEAST_REACH) +
                                    radius / 2,
                           .friction = param_float(call, "friction_coefficient"),
                           .restitution = param_float(call, "restitution_coefficient")};
}

static hair_contact_settings read_hair_contact(mane_call *call) {
    float radius = param_cm(call, "collide_with_hair_radius");
    bool prevent_crossing = mane_param_bool(call, "prevent_crossing");
    return (hair_contact_settings){.on = prevent_crossing ||
                                         mane_param_bool(call, "collide_with_hair"),
                                   .prevent_crossing = prevent_crossing,
                                   .coulomb = mane_param_bool(call, "position_based_hair_friction"),
                                   .radius = max_float(radius, LEAST_RADIUS),
                                   .friction = param_float(call, "hair_friction_coefficient")};
}

static bool read_cohesion(mane_call *call, const mane_value *hair, cohesion_settings *out) {
    *out = (cohesion_settings){.on = mane_param_bool(call, "use_cohesion"),
                               .rebond = mane_param_bool(call, "cohesion_rebond"),
                               .needs_wetness = mane_param_bool(call, "use_wetness"),
                               .capture = param_cm(call, "cohesion_capture_distance"),
                               .pull = param_float(call, "cohesion_pull"),
                               .stiffness = UNUSED,
                               .max_bonds = mane_param_int(call, "cohesion_max_bonds"),
                               .rebond_delay = mane_param_int(call, "cohesion_rebond_delay"),
                               .breaking = {.distance = param_cm(call, "cohesion_break_distance"),
                                            .load = param_float(call, "cohesion_break_force"),
                                            .delay = mane_param_int(call, "cohesion_break_delay")}};
    if (!out->on) {
        return true;
    }
    if (out->breaking.distance <= out->capture) {
        mane_report(call, MANE_WARNING,
                    "cohesion_break_distance is not above cohesion_capture_distance, so bonds can "
                    "break as soon as they form; raise it");
    }
    out->breaking.distance = max_float(out->breaking.distance, 1e-6f);
    bool same_group = mane_param_int(call, "cohesion_group_rule") == 1;
    return read_mapped_param(call, hair, "cohesion_stiffness", &out->stiffness) &&
           (!same_group || read_channel(call, hair, "cohesion_group_channel", &out->group));
}

static bool read_holder(mane_call *call, const mane_value *hair, holder_settings *out) {
    float from = param_float(call, "group_position_min");
    float to = param_float(call, "group_position_max");
    *out = (holder_settings){.on = mane_param_bool(call, "use_group_holder"),
                             .from = min_float(from, to),
                             .to = max_float(from, to),
                             .stiffness = param_float(call, "group_stiffness"),
                             .breaking = {.strain = param_float(call, "group_break_strain"),
                                          .load = param_float(call, "group_break_force"),
                                          .delay = mane_param_int(call, "group_break_delay")}};
    return !out->on || read_channel(call, hair, "group_channel", &out->group);
}

bool read_settings(mane_call *call, const mane_value *hair, settings *out) {
    *out = (settings){.to_cm = (float)(1 / call->scene->units_per_cm),
                      .to_scene = (float)call->scene->units_per_cm,
                      .solver = read_solver(call),
                      .meshes = read_meshes(call),
                      .hair_contact = read_hair_contact(call)};
    return read_material(call, hair, out->to_cm, &out->material) &&
           read_cohesion(call, hair, &out->cohesion) && read_holder(call, hair, &out->holder);
}
