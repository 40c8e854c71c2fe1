/* A pinhole camera, and its automatic framing. */
#ifndef MANE_PREVIEW_CAMERA_H
#define MANE_PREVIEW_CAMERA_H

#include "stage.h"

enum { PROFILE_RINGS = 33 };

/* A bounding surface of revolution about the up axis. Framing that keeps the camera's distance
 * constant while it orbits or the subject turns. */
typedef struct subject {
    bool found;
    vec3 center;
    vec3 anchor; /* a point that travels with the skin, and not with swinging hair */
    float half_height;
    float radii[PROFILE_RINGS]; /* from bottom to top; negative where there is nothing */
} subject;

typedef struct camera {
    vec3 position;
    vec3 right, up, forward;
    vec3 level_back;          /* towards the camera, at right angles to the scene's up axis */
    float focus;              /* the distance to what it looks at */
    int width, height;        /* in pixels */
    int samples;              /* along each side of a pixel */
    float focal;              /* in samples */
    float center_x, center_y; /* in samples, from the top left */
} camera;

/* Whether the parameters leave the camera to the subject's pose at the rest frame. */
bool camera_needs_rest(mane_call *call);

/* Measures the input at one of the frames that the sink asked for. */
subject measure_subject(mane_call *call, size_t sample);

/* `rest` is the subject that sets the framing. */
bool place_camera(mane_call *call, const subject *rest, const stage *set, camera *out);

/* Homogeneous screen coordinates: (x * depth, y * depth, depth), with x and y in samples. */
static inline vec3 camera_homogeneous(const camera *view, vec3 point) {
    vec3 offset = vec3_sub(point, view->position);
    float depth = vec3_dot(offset, view->forward);
    return (vec3){view->center_x * depth + view->focal * vec3_dot(offset, view->right),
                  view->center_y * depth - view->focal * vec3_dot(offset, view->up), depth};
}

/* The height of the view at the focus, in scene units. */
static inline float camera_view_height(const camera *view) {
    return 2 * view->center_y * view->focus / view->focal;
}

#endif
