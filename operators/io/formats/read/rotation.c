#include "read/rotation.h"

#include "math/portable_math.h"

quat quat_slerp(quat a, quat b, double t) {
    a = quat_normalize(a);
    b = quat_normalize(b);
    double cosine = quat_dot(a, b);
    if (!(fabs(cosine) < 0.9999)) {
        return quat_nlerp(a, b, (float)t);
    }
    double turns = portable_acos(fabs(cosine)) / (2 * PI);
    double s = portable_sincos_turns((1 - t) * turns).sin;
    double u = portable_sincos_turns(t * turns).sin * (cosine < 0 ? -1 : 1);
    return quat_normalize((quat){(float)(a.x * s + b.x * u), (float)(a.y * s + b.y * u),
                                 (float)(a.z * s + b.z * u), (float)(a.w * s + b.w * u)});
}

matrix matrix_from_parts(vec3 translation, quat rotation, vec3 scale) {
    double x = rotation.x;
    double y = rotation.y;
    double z = rotation.z;
    double w = rotation.w;
    double squared = x * x + y * y + z * z + w * w;
    double k = squared > 0 ? 2 / squared : 0;
    matrix out = {{{1 - k * (y * y + z * z), k * (x * y + w * z), k * (x * z - w * y), 0},
                   {k * (x * y - w * z), 1 - k * (x * x + z * z), k * (y * z + w * x), 0},
                   {k * (x * z + w * y), k * (y * z - w * x), 1 - k * (x * x + y * y), 0},
                   {translation.x, translation.y, translation.z, 1}}};
    for (int i = 0; i < 9; i++) {
        out.m[i / 3][i % 3] *= vec3_axis(scale, i / 3);
    }
    return out;
}
