/* Amounts: parameters with maps. The value at a point is a number, times a ramp from root to tip,
 * times a point or curve attribute. A graph gives these in the parameter itself (see mane_map), and
 * for the amounts of the first release also in their siblings NAME_curve and NAME_channel. A new
 * amount gets no siblings. */
#ifndef MANE_STRANDS_MAPS_H
#define MANE_STRANDS_MAPS_H

#include "values/geometry.h"

/* The flags of an amount that may differ at each point. */
#define POINT_AMOUNT (MANE_PARAM_MAPPED | MANE_PARAM_RAMPED)

/* The two descriptors that follow parameter `base`, which is a string literal. */
#define MAP_PARAMS(base, group_name, stage_mask)                                                   \
    {.name = base "_curve",                                                                        \
     .kind = MANE_RAMP,                                                                            \
     .default_json = "[[0, 1], [1, 1]]",                                                           \
     .help = "Multiplies `" base "` from root to tip.",                                            \
     .group = (group_name),                                                                        \
     .stages = (stage_mask)},                                                                      \
    {                                                                                              \
        .name = base "_channel", .kind = MANE_CHANNEL,                                             \
        .help = "A point or curve attribute that multiplies `" base "`.", .group = (group_name),   \
        .stages = (stage_mask)                                                                     \
    }

/* An attribute of curves as floats. At most one of the two is set. */
typedef struct channel {
    const float *per_point;
    const float *per_curve;
} channel;

static inline bool has_values(channel map) {
    return map.per_point || map.per_curve;
}

typedef struct mapped_param {
    float value;
    mane_ramp ramp;
    bool ramp_varies; /* false when the ramp is flat, so that u need not be known */
    channel channel;
} mapped_param;

/* The attribute `name` of one domain as floats, converted into scratch memory if need be. Fails,
 * naming the parameter `param`, when it has several components. */
const float *channel_floats(mane_call *call, const mane_array *array, const char *name,
                            const char *param);

/* Fails the call: the attribute `name`, which parameter `param` names, is not on `value`, or on
 * another domain than is needed. Lists those that are. */
bool fail_missing_attribute(mane_call *call, const mane_value *value, const char *param,
                            const char *name);

/* The same for a parameter that is that name. */
bool fail_missing_channel(mane_call *call, const mane_value *value, const char *param);

/* Reads the attribute that parameter `param` names. The result is empty if that is unset. */
bool read_channel(mane_call *call, const mane_value *curves, const char *param, channel *out);

/* An amount without siblings, and one with NAME_channel alone. On a mesh or roots, only `per_point`
 * is ever set. */
bool read_amount(mane_call *call, const mane_value *geometry, const char *name, mapped_param *out);
bool read_channelled_amount(mane_call *call, const mane_value *geometry, const char *name,
                            mapped_param *out);

/* An amount with both siblings. */
bool read_mapped_param(mane_call *call, const mane_value *curves, const char *name,
                       mapped_param *out);

bool multiply_ramp(mane_call *call, mane_ramp factor, mapped_param *into);

/* One number for an amount, as for a warning or a size: an expression counts with its mean. */
float typical_amount(mane_call *call, const char *name);

/* `point` indexes the points of all strands, not of one. */
static inline float channel_at(channel map, size_t curve, size_t point, float when_empty) {
    return map.per_point ? map.per_point[point] : map.per_curve ? map.per_curve[curve] : when_empty;
}

/* `u` is the point's normalised arc length: 0 at the root, 1 at the tip. */
static inline float mapped_at(const mapped_param *param, size_t curve, size_t point, float u) {
    float along = param->ramp_varies ? mane_ramp_at(param->ramp, u) : param->ramp.points[0][1];
    return param->value * along * channel_at(param->channel, curve, point, 1);
}

#endif
