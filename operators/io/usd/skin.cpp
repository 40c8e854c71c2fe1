/* UsdSkel: blend shapes, then skinning. */
#include "shim.h"

#include <pxr/usd/usdSkel/animMapper.h>
#include <pxr/usd/usdSkel/bindingAPI.h>
#include <pxr/usd/usdSkel/blendShapeQuery.h>
#include <pxr/usd/usdSkel/root.h>
#include <pxr/usd/usdSkel/skeletonQuery.h>
#include <pxr/usd/usdSkel/skinningQuery.h>
#include <pxr/usd/usdSkel/utils.h>

namespace {

bool apply_blend_shapes(const UsdSkelSkinningQuery &skin, const UsdSkelAnimQuery &animation,
                        UsdTimeCode time, VtVec3fArray *points) {
    VtFloatArray animated;
    if (!skin.HasBlendShapes() || !animation ||
        !animation.ComputeBlendShapeWeights(&animated, time)) {
        return true;
    }
    VtFloatArray weights = skin.GetBlendShapeMapper() ? VtFloatArray() : animated;
    if (skin.GetBlendShapeMapper() && !skin.GetBlendShapeMapper()->Remap(animated, &weights)) {
        return false;
    }
    UsdSkelBlendShapeQuery shapes{UsdSkelBindingAPI(skin.GetPrim())};
    VtFloatArray sub_weights;
    VtUIntArray shape_indices;
    VtUIntArray sub_indices;
    return shapes.ComputeSubShapeWeights(weights, &sub_weights, &shape_indices, &sub_indices) &&
           shapes.ComputeDeformedPoints(sub_weights, shape_indices, sub_indices,
                                        shapes.ComputeBlendShapePointIndices(),
                                        shapes.ComputeSubShapePointOffsets(), *points);
}

bool apply_joints(const UsdSkelSkinningQuery &skin, const UsdSkelSkeletonQuery &skeleton,
                  UsdTimeCode time, VtVec3fArray *points) {
    VtMatrix4dArray all;
    VtIntArray indices;
    VtFloatArray weights;
    if (!skeleton.ComputeSkinningTransforms(&all, time) ||
        !skin.ComputeVaryingJointInfluences(points->size(), &indices, &weights, time)) {
        return false;
    }
    VtMatrix4dArray joints = all;
    int per_point = skin.GetNumInfluencesPerComponent();
    return (!skin.GetJointMapper() || skin.GetJointMapper()->RemapTransforms(all, &joints)) &&
           UsdSkelNormalizeWeights(TfSpan<float>(weights), per_point) &&
           UsdSkelSkinPoints(skin.GetSkinningMethod(), skin.GetGeomBindTransform(time), joints,
                             indices, weights, per_point, TfSpan<GfVec3f>(*points));
}

/* In the bind pose the whole mesh follows the root joint at rest, as it would if skinned. */
GfMatrix4d bind_placement(const UsdSkelSkinningQuery &skin, const UsdSkelSkeletonQuery &skeleton,
                          UsdTimeCode time) {
    VtMatrix4dArray bound;
    VtMatrix4dArray rest;
    skeleton.GetSkeleton().GetBindTransformsAttr().Get(&bound);
    skeleton.GetSkeleton().GetRestTransformsAttr().Get(&rest);
    GfMatrix4d placement = skin.GetGeomBindTransform(time);
    return bound.empty() || rest.empty() ? placement : placement * bound[0].GetInverse() * rest[0];
}

void note_animation(Reading &reading, const UsdSkelAnimQuery &animation) {
    if (animation && reading.surveying()) {
        for (const UsdAttribute &attribute : animation.GetPrim().GetAuthoredAttributes()) {
            reading.note(attribute);
        }
    }
}

} // namespace

bool skin_points(Reading &reading, const UsdPrim &prim, VtVec3fArray *points, GfMatrix4d *world) {
    UsdSkelRoot root = UsdSkelRoot::Find(prim);
    if (!root) {
        return false;
    }
    reading.skeletons.Populate(root, UsdTraverseInstanceProxies());
    UsdSkelSkinningQuery skin = reading.skeletons.GetSkinningQuery(prim);
    UsdSkelSkeleton bound = UsdSkelBindingAPI(prim).GetInheritedSkeleton();
    UsdSkelSkeletonQuery skeleton =
        bound ? reading.skeletons.GetSkelQuery(bound) : UsdSkelSkeletonQuery();
    if (!skin || !skeleton) {
        return false;
    }
    if (skin.HasJointInfluences()) {
        *world = reading.world_of(skeleton.GetPrim());
    }
    if (reading.request.bind_pose) {
        *world = skin.HasJointInfluences() ? bind_placement(skin, skeleton, reading.time) * *world
                                           : *world;
        return true;
    }
    const UsdSkelAnimQuery &animation = skeleton.GetAnimQuery();
    note_animation(reading, animation);
    if (!reading.surveying() &&
        !(apply_blend_shapes(skin, animation, reading.time, points) &&
          (!skin.HasJointInfluences() || apply_joints(skin, skeleton, reading.time, points)))) {
        throw std::runtime_error(
            "the joints or blend shapes of " + prim.GetPath().GetString() +
            " do not match its points; set `animation` to none to ignore them");
    }
    return true;
}

std::map<std::string, VtFloatArray> joint_weights(Reading &reading, const UsdPrim &prim,
                                                  size_t point_count) {
    std::map<std::string, VtFloatArray> columns;
    UsdSkelSkinningQuery skin = reading.skeletons.GetSkinningQuery(prim);
    UsdSkelSkeleton bound = UsdSkelBindingAPI(prim).GetInheritedSkeleton();
    VtTokenArray joints;
    VtIntArray indices;
    VtFloatArray weights;
    if (!skin || !bound || !skin.HasJointInfluences() ||
        !(skin.GetJointOrder(&joints) || bound.GetJointsAttr().Get(&joints)) ||
        !skin.ComputeVaryingJointInfluences(point_count, &indices, &weights, reading.time)) {
        return columns;
    }
    std::vector<float *> column_of_joint;
    for (const TfToken &joint : std::as_const(joints)) {
        std::string name = TfGetBaseName(joint.GetString());
        column_of_joint.push_back(
            columns.try_emplace(name, point_count, 0.0f).first->second.data());
    }
    int per_point = skin.GetNumInfluencesPerComponent();
    UsdSkelNormalizeWeights(TfSpan<float>(weights), per_point);
    for (size_t i = 0; i < indices.size(); i++) {
        if (size_t(indices[i]) < joints.size()) {
            column_of_joint[indices[i]][i / per_point] += weights[i];
        }
    }
    return columns;
}

std::vector<raw_joint> pose_joints(Reading &reading, const UsdPrim &prim,
                                   std::deque<std::string> &names) {
    UsdSkelSkinningQuery skin = reading.skeletons.GetSkinningQuery(prim);
    UsdSkelSkeleton bound = UsdSkelBindingAPI(prim).GetInheritedSkeleton();
    UsdSkelSkeletonQuery skeleton =
        bound ? reading.skeletons.GetSkelQuery(bound) : UsdSkelSkeletonQuery();
    VtMatrix4dArray binds;
    VtMatrix4dArray poses;
    if (!skin || !skeleton || !skin.HasJointInfluences() ||
        !skeleton.GetJointWorldBindTransforms(&binds) ||
        !skeleton.ComputeJointSkelTransforms(&poses, reading.time) ||
        poses.size() != binds.size()) {
        return {};
    }
    bool is_still = reading.request.bind_pose;
    GfMatrix4d placing = skin.GetGeomBindTransform(reading.time).GetInverse();
    placing = is_still ? placing : placing * bind_placement(skin, skeleton, reading.time);
    const VtTokenArray paths = skeleton.GetJointOrder();
    std::vector<raw_joint> joints(poses.size());
    for (size_t i = 0; i < joints.size(); i++) {
        int parent = skeleton.GetTopology().GetParent(i);
        GfMatrix4d bind = binds[i] * placing;
        joints[i].name = names.emplace_back(TfGetBaseName(paths[i].GetString())).c_str();
        joints[i].parent = parent < 0 ? nullptr : joints[parent].name;
        std::copy_n(bind.data(), 16, joints[i].bind);
        std::copy_n(is_still ? bind.data() : poses[i].data(), 16, joints[i].now);
    }
    return joints;
}
