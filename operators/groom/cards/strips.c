#include "strips.h"

#include "values/attributes.h"
#include "values/named_sets.h"
#include "values/scratch.h"

typedef struct strips {
    vec3 *P, *N;
    vec2 *uv;
    int32_t *vertices, *offsets, *card, *lod;
    int32_t points, faces; /* so far */
} strips;

static size_t point_count_of(const card *one) {
    return (size_t)(one->segments + 1) * (size_t)(one->columns + 1);
}

/* Normals lean out only a little with the arch, so that cards shade as one volume. */
static void add_points(const card *one, strips *out) {
    for (const card_row *row = one->rows; row <= one->rows + one->segments; row++) {
        for (int32_t c = 0; c <= one->columns; c++, out->points++) {
            float x = 2 * (float)c / (float)one->columns - 1;
            out->P[out->points] =
                vec3_add_scaled(vec3_add_scaled(row->centre, row->side, x * row->half_width),
                                row->normal, row->lift[c]);
            out->N[out->points] =
                vec3_normalize_or(vec3_add_scaled(row->normal, row->side, 0.25f * x), row->normal);
        }
    }
}

/* v runs from tip to root, so u runs against `side`: a tile shows its card from the front. */
static vec2 uv_at(const card *one, int32_t row, int32_t column, int32_t atlas_size) {
    float x = (float)(one->tile_width - 2 * GUTTER) * (1 - (float)column / (float)one->columns);
    float y = (float)(one->tile_height - 2 * GUTTER) * (float)row / (float)one->segments;
    return (vec2){((float)(one->left + GUTTER) + x) / (float)atlas_size,
                  1 - ((float)(one->top + GUTTER) + y) / (float)atlas_size};
}

static void add_faces(const card *one, int32_t number, int32_t atlas_size, strips *out) {
    static const int32_t steps[4][2] = {{0, 0}, {0, 1}, {1, 1}, {1, 0}};
    for (int32_t i = 0; i < one->segments * one->columns; i++, out->faces++) {
        for (int32_t k = 0; k < 4; k++) {
            int32_t row = i / one->columns + steps[k][0];
            int32_t column = i % one->columns + steps[k][1];
            out->vertices[4 * out->faces + k] = out->points + row * (one->columns + 1) + column;
            out->uv[4 * out->faces + k] = uv_at(one, row, column, atlas_size);
        }
        out->offsets[out->faces + 1] = 4 * (out->faces + 1);
        out->card[out->faces] = number;
        out->lod[out->faces] = one->level;
    }
}

bool add_strips(mane_call *call, const deck *all, int32_t atlas_size, mane_value *mesh) {
    size_t points = 0;
    size_t faces = 0;
    for (const card *one = all->cards; one < all->cards + all->count; one++) {
        points += point_count_of(one);
        faces += (size_t)one->segments * (size_t)one->columns;
    }
    strips out = {.P = add_vec3s(call, mesh, MANE_POINT, "P", points),
                  .N = add_vec3s(call, mesh, MANE_POINT, "N", points),
                  .uv = mane_add(call, mesh, MANE_CORNER, "uv", MANE_F32, 2, 4 * faces),
                  .vertices = add_ints(call, mesh, MANE_WHOLE, "vertices", 4 * faces),
                  .offsets = add_ints(call, mesh, MANE_WHOLE, "offsets", faces + 1),
                  .card = add_ints(call, mesh, MANE_FACE, "card", faces),
                  .lod = add_ints(call, mesh, MANE_FACE, "lod", faces)};
    uint8_t *members = mane_add(call, mesh, MANE_FACE, MATERIAL_PREFIX "cards", MANE_U8, 1, faces);
    if (mane_stopped(call)) {
        return false;
    }
    memset(members, 1, faces);
    out.offsets[0] = 0;
    for (size_t i = 0; i < all->count; i++) {
        add_faces(&all->cards[i], (int32_t)i, atlas_size, &out);
        add_points(&all->cards[i], &out);
    }
    return true;
}

/* ---- Joints ---------------------------------------------------------------------------------- */

/* A joint that moves no card gets no attribute. */
static bool add_joint(mane_call *call, const deck *all, const mane_attribute *joint,
                      const triangulation *skin, const bvh_hit *roots, mane_value *mesh) {
    size_t count = array_count(call, mesh, MANE_POINT, "P");
    float *weights = NULL;
    for (size_t i = 0, point = 0; i < all->count; point += point_count_of(&all->cards[i++])) {
        float weight = 0;
        for (int k = 0; k < 3; k++) {
            size_t corner = (size_t)skin->points[roots[i].triangle].at[k];
            weight += roots[i].weights[k] * (float)array_number(joint->array, corner);
        }
        if (weight > 0 && !weights) {
            if (!(weights = add_floats(call, mesh, MANE_POINT, joint->name, count))) {
                return false;
            }
            memset(weights, 0, count * sizeof *weights);
        }
        for (size_t k = 0; weights && k < point_count_of(&all->cards[i]); k++) {
            weights[point + k] = max_float(weight, 0);
        }
    }
    return true;
}

bool add_joint_weights(mane_call *call, const deck *all, const triangulation *skin,
                       mane_value *mesh) {
    if (skin->count == 0) {
        return true;
    }
    bvh_hit *roots = scratch_zeroed(call, all->count, sizeof *roots);
    for (size_t i = 0; roots && i < all->count; i++) {
        bvh_closest(&all->skin, strand_root(&all->hair, (size_t)all->cards[i].leader), INFINITY,
                    &roots[i]);
    }
    const mane_attribute *next;
    for (size_t i = 0; roots && (next = mane_attribute_at(call, all->hair.mesh, i)); i++) {
        bool is_joint = strcmp(next->domain, MANE_POINT) == 0 && next->array->components == 1 &&
                        after_prefix(next->name, JOINT_PREFIX);
        if (is_joint && !add_joint(call, all, next, skin, roots, mesh)) {
            return false;
        }
    }
    return roots != NULL;
}
