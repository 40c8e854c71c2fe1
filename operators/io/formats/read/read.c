/* read_mesh and read_curves, which differ only in what they want of a file.
 *
 * Binding parses the file and reads it at the rest frame. For a file that does not move, that is
 * the result, once for the whole shot. For one that does, each frame is posed from what was parsed,
 * and then shares with the rest value every array that came out the same. A numbered sequence has
 * nothing to bind: each frame reads its own file. */
#include "read/read.h"

#include "point_cache/point_cache.h"
#include "read/face_sets.h"
#include "read/objects.h"
#include "read/take.h"
#include "read/weld.h"
#include "values/rest_cache.h"

#include <unistd.h>

static const reader *const readers[] = {
    &alembic_reader, &fbx_reader,         &gltf_reader, &hair_reader,    &json_reader,
    &obj_reader,     &point_cache_reader, &tfx_reader,  &tfxmesh_reader, &usd_reader};

static const reader *find_reader(mane_call *call, const char *path) {
    const char *offered = "";
    for (size_t i = 0; i < MANE_COUNT(readers); i++) {
        bool fits = reads_mesh(call) ? readers[i]->has_meshes : readers[i]->has_curves;
        if (has_extension(path, readers[i]->extensions)) {
            if (!fits) {
                mane_fail(call, "%s: use read_%s for this format", path,
                          reads_mesh(call) ? "curves" : "mesh");
            }
            return fits ? readers[i] : NULL;
        }
        offered = fits ? scratch_format(call, "%s %s", offered, readers[i]->extensions) : offered;
    }
    mane_fail(call, "%s: no format is known by this extension; export the file as one of%s", path,
              offered);
    return NULL;
}

/* Welds the points that coincided at rest, so that lips which touch later do not fuse. */
static mane_value *weld_mesh(mane_call *call, mane_value *mesh, mane_value *binding,
                             const mane_array *twins_at_rest) {
    const mane_array *points = mane_get(call, mesh, MANE_POINT, "P");
    if (twins_at_rest && twins_at_rest->count == points->count) {
        return weld_twins(call, mesh, twins_at_rest->data);
    }
    const int32_t *twins = find_twins(call, &points, 1);
    return twins && (!binding || add_copy(call, binding, MANE_WHOLE, "twins", MANE_I32, 1, twins,
                                          points->count))
               ? weld_twins(call, mesh, twins)
               : NULL;
}

static bool check_named_sets(const source *file, const reader *format) {
    bool has_sets = format == &alembic_reader || format == &fbx_reader || format == &obj_reader ||
                    format == &usd_reader;
    bool has_joints = format == &fbx_reader || format == &gltf_reader ||
                      format == &tfxmesh_reader || format == &usd_reader;
    if (file->wants_joints && !has_joints) {
        return fail_source(
            file, "`joints` are read from FBX, glTF, USD and .tfxmesh only; leave that unset");
    }
    if (file->wants_materials && !has_sets && format != &gltf_reader) {
        return fail_source(file, "this format has no materials; leave `materials` unset");
    }
    return !file->wants_face_sets || has_sets ||
           fail_source(file, "this format has no face sets; %s",
                       format == &gltf_reader ? "use `materials`" : "leave `face_sets` unset");
}

static bool find_motion(source *file, const reader *format, bool *animated) {
    bool held = strcmp(file->animation, "none") == 0;
    if (*file->animation && !held && format != &gltf_reader && format != &fbx_reader) {
        return fail_source(
            file, "only glTF and FBX have named clips; leave `animation` unset, or set it to none");
    }
    if (!check_named_sets(file, format)) {
        return false;
    }
    bool ok = !format->survey || format->survey(file, animated);
    *animated &= !held;
    return ok;
}

/* Reads a file from the start. `binding` may be NULL. */
static mane_value *load(mane_call *call, const reader *format, const char *path, double frame,
                        mane_value *binding) {
    source file = request_source(call, format, path);
    bool animated = false;
    const mane_value *parsed = NULL;
    bool ok = (!binding || find_motion(&file, format, &animated)) &&
              (!format->parse || (parsed = format->parse(&file)));
    file.keys.is_clip |= format == &gltf_reader || has_extension(path, ".mdd");
    take from = take_of(&file, format, parsed);
    mane_value *geometry = ok ? read_at(&from, frame, NULL) : NULL;
    close_source(&file);
    if (geometry && file.weld && !format->welds) {
        geometry = weld_mesh(call, geometry, binding, NULL);
    }
    matrix conversion = conversion_of(&file);
    if (binding &&
        !add_copy(call, binding, MANE_WHOLE, "conversion", MANE_F64, 16, &conversion, 1)) {
        return NULL;
    }
    if (geometry && animated) {
        const mane_value *kept = parsed ? parsed : mane_create(call, MANE_RECORD);
        return mane_refer(call, binding, "parsed", kept) &&
                       keep_table(call, binding, "keys", &file.keys, 1, sizeof file.keys)
                   ? geometry
                   : NULL;
    }
    return geometry;
}

static bool share_joint_weights(mane_call *call, mane_value *mesh, const mane_value *rest) {
    size_t count = array_count(call, mesh, MANE_POINT, "P");
    const mane_attribute *next;
    for (size_t i = 0; (next = mane_attribute_at(call, rest, i)); i++) {
        bool fits = strcmp(next->domain, MANE_POINT) == 0 && next->array->count == count &&
                    after_prefix(next->name, JOINT_PREFIX);
        if (fits && !mane_share(call, mesh, MANE_POINT, next->name, next->array)) {
            return false;
        }
    }
    return true;
}

static const mane_value *pose(mane_call *call, const reader *format) {
    const mane_value *binding = mane_binding(call);
    const mane_value *rest = mane_referred(call, binding, "rest");
    const mane_value *parsed = mane_referred(call, binding, "parsed");
    if (!parsed) {
        return rest;
    }
    source file = request_source(call, format, mane_param_text(call, "path"));
    file.keys = *(const timeline *)array_data(call, binding, MANE_WHOLE, "keys");
    file.wants_joints = file.wants_looks = false;
    mane_value *geometry =
        read_now(&(take){.file = &file, .format = format, .parsed = parsed}, rest);
    close_source(&file);
    const mane_array *twins = mane_get(call, binding, MANE_WHOLE, "twins");
    if (geometry && twins) {
        geometry = weld_mesh(call, geometry, NULL, twins);
    }
    return geometry && (!file.wants_materials || share_material_looks(call, geometry, rest)) &&
                   ((format != &usd_reader && format != &fbx_reader) ||
                    share_joint_weights(call, geometry, rest)) &&
                   share_unchanged(call, geometry, rest)
               ? geometry
               : NULL;
}

/* A sub-frame interpolates two files. Motion blur may sample before the first file or after the
 * last, and then gets that file alone. */
static const mane_value *read_sequence(mane_call *call, const reader *format) {
    double frame = file_frame(call);
    const char *before = mane_param_path_at(call, "path", floor(frame));
    const char *after = mane_param_path_at(call, "path", ceil(frame));
    if (frame == floor(frame) || access(after, F_OK) != 0) {
        return load(call, format, before, floor(frame), NULL);
    }
    const mane_value *b = load(call, format, after, ceil(frame), NULL);
    if (!b || access(before, F_OK) != 0) {
        return b;
    }
    const mane_value *a = load(call, format, before, floor(frame), NULL);
    return a ? mane_interpolate(call, a, b, frame - floor(frame)) : NULL;
}

static bool has_point_cache(mane_call *call) {
    return reads_mesh(call) && *mane_param_path_at(call, "point_cache", call->scene->rest_frame);
}

static bool open_point_cache(mane_call *call, source *cache) {
    *cache = source_at(call, mane_param_text(call, "point_cache"));
    cache->wants_mesh = true;
    cache->loop = mane_param_bool(call, "loop");
    bool animated = false;
    return point_cache_reader.survey(cache, &animated);
}

static const mane_value *read_point_cache(mane_call *call, const mane_value *binding,
                                          const mane_value *mesh, bool at_rest) {
    source cache;
    const mane_value *cached = NULL;
    if (open_point_cache(call, &cache)) {
        take from = take_of(&cache, &point_cache_reader, NULL);
        from.mesh = mesh;
        from.conversion = array_data(call, binding, MANE_WHOLE, "conversion");
        cached = at_rest ? read_at(&from, call->scene->rest_frame, NULL) : read_now(&from, NULL);
    }
    close_source(&cache);
    return cached;
}

static bool survey_point_cache(mane_call *call) {
    if (access(mane_param_text(call, "point_cache"), R_OK) != 0) {
        return true;
    }
    source cache;
    bool ok = open_point_cache(call, &cache);
    close_source(&cache);
    if (ok) {
        check_timing(&cache);
    }
    return ok;
}

/* Binding reports a missing file, so that a graph can be checked before its inputs exist. */
static bool survey(mane_call *call, const reader *format, const char *path) {
    mane_need_file(call, path);
    if (access(path, R_OK) != 0) {
        return true;
    }
    source file = request_source(call, format, path);
    file.declaring = true;
    bool animated = false;
    bool ok = find_motion(&file, format, &animated);
    close_source(&file);
    if (animated) {
        mane_need_time(call);
    }
    if (ok && animated && !mane_param_is_sequence(call, "path")) {
        check_timing(&file);
    }
    return ok;
}

/* The one file, or the sequence's at or before this frame. */
static const char *current_path(mane_call *call) {
    bool is_sequence = mane_param_is_sequence(call, "path");
    return mane_param_path_at(call, "path", is_sequence ? floor(file_frame(call)) : 0);
}

static bool declare_read(mane_call *call) {
    const char *path = current_path(call);
    const reader *format = find_reader(call, path);
    if (has_point_cache(call)) {
        if (mane_param_is_sequence(call, "path") || mane_param_is_sequence(call, "point_cache")) {
            return mane_fail(call, "a point cache is one file that moves one mesh; take #### out "
                                   "of `path` and `point_cache`");
        }
        mane_need_time(call);
        if (!survey_point_cache(call)) {
            return false;
        }
    }
    if (!format || !mane_param_is_sequence(call, "path")) {
        return format && survey(call, format, path);
    }
    const char *timing = mane_param_text(call, "timing");
    if (strcmp(timing, "auto") != 0 && strcmp(timing, "frames") != 0) {
        return mane_fail(call, "files with #### are matched by their numbers; leave `timing` "
                               "unset, and shift them with `time_offset`");
    }
    mane_need_time(call);
    double frame = file_frame(call);
    return survey(call, format, path) &&
           (frame == floor(frame) ||
            survey(call, format, mane_param_path_at(call, "path", ceil(frame))));
}

static const char *bind_pose_name(mane_call *call) {
    return reads_mesh(call) ? mane_param_text(call, "bind_pose_attribute") : "";
}

/* Keeps the points as `animation` `none` gives them. */
static bool keep_bind_pose(mane_call *call, const reader *format, const char *path,
                           mane_value *binding) {
    if (strcmp(bind_pose_name(call), "P") == 0) {
        return mane_fail(
            call, "bind_pose_attribute would replace the points; choose another name than P");
    }
    source file = request_source(call, format, path);
    file.animation = "none";
    const mane_value *parsed = format->parse ? format->parse(&file) : NULL;
    take from = take_of(&file, format, parsed);
    mane_value *mesh = mane_stopped(call) ? NULL : read_at(&from, call->scene->rest_frame, NULL);
    close_source(&file);
    const mane_array *twins = mane_get(call, binding, MANE_WHOLE, "twins");
    mesh = mesh && twins ? weld_mesh(call, mesh, NULL, twins) : mesh;
    return mesh && mane_share(call, binding, MANE_POINT, "bind_pose",
                              mane_get(call, mesh, MANE_POINT, "P"));
}

static const mane_value *with_bind_pose(mane_call *call, const mane_value *mesh) {
    const mane_array *points = mane_get(call, mane_binding(call), MANE_POINT, "bind_pose");
    if (!points || points->count != array_count(call, mesh, MANE_POINT, "P")) {
        mane_fail(call, "bind_pose_attribute needs one file whose mesh keeps its points; unset it");
        return NULL;
    }
    mane_value *copy = mane_copy(call, mesh);
    return mane_share(call, copy, MANE_POINT, bind_pose_name(call), points) ? copy : NULL;
}

static bool bind_read(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    if (!binding || mane_param_is_sequence(call, "path")) {
        return binding && mane_keep(call, binding);
    }
    const char *path = mane_param_text(call, "path");
    const reader *format = find_reader(call, path);
    const mane_value *rest =
        format ? load(call, format, path, call->scene->rest_frame, binding) : NULL;
    if (rest && has_point_cache(call)) {
        const mane_value *cached = read_point_cache(call, binding, rest, true);
        if (!cached) {
            return false;
        }
        check_point_order(call, mane_param_text(call, "point_cache"), rest, cached);
    }
    return rest && (!*bind_pose_name(call) || keep_bind_pose(call, format, path, binding)) &&
           mane_refer(call, binding, "rest", rest) && mane_keep(call, binding);
}

static bool evaluate_read(mane_call *call) {
    const reader *format = find_reader(call, current_path(call));
    if (!format) {
        return false;
    }
    const mane_value *geometry =
        mane_param_is_sequence(call, "path") ? read_sequence(call, format) : pose(call, format);
    if (geometry && has_point_cache(call)) {
        geometry = read_point_cache(call, mane_binding(call), geometry, false);
    }
    geometry = geometry && *bind_pose_name(call) ? with_bind_pose(call, geometry) : geometry;
    return geometry && mane_output(call, reads_mesh(call) ? "mesh" : "hair", geometry);
}

#define SHARED_PARAMS                                                                              \
    {.name = "object",                                                                             \
     .kind = MANE_STRING,                                                                          \
     .help = "The objects to read, by name or path, joined by commas; `*` stands for any text, "   \
             "and a parent for all below it. Unset: all."},                                        \
        {.name = "units",                                                                          \
         .kind = MANE_ENUM,                                                                        \
         .choices = UNIT_CHOICES,                                                                  \
         .help = "The file's unit of length. Unset: what it states, or else the scene's."},        \
        {.name = "up",                                                                             \
         .kind = MANE_ENUM,                                                                        \
         .choices = "y|z",                                                                         \
         .help = "The file's up axis. Unset: what it states, or else the scene's."},               \
        {.name = "time_offset",                                                                    \
         .kind = MANE_FLOAT,                                                                       \
         .default_json = "0",                                                                      \
         .unit = "frames",                                                                         \
         .help = "Plays the animation this much later.",                                           \
         .stages = MANE_STAGE_EVALUATE},                                                           \
    {                                                                                              \
        .name = "loop", .kind = MANE_BOOL, .default_json = "false",                                \
        .help = "Repeats the animation within a file, instead of holding its ends.",               \
        .flags = MANE_PARAM_CONSTANT                                                               \
    }

#define TIMING_PARAM                                                                               \
    {                                                                                              \
        .name = "timing", .kind = MANE_ENUM, .choices = TIMING_CHOICES,                            \
        .default_json = "\"auto\"",                                                                \
        .help = "How the file's time meets the scene's: by `seconds` from zero, by `frames` of "   \
                "the same number whatever the rates, or with its `first_key` on the first frame. " \
                "`auto` follows the format, unless the file clearly fits otherwise.",              \
        .flags = MANE_PARAM_CONSTANT                                                               \
    }

static const mane_param mesh_params[] = {
    {.name = "path",
     .kind = MANE_PATH,
     .help = "An Alembic, USD, FBX, glTF, GLB, OBJ, JSON, .tfxmesh, PC2 or MDD file; with `####`, "
             "one for each frame.",
     .flags = MANE_PARAM_REQUIRED},
    SHARED_PARAMS,
    {.name = "animation",
     .kind = MANE_STRING,
     .help = "The name or number of a glTF clip or an FBX take, or several joined by commas to "
             "play together; "
             "unset: the first, in FBX the first that moves. `none` holds a file still: a "
             "skin in its bind pose, all else at the rest frame."},
    {.name = "point_cache",
     .kind = MANE_PATH,
     .help = "A PC2 or MDD file whose points replace the mesh's, in the mesh's own space."},
    {.name = "weld",
     .kind = MANE_BOOL,
     .help = "Joins points that coincide; UVs stay per corner. Unset: on for glTF only.",
     .flags = MANE_PARAM_CONSTANT},
    TIMING_PARAM,
    {.name = "bind_pose_attribute",
     .kind = MANE_STRING,
     .help = "Adds a point attribute of this name with the points as `animation` `none` gives "
             "them, for `soft_collider.rest_channel`.",
     .flags = MANE_PARAM_CONSTANT},
    {.name = "joints",
     .kind = MANE_BOOL,
     .default_json = "false",
     .help = "Keeps the weights of each joint as the point attribute `joint:NAME`, for "
             "`channel`, and the skeleton, for .glb files.",
     .flags = MANE_PARAM_CONSTANT},
    {.name = "materials",
     .kind = MANE_BOOL,
     .default_json = "false",
     .help = "Keeps each material as the face attribute `material:NAME`, with its base colour "
             "and texture, for `color`, `channel`, `preview` and the viewer.",
     .flags = MANE_PARAM_CONSTANT},
    {.name = "face_sets",
     .kind = MANE_BOOL,
     .default_json = "false",
     .help = "Keeps each Alembic face set, USD GeomSubset, FBX selection set, and OBJ group or "
             "object as the face "
             "attribute `face_set:NAME`, for `channel`.",
     .flags = MANE_PARAM_CONSTANT},
};

static const mane_param curves_params[] = {
    {.name = "path",
     .kind = MANE_PATH,
     .help = "An Alembic, USD, OBJ, JSON, .tfx or .hair file; with `####`, one for each frame.",
     .flags = MANE_PARAM_REQUIRED},
    SHARED_PARAMS,
    {.name = "subdivisions",
     .kind = MANE_INT,
     .default_json = "2",
     .min = 0,
     .max = 32,
     .help = "Cubic curves become about this many segments for each control point; 0 keeps the "
             "control points as they are.",
     .flags = MANE_PARAM_CONSTANT},
    {.name = "reverse",
     .kind = MANE_BOOL,
     .default_json = "false",
     .help = "Turns every strand round, for files that store the tip first.",
     .flags = MANE_PARAM_CONSTANT},
    TIMING_PARAM,
};

static const mane_port mesh_outputs[] = {
    {.name = "mesh", .type = MANE_MESH, .help = "The chosen objects as one mesh."}};

static const mane_port curves_outputs[] = {
    {.name = "hair", .type = MANE_CURVES, .help = "The strands of the chosen objects."}};

const mane_operator read_mesh_operator = {
    MANE_OPERATOR_SIZES,
    .name = "read_mesh",
    .help = "Reads a mesh from a file, still or animated.",
    MANE_OUTPUTS(mesh_outputs),
    MANE_PARAMS(mesh_params),
    .user_data = MANE_MESH,
    .declare = declare_read,
    .bind = bind_read,
    .evaluate = evaluate_read,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

const mane_operator read_curves_operator = {
    MANE_OPERATOR_SIZES,
    .name = "read_curves",
    .help = "Reads strands from a file, still or animated.",
    MANE_OUTPUTS(curves_outputs),
    MANE_PARAMS(curves_params),
    .declare = declare_read,
    .bind = bind_read,
    .evaluate = evaluate_read,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};
