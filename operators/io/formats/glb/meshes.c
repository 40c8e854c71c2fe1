/* Materials whose faces have several levels of detail go into a node for each level, which MSFT_lod
 * ties together. All others share one node, so a body stays whole at every level of its hair. */
#include "glb/meshes.h"

#include "glb/primitives.h"
#include "images/materials.h"
#include "values/buckets.h"
#include "values/named_sets.h"

/* Group 0 is the node without levels, and group 1 + n is level n. */
enum { LEVELS = 8, GROUPS = 1 + LEVELS };

/* How far depth darkens the light from the surroundings. */
#define OCCLUSION_STRENGTH 0.5

typedef struct written_material {
    bool has_levels, is_written;
    int index;
    primitive_needs needs;
} written_material;

typedef struct meshing {
    glb *file;
    surface faces;
    materials looks;
    written_material *written;
    buckets triangles; /* by group, and then by material */
} meshing;

static const mane_array *look_of(const meshing *job, const char *prefix, const char *name) {
    mane_call *call = job->file->call;
    return name ? mane_get(call, job->faces.mesh.value, MANE_WHOLE,
                           scratch_format(call, "%s%s", prefix, name))
                : NULL;
}

/* NULL when the material lacks that image. */
static cJSON *add_texture(const meshing *job, const char *prefix, const char *name, cJSON *owner,
                          const char *slot) {
    glb *file = job->file;
    const mane_array *bytes = look_of(job, prefix, name);
    if (!bytes) {
        return NULL;
    }
    image_kind kind = kind_of_image(bytes->data, array_bytes(bytes));
    if (kind != IMAGE_PNG && kind != IMAGE_JPEG) {
        mane_fail(file->call, "`%s%s` is neither a PNG nor a JPEG file", prefix, name);
        return NULL;
    }
    int index;
    cJSON *image = glb_append(file->root, "images", &index);
    glb_add_name(file, image,
                 scratch_format(file->call, "%s_%.*s", name, (int)strlen(prefix) - 1, prefix));
    cJSON_AddStringToObject(image, "mimeType", kind == IMAGE_PNG ? "image/png" : "image/jpeg");
    cJSON_AddNumberToObject(image, "bufferView",
                            glb_add_view(file, bytes->data, array_bytes(bytes), GLB_DATA));
    cJSON_AddNumberToObject(glb_append(file->root, "textures", NULL), "source", index);
    cJSON *use = cJSON_AddObjectToObject(owner, slot);
    cJSON_AddNumberToObject(use, "index", index);
    return use;
}

static void describe_sheet(cJSON *entry, double cutoff) {
    cJSON_AddTrueToObject(entry, "doubleSided");
    cJSON_AddStringToObject(entry, "alphaMode", cutoff > 0 ? "MASK" : "BLEND");
    if (cutoff > 0) {
        cJSON_AddNumberToObject(entry, "alphaCutoff", cutoff);
    }
}

/* Faces without a material get one too, since glTF's default is a metal. */
static void add_material(const meshing *job, const material *own, written_material *out) {
    cJSON *entry = glb_append(job->file->root, "materials", &out->index);
    glb_add_name(job->file, entry, own->name ? own->name : "default");
    const mane_array *cutoff = look_of(job, ALPHA_CUTOFF_PREFIX, own->name);
    cJSON *shading = cJSON_AddObjectToObject(entry, "pbrMetallicRoughness");
    for (int c = 0; c < 4; c++) {
        float factor = c < 3 ? clamp_float(vec3_axis(own->color, c), 0, 1) : 1;
        cJSON_AddItemToArray(glb_array(shading, "baseColorFactor"), cJSON_CreateNumber(factor));
    }
    cJSON_AddNumberToObject(shading, "metallicFactor", 0);
    cJSON_AddNumberToObject(shading, "roughnessFactor", cutoff ? 0.7 : 0.8);
    bool colored = add_texture(job, IMAGE_PREFIX, own->name, shading, "baseColorTexture");
    bool bumped = add_texture(job, NORMAL_IMAGE_PREFIX, own->name, entry, "normalTexture");
    cJSON *depth = add_texture(job, DEPTH_IMAGE_PREFIX, own->name, entry, "occlusionTexture");
    if (depth) {
        cJSON_AddNumberToObject(depth, "strength", OCCLUSION_STRENGTH);
    }
    if (cutoff && cutoff->count > 0) {
        describe_sheet(entry, array_number(cutoff, 0));
    }
    out->needs = (primitive_needs){.uvs = colored || bumped || depth, .tangents = bumped};
    out->is_written = true;
}

static bool sort_triangles(meshing *job) {
    mane_call *call = job->file->call;
    const triangulation *all = &job->faces.triangles;
    const mane_array *lod = mane_get(call, job->faces.mesh.value, MANE_FACE, "lod");
    int32_t *keys = scratch_zeroed(call, all->count, sizeof *keys);
    job->written = scratch_zeroed(call, job->looks.count, sizeof *job->written);
    if (!keys || !job->written) {
        return false;
    }
    for (size_t t = 0; lod && t < all->count; t++) {
        double level = array_number(lod, (size_t)all->faces[t] * lod->components);
        if (!(level >= 0 && level < LEVELS)) {
            return mane_fail(call, "face %d has the `lod` %g; levels of detail run from 0 to %d",
                             all->faces[t], level, LEVELS - 1);
        }
        keys[t] = (int32_t)level;
        job->written[job->looks.of_element[all->faces[t]]].has_levels |= keys[t] > 0;
    }
    for (size_t t = 0; t < all->count; t++) {
        int32_t look = job->looks.of_element[all->faces[t]];
        int32_t group = job->written[look].has_levels ? 1 + keys[t] : 0;
        keys[t] = group * (int32_t)job->looks.count + look;
    }
    return fill_buckets(call, keys, all->count, GROUPS * job->looks.count, &job->triangles);
}

static bool add_primitives(const meshing *job, const int32_t *offsets, cJSON *mesh) {
    for (size_t look = 0; look < job->looks.count; look++) {
        written_material *own = &job->written[look];
        if (offsets[look] == offsets[look + 1]) {
            continue;
        }
        if (!own->is_written) {
            add_material(job, &job->looks.all[look], own);
        }
        cJSON *primitive = glb_append(mesh, "primitives", NULL);
        cJSON_AddNumberToObject(primitive, "material", own->index);
        if (!fill_primitive(job->file, &job->faces, job->triangles.items + offsets[look],
                            (size_t)(offsets[look + 1] - offsets[look]), own->needs, primitive)) {
            return false;
        }
    }
    return true;
}

/* NULL for a group without triangles, and after a failure. */
static cJSON *add_group(const meshing *job, size_t group, const char *name, int *node_index) {
    glb *file = job->file;
    const int32_t *offsets = job->triangles.offsets + group * job->looks.count;
    if (offsets[0] == offsets[job->looks.count]) {
        return NULL;
    }
    name = group ? scratch_format(file->call, "%s_LOD%zu", name, group - 1) : name;
    int index;
    cJSON *mesh = glb_append(file->root, "meshes", &index);
    cJSON *node = glb_append(file->root, "nodes", node_index);
    glb_add_name(file, mesh, name);
    glb_add_name(file, node, name);
    cJSON_AddNumberToObject(node, "mesh", index);
    if (job->faces.influences) {
        cJSON_AddNumberToObject(node, "skin", 0);
    }
    return add_primitives(job, offsets, mesh) ? node : NULL;
}

static cJSON *add_level_list(const glb *file, cJSON *finest) {
    cJSON_AddItemToArray(glb_array(file->root, "extensionsUsed"), cJSON_CreateString("MSFT_lod"));
    cJSON *extensions = cJSON_AddObjectToObject(finest, "extensions");
    return glb_array(cJSON_AddObjectToObject(extensions, "MSFT_lod"), "ids");
}

bool add_meshes(glb *file, const rig_view *rig, const char *name, cJSON *holder,
                const char *listed_in) {
    meshing job = {.file = file};
    if (!prepare_surface(file->call, rig, &job.faces) ||
        !load_materials(file->call, rig->bind, rig->bind, MANE_FACE, &job.looks) ||
        !sort_triangles(&job)) {
        return false;
    }
    cJSON *finest = NULL;
    cJSON *coarser = NULL;
    for (size_t group = 0; group < GROUPS; group++) {
        int index;
        cJSON *node = add_group(&job, group, name, &index);
        if (node && finest) {
            coarser = coarser ? coarser : add_level_list(file, finest);
            cJSON_AddItemToArray(coarser, cJSON_CreateNumber(index));
        } else if (node) {
            cJSON_AddItemToArray(glb_array(holder, listed_in), cJSON_CreateNumber(index));
            finest = group > 0 ? node : NULL;
        }
    }
    return !mane_stopped(file->call);
}
