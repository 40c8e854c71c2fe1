/* The procedural prim: reads its primvars and the stage's meshes, and has one child, the curves. */
#include "curves.h"

#include <pxr/base/gf/matrix4d.h>
#include <pxr/base/tf/pyLock.h>
#include <pxr/base/work/threadLimits.h>
#include <pxr/base/work/withScopedParallelism.h>
#include <pxr/imaging/hd/basisCurvesSchema.h>
#include <pxr/imaging/hd/overlayContainerDataSource.h>
#include <pxr/imaging/hd/primvarsSchema.h>
#include <pxr/imaging/hd/retainedDataSource.h>
#include <pxr/imaging/hd/tokens.h>
#include <pxr/imaging/hd/xformSchema.h>
#include <pxr/imaging/hdGp/generativeProceduralPluginRegistry.h>
#include <pxr/imaging/hdsi/extComputationPrimvarPruningSceneIndex.h>
#include <pxr/usd/sdf/assetPath.h>

#ifdef PXR_PYTHON_SUPPORT_ENABLED
#include <pxr/base/tf/pyInterpreter.h>
#endif

#include <mutex>
#include <set>

namespace {

/* ---- Primvars -------------------------------------------------------------------------------- */

HdSampledDataSourceHandle primvar_of(const HdSceneIndexPrim &prim, const std::string &name) {
    return HdPrimvarsSchema::GetFromParent(prim.dataSource)
        .GetPrimvar(TfToken(name))
        .GetPrimvarValue();
}

template <typename T> T cast(const VtValue &value, const std::string &name) {
    VtValue converted = VtValue::Cast<T>(value);
    if (converted.IsEmpty()) {
        throw std::runtime_error(name + " cannot have the type " + value.GetTypeName());
    }
    return converted.UncheckedGet<T>();
}

template <typename T>
T setting(const HdSceneIndexPrim &prim, const std::string &name, const T &otherwise = {}) {
    HdSampledDataSourceHandle source = primvar_of(prim, name);
    VtValue value = source ? source->GetValue(0) : VtValue();
    return value.IsEmpty() ? otherwise : cast<T>(value, name);
}

std::vector<std::string> texts(const HdSceneIndexPrim &prim, const std::string &name) {
    const auto all = setting<VtStringArray>(prim, name);
    return {all.begin(), all.end()};
}

std::string file(const HdSceneIndexPrim &prim, const std::string &name) {
    auto asset = setting<SdfAssetPath>(prim, name);
    if (asset.GetResolvedPath().empty() && !asset.GetAssetPath().empty()) {
        throw std::runtime_error(name + " names " + asset.GetAssetPath() + ", which is missing");
    }
    return asset.GetResolvedPath();
}

/* The scene delegate loses a relationship that has a namespace, so no primvar here has one. */
VtArray<SdfPath> mesh_paths(const HdSceneIndexPrim &prim) {
    return setting<VtArray<SdfPath>>(prim, "maneMeshes");
}

GroomSettings read_settings(const HdSceneIndexPrim &prim) {
    GroomSettings settings{file(prim, "maneGraph"),
                           setting<std::string>(prim, "maneOrigin"),
                           setting<std::string>(prim, "maneOutput"),
                           file(prim, "maneBake"),
                           texts(prim, "maneOverrides"),
                           texts(prim, "maneReplaced"),
                           mesh_paths(prim).size(),
                           setting<double>(prim, "maneDensity", 1)};
    if (settings.graph.empty() || settings.output.empty()) {
        throw std::runtime_error("it needs the primvars maneGraph and maneOutput");
    }
    return settings;
}

CurveStyle read_style(const HdSceneIndexPrim &prim) {
    TfToken basis = setting<TfToken>(prim, "maneBasis", HdTokens->linear);
    if (basis != HdTokens->linear && basis != HdTokens->catmullRom && basis != HdTokens->bspline) {
        throw std::runtime_error("maneBasis is linear, catmullRom or bspline, not " +
                                 basis.GetString());
    }
    return {basis, setting<std::string>(prim, "maneAttributes", "*")};
}

/* ---- Sampling -------------------------------------------------------------------------------- */

/* Reports what `work` throws. A thread that waits in it must not pick up another groom's task,
 * since it may hold the engine, nor keep Python from the engine's threads. */
template <typename Work> void reporting(const SdfPath &prim, const Work &work) {
    TF_PY_ALLOW_THREADS_IN_SCOPE();
    try {
        WorkWithScopedParallelism(work);
    } catch (const std::exception &failure) {
        TF_RUNTIME_ERROR("Mane: %s: %s", prim.GetText(), failure.what());
    }
}

void pass_message(void * /*user*/, mane_level level, const char *message) {
    if (level >= MANE_WARNING) {
        TF_WARN("Mane: %s", message);
    }
}

HdMatrixDataSourceHandle placement_of(const HdSceneIndexPrim &prim) {
    HdMatrixDataSourceHandle matrix = HdXformSchema::GetFromParent(prim.dataSource).GetMatrix();
    return matrix ? matrix : HdRetainedTypedSampledDataSource<GfMatrix4d>::New(GfMatrix4d(1));
}

struct StageMesh {
    SdfPath path;
    HdSampledDataSourceHandle points;
    HdMatrixDataSourceHandle placement;
};

/* What the hair depends on, which stays valid until the stage changes. */
struct Scene {
    SdfPath path;
    std::shared_ptr<Groom> groom;
    HdSampledDataSourceHandle frame;
    HdMatrixDataSourceHandle placement;
    std::vector<StageMesh> meshes;

    /* The graph's space is the procedural's own. */
    MeshPoints points_at(const StageMesh &mesh, Time offset) const {
        auto points = cast<VtVec3fArray>(mesh.points->GetValue(offset), mesh.path.GetString());
        GfMatrix4d from = mesh.placement->GetTypedValue(offset);
        GfMatrix4d to = placement->GetTypedValue(offset);
        GfMatrix4d between = from * to.GetInverse();
        MeshPoints moved{mesh.path.GetString(), {}};
        moved.numbers.reserve(3 * points.size());
        for (const GfVec3f &own : points.AsConst()) {
            GfVec3f point = from == to ? own : GfVec3f(between.Transform(GfVec3d(own)));
            moved.numbers.insert(moved.numbers.end(), point.data(), point.data() + 3);
        }
        return moved;
    }

    /* Times are floats, so a frame is rounded to find the very sample that was baked. */
    std::optional<double> frame_at(Time offset) const {
        VtValue value = frame ? frame->GetValue(offset) : VtValue();
        return value.IsEmpty()
                   ? std::nullopt
                   : std::optional(std::round(cast<double>(value, "maneFrame") * 1e5) / 1e5);
    }

    Value hair_at(Time offset) const {
        Value hair;
        reporting(path, [&] {
            std::vector<MeshPoints> points;
            points.reserve(meshes.size());
            for (const StageMesh &mesh : meshes) {
                points.push_back(points_at(mesh, offset));
            }
            hair = groom->hair_at(frame_at(offset), points);
        });
        return hair;
    }

    /* The interval's ends are computed themselves, in place of the samples beyond them. */
    std::vector<Time> times(Time start, Time end) const {
        std::vector<HdSampledDataSourceHandle> sources{frame, placement};
        for (const StageMesh &mesh : meshes) {
            sources.insert(sources.end(), {mesh.points, mesh.placement});
        }
        std::set<Time> all;
        for (const HdSampledDataSourceHandle &source : sources) {
            std::vector<Time> own;
            if (source && source->GetContributingSampleTimesForInterval(start, end, &own)) {
                all.insert({start, end});
                std::copy_if(own.begin(), own.end(), std::inserter(all, all.end()),
                             [&](Time time) { return time > start && time < end; });
            }
        }
        return {all.begin(), all.end()};
    }
};

/* A skinned mesh has a computation in place of points, and this filter runs it. Making one changes
 * the scene's list of observers, while procedurals are updated in parallel. */
HdSceneIndexPrim skinned_prim(const HdSceneIndexBaseRefPtr &scene, const SdfPath &path) {
    static std::mutex observers;
    std::lock_guard<std::mutex> turn(observers);
    return HdSiExtComputationPrimvarPruningSceneIndex::New(scene)->GetPrim(path);
}

StageMesh find_mesh(const HdSceneIndexBaseRefPtr &scene, const SdfPath &path) {
    HdSceneIndexPrim prim = skinned_prim(scene, path);
    HdSampledDataSourceHandle points = primvar_of(prim, HdTokens->points);
    if (prim.primType != HdPrimTypeTokens->mesh || !points) {
        throw std::runtime_error("maneMeshes names " + path.GetString() +
                                 ", which is no mesh with points");
    }
    return {path, points, placement_of(prim)};
}

/* ---- The prim -------------------------------------------------------------------------------- */

HdContainerDataSourceHandle choose_from(const HdContainerDataSourceHandle &all,
                                        const TfTokenVector &wanted) {
    TfTokenVector names;
    std::vector<HdDataSourceBaseHandle> sources;
    for (const TfToken &name : wanted) {
        if (HdDataSourceBaseHandle source = all->Get(name)) {
            names.push_back(name);
            sources.push_back(source);
        }
    }
    return HdRetainedContainerDataSource::New(names.size(), names.data(), sources.data());
}

/* They are asked for by name, since the scene delegate does not list them for a procedural. */
TfTokenVector inherited_parts() {
    return TfToTokenVector({"xform", "visibility", "purpose", "materialBindings", "displayStyle",
                            "instancedBy", "categories", "primOrigin", "coordSysBinding"});
}

/* Procedurals are resolved after inheritance, so the curves have to be handed their parent's. */
HdContainerDataSourceHandle inheritance_from(const HdSceneIndexPrim &parent) {
    HdPrimvarsSchema primvars = HdPrimvarsSchema::GetFromParent(parent.dataSource);
    TfTokenVector for_shaders;
    for (const TfToken &name : primvars.GetPrimvarNames()) {
        if (!TfStringStartsWith(name, "mane") && !TfStringStartsWith(name, "hdGp:")) {
            for_shaders.push_back(name);
        }
    }
    return HdOverlayContainerDataSource::New(
        choose_from(parent.dataSource, inherited_parts()),
        HdRetainedContainerDataSource::New(HdPrimvarsSchema::GetSchemaToken(),
                                           choose_from(primvars.GetContainer(), for_shaders)));
}

class ManeProcedural : public HdGpGenerativeProcedural {
  public:
    using HdGpGenerativeProcedural::HdGpGenerativeProcedural;

    DependencyMap UpdateDependencies(const HdSceneIndexBaseRefPtr &scene) override {
        const SdfPath &path = _GetProceduralPrimPath();
        DependencyMap all;
        all[path] = HdDataSourceLocatorSet::UniversalSet();
        reporting(path, [&] {
            for (const SdfPath &mesh : mesh_paths(scene->GetPrim(path))) {
                all[mesh] = HdDataSourceLocatorSet::UniversalSet();
            }
        });
        return all;
    }

    ChildPrimTypeMap Update(const HdSceneIndexBaseRefPtr &scene, const ChildPrimTypeMap &before,
                            const DependencyMap & /*dirtied*/,
                            HdSceneIndexObserver::DirtiedPrimEntries *changes) override {
        Value earlier_hair = std::move(hair);
        TfToken earlier_basis = basis;
        reporting(_GetProceduralPrimPath(), [&] { grow(scene); });
        ChildPrimTypeMap children;
        if (!hair) {
            return children;
        }
        SdfPath child = _GetProceduralPrimPath().AppendChild(TfToken("curves"));
        children[child] = HdPrimTypeTokens->basisCurves;
        if (changes && !before.empty()) {
            bool same_topology =
                earlier_hair && basis == earlier_basis && have_same_strands(earlier_hair, hair);
            changes->emplace_back(child, same_topology ? all_but_topology()
                                                       : HdDataSourceLocatorSet::UniversalSet());
        }
        return children;
    }

    HdSceneIndexPrim GetChildPrim(const HdSceneIndexBaseRefPtr & /*scene*/,
                                  const SdfPath & /*path*/) override {
        return {HdPrimTypeTokens->basisCurves, curves};
    }

  private:
    static HdDataSourceLocatorSet all_but_topology() {
        HdDataSourceLocatorSet parts{HdPrimvarsSchema::GetDefaultLocator(),
                                     HdDataSourceLocator(HdTokens->extent)};
        for (const TfToken &name : inherited_parts()) {
            parts.insert(HdDataSourceLocator(name));
        }
        return parts;
    }

    void grow(const HdSceneIndexBaseRefPtr &input) {
        HdSceneIndexPrim prim = input->GetPrim(_GetProceduralPrimPath());
        GroomSettings settings = read_settings(prim);
        CurveStyle style = read_style(prim);
        if (!groom || groom->settings().fields() != settings.fields()) {
            groom = std::make_shared<Groom>(
                std::move(settings), EngineSettings{WorkGetConcurrencyLimit(), pass_message});
        }
        auto scene = std::make_shared<Scene>(Scene{_GetProceduralPrimPath(),
                                                   groom,
                                                   primvar_of(prim, "maneFrame"),
                                                   placement_of(prim),
                                                   {}});
        for (const SdfPath &path : mesh_paths(prim)) {
            scene->meshes.push_back(find_mesh(input, path));
        }
        if ((hair = scene->hair_at(0))) {
            Motion motion{[scene](Time offset) { return scene->hair_at(offset); },
                          [scene](Time start, Time end) { return scene->times(start, end); }};
            basis = style.basis;
            curves = HdOverlayContainerDataSource::New(describe_curves(hair, motion, style),
                                                       inheritance_from(prim));
        }
    }

    std::shared_ptr<Groom> groom;
    Value hair;
    TfToken basis;
    HdContainerDataSourceHandle curves;
};

} // namespace

class ManeProceduralPlugin : public HdGpGenerativeProceduralPlugin {
  public:
    HdGpGenerativeProcedural *Construct(const SdfPath &path) override {
#ifdef PXR_PYTHON_SUPPORT_ENABLED
        if (scripts_are_allowed()) {
            TfPyInitialize(); /* a process has one Python, and OpenUSD has brought its own */
        }
#endif
        return new ManeProcedural(path);
    }
};

TF_REGISTRY_FUNCTION(TfType) {
    HdGpGenerativeProceduralPluginRegistry::Define<ManeProceduralPlugin,
                                                   HdGpGenerativeProceduralPlugin>();
}
