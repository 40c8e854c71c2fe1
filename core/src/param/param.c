#include "param/param.h"

#include "param/element_formula.h"
#include "util/file.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

const char *mane_kind_name(mane_kind kind) {
    static const char *const names[] = {"bool", "int",  "float", "vec3",    "string",
                                        "path", "enum", "ramp",  "channel", "json"};
    return (size_t)kind < MANE_COUNT(names) ? names[kind] : "unknown";
}

void param_fit_default(const mane_param *param, const mane_scene *scene, param_value *value) {
    double *numbers = value->numbers;
    for (int axis = 0; axis < 3; axis++) {
        for (int32_t power = 0; power < abs(param->cm_power); power++) {
            numbers[axis] = param->cm_power > 0 ? numbers[axis] * scene->units_per_cm
                                                : numbers[axis] / scene->units_per_cm;
        }
    }
    if (param->flags & MANE_PARAM_Y_UP && scene->up == MANE_AXIS_Z) {
        double height = numbers[1];
        numbers[1] = 0 - numbers[2];
        numbers[2] = height;
    }
}

/* "0012", "-0003" or "0012.25". */
static void add_padded_frame(text *to, double frame, int width) {
    long long millionths = llround(fabs(frame) * 1e6);
    text_addf(to, "%s%0*lld", frame < 0 && millionths ? "-" : "", width, millionths / 1000000);
    if (millionths % 1000000) {
        text_addf(to, ".%06lld", millionths % 1000000);
        while (to->chars[to->length - 1] == '0') {
            to->chars[--to->length] = '\0';
        }
    }
}

static char *numbered_path(const param_value *value, double frame, bool padded) {
    text name = {0};
    const char *rest = value->string;
    for (const char *run = strstr(rest, "####"); run; run = strstr(rest, "####")) {
        size_t width = strspn(run, "#");
        text_add_bytes(&name, rest, (size_t)(run - rest));
        add_padded_frame(&name, frame, padded ? (int)width : 1);
        rest = run + width;
    }
    text_add(&name, rest);
    char *path = path_join(value->folder ? value->folder : "", name.chars);
    free(name.chars);
    return path;
}

char *param_path_at(const param_value *value, double frame) {
    char *path = value->string[0] ? numbered_path(value, frame, true) : alloc_string("");
    if (!value->is_sequence || value->is_output || access(path, F_OK) == 0) {
        return path;
    }
    char *unpadded = numbered_path(value, frame, false);
    bool found = access(unpadded, F_OK) == 0;
    free(found ? path : unpadded);
    return found ? unpadded : path;
}

void param_find_sequence(const param_value *value, glob_t *found) {
    char *path = path_join(value->folder, value->string);
    const char *name = path + strlen(path) - strlen(value->string);
    text pattern = {0};
    for (const char *at = path; *at;) {
        size_t width = at >= name ? strspn(at, "#") : 0;
        if (width >= 4) {
            text_add(&pattern, "*");
            at += width;
        } else {
            text_addf(&pattern, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
            at++;
        }
    }
    *found = (glob_t){0};
    (void)glob(pattern.chars, GLOB_NOSORT, NULL, found);
    free(pattern.chars);
    free(path);
}

bool param_equals(const mane_param *param, const param_value *value, double frame,
                  const param_value *other) {
    double numbers[3];
    param_numbers_at(param, value, frame, numbers);
    bool equal = value->is_set == other->is_set && strcmp(value->string, other->string) == 0 &&
                 value->ramp.count == other->ramp.count && value->map == other->map &&
                 !value->on_elements;
    for (int axis = 0; axis < 3; axis++) {
        equal &= numbers[axis] == other->numbers[axis];
    }
    for (size_t i = 0; equal && i < value->ramp.count; i++) {
        equal = value->ramp.points[i][0] == other->ramp.points[i][0] &&
                value->ramp.points[i][1] == other->ramp.points[i][1];
    }
    return equal;
}

static hash128 hash_ramp(mane_ramp ramp) {
    return hash_bytes(ramp.points, ramp.count * sizeof(float[2]));
}

/* An amount's expression is in the key as one of its node's inputs. */
void param_hash(hasher *key, const mane_param *param, const param_value *value, double frame) {
    double numbers[3];
    param_numbers_at(param, value, frame, numbers);
    hasher_add_pair(key, value->is_set, number_bits(numbers[0]));
    if (value->map) {
        hasher_add(key, hash_string(value->map->channel));
        hasher_add(key, hash_ramp(value->map->curve));
    } else if (value->on_elements) {
        element_formula_hash(key, value->on_elements, frame);
    } else if (param->kind == MANE_VEC3) {
        hasher_add_pair(key, number_bits(numbers[1]), number_bits(numbers[2]));
    } else if (param->kind == MANE_RAMP) {
        hasher_add(key, hash_ramp(value->ramp));
    } else if (param->kind > MANE_VEC3) {
        hasher_add(key, hash_string(value->string));
    }
}
