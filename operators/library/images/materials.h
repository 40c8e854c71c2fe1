/* The base colours of a mesh's own materials: see values/named_sets.h. */
#ifndef MANE_IMAGES_MATERIALS_H
#define MANE_IMAGES_MATERIALS_H

#include "images/image.h"

typedef struct material {
    vec3 color;
    bitmap texture; /* without bytes when there is none */
} material;

/* In scratch memory. */
typedef struct materials {
    material *all; /* the first is plain white, for elements that have none */
    size_t count;
    int32_t *of_element;
} materials;

/* The materials of `mesh`, for the faces of that mesh or for roots or strands on it: the elements
 * of `holder` on `domain`. Only images that are used are decoded. */
bool load_materials(mane_call *call, const mane_value *mesh, const mane_value *holder,
                    const char *domain, materials *out);

/* Linear RGBA. */
void sample_material(const materials *from, size_t element, vec2 uv, float rgba[4]);

#endif
