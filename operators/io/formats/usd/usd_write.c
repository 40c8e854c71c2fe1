/* Maps geometry to a USD prim, for text and binary layers alike.
 *
 * An attribute that never changes is written once, as a default. That is known only at the end, so
 * the first sample is held back: when an attribute does change, the samples that it missed are
 * filled in from there. Points, velocities and extent are sampled together or not at all, since
 * USD uses a velocity only beside points of the same time. A file for one frame has only samples,
 * since a default would win over all the frames once they are stitched into value clips. */
#include "usd/usd_write.h"

#include "usd/identifier.h"
#include "usd/service.h"
#include "usd/text_layer.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_TRACKS = 256, MOST_TOKENS = 3 };

typedef struct track {
    usd_attribute attribute;
    bool is_motion;
    bool sampled;
} track;

typedef struct usd_file {
    const usd_layer_writer *writer;
    void *layer;
    const mane_value *first; /* the arrays of the first sample, by their names in USD */
    size_t track_count;
    track tracks[MOST_TRACKS];
} usd_file;

/* ---- Attributes ------------------------------------------------------------------------------ */

typedef struct mapping {
    mane_call *call;
    usd_file *usd;
    mane_value *arrays;
} mapping;

static usd_attribute describe(const char *name, const char *type, const char *interpolation,
                              const mane_array *array) {
    static const char *const scalars[] = {[MANE_F32] = "float",
                                          [MANE_I32] = "int",
                                          [MANE_F64] = "double",
                                          [MANE_I64] = "int64",
                                          [MANE_U8] = "uchar"};
    bool tuple = array->components <= 4 && array->scalar != MANE_I64 && array->scalar != MANE_U8;
    usd_attribute attribute = {.interpolation = interpolation,
                               .scalar = array->scalar,
                               .width = tuple ? array->components : 1,
                               .element_size = tuple ? 1 : array->components};
    snprintf(attribute.name, sizeof attribute.name, "%s", name);
    snprintf(attribute.type, sizeof attribute.type, "%s%s", type ? type : scalars[array->scalar],
             type ? "" : (const char *const[]){"", "", "2", "3", "4"}[attribute.width]);
    return attribute;
}

static bool map_array(const mapping *job, const char *name, const char *type,
                      const char *interpolation, const mane_array *array) {
    if (!array) {
        return true;
    }
    usd_file *usd = job->usd;
    usd_attribute attribute = describe(name, type, interpolation, array);
    track *found = usd->tracks;
    while (found < usd->tracks + usd->track_count && strcmp(found->attribute.name, name) != 0) {
        found++;
    }
    if (found == usd->tracks + MOST_TRACKS) {
        return mane_fail(job->call,
                         "there are more than %d attributes; choose some with "
                         "`attributes`",
                         MOST_TRACKS);
    }
    if (found == usd->tracks + usd->track_count) {
        usd->tracks[usd->track_count++] = (track){.attribute = attribute};
        found->is_motion = !interpolation && array->scalar == MANE_F32;
    }
    if (strcmp(found->attribute.type, attribute.type) != 0 ||
        found->attribute.element_size != attribute.element_size ||
        found->attribute.interpolation != interpolation) {
        return mane_fail(job->call,
                         "`%s` changes its type from frame to frame; leave it out with "
                         "`attributes`",
                         name);
    }
    return mane_share(job->call, job->arrays, MANE_WHOLE, name, array);
}

static bool is_floats(const mane_attribute *attribute, const char *name, uint32_t components) {
    return strcmp(attribute->name, name) == 0 && attribute->array->scalar == MANE_F32 &&
           attribute->array->components == components;
}

static bool map_attribute(const mapping *job, const mane_attribute *attribute, bool is_mesh) {
    static const char *const interpolations[][2] = {{MANE_POINT, "vertex"},
                                                    {MANE_CURVE, "uniform"},
                                                    {MANE_FACE, "uniform"},
                                                    {MANE_CORNER, "faceVarying"}};
    const char *interpolation = NULL;
    for (size_t i = 0; i < MANE_COUNT(interpolations); i++) {
        if (strcmp(attribute->domain, interpolations[i][0]) == 0) {
            interpolation = interpolations[i][1];
        }
    }
    bool on_points = interpolation == interpolations[0][1];
    if (!interpolation ||
        (on_points && (is_floats(attribute, "P", 3) || is_floats(attribute, "velocity", 3)))) {
        return true;
    }
    if (on_points && !is_mesh && is_floats(attribute, "width", 1)) {
        return map_array(job, "widths", NULL, interpolation, attribute->array);
    }
    bool is_uv = is_floats(attribute, is_mesh ? "uv" : "root_uv", 2);
    bool is_color = is_floats(attribute, "color", 3);
    char identifier[USD_NAME_SIZE / 2];
    make_identifier(job->call, identifier, sizeof identifier,
                    is_uv      ? "st"
                    : is_color ? "displayColor"
                               : attribute->name);
    const char *name = scratch_format(job->call, "primvars:%s", identifier);
    for (int repeat = 2; mane_get(job->call, job->arrays, MANE_WHOLE, name); repeat++) {
        name = scratch_format(job->call, "primvars:%s_%d", identifier, repeat);
    }
    return map_array(job, name,
                     is_uv      ? "texCoord2f"
                     : is_color ? "color3f"
                                : NULL,
                     interpolation, attribute->array);
}

static bool map_geometry(const mapping *job, const mane_value *geometry) {
    mane_call *call = job->call;
    bool is_mesh = value_is(call, geometry, MANE_MESH);
    mane_value *derived = mane_create(call, MANE_RECORD);
    vec3 *extent = add_vec3s(call, derived, MANE_WHOLE, "extent", 2);
    bool ok =
        extent && find_bounds(call, geometry, extent) &&
        (value_is(call, geometry, MANE_ROOTS) || add_counts(call, derived, "counts", geometry)) &&
        map_array(job, "points", "point3f", NULL, mane_get(call, geometry, MANE_POINT, "P")) &&
        map_array(job, "velocities", "vector3f", NULL,
                  mane_get(call, geometry, MANE_POINT, "velocity")) &&
        map_array(job, "extent", NULL, NULL, mane_get(call, derived, MANE_WHOLE, "extent")) &&
        map_array(job, is_mesh ? "faceVertexCounts" : "curveVertexCounts", NULL, NULL,
                  mane_get(call, derived, MANE_WHOLE, "counts")) &&
        (!is_mesh || map_array(job, "faceVertexIndices", NULL, NULL,
                               mane_get(call, geometry, MANE_WHOLE, "vertices")));
    const mane_attribute *attribute;
    for (size_t a = 0; ok && (attribute = mane_attribute_at(call, geometry, a)); a++) {
        ok = map_attribute(job, attribute, is_mesh);
    }
    return ok;
}

/* ---- Samples --------------------------------------------------------------------------------- */

usd_prim describe_layer(const target *file, const char *name) {
    mane_call *call = file->out.call;
    size_t run_count = 1;
    double frame = mane_frame(call);
    const double *run = file->in_sequence ? &frame : mane_run_frames(call, &run_count);
    return (usd_prim){.name = name,
                      .start_frame = run[0],
                      .end_frame = run[run_count - 1],
                      .meters_per_unit = round(1e6 / call->scene->units_per_cm) / 1e8,
                      .up_axis = call->scene->up == MANE_AXIS_Z ? "Z" : "Y",
                      .path = file->out.path};
}

const char *usd_basis_name(int basis) {
    return basis == BASIS_LINEAR ? "linear" : basis == BASIS_BSPLINE ? "bspline" : "catmullRom";
}

static void choose_schema(const target *file, const mane_value *geometry, usd_prim *prim,
                          usd_token tokens[MOST_TOKENS]) {
    mane_call *call = file->out.call;
    prim->tokens = tokens;
    if (value_is(call, geometry, MANE_ROOTS)) {
        prim->type = "Points";
    } else if (value_is(call, geometry, MANE_MESH)) {
        prim->type = "Mesh";
        tokens[prim->token_count++] = (usd_token){"subdivisionScheme", "none"};
    } else {
        bool is_cubic = file->basis != BASIS_LINEAR;
        prim->type = "BasisCurves";
        tokens[prim->token_count++] = (usd_token){"type", is_cubic ? "cubic" : "linear"};
        tokens[prim->token_count++] = (usd_token){"wrap", "nonperiodic"};
        if (is_cubic) {
            tokens[prim->token_count++] = (usd_token){"basis", usd_basis_name(file->basis)};
        }
    }
}

static bool create_layer(target *file, const mane_value *geometry, const usd_layer_writer *kind,
                         void *destination) {
    mane_call *call = file->out.call;
    usd_file *usd = file->state = lasting_zeroed(call, 1, sizeof *usd);
    if (!usd) {
        return false;
    }
    char name[USD_NAME_SIZE];
    make_identifier(call, name, sizeof name, object_name(file, geometry));
    usd_prim prim = describe_layer(file, name);
    usd_token tokens[MOST_TOKENS];
    choose_schema(file, geometry, &prim, tokens);
    usd->writer = kind;
    usd->layer = kind->create(call, destination, &prim);
    return usd->layer != NULL;
}

static bool any_nonzero(const mane_array *velocities) {
    for (size_t i = 0; velocities && i < 3 * velocities->count; i++) {
        if (((const float *)velocities->data)[i] != 0) {
            return true;
        }
    }
    return false;
}

static bool has_changed(mane_call *call, const usd_file *usd, const mane_value *arrays,
                        const char *name) {
    const mane_array *now = mane_get(call, arrays, MANE_WHOLE, name);
    const mane_array *first = mane_get(call, usd->first, MANE_WHOLE, name);
    return now != first && !same_array(now, first);
}

static bool write_tracks(target *file, usd_file *usd, const mane_value *arrays) {
    mane_call *call = file->out.call;
    bool moves = usd->tracks[0].sampled || has_changed(call, usd, arrays, "points") ||
                 has_changed(call, usd, arrays, "extent") ||
                 any_nonzero(mane_get(call, arrays, MANE_WHOLE, "velocities"));
    for (size_t t = 0; t < usd->track_count; t++) {
        track *each = &usd->tracks[t];
        const char *name = each->attribute.name;
        size_t from = each->sampled ? file->sample : 0;
        each->sampled = each->sampled || file->in_sequence ||
                        (each->is_motion ? moves : has_changed(call, usd, arrays, name));
        for (size_t s = from; each->sampled && s <= file->sample; s++) {
            const mane_value *sample = s < file->sample ? usd->first : arrays;
            if (!usd->writer->set(call, usd->layer, t, &each->attribute, &file->frames[s],
                                  mane_get(call, sample, MANE_WHOLE, name))) {
                return false;
            }
        }
    }
    return usd->writer->flush(call, usd->layer);
}

static bool write_sample(target *file, const mane_value *geometry) {
    usd_file *usd = file->state;
    mapping job = {file->out.call, usd, mane_create(file->out.call, MANE_RECORD)};
    if (!job.arrays || !map_geometry(&job, geometry)) {
        return false;
    }
    if (!usd->first) {
        mane_retain(job.call, usd->first = job.arrays);
    }
    return write_tracks(file, usd, job.arrays);
}

static bool finish_usd(target *file) {
    mane_call *call = file->out.call;
    usd_file *usd = file->state;
    for (size_t t = 0; t < usd->track_count; t++) {
        const usd_attribute *attribute = &usd->tracks[t].attribute;
        bool at_rest = strcmp(attribute->name, "velocities") == 0;
        if (!usd->tracks[t].sampled && !at_rest &&
            !usd->writer->set(call, usd->layer, t, attribute, NULL,
                              mane_get(call, usd->first, MANE_WHOLE, attribute->name))) {
            return false;
        }
    }
    return usd->writer->finish(call, usd->layer);
}

static void release_usd(target *file) {
    usd_file *usd = file->state;
    if (usd->layer) {
        usd->writer->destroy(usd->layer);
    }
    mane_release(file->out.call, usd->first);
    free(usd);
}

static bool write_text(target *file, const mane_value *geometry) {
    return (file->state || create_layer(file, geometry, &usd_text_layer, &file->out)) &&
           write_sample(file, geometry);
}

const writer usda_writer = {.extensions = ".usda",
                            .holds_velocities = true,
                            .holds_splines = true,
                            .write_sample = write_text,
                            .finish = finish_usd,
                            .release = release_usd};

static bool check_module(mane_call *call) {
    return load_usd(call, mane_param_path_at(call, "path", call->scene->first_frame), false) !=
           NULL;
}

static bool write_binary(target *file, const mane_value *geometry) {
    const usd_functions *usd = load_usd(file->out.call, file->out.path, false);
    return usd &&
           (file->state ||
            create_layer(file, geometry, &usd->binary_layer, (void *)file->out.staged)) &&
           write_sample(file, geometry);
}

const writer binary_usd_writer = {.extensions = ".usd .usdc .usdz",
                                  .holds_velocities = true,
                                  .holds_splines = true,
                                  .check = check_module,
                                  .write_sample = write_binary,
                                  .finish = finish_usd,
                                  .release = release_usd};
