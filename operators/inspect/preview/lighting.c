/* Hair shading with three lobes (Marschner et al. 2003): R, a white highlight off the tilted
 * cuticle; TRT, a coloured one that has crossed the strand twice and is tilted the other way; and
 * TT, the glow of backlight that has crossed it once. Each is a longitudinal bell curve times a
 * simple azimuthal term. Multiple scattering is a fourth, diffuse term, after Zinke et al. 2008: it
 * goes deepest in the colours that the hair absorbs least, so blond hair is golden inside and not
 * grey. All four lights are shaded at once, one in each lane. */
#include "lighting.h"

#include "math/portable_math.h"

#define CUTICLE_SHIFT 0.09f

/* Sizes of shadow detail are in 720ths of the view's height, whatever the picture's size. */
#define DETAIL_UNITS 720
#define AMBIENT_CELL 9.0f

typedef struct lamp {
    float azimuth, elevation; /* degrees, from the camera towards its right, and upwards */
    vec3 color;
    float hair_texel, mesh_texel;
} lamp;

static const lamp rig[LIGHT_COUNT] = {
    {-38, 36, {1.00f, 0.94f, 0.86f}, 3, 5},  /* key */
    {48, 6, {0.29f, 0.29f, 0.30f}, 5, 12},   /* fill */
    {142, 28, {0.95f, 0.98f, 1.05f}, 5, 6},  /* rim */
    {-135, 12, {0.50f, 0.45f, 0.40f}, 7, 8}, /* kicker */
};

static const quad ambient_color = {0.36f, 0.37f, 0.40f, 0};

typedef struct shadow_jobs {
    mane_call *call;
    const stage *set;
    lighting *lights;
    box reach;
    float unit;
} shadow_jobs;

/* The longest jobs come first: hair's shadows, the ambient light, and then the meshes' shadows. */
static void cast_shadows(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const shadow_jobs *jobs = user;
    lighting *lights = jobs->lights;
    for (size_t job = begin; job < end; job++) {
        size_t i = job % (LIGHT_COUNT + 1);
        if (i == LIGHT_COUNT) {
            find_ambient(jobs->call, jobs->set, jobs->reach, AMBIENT_CELL * jobs->unit,
                         &lights->ambient);
            continue;
        }
        vec3 to_light = {lights->x[i], lights->y[i], lights->z[i]};
        if (job < LIGHT_COUNT) {
            cast_hair_shadow(jobs->call, jobs->set, jobs->reach, to_light,
                             rig[i].hair_texel * jobs->unit, &lights->hair_shadows[i]);
        } else {
            cast_mesh_shadow(jobs->call, jobs->set, jobs->reach, to_light,
                             rig[i].mesh_texel * jobs->unit, &lights->mesh_shadows[i]);
        }
    }
}

bool light_stage(mane_call *call, const stage *set, const camera *view, lighting *out) {
    *out = (lighting){.eye = view->position, .up = view->up};
    for (int i = 0; i < LIGHT_COUNT; i++) {
        sine_cosine around = portable_sincos_turns((rig[i].azimuth + set->look.light_angle) / 360);
        sine_cosine above = portable_sincos_turns(rig[i].elevation / 360);
        vec3 to_light = vec3_scale(view->up, (float)above.sin);
        to_light = vec3_add_scaled(to_light, view->right, (float)(above.cos * around.sin));
        to_light = vec3_add_scaled(to_light, view->forward, (float)(-above.cos * around.cos));
        out->x[i] = to_light.x;
        out->y[i] = to_light.y;
        out->z[i] = to_light.z;
        out->red[i] = rig[i].color.x;
        out->green[i] = rig[i].color.y;
        out->blue[i] = rig[i].color.z;
    }
    if (!set->look.shadows) {
        return true;
    }
    float height = camera_view_height(view);
    float extent = max_float(height, height * view->center_x / view->center_y);
    vec3 focus = vec3_add_scaled(view->position, view->forward, view->focus);
    shadow_jobs jobs = {.call = call,
                        .set = set,
                        .lights = out,
                        .reach =
                            box_grown((box){focus, focus}, max_float(extent, 0.3f * view->focus)),
                        .unit = height / DETAIL_UNITS};
    return mane_parallel_for(call, 2 * LIGHT_COUNT + 1, 1, cast_shadows, &jobs);
}

static inline quad towards_lights(const lighting *lights, vec3 v) {
    return lights->x * v.x + lights->y * v.y + lights->z * v.z;
}

/* exp(-x) for x >= 0, within 0.02. It stays clear of denormal numbers, which are slow. */
static inline quad decay(quad x) {
    quad root = quad_max(1 - x * (1.0f / 16), quad_all(0.25f));
    root *= root;
    root *= root;
    root *= root;
    return root * root;
}

/* A bell curve with the area of one of width 1 and height 1. */
static inline quad bell(quad x, float width) {
    float narrowness = 1 / width;
    return decay(x * x * (0.5f * narrowness * narrowness)) * narrowness;
}

/* What stands between a point and each light. */
typedef struct obstacles {
    quad past_meshes; /* the fraction of the light */
    quad hair_depth;
} obstacles;

/* Normal-offset bias: a surface is looked up slightly along its normal, to avoid shadow acne. */
static inline obstacles find_obstacles(const lighting *lights, vec3 position, vec3 normal) {
    float past_meshes[LIGHT_COUNT];
    float hair_depth[LIGHT_COUNT];
    for (int i = 0; i < LIGHT_COUNT; i++) {
        const mesh_shadow *meshes = &lights->mesh_shadows[i];
        past_meshes[i] =
            mesh_light_at(meshes, vec3_add_scaled(position, normal, 1.5f * meshes->grid.texel));
        hair_depth[i] = past_meshes[i] > 0 ? hair_depth_at(&lights->hair_shadows[i], position) : 0;
    }
    return (obstacles){{past_meshes[0], past_meshes[1], past_meshes[2], past_meshes[3]},
                       {hair_depth[0], hair_depth[1], hair_depth[2], hair_depth[3]}};
}

/* How much of each light a strand sends to the eye, before colour and shadow. */
typedef struct lobes {
    quad primary, secondary, through, diffuse;
} lobes;

static inline lobes find_lobes(const lighting *lights, const fiber *hair) {
    vec3 to_eye = vec3_normalize_or(vec3_sub(lights->eye, hair->position), lights->up);
    float sin_eye = vec3_dot(hair->tangent, to_eye);
    quad sin_light = towards_lights(lights, hair->tangent);
    quad cos_light = quad_sqrt(1 - sin_light * sin_light);
    quad facing = towards_lights(lights, to_eye);
    float cos_eye = sqrtf(max_float(1 - sin_eye * sin_eye, 0));
    /* Around the strand: 1 with the light behind the eye, and -1 with it behind the hair. */
    quad around = quad_clamp((facing - sin_light * sin_eye) / (cos_light * cos_eye + 1e-4f), -1, 1);
    quad along = sin_light + sin_eye + hair->tilt;
    quad grazing = 1 - quad_sqrt(0.5f + 0.5f * facing);
    quad fresnel = 1 + 12 * grazing * grazing * grazing * grazing;
    float width = 0.02f + 0.25f * hair->roughness;
    return (lobes){.primary = bell(along + CUTICLE_SHIFT, width) * quad_sqrt(0.5f + 0.5f * around) *
                              fresnel * (0.026f * hair->shine),
                   .secondary = bell(along - 2 * CUTICLE_SHIFT, 1.8f * width) *
                                decay(1.5f * (1 - around)) * (0.19f * hair->shine * hair->glint),
                   .through =
                       bell(sin_light + sin_eye, 0.15f + width) * decay(3 * (1 + around)) * 0.5f,
                   .diffuse = (0.2f + 0.8f * cos_light) * (0.33f + 0.1f * around)};
}

quad shade_fiber(const lighting *lights, const fiber *hair) {
    lobes lobe = find_lobes(lights, hair);
    obstacles shadow = find_obstacles(lights, hair->position, (vec3){0});
    quad direct = decay(shadow.hair_depth) * shadow.past_meshes;
    quad diffuse = lobe.diffuse * shadow.past_meshes;
    quad one_pass = quad_sqrt(hair->color);
    quad absorbed = 1.15f - 1.05f * one_pass;
    quad channels[3];
#pragma GCC unroll 3
    for (int c = 0; c < 3; c++) {
        quad scattered = decay(shadow.hair_depth * absorbed[c]);
        quad tinted = lobe.secondary * hair->color[c] +
                      lobe.through * (0.5f * (one_pass[c] + hair->color[c]));
        channels[c] = direct * (lobe.primary + tinted) + diffuse * scattered * hair->color[c];
    }
    quad lit = quad_sums(channels[0] * lights->red, channels[1] * lights->green,
                         channels[2] * lights->blue, quad_all(0));
    float open = min_float(1.3f * ambient_at(&lights->ambient, hair->position), 1);
    quad bounced = open + (1 - open) * 0.35f * one_pass * sqrtf(open);
    return lit + ambient_color * (0.6f * hair->color * bounced + 0.008f * hair->shine * open);
}

quad shade_surface(const lighting *lights, vec3 position, vec3 normal, quad color) {
    obstacles shadow = find_obstacles(lights, position, normal);
    vec3 to_eye = vec3_normalize_or(vec3_sub(lights->eye, position), normal);
    quad cosine = quad_clamp(towards_lights(lights, normal), 0, 1);
    quad arriving = cosine * shadow.past_meshes * decay(0.8f * shadow.hair_depth);
    quad halfway = (cosine + vec3_dot(normal, to_eye)) /
                   quad_sqrt(2.001f + 2 * towards_lights(lights, to_eye));
    quad sheen = 0.05f * decay(24 * quad_clamp(1 - halfway, 0, 1));
    quad lit = quad_sums(arriving * lights->red * (0.8f * color[0] + sheen),
                         arriving * lights->green * (0.8f * color[1] + sheen),
                         arriving * lights->blue * (0.8f * color[2] + sheen), quad_all(0));
    vec3 above = vec3_add_scaled(position, normal, 1.5f * lights->ambient.cell);
    float open = min_float(1.3f * ambient_at(&lights->ambient, above), 1);
    /* Shade keeps some of the surface's own colour, as light bounced off it would. */
    quad bounced = open * (open + (1 - open) * quad_sqrt(color));
    return lit + ambient_color * color * bounced * (0.85f + 0.15f * vec3_dot(normal, lights->up));
}
