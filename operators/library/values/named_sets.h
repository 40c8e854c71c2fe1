/* What a reader can keep of a character's joints, face sets and materials: attributes whose names
 * are one of these prefixes and the name in the file. So they pass through `subdivide`, `select`
 * and `merge`.
 */
#ifndef MANE_VALUES_NAMED_SETS_H
#define MANE_VALUES_NAMED_SETS_H

#include <stddef.h>
#include <string.h>

#define JOINT_PREFIX "joint:"           /* point f32: the joint's weight */
#define FACE_SET_PREFIX "face_set:"     /* face u8: 1 where the face is in the set */
#define MATERIAL_PREFIX "material:"     /* face u8: 1 where the face has the material */
#define BASE_COLOR_PREFIX "base_color:" /* whole f32x3: linear; it multiplies the image */
#define IMAGE_PREFIX "image:"           /* whole u8: a PNG or JPEG file, in sRGB */

#define NORMAL_IMAGE_PREFIX "normal_image:" /* whole u8: a PNG of normals along u, v and `N` */
#define DEPTH_IMAGE_PREFIX "depth_image:"   /* whole u8: a grey PNG, white at the front */
#define ALPHA_CUTOFF_PREFIX "alpha_cutoff:" /* whole f32: a two-sided sheet, cut out below this */
#define JOINT_POSE_PREFIX "joint_pose:"     /* whole 2 f32x16: see values/skeleton.h */
#define JOINT_PARENT_PREFIX "joint_parent:" /* whole u8: its name, without a final zero */

/* The rest of the name, or NULL when it lacks the prefix. */
static inline const char *after_prefix(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

#endif
