/* `mane console` becomes a Python process, so that the command itself needs no Python. The flags
 * travel as one JSON argument to python/mane/console.py. */
#include "alloc.h"
#include "messages.h"
#include "session.h"

#include <cJSON.h>
#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void add_strings(cJSON *array, const char *const *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        cJSON_AddItemToArray(array, cJSON_CreateString(items[i]));
    }
}

/* The keywords of mane.Engine. */
static void describe_engine(const options *given, cJSON *engine) {
    glob_t beside = {0};
    find_plugins_beside_executable(&beside);
    cJSON *plugins = cJSON_AddArrayToObject(engine, "plugins");
    add_strings(plugins, (const char *const *)beside.gl_pathv, beside.gl_pathc);
    add_strings(plugins, given->plugins.items, given->plugins.count);
    globfree(&beside);
    cJSON_AddNumberToObject(engine, "threads", given->threads);
    cJSON_AddNumberToObject(engine, "memory", (double)given->memory_bytes);
    cJSON_AddNumberToObject(engine, "cache_size", (double)given->cache_bytes);
    if (given->cache) {
        cJSON_AddStringToObject(engine, "cache", given->cache);
    }
}

/* The keywords of mane.Graph. */
static void describe_graph(const options *given, cJSON *graph) {
    cJSON_AddStringToObject(graph, "path", given->operands.items[0]);
    add_strings(cJSON_AddArrayToObject(graph, "overrides"), given->overrides.items,
                given->overrides.count);
    cJSON_AddBoolToObject(graph, "no_scripts", given->no_scripts);
    if (given->out) {
        cJSON_AddStringToObject(graph, "out", given->out);
    }
    if (given->frame_count) {
        cJSON_AddItemToObject(graph, "frames",
                              cJSON_CreateDoubleArray(given->frames, (int)given->frame_count));
    }
}

/* The launcher is installed in a folder beside libmane, as the operators are. */
static char *launcher_path(void) {
    Dl_info library = {0};
    (void)dladdr(mane_version(), &library);
    const char *slash = strrchr(library.dli_fname, '/');
    return string_format("%.*smane/python/console",
                         slash ? (int)(slash + 1 - library.dli_fname) : 0, library.dli_fname);
}

static mane_status open_console(session *self) {
    mane_status status = check_plugin_paths(&self->given);
    if (status != MANE_OK) {
        return status;
    }
    cJSON *flags = cJSON_CreateObject();
    describe_engine(&self->given, cJSON_AddObjectToObject(flags, "engine"));
    describe_graph(&self->given, cJSON_AddObjectToObject(flags, "graph"));
    cJSON_AddBoolToObject(flags, "quiet", self->given.quiet);
    char *arguments[] = {launcher_path(), cJSON_PrintUnformatted(flags), NULL};
    execv(arguments[0], arguments);
    complain(MANE_FAILED, "cannot run %s: %s%s", arguments[0], strerror(errno),
             errno == ENOENT ? "; the console needs python3, and a Mane built with python3-dev"
                             : "");
    free(arguments[0]);
    cJSON_free(arguments[1]);
    cJSON_Delete(flags);
    return MANE_FAILED;
}

const command console_command = {.name = "console",
                                 .operands = "GRAPH",
                                 .summary = "Open a Python prompt with the graph loaded.",
                                 .least_operands = 1,
                                 .most_operands = 1,
                                 .needs = NEEDS_NOTHING,
                                 .flags = TAKES_OUT,
                                 .run = open_console};
