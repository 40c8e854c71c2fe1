#include "collide/kernel.h"

#include "simd/lanes_transpose.h"

typedef uint32_t vhash __attribute__((vector_size(sizeof(vint))));

LANE_INLINE vfloat place_in_grid(vfloat from_centre, float cells_per_unit) {
    return vfloat_clamp(from_centre * cells_per_unit + CELL_OFFSET, 0, 2 * CELL_OFFSET);
}

/* shelter_of() in the lanes that are `asked`. */
LANE_INLINE vquat shelters_of(shelters *known, vint x, vint y, vint z, int level, vint asked) {
    int32_t grid = known->first_grid + level;
    vhash slots = SHELTER_SLOT((vhash)x, (vhash)y, (vhash)z, (uint32_t)grid);
    size_t at[LANES];
    EACH_LANE
    for (size_t lane = 0; lane < LANES; lane++) {
        at[lane] = slots[lane] * (sizeof(shelter) / sizeof(float));
    }
    vfloat cell[4];
    vfloat parts[4];
    gather_quads((const float *)&known->table->cell, at, cell);
    gather_quads((const float *)&known->table->plane, at, parts);
    vquat planes = {parts[0], parts[1], parts[2], parts[3]};
    vint absent = ((vint)cell[0] != x) | ((vint)cell[1] != y) | ((vint)cell[2] != z) |
                  ((vint)cell[3] != grid);
    for (uint32_t lanes = vint_bits(asked & absent); lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        quad plane = shelter_of(known, (quad_ints){x[lane], y[lane], z[lane]}, level);
        planes = vquat_select(lane_numbers() == lane,
                              vquat_all((quat){plane[0], plane[1], plane[2], plane[3]}), planes);
    }
    return planes;
}

/* For each lane, a ball that is clear of the mesh. */
typedef struct clear_ball {
    vvec3 centre;
    vfloat radius;
} clear_ball;

/* is_sheltered_at() in the lanes that are `asked`. Returns those of them that are not sheltered. */
LANE_INLINE vint find_exposed(shelters *known, vvec3 from_centre, int level, vint asked,
                              clear_ball *ball) {
    float scale = known->cells_per_unit[level];
    vvec3 place = {place_in_grid(from_centre.x, scale), place_in_grid(from_centre.y, scale),
                   place_in_grid(from_centre.z, scale)};
    vint x = vint_from_floats(place.x);
    vint y = vint_from_floats(place.y);
    vint z = vint_from_floats(place.z);
    vquat plane = shelters_of(known, x, y, z, level, asked);
    vfloat height =
        (plane.x * (place.x - vfloat_from_ints(x)) + plane.z * (place.z - vfloat_from_ints(z))) +
        (plane.y * (place.y - vfloat_from_ints(y)) + plane.w);
    vint all_clear = asked & (plane.x == 0) & (plane.y == 0) & (plane.z == 0) & (height > 0);
    ball->centre = vvec3_select(all_clear, from_centre, ball->centre);
    ball->radius = vfloat_select(all_clear, plane.w, ball->radius);
    return asked & ~(height > 0);
}

/* Adds to `exposed` the lanes that have a point which is not sheltered from this mesh. The sum of a
 * segment's sides stands in for its length. */
static vint find_exposed_strands(shelters *known, const vvec3 *P, const mane_tile_rows *rows,
                                 vint exposed) {
    vint counts = vint_load((const int32_t *)rows->count) & (lane_numbers() < (int32_t)rows->used);
    clear_ball ball = {0};
    const vvec3 centre = vvec3_all(quad_to_vec3(known->centre));
    const vvec3 reach = vvec3_all(quad_to_vec3(known->reach));
    for (size_t i = 1, count = rows->longest; i < count; i++) {
        vvec3 segment = vvec3_sub(P[i], P[i - 1]);
        vfloat step = (vfloat_abs(segment.x) + vfloat_abs(segment.z)) + vfloat_abs(segment.y);
        vvec3 from_centre = vvec3_sub(P[i], centre);
        vvec3 in_ball = vvec3_sub(from_centre, ball.centre);
        vfloat beyond_box = vfloat_max(
            vfloat_abs(from_centre.x) - reach.x,
            vfloat_max(vfloat_abs(from_centre.y) - reach.y, vfloat_abs(from_centre.z) - reach.z));
        vint far = vfloat_max(beyond_box - step,
                              ball.radius * ball.radius - vvec3_dot(in_ball, in_ball)) > 0;
        vint asked = (counts > (int32_t)i) & ~exposed & ~far;
        for (int level = COARSE_GRID; level <= FINE_GRID && vint_any(asked); level++) {
            asked = find_exposed(known, from_centre, level, asked, &ball);
        }
        exposed |= asked;
    }
    return exposed;
}

void KERNEL(clear_tile)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const clearing *job = user;
    const mane_tile_rows *rows = tile->from;
    const vvec3 *P = (const vvec3 *)tile->input;
    vvec3 *result = memcpy(tile->output, P, rows->longest * sizeof *P);
    clearing_memory *memory = tile->memory;
    vint exposed = {0};
    for (size_t k = 0; k < job->obstacles.count; k++) {
        if (!memory->known[k].mesh) {
            memory->known[k] = make_shelters(&job->obstacles.all[k], memory->table, k,
                                             job->pass.curves.curve_count, job->distance);
        }
        exposed = find_exposed_strands(&memory->known[k], P, rows, exposed);
    }
    vec3 *own = tile->spare;
    vec3 *cleared = own + rows->longest + 1;
    for (uint32_t lanes = vint_bits(exposed); lanes; lanes &= lanes - 1) {
        size_t lane = (size_t)__builtin_ctz(lanes);
        for (size_t i = 0; i < rows->count[lane]; i++) {
            own[i] = vvec3_lane(&P[i], lane);
        }
        clear_strand(job, memory->known, rows->row[lane], own, rows->count[lane], cleared);
        for (size_t i = 1; i < rows->count[lane]; i++) {
            vvec3_set_lane(&result[i], lane, cleared[i]);
        }
    }
}
