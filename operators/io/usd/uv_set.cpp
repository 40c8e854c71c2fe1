/* Chooses the primvar that becomes `uv`. */
#include "shim.h"

#include <pxr/usd/usdShade/materialBindingAPI.h>

#include <algorithm>
#include <functional>
#include <set>

namespace {

/* The name that a shader's input holds, or gets from its material. */
std::string name_on(const UsdShadeInput &input) {
    VtValue value;
    for (const UsdAttribute &attribute : input.GetValueProducingAttributes()) {
        attribute.Get(&value);
    }
    return value.IsHolding<TfToken>() ? value.UncheckedGet<TfToken>().GetString()
                                      : value.GetWithDefault<std::string>();
}

bool is_base_color(const UsdShadeInput &input) {
    return input.GetBaseName() == "diffuseColor" || input.GetBaseName() == "base_color";
}

/* Adds the primvars that the material's surface reads, those for its base colour first. */
void add_primvars_read(const UsdShadeMaterial &material, std::vector<std::string> *names) {
    std::vector<UsdPrim> waiting{
        material.ComputeSurfaceSource({UsdShadeTokens->universalRenderContext, TfToken("mtlx")})
            .GetPrim()};
    std::set<UsdPrim> seen{UsdPrim()};
    while (!waiting.empty()) {
        UsdPrim shader = waiting.back();
        waiting.pop_back();
        if (!seen.insert(shader).second) {
            continue;
        }
        std::vector<UsdShadeInput> inputs = UsdShadeConnectableAPI(shader).GetInputs();
        std::stable_partition(inputs.begin(), inputs.end(), std::not_fn(is_base_color));
        for (const UsdShadeInput &input : inputs) {
            if (input.GetBaseName() == "varname" || input.GetBaseName() == "geomprop") {
                names->push_back(name_on(input));
            }
            for (const UsdAttribute &output : input.GetValueProducingAttributes(true)) {
                waiting.push_back(output.GetPrim());
            }
        }
    }
}

std::vector<std::string> primvars_of_materials(const UsdPrim &prim) {
    std::vector<UsdPrim> bound{prim};
    for (const UsdGeomSubset &subset : UsdShadeMaterialBindingAPI(prim).GetMaterialBindSubsets()) {
        bound.push_back(subset.GetPrim());
    }
    std::vector<std::string> names;
    for (const UsdPrim &each : bound) {
        if (UsdShadeMaterial material =
                UsdShadeMaterialBindingAPI(each).ComputeBoundMaterial(UsdShadeTokens->full)) {
            add_primvars_read(material, &names);
        }
    }
    return names;
}

/* Lower is likelier: the usual names, then any other, then light maps. */
size_t rank_by_name(const UsdGeomPrimvar &primvar) {
    static const std::vector<std::string> usual = {"st",  "uv",   "uvmap", "map1",
                                                   "st0", "st_0", "uv0",   "uvchannel_1"};
    std::string name = TfStringToLower(primvar.GetPrimvarName());
    size_t rank = std::find(usual.begin(), usual.end(), name) - usual.begin();
    bool is_set = primvar.GetTypeName() == SdfValueTypeNames->TexCoord2fArray ||
                  (rank < usual.size() && primvar.GetTypeName().GetDimensions().size == 1);
    return is_set ? rank + TfStringContains(name, "light") : SIZE_MAX;
}

bool holds_pairs(const UsdGeomPrimvar &primvar) {
    SdfTupleDimensions dimensions = primvar.GetTypeName().GetDimensions();
    return dimensions.size == 1 && dimensions.d[0] == 2;
}

} // namespace

TfToken find_uv_set(const UsdPrim &prim, const std::vector<UsdGeomPrimvar> &primvars) {
    std::vector<TfToken> candidates;
    TfToken best;
    size_t best_rank = SIZE_MAX;
    for (const UsdGeomPrimvar &primvar : primvars) {
        if (holds_pairs(primvar)) {
            candidates.push_back(primvar.GetPrimvarName());
        }
        if (size_t rank = rank_by_name(primvar); rank < best_rank) {
            best = primvar.GetPrimvarName();
            best_rank = rank;
        }
    }
    if (best == "st" || best == "uv" || candidates.size() == size_t(!best.IsEmpty())) {
        return best;
    }
    for (const std::string &name : primvars_of_materials(prim)) {
        if (std::find(candidates.begin(), candidates.end(), name) != candidates.end()) {
            return TfToken(name);
        }
    }
    return best;
}
