/* Interpolates geometry between two time samples. Float attributes are blended. Other attributes
 * come from the nearer sample, as does the whole value when the topology or ids differ. Across
 * a cut the earlier sample holds.
 *
 * Points go straight, as file formats specify and renderers assume. For hair that keeps its length,
 * see motion/sub_frame.h. */
#include "geometry/types.h"

#include "motion/cuts.h"
#include "values/attributes.h"

#include <string.h>

typedef struct blend_job {
    const void *from, *to;
    void *between;
    float blend;
} blend_job;

static void blend_floats(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const blend_job *job = user;
    for (size_t i = begin; i < end; i++) {
        ((float *)job->between)[i] =
            lerp_float(((const float *)job->from)[i], ((const float *)job->to)[i], job->blend);
    }
}

static void blend_frames(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const blend_job *job = user;
    for (size_t i = begin; i < end; i++) {
        ((quat *)job->between)[i] =
            quat_nlerp(((const quat *)job->from)[i], ((const quat *)job->to)[i], job->blend);
    }
}

static bool same_shape(const mane_array *a, const mane_array *b) {
    return a && b && a->count == b->count && a->components == b->components &&
           a->scalar == b->scalar;
}

static bool blend_in_time(mane_call *call, mane_value *between, const mane_attribute *from,
                          const mane_array *to, double blend) {
    const mane_array *array = from->array;
    /* By their bytes: whether equal arrays are one array depends on the caches. */
    if (array->scalar != MANE_F32 || !same_shape(array, to) || same_array(array, to)) {
        return true;
    }
    blend_job job = {array->data, to->data,
                     mane_add(call, between, from->domain, from->name, MANE_F32, array->components,
                              array->count),
                     (float)blend};
    bool frames = array->components == 4 && strcmp(from->name, "root_frame") == 0;
    return job.between && mane_parallel_for(call, array->count * (frames ? 1 : array->components),
                                            1 << 15, frames ? blend_frames : blend_floats, &job);
}

const mane_value *interpolate_geometry(mane_call *call, const mane_value *a, const mane_value *b,
                                       double blend) {
    if (cut_between(call, a, b)) {
        return blend < 1 ? a : b;
    }
    const mane_value *nearer = blend < 0.5 ? a : b;
    if (!points_correspond(call, a, b) ||
        !same_or_both_absent(call, a, b, MANE_WHOLE, "vertices")) {
        return nearer;
    }
    mane_value *between = mane_copy(call, nearer);
    const mane_attribute *from = NULL;
    for (size_t i = 0; (from = mane_attribute_at(call, a, i)); i++) {
        if (!blend_in_time(call, between, from, mane_get(call, b, from->domain, from->name),
                           blend)) {
            return NULL;
        }
    }
    const mane_value *mesh = mane_interpolate(call, mane_referred(call, a, "mesh"),
                                              mane_referred(call, b, "mesh"), blend);
    if (mesh) {
        mane_refer(call, between, "mesh", mesh);
    }
    return mane_stopped(call) ? NULL : between;
}
