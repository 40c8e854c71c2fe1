/* Two files may give one name to different materials. The later become NAME.2, NAME.3 and so on, so
 * that each face and strand keeps its own colour. */
#include "merge.h"

#include "values/named_sets.h"

#include <stdio.h>

static const char *prefixed(mane_call *call, const char *prefix, const char *name, int number) {
    size_t size = strlen(prefix) + strlen(name) + 16;
    char *whole = mane_scratch(call, size, 1);
    if (whole) {
        (void)snprintf(whole, size, number > 1 ? "%s%s.%d" : "%s%s", prefix, name, number);
    }
    return whole ? whole : "";
}

static const mane_array *look_of(mane_call *call, const mane_value *mesh, const char *prefix,
                                 const char *name, int number) {
    return mane_get(call, mesh, MANE_WHOLE, prefixed(call, prefix, name, number));
}

/* The first number under which `known` has this very material, or has room for it. */
static int find_number(mane_call *call, const mane_value *known, const mane_value *mesh,
                       const char *name) {
    const mane_array *color = look_of(call, mesh, BASE_COLOR_PREFIX, name, 1);
    const mane_array *image = look_of(call, mesh, IMAGE_PREFIX, name, 1);
    for (int number = 1;; number++) {
        const mane_array *other_color = look_of(call, known, BASE_COLOR_PREFIX, name, number);
        const mane_array *other_image = look_of(call, known, IMAGE_PREFIX, name, number);
        bool is_own = number > 1 && look_of(call, mesh, BASE_COLOR_PREFIX, name, number);
        if (!is_own &&
            (!other_color || (same_array(color, other_color) &&
                              (image == other_image || same_array(image, other_image))))) {
            return number;
        }
    }
}

static mane_value *renumbered(mane_call *call, const mane_value *value, const char *name,
                              int number) {
    static const char *const places[][2] = {
        {MANE_WHOLE, BASE_COLOR_PREFIX},   {MANE_WHOLE, IMAGE_PREFIX},
        {MANE_WHOLE, NORMAL_IMAGE_PREFIX}, {MANE_WHOLE, DEPTH_IMAGE_PREFIX},
        {MANE_WHOLE, ALPHA_CUTOFF_PREFIX}, {MANE_FACE, MATERIAL_PREFIX},
        {MANE_CURVE, MATERIAL_PREFIX},     {MANE_POINT, MATERIAL_PREFIX}};
    mane_value *copy = mane_copy(call, value);
    for (size_t i = 0; copy && i < MANE_COUNT(places); i++) {
        const char *domain = places[i][0];
        const char *old = prefixed(call, places[i][1], name, 1);
        const mane_array *array = mane_get(call, value, domain, old);
        if (array &&
            !(mane_share(call, copy, domain, prefixed(call, places[i][1], name, number), array) &&
              mane_share(call, copy, domain, old, NULL))) {
            return NULL;
        }
    }
    return copy;
}

/* Roots and strands have the flags of their skin's materials. */
static const mane_value *with_number(mane_call *call, const mane_value *part, const char *name,
                                     int number) {
    mane_value *copy = renumbered(call, part, name, number);
    const mane_value *skin =
        value_is(call, part, MANE_MESH) ? NULL : mane_referred(call, part, "mesh");
    return copy && (!skin || mane_refer(call, copy, "mesh", renumbered(call, skin, name, number)))
               ? copy
               : NULL;
}

static bool learn(mane_call *call, mane_value *known, const mane_value *mesh, const char *name,
                  int number) {
    return mane_share(call, known, MANE_WHOLE, prefixed(call, BASE_COLOR_PREFIX, name, number),
                      look_of(call, mesh, BASE_COLOR_PREFIX, name, 1)) &&
           mane_share(call, known, MANE_WHOLE, prefixed(call, IMAGE_PREFIX, name, number),
                      look_of(call, mesh, IMAGE_PREFIX, name, 1));
}

bool name_materials_apart(mane_call *call, const parts *from) {
    mane_value *known = mane_create(call, MANE_RECORD);
    for (size_t p = 0; known && p < from->count; p++) {
        const mane_value **part = &from->values[p];
        const mane_value *mesh =
            value_is(call, *part, MANE_MESH) ? *part : mane_referred(call, *part, "mesh");
        const mane_attribute *next;
        for (size_t i = 0; mesh && (next = mane_attribute_at(call, mesh, i)); i++) {
            const char *name = *next->domain ? NULL : after_prefix(next->name, BASE_COLOR_PREFIX);
            int number = name ? find_number(call, known, mesh, name) : 0;
            if ((name && !learn(call, known, mesh, name, number)) ||
                (number > 1 && !(*part = with_number(call, *part, name, number)))) {
                return false;
            }
        }
    }
    return known != NULL;
}
