/* Hair shading with three lobes (Marschner et al. 2003): R, a white highlight off the tilted
 * cuticle; TRT, a coloured one that has crossed the strand twice and is tilted the other way; and
 * TT, the glow of backlight that has crossed it once. Each is a longitudinal bell curve times a
 * simple azimuthal term. Multiple scattering is a fourth, diffuse term, after Zinke et al. 2008: it
 * goes deepest in the colours that the hair absorbs least, so blond hair is golden inside and not
 * grey. */
#include "shading.h"

#include "shade_lookup.h"

#define CUTICLE_SHIFT 0.09f

static const quad ambient_color = {0.36f, 0.37f, 0.40f, 0};

LANE_INLINE vfloat root_of(vfloat x) {
    return vfloat_sqrt(vfloat_max(x, vfloat_all(0)));
}

/* exp(-x) for x >= 0, within 0.02. It stays clear of denormal numbers, which are slow. */
LANE_INLINE vfloat decay(vfloat x) {
    vfloat root = vfloat_max(1 - x * (1.0f / 16), vfloat_all(0.25f));
    root *= root;
    root *= root;
    root *= root;
    return root * root;
}

/* A bell curve with the area of one of width 1 and height 1. */
LANE_INLINE vfloat bell(vfloat x, float width) {
    float narrowness = 1 / width;
    return decay(x * x * (0.5f * narrowness * narrowness)) * narrowness;
}

/* What stands between points and a light. */
typedef struct obstacles {
    vfloat past_meshes; /* the fraction of the light */
    vfloat hair_depth;
} obstacles;

/* Normal-offset bias: a surface is looked up slightly along its normal, to avoid shadow acne.
 * Returns whether any of the points gets light. */
LANE_INLINE bool find_obstacles(const light *lamp, vvec3 position, vvec3 normal, obstacles *out) {
    vfloat lift = vfloat_all(1.5f * lamp->meshes.grid.texel);
    out->past_meshes = mesh_light_at(&lamp->meshes, vvec3_add_scaled(position, normal, lift));
    if (!vint_any(out->past_meshes > 0)) {
        return false;
    }
    out->hair_depth = hair_depth_at(&lamp->hair, position);
    return true;
}

LANE_INLINE vfloat openness_at(const lighting *lights, vvec3 position) {
    return vfloat_min(1.3f * ambient_at(&lights->ambient, position), vfloat_all(1));
}

/* The eye as strands see it. */
typedef struct viewpoint {
    vvec3 direction;
    vfloat sin, cos; /* of its angle from the plane across the strand */
} viewpoint;

/* How much of a light strands send to the eye, before colour and shadow. */
typedef struct lobes {
    vfloat primary, secondary, through, diffuse;
} lobes;

LANE_INLINE lobes find_lobes(const light *lamp, const fibers *hair, const viewpoint *eye) {
    vfloat sin_light = vvec3_dot(vvec3_all(lamp->direction), hair->tangent);
    vfloat cos_light = root_of(1 - sin_light * sin_light);
    vfloat facing = vvec3_dot(vvec3_all(lamp->direction), eye->direction);
    /* Around the strand: 1 with the light behind the eye, and -1 with it behind the hair. */
    vfloat around =
        vfloat_clamp((facing - sin_light * eye->sin) / (cos_light * eye->cos + 1e-4f), -1, 1);
    vfloat along = sin_light + eye->sin + hair->tilt;
    vfloat grazing = 1 - root_of(0.5f + 0.5f * facing);
    vfloat fresnel = 1 + 12 * (grazing * grazing) * (grazing * grazing);
    float width = 0.02f + 0.25f * hair->roughness;
    return (lobes){.primary = bell(along + CUTICLE_SHIFT, width) * root_of(0.5f + 0.5f * around) *
                              fresnel * (0.026f * hair->shine),
                   .secondary = bell(along - 2 * CUTICLE_SHIFT, 1.8f * width) *
                                decay(1.5f * (1 - around)) * (0.19f * hair->shine * hair->glint),
                   .through =
                       bell(sin_light + eye->sin, 0.15f + width) * decay(3 * (1 + around)) * 0.5f,
                   .diffuse = (0.2f + 0.8f * cos_light) * (0.33f + 0.1f * around)};
}

void KERNEL(shade_fibers)(const lighting *lights, const fibers *hair, quad *colors) {
    viewpoint eye = {.direction = vvec3_normalize_or(
                         vvec3_sub(vvec3_all(lights->eye), hair->position), vvec3_all(lights->up))};
    eye.sin = vvec3_dot(hair->tangent, eye.direction);
    eye.cos = root_of(1 - eye.sin * eye.sin);
    vfloat open = openness_at(lights, hair->position);
    vfloat one_pass[3];
    vfloat lit[3];
    for (int c = 0; c < 3; c++) {
        one_pass[c] = root_of(hair->color[c]);
        vfloat bounced = open + (1 - open) * 0.35f * one_pass[c] * root_of(open);
        lit[c] = ambient_color[c] * (0.6f * hair->color[c] * bounced + 0.008f * hair->shine * open);
    }
    for (const light *lamp = lights->lamps; lamp < lights->lamps + LIGHT_COUNT; lamp++) {
        obstacles shadow;
        if (!find_obstacles(lamp, hair->position, (vvec3){0}, &shadow)) {
            continue;
        }
        lobes lobe = find_lobes(lamp, hair, &eye);
        vfloat direct = decay(shadow.hair_depth) * shadow.past_meshes;
        vfloat diffuse = lobe.diffuse * shadow.past_meshes;
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++) {
            vfloat scattered = decay(shadow.hair_depth * (1.15f - 1.05f * one_pass[c]));
            vfloat tinted = lobe.secondary * hair->color[c] +
                            lobe.through * (0.5f * (one_pass[c] + hair->color[c]));
            lit[c] += lamp->color[c] *
                      (direct * (lobe.primary + tinted) + diffuse * scattered * hair->color[c]);
        }
    }
    vectors_to_quads((vvec3){lit[0], lit[1], lit[2]}, colors);
}

static void shade_surface(const lighting *lights, const surface_point *points, quad *colors) {
    size_t spacing = sizeof *points / sizeof(float);
    vvec3 position = vquat_vector(load_spaced(&points->position, spacing));
    vvec3 normal = vvec3_normalize_or(vquat_vector(load_spaced(&points->normal, spacing)),
                                      vvec3_all(lights->up));
    vquat given = load_spaced(&points->color, spacing);
    const vfloat color[] = {given.x, given.y, given.z};
    vvec3 to_eye = vvec3_normalize_or(vvec3_sub(vvec3_all(lights->eye), position), normal);
    vfloat open = openness_at(
        lights, vvec3_add_scaled(position, normal, vfloat_all(1.5f * lights->ambient.cell)));
    vfloat sky = 0.85f + 0.15f * vvec3_dot(normal, vvec3_all(lights->up));
    vfloat lit[3];
    for (int c = 0; c < 3; c++) {
        /* Shade keeps some of the surface's own colour, as light bounced off it would. */
        lit[c] = ambient_color[c] * color[c] * open * (open + (1 - open) * root_of(color[c])) * sky;
    }
    for (const light *lamp = lights->lamps; lamp < lights->lamps + LIGHT_COUNT; lamp++) {
        vfloat cosine = vfloat_clamp(vvec3_dot(vvec3_all(lamp->direction), normal), 0, 1);
        obstacles shadow;
        if (!vint_any(cosine > 0) || !find_obstacles(lamp, position, normal, &shadow)) {
            continue;
        }
        vfloat arriving = cosine * shadow.past_meshes * decay(0.8f * shadow.hair_depth);
        vfloat halfway = (cosine + vvec3_dot(normal, to_eye)) /
                         root_of(2.001f + 2 * vvec3_dot(vvec3_all(lamp->direction), to_eye));
        vfloat sheen = 0.05f * decay(24 * vfloat_clamp(1 - halfway, 0, 1));
        for (int c = 0; c < 3; c++) {
            lit[c] += arriving * lamp->color[c] * (0.8f * color[c] + sheen);
        }
    }
    lanes_to_quads((vquat){lit[0], lit[1], lit[2], vfloat_all(-1)}, colors);
}

void KERNEL(shade_points)(const lighting *lights, const surface_point *points, size_t count,
                          quad *colors) {
    for (size_t i = 0; i < count; i += LANES) {
        shade_surface(lights, points + i, colors + i);
    }
}
