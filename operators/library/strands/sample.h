/* Points by their distance along a strand. */
#ifndef MANE_STRANDS_SAMPLE_H
#define MANE_STRANDS_SAMPLE_H

#include "strands/strands.h"

/* `count` points evenly spaced along a strand of two or more. */
void sample_strand(const curves_view *hair, size_t strand, size_t count, vec3 *out);

#endif
