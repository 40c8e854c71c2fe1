/* The module's two functions: what a file holds, and its chosen meshes at one time. */
#include "parts.h"

enum { MOST_PATH_BYTES = 1000 };

static bool has_points(const ufbx_node *node) {
    return node->mesh && node->mesh->num_vertices > 0;
}

static bool check_has_mesh(const fbx_request *request, const ufbx_scene *scene) {
    for (size_t i = 0; i < scene->nodes.count; i++) {
        if (has_points(scene->nodes.data[i])) {
            return true;
        }
    }
    const char *advice = scene->nurbs_surfaces.count > 0 ? "convert its NURBS to polygons"
                         : scene->bones.count > 0        ? "export the skeleton with its skin"
                                                         : "copy or export it again";
    return mane_fail(request->call, "%s: the file holds no polygon mesh; %s", request->path,
                     advice);
}

static bool survey(fbx_request *request) {
    ufbx_scene *scene = open_scene(request);
    list takes = {0};
    bool ok = scene && check_has_mesh(request, scene) && choose_takes(request, scene, &takes) &&
              (!request->wants_looks || need_images(request, scene));
    request->frames_per_second = ok ? scene->settings.frames_per_second : 0;
    ufbx_free_scene(scene);
    return ok;
}

/* Turns the character to face +z where y is up, and -y where z is. Usual files stay as they are, so
 * that `up` can overrule them. */
static ufbx_matrix find_space(fbx_request *request, const ufbx_scene_settings *settings) {
    double unit = settings->unit_meters;
    request->meters_per_unit = isfinite(unit) && unit > 0 ? unit : 0.01;
    ufbx_coordinate_axes own = settings->axes;
    if (!ufbx_coordinate_axes_valid(own)) {
        return ufbx_identity_matrix;
    }
    request->z_up = own.up == UFBX_COORDINATE_AXIS_POSITIVE_Z;
    ufbx_coordinate_axes usual =
        request->z_up ? ufbx_axes_right_handed_z_up : ufbx_axes_right_handed_y_up;
    const int from[] = {own.right, own.up, own.front};
    const int to[] = {usual.right, usual.up, usual.front};
    ufbx_matrix turn = {0};
    for (int i = 0; i < 3; i++) { /* ufbx counts +x, -x, +y and so on */
        turn.cols[from[i] / 2].v[to[i] / 2] = from[i] % 2 == to[i] % 2 ? 1 : -1;
    }
    return turn;
}

typedef struct placed_node {
    const char *path;
    visibility seen;
} placed_node;

static bool is_coarser_level(const ufbx_node *node) {
    return node->parent->attrib_type == UFBX_ELEMENT_LOD_GROUP &&
           node != node->parent->children.data[0];
}

/* In Blender, hiding a skeleton does not hide the meshes below it. */
static visibility visibility_of(const ufbx_node *node, visibility above) {
    if (above == STAND_IN || is_coarser_level(node)) {
        return STAND_IN;
    }
    bool inherits = node->element.scene->metadata.exporter != UFBX_EXPORTER_BLENDER_BINARY &&
                    ufbx_find_bool(&node->props, "Visibility Inheritance", true);
    return !node->visible || (above == HIDDEN && inherits) ? HIDDEN : SHOWN;
}

/* ufbx lists each node after its parent. */
static const placed_node *offer_nodes(const fbx_request *request, const ufbx_scene *scene) {
    placed_node *places = mane_scratch(request->call, scene->nodes.count, sizeof *places);
    for (size_t i = 0; places && i < scene->nodes.count; i++) {
        const ufbx_node *node = scene->nodes.data[i];
        places[i] = (placed_node){"", SHOWN};
        if (node->parent) {
            placed_node above = places[node->parent->typed_id];
            places[i].path = scratch_format(request->call, "%.*s/%s", MOST_PATH_BYTES, above.path,
                                            node->name.data);
            places[i].seen = visibility_of(node, above.seen);
        }
        if (has_points(node) && !request->offer(request->user, places[i].path, places[i].seen)) {
            return NULL;
        }
    }
    return places;
}

static bool add_meshes(fbx_request *request, const ufbx_scene *scene, const ufbx_scene *saved) {
    ufbx_matrix axes = find_space(request, &scene->settings);
    const placed_node *places = offer_nodes(request, scene);
    bool *described = scratch_zeroed(request->call, scene->materials.count, sizeof *described);
    bool ok = places && described;
    for (size_t i = 0; ok && i < scene->nodes.count; i++) {
        const ufbx_node *node = scene->nodes.data[i];
        if (has_points(node) && request->wants(request->user, places[i].path, places[i].seen)) {
            ok = add_mesh(request, node, places[i].path, saved, &axes, described);
        }
    }
    return ok;
}

/* What ufbx has mended by guessing. */
static void report_damage(const fbx_request *request, const ufbx_scene *scene) {
    for (size_t i = 0; i < scene->metadata.warnings.count; i++) {
        const ufbx_warning *warning = &scene->metadata.warnings.data[i];
        if (warning->type == UFBX_WARNING_TRUNCATED_ARRAY ||
            warning->type == UFBX_WARNING_DUPLICATE_OBJECT_ID ||
            warning->type == UFBX_WARNING_UNSUPPORTED_VERSION) {
            mane_report(request->call, MANE_WARNING, "%s may be misread, so check the mesh: %s",
                        request->path, warning->description.data);
        }
    }
}

static bool read_meshes(fbx_request *request) {
    ufbx_scene *scene = open_scene(request);
    list takes = {0};
    bool ok = scene && check_has_mesh(request, scene) && choose_takes(request, scene, &takes);
    ufbx_scene *posed = ok ? play_takes(request, scene, &takes) : NULL;
    ok = posed && add_meshes(request, posed, scene);
    if (ok) {
        report_damage(request, scene);
    }
    ufbx_free_scene(posed);
    ufbx_free_scene(scene);
    return ok;
}

__attribute__((visibility("default"))) const fbx_functions FBX_FUNCTIONS = {survey, read_meshes};
