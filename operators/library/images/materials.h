/* The base colours of a mesh's own materials: see values/named_sets.h. */
#ifndef MANE_IMAGES_MATERIALS_H
#define MANE_IMAGES_MATERIALS_H

#include "images/image.h"

typedef struct material {
    vec3 color;
    const char *name;
    const mane_array *file; /* NULL without an image, and when no element has the material */
    bitmap texture;         /* without bytes until `file` is decoded */
} material;

/* In scratch memory. */
typedef struct materials {
    material *all; /* the first is plain white, for elements that have none */
    size_t count;
    int32_t *of_element;
} materials;

/* The materials of `mesh`, for the faces of that mesh or for roots or strands on it: the elements
 * of `holder` on `domain`. */
bool load_materials(mane_call *call, const mane_value *mesh, const mane_value *holder,
                    const char *domain, materials *out);

/* For a material that has a `file`. */
bool decode_material(mane_call *call, const material *own, bitmap *out);

/* Gives each such its `texture`. */
bool decode_materials(mane_call *call, const materials *own);

/* Linear RGBA. */
void sample_material(const materials *from, size_t element, vec2 uv, float rgba[4]);

#endif
