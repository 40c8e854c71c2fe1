/* Operators that restyle each strand on its own: `gravity`, `frizz`, `curl` and `width`. */
#ifndef MANE_STYLING_H
#define MANE_STYLING_H

#include "simd/lanes.h"
#include "strands/strand_amounts.h"
#include "strands/strands.h"

extern const mane_operator gravity_operator, frizz_operator, curl_operator, width_operator;

enum styling_stream {
    STREAM_FRIZZ_NOISE = 0x57100,
    STREAM_FRIZZ_STRAY,
    STREAM_CURL_RADIUS,
    STREAM_CURL_WAVELENGTH,
    STREAM_CURL_PHASE,
    STREAM_WIDTH
};

typedef struct droop_job {
    strand_pass pass;
    mapped_param force;
    vec3 direction;
} droop_job;

/* A point's noise across its strand, as fractions of NOISE_RANGE: x + 2^15, plus y * 2^16. */
typedef int32_t packed_noise;

/* Above any value: two noises that reach 1 on each axis, whose weights' squares sum to 1 /
 * TYPICAL_NOISE². */
#define NOISE_RANGE 6.0f

/* Divides the noise, so that a point's measured RMS displacement is 0.875 times `amount`. */
#define TYPICAL_NOISE 0.42f

typedef struct noise_job {
    strand_pass pass;
    vec3 origin; /* of the noise's lattice */
    quat turn;
    per_strand scale, coherence;
    int32_t seed;
    packed_noise *noise;
    float *stray;
} noise_job;

typedef struct profile_job {
    strand_pass pass;
    mane_ramp ramp;
    per_strand taper, taper_start, random;
    int32_t seed;
    float *profile;
} profile_job;

typedef struct frizz_job {
    strand_pass pass;
    const packed_noise *noise;
    const float *stray; /* a random number for each strand */
    mapped_param amount;
    per_strand stray_share, stray_amount, root_ease;
    bool maintain_length;
} frizz_job;

typedef struct curl_job {
    strand_pass pass;
    const float *rest_length;
    mapped_param radius;
    per_strand radius_random, wavelength, wavelength_random, phase_random, flatness, root_ease;
    float handedness;
    int32_t seed;
    bool maintain_length;
} curl_job;

DECLARE_KERNEL(strand_kernel, sample_noise);
DECLARE_KERNEL(strand_kernel, measure_profiles);
DECLARE_KERNEL(strand_kernel, droop_strands);
DECLARE_KERNEL(strand_kernel, frizz_strands);
DECLARE_KERNEL(strand_kernel, curl_strands);

#define ROOT_EASE_PARAM                                                                            \
    {                                                                                              \
        .name = "root_ease", .kind = MANE_FLOAT, .default_json = "0.25",                           \
        .help = "The fraction of the length over which the effect fades in from the root.",        \
        .min = 0, .max = 1, .flags = MANE_PARAM_MAPPED, .stages = MANE_STAGE_EVALUATE              \
    }

#endif
