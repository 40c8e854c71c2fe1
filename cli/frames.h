/* The list of frames to evaluate. Both functions append to `*frames` and `*count`. */
#ifndef MANE_CLI_FRAMES_H
#define MANE_CLI_FRAMES_H

#include "mane/mane.h"

mane_status add_frame_range(double **frames, size_t *count, double first, double last, double step);

/* Parses "A[:B[:STEP]]". */
mane_status add_frames(double **frames, size_t *count, const char *range);

#endif
