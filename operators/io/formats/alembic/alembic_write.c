/* Writes geometry as one Alembic shape under one transform.
 *
 * Each array goes from the engine's memory straight to the file. One that equals the sample before
 * it is referred to again, so what stands still is stored once. Only those references are kept. */
#include "alembic/builder.h"
#include "alembic/unreal.h"
#include "values/topology.h"
#include "write/difference.h"
#include "write/write.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct track {
    struct track *next;
    char key[272]; /* the name, after a + for an arbitrary parameter or a space */
    char metadata[192];
    property_header header;
    stored_sample last;
    size_t filled;
    uint64_t samples[]; /* one for each of the file's */
} track;

typedef struct alembic_file {
    abc_builder builder;
    const char *schema;
    char name[256];
    track *tracks;
} alembic_file;

typedef struct sampling {
    mane_call *call;
    target *file;
    alembic_file *abc;
} sampling;

static const struct {
    abc_pod pod;
    const char *name;
} pods[] = {[MANE_F32] = {POD_F32, "float32_t"},
            [MANE_I32] = {POD_I32, "int32_t"},
            [MANE_F64] = {POD_F64, "float64_t"},
            [MANE_I64] = {POD_I64, "int64_t"},
            [MANE_U8] = {POD_U8, "uint8_t"}};

/* ---- Tracks ---------------------------------------------------------------------------------- */

static track *find_track(const sampling *job, const char *key, const property_header *header) {
    track **link = &job->abc->tracks;
    while (*link && strcmp((*link)->key, key) != 0) {
        link = &(*link)->next;
    }
    if (!*link &&
        (*link = lasting_zeroed(job->call, 1, sizeof(track) + 8 * job->file->frame_count))) {
        track *added = *link;
        snprintf(added->key, sizeof added->key, "%s", key);
        snprintf(added->metadata, sizeof added->metadata, "%s", header->metadata);
        added->header = *header;
        added->header.name = added->key + 1;
        added->header.metadata = added->metadata;
    }
    if (*link && ((*link)->header.pod != header->pod || (*link)->header.extent != header->extent ||
                  strcmp((*link)->metadata, header->metadata) != 0)) {
        mane_fail(job->call,
                  "`%s` changes its type from frame to frame; leave it out with "
                  "`attributes`",
                  header->name);
        return NULL;
    }
    return *link;
}

/* The samples that an attribute missed are empty. */
static void pad_track(track *each, size_t count) {
    while (each->filled < count) {
        each->samples[each->filled++] = OGAWA_BLOCK;
    }
}

static bool put_source(const sampling *job, char place, const property_header *header,
                       sample_source source) {
    track *found =
        find_track(job, scratch_format(job->call, "%c%.255s", place, header->name), header);
    if (found) {
        pad_track(found, job->file->sample);
        found->samples[job->file->sample] = store_sample(&job->abc->builder, &source, &found->last);
        found->filled = job->file->sample + 1;
    }
    return found != NULL;
}

static bool put_array(const sampling *job, char place, const property_header *header,
                      const mane_array *array) {
    return !array || put_source(job, place, header,
                                (sample_source){.size = array_bytes(array), .bytes = array->data});
}

/* Whether this sample already has an arbitrary parameter of that name. */
static bool is_taken(const sampling *job, const char *name) {
    const track *each = job->abc->tracks;
    while (each && !(*each->key == '+' && strcmp(each->key + 1, name) == 0)) {
        each = each->next;
    }
    return each && each->filled > job->file->sample;
}

static bool put_plain(const sampling *job, const char *name, const char *metadata, abc_pod pod,
                      const mane_array *array) {
    property_header header = {name, metadata, ABC_ARRAY, pod, array ? array->components : 0};
    return put_array(job, ' ', &header, array);
}

/* `place` is a + for an arbitrary parameter, and a space for one that the schema knows. */
static bool put_parameter(const sampling *job, char place, const char *name, const char *scope,
                          const mane_array *array) {
    if (!array) {
        return true;
    }
    uint32_t extent = array->components <= 4 ? array->components : 1;
    const char *meaning = "";
    if (array->scalar == MANE_F32 && extent >= 3 && strstr(name, "color")) {
        meaning = extent == 3 ? "interpretation=rgb;" : "interpretation=rgba;";
    } else if (extent == 2 || extent == 3) {
        meaning = "interpretation=vector;";
    }
    const char *metadata = scratch_format(
        job->call, "arrayExtent=%u;geoScope=%s;%sisGeomParam=true;podExtent=%u;podName=%s",
        array->components / extent, scope, meaning, extent, pods[array->scalar].name);
    property_header header = {name, metadata, ABC_ARRAY, pods[array->scalar].pod, extent};
    return put_array(job, place, &header, array);
}

/* ---- Geometry -------------------------------------------------------------------------------- */

static void escape_name(char *to, size_t size, const char *name) {
    snprintf(to, size, "%s", name);
    for (; *to; to++) {
        *to = (char)(*to == '/' ? '_' : *to);
    }
}

static const char *scope_of(const char *domain, bool is_roots) {
    return strcmp(domain, MANE_POINT) == 0    ? (is_roots ? "var" : "vtx")
           : strcmp(domain, MANE_CORNER) == 0 ? "fvr"
           : strcmp(domain, MANE_FACE) == 0 || strcmp(domain, MANE_CURVE) == 0 ? "uni"
                                                                               : NULL;
}

static bool put_attribute(const sampling *job, const mane_value *geometry,
                          const mane_attribute *attribute) {
    const char *name = attribute->name;
    const mane_array *array = attribute->array;
    const char *scope = scope_of(attribute->domain, value_is(job->call, geometry, MANE_ROOTS));
    const known_attribute *known = find_known_attribute(attribute->domain, name);
    if (known && known->scalar == array->scalar && known->components == array->components) {
        if (strcmp(name, "velocity") == 0) {
            return put_plain(job, ".velocities", "interpretation=vector", POD_F32, array);
        }
        if (strcmp(name, "P") == 0) {
            return true;
        }
        if (job->file->unreal && (strcmp(name, "id") == 0 || strcmp(name, "root_uv") == 0)) {
            return put_parameter(job, '+', scratch_format(job->call, "groom_%s", name), scope,
                                 array);
        }
        if (strstr(name, "uv") ||
            (strcmp(name, "width") == 0 && value_is(job->call, geometry, MANE_CURVES))) {
            return put_parameter(job, ' ', strstr(name, "uv") ? "uv" : name, scope, array);
        }
    }
    char escaped[200];
    escape_name(escaped, sizeof escaped,
                job->file->unreal && strcmp(name, "color") == 0 ? "groom_color" : name);
    name = escaped;
    while (is_taken(job, name)) {
        name = scratch_format(job->call, "%s_%s", name, attribute->domain);
    }
    return !scope || put_parameter(job, '+', name, scope, array);
}

static bool put_difference(const sampling *job, const mane_value *geometry) {
    difference motion = difference_of(job->call, geometry);
    property_header header = {".velocities", "interpretation=vector", ABC_ARRAY, POD_F32, 3};
    return !motion.from ||
           put_source(job, ' ', &header,
                      (sample_source){array_bytes(motion.from), NULL, fill_difference, &motion});
}

static bool put_bounds(const sampling *job, const mane_value *geometry, mane_value *derived) {
    vec3 box[2];
    double *corners = mane_add(job->call, derived, MANE_WHOLE, "bounds", MANE_F64, 6, 1);
    if (!corners || !find_bounds(job->call, geometry, box)) {
        return false;
    }
    for (int i = 0; i < 6; i++) {
        corners[i] = vec3_axis(box[i / 3], i % 3);
    }
    property_header header = {".selfBnds", "interpretation=box", ABC_SCALAR, POD_F64, 6};
    return put_array(job, ' ', &header, mane_get(job->call, derived, MANE_WHOLE, "bounds"));
}

static bool put_point_ids(const sampling *job, const mane_value *roots, mane_value *derived) {
    const mane_array *ids = mane_get(job->call, roots, MANE_POINT, "id");
    size_t count = array_count(job->call, roots, MANE_POINT, "P");
    int64_t *wide = mane_add(job->call, derived, MANE_WHOLE, "ids", MANE_I64, 1, count);
    for (size_t i = 0; wide && i < count; i++) {
        wide[i] = ids ? (uint32_t)((const int32_t *)ids->data)[i] : (int64_t)i;
    }
    return wide && put_plain(job, ".pointIds", "geoScope=var", POD_U64,
                             mane_get(job->call, derived, MANE_WHOLE, "ids"));
}

static bool put_topology(const sampling *job, const mane_value *geometry, mane_value *derived) {
    mane_call *call = job->call;
    if (value_is(call, geometry, MANE_ROOTS)) {
        return put_point_ids(job, geometry, derived);
    }
    if (!add_counts(call, derived, "counts", geometry)) {
        return false;
    }
    const mane_array *counts = mane_get(call, derived, MANE_WHOLE, "counts");
    if (value_is(call, geometry, MANE_MESH)) {
        return put_plain(job, ".faceIndices", "", POD_I32,
                         mane_get(call, geometry, MANE_WHOLE, "vertices")) &&
               put_plain(job, ".faceCounts", "", POD_I32, counts);
    }
    /* The type, the wrap, the basis and its step. */
    static const uint8_t forms[][4] = {[BASIS_LINEAR] = {1, 0, 0, 0},
                                       [BASIS_CATMULL_ROM] = {0, 0, 3, 1},
                                       [BASIS_BSPLINE] = {0, 0, 2, 1}};
    property_header form = {"curveBasisAndType", "", ABC_SCALAR, POD_U8, 4};
    return put_plain(job, "nVertices", "", POD_I32, counts) &&
           add_copy(call, derived, MANE_WHOLE, "form", MANE_U8, 4, forms[job->file->basis], 1) &&
           put_array(job, ' ', &form, mane_get(call, derived, MANE_WHOLE, "form"));
}

static bool begin_file(target *file, const mane_value *geometry) {
    mane_call *call = file->out.call;
    alembic_file *abc = file->state = lasting_zeroed(call, 1, sizeof *abc);
    if (abc) {
        abc->schema = value_is(call, geometry, MANE_MESH)     ? "AbcGeom_PolyMesh_v1"
                      : value_is(call, geometry, MANE_CURVES) ? "AbcGeom_Curve_v2"
                                                              : "AbcGeom_Points_v1";
        escape_name(abc->name, sizeof abc->name, object_name(file, geometry));
        begin_archive(&abc->builder, &file->out);
    }
    return abc != NULL;
}

static bool write_alembic(target *file, const mane_value *geometry) {
    mane_call *call = file->out.call;
    if (file->unreal) {
        geometry = as_unreal_groom(call, geometry);
    } else if (value_is(call, geometry, MANE_MESH)) {
        geometry = reverse_runs(call, geometry, false); /* Alembic's faces run clockwise */
    }
    if (!geometry || (!file->state && !begin_file(file, geometry))) {
        return false;
    }
    sampling job = {call, file, file->state};
    mane_value *derived = mane_create(call, MANE_RECORD);
    const char *meaning = value_is(call, geometry, MANE_ROOTS)
                              ? "geoScope=var;interpretation=point"
                              : "geoScope=vtx;interpretation=point";
    bool ok = put_bounds(&job, geometry, derived) &&
              put_plain(&job, "P", meaning, POD_F32, mane_get(call, geometry, MANE_POINT, "P")) &&
              put_topology(&job, geometry, derived) && put_difference(&job, geometry);
    const mane_attribute *attribute;
    for (size_t a = 0; ok && (attribute = mane_attribute_at(call, geometry, a)); a++) {
        ok = put_attribute(&job, geometry, attribute);
    }
    return ok;
}

/* ---- The tree -------------------------------------------------------------------------------- */

static void add_groom_version(abc_builder *builder, abc_members *to) {
    add_constant(builder, to, "groom_version_major", POD_I16, 1, &(int16_t){1}, 2);
    add_constant(builder, to, "groom_version_minor", POD_I16, 1, &(int16_t){5}, 2);
    add_constant(builder, to, "groom_tool", POD_STRING, 1, "Mane", sizeof "Mane");
}

static void add_shape(target *file, alembic_file *abc, abc_members *siblings) {
    mane_call *call = file->out.call;
    abc_members schema = {0};
    abc_members arbitrary = {0};
    abc_members properties = {0};
    for (track *each = abc->tracks; each; each = each->next) {
        pad_track(each, file->sample);
        add_property(&abc->builder, *each->key == '+' ? &arbitrary : &schema, &each->header,
                     each->samples, file->sample, true);
    }
    if (arbitrary.groups.count > 0) {
        add_compound(&abc->builder, &schema, ".arbGeomParams", "", &arbitrary);
    }
    const char *metadata =
        scratch_format(call, "schema=%s;schemaBaseType=AbcGeom_GeomBase_v1", abc->schema);
    add_compound(&abc->builder, &properties, ".geom", metadata, &schema);
    add_child(&abc->builder, siblings, scratch_format(call, "%sShape", abc->name),
              scratch_format(call, "%s;schemaObjTitle=%s:.geom", metadata, abc->schema),
              &properties, &(abc_members){0});
}

static bool finish_alembic(target *file) {
    alembic_file *abc = file->state;
    abc_builder *builder = &abc->builder;
    abc_members shapes = {0};
    abc_members xform = {0};
    abc_members properties = {0};
    abc_members groom = {0};
    abc_members transforms = {0};
    add_shape(file, abc, &shapes);
    add_constant(builder, &xform, ".inherits", POD_BOOL, 1, &(uint8_t){1}, 1);
    if (file->unreal) {
        add_groom_version(builder, &groom);
        add_compound(builder, &xform, ".userProperties", "", &groom);
    }
    add_compound(builder, &properties, ".xform", "schema=AbcGeom_Xform_v3", &xform);
    add_child(builder, &transforms, abc->name,
              "schema=AbcGeom_Xform_v3;schemaObjTitle=AbcGeom_Xform_v3:.xform", &properties,
              &shapes);
    end_archive(builder, &groom, &transforms, file->frames, file->sample);
    return output_ok(&file->out);
}

static void release_alembic(target *file) {
    alembic_file *abc = file->state;
    while (abc->tracks) {
        track *first = abc->tracks;
        abc->tracks = first->next;
        free(first);
    }
    free(abc);
}

const writer alembic_writer = {.extensions = ".abc",
                               .holds_velocities = true,
                               .holds_splines = true,
                               .takes_differences = true,
                               .write_sample = write_alembic,
                               .finish = finish_alembic,
                               .release = release_alembic};
