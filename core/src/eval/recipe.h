/* A recipe is a cache key without the plugins' code. A bake stores one for each frame, and is
 * stale when its graph now has another. A key would not do: it changes with every rebuild of a
 * plugin, and a bake has to outlive those. */
#ifndef MANE_EVAL_RECIPE_H
#define MANE_EVAL_RECIPE_H

#include "eval/context.h"
#include "store/archive.h"

/* Zero when it cannot be derived, as when a file upstream is missing. */
hash128 recipe_at(mane_graph *stand_in, output_ref output, double frame);

/* Whether the graph would now give another result at one of the bake's frames, and at which. */
bool find_stale_frame(const mane_graph *graph, output_ref baked, const archive *file,
                      double *frame);

#endif
