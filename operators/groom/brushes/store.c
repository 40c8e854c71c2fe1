#include "store.h"

#include "values/attributes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct store_header {
    char magic[MAGIC_SIZE];
    uint32_t version, setting;
    uint64_t topology;
    uint32_t record_count, number_count;
    float own_space[16];
    double area;
} store_header;

_Static_assert(sizeof(store_header) == 104, "the file's layout");

/* A revision is a checksum, so the key needs no more than that parameter. */
bool declare_store(mane_call *call) {
    const char *path = mane_param_text(call, "path");
    const char *revision = mane_param_text(call, "revision");
    if (mane_param_is_sequence(call, "path")) {
        return mane_fail(call, "path: strokes are kept in one file, not in a sequence");
    }
    if (revision[0] && !(is_revision_name(revision) && path[0])) {
        return mane_fail(call, "revision: it must be %d hexadecimal digits, and needs a path",
                         REVISION_LENGTH);
    }
    if (path[0] && !revision[0]) {
        mane_need_file(call, path);
    }
    return !mane_stopped(call);
}

bool refuse_records(mane_call *call) {
    return mane_fail(call, "%s is damaged: its contents are not valid",
                     mane_param_text(call, "path"));
}

static matrix motion_since(const matrix *then, const matrix *now) {
    matrix back;
    bool same = true;
    for (int i = 0; i < 16; i++) {
        same &= then->m[i / 4][i % 4] == now->m[i / 4][i % 4];
    }
    if (same || !matrix_invert(then, &back)) {
        return MATRIX_IDENTITY;
    }
    matrix since = matrix_mul(now, &back);
    vec3 far = matrix_point(&since, (vec3){1e3f, 2e3f, 3e3f});
    return are_moderate((const float[]){far.x, far.y, far.z}, 3) ? since : MATRIX_IDENTITY;
}

/* In object space. */
static double area_of(const skin *on, const matrix *own_space) {
    matrix back;
    if (!matrix_invert(own_space, &back)) {
        return 0;
    }
    double twice = 0;
    for (size_t t = 0; t < on->triangles.count; t++) {
        vec3 P[3];
        for (int k = 0; k < 3; k++) {
            P[k] = matrix_point(&back, on->rest.P[on->triangles.points[t].at[k]]);
        }
        twice += vec3_length(vec3_cross(vec3_sub(P[1], P[0]), vec3_sub(P[2], P[0])));
    }
    return twice / 2;
}

/* A change of units is in a mesh's points, and not in its matrix. No two units are within a factor
 * of 2, and below that the mesh is taken to be reshaped. */
static matrix in_present_units(matrix since, double factor) {
    bool is_other_unit = (factor > 2 && factor < 1e6) || (factor < 0.5 && factor > 1e-6);
    for (int i = 0; is_other_unit && i < 12; i++) {
        since.m[i / 3][i % 3] *= factor;
    }
    return since;
}

bool are_moderate(const float *numbers, size_t count) {
    bool moderate = true;
    for (size_t i = 0; i < count; i++) {
        moderate &= fabsf(numbers[i]) <= 1e12f;
    }
    return moderate;
}

static bool unpack(mane_call *call, store_form form, const skin *on, hand_file file, stored *out) {
    store_header header = {0};
    memcpy(&header, file.bytes, file.size < sizeof header ? file.size : sizeof header);
    size_t table_size = header.record_count * form.record_size;
    size_t pool_size = header.number_count * sizeof(float);
    if (file.size != sizeof header + table_size + pool_size + CHECKSUM_SIZE) {
        return refuse_records(call);
    }
    matrix then = matrix_of_floats(header.own_space);
    matrix now = mesh_matrix(call, on->rest.value);
    *out = (stored){{mane_scratch(call, table_size, 1), header.record_count,
                     mane_scratch(call, pool_size, 1), header.number_count},
                    header.setting,
                    header.topology == on->topology,
                    motion_since(&then, &now)};
    if (!out->all.items || !out->all.numbers) {
        return false;
    }
    if (out->same_faces && header.area > 0) {
        out->since = in_present_units(out->since, sqrt(area_of(on, &now) / header.area));
    }
    memcpy(out->all.items, file.bytes + sizeof header, table_size);
    memcpy(out->all.numbers, file.bytes + sizeof header + table_size, pool_size);
    return (are_moderate(header.own_space, 16) &&
            are_moderate(out->all.numbers, out->all.number_count)) ||
           refuse_records(call);
}

/* `present` is what the file at the path holds instead, if there is one. */
static bool read_other_revision(mane_call *call, store_form form, const skin *on, hand_file present,
                                stored *out) {
    const char *path = mane_param_text(call, "path");
    const char *revision = mane_param_text(call, "revision");
    const mane_edit_service *host = mane_service(call, MANE_EDIT_SERVICE, MANE_EDIT_REVISION);
    hand_file file = {0};
    file.bytes = (unsigned char *)host->lent(call, revision, &file.size);
    if (file.bytes && !hand_file_fault(file, form.magic)) {
        return unpack(call, form, on, file, out);
    }
    char *tried = NULL;
    int problem = read_revision(path, revision, form.magic, &file, &tried);
    if (problem == ENOENT && present.bytes) {
        mane_fail(call,
                  "%s holds revision %s, but the graph goes with %s; restore that file, or clear "
                  "`revision` to take this one",
                  path, revision_of(present).hex, revision);
    } else if (problem) {
        mane_fail(call, "cannot read %s: %s", problem == ENOENT ? path : tried,
                  problem == EBADMSG ? "it is damaged" : strerror(problem));
    }
    bool done = !problem && unpack(call, form, on, file, out);
    free(tried);
    free(file.bytes);
    return done;
}

/* The file at the path, whose bytes are to be freed. They are NULL if there is none. */
static bool read_present(mane_call *call, store_form form, hand_file *out) {
    const char *path = mane_param_text(call, "path");
    int problem = read_hand_file(path, out);
    if (problem) {
        return problem == ENOENT || mane_fail(call, "cannot read %s: %s", path, strerror(problem));
    }
    const char *fault = hand_file_fault(*out, form.magic);
    return !fault || mane_fail(call, "%s %s; it is left as it is", path, fault);
}

static bool take_file(mane_call *call, store_form form, const skin *on, hand_file file,
                      stored *out) {
    const char *path = mane_param_text(call, "path");
    const char *revision = mane_param_text(call, "revision");
    if (file.bytes && (!revision[0] || strcmp(revision, revision_of(file).hex) == 0)) {
        return unpack(call, form, on, file, out);
    }
    if (revision[0]) {
        return read_other_revision(call, form, on, file, out);
    }
    mane_report(call, MANE_WARNING, "%s does not exist, so there are no strokes yet", path);
    return true;
}

bool read_store(mane_call *call, store_form form, const skin *on, stored *out) {
    const char *path = mane_param_text(call, "path");
    *out = (stored){.since = MATRIX_IDENTITY};
    if (!path[0]) {
        return !mane_stopped(call);
    }
    hand_file file;
    bool done = read_present(call, form, &file) && take_file(call, form, on, file, out);
    free(file.bytes);
    return done;
}

void doubt_motion(const skin *on, store_form form, size_t place, stored *file) {
    enum { SAMPLES = 64 };
    float reach = 4 * likeness_distance(on);
    double gaps[2] = {0, 0};
    size_t count = file->same_faces ? 0 : file->all.count;
    for (size_t i = 0; i < count; i += count / SAMPLES + 1) {
        vec3 points[2];
        memcpy(points, (char *)file->all.items + i * form.record_size + place, sizeof(vec3));
        points[1] = matrix_point(&file->since, points[0]);
        for (int moved = 0; moved < 2; moved++) {
            bvh_hit hit = {.distance_squared = reach * reach};
            bvh_closest(&on->still.tree, points[moved], reach, &hit);
            gaps[moved] += hit.distance_squared;
        }
    }
    if (4 * gaps[0] < gaps[1]) {
        file->since = MATRIX_IDENTITY;
    }
}

static bool add_text(mane_call *call, mane_value *binding, const char *name, const char *text) {
    return add_copy(call, binding, MANE_WHOLE, name, MANE_U8, 1, text, strlen(text) + 1);
}

/* The binding of a revision stays cached when its file is damaged, so a stroke looks again. */
static bool may_replace(mane_call *call, store_form form) {
    hand_file present;
    bool is_sound = read_present(call, form, &present);
    free(present.bytes);
    return is_sound;
}

bool add_store(mane_call *call, mane_value *binding, store_form form, const skin *on,
               uint32_t setting, records all) {
    size_t table_size = all.count * form.record_size;
    size_t pool_size = all.number_count * sizeof(float);
    hand_file file = {.size = sizeof(store_header) + table_size + pool_size + CHECKSUM_SIZE};
    if (file.size > LARGEST_HAND_FILE) {
        return mane_fail(call, "the strokes would take more than the limit of 1 GB");
    }
    if (!are_moderate(all.numbers, all.number_count)) {
        return mane_fail(call, "the stroke is too large to compute with");
    }
    store_header header = {.version = HAND_FILE_VERSION,
                           .setting = setting,
                           .topology = on->topology,
                           .record_count = (uint32_t)all.count,
                           .number_count = (uint32_t)all.number_count};
    matrix own_space = mesh_matrix(call, on->rest.value);
    header.area = area_of(on, &own_space);
    memcpy(header.magic, form.magic, MAGIC_SIZE);
    for (int i = 0; i < 16; i++) {
        header.own_space[i] = (float)own_space.m[i / 4][i % 4];
    }
    if (!may_replace(call, form) ||
        !(file.bytes = mane_add(call, binding, MANE_WHOLE, "file", MANE_U8, 1, file.size))) {
        return false;
    }
    memcpy(mempcpy(mempcpy(file.bytes, &header, sizeof header), all.items, table_size), all.numbers,
           pool_size);
    seal_hand_file(file);
    return add_text(call, binding, "revision", revision_of(file).hex) &&
           add_text(call, binding, "named_revision", mane_param_text(call, "revision")) &&
           add_text(call, binding, "path", mane_param_text(call, "path"));
}
