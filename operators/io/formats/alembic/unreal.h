#ifndef MANE_FORMATS_UNREAL_H
#define MANE_FORMATS_UNREAL_H

#include "mane/plugin.h"

/* Curves in Unreal Engine's space, which is left-handed, z up and in centimetres, with every
 * attribute that its groom importer looks for. */
const mane_value *as_unreal_groom(mane_call *call, const mane_value *curves);

#endif
