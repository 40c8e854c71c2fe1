#include "lighting.h"

#include "math/portable_math.h"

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
        vec3 to_light = lights->lamps[i].direction;
        if (job < LIGHT_COUNT) {
            cast_hair_shadow(jobs->call, jobs->set, jobs->reach, to_light,
                             rig[i].hair_texel * jobs->unit, &lights->lamps[i].hair);
        } else {
            cast_mesh_shadow(jobs->call, jobs->set, jobs->reach, to_light,
                             rig[i].mesh_texel * jobs->unit, &lights->lamps[i].meshes);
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
        out->lamps[i] = (light){.direction = to_light, .color = quad_from_vec3(rig[i].color)};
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
