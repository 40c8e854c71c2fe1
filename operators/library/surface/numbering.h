#ifndef MANE_SURFACE_NUMBERING_H
#define MANE_SURFACE_NUMBERING_H

#include "values/geometry.h"

/* Warns if the mesh at input `port` has other edges than `rest`, of which only the offsets and
 * vertices are read. They have equally many points. Faces may be reordered, reversed or split. */
bool check_numbering(mane_call *call, const mane_value *rest, const char *port);

#endif
