/* A file's format version and its "scene", whose settings are parsed as parameters are. */
#include "graph/scope.h"

#include <math.h>

#define FRAME_SETTING(key)                                                                         \
    { .name = (key), .kind = MANE_FLOAT, .min = -FRAME_LIMIT, .max = FRAME_LIMIT }

static const struct {
    const char *name;
    double per_cm;
} lengths[] = {{"cm", 1}, {"mm", 10}, {"m", 0.01}, {"in", 1 / 2.54}};

const char *units_name(double units_per_cm) {
    for (size_t i = 0; i < MANE_COUNT(lengths); i++) {
        if (lengths[i].per_cm == units_per_cm) {
            return lengths[i].name;
        }
    }
    return NULL;
}

double units_by_name(const char *word, size_t length) {
    for (size_t i = 0; i < MANE_COUNT(lengths); i++) {
        if (strncmp(lengths[i].name, word, length) == 0 && !lengths[i].name[length]) {
            return lengths[i].per_cm;
        }
    }
    return 0;
}

/* `fallback` when the setting is absent or wrong. */
static double read_setting(model *graph, const cJSON *item, mane_param setting, double fallback,
                           problems *found) {
    param_value value;
    setting.flags |= MANE_PARAM_CONSTANT;
    bool parsed = item && param_parse(&graph->memory, &setting, item, &value, found);
    return parsed ? value.numbers[0] : fallback;
}

static void read_frames(model *graph, const cJSON *item, problems *found) {
    graph->scene.first_frame = graph->last_frame = 1;
    graph->asked_frame = NAN;
    if (!item) {
        return;
    }
    if (!cJSON_IsArray(item) || cJSON_GetArraySize(item) != 2) {
        found->subject = "frames";
        json_mismatch(found, item, "[first, last]");
        found->subject = NULL;
        return;
    }
    const mane_param frames = FRAME_SETTING("frames");
    double first = read_setting(graph, item->child, frames, 1, found);
    double last = read_setting(graph, item->child->next, frames, first, found);
    if (last < first) {
        problem_at(found, json_line(item), "\"frames\" ends at %.15g, before its start at %.15g",
                   last, first);
    }
    graph->scene.first_frame = first;
    graph->last_frame = last;
}

void read_scene(model *graph, const cJSON *item, problems *found) {
    static const mane_param units = {.name = "units", .kind = MANE_ENUM, .choices = "cm|mm|m|in"};
    static const mane_param up = {.name = "up", .kind = MANE_ENUM, .choices = "y|z"};
    static const mane_param fps = {.name = "fps", .kind = MANE_FLOAT, .min = 0.001, .max = 1e6};
    static const mane_param density = {.name = "density", .kind = MANE_FLOAT, .max = INFINITY};
    static const mane_param rest = FRAME_SETTING("rest_frame");

    if (cJSON_IsObject(item)) {
        json_check_keys(found, item, SCENE_KEYS);
    } else if (item) {
        problem_at(found, json_line(item), "\"scene\" must be an object");
    }
    mane_scene *scene = &graph->scene;
    scene->struct_size = sizeof *scene;
    read_frames(graph, json_get(item, "frames"), found);
    size_t length = (size_t)read_setting(graph, json_get(item, "units"), units, 0, found);
    scene->units = lengths[length].name;
    scene->units_per_cm = lengths[length].per_cm;
    scene->up = read_setting(graph, json_get(item, "up"), up, 0, found) ? MANE_AXIS_Z : MANE_AXIS_Y;
    scene->fps = read_setting(graph, json_get(item, "fps"), fps, 24, found);
    scene->density = read_setting(graph, json_get(item, "density"), density, 1, found);
    scene->rest_frame =
        read_setting(graph, json_get(item, "rest_frame"), rest, scene->first_frame, found);
    graph->full_scene = *scene;
    graph->full_scene.density = 1;
}

/* Its units count, and its up axis if it states one. The rest is for when it runs on its own. */
void read_preset_scene(scope *preset, problems *found) {
    const cJSON *item = json_get(preset->root, "scene");
    model own = {0};
    read_scene(&own, item, found);
    preset->params.units_per_cm = own.scene.units_per_cm;
    if (json_get(item, "up") && own.scene.up != preset->params.scene->up) {
        problem_at(found, json_line(json_get(item, "up")),
                   "the preset is made for %s up, which the graph's scene does not have",
                   own.scene.up == MANE_AXIS_Z ? "z" : "y");
    }
    arena_free(&own.memory);
}

enum { FORMAT_VERSION = 1 };

static void check_format_version(const cJSON *root, problems *found) {
    const cJSON *version = json_get(root, "mane");
    if (!version) {
        problem_at(found, json_line(root), "a graph needs \"mane\": %d, its format's version",
                   FORMAT_VERSION);
    } else if (!cJSON_IsNumber(version) || version->valuedouble != FORMAT_VERSION) {
        found->subject = "mane";
        json_mismatch(found, version, "1, the format version that this Mane reads");
        found->subject = NULL;
    }
}

void check_document(const cJSON *root, problems *found) {
    json_check_keys(found, root, "mane|scene|interface|nodes|note|$schema");
    check_format_version(root, found);
}
