/* A force as numbers that a page can draw. */
#ifndef MANE_SERVE_FIELD_H
#define MANE_SERVE_FIELD_H

#include "serve/packets.h"

/* Samples each force among the outputs, on a grid around the points of those before it.
 * Returns the `fields` of a `geometry`. */
cJSON *describe_fields(const mane_scene *scene, double frame, const char *const *outputs,
                       const mane_value *const *values, size_t count);

#endif
