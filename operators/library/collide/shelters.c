#include "collide/shelters.h"

#include "spatial/bvh_leaves.h"

#include <float.h>

/* Finding a shelter costs a few searches, so a fine cell on the surface is to serve this many
 * strands. */
#define STRANDS_PER_CELL 12
#define FINE_PER_COARSE 4
#define COARSE_PER_BROAD 3
/* In cells, for rounding. */
#define MARGIN 0.002f

static const quad NOWHERE = {0, 0, 0, -1};

typedef struct survey {
    vec3 centre, normal;
    float half;   /* of the cell's side, with the clearance */
    float height; /* that no triangle exceeds within that; INFINITY if one faces down */
} survey;

shelters make_shelters(const obstacle *mesh, shelter *table, size_t number, size_t strand_count,
                       float clearance) {
    vec3 size = vec3_sub(mesh->box.high, mesh->box.low);
    float area = size.x * size.y + size.y * size.z + size.z * size.x;
    float cell = sqrtf(STRANDS_PER_CELL * area / (float)(strand_count + 1));
    cell = max_float(cell, max_float(vec3_length(size) / 1000, max_float(clearance, 1e-20f)));
    return (shelters){
        mesh,
        table,
        1 + GRID_COUNT * (int32_t)number,
        clearance,
        {1 / (FINE_PER_COARSE * cell), 1 / cell, 1 / (COARSE_PER_BROAD * FINE_PER_COARSE * cell)},
        quad_from_vec3(vec3_lerp(mesh->box.low, mesh->box.high, 0.5f)),
        quad_from_vec3(size) / 2 + clearance,
        .hint = {0}};
}

LANE_INLINE vfloat sum_of_sizes(vvec3 v) {
    return vfloat_abs(v.x) + vfloat_abs(v.y) + vfloat_abs(v.z);
}

/* A triangle rises no higher than its corners, nor than its plane does within the cell. */
static void survey_leaf(void *user, const bvh_leaf *leaf, const bvh_leaf *same) {
    (void)same;
    survey *self = user;
    vvec3 up = vvec3_all(self->normal);
    vvec3 a = vvec3_sub(load_vectors(leaf->corner[0]), vvec3_all(self->centre));
    vvec3 b = vvec3_sub(load_vectors(leaf->corner[1]), vvec3_all(self->centre));
    vvec3 c = vvec3_sub(load_vectors(leaf->corner[2]), vvec3_all(self->centre));
    vvec3 low = vvec3_min(a, vvec3_min(b, c));
    vvec3 high = vvec3_max(a, vvec3_max(b, c));
    vvec3 normal = vvec3_normalize_or(vvec3_cross(vvec3_sub(b, a), vvec3_sub(c, a)), (vvec3){0});
    vfloat level = vvec3_dot(normal, a);
    vint within = (vfloat_max(low.x, vfloat_max(low.y, low.z)) <= self->half) &
                  (vfloat_min(high.x, vfloat_min(high.y, high.z)) >= -self->half) &
                  (vfloat_abs(level) <= self->half * sum_of_sizes(normal));
    vfloat cosine = vvec3_dot(normal, up);
    vfloat height = vfloat_min(
        vfloat_max(vvec3_dot(a, up), vfloat_max(vvec3_dot(b, up), vvec3_dot(c, up))),
        level * cosine + self->half * sum_of_sizes(vvec3_sub_scaled(up, normal, cosine)));
    height = vfloat_select(cosine < 0, vfloat_all(INFINITY), height);
    for (uint32_t slots = vint_bits(within); slots; slots &= slots - 1) {
        self->height = max_float(self->height, height[__builtin_ctz(slots)]);
    }
}

static quad survey_cell(shelters *known, quad_ints cell, int level) {
    float side = 1 / known->cells_per_unit[level];
    vec3 centre = quad_to_vec3(known->centre +
                               (__builtin_convertvector(cell, quad) + (0.5f - CELL_OFFSET)) * side);
    surface_gap gap;
    if (!measure_gap(known->mesh, centre, INFINITY, &known->hint, &gap)) {
        return (quad){0, 0, 0, INFINITY};
    }
    float clearance = known->clearance + MARGIN * side;
    survey self = {centre, gap.outward, side / 2 + clearance, -INFINITY};
    if (fabsf(gap.distance) < 1.7321f * self.half) {
        vec3 half = {self.half, self.half, self.half};
        const bvh *tree = &known->mesh->tree;
        bvh_visit_leaves(tree, tree, (const float[]){0, 0},
                         (bounds){vec3_sub(centre, half), vec3_add(centre, half)}, survey_leaf,
                         &self);
    }
    if (self.height == -INFINITY && gap.distance > 0) {
        return (quad){0, 0, 0, max_float(gap.distance - 0.8661f * side - clearance, FLT_MIN)};
    }
    /* What lies above is outside if the way up from the centre gets there within the cell. */
    self.height = max_float(self.height, -gap.distance);
    if (!(self.height < self.half)) {
        return NOWHERE;
    }
    quad plane = quad_from_vec3(gap.outward);
    plane[3] = -quad_sum(plane) / 2 - (self.height + clearance) / side;
    return plane;
}

quad find_shelter(shelters *known, quad_ints cell, int level) {
    if (level == COARSE_GRID) {
        const int32_t offset = (int32_t)CELL_OFFSET;
        quad_ints around = (cell + (COARSE_PER_BROAD - 1) * offset) / COARSE_PER_BROAD;
        quad broad = shelter_of(known, around, BROAD_GRID);
        if (broad[0] == 0 && broad[1] == 0 && broad[2] == 0 && broad[3] > FLT_MIN) {
            return broad;
        }
    }
    return survey_cell(known, cell, level);
}
