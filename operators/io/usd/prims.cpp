/* Hands over meshes and curves of every kind. */
#include "shim.h"

#include <pxr/usd/usdGeom/basisCurves.h>
#include <pxr/usd/usdGeom/hermiteCurves.h>
#include <pxr/usd/usdGeom/mesh.h>
#include <pxr/usd/usdGeom/nurbsCurves.h>
#include <pxr/usd/usdGeom/primvarsAPI.h>

#include <cstring>
#include <deque>

namespace {

template <typename T> mane_array view(const VtArray<T> &array, mane_scalar scalar) {
    return {array.cdata(), array.size(), uint32_t(sizeof(T) / mane_scalar_size(scalar)), scalar};
}

/* A raw_object, and the owner of all that it points to. */
struct Object {
    raw_object raw{};
    std::vector<raw_attribute> attributes;
    std::deque<VtValue> values;
    std::deque<std::string> names;

    /* Sets `array` when `value` holds one or an array of any of the types. */
    template <typename T, typename... Others>
    bool hold(const VtValue &value, mane_scalar scalar, mane_array *array) {
        if (value.IsHolding<T>() || value.IsHolding<VtArray<T>>()) {
            values.push_back(value.IsHolding<T>() ? VtValue(VtArray<T>(1, value.Get<T>())) : value);
            *array = view(values.back().Get<VtArray<T>>(), scalar);
            return true;
        }
        if constexpr (sizeof...(Others) > 0) {
            return hold<Others...>(value, scalar, array);
        }
        return false;
    }

    /* No elements, unless it holds numbers. */
    mane_array hold_numbers(VtValue value) {
        if (value.IsHolding<VtHalfArray>()) {
            value.Cast<VtFloatArray>();
        } else if (value.IsHolding<VtVec2hArray>()) {
            value.Cast<VtVec2fArray>();
        } else if (value.IsHolding<VtVec3hArray>()) {
            value.Cast<VtVec3fArray>();
        }
        mane_array array = {nullptr, 0, 1, MANE_F32};
        (void)(hold<float, GfVec2f, GfVec3f, GfVec4f>(value, MANE_F32, &array) ||
               hold<int, unsigned, GfVec2i, GfVec3i, GfVec4i>(value, MANE_I32, &array) ||
               hold<double, GfVec2d, GfVec3d, GfVec4d>(value, MANE_F64, &array) ||
               hold<int64_t, uint64_t>(value, MANE_I64, &array) ||
               hold<unsigned char, bool>(value, MANE_U8, &array));
        return array;
    }

    template <typename T> mane_array read(Reading &reading, const UsdAttribute &attribute) {
        T value;
        reading.get(attribute, &value);
        return hold_numbers(VtValue(value));
    }

    void add(const std::string &name, const TfToken &interpolation, const mane_array &array) {
        raw_scope scope = interpolation == UsdGeomTokens->constant      ? RAW_CONSTANT
                          : interpolation == UsdGeomTokens->uniform     ? RAW_UNIFORM
                          : interpolation == UsdGeomTokens->varying     ? RAW_VARYING
                          : interpolation == UsdGeomTokens->faceVarying ? RAW_FACE_VARYING
                                                                        : RAW_VERTEX;
        attributes.push_back({names.emplace_back(name).c_str(), scope, array});
    }
};

void read_primvars(Reading &reading, const UsdPrim &prim, Object &object) {
    UsdGeomPrimvarsAPI primvars(prim);
    bool has_uv = primvars.HasPrimvar(TfToken("st")) || primvars.HasPrimvar(TfToken("uv"));
    for (const UsdGeomPrimvar &primvar : primvars.GetPrimvarsWithAuthoredValues()) {
        std::string name = primvar.GetPrimvarName();
        if (name == "normals" || TfStringStartsWith(name, "skel:")) {
            continue;
        }
        if (!has_uv && primvar.GetTypeName() == SdfValueTypeNames->TexCoord2fArray) {
            name = "uv"; /* exporters keep the artist's name for the set */
            has_uv = true;
        }
        reading.request.animated |= primvar.ValueMightBeTimeVarying();
        VtValue value;
        if (!reading.surveying() && primvar.ComputeFlattened(&value, reading.time)) {
            mane_array array = object.hold_numbers(value);
            int grouped = primvar.GetElementSize();
            if (grouped > 1 && array.count % grouped == 0) {
                array.count /= grouped;
                array.components *= grouped;
            }
            object.add(name == "widths" ? "width" : name, primvar.GetInterpolation(), array);
        }
    }
}

TfToken token_of(const UsdAttribute &attribute) {
    TfToken token;
    attribute.Get(&token);
    return token;
}

/* Each point is followed by its tangent. */
void interleave_tangents(Reading &reading, const UsdGeomHermiteCurves &curves, Object &object,
                         VtVec3fArray *points) {
    VtVec3fArray tangents;
    VtIntArray counts;
    reading.get(curves.GetTangentsAttr(), &tangents);
    reading.get(curves.GetCurveVertexCountsAttr(), &counts);
    if (tangents.size() != points->size()) {
        return;
    }
    *points = UsdGeomHermiteCurves::PointAndTangentArrays(*points, tangents).Interleave();
    for (int &count : counts) {
        count = int(2u * count);
    }
    object.raw.basis = RAW_HERMITE;
    object.raw.counts = object.hold_numbers(VtValue(counts));
    for (raw_attribute &attribute : object.attributes) {
        attribute.scope = attribute.scope == RAW_VERTEX ? RAW_VARYING : attribute.scope;
    }
}

void read_curves(Reading &reading, const UsdGeomCurves &curves, Object &object,
                 VtVec3fArray *points) {
    raw_object &raw = object.raw;
    raw.counts = object.read<VtIntArray>(reading, curves.GetCurveVertexCountsAttr());
    object.add("width", curves.GetWidthsInterpolation(),
               object.read<VtFloatArray>(reading, curves.GetWidthsAttr()));
    if (UsdGeomBasisCurves basis{curves.GetPrim()}) {
        TfToken name = token_of(basis.GetBasisAttr());
        raw.periodic = token_of(basis.GetWrapAttr()) == UsdGeomTokens->periodic;
        raw.basis = token_of(basis.GetTypeAttr()) == UsdGeomTokens->linear ? RAW_LINEAR
                    : name == UsdGeomTokens->bspline                       ? RAW_BSPLINE
                    : name == UsdGeomTokens->catmullRom                    ? RAW_CATMULL_ROM
                    : name == "hermite"                                    ? RAW_HERMITE
                    : name == "power"                                      ? RAW_POWER
                                                                           : RAW_BEZIER;
    } else if (UsdGeomNurbsCurves nurbs{curves.GetPrim()}) {
        raw.basis = RAW_NURBS;
        raw.orders = object.read<VtIntArray>(reading, nurbs.GetOrderAttr());
        raw.knots = object.read<VtDoubleArray>(reading, nurbs.GetKnotsAttr());
        raw.weights = object.read<VtDoubleArray>(reading, nurbs.GetPointWeightsAttr());
    } else if (UsdGeomHermiteCurves hermite{curves.GetPrim()}) {
        interleave_tangents(reading, hermite, object, points);
    }
}

bool is_wanted(const Reading &reading, const UsdPrim &prim) {
    const usd_request &request = reading.request;
    if (!(request.wants_mesh ? prim.IsA<UsdGeomMesh>() : prim.IsA<UsdGeomCurves>())) {
        return false;
    }
    TfToken purpose = UsdGeomImageable(prim).ComputePurpose();
    bool is_aid = purpose == UsdGeomTokens->proxy || purpose == UsdGeomTokens->guide;
    return (!is_aid || request.wants_aids) && request.wants(request.user, prim.GetPath().GetText());
}

} // namespace

GfMatrix4d Reading::world_of(const UsdPrim &prim) {
    for (UsdPrim above = prim; above && !above.IsPseudoRoot(); above = above.GetParent()) {
        request.animated |= transforms.TransformMightBeTimeVarying(above);
    }
    return transforms.GetLocalToWorldTransform(prim);
}

bool read_prim(Reading &reading, const UsdPrim &prim) {
    if (!is_wanted(reading, prim)) {
        return true;
    }
    UsdGeomPointBased shape(prim);
    Object object;
    raw_object &raw = object.raw;
    VtVec3fArray points;
    GfMatrix4d world = reading.world_of(prim);
    reading.get(shape.GetPointsAttr(), &points);
    skin_points(reading, prim, &points, &world);
    object.add("velocity", UsdGeomTokens->vertex,
               object.read<VtVec3fArray>(reading, shape.GetVelocitiesAttr()));
    read_primvars(reading, prim, object);
    if (UsdGeomMesh mesh{prim}) {
        raw.counts = object.read<VtIntArray>(reading, mesh.GetFaceVertexCountsAttr());
        raw.indices = object.read<VtIntArray>(reading, mesh.GetFaceVertexIndicesAttr());
        raw.clockwise = token_of(mesh.GetOrientationAttr()) == UsdGeomTokens->leftHanded;
    } else {
        read_curves(reading, UsdGeomCurves(prim), object, &points);
    }
    std::string path = prim.GetPath().GetString();
    raw.path = path.c_str();
    raw.points = view(points, MANE_F32);
    raw.attributes = object.attributes.data();
    raw.attribute_count = object.attributes.size();
    std::memcpy(raw.world, world.data(), sizeof raw.world);
    return reading.surveying() || reading.request.take(reading.request.user, &raw);
}
