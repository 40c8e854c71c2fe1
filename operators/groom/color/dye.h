#ifndef MANE_COLOR_DYE_H
#define MANE_COLOR_DYE_H

#include "strands/maps.h"

/* In the order of the choices of `source`. */
typedef enum dye_source { PLAIN, MELANIN, TEXTURE, INPUT } dye_source;

/* Adds "color" to the binding: for each strand, or for each point if it can vary along one. */
bool dye_hair(mane_call *call, mane_value *binding);

#endif
