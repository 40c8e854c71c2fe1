#include "eval/bake_service.h"

#include "eval/recipe.h"
#include "eval/validate.h"

#include <stdlib.h>

/* The call owns this and all that it points to. */
typedef struct open_bake {
    mane_bake shown;
    mane_scene scene;
    archive *file;
    const char *path;
} open_bake;

static void *held_memory(mane_call *api, void *memory) {
    return call_hold(call_of(api), HOLDS_MEMORY, memory);
}

static void fail_to_read(mane_call *api, const char *path, text why_not) {
    mane_fail(api, "cannot read the bake %s: %s; make it with `mane bake`", path, why_not.chars);
    free(why_not.chars);
}

static bool show_scene(open_bake *self, text *why_not) {
    const archive_scene *stored = &self->file->scene;
    self->scene = (mane_scene){.struct_size = sizeof(mane_scene),
                               stored->fps,
                               stored->first_frame,
                               stored->rest_frame,
                               stored->density,
                               stored->units_per_cm,
                               units_name(stored->units_per_cm),
                               stored->up == MANE_AXIS_Z ? MANE_AXIS_Z : MANE_AXIS_Y};
    if (!self->scene.units || !(stored->fps > 0)) {
        text_add(why_not, "it describes no scene");
    }
    return !why_not->chars;
}

static const mane_bake *service_open(mane_call *api, const char *path) {
    open_bake *self = held_memory(api, alloc_zeroed(1, sizeof *self));
    self->path = held_memory(api, alloc_string(path));
    self->file = call_hold(call_of(api), HOLDS_ARCHIVE, alloc_zeroed(1, sizeof(archive)));
    text why_not = {0};
    if (!archive_open(self->file, path, &why_not) || !show_scene(self, &why_not)) {
        fail_to_read(api, path, why_not);
        return NULL;
    }
    double *frames = held_memory(api, alloc_zeroed(self->file->record_count, sizeof *frames));
    for (size_t i = 0; i < self->file->record_count; i++) {
        frames[i] = self->file->records[i].frame;
    }
    self->shown = (mane_bake){
        .scene = &self->scene, .frames = frames, .frame_count = self->file->record_count};
    memcpy(self->shown.checksum, &self->file->checksum, sizeof self->shown.checksum);
    return &self->shown;
}

static const mane_value *service_read(mane_call *api, const mane_bake *bake, size_t frame_index) {
    call *caller = call_of(api);
    const open_bake *self = (const open_bake *)bake;
    if (!bake ||
        !call_require(caller, frame_index < bake->frame_count, "read", "the bake's frames")) {
        return NULL;
    }
    mane_engine *engine = caller->graph->engine;
    text why_not = {0};
    mane_value *value =
        archive_read(self->file, frame_index, &engine->plugins, &engine->values, &why_not);
    if (!value) {
        fail_to_read(api, self->path, why_not);
        return NULL;
    }
    return validate_value(caller, call_hold(caller, HOLDS_VALUE, value)) ? value : NULL;
}

static bool service_is_stale(mane_call *api, const mane_bake *bake, const char *port,
                             double *frame) {
    call *caller = call_of(api);
    int index = call_find_input(caller, port);
    if (!bake || index < 0 ||
        !call_require(caller, caller->phase == IN_DECLARE, "is_stale", "`declare`") ||
        caller->at->inputs[index].count == 0 || caller->graph->recipe_version) {
        return false;
    }
    const archive *file = ((const open_bake *)bake)->file;
    node_memo *memo = memo_of(caller->graph, caller->at);
    if (!hash_equal(memo->bake.checksum, file->checksum)) {
        memo->bake.stale = find_stale_frame(
            caller->graph, caller->at->inputs[index].links[0].resolved, file, &memo->bake.frame);
        if (mane_stopped(api)) {
            return false;
        }
        memo->bake.checksum = file->checksum;
    }
    *frame = memo->bake.frame;
    return memo->bake.stale;
}

const mane_bake_service bake_service = {service_open, service_read, service_is_stale};
