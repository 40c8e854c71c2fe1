#include "script.h"

#include "pairs/links.h"
#include "python/service.h"

#include <string.h>

static const char *script_path(mane_call *call) {
    return mane_param_text(call, "script");
}

bool declare_script(mane_call *call) {
    if (!script_path(call)[0]) {
        if (mane_param_is_set(call, "script_params") || mane_input_count(call, "script_inputs")) {
            mane_report(call, MANE_WARNING,
                        "script_params and script_inputs do nothing without a `script`");
        }
        return true;
    }
    const script_service *python = mane_service(call, SCRIPT_SERVICE, SCRIPT_REVISION);
    if (!python) {
        return mane_fail(call,
                         "`script` needs the Python module, lib/mane/python.so, which is absent; "
                         "install python3-dev and python3-numpy, and build Mane again");
    }
    mane_need_density(call); /* a script sees the whole scene */
    return python->declare(python, call, script_path(call));
}

/* ---- Hooks ----------------------------------------------------------------------------------- */

static bool add_zeros(mane_call *call, mane_value *hair, const char *name, uint32_t components) {
    size_t count = array_count(call, hair, MANE_POINT, "P");
    float *zeros = mane_add(call, hair, MANE_POINT, name, MANE_F32, components, count);
    return zeros && memset(zeros, 0, count * components * sizeof *zeros);
}

/* The hair in that state, or without one at rest on the input. */
static const mane_value *hair_in(const simulation *sim, const mane_value *state) {
    mane_call *call = sim->call;
    mane_value *hair = mane_copy(call, sim->hair.value);
    if (!hair || !state) {
        return hair && add_zeros(call, hair, "velocity", 3) && add_zeros(call, hair, "strain", 1)
                   ? hair
                   : NULL;
    }
    static const char *const names[] = {"P", "velocity", "strain"};
    for (size_t i = 0; i < MANE_COUNT(names); i++) {
        if (!mane_share(call, hair, MANE_POINT, names[i],
                        mane_get(call, state, MANE_POINT, names[i]))) {
            return NULL;
        }
    }
    return hair;
}

static const mane_value *run_hook(mane_call *call, const char *hook, const mane_value *hair,
                                  const mane_value *controls) {
    const script_service *python = mane_service(call, SCRIPT_SERVICE, SCRIPT_REVISION);
    script_request request = {script_path(call), mane_param_text(call, "script_params"), hook, hair,
                              controls};
    return hair ? python->run(python, call, &request) : NULL;
}

/* ---- Controls -------------------------------------------------------------------------------- */

static const void *control(const simulation *sim, const char *name) {
    return array_data(sim->call, sim->script.record, MANE_WHOLE, name);
}

static float product(float a, float b) {
    return a * b;
}

/* Makes a channel of the script's numbers, combined with the one that the node has. */
static bool merge_into(const simulation *sim, const float *numbers, float (*combine)(float, float),
                       channel *map) {
    if (channel_is_set(*map)) {
        float *merged = mane_scratch(sim->call, sim->hair.point_count, sizeof *merged);
        for (size_t curve = 0; merged && curve < sim->hair.curve_count; curve++) {
            for (int32_t i = sim->hair.offsets[curve]; i < sim->hair.offsets[curve + 1]; i++) {
                merged[i] = combine(numbers[i], channel_at(*map, curve, (size_t)i, 0));
            }
        }
        numbers = merged;
    }
    *map = (channel){.per_point = numbers};
    return numbers != NULL;
}

static bool apply_materials(simulation *sim) {
    material_settings *material = &sim->settings.material;
    const struct {
        const char *name;
        mapped_param *param;
    } materials[] = {{"gravity", &material->gravity_scale},
                     {"mass", &material->mass},
                     {"stretching_stiffness", &material->stretching},
                     {"bending_stiffness", &material->bending},
                     {"drag", &material->drag},
                     {"attract_to_initial_shape", &material->attraction},
                     {"wetness", &material->wetness},
                     {"cohesion_stiffness", &sim->settings.cohesion.stiffness}};
    for (size_t i = 0; i < MANE_COUNT(materials); i++) {
        const float *numbers = control(sim, materials[i].name);
        if (numbers) {
            materials[i].param->value = 1;
            if (!merge_into(sim, numbers, product, &materials[i].param->channel)) {
                return false;
            }
        }
    }
    const float *pins = control(sim, "pin");
    return !pins || merge_into(sim, pins, max_float, &material->pin);
}

/* The points that `root_vertex_count` holds stay on the input. A new target stands still. */
static bool apply_targets(simulation *sim) {
    const vec3 *targets = control(sim, "target");
    const vec3 *earlier = sim->teleported ? NULL : control(sim, "target_before");
    if (!targets) {
        return true;
    }
    size_t count = sim->hair.point_count;
    vec3 *from = mane_scratch(sim->call, count, sizeof *from);
    vec3 *to = mane_scratch(sim->call, count, sizeof *to);
    if (!from || !to) {
        return false;
    }
    memcpy(from, sim->teleported ? sim->hair.P : sim->hair_before.P, count * sizeof *from);
    memcpy(to, sim->hair.P, count * sizeof *to);
    for (size_t curve = 0; curve < sim->hair.curve_count; curve++) {
        size_t first_free = (size_t)sim->hair.offsets[curve] + sim->settings.material.root_count;
        for (size_t i = first_free; i < (size_t)sim->hair.offsets[curve + 1]; i++) {
            if (!isnan(targets[i].x)) {
                from[i] = earlier && !isnan(earlier[i].x) ? earlier[i] : targets[i];
                to[i] = targets[i];
            }
        }
    }
    sim->script.goals_before = from;
    sim->script.goals = to;
    return true;
}

bool begin_script(simulation *sim, const mane_value *before, bool stepping) {
    mane_call *call = sim->call;
    if (!script_path(call)[0]) {
        return true;
    }
    const mane_value *hair = hair_in(sim, before);
    const mane_value *record = before ? mane_referred(call, before, SCRIPT_STATE) : NULL;
    record = record ? record : run_hook(call, "setup", hair, NULL);
    record = record && stepping ? run_hook(call, "before_frame", hair, record) : record;
    if (!record) {
        return false;
    }
    sim->script.record = record;
    sim->script.acceleration = control(sim, "acceleration");
    sim->script.air_velocity = control(sim, "air_velocity");
    sim->script.spring_count = array_count(call, record, MANE_WHOLE, "spring_points");
    return apply_materials(sim) && apply_targets(sim);
}

bool end_script(const simulation *sim, mane_value *state, bool stepping) {
    const mane_value *record = sim->script.record;
    if (!record) {
        return true;
    }
    record = stepping ? run_hook(sim->call, "after_frame", hair_in(sim, state), record) : record;
    return record && mane_refer(sim->call, state, SCRIPT_STATE, record);
}

/* ---- Springs --------------------------------------------------------------------------------- */

/* Each point's slot, or -1 for a point that is a strand on its own. */
static int32_t *find_slots(const simulation *sim) {
    int32_t *slots = mane_scratch(sim->call, sim->hair.point_count, sizeof *slots);
    if (slots) {
        memset(slots, -1, sim->hair.point_count * sizeof *slots);
    }
    for (size_t i = 0; slots && i < sim->layout.block_count; i++) {
        const strand_block *block = &sim->layout.blocks[i];
        for (size_t lane = 0; lane < (size_t)block->strand_count; lane++) {
            int32_t *strand = slots + sim->hair.offsets[block->strand[lane]];
            for (size_t point = 0; point < (size_t)block->point_count; point++) {
                strand[point] = slot_of(block, lane, point);
            }
        }
    }
    return slots;
}

bool add_script_springs(links *all) {
    const simulation *sim = all->sim;
    if (sim->script.spring_count == 0) {
        return true;
    }
    const int32_t(*points)[2] = control(sim, "spring_points");
    const float *lengths = control(sim, "spring_length");
    const float *stiffnesses = control(sim, "spring_stiffness");
    const int32_t *slots = find_slots(sim);
    for (size_t i = 0; slots && i < sim->script.spring_count; i++) {
        link spring = {{slots[points[i][0]], slots[points[i][1]]},
                       .is_tie = true,
                       .length = lengths[i] * sim->settings.to_cm,
                       .script_stiffness = stiffnesses[i]};
        if (spring.slots.a >= 0 && spring.slots.b >= 0 && stiffnesses[i] > 0 &&
            !add_link(all, spring)) {
            return false;
        }
    }
    return slots != NULL;
}
