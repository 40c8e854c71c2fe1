/* print_curves STAGE index|delegate TIME...
 *
 * Resolves a stage's procedurals as a renderer does, through scene indices or through the older
 * scene delegate. For each time it prints a line of JSON with each curves prim, sampled for a
 * shutter of half a frame. */
#include <pxr/base/tf/errorMark.h>
#include <pxr/imaging/hd/basisCurvesSchema.h>
#include <pxr/imaging/hd/primvarsSchema.h>
#include <pxr/imaging/hd/sceneIndexPrimView.h>
#include <pxr/imaging/hd/unitTestNullRenderDelegate.h>
#include <pxr/imaging/hd/xformSchema.h>
#include <pxr/imaging/hdGp/generativeProceduralResolvingSceneIndex.h>
#include <pxr/usdImaging/usdImaging/delegate.h>
#include <pxr/usdImaging/usdImaging/sceneIndices.h>
#include <pxr/usdImaging/usdImaging/stageSceneIndex.h>

#include <iostream>

PXR_NAMESPACE_USING_DIRECTIVE

namespace {

constexpr float SHUTTER = 0.25F;

/* OpenUSD prints numbers so that they read back exactly, and vectors in round brackets. */
template <typename T> std::string json_of(const T &value) {
    return TfStringReplace(TfStringReplace(TfStringify(value), "(", "["), ")", "]");
}

void print_samples(const HdSampledDataSourceHandle &points) {
    std::vector<float> times;
    if (!points->GetContributingSampleTimesForInterval(-SHUTTER, SHUTTER, &times)) {
        times = {0};
    }
    std::cout << "\"samples\": [";
    for (size_t i = 0; i < times.size(); i++) {
        std::cout << (i ? ", [" : "[") << times[i] << ", " << json_of(points->GetValue(times[i]))
                  << "]";
    }
    std::cout << "]";
}

void print_prim(const HdSceneIndexPrim &prim) {
    auto topology = HdBasisCurvesSchema::GetFromParent(prim.dataSource).GetTopology();
    auto primvars = HdPrimvarsSchema::GetFromParent(prim.dataSource);
    auto matrix = HdXformSchema::GetFromParent(prim.dataSource).GetMatrix();
    std::cout << R"({"form": ")" << topology.GetType()->GetValue(0) << " "
              << topology.GetBasis()->GetValue(0) << " " << topology.GetWrap()->GetValue(0)
              << R"(", "counts": )" << json_of(topology.GetCurveVertexCounts()->GetValue(0))
              << ", \"matrix\": " << json_of(matrix ? matrix->GetTypedValue(0) : GfMatrix4d(1));
    for (const TfToken &name : primvars.GetPrimvarNames()) {
        std::cout << ", \"" << name
                  << "\": " << json_of(primvars.GetPrimvar(name).GetPrimvarValue()->GetValue(0));
    }
    std::cout << ", ";
    print_samples(primvars.GetPrimvar(HdTokens->points).GetPrimvarValue());
    std::cout << "}";
}

void print_scene(const HdSceneIndexBaseRefPtr &scene) {
    const char *separator = "";
    std::cout << "{";
    for (const SdfPath &path : HdSceneIndexPrimView(scene)) {
        HdSceneIndexPrim prim = scene->GetPrim(path);
        if (prim.primType == HdPrimTypeTokens->basisCurves) {
            std::cout << std::exchange(separator, ", ") << "\"" << path << "\": ";
            print_prim(prim);
        }
    }
    std::cout << "}\n";
}

void print_through_indices(const UsdStageRefPtr &stage, const std::vector<double> &times) {
    UsdImagingSceneIndices indices = UsdImagingCreateSceneIndices({});
    auto scene = HdGpGenerativeProceduralResolvingSceneIndex::New(indices.finalSceneIndex);
    indices.stageSceneIndex->SetTime(times[0]);
    indices.stageSceneIndex->SetStage(stage);
    for (double time : times) {
        indices.stageSceneIndex->SetTime(time);
        print_scene(scene);
    }
}

void print_through_delegate(const UsdStageRefPtr &stage, const std::vector<double> &times) {
    Hd_UnitTestNullRenderDelegate renderer;
    std::unique_ptr<HdRenderIndex> index(HdRenderIndex::New(&renderer, {}));
    auto scene = HdGpGenerativeProceduralResolvingSceneIndex::New(index->GetTerminalSceneIndex());
    UsdImagingDelegate delegate(index.get(), SdfPath::AbsoluteRootPath());
    delegate.SetTime(times[0]);
    delegate.Populate(stage->GetPseudoRoot());
    delegate.SetCameraForSampling(SdfPath("/camera"));
    for (double time : times) {
        delegate.SetTime(time);
        print_scene(scene);
    }
}

} // namespace

int main(int count, char **arguments) {
    TfErrorMark errors;
    std::vector<double> times;
    for (int i = 3; i < count; i++) {
        times.push_back(std::stod(arguments[i]));
    }
    UsdStageRefPtr stage = times.empty() ? nullptr : UsdStage::Open(arguments[1]);
    if (!stage) {
        return 2;
    }
    (std::string(arguments[2]) == "index" ? print_through_indices : print_through_delegate)(stage,
                                                                                            times);
    return errors.IsClean() ? 0 : 1;
}
