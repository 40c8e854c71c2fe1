#include "images/materials.h"

#include "values/attributes.h"
#include "values/named_sets.h"
#include "values/scratch.h"

#include <stdio.h>

static const mane_array *get_prefixed(mane_call *call, const mane_value *value, const char *domain,
                                      const char *prefix, const char *name) {
    size_t size = strlen(prefix) + strlen(name) + 1;
    char *whole = mane_scratch(call, size, 1);
    return whole && snprintf(whole, size, "%s%s", prefix, name) > 0
               ? mane_get(call, value, domain, whole)
               : NULL;
}

/* NULL unless the attribute is a material's base colour. */
static const char *material_name(const mane_attribute *attribute) {
    const mane_array *array = attribute->array;
    bool fits = attribute->domain[0] == '\0' && array->scalar == MANE_F32 &&
                array->components == 3 && array->count == 1;
    return fits ? after_prefix(attribute->name, BASE_COLOR_PREFIX) : NULL;
}

static bool claim_elements(const mane_array *members, materials *out) {
    bool any = false;
    for (size_t i = 0; members && i < members->count; i++) {
        if (array_number(members, i * members->components) > 0.5) {
            out->of_element[i] = (int32_t)out->count;
            any = true;
        }
    }
    return any;
}

bool load_materials(mane_call *call, const mane_value *mesh, const mane_value *holder,
                    const char *domain, materials *out) {
    size_t room = 1;
    const mane_attribute *next;
    for (size_t i = 0; mesh && (next = mane_attribute_at(call, mesh, i)); i++) {
        room += material_name(next) != NULL;
    }
    *out = (materials){scratch_zeroed(call, room, sizeof(material)), 1,
                       scratch_zeroed(call, domain_count(call, holder, domain), sizeof(int32_t))};
    if (!out->all || !out->of_element) {
        return false;
    }
    out->all[0].color = (vec3){1, 1, 1};
    for (size_t i = 0; mesh && (next = mane_attribute_at(call, mesh, i)); i++) {
        const char *name = material_name(next);
        if (!name) {
            continue;
        }
        bool used = claim_elements(get_prefixed(call, holder, domain, MATERIAL_PREFIX, name), out);
        out->all[out->count++] = (material){
            .color = *(const vec3 *)next->array->data,
            .name = name,
            .file = used ? get_prefixed(call, mesh, MANE_WHOLE, IMAGE_PREFIX, name) : NULL};
    }
    return !mane_stopped(call);
}

bool decode_material(mane_call *call, const material *own, bitmap *out) {
    char name[200];
    (void)snprintf(name, sizeof name, "the image of the material \"%.160s\"", own->name);
    return decode_image(call, name, own->file, out);
}

bool decode_materials(mane_call *call, const materials *own) {
    for (material *each = own->all; each < own->all + own->count; each++) {
        if (each->file && !decode_material(call, each, &each->texture)) {
            return false;
        }
    }
    return true;
}

void sample_material(const materials *from, size_t element, vec2 uv, float rgba[4]) {
    const material *own = &from->all[from->of_element[element]];
    rgba[0] = rgba[1] = rgba[2] = rgba[3] = 1;
    if (own->texture.bytes) {
        sample_repeating(&own->texture, uv, rgba);
    }
    for (int c = 0; c < 3; c++) {
        rgba[c] *= vec3_axis(own->color, c);
    }
}
