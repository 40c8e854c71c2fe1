/* Writes a stage from which a Hydra renderer makes the hair. Beside it goes a folder with the
 * graph, one bake of `character` and `baked`, and a layer for each character. The stage takes its
 * name last, so it never points at files that are not there yet. */
#include "usd/procedural.h"

#include "usd/procedural_stage.h"

#include <stdlib.h>

typedef struct character_layer {
    target file;
    char *path;
} character_layer;

typedef struct stage_files {
    const replay_service *engine;
    const writer *format; /* of the characters */
    output graph;
    char *graph_path;
    const char *staged_bake;
    void *bake;
    size_t character_count;
    character_layer characters[];
} stage_files;

static const replay_service *engine_of(mane_call *call) {
    return mane_service(call, REPLAY_SERVICE, 1);
}

/* ---- Inputs ---------------------------------------------------------------------------------- */

/* The links of `character` and then of `baked`, counted as one list. */
typedef struct baked_link {
    const char *port;
    size_t index;
} baked_link;

static size_t count_baked(mane_call *call) {
    return mane_input_count(call, "character") + mane_input_count(call, "baked");
}

static baked_link baked_at(mane_call *call, size_t index) {
    size_t characters = mane_input_count(call, "character");
    return index < characters ? (baked_link){"character", index}
                              : (baked_link){"baked", index - characters};
}

static const char **name_baked(mane_call *call) {
    size_t count = count_baked(call);
    const char **names = (const char **)mane_scratch(call, count, sizeof *names);
    for (size_t i = 0; names && i < count; i++) {
        baked_link link = baked_at(call, i);
        names[i] = engine_of(call)->link(call, link.port, link.index).output;
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(names[earlier], names[i]) == 0) {
                mane_fail(call, "\"%s\" is wired twice to `character` and `baked`; keep one link",
                          names[i]);
                return NULL;
            }
        }
    }
    return names;
}

static bool begins_a_file(mane_call *call) {
    size_t count = 0;
    const double *run = mane_run_frames(call, &count);
    return mane_param_is_sequence(call, "path") || (count > 0 && run[0] == mane_frame(call));
}

/* Bindings read the rest frame, so each file has that too. It follows the shutter's samples. */
void need_baked_samples(mane_call *call) {
    double frames[MOST_SHUTTER_SAMPLES + 1];
    size_t count = shutter_frames(call, mane_frame(call), frames);
    if (begins_a_file(call)) {
        frames[count++] = call->scene->rest_frame;
    }
    mane_need_input(call, "geometry", NULL, 0);
    mane_need_input(call, "character", frames, count);
    mane_need_input(call, "baked", frames, count);
}

static const mane_value *gather_baked(mane_call *call, size_t sample) {
    const char **names = name_baked(call);
    mane_value *all = names ? mane_create(call, MANE_RECORD) : NULL;
    for (size_t i = 0; all && i < count_baked(call); i++) {
        baked_link link = baked_at(call, i);
        mane_refer(call, all, names[i], mane_input_sample(call, link.port, link.index, sample));
    }
    return mane_stopped(call) ? NULL : all;
}

bool make_baked_samples(mane_call *call, const mane_value *samples[MOST_SHUTTER_SAMPLES]) {
    for (size_t i = 0; i < (size_t)mane_param_int(call, "shutter_samples"); i++) {
        samples[i] = gather_baked(call, i);
    }
    return !mane_stopped(call);
}

/* ---- Files ----------------------------------------------------------------------------------- */

/* The stage itself is a page of text, whatever its extension. */
static const writer *character_format(const char *stage) {
    return has_extension(stage, ".usda") ? &usda_writer : &binary_usd_writer;
}

static const char *character_extension(const stage_files *self) {
    return self->format == &usda_writer ? ".usda" : ".usdc";
}

static bool check_stage(mane_call *call) {
    const char *path = mane_param_path_at(call, "path", call->scene->first_frame);
    if (!has_extension(path, ".usda .usd")) {
        return mane_fail(call, "a procedural is a USD stage; end `path` in .usda, or in .usd for a "
                               "character in binary");
    }
    const char *type = engine_of(call)->link(call, "geometry", 0).type;
    if (strcmp(type, MANE_CURVES) != 0) {
        return mane_fail(call, "the `procedural` preset makes curves, not %s; set `preset` to none",
                         type);
    }
    const writer *format = character_format(path);
    return name_baked(call) && (!format->check || format->check(call));
}

static const char *path_beside(const target *stage, const char *name) {
    return scratch_format(stage->out.call, "%s" STAGE_FOLDER_SUFFIX "/%s", stage->out.path, name);
}

static bool open_character(const target *stage, stage_files *self, size_t index) {
    mane_call *call = stage->out.call;
    character_layer *layer = &self->characters[index];
    layer->file.name = "character";
    layer->file.in_sequence = stage->in_sequence;
    layer->file.frames = stage->frames;
    layer->file.frame_count = stage->frame_count;
    layer->path = lasting_text(
        call, path_beside(stage, scratch_format(call, "%s%s", character_name(call, index),
                                                character_extension(self))));
    return layer->path && output_open(&layer->file.out, call, layer->path);
}

static bool write_texts(target *stage, stage_files *self) {
    mane_call *call = stage->out.call;
    stage_contents contents = {.graph = self->engine->graph(call),
                               .origin = self->engine->origin(call, path_beside(stage, "")),
                               .output = self->engine->link(call, "geometry", 0).output,
                               .replaced = name_baked(call),
                               .replaced_count = count_baked(call),
                               .character_count = self->character_count,
                               .extension = character_extension(self)};
    if (!contents.replaced ||
        !self->engine->check(call, contents.output, stage->frames[stage->frame_count - 1],
                             contents.replaced, contents.replaced_count) ||
        !(self->graph_path = lasting_text(call, path_beside(stage, STAGE_GRAPH))) ||
        !output_open(&self->graph, call, self->graph_path)) {
        return false;
    }
    put_bytes(&self->graph, contents.graph.text, contents.graph.text_size);
    put_stage(stage, &contents);
    return output_ok(&self->graph);
}

static bool open_bake(const target *stage, stage_files *self) {
    mane_call *call = stage->out.call;
    if (!(self->staged_bake = mane_stage_file(call, path_beside(stage, STAGE_BAKE)))) {
        return false;
    }
    self->bake = self->engine->open_bake(call, self->staged_bake);
    for (size_t i = 0; i < stage->frame_count; i++) {
        if (stage->frames[i] == call->scene->rest_frame) {
            return true;
        }
    }
    const mane_value *rest = gather_baked(call, (size_t)mane_param_int(call, "shutter_samples"));
    return rest && self->engine->add_frame(call, self->bake, call->scene->rest_frame, rest);
}

static bool open_files(target *stage) {
    mane_call *call = stage->out.call;
    size_t count = mane_input_count(call, "character");
    stage_files *self = stage->state =
        lasting_zeroed(call, 1, sizeof *self + count * sizeof(character_layer));
    if (!self) {
        return false;
    }
    self->engine = engine_of(call);
    self->format = character_format(stage->out.path);
    self->character_count = count;
    bool ok = write_texts(stage, self) && open_bake(stage, self);
    for (size_t i = 0; ok && i < count; i++) {
        ok = open_character(stage, self, i);
    }
    return ok;
}

/* The bake has the mesh's other attributes. With velocities, USD would not blend its samples. */
static const mane_value *bare_mesh(mane_call *call, const mane_value *mesh) {
    static const char *const kept[][2] = {{MANE_WHOLE, "offsets"},
                                          {MANE_WHOLE, "vertices"},
                                          {MANE_POINT, "P"},
                                          {MANE_POINT, "color"},
                                          {MANE_CORNER, "uv"}};
    mane_value *bare = mane_create(call, MANE_MESH);
    for (size_t i = 0; i < MANE_COUNT(kept); i++) {
        mane_share(call, bare, kept[i][0], kept[i][1],
                   mane_get(call, mesh, kept[i][0], kept[i][1]));
    }
    return mane_stopped(call) ? NULL : bare;
}

static bool write_sample(target *stage, const mane_value *baked) {
    mane_call *call = stage->out.call;
    if (!stage->state && !open_files(stage)) {
        return false;
    }
    stage_files *self = stage->state;
    bool ok = self->engine->add_frame(call, self->bake, stage->frames[stage->sample], baked);
    for (size_t i = 0; ok && i < self->character_count; i++) {
        target *layer = &self->characters[i].file;
        const char *name = self->engine->link(call, "character", i).output;
        const mane_value *mesh = bare_mesh(call, mane_referred(call, baked, name));
        layer->out.call = call;
        layer->sample = stage->sample;
        ok = mesh && self->format->write_sample(layer, mesh) && output_ok(&layer->out);
    }
    return ok;
}

/* All are finished before any replaces an earlier file. */
static bool finish_stage(target *stage) {
    mane_call *call = stage->out.call;
    stage_files *self = stage->state;
    bool ok = self->engine->close_bake(call, self->bake, true);
    self->bake = NULL;
    for (size_t i = 0; ok && i < self->character_count; i++) {
        self->characters[i].file.out.call = call;
        ok = self->format->finish(&self->characters[i].file);
    }
    for (size_t i = 0; ok && i < self->character_count; i++) {
        ok = output_commit(&self->characters[i].file.out);
    }
    self->graph.call = call;
    return ok && output_commit(&self->graph) && mane_commit_file(call, self->staged_bake);
}

static void release_stage(target *stage) {
    stage_files *self = stage->state;
    if (self->bake) {
        self->engine->close_bake(stage->out.call, self->bake, false);
    }
    for (size_t i = 0; i < self->character_count; i++) {
        target *layer = &self->characters[i].file;
        layer->out.call = stage->out.call;
        if (layer->state) {
            self->format->release(layer);
        }
        output_close(&layer->out);
        free(self->characters[i].path);
    }
    output_close(&self->graph);
    free(self->graph_path);
    free(self);
}

const writer procedural_writer = {.holds_splines = true,
                                  .check = check_stage,
                                  .write_sample = write_sample,
                                  .finish = finish_stage,
                                  .release = release_stage};
