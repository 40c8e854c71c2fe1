/* How the Python module tells the engine about the modules that user code imports. Like a plugin's
 * binary, such a code file is in cache keys and is watched for edits, but is left out of bake
 * recipes and is not checked by the path guard.
 *
 * This is no part of the plugin ABI. python/mane/_host.py repeats these declarations. */
#ifndef MANE_PLUGIN_CODE_FILES_H
#define MANE_PLUGIN_CODE_FILES_H

#include "plugin/registry.h"

/* A loader passes a code_file to add_service() under this name, for each further file of the plugin
 * that it is loading. */
#define CODE_FILE_INTERFACE "mane.private.code_file"

typedef struct code_file {
    const char *path;
    const void *bytes; /* as the loader read them */
    size_t size;
} code_file;

void registry_add_code_file(registry *plugins, plugin *owner, const code_file *file);

/* For code that is read for each call, such as a solver script's. */
#define CODE_FILE_SERVICE "mane.private.code_files"

typedef struct code_file_service {
    void (*need)(mane_call *call, const char *path); /* mane_need_file() for a code file */
} code_file_service;

extern const code_file_service code_files;

/* Whether this thread's call of mane_need_file() comes from that service. */
bool is_needing_code_file(void);

#endif
