#ifndef MOOV_OUTPUTS_H
#define MOOV_OUTPUTS_H

#include "mane/plugin.h"

/* Sets `hair`, `bonds` and `contacts` from the state, or from the two around a sub-frame. */
bool output_simulation(mane_call *call);

#endif
