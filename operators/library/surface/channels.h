/* Hands a mesh's channels on to what is anchored on it: point and corner attributes interpolated,
 * face attributes copied. Those that describe the mesh itself, such as `N` and `uv`, stay behind.
 */
#ifndef MANE_SURFACE_CHANNELS_H
#define MANE_SURFACE_CHANNELS_H

#include "surface/surface.h"

/* After bind_surface(), with the anchors in the binding's table "anchors". Samples the channels of
 * the inputs `rest_mesh` and `mesh`, and keeps them in the binding. */
bool bind_surface_channels(mane_call *call, mane_value *binding);

/* Adds the channels to one domain of `out`, apart from names that it has already. Only a channel of
 * the input `mesh` that has changed since rest is sampled again. */
bool add_surface_channels(mane_call *call, const mane_value *binding, mane_value *out,
                          const char *domain);

#endif
