/* Gives the attributes of Alembic and USD the names, domains and types that they have in Mane. */
#include "read/face_sets.h"
#include "read/joints.h"
#include "read/objects.h"
#include "read/splines.h"
#include "values/topology.h"

typedef struct importing {
    source *file;
    const raw_object *raw;
    mane_value *geometry;
    mesh_view shape; /* of curves too, whose strands it counts as faces */
} importing;

static const char *own_name(const source *file, const char *name) {
    static const char *const renamed[][3] = {
        /* in files, on a mesh, on curves */
        {"uv", "uv", "root_uv"},
        {"st", "uv", "root_uv"},
        {"groom_root_uv", "uv", "root_uv"},
        {"surface_uv_coordinate", "surface_uv_coordinate", "root_uv"},
        {"groom_id", "groom_id", "id"},
        {"groom_width", "width", "width"},
        {"groom_color", "color", "color"},
        {"Cd", "color", "color"},
        {"displayColor", "color", "color"},
    };
    for (size_t i = 0; i < MANE_COUNT(renamed); i++) {
        if (strcmp(name, renamed[i][0]) == 0) {
            return renamed[i][file->wants_mesh ? 1 : 2];
        }
    }
    return name;
}

static size_t size_of_scope(const importing *job, raw_scope scope) {
    switch (scope) {
    case RAW_CONSTANT:
        return 1;
    case RAW_UNIFORM:
        return job->shape.face_count;
    case RAW_FACE_VARYING:
        return job->file->wants_mesh ? job->shape.corner_count : job->shape.point_count;
    default:
        return job->shape.point_count;
    }
}

static const char *domain_of_scope(const importing *job, raw_scope scope) {
    if (scope == RAW_CONSTANT || scope == RAW_UNIFORM) {
        return job->file->wants_mesh ? MANE_FACE : MANE_CURVE;
    }
    return scope == RAW_FACE_VARYING && job->file->wants_mesh ? MANE_CORNER : MANE_POINT;
}

/* The scope that Mane keeps the attribute in, whatever the file's. */
static raw_scope own_scope(const importing *job, const char *name, raw_scope scope) {
    if (job->file->wants_mesh) {
        return strcmp(name, "uv") == 0 ? RAW_FACE_VARYING
               : scope == RAW_CONSTANT ? RAW_VERTEX
                                       : scope;
    }
    if (find_known_attribute(MANE_POINT, name)) {
        return RAW_VERTEX;
    }
    return scope == RAW_CONSTANT || find_known_attribute(MANE_CURVE, name) ? RAW_UNIFORM : scope;
}

/* For each element of scope `to`, the one of scope `from` that it lies in or starts with. */
static const int32_t *map_scopes(const importing *job, raw_scope from, raw_scope to) {
    const mesh_view *shape = &job->shape;
    int32_t *sources = scratch_zeroed(job->file->call, size_of_scope(job, to), sizeof *sources);
    for (size_t face = 0; sources && from != RAW_CONSTANT && face < shape->face_count; face++) {
        for (int32_t i = shape->offsets[face + 1]; i-- > shape->offsets[face];) {
            sources[to == RAW_UNIFORM ? (int32_t)face : i] = from == RAW_UNIFORM ? (int32_t)face
                                                             : shape->vertices ? shape->vertices[i]
                                                                               : i;
        }
    }
    return sources;
}

static bool convert_array(mane_call *call, mane_array *array, const known_attribute *known) {
    if (array->scalar == known->scalar && array->components == known->components) {
        return true;
    }
    void *converted = mane_scratch(call, array->count * known->components, 4);
    for (size_t i = 0; converted && i < array->count * known->components; i++) {
        double number =
            array_number(array, i / known->components * array->components + i % known->components);
        if (known->scalar == MANE_F32) {
            ((float *)converted)[i] = (float)number;
        } else {
            ((int32_t *)converted)[i] =
                fabs(number) < 0x1p63 ? (int32_t)(uint32_t)(int64_t)number : 0;
        }
    }
    *array = (mane_array){converted, array->count, known->components, known->scalar};
    return converted != NULL;
}

static bool leave_out(const importing *job, const raw_attribute *attribute, const char *why) {
    mane_report(job->file->call, MANE_WARNING, "%s: `%s` of %s is left out: %s", job->file->path,
                attribute->name, job->raw->path, why);
    return true;
}

/* Exporters mislabel scopes, so the count decides when the label does not fit it. */
static bool settle_scope(const importing *job, raw_scope *scope, size_t count) {
    const raw_scope candidates[] = {*scope, RAW_VERTEX, RAW_FACE_VARYING, RAW_UNIFORM,
                                    RAW_CONSTANT};
    for (size_t i = 0; i < MANE_COUNT(candidates); i++) {
        if (size_of_scope(job, candidates[i]) == count) {
            bool on_points = strcmp(domain_of_scope(job, candidates[i]), MANE_POINT) == 0;
            *scope = on_points ? RAW_VERTEX : candidates[i];
            return true;
        }
    }
    return false;
}

/* Blender labels the widths of a Bézier's anchors as those of all its points, or not at all. */
static bool lies_on_span_ends(const importing *job, const raw_attribute *attribute) {
    const raw_object *raw = job->raw;
    size_t count = attribute->array.count;
    if (count == job->shape.point_count) {
        return attribute->scope == RAW_VARYING && has_span_for_each_point(raw);
    }
    return attribute->scope == RAW_VARYING ||
           (attribute->scope >= RAW_VERTEX && count == count_span_ends(raw));
}

static bool import_attribute(const importing *job, const raw_attribute *attribute,
                             mane_value *span_ends) {
    mane_call *call = job->file->call;
    const char *name = own_name(job->file, attribute->name);
    mane_array array = attribute->array;
    raw_scope from = attribute->scope;
    bool on_span_ends =
        span_ends && !find_known_attribute(MANE_CURVE, name) && lies_on_span_ends(job, attribute);
    if (array.count == 0 || !*name) {
        return true;
    }
    if (!on_span_ends && !settle_scope(job, &from, array.count)) {
        return leave_out(job, attribute, "its length fits neither points nor faces nor strands");
    }
    raw_scope to = own_scope(job, name, from);
    const char *domain = domain_of_scope(job, to);
    const known_attribute *known = find_known_attribute(domain, name);
    if (mane_get(call, job->geometry, domain, name) ||
        (span_ends && mane_get(call, span_ends, MANE_WHOLE, name))) {
        return true;
    }
    if (known && array.components < known->components) {
        return leave_out(job, attribute, "it has too few numbers for each element");
    }
    if (known && !convert_array(call, &array, known)) {
        return false;
    }
    if (on_span_ends || from == to) {
        return add_copy(call, on_span_ends ? span_ends : job->geometry,
                        on_span_ends ? MANE_WHOLE : domain, name, array.scalar, array.components,
                        array.data, array.count);
    }
    const int32_t *sources = map_scopes(job, from, to);
    return sources && gather_attribute(call, job->geometry, domain, name, &array, sources,
                                       size_of_scope(job, to));
}

static bool add_shape(const importing *job) {
    mane_call *call = job->file->call;
    const raw_object *raw = job->raw;
    int32_t *offsets = add_ints(call, job->geometry, MANE_WHOLE, "offsets", raw->counts.count + 1);
    int64_t total = 0;
    for (size_t i = 0; offsets && i <= raw->counts.count; i++) {
        int32_t count = i == 0 ? 0 : ((const int32_t *)raw->counts.data)[i - 1];
        if (count < 0 || (total += count) > MANE_MAX_ELEMENTS) {
            return fail_source(job->file, "element %zu of %s claims %d points", i - 1, raw->path,
                               count);
        }
        offsets[i] = (int32_t)total;
    }
    return offsets &&
           add_copy(call, job->geometry, MANE_POINT, "P", MANE_F32, 3, raw->points.data,
                    raw->points.count) &&
           (!job->file->wants_mesh ||
            add_copy(call, job->geometry, MANE_WHOLE, "vertices", MANE_I32, 1, raw->indices.data,
                     raw->indices.count)) &&
           check_geometry(job->file, job->geometry);
}

/* Where several of a file's attributes have one name in Mane, a groom's own stands. */
static bool takes_precedence(const raw_attribute *attribute) {
    return strcmp(attribute->name, "groom_width") == 0 ||
           strcmp(attribute->name, "groom_root_uv") == 0 ||
           strcmp(attribute->name, "groom_color") == 0 ||
           strcmp(attribute->name, "surface_uv_coordinate") == 0;
}

static bool import_attributes(const importing *job, mane_value *span_ends) {
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < job->raw->attribute_count; i++) {
            const raw_attribute *attribute = &job->raw->attributes[i];
            bool early = !job->file->wants_mesh && takes_precedence(attribute);
            if (early == (pass == 0) && !import_attribute(job, attribute, span_ends)) {
                return false;
            }
        }
    }
    return true;
}

/* How the object's transform changes in a second. Of the moments before and after, the calmer one
 * that moves counts: the other may lie beyond the last key, or across a jump. */
static bool find_world_rate(const source *file, const raw_object *raw, matrix *rate) {
    double least = INFINITY;
    for (int side = 0; side < 2; side++) {
        matrix change;
        double size = 0;
        for (int i = 0; i < 16; i++) {
            double step = (side ? 1 : -1) * (raw->nearby_worlds[side][i] - raw->world[i]);
            change.m[i / 4][i % 4] = step * file->call->scene->fps / RAW_MOMENT;
            size += fabs(step);
        }
        if (size > 0 && size < least * (side ? 0.5 : 1) && raw->nearby_worlds[side][15] != 0) {
            least = size;
            *rate = change;
        }
    }
    return isfinite(least);
}

/* Files keep velocities in the object's space, without the motion of that space itself. */
static const mane_value *add_carried_velocity(const source *file, const raw_object *raw,
                                              const mane_value *geometry, const matrix *world) {
    mane_call *call = file->call;
    const mane_array *own = geometry ? mane_get(call, geometry, MANE_POINT, "velocity") : NULL;
    matrix rate;
    matrix back;
    if (!own || !find_world_rate(file, raw, &rate) || !matrix_invert(world, &back)) {
        return geometry;
    }
    rate = matrix_mul(&back, &rate);
    const vec3 *P = array_data(call, geometry, MANE_POINT, "P");
    mane_value *carried = mane_copy(call, geometry);
    vec3 *velocity = add_vec3s(call, carried, MANE_POINT, "velocity", own->count);
    for (size_t i = 0; velocity && i < own->count; i++) {
        velocity[i] = vec3_add(((const vec3 *)own->data)[i], matrix_point(&rate, P[i]));
    }
    return velocity ? carried : NULL;
}

bool add_raw_object(source *file, const raw_object *raw) {
    mane_call *call = file->call;
    importing job = {.file = file, .raw = raw, .geometry = create_wanted(file)};
    if (!job.geometry || !add_shape(&job)) {
        return false;
    }
    job.shape = view_mesh(call, job.geometry);
    bool is_spline = !file->wants_mesh && (raw->basis != RAW_LINEAR || raw->periodic);
    mane_value *span_ends = is_spline ? mane_create(call, MANE_RECORD) : NULL;
    if (!import_attributes(&job, span_ends) || !add_raw_face_sets(file, raw, job.geometry) ||
        !add_raw_joints(call, raw, job.geometry)) {
        return false;
    }
    const mane_value *geometry = is_spline ? evaluate_splines(file, raw, job.geometry, span_ends)
                                 : file->wants_mesh && raw->clockwise
                                     ? reverse_runs(call, job.geometry, false)
                                     : job.geometry;
    matrix world;
    memcpy(&world, raw->world, sizeof world);
    return add_object(file, add_carried_velocity(file, raw, geometry, &world), &world);
}
