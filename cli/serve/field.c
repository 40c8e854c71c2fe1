#include "serve/field.h"

#include "mane/geometry.h"

#include <math.h>

enum { ACROSS = 6, SAMPLES = ACROSS * ACROSS * ACROSS };

/* Of the grid, where there is nothing to put it around. */
#define PLAIN_SIZE_CM 20.0

typedef struct cube {
    double centre[3], size;
} cube;

/* A force may use its call only to read values. */
static const mane_host reading_host = {.struct_size = sizeof reading_host,
                                       .type_of = mane_value_type,
                                       .get = mane_value_get,
                                       .attribute = mane_value_attribute,
                                       .referred = mane_value_referred,
                                       .reference_name = mane_value_reference_name,
                                       .interface_of = mane_value_interface};

static cube cube_around(const mane_scene *scene, const mane_value *const *values, size_t count) {
    double low[] = {INFINITY, INFINITY, INFINITY}, high[] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t v = 0; v < count; v++) {
        const mane_array *points = mane_value_get(values[v], MANE_POINT, "P");
        bool is_usual = points && points->scalar == MANE_F32 && points->components == 3;
        for (size_t i = 0; is_usual && i < 3 * points->count; i++) {
            double at = (double)((const float *)points->data)[i];
            low[i % 3] = fmin(low[i % 3], at);
            high[i % 3] = fmax(high[i % 3], at);
        }
    }
    cube around = {0};
    for (int axis = 0; axis < 3 && low[axis] <= high[axis]; axis++) {
        around.centre[axis] = (low[axis] + high[axis]) / 2;
        around.size = fmax(around.size, high[axis] - low[axis]);
    }
    around.size = around.size > 0 ? around.size : PLAIN_SIZE_CM * scene->units_per_cm;
    return around;
}

static void add_vectors(cJSON *field, const char *name, float (*vectors)[3]) {
    cJSON_AddItemToObject(field, name, cJSON_CreateFloatArray((const float *)vectors, 3 * SAMPLES));
}

static cJSON *sample_field(const mane_scene *scene, double frame, const mane_value *value,
                           const mane_force *force, cube grid) {
    static const float still[SAMPLES][3];
    float position[SAMPLES][3], acceleration[SAMPLES][3] = {0}, air_velocity[SAMPLES][3] = {0};
    double spacing = grid.size / (ACROSS - 1);
    for (int i = 0; i < SAMPLES; i++) {
        for (int axis = 0, rest = i; axis < 3; axis++, rest /= ACROSS) {
            position[i][axis] =
                (float)(grid.centre[axis] - grid.size / 2 + spacing * (rest % ACROSS));
        }
    }
    mane_call call = {
        .struct_size = sizeof call, .host = &reading_host, .scene = scene, .thread_count = 1};
    mane_force_samples samples = {.struct_size = sizeof samples,
                                  .count = SAMPLES,
                                  .seconds = (frame - scene->first_frame) / scene->fps,
                                  .position = (const float(*)[3])position,
                                  .velocity = still,
                                  .acceleration = acceleration,
                                  .air_velocity = air_velocity};
    force->sample(&call, value, &samples);
    cJSON *field = cJSON_CreateObject();
    cJSON_AddNumberToObject(field, "spacing", spacing);
    add_vectors(field, "P", position);
    add_vectors(field, "acceleration", acceleration);
    add_vectors(field, "air_velocity", air_velocity);
    return field;
}

cJSON *describe_fields(const mane_scene *scene, double frame, const char *const *outputs,
                       const mane_value *const *values, size_t count) {
    cJSON *fields = cJSON_CreateArray();
    for (size_t i = 0; i < count; i++) {
        const mane_force *force =
            mane_value_interface(values[i], MANE_FORCE_INTERFACE, MANE_FORCE_REVISION);
        if (force) {
            cube grid = cube_around(scene, values, i);
            cJSON *field = sample_field(scene, frame, values[i], force, grid);
            cJSON_AddStringToObject(field, "output", outputs[i]);
            cJSON_AddItemToArray(fields, field);
        }
    }
    return fields;
}
