/* Amounts that hold for a whole strand, such as a length. They take a map but no ramp. */
#ifndef MANE_STRANDS_STRAND_AMOUNTS_H
#define MANE_STRANDS_STRAND_AMOUNTS_H

#include "strands/maps.h"

/* As read_channelled_amount(). The result has a flat ramp, and no map but one for each strand. */
bool read_strand_amount(mane_call *call, const mane_value *curves, const char *name,
                        mapped_param *out);

static inline float strand_amount_at(const mapped_param *amount, size_t curve) {
    return mapped_at(amount, curve, 0, 0);
}

/* An amount without siblings, for a kernel. */
typedef struct per_strand {
    const float *each; /* within the parameter's range; NULL while all have `value` */
    float value;
} per_strand;

/* From roots too, with one for each. */
bool read_per_strand(mane_call *call, const mane_value *hair, const char *name, per_strand *out);

static inline float per_strand_at(per_strand amount, size_t strand) {
    return amount.each ? amount.each[strand] : amount.value;
}

static inline bool is_all(per_strand amount, float value) {
    return !amount.each && amount.value == value;
}

#endif
