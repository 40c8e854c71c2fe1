/* The samples of `procedural_writer`, which stores what hair is made from instead of the hair. */
#ifndef MANE_FORMATS_USD_PROCEDURAL_H
#define MANE_FORMATS_USD_PROCEDURAL_H

#include "write/samples.h"

/* In `declare`: asks for `character` and `baked`, and leaves `geometry` unevaluated. */
void need_baked_samples(mane_call *call);

/* For each of shutter_frames(), a record that refers to those inputs by their outputs' names. */
bool make_baked_samples(mane_call *call, const mane_value *samples[MOST_SHUTTER_SAMPLES]);

#endif
