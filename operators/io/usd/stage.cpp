/* Opens stages, and keeps the last few open so that a frame does not parse its file again. */
#include "shim.h"

#include <pxr/base/work/threadLimits.h>
#include <pxr/usd/ar/asset.h>
#include <pxr/usd/ar/packageUtils.h>
#include <pxr/usd/ar/resolver.h>
#include <pxr/usd/ar/resolverContextBinder.h>
#include <pxr/usd/pcp/errors.h>
#include <pxr/usd/usd/clipsAPI.h>
#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usdGeom/metrics.h>
#include <pxr/usd/usdUtils/dependencies.h>

#include <algorithm>
#include <cmath>
#include <list>
#include <mutex>
#include <set>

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

VtArray<SdfAssetPath> clips_of(const UsdPrim &prim) {
    UsdClipsAPI clips(prim);
    VtDictionary sets;
    VtArray<SdfAssetPath> all;
    clips.GetClips(&sets);
    for (const auto &set : sets) {
        for (const SdfAssetPath &clip : clips.ComputeClipAssetPaths(set.first)) {
            all.push_back(clip);
        }
    }
    return all;
}

/* The stage's context holds its search paths. Clips are not among its layers until they are read.
 */
void need_layers(const usd_request &request, const UsdStageRefPtr &stage) {
    ArResolverContextBinder searching(stage->GetPathResolverContext());
    std::vector<SdfLayerRefPtr> layers;
    std::vector<std::string> assets;
    std::vector<std::string> files; /* at first, those that are missing */
    TfErrorMark mark;
    UsdUtilsComputeAllDependencies(SdfAssetPath(request.path), &layers, &assets, &files);
    mark.Clear(); /* a broken layer matters only if the stage uses it */
    for (const SdfLayerRefPtr &layer : layers) {
        files.push_back(layer->GetRealPath());
    }
    std::set<std::string> known(files.begin(), files.end());
    for (const SdfLayerHandle &layer : stage->GetUsedLayers()) {
        if (known.insert(layer->GetRealPath()).second) {
            files.push_back(layer->GetRealPath());
        }
    }
    for (const UsdPrim &prim : stage->Traverse(UsdTraverseInstanceProxies())) {
        for (const SdfAssetPath &clip : clips_of(prim)) {
            if (known.insert(clip.GetResolvedPath()).second) {
                files.push_back(clip.GetResolvedPath());
            }
        }
    }
    std::sort(files.begin(), files.end());
    for (const std::string &file : files) {
        if (!file.empty()) {
            mane_need_file(request.call, ArSplitPackageRelativePathOuter(file).first.c_str());
        }
    }
}

UsdTimeCode time_code(const usd_request &request, const UsdStageRefPtr &stage) {
    auto code_at = [&](double seconds) {
        double code = seconds * stage->GetTimeCodesPerSecond();
        return std::fabs(code - std::round(code)) < 1e-6 ? std::round(code) : code;
    };
    double code = code_at(request.seconds);
    bool has_range = stage->GetEndTimeCode() > stage->GetStartTimeCode();
    double start = has_range ? stage->GetStartTimeCode() : code_at(request.first_key);
    double length = (has_range ? stage->GetEndTimeCode() : code_at(request.last_key)) - start;
    return request.loop && length > 0 ? code - std::floor((code - start) / length) * length : code;
}

/* Sparse keys may end before the stage's own range does, and the rest is meant to be still. */
void report_timeline(usd_request &request, const UsdStageRefPtr &stage, GfInterval sampled) {
    double codes_per_second = stage->GetTimeCodesPerSecond();
    if (stage->HasAuthoredTimeCodeRange()) {
        sampled |= GfInterval(stage->GetStartTimeCode(), stage->GetEndTimeCode());
    }
    if (request.animated && !sampled.IsEmpty()) {
        request.first_key = sampled.GetMin() / codes_per_second;
        request.last_key = sampled.GetMax() / codes_per_second;
    }
    request.frames_per_second = stage->GetRootLayer()->HasFramesPerSecond()
                                    ? stage->GetFramesPerSecond()
                                    : codes_per_second;
}

bool read_shapes(Reading &reading, const UsdStageRefPtr &stage) {
    const usd_request &request = reading.request;
    std::vector<Shape> shapes = find_shapes(reading, stage);
    auto offer = [&](const Shape &shape) {
        return request.offer(request.user, shape.path.c_str(), shape.seen);
    };
    auto read = [&](const Shape &shape) {
        return !request.wants(request.user, shape.path.c_str(), shape.seen) ||
               read_shape(reading, shape);
    };
    return std::all_of(shapes.begin(), shapes.end(), offer) &&
           std::all_of(shapes.begin(), shapes.end(), read);
}

std::string head_of(const std::string &path) {
    std::shared_ptr<ArAsset> asset = ArGetResolver().OpenAsset(ArResolvedPath(path));
    std::string head(asset ? std::min<size_t>(asset->GetSize(), 4096) : 0, '\0');
    head.resize(asset ? asset->Read(head.data(), head.size(), 0) : 0);
    return head;
}

/* OpenUSD ends no line at a lone CR. After `#usda` it takes what follows for a comment, so a layer
 * that has opened may be hollow; further on, the layer fails to parse. */
bool check_line_ends(const usd_request &request, const std::string &path, bool has_opened) {
    std::string head = head_of(path);
    if (has_opened) {
        head = head.substr(0, head.find('\n'));
    }
    auto hides_text = [](char a, char b) { return a == '\r' && b != '\r' && b != '\n'; };
    return !TfStringStartsWith(head, "#usda") ||
           std::adjacent_find(head.begin(), head.end(), hides_text) == head.end() ||
           mane_fail(request.call,
                     "%s: lines end in a carriage return (CR) alone, which OpenUSD cannot read; "
                     "convert them to LF or CRLF",
                     path.c_str());
}

bool check_layers(const usd_request &request, const UsdStageRefPtr &stage) {
    SdfLayerHandleVector layers = stage->GetUsedLayers();
    return std::all_of(layers.begin(), layers.end(), [&](const SdfLayerHandle &layer) {
        return layer->IsAnonymous() || check_line_ends(request, layer->GetRealPath(), true);
    });
}

bool read_prims(usd_request &request) {
    UsdStageRefPtr stage = open_stage(request.path, !request.take);
    if (!stage) {
        check_line_ends(request, request.path, false);
        return false;
    }
    if (request.declaring) {
        need_layers(request, stage);
    }
    if (!request.take && !check_layers(request, stage)) {
        return false;
    }
    for (const PcpErrorBasePtr &error : stage->GetCompositionErrors()) {
        mane_report(request.call, MANE_WARNING, "%s: %s", request.path, error->ToString().c_str());
    }
    request.meters_per_unit = UsdGeomGetStageMetersPerUnit(stage);
    request.z_up = UsdGeomGetStageUpAxis(stage) == UsdGeomTokens->z;
    UsdTimeCode time = time_code(request, stage);
    double moment = RAW_MOMENT / request.call->scene->fps * stage->GetTimeCodesPerSecond();
    Reading reading{request, time, UsdGeomXformCache(time), {}, moment, {}, {}};
    bool ok = read_shapes(reading, stage);
    report_timeline(request, stage, reading.sampled);
    return ok;
}

bool read_stage(usd_request *request) {
    static std::mutex lock;
    std::lock_guard<std::mutex> held(lock);
    WorkSetConcurrencyLimit(request->call->thread_count);
    return guarded(request->call, request->path, [&] { return read_prims(*request); });
}

} // namespace

std::string missing_clips(const UsdPrim &prim) {
    std::set<std::string> missing;
    for (UsdPrim above = prim; above && !above.IsPseudoRoot(); above = above.GetParent()) {
        for (const SdfAssetPath &clip : clips_of(above)) {
            if (clip.GetResolvedPath().empty()) {
                missing.insert(clip.GetAssetPath());
            }
        }
    }
    return TfStringJoin(missing, ", ");
}

extern "C" MANE_VISIBLE const usd_functions mane_openusd = {read_stage, binary_layer};
