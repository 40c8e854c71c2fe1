/* Named sets of faces and materials, as values/named_sets.h describes them. */
#ifndef MANE_FORMATS_FACE_SETS_H
#define MANE_FORMATS_FACE_SETS_H

#include "read/raw_object.h"
#include "read/source.h"
#include "values/named_sets.h"

/* The flags of the mesh's faces under a prefix and a name, added as zeros if they are new. */
uint8_t *face_flags(const source *file, mane_value *mesh, const char *prefix, const char *name);

/* `image` is a file's bytes, or NULL. */
bool describe_material(source *file, mane_value *mesh, const char *name, const float color[3],
                       const void *image, size_t image_size);

bool add_raw_face_sets(source *file, const raw_object *raw, mane_value *mesh);

/* Gives `to` the base colours and images of the materials of `from`. */
bool share_material_looks(mane_call *call, mane_value *to, const mane_value *from);

#endif
