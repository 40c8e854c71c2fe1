/* The samples that one frame adds to a file: at the frame itself, or across an open shutter. */
#ifndef MANE_FORMATS_SAMPLES_H
#define MANE_FORMATS_SAMPLES_H

#include "write/neighbours.h"
#include "write/write.h"

enum { MOST_SHUTTER_SAMPLES = 16 };

/* The frames of the samples for `frame`. Returns how many there are. */
size_t shutter_frames(mane_call *call, double frame, double frames[MOST_SHUTTER_SAMPLES]);

/* In `declare`: asks for the input at every frame that make_samples() will look at. */
void need_samples(mane_call *call, const writer *format);

/* Fills `samples`, one for each of shutter_frames(). `seen` and `move` are find_neighbours()'. */
bool make_samples(mane_call *call, const writer *format, const history *seen,
                  const mane_value *samples[MOST_SHUTTER_SAMPLES], float *move);

#endif
