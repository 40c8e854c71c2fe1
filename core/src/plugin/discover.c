/* Finds the plugins' files. Shared objects load first, since they bring the loaders of the rest. */
#include "plugin/registry.h"
#include "plugin/shared_object.h"
#include "util/file.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

typedef struct found_file {
    char *path;
    hash128 status;
    bool is_own;
} found_file;

typedef struct file_list {
    LIST(found_file) all;
    table seen;
} file_list;

static void add_file(file_list *files, const char *path) {
    char *real = realpath(path, NULL);
    real = real ? real : alloc_string(path);
    if (table_add(&files->seen, hash_string(real), real)) {
        free(real);
    } else {
        list_push(&files->all, (found_file){real, file_status(real), false});
    }
}

static void free_files(file_list *files) {
    for (size_t i = 0; i < files->all.count; i++) {
        free(files->all.items[i].path);
    }
    free(files->all.items);
    table_free(&files->seen);
}

static int by_bytes(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* `path` is a folder or a single file. Returns 0 or an errno value. */
static int find_files(file_list *files, const char *path) {
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, by_bytes);
    int problem = count < 0 ? errno : 0;
    if (problem == ENOTDIR) {
        add_file(files, path);
        return 0;
    }
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.') {
            char *file = path_join(path, entries[i]->d_name);
            add_file(files, file);
            free(file);
        }
        free(entries[i]);
    }
    free(entries);
    return problem;
}

static void add_path(registry *plugins, file_list *files, const char *path) {
    list_push(&plugins->searched, arena_string(&plugins->memory, path));
    int problem = find_files(files, path);
    if (problem) {
        registry_warn(plugins, "cannot look for plugins in %s: %s", path, strerror(problem));
    }
}

/* The folder `mane` beside this library. */
static void add_own_folder(registry *plugins, file_list *files) {
    static const char anchor = 0;
    Dl_info library;
    if (dladdr(&anchor, &library) && library.dli_fname) {
        char *folder = path_folder(library.dli_fname);
        char *own = path_join(folder, "mane");
        plugins->own_folder = arena_string(&plugins->memory, own);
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
    for (size_t i = 0; i < files->all.count; i++) {
        const char *path = files->all.items[i].path;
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
        *from = (plugin){arena_string(&plugins->memory, path), hasher_result(&code),
                         files->all.items[i].is_own};
        bool copied = plugins->copies_libraries && !from->is_own &&
                      loader.descriptor.load == load_shared_object;
        registry_admit(plugins, from, copied ? load_copy_of_shared_object : loader.descriptor.load,
                       loader.descriptor.user_data);
    }
}

static hash128 status_of_plugins(const registry *plugins, const file_list *files) {
    hash128 sum = {0};
    for (size_t i = 0; i < files->all.count; i++) {
        for (size_t k = 0; k < plugins->loaders.count; k++) {
            const char *extension = plugins->loaders.items[k].descriptor.extension;
            if (path_has_extension(files->all.items[i].path, extension)) {
                hash_accumulate(&sum, files->all.items[i].status);
            }
        }
    }
    return sum;
}

bool registry_is_outdated(const registry *plugins) {
    size_t first_code_file = plugins->searched.count - plugins->code_file_statuses.count;
    for (size_t i = 0; i < plugins->code_file_statuses.count; i++) {
        if (!hash_equal(file_status(plugins->searched.items[first_code_file + i]),
                        plugins->code_file_statuses.items[i])) {
            return true;
        }
    }
    file_list files = {0};
    for (size_t i = 0; i < first_code_file; i++) {
        find_files(&files, plugins->searched.items[i]);
    }
    bool outdated = !hash_equal(status_of_plugins(plugins, &files), plugins->status);
    free_files(&files);
    return outdated;
}

void registry_load(registry *plugins, const char *const *paths, size_t path_count) {
    file_list files = {0};
    add_own_folder(plugins, &files);
    for (size_t i = 0; i < files.all.count; i++) {
        files.all.items[i].is_own = true;
    }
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
    plugins->status = status_of_plugins(plugins, &files);
    free_files(&files);
    registry_displace(plugins);
    registry_finish(plugins);
}
