/* Opens stages, and keeps the last few open so that a frame does not parse its file again. */
#include "shim.h"

#include <pxr/base/work/threadLimits.h>
#include <pxr/usd/ar/packageUtils.h>
#include <pxr/usd/pcp/errors.h>
#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usdGeom/metrics.h>
#include <pxr/usd/usdUtils/dependencies.h>

#include <algorithm>
#include <cmath>
#include <list>
#include <mutex>

namespace {

constexpr size_t most_open_stages = 8;

using Stages = std::list<std::pair<std::string, UsdStageRefPtr>>;

bool shares_layers(const UsdStageRefPtr &stage, const Stages &others) {
    SdfLayerHandleVector own = stage->GetUsedLayers();
    return std::any_of(others.begin(), others.end(), [&](const auto &other) {
        SdfLayerHandleVector used = other.second->GetUsedLayers();
        return std::find_first_of(own.begin(), own.end(), used.begin(), used.end()) != own.end();
    });
}

/* OpenUSD reuses a layer for as long as any stage holds it, even after its file has changed. */
UsdStageRefPtr open_stage(const std::string &path, bool afresh) {
    static Stages &stages = *new Stages; /* outlives OpenUSD's own statics */
    auto found = std::find_if(stages.begin(), stages.end(),
                              [&](const auto &entry) { return entry.first == path; });
    if (found != stages.end() && !afresh) {
        return found->second;
    }
    if (found != stages.end()) {
        stages.erase(found);
    }
    UsdStageRefPtr stage = UsdStage::Open(path);
    if (stage && afresh && shares_layers(stage, stages)) {
        stages.clear();
        stage.Reset();
        stage = UsdStage::Open(path);
    }
    if (stage) {
        stages.emplace_front(path, stage);
        stages.resize(std::min(stages.size(), most_open_stages));
    }
    return stage;
}

void need_layers(const usd_request &request) {
    std::vector<SdfLayerRefPtr> layers;
    std::vector<std::string> assets;
    std::vector<std::string> files; /* at first, those that are missing */
    TfErrorMark mark;
    UsdUtilsComputeAllDependencies(SdfAssetPath(request.path), &layers, &assets, &files);
    mark.Clear(); /* a broken layer matters only if the stage uses it */
    for (const SdfLayerRefPtr &layer : layers) {
        files.push_back(layer->GetRealPath());
    }
    std::sort(files.begin(), files.end());
    for (const std::string &file : files) {
        if (!file.empty()) {
            mane_need_file(request.call, ArSplitPackageRelativePathOuter(file).first.c_str());
        }
    }
}

UsdTimeCode time_code(const usd_request &request, const UsdStageRefPtr &stage) {
    double code = request.seconds * stage->GetTimeCodesPerSecond();
    double start = stage->GetStartTimeCode();
    double length = stage->GetEndTimeCode() - start;
    code = std::fabs(code - std::round(code)) < 1e-6 ? std::round(code) : code;
    return request.loop && length > 0 ? code - std::floor((code - start) / length) * length : code;
}

bool read_prims(usd_request &request) {
    UsdStageRefPtr stage = open_stage(request.path, !request.take);
    if (!stage) {
        return false;
    }
    if (request.declaring) {
        need_layers(request);
    }
    for (const PcpErrorBasePtr &error : stage->GetCompositionErrors()) {
        mane_report(request.call, MANE_WARNING, "%s: %s", request.path, error->ToString().c_str());
    }
    request.meters_per_unit = UsdGeomGetStageMetersPerUnit(stage);
    request.z_up = UsdGeomGetStageUpAxis(stage) == UsdGeomTokens->z;
    UsdTimeCode time = time_code(request, stage);
    Reading reading{request, time, UsdGeomXformCache(time), {}};
    for (const UsdPrim &prim : stage->Traverse(UsdTraverseInstanceProxies())) {
        if (!read_prim(reading, prim)) {
            return false;
        }
    }
    return true;
}

bool read_stage(usd_request *request) {
    static std::mutex lock;
    std::lock_guard<std::mutex> held(lock);
    WorkSetConcurrencyLimit(request->call->thread_count);
    return guarded(request->call, request->path, [&] { return read_prims(*request); });
}

} // namespace

extern "C" MANE_VISIBLE const usd_functions mane_openusd = {read_stage, binary_layer};
