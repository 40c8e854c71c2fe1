#ifndef MANE_CHECK_SHOT_ADVICE_H
#define MANE_CHECK_SHOT_ADVICE_H

#include "measure.h"

/* What to do about a finding, from what the inputs show of how they were made. The text is static.
 */
const char *fitting_advice(mane_call *call, const curves_view *hair, check kind);

#endif
