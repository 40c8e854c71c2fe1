/* From the objects of a file to one value in the scene's space. */
#ifndef MANE_FORMATS_OBJECTS_H
#define MANE_FORMATS_OBJECTS_H

#include "read/choice.h"

/* An empty mesh or empty curves, whichever is wanted. */
mane_value *create_wanted(const source *file);

/* Fails unless offsets, indices and the attributes' lengths agree. */
bool check_geometry(const source *file, const mane_value *geometry);

/* Hands over an object. `world` takes it to the file's space, and may be NULL. */
bool add_object(source *file, const mane_value *geometry, const matrix *world);

bool add_raw_object(source *file, const raw_object *raw);

/* The change of units and up axis from the file's space to the scene's. */
matrix conversion_of(const source *file);

/* All the objects as one, in the scene's space. */
mane_value *join_objects(source *file);

#endif
