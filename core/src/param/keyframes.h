/* Interpolation between keyframes. */
#ifndef MANE_PARAM_KEYFRAMES_H
#define MANE_PARAM_KEYFRAMES_H

#include "param/param.h"

/* For a value that is plain or keyed. */
void keyframes_numbers_at(const mane_param *param, const param_value *value, double frame,
                          double numbers[3]);

#endif
