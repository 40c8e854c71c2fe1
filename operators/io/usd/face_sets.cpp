/* A mesh's GeomSubsets, and its materials with their base colours. */
#include "shim.h"

#include <pxr/usd/ar/asset.h>
#include <pxr/usd/ar/packageUtils.h>
#include <pxr/usd/ar/resolver.h>
#include <pxr/usd/usdShade/materialBindingAPI.h>

#include <algorithm>

namespace {

template <typename T> bool value_of(const UsdShadeInput &input, T *value) {
    UsdShadeAttributeVector sources =
        input ? input.GetValueProducingAttributes() : UsdShadeAttributeVector();
    return !sources.empty() && sources[0].GetTypeName().GetType() == TfType::Find<T>() &&
           sources[0].Get(value, UsdTimeCode::EarliestTime());
}

UsdShadeInput base_color_of(const UsdShadeMaterial &material) {
    UsdShadeShader surface =
        material.ComputeSurfaceSource({UsdShadeTokens->universalRenderContext, TfToken("mtlx")});
    UsdShadeInput input = surface ? surface.GetInput(TfToken("diffuseColor")) : UsdShadeInput();
    return input || !surface ? input : surface.GetInput(TfToken("base_color"));
}

/* The file of the shader that is wired straight to the input. */
bool image_of(const UsdShadeInput &input, SdfAssetPath *image) {
    UsdShadeAttributeVector outputs =
        input ? input.GetValueProducingAttributes(true) : UsdShadeAttributeVector();
    return !outputs.empty() &&
           value_of(UsdShadeConnectableAPI(outputs[0].GetPrim()).GetInput(TfToken("file")), image);
}

void read_image(const usd_request &request, const SdfAssetPath &image, FaceSet &set) {
    const std::string &path = image.GetResolvedPath();
    std::shared_ptr<ArAsset> asset =
        path.empty() ? nullptr : ArGetResolver().OpenAsset(ArResolvedPath(path));
    if (!asset || !(set.image = asset->GetBuffer())) {
        mane_report(request.call, MANE_WARNING, "%s: the texture %s of %s is left out: %s",
                    request.path, image.GetAssetPath().c_str(), set.name.c_str(),
                    TfStringContains(image.GetAssetPath(), "<UDIM>")
                        ? "name tiles in the `path` of `color` or `channel`"
                        : "it is missing");
        return;
    }
    set.raw.has_color = true;
    std::fill_n(set.raw.color, 3, 1.0f);
    set.raw.image = set.image.get();
    set.raw.image_size = asset->GetSize();
}

void read_look(const Reading &reading, const UsdShadeMaterial &material, FaceSet &set) {
    const usd_request &request = reading.request;
    UsdShadeInput input = base_color_of(material);
    GfVec3f color;
    SdfAssetPath image;
    if (!image_of(input, &image)) {
        set.raw.has_color = value_of(input, &color);
        std::copy_n(color.data(), set.raw.has_color ? 3 : 0, set.raw.color);
    } else if (!reading.surveying()) {
        read_image(request, image, set);
    } else if (request.declaring && !image.GetResolvedPath().empty()) {
        mane_need_file(request.call,
                       ArSplitPackageRelativePathOuter(image.GetResolvedPath()).first.c_str());
    }
}

bool holds_faces(const UsdGeomSubset &subset) {
    TfToken type;
    return subset.GetElementTypeAttr().Get(&type) && type == UsdGeomTokens->face;
}

void add_material(const Reading &reading, const UsdShadeMaterial &material, const VtIntArray &faces,
                  std::deque<FaceSet> &sets) {
    FaceSet &set = sets.emplace_back(FaceSet{material.GetPrim().GetName().GetString(), faces});
    set.raw.is_material = true;
    set.material = material.GetPath();
    if (reading.request.wants_looks) {
        read_look(reading, material, set);
    }
}

UsdShadeMaterial material_of(const UsdPrim &prim) {
    UsdShadeMaterial material =
        UsdShadeMaterialBindingAPI(prim).ComputeBoundMaterial(UsdShadeTokens->preview);
    return material ? material
                    : UsdShadeMaterialBindingAPI(prim).ComputeBoundMaterial(UsdShadeTokens->full);
}

/* The mesh's own material has the faces that no subset has taken. */
void add_materials(Reading &reading, const UsdPrim &prim, size_t face_count,
                   std::deque<FaceSet> &sets) {
    std::vector<bool> taken(face_count);
    for (const UsdGeomSubset &subset : UsdGeomSubset::GetAllGeomSubsets(UsdGeomImageable(prim))) {
        UsdShadeMaterial material = material_of(subset.GetPrim());
        bool binds =
            material && holds_faces(subset) && material.GetPath() != material_of(prim).GetPath();
        VtIntArray faces;
        if (binds) {
            reading.get(subset.GetIndicesAttr(), &faces);
            add_material(reading, material, faces, sets);
        }
        for (int face : std::as_const(faces)) {
            if (size_t(face) < face_count) {
                taken[face] = true;
            }
        }
    }
    VtIntArray rest;
    for (size_t face = 0; face < face_count; face++) {
        if (!taken[face]) {
            rest.push_back(int(face));
        }
    }
    UsdShadeMaterial own = material_of(prim);
    if (own && (!rest.empty() || reading.surveying())) {
        add_material(reading, own, rest, sets);
    }
}

/* Materials in different places may share a name. The later ones get a number. */
void name_apart(Reading &reading, FaceSet &set) {
    std::vector<SdfPath> &namesakes = reading.materials[set.name];
    size_t index = std::find(namesakes.begin(), namesakes.end(), set.material) - namesakes.begin();
    if (index == namesakes.size()) {
        namesakes.push_back(set.material);
    }
    set.name += index > 0 ? "." + std::to_string(index + 1) : "";
}

} // namespace

std::deque<FaceSet> read_face_sets(Reading &reading, const UsdPrim &prim, size_t face_count) {
    std::deque<FaceSet> sets;
    if (reading.request.wants_materials) {
        add_materials(reading, prim, face_count, sets);
    }
    for (FaceSet &set : sets) {
        name_apart(reading, set);
    }
    if (reading.request.wants_face_sets) {
        for (const UsdGeomSubset &subset :
             UsdGeomSubset::GetAllGeomSubsets(UsdGeomImageable(prim))) {
            if (holds_faces(subset)) {
                FaceSet &set = sets.emplace_back(FaceSet{subset.GetPrim().GetName().GetString()});
                reading.get(subset.GetIndicesAttr(), &set.faces);
            }
        }
    }
    for (FaceSet &set : sets) {
        set.raw.name = set.name.c_str();
        set.raw.faces = {set.faces.cdata(), set.faces.size(), 1, MANE_I32};
    }
    return sets;
}
