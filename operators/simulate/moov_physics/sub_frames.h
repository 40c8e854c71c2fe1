/* The hair between two states. */
#ifndef MOOV_SUB_FRAMES_H
#define MOOV_SUB_FRAMES_H

#include "mane/plugin.h"

/* Between frames, asks for the hair and the colliders all through the frame. */
void declare_sub_frame(mane_call *call);

/* Gives `hair`, a copy of the input, its points, `velocity` and `strain`. Returns the state whose
 * bonds and contacts it has, or NULL on failure. */
const mane_value *add_sub_frame(mane_call *call, mane_value *hair);

#endif
