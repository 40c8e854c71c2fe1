/* Writes binary glTF: the first sample's mesh, and a clip of its bones through all samples. */
#include "glb/meshes.h"
#include "write/write.h"

#include <stdlib.h>

#define WORTH_TELLING_METRES 1e-3f
/* Of a number's size. Below this a bone's keys differ by rounding alone. */
#define STILL 2e-6f

typedef struct recording {
    const mane_value *rig;
    bone_key *keys; /* by sample, and then by bone */
    float worst_miss;
    double worst_frame;
} recording;

typedef struct property {
    const char *name;
    size_t offset;
    int width;
} property;

static const property PROPERTIES[] = {{"translation", offsetof(bone_key, translation), 3},
                                      {"rotation", offsetof(bone_key, rotation), 4},
                                      {"scale", offsetof(bone_key, scale), 3}};

static const float *numbers_of(const bone_key *key, const property *wanted) {
    return (const float *)key + wanted->offset / sizeof(float);
}

static bool begin_recording(target *file, const mane_value *geometry) {
    mane_call *call = file->out.call;
    if (!value_is(call, geometry, MANE_MESH)) {
        return mane_fail(call, ".glb holds meshes, and these are %s; turn hair into `cards` first",
                         mane_type_of(call, geometry));
    }
    const mane_value *rig = make_rig(call, geometry);
    recording *self = file->state = rig ? lasting_zeroed(call, 1, sizeof *self) : NULL;
    if (!self) {
        return false;
    }
    mane_retain(call, self->rig = rig);
    self->keys =
        lasting_zeroed(call, file->frame_count * view_rig(call, rig).bone_count, sizeof(bone_key));
    return self->keys != NULL;
}

static bool record_sample(target *file, const mane_value *geometry) {
    mane_call *call = file->out.call;
    if (file->sample == 0 && !begin_recording(file, geometry)) {
        return false;
    }
    recording *self = file->state;
    rig_view rig = view_rig(call, self->rig);
    if (!points_correspond(call, rig.first, geometry)) {
        return mane_fail(call,
                         "%s holds one mesh, but this one gains or loses points; put #### in "
                         "`path` for a file each frame, or write .abc or .usda",
                         file->out.path);
    }
    bone_key *keys = self->keys + file->sample * rig.bone_count;
    float miss;
    if (!key_bones(call, &rig, geometry, keys, &miss)) {
        return false;
    }
    /* Not every player takes the shorter arc by itself. */
    for (bone_key *key = keys; file->sample > 0 && key < keys + rig.bone_count; key++) {
        quat q = key->rotation;
        bool flips = quat_dot(q, (key - rig.bone_count)->rotation) < 0;
        key->rotation = flips ? (quat){-q.x, -q.y, -q.z, -q.w} : q;
    }
    if (miss > self->worst_miss) {
        self->worst_miss = miss;
        self->worst_frame = file->frames[file->sample];
    }
    return true;
}

/* Bones are the first nodes, and stand as in the first sample. Returns the object's. */
static cJSON *add_bone_nodes(glb *out, const rig_view *rig, const bone_key *keys,
                             const char *name) {
    cJSON **nodes = mane_scratch(out->call, rig->bone_count, sizeof(cJSON *));
    for (size_t b = 0; nodes && b < rig->bone_count; b++) {
        nodes[b] = glb_append(out->root, "nodes", NULL);
        glb_add_name(out, nodes[b],
                     b ? bone_name(out->call, rig, b) : scratch_format(out->call, "%s_root", name));
        for (const property *each = PROPERTIES; each < PROPERTIES + MANE_COUNT(PROPERTIES);
             each++) {
            cJSON_AddItemToObject(nodes[b], each->name,
                                  cJSON_CreateFloatArray(numbers_of(&keys[b], each), each->width));
        }
        if (b > 0) {
            cJSON_AddItemToArray(glb_array(nodes[rig->bones[b].parent], "children"),
                                 cJSON_CreateNumber((double)b));
        }
    }
    return nodes ? nodes[0] : NULL;
}

static bool add_skin(glb *out, const rig_view *rig) {
    size_t count = rig->bone_count - 1;
    for (size_t i = 0; i < array_count(out->call, rig->bind, MANE_POINT, "P"); i++) {
        count = rig->influences[i].bones[0] == 0 ? rig->bone_count : count;
    }
    float(*inverses)[16] = mane_scratch(out->call, count, sizeof *inverses);
    cJSON *skin = glb_append(out->root, "skins", NULL);
    for (size_t joint = 0; inverses && joint < count; joint++) {
        size_t b = (joint + 1) % rig->bone_count;
        memcpy(inverses[joint], rig->inverse_binds + 16 * b, sizeof *inverses);
        cJSON_AddItemToArray(glb_array(skin, "joints"), cJSON_CreateNumber((double)b));
    }
    cJSON_AddNumberToObject(skin, "inverseBindMatrices",
                            glb_add_accessor(out, inverses, count, GLB_F32, 16, GLB_DATA));
    return inverses != NULL;
}

/* One property of one bone through all samples; NULL if it stands still, and after a failure. */
static const float *gather_track(const target *file, const bone_key *keys, size_t stride,
                                 const property *wanted) {
    size_t width = (size_t)wanted->width;
    float *track = mane_scratch(file->out.call, file->sample * width, sizeof *track);
    bool moves = false;
    for (size_t i = 0; track && i < file->sample * width; i++) {
        track[i] = numbers_of(&keys[i / width * stride], wanted)[i % width];
        moves |= fabsf(track[i] - track[i % width]) > STILL * max_float(fabsf(track[i]), 1);
    }
    return moves ? track : NULL;
}

static int add_times(glb *out, const target *file) {
    float *times = mane_scratch(out->call, file->sample, sizeof *times);
    for (size_t i = 0; times && i < file->sample; i++) {
        times[i] = (float)((file->frames[i] - file->frames[0]) / out->call->scene->fps);
    }
    return times ? glb_add_bounded(out, times, file->sample, 1, GLB_DATA) : 0;
}

/* Returns whether anything moves. */
static bool add_clip(glb *out, const target *file, size_t bone_count, const char *name) {
    const recording *self = file->state;
    cJSON *clip = NULL;
    int times = 0;
    for (size_t i = 0; i < bone_count * MANE_COUNT(PROPERTIES); i++) {
        size_t b = i / MANE_COUNT(PROPERTIES);
        const property *each = &PROPERTIES[i % MANE_COUNT(PROPERTIES)];
        const float *track = gather_track(file, self->keys + b, bone_count, each);
        if (!track) {
            continue;
        }
        if (!clip) {
            glb_add_name(out, clip = glb_append(out->root, "animations", NULL), name);
            times = add_times(out, file);
        }
        int index;
        cJSON *sampler = glb_append(clip, "samplers", &index);
        cJSON_AddNumberToObject(sampler, "input", times);
        cJSON_AddNumberToObject(
            sampler, "output",
            glb_add_accessor(out, track, file->sample, GLB_F32, each->width, GLB_DATA));
        cJSON *channel = glb_append(clip, "channels", NULL);
        cJSON_AddNumberToObject(channel, "sampler", index);
        cJSON *aim = cJSON_AddObjectToObject(channel, "target");
        cJSON_AddNumberToObject(aim, "node", (double)b);
        cJSON_AddStringToObject(aim, "path", each->name);
    }
    return clip != NULL;
}

static void report_miss(const target *file, bool can_move) {
    const recording *self = file->state;
    if (self->worst_miss > WORTH_TELLING_METRES) {
        mane_report(file->out.call, can_move ? MANE_NOTE : MANE_WARNING,
                    "%s moves only by joints or as a whole, which leaves points up to %.1f cm from "
                    "their places at frame %g; %s",
                    file->out.path, 100 * self->worst_miss, self->worst_frame,
                    can_move ? ".abc and .usda hold all motion"
                             : "read the character with `joints`, or write .abc or .usda");
    }
}

/* A skinned mesh ignores its parents, so glTF wants it at the top of the scene. */
static bool fill_file(glb *out, const target *file) {
    const recording *self = file->state;
    rig_view rig = view_rig(out->call, self->rig);
    const char *name = object_name(file, rig.first);
    cJSON_AddNumberToObject(out->root, "scene", 0);
    cJSON *scene = glb_append(out->root, "scenes", NULL);
    cJSON_AddItemToArray(glb_array(scene, "nodes"), cJSON_CreateNumber(0));
    cJSON *object = add_bone_nodes(out, &rig, self->keys, name);
    bool skinned = rig.bone_count > 1;
    if (!add_meshes(out, &rig, name, skinned ? scene : object, skinned ? "nodes" : "children") ||
        (skinned && !add_skin(out, &rig))) {
        return false;
    }
    report_miss(file, add_clip(out, file, rig.bone_count, name) || skinned);
    return true;
}

static bool finish_glb(target *file) {
    glb out = glb_begin(file->out.call);
    bool ok = fill_file(&out, file) && glb_put(&out, &file->out);
    cJSON_Delete(out.root);
    return ok;
}

static void release_glb(target *file) {
    recording *self = file->state;
    mane_release(file->out.call, self->rig);
    free(self->keys);
    free(self);
}

const writer glb_writer = {.extensions = ".glb",
                           .write_sample = record_sample,
                           .finish = finish_glb,
                           .release = release_glb};
