/* The host's function table, and its functions for messages, memory and threads. */
#include "eval/host.h"

#include <stdlib.h>

static void host_fail(mane_call *api, const char *format, va_list arguments) {
    call *self = call_of(api);
    uv_mutex_lock(&self->lock);
    if (!self->failure) {
        self->failure = string_formatv(format, arguments);
    }
    self->failed = true;
    uv_mutex_unlock(&self->lock);
}

static void host_report(mane_call *api, mane_level level, const char *format, va_list arguments) {
    call *self = call_of(api);
    if (self->failed) {
        return; /* it may be quoting a file that the guard has refused */
    }
    char *said = string_formatv(format, arguments);
    char *message = call_describe(self, said);
    hash128 identity = hash_string(said);
    identity.high += self->at->info.index;
    if (level == MANE_CHECK_FAILED) {
        self->graph->checks_failed = true;
    }
    graph_tell(self->graph, level, message, level == MANE_CHECK_FAILED ? NULL : &identity);
    free(message);
    free(said);
}

static bool host_stopped(mane_call *api) {
    return call_of(api)->failed || call_of(api)->graph->engine->cancelled;
}

/* Takes ownership of scratch memory from the call. Fails the call and returns NULL if the memory is
 * not its scratch memory. */
static array *take_scratch(call *self, const void *bytes) {
    array *found = NULL;
    uv_mutex_lock(&self->lock);
    for (size_t i = self->held.count; i-- > 0 && !found;) {
        holding *item = &self->held.items[i];
        if (item->kind == HOLDS_ARRAY && ((array *)item->what)->view.data == bytes) {
            found = item->what;
            *item = self->held.items[--self->held.count];
        }
    }
    uv_mutex_unlock(&self->lock);
    call_require(self, found, "mane_scratch_resize", "memory from mane_scratch()");
    return found;
}

static void *host_scratch(mane_call *api, void *old, size_t count, size_t size) {
    call *self = call_of(api);
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes)) {
        bytes = SIZE_MAX;
    }
    array *fresh = NULL;
    if (size > 0 || !old) {
        fresh = call_new_array(self, MANE_U8, 1, bytes);
        if (!fresh) {
            return NULL;
        }
    }
    array *replaced = old ? take_scratch(self, old) : NULL;
    if (replaced && fresh) {
        memcpy((void *)fresh->view.data, old,
               bytes < replaced->view.count ? bytes : replaced->view.count);
    }
    if (replaced) {
        array_release(replaced);
    }
    return fresh ? (void *)((array *)call_hold(self, HOLDS_ARRAY, fresh))->view.data : NULL;
}

typedef struct operator_loop {
    const call *owner;
    mane_range_fn *body;
    void *user;
} operator_loop;

static void run_operator_chunk(void *user, size_t begin, size_t end, uint32_t thread) {
    const operator_loop *loop = user;
    const call *outer = call_enter(loop->owner);
    loop->body(loop->user, begin, end, thread);
    call_enter(outer);
}

static bool host_parallel_for(mane_call *api, size_t count, size_t grain, mane_range_fn *body,
                              void *user) {
    call *self = call_of(api);
    mane_engine *engine = self->graph->engine;
    operator_loop loop = {self, body, user};
    loop_spec spec = {
        count, grain ? grain : 1, run_operator_chunk, &loop, {&self->failed, &engine->cancelled}};
    workers_loop(&engine->pool, &spec);
    return !host_stopped(api);
}

/* 0 for the engine's own services, which every key covers. Past 64 services some share a bit. */
static uint64_t service_bit(const registry *plugins, const registered_service *service) {
    bool is_own = hash_equal(service->code, (hash128){0});
    return is_own ? 0 : (uint64_t)1 << (service - plugins->services.items) % 64;
}

static const void *host_service(mane_call *api, const char *name, uint32_t revision) {
    call *self = call_of(api);
    const registered_service *service = registry_find_service(&self->graph->engine->plugins, name);
    if (!service || service->offered.revision < revision) {
        return NULL;
    }
    uint64_t bit = service_bit(&self->graph->engine->plugins, service);
    if (self->phase == IN_DECLARE) {
        self->declaring->services |= bit;
        if (!self->graph->recipe_version) {
            hasher_add(self->needs, service->code);
        }
    } else if (self->task && self->task->stage != STAGE_SINK && !self->validating && bit &&
               !(self->task->declared && self->task->declared->services & bit)) {
        mane_fail(api,
                  "operator fault: it uses the service \"%s\" without asking for it in `declare`",
                  name);
        return NULL;
    }
    return service->offered.table;
}

static mane_host shared_table;

static void fill_table(void) {
    shared_table = (mane_host){.struct_size = sizeof(mane_host),
                               .set_failure = host_fail,
                               .report = host_report,
                               .stopped = host_stopped,
                               .scratch = host_scratch,
                               .parallel_for = host_parallel_for,
                               .service = host_service};
    host_add_params(&shared_table);
    host_add_needs(&shared_table);
    host_add_ports(&shared_table);
    host_add_values(&shared_table);
    host_add_tiles(&shared_table);
    host_add_files(&shared_table);
}

const mane_host *host_table(void) {
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, fill_table);
    return &shared_table;
}
