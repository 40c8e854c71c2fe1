/* Writes Wavefront OBJ: a mesh as faces, and each strand as one polyline. */
#include "scalar_text.h"
#include "write/write.h"

typedef struct coordinates {
    const mane_text_service *text;
    const char *keyword;
    const mane_array *array;
} coordinates;

static char *format_coordinates(const void *user, size_t index, char *to) {
    const coordinates *job = user;
    to = stpcpy(to, job->keyword);
    for (uint32_t c = 0; c < job->array->components; c++) {
        *to++ = ' ';
        to = format_scalar(job->text, to, job->array, index * job->array->components + c);
    }
    *to++ = '\n';
    return to;
}

static void put_coordinates(output *out, const char *keyword, const mane_array *array) {
    coordinates job = {out->text, keyword, array};
    put_items(out, array->count, 4 + array->components * (MANE_NUMBER_TEXT_SIZE + 1),
              format_coordinates, &job);
}

/* Items are corners, not faces, so that one has a bounded size. */
typedef struct elements {
    char keyword;
    const int32_t *vertices; /* NULL for strands */
    const bool *starts;      /* for each corner, and for one past the last */
    bool has_uv;
    bool in_segments; /* a line for each segment of a strand */
} elements;

static char *format_corner(const void *user, size_t corner, char *to) {
    const elements *job = user;
    if (job->starts[corner]) {
        *to++ = job->keyword;
    }
    *to++ = ' ';
    to = format_integer(to, 1 + (job->vertices ? job->vertices[corner] : (int64_t)corner));
    if (job->has_uv) {
        *to++ = '/';
        to = format_integer(to, 1 + (int64_t)corner);
    }
    if (job->starts[corner + 1]) {
        *to++ = '\n';
    } else if (job->in_segments && !job->starts[corner]) {
        to = format_integer(stpcpy(to, "\nl "), 1 + (int64_t)corner);
    }
    return to;
}

static bool put_elements(output *out, const mane_value *geometry) {
    bool is_mesh = value_is(out->call, geometry, MANE_MESH);
    mesh_view view = view_mesh(out->call, geometry);
    size_t count = (size_t)view.offsets[view.face_count];
    bool *starts = scratch_zeroed(out->call, count + 1, sizeof *starts);
    if (!starts) {
        return false;
    }
    for (size_t i = 0; i <= view.face_count; i++) {
        starts[view.offsets[i]] = true;
    }
    elements job = {is_mesh ? 'f' : 'l', is_mesh ? view.vertices : NULL, starts, is_mesh && view.uv,
                    !is_mesh && strcmp(mane_param_text(out->call, "obj_lines"), "segments") == 0};
    if (job.has_uv) {
        put_coordinates(out, "vt", mane_get(out->call, geometry, MANE_CORNER, "uv"));
    }
    put_items(out, count, 8 + 2 * MANE_NUMBER_TEXT_SIZE, format_corner, &job);
    return true;
}

static bool write_obj(target *file, const mane_value *geometry) {
    output *out = &file->out;
    const mane_scene *scene = out->call->scene;
    put_text(out, scratch_format(out->call, "# Mane. Units: %s. Up: %c.\no ", scene->units,
                                 scene->up == MANE_AXIS_Z ? 'z' : 'y'));
    for (const char *at = object_name(file, geometry); *at; at++) {
        put_bytes(out, (uint8_t)*at <= ' ' || *at == '#' || *at == '\\' ? "_" : at, 1);
    }
    put_text(out, "\n");
    put_coordinates(out, "v", mane_get(out->call, geometry, MANE_POINT, "P"));
    return value_is(out->call, geometry, MANE_ROOTS) || put_elements(out, geometry);
}

const writer obj_writer = {
    .extensions = ".obj", .holds_one_frame = true, .write_sample = write_obj};
