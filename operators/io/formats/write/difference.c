#include "write/difference.h"

#include "math/quad.h"

#define FROM "write.velocity_from"
#define TO "write.velocity_to"
#define RATE "write.velocity_rate"

const mane_value *with_difference(mane_call *call, const mane_value *geometry, difference motion) {
    mane_value *moving = mane_copy(call, geometry);
    return moving && mane_share(call, moving, MANE_POINT, "velocity", NULL) &&
                   mane_share(call, moving, MANE_WHOLE, FROM, motion.from) &&
                   mane_share(call, moving, MANE_WHOLE, TO, motion.to) &&
                   add_copy(call, moving, MANE_WHOLE, RATE, MANE_F32, 1, &motion.rate, 1)
               ? moving
               : NULL;
}

/* A file can bring attributes of any name. */
static bool fits_points(const mane_array *array, size_t count) {
    return array && array->scalar == MANE_F32 && array->components == 3 && array->count == count;
}

difference difference_of(const mane_call *call, const mane_value *geometry) {
    size_t count = array_count(call, geometry, MANE_POINT, "P");
    const mane_array *from = mane_get(call, geometry, MANE_WHOLE, FROM);
    const mane_array *to = mane_get(call, geometry, MANE_WHOLE, TO);
    const mane_array *rate = mane_get(call, geometry, MANE_WHOLE, RATE);
    return fits_points(from, count) && fits_points(to, count) && rate && rate->count > 0
               ? (difference){from, to, (float)array_number(rate, 0)}
               : (difference){0};
}

void fill_difference(const void *user, size_t offset, size_t size, void *to) {
    const difference *motion = user;
    const float *before = (const float *)motion->from->data + offset / sizeof(float);
    const float *after = (const float *)motion->to->data + offset / sizeof(float);
    float rate = motion->rate;
    float *velocity = to;
    size_t count = size / sizeof(float);
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        quad_store(velocity + i, (quad_load(after + i) - quad_load(before + i)) * rate);
    }
    for (; i < count; i++) {
        velocity[i] = (after[i] - before[i]) * rate;
    }
}
