/* The C++ side of the OpenUSD module. It moves arrays between OpenUSD and plain C structs; what
 * they mean is decided in operators/io/formats. */
#ifndef MANE_USD_SHIM_H
#define MANE_USD_SHIM_H

#include "usd/service.h"

#include <pxr/base/tf/errorMark.h>
#include <pxr/usd/usdGeom/xformCache.h>
#include <pxr/usd/usdSkel/cache.h>
#include <pxr/usd/usdUtils/coalescingDiagnosticDelegate.h>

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

    bool surveying() const {
        return !request.take;
    }

    /* Notes whether the attribute varies, and unless surveying gets its value. */
    template <typename T> bool get(const UsdAttribute &attribute, T *value) {
        request.animated |= attribute && attribute.ValueMightBeTimeVarying();
        return attribute && !surveying() && attribute.Get(value, time);
    }

    GfMatrix4d world_of(const UsdPrim &prim);
};

bool read_prim(Reading &reading, const UsdPrim &prim);

/* Applies the blend shapes and the skeleton that the prim is bound to, if any. */
void skin_points(Reading &reading, const UsdPrim &prim, VtVec3fArray *points, GfMatrix4d *world);

extern const usd_layer_writer binary_layer;

#endif
