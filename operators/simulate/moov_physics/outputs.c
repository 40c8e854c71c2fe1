#include "outputs.h"

#include "motion/cuts.h"
#include "simulation.h"
#include "sub_frames.h"

#include <string.h>

/* Two-point curves being written. */
typedef struct line_set {
    mane_value *value;
    vec3 *P;
    float *load;
    size_t count;
} line_set;

typedef struct shown_state {
    mane_call *call;
    const mane_value *state; /* NULL before the start frame */
    layout layout;
    curves_view hair; /* as it is output */
} shown_state;

static bool make_lines(mane_call *call, size_t count, line_set *out) {
    mane_value *value = mane_create(call, MANE_CURVES);
    *out = (line_set){value, add_vec3s(call, value, MANE_POINT, "P", 2 * count),
                      add_floats(call, value, MANE_CURVE, "load", count), 0};
    int32_t *offsets = add_ints(call, value, MANE_WHOLE, "offsets", count + 1);
    for (size_t i = 0; offsets && i <= count; i++) {
        offsets[i] = (int32_t)(2 * i);
    }
    return offsets && out->P && out->load;
}

static void add_line(line_set *lines, vec3 from, vec3 to, float load) {
    lines->P[2 * lines->count] = from;
    lines->P[2 * lines->count + 1] = to;
    lines->load[lines->count++] = load;
}

static const vec3 *point_in_slot(const shown_state *shown, int32_t slot) {
    return &shown->hair.P[point_of(&shown->layout, shown->hair.offsets, slot)];
}

static size_t count_pairs(const shown_state *shown, const char *name) {
    return shown->state ? array_count(shown->call, shown->state, MANE_WHOLE, name) : 0;
}

typedef struct pair_drawing {
    const shown_state *shown;
    const shown_pair *pairs;
    const line_set *lines;
} pair_drawing;

static void draw_some_pairs(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const pair_drawing *job = user;
    line_set lines = *job->lines;
    lines.count += begin;
    for (const shown_pair *pair = job->pairs + begin; pair < job->pairs + end; pair++) {
        vec3 ends[2];
        for (size_t side = 0; side < 2; side++) {
            const vec3 *point = point_in_slot(job->shown, pair->slot[side]);
            ends[side] = vec3_lerp(point[0], point[pair->along[side] > 0], pair->along[side]);
        }
        add_line(&lines, ends[0], ends[1], pair->load);
    }
}

/* They are the last lines of their set. */
static bool draw_pairs(const shown_state *shown, const char *name, const line_set *lines) {
    size_t count = count_pairs(shown, name);
    pair_drawing job = {
        shown, count ? array_data(shown->call, shown->state, MANE_WHOLE, name) : NULL, lines};
    return mane_parallel_for(shown->call, count, 4096, draw_some_pairs, &job);
}

/* Returns how many points of a row press on the collider, and draws them unless `lines` is NULL. */
static size_t draw_touches(const shown_state *shown, const stored_touch *touch, size_t row,
                           line_set *lines) {
    float to_scene = (float)shown->call->scene->units_per_cm;
    const strand_block *block = &shown->layout.blocks[shown->layout.block_of_row[row]];
    uint32_t pushed = 0;
    for (size_t lane = 0; lane < BLOCK_WIDTH; lane += LANES) {
        pushed |= vint_bits((vfloat_load(touch->force[0] + lane) != 0) |
                            (vfloat_load(touch->force[1] + lane) != 0) |
                            (vfloat_load(touch->force[2] + lane) != 0))
                  << lane;
    }
    size_t count = 0;
    for (pushed &= (1u << block->strand_count) - 1; pushed; pushed &= pushed - 1) {
        size_t lane = (size_t)__builtin_ctz(pushed);
        vec3 normal = {touch->normal[0][lane], touch->normal[1][lane], touch->normal[2][lane]};
        vec3 force = {touch->force[0][lane], touch->force[1][lane], touch->force[2][lane]};
        float load = vec3_dot(normal, force) / STANDARD_GRAVITY;
        if (load > 0 && lines) {
            vec3 point =
                *point_in_slot(shown, slot_of(block, lane, row - (size_t)block->first_row));
            add_line(lines, point,
                     vec3_add_scaled(point, normal, -touch->distance[lane] * to_scene), load);
        }
        count += load > 0;
    }
    return count;
}

static size_t draw_mesh_contacts(const shown_state *shown, line_set *lines) {
    size_t count = 0;
    const char *name = NULL;
    for (size_t i = 0; shown->state && (name = mane_reference_name(shown->call, shown->state, i));
         i++) {
        const stored_touch *touches = array_data(shown->call, shown->state, MANE_WHOLE, name);
        for (size_t row = 0; touches && row < shown->layout.row_count; row++) {
            count += draw_touches(shown, &touches[row], row, lines);
        }
    }
    return count;
}

static bool output_lines(const shown_state *shown) {
    line_set bonds;
    line_set contacts;
    if (!make_lines(shown->call, count_pairs(shown, "bonds"), &bonds) ||
        !make_lines(shown->call, count_pairs(shown, "contacts") + draw_mesh_contacts(shown, NULL),
                    &contacts)) {
        return false;
    }
    draw_mesh_contacts(shown, &contacts);
    return draw_pairs(shown, "bonds", &bonds) && draw_pairs(shown, "contacts", &contacts) &&
           mane_output(shown->call, "bonds", bonds.value) &&
           mane_output(shown->call, "contacts", contacts.value);
}

/* Between frames, `state` becomes the one that is shown. */
static const mane_value *simulated_hair(mane_call *call, const mane_value **state) {
    curves_view input = view_curves(call, mane_input(call, "hair"));
    mane_value *hair = mane_copy(call, input.value);
    double blend = 0;
    if (!hair || !check_same_strands(call, *state, &input)) {
        return NULL;
    }
    if (!mane_share(call, hair, MANE_CURVE, "released",
                    mane_get(call, *state, MANE_CURVE, "released"))) {
        return NULL;
    }
    if (mane_next_state(call, &blend)) {
        *state = add_sub_frame(call, hair);
        return *state && share_cut_count(call, hair, *state) ? hair : NULL;
    }
    static const char *const names[] = {"P", "velocity", "strain"};
    for (size_t i = 0; i < MANE_COUNT(names); i++) {
        if (!mane_share(call, hair, MANE_POINT, names[i],
                        mane_get(call, *state, MANE_POINT, names[i]))) {
            return NULL;
        }
    }
    return share_cut_count(call, hair, *state) ? hair : NULL;
}

/* Before the start frame: the input, with the attributes that later frames have. */
static const mane_value *waiting_hair(mane_call *call) {
    mane_value *hair = mane_copy(call, mane_input(call, "hair"));
    size_t count = hair ? array_count(call, hair, MANE_POINT, "P") : 0;
    float *strain = add_floats(call, hair, MANE_POINT, "strain", count);
    size_t strands = hair ? view_curves(call, hair).curve_count : 0;
    int32_t *released = add_ints(call, hair, MANE_CURVE, "released", strands);
    if (!strain || !released) {
        return NULL;
    }
    memset(released, 0, strands * sizeof *released);
    memset(strain, 0, count * sizeof *strain);
    if (mane_get(call, hair, MANE_POINT, "velocity")) {
        return hair;
    }
    vec3 *velocity = add_vec3s(call, hair, MANE_POINT, "velocity", count);
    return velocity && memset(velocity, 0, count * sizeof *velocity) ? hair : NULL;
}

bool output_simulation(mane_call *call) {
    shown_state shown = {.call = call, .state = mane_state(call)};
    const mane_value *hair = shown.state ? simulated_hair(call, &shown.state) : waiting_hair(call);
    if (!hair) {
        return false;
    }
    shown.hair = view_curves(call, hair);
    shown.layout = shown.state ? view_layout(call, shown.state) : (layout){0};
    return output_lines(&shown) && mane_output(call, "hair", hair);
}
