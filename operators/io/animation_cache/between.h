/* Hair between two baked frames. */
#ifndef MANE_ANIMATION_CACHE_BETWEEN_H
#define MANE_ANIMATION_CACHE_BETWEEN_H

#include "mane/plugin.h"

/* Both are curves in the scene's space. The mesh inputs are declared as in motion/knots.h. */
const mane_value *hair_between(mane_call *call, const mane_value *from, const mane_value *to,
                               double blend);

#endif
