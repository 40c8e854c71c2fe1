/* Notices a mirror that is baked into a mesh's points, which turns the skin inside out. */
#ifndef MANE_SURFACE_INVERSION_H
#define MANE_SURFACE_INVERSION_H

#include "values/triangulate.h"

bool bind_inversion(mane_call *call, mane_value *binding, const vec3 *P,
                    const triangulation *triangles);

/* Warns unless the points of input `port` have the `handedness` since rest that its matrix says. */
void check_inversion(mane_call *call, const mane_value *binding, const vec3 *P, float handedness,
                     const char *port);

#endif
