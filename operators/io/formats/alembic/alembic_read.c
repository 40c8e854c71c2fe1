/* Reads the meshes and curves of an Alembic archive. One walk over the tree serves both to survey
 * it and to read a frame. */
#include "alembic/xform.h"
#include "read/objects.h"
#include "read/read.h"
#include "read/timing.h"

#include <stdlib.h>

enum { MOST_DEPTH = 200 };

typedef struct walk {
    abc_archive archive;
    mane_call *call;
    double seconds;
    bool surveying;
    bool listing; /* a first pass, which only finds what is shown */
    bool animated;
    bool blends; /* the object being read keeps its topology between the two samples */
} walk;

/* ---- Properties ------------------------------------------------------------------------------ */

static size_t nearest(key_span span) {
    return span.index + (span.blend >= 0.5);
}

/* While surveying: notes when a property that matters changes. It may be NULL. */
static void note_motion(walk *job, const abc_property *property) {
    if (!job->surveying || !abc_changes(property) || property->sample_count < 2) {
        return;
    }
    source *file = job->archive.file;
    size_t cycle =
        property->sampling->count < property->sample_count ? property->sampling->count : 1;
    double times[] = {abc_time(property, 0), abc_time(property, cycle),
                      abc_time(property, property->sample_count - 1)};
    job->animated = true;
    cover_seconds(file, times[0], times[2]);
    if (!(file->keys.rate > 0)) {
        file->keys.rate = guess_rate(job->call->scene, times, MANE_COUNT(times));
    }
}

/* Floats are blended between samples; all else takes the nearer. */
static bool sample_now(walk *job, const abc_property *property, mane_array *array) {
    note_motion(job, property);
    if (job->surveying) {
        *array = (mane_array){.components = 1};
        return true;
    }
    key_span span = abc_span(&job->archive, property, job->seconds);
    mane_array other;
    if (!abc_sample(&job->archive, property, nearest(span), array)) {
        return false;
    }
    if (span.blend == 0 || !job->blends || array->scalar != MANE_F32) {
        return true;
    }
    if (!abc_sample(&job->archive, property, span.index + (span.blend < 0.5), &other)) {
        return false;
    }
    float share = (float)fmin(span.blend, 1 - span.blend);
    float *numbers = (float *)array->data;
    size_t count = other.count == array->count ? array->count : 0;
    if (array->components == 4 && strcmp(property->name, "root_frame") == 0) {
        for (size_t i = 0; i < count; i++) {
            ((quat *)numbers)[i] =
                quat_nlerp(((quat *)numbers)[i], ((const quat *)other.data)[i], share);
        }
        return true;
    }
    for (size_t i = 0; i < count * array->components; i++) {
        numbers[i] = lerp_float(numbers[i], ((const float *)other.data)[i], share);
    }
    return true;
}

static bool expand_indices(walk *job, const char *name, const mane_array *indices,
                           mane_array *array) {
    size_t size = mane_element_size(array);
    char *expanded = mane_scratch(job->call, indices->count, size);
    for (size_t i = 0; expanded && i < indices->count; i++) {
        double index = array_number(indices, i);
        if (!(index >= 0 && index < (double)array->count)) {
            mane_report(job->call, MANE_WARNING,
                        "%s: `%s` is left out: an index lies beyond its values",
                        job->archive.file->path, name);
            array->count = 0;
            return true;
        }
        memcpy(expanded + i * size, (const char *)array->data + (size_t)index * size, size);
    }
    array->data = expanded;
    array->count = indices->count;
    return expanded != NULL;
}

static raw_scope scope_of(const abc_property *property) {
    static const char *const names[] = {"con", "uni", "var", "vtx", "fvr"};
    for (raw_scope scope = RAW_CONSTANT; scope <= RAW_FACE_VARYING; scope++) {
        if (abc_metadata_is(property->metadata, "geoScope", names[scope])) {
            return scope;
        }
    }
    return property->kind == ABC_SCALAR ? RAW_CONSTANT : RAW_VERTEX;
}

/* A geometry parameter is an array, or a compound of values and indices into them. */
static bool add_parameter(walk *job, const abc_property *property, const char *name, list *to) {
    list members;
    if (!property || !abc_properties(&job->archive, property, &members)) {
        return !property;
    }
    const abc_property *values =
        property->kind == ABC_COMPOUND ? abc_find(&members, ".vals") : property;
    const abc_property *index_property = abc_find(&members, ".indices");
    if (!values || values->pod >= POD_STRING) {
        return true;
    }
    raw_attribute attribute = {name, scope_of(property), {0}};
    mane_array indices;
    if (!sample_now(job, values, &attribute.array) || !sample_now(job, index_property, &indices)) {
        return false;
    }
    long grouped = strtol(abc_metadata(property->metadata, "arrayExtent"), NULL, 10);
    if (grouped > 1 && grouped <= UINT8_MAX && attribute.array.count % (size_t)grouped == 0) {
        attribute.array.count /= (size_t)grouped;
        attribute.array.components *= (uint32_t)grouped;
    }
    return (!index_property || expand_indices(job, name, &indices, &attribute.array)) &&
           list_append(job->call, to, &attribute, 1, sizeof attribute);
}

static bool add_parameters(walk *job, const list *schema, list *attributes) {
    list arbitrary;
    bool ok = abc_properties(&job->archive, abc_find(schema, ".arbGeomParams"), &arbitrary) &&
              add_parameter(job, abc_find(schema, ".velocities"), "velocity", attributes) &&
              add_parameter(job, abc_find(schema, "width"), "width", attributes);
    for (size_t i = 0; ok && i < arbitrary.count; i++) {
        const abc_property *property = (const abc_property *)arbitrary.items + i;
        bool second_uvs = job->archive.file->wants_mesh && abc_find(schema, "uv") &&
                          (strcmp(property->name, "uv") == 0 || strcmp(property->name, "st") == 0);
        ok = second_uvs || add_parameter(job, property, property->name, attributes);
    }
    /* UVs come last, so that a groom's own root UVs take precedence over those along the
     * strands. */
    return ok && add_parameter(job, abc_find(schema, "uv"), "uv", attributes);
}

/* ---- Shapes ---------------------------------------------------------------------------------- */

static bool is_steady(walk *job, const abc_property *property) {
    key_span span = abc_span(&job->archive, property, job->seconds);
    mane_array a;
    mane_array b;
    return job->surveying || span.blend == 0 ||
           (abc_sample(&job->archive, property, span.index, &a) &&
            abc_sample(&job->archive, property, span.index + 1, &b) && same_array(&a, &b));
}

static bool read_typed(walk *job, const raw_object *raw, const abc_property *property,
                       mane_scalar scalar, uint32_t components, mane_array *array) {
    return sample_now(job, property, array) &&
           (array->count == 0 || (array->scalar == scalar && array->components == components) ||
            fail_source(job->archive.file, "`%s` of %s has the wrong type", property->name,
                        raw->path));
}

static bool read_basis(walk *job, const list *schema, raw_object *raw) {
    enum { CUBIC, LINEAR, VARIABLE_ORDER };
    enum { CATMULL_ROM = 3 };
    /* What DCCs call a B-spline here is a NURBS curve, with its knots or without. */
    static const raw_basis bases[] = {RAW_NURBS,       RAW_BEZIER,  RAW_NURBS,
                                      RAW_CATMULL_ROM, RAW_HERMITE, RAW_POWER};
    mane_array form;
    if (!sample_now(job, abc_find(schema, "curveBasisAndType"), &form) ||
        !sample_now(job, abc_find(schema, ".knots"), &raw->knots) ||
        !sample_now(job, abc_find(schema, "w"), &raw->weights)) {
        return false;
    }
    const uint8_t *bytes =
        form.scalar == MANE_U8 && form.count * form.components >= 3 ? form.data : NULL;
    if (!bytes) {
        return true;
    }
    raw->periodic = bytes[1] == 1;
    if (bytes[0] != CUBIC && bytes[2] == CATMULL_ROM) { /* Blender's way to store its hair */
        raw->basis = RAW_CATMULL_ROM;
        raw->ends = RAW_REPEATED_ENDS;
        return true;
    }
    raw->basis = bytes[0] == LINEAR                                  ? RAW_LINEAR
                 : bytes[0] == CUBIC && bytes[2] < MANE_COUNT(bases) ? bases[bytes[2]]
                                                                     : RAW_NURBS;
    return bytes[0] != VARIABLE_ORDER || sample_now(job, abc_find(schema, ".orders"), &raw->orders);
}

/* A mesh's face sets are its children. Exporters write one for each material, so they serve as
 * those too. */
static bool read_face_sets(walk *job, const abc_object *mesh, list *sets) {
    const source *file = job->archive.file;
    list children = {0};
    bool ok = !(file->wants_face_sets || file->wants_materials) ||
              abc_children(&job->archive, mesh, &children);
    for (size_t i = 0; ok && i < children.count; i++) {
        const abc_object *child = (const abc_object *)children.items + i;
        if (!abc_metadata_is(child->metadata, "schema", "AbcGeom_FaceSet_")) {
            continue;
        }
        list members;
        list schema;
        raw_face_set set = {.name = child->name};
        ok = abc_object_properties(&job->archive, child, &members) &&
             abc_properties(&job->archive, abc_find(&members, ".faceset"), &schema) &&
             sample_now(job, abc_find(&schema, ".faces"), &set.faces) &&
             (!file->wants_face_sets || list_append(job->call, sets, &set, 1, sizeof set));
        set.is_material = true;
        ok = ok && (!file->wants_materials || list_append(job->call, sets, &set, 1, sizeof set));
    }
    return ok;
}

/* Samples whose topology changes cannot be interpolated, so points are extrapolated by their
 * velocities. */
static void carry_by_velocity(const walk *job, const abc_property *points, const raw_object *raw) {
    key_span span = abc_span(&job->archive, points, job->seconds);
    const raw_attribute *velocity = raw->attributes;
    if (job->blends || span.blend == 0 || raw->attribute_count == 0 ||
        strcmp(velocity->name, "velocity") != 0 || velocity->array.scalar != MANE_F32 ||
        array_bytes(&velocity->array) != array_bytes(&raw->points)) {
        return;
    }
    double interval = abc_time(points, span.index + 1) - abc_time(points, span.index);
    float seconds = (float)((span.blend - (span.blend >= 0.5)) * interval);
    vec3 *P = (vec3 *)raw->points.data;
    for (size_t i = 0; i < raw->points.count; i++) {
        P[i] = vec3_add_scaled(P[i], ((const vec3 *)velocity->array.data)[i], seconds);
    }
}

static bool read_shape(walk *job, const abc_object *object, const list *schema, raw_object raw) {
    source *file = job->archive.file;
    const abc_property *points = abc_find(schema, "P");
    const abc_property *counts = abc_find(schema, file->wants_mesh ? ".faceCounts" : "nVertices");
    const abc_property *indices = abc_find(schema, ".faceIndices");
    list attributes = {0};
    list sets = {0};
    job->blends = is_steady(job, counts) && is_steady(job, indices);
    if (!read_typed(job, &raw, points, MANE_F32, 3, &raw.points) ||
        !read_typed(job, &raw, counts, MANE_I32, 1, &raw.counts) ||
        !(file->wants_mesh ? read_typed(job, &raw, indices, MANE_I32, 1, &raw.indices)
                           : read_basis(job, schema, &raw)) ||
        !add_parameters(job, schema, &attributes) || !read_face_sets(job, object, &sets)) {
        return false;
    }
    raw.face_sets = sets.items;
    raw.face_set_count = sets.count;
    raw.attributes = attributes.items;
    raw.attribute_count = attributes.count;
    carry_by_velocity(job, points, &raw);
    return job->surveying || add_raw_object(file, &raw);
}

/* ---- The tree -------------------------------------------------------------------------------- */

/* Replaces an instance with the object at the path that it names. */
static bool follow_instance(walk *job, abc_object *object) {
    list members;
    mane_array text;
    if (!abc_object_properties(&job->archive, object, &members) ||
        !abc_sample(&job->archive, abc_find(&members, ".instanceSource"), 0, &text)) {
        return false;
    }
    const char *path = text.count > 0 && text.scalar == MANE_U8 ? text.data : "";
    abc_object found = job->archive.top;
    for (const char *at = path + strspn(path, "/"); *at; at += strspn(at, "/")) {
        size_t length = strcspn(at, "/");
        if (!abc_children(&job->archive, &found, &members)) {
            return false;
        }
        const abc_object *child = members.items;
        size_t i = 0;
        while (i < members.count &&
               (strncmp(child[i].name, at, length) != 0 || child[i].name[length])) {
            i++;
        }
        if (i == members.count) {
            return fail_source(job->archive.file, "%s is an instance of %s, which is not there",
                               object->name, path);
        }
        found = child[i];
        at += length;
    }
    *object = found;
    return true;
}

static bool is_wanted_kind(const source *file, const abc_object *object) {
    const char *metadata = object->metadata;
    return file->wants_mesh ? abc_metadata_is(metadata, "schema", "AbcGeom_PolyMesh_") ||
                                  abc_metadata_is(metadata, "schema", "AbcGeom_SubD_")
                            : abc_metadata_is(metadata, "schema", "AbcGeom_Curve_");
}

/* An object, with what it inherits. */
typedef struct place {
    const struct place *parent; /* NULL at the top */
    const char *path;
    list xform;                  /* the properties of its schema, if it is a transform */
    const abc_property *visible; /* or NULL */
    matrix world;
    int depth;
} place;

/* The nearest object that does not defer to its parent decides. */
static bool find_visibility(walk *job, const place *at, visibility *found) {
    *found = SHOWN;
    for (; at; at = at->parent) {
        mane_array flag;
        if (job->surveying && abc_changes(at->visible)) {
            *found = SOMETIMES_SHOWN;
            return true;
        }
        size_t sample = abc_span(&job->archive, at->visible, job->seconds).index;
        if (!abc_sample(&job->archive, at->visible, sample, &flag)) {
            return false;
        }
        if (flag.count > 0 && array_number(&flag, 0) >= 0) {
            *found = array_number(&flag, 0) > 0 ? SHOWN : HIDDEN;
            return true;
        }
    }
    return true;
}

static bool world_at(walk *job, const place *at, double seconds, matrix *world) {
    *world = MATRIX_IDENTITY;
    return !at ||
           (world_at(job, at->parent, seconds, world) &&
            (at->xform.count == 0 || abc_apply_xform(&job->archive, &at->xform, seconds, world)));
}

static bool place_shape(walk *job, const place *at, const list *schema, raw_object *raw) {
    for (const place *above = at; above; above = above->parent) {
        note_motion(job, abc_find(&above->xform, ".vals"));
        note_motion(job, abc_find(&above->xform, ".inherits"));
        note_motion(job, above->visible);
    }
    memcpy(raw->world, &at->world, sizeof raw->world);
    for (int side = 0; !job->surveying && abc_find(schema, ".velocities") && side < 2; side++) {
        matrix world;
        double step = (side ? RAW_MOMENT : -RAW_MOMENT) / job->call->scene->fps;
        if (!world_at(job, at, job->seconds + step, &world)) {
            return false;
        }
        memcpy(raw->nearby_worlds[side], &world, sizeof world);
    }
    return true;
}

static bool visit_shape(walk *job, const abc_object *object, const list *properties,
                        const place *at) {
    source *file = job->archive.file;
    visibility seen;
    if (!find_visibility(job, at, &seen)) {
        return false;
    }
    if (job->listing) {
        return offer_object(file, at->path, seen);
    }
    list schema;
    raw_object raw = {.path = at->path, .clockwise = true};
    return !wants_offered(file, at->path, seen) ||
           (abc_properties(&job->archive, abc_find(properties, ".geom"), &schema) &&
            place_shape(job, at, &schema, &raw) && read_shape(job, object, &schema, raw));
}

static bool visit(walk *job, abc_object object, place at) {
    source *file = job->archive.file;
    list members;
    if (at.depth > MOST_DEPTH) {
        return fail_source(file, "objects are nested more than %d deep, or in a loop", MOST_DEPTH);
    }
    if ((abc_metadata_is(object.metadata, "isInstance", "1") && !follow_instance(job, &object)) ||
        !abc_object_properties(&job->archive, &object, &members)) {
        return false;
    }
    at.visible = abc_find(&members, "visible");
    if (abc_metadata_is(object.metadata, "schema", "AbcGeom_Xform_") && !job->listing) {
        if (!abc_properties(&job->archive, abc_find(&members, ".xform"), &at.xform) ||
            (!job->surveying &&
             !abc_apply_xform(&job->archive, &at.xform, job->seconds, &at.world))) {
            return false;
        }
    } else if (is_wanted_kind(file, &object) && !visit_shape(job, &object, &members, &at)) {
        return false;
    }
    bool ok = abc_children(&job->archive, &object, &members);
    for (size_t i = 0; ok && i < members.count; i++) {
        abc_object child = ((const abc_object *)members.items)[i];
        place below = {.parent = &at,
                       .path = scratch_format(job->call, "%.2000s/%.500s", at.path, child.name),
                       .world = at.world,
                       .depth = at.depth + 1};
        ok = visit(job, child, below) && !mane_stopped(job->call);
    }
    return ok;
}

static bool visit_all(walk *job, bool listing) {
    job->listing = listing;
    return visit(job, job->archive.top, (place){.path = "", .world = MATRIX_IDENTITY});
}

static bool walk_archive(source *file, walk *job) {
    job->call = file->call;
    return abc_open(file, &job->archive) &&
           (!job->surveying || abc_stated_rate(&job->archive, &file->keys.rate)) &&
           visit_all(job, true) && visit_all(job, false);
}

static bool survey_alembic(source *file, bool *animated) {
    walk job = {.surveying = true};
    bool ok = walk_archive(file, &job);
    *animated = job.animated;
    return ok;
}

static bool read_alembic(source *file, const mane_value *parsed, double frame) {
    (void)parsed;
    walk job = {.seconds = frame / file->call->scene->fps};
    return walk_archive(file, &job);
}

const reader alembic_reader = {.extensions = ".abc",
                               .has_meshes = true,
                               .has_curves = true,
                               .survey = survey_alembic,
                               .read = read_alembic};
