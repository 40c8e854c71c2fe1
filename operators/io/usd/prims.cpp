/* Hands over meshes and curves of every kind. */
#include "shim.h"

#include "values/named_sets.h"

#include <pxr/usd/usdGeom/basisCurves.h>
#include <pxr/usd/usdGeom/hermiteCurves.h>
#include <pxr/usd/usdGeom/mesh.h>
#include <pxr/usd/usdGeom/nurbsCurves.h>

#include <cstring>
#include <deque>

namespace {

template <typename T> mane_array view(const VtArray<T> &array, mane_scalar scalar) {
    return {array.cdata(), array.size(), uint32_t(sizeof(T) / mane_scalar_size(scalar)), scalar};
}

/* An attribute that is constant on each instance. */
struct InstanceValues {
    size_t attribute, instancer;
    mane_array all;
};

/* A raw_object, and the owner of all that it points to. */
struct Object {
    raw_object raw{};
    std::vector<raw_attribute> attributes;
    std::vector<InstanceValues> instance_values;
    std::deque<VtValue> values;
    std::deque<std::string> names;
    std::deque<FaceSet> face_sets;
    std::vector<raw_face_set> raw_face_sets;
    std::vector<raw_joint> joints;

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

/* No elements, unless it holds numbers. */
mane_array read_primvar(Reading &reading, const UsdGeomPrimvar &primvar, Object &object) {
    reading.note(primvar.GetAttr());
    reading.note(primvar.GetIndicesAttr());
    VtValue value;
    bool found = !reading.surveying() && primvar.ComputeFlattened(&value, reading.time);
    mane_array array = object.hold_numbers(found ? value : VtValue());
    int grouped = primvar.GetElementSize();
    if (grouped > 1 && array.count % grouped == 0) {
        array.count /= grouped;
        array.components *= grouped;
    }
    return array;
}

void read_primvars(Reading &reading, const Shape &shape, Object &object) {
    std::vector<ShapePrimvar> found = find_primvars(shape);
    std::vector<UsdGeomPrimvar> primvars;
    primvars.reserve(found.size());
    for (const ShapePrimvar &each : found) {
        primvars.push_back(each.primvar);
    }
    TfToken uv_set = find_uv_set(shape.prim, primvars);
    for (const auto &[primvar, instancer] : found) {
        std::string name = primvar.GetPrimvarName();
        if (name == "normals" || TfStringStartsWith(name, "skel:")) {
            continue;
        }
        name = name == uv_set.GetString() && name != "surface_uv_coordinate" ? "uv" : name;
        mane_array array = read_primvar(reading, primvar, object);
        TfToken interpolation = primvar.GetInterpolation();
        if (instancer >= 0 && array.count > 0 && interpolation != UsdGeomTokens->constant &&
            interpolation != UsdGeomTokens->uniform) {
            object.instance_values.push_back({object.attributes.size(), size_t(instancer), array});
        }
        object.add(name == "widths" ? "width" : name,
                   instancer >= 0 ? UsdGeomTokens->constant : interpolation, array);
    }
}

void choose_instance(const Reading &reading, const Shape &shape, const Placement &placement,
                     Object &object) {
    for (const InstanceValues &each : object.instance_values) {
        raw_attribute &attribute = object.attributes[each.attribute];
        size_t index = placement.indices[each.instancer];
        attribute.array.count = index < each.all.count;
        if (attribute.array.count) {
            attribute.array.data =
                static_cast<const char *>(each.all.data) + index * mane_element_size(&each.all);
        } else {
            mane_report(reading.request.call, MANE_WARNING,
                        "%s: `%s` of %s has values for its first %zu instances only",
                        reading.request.path, attribute.name,
                        shape.instancers[each.instancer].first.GetPath().GetText(), each.all.count);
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

/* Blender calls its hair pinned, but draws it with repeated end points. */
raw_ends ends_of(const UsdGeomBasisCurves &curves) {
    if (token_of(curves.GetWrapAttr()) != UsdGeomTokens->pinned) {
        return RAW_PHANTOM_ENDS;
    }
    bool is_blenders = token_of(curves.GetBasisAttr()) == UsdGeomTokens->catmullRom &&
                       curves.GetPrim().HasAttribute(TfToken("userProperties:blender:data_name"));
    return is_blenders ? RAW_REPEATED_ENDS : RAW_MIRRORED_ENDS;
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
        raw.ends = ends_of(basis);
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

std::vector<GfMatrix4d> worlds_of(const GfMatrix4d &own, const std::vector<Placement> &placements) {
    std::vector<GfMatrix4d> worlds;
    worlds.reserve(placements.size());
    for (const Placement &each : placements) {
        worlds.push_back(each.indices.empty() ? own : own * each.move);
    }
    return worlds;
}

/* The shape's transforms a moment earlier or later; as they are now if the instances differ then.
 */
std::vector<GfMatrix4d> worlds_nearby(Reading &reading, const Shape &shape, double delay,
                                      const std::vector<GfMatrix4d> &now) {
    GfMatrix4d own =
        UsdGeomXformCache(reading.time.GetValue() + delay).GetLocalToWorldTransform(shape.prim);
    std::vector<GfMatrix4d> worlds = worlds_of(own, find_placements(reading, shape, delay));
    return worlds.size() == now.size() ? worlds : now;
}

bool take_instances(Reading &reading, const Shape &shape, const GfMatrix4d &own, bool has_velocity,
                    Object &object) {
    std::vector<Placement> placements = find_placements(reading, shape, 0);
    if (reading.surveying()) {
        return true;
    }
    raw_object &raw = object.raw;
    std::vector<GfMatrix4d> worlds = worlds_of(own, placements);
    const std::vector<GfMatrix4d> nearby[] = {
        has_velocity ? worlds_nearby(reading, shape, -reading.moment, worlds) : worlds,
        has_velocity ? worlds_nearby(reading, shape, reading.moment, worlds) : worlds};
    for (size_t i = 0; i < worlds.size(); i++) {
        std::memcpy(raw.world, worlds[i].data(), sizeof raw.world);
        std::memcpy(raw.nearby_worlds[0], nearby[0][i].data(), sizeof raw.world);
        std::memcpy(raw.nearby_worlds[1], nearby[1][i].data(), sizeof raw.world);
        choose_instance(reading, shape, placements[i], object);
        if (!reading.request.take(reading.request.user, &raw)) {
            return false;
        }
    }
    return true;
}

/* Samples whose sizes differ cannot be interpolated, so points are extrapolated by their
 * velocities. */
void carry_by_velocity(const Reading &reading, const UsdGeomPointBased &based,
                       VtVec3fArray *points) {
    double before = 0;
    double after = 0;
    bool sampled = false;
    VtVec3fArray next;
    UsdAttribute attribute = based.GetPointsAttr();
    if (attribute.GetBracketingTimeSamples(reading.time.GetValue(), &before, &after, &sampled) &&
        before < after && attribute.Get(&next, after) && next.size() != points->size() &&
        based.ComputePointsAtTime(&next, reading.time, reading.time)) {
        *points = next;
    }
}

void check_clips(const Reading &reading, const Shape &shape, bool has_points) {
    std::string missing = reading.surveying() || !has_points ? missing_clips(shape.prim) : "";
    std::string cause = shape.path + " takes its animation from a missing clip: " + missing;
    if (!missing.empty() && !reading.surveying()) {
        throw std::runtime_error(cause);
    }
    if (!missing.empty()) {
        mane_report(reading.request.call, MANE_WARNING, "%s: %s", reading.request.path,
                    cause.c_str());
    }
}

} // namespace

void Reading::note(const std::vector<double> &times) {
    if (times.size() > 1) {
        sampled |= GfInterval(times.front(), times.back());
    }
}

void Reading::note(const UsdAttribute &attribute) {
    std::vector<double> times;
    if (surveying() && attribute && attribute.ValueMightBeTimeVarying()) {
        request.animated = true;
        attribute.GetTimeSamples(&times);
        note(times);
    }
}

GfMatrix4d Reading::world_of(const UsdPrim &prim) {
    for (UsdPrim above = prim; surveying() && above && !above.IsPseudoRoot();
         above = above.GetParent()) {
        std::vector<double> times;
        if (transforms.TransformMightBeTimeVarying(above)) {
            request.animated = true;
            UsdGeomXformable(above).GetTimeSamples(&times);
            note(times);
        }
        note(above.GetAttribute(UsdGeomTokens->visibility));
    }
    return transforms.GetLocalToWorldTransform(prim);
}

bool read_shape(Reading &reading, const Shape &shape) {
    const UsdPrim &prim = shape.prim;
    UsdGeomPointBased based(prim);
    Object object;
    raw_object &raw = object.raw;
    VtVec3fArray points;
    GfMatrix4d world = reading.world_of(prim);
    reading.get(based.GetPointsAttr(), &points);
    check_clips(reading, shape, !points.empty());
    mane_array velocity = object.read<VtVec3fArray>(reading, based.GetVelocitiesAttr());
    if (velocity.count > 0) {
        carry_by_velocity(reading, based, &points);
    }
    /* Velocities are those of the points before skinning, and would be wrong after it. */
    bool has_velocity = !skin_points(reading, prim, &points, &world) && velocity.count > 0;
    if (has_velocity) {
        object.add("velocity", UsdGeomTokens->vertex, velocity);
    }
    read_primvars(reading, shape, object);
    if (reading.request.wants_joints && !reading.surveying()) {
        for (const auto &[name, weights] : joint_weights(reading, prim, points.size())) {
            object.add(JOINT_PREFIX + name, UsdGeomTokens->vertex,
                       object.hold_numbers(VtValue(weights)));
        }
    }
    if (reading.request.wants_skeleton && !reading.surveying()) {
        object.joints = pose_joints(reading, prim, object.names);
        raw.joints = object.joints.data();
        raw.joint_count = object.joints.size();
    }
    if (UsdGeomMesh mesh{prim}) {
        raw.counts = object.read<VtIntArray>(reading, mesh.GetFaceVertexCountsAttr());
        raw.indices = object.read<VtIntArray>(reading, mesh.GetFaceVertexIndicesAttr());
        raw.clockwise = token_of(mesh.GetOrientationAttr()) == UsdGeomTokens->leftHanded;
        object.face_sets = read_face_sets(reading, prim, raw.counts.count);
        for (const FaceSet &set : object.face_sets) {
            object.raw_face_sets.push_back(set.raw);
        }
        raw.face_sets = object.raw_face_sets.data();
        raw.face_set_count = object.raw_face_sets.size();
    } else {
        read_curves(reading, UsdGeomCurves(prim), object, &points);
    }
    raw.path = shape.path.c_str();
    raw.points = view(points, MANE_F32);
    raw.attributes = object.attributes.data();
    raw.attribute_count = object.attributes.size();
    return take_instances(reading, shape, world, has_velocity, object);
}
