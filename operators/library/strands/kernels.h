/* The kernels behind strands.h. */
#ifndef MANE_STRANDS_KERNELS_H
#define MANE_STRANDS_KERNELS_H

#include "simd/lanes.h"
#include "strands/strands.h"

DECLARE_KERNEL(strand_kernel, outline_tile);
DECLARE_KERNEL(strand_kernel, place_tile);

#endif
