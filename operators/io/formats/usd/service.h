/* What the optional OpenUSD module, operators/io/usd, offers the readers and the writer. */
#ifndef MANE_FORMATS_USD_SERVICE_H
#define MANE_FORMATS_USD_SERVICE_H

#include "read/raw_object.h"
#include "usd/layer.h"

#define USD_SERVICE "mane.openusd"
#define USD_REVISION 4

typedef struct usd_request {
    mane_call *call;
    const char *path;
    bool wants_mesh; /* else curves */
    bool bind_pose;  /* skeletons are ignored */
    bool declaring;  /* a survey names the layers' files with mane_need_file() */
    bool loop;
    bool wants_face_sets, wants_materials, wants_joints, wants_looks; /* see read/source.h */
    bool wants_skeleton;
    double seconds;
    double first_key, last_key; /* in seconds: a survey finds them, and a loop may need them */

    void *user;
    bool (*offer)(void *user, const char *prim_path, visibility seen); /* see read/choice.h */
    bool (*wants)(void *user, const char *prim_path, visibility seen);
    bool (*take)(void *user, const raw_object *object); /* NULL to survey only */

    /* Results. */
    double meters_per_unit;
    double frames_per_second;
    bool z_up;
    bool animated;
} usd_request;

/* [any thread] */
typedef struct usd_functions {
    /* A survey looks at the files afresh; reading uses the stage that it left open. */
    bool (*read)(usd_request *request);
    usd_layer_writer binary_layer;
} usd_functions;

typedef struct usd_service {
    /* Loads OpenUSD on first use. `declaring` also puts the module's library in the node's key. */
    const usd_functions *(*load)(mane_call *call, const char *path, bool declaring);
} usd_service;

/* Fails the call, saying what to do, when the module is not there. */
static inline const usd_functions *load_usd(mane_call *call, const char *path, bool declaring) {
    const usd_service *service = (const usd_service *)mane_service(call, USD_SERVICE, USD_REVISION);
    if (!service) {
        mane_fail(call,
                  "%s: reading USD and writing binary USD need the OpenUSD module; run "
                  "`scripts/build --with-usd`. Writing .usda works without it",
                  path);
        return NULL;
    }
    return service->load(call, path, declaring);
}

#endif
