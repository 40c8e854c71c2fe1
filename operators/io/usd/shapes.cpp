/* Finds what a stage shows: visibility, purposes and point instancers. */
#include "shim.h"

#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usdGeom/curves.h>
#include <pxr/usd/usdGeom/mesh.h>
#include <pxr/usd/usdGeom/pointInstancer.h>
#include <pxr/usd/usdGeom/primvarsAPI.h>

#include <algorithm>
#include <set>

namespace {

/* Of the prim and its ancestors below `top`, which may be invalid. */
visibility visibility_of(Reading &reading, const UsdPrim &prim, const UsdPrim &top) {
    TfToken purpose = UsdGeomImageable(prim).ComputePurpose();
    if (purpose == UsdGeomTokens->proxy || purpose == UsdGeomTokens->guide) {
        return STAND_IN;
    }
    visibility seen = SHOWN;
    for (UsdPrim above = prim; above && above != top; above = above.GetParent()) {
        UsdAttribute attribute = above.GetAttribute(UsdGeomTokens->visibility);
        TfToken value;
        if (attribute && reading.surveying() && attribute.ValueMightBeTimeVarying()) {
            seen = SOMETIMES_SHOWN;
        } else if (attribute && attribute.Get(&value, reading.time) &&
                   value == UsdGeomTokens->invisible) {
            return HIDDEN;
        }
    }
    return seen;
}

/* A prototype is often an `over`, or lies below one, so that it is not drawn by itself. */
UsdPrimRange prototype_range(const UsdPrim &prototype) {
    return {prototype, UsdTraverseInstanceProxies(UsdPrimIsActive && UsdPrimIsLoaded)};
}

UsdPrim prototype_of(const UsdPrim &instancer, size_t index) {
    SdfPathVector paths;
    UsdGeomPointInstancer(instancer).GetPrototypesRel().GetForwardedTargets(&paths);
    return index < paths.size() ? instancer.GetStage()->GetPrimAtPath(paths[index]) : UsdPrim();
}

void collect(Reading &reading, const UsdPrimRange &range, const Shape &within,
             std::vector<Shape> *shapes);

void collect_prototypes(Reading &reading, const Shape &instancer, std::vector<Shape> *shapes) {
    if (std::any_of(instancer.instancers.begin(), instancer.instancers.end(),
                    [&](const auto &outer) { return outer.first == instancer.prim; })) {
        throw std::runtime_error(instancer.path + " is an instance of itself");
    }
    SdfPathVector paths;
    UsdGeomPointInstancer(instancer.prim).GetPrototypesRel().GetForwardedTargets(&paths);
    for (size_t i = 0; i < paths.size(); i++) {
        if (UsdPrim prototype = instancer.prim.GetStage()->GetPrimAtPath(paths[i])) {
            Shape within = instancer;
            within.prim = prototype.GetParent();
            within.instancers.insert(within.instancers.begin(), {instancer.prim, i});
            collect(reading, prototype_range(prototype), within, shapes);
        }
    }
}

/* `within` is the instancer that draws the range, with the parent of its prototype as `prim`. */
void collect(Reading &reading, const UsdPrimRange &range, const Shape &within,
             std::vector<Shape> *shapes) {
    for (auto at = range.begin(); at != range.end(); ++at) {
        const UsdPrim &prim = *at;
        bool instances = prim.IsA<UsdGeomPointInstancer>();
        if (!instances &&
            !(reading.request.wants_mesh ? prim.IsA<UsdGeomMesh>() : prim.IsA<UsdGeomCurves>())) {
            continue;
        }
        std::string path = prim.GetPath().GetString();
        Shape shape{prim, TfStringStartsWith(path, within.path + "/") ? path : within.path + path,
                    std::max(within.seen, visibility_of(reading, prim, within.prim)),
                    within.instancers};
        if (instances) {
            at.PruneChildren();
            collect_prototypes(reading, shape, shapes);
        } else {
            shapes->push_back(shape);
        }
    }
}

void note_instancer(Reading &reading, const UsdPrim &prim) {
    reading.world_of(prim);
    for (const UsdAttribute &attribute : prim.GetAuthoredAttributes()) {
        reading.note(attribute);
    }
}

/* From the world to the world: each takes the prototype from where it stands to an instance. */
std::vector<Placement> instance_moves(const UsdGeomPointInstancer &instancer, size_t prototype,
                                      UsdTimeCode time) {
    VtIntArray indices;
    VtMatrix4dArray local;
    instancer.GetProtoIndicesAttr().Get(&indices, time);
    if (!indices.empty() && !instancer.ComputeInstanceTransformsAtTime(
                                &local, time, time, UsdGeomPointInstancer::IncludeProtoXform,
                                UsdGeomPointInstancer::IgnoreMask)) {
        throw std::runtime_error("the arrays of the point instancer " +
                                 instancer.GetPath().GetString() + " do not match");
    }
    std::vector<bool> mask = instancer.ComputeMaskAtTime(time);
    UsdGeomXformCache transforms(time);
    double determinant = 0;
    GfMatrix4d back =
        transforms.GetLocalToWorldTransform(prototype_of(instancer.GetPrim(), prototype))
            .GetInverse(&determinant);
    GfMatrix4d world = transforms.GetLocalToWorldTransform(instancer.GetPrim());
    std::vector<Placement> moves;
    for (size_t i = 0; determinant != 0 && i < std::min(indices.size(), local.size()); i++) {
        if (size_t(indices.cdata()[i]) == prototype && (i >= mask.size() || mask[i])) {
            moves.push_back({back * local.cdata()[i] * world, {i}});
        }
    }
    return moves;
}

} // namespace

std::vector<Shape> find_shapes(Reading &reading, const UsdStageRefPtr &stage) {
    std::vector<Shape> shapes;
    collect(reading, stage->Traverse(UsdTraverseInstanceProxies()), Shape{{}, "", SHOWN, {}},
            &shapes);
    return shapes;
}

std::vector<Placement> find_placements(Reading &reading, const Shape &shape, double delay) {
    std::vector<Placement> placements{{GfMatrix4d(1), {}}};
    for (const auto &[prim, prototype] : shape.instancers) {
        if (reading.surveying()) {
            note_instancer(reading, prim);
            continue;
        }
        std::vector<Placement> inner;
        inner.swap(placements);
        for (const Placement &outer : instance_moves(UsdGeomPointInstancer(prim), prototype,
                                                     reading.time.GetValue() + delay)) {
            for (const Placement &earlier : inner) {
                placements.push_back({earlier.move * outer.move, earlier.indices});
                placements.back().indices.push_back(outer.indices[0]);
            }
        }
    }
    return placements;
}

/* An instancer's primvars apply at the root of its prototype: they give way to those within it,
 * and replace what it inherits from where it is stored. */
std::vector<ShapePrimvar> find_primvars(const Shape &shape) {
    std::vector<ShapePrimvar> found;
    std::set<TfToken> names;
    auto add = [&](int instancer, const SdfPath &within) {
        const UsdPrim &prim = instancer < 0 ? shape.prim : shape.instancers[instancer].first;
        for (const UsdGeomPrimvar &each : UsdGeomPrimvarsAPI(prim).FindPrimvarsWithInheritance()) {
            if (each.GetAttr().GetPath().HasPrefix(within) && names.insert(each.GetName()).second) {
                found.push_back({each, instancer});
            }
        }
    };
    int level = -1;
    for (const auto &[instancer, prototype] : shape.instancers) {
        add(level++, prototype_of(instancer, prototype).GetPath());
    }
    for (; level >= -1; level--) {
        add(level, SdfPath::AbsoluteRootPath());
    }
    return found;
}
