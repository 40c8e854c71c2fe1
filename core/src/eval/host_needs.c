/* The host functions with which `declare` states an operator's needs. */
#include "eval/host.h"
#include "plugin/code_files.h"
#include "util/file.h"

#include <math.h>

static bool is_declaring(call *self, const char *function) {
    return call_require(self, self->phase == IN_DECLARE, function, "`declare`");
}

static bool check_frame(mane_call *api, double frame) {
    return fabs(frame) <= FRAME_LIMIT ||
           mane_fail(api, "it needs frame %g, beyond the limit of %.0f", frame, FRAME_LIMIT);
}

static void host_need_time(mane_call *api) {
    call *self = call_of(api);
    if (is_declaring(self, "mane_need_time")) {
        self->declaring->needs_time = true;
    }
}

static void host_need_density(mane_call *api) {
    call *self = call_of(api);
    if (is_declaring(self, "mane_need_density")) {
        self->declaring->needs_density = true;
        api->scene = &self->graph->model->scene;
    }
}

static void host_need_state(mane_call *api) {
    call *self = call_of(api);
    if (is_declaring(self, "mane_need_state")) {
        self->declaring->needs_state = true;
    }
}

static void host_need_file(mane_call *api, const char *path) {
    call *self = call_of(api);
    /* Recipes leave out code, so that updating it does not make bakes stale. */
    bool imported = is_needing_code_file();
    bool left_out = self->graph->recipe_version && !self->graph->only_lists_files &&
                    (imported || path_has_extension(path, ".so"));
    if (is_declaring(self, "mane_need_file") && !left_out &&
        (imported || call_may(self, MANE_ACCESS_READ, path))) {
        declaration *said = self->declaring;
        file_request wanted = {path, .hashed = true, said->for_one_frame};
        hasher_add(self->needs,
                   use_input_file(self->graph, wanted, &self->graph->work.memory, &said->files));
    }
}

static void host_need_bytes(mane_call *api, const void *bytes, size_t size) {
    call *self = call_of(api);
    if (is_declaring(self, "mane_need_bytes")) {
        hasher_add(self->needs, hash_bytes(bytes, size));
    }
}

static void host_need_input(mane_call *api, const char *port, const double *frames, size_t count) {
    call *self = call_of(api);
    int index = is_declaring(self, "mane_need_input") ? call_find_input(self, port) : -1;
    if (index < 0) {
        return;
    }
    declaration *said = self->declaring;
    if (!said->inputs) {
        size_t input_count = self->at->info.op->input_count;
        said->inputs = call_hold(self, HOLDS_MEMORY, alloc_zeroed(input_count, sizeof(input_need)));
    }
    double *copies = call_hold(self, HOLDS_MEMORY, alloc_zeroed(count, sizeof *copies));
    for (size_t i = 0; i < count && check_frame(api, frames[i]); i++) {
        copies[i] = frames[i];
    }
    said->inputs[index] = (input_need){true, count, copies, 0};
}

static void host_defer_input(mane_call *api, const char *port, size_t first_sample) {
    call *self = call_of(api);
    int index = is_declaring(self, "mane_defer_input") ? call_find_input(self, port) : -1;
    input_need *need =
        index >= 0 && self->declaring->inputs ? &self->declaring->inputs[index] : NULL;
    bool allowed = need && first_sample <= need->count && is_sink(self->at->info.op);
    call_require(self, allowed, "mane_defer_input", "samples that a sink has declared");
    if (allowed) {
        need->deferred = need->count - first_sample;
    }
}

static void host_need_start(mane_call *api, double frame) {
    call *self = call_of(api);
    if (is_declaring(self, "mane_need_start") && check_frame(api, frame)) {
        self->declaring->start_frame = frame;
    }
}

void host_add_needs(mane_host *host) {
    host->need_time = host_need_time;
    host->need_density = host_need_density;
    host->need_state = host_need_state;
    host->need_file = host_need_file;
    host->need_bytes = host_need_bytes;
    host->need_input = host_need_input;
    host->defer_input = host_defer_input;
    host->need_start = host_need_start;
}
