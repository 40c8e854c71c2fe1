/* Poses a rig: samples its clip, then applies morph targets, skins and node transforms. */
#include "gltf/rig.h"
#include "gltf/skeleton.h"
#include "read/objects.h"
#include "read/rotation.h"
#include "values/topology.h"

enum { GRAIN = 4096 };

typedef struct pose {
    mane_call *call;
    const rig_channel *channels;
    size_t channel_count;
    const double *times;
    const float *values;
    double seconds;
    matrix *world; /* for each node */
    bool bind_pose;
    const mane_array *nodes;
} pose;

/* Fills the channel's `width` numbers. */
static void sample_channel(const pose *at, const rig_channel *channel, float *out) {
    const double *times = at->times + channel->first_time;
    key_span span = find_span(times, (size_t)channel->key_count, at->seconds);
    size_t width = (size_t)channel->width;
    bool cubic = channel->interpolation == RIG_CUBIC;
    size_t key_size = cubic ? 3 * width : width;
    const float *a = at->values + channel->first_value + span.index * key_size + cubic * width;
    if (span.blend == 0 || channel->interpolation == RIG_STEP) {
        memcpy(out, a, width * sizeof *out);
        return;
    }
    const float *b = a + key_size;
    double t = span.blend;
    if (!cubic && channel->property == RIG_ROTATION) {
        quat turn = quat_slerp((quat){a[0], a[1], a[2], a[3]}, (quat){b[0], b[1], b[2], b[3]}, t);
        memcpy(out, &turn, sizeof turn);
        return;
    }
    double duration = times[span.index + 1] - times[span.index];
    double eased = cubic ? t * t * (3 - 2 * t) : t;
    for (size_t i = 0; i < width; i++) {
        double tangents = cubic ? (1 - t) * a[width + i] - t * (b - width)[i] : 0;
        out[i] = (float)(a[i] + eased * ((double)b[i] - a[i]) + duration * t * (1 - t) * tangents);
    }
}

static bool pose_nodes(pose *at, const mane_array *table) {
    list copy = {0};
    at->world = mane_scratch(at->call, table->count, sizeof(matrix));
    if (!at->world || !list_append(at->call, &copy, table->data, table->count, sizeof(rig_node))) {
        return false;
    }
    rig_node *nodes = copy.items;
    for (const rig_channel *channel = at->channels; channel < at->channels + at->channel_count;
         channel++) {
        if (channel->property != RIG_WEIGHTS) {
            rig_node *node = &nodes[channel->node];
            void *const parts[] = {&node->translation, &node->rotation, &node->scale};
            float numbers[4];
            sample_channel(at, channel, numbers);
            memcpy(parts[channel->property], numbers, channel->width * sizeof(float));
            node->has_matrix = false;
        }
    }
    for (size_t i = 0; i < table->count; i++) {
        const rig_node *node = &nodes[i];
        matrix local = node->has_matrix
                           ? matrix_of_floats(node->matrix)
                           : matrix_from_parts(node->translation, node->rotation, node->scale);
        at->world[i] = node->parent < 0 ? local : matrix_mul(&at->world[node->parent], &local);
    }
    return true;
}

typedef struct morph {
    const vec3 *offsets;
    float weight;
} morph;

typedef struct influences {
    const int32_t *joints;
    const float *weights;
} influences;

typedef struct deforming {
    const vec3 *from;
    vec3 *to;
    list morphs;
    list influence_sets;
    matrix *joints;     /* from the mesh's space to the file's */
    const matrix *root; /* the topmost of them, which carries points without weights */
    const matrix *root_node;
} deforming;

/* Exporters round and drop weights, so they are divided by their sum. */
static vec3 skin_point(const deforming *job, size_t index, vec3 point) {
    const influences *sets = job->influence_sets.items;
    double sum[3] = {0, 0, 0};
    double total = 0;
    for (size_t slot = 0; slot < 4 * job->influence_sets.count; slot++) {
        double weight = sets[slot / 4].weights[4 * index + slot % 4];
        if (weight > 0) {
            matrix *joint = &job->joints[sets[slot / 4].joints[4 * index + slot % 4]];
            vec3 moved = matrix_point(joint, point);
            sum[0] += weight * moved.x;
            sum[1] += weight * moved.y;
            sum[2] += weight * moved.z;
            total += weight;
        }
    }
    return total > 0
               ? (vec3){(float)(sum[0] / total), (float)(sum[1] / total), (float)(sum[2] / total)}
               : matrix_point(job->root, point);
}

static void deform_points(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const deforming *job = user;
    const morph *morphs = job->morphs.items;
    for (size_t i = begin; i < end; i++) {
        vec3 point = job->from[i];
        for (size_t m = 0; m < job->morphs.count; m++) {
            point = vec3_add_scaled(point, morphs[m].offsets[i], morphs[m].weight);
        }
        job->to[i] = job->root ? skin_point(job, i, point) : point;
    }
}

static bool find_morphs(const pose *at, const mane_value *part, int32_t node, deforming *job) {
    const mane_array *defaults = mane_get(at->call, part, MANE_WHOLE, "target_weights");
    const float *weights = defaults->data;
    size_t count = at->bind_pose ? 0 : defaults->count;
    for (const rig_channel *channel = at->channels; channel < at->channels + at->channel_count;
         channel++) {
        if (channel->node == node && channel->property == RIG_WEIGHTS) {
            float *sampled = mane_scratch(at->call, count = (size_t)channel->width, sizeof(float));
            if (!sampled) {
                return false;
            }
            sample_channel(at, channel, sampled);
            weights = sampled;
        }
    }
    const mane_value *deformers = mane_referred(at->call, part, "deformers");
    for (size_t i = 0; i < count; i++) {
        morph target = {array_data(at->call, deformers, MANE_POINT, number_name("target", i).name),
                        weights[i]};
        if (target.offsets && target.weight != 0 &&
            !list_append(at->call, &job->morphs, &target, 1, sizeof target)) {
            return false;
        }
    }
    return true;
}

/* In the bind pose the whole mesh follows the root joint, which places it as the clips do. */
static bool find_skin(const pose *at, const mane_value *part, deforming *job) {
    size_t count = array_count(at->call, part, MANE_WHOLE, "joints");
    const int32_t *nodes = array_data(at->call, part, MANE_WHOLE, "joints");
    const float *inverses = array_data(at->call, part, MANE_WHOLE, "inverse_binds");
    const mane_value *deformers = mane_referred(at->call, part, "deformers");
    if (count == 0 || !mane_get(at->call, deformers, MANE_POINT, "joints0")) {
        return true;
    }
    if (!(job->joints = mane_scratch(at->call, count, sizeof(matrix)))) {
        return false;
    }
    size_t root = 0;
    for (size_t i = 0; i < count; i++) {
        matrix inverse = inverses ? matrix_of_floats(inverses + 16 * i) : MATRIX_IDENTITY;
        job->joints[i] = matrix_mul(&at->world[nodes[i]], &inverse);
        root = nodes[i] < nodes[root] ? i : root;
    }
    job->root = &job->joints[root];
    job->root_node = &at->world[nodes[root]];
    for (size_t i = 0; !at->bind_pose; i++) {
        influences set = {
            array_data(at->call, deformers, MANE_POINT, number_name("joints", i).name),
            array_data(at->call, deformers, MANE_POINT, number_name("weights", i).name)};
        if (!set.joints || !list_append(at->call, &job->influence_sets, &set, 1, sizeof set)) {
            return !set.joints;
        }
    }
    return true;
}

/* As glTF has it, the mesh's node decides the winding, even under a skin: Blender bakes a mirrored
 * armature into the points and leaves the faces as they were. A mirror may also lie over the
 * skeleton alone. */
static bool skin_is_mirrored(const deforming *job, const matrix *own_node) {
    return matrix_determinant(own_node) < 0 ||
           (matrix_determinant(job->root) < 0 && matrix_determinant(job->root_node) < 0);
}

static bool add_skeleton(const pose *at, const mane_value *part, mane_value *mesh) {
    if (!mane_get(at->call, part, MANE_WHOLE, "joint_names")) {
        return true;
    }
    pose still = *at;
    still.channel_count = 0;
    int32_t *parents = mane_scratch(at->call, at->nodes->count, sizeof *parents);
    for (size_t i = 0; parents && i < at->nodes->count; i++) {
        parents[i] = ((const rig_node *)at->nodes->data)[i].parent;
    }
    return parents && pose_nodes(&still, at->nodes) &&
           gltf_add_skeleton(at->call, part,
                             &(posed_nodes){parents, at->bind_pose ? NULL : at->world, still.world},
                             mesh);
}

static bool pose_part(source *file, const pose *at, const mane_value *part) {
    mane_call *call = file->call;
    const mane_value *shape = mane_referred(call, part, "shape");
    int32_t node = *(const int32_t *)array_data(call, part, MANE_WHOLE, "node");
    deforming job = {.from = array_data(call, shape, MANE_POINT, "P")};
    if (!find_morphs(at, part, node, &job) || !find_skin(at, part, &job)) {
        return false;
    }
    if (!job.root && job.morphs.count == 0) {
        return gltf_add_instances(file, part, shape, &at->world[node]);
    }
    bool mirrored = job.root && skin_is_mirrored(&job, &at->world[node]);
    mane_value *deformed = mirrored ? reverse_runs(call, shape, false) : mane_copy(call, shape);
    size_t count = array_count(call, shape, MANE_POINT, "P");
    job.to = add_vec3s(call, deformed, MANE_POINT, "P", count);
    /* glTF ignores a skinned mesh's own node transform: its joints place it. */
    return job.to && mane_parallel_for(call, count, GRAIN, deform_points, &job) &&
           (job.root ? add_skeleton(at, part, deformed) && add_object(file, deformed, NULL)
                     : gltf_add_instances(file, part, deformed, &at->world[node]));
}

bool gltf_pose(source *file, const mane_value *rig, double frame) {
    mane_call *call = file->call;
    pose at = {.call = call,
               .channels = array_data(call, rig, MANE_WHOLE, "channels"),
               .channel_count = array_count(call, rig, MANE_WHOLE, "channels"),
               .times = array_data(call, rig, MANE_WHOLE, "times"),
               .values = array_data(call, rig, MANE_WHOLE, "values"),
               .bind_pose = mane_get(call, rig, MANE_WHOLE, "bind_pose") != NULL,
               .nodes = mane_get(call, rig, MANE_WHOLE, "nodes")};
    /* Rounded as the keys' times are, so that a frame meets the key that was set on it. */
    at.seconds = (float)(frame / call->scene->fps);
    file->cm_per_unit = 100;
    file->up = MANE_AXIS_Y;
    bool ok = pose_nodes(&at, at.nodes);
    const mane_value *part;
    for (size_t i = 0; ok && (part = mane_referred(call, rig, number_name("part", i).name)); i++) {
        ok = pose_part(file, &at, part);
    }
    return ok;
}
