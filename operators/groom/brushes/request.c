/* Reads a stroke from JSON. */
#include "json_tree.h"
#include "stroke.h"

#include <string.h>

enum { MOST_STROKE_POINTS = 4096 };

/* Of a coordinate or a value, so that squares and sums stay finite. */
#define LARGEST 1e9

#define MEMBERS                                                                                    \
    "brush|points|radius|strength|falloff|eye|projected|front_only|mirror|mirror_at|invert|"       \
    "continued|unfinished|keep_length|collide|interpolate|distance|length|spacing|within|value"

typedef struct reader {
    mane_call *call;
    const cJSON *object;
} reader;

/* -1 when it is none of them. */
static int index_among(const char *choices, const char *name) {
    for (int index = 0; name && *choices; index++) {
        size_t length = strcspn(choices, "|");
        if (strlen(name) == length && strncmp(choices, name, length) == 0) {
            return index;
        }
        choices += length + (choices[length] == '|');
    }
    return -1;
}

static const cJSON *given(reader from, const char *name) {
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(from.object, name);
    return cJSON_IsNull(item) ? NULL : item;
}

static bool refuse(reader from, const char *name, const char *form) {
    return mane_fail(from.call, "\"%s\" of a stroke must be %s", name, form);
}

static bool is_within(const cJSON *item, double low, double high) {
    return cJSON_IsNumber(item) && item->valuedouble >= low && item->valuedouble <= high;
}

static float read_number(reader from, const char *name, double low, double high, double fallback) {
    const cJSON *item = given(from, name);
    if (item && !is_within(item, low, high)) {
        mane_fail(from.call, "\"%s\" of a stroke must be a number from %g to %g", name, low, high);
        return (float)fallback;
    }
    return (float)(item ? item->valuedouble : fallback);
}

static bool read_flag(reader from, const char *name, bool fallback) {
    const cJSON *item = given(from, name);
    if (item && !cJSON_IsBool(item)) {
        refuse(from, name, "true or false");
    }
    return item ? cJSON_IsTrue(item) : fallback;
}

static int read_choice(reader from, const char *name, const char *choices, bool required) {
    const cJSON *item = given(from, name);
    int index = item || required ? index_among(choices, cJSON_GetStringValue(item)) : 0;
    if (index < 0) {
        mane_fail(from.call, "\"%s\" of a stroke must be one of %s", name, choices);
    }
    return index < 0 ? 0 : index;
}

/* Returns how many there are, or 0 unless the item is an array of up to `most` numbers. */
static size_t read_numbers(const cJSON *item, float *numbers, size_t most) {
    size_t count = 0;
    for (const cJSON *each = item && cJSON_IsArray(item) ? item->child : NULL; each;
         each = each->next) {
        if (count == most || !is_within(each, -LARGEST, LARGEST)) {
            return 0;
        }
        numbers[count++] = (float)each->valuedouble;
    }
    return count;
}

static bool read_points(reader from, stroke *out) {
    const cJSON *list = given(from, "points");
    if (list && (!cJSON_IsArray(list) || cJSON_GetArraySize(list) > MOST_STROKE_POINTS)) {
        return refuse(from, "points", "an array of up to 4096 points");
    }
    stroke_point *points =
        mane_scratch(from.call, (size_t)cJSON_GetArraySize(list), sizeof *points);
    for (const cJSON *each = points && list ? list->child : NULL; each; each = each->next) {
        float at[4] = {0, 0, 0, 1};
        if (read_numbers(each, at, 4) < 3 || at[3] < 0 || at[3] > 1) {
            return refuse(from, "points", "[x, y, z] each, or with a pressure from 0 to 1");
        }
        points[out->point_count++] = (stroke_point){{at[0], at[1], at[2]}, at[3]};
    }
    out->points = points;
    return points != NULL;
}

static bool read_view(reader from, stroke *out) {
    const cJSON *eye = given(from, "eye");
    float at[3] = {0};
    out->projected = read_flag(from, "projected", false);
    out->front_only = read_flag(from, "front_only", false);
    if ((eye || out->projected || out->front_only) && read_numbers(eye, at, 3) != 3) {
        return refuse(from, "eye", "[x, y, z], which `projected` and `front_only` need");
    }
    out->eye = (vec3){at[0], at[1], at[2]};
    return true;
}

static bool read_value(reader from, stroke *out) {
    const cJSON *value = given(from, "value");
    if (cJSON_IsArray(value)) {
        return read_numbers(value, out->value, 3) == 3 ||
               refuse(from, "value", "a number, or three");
    }
    out->value[0] = out->value[1] = out->value[2] =
        read_number(from, "value", -LARGEST, LARGEST, 1);
    return true;
}

static bool read_within(reader from, stroke *out) {
    const char *name = given(from, "within") ? cJSON_GetStringValue(given(from, "within")) : "";
    char *copy = name ? mane_scratch(from.call, strlen(name) + 1, 1) : NULL;
    out->within = copy ? memcpy(copy, name, strlen(name) + 1) : "";
    return copy || refuse(from, "within", "the name of an attribute");
}

static bool read_members(reader from, const char *brushes, const skin *on, stroke *out) {
    for (const cJSON *each = from.object->child; each; each = each->next) {
        if (index_among(MEMBERS, each->string) < 0) {
            return mane_fail(from.call, "a stroke has no \"%.60s\"; it has " MEMBERS, each->string);
        }
    }
    double cm = from.call->scene->units_per_cm;
    *out = (stroke){0};
    out->brush = read_choice(from, "brush", brushes, true);
    out->radius = read_number(from, "radius", 1e-6, LARGEST, 3 * cm);
    out->strength = read_number(from, "strength", 0, 1, 1);
    out->fade = (falloff)read_choice(from, "falloff", "smooth|linear|sharp|constant", false);
    out->mirror_axis = read_choice(from, "mirror", "none|x|y|z", false) - 1;
    vec3 middle = vec3_lerp(on->still.box.low, on->still.box.high, 0.5f);
    out->mirror_at =
        read_number(from, "mirror_at", -LARGEST, LARGEST, vec3_axis(middle, out->mirror_axis));
    out->inverted = read_flag(from, "invert", false);
    out->continued = read_flag(from, "continued", false);
    out->unfinished = read_flag(from, "unfinished", false);
    out->keeps_length = read_flag(from, "keep_length", true);
    out->collides = read_flag(from, "collide", true);
    out->follows_neighbours = read_flag(from, "interpolate", true);
    out->distance = read_number(from, "distance", 0, LARGEST, 0.4 * cm);
    out->length = read_number(from, "length", 1e-6, LARGEST, 10 * cm);
    out->spacing = read_number(from, "spacing", 1e-6, LARGEST, 1.5 * cm);
    return read_points(from, out) && read_view(from, out) && read_value(from, out) &&
           read_within(from, out) && !mane_stopped(from.call);
}

bool read_stroke(mane_call *call, const char *brushes, const skin *on, stroke *out) {
    const mane_edit_service *host = mane_service(call, MANE_EDIT_SERVICE, MANE_EDIT_REVISION);
    const char *text = host->request(call);
    cJSON *object = parse_plain_json(text, strlen(text), NULL);
    bool done = object && cJSON_IsObject(object)
                    ? read_members((reader){call, object}, brushes, on, out)
                    : mane_fail(call, "a stroke is a JSON object");
    cJSON_Delete(object);
    return done && (on->triangles.count > 0 || mane_fail(call, "the mesh has no faces to work on"));
}
