/* The base colours of an OBJ's materials, from the MTL files that it names. */
#ifndef MANE_FORMATS_OBJ_MTL_H
#define MANE_FORMATS_OBJ_MTL_H

#include "read/source.h"

/* Describes the materials that `mesh` has. Without a mesh it declares the files instead. `text` is
 * the OBJ's. */
bool read_material_libraries(const source *obj, const char *text, mane_value *mesh);

#endif
