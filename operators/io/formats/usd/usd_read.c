/* Reads USD through the optional OpenUSD module. */
#include "read/objects.h"
#include "read/read.h"
#include "read/timing.h"
#include "usd/service.h"

static bool offer_prim(void *file, const char *path, visibility seen) {
    return offer_object(file, path, seen);
}

static bool wants_prim(void *file, const char *path, visibility seen) {
    return wants_offered(file, path, seen);
}

static bool take_prim(void *file, const raw_object *object) {
    return add_raw_object(file, object);
}

static bool ask_module(source *file, usd_request *request) {
    request->call = file->call;
    request->path = file->path;
    request->wants_mesh = file->wants_mesh;
    request->bind_pose = strcmp(file->animation, "none") == 0;
    request->declaring = file->declaring;
    request->loop = file->loop;
    request->wants_face_sets = file->wants_face_sets;
    request->wants_materials = file->wants_materials;
    request->wants_joints = file->wants_joints;
    request->wants_skeleton = file->wants_skeleton;
    request->wants_looks = file->wants_looks;
    request->user = file;
    request->offer = offer_prim;
    request->wants = wants_prim;
    const usd_functions *usd = load_usd(file->call, file->path, file->declaring);
    return usd && open_source(file) && usd->read(request);
}

static bool survey_usd(source *file, bool *animated) {
    usd_request request = {0};
    bool ok = ask_module(file, &request);
    *animated = request.animated;
    cover_seconds(file, request.first_key, request.last_key);
    file->keys.rate = request.frames_per_second;
    return ok;
}

static bool read_usd(source *file, const mane_value *parsed, double frame) {
    (void)parsed;
    double fps = file->call->scene->fps;
    usd_request request = {.seconds = frame / fps,
                           .first_key = file->keys.first / fps,
                           .last_key = file->keys.last / fps,
                           .take = take_prim};
    bool ok = ask_module(file, &request);
    file->cm_per_unit = 100 * request.meters_per_unit;
    file->up = request.z_up ? MANE_AXIS_Z : MANE_AXIS_Y;
    return ok;
}

const reader usd_reader = {.extensions = ".usd .usda .usdc .usdz",
                           .has_meshes = true,
                           .has_curves = true,
                           .survey = survey_usd,
                           .read = read_usd};
