/* The parts of the FBX module. ufbx parses a file and evaluates its curves, layers and pivots. */
#ifndef MANE_FBX_PARTS_H
#define MANE_FBX_PARTS_H

#include "arrays.h"
#include "fbx/module.h"
#include "list.h"

#include <ufbx.h>

/* ---- files.c --------------------------------------------------------------------------------- */

/* The parsed file, to be given back with ufbx_free_scene(). */
ufbx_scene *open_scene(const fbx_request *request);

/* Fails the call with ufbx's reason. Returns false. */
bool fail_ufbx(const fbx_request *request, const ufbx_error *error);

/* ---- takes.c --------------------------------------------------------------------------------- */

/* Lists the takes that play, as `const ufbx_anim_stack *`, and gives the request their span. */
bool choose_takes(fbx_request *request, const ufbx_scene *scene, list *takes);

/* The scene at the request's time, to be given back with ufbx_free_scene(). */
ufbx_scene *play_takes(const fbx_request *request, ufbx_scene *scene, const list *takes);

/* ---- pose.c ---------------------------------------------------------------------------------- */

/* NULL unless the mesh has a skin with joints. */
const ufbx_skin_deformer *skin_of(const ufbx_mesh *mesh);

/* Fills in the points and the winding. `world` takes them to the file's space. */
bool pose_mesh(const fbx_request *request, const ufbx_node *node, raw_object *raw,
               ufbx_matrix *world);

/* The node if it is a joint, or else the nearest joint above it, or NULL. */
const ufbx_node *joint_from(const ufbx_node *node);

/* Fills in the joints that move the mesh, and those above them. `saved` is the scene before any
 * take has moved it. */
bool pose_joints(const fbx_request *request, const ufbx_node *node, const ufbx_scene *saved,
                 const ufbx_matrix *world, raw_object *raw);

/* ---- named.c --------------------------------------------------------------------------------- */

/* Names the files of the textures that reading would open. */
bool need_images(const fbx_request *request, const ufbx_scene *scene);

/* Appends raw_face_set. `places` has the new index of each of the file's faces, or -1. `described`
 * marks the scene's materials whose looks an earlier mesh has brought. */
bool list_face_sets(const fbx_request *request, const ufbx_node *node, const int32_t *places,
                    bool *described, list *sets);

/* Appends raw_attribute. A mesh without a skin belongs wholly to the joint that it hangs from. */
bool list_joint_weights(const fbx_request *request, const ufbx_node *node, list *attributes);

/* ---- mesh.c ---------------------------------------------------------------------------------- */

/* Hands the node's mesh to the reader. `axes` turns the file's axes into the usual ones. */
bool add_mesh(const fbx_request *request, const ufbx_node *node, const char *path,
              const ufbx_scene *saved, const ufbx_matrix *axes, bool *described);

#endif
