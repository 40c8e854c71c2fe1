#include "read/take.h"

#include "point_cache/point_cache.h"
#include "read/mend.h"
#include "read/objects.h"
#include "read/strands.h"
#include "values/topology.h"

#include <unistd.h>

static const double cm_per_unit_choice[] = {0.1, 1, 10, 100, 2.54, 30.48};

source request_source(mane_call *call, const reader *format, const char *path) {
    source file = source_at(call, path);
    file.wants_mesh = reads_mesh(call);
    file.object = mane_param_text(call, "object");
    file.loop = mane_param_bool(call, "loop");
    if (file.wants_mesh) {
        file.animation = mane_param_text(call, "animation");
        file.weld = mane_param_is_set(call, "weld") ? mane_param_bool(call, "weld") : format->welds;
        file.wants_joints = file.wants_skeleton = mane_param_bool(call, "joints");
        file.wants_face_sets = mane_param_bool(call, "face_sets");
        file.wants_materials = file.wants_looks = mane_param_bool(call, "materials");
    } else {
        file.subdivisions = mane_param_int(call, "subdivisions");
    }
    return file;
}

static void override_space(source *file) {
    if (mane_param_is_set(file->call, "units")) {
        file->cm_per_unit = cm_per_unit_choice[mane_param_int(file->call, "units")];
    }
    if (mane_param_is_set(file->call, "up")) {
        file->up = mane_param_int(file->call, "up") == 0 ? MANE_AXIS_Y : MANE_AXIS_Z;
    }
}

/* A NaN in a UV or a colour is no reason to refuse a file. In a mesh's points it is. */
static mane_value *repair_numbers(const source *file, mane_value *geometry) {
    const mane_attribute *each;
    for (size_t a = 0; geometry && (each = mane_attribute_at(file->call, geometry, a)); a++) {
        mane_array array = *each->array;
        size_t bad = first_not_finite(&array);
        if (bad == SIZE_MAX) {
            continue;
        }
        if (strcmp(each->name, "P") == 0 || !*each->domain) {
            fail_source(file, "`%s` is a NaN or an infinity at %s %zu; repair it and export again",
                        each->name, *each->domain ? each->domain : "index", bad);
            return NULL;
        }
        mane_report(file->call, MANE_WARNING,
                    "%s: `%s` is a NaN or an infinity at %s %zu; such numbers are read as 0",
                    file->path, each->name, each->domain, bad);
        float *numbers = mane_add(file->call, geometry, each->domain, each->name, MANE_F32,
                                  array.components, array.count);
        for (size_t i = 0; numbers && i < array.count * array.components; i++) {
            float number = ((const float *)array.data)[i];
            numbers[i] = isfinite(number) ? number : 0;
        }
    }
    return mane_stopped(file->call) ? NULL : geometry;
}

take take_of(source *file, const reader *format, const mane_value *parsed) {
    return (take){file, format, parsed, .play = choose_playback(file->call, &file->keys, 0)};
}

static bool scale_velocities(mane_call *call, mane_value *geometry, double factor) {
    const mane_array *found = mane_get(call, geometry, MANE_POINT, "velocity");
    if (!found || factor == 1) {
        return true;
    }
    mane_array own = *found;
    vec3 *scaled = add_vec3s(call, geometry, MANE_POINT, "velocity", own.count);
    for (size_t i = 0; scaled && i < own.count; i++) {
        scaled[i] = vec3_scale(((const vec3 *)own.data)[i], (float)factor);
    }
    return scaled != NULL;
}

/* The objects as the file has them, joined. */
static mane_value *read_objects(const take *from, double frame) {
    source *file = from->file;
    double time = time_in_file(&from->play, frame);
    if (from->mesh) {
        return apply_point_cache(file, from->mesh, from->conversion, time);
    }
    file->objects.count = file->shown.count = 0;
    if (!from->format->read(file, from->parsed, time)) {
        return NULL;
    }
    override_space(file);
    mane_value *geometry = join_objects(file);
    return geometry &&
                   scale_velocities(file->call, geometry, speed_in_file(file, &from->play, time))
               ? geometry
               : NULL;
}

static const mane_value *other_frame_of_take(const void *from, double frame) {
    return read_objects(from, frame);
}

static const mane_value *other_file_of_sequence(const void *user, double frame) {
    const take *from = user;
    mane_call *call = from->file->call;
    source file = request_source(call, from->format, mane_param_path_at(call, "path", frame));
    bool animated = false;
    const mane_value *parsed = NULL;
    bool ok = access(file.path, F_OK) == 0 &&
              (!from->format->survey || from->format->survey(&file, &animated)) &&
              (!from->format->parse || (parsed = from->format->parse(&file)));
    take other = {&file, from->format, parsed, .play = from->play};
    const mane_value *geometry = ok ? read_objects(&other, frame) : NULL;
    close_source(&file);
    return geometry;
}

mane_value *read_at(const take *from, double frame, const mane_value *rest) {
    source *file = from->file;
    mane_value *geometry = read_objects(from, frame);
    if (mane_param_is_sequence(file->call, "path")) {
        geometry = mend_points(file, geometry, frame, other_file_of_sequence, from);
    } else if (file->keys.last > file->keys.first) {
        geometry = mend_points(file, geometry, frame, other_frame_of_take, from);
    }
    if (geometry && !file->wants_mesh) {
        if (mane_param_bool(file->call, "reverse")) {
            geometry = reverse_runs(file->call, geometry, false);
        }
        geometry = geometry ? complete_strands(file, geometry, rest) : NULL;
    }
    return repair_numbers(file, geometry);
}

double file_frame(mane_call *call) {
    return mane_frame(call) - mane_param_float(call, "time_offset");
}

mane_value *read_now(take *from, const mane_value *rest) {
    mane_call *call = from->file->call;
    from->play = choose_playback(call, &from->file->keys, mane_param_float(call, "time_offset"));
    check_frame_timing(from->file, time_in_file(&from->play, file_frame(call)));
    return read_at(from, file_frame(call), rest);
}
