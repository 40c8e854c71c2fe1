/* What the loaded plugins offer. It is filled when the engine is created and constant after. */
#ifndef MANE_PLUGIN_REGISTRY_H
#define MANE_PLUGIN_REGISTRY_H

#include "param/param.h"
#include "value/value.h"

/* A shared object, or a file for which a loader is registered, such as a .py file. */
typedef struct plugin {
    const char *path;
    hash128 code;
    bool is_own; /* it is in Mane's own folder */
} plugin;

typedef struct registered_operator {
    mane_operator descriptor; /* a copy in today's layout, with labels and version filled in */
    const plugin *from;
    const param_value *defaults; /* in cm and Y-up */
} registered_operator;

typedef struct registered_service {
    mane_interface offered;
    hash128 code;
} registered_service;

typedef struct registered_loader {
    mane_loader descriptor;
    const plugin *from;
} registered_loader;

typedef struct cleanup {
    void (*run)(void *user);
    void *user;
} cleanup;

typedef struct registry {
    arena memory;
    LIST(registered_operator *) operators;
    LIST(registered_operator *) displaced;  /* see rivals.c */
    const registered_operator *for_amounts; /* see graph/amounts.c; NULL in a broken install */
    LIST(value_type *) types;               /* the first is MANE_RECORD */
    LIST(registered_service) services;
    LIST(registered_loader) loaders;
    LIST(cleanup) cleanups;
    const char *own_folder;
    bool copies_libraries;
    LIST(const char *) searched;      /* folders and files, and after them the code files */
    LIST(hash128) code_file_statuses; /* see code_files.h */
    hash128 status;                   /* of the plugins' files, before they were loaded */
    void (*tell)(void *user, mane_level level, const char *message);
    void *user;
} registry;

void registry_init(registry *plugins, void (*tell)(void *, mane_level, const char *), void *user);
void registry_free(registry *plugins);
MANE_PRINTF(2) void registry_warn(const registry *plugins, const char *format, ...);

/* Runs and forgets the cleanups after the first `kept`, the latest first. */
void registry_clean_up(registry *plugins, size_t kept);

/* Loads Mane's own plugins, then those on MANE_PLUGIN_PATH, then `paths`. See discover.c. */
void registry_load(registry *plugins, const char *const *paths, size_t path_count);

/* Whether a plugin or one of its code files has been added, removed or changed since loading. */
bool registry_is_outdated(const registry *plugins);

/* Runs a plugin's or loader's registration. If that fails, it warns and undoes all of it. */
void registry_admit(registry *plugins, plugin *from,
                    bool (*register_all)(mane_registrar *, const char *path, void *user),
                    void *user);

/* The path of the plugin that this thread is loading, or NULL. */
const char *plugin_being_loaded(void);

/* Sorts the operators and joins the types to their bases, once all are registered. */
void registry_finish(registry *plugins);

/* Whether it gives way to an operator of the same name and version from `rival`. */
bool operator_yields(const registered_operator *op, const plugin *rival);

/* Sets aside those that have given way, and the one that is for amounts. */
void registry_displace(registry *plugins);

/* Mane's own operator, if `op` has displaced one; else `op`. */
const registered_operator *registry_prefer_own(const registry *plugins,
                                               const registered_operator *op);

/* Version 0 asks for the latest. Unless `why_not` is NULL it gets the reason for a NULL. */
const registered_operator *registry_find_operator(const registry *plugins, const char *name,
                                                  uint32_t version, text *why_not);
const value_type *registry_find_type(const registry *plugins, const char *name);
const registered_service *registry_find_service(const registry *plugins, const char *name);

/* The index of a port or parameter, or -1. */
int find_port(const mane_port *ports, size_t count, const char *name);
int find_param(const mane_param *params, size_t count, const char *name);

static inline bool is_sink(const mane_operator *op) {
    return op->frame != NULL;
}

#endif
