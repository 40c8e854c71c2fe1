#include "write/write.h"

#include "usd/procedural.h"
#include "write/samples.h"
#include "write/velocities.h"

#include <stdlib.h>

static const writer *const writers[] = {&alembic_writer, &hair_writer,       &json_writer,
                                        &mdd_writer,     &obj_writer,        &pc2_writer,
                                        &usda_writer,    &binary_usd_writer, &glb_writer};

typedef struct sink {
    const writer *format;
    target file;
    char *path, *name;
    double *frames;
    history seen;
} sink;

static const writer *find_writer(mane_call *call) {
    const char *path = mane_param_path_at(call, "path", call->scene->first_frame);
    if (mane_param_int(call, "preset") == PRESET_PROCEDURAL) {
        return &procedural_writer;
    }
    const char *offered = "";
    for (size_t i = 0; i < MANE_COUNT(writers); i++) {
        if (has_extension(path, writers[i]->extensions)) {
            return writers[i];
        }
        offered = scratch_format(call, "%s %s", offered, writers[i]->extensions);
    }
    mane_fail(call, "%s: no format is known by this extension; end `path` in one of%s", path,
              offered);
    return NULL;
}

static bool check_preset(mane_call *call, const writer *format) {
    bool is_unreal = mane_param_int(call, "preset") == PRESET_UNREAL;
    if (is_unreal && format != &alembic_writer) {
        return mane_fail(call, "Unreal reads grooms from Alembic; end `path` in .abc");
    }
    if (mane_param_int(call, "basis") != BASIS_LINEAR && (is_unreal || !format->holds_splines)) {
        return mane_fail(call, "%s; set `basis` to linear",
                         is_unreal ? "Unreal reads polylines"
                                   : "only Alembic and USD hold splines");
    }
    return format == &procedural_writer ||
           mane_input_count(call, "character") + mane_input_count(call, "baked") == 0 ||
           mane_fail(call, "`character` and `baked` are for a render-time stage; set `preset` to "
                           "procedural, or remove their links");
}

static bool check_settings(mane_call *call, const writer *format) {
    if (mane_param_int(call, "shutter_samples") > 1) {
        if (format->holds_one_frame) {
            return mane_fail(call,
                             "a %s file holds one sample; set `shutter_samples` to 1, or "
                             "write Alembic or USD",
                             format->extensions);
        }
        if (mane_param_float(call, "shutter_close") - mane_param_float(call, "shutter_open") <
            1e-3) {
            return mane_fail(call, "`shutter_close` must be later than `shutter_open`");
        }
    }
    return !format->check || format->check(call);
}

static bool declare_write(mane_call *call) {
    const writer *format = find_writer(call);
    if (!format || !check_preset(call, format) || !check_settings(call, format)) {
        return false;
    }
    if (format == &procedural_writer) {
        need_baked_samples(call);
    } else {
        need_samples(call, format);
    }
    return true;
}

static bool begin_write(mane_call *call, void **state) {
    const writer *format = find_writer(call);
    sink *self = format ? lasting_zeroed(call, 1, sizeof *self) : NULL;
    if (self) {
        self->format = format;
    }
    *state = self;
    return self != NULL;
}

/* Where the shutters of two frames overlap, the earlier frame's samples stand. */
static bool list_sample_frames(mane_call *call, sink *self, const double *frames, size_t count) {
    size_t per_frame = (size_t)mane_param_int(call, "shutter_samples");
    if (!(self->frames = lasting_zeroed(call, count * per_frame, sizeof(double)))) {
        return false;
    }
    size_t listed = 0;
    for (size_t f = 0; f < count; f++) {
        double samples[MOST_SHUTTER_SAMPLES];
        shutter_frames(call, frames[f], samples);
        for (size_t i = 0; i < per_frame; i++) {
            if (listed == 0 || samples[i] > self->frames[listed - 1] + 1e-9) {
                self->frames[listed++] = samples[i];
            }
        }
    }
    self->file.frames = self->frames;
    self->file.frame_count = listed;
    return true;
}

static bool open_file(mane_call *call, sink *self) {
    target *file = &self->file;
    double frame = mane_frame(call);
    size_t count = 1;
    file->in_sequence = mane_param_is_sequence(call, "path");
    bool one_frame = file->in_sequence || self->format->holds_one_frame;
    const double *frames = one_frame ? &frame : mane_run_frames(call, &count);
    file->unreal = mane_param_int(call, "preset") == PRESET_UNREAL;
    file->basis = mane_param_int(call, "basis");
    file->name = self->name = lasting_text(call, mane_param_text(call, "name"));
    self->path = lasting_text(call, mane_param_path_at(call, "path", frame));
    return self->name && self->path && list_sample_frames(call, self, frames, count) &&
           output_open(&file->out, call, self->path);
}

static bool close_file(sink *self, bool complete) {
    target *file = &self->file;
    bool ok = !complete || !file->out.staged ||
              ((!self->format->finish || self->format->finish(file)) && output_commit(&file->out));
    if (file->state) {
        self->format->release(file);
    }
    output_close(&file->out);
    free(self->path);
    free(self->name);
    free(self->frames);
    self->path = self->name = NULL;
    self->frames = file->state = NULL;
    file->sample = 0;
    return ok;
}

static bool write_samples(mane_call *call, sink *self, float *move) {
    target *file = &self->file;
    double frames[MOST_SHUTTER_SAMPLES];
    const mane_value *samples[MOST_SHUTTER_SAMPLES];
    size_t count = shutter_frames(call, mane_frame(call), frames);
    if (self->format == &procedural_writer
            ? !make_baked_samples(call, samples)
            : !make_samples(call, self->format, &self->seen, samples, move)) {
        return false;
    }
    for (size_t i = 0; i < count && file->sample < file->frame_count; i++) {
        if (frames[i] == file->frames[file->sample]) {
            if (!self->format->write_sample(file, samples[i]) || !output_ok(&file->out)) {
                return false;
            }
            file->sample++;
        }
    }
    return true;
}

static bool stands_still(mane_call *call, const sink *self, const mane_value *geometry) {
    const mane_array *points = mane_get(call, geometry, MANE_POINT, "P");
    return same_array(points, mane_get(call, self->seen.geometry, MANE_POINT, "P")) ||
           mane_fail(call,
                     "%s holds one frame, but the geometry moves; put #### in `path` for a "
                     "file each frame, choose one with --frames, or write .abc or .usda",
                     self->path);
}

/* Otherwise nothing is held from frame to frame. */
static bool looks_back(mane_call *call, const sink *self) {
    return self->format->holds_one_frame
               ? !self->file.in_sequence
               : self->format->holds_velocities && mane_param_int(call, "shutter_samples") == 1 &&
                     mane_param_int(call, "velocities") != VELOCITIES_NONE;
}

static bool write_frame(mane_call *call, void *state) {
    sink *self = state;
    target *file = &self->file;
    bool is_stage = self->format == &procedural_writer;
    const mane_value *geometry = is_stage ? NULL : mane_input_sample(call, "geometry", 0, 0);
    float move = NAN;
    file->out.call = call;
    bool ok = (geometry || is_stage) && (file->out.staged || open_file(call, self));
    if (ok && self->format->holds_one_frame && file->sample > 0) {
        ok = stands_still(call, self, geometry);
    } else if (ok) {
        ok = write_samples(call, self, &move) && (!file->in_sequence || close_file(self, true));
    }
    if (ok && looks_back(call, self)) { /* a frame that asks for a deferred sample comes again */
        mane_retain(call, geometry);
        mane_release(call, self->seen.geometry);
        self->seen = (history){geometry, move};
    }
    return ok;
}

static bool end_write(mane_call *call, void *state, bool complete) {
    sink *self = state;
    self->file.out.call = call;
    bool ok = close_file(self, complete);
    mane_release(call, self->seen.geometry);
    free(self);
    return ok;
}

static const mane_port inputs[] = {
    {.name = "geometry", .type = "mesh|curves|roots", .help = "What to write."},
    {.name = "character",
     .type = MANE_MESH,
     .flags = MANE_PORT_OPTIONAL | MANE_PORT_LIST,
     .help = "For the `procedural` preset: meshes that go on the stage, where the hair follows "
             "them."},
    {.name = "baked",
     .type = "*",
     .flags = MANE_PORT_OPTIONAL | MANE_PORT_LIST,
     .help = "For the `procedural` preset: what the renderer is not to compute, such as simulated "
             "guides."}};

static const mane_param params[] = {
    {.name = "path",
     .kind = MANE_PATH,
     .help = "The file, whose extension picks the format: .abc, .usda, .usdc, .usd, .usdz, .obj, "
             ".glb, .json, .hair, .pc2 or .mdd. With `####`, one file for each frame.",
     .flags = MANE_PARAM_REQUIRED | MANE_PARAM_OUTPUT},
    {.name = "name",
     .kind = MANE_STRING,
     .help = "The object's name in the file. Unset: hair, mesh or roots."},
    {.name = "attributes",
     .kind = MANE_STRING,
     .default_json = "\"*\"",
     .help = "The attributes to write besides points, widths and velocities. `*` stands for any "
             "text and `^` takes away, as in `* ^root_frame`."},
    {.name = "preset",
     .kind = MANE_ENUM,
     .choices = "none|unreal|procedural",
     .default_json = "\"none\"",
     .help = "`unreal` writes an Alembic groom with Unreal Engine's attributes, axes and "
             "centimetres. `procedural` writes a small USD stage from which a Hydra renderer makes "
             "the hair itself."},
    {.name = "velocities",
     .kind = MANE_ENUM,
     .choices = "auto|measured|none|centered",
     .default_json = "\"auto\"",
     .help =
         "For Alembic and USD, per second. `measured` takes them from how the points moved since "
         "the frame before, and `centered` from the frames on both sides. `auto` measures them "
         "too, but keeps a `velocity` of the geometry that agrees with its motion.",
     .group = "Motion blur"},
    {.name = "shutter_samples",
     .kind = MANE_INT,
     .default_json = "1",
     .min = 1,
     .max = MOST_SHUTTER_SAMPLES,
     .help = "Samples for each frame. One lies on the frame; more spread evenly from the "
             "shutter's opening to its closing.",
     .group = "Motion blur",
     .flags = MANE_PARAM_CONSTANT},
    {.name = "shutter_open",
     .kind = MANE_FLOAT,
     .default_json = "-0.25",
     .min = -1,
     .max = 1,
     .unit = "frames",
     .help = "When the shutter opens, counted from the frame.",
     .group = "Motion blur",
     .flags = MANE_PARAM_CONSTANT},
    {.name = "shutter_close",
     .kind = MANE_FLOAT,
     .default_json = "0.25",
     .min = -1,
     .max = 1,
     .unit = "frames",
     .help = "When the shutter closes, counted from the frame.",
     .group = "Motion blur",
     .flags = MANE_PARAM_CONSTANT},
    {.name = "obj_lines",
     .kind = MANE_ENUM,
     .choices = "strands|segments",
     .default_json = "\"strands\"",
     .help =
         "What each line of an OBJ file holds. Blender 3.4's default importer needs `segments`.",
     .flags = MANE_PARAM_CONSTANT},
    {.name = "basis",
     .kind = MANE_ENUM,
     .choices = "linear|catmull_rom|bspline",
     .default_json = "\"linear\"",
     .help = "How a renderer joins a strand's points, in Alembic and USD. `catmull_rom` runs "
             "through them all, and `bspline`, which is smoother, through root and tip only.",
     .flags = MANE_PARAM_CONSTANT},
};

const mane_operator write_operator = {
    MANE_OPERATOR_SIZES,
    .name = "write",
    .help = "Writes geometry to one animated file, or to a file for each frame.",
    MANE_INPUTS(inputs),
    MANE_PARAMS(params),
    .declare = declare_write,
    .begin = begin_write,
    .frame = write_frame,
    .end = end_write,
};
