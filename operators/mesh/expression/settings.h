/* Settings that are amounts with maps, as an expression reads them. */
#ifndef MANE_EXPRESSION_SETTINGS_H
#define MANE_EXPRESSION_SETTINGS_H

#include "names.h"

/* A copy that has each such setting as an attribute, "$name", in the units of the expression's
 * file. Channels are those of `now`. NULL for NULL, and after a failure. */
const mane_value *with_mapped_settings(mane_call *call, const expression_context *context,
                                       const mane_value *geometry, const mane_value *now);

#endif
