#include "serve/geometry.h"

#include "alloc.h"
#include "string_list.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The strands, or the roots, that are shown of a value. */
typedef struct thinning {
    const char *domain; /* that has one element for each; NULL for a type that is not thinned */
    const mane_array *offsets; /* of curves */
    const mane_array *ids;
    size_t total, kept_count, kept_points;
    uint32_t *kept; /* NULL: all */
} thinning;

/* An array that is to be copied into the message. */
typedef struct section {
    const mane_attribute *attribute;
    const thinning *thin;
    size_t offset, size;
} section;

typedef struct layout {
    section *sections;
    size_t count, size;
} layout;

static size_t padded(size_t size) {
    return (size + 7) & ~(size_t)7;
}

void picture_add(picture *self, const char *output, const mane_value *value) {
    const mane_array *points = mane_value_get(value, "point", "P");
    double affordable = points && points->count ? self->most_points / (double)points->count : 1;
    self->values = alloc_resized(self->values, self->count + 1, sizeof *self->values);
    self->values[self->count++] = (shown_value){
        .output = alloc_string(output), .value = value, .density = fmin(self->density, affordable)};
    mane_value_retain(value);
    const char *name = NULL;
    for (size_t i = 0; (name = mane_value_reference_name(value, i)); i++) {
        char *referred = string_format("%s/%s", output, name);
        picture_add(self, referred, mane_value_referred(value, name));
        free(referred);
    }
}

void picture_clear(picture *self) {
    for (size_t i = 0; i < self->count; i++) {
        free(self->values[i].output);
        mane_value_release(self->values[i].value);
        free_strings(&self->values[i].arrays);
    }
    free(self->values);
    *self = (picture){0};
}

/* From 0 to 1, and evenly spread over any range of consecutive ids. */
static double rank_of(uint32_t id) {
    id = (id ^ id >> 16) * 0x45d9f3bu;
    id = (id ^ id >> 16) * 0x45d9f3bu;
    return (double)(id ^ id >> 16) * 0x1p-32;
}

static thinning measure(const mane_value *value) {
    const mane_array *points = mane_value_get(value, "point", "P");
    thinning thin = {.total = points ? points->count : 0};
    if (strcmp(mane_value_type(value), "curves") == 0) {
        thin.domain = "curve";
        thin.offsets = mane_value_get(value, MANE_WHOLE, "offsets");
        thin.total = thin.offsets->count - 1;
    } else if (strcmp(mane_value_type(value), "roots") == 0) {
        thin.domain = "point";
    }
    thin.ids = thin.domain ? mane_value_get(value, thin.domain, "id") : NULL;
    return thin;
}

static thinning thin_out(const mane_value *value, double density) {
    thinning thin = measure(value);
    if (!thin.domain || density >= 1) {
        return thin;
    }
    const uint32_t *ids = thin.ids ? thin.ids->data : NULL;
    const int32_t *offsets = thin.offsets ? thin.offsets->data : NULL;
    thin.kept = alloc_resized(NULL, thin.total, sizeof *thin.kept);
    for (uint32_t i = 0; i < thin.total; i++) {
        if (rank_of(ids ? ids[i] : i) < density) {
            thin.kept[thin.kept_count++] = i;
            thin.kept_points += offsets ? (size_t)(offsets[i + 1] - offsets[i]) : 1;
        }
    }
    return thin;
}

typedef enum selection { ALL, KEPT_ELEMENTS, KEPT_POINTS, KEPT_OFFSETS } selection;

static selection selection_of(const mane_attribute *attribute, const thinning *thin) {
    if (!thin->kept) {
        return ALL;
    }
    if (strcmp(attribute->domain, thin->domain) == 0) {
        return KEPT_ELEMENTS;
    }
    if (strcmp(attribute->domain, "point") == 0) {
        return KEPT_POINTS;
    }
    return attribute->array == thin->offsets ? KEPT_OFFSETS : ALL;
}

static size_t count_sent(const mane_attribute *attribute, const thinning *thin) {
    const size_t counts[] = {attribute->array->count, thin->kept_count, thin->kept_points,
                             thin->kept_count + 1};
    return counts[selection_of(attribute, thin)];
}

static void copy_section(const section *part, char *to) {
    const thinning *thin = part->thin;
    const char *from = part->attribute->array->data;
    size_t size = mane_element_size(part->attribute->array);
    selection which = selection_of(part->attribute, thin);
    memset(to + part->size, 0, padded(part->size) - part->size);
    if (which == ALL) {
        memcpy(to, from, part->size);
        return;
    }
    const int32_t *offsets = which != KEPT_ELEMENTS && thin->offsets ? thin->offsets->data : NULL;
    int32_t written = 0;
    for (size_t i = 0; i < thin->kept_count; i++) {
        int32_t first = offsets ? offsets[thin->kept[i]] : (int32_t)thin->kept[i];
        int32_t count = offsets ? offsets[thin->kept[i] + 1] - first : 1;
        to = which == KEPT_OFFSETS ? mempcpy(to, &written, sizeof written)
                                   : mempcpy(to, from + (size_t)first * size, (size_t)count * size);
        written += count;
    }
    if (which == KEPT_OFFSETS) {
        memcpy(to, &written, sizeof written);
    }
}

static bool same_array(const mane_array *a, const mane_array *b) {
    return a == b || (a && b && a->count == b->count && a->components == b->components &&
                      a->scalar == b->scalar &&
                      memcmp(a->data, b->data, a->count * mane_element_size(a)) == 0);
}

/* The entry at that place in the earlier picture, if it was thinned in the same way; else NULL. */
static const shown_value *comparable(const picture *now, const picture *before, size_t index,
                                     const thinning *thin) {
    const shown_value *earlier = index < before->count ? &before->values[index] : NULL;
    if (!earlier || strcmp(earlier->output, now->values[index].output) != 0) {
        return NULL;
    }
    thinning was = measure(earlier->value);
    bool whole = !thin->kept && (!was.domain || earlier->density >= 1);
    return whole || (now->values[index].density == earlier->density && was.domain == thin->domain &&
                     same_array(was.offsets, thin->offsets) && same_array(was.ids, thin->ids))
               ? earlier
               : NULL;
}

static bool is_asked(const mane_attribute *attribute, const cJSON *asked) {
    const cJSON *each = asked ? asked->child : NULL;
    while (each && strcmp(each->valuestring, attribute->name) != 0) {
        each = each->next;
    }
    return each != NULL;
}

static bool is_always_sent(const mane_attribute *attribute) {
    const char *name = attribute->name;
    return attribute->domain[0] ? strcmp(name, "P") == 0 || strcmp(name, "width") == 0
                                : strcmp(name, "offsets") == 0 || strcmp(name, "vertices") == 0;
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool has_base_colors(const mane_value *value) {
    const mane_attribute *each;
    for (size_t i = 0; (each = mane_value_attribute(value, i)); i++) {
        if (!each->domain[0] && starts_with(each->name, "base_color:")) {
            return true;
        }
    }
    return false;
}

static bool shows_materials(const mane_attribute *attribute) {
    const char *name = attribute->name;
    return attribute->domain[0] ? strcmp(name, "uv") == 0 || starts_with(name, "material:")
                                : starts_with(name, "base_color:") || starts_with(name, "image:");
}

static double float_at(const mane_array *array, size_t index) {
    return array->scalar == MANE_F32 ? (double)((const float *)array->data)[index]
                                     : ((const double *)array->data)[index];
}

/* Of a scalar, or of a vector's length, over all elements and not only those that are sent. */
static void add_range(cJSON *entry, const mane_array *array) {
    if ((array->scalar != MANE_F32 && array->scalar != MANE_F64) || array->components == 2) {
        return;
    }
    double range[] = {INFINITY, -INFINITY};
    for (size_t i = 0; i < array->count; i++) {
        size_t at = i * array->components;
        double value = float_at(array, at);
        if (array->components > 2) {
            double y = float_at(array, at + 1), z = float_at(array, at + 2);
            value = sqrt(value * value + y * y + z * z);
        }
        range[0] = value < range[0] ? value : range[0];
        range[1] = value > range[1] ? value : range[1];
    }
    if (isfinite(range[0]) && isfinite(range[1])) {
        cJSON_AddItemToObject(entry, "range", cJSON_CreateDoubleArray(range, 2));
    }
}

static cJSON *describe_attribute(cJSON *list, const mane_attribute *attribute) {
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddItemToArray(list, entry);
    cJSON_AddStringToObject(entry, "domain", attribute->domain);
    cJSON_AddStringToObject(entry, "name", attribute->name);
    cJSON_AddNumberToObject(entry, "components", attribute->array->components);
    return entry;
}

static void place_array(layout *body, cJSON *entry, section part, shown_value *shown,
                        const shown_value *earlier) {
    static const char *const scalars[] = {"f32", "i32", "f64", "i64", "u8"};
    const mane_attribute *attribute = part.attribute;
    size_t count = count_sent(attribute, part.thin);
    cJSON_AddStringToObject(entry, "scalar", scalars[attribute->array->scalar]);
    cJSON_AddNumberToObject(entry, "count", (double)count);
    char *name = string_format("%s/%s", attribute->domain, attribute->name);
    append(&shown->arrays, name);
    if (earlier && contains(&earlier->arrays, name) &&
        same_array(attribute->array,
                   mane_value_get(earlier->value, attribute->domain, attribute->name))) {
        cJSON_AddTrueToObject(entry, "same");
        return;
    }
    part.offset = body->size;
    part.size = count * mane_element_size(attribute->array);
    cJSON_AddNumberToObject(entry, "offset", (double)part.offset);
    body->sections = alloc_resized(body->sections, body->count + 1, sizeof part);
    body->sections[body->count++] = part;
    body->size += padded(part.size);
}

static cJSON *place_value(layout *body, shown_value *shown, const thinning *thin,
                          const shown_value *earlier, const cJSON *asked) {
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddStringToObject(entry, "output", shown->output);
    cJSON_AddStringToObject(entry, "type", mane_value_type(shown->value));
    cJSON_AddNumberToObject(entry, "total", (double)thin->total);
    cJSON *available = cJSON_AddArrayToObject(entry, "available");
    cJSON *arrays = cJSON_AddArrayToObject(entry, "arrays");
    bool has_materials = has_base_colors(shown->value);
    const mane_attribute *attribute = NULL;
    for (size_t i = 0; (attribute = mane_value_attribute(shown->value, i)); i++) {
        cJSON *offered = describe_attribute(available, attribute);
        if (is_asked(attribute, asked)) {
            add_range(offered, attribute->array);
        }
        if (is_asked(attribute, asked) || is_always_sent(attribute) ||
            (has_materials && shows_materials(attribute))) {
            place_array(body, describe_attribute(arrays, attribute),
                        (section){.attribute = attribute, .thin = thin}, shown, earlier);
        }
    }
    return entry;
}

static packet *assemble(cJSON *header, const layout *body) {
    packet *json = json_packet(header);
    uint32_t length = htole32((uint32_t)json->size);
    size_t start = padded(sizeof length + json->size);
    packet *message = new_packet(start + body->size, true);
    memset(message->bytes, 0, start);
    memcpy(mempcpy(message->bytes, &length, sizeof length), json->bytes, json->size);
    free(json);
    for (size_t i = 0; i < body->count; i++) {
        copy_section(&body->sections[i], message->bytes + start + body->sections[i].offset);
    }
    return message;
}

packet *encode_geometry(cJSON *header, picture *now, const picture *before,
                        const cJSON *attributes) {
    cJSON *values = cJSON_AddArrayToObject(header, "values");
    size_t count = now->count;
    thinning *thin = alloc_resized(NULL, count, sizeof *thin);
    layout body = {0};
    for (size_t i = 0; i < count; i++) {
        thin[i] = thin_out(now->values[i].value, now->values[i].density);
        const shown_value *earlier = comparable(now, before, i, &thin[i]);
        cJSON_AddItemToArray(values,
                             place_value(&body, &now->values[i], &thin[i], earlier, attributes));
    }
    packet *message = assemble(header, &body);
    for (size_t i = 0; i < count; i++) {
        free(thin[i].kept);
    }
    free(thin);
    free(body.sections);
    return message;
}
