/* Reads glTF 2.0, as text or as GLB: picks the nodes and the clip, and keeps them as a rig. */
#include "gltf/rig.h"

#include "gltf/named.h"
#include "read/choice.h"
#include "read/read.h"
#include "read/timing.h"

enum { MOST_PATH_BYTES = 1000 };

/* The nodes with each after its parent. Indices are the file's, and places are in that order. */
typedef struct hierarchy {
    int32_t *parent, *place; /* by index */
    int32_t *index;          /* by place */
} hierarchy;

static bool find_parents(const gltf *document, int32_t *parent) {
    memset(parent, -1, document->nodes.count * sizeof *parent);
    for (size_t node = 0; node < document->nodes.count; node++) {
        const cJSON *number;
        cJSON_ArrayForEach(number, gltf_member(document->nodes.items[node], "children")) {
            int32_t child = gltf_index(document, &document->nodes, number);
            if (child < 0 || parent[child] >= 0) {
                return child >= 0 &&
                       fail_source(document->file, "nodes[%d] has two parents", child);
            }
            parent[child] = (int32_t)node;
        }
    }
    return true;
}

static bool order_nodes(const gltf *document, hierarchy *tree) {
    size_t count = document->nodes.count;
    int32_t *tables = mane_scratch(document->call, 3 * count, sizeof *tables);
    if (!tables || !find_parents(document, tables)) {
        return false;
    }
    *tree = (hierarchy){tables, tables + count, tables + 2 * count};
    size_t placed = 0;
    for (size_t node = 0; node < count; node++) {
        if (tree->parent[node] < 0) {
            tree->index[placed++] = (int32_t)node;
        }
    }
    for (size_t place = 0; place < placed; place++) {
        tree->place[tree->index[place]] = (int32_t)place;
        const cJSON *child;
        cJSON_ArrayForEach(child,
                           gltf_member(document->nodes.items[tree->index[place]], "children")) {
            tree->index[placed++] = child->valueint;
        }
    }
    return placed == count || fail_source(document->file, "a node is its own ancestor");
}

static bool keep_nodes(const gltf *document, const hierarchy *tree, mane_value *rig) {
    rig_node *nodes = add_table(document->call, rig, "nodes", document->nodes.count, sizeof *nodes);
    for (size_t place = 0; nodes && place < document->nodes.count; place++) {
        const cJSON *json = document->nodes.items[tree->index[place]];
        int32_t parent = tree->parent[tree->index[place]];
        float parts[] = {0, 0, 0, 0, 0, 0, 1, 1, 1, 1};
        rig_node node = {.parent = parent < 0 ? -1 : tree->place[parent],
                         .has_matrix = gltf_member(json, "matrix") != NULL};
        if (!gltf_floats(document, json, "translation", parts, 3) ||
            !gltf_floats(document, json, "rotation", parts + 3, 4) ||
            !gltf_floats(document, json, "scale", parts + 7, 3) ||
            !gltf_floats(document, json, "matrix", node.matrix, 16)) {
            return false;
        }
        node.translation = (vec3){parts[0], parts[1], parts[2]};
        node.rotation = (quat){parts[3], parts[4], parts[5], parts[6]};
        node.scale = (vec3){parts[7], parts[8], parts[9]};
        nodes[place] = node;
    }
    return nodes != NULL;
}

/* ---- Parts ----------------------------------------------------------------------------------- */

static bool check_joints(const gltf *document, const mane_value *part, size_t joint_count) {
    const mane_value *deformers = mane_referred(document->call, part, "deformers");
    const mane_array *joints;
    for (size_t set = 0; (joints = mane_get(document->call, deformers, MANE_POINT,
                                            number_name("joints", set).name));
         set++) {
        for (size_t i = 0; i < 4 * joints->count; i++) {
            int32_t joint = ((const int32_t *)joints->data)[i];
            if ((size_t)joint >= joint_count) {
                return fail_source(document->file,
                                   "point %zu follows joint %d, but its skin has %zu", i / 4, joint,
                                   joint_count);
            }
        }
    }
    return true;
}

static bool keep_skin(gltf *document, const hierarchy *tree, const cJSON *number,
                      mane_value *part) {
    const cJSON *skin = gltf_item(document, &document->skins, number);
    gltf_table joints;
    if (!skin || !gltf_index_array(document, skin, "joints", &joints) ||
        !check_joints(document, part, joints.count)) {
        return false;
    }
    int32_t *places = add_ints(document->call, part, MANE_WHOLE, "joints", joints.count);
    for (size_t i = 0; places && i < joints.count; i++) {
        int32_t node = gltf_index(document, &document->nodes, joints.items[i]);
        if (node < 0) {
            return false;
        }
        places[i] = tree->place[node];
    }
    if (!places || !gltf_add_joint_weights(document, &joints, part)) {
        return false;
    }
    const cJSON *accessor = gltf_member(skin, "inverseBindMatrices");
    mane_array inverses;
    if (!accessor || !gltf_accessor(document, accessor, MANE_F32, 16, &inverses)) {
        return !accessor;
    }
    if (inverses.count < joints.count) {
        return fail_source(document->file, "a skin has %zu joints but %zu inverse bind matrices",
                           joints.count, inverses.count);
    }
    return add_copy(document->call, part, MANE_WHOLE, "inverse_binds", MANE_F32, 16, inverses.data,
                    joints.count);
}

static bool keep_target_weights(const gltf *document, const cJSON *node, const cJSON *mesh,
                                mane_value *part) {
    const cJSON *first = cJSON_GetArrayItem(gltf_member(mesh, "primitives"), 0);
    size_t count = (size_t)cJSON_GetArraySize(gltf_member(first, "targets"));
    float *weights = add_floats(document->call, part, MANE_WHOLE, "target_weights", count);
    if (!weights || count == 0) {
        return weights != NULL;
    }
    memset(weights, 0, count * sizeof *weights);
    return gltf_floats(document, mesh, "weights", weights, count) &&
           gltf_floats(document, node, "weights", weights, count);
}

/* `meshes` holds those read so far, which nodes may share. */
static mane_value *read_part(gltf *document, const hierarchy *tree, size_t index,
                             mane_value **meshes) {
    mane_call *call = document->call;
    const cJSON *node = document->nodes.items[index];
    int mesh = gltf_member(node, "mesh")->valueint;
    if (!meshes[mesh] && !((meshes[mesh] = mane_create(call, MANE_RECORD)) &&
                           gltf_read_mesh(document, document->meshes.items[mesh], meshes[mesh]))) {
        return NULL;
    }
    mane_value *part = mane_copy(call, meshes[mesh]);
    const cJSON *skin = gltf_member(node, "skin");
    return add_copy(call, part, MANE_WHOLE, "node", MANE_I32, 1, &tree->place[index], 1) &&
                   keep_target_weights(document, node, document->meshes.items[mesh], part) &&
                   (!skin || keep_skin(document, tree, skin, part)) &&
                   gltf_keep_instances(document, node, part)
               ? part
               : NULL;
}

/* For each node by index: its path, or NULL when it is no part of the scene that the file shows. */
static const char **find_paths(const gltf *document, const hierarchy *tree) {
    const char **paths = scratch_zeroed(document->call, document->nodes.count, sizeof *paths);
    const cJSON *number = gltf_member(document->root, "scene");
    const cJSON *scene = number                   ? gltf_item(document, &document->scenes, number)
                         : document->scenes.count ? document->scenes.items[0]
                                                  : NULL;
    if (!paths || (number && !scene)) {
        return NULL;
    }
    cJSON_ArrayForEach(number, gltf_member(scene, "nodes")) {
        if (gltf_index(document, &document->nodes, number) < 0) {
            return NULL;
        }
        paths[number->valueint] = "";
    }
    for (size_t place = 0; place < document->nodes.count; place++) {
        int32_t index = tree->index[place];
        int32_t parent = tree->parent[index];
        const char *above = parent >= 0 && paths[parent] ? paths[parent]
                            : scene                      ? paths[index]
                                                         : "";
        if (above) {
            numbered unnamed = number_name("node", (size_t)index);
            paths[index] =
                scratch_format(document->call, "%.*s/%s", MOST_PATH_BYTES, above,
                               gltf_text(document->nodes.items[index], "name", unnamed.name));
        }
    }
    return paths;
}

static bool keep_parts(gltf *document, const hierarchy *tree, mane_value *rig) {
    mane_call *call = document->call;
    const char **paths = find_paths(document, tree);
    mane_value **meshes = scratch_zeroed(call, document->meshes.count, sizeof(mane_value *));
    size_t part_count = 0;
    for (size_t index = 0; paths && meshes && index < document->nodes.count; index++) {
        const cJSON *number = gltf_member(document->nodes.items[index], "mesh");
        if (!number || !paths[index]) {
            continue;
        }
        const cJSON *mesh = gltf_item(document, &document->meshes, number);
        const char *mesh_name = gltf_text(mesh, "name", NULL);
        if (mesh && !wants_object(document->file, paths[index]) &&
            !(mesh_name && wants_object(document->file, mesh_name))) {
            continue;
        }
        const mane_value *part = mesh ? read_part(document, tree, index, meshes) : NULL;
        if (!part || (mane_referred(call, part, "shape") &&
                      !mane_refer(call, rig, number_name("part", part_count++).name, part))) {
            return false;
        }
    }
    return paths && meshes &&
           (part_count > 0 || (*document->file->object
                                   ? fail_no_object(document->file)
                                   : fail_source(document->file, "its scene holds no triangles")));
}

/* ---- The clip -------------------------------------------------------------------------------- */

static const char *clip_name(const gltf *document, size_t index) {
    return gltf_text(document->animations.items[index], "name",
                     scratch_format(document->call, "%zu", index));
}

/* By name, or else by number. */
static const cJSON *find_clip(const gltf *document, const char *wanted) {
    const gltf_table *clips = &document->animations;
    const cJSON *by_number = NULL;
    for (size_t i = 0; i < clips->count; i++) {
        if (strcmp(wanted, clip_name(document, i)) == 0) {
            return clips->items[i];
        }
        by_number = strcmp(wanted, number_name("", i).name) == 0 ? clips->items[i] : by_number;
    }
    return by_number;
}

static bool fail_no_clip(const gltf *document, const char *wanted) {
    size_t count = document->animations.count;
    const char **names = mane_scratch(document->call, count + 1, sizeof *names);
    for (size_t i = 0; names && i <= count; i++) {
        names[i] = i < count ? clip_name(document, i) : "none";
    }
    return names && fail_source(document->file,
                                "the file holds no clip named '%s'; set `animation` to one of: %s",
                                wanted, join_names(document->call, names, count + 1));
}

/* Lists the clips that play together, as `const cJSON *`; none when nothing is to move. */
static bool choose_clips(const gltf *document, list *clips) {
    const char *wanted = document->file->animation;
    const gltf_table *all = &document->animations;
    const cJSON *clip = *wanted ? find_clip(document, wanted) : all->count ? all->items[0] : NULL;
    if (clip || strcmp(wanted, "none") == 0) { /* a name may itself hold a comma */
        return !clip || list_append(document->call, clips, &clip, 1, sizeof(const cJSON *));
    }
    for (const char *name; (name = next_listed(document->call, &wanted, ","));) {
        if (!(clip = find_clip(document, name))) {
            return fail_no_clip(document, name);
        }
        if (!list_append(document->call, clips, &clip, 1, sizeof(const cJSON *))) {
            return false;
        }
    }
    return true;
}

static int32_t find_word(const char *word, const char *const *words, int32_t count) {
    while (count-- > 0 && strcmp(word, words[count]) != 0) {
    }
    return count;
}

typedef struct clip_tables {
    list channels, times, values;
} clip_tables;

static bool keep_keys(gltf *document, const cJSON *sampler, rig_channel channel, clip_tables *to) {
    static const char *const modes[] = {"LINEAR", "STEP", "CUBICSPLINE"};
    static const uint32_t components[] = {3, 4, 3, 1};
    mane_array times;
    mane_array values;
    if (!gltf_accessor(document, gltf_member(sampler, "input"), MANE_F32, 1, &times) ||
        !gltf_accessor(document, gltf_member(sampler, "output"), MANE_F32,
                       components[channel.property], &values)) {
        return false;
    }
    const char *mode = gltf_text(sampler, "interpolation", modes[0]);
    if ((channel.interpolation = find_word(mode, modes, MANE_COUNT(modes))) < 0) {
        return fail_source(document->file, "'%s' is no interpolation of glTF", mode);
    }
    size_t slots = times.count * (channel.interpolation == RIG_CUBIC ? 3 : 1);
    if (slots == 0 || values.count == 0 ||
        (channel.property == RIG_WEIGHTS ? values.count % slots != 0 : values.count != slots)) {
        return fail_source(document->file, "a %s sampler has %zu times but %zu values", mode,
                           times.count, values.count);
    }
    channel.key_count = (int32_t)times.count;
    channel.width = (int32_t)(values.count * values.components / slots);
    channel.first_time = (int32_t)to->times.count;
    channel.first_value = (int32_t)to->values.count;
    double *seconds = list_extend(document->call, &to->times, times.count, sizeof *seconds);
    for (size_t i = 0; seconds && i < times.count; i++) {
        seconds[i] = ((const float *)times.data)[i];
        if (!isfinite(seconds[i]) || (i > 0 && seconds[i] < seconds[i - 1])) {
            return fail_source(document->file, "the times of a sampler do not rise at key %zu", i);
        }
    }
    return seconds &&
           list_append(document->call, &to->values, values.data, values.count * values.components,
                       sizeof(float)) &&
           list_append(document->call, &to->channels, &channel, 1, sizeof channel);
}

static bool keep_channels(gltf *document, const hierarchy *tree, const cJSON *clip,
                          clip_tables *to) {
    static const char *const properties[] = {"translation", "rotation", "scale", "weights"};
    gltf_table samplers;
    if (!gltf_index_array(document, clip, "samplers", &samplers)) {
        return false;
    }
    const cJSON *json;
    cJSON_ArrayForEach(json, gltf_member(clip, "channels")) {
        const cJSON *target = gltf_member(json, "target");
        rig_channel channel = {.property = find_word(gltf_text(target, "path", ""), properties,
                                                     MANE_COUNT(properties))};
        if (channel.property < 0 || !gltf_member(target, "node")) {
            continue; /* an extension's, such as a material's colour */
        }
        int32_t node = gltf_index(document, &document->nodes, gltf_member(target, "node"));
        const cJSON *sampler = gltf_item(document, &samplers, gltf_member(json, "sampler"));
        if (node < 0 || !sampler) {
            return false;
        }
        channel.node = tree->place[node];
        if (!keep_keys(document, sampler, channel, to)) {
            return false;
        }
    }
    return true;
}

static bool keep_clips(gltf *document, const hierarchy *tree, mane_value *rig) {
    mane_call *call = document->call;
    list clips = {0};
    clip_tables tables = {0};
    bool ok = choose_clips(document, &clips);
    for (size_t i = 0; ok && i < clips.count; i++) {
        ok = keep_channels(document, tree, ((const cJSON **)clips.items)[i], &tables);
    }
    bool bind_pose = clips.count == 0 && *document->file->animation;
    return ok &&
           add_copy(call, rig, MANE_WHOLE, "channels", MANE_I32, sizeof(rig_channel) / 4,
                    tables.channels.items, tables.channels.count) &&
           add_copy(call, rig, MANE_WHOLE, "times", MANE_F64, 1, tables.times.items,
                    tables.times.count) &&
           add_copy(call, rig, MANE_WHOLE, "values", MANE_F32, 1, tables.values.items,
                    tables.values.count) &&
           (!bind_pose || add_ints(call, rig, MANE_WHOLE, "bind_pose", 0));
}

static const mane_value *parse_gltf(source *file) {
    gltf document;
    hierarchy tree;
    mane_value *rig = mane_create(file->call, MANE_RECORD);
    bool ok = gltf_open(file, &document) && order_nodes(&document, &tree) &&
              keep_nodes(&document, &tree, rig) && keep_parts(&document, &tree, rig) &&
              keep_clips(&document, &tree, rig);
    gltf_close(&document);
    return ok ? rig : NULL;
}

static bool add_key_times(gltf *document, const cJSON *sampler, list *seconds) {
    mane_array times;
    double *to = gltf_accessor(document, gltf_member(sampler, "input"), MANE_F32, 1, &times)
                     ? list_extend(document->call, seconds, times.count, sizeof *to)
                     : NULL;
    for (size_t i = 0; to && i < times.count; i++) {
        to[i] = ((const float *)times.data)[i];
    }
    return to != NULL;
}

static bool find_timeline(gltf *document, const list *clips) {
    list seconds = {0};
    for (size_t i = 0; i < clips->count; i++) {
        const cJSON *sampler;
        cJSON_ArrayForEach(sampler, gltf_member(((const cJSON **)clips->items)[i], "samplers")) {
            if (!add_key_times(document, sampler, &seconds)) {
                return false;
            }
        }
    }
    cover_clip(document->file, seconds.items, seconds.count);
    return true;
}

static bool survey_gltf(source *file, bool *animated) {
    gltf document;
    list clips = {0};
    bool ok = gltf_open(file, &document) && choose_clips(&document, &clips);
    if (ok && file->declaring) {
        gltf_need_buffers(&document);
        gltf_need_images(&document);
    }
    ok = ok && !mane_stopped(file->call) && find_timeline(&document, &clips);
    *animated = clips.count > 0;
    gltf_close(&document);
    return ok;
}

const reader gltf_reader = {.extensions = ".glb .gltf",
                            .has_meshes = true,
                            .welds = true,
                            .survey = survey_gltf,
                            .parse = parse_gltf,
                            .read = gltf_pose};
