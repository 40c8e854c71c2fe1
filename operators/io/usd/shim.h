/* The C++ side of the OpenUSD module. It moves arrays between OpenUSD and plain C structs; what
 * they mean is decided in operators/io/formats. */
#ifndef MANE_USD_SHIM_H
#define MANE_USD_SHIM_H

#include "usd/service.h"

#include <pxr/base/gf/interval.h>
#include <pxr/base/tf/errorMark.h>
#include <pxr/usd/usdGeom/primvar.h>
#include <pxr/usd/usdGeom/xformCache.h>
#include <pxr/usd/usdSkel/cache.h>
#include <pxr/usd/usdUtils/coalescingDiagnosticDelegate.h>

#include <deque>
#include <map>

PXR_NAMESPACE_USING_DIRECTIVE

/* Runs `work`, and turns its exceptions and OpenUSD's errors into a failed call. Its warnings are
 * dropped: wherever Python runs, it warns of each of its own bindings that it cannot import. */
template <typename Work> bool guarded(mane_call *call, const std::string &subject, Work work) {
    UsdUtilsCoalescingDiagnosticDelegate silence;
    TfErrorMark mark;
    std::string cause = "OpenUSD gave no reason";
    try {
        if (work() && mark.IsClean()) {
            return true;
        }
    } catch (const std::exception &error) {
        cause = error.what();
    }
    if (!mark.IsClean()) {
        cause = mark.GetBegin()->GetCommentary();
    }
    mark.Clear();
    return mane_fail(call, "%s: %s", subject.c_str(), TfStringTrim(cause).c_str());
}

/* One pass over a stage, at one time. */
struct Reading {
    usd_request &request;
    UsdTimeCode time;
    UsdGeomXformCache transforms;
    UsdSkelCache skeletons;
    double moment;      /* RAW_MOMENT in time codes */
    GfInterval sampled; /* the time codes of all that a survey has noted */
    std::map<std::string, std::vector<SdfPath>> materials; /* those met so far, by name */

    bool surveying() const {
        return !request.take;
    }

    /* A survey notes whether and when these vary. */
    void note(const std::vector<double> &times);
    void note(const UsdAttribute &attribute);

    /* Notes the attribute, and unless surveying gets its value. */
    template <typename T> bool get(const UsdAttribute &attribute, T *value) {
        note(attribute);
        return attribute && !surveying() && attribute.Get(value, time);
    }

    GfMatrix4d world_of(const UsdPrim &prim);
};

/* A mesh or curves as the stage shows it: once, or for each instance of a point instancer. */
struct Shape {
    UsdPrim prim;
    std::string path;
    visibility seen;
    std::vector<std::pair<UsdPrim, size_t>>
        instancers; /* innermost first, with a prototype's index */
};

std::vector<Shape> find_shapes(Reading &reading, const UsdStageRefPtr &stage);

/* One instance of a shape. */
struct Placement {
    GfMatrix4d move;             /* what follows the shape's own world transform */
    std::vector<size_t> indices; /* in each of its instancers */
};

/* They are those of `delay` time codes later. */
std::vector<Placement> find_placements(Reading &reading, const Shape &shape, double delay);

struct ShapePrimvar {
    UsdGeomPrimvar primvar;
    int instancer; /* which of the shape's gives it to each instance, or -1 */
};

/* Its own, inherited ones and its instancers': of each name, the one nearest to the shape. */
std::vector<ShapePrimvar> find_primvars(const Shape &shape);

/* `st` or `uv`; else the set that the prim's material reads; else the likeliest by its name. */
TfToken find_uv_set(const UsdPrim &prim, const std::vector<UsdGeomPrimvar> &primvars);

/* A raw_face_set, and the owner of all that it points to. */
struct FaceSet {
    std::string name;
    VtIntArray faces{};
    SdfPath material{};
    std::shared_ptr<const char> image{};
    raw_face_set raw{};
};

/* The face sets and materials that the request wants. */
std::deque<FaceSet> read_face_sets(Reading &reading, const UsdPrim &prim, size_t face_count);

bool read_shape(Reading &reading, const Shape &shape);

/* The value clips of the prim and its ancestors whose files are not there, joined by commas. */
std::string missing_clips(const UsdPrim &prim);

/* Applies the blend shapes and the skeleton that the prim is bound to. Returns whether it has any.
 */
bool skin_points(Reading &reading, const UsdPrim &prim, VtVec3fArray *points, GfMatrix4d *world);

/* Each joint's weight at each point, by the joint's own name. Call skin_points() first. */
std::map<std::string, VtFloatArray> joint_weights(Reading &reading, const UsdPrim &prim,
                                                  size_t point_count);

/* The skeleton, in the space of the points that skin_points() gave. `names` holds its text. */
std::vector<raw_joint> pose_joints(Reading &reading, const UsdPrim &prim,
                                   std::deque<std::string> &names);

extern const usd_layer_writer binary_layer;

#endif
