/* Finds the plugins' files. Shared objects load first, since they bring the loaders of the rest. */
#include "plugin/registry.h"
#include "plugin/shared_object.h"
#include "util/file.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

typedef LIST(const char *) file_list;

static void add_file(registry *plugins, file_list *files, const char *path) {
    char *real = realpath(path, NULL);
    char *kept = arena_string(&plugins->memory, real ? real : path);
    free(real);
    if (!table_add(&plugins->files_seen, hash_string(kept), kept)) {
        list_push(files, kept);
    }
}

static int by_bytes(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* `path` is a folder or a single file. */
static void add_path(registry *plugins, file_list *files, const char *path) {
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, by_bytes);
    if (count < 0 && errno == ENOTDIR) {
        add_file(plugins, files, path);
    } else if (count < 0) {
        registry_warn(plugins, "cannot look for plugins in %s: %s", path, strerror(errno));
    }
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.') {
            char *file = path_join(path, entries[i]->d_name);
            add_file(plugins, files, file);
            free(file);
        }
        free(entries[i]);
    }
    free(entries);
}

/* The folder `mane` beside this library. */
static void add_own_folder(registry *plugins, file_list *files) {
    static const char anchor = 0;
    Dl_info library;
    if (dladdr(&anchor, &library) && library.dli_fname) {
        char *folder = path_folder(library.dli_fname);
        char *own = path_join(folder, "mane");
        add_path(plugins, files, own);
        free(own);
        free(folder);
    }
}

static void add_environment_path(registry *plugins, file_list *files) {
    const char *variable = getenv("MANE_PLUGIN_PATH");
    char *folders = arena_string(&plugins->memory, variable ? variable : "");
    char *rest = NULL;
    for (char *path = strtok_r(folders, ":", &rest); path; path = strtok_r(NULL, ":", &rest)) {
        add_path(plugins, files, path);
    }
}

static void load_files(registry *plugins, const file_list *files, registered_loader loader) {
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->items[i];
        if (!path_has_extension(path, loader.descriptor.extension)) {
            continue;
        }
        hash128 contents;
        int problem = hash_file(path, &contents);
        if (problem) {
            registry_warn(plugins, "skipping plugin %s: %s", path, strerror(problem));
            continue;
        }
        hasher code = {0};
        hasher_add(&code, loader.from->code);
        hasher_add(&code, contents);
        plugin *from = arena_new(&plugins->memory, plugin, 1);
        *from = (plugin){path, hasher_result(&code)};
        registry_admit(plugins, from, loader.descriptor.load, loader.descriptor.user_data);
    }
}

void registry_load(registry *plugins, const char *const *paths, size_t path_count) {
    file_list files = {0};
    add_own_folder(plugins, &files);
    add_environment_path(plugins, &files);
    for (size_t i = 0; i < path_count; i++) {
        add_path(plugins, &files, paths[i]);
    }
    static const plugin engine = {0};
    list_push(&plugins->loaders,
              (registered_loader){{.extension = ".so", .load = load_shared_object}, &engine});
    for (size_t i = 0; i < plugins->loaders.count; i++) {
        load_files(plugins, &files, plugins->loaders.items[i]);
    }
    free(files.items);
    registry_finish(plugins);
}
