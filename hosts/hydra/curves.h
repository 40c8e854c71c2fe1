/* Hair as a Hydra basisCurves prim. Its arrays are Mane's own, without a copy. */
#ifndef MANE_HYDRA_CURVES_H
#define MANE_HYDRA_CURVES_H

#include "groom.h"

#include <pxr/imaging/hd/dataSource.h>

#include <functional>

PXR_NAMESPACE_USING_DIRECTIVE

using Time = HdSampledDataSource::Time;

/* The hair while the shutter is open. Times count from the present frame. */
struct Motion {
    std::function<Value(Time)> hair_at; /* empty after a failure */
    /* The times from `start` to `end` that are worth a sample; none if nothing moves. */
    std::function<std::vector<Time>(Time start, Time end)> times;
};

struct CurveStyle {
    TfToken basis;          /* linear, catmullRom or bspline */
    std::string attributes; /* the patterns of `write` */
};

bool have_same_strands(const Value &a, const Value &b);

HdContainerDataSourceHandle describe_curves(const Value &hair, const Motion &motion,
                                            const CurveStyle &style);

#endif
