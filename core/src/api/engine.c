#include "api/replay.h"
#include "eval/bake_service.h"
#include "eval/context.h"
#include "eval/expression_service.h"
#include "eval/provided_service.h"
#include "eval/shot_service.h"
#include "util/sized.h"

#include <stdlib.h>
#include <strings.h>

enum { MAX_THREADS = 1024 };

const char *mane_version(void) {
    return MANE_VERSION;
}

static mane_simd processor_simd(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                    __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
        return wide ? MANE_SIMD_AVX512 : MANE_SIMD_AVX2;
    }
#endif
    return MANE_SIMD_BASELINE;
}

static bool choose_simd(mane_simd *simd, mane_error *error) {
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    const char *cap = getenv("MANE_SIMD");
    *simd = processor_simd();
    for (mane_simd level = 0; cap && level < MANE_COUNT(names); level++) {
        if (strcasecmp(cap, names[level]) == 0) {
            *simd = level < *simd ? level : *simd;
            return true;
        }
    }
    if (cap && cap[0]) {
        error_set(error, MANE_INVALID, "MANE_SIMD must be baseline, avx2 or avx512, not \"%s\"",
                  cap);
        return false;
    }
    return true;
}

static void tell_of_plugin(void *user, mane_level level, const char *message) {
    const mane_engine *engine = user;
    if (engine->on_message) {
        engine->on_message(engine->user, level, message);
    }
}

static size_t default_memory_bytes(const mane_engine *engine) {
    const size_t usual = (size_t)1 << 30;
    size_t half = engine->values.buffers.machine_bytes / 2;
    return half < usual ? half : usual;
}

static void offer_services(registry *plugins) {
    static const mane_interface own[] = {{MANE_BAKE_SERVICE, MANE_BAKE_REVISION, &bake_service},
                                         {MANE_SHOT_SERVICE, MANE_SHOT_REVISION, &shot_service},
                                         {MANE_EDIT_SERVICE, MANE_EDIT_REVISION, &edit_service},
                                         {EXPRESSION_SERVICE, 1, &expressions_service},
                                         {INPUT_SERVICE, 1, &provided_service},
                                         {REPLAY_SERVICE, 1, &replaying_service}};
    for (size_t i = 0; i < MANE_COUNT(own); i++) {
        list_push(&plugins->services, (registered_service){.offered = own[i]});
    }
}

mane_engine *mane_engine_create(const mane_engine_options *options, mane_error *error) {
    mane_engine_options chosen = {0};
    if (options) {
        copy_sized(&chosen, sizeof chosen, options, options->struct_size);
    }
    mane_simd simd = MANE_SIMD_BASELINE;
    if (!choose_simd(&simd, error)) {
        return NULL;
    }
    if (chosen.threads > MAX_THREADS) {
        error_set(error, MANE_INVALID, "%u threads are over the limit of %d", chosen.threads,
                  MAX_THREADS);
        return NULL;
    }
    mane_engine *engine = alloc_zeroed(1, sizeof *engine);
    engine->simd = simd;
    engine->on_message = chosen.on_message;
    engine->user = chosen.user;
    (void)uv_mutex_init(&engine->message_lock);
    value_store_init(&engine->values);
    cache_init(&engine->results,
               chosen.memory_bytes ? chosen.memory_bytes : default_memory_bytes(engine));
    registry_init(&engine->plugins, tell_of_plugin, engine);
    offer_services(&engine->plugins);
    engine->plugins.copies_libraries = chosen.copy_plugins;
    registry_load(&engine->plugins, chosen.plugin_paths, chosen.plugin_path_count);
    int problem =
        workers_start(&engine->pool, chosen.threads ? chosen.threads : usable_processors());
    if (problem) {
        error_set(error, MANE_FAILED, "cannot start %u threads: %s", engine->pool.count,
                  uv_strerror(problem));
    } else if (chosen.cache_folder) {
        engine->disk = disk_cache_open(chosen.cache_folder, chosen.cache_folder_bytes, error);
    }
    if (problem || (chosen.cache_folder && !engine->disk)) {
        mane_engine_destroy(engine);
        return NULL;
    }
    return engine;
}

void mane_engine_destroy(mane_engine *engine) {
    if (engine) {
        workers_stop(&engine->pool);
        disk_cache_close(engine->disk);
        cache_free(&engine->results);
        for (size_t i = 0; i < engine->loans.capacity; i++) {
            free(engine->loans.slots[i].item);
        }
        table_free(&engine->loans);
        registry_free(&engine->plugins);
        value_store_free(&engine->values);
        uv_mutex_destroy(&engine->message_lock);
        free(engine);
    }
}

void mane_engine_cancel(mane_engine *engine, bool cancelled) {
    engine->cancelled = cancelled;
}

void mane_engine_set_ordeal(mane_engine *engine, const mane_ordeal *ordeal) {
    copy_sized(&engine->ordeal, sizeof engine->ordeal, ordeal, ordeal->struct_size);
    engine->allocations = 0;
}

size_t mane_engine_cache_bytes(mane_engine *engine) {
    return engine->results.bytes;
}

const char *mane_engine_plugin_path(const mane_engine *engine, size_t index) {
    return index < engine->plugins.searched.count ? engine->plugins.searched.items[index] : NULL;
}

bool mane_engine_plugins_changed(const mane_engine *engine) {
    return registry_is_outdated(&engine->plugins);
}

const char *mane_engine_type(const mane_engine *engine, size_t index) {
    return index < engine->plugins.types.count ? engine->plugins.types.items[index]->descriptor.name
                                               : NULL;
}

const char *mane_engine_base_type(const mane_engine *engine, const char *type) {
    const value_type *found = registry_find_type(&engine->plugins, type);
    return found && found->base ? found->base->descriptor.name : NULL;
}

const mane_operator *mane_engine_operator(const mane_engine *engine, size_t index) {
    return index < engine->plugins.operators.count
               ? &engine->plugins.operators.items[index]->descriptor
               : NULL;
}

const mane_operator *mane_engine_find_operator(const mane_engine *engine, const char *name,
                                               uint32_t version, mane_error *error) {
    text why_not = {0};
    const registered_operator *op =
        registry_find_operator(&engine->plugins, name, version, &why_not);
    if (!op) {
        error_set(error, MANE_INVALID, "%s", why_not.chars);
    }
    free(why_not.chars);
    return op ? &op->descriptor : NULL;
}
