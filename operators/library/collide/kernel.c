#include "collide/kernel.h"

#include "simd/lanes_transpose.h"

typedef uint32_t vhash __attribute__((vector_size(sizeof(vint))));

LANE_INLINE vfloat place_in_grid(vfloat from_centre, float cells_per_unit) {
    return vfloat_clamp(from_centre * cells_per_unit + CELL_OFFSET, 0, 2 * CELL_OFFSET);
}

/* is_sheltered_at() in the lanes that are `asked`. Returns those of them that are not sheltered. */
LANE_INLINE uint32_t find_exposed(shelters *known, vvec3 from_centre, int level, uint32_t asked) {
    float scale = known->cells_per_unit[level];
    vvec3 place = {place_in_grid(from_centre.x, scale), place_in_grid(from_centre.y, scale),
                   place_in_grid(from_centre.z, scale)};
    vint x = vint_from_floats(place.x);
    vint y = vint_from_floats(place.y);
    vint z = vint_from_floats(place.z);
    int32_t grid = known->first_grid + level;
    vhash slots = SHELTER_SLOT((vhash)x, (vhash)y, (vhash)z, (uint32_t)grid);
    size_t at[LANES];
    EACH_LANE
    for (size_t lane = 0; lane < LANES; lane++) {
        at[lane] = slots[lane] * (sizeof(shelter) / sizeof(float));
    }
    vfloat cell[4];
    vfloat plane[4];
    gather_quads((const float *)&known->table->cell, at, cell);
    gather_quads((const float *)&known->table->plane, at, plane);
    uint32_t absent = asked & vint_bits(((vint)cell[0] != x) | ((vint)cell[1] != y) |
                                        ((vint)cell[2] != z) | ((vint)cell[3] != grid));
    vfloat height =
        (plane[0] * (place.x - vfloat_from_ints(x)) + plane[2] * (place.z - vfloat_from_ints(z))) +
        (plane[1] * (place.y - vfloat_from_ints(y)) + plane[3]);
    uint32_t exposed = asked & ~absent & ~vint_bits(height > 0);
    for (; absent; absent &= absent - 1) {
        size_t lane = (size_t)__builtin_ctz(absent);
        exposed |=
            (uint32_t)!is_sheltered_at(known, quad_from_vec3(vvec3_lane(&from_centre, lane)), level)
            << lane;
    }
    return exposed;
}

/* Adds to `exposed` the lanes that have a point which is not sheltered from this mesh. The sum of a
 * segment's sides stands in for its length. */
static uint32_t find_exposed_strands(shelters *known, const vvec3 *P, const mane_tile_rows *rows,
                                     uint32_t exposed) {
    uint32_t used = (1u << rows->used) - 1;
    vint counts = vint_load((const int32_t *)rows->count);
    for (size_t i = 1; i < rows->longest && exposed != used; i++) {
        vvec3 segment = vvec3_sub(P[i], P[i - 1]);
        vfloat step = (vfloat_abs(segment.x) + vfloat_abs(segment.z)) + vfloat_abs(segment.y);
        vvec3 from_centre = vvec3_sub(P[i], vvec3_all(quad_to_vec3(known->centre)));
        vint far = (vfloat_abs(from_centre.x) > known->reach[0] + step) |
                   (vfloat_abs(from_centre.y) > known->reach[1] + step) |
                   (vfloat_abs(from_centre.z) > known->reach[2] + step) | (counts <= (int32_t)i);
        uint32_t asked = used & ~exposed & ~vint_bits(far);
        for (int level = 0; level < 2 && asked; level++) {
            asked = find_exposed(known, from_centre, level, asked);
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
    uint32_t exposed = 0;
    for (size_t k = 0; k < job->obstacles.count; k++) {
        if (!memory->known[k].mesh) {
            memory->known[k] = make_shelters(&job->obstacles.all[k], memory->table, k,
                                             job->pass.curves.curve_count, job->distance);
        }
        exposed = find_exposed_strands(&memory->known[k], P, rows, exposed);
    }
    vec3 *own = tile->spare;
    vec3 *cleared = own + rows->longest + 1;
    for (; exposed; exposed &= exposed - 1) {
        size_t lane = (size_t)__builtin_ctz(exposed);
        for (size_t i = 0; i < rows->count[lane]; i++) {
            own[i] = vvec3_lane(&P[i], lane);
        }
        clear_strand(job, memory->known, rows->row[lane], own, rows->count[lane], cleared);
        for (size_t i = 1; i < rows->count[lane]; i++) {
            vvec3_set_lane(&result[i], lane, cleared[i]);
        }
    }
}
