#include "fitting.h"

/* A flat mesh fits as well either way, so a mirror has to be clearly better. */
#define BETTER_FIT 0.5
#define WHOLE_TURN_ERROR 0.25

static double squared_error(const fitting *fit, const vec3 *from, const vec3 *to, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += vec3_distance_squared(fitted_point(fit, from[i]), to[i]);
    }
    return sum;
}

/* Six times that of the cones from the first point to the faces. A mirror changes its sign. */
static double signed_volume(const mesh_view *mesh, const vec3 *P) {
    double sum = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        const int32_t *at = mesh->vertices + mesh->offsets[face];
        for (int32_t k = 2; k < mesh->offsets[face + 1] - mesh->offsets[face]; k++) {
            sum += vec3_dot(vec3_sub(P[at[0]], P[0]), vec3_cross(vec3_sub(P[at[k - 1]], P[at[0]]),
                                                                 vec3_sub(P[at[k]], P[at[0]])));
        }
    }
    return sum;
}

bool fit_poses(mane_call *call, const vec3 *from, const vec3 *to, fitting *out) {
    mesh_view mesh = view_mesh(call, mane_input(call, "mesh"));
    size_t count = mesh.point_count;
    *out = (fitting){fit_arc(from, to, count), false};
    if (!(signed_volume(&mesh, from) * signed_volume(&mesh, to) < 0)) {
        return true;
    }
    double error = squared_error(out, from, to, count);
    vec3 *image = mane_scratch(call, count, sizeof *image);
    for (size_t i = 0; image && i < count; i++) {
        image[i] = (vec3){-from[i].x, from[i].y, from[i].z};
    }
    if (image) {
        fitting other = {fit_arc(image, to, count), true};
        *out = squared_error(&other, from, to, count) < BETTER_FIT * error ? other : *out;
    }
    return image != NULL;
}

bool turns_as_a_whole(const fitting *fit, const vec3 *from, const vec3 *to, size_t count) {
    fitting unturned = {{.turn = QUAT_IDENTITY}, false};
    for (size_t i = 0; i < count; i++) {
        unturned.arc.shift =
            vec3_add_scaled(unturned.arc.shift, vec3_sub(to[i], from[i]), 1 / (float)count);
    }
    return squared_error(fit, from, to, count) <
           WHOLE_TURN_ERROR * squared_error(&unturned, from, to, count);
}
