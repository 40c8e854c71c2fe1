/* Operators that restyle each strand on its own: `gravity`, `frizz`, `curl` and `width`. */
#ifndef MANE_STYLING_H
#define MANE_STYLING_H

#include "simd/lanes.h"
#include "strands/maps.h"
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

/* A vector for each point, which the pass's `result` gets in the frame of the strand there. It is
 * not done in place, since loading a strand reads a little into the next. */
typedef struct express_job {
    strand_pass pass;
    const vec3 *vectors;
} express_job;

DECLARE_KERNEL(mane_range_fn, express_in_frames);

typedef struct frizz_job {
    strand_pass pass;
    const vec3 *noise;  /* in the strands' frames */
    const float *stray; /* a random number for each strand */
    mapped_param amount;
    float stray_share, stray_amount, root_ease;
    bool maintain_length;
} frizz_job;

typedef struct curl_job {
    strand_pass pass;
    const float *rest_length;
    mapped_param radius;
    float radius_random, wavelength, wavelength_random, phase_random, flatness, root_ease;
    float handedness;
    int32_t seed;
    bool maintain_length;
} curl_job;

DECLARE_KERNEL(mane_range_fn, droop_strands);
DECLARE_KERNEL(mane_range_fn, frizz_strands);
DECLARE_KERNEL(mane_range_fn, curl_strands);

#define ROOT_EASE_PARAM                                                                            \
    {                                                                                              \
        .name = "root_ease", .kind = MANE_FLOAT, .default_json = "0.25",                           \
        .help = "The fraction of the length over which the effect fades in from the root.",        \
        .min = 0, .max = 1, .stages = MANE_STAGE_EVALUATE                                          \
    }

#endif
