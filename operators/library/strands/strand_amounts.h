/* Amounts that hold for a whole strand, such as a length. They take a map but no ramp. */
#ifndef MANE_STRANDS_STRAND_AMOUNTS_H
#define MANE_STRANDS_STRAND_AMOUNTS_H

#include "strands/maps.h"

/* The descriptor that follows parameter `base`, which is a string literal. */
#define STRAND_MAP_PARAM(base, group_name, stage_mask)                                             \
    {                                                                                              \
        .name = base "_channel", .kind = MANE_CHANNEL,                                             \
        .help = "An attribute whose value at the root multiplies `" base "`.",                     \
        .group = (group_name), .stages = (stage_mask)                                              \
    }

/* As read_mapped_param(). The result has a flat ramp, and no map but one for each strand. */
bool read_strand_amount(mane_call *call, const mane_value *curves, const char *name,
                        mapped_param *out);

static inline float strand_amount_at(const mapped_param *amount, size_t curve) {
    return mapped_at(amount, curve, 0, 0);
}

#endif
