#include "strands/sample.h"

void sample_strand(const curves_view *hair, size_t strand, size_t count, vec3 *out) {
    const vec3 *P = strand_points(hair, strand);
    size_t last = curve_point_count(hair, strand) - 1;
    float length = strand_length(hair, strand);
    float before = 0;
    float step = vec3_distance(P[0], P[1]);
    for (size_t i = 0, k = 1; i < count; i++) {
        float along = length * ((float)i / (float)(count - 1));
        for (; k < last && before + step < along; k++) {
            before += step;
            step = vec3_distance(P[k], P[k + 1]);
        }
        out[i] = vec3_lerp(P[k - 1], P[k], clamp_float((along - before) / step, 0, 1));
    }
}
