/* Spares most points of dense hair a search of the mesh.
 *
 * Space is cut into cells, coarse and fine. A cell's shelter is a plane, above which every point of
 * the cell is clear of the mesh. It is found when a point first asks for it, and kept in a hash
 * table; it depends on the mesh alone, so no result depends on what the table holds. */
#ifndef MANE_COLLIDE_SHELTERS_H
#define MANE_COLLIDE_SHELTERS_H

#include "math/quad.h"
#include "spatial/obstacle.h"

#define SHELTER_BITS 13

/* Points ask the first two in turn. The broad one spares the coarse one its searches from afar. */
enum { COARSE_GRID, FINE_GRID, BROAD_GRID, GRID_COUNT };

typedef struct shelter {
    quad_ints cell; /* the last is the grid's number, from 1 */
    /* Its normal, and minus its height above the cell's low corner. A cell that is clear all over
     * has no normal, and then the distance that is clear around it. */
    quad plane;
} shelter;

/* One thread's view of one mesh. */
typedef struct shelters {
    const obstacle *mesh;
    shelter *table; /* of 1 << SHELTER_BITS, zeroed at first; meshes may share one */
    int32_t first_grid;
    float clearance;
    float cells_per_unit[GRID_COUNT];
    quad centre, reach; /* of the mesh's box, with the clearance */
    bvh_hit hint;
} shelters;

/* `number` tells the meshes of one table apart. More strands get smaller cells. */
shelters make_shelters(const obstacle *mesh, shelter *table, size_t number, size_t strand_count,
                       float clearance);

quad find_shelter(shelters *known, quad_ints cell, int level);

/* Cells are numbered from far below the mesh, so that truncation rounds down. */
#define CELL_OFFSET 4096.0f

/* Of unsigned numbers, or of lanes of them. */
#define SHELTER_SLOT(x, y, z, grid)                                                                \
    (((x) + ((y) << 10) + ((z) << 20) + ((grid) << 5)) * 0x9E3779B1u >> (32 - SHELTER_BITS))

/* `cell` need not have its grid's number. */
static inline quad shelter_of(shelters *known, quad_ints cell, int level) {
    cell[3] = known->first_grid + level;
    shelter *entry = &known->table[SHELTER_SLOT((uint32_t)cell[0], (uint32_t)cell[1],
                                                (uint32_t)cell[2], (uint32_t)cell[3])];
    if (quad_any(entry->cell != cell)) {
        *entry = (shelter){cell, find_shelter(known, cell, level)};
    }
    return entry->plane;
}

static inline bool is_sheltered_at(shelters *known, quad from_centre, int level) {
    quad place =
        quad_clamp(from_centre * known->cells_per_unit[level] + CELL_OFFSET, 0, 2 * CELL_OFFSET);
    quad_ints cell = __builtin_convertvector(place, quad_ints);
    quad within = place - __builtin_convertvector(cell, quad) + (quad){0, 0, 0, 1};
    return quad_sum(shelter_of(known, cell, level) * within) > 0;
}

/* `step` is the length of the segment that ends at the point: it may have come through an open
 * mesh, and out of its box. */
static inline bool is_sheltered(shelters *known, quad point, float step) {
    quad from_centre = point - known->centre;
    return quad_any(quad_max(from_centre, -from_centre) > known->reach + step) ||
           is_sheltered_at(known, from_centre, COARSE_GRID) ||
           is_sheltered_at(known, from_centre, FINE_GRID);
}

#endif
